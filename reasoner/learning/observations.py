"""Demonstrations stacked into one table for each entity type, so that a question about all of them is one array sum."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Condition, Domain, Relation, Term
from reasoner.sample import Demonstration, Entity, Moment, Sample, Table

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Values = NDArray[np.floating]

NO_ROW = -1
HELD_OUT = 0.2  # the share of turns that no equation is fitted to, and on which the model is tested
CROWD = 64  # of a type that never acts and has more entities than this, only those that take part are kept
_NO_PAIRS = np.zeros((0, 2), dtype=np.int64)


def follow(links: Rows, rows: Rows) -> Rows:
    """Return the row that each row links to. `NO_ROW` leads to `NO_ROW`, even where there are no rows at all."""
    return np.where(rows == NO_ROW, NO_ROW, links[rows]) if len(links) else rows


class TakenAction(NamedTuple):
    """An action that was seen."""

    type: int
    actor: Entity
    target: int
    moment: int  # the first to show its result
    alone: bool  # nothing else happened since the moment before
    tried: bool


class Panel:
    """Every sighting of the entities of one type: a row for each entity at each moment, in order of time."""

    def __init__(self, entity: str, terms: list[Term], tables: list[Table], data: "Observations") -> None:
        self.entity, self.terms = entity, terms
        self.column = {term: index for index, term in enumerate(terms)}
        sizes = [len(table.ids) for table in tables]
        self.starts = np.cumsum([0, *sizes])  # by moment: its first row
        self.moment = np.repeat(np.arange(len(tables)), sizes)
        self.ids = np.concatenate([np.zeros(0, np.int64), *(table.ids for table in tables)])
        self.values = np.concatenate([np.zeros((0, len(terms)), np.float32), *(table.values for table in tables)])
        self.turn, self.game = data.turn[self.moment], data.game[self.moment]
        self._by_entity = np.lexsort((self.ids, self.game))
        earlier, later = self._by_entity[:-1], self._by_entity[1:]
        same = (self.ids[earlier] == self.ids[later]) & (self.game[earlier] == self.game[later])
        self._track_starts = np.flatnonzero(np.r_[True, ~same]) if len(self) else np.zeros(0, np.intp)
        joined = same & (self.moment[earlier] + 1 == self.moment[later])
        self.before, self.after = np.full(len(self), NO_ROW), np.full(len(self), NO_ROW)  # the same entity's rows
        self.before[later[joined]], self.after[earlier[joined]] = earlier[joined], later[joined]
        self.steps = np.flatnonzero(self.before != NO_ROW)  # the rows that end a step from one moment to the next
        self.elapsed = data.elapsed[self.moment]  # turns since the moment before
        self.turn_ends = self.steps[self.elapsed[self.steps] > 0]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, term: Term) -> Values:
        return self.values[:, self.column[term]]

    @cached_property
    def range(self) -> tuple[Values, Values]:
        """The least and the greatest value of each term."""
        seen = self.values if len(self) else np.zeros((1, len(self.terms)), np.float32)
        return seen.min(axis=0), seen.max(axis=0)

    @cached_property
    def varying(self) -> list[Term]:
        least, most = self.range
        return [self.terms[index] for index in np.flatnonzero(least < most)]

    @cached_property
    def _tracks(self) -> dict[tuple[int, int], Rows]:
        tracks = np.split(self._by_entity, self._track_starts[1:])
        return {(int(self.game[rows[0]]), int(self.ids[rows[0]])): rows for rows in tracks if len(rows)}

    def track(self, game: int, id: int, first: int, last: int) -> Rows:
        """Return an entity's rows from one moment to another."""
        rows = self._tracks.get((game, id), self.steps[:0])
        return rows[rows.searchsorted(self.starts[first]) : rows.searchsorted(self.starts[last + 1])]

    def row(self, moment: int, id: int) -> int:
        """Return an entity's row at a moment, or `NO_ROW`."""
        start, stop = self.starts[moment : moment + 2]
        row = start + self.ids[start:stop].searchsorted(id)
        return int(row) if row < stop and self.ids[row] == id else NO_ROW

    def change(self, term: Term, rows: Rows) -> Values:
        """Return how much a term changed in the steps that end at some rows."""
        return self[term][rows] - self[term][self.before[rows]]


class Observations:
    """All that was seen. Moments are numbered through all the demonstrations."""

    def __init__(self, domain: Domain, demonstrations: Iterable[Demonstration]) -> None:
        self.domain = domain
        self.propositions = frozenset(domain.propositions)
        self.relations = {relation.name: relation for relation in domain.relations}
        self.actors = {kind.term.entity for kind in domain.actions} | {domain.me}
        watched = [(list(self._thinned(shown.moments)), shown.replay) for shown in demonstrations]
        games = [game for game, _ in watched if game]
        self.replays = [replay for _, replay in watched if replay and replay.histories]
        moments = list(chain.from_iterable(games))
        self.games = len(games)
        self.game = np.repeat(np.arange(len(games)), [len(game) for game in games])
        self.turn = np.array([moment.turn for moment in moments], dtype=np.int64)
        self.opening = np.diff(self.game, prepend=-1) != 0
        self.last = np.cumsum([len(game) for game in games], dtype=np.intp) - 1  # by game
        self.elapsed = np.where(self.opening, 0, np.diff(self.turn, prepend=0))
        turns = np.cumsum(self.opening | (self.elapsed > 0))
        self.held_out = np.random.default_rng(0).random(len(turns) + 1)[turns] < HELD_OUT  # by moment; whole turns
        entities = [domain.me, *(term.entity for term in domain.quantities + domain.propositions), *sorted(self.actors)]
        entities += [end for relation in domain.relations for end in (relation.subject, relation.object)]
        self.panels = {entity: self._panel(entity, moments) for entity in dict.fromkeys(entities)}
        self.me = self.panels[domain.me]
        self.pairs = {relation.name: self._pairs(relation, moments) for relation in domain.relations}
        self._subjects: dict[str, Rows] = {}
        self.actions = [
            TakenAction(*action, index, len(moment.actions) == 1 and not self.elapsed[index], moment.tried)
            for index, moment in enumerate(moments)
            for action in (() if self.opening[index] else moment.actions)
        ]
        self.events: dict[tuple[str, str], list[tuple[int, int]]] = {}  # by name and entity type: moment and id
        for index, moment in enumerate(moments):
            for name, entity in moment.events:
                self.events.setdefault((str(name), entity.type), []).append((index, entity.id))

    def quantities(self, panel: Panel) -> list[Term]:
        """Return the quantities of an entity type that were seen to vary."""
        return [term for term in panel.varying if term not in self.propositions]

    def summed(self, relation: Relation, values: Values) -> Values:
        """Return for each row of a relation's subjects the sum of a value of its objects."""
        subjects, objects = self.pairs[relation.name].T
        return np.bincount(subjects, values[objects], len(self.panels[relation.subject])).astype(np.float32)

    def inherited(self, relation: Relation, values: Values) -> Values:
        """Return for each row of a relation's objects a value of its subject."""
        subjects, objects = self.pairs[relation.name].T
        return np.bincount(objects, values[subjects], len(self.panels[relation.object])).astype(np.float32)

    def subjects(self, relation: str) -> Rows:
        """Return for each row of a relation's objects the row of a subject, or `NO_ROW`."""
        if relation not in self._subjects:
            rows = self._subjects[relation] = np.full(len(self.panels[self.relations[relation].object]), NO_ROW)
            rows[self.pairs[relation][:, 1]] = self.pairs[relation][:, 0]
        return self._subjects[relation]

    def seen_from(self, panel: Panel, term: Term, through: str = "") -> Values | None:
        """Return a term's value for each row of a panel: its own, mine, or that of the entities related to it."""
        if term in panel.column:
            return panel[term]
        other = self.panels.get(term.entity)
        if other is None or term not in other.column:
            return None
        if other is self.me and len(other) == len(self.turn):
            return other[term][panel.moment]
        for relation in [self.relations[through]] if through else self.domain.relations:
            if (relation.subject, relation.object) == (panel.entity, term.entity):
                return self.summed(relation, other[term])
            if (relation.subject, relation.object) == (term.entity, panel.entity):
                return self.inherited(relation, other[term])
        return None

    def join(self, one: Term, other: Term) -> str:
        """Return the first relation between the entities of two terms, or nothing if they are of one type."""
        ends = {one.entity, other.entity}
        joining = (name for name, relation in self.relations.items() if {relation.subject, relation.object} == ends)
        return next(joining, "") if len(ends) > 1 else ""

    def holds(self, panel: Panel, condition: Condition) -> Mask:
        """Return where a condition holds."""
        met = np.zeros(len(panel), dtype=np.bool_)
        for term in filter(self.ever, condition.terms) if condition.least > 0 else condition.terms:
            if (values := self.seen_from(panel, term)) is not None:
                met |= values >= condition.least
        return met != condition.negated

    def ever(self, term: Term) -> bool:
        """Tell whether a term was ever above zero."""
        panel = self.panels.get(term.entity)
        return panel is not None and term in panel.column and bool(panel.range[1][panel.column[term]] > 0)

    def averages(self) -> Iterator[tuple[Term, float]]:
        """Yield the mean of each term that was ever other than 0, and each relation's objects per subject."""
        for panel in self.panels.values():
            means = np.abs(panel.values[spread(np.arange(len(panel)), 2000)]).sum(axis=0) / min(
                max(len(panel), 1), 2000
            )
            for column in np.flatnonzero(np.any(panel.range, axis=0)):
                yield panel.terms[column], float(f"{max(means[column], 1e-4):.3g}")
        for name, relation in self.relations.items():
            objects = len(self.pairs[name]) / max(len(self.panels[relation.subject]), 1)
            yield Term(relation.subject, name), float(f"{objects:.3g}")

    def _panel(self, entity: str, moments: list[Moment]) -> Panel:
        terms = self.domain.terms_of(entity)
        nobody = Table(np.zeros(0, np.int64), np.zeros((0, len(terms)), np.float32))
        return Panel(entity, terms, [moment.sample.tables.get(entity, nobody) for moment in moments], self)

    def _pairs(self, relation: Relation, moments: list[Moment]) -> Rows:
        pairs = [np.reshape(moment.sample.relations.get(relation.name, _NO_PAIRS), (-1, 2)) for moment in moments]
        starts = np.column_stack([self.panels[end].starts[:-1] for end in (relation.subject, relation.object)])
        offsets = np.repeat(starts, [len(each) for each in pairs], axis=0)
        return (np.concatenate([_NO_PAIRS, *pairs]) + offsets).astype(np.intp)

    def _thinned(self, moments: Iterable[Moment]) -> Iterator[Moment]:
        """Drop from crowded tables the entities that are neither related nor acted on, in this moment or the next."""
        held: tuple[Moment, dict[str, list]] | None = None
        for moment in moments:
            involved = self._involved(moment)
            if held:
                yield self._keeping(held[0], {kind: ids + involved.get(kind, []) for kind, ids in held[1].items()})
            held = moment, involved
        if held:
            yield self._keeping(*held)

    def _involved(self, moment: Moment) -> dict[str, list]:
        tables, pairs = moment.sample
        crowded = [kind for kind, table in tables.items() if len(table.ids) > CROWD and kind not in self.actors]
        involved: dict[str, list] = {kind: [] for kind in crowded}
        for name, rows in pairs.items():
            for side, kind in enumerate((self.relations[name].subject, self.relations[name].object)):
                if kind in involved and len(rows):
                    involved[kind].append(tables[kind].ids[rows[:, side]])
        for kind, ids in involved.items():
            aimed = [action.target for action in moment.actions if self.domain.actions[action.type].target == kind]
            ids.append(np.array(aimed, dtype=np.int64))
        return involved

    def _keeping(self, moment: Moment, involved: dict[str, list]) -> Moment:
        tables, pairs = dict(moment.sample.tables), dict(moment.sample.relations)
        for kind, wanted in involved.items():
            ids, values = tables[kind]
            keep = np.zeros(len(ids) + 1, dtype=np.bool_)
            keep[ids.searchsorted(np.concatenate(wanted))] = True
            rows = np.flatnonzero(keep[:-1])
            tables[kind] = Table(ids[rows], values[rows])
            for name, old in pairs.items():
                ends = (self.relations[name].subject, self.relations[name].object)
                if kind in ends and len(old):
                    pairs[name] = np.where([end == kind for end in ends], rows.searchsorted(old), old)
        return moment._replace(sample=Sample(tables, pairs))


def spread(rows: Rows, most: int) -> Rows:
    """Return at most so many of some rows, the same ones every time."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
