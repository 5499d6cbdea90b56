"""What a game with hidden state gives its players, and the belief that each of them keeps."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, Self, cast

import numpy as np
from numpy.typing import NDArray

from reasoner.belief.particles import Belief
from reasoner.belief.tabular import Factored
from reasoner.domain import Term
from reasoner.game import Knowledge, Match, Player
from reasoner.sample import Action
from reasoner.search.model import Model, Searchable
from reasoner.settings import Settings
from reasoner.trace import Decision

Places = NDArray[np.int32]  # by state: my place, then each other part's


class PartlySeen(Searchable, Protocol):
    """A `Match` of one actor whose forward model has the operations of `reasoner.belief.hidden`."""

    factored: Factored
    independent: bool  # whether `factored` is the whole truth: no other part heeds another
    ending: Term  # the proposition that ends the game

    def places(self, model: Model) -> Places:
        """Return a view of the places in every slot."""

    def measure(self, places: Places) -> dict[Term, NDArray[np.number]]:
        """Return each quantity that the places fix, by state. That of the other parts is the nearest one's."""

    def paint(self, places: Places) -> Sequence[float]:
        """Return a belief as the heat of the board's cells."""

    def whereabouts(self, places: Places) -> Sequence[str]:
        """Return a belief in words."""


class BeliefPlayer(Player):
    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        self.game = cast(PartlySeen, match)
        (self.actor,) = match.actors()
        self.moves = sum(not action.is_group for action in match.domain.actions)  # these come first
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

    def revised(self, knowledge: Knowledge) -> Self:
        """Keep the belief, which a new player could not get back."""
        self.knowledge = knowledge
        self.prepare()
        return self

    def overruled(self, action: Action) -> None:
        self._last = action.type

    def particles(self, first: int | None = None) -> Places:
        first = self.belief.first if first is None else first
        return self.game.places(self.model)[first : first + self.belief.size]

    def words(self, action: int) -> str:
        return self.match.describe(Action(action, self.actor))

    def heat(self) -> Sequence[float]:
        return self.game.paint(self.particles()) if self.match.outcome is None else ()

    def stats(self) -> dict[str, Any]:
        return {"recoveries": self.belief.recoveries}
