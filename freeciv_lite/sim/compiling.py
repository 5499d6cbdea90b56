"""How the simulator's kernels are compiled: each once, whatever kinds of whole number it is called with."""

from typing import cast

from reasoner import jit
from reasoner.jit import Function
from reasoner.native.linking import address_of, call_at, for_linking, once
from reasoner.native.records import taking_records

__all__ = ["address_of", "call_at", "inlined", "inner", "kernel"]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Arrays of numbers must be of int64."""
    return cast(Function, once(taking_records(jit.kernel(function))))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, once(for_linking(function)))


def inlined(function: Function) -> Function:
    """Compile an `inner` function into its callers, which spares copying the `World` at every call."""
    return cast(Function, once(for_linking(function, forceinline=True)))
