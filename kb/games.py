"""The games of a knowledge base and their editions. A game's id outlives a move; its key is how users name it now."""

from typing import NamedTuple

from kb.database import KnowledgeBase


class GameRow(NamedTuple):
    id: str
    key: str
    identity: bytes
    rules: bytes | None
    edition: int | None  # the one in force


def game_row(kb: KnowledgeBase, key: str) -> GameRow | None:
    return next((GameRow(*row) for row in kb.rows("select * from games where key = ?", [key])), None)


def game_rows(kb: KnowledgeBase) -> list[GameRow]:
    """Return every game, oldest first."""
    return [GameRow(*row) for row in kb.rows("select * from games order by rowid")]


def add_game(kb: KnowledgeBase, game: str, key: str, identity: bytes) -> None:
    with kb.writing() as connection:
        connection.execute("insert into games values (?, ?, ?, null, null)", [game, key, identity])


def update_game(kb: KnowledgeBase, game: str, **columns: object) -> None:
    with kb.writing() as connection:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        connection.execute(f"update games set {assignments} where id = ?", [*columns.values(), game])


def absorb_game(kb: KnowledgeBase, game: str, into: str) -> None:
    """Delete a game with its facts and editions, and give its edits to another."""
    with kb.writing() as connection:
        connection.execute("update changes set game = ? where game = ?", [into, game])
        connection.execute("delete from games where id = ?", [game])
        for table in ("facts", "documents", "editions"):
            connection.execute(f"delete from {table} where game = ?", [game])


def edition_body(kb: KnowledgeBase, game: str, number: int) -> bytes | None:
    number = number if abs(number) < 2**63 else 0
    body: bytes | None = kb.value("select body from editions where game = ? and number = ?", [game, number])
    return body


def edition_numbers(kb: KnowledgeBase, game: str) -> list[int]:
    return [number for (number,) in kb.rows("select number from editions where game = ? order by number", [game])]


def write_edition(kb: KnowledgeBase, game: str, number: int, body: bytes) -> None:
    with kb.writing() as connection:
        connection.execute("insert or replace into editions values (?, ?, ?)", [game, number, body])


def delete_edition(kb: KnowledgeBase, game: str, number: int) -> None:
    with kb.writing() as connection:
        connection.execute("delete from editions where game = ? and number = ?", [game, number])
