"""How a rollout picks its actions: along a distance field, or as macro-actions whose length is chosen during play."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import by_reference, inner
from reasoner.search.features import NOWHERE, StateFeatures, find, is_avatar, thing_cell
from reasoner.search.integers import wide
from reasoner.search.model import Model
from reasoner.search.novelty.terrain import FAR, STEP_COSTS, Terrain, beside, distance
from reasoner.search.rng import Stream, below, uniform
from reasoner.search.spatial import Arena, Records

PURSUE, VISIT = 0, 1  # styles: toward the lattice's aim, or any thing. The others repeat actions
MACRO_LENGTHS = (1, 3, 8, 24)
STYLES = 2 + len(MACRO_LENGTHS)
SCRIPTED = STYLES  # the rollout that repeats the last search's best line
NO_WAY = -1
WAYS = {(0, -1): 0, (-1, 0): 1, (0, 1): 2, (1, 0): 3}

ROLLOUT = np.dtype(
    [
        ("node", "i8"),  # where it is
        ("home", "i8"),  # where it set out
        ("behind", "i8"),  # actions of `Rollouts.trail` still to replay before the state is that of `node`
        ("patience", "i8"),  # steps that it goes on without finding anything
        ("steps", "i8"),
        ("resting", "i8"),  # steps that it has just idled, for a world that it stirred to come to rest
        ("rests", "i8"),  # how often the world has done so in this search,
        ("restless", "i8"),  # and how often it has not
        ("proving", "?"),  # it looks for any surviving line, for a first action that has none
        ("proofs", "i8"),  # the steps of such rollouts in this search
        ("style", "i8"),
        ("target", "i8"),
        ("usual", "i8"),  # the action that it repeats
        ("other", "i8"),  # and the one that it mixes in
        ("mixing", "f8"),
        ("count", "i8"),  # of all rollouts
        ("script", "i8"),  # the length of `Rollouts.script`
        ("yields", "f8", (STYLES + 1,)),  # by style: what its rollouts have found
        ("costs", "f8", (STYLES + 1,)),  # and the calls that they took
    ],
    align=True,
)


@by_reference
class Rollouts(NamedTuple):
    """The rollout under way, and what is known of each style."""

    rollout: Records  # one element
    ways: NDArray[np.int64]  # by action: the neighbour that its arrow points to, or NO_WAY
    trail: NDArray[np.int32]  # the nodes to replay, last first
    script: NDArray[np.int32]
    escapes: NDArray[np.int32]  # by depth: the actions, as bits, that a sample of risk has yet to try
    drift: NDArray[np.float64]  # by depth: the change in value that idling brings, which no line is blamed for


def new_rollouts(arena: Arena, deepest: int) -> Rollouts:
    """Return the state of no rollout."""
    ways = np.array([WAYS.get(direction, NO_WAY) for direction in arena.directions])
    trail, script, escapes = np.zeros((3, deepest), np.int32)
    return Rollouts(np.zeros(1, ROLLOUT), ways, trail, script, escapes, np.zeros(deepest))


@inner
def any_of(actions: int, stream: Stream) -> int:
    """Draw one of a set of actions that is given as bits and is not empty."""
    chosen, seen, action = 0, 0, 0
    while actions >> action:
        if actions >> action & 1:
            seen += 1
            chosen = action if below(stream, seen) == 0 else chosen
        action += 1
    return chosen


@inner
def choose_style(
    model: Model, slot: int, rollouts: Rollouts, features: StateFeatures, stream: Stream, aimed: bool, guided: bool
) -> None:
    """Draw the next rollout's style, each in proportion to what it has found for its calls, and its target."""
    rollout, total = rollouts.rollout[0], 0.0
    for style in range(0 if guided else VISIT + 1, STYLES):
        rate = (rollout.yields[style] + 2) / (rollout.costs[style] + 20) + 0.01
        rate *= 1.5 * aimed if style == PURSUE else 1.0
        total += rate
        if uniform(stream) * total < rate:
            rollout.style = style
    rollout.steps, rollout.mixing = 0, 0.25 * uniform(stream) * below(stream, 2)
    if rollout.style == VISIT:
        rollout.target = random_place(model, slot, features, stream)


@inner
def random_place(model: Model, slot: int, features: StateFeatures, stream: Stream) -> int:
    """Draw a kind among those in the slot just read, and return the cell of one of its things."""
    chosen, seen = -1, 0
    for kind in range(len(features.kinds)):
        if features.amounts[kind] and not is_avatar(features, kind):
            seen += 1
            chosen = kind if below(stream, seen) == 0 else chosen
    found = find(model, slot, features, chosen) if seen and below(stream, 8) else 0
    if not found:
        return below(stream, features.summary[0].width * features.summary[0].height)
    return thing_cell(features, below(stream, found))


@inner
def next_action(rollouts: Rollouts, terrain: Terrain, stream: Stream, cell: int, aim: int, allowed: int) -> int:
    """Return the action that the rollout's style takes in a cell."""
    rollout = rollouts.rollout[0]
    if rollout.style == SCRIPTED:
        return wide(rollouts.script[rollout.steps])
    if rollout.style > VISIT:
        if rollout.steps == 0 or uniform(stream) * MACRO_LENGTHS[rollout.style - 2] < 1:
            rollout.usual, rollout.other = any_of(allowed, stream), any_of(allowed, stream)
        return rollout.other if uniform(stream) < rollout.mixing else rollout.usual
    target = aim if rollout.style == PURSUE else rollout.target
    if target in (NOWHERE, cell):
        return any_of(allowed, stream)
    best, least, others = 0, 4.0 * FAR, 0
    for action in range(len(rollouts.ways)):
        if allowed >> action & 1 and rollouts.ways[action] == NO_WAY:
            others |= 1 << action
        elif allowed >> action & 1 and beside(terrain, cell, rollouts.ways[action]) != NOWHERE:
            cost = _cost_by(terrain, cell, beside(terrain, cell, rollouts.ways[action]), target)
            cost += 0.5 * uniform(stream) - 0.4 * (action == rollout.usual)
            if cost < least:
                best, least = action, cost
    if others and uniform(stream) < rollout.mixing * (3 if least < 3 else 1):
        return any_of(others & ~1 if others > 1 and below(stream, 3) else others, stream)
    rollout.usual = best
    return best if allowed >> best & 1 else any_of(allowed, stream)


@inner
def _cost_by(terrain: Terrain, cell: int, neighbour: int, target: int) -> float:
    """Return the cost of reaching a target by a step toward a neighbour, which may be a known jump."""
    if neighbour == target:
        return 0.0
    ground, landing = terrain.cells[neighbour].ground, terrain.cells[cell].exits[0]
    if ground and landing != NOWHERE:
        return 2.0 + distance(terrain, wide(landing), target, math.inf)
    if STEP_COSTS[ground] == STEP_COSTS[-1]:
        return float(FAR)
    return STEP_COSTS[ground] + distance(terrain, wide(neighbour), target, math.inf)
