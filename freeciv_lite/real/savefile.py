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

from freeciv_lite.ruleset.paths import BUNDLED, data_folders, installed_rulesets
from freeciv_lite.ruleset.sections import SectionFile, parse_sections
from kb.errors import InputError, did_you_mean
from kb.files import read_text

MAX_SAVE_BYTES = 128 * 2**20  # unpacked
OLDEST, NEWEST = 30, 60  # the numbers of the 2.6 and 3.2 formats
RELEASES = {30: "2.6", 40: "3.0", 50: "3.1", 60: "3.2"}  # by the number of the format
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
    """Return the folder of the ruleset that a savegame names: beside the savegame, bundled or installed.

    Each version of Freeciv has its own `classic`, so an installed one must be of the savegame's version.
    """
    header = open_save(path)["savefile"]
    name = header.text("rulesetdir", "classic")
    if re.fullmatch(r"\w[\w. -]{0,99}", name) and (path.parent / name / "game.ruleset").is_file():
        return path.parent / name
    if name == BUNDLED.name:
        return BUNDLED
    if name not in installed_rulesets():
        hint = did_you_mean(name, installed_rulesets()) or "; install it, or name its data folder in FREECIV_DATA_PATH"
        raise header.error("rulesetdir", f'the game\'s ruleset "{name}" was not found{hint}')
    release = RELEASES[header.number("version") // 10 * 10]
    folders = (data / name for data in reversed(data_folders()) if (data / name / "game.ruleset").is_file())
    editions = {_format_of(folder): folder for folder in folders}
    for wanted in (release, "3.0") if release == "2.6" else (release,):  # few still have 2.6, and 3.0 plays its games
        if wanted in editions:
            return editions[wanted]
    raise header.error(
        "rulesetdir",
        f'this game is of Freeciv {release}, but the installed "{name}" is of {" and ".join(sorted(editions))}; name '
        f"a {release} server in FREECIV_SERVER or its data folder in FREECIV_DATA_PATH, or choose rules with --game",
    )


def _format_of(folder: Path) -> str:
    version = re.search(r"(?i)\+freeciv-(?:ruleset-)?(\d+\.\d+)", read_text(folder / "game.ruleset"))
    return version[1] if version else "3.0"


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
