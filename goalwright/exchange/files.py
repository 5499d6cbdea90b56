"""Choosing a file's format, writing it, and importing it whole or not at all."""

import re
from collections.abc import Collection
from pathlib import Path
from pkgutil import resolve_name

from goalwright.exchange import FORMATS
from goalwright.loader import GameLoader
from goalwright.registry import GameRef
from goalwright.views import Imported, Tree
from kb.errors import InputError, did_you_mean
from kb.files import without_folders
from reasoner.lattice.difference import difference
from reasoner.lattice.structure import Lattice
from reasoner.storage.citations import portable
from reasoner.storage.editions import Training
from reasoner.storage.encoding import encode
from reasoner.storage.game_store import GameStore

_WRITERS = {"text": "text:as_text", "turtle": "turtle:as_turtle"}
_GRAPH_WRITERS = {
    "dot": "graphs:as_dot",
    "graphml": "graphs:as_graphml",
    "json": "files:as_json",
    "svg": "files:as_svg",
}
_LOOKS_LIKE_TURTLE = re.compile(r"^[ \t]*(@prefix|prefix|@base)\s", re.IGNORECASE | re.MULTILINE)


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
        return without_folders(write(store if kind in _WRITERS else store.lattice), folders)


def as_json(lattice: Lattice) -> str:
    return encode(Tree.of(lattice)).decode() + "\n"


def as_svg(lattice: Lattice) -> str:
    from goalwright.drawing.lattice import LEGEND, whole

    return whole(lattice).svg(legend=LEGEND)


def import_text(loader: GameLoader, ref: GameRef, text: str, file: Path, asked: str | None = None) -> Imported:
    """Put the edits in a file's text in the place of a game's, as one change."""
    kind = format_of(file, asked)
    if kind and kind not in _WRITERS:
        raise InputError(f"{kind} is for export only; import reads text and turtle", file)
    if kind == "turtle" or (asked is None and _LOOKS_LIKE_TURTLE.search(text)):
        return _import_turtle(loader, ref, text, file)
    from goalwright.exchange.text import read_script

    store = loader.store(ref)
    with loader.kb.writing():
        edits, notes = read_script(text, file, store)
        return Imported.of(store, store.replace(edits, f"import {file.name}"), notes)


def _import_turtle(loader: GameLoader, ref: GameRef, text: str, file: Path) -> Imported:
    """Import the learned model too, if it is of the same rules; the game then need not be learned first."""
    from goalwright.exchange.turtle import edits_of, read_turtle

    found = read_turtle(text, file)
    loader.kb.check_writable()
    game, version = loader.load(ref)
    is_same_game = found.rules == version.fingerprint
    if not is_same_game or GameStore(loader.kb, ref.key).edition:
        loader.store(ref)
    with loader.kb.writing():
        version, store, notes = loader.reader.keep(ref).version, GameStore(loader.kb, ref.key), []
        edition, model, earlier = store.edition, portable(found.model, version.files), 0
        before = store.lattice if edition else None
        if not is_same_game:
            notes.append("The file is of other rules, so only its edits were taken.")
        elif not edition or encode(portable(store.model, version.files)) != encode(model):
            training, earlier = (edition.training, edition.number) if edition else (Training(), 0)
            store.put_model(version, portable(game.domain, version.files), model, training, is_imported=True)
            notes += ['What was learned is now the file\'s too; "goals undo" brings back your own.'] * bool(edition)
        store.replace(edits_of(found, file, store, is_same_game), f"import {file.name}", earlier)
        return Imported.of(store, difference(before or store.learned, store.lattice), notes)
