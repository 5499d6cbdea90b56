"""The papers' players that only search: look-ahead, MCTS, the genetic algorithm and rolling horizon evolution."""

import math
from abc import abstractmethod

from reasoner.arcade.player import ArcadePlayer
from reasoner.search.macro import MacroHandler
from reasoner.search.mcts import Mcts
from reasoner.search.playout import SLOTS, AnytimeSearch, Horizon
from reasoner.search.sequences import Lookahead, Microbial, Rhea
from reasoner.trace import Alternative, Decision

GENETIC_DISCOUNT = 0.9


class SearchPlayer(ArcadePlayer):
    """Plays what one search recommends, through the macro-action handler."""

    @abstractmethod
    def new_search(self, actions: int, horizon: Horizon, seed: int) -> AnytimeSearch:
        """Return the search."""

    def horizon(self) -> Horizon:
        """Return how far the search looks, and with which evaluator."""
        return Horizon(self.settings.get("depth", 1), self.settings.get("macro", 1))

    def prepare(self, seed: int) -> None:
        self.handler = MacroHandler(self.new_search(len(self.presses), self.horizon(), seed), self.budget, seed)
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
