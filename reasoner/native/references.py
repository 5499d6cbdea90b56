"""Large `NamedTuple`s of arrays, passed by reference.

numba takes a tuple apart into its scalars at every call: seven or more for each array. For a search's state that is
hundreds of arguments, and a third of the time spent compiling. A reference is one pointer, to a copy of the tuple that
lasts as long as the call from Python. Compiled code can read its fields by name and pass it on, and nothing else.
"""

from functools import reduce
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

Class = TypeVar("Class", bound=type)

_CLASSES: set[type] = set()


def by_reference(named_tuple: Class) -> Class:
    """Have kernels take a class of `NamedTuple` by reference."""
    _CLASSES.add(named_tuple)
    typeof_impl.register(named_tuple)(lambda value, _: tuple_type(list(map(numba.typeof, value)), named_tuple))
    return named_tuple


def tuple_type(members: list[Any], kind: type) -> Any:
    """Return numba's type for a tuple of some class."""
    plain = types.BaseTuple.from_types(members, kind)
    return Reference(plain) if kind in _CLASSES else plain


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target, self.fields, self.instance_class = target, target.fields, target.instance_class
        super().__init__(f"&{target}")

    @property
    def key(self) -> Any:
        return self.target

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return self.instance_class.__name__, ()  # symbols stay short, and each compiled function has a number anyway


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@cast(Any, unbox)(Reference)
def _unbox(reference: Reference, value: Any, unboxer: Any) -> Any:
    """Fill the copy in place. numba would build each array apart, then the whole as one value, in far more code."""
    builder, failures, cleanups = unboxer.builder, [], []
    whole = cgutils.alloca_once(builder, unboxer.context.get_value_type(reference.target))
    for place, kind in enumerate(reference.target):
        member, field = unboxer.pyapi.tuple_getitem(value, place), cgutils.gep_inbounds(builder, whole, 0, place)
        if isinstance(kind, types.Array) and not unboxer.context.enable_nrt:
            status = unboxer.pyapi.numba_array_adaptor(member, builder.bitcast(field, unboxer.pyapi.voidptr))
            failures.append(cgutils.is_not_null(builder, status))
        else:
            native = unboxer.unbox(kind, member)
            builder.store(native.value, field)
            failures.append(native.is_error)
            cleanups += [native.cleanup] if native.cleanup else []
    return NativeValue(whole, reduce(builder.or_, failures), lambda: [cleanup() for cleanup in reversed(cleanups)])


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return reference.target[reference.fields.index(name)] if name in reference.fields else None


@lower_getattr_generic(Reference)
def _read(context: Any, builder: Any, reference: Reference, pointer: Any, name: str) -> Any:
    value = builder.load(cgutils.gep_inbounds(builder, pointer, 0, reference.fields.index(name)))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so no write to an array forces a new read
    return value
