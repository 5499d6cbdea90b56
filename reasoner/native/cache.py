"""A cache of compiled code that notices every source file that a kernel depends on.

numba's own cache watches only the file of the function itself. Ours is keyed on that file, on the files that define
the `NamedTuple`s among the arguments, and on whatever those import, other libraries apart. So a module of kernels
should import only other such modules, and an engine registers its overloads in a module that the module of its model
class imports, or in that very module.
"""

import gc
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from reasoner.native.frames import with_room_for_frames
from reasoner.native.references import Reference

_IMPORT = re.compile(r"^([ \t]*)(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)
_OURS = {"reasoner", "gvgp_games", "freeciv_lite"}
_MANY_OBJECTS = 1000


def cached(dispatcher: Any) -> Any:
    """Let a dispatcher keep its compiled code on disk. With no folder to write in, each process compiles anew."""
    if not numba.config.DISABLE_JIT:
        with suppress(RuntimeError):  # numba's "no locator available"
            dispatcher._cache = _SourceKeyedCache(dispatcher.py_func)
        dispatcher.compile = with_room_for_frames(_without_collecting()(dispatcher.compile))
    return dispatcher


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the garbage collector, and then count what the compiler made as old: it is much, and little is garbage."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            if (
                gc.get_count()[0] > _MANY_OBJECTS and gc.get_freeze_count() < _MANY_OBJECTS
            ):  # none are meant to stay frozen
                gc.freeze()
                gc.unfreeze()
            gc.enable()


class _SourceKeyedCache(FunctionCache):
    """One index a signature, so that engines sharing a search neither load nor invalidate each other."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        classes = sorted(set(_tuple_classes(sig)))
        modules = {self._py_func.__module__, *(module for module, _ in classes)}
        sources = sorted({text for module in modules for text in _sources(module)})
        name = f"{self._impl.filename_base}-{_digest(f'{sig}{classes}{bool(numba.config.BOUNDSCHECK)}')}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, _digest("".join(sources)))
        rtsys.initialize(target_context)  # all that loading needs; numba's own method imports its whole compiler
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(sig, target_context):
                return loaded
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next start its time
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return str(sig), codegen.magic_tuple()


@cache
def _announce_compiling() -> None:
    logging.getLogger("goalwright").warning("compiling, which is needed only once...")


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _tuple_classes(argument_types: Any) -> Iterator[tuple[str, str]]:
    for argument in (one.target if isinstance(one, Reference) else one for one in argument_types):
        if isinstance(argument, types.BaseNamedTuple):
            yield argument.instance_class.__module__, argument.instance_class.__name__
        if isinstance(argument, types.BaseTuple):
            yield from _tuple_classes(argument.types)


@cache
def _sources(root: str) -> list[str]:
    """Return the text of a module and of all that it imports: its package's, ours, and any that is not installed."""
    packages = {root.partition(".")[0], *_OURS}
    texts: dict[str, str] = {}
    waiting = [root]
    while waiting:
        name = waiting.pop()
        file, package = getattr(sys.modules.get(name), "__file__", None) or "", name.partition(".")[0]
        is_library = package in sys.stdlib_module_names or "-packages" in file or package == "kb"
        if file.endswith(".py") and name not in texts and (package in packages or not is_library):
            texts[name], imported = _read(sys.modules[name], file)
            waiting += imported
    return list(texts.values())


@cache
def _read(module: ModuleType, file: str) -> tuple[str, list[str]]:
    """Return a module's text, and the names that may be those of modules which it imports."""
    text = Path(file).read_text(encoding="utf-8")
    names: list[str] = []
    for indent, source, imported in _IMPORT.findall(text):
        words = re.findall(r"[\w.]+", imported)
        if indent and not any(word.partition(".")[0] in vars(module) for word in words):
            continue  # within a function, or only for type checkers
        if source.startswith(".") and module.__package__:
            source = resolve_name(source, module.__package__)
        names += [source, *(f"{source}.{word}" for word in words)] if source else words
    return text, names
