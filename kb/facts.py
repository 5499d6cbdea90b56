"""Writing facts. Each has an owner, such as a game's rules or one goal, and an owner's facts are replaced together."""

from collections.abc import Iterable, Mapping
from itertools import chain

from kb.database import KnowledgeBase
from kb.vocabulary import Name, Statement, from_cell, to_cell

_ROWS_AT_ONCE = 100  # a statement for each row takes a fifth longer


def replace_facts(kb: KnowledgeBase, game: str, owned: Mapping[str, Iterable[Statement]]) -> None:
    """Give each owner these facts, in this order, and no others."""
    rows = [
        (game, owner, subject, predicate, to_cell(value), source, position)
        for owner, statements in owned.items()
        for position, (subject, predicate, value, source) in enumerate(statements)
    ]
    with kb.writing() as connection:
        connection.executemany("delete from facts where game = ? and owner = ?", [(game, owner) for owner in owned])
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[start : start + _ROWS_AT_ONCE]
            places = ", ".join(["(?, ?, ?, ?, ?, ?, ?)"] * len(batch))
            connection.execute(f"insert into facts values {places}", list(chain.from_iterable(batch)))


def has_facts(kb: KnowledgeBase, game: str, owner: str) -> bool:
    return bool(kb.value("select 1 from facts where game = ? and owner = ? limit 1", [game, owner]))


def read_facts(kb: KnowledgeBase, game: str, owners: str) -> list[Statement]:
    """Return, in their order, the facts of the owners that match a glob pattern."""
    sql = "select subject, predicate, object, source from facts where game = ? and owner glob ?"
    rows = kb.rows(f"{sql} order by owner, position, rowid", [game, owners])
    return [Statement(Name(subject), str(verb), from_cell(cell), Name(source)) for subject, verb, cell, source in rows]


def drop_facts(kb: KnowledgeBase, game: str, owners: str) -> None:
    with kb.writing() as connection:
        connection.execute("delete from facts where game = ? and owner glob ?", [game, owners])


def replace_value(kb: KnowledgeBase, predicate: str, old: Name, new: Name) -> None:
    """Make the facts that lead to one resource lead to another."""
    with kb.writing() as connection:
        row = [to_cell(new), predicate, to_cell(old)]
        connection.execute("update facts set object = ? where predicate = ? and object = ?", row)
