"""How the simulator's kernels are compiled: each once, whatever kinds of whole number it is called with."""

from typing import cast

from freeciv_lite.sim.state import World
from reasoner import jit
from reasoner.jit import Function
from reasoner.native.linking import address_of, call_at, for_linking, once
from reasoner.native.records import taking_records

__all__ = ["address_of", "call_at", "inner", "kernel"]

jit.by_reference(World)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Arrays of numbers must be of int64."""
    return cast(Function, once(taking_records(jit.kernel(function))))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, once(for_linking(function)))
