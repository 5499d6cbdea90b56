"""The tables of a knowledge base. A change to them, or to a stored record, needs a new version and a migration."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"Goal")
FORMAT_VERSION = 2

RULES = "rules"  # the owner of the facts that a game is built from; all other facts are derived

_TABLES = {
    "games": "id text primary key, key text unique, identity blob, rules blob, edition integer",
    "editions": "game text, number integer, body blob, primary key (game, number)",
    "facts": "game text, owner text, subject text, predicate text, object, source text, position integer",
    "documents": "game text, part text, body blob, primary key (game, part)",
    "changes": "id integer primary key autoincrement, game text, made text, body blob, undone integer",
    "episodes": "id integer primary key autoincrement, game text, sweep text, job integer, body blob",
    "recordings": "episode integer primary key, snapshot text, traces blob, moves blob, rules text",
    "snapshots": "digest text primary key, body blob",
}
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
_ADDED_IN_2 = {"facts": ("position", int), "recordings": ("rules", str)}


def lay_out(connection: sqlite3.Connection) -> None:
    """Give an empty file, or one of format 1, the present tables, within the caller's transaction."""
    from sqlite_utils import Database  # slow to import, so rows are read and written on the bare connection

    database = Database(connection, execute_plugins=False, recursive_triggers=False)
    for table, (column, kind) in _ADDED_IN_2.items():
        if database.table(table).exists():
            database.table(table).add_column(column, kind)
    for table, columns in _TABLES.items():
        database.execute(f"create table if not exists {table} ({columns})")
    for name, indexed in _INDEXES.items():
        database.table(name.partition("_by_")[0]).create_index(indexed, name, if_not_exists=True)
    # However a rule's fact is changed, even in plain SQL, the document that vouches for the game's cache goes.
    for event, row in (("insert", "new"), ("update", "old"), ("delete", "old")):
        database.execute(
            f"create trigger rules_{event} after {event} on facts when {row}.owner = '{RULES}' "
            f"begin delete from documents where game = {row}.game and part = '{RULES}'; end"
        )
    database.execute(f"pragma application_id = {APPLICATION_ID}")
    database.execute(f"pragma user_version = {FORMAT_VERSION}")
