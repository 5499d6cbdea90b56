"""Structures in flat memory, which compiled code reads like objects: `sprite.next.x`, `world.kinds[n].speed`.

In compiled code a structure is one pointer, so it costs nothing to pass. A link is stored as a distance, so bytes
that are copied elsewhere still hang together. Nothing checks bounds; `tables` sizes everything beforehand.
"""

import operator
from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Annotated, Any, Self, TypeVar, cast, get_args, get_origin, get_type_hints
from weakref import WeakKeyDictionary

import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, compiler, types
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import intrinsic, models, register_model

Target = TypeVar("Target")
Function = TypeVar("Function", bound=Callable[..., Any])

# Fields are stored in these sizes, and read as int, float or bool.
Int8 = Annotated[int, "i1"]
Int16 = Annotated[int, "i2"]
Int32 = Annotated[int, "i4"]
Link = Annotated[Target, "i4", "or nothing"]  # false if it leads nowhere
FarLink = Annotated[Target, "i8"]  # always leads somewhere

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}
_BYTE_POINTER, _WORD = ir.IntType(8).as_pointer(), ir.IntType(64)


class Struct:
    """The base of a structure, whose annotations are its fields. It has no instances in Python."""

    def __getitem__(self, index: int) -> Self:
        """Return the structure that lies `index` places further on."""
        raise NotImplementedError


@cache
def dtype(struct: type) -> np.dtype[Any]:
    """Return the layout of a structure, for NumPy to read and write it."""
    fields = []
    for name, hint in _hints(struct).items():
        stored = get_args(hint)[1] if get_origin(hint) else hint if hint in _PLAIN else dtype(hint)
        fields.append((name, stored))
    return np.dtype(fields, align=True)


def routine(function: Function) -> Function:
    """Compile a function that only compiled code calls, for exactly the types of its annotations.

    It is compiled into the library of the kernel that needs it. numba would give each function a library of its own,
    and optimise its callees again at every level of calls: several times the work for a whole engine.
    """
    compiled: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()

    def generate(context: Any, builder: Any, types_: Any, values: Any) -> Any:
        library = context.active_code_library
        if library not in compiled:
            flags: Any = compiler.Flags()
            flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
            flags.error_model = "numpy"
            compiled[library] = compiler.compile_internal(
                context.typing_context, context, library, function, types_.args, types_.return_type, flags, {}
            ).fndesc
        return context.call_internal_no_propagate(builder, compiled[library], types_, values)[1]

    class Call(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _keywords: Any) -> Any:
            *parameters, result = map(_numba_type, get_type_hints(function).values())
            return result(*parameters) if len(arguments) == len(parameters) else None

    infer_global(function, types.Function(Call))
    lower_builtin(function, *[types.Any] * len(signature(function).parameters))(generate)
    return function


def viewer(struct: type[Target]) -> Callable[[Any, int], Target]:
    """Return a compiled function that finds a structure some bytes after another, or into an array of bytes."""

    def view(_typing: Any, base: Any, _offset: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            start = (
                values[0] if isinstance(base, _Pointer) else context.make_array(base)(context, builder, values[0]).data
            )
            return builder.gep(start, [values[1]])

        return _Pointer(struct)(base, types.int64), generate

    return cast(Any, intrinsic(view))


@cache
def _hints(struct: type) -> dict[str, Any]:
    return get_type_hints(struct, include_extras=True)


def _numba_type(hint: Any) -> Any:
    if get_origin(hint) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(hint)])
    hint = get_args(hint)[0] if get_origin(hint) else hint
    return _PLAIN.get(hint) or _Pointer(hint)


class _Pointer(types.Type):
    def __init__(self, struct: type) -> None:
        self.struct = struct
        super().__init__(f"{struct.__module__}.{struct.__name__}")


@register_model(_Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: _Pointer) -> None:
        super().__init__(manager, pointer, _BYTE_POINTER)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Pointer

    def generic_resolve(self, pointer: _Pointer, name: str) -> Any:
        hints = _hints(pointer.struct)
        return _numba_type(hints[name]) if name in hints else None


def _field(context: Any, builder: Any, pointer: Any, base: Any, name: str) -> tuple[Any, Any]:
    """Return a field's address and its stored type, which is None for a structure within the structure."""
    stored, offset = cast(Any, dtype(pointer.struct).fields)[name]
    address = builder.gep(base, [_WORD(offset)])
    if stored.names:
        return address, None
    return builder.bitcast(address, context.get_data_type(from_dtype(stored)).as_pointer()), from_dtype(stored)


@lower_getattr_generic(_Pointer)
def _read(context: Any, builder: Any, pointer: _Pointer, base: Any, name: str) -> Any:
    hint = _hints(pointer.struct)[name]
    address, stored = _field(context, builder, pointer, base, name)
    if stored is None:
        return address
    value = context.unpack_value(builder, stored, address)
    if not isinstance(_numba_type(hint), _Pointer):
        return context.cast(builder, value, stored, _numba_type(hint))
    target = builder.gep(base, [value])
    if stored == types.int64:
        return target
    return builder.select(cgutils.is_null(builder, value), _BYTE_POINTER(None), target)


@lower_setattr_generic(_Pointer)
def _write(context: Any, builder: Any, types_: Any, values: Any, name: str) -> None:
    (pointer, given), (base, value) = types_.args, values
    address, stored = _field(context, builder, pointer, base, name)
    if isinstance(given, _Pointer):
        distance = builder.sub(builder.ptrtoint(value, _WORD), builder.ptrtoint(base, _WORD))
        value = (
            distance if stored == types.int64 else builder.select(cgutils.is_null(builder, value), _WORD(0), distance)
        )
        given = types.int64
    context.pack_value(builder, stored, context.cast(builder, value, given, stored), address)


def _operator(function: Any, result: Callable[[_Pointer], Any], *operands: Any) -> Callable[[Any], Any]:
    """Declare an operator on structures, and return the decorator for its code."""

    class Typing(AbstractTemplate):
        def generic(self, arguments: Any, _keywords: Any) -> Any:
            return result(arguments[0])(*arguments) if arguments and isinstance(arguments[0], _Pointer) else None

    infer_global(function)(Typing)
    return cast(Any, lower_builtin(function, _Pointer, *operands))


@_operator(operator.getitem, lambda pointer: pointer, types.Integer)
def _index(context: Any, builder: Any, types_: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], types_.args[1], types.int64)
    return builder.gep(values[0], [builder.mul(index, _WORD(dtype(types_.args[0].struct).itemsize))])


@_operator(bool, lambda _: types.boolean)
def _exists(_context: Any, builder: Any, _types: Any, values: Any) -> Any:
    return cgutils.is_not_null(builder, values[0])


@_operator(operator.is_, lambda _: types.boolean, _Pointer)
def _same(_context: Any, builder: Any, _types: Any, values: Any) -> Any:
    return builder.icmp_unsigned("==", *values)


@cast(Any, intrinsic)
def copy_bytes(_typing: Any, target: Any, source: Any, _count: Any) -> Any:
    """Copy `count` bytes from one structure onward to another."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        cgutils.raw_memcpy(builder, values[0], values[1], values[2], 1)
        return context.get_dummy_value()

    return types.none(target, source, types.int64), generate
