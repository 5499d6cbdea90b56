"""A planning task, as a game hands it over."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reasoner.domain import Term
from reasoner.search.planning import tables
from reasoner.search.planning.formulas import Formulas
from reasoner.search.planning.model import applicable, apply, derive
from reasoner.search.planning.tables import Floats, Ints, Logic, Operators, Rows, State


@dataclass
class Task:
    formulas: Formulas
    operators: Operators
    goals: list[int]  # conditions
    metric: int  # the slot whose rise is the cost of a plan
    actions: Mapping[Term, Ints]  # the operators of each action type
    atoms: Mapping[Term, Rows]  # by proposition, then by entity: the atoms of which any makes it true
    variables: Mapping[Term, Rows]  # by quantity, then by entity: the variables that it is the sum of
    operator_name: Callable[[int], str]
    atom_name: Callable[[int], str]
    variable_name: Callable[[int], str]

    @cached_property
    def logic(self) -> Logic:
        return self.formulas.logic()

    @property
    def size(self) -> int:
        """The number of operators."""
        return len(self.operators.effects) - 1

    @cached_property
    def effect_owners(self) -> Ints:
        """The operator of each effect."""
        return Rows(self.operators.effects, tables.ints([])).owners()

    def derived(self, state: State) -> State:
        """Return a whole state from one of which only the atoms and variables count."""
        whole = self.formulas.widened(state)
        derive(self.logic, whole)
        return whole

    def after(self, state: State, operator: int) -> State | None:
        """Return the result of an operator, or None if it cannot be taken."""
        result = state.copy()
        return result if apply(self.logic, self.operators, operator, state, result) else None

    def states(self, state: State, plan: Iterable[int]) -> Iterator[State]:
        """Yield the state after each step of a plan, as far as it can be taken."""
        for operator in plan:
            if (following := self.after(state, operator)) is None:
                return
            yield (state := following)

    def applicable(self, state: State) -> Ints:
        found = np.empty(self.size, np.int32)
        found = found[: applicable(self.operators, state.truth, found)]
        is_defined = np.isfinite(state.values).all()
        return found if is_defined else found[[self.after(state, each) is not None for each in found.tolist()]]

    def costs(self, state: State) -> Floats:
        """Return by how much each operator would raise the metric in a state, were all its effects to take place."""
        weights = np.zeros(len(state.values))
        for slot, weight in self.formulas.linear(self.metric).terms:
            weights[list(self.formulas.variables_in(slot))] += weight
        updates = self.operators.updates
        rises = state.values[self.operators.amount] - self.operators.assigns * state.values[updates.items]
        parts = np.nan_to_num(rises * weights[updates.items])
        return np.bincount(self.effect_owners[updates.owners()], parts, self.size).astype(float)

    def words(self, condition: int) -> str:
        """Return a condition as text."""
        kind, parts = self.formulas.conditions[condition]
        if kind == tables.ATOM:
            return self.atom_name(condition)
        if kind == tables.NEGATION:
            return f"not {self.words(parts[0])}"
        if kind in (tables.ALL, tables.ANY):
            shown = [*map(self.words, parts[:4]), *["..."] * (len(parts) > 4)]
            joined = (" and " if kind == tables.ALL else " or ").join(shown)
            return f"({joined})" if parts else "true" if kind == tables.ALL else "what no action brings about"
        constant, terms = self.formulas.linear(parts[0])
        sign = 1 if any(weight > 0 for _, weight in terms) else -1
        relation = "<>"[sign > 0] + "=" * (kind == tables.AT_LEAST_ZERO)
        return f"{self._sum((slot, sign * weight) for slot, weight in terms)} {relation} {-sign * constant + 0:g}"

    def _sum(self, terms: Iterable[tuple[int, float]]) -> str:
        ordered = sorted(terms, key=lambda term: term[1] < 0)
        parts = (f"{'+-'[by < 0]} {f'{abs(by):g} × ' * (abs(by) != 1)}{self.slot_words(slot)}" for slot, by in ordered)
        return " ".join(parts).removeprefix("+ ")

    def slot_words(self, slot: int) -> str:
        kind, (constant, terms) = self.formulas.slots[slot]
        if kind == tables.VARIABLE:
            return self.variable_name(slot)
        if kind in (tables.PRODUCT, tables.QUOTIENT):
            return (" × " if kind == tables.PRODUCT else " / ").join(self.slot_words(each) for each, _ in terms)
        return f"({self._sum(terms)}{f' {constant:+g}' * bool(constant)})" if terms else f"{constant:g}"
