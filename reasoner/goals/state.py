"""Reading terms and conditions off what a match shows."""

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Condition, Relation, Term
from reasoner.game import Match
from reasoner.goals.operators import Levels, holds
from reasoner.sample import Entity, Sample


class StateView:
    """A match's latest sample, taken when first needed."""

    def __init__(self, match: Match) -> None:
        self.match = match
        domain = match.domain
        entities = dict.fromkeys(term.entity for term in domain.quantities + domain.propositions)
        self.columns = {term: column for entity in entities for column, term in enumerate(domain.terms_of(entity))}
        self._sample: Sample | None = None
        self._rows: dict[str, dict[int, int]] = {}

    def forget(self) -> None:
        """Drop the sample, because the match has moved on."""
        self._sample, self._rows = None, {}

    @property
    def sample(self) -> Sample:
        if self._sample is None:
            self._sample = self.match.sample()
        return self._sample

    def count(self, entity: str) -> int:
        """Return how many entities of a type are visible."""
        table = self.sample.tables.get(entity)
        return 0 if table is None else len(table.ids)

    def column(self, term: Term) -> NDArray[np.float32]:
        """Return a term's value for every entity of its type."""
        if term not in self.columns or not self.count(term.entity):
            return np.zeros(0, np.float32)
        return self.sample.tables[term.entity].values[:, self.columns[term]]

    def by_subject(self, relation: Relation) -> dict[Entity, list[Entity]]:
        """Return the objects of a relation, by each subject that has any."""
        found: dict[Entity, list[Entity]] = {}
        if len(pairs := np.asarray(self.sample.relations.get(relation.name, ()), int).reshape(-1, 2)):
            subjects, objects = (self.sample.tables[entity].ids for entity in (relation.subject, relation.object))
            for one, other in zip(subjects[pairs[:, 0]].tolist(), objects[pairs[:, 1]].tolist(), strict=True):
                found.setdefault(Entity(relation.subject, one), []).append(Entity(relation.object, other))
        return found

    def means(self) -> dict[Term, float]:
        """Return each term's mean over the visible entities of its type, where there are any."""
        means = {
            entity: table.values.mean(axis=0).tolist() for entity, table in self.sample.tables.items() if len(table.ids)
        }
        return {term: means[term.entity][column] for term, column in self.columns.items() if term.entity in means}

    def value(self, term: Term, *entities: Entity) -> float | None:
        """Return a term's value for the given entity of its type, or for the only one there is; else None."""
        if term not in self.columns:
            return None
        for entity in entities:
            if entity.type == term.entity:
                if self.row(entity) is None:  # it may be newer than the sample
                    self.forget()
                row = self.row(entity)
                break
        else:
            row = 0 if self.count(term.entity) == 1 else None
        return None if row is None else self.sample.tables[term.entity].values.item(row, self.columns[term])

    def mine(self, term: Term) -> float | None:
        """Return the value of one of the player's own terms; None for any other."""
        return self.value(term) if term.entity == self.match.domain.me else None

    def seen_by(self, actor: Entity) -> Levels:
        """Return a reader of an actor's terms, the player's, and those of the one entity of a type that it is tied to.

        So a condition on cities holds for a unit where it holds for the city that supports it.
        """

        def level(term: Term) -> float | None:
            if term.entity in (actor.type, self.match.domain.me):
                return self.value(term, actor)
            tied = (others for others in self.related(actor, term.entity) if len(others) == 1)
            return self.value(term, *next(tied, ()))

        return level

    def related(self, entity: Entity, other: str) -> list[list[Entity]]:
        """Return, for each relation that joins an entity's type with another, the entities that it has there."""
        found, row = [], self.row(entity)
        for relation in self.match.domain.relations if row is not None else ():
            ends = relation.subject, relation.object
            if {*ends} == {entity.type, other} and len(pairs := self.sample.relations.get(relation.name, ())):
                side = ends.index(entity.type)
                rows = np.asarray(pairs)[np.asarray(pairs)[:, side] == row, 1 - side]
                found.append([Entity(other, id) for id in self.sample.tables[other].ids[rows].tolist()])
        return found

    def fails(self, condition: Condition, *entities: Entity) -> bool:
        """Tell whether a condition is seen not to hold."""
        return holds(condition, lambda term: self.value(term, *entities)) is False

    def row(self, entity: Entity) -> int | None:
        """Return an entity's row in its table, if it is visible."""
        if entity.type not in self._rows:
            ids = self.sample.tables[entity.type].ids.tolist() if self.count(entity.type) else []
            self._rows[entity.type] = dict(zip(ids, range(len(ids)), strict=True))
        return self._rows[entity.type].get(entity.id)
