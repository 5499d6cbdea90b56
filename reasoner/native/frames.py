"""Room for deep calls in Python.

CPython keeps frames in blocks of 16 kB, and hands a block back to the system as soon as it is empty. A loop that calls
across the edge of a block thus maps and unmaps memory at every call: 265,000 times in compiling the arcade player.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# A frame of just over 512 kB gets a block of 1 MB. Its own half is never touched, and its callees get the other.
_SLOTS = 2**16


def with_room_for_frames(function: Function) -> Function:
    """Return a function that runs with one large block for the frames of all that it calls."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    call.__code__ = call.__code__.replace(co_stacksize=_SLOTS)
    return cast(Function, wraps(function)(call))
