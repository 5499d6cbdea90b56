"""The capability that voyages need of a game: measurements of the ways on which one actor must carry another."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from reasoner.game import Prospects
from reasoner.sample import Action, Entity


@runtime_checkable
class Crossings(Protocol):
    """A match with targets that some actors can get to only aboard others."""

    def prospects_across(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects:
        """Return targets as `Targets.prospects` does, but those that the actor would have to be carried to."""

    def must_cross(self, actor: Entity, target: int) -> bool:
        """Tell whether an actor knows no way of its own to a target."""

    def carriers(self) -> dict[Entity, int]:
        """Return my actors that carry others, each with how many it holds."""

    def room_made(self, types: Sequence[int]) -> NDArray[np.integer]:
        """Return how many the actor holds that each of some action types would make."""

    def yards(self, passenger: Entity) -> list[Entity]:
        """Return the makers of carriers that a passenger can get to, the nearest first."""

    def passage(self, passenger: Entity, carrier: Entity, target: int) -> float:
        """Return the turns until a carrier, or one that a maker would make, could land a passenger for a target."""

    def walk(self, target: int, other: int) -> float:
        """Return the turns from one target to another without a carrier."""

    def carrier_of(self, passenger: Entity) -> Entity | None: ...

    def step_to_meet(self, actor: Entity, other: Entity) -> Action | None:
        """Return the action by which a carrier goes to fetch a passenger, or a passenger to a carrier or its maker."""

    def step_across(self, actor: Entity, target: int) -> Action | None:
        """Return the action by which a carrier goes to its landing or, once it is there, a passenger gets off."""
