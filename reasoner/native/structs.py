"""Structures in flat memory, which compiled code reads like objects: `sprite.next.x`, `world.kinds[n].speed`.

In compiled code a structure is one pointer, so it costs nothing to pass. A link is stored as a distance, so bytes
that are copied elsewhere still hang together.

Nothing checks bounds, unless the environment has NUMBA_BOUNDSCHECK=1. Then each pointer also carries the *extent* that
it may reach, and a field outside it, or of a link that leads nowhere, raises `IndexError`. A pointer takes its extent
from the array that it views, from the structure that holds its `Link`, or from the bytes beside its `FarLink`.
"""

import dis
import operator
from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Annotated, Any, Self, TypeVar, cast, get_args, get_origin, get_type_hints
from weakref import WeakKeyDictionary

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, compiler, types
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import intrinsic, models, register_model

from reasoner.native.pipeline import Pipeline

Target = TypeVar("Target")
Function = TypeVar("Function", bound=Callable[..., Any])

# Fields are stored in these sizes, and read as int, float or bool.
Int8 = Annotated[int, "i1"]
Int16 = Annotated[int, "i2"]
Int32 = Annotated[int, "i4"]
Link = Annotated[Target, "i4", "or nothing"]  # false if it leads nowhere
FarLink = Annotated[Target, "i8"]  # always leads somewhere

CHECKED = bool(numba.config.BOUNDSCHECK)

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}
_BYTE_POINTER, _WORD = ir.IntType(8).as_pointer(), ir.IntType(64)
_BOUNDED_POINTER = ir.ArrayType(_BYTE_POINTER, 3)  # an address, and the start and the stop of its extent
_EXTENT = ("start", "stop")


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
        if CHECKED and stored == "i8":
            fields += [(f"{name} {end}", stored) for end in _EXTENT]
    return np.dtype(fields, align=True)


def set_far_link(record: Any, name: str, distance: int, extent: range) -> None:
    """From Python, point a record's `FarLink` at a table. The extent is in distances from the record too."""
    record[name] = distance
    if CHECKED:
        record[f"{name} start"], record[f"{name} stop"] = extent.start, extent.stop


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
            flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
            # Rewrites take time, and only a `raise` needs one.
            flags.no_rewrites = all(step.opname != "RAISE_VARARGS" for step in dis.get_instructions(function))
            flags.error_model = "numpy"
            pipeline = Pipeline(context.typing_context, context, library, types_.args, types_.return_type, flags, {})
            compiled[library] = pipeline.compile_extra(function).fndesc
            _keep_private(library, compiled[library].llvm_func_name)
        return context.call_internal(builder, compiled[library], types_, values)

    class Call(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _keywords: Any) -> Any:
            *parameters, result = map(_numba_type, get_type_hints(function).values())
            return result(*parameters) if len(arguments) == len(parameters) else None

    infer_global(function, types.Function(Call))
    lower_builtin(function, *[types.Any] * len(signature(function).parameters))(generate)
    return function


def _keep_private(library: Any, name: str) -> None:
    """Have a function made internal to its library once that is linked, so that LLVM may drop unused statuses."""
    if not hasattr(library, "private_functions"):
        library.private_functions, optimise = [], library._optimize_final_module

        def optimise_privately() -> None:
            for private in library.private_functions:
                library.get_function(private).linkage = "internal"
            optimise()

        library._optimize_final_module = optimise_privately
    library.private_functions.append(name)


def viewer(struct: type[Target]) -> Callable[[Any, int], Target]:
    """Return a compiled function that finds a structure some bytes after another, or into an array of bytes."""

    def view(_typing: Any, base: Any, _offset: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            start = values[0]
            if not isinstance(base, _Pointer):
                array = context.make_array(base)(context, builder, start)
                start = _pointer(builder, array.data, lambda: (array.data, builder.gep(array.data, [array.nitems])))
            return _moved(builder, start, builder.gep(_address(builder, start), [values[1]]))

        return _Pointer(struct)(base, types.int64), generate

    return cast(Any, intrinsic(view))


@cast(Any, intrinsic)
def within(_typing: Any, base: Any, _count: Any) -> Any:
    """Return a structure whose extent is narrowed to the `count` bytes from its start."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        start = _reached(context, builder, *values)
        return _pointer(builder, start, lambda: (start, builder.gep(start, [values[1]])))

    return base(base, types.int64), generate


@cast(Any, intrinsic)
def copy_bytes(_typing: Any, target: Any, source: Any, _count: Any) -> Any:
    """Copy `count` bytes from one structure onward to another."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        to, start = (_reached(context, builder, pointer, values[2]) for pointer in values[:2])
        cgutils.raw_memcpy(builder, to, start, values[2], 1)
        return context.get_dummy_value()

    return types.none(target, source, types.int64), generate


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
        super().__init__(manager, pointer, _BOUNDED_POINTER if CHECKED else _BYTE_POINTER)


def _pointer(builder: Any, address: Any, extent: Callable[[], Any]) -> Any:
    return cgutils.pack_array(builder, [address, *extent()]) if CHECKED else address


def _address(builder: Any, pointer: Any) -> Any:
    return builder.extract_value(pointer, 0) if CHECKED else pointer


def _moved(builder: Any, pointer: Any, address: Any) -> Any:
    """Return a pointer to another address in the same extent."""
    return builder.insert_value(pointer, address, 0) if CHECKED else address


def _reached(context: Any, builder: Any, pointer: Any, count: Any) -> Any:
    """Return a pointer's address, from which `count` bytes are about to be read or written."""
    if CHECKED:
        address, start, stop = cgutils.unpack_tuple(builder, pointer, 3)
        beyond = builder.icmp_unsigned(">", builder.gep(address, [count]), stop)
        with cgutils.if_unlikely(builder, builder.or_(builder.icmp_unsigned("<", address, start), beyond)):
            cause = f"a structure is out of bounds in {context.fndesc.qualname}"
            context.call_conv.return_user_exc(builder, IndexError, (cause,))
    return _address(builder, pointer)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Pointer

    def generic_resolve(self, pointer: _Pointer, name: str) -> Any:
        hints = _hints(pointer.struct)
        return _numba_type(hints[name]) if name in hints else None


def _field(context: Any, builder: Any, struct: type, base: Any, name: str) -> tuple[Any, Any]:
    """Return a field's address and its stored type, which is None for a structure within the structure."""
    stored, offset = cast(Any, dtype(struct).fields)[name]
    address = builder.gep(base, [_WORD(offset)])
    if stored.names:
        return address, None
    kind = numba.from_dtype(stored)
    return builder.bitcast(address, context.get_data_type(kind).as_pointer()), kind


@lower_getattr_generic(_Pointer)
def _read(context: Any, builder: Any, pointer: _Pointer, holder: Any, name: str) -> Any:
    struct = pointer.struct
    kind, base = _numba_type(_hints(struct)[name]), _reached(context, builder, holder, _WORD(dtype(struct).itemsize))
    address, stored = _field(context, builder, struct, base, name)
    if stored is None:
        return _moved(builder, holder, address)
    value = context.unpack_value(builder, stored, address)
    if not isinstance(kind, _Pointer):
        return context.cast(builder, value, stored, kind)
    target = builder.gep(base, [value])
    if stored != types.int64:
        return _moved(builder, holder, builder.select(cgutils.is_null(builder, value), _BYTE_POINTER(None), target))
    ends = (_field(context, builder, struct, base, f"{name} {end}")[0] for end in _EXTENT)
    return _pointer(builder, target, lambda: [builder.gep(base, [builder.load(end)]) for end in ends])


@lower_setattr_generic(_Pointer)
def _write(context: Any, builder: Any, types_: Any, values: Any, name: str) -> None:
    (pointer, given), (holder, value) = types_.args, values
    base = _reached(context, builder, holder, _WORD(dtype(pointer.struct).itemsize))
    address, stored = _field(context, builder, pointer.struct, base, name)

    def distance(target: Any) -> Any:
        return builder.sub(builder.ptrtoint(target, _WORD), builder.ptrtoint(base, _WORD))

    if isinstance(given, _Pointer):
        for place, end in enumerate(_EXTENT if CHECKED and stored == types.int64 else (), start=1):
            field = _field(context, builder, pointer.struct, base, f"{name} {end}")[0]
            builder.store(distance(builder.extract_value(value, place)), field)
        target, given = _address(builder, value), types.int64
        value = distance(target)
        if stored != types.int64:
            value = builder.select(cgutils.is_null(builder, target), _WORD(0), value)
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
    distance = builder.mul(index, _WORD(dtype(types_.args[0].struct).itemsize))
    return _moved(builder, values[0], builder.gep(_address(builder, values[0]), [distance]))


@_operator(bool, lambda _: types.boolean)
def _exists(_context: Any, builder: Any, _types: Any, values: Any) -> Any:
    return cgutils.is_not_null(builder, _address(builder, values[0]))


@_operator(operator.is_, lambda _: types.boolean, _Pointer)
def _same(_context: Any, builder: Any, _types: Any, values: Any) -> Any:
    return builder.icmp_unsigned("==", *(_address(builder, value) for value in values))
