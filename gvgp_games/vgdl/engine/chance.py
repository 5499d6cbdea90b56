"""Random numbers as java.util.Random documents them, and the hash that scatters seeds and fingerprints."""

from gvgp_games.vgdl.engine.layout import UP, State
from reasoner.native.structs import routine

MULTIPLIER = 0x5DEECE66D
MASK = 2**48 - 1
_ODD = 0x2545F4914F6CDD1D


@routine
def _next_seed(seed: int) -> int:
    return (((seed * MULTIPLIER) & MASK) + 11) & MASK


@routine
def _draw_bits(state: State, bits: int) -> int:
    state.random = _next_seed(state.random)
    return state.random >> (48 - bits)


@routine
def draw_below(state: State, bound: int) -> int:
    """Return `nextInt(bound)`."""
    bits = _draw_bits(state, 31)
    if bound & (bound - 1) == 0:
        return (bound * bits) >> 31
    while bits - bits % bound + bound > 2**31:
        bits = _draw_bits(state, 31)
    return bits % bound


@routine
def draw_direction(state: State) -> int:
    """Return UP, LEFT, DOWN or RIGHT."""
    return UP + (_draw_bits(state, 31) >> 29)


@routine
def draw_float(state: State) -> float:
    """Return `nextFloat()`."""
    return _draw_bits(state, 24) / 2.0**24


@routine
def draw_double(state: State) -> float:
    """Return `nextDouble()`."""
    high = _draw_bits(state, 26)
    return ((high << 27) + _draw_bits(state, 27)) / 2.0**53


@routine
def draw_jump(state: State) -> float:
    """Return a number from 0 to 1 that leaves the game's own stream alone."""
    state.jumps = _next_seed(state.jumps)
    return state.jumps / 2.0**48


@routine
def mix(digest: int, value: int) -> int:
    """Return a hash of a hash and a value."""
    digest = (digest ^ value ^ (_ODD >> 7)) * _ODD
    return (digest ^ (digest >> 29)) * _ODD
