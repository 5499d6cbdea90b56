"""The files that commands write: never over a game's own or another input, and naming none of the user's folders."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec.structs import replace

from goalwright.exchange import TEXT_HEADING
from goalwright.loader import GameLoader
from goalwright.registry import find
from kb.database import SIDE_FILES
from kb.errors import InputError
from kb.files import check_writable, without_folders, write_file
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import identities, is_path
from reasoner.storage.rule_store import RuleStore
from reasoner.trace import Episode

_LEVEL = re.compile(r"(.+)_lvl\d+\.(txt|map)", re.IGNORECASE)


def check_outputs(loader: GameLoader, *outputs: Path | None, inputs: Iterable[object] = ()) -> None:
    """Refuse files that a command is to write, before it does its work. `inputs` may name files that it reads."""
    paths = [path for path in outputs if path]
    if not paths:
        return
    read = [os.path.expanduser(str(one)) for one in inputs]  # noqa: PTH111
    own = [f"{loader.kb.path}{suffix}" for suffix in ("", *SIDE_FILES)]
    for at, path in enumerate(paths):
        check_writable(path)
        if path.exists() and not path.is_file():
            continue
        for files, cause in (
            (own, "this is the knowledge base"),
            (paths[:at], "two outputs cannot go to one file"),
            ([*read, *_known_files(loader)] if path.exists() else [], "a game is read or learned from this file"),
        ):
            if any(_is_same(path, file) for file in files):
                raise InputError(f"{cause}; name another", path)
        if game := _game_that_reads(path):
            raise InputError(f"the game {game.name} reads a file of this name; name another", path)


def write_output(loader: GameLoader, path: Path, content: str | bytes) -> None:
    check_outputs(loader, path)
    write_file(path, content)


def folders_of(loader: GameLoader) -> set[str]:
    """Return the folders that stored records may name."""
    places = [place for one in identities(loader.kb) for place in (one.name, *one.former) if is_path(place)]
    folders = {str(Path(file).parent) for file in (*places, *_known_files(loader)) if is_path(file)}
    with suppress(OSError, RuntimeError):
        folders |= {str(Path.home()), str(Path.cwd())}
    return folders


def shareable(episodes: Iterable[Episode], folders: set[str]) -> list[Episode]:
    """Return episodes that name files but no folders. Two files of one name are numbered, so that they stay apart."""
    paths: dict[str, list[str]] = {}  # by name

    def short(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not is_path(value):
            return without_folders(value, folders) if os.sep in value else value
        alike = paths.setdefault(name := Path(value).name, [])
        alike += [value] * (value not in alike)
        return f"{name} ({alike.index(value) + 1})" if value != alike[0] else name

    def shortened(values: dict[str, Any]) -> dict[str, Any]:
        return {name: short(value) for name, value in values.items()}

    return [
        replace(one, game=short(one.game), settings=shortened(one.settings), stats=shortened(one.stats))
        for one in episodes
    ]


def _known_files(loader: GameLoader) -> Iterator[str]:
    """Yield the files of every game that is stored or loaded, and those that it has watched."""
    yield from (file for loaded in loader.reader.loaded.values() for file in loaded.version.files)
    for identity in identities(loader.kb):
        if version := RuleStore(loader.kb, identity.key).sound_version():
            yield from version.files
        for edition in GameStore(loader.kb, identity.key).editions():
            watched = (one for one in edition.training.watched if is_path(one.path))
            yield from (str(Path(one.path, name)) for one in watched for name in one.contents)


def _is_same(path: Path, other: str | Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.realpath(path) == os.path.realpath(other) or path.samefile(other)
    return False


def _game_that_reads(path: Path) -> Path | None:
    """Return the game that a file is, or is named as a level of, though the knowledge base has never read it."""
    path = path.resolve()
    level = _LEVEL.fullmatch(path.name)
    named = (one for one in path.parent.iterdir() if level and one.stem.casefold() == level[1].casefold())
    for candidate in (*(named if level else ()), path):
        with suppress(InputError):
            ref = find(candidate)
            if candidate != path or ref.path != path:  # one of several files of a game, even of a faulty one
                return ref.path
            with path.open("rb") as file:
                if file.read(len(TEXT_HEADING)) == TEXT_HEADING.encode():  # an earlier export needs no parsing
                    return None
            return path if resolve_name(ref.family.game)(path, ref.settings) else None
    return None
