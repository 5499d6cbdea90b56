"""The capability that campaigns need of a game: measurements of what rivals hold, and of the force to take it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from reasoner.sample import Action, Entity


class Contests(NamedTuple):
    """Actions that a rival resists, as far as the player knows of them. Each array is by contest."""

    types: NDArray[np.integer]  # the action that takes or destroys the target, once its defenders are beaten
    targets: NDArray[np.integer]
    sites: NDArray[np.integer]  # equal for targets that have the same defenders, and the same from turn to turn
    resistance: NDArray[np.floating]  # the strength of those defenders

    def only(self, chosen: NDArray[np.bool_] | NDArray[np.integer] | list[int]) -> "Contests":
        return Contests._make(column[chosen] for column in self)


class Reach(NamedTuple):
    """How one actor stands to some contests. Each array is by contest."""

    turns: NDArray[np.floating]  # until it could strike there; infinite if it knows no way
    duration: NDArray[np.floating]  # the turns that its action would then take


@runtime_checkable
class Contested(Protocol):
    """A match with targets that take several actors. Strengths add up, and a sum equal to the resistance is even."""

    def contests(self) -> Contests: ...

    def strengths(self, contest: Contests) -> dict[Entity, float]:
        """Return the strength against one contest of each of my actors that has any, busy or not."""

    def strengths_made(self, types: Sequence[int], contest: Contests) -> NDArray[np.floating]:
        """Return the strength against one contest of the actor that each of some action types would make, or 0."""

    def reach(self, actor: Entity, contests: Contests) -> Reach:
        """Measure an actor's way to some contests. For a maker, answer for an actor that it would make."""

    def next_step(self, actor: Entity, contest: Contests) -> Action | None:
        """Return the legal action by which an actor goes towards one contest's target or, if there, strikes at it."""

    def rally(self, actor: Entity, contest: Contests) -> Action | None:
        """Return the action that takes an actor to my own place nearest a target; None if it is there or on its way."""

    def site_name(self, site: int) -> str: ...


@runtime_checkable
class Surveyed(Protocol):
    """A contested match in which the player must find its targets."""

    def share_known(self) -> float:
        """Return about what share of all the targets that there are I know of."""


class Peace(NamedTuple):
    """How a player stands with those who hold some contests. Each array is by contest."""

    holds: NDArray[np.bool_]  # it must be broken before a blow can be struck there
    is_overseas: NDArray[np.bool_]  # most of my makers' actors could get there only by being carried


@runtime_checkable
class Treaties(Protocol):
    """A contested match with peace in it. Aimed at a contest's target, a declaration of war is on its holder alone."""

    def peace(self, contests: Contests) -> Peace: ...


@runtime_checkable
class Paced(Protocol):
    """A match in which some actors travel faster than others."""

    def speeds_made(self, types: Sequence[int]) -> NDArray[np.floating]:
        """Return how many times as fast as `reach` reckons for a maker each action's new actor would travel."""
