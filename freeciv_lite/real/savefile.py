"""Opening a savegame, in any compression that Freeciv writes."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import zstandard

from freeciv_lite.ruleset.paths import find_ruleset, installed_rulesets
from freeciv_lite.ruleset.sections import SectionFile, parse_sections
from kb.errors import InputError, did_you_mean
from kb.files import read_text

MAX_SAVE_BYTES = 128 * 2**20  # unpacked
OLDEST, NEWEST = 30, 60  # the numbers of the 2.6 and 3.2 formats
OPENERS: dict[str, Callable[..., IO[Any] | gzip.GzipFile]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstandard.open,
}


def open_save(path: Path) -> SectionFile:
    """Return the sections of a whole savegame of a format that we read."""
    save = parse_sections(_text(path), path)
    if "savefile" not in save.sections:
        raise InputError("this is not a whole Freeciv savegame: it has no [savefile] section", path, 1)
    header = save["savefile"]
    if not OLDEST <= header.number("version") <= NEWEST:
        raise header.error("version", "this savegame's format is not one of Freeciv 2.6 to 3.2")
    return save


def ruleset_of_save(path: Path) -> Path:
    """Return the folder of the ruleset that a savegame names: beside the savegame, bundled or installed."""
    header = open_save(path)["savefile"]
    name = header.text("rulesetdir", "classic")
    if re.fullmatch(r"\w[\w. -]{0,99}", name) and (path.parent / name / "game.ruleset").is_file():
        return path.parent / name
    if folder := find_ruleset(name):
        return folder
    hint = did_you_mean(name, installed_rulesets()) or "; install it, or name its data folder in FREECIV_DATA_PATH"
    raise header.error("rulesetdir", f'the game\'s ruleset "{name}" was not found{hint}')


def _text(path: Path) -> str:
    opener = OPENERS.get(path.suffix.lower())
    if opener is None or not path.is_file():
        return read_text(path, MAX_SAVE_BYTES)
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = str(file.read(MAX_SAVE_BYTES + 1))
    except (OSError, EOFError, UnicodeDecodeError, lzma.LZMAError, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"the savegame is cut off or damaged: {error}", path) from error
    if len(text) > MAX_SAVE_BYTES:
        raise InputError(f"the savegame unpacks to more than the limit of {MAX_SAVE_BYTES:,} bytes", path)
    return text
