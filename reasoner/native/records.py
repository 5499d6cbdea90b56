"""Large nested NumPy records as the arguments of kernels.

numba's own type for a record cannot hold an array of booleans, is worked out anew for each kernel, and is passed by
NumPy's buffer, which describes every field: 40 µs a call. The types here have none of that, and apply only to the
arguments of the kernels that ask for them.
"""

from functools import cache
from typing import Any, cast

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import NativeValue, models, register_model, unbox

from reasoner.native.references import tuple_type

_RECORD_DATA = object.__basicsize__ + tuple.__itemsize__  # NumPy's PyVoidScalarObject.obval, after the header and size


def taking_records(dispatcher: Any) -> Any:
    """Let a dispatcher give the types of this module to its records and arrays of records, within tuples too."""

    def typeof_argument(value: Any) -> Any:
        kind = _typeof(value)
        dispatcher._types_active_call.add(kind)  # numba keeps only weak references to types
        return kind

    dispatcher.typeof_pyval = typeof_argument
    return dispatcher


def _typeof(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple_type(list(map(_typeof, value)), type(value))
    if isinstance(value, np.void):
        return _from_dtype(value.dtype)
    if isinstance(value, np.ndarray) and value.dtype.names:
        layout = "C" if value.flags.c_contiguous else "A"
        return types.Array(_from_dtype(value.dtype), value.ndim, layout, readonly=not value.flags.writeable)
    return numba.typeof(value)


@cache
def _from_dtype(dtype: np.dtype[Any]) -> Any:
    if dtype.fields:
        fields = [(name, {"type": _from_dtype(kind), "offset": at}) for name, (kind, at, *_) in dtype.fields.items()]
        return _Record(fields, dtype.itemsize, dtype.alignment > 1)
    if not dtype.subdtype:
        return numba.from_dtype(dtype)
    return _Flags(dtype.shape) if dtype.base == np.bool_ else types.NestedArray(_from_dtype(dtype.base), dtype.shape)


class _Record(types.Record):
    def __repr__(self) -> str:
        """numba describes every field anew, in messages that it prepares for each instruction and seldom shows."""
        return str(self.name)


class _Flags(types.NestedArray):
    """An array of booleans within a record. numba's class asks for a bit width, which its booleans do not state."""

    size = 1

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        types.Array.__init__(self, types.boolean, len(shape), "C", name=f"flags{shape}")


register_model(_Record)(models.RecordModel)
register_model(_Flags)(models.NestedArrayModel)


@cast(Any, unbox)(_Record)
def _unbox(kind: Any, record: Any, unboxer: Any) -> Any:
    field = cgutils.pointer_add(
        unboxer.builder, record, _RECORD_DATA, unboxer.context.get_value_type(kind).as_pointer()
    )
    return NativeValue(unboxer.builder.load(field))
