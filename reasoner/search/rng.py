"""A search's own random stream (SplitMix64), kept in an array so that no two searches share one."""

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner

Stream = NDArray[np.uint64]  # one element


def new_stream(seed: int) -> Stream:
    """Return the stream of a seed."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@inner
def mix(first: int, second: int) -> int:
    """Hash two integers into one of 62 bits."""
    bits = np.uint64(np.int64(first)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(np.int64(second))
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(2)))


@inner
def draw_seed(stream: Stream) -> int:
    """Draw an integer of 62 bits."""
    stream[0] += np.uint64(1)
    return mix(int(np.int64(stream[0] >> np.uint64(1))), int(np.int64(stream[0] & np.uint64(1))))


@inner
def below(stream: Stream, limit: int) -> int:
    """Draw one of 0 to limit - 1."""
    return ((draw_seed(stream) >> 31) * limit) >> 31


@inner
def uniform(stream: Stream) -> float:
    """Draw from [0, 1)."""
    return (draw_seed(stream) >> 9) / 2.0**53
