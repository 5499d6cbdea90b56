"""Changing the facts that a game is built from, one triple at a time.

RDF has no order, but rules do: VGDL's interactions fire in turn. So each row has a position, a new value takes the
place and the source of the one that it replaces, and any other follows the facts of its subject.
"""

from typing import NamedTuple

from kb.database import KnowledgeBase
from kb.errors import InputError
from kb.schema import RULES
from kb.vocabulary import LABEL, RULE, TYPE, Name, Value, from_cell, name, parts_of, to_cell

ADDED = Name("source/added")  # of the facts about a thing that no file has

_REMADE = (TYPE, LABEL, "category", "game", "source")  # what is said of a thing for as long as it has facts
_DERIVED = (
    "only what the rules say of a thing can be changed: a rule: property of a gw:Thing. The rest follows from that, "
    'or is changed with "goals" and "tell"'
)


class FactRow(NamedTuple):
    rowid: int
    position: int
    source: str
    cell: str | int | float


class RuleEditor:
    """Remembers the places that its removals have left, for the additions that follow."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._vacant: dict[tuple[str, str], list[list[FactRow]]] = {}  # for each removed triple, all its repeats
        self.games: set[str] = set()  # those that have been changed

    def remove(self, subject: str, predicate: str, value: Value) -> None:
        if subject.startswith("thing/") and predicate in _REMADE:
            return
        game = self._game_of(subject, predicate)
        with self._kb.writing() as connection:
            places = self._places("subject = ? and predicate = ? and +object = ?", subject, predicate, to_cell(value))
            connection.executemany("delete from facts where rowid = ?", [place[:1] for place in places])
        if places:
            self._vacant.setdefault((subject, predicate), []).append(places)
            self.games.add(game)

    def add(self, subject: str, predicate: str, value: Value) -> None:
        game = self._game_of(subject, predicate)
        with self._kb.writing() as connection:
            alike = self._places("subject = ? and predicate = ?", subject, predicate)
            vacant = self._vacant.get((subject, predicate))
            places = vacant.pop(0) if vacant else []
            value = self._like(value, game, predicate, places or alike)
            if not places:
                if any(place.cell == to_cell(value) for place in alike):
                    return
                places = (alike or self._places("subject = ?", subject))[-1:] or [self._end(game)]
            rows = [(game, RULES, subject, predicate, to_cell(value), at.source, at.position) for at in places]
            connection.executemany("insert into facts values (?, ?, ?, ?, ?, ?, ?)", rows)
        self.games.add(game)

    def _like(self, value: Value, game: str, predicate: str, alike: list[FactRow]) -> Value:
        """Return a value in the kind that the predicate has had: a thing for its name, and 6 for 6.0."""
        if isinstance(value, Name):
            if len(parts_of(value)) != 4 or parts_of(value)[:2] != ["thing", game]:
                raise InputError(f"the value of {predicate} is a number, a text or a gw:Thing of the same game")
        elif isinstance(value, str) and alike and isinstance(other := from_cell(alike[-1].cell), Name):
            usual = name(*parts_of(other)[:3], value)
            sql = "select distinct subject from facts where predicate = ? and object = ? and game = ? and owner = ?"
            named = [Name(thing) for (thing,) in self._kb.rows(sql, [LABEL, to_cell(value), game, "things"])]
            return usual if self._places("subject = ?", usual) else named[0] if len(named) == 1 else value
        elif isinstance(value, float) and value.is_integer() and not (alike and isinstance(alike[-1].cell, float)):
            return int(value)
        return value

    def _game_of(self, subject: str, predicate: str) -> str:
        parts = parts_of(subject)
        if not (predicate.startswith(RULE) and parts[0] == "thing" and len(parts) == 4):
            raise InputError(_DERIVED)
        if not self._kb.value("select 1 from games where id = ? and rules is not null", [parts[1]]):
            raise InputError(f'there is no game "{parts[1]}" in the knowledge base')
        return parts[1]

    def _places(self, where: str, *given: object) -> list[FactRow]:
        sql = f"select rowid, position, source, object from facts where +owner = '{RULES}' and {where}"
        return [FactRow(*row) for row in self._kb.rows(f"{sql} order by position, rowid", given)]

    def _end(self, game: str) -> FactRow:
        last = self._kb.value("select max(position) from facts where game = ? and owner = ?", [game, RULES])
        return FactRow(0, (last or 0) + 1, ADDED, "")
