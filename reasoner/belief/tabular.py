"""Value iteration (Hoyt & Humble, section III-C), on a model whose parts move independently of each other."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kb.errors import InputError
from reasoner.belief.limits import MAX_ENTRIES
from reasoner.jit import inner, kernel

Values = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Factored:
    """A state is a place for me and one for each other part. All move at once, and meeting one of them ends the game.

    Whatever is in a place moves in one of a few *ways*, each a distribution over that place's successors. My way is
    my action; another part's way may depend on my place and my action too.
    """

    successors: NDArray[np.int32]  # by place, then branch
    chances: Values  # by place, way, then branch
    ways: NDArray[np.int8]  # by kind of part, my place, my action, then its place
    kinds: tuple[int, ...]  # by other part
    rewards: Values  # by my place, then action
    discount: float


@lru_cache(maxsize=16)
def action_values(model: Factored, kinds: tuple[int, ...], steps: int, final: float = 0.0) -> Values:
    """Return Q against parts of these kinds alone, by my place, action, then each one's place.

    The game goes on for `steps` steps, and a state that is still alive then is worth `final`.
    """
    places, actions = model.rewards.shape
    if (states := places ** (len(kinds) + 1)) * actions > MAX_ENTRIES:
        raise InputError(
            f"value iteration would need {states:,} states, and its limit here is {MAX_ENTRIES // actions:,}: "
            "make the game smaller, or use --player lattice or pomcp"
        )
    grids = np.ogrid[(slice(places),) * (len(kinds) + 1)]
    alive = np.logical_and.reduce(np.broadcast_arrays(*(other != grids[0] for other in grids[1:]))).reshape(places, -1)
    values = (alive * final).astype(np.float32)
    q, scratch = np.empty((places, actions, alive.shape[1]), np.float32), np.empty((2, alive.shape[1]), np.float32)
    ways = np.ascontiguousarray(model.ways[list(kinds)])
    for _ in range(steps):
        _back_up(model.successors, model.chances, ways, model.rewards, np.float32(model.discount), values, q, scratch)
        np.multiply(q.max(axis=1), alive, out=values)
    return q.reshape(places, actions, *[places] * len(kinds))


@kernel
def _back_up(
    successors: NDArray[np.int32],
    chances: Values,
    ways: NDArray[np.int8],
    rewards: Values,
    discount: np.float32,
    values: Values,
    q: Values,
    scratch: Values,
) -> None:
    """One Bellman backup. The expectation is taken over my move, then over one other part at a time."""
    for mine in range(len(successors)):
        for action in range(q.shape[1]):
            source, target = scratch[0], scratch[1]
            _mix(values, successors[mine], chances[mine, action], source)
            stride = len(source)
            for part in range(len(ways)):
                stride //= len(successors)
                _average(successors, chances, ways[part, mine, action], stride, source, target)
                source, target = target, source
            reward, result = rewards[mine, action], q[mine, action]
            for others in range(len(source)):
                result[others] = reward + discount * source[others]


@inner
def _mix(rows: Values, chosen: NDArray[np.int32], weights: Values, target: Values) -> None:
    target.fill(0)
    for branch in range(len(chosen)):
        weight, row = weights[branch], rows[chosen[branch]]
        for index in range(len(target)):
            target[index] += weight * row[index]


@inner
def _average(
    successors: NDArray[np.int32], chances: Values, ways: NDArray[np.int8], stride: int, source: Values, target: Values
) -> None:
    """Take the expectation over one part's move, along the axis whose entries lie `stride` apart."""
    places, branches = successors.shape
    target.fill(0)
    for place in range(places):
        for branch in range(branches):
            weight, after = chances[place, ways[place], branch], successors[place, branch]
            if stride == 1:
                into, row = target[place::places], source[after::places]
                for index in range(len(into)):
                    into[index] += weight * row[index]
            else:
                for block in range(0, len(source), places * stride):
                    run, row_run = target[block + place * stride :], source[block + after * stride :]
                    for index in range(stride):
                        run[index] += weight * row_run[index]
