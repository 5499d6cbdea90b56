"""Reading one state of the forward model into plain numbers.

A state's *amounts* are the count of each kind, then the stock of each resource, then health, score and being alive.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import by_reference, inner, kernel
from reasoner.search.category import Category
from reasoner.search.integers import wide
from reasoner.search.model import LOSS, ONGOING, PRESENT, Model, advance, copy_state, outcome, reseed, score
from reasoner.search.rng import mix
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

HEALTH_AT, SCORE_AT, ALIVE_AT = -3, -2, -1
NOWHERE = -1  # as a cell
MOST_COLLISIONS = 64
PLENTY = 1000  # larger stocks tell states apart only by their thousands, or every shot would make a new state
KIND = np.dtype([("category", "i4")], align=True)
SUMMARY = np.dtype(
    [
        ("key", "i8"),  # tells states apart, whatever their clock
        ("stock", "i8"),  # a hash of the avatar's kind and what it holds
        ("world", "i8"),  # a hash of all but the avatar
        ("things", "i8"),
        ("growth", "i8"),  # in things, since the reading before
        ("cell", "i4"),  # the avatar's
        ("outcome", "i4"),
        ("collisions", "i4"),
        ("width", "i4"),
        ("height", "i4"),
        ("stirred", "?"),  # whether `world` differs from the reading before
    ],
    align=True,
)


@by_reference
class StateFeatures(NamedTuple):
    """What was last read. `summary` and `avatar` have one element."""

    kinds: Records
    summary: Records
    avatar: Records
    amounts: NDArray[np.float64]
    before: NDArray[np.float64]  # the amounts of the reading before
    things: Records  # room for `find`
    events: Records


def new_features(arena: Arena) -> StateFeatures:
    """Return features for a level."""
    kinds = [(category,) for category in arena.categories]
    summary = np.zeros(1, SUMMARY)
    summary["width"], summary["height"] = arena.width, arena.height
    size = len(arena.kinds) + len(arena.resources) - HEALTH_AT
    buffers = np.zeros(2 * arena.width * arena.height, THING), np.zeros(MOST_COLLISIONS, COLLISION)
    return StateFeatures(np.array(kinds, KIND), summary, np.zeros(1, AVATAR), np.zeros(size), np.zeros(size), *buffers)


@kernel
def follow(
    model: Model, features: StateFeatures, source: int, target: int, actions: NDArray[np.int32], seed: int
) -> int:
    """Play actions on a copy of a slot, with a new random stream, and read their end; return the calls made."""
    if source != target:
        copy_state(model, source, target)
        reseed(model, target, seed)
    made = 0
    while made < len(actions) and outcome(model, target) == ONGOING:
        advance(model, target, actions[made])
        made += 1
    read_state(model, target, features)
    return made


@kernel
def mark_things(model: Model, features: StateFeatures, grid: NDArray[np.bool_]) -> None:
    """Mark by kind and cell the things of the present, which was just read, but for the avatar and its shots."""
    for kind in range(len(grid)):
        if not (is_avatar(features, kind) or is_shot(features, kind)):
            for thing in range(find(model, wide(PRESENT), features, kind)):
                grid[kind, thing_cell(features, thing)] = True


@inner
def read_state(model: Model, slot: int, features: StateFeatures) -> None:
    """Read a slot. The collisions are those of the model's last advance."""
    summary, amounts, kinds = features.summary[0], features.amounts, len(features.kinds)
    for at in range(len(amounts)):
        features.before[at] = amounts[at]
    observe_avatar(model, slot, features.avatar)
    avatar = features.avatar[0]
    things = 0
    for kind in range(kinds):
        found = count(model, slot, kind)
        amounts[kind], things = found, things + found
    summary.things, summary.growth = things, things - summary.things
    amounts[SCORE_AT], amounts[ALIVE_AT] = score(model, slot), avatar.kind != NO_KIND
    summary.outcome, summary.collisions = outcome(model, slot), collisions(model, slot, features.events)
    summary.stock = key = avatar.kind
    if avatar.kind != NO_KIND:
        for at in range(kinds, len(amounts) + HEALTH_AT):
            amounts[at] = holding(model, slot, at - kinds)
            held = int(amounts[at])
            summary.stock = summary.stock * 1009 + min(held, PLENTY) + held // PLENTY
        amounts[HEALTH_AT], summary.cell = avatar.health, cell_at(summary, avatar.x, avatar.y)
        key = mix(summary.stock * 1009 + avatar.health, (avatar.phase << 32) + int(avatar.heading * 4096))
        key = mix(key + _packed(avatar.vx, avatar.vy), _packed(avatar.x, avatar.y))
    world = fingerprint(model, slot)
    summary.key, summary.world, summary.stirred = mix(key, world), world, world != summary.world


@inner
def has_changed(features: StateFeatures) -> bool:
    """Tell whether any amount differs from the reading before."""
    changed = False
    for at in range(len(features.amounts)):
        changed |= features.amounts[at] != features.before[at]
    return changed


@inner
def is_lost(features: StateFeatures) -> bool:
    """Tell whether the game is lost, or goes on without the avatar."""
    ending = features.summary[0].outcome
    return ending == LOSS or (ending == ONGOING and not features.amounts[ALIVE_AT])


@inner
def last_touched(features: StateFeatures) -> int:
    """Return the kind that the avatar touched last in the step just read, or NO_KIND."""
    kind = NO_KIND
    for index in range(features.summary[0].collisions):
        event = features.events[index]
        if is_avatar(features, event.first) or is_avatar(features, event.second):
            kind = event.second if is_avatar(features, event.first) else event.first
    return kind


@inner
def _packed(x: float, y: float) -> int:
    return (int(x * 4096) << 32) + int(y * 4096)


@inner
def is_avatar(features: StateFeatures, kind: int) -> bool:
    """Tell whether the player steers things of a kind."""
    return features.kinds[kind].category == Category.AVATAR.value


@inner
def is_shot(features: StateFeatures, kind: int) -> bool:
    """Tell whether the avatar makes things of a kind."""
    return features.kinds[kind].category == Category.FROM_AVATAR.value


@inner
def find(model: Model, slot: int, features: StateFeatures, kind: int) -> int:
    """Put the things of a kind in `features.things` and return their number, for the slot that was last read."""
    return locate(model, slot, kind, features.things) if features.amounts[kind] else 0


@inner
def cell_at(summary: np.record, x: float, y: float) -> int:
    """Return the cell of a position, or the nearest if it is off the field."""
    column, row = min(max(int(x), 0), summary["width"] - 1), min(max(int(y), 0), summary["height"] - 1)
    return row * summary["width"] + column


@inner
def thing_cell(features: StateFeatures, thing: int) -> int:
    """Return the cell of a thing that `find` listed."""
    return cell_at(features.summary[0], features.things[thing].x, features.things[thing].y)
