"""Importing a file of edits, whole or not at all."""

import re
from pathlib import Path

from goalwright.exchange.files import format_of
from goalwright.loader import GameLoader
from goalwright.registry import GameRef
from goalwright.views import Imported
from kb.errors import InputError
from reasoner.lattice.difference import difference
from reasoner.storage.citations import portable
from reasoner.storage.editions import Training
from reasoner.storage.encoding import encode
from reasoner.storage.game_store import GameStore

_LOOKS_LIKE_TURTLE = re.compile(r"^[ \t]*(@prefix|prefix|@base)\s", re.IGNORECASE | re.MULTILINE)


def import_text(loader: GameLoader, ref: GameRef, text: str, file: Path, asked: str | None = None) -> Imported:
    """Put the edits in a file's text in the place of a game's, as one change."""
    kind = format_of(file, asked)
    if kind and kind not in ("text", "turtle"):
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
