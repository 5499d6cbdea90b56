"""Documents: caches of what can be worked out again, kept whole so that each loads in one read."""

from collections.abc import Mapping

from kb.database import KnowledgeBase


def read_document(kb: KnowledgeBase, game: str, part: str) -> bytes | None:
    body: bytes | None = kb.value("select body from documents where game = ? and part = ?", [game, part])
    return body


def write_documents(kb: KnowledgeBase, game: str, parts: Mapping[str, bytes]) -> None:
    with kb.writing() as connection:
        rows = [(game, part, body) for part, body in parts.items()]
        connection.executemany("insert or replace into documents values (?, ?, ?)", rows)


def drop_documents(kb: KnowledgeBase, game: str) -> None:
    with kb.writing() as connection:
        connection.execute("delete from documents where game = ?", [game])
