"""The tables of a knowledge base. A change to them, or to a stored record, needs a new version and a migration."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"Goal")
FORMAT_VERSION = 1

_TABLES = (
    "facts (game text, owner text, subject text, predicate text, object, source text)",
    "documents (game text, part text, body blob, primary key (game, part))",
    "changes (id integer primary key autoincrement, game text, made text, body blob, undone integer)",
    "episodes (id integer primary key autoincrement, game text, sweep text, job integer, body blob)",
    "recordings (episode integer primary key, snapshot text, traces blob, moves blob)",
    "snapshots (digest text primary key, body blob)",
)
_INDEXES = {
    "facts_by_owner": ("game", "owner"),
    "facts_by_subject": ("subject", "predicate"),
    "facts_by_predicate": ("predicate", "object"),
    "facts_by_source": ("source",),
    "changes_by_game": ("game",),
    "episodes_by_game": ("game", "id"),
    "episodes_by_sweep": ("sweep",),
    "recordings_by_snapshot": ("snapshot",),
}


def lay_out(connection: sqlite3.Connection) -> None:
    """Make an empty file a knowledge base, within the caller's transaction."""
    from sqlite_utils import Database  # slow to import, so rows are read and written on the bare connection

    database = Database(connection, execute_plugins=False)
    for table in _TABLES:
        database.execute(f"create table {table}")
    for name, columns in _INDEXES.items():
        database.table(name.partition("_by_")[0]).create_index(columns, name)
    database.execute(f"pragma application_id = {APPLICATION_ID}")
    database.execute(f"pragma user_version = {FORMAT_VERSION}")
