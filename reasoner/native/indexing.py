"""Reading and writing one element of an array, in a third of numba's instructions.

numba copies the array's whole description to the stack for each access, and leaves it to LLVM to take that out again.
"""

from typing import Any

from numba.core import cgutils, lowering, types
from numba.np.arrayobj import load_item, store_item


class IndexingLower(lowering.Lower):
    """Lowers `array[i, j]` itself. Slices, and every access in the bounds-checked mode, are left to numba."""

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if not (address := self._address(array, index)):
            return super().lower_getitem(result, expression, array, index, signature)
        kind = self.typeof(array.name)
        return self.context.cast(self.builder, load_item(self.context, self.builder, kind, address), kind.dtype, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        kind, given = self.typeof(array.name), self.typeof(value.name)
        if not isinstance(given, types.Number | types.Boolean) or not (address := self._address(array, index)):
            return super().lower_setitem(array, index, value, signature)
        element = self.context.cast(self.builder, self.loadvar(value.name), given, kind.dtype)
        return store_item(self.context, self.builder, kind, element, address)

    def _address(self, array: Any, index: Any) -> Any:
        """Return the address of an element, or None if the index does not name exactly one."""
        context, builder, kind = self.context, self.builder, self.typeof(array.name)
        is_tuple = isinstance(index_kind := self.typeof(index.name), types.BaseTuple)
        kinds = list(index_kind) if is_tuple else [index_kind]
        if context.enable_boundscheck or not isinstance(kind, types.Array) or len(kinds) != kind.ndim:
            return None
        if not all(isinstance(one, types.Integer) for one in kinds):
            return None
        model, whole, given = context.data_model_manager[kind], self.loadvar(array.name), self.loadvar(index.name)
        data, shape, strides = (model.get(builder, whole, field) for field in ("data", "shape", "strides"))
        shape = cgutils.unpack_tuple(builder, shape)
        strides = cgutils.unpack_tuple(builder, strides) if kind.layout == "A" else None
        places = []
        for value, one, size in zip(
            cgutils.unpack_tuple(builder, given) if is_tuple else [given], kinds, shape, strict=True
        ):
            place = context.cast(builder, value, one, types.intp)
            if one.signed:  # a negative index counts from the end
                place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, size), place)
            places.append(place)
        return cgutils.get_item_pointer2(context, builder, data, shape, strides, kind.layout, places)
