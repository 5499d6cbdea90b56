"""A planning task as arrays.

Numbers live in *slots*: variables, constants, and sums, products and quotients of earlier slots. Truth lives in
*conditions*: the atoms first, then negations, comparisons of a slot with 0, and gates over earlier conditions.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

VARIABLE, CONSTANT, SUM, PRODUCT, QUOTIENT = range(5)  # the kinds of slot
ATOM, NEGATION, AT_LEAST_ZERO, ABOVE_ZERO, ALL, ANY = range(6)  # the kinds of condition
NONE = -1
TOLERANCE = 1e-9  # so that 0.1 + 0.2 is at most 0.3, as in exact arithmetic


def ints(values: ArrayLike) -> Ints:
    return np.ascontiguousarray(values, np.int32)


class Rows(NamedTuple):
    """Lists of numbers, end to end."""

    start: Ints  # by row, and one more: where its items begin
    items: Ints

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Rows":
        return cls(ints(np.cumsum([0, *map(len, lists)])), ints(list(chain.from_iterable(lists))))

    @classmethod
    def paired(cls, rows: NDArray[Any], items: NDArray[Any], count: int) -> "Rows":
        """Return `count` rows, with each item in the row that stands at the same place in `rows`."""
        sizes = np.bincount(rows, minlength=count)
        return cls(ints(np.append(0, np.cumsum(sizes))), ints(items[np.argsort(rows, kind="stable")]))

    def row(self, number: int) -> list[int]:
        found: list[int] = self.items[self.start[number] : self.start[number + 1]].tolist()
        return found

    def owners(self) -> Ints:
        """Return the row of each item."""
        return ints(np.repeat(np.arange(len(self.start) - 1), np.diff(self.start)))

    def gather(self, rows: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
        """Return the items of some rows, after the place in `rows` that each is from."""
        places, positions = spans(self.start[rows], self.start[rows + 1])
        return places, self.items[positions]


def spans(first: NDArray[Any], end: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the numbers of many ranges, after the index of the range that each is from.

    >>> [each.tolist() for each in spans(np.array([5, 0]), np.array([7, 1]))]
    [[0, 0, 1], [5, 6, 0]]
    """
    sizes = end - first
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (first - np.cumsum(sizes) + sizes)[owners]


class State(NamedTuple):
    truth: Flags  # by condition
    values: Floats  # by slot; not a number while it is undefined

    def copy(self) -> "State":
        return State(self.truth.copy(), self.values.copy())


class Logic(NamedTuple):
    """How all of a state follows from its atoms and variables."""

    atoms: int
    computed: Ints  # the slots that are neither variable nor constant, ascending
    slot_kind: Ints
    offset: Floats  # by slot: the constant part of a sum
    operands: Rows  # by slot
    factor: Floats  # by operand
    condition_kind: Ints
    parts: Rows  # by condition: the conditions of a negation or gate, or the slot of a comparison


class Operators(NamedTuple):
    """Ground actions. Each has several effects, and an effect takes place if its own conditions held beforehand."""

    needs: Rows  # by operator: conditions
    effects: Ints  # by operator, and one more: its first effect
    when: Rows  # by effect: conditions
    adds: Rows  # by effect: atoms
    deletes: Rows
    updates: Rows  # by effect: variables
    amount: Ints  # by update: a slot
    assigns: Flags  # by update: the amount replaces the variable, and is not added to it
