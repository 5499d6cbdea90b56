"""Choosing a file's format, and writing a lattice in it."""

from collections.abc import Collection
from pathlib import Path
from pkgutil import resolve_name

from goalwright.exchange import FORMATS
from goalwright.views import Tree
from kb.errors import InputError, did_you_mean
from kb.files import without_folders
from reasoner.lattice.structure import Lattice
from reasoner.storage.encoding import encode
from reasoner.storage.game_store import GameStore

_WRITERS = {"text": "text:as_text", "turtle": "turtle:as_turtle"}
_GRAPH_WRITERS = {
    "dot": "graphs:as_dot",
    "graphml": "graphs:as_graphml",
    "json": "files:as_json",
    "svg": "files:as_svg",
}


def format_of(file: Path | None, asked: str | None) -> str | None:
    """Return the format that was asked for, or that a file's suffix stands for, if it is a known one."""
    known = {name.lstrip("."): kind for kind, suffixes in FORMATS.items() for name in (kind, *suffixes)}
    if asked is None:
        return known.get(file.suffix[1:].casefold()) if file else None
    if asked.casefold() not in known:
        raise InputError(f'"{asked}" is not a format{did_you_mean(asked, FORMATS) or "; use " + ", ".join(FORMATS)}')
    return known[asked.casefold()]


def exported(store: GameStore, kind: str, folders: Collection[str]) -> str:
    """Return a game's lattice in a format, naming none of `folders`. A format's libraries are imported on demand."""
    write = resolve_name(f"{__package__}.{(_WRITERS | _GRAPH_WRITERS)[kind]}")
    if kind == "turtle" and not store.is_described():
        with store.kb.upkeep(), store.kb.writing():
            store.describe()
    with store.kb.reading():
        given = (store, folders) if kind == "turtle" else (store,) if kind == "text" else (store.lattice,)
        return without_folders(write(*given), folders)


def as_json(lattice: Lattice) -> str:
    return encode(Tree.of(lattice)).decode() + "\n"


def as_svg(lattice: Lattice) -> str:
    from goalwright.drawing.lattice import LEGEND, whole

    return whole(lattice).svg(legend=LEGEND)
