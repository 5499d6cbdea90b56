"""The paper's players. Each keeps a belief and takes the action that its solver values most."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from kb.errors import InputError
from reasoner.belief.particles import Belief
from reasoner.belief.pomcp import Pomcp
from reasoner.belief.tabular import Factored, action_values
from reasoner.domain import Term
from reasoner.game import Knowledge, Match, Player
from reasoner.sample import Action
from reasoner.search.mcts import Mcts
from reasoner.search.model import Model, Searchable
from reasoner.search.playout import START, Horizon
from reasoner.settings import Settings
from reasoner.trace import Alternative, Decision

Places = NDArray[np.int32]  # by state: my place, then each other part's


class PartlySeen(Searchable, Protocol):
    """A `Match` of one actor whose forward model has the operations of `reasoner.belief.hidden`."""

    factored: Factored
    independent: bool  # whether `factored` is the whole truth: no other part heeds another
    ending: Term  # the proposition that ends the game

    def places(self, model: Model) -> Places:
        """Return a view of the places in every slot."""

    def measure(self, places: Places) -> dict[Term, float]:
        """Return the mean, over some states, of each quantity that the places fix, summed over its entities."""

    def paint(self, places: Places) -> Sequence[float]:
        """Return a belief as the heat of the board's cells."""

    def whereabouts(self, places: Places) -> Sequence[str]:
        """Return a belief in words."""


class Believer(Player):
    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        self.game = cast(PartlySeen, match)
        (self.actor,) = match.actors()
        self.belief = Belief(settings["particles"], int(rng.integers(2**32)))
        self.model = self.game.forward_model(self.belief.slots)
        self.belief.begin(self.model)
        self._last: int | None = None
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Do what can be done before the first move."""

    @abstractmethod
    def decide(self) -> tuple[int, Decision]:
        """Return this turn's action and its trace."""

    def play(self) -> Iterator[Decision]:
        self.model = self.game.forward_model(self.belief.slots)
        if self._last is not None:
            self.belief.update(self.model, self._last)
        self._last, decision = self.decide()
        self.match.act(Action(self._last, self.actor))
        yield decision

    def particles(self, first: int | None = None) -> Places:
        first = self.belief.first if first is None else first
        return self.game.places(self.model)[first : first + self.belief.size]

    def words(self, action: int) -> str:
        return self.match.describe(Action(action, self.actor))

    def by_value(self, values: NDArray[np.floating], best: int | None = None) -> tuple[int, Decision]:
        """Return the action of the highest value, or `best`, with a trace that has no goals."""
        order = np.argsort(-values, kind="stable").tolist()
        best = order[0] if best is None else best
        others = tuple(Alternative(self.words(one), "", float(values[one])) for one in order if one != best)
        notes = tuple(self.game.whereabouts(self.particles()))
        name = self.match.name(self.actor)
        return best, Decision(self.match.turn, name, self.words(best), (), others, float(values[best]), notes=notes)

    def heat(self) -> Sequence[float]:
        return self.game.paint(self.particles()) if self.match.outcome is None else ()

    def stats(self) -> dict[str, Any]:
        return {"recoveries": self.belief.recoveries}


class ValueIteration(Believer):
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


class TreeSearch(Believer):
    """MCTS from one state of the belief, with the model's estimate at the leaves."""

    def prepare(self) -> None:
        horizon = Horizon(self.settings["depth"], discount=self.game.factored.discount, victory=0.0)
        actions, seed = len(self.match.domain.actions), int(self.rng.integers(2**32))
        self._search = Mcts(actions, horizon, seed, self.settings["exploration"], normalised=False, rollouts=False)
        self._calls = 0

    def decide(self) -> tuple[int, Decision]:
        self.belief.draw(self.model, START)
        self._search.reset()
        self._calls += self._search.run(self.model, self.settings["budget_calls"])
        return self.by_value(np.nan_to_num(self._search.values()), self._search.best())

    def stats(self) -> dict[str, Any]:
        return super().stats() | {"calls": self._calls}


class PartialSearch(Believer):
    """POMCP."""

    def prepare(self) -> None:
        queries, depth, exploration = (self.settings[name] for name in ("queries", "depth", "exploration"))
        self.search = Pomcp(len(self.match.domain.actions), queries, depth, exploration, self.game.factored.discount)

    def decide(self) -> tuple[int, Decision]:
        values, visits = self.search.plan(self.model, self.belief)
        return self.by_value(values, int(np.where(visits > 0, values, -np.inf).argmax()))

    def stats(self) -> dict[str, Any]:
        return super().stats() | {"calls": self.search.calls}
