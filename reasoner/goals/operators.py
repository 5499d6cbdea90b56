"""Conditions and operators, as every regression and every test of a state reads them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reasoner.domain import Condition, Influence, Term

Levels = Callable[[Any], float | None]
"""Reads a state: a term's value (1 for a true proposition), or None where it cannot be told."""


def unknown(term: Term) -> None:
    """The `Levels` of no state in particular."""


def holds(condition: Condition, levels: Levels) -> bool | None:
    """Tell whether a condition holds, or return None if that depends on a term that cannot be read.

    >>> wood = Term("me", "wood")
    >>> holds(Condition((wood,), 2), {wood: 3}.get), holds(Condition((wood,), 2), unknown)
    (True, None)
    """
    values = [levels(term) for term in condition.terms]
    if any(value is not None and value >= condition.least for value in values):
        return not condition.negated
    return None if None in values else condition.negated


class Need(NamedTuple):
    """A bound on a weighted sum of variables. A variable is a term, or whatever a search numbers its terms by."""

    summands: tuple[tuple[Any, float], ...]  # each variable, with its factor
    sign: int  # +1: at least `bound`; -1: at most
    bound: float

    @classmethod
    def of(cls, condition: Condition, variables: Callable[[Term], Iterable[Hashable]] = lambda term: (term,)) -> "Need":
        """Return a condition on whole numbers as a need. `variables` gives those that sum to a term."""
        summands = tuple((variable, 1.0) for term in condition.terms for variable in variables(term))
        return cls(summands, -1, condition.least - 1) if condition.negated else cls(summands, 1, condition.least)

    @property
    def variables(self) -> list[Any]:
        return [variable for variable, _ in self.summands]

    def gap(self, levels: Levels) -> float:
        """Return how far a state is from meeting the need; 0 if it does."""
        total = sum(factor * (levels(variable) or 0.0) for variable, factor in self.summands)
        return max(0.0, self.sign * (self.bound - total))


@dataclass(eq=False)
class Operator:
    """All that one cause does under the same conditions. The cause is an action, a contact or a process."""

    cause: Term
    needs: list[Need]
    effects: dict[Any, float] = field(default_factory=dict)  # by variable
    cost: float = 1.0  # of one use

    def toward(self, need: Need) -> float:
        """Return how much one use brings a need nearer. Of several variables that it can lower, it lowers only one."""
        changes = [self.effects[variable] * factor for variable, factor in need.summands if variable in self.effects]
        fall = min(changes, default=0.0)
        return need.sign * (min(fall, 0.0) + sum(change for change in changes if change > 0))


def operators_of(
    influences: Iterable[Influence], variables: Callable[[Term], Iterable[Hashable]] = lambda term: (term,)
) -> list[Operator]:
    """Group influences by cause and conditions. Effects and conditions that are no one variable are left out."""
    found: dict[tuple[Term, tuple[Condition, ...]], Operator] = {}
    for influence in influences:
        if len(changed := list(variables(influence.effect))) == 1:
            if (key := (influence.cause, influence.conditions)) not in found:
                needs = (Need.of(condition, variables) for condition in influence.conditions)
                found[key] = Operator(influence.cause, [need for need in needs if need.summands])
            found[key].effects[changed[0]] = influence.sign * influence.magnitude
    return list(found.values())
