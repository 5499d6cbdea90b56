"""What all arcade players share: one key a step, within a budget."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Protocol, cast

import numpy as np

from kb.errors import InputError
from reasoner.arcade.kinds import DEFAULT_CALLS
from reasoner.game import Knowledge, Match, Player
from reasoner.sample import Action
from reasoner.search.budget import Budget
from reasoner.search.spatial import Spatial
from reasoner.settings import Settings
from reasoner.trace import Decision


class ArcadeMatch(Spatial, Protocol):
    """A `Match` with one actor, whose actions are those of its forward model."""

    def press(self, number: int) -> Action:
        """Return the action that has this number in the forward model."""


class ArcadePlayer(Player):
    """A player that presses one key a step, within a budget."""

    explains = True  # a caller that wants only the actions may turn this off, and then a decision need have no trace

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
