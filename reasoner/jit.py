"""The decorators that compile an engine's or a search's functions with numba.

Compiled code is cached until the function's module changes, or any module that it imports (`reasoner.native.cache`).
Nothing checks an index unless the environment has NUMBA_BOUNDSCHECK=1; then a bad one raises `IndexError`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from reasoner.native.cache import cached
from reasoner.native.linking import for_linking
from reasoner.native.pipeline import Pipeline
from reasoner.native.references import by_reference

__all__ = ["Function", "by_reference", "inlined", "inner", "kernel"]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls and that creates no array. Without reference counts, calls are cheap."""
    return cast(Function, cached(numba.njit(function, pipeline_class=Pipeline, **_OPTIONS)))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call and that creates no array. It compiles faster than a `kernel`."""
    return cast(Function, for_linking(function))


def inlined(function: Function) -> Function:
    """Compile an `inner` function into its callers, which spares copying a tuple of arrays at every call.

    That makes more code to compile. A large tuple is better passed `by_reference`, to functions that are `inner`.
    """
    return cast(Function, for_linking(function, forceinline=True))
