"""The SQLite file: its schema, its format version and its transactions."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import sqlite_utils

from kb.errors import InputError

APPLICATION_ID = int.from_bytes(b"Goal")
FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 60

_SCHEMA = """
create table facts (game text, owner text, subject text, predicate text, object, source text);
create index facts_by_owner on facts (game, owner);
create index facts_by_subject on facts (subject, predicate);
create index facts_by_predicate on facts (predicate, object);
create index facts_by_source on facts (source);
create table documents (game text, part text, body blob, primary key (game, part));
create table changes (id integer primary key autoincrement, game text, made text, body blob, undone integer);
create index changes_by_game on changes (game);
create table episodes (id integer primary key autoincrement, game text, sweep text, job integer, body blob);
create index episodes_by_game on episodes (game, id);
create index episodes_by_sweep on episodes (sweep) where sweep is not null;
create table recordings (episode integer primary key, snapshot text, traces blob, moves blob);
create index recordings_by_snapshot on recordings (snapshot);
create table snapshots (digest text primary key, body blob)
"""


class KnowledgeBase:
    """One file, which several processes can use at once. Use an instance from one thread at a time.

    The file is created by the first write. Until then it reads as empty.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._database: sqlite_utils.Database | None = None

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Return the rows of a query."""
        with self._clear_errors():
            database = self._open(create=False)
            return database.execute(sql, parameters).fetchall() if database else []

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """Return the first column of a query's first row, or None."""
        return next((row[0] for row in self.rows(sql, parameters)), None)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Hold the write lock, so that what is read inside stays true, and commit all or nothing. Can be nested."""
        with self._clear_errors():
            database = self._open(create=True)
            assert database
            with _transaction(database.conn, "begin immediate"):
                yield database.conn

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one state of the file throughout."""
        with self._clear_errors():
            if database := self._open(create=False):
                with _transaction(database.conn, "begin"):
                    yield
            else:
                yield

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _open(self, create: bool) -> sqlite_utils.Database | None:
        if self._database is None and (create or self.path.exists()):
            connection = sqlite3.connect(
                self.path.absolute(), timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            database = sqlite_utils.Database(connection, execute_plugins=False)
            try:
                if self._is_blank(connection):
                    if not create:
                        return None
                    self._lay_out(connection)
                self._check_format(connection)
                self._database = database
            finally:
                if self._database is None:
                    database.close()
        return self._database

    def _lay_out(self, connection: sqlite3.Connection) -> None:
        with _transaction(connection, "begin immediate"):
            if self._is_blank(connection):
                for statement in _SCHEMA.split(";"):
                    connection.execute(statement)
                connection.execute(f"pragma application_id = {APPLICATION_ID}")
                connection.execute(f"pragma user_version = {FORMAT_VERSION}")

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
