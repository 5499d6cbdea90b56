"""The edit log. An entry that is undone stays in it, marked."""

from datetime import UTC, datetime

from kb.database import KnowledgeBase


def log_change(kb: KnowledgeBase, game: str, body: bytes) -> int:
    made = datetime.now(UTC).isoformat(timespec="seconds")
    with kb.writing() as connection:
        return connection.execute("insert into changes values (null, ?, ?, ?, 0)", [game, made, body]).lastrowid or 0


def logged_changes(kb: KnowledgeBase, game: str) -> list[tuple[int, str, bytes, int]]:
    """Return (id, when, body, undone) for each of a game's entries, oldest first."""
    return kb.rows("select id, made, body, undone from changes where game = ? order by id", [game])


def mark_undone(kb: KnowledgeBase, change: int, undone: bool = True) -> None:
    with kb.writing() as connection:
        connection.execute("update changes set undone = ? where id = ?", [undone, change])
