"""Compiling kernels with numba, with a cache that notices every source file that a kernel depends on.

numba's own cache watches only the file of the function itself. Ours is keyed on that file, on the files that define
the `NamedTuple`s among the arguments, and on whatever those import from their own package or from `reasoner`. So a
module of kernels should import only other such modules, and an engine registers its overloads in a module that the
module of its model class imports, or in that very module.
"""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls and that creates no array. Without reference counts, calls are cheap."""
    dispatcher = numba.njit(function, **_OPTIONS)
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _SourceKeyedCache(function)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call and that creates no array. It compiles faster than a `kernel`."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined(function: Function) -> Function:
    """Compile an `inner` function into its callers, which spares copying a large tuple of arrays at every call."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


class _SourceKeyedCache(FunctionCache):
    """One index a signature, so that engines sharing a search neither load nor invalidate each other."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        classes = sorted(set(_tuple_classes(sig)))
        modules = {self._py_func.__module__, *(module for module, _ in classes)}
        sources = sorted({text for module in modules for text in _sources(module)})
        name = f"{self._impl.filename_base}-{_digest(f'{sig}{classes}')}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, _digest("".join(sources)))
        rtsys.initialize(target_context)  # all that loading needs; numba's own method imports its whole compiler
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(sig, target_context):
                return loaded
        _announce_compiling()
        return None

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return str(sig), codegen.magic_tuple()


@cache
def _announce_compiling() -> None:
    logging.getLogger("goalwright").warning("compiling, which is needed only once...")


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _tuple_classes(argument_types: Any) -> Iterator[tuple[str, str]]:
    for argument in argument_types:
        if isinstance(argument, types.BaseNamedTuple):
            yield argument.instance_class.__module__, argument.instance_class.__name__
        if isinstance(argument, types.BaseTuple):
            yield from _tuple_classes(argument.types)


@cache
def _sources(module: str) -> list[str]:
    """Return the text of a module and of all that it imports from its own package and from `reasoner`."""
    packages = {module.partition(".")[0], "reasoner"}
    texts: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in texts and name.partition(".")[0] in packages:
            texts[name] = Path(file).read_text(encoding="utf-8")
            for source, imported in _FROM_IMPORT.findall(texts[name]):
                waiting += [source, *(f"{source}.{word}" for word in re.findall(r"\w+", imported))]
    return list(texts.values())
