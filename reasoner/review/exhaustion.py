"""Breadth-first search of all the states of a level without chance: a shortest solution, or proof that there is none.

States are told apart by a 64-bit hash. It need not hold the clock: the first arrival at a state is the earliest, so a
time limit that loses the game hides nothing from the search.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner, kernel
from reasoner.search.clock import microseconds
from reasoner.search.integers import wide
from reasoner.search.model import (
    ONGOING,
    PRESENT,
    TIE,
    WIN,
    Model,
    action_count,
    advance,
    copy_state,
    operation,
    outcome,
)
from reasoner.search.spatial import Spatial

FRONTIER_BYTES = 2**28

_EXHAUSTED, _GAVE_UP = -1, -2
_CLOCKED = 16  # states that are expanded between two readings of the clock


@operation
def identity(model: Model, slot: int, hints: NDArray[np.int64]) -> int:
    """Return a hash of all in a state that bears on whether it can be won. `hints` come from the game's critic."""
    raise NotImplementedError


class Exhaustion(NamedTuple):
    verdict: Literal["winnable", "unwinnable", "unknown"]
    states: int  # how many were seen
    actions: list[int]  # by the forward model's numbers: a shortest solution, or else the way to the last state seen


def exhaust(match: Spatial, hints: NDArray[np.int64], most_states: int, seconds: float) -> Exhaustion:
    """Search from a match's present state. The verdict is unknown if the states, the frontier or the time run out."""
    slots = max(4, min(most_states, FRONTIER_BYTES // match.arena.state_bytes))
    parents, moves = np.zeros(most_states, np.int32), np.zeros(most_states, np.int8)
    seen = np.zeros(1 << (2 * most_states).bit_length(), np.int64)
    free, held = np.arange(slots, 0, -1, dtype=np.int32), np.zeros(most_states, np.int32)
    end, states = _search(match.forward_model(slots + 1), hints, free, held, seen, parents, moves, int(seconds * 1e6))
    verdict: Literal["winnable", "unwinnable", "unknown"]
    verdict, end = ("winnable", end) if end >= 0 else ("unwinnable" if end == _EXHAUSTED else "unknown", states - 1)
    actions = []
    while end:
        actions.append(int(moves[end]))
        end = parents[end]
    return Exhaustion(verdict, states, actions[::-1])


@kernel
def _search(
    model: Model,
    hints: NDArray[np.int64],
    free: NDArray[np.int32],
    held: NDArray[np.int32],
    seen: NDArray[np.int64],
    parents: NDArray[np.int32],
    moves: NDArray[np.int8],
    allowed_microseconds: int,
) -> tuple[int, int]:
    """Return the number of the winning state, or why there is none, and how many states were seen.

    States are numbered as they are found. A queued state n is in slot `held[n]`, and `free` is a stack of the others.
    """
    head, tail, top, deadline = 0, 1, len(free) - 2, microseconds() + allowed_microseconds
    held[0] = free[top + 1]
    copy_state(model, PRESENT, wide(held[0]))
    while head < tail:
        if head % _CLOCKED == 0 and microseconds() > deadline:
            return _GAVE_UP, tail
        source = wide(held[head])
        for action in range(action_count(model, source)):
            if tail == len(parents) or top < 0:
                return _GAVE_UP, tail
            target = wide(free[top])
            copy_state(model, source, target)
            advance(model, target, action)
            parents[tail], moves[tail] = head, action
            result = outcome(model, target)
            if result == WIN:
                return tail, tail
            if result == TIE:  # the simulation could not go on, so what lies beyond is not known
                return _GAVE_UP, tail
            if result == ONGOING and _is_new(seen, identity(model, target, hints) or 1):
                held[tail] = target
                tail, top = tail + 1, top - 1
        head, top = head + 1, top + 1
        free[top] = source
    return _EXHAUSTED, tail


@inner
def _is_new(seen: NDArray[np.int64], key: int) -> bool:
    """Add a key to an open-addressed table, in which 0 is an empty place."""
    place = key & (len(seen) - 1)
    while seen[place] and seen[place] != key:
        place = (place + 1) & (len(seen) - 1)
    is_new = seen[place] == 0
    seen[place] = key
    return bool(is_new)
