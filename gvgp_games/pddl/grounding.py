"""A problem as the tables of a planning task. Each formula is instantiated for all of its bindings at once."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from gvgp_games.pddl.joins import MAX_ROWS, OWNER, UNBOUND, Bindings, Column, Relations, TooLarge
from gvgp_games.pddl.lifted import (
    STEPS,
    Arithmetic,
    Clause,
    Comparison,
    Expression,
    Fluent,
    Formula,
    Junction,
    Literal,
    Problem,
    Schema,
    conjuncts,
    fluents,
)
from gvgp_games.pddl.reader import DomainReader
from reasoner.search.planning.formulas import FALSE, TRUE, UNDEFINED, Formulas, Linear
from reasoner.search.planning.tables import Operators, Rows, State

Pairs = tuple[Column, Column]  # rows of some bindings, and a number for each


class Grounding:
    def __init__(self, reader: DomainReader, problem: Problem) -> None:
        self.reader, self.problem = reader, problem
        self.relations = relations = Relations(reader, problem)
        candidates = relations.saturate()
        self.predicates = [name for name in reader.predicates if name in reader.changing]
        starts = np.cumsum([0, *(len(relations.keys[name]) for name in self.predicates)]).tolist()
        self.first_atom = dict(zip(self.predicates, starts, strict=False))
        self.formulas = Formulas(starts[-1])
        self.variables: dict[tuple[str, ...], int] = {}  # by function and objects: its slot
        self._is_metric_length = any(each.name == STEPS for each, _ in fluents(problem.metric))
        try:
            self.bindings = [self._possible(*pair) for pair in zip(reader.schemas, candidates, strict=True)]
            self.first_operator = np.cumsum([0, *(each.size for each in self.bindings)]).tolist()
            self.operators = self._operators()
            self.goals = [(clause, self.conditions(clause.formula, {})) for clause in problem.goal]
        except TooLarge as error:
            raise relations.refusal("a quantifier", error) from None
        self.metric = self.formulas.slot(self._value(problem.metric, {}))
        holding = [np.isin(relations.keys[name], relations.initial[name]) for name in self.predicates]
        self.start = State(np.concatenate([np.zeros(0, bool), *holding]), np.zeros(0))

    def conditions(self, formula: Formula, objects: dict[str, str]) -> list[int]:
        """Return the conditions that must all hold for a formula to, with these objects for its variables."""
        bound = Bindings(1, {name: np.array([self.relations.numbers[each]]) for name, each in objects.items()})
        found = self._conjunction(formula, bound if objects else UNBOUND)[1].tolist()
        return [self.formulas.real(each) for each in dict.fromkeys(found)]

    def step(self, operator: int) -> tuple[int, list[str]]:
        """Return the number of an operator's schema, and its objects."""
        number = bisect_right(self.first_operator, operator) - 1
        columns, row = self.bindings[number].columns, operator - self.first_operator[number]
        return number, [self.relations.objects[columns[name][row]] for name in self.reader.schemas[number].parameters]

    def operators_like(self, number: int, objects: Sequence[str]) -> Column:
        """Return the operators of a schema whose first objects are these."""
        bound = self.bindings[number]
        fits = np.ones(bound.size, bool)
        for name, each in zip(self.reader.schemas[number].parameters, objects, strict=False):
            fits &= bound.columns[name] == self.relations.numbers[each]
        return self.first_operator[number] + np.flatnonzero(fits)

    def atom(self, atom: int) -> list[str]:
        """Return an atom's predicate and objects."""
        name = self.predicates[bisect_right(list(self.first_atom.values()), atom) - 1]
        row = self.relations.rows[name][atom - self.first_atom[name]]
        return [name, *(self.relations.objects[each] for each in row)]

    def _possible(self, schema: Schema, bound: Bindings) -> Bindings:
        """Drop the bindings whose precondition is false for good, or whose effect is undefined."""
        rows, conditions = self._conjunction(schema.precondition, bound)
        is_possible = np.ones(bound.size, bool)
        is_possible[rows[conditions == FALSE]] = False
        for effect in (each for each in schema.effects if not (each.variables or each.condition.parts)):
            for update in effect.updates:
                amounts = self._each(bound, [update.amount], lambda value: math.isnan(value.constant))
                is_possible &= amounts == 0
        return bound.only(np.flatnonzero(is_possible))

    def _operators(self) -> Operators:
        needs: list[Pairs] = []
        parts: dict[str, list[Pairs]] = {
            name: [] for name in ("when", "adds", "deletes", "updates", "amount", "assigns")
        }
        owners: list[Column] = [np.empty(0, np.int64)]
        effects = 0
        for schema, operators, first in zip(self.reader.schemas, self.bindings, self.first_operator, strict=False):
            rows, conditions = self._conjunction(schema.precondition, operators)
            needs.append((first + rows, conditions))
            for effect in schema.effects if operators.size else ():
                bound = self.relations.effect_bindings(operators, effect)
                rows, conditions = self._conjunction(effect.condition, bound)
                bound = bound.only(np.setdiff1d(np.arange(bound.size), rows[conditions == FALSE]))
                rows, conditions = self._conjunction(effect.condition, bound)
                numbers = effects + np.arange(bound.size)
                parts["when"].append((numbers[rows], conditions))
                for literal in effect.literals:
                    atoms = self._atoms(literal, bound)
                    parts["adds" if literal.is_positive else "deletes"].append((numbers[atoms >= 0], atoms[atoms >= 0]))
                for fluent, amount, assigns in effect.updates:
                    if fluent.name != STEPS or self._is_metric_length:
                        parts["updates"].append((numbers, self._each(bound, [fluent], self.formulas.slot)))
                        parts["amount"].append((numbers, self._each(bound, [amount], self.formulas.slot)))
                        parts["assigns"].append((numbers, np.full(bound.size, int(assigns))))
                owners.append(first + bound.columns[OWNER])
                if (effects := effects + bound.size) > MAX_ROWS:
                    raise TooLarge(effects)
        by_operator = Rows.paired(np.concatenate(owners), np.arange(effects), self.first_operator[-1])
        place = np.argsort(by_operator.items)
        table = {
            name: Rows.paired(place[rows], items, effects) for name in parts for rows, items in [_stacked(parts[name])]
        }
        return Operators(
            Rows.paired(*_stacked(needs), self.first_operator[-1]),
            by_operator.start,
            table["when"],
            table["adds"],
            table["deletes"],
            table["updates"],
            table["amount"].items,
            table["assigns"].items.astype(bool),
        )

    def _conjunction(self, formula: Formula, bound: Bindings) -> Pairs:
        """Return the conditions that each binding needs, leaving out those that are true for good."""
        rows, conditions = _stacked(list(self._parts(Junction(tuple(conjuncts(formula))), bound)))
        return rows[conditions != TRUE], conditions[conditions != TRUE]

    def _parts(self, junction: Junction, bound: Bindings) -> Iterator[Pairs]:
        """Yield the conditions that a junction joins, for each binding. One inside it of the same kind is merged."""
        rows = np.arange(bound.size)
        if junction.variables:
            start = Bindings(bound.size, bound.columns | {OWNER: rows})
            bound = self.relations.bind(start, junction.variables, _guard(junction))
            rows = bound.columns[OWNER]
        for part in junction.parts if bound.size else ():
            if isinstance(part, Junction) and part.is_any == junction.is_any:
                yield from ((rows[inner], conditions) for inner, conditions in self._parts(part, bound))
            else:
                yield rows, self._condition(part, bound)

    def _condition(self, formula: Formula, bound: Bindings) -> Column:
        if isinstance(formula, Comparison):
            sides = [formula.larger, formula.smaller]
            return self._each(bound, sides, lambda a, b: self.formulas.comparison(a.plus(b, -1.0), formula.is_strict))
        if isinstance(formula, Junction):
            parts = Rows.paired(*_stacked(list(self._parts(formula, bound))), bound.size)
            items, start = parts.items.tolist(), parts.start.tolist()
            gates = (
                self.formulas.gate(items[start[row] : start[row + 1]], formula.is_any) for row in range(bound.size)
            )
            return np.fromiter(gates, np.int64, bound.size)
        atoms = self._atoms(formula, bound)
        if formula.is_positive:
            return atoms
        distinct, places = np.unique(atoms, return_inverse=True)
        return np.array([self.formulas.negation(atom) for atom in distinct.tolist()], np.int64)[places]

    def _atoms(self, literal: Literal, bound: Bindings) -> Column:
        rows = self.relations.find(literal, bound)
        return np.where(
            rows < 0, FALSE, self.first_atom[literal.name] + rows if literal.name in self.first_atom else TRUE
        )

    def _each(self, bound: Bindings, expressions: list[Expression], then: Callable[..., Any]) -> Column:
        """Return `then` of some expressions' values for each binding, working out each distinct case once."""
        named = (name for each in expressions for fluent, _ in fluents(each) for name in fluent.arguments)
        names = [name for name in dict.fromkeys(named) if name in bound.columns]
        key = self.relations.key([bound.columns[name] for name in names], bound.size)
        _, firsts, places = np.unique(key, return_index=True, return_inverse=True)
        cases = ({name: self.relations.objects[bound.columns[name][row]] for name in names} for row in firsts.tolist())
        return np.array([then(*(self._value(each, case) for each in expressions)) for case in cases], np.int64)[places]

    def _value(self, expression: Expression, objects: dict[str, str]) -> Linear:
        if isinstance(expression, Fluent):
            key = (expression.name, *(objects.get(each, each) for each in expression.arguments))
            first = self.problem.values.get(key, 0.0 if expression.name in (STEPS, "total-cost") else math.nan)
            if expression.name not in self.reader.updated:
                return UNDEFINED if math.isnan(first) else Linear(first)
            if key not in self.variables:
                self.variables[key] = self.formulas.variable(first)
            return self.formulas.linear(self.variables[key])
        if not isinstance(expression, Arithmetic):
            return Linear(expression)
        operands = [self._value(each, objects) for each in expression.operands]
        if expression.operator in "*/":
            return reduce(self.formulas.product if expression.operator == "*" else self.formulas.quotient, operands)
        return reduce(lambda a, b: a.plus(b, 1.0 if expression.operator == "+" else -1.0), operands)


def filled(clause: Clause, objects: dict[str, str]) -> str:
    """Return a clause's text with objects in place of its variables."""
    return re.sub(r"\?[^\s()]+", lambda found: objects.get(found[0], found[0]), clause.text)


def _guard(quantified: Junction) -> Formula:
    """Return atoms without which a binding cannot matter: those that `exists` needs, or that `forall` supposes."""
    body = quantified.parts[0]
    if quantified.is_any:
        return body
    parts = body.parts if isinstance(body, Junction) and body.is_any and not body.variables else ()
    return Junction(
        tuple(each._replace(is_positive=not each.is_positive) for each in parts if isinstance(each, Literal))
    )


def _stacked(pairs: list[Pairs]) -> Pairs:
    empty = np.empty(0, np.int64)
    return np.concatenate([empty, *(rows for rows, _ in pairs)]), np.concatenate([empty, *(each for _, each in pairs)])
