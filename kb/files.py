"""Reading the files that users give us, and writing those that they ask for."""

import os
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
    """Write a file that the user asked for, as UTF-8 if it is text. A knowledge base is never overwritten."""
    check_writable(path)
    try:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", path) from error


def check_writable(path: Path) -> None:
    """Refuse an output file before the work is done that would fill it."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError("cannot write a file here", path)
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                raise InputError("this file is a database, and is left as it is; name another", path)
