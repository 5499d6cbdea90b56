"""The part of a forward model that arcade players need: an avatar among things on a field of cells.

A *kind* is a thing's own type, numbered as in `Arena.kinds`. Positions are centres, measured in cells from the top
left corner, so the thing that fills the first cell is at (0.5, 0.5).

With the rules hidden, the model itself shows no more than a spectator sees. Kinds that are not `Arena.visible` have no
things and no collisions, only the avatar and its shots have collisions, `phase` is 0, and the fingerprint covers only
kinds and places.
"""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from reasoner.search.category import Category
from reasoner.search.model import Model, Searchable, operation

Records = NDArray[Any]  # an array of one of the structured types below

NO_KIND = -1

THING = np.dtype([("x", "f4"), ("y", "f4")], align=True)
AVATAR = np.dtype(
    [
        ("kind", "i4"),  # NO_KIND once it is dead; the other fields then mean nothing
        ("health", "i4"),
        ("x", "f4"),
        ("y", "f4"),
        ("vx", "f4"),  # cells a step that inertia carries it; 0 on a grid
        ("vy", "f4"),
        ("heading", "f4"),  # radians from the right toward down, where it faces or aims; 0 if that has no effect
        ("phase", "i4"),  # any number that tells apart whatever else bears on its future: cooldown, footing
    ],
    align=True,
)
COLLISION = np.dtype([("first", "i4"), ("second", "i4"), ("x", "f4"), ("y", "f4")], align=True)  # where `first` was


@dataclass(frozen=True)
class Arena:
    """What stays the same through one level, and is known without the rules."""

    width: int
    height: int
    kinds: tuple[str, ...]
    categories: tuple[Category, ...]  # by kind
    visible: tuple[bool, ...]  # by kind: whether a player without the rules may observe it
    resources: tuple[str, ...]
    actions: tuple[str, ...]  # by number; action 0 does nothing
    directions: tuple[tuple[int, int], ...]  # by action: the arrow on its key, such as (-1, 0), or (0, 0)
    last_step: int  # the game is over after this many steps at the latest
    state_bytes: int  # the size of one slot


@runtime_checkable
class Spatial(Searchable, Protocol):
    """A running game whose model also implements the operations of this module."""

    @property
    def arena(self) -> Arena:
        """The level's description."""


@operation
def count(model: Model, slot: int, kind: int) -> int:
    """Return how many living things are of exactly this kind, in constant time."""
    raise NotImplementedError


@operation
def locate(model: Model, slot: int, kind: int, things: Records) -> int:
    """Write the living things of a kind into a THING array, as many as fit, and return how many were written."""
    raise NotImplementedError


@operation
def observe_avatar(model: Model, slot: int, avatar: Records) -> None:
    """Write the avatar into the first element of an AVATAR array."""
    raise NotImplementedError


@operation
def holding(model: Model, slot: int, resource: int) -> int:
    """Return how much of a resource, numbered as in `Arena.resources`, the avatar holds."""
    raise NotImplementedError


@operation
def collisions(model: Model, slot: int, events: Records) -> int:
    """Write the collisions that a rule answered in the `advance` just made into a COLLISION array; return how many.

    Valid only until the model's next `advance`. Repeats may be left out, and so may a mere bump (a step back) that
    involves neither the avatar nor anything that it touched in this step. Leaving the field is not a collision.
    """
    raise NotImplementedError


@operation
def fingerprint(model: Model, slot: int) -> int:
    """Return a signed 64-bit hash of all things but the avatar: kinds, places, motion, and timers that are running.

    It leaves out the clock, the score, the random stream, the order of things and counters that no longer matter, so
    it stays the same while nothing happens, and returns to its old value when a thing is pushed back to where it was.
    """
    raise NotImplementedError
