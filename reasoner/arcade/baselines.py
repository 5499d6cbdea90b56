"""The papers' players that only search: look-ahead, MCTS, the genetic algorithm and rolling horizon evolution."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Protocol, cast

import numpy as np

from kb.errors import InputError
from reasoner.arcade.kinds import DEFAULT_CALLS
from reasoner.game import Knowledge, Match, Player
from reasoner.sample import Action
from reasoner.search.budget import Budget
from reasoner.search.macro import MacroHandler
from reasoner.search.mcts import Mcts
from reasoner.search.playout import SLOTS, AnytimeSearch, Horizon
from reasoner.search.sequences import Lookahead, Microbial, Rhea
from reasoner.search.spatial import Spatial
from reasoner.settings import Settings
from reasoner.trace import Alternative, Decision

GENETIC_DISCOUNT = 0.9


class ArcadeMatch(Spatial, Protocol):
    """A `Match` with one actor, whose actions are those of its forward model."""

    def press(self, number: int) -> Action:
        """Return the action that has this number in the forward model."""


class ArcadePlayer(Player):
    """A player that presses one key a step, within a budget."""

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        self.game = cast(ArcadeMatch, match)
        self.arena = self.game.arena
        ms, calls = settings["budget_ms"], settings["budget_calls"]
        if ms and calls:
            raise InputError("set budget_ms or budget_calls, not both")
        self.budget = Budget(step_ms=ms) if ms else Budget(step_calls=calls or DEFAULT_CALLS)
        self.presses = [self.game.press(number) for number in range(len(self.arena.actions))]
        self.phrases = [match.describe(press) for press in self.presses]
        self.actor = match.name(self.presses[0].actor)
        self.prepare(int(rng.integers(2**32)))

    @abstractmethod
    def prepare(self, seed: int) -> None:
        """Allocate and compile, so that the first step has only its own work to do."""

    @abstractmethod
    def decide(self) -> tuple[int, Decision]:
        """Return this step's action by number, and its trace."""

    def play(self) -> Iterator[Decision]:
        self.budget.begin()
        action, decision = self.decide()
        self.budget.end()
        self.match.act(self.presses[action])
        yield decision

    def stats(self) -> dict[str, Any]:
        return {"calls": self.budget.calls, "overruns": self.budget.overruns}


class SearchPlayer(ArcadePlayer):
    """Plays what one search recommends, through the macro-action handler."""

    @abstractmethod
    def new_search(self, actions: int, horizon: Horizon, seed: int) -> AnytimeSearch:
        """Return the search."""

    def prepare(self, seed: int) -> None:
        horizon = Horizon(self.settings.get("depth", 1), self.settings.get("macro", 1))
        self.handler = MacroHandler(self.new_search(len(self.presses), horizon, seed), self.budget, seed)
        self.handler.prepare(self.game.forward_model(SLOTS))

    def decide(self) -> tuple[int, Decision]:
        return self.searched()

    def searched(self, *notes: str) -> tuple[int, Decision]:
        """Return the search's action, with the value that it found for each."""
        action = self.handler.act(self.game.forward_model(SLOTS))
        if not self.handler.decided:
            return action, self.stated(action, "the macro-action goes on")
        values = {key: value for key, value in enumerate(self.handler.search.values().tolist()) if math.isfinite(value)}
        value = values.pop(action, 0.0)
        others = tuple(
            Alternative(self.phrases[key], "", other, "it was visited less" if other > value else "")
            for key, other in sorted(values.items(), key=lambda entry: -entry[1])
        )
        return action, Decision(self.match.turn, self.actor, self.phrases[action], (), others, value, notes=notes)

    def stated(self, action: int, note: str) -> Decision:
        """Return the trace of an action that was not weighed against others."""
        return Decision(self.match.turn, self.actor, self.phrases[action], (), notes=(note,))


class ManySteps(SearchPlayer):
    """The step controllers of Ross, section 5.1."""

    def new_search(self, actions: int, horizon: Horizon, seed: int) -> AnytimeSearch:
        return Lookahead(actions, horizon, seed)


class TreeSearch(SearchPlayer):
    """The MCTS player of both papers."""

    def new_search(self, actions: int, horizon: Horizon, seed: int) -> AnytimeSearch:
        return Mcts(actions, horizon, seed)


class Genetic(SearchPlayer):
    """The genetic algorithm that Ross compares with."""

    def new_search(self, actions: int, horizon: Horizon, seed: int) -> AnytimeSearch:
        return Microbial(actions, horizon._replace(discount=GENETIC_DISCOUNT), seed, self.settings["population"])


class RollingHorizon(SearchPlayer):
    """RHEA, of Perez-Liebana et al."""

    def new_search(self, actions: int, horizon: Horizon, seed: int) -> AnytimeSearch:
        return Rhea(actions, horizon, seed, self.settings["population"])
