"""Breadth-first search of all the states of a level without chance: a shortest solution, or proof that there is none.

States are told apart by a 64-bit hash of the avatar and of the model's fingerprint. The clock is left out: the first
arrival at a state is the earliest, so a time limit that loses the game hides nothing from the search.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner, kernel
from reasoner.search.integers import wide
from reasoner.search.model import ONGOING, PRESENT, TIE, WIN, Model, action_count, advance, copy_state, outcome
from reasoner.search.spatial import AVATAR, Records, Spatial, fingerprint, holding, observe_avatar

FRONTIER_BYTES = 2**28

_EXHAUSTED, _GAVE_UP = -1, -2
_MULTIPLIER = 0x2545F4914F6CDD1D
_FINE = 4096  # steps into which a cell, or a radian, is divided for the hash


class Exhaustion(NamedTuple):
    verdict: Literal["winnable", "unwinnable", "unknown"]
    states: int  # how many were seen
    actions: list[int]  # a shortest solution, by the forward model's numbers


def exhaust(match: Spatial, most_states: int) -> Exhaustion:
    """Search from a match's present state. The verdict is unknown if the states, or the frontier, do not fit."""
    slots = max(4, min(most_states, FRONTIER_BYTES // match.arena.state_bytes))
    parents, moves = np.zeros(most_states, np.int32), np.zeros(most_states, np.int8)
    seen = np.zeros(1 << (2 * most_states).bit_length(), np.int64)
    model, resources = match.forward_model(slots + 1), len(match.arena.resources)
    free, held = np.arange(slots, 0, -1, dtype=np.int32), np.zeros(most_states, np.int32)
    end, states = _search(model, resources, free, held, seen, parents, moves, np.zeros(1, AVATAR))
    if end < 0:
        return Exhaustion("unwinnable" if end == _EXHAUSTED else "unknown", states, [])
    actions = []
    while end:
        actions.append(int(moves[end]))
        end = parents[end]
    return Exhaustion("winnable", states, actions[::-1])


@kernel
def _search(
    model: Model,
    resources: int,
    free: NDArray[np.int32],
    held: NDArray[np.int32],
    seen: NDArray[np.int64],
    parents: NDArray[np.int32],
    moves: NDArray[np.int8],
    avatar: Records,
) -> tuple[int, int]:
    """Return the number of the winning state, or why there is none, and how many states were seen.

    States are numbered as they are found. A queued state n is in slot `held[n]`, and `free` is a stack of the others.
    """
    head, tail, top = 0, 1, len(free) - 2
    held[0] = free[top + 1]
    copy_state(model, PRESENT, wide(held[0]))
    while head < tail:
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
            if result == ONGOING and _is_new(seen, _key(model, target, resources, avatar)):
                held[tail] = target
                tail, top = tail + 1, top - 1
        head, top = head + 1, top + 1
        free[top] = source
    return _EXHAUSTED, tail


@inner
def _key(model: Model, slot: int, resources: int, avatar: Records) -> int:
    observe_avatar(model, slot, avatar)
    me = avatar[0]
    key = _mixed(_mixed(_mixed(fingerprint(model, slot), me.kind), me.health), me.phase)
    key = _mixed(_mixed(_mixed(key, int(me.x * _FINE)), int(me.y * _FINE)), int(me.heading * _FINE))
    for resource in range(resources):
        key = _mixed(key, holding(model, slot, resource))
    return key or 1


@inner
def _mixed(key: int, value: int) -> int:
    key = (key + value + 1) * _MULTIPLIER
    return key ^ ((key >> 32) & 0xFFFFFFFF)


@inner
def _is_new(seen: NDArray[np.int64], key: int) -> bool:
    """Add a key to an open-addressed table, in which 0 is an empty place."""
    place = key & (len(seen) - 1)
    while seen[place] and seen[place] != key:
        place = (place + 1) & (len(seen) - 1)
    is_new = seen[place] == 0
    seen[place] = key
    return bool(is_new)
