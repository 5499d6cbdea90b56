"""The SQLite file: opening it, checking its format, and transactions."""

import os
import sqlite3
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

from kb.errors import InputError
from kb.schema import APPLICATION_ID, FORMAT_VERSION, lay_out

LOCK_WAIT_SECONDS = 60
SIDE_FILES = ("-wal", "-shm", "-journal")  # SQLite keeps these beside the file while it is in use

_QUICK_TO_REWRITE = 32 * 2**20  # bytes
_CACHE_KILOBYTES = 64_000  # holds all that a `learn` writes, so that no page goes to the log twice


class KnowledgeBase:
    """One file, which several processes can use at once. Use an instance from one thread at a time.

    The file is created by the first write. Until then it reads as empty. A read-only file, or one in a read-only
    folder, is read without leaving anything beside it.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._connection: sqlite3.Connection | None = None
        self._frozen_at: tuple[int, ...] | None = None  # of a read-only file: its state when it was opened
        self._is_copy = self._in_upkeep = False

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Return the rows of a query."""
        with self._clear_errors():
            connection = self._open(create=False)
            return connection.execute(sql, parameters).fetchall() if connection else []

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """Return the first column of a query's first row, or None."""
        return next((row[0] for row in self.rows(sql, parameters)), None)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Hold the write lock, so that what is read inside stays true, and commit all or nothing. Can be nested."""
        with self._clear_errors():
            self.check_writable()
            connection = self._open(create=True)
            assert connection
            if self._frozen_at and not self._is_copy:
                connection = self._continue_in_copy(connection)
            connection.execute(f"pragma cache_size = -{_CACHE_KILOBYTES}")
            with _transaction(connection, "begin immediate"):
                yield connection

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one state of the file throughout."""
        with self._clear_errors():
            if connection := self._open(create=False):
                with _transaction(connection, "begin"):
                    yield
            else:
                yield

    @contextmanager
    def upkeep(self) -> Iterator[None]:
        """Mark the writes inside as ones that could be made again, such as a migration or a cache.

        If the file is read-only they go to a private copy, which is read from then on and lasts until `close`.
        """
        was, self._in_upkeep = self._in_upkeep, True
        try:
            yield
        finally:
            self._in_upkeep = was

    def check_writable(self) -> None:
        """Refuse work whose result could not be stored."""
        with self._clear_errors():
            self._open(create=False)
        if self._frozen_at and not self._in_upkeep:
            cause = "this knowledge base or its folder is read-only; to store anything, copy it and name the copy"
            raise InputError(cause, self.path)

    def shrink(self) -> None:
        """Give the space of what was deleted back to the disk. A large file waits until a tenth of it is free."""
        pages, free, size = (
            self.value(f"pragma {name}") or 0 for name in ("page_count", "freelist_count", "page_size")
        )
        if pages * size < _QUICK_TO_REWRITE or free * 10 > pages:
            with suppress(InputError):  # no room for the second copy that this takes, or others are at work
                self.rows("vacuum")
                self.rows("pragma wal_checkpoint(passive)")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._frozen_at, self._is_copy = None, None, False

    def _open(self, create: bool) -> sqlite3.Connection | None:
        if self._frozen_at and self._connection and not self._connection.in_transaction:  # noqa: SIM102
            if self._frozen_at != self._state():  # its owner has written to it
                self.close()
        if self._connection is None and (create or os.path.exists(self.path)):  # noqa: PTH110  # pathlib's can raise
            connection = self._connect()
            try:
                if create and self._is_blank(connection):
                    with _transaction(connection, "begin immediate"):
                        if self._is_blank(connection):
                            lay_out(connection)
                if not self._is_blank(connection):
                    self._check_format(connection)
                    self._connection = connection
            finally:
                if self._connection is None:
                    connection.close()
        return self._connection

    def _connect(self) -> sqlite3.Connection:
        file, options = Path(os.path.realpath(self.path)), ""
        self._frozen_at = None
        if os.path.exists(file):  # noqa: PTH110
            if not file.is_file():
                raise InputError("cannot use the knowledge base: this is not a file", self.path)
            if not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
                # To read without making side files, SQLite must be promised that nobody writes. If there is a log,
                # somebody does, and has made them.
                self._frozen_at = self._state()
                options = "?mode=ro" if any(self._frozen_at[-2:]) else "?immutable=1"
            else:
                _unlock_side_files(file)
        return _connection(file.as_uri() + options)

    def _state(self) -> tuple[int, ...]:
        """Return the time of the file's last change, its size, and the sizes of its two kinds of log."""
        file, state = os.path.realpath(self.path), []
        for suffix in ("", "-wal", "-journal"):
            try:
                found = Path(file + suffix).stat()
                state += [found.st_size] if suffix else [found.st_mtime_ns, found.st_size]
            except OSError:
                state.append(0)
        return tuple(state)

    def _continue_in_copy(self, original: sqlite3.Connection) -> sqlite3.Connection:
        copy = _connection("")  # SQLite's own temporary file, which has no name and so outlives no kill
        original.backup(copy)
        if not original.in_transaction:
            original.close()
        self._connection, self._is_copy = copy, True
        return copy

    def _check_format(self, connection: sqlite3.Connection) -> None:
        if connection.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError("this is another program's database, not a knowledge base", self.path)
        if (version := connection.execute("pragma user_version").fetchone()[0]) > FORMAT_VERSION:
            cause = f"a newer release wrote this knowledge base (format {version}; this one reads {FORMAT_VERSION})"
            raise InputError(f"{cause}: upgrade goalwright", self.path)
        # Readers need not wait for a writer in WAL mode. The switch fails while another process has the file, or
        # where it is read-only; the default journal is as safe, and a later opening tries again.
        with suppress(sqlite3.OperationalError):
            connection.execute("pragma journal_mode = wal")

    @staticmethod
    def _is_blank(connection: sqlite3.Connection) -> bool:
        return not connection.execute("select 1 from sqlite_master").fetchall()

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
                raise
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise InputError("this file is not a knowledge base", self.path) from error
            raise InputError(f"cannot use the knowledge base: {error}", self.path) from error
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object[:200]!a} is not Unicode text, so it cannot be stored") from error


def _connection(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)


def _unlock_side_files(file: Path) -> None:
    """Side files that were made while the file was read-only are read-only too, and would block every write."""
    for suffix in SIDE_FILES:
        with suppress(OSError):
            if not os.access(side := Path(f"{file}{suffix}"), os.W_OK):
                side.chmod(stat.S_IMODE(file.stat().st_mode))


@contextmanager
def _transaction(connection: sqlite3.Connection, begin: str) -> Iterator[None]:
    if connection.in_transaction:
        yield
    else:
        connection.execute(begin)
        with connection:
            yield
