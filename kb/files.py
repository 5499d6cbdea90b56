"""Reading the files that users give us, and writing those that they ask for."""

import json
import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kb.errors import InputError

MAX_FILE_BYTES = 32 * 2**20

_SQLITE_HEADER = b"SQLite format 3"


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Return a UTF-8 file's text, without a byte order mark and with plain line ends."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("this is not a regular file", path)
        if path.stat().st_size > limit:
            raise InputError(f"the file is larger than the limit of {limit:,} bytes", path)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("the text is not UTF-8; save the file as UTF-8", path, line) from error


def write_file(path: Path, content: str | bytes) -> None:
    """Write a file that the user asked for, as UTF-8 if it is text. If that fails, an earlier file stays whole."""
    check_writable(path)
    content = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", path) from error


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f".goalwright-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                draft.chmod(stat.S_IMODE(file.stat().st_mode))
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: Path) -> None:
    """Refuse an output file before the work is done that would fill it. A knowledge base is never overwritten."""
    try:
        is_stream = path.exists() and not (path.is_file() or path.is_dir())
        folder = path.resolve().parent
        in_place = is_stream or (folder.is_dir() and os.access(folder, os.W_OK))
        if path.is_dir() or not in_place or (path.exists() and not os.access(path, os.W_OK)):
            raise InputError("cannot write a file here", path)
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                    raise InputError("this file is a database, and is left as it is; name another", path)
    except (OSError, RuntimeError, ValueError) as error:  # an overlong name, a loop of links, a null character
        raise InputError(f"cannot write a file here: {getattr(error, 'strerror', error)}", path) from error


def without_folders(text: str, folders: Iterable[str]) -> str:
    """Return a text, plain or JSON, with each path in or below one of these folders cut down to its last part.

    >>> without_folders("/ada/my games/cave.txt:3 and/or /ada/saves/t9.sav", ["/ada", "/ada/my games"])
    'cave.txt:3 and/or t9.sav'
    """
    own = {folder.rstrip(os.sep) + os.sep for folder in folders if folder.strip(os.sep)}
    spellings = {spelt for folder in own for spelt in (folder, json.dumps(folder, ensure_ascii=False)[1:-1])}
    if not (found := sorted((spelt for spelt in spellings if spelt in text), key=len, reverse=True)):
        return text
    return re.sub(rf"(?<![\w<])(?:{'|'.join(map(_with_subfolders, found))})", "", text)


def _with_subfolders(folder: str) -> str:
    """Return a pattern for a folder, which ends in its separator, and those below it. JSON doubles a backslash."""
    separator = re.escape(folder[len(folder.rstrip(os.sep)) :])
    return rf"{re.escape(folder)}(?:[^\s\"'<>{separator},;:]+{separator})*"
