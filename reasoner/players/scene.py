"""Reading terms and conditions off what a match shows."""

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Condition, Term
from reasoner.game import Match
from reasoner.sample import Entity, Sample


class Scene:
    """A match's latest sample, taken when first needed."""

    def __init__(self, match: Match) -> None:
        self.match = match
        domain = match.domain
        entities = dict.fromkeys(term.entity for term in domain.quantities + domain.propositions)
        self.columns = {term: column for entity in entities for column, term in enumerate(domain.terms_of(entity))}
        self._sample: Sample | None = None

    def forget(self) -> None:
        """Drop the sample, because the match has moved on."""
        self._sample = None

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

    def value(self, term: Term, *entities: Entity) -> float | None:
        """Return a term's value for the given entity of its type, or for the only one there is; else None."""
        if term not in self.columns:
            return None
        for entity in entities:
            if entity.type == term.entity:
                row = self._row(entity)
                if row is None:  # it may be newer than the sample
                    self.forget()
                    row = self._row(entity)
                return None if row is None else float(self.column(term)[row])
        values = self.column(term)
        return float(values[0]) if len(values) == 1 else None

    def fails(self, condition: Condition, *entities: Entity) -> bool:
        """Tell whether a condition is seen not to hold."""
        values = [self.value(term, *entities) for term in condition.terms]
        met = any(value is not None and value >= condition.least for value in values)
        return met if condition.negated else not met and None not in values

    def _row(self, entity: Entity) -> int | None:
        if not self.count(entity.type):
            return None
        ids = self.sample.tables[entity.type].ids
        row = int(ids.searchsorted(entity.id))
        return row if row < len(ids) and ids[row] == entity.id else None
