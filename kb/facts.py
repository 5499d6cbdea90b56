"""Writing facts. Each has an owner, such as a game's rules or one goal, and an owner's facts are replaced together."""

from collections.abc import Iterable, Mapping

from kb.database import KnowledgeBase
from kb.vocabulary import Statement, to_cell


def replace_facts(kb: KnowledgeBase, game: str, owned: Mapping[str, Iterable[Statement]]) -> None:
    """Give each owner these facts and no others."""
    rows = [
        (game, owner, subject, predicate, to_cell(value), source)
        for owner, statements in owned.items()
        for subject, predicate, value, source in statements
    ]
    with kb.writing() as connection:
        connection.executemany("delete from facts where game = ? and owner = ?", [(game, owner) for owner in owned])
        connection.executemany("insert into facts values (?, ?, ?, ?, ?, ?)", rows)


def has_facts(kb: KnowledgeBase, game: str, owner: str) -> bool:
    return bool(kb.value("select 1 from facts where game = ? and owner = ? limit 1", [game, owner]))


def drop_facts(kb: KnowledgeBase, game: str) -> None:
    with kb.writing() as connection:
        connection.execute("delete from facts where game = ?", [game])
