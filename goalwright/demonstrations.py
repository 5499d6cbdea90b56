"""Keeping the user's demonstrations in the knowledge base, and giving them to a learner again as files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kb.database import KnowledgeBase
from kb.errors import InputError
from kb.snapshots import add_snapshot, read_snapshot
from reasoner.storage.editions import Watched

MAX_WATCHED_BYTES = 256 * 2**20  # of one file


def keep_watched(kb: KnowledgeBase, paths: Sequence[Path], pattern: str) -> tuple[Watched, ...]:
    """Store a copy of each file, and of the files in each folder that match the pattern."""
    kept = []
    for path in paths:
        files = {file.name: file for file in sorted(path.glob(pattern))} if path.is_dir() else {"": path}
        contents = {name: add_snapshot(kb, _content(file)) for name, file in files.items() if _is_data(kb, file)}
        kept.append(Watched(str(path.resolve()), contents))
    return tuple(kept)


@contextmanager
def as_files(kb: KnowledgeBase, watched: Sequence[Watched]) -> Iterator[tuple[Path, ...]]:
    """Yield the paths of temporary copies, which have the names of the user's files and folders."""
    if not watched:
        yield ()
        return
    try:
        folder = TemporaryDirectory(prefix="goalwright-")
    except OSError as error:
        raise InputError(f"cannot make a temporary folder for the kept demonstrations: {error}") from error
    with folder:
        paths = tuple(Path(folder.name, str(at), Path(one.path).name) for at, one in enumerate(watched))
        for path, one in zip(paths, watched, strict=True):
            for name, digest in one.contents.items():
                file = path / Path(name).name
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(read_snapshot(kb, digest, f"the kept copy of {path.name} is damaged"))
        yield paths


def _is_data(kb: KnowledgeBase, file: Path) -> bool:
    return file.is_file() and not str(file.resolve()).startswith(str(kb.path.resolve()))


def _content(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_WATCHED_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_WATCHED_BYTES:,} bytes", file)
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", file) from error
