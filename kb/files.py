"""Reading the files that users give us."""

from pathlib import Path

from kb.errors import InputError

MAX_FILE_BYTES = 32 * 2**20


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
