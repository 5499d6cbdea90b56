"""The candidate causes of an entity's quantities: its own terms, those of related entities, and their products."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from reasoner.domain import Term
from reasoner.learning.fitting import Candidates
from reasoner.learning.observations import Mask, Observations, Panel, Rows, Values

FEW_PROPOSITIONS = 16  # with no more than this, each is a candidate; otherwise only those without an argument
FEW_QUANTITIES = 12  # with no more than this, every product of two is a candidate; otherwise only those with a share


class Factor(NamedTuple):
    """A value that an entity has or sees."""

    terms: tuple[Term, ...]  # one; or the propositions of one predicate, of which the true ones are counted
    relation: str = ""
    summed: bool = False  # over the relation's objects; otherwise it is the subject's

    def __str__(self) -> str:
        first = self.terms[0]
        name = str(first) if len(self.terms) == 1 else f"number that {first.entity} {first.predicate}"
        return f"sum of {name} ({self.relation})" if self.summed else name


Feature = tuple[Factor, ...]  # a product


def flags(data: Observations, panel: Panel) -> list[Term]:
    """Return the varying propositions that are worth trying one by one."""
    varying = [term for term in panel.varying if term in data.propositions]
    few = len(data.propositions.intersection(panel.terms)) <= FEW_PROPOSITIONS
    return [term for term in varying if few or not term.argument]


class Features:
    """The candidates for one entity type."""

    def __init__(self, data: Observations, panel: Panel, shares: Mapping[Term, float]) -> None:
        """`shares` are the quantities that are shares of a fixed total, each with that total."""
        self.panel = panel
        found = dict(_factors(data, panel))
        self.factors = {factor: values for factor, values in found.items() if len(values) and np.ptp(values) > 0}
        plain = [f for f in self.factors if f.terms[0] not in data.propositions and not f.summed]
        own = [factor for factor in plain if not factor.relation and factor.terms[0] not in shares]
        pairs = product(own, (factor for factor in plain if factor.terms[0] in shares))
        products = combinations(plain, 2) if len(plain) <= FEW_QUANTITIES else pairs
        self.all: list[Feature] = [*((factor,) for factor in self.factors), *products]
        self.terms = [{term for factor in feature for term in factor.terms} for feature in self.all]
        self.summed = np.array([feature[0].summed for feature in self.all], dtype=np.bool_)
        self.single = np.array([len(feature) == 1 for feature in self.all], dtype=np.bool_)
        self.foreign = np.array([any(factor.relation for factor in feature) for feature in self.all], dtype=np.bool_)
        self.inherited = self.foreign & ~self.summed
        self.plain = self.single & ~self.foreign
        switches = ~self.without(data.propositions)
        self.price = (
            1 + 0.1 * self.foreign + 0.1 * ~self.single + 2 * switches
        )  # of naming one, relative to the plainest
        totals = ([shares.get(factor.terms[0], 0) for factor in feature] for feature in self.all)
        # For a product with a share, such as trade × tax rate: the total that the shares make. Otherwise 0.
        self.whole = np.array([max(each) * (len(each) == 2) * (min(each) == 0) for each in totals], dtype=np.float64)
        self._table = np.array(list(self.factors.values()), dtype=np.float32).reshape(len(self.factors), len(panel))
        index = {factor: number for number, factor in enumerate(self.factors)}
        self._pairs = np.array([[index[f] for f in pair] for pair in self.all if len(pair) == 2], np.intp).reshape(
            -1, 2
        )

    def at(self, rows: Rows) -> Values:
        """Return the values by feature, then by row."""
        singles = self._table.take(rows, axis=1)
        return np.concatenate([singles, singles[self._pairs[:, 0]] * singles[self._pairs[:, 1]]])

    def candidates(self, values: Values, allowed: Mask, bits: Values | float, first: Mask | bool = False) -> Candidates:
        """Return the allowed features for a search, at so many bits for the plainest."""
        return Candidates(values, np.where(allowed & (self.whole == 0), bits * self.price, np.inf), self.plain | first)

    def without(self, terms: Set[Term]) -> Mask:
        """Return which features involve none of some terms."""
        return np.array([own.isdisjoint(terms) for own in self.terms], dtype=np.bool_)

    def formula(self, support: Sequence[int], weights: Sequence[float], constant: float = 0.0) -> str:
        """Return a weighted sum of features in words."""
        parts = [
            f"{'−' if weight < 0 else '+'} {f'{abs(weight):.3g} × ' if abs(weight) != 1 else ''}"
            + " × ".join(map(str, self.all[index]))
            for index, weight in sorted(zip(support, weights, strict=True), key=lambda pair: pair[1] < 0)
        ]
        offset = [f"{'−' if constant < 0 else '+'} {abs(constant):.3g}"] if abs(constant) > 0.45 else []
        return " ".join(parts + offset).removeprefix("+ ")


def _factors(data: Observations, panel: Panel) -> Iterator[tuple[Factor, Values]]:
    for term in (*data.quantities(panel), *flags(data, panel)):
        yield Factor((term,)), panel[term]
    for terms in families(data, panel) if panel.entity in data.actors else ():
        yield Factor(terms), panel.values[:, [panel.column[term] for term in terms]].sum(axis=1)
    for relation in data.domain.relations:
        if relation.subject == panel.entity:
            objects = data.panels[relation.object]
            for term in objects.terms:
                if term not in data.propositions:
                    yield Factor((term,), relation.name, True), data.summed(relation, objects[term])
        elif relation.object == panel.entity and _has_one_subject(data, relation.name, panel):
            subjects = data.panels[relation.subject]
            for term in data.quantities(subjects):
                yield Factor((term,), relation.name), data.inherited(relation, subjects[term])


def _has_one_subject(data: Observations, relation: str, panel: Panel) -> bool:
    return bool((np.bincount(data.pairs[relation][:, 1], minlength=len(panel)) == 1).all())


def families(data: Observations, panel: Panel) -> list[tuple[Term, ...]]:
    """Return the groups of propositions that differ only in their argument."""
    groups: dict[str, list[Term]] = {}
    for term in panel.terms:
        if term.argument and term in data.propositions:
            groups.setdefault(term.predicate, []).append(term)
    return [tuple(terms) for terms in groups.values() if len(terms) > 1]
