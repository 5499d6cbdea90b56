"""Reading one state of the forward model into plain numbers.

A state's *levels* are the count of each kind, then the stock of each resource, then health, score and being alive.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inlined, inner, kernel
from reasoner.search.category import Category
from reasoner.search.chance import mix
from reasoner.search.model import ONGOING, Model, advance, copy_state, outcome, reseed, score
from reasoner.search.spatial import (
    AVATAR,
    COLLISION,
    NO_KIND,
    THING,
    Arena,
    Records,
    collisions,
    count,
    fingerprint,
    holding,
    locate,
    observe_avatar,
)

HEALTH_LEVEL, SCORE_LEVEL, ALIVE_LEVEL = -3, -2, -1
NOWHERE = -1  # as a cell
MOST_COLLISIONS = 64
KIND = np.dtype([("category", "i4")], align=True)
SIGHT = np.dtype(
    [
        ("key", "i8"),  # tells states apart, whatever their clock
        ("stock", "i8"),  # a hash of the avatar's kind and what it holds
        ("things", "i8"),
        ("growth", "i8"),  # in things, since the reading before
        ("cell", "i4"),  # the avatar's
        ("outcome", "i4"),
        ("collisions", "i4"),
        ("width", "i4"),
        ("height", "i4"),
    ],
    align=True,
)


class Senses(NamedTuple):
    """What was last read. `sight` and `avatar` have one element."""

    kinds: Records
    sight: Records
    avatar: Records
    levels: NDArray[np.float64]
    before: NDArray[np.float64]  # the levels of the reading before
    things: Records  # room for `find`
    events: Records


def new_senses(arena: Arena) -> Senses:
    """Return senses for a level."""
    kinds = [(category,) for category in arena.categories]
    sight = np.zeros(1, SIGHT)
    sight["width"], sight["height"] = arena.width, arena.height
    size = len(arena.kinds) + len(arena.resources) - HEALTH_LEVEL
    buffers = np.zeros(2 * arena.width * arena.height, THING), np.zeros(MOST_COLLISIONS, COLLISION)
    return Senses(np.array(kinds, KIND), sight, np.zeros(1, AVATAR), np.zeros(size), np.zeros(size), *buffers)


@kernel
def follow(model: Model, senses: Senses, source: int, target: int, actions: NDArray[np.int32], seed: int) -> int:
    """Play actions on a copy of a slot, with a new random stream, and sense where they end; return the calls made."""
    if source != target:
        copy_state(model, source, target)
        reseed(model, target, seed)
    made = 0
    while made < len(actions) and outcome(model, target) == ONGOING:
        advance(model, target, actions[made])
        made += 1
    sense(model, target, senses)
    return made


@inlined
def sense(model: Model, slot: int, senses: Senses) -> None:
    """Read a slot. The collisions are those of the model's last advance."""
    sight, levels, kinds = senses.sight[0], senses.levels, len(senses.kinds)
    for level in range(len(levels)):
        senses.before[level] = levels[level]
    observe_avatar(model, slot, senses.avatar)
    avatar = senses.avatar[0]
    things = 0
    for kind in range(kinds):
        found = count(model, slot, kind)
        levels[kind], things = found, things + found
    sight.things, sight.growth = things, things - sight.things
    levels[SCORE_LEVEL], levels[ALIVE_LEVEL] = score(model, slot), avatar.kind != NO_KIND
    sight.outcome, sight.collisions = outcome(model, slot), collisions(model, slot, senses.events)
    sight.stock = key = avatar.kind
    if avatar.kind != NO_KIND:
        for level in range(kinds, len(levels) + HEALTH_LEVEL):
            levels[level] = holding(model, slot, level - kinds)
            sight.stock = sight.stock * 1009 + int(levels[level])
        levels[HEALTH_LEVEL], sight.cell = avatar.health, cell_at(sight, avatar.x, avatar.y)
        key = mix(sight.stock * 1009 + avatar.health, (avatar.phase << 32) + int(avatar.heading * 4096))
        key = mix(key + _packed(avatar.vx, avatar.vy), _packed(avatar.x, avatar.y))
    sight.key = mix(key, fingerprint(model, slot))


@inlined
def has_changed(senses: Senses) -> bool:
    """Tell whether any level differs from the reading before."""
    changed = False
    for level in range(len(senses.levels)):
        changed |= senses.levels[level] != senses.before[level]
    return changed


@inner
def _packed(x: float, y: float) -> int:
    return (int(x * 4096) << 32) + int(y * 4096)


@inlined
def is_avatar(senses: Senses, kind: int) -> bool:
    """Tell whether the player steers things of a kind."""
    return senses.kinds[kind].category == Category.AVATAR.value


@inlined
def is_shot(senses: Senses, kind: int) -> bool:
    """Tell whether the avatar makes things of a kind."""
    return senses.kinds[kind].category == Category.FROM_AVATAR.value


@inlined
def find(model: Model, slot: int, senses: Senses, kind: int) -> int:
    """Put the things of a kind in `senses.things` and return their number, for the slot that was last read."""
    return locate(model, slot, kind, senses.things) if senses.levels[kind] else 0


@inner
def cell_at(sight: np.record, x: float, y: float) -> int:
    """Return the cell of a position, or the nearest if it is off the field."""
    column, row = min(max(int(x), 0), sight["width"] - 1), min(max(int(y), 0), sight["height"] - 1)
    return row * sight["width"] + column


@inlined
def thing_cell(senses: Senses, thing: int) -> int:
    """Return the cell of a thing that `find` listed."""
    return cell_at(senses.sight[0], senses.things[thing].x, senses.things[thing].y)
