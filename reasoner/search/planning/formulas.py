"""Building the slots and conditions of a task. Equal formulas get one number, and constants are folded."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from reasoner.search.planning import tables
from reasoner.search.planning.tables import Logic, Rows, State, ints

TRUE, FALSE = -1, -2  # in place of a condition


class Linear(NamedTuple):
    """A constant plus a weighted sum of slots, none of which is itself a sum."""

    constant: float = 0.0
    terms: tuple[tuple[int, float], ...] = ()

    def plus(self, other: "Linear", factor: float = 1.0) -> "Linear":
        terms = dict(self.terms)
        for slot, weight in other.terms:
            terms[slot] = terms.get(slot, 0.0) + factor * weight
        kept = sorted(term for term in terms.items() if abs(term[1]) > 1e-12)
        return Linear(self.constant + factor * other.constant, tuple(kept))


ZERO, UNDEFINED = Linear(), Linear(math.nan)


class Formulas:
    def __init__(self, atoms: int) -> None:
        self.atoms = atoms
        self.slots: list[tuple[int, Linear]] = []  # each kind with its operands; a variable has its first value
        self.conditions: list[tuple[int, tuple[int, ...]]] = [(tables.ATOM, ())] * atoms
        self._numbers: dict[object, int] = {}

    def copy(self) -> "Formulas":
        """Return formulas that can be added to, with the same numbers for those made so far."""
        other = Formulas(self.atoms)
        other.slots, other.conditions, other._numbers = [*self.slots], [*self.conditions], dict(self._numbers)
        return other

    def variable(self, first_value: float) -> int:
        self.slots.append((tables.VARIABLE, Linear(first_value)))
        return len(self.slots) - 1

    def slot(self, value: Linear) -> int:
        if len(value.terms) == 1 and not value.constant and value.terms[0][1] == 1:
            return value.terms[0][0]
        return self._slot(tables.SUM if value.terms else tables.CONSTANT, value)

    def linear(self, slot: int) -> Linear:
        kind, value = self.slots[slot]
        return value if kind in (tables.SUM, tables.CONSTANT) else Linear(0.0, ((slot, 1.0),))

    def product(self, left: Linear, right: Linear) -> Linear:
        if not (left.terms and right.terms):
            return ZERO.plus(left, right.constant) if left.terms else ZERO.plus(right, left.constant)
        return self._binary(tables.PRODUCT, left, right)

    def quotient(self, left: Linear, right: Linear) -> Linear:
        if not right.terms:
            return ZERO.plus(left, 1 / right.constant) if right.constant else UNDEFINED
        return self._binary(tables.QUOTIENT, left, right)

    def substituted(self, value: Linear, by: Mapping[int, Linear]) -> Linear:
        """Return a value with other values in place of some variables."""
        result = Linear(value.constant)
        for slot, weight in value.terms:
            kind, operands = self.slots[slot]
            if kind == tables.VARIABLE:
                part = by.get(slot) or self.linear(slot)
            else:
                left, right = (self.substituted(self.linear(each), by) for each, _ in operands.terms)
                part = self.product(left, right) if kind == tables.PRODUCT else self.quotient(left, right)
            result = result.plus(part, weight)
        return result

    def variables_in(self, slot: int) -> set[int]:
        kind, operands = self.slots[slot]
        if kind == tables.VARIABLE:
            return {slot}
        return {variable for each, _ in operands.terms for variable in self.variables_in(each)}

    def comparison(self, value: Linear, is_strict: bool = False) -> int:
        """Return the condition that a value is at least 0, or above it. Nothing is true of an undefined value."""
        if not value.terms or math.isnan(value.constant):
            return TRUE if value.constant > (tables.TOLERANCE if is_strict else -tables.TOLERANCE) else FALSE
        return self._condition(tables.ABOVE_ZERO if is_strict else tables.AT_LEAST_ZERO, (self.slot(value),))

    def compared(self, condition: int) -> int | None:
        """Return the slot that a condition compares with 0, if it is a comparison."""
        kind, parts = self.conditions[condition]
        return parts[0] if kind in (tables.AT_LEAST_ZERO, tables.ABOVE_ZERO) else None

    def negation(self, atom: int) -> int:
        return self._condition(tables.NEGATION, (atom,)) if atom >= 0 else TRUE + FALSE - atom

    def gate(self, parts: Iterable[int], is_any: bool = False) -> int:
        """Return the condition that all of some conditions hold, or any."""
        neutral, decisive = (FALSE, TRUE) if is_any else (TRUE, FALSE)
        kept = sorted(set(parts) - {neutral})
        if decisive in kept:
            return decisive
        if len(kept) < 2:
            return kept[0] if kept else neutral
        return self._condition(tables.ANY if is_any else tables.ALL, tuple(kept))

    def real(self, condition: int) -> int:
        """Return a condition of the tables, also for TRUE and FALSE."""
        return condition if condition >= 0 else self._condition(tables.ALL if condition == TRUE else tables.ANY, ())

    def is_false(self, conditions: Iterable[int]) -> bool:
        """Tell whether some real conditions include FALSE."""
        return any(self.conditions[each] == (tables.ANY, ()) for each in conditions)

    def logic(self) -> Logic:
        kinds, values = ints([kind for kind, _ in self.slots]), [value for _, value in self.slots]
        return Logic(
            self.atoms,
            ints(np.flatnonzero(kinds >= tables.SUM)),
            kinds,
            np.array([value.constant for value in values], float),
            Rows.of([[slot for slot, _ in value.terms] for value in values]),
            np.array([weight for value in values for _, weight in value.terms], float),
            ints([kind for kind, _ in self.conditions]),
            Rows.of([parts for _, parts in self.conditions]),
        )

    def widened(self, state: State) -> State:
        """Return a copy of a state of fewer formulas, with room for all. What is new has yet to be derived."""
        values = np.append(state.values, [value.constant for _, value in self.slots[len(state.values) :]])
        return State(np.append(state.truth, np.zeros(len(self.conditions) - len(state.truth), bool)), values)

    def _binary(self, kind: int, left: Linear, right: Linear) -> Linear:
        return self.linear(self._slot(kind, Linear(0.0, ((self.slot(left), 1.0), (self.slot(right), 1.0)))))

    def _slot(self, kind: int, operands: Linear) -> int:
        number = self._numbers.setdefault(("slot", kind, operands), len(self.slots))
        if number == len(self.slots):
            self.slots.append((kind, operands))
        return number

    def _condition(self, kind: int, parts: tuple[int, ...]) -> int:
        number = self._numbers.setdefault((kind, parts), len(self.conditions))
        if number == len(self.conditions):
            self.conditions.append((kind, parts))
        return number
