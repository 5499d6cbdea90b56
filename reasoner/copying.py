"""An exact copy of a game in progress, with its players' minds.

`copy.deepcopy` will not do: it leaves closures pointing at the original, and cuts an array's views loose from it.
"""

import copy
import zlib
from collections import deque
from collections.abc import Iterable
from enum import Enum
from functools import cache, partial
from pathlib import PurePath
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct

from reasoner.domain import Term
from reasoner.sample import Action, Entity, Event

Copied = TypeVar("Copied")

_WORTH_PACKING = 20_000  # bytes
_CONSTANT = (str, bytes, int, float, type(None), range, slice, frozenset, type, ModuleType, Enum, PurePath)
_CONSTANT_OURS = (Term, Entity, Action, Event, np.number, np.bool_, np.dtype, np.ufunc)


@cache
def _is_constant(kind: type) -> bool:
    is_record = issubclass(kind, Struct) and kind.__struct_config__.frozen
    return is_record or issubclass(kind, _CONSTANT + _CONSTANT_OURS)


def _all_constant(items: Iterable[Any]) -> bool:
    return all(map(_is_constant, set(map(type, items))))


def _owner(array: Any) -> Any:
    """Return the array that owns the memory of a view or a record."""
    return _owner(array.base) if isinstance(array.base, np.ndarray | np.void) else array


def parts_of(*roots: object) -> dict[int, object]:
    """Return, by identity, these objects and all that they hold. It is what copies may share."""
    found: dict[int, object] = {}
    waiting = list(roots)
    while waiting:
        part = waiting.pop()
        if id(part) not in found and not _is_constant(type(part)):  # type: ignore[arg-type]
            found[id(part)] = part
            if isinstance(part, dict | list | tuple):
                waiting += part.values() if isinstance(part, dict) else part
            elif isinstance(part, np.ndarray | np.void):
                waiting.append(_owner(part))
            elif not callable(part):
                waiting += getattr(part, "__dict__", {}).values()
    return found


def exact_copy(original: Copied, shared: dict[int, object], packs: bool = False) -> Copied:
    """Return a copy that goes on as the original would. Raise `TypeError` if a part of it cannot be copied.

    With `packs`, its large arrays are compressed. Such a copy is only good for being copied again, which unpacks them.
    """
    twin: Copied = _Copier(shared, packs).copy(original)
    return twin


class _Packed(NamedTuple):
    data: bytes
    dtype: np.dtype
    shape: tuple[int, ...]


class _View(NamedTuple):
    base: Any
    layout: tuple[tuple[int, ...], np.dtype, int, tuple[int, ...]]  # its shape, type, offset and strides
    is_record: bool

    def made(self) -> Any:
        shape, dtype, offset, strides = self.layout
        view = np.ndarray(shape, dtype, self.base, offset, strides)
        return view[()] if self.is_record else view


class _Copier:
    def __init__(self, shared: dict[int, object], packs: bool) -> None:
        self._twins, self._packs = dict(shared), packs
        self._originals: list[object] = []  # while they live, no other object gets their ids

    def copy(self, old: Any) -> Any:
        if _is_constant(type(old)):  # type: ignore[arg-type]
            return old
        if id(old) not in self._twins:
            self._originals.append(old)
            self._twins.setdefault(id(old), self._made(old))
        return self._twins[id(old)]

    def _made(self, old: Any) -> Any:
        if isinstance(old, _Packed):
            return np.frombuffer(zlib.decompress(old.data), np.uint8).copy().view(old.dtype).reshape(old.shape)
        if isinstance(old, _View):
            return old._replace(base=self.copy(old.base)).made()
        if isinstance(old, tuple):
            return old if _all_constant(old) else tuple.__new__(type(old), map(self.copy, old))
        if isinstance(old, np.ndarray | np.void):
            return self._array(old)
        if isinstance(old, dict | list | deque | set):
            return self._container(old)
        if isinstance(old, np.random.Generator):
            return copy.deepcopy(old)
        if isinstance(old, MethodType | BuiltinFunctionType | partial | FunctionType) or hasattr(old, "cache_info"):
            return self._function(old)
        if type(old) is object or hasattr(old, "py_func"):  # a mere token, or a compiled kernel
            return old
        if isinstance(old, Struct):
            return type(old)(*(self.copy(getattr(old, field)) for field in old.__struct_fields__))
        new = self._twins[id(old)] = object.__new__(type(old))
        vars(new).update({name: self.copy(value) for name, value in vars(old).items()})
        return new

    def _container(self, old: Any) -> Any:
        new = self._twins[id(old)] = copy.copy(old)
        if isinstance(old, dict):
            if not (_all_constant(old) and _all_constant(old.values())):
                new.clear()
                for key, value in old.items():
                    new[self.copy(key)] = self.copy(value)
        elif not _all_constant(old):
            new.clear()
            (new.update if isinstance(old, set) else new.extend)(map(self.copy, old))
        return new

    def _array(self, old: Any) -> Any:
        """Copy an array or one of its records. A view becomes the same view of its base's copy."""
        base = _owner(old)
        if old.dtype.hasobject:
            raise TypeError("an array of objects cannot be copied")
        if base is not old and isinstance(base, np.ndarray) and base.flags.c_contiguous and old.size:
            offset = old.__array_interface__["data"][0] - base.__array_interface__["data"][0]
            view = _View(self.copy(base), (old.shape, old.dtype, offset, old.strides), isinstance(old, np.void))
            return view if isinstance(view.base, _Packed) else view.made()
        if self._packs and old.nbytes >= _WORTH_PACKING and old.ndim and old.flags.c_contiguous:
            packer = zlib.compressobj(1, strategy=zlib.Z_RLE)  # they are mostly runs of zeros
            return _Packed(packer.compress(old.reshape(-1).view(np.uint8)) + packer.flush(), old.dtype, old.shape)
        return old.copy("K")

    def _function(self, old: Any) -> Any:
        if isinstance(old, MethodType):
            return MethodType(old.__func__, self.copy(old.__self__))
        if isinstance(old, BuiltinFunctionType):
            return old if _is_constant(type(old.__self__)) else getattr(self.copy(old.__self__), old.__name__)  # type: ignore[arg-type]
        if isinstance(old, partial):
            return partial(self.copy(old.func), *self.copy(old.args), **self.copy(old.keywords))
        return self._closure(old) if isinstance(old, FunctionType) else cache(self.copy(old.__wrapped__))

    def _closure(self, old: FunctionType) -> FunctionType:
        """Copy what a function has captured. Functions that shared a variable go on sharing it."""
        unseen = [cell for cell in old.__closure__ or () if id(cell) not in self._twins]
        self._twins |= {id(cell): CellType() for cell in unseen}
        cells: Any = tuple(self._twins[id(cell)] for cell in old.__closure__ or ())
        new = self._twins[id(old)] = FunctionType(old.__code__, old.__globals__, old.__name__, None, cells)
        new.__defaults__, new.__kwdefaults__ = self.copy(old.__defaults__), self.copy(old.__kwdefaults__)
        for cell in unseen:
            self._twins[id(cell)].cell_contents = self.copy(cell.cell_contents)  # type: ignore[attr-defined]
        return new
