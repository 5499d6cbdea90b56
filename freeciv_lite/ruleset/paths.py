"""Where rulesets and their includes are found."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from freeciv_lite.ruleset.installation import installation, server_program
from kb.errors import InputError

if TYPE_CHECKING:  # every command imports this module, and the model's dataclasses take 30 ms
    from freeciv_lite.ruleset.model import Place

BUNDLED = Path(__file__).parent.parent / "rulesets" / "riverlands"
INSTALLED = (
    "/usr/share/games/freeciv",
    "/usr/share/freeciv",
    "/usr/local/share/freeciv",
    "/opt/homebrew/share/freeciv",
)
FORMATS = ("3.0", "3.1", "3.2", "2.6")
SYSTEM_PROGRAMS = ("/usr/games/freeciv-server", "/usr/bin/freeciv-server")  # their data is the first of INSTALLED


def data_folders() -> list[Path]:
    """Return Freeciv's data folders that exist: those of FREECIV_DATA_PATH, the user's, then the installed ones.

    If the server is not the system's, its folders come before those of other versions, so `classic` means its own.
    """
    chosen = filter(None, os.environ.get("FREECIV_DATA_PATH", "").split(os.pathsep))
    personal = [f"~/.freeciv/{version}" for version in FORMATS]
    if (program := server_program()) and program not in SYSTEM_PROGRAMS:
        try:
            server = installation(program)
            personal[:0] = f"~/.freeciv/{server.version}", *map(str, server.data)
        except InputError:
            if os.environ.get("FREECIV_SERVER"):  # one that merely lies on PATH must not stop the simulator
                raise
    folders = (Path(os.path.expanduser(folder)) for folder in (*chosen, *personal, *INSTALLED))  # noqa: PTH111
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]  # noqa: PTH112


def installed_rulesets() -> dict[str, Path]:
    """Return the rulesets of the data folders by name; of two with one name, the first on the path."""
    found = (game.parent for data in reversed(data_folders()) for game in sorted(data.glob("*/game.ruleset")))
    return {folder.name: folder for folder in found}


def find_ruleset(name: str) -> Path | None:
    """Return the folder of the bundled or installed ruleset with this name."""
    return BUNDLED if name == BUNDLED.name else installed_rulesets().get(name)


def find_include(folder: Path, name: str, place: "Place") -> Path:
    """Return the file that a ruleset includes, looked up from the data folders as Freeciv does.

    The folder that holds the ruleset comes first, but gives only the ruleset's own files and `default`.
    """
    data = data_folders()
    allowed = [root.resolve() for root in (folder, folder.resolve().parent / "default", *data)]
    escapes = False
    for root in (folder.resolve().parent, *data, folder):
        try:
            path = (root / name).resolve()
            inside = any(path.is_relative_to(fence) for fence in allowed)
            if inside and path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):  # no file can have this name
            break
        escapes |= root == folder and not inside
    if escapes:
        raise InputError(f"the include \"{name}\" lies outside the ruleset's folder and Freeciv's data folders", *place)
    searched = ", ".join(str(root) for root in (folder, *data))
    remedy = "install Freeciv's data (apt-get install freeciv-data) or name its folder in FREECIV_DATA_PATH"
    hint = f"; {remedy}" if name.startswith("default/") else ""
    raise InputError(f'the included file "{name}" is not in {searched}{hint}', *place)
