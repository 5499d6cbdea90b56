"""Documents: what is known of a game, kept whole so that it loads in one read."""

from collections.abc import Mapping

from kb.database import KnowledgeBase


def read_document(kb: KnowledgeBase, game: str, part: str) -> bytes | None:
    body: bytes | None = kb.value("select body from documents where game = ? and part = ?", [game, part])
    return body


def write_documents(kb: KnowledgeBase, game: str, parts: Mapping[str, bytes]) -> None:
    with kb.writing() as connection:
        rows = [(game, part, body) for part, body in parts.items()]
        connection.executemany("insert or replace into documents values (?, ?, ?)", rows)


def games_with(kb: KnowledgeBase, part: str) -> list[str]:
    return [game for (game,) in kb.rows("select game from documents where part = ? order by game", [part])]
