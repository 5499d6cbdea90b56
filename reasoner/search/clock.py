"""A clock that kernels can read, for those whose calls differ too much in cost to be timed from outside."""

import sys
from time import process_time
from typing import Any

from numba import types
from numba.extending import overload

_CLOCK = types.ExternalFunction("clock", types.long_())  # C's
_TICK = 1000 if sys.platform == "win32" else 1  # microseconds. On Windows it is the time of the wall


def microseconds() -> int:
    """Return the CPU time of the process. A reading takes about as long as a cheap call of a forward model."""
    return int(process_time() * 1e6)


@overload(microseconds)
def _compiled() -> Any:
    return lambda: _CLOCK() * _TICK
