"""The SQLite file: opening it, checking its format, and transactions."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

from kb.errors import InputError
from kb.schema import APPLICATION_ID, FORMAT_VERSION, lay_out

LOCK_WAIT_SECONDS = 60


class KnowledgeBase:
    """One file, which several processes can use at once. Use an instance from one thread at a time.

    The file is created by the first write. Until then it reads as empty.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._connection: sqlite3.Connection | None = None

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
            connection = self._open(create=True)
            assert connection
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

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _open(self, create: bool) -> sqlite3.Connection | None:
        if self._connection is None and (create or self.path.exists()):
            connection = sqlite3.connect(
                self.path.absolute(), timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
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
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                raise InputError("this file is not a knowledge base", self.path) from error
            raise InputError(f"cannot use the knowledge base: {error}", self.path) from error


@contextmanager
def _transaction(connection: sqlite3.Connection, begin: str) -> Iterator[None]:
    if connection.in_transaction:
        yield
    else:
        connection.execute(begin)
        with connection:
            yield
