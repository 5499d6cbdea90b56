"""Decorators that compile each function once, whatever kinds of whole number it is called with."""

from typing import Any

from numba.core import types

from reasoner import jit
from reasoner.jit import Function

# numba lays out an array inside a record by its elements' bit width, which its booleans (a byte each) fail to state.
types.Boolean.bitwidth = 8  # type: ignore[attr-defined]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Arrays of rows must be contiguous and of int64."""
    return _once(jit.kernel(function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _once(jit.inner(function))


def _once(dispatcher: Any) -> Any:
    compile_for = dispatcher.compile

    def compile_widened(signature: tuple[Any, ...]) -> Any:
        whole = (types.Integer, types.IntEnumMember)
        entry = compile_for(tuple(types.int64 if isinstance(t, whole) else types.unliteral(t) for t in signature))
        dispatcher.disable_compile()
        return entry

    dispatcher.compile = compile_widened
    return dispatcher
