"""The players of Hoyt and Humble. Each keeps a belief and takes the action that its solver values most."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb.errors import InputError
from reasoner.belief.players import BeliefPlayer
from reasoner.belief.pomcp import Pomcp
from reasoner.belief.tabular import action_values
from reasoner.search.mcts import Mcts
from reasoner.search.playout import START, Horizon
from reasoner.trace import Alternative, Decision


class ValuePlayer(BeliefPlayer):
    """A player whose traces have values and no goals."""

    def by_value(self, values: NDArray[np.floating], best: int | None = None) -> tuple[int, Decision]:
        """Return the action of the highest value, or `best`, with a trace that has no goals."""
        order = np.argsort(-values, kind="stable").tolist()
        best = order[0] if best is None else best
        others = tuple(Alternative(self.words(one), "", float(values[one])) for one in order if one != best)
        notes = tuple(self.game.whereabouts(self.particles()))
        name = self.match.name(self.actor)
        return best, Decision(self.match.turn, name, self.words(best), (), others, float(values[best]), notes=notes)


class ValueIteration(ValuePlayer):
    """Solves the whole game for a player who sees everything, and averages the values over its belief."""

    def prepare(self) -> None:
        if not self.game.independent:
            raise InputError("value iteration needs parts that ignore each other: use --player lattice or pomcp")
        factored = self.game.factored
        self._q = action_values(factored, factored.kinds, self.match.last_turn or 1)
        self._value = float(self._believed().max())

    def _believed(self) -> NDArray[np.floating]:
        mine, *others = self.particles().T
        return np.asarray(self._q[(mine, slice(None), *others)].mean(axis=0, dtype=np.float64))

    def decide(self) -> tuple[int, Decision]:
        return self.by_value(self._believed())

    def stats(self) -> dict[str, Any]:
        return super().stats() | {"value": round(self._value, 4)}


class TreeSearch(ValuePlayer):
    """MCTS from one state of the belief, with the model's estimate at the leaves."""

    def prepare(self) -> None:
        horizon = Horizon(self.settings["depth"], discount=self.game.factored.discount, victory=0.0)
        actions, seed = self.moves, int(self.rng.integers(2**32))
        self._search = Mcts(actions, horizon, seed, self.settings["exploration"], normalised=False, rollouts=False)
        self._calls = 0

    def decide(self) -> tuple[int, Decision]:
        self.belief.draw(self.model, START)
        self._search.reset()
        self._calls += self._search.run(self.model, self.settings["budget_calls"])
        return self.by_value(np.nan_to_num(self._search.values()), self._search.best())

    def stats(self) -> dict[str, Any]:
        return super().stats() | {"calls": self._calls}


class PartialSearch(ValuePlayer):
    """POMCP."""

    def prepare(self) -> None:
        queries, depth, exploration = (self.settings[name] for name in ("queries", "depth", "exploration"))
        self.search = Pomcp(self.moves, queries, depth, exploration, self.game.factored.discount)

    def decide(self) -> tuple[int, Decision]:
        values, visits = self.search.plan(self.model, self.belief)
        return self.by_value(values, int(np.where(visits > 0, values, -np.inf).argmax()))

    def stats(self) -> dict[str, Any]:
        return super().stats() | {"calls": self.search.calls}
