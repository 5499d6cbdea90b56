"""The delete relaxation of a task, as rules that make conditions true and never false.

A comparison is reached by repeating an effect that moves it the right way (Scala, Haslum and Thiébaux, "Heuristics for
Numeric Planning via Subgoaling", 2016). Where the size of that move depends on the state, that it be positive is one
more need of the rule.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from reasoner.search.planning.formulas import TRUE, Formulas, Linear
from reasoner.search.planning.tables import ALL, ANY, NEGATION, NONE, Flags, Ints, Operators, Rows, ints

NESTED_RATES = 2  # how often the need that a rate be positive may bring in another such need
MOST_IMPLIED = 600  # comparisons that are added to the goals

Change = tuple[tuple[int, int, bool], ...]  # an effect's updates: the variable, the amount, whether it is assigned


class Relaxation(NamedTuple):
    operator: Ints  # by rule; NONE for the rule of a gate
    needs: Rows  # by rule: conditions
    need_count: Ints  # by rule
    free: Ints  # the rules that need nothing
    triggers: Rows  # by condition: the rules that need it
    gives: Rows  # by rule: the conditions that one use makes true
    helps: Rows  # by rule: the comparisons that it moves toward being true
    rate: Ints  # by item of `helps`: the slot that says by how much
    drains: Rows  # by operator: the comparisons that it needs and uses up
    achievers: Rows  # by condition: the operators that give or help it
    watchers: Rows  # by condition, then for none: the operators to test when it holds. Each is in one row
    goals: Ints
    is_goal: Flags  # by condition
    kept: Ints  # the variables that a condition depends on. States that differ only in others count as one


def relax(formulas: Formulas, operators: Operators, goals: list[int], usable: Flags) -> Relaxation:
    """Return the rules of the usable operators. This adds to `formulas`."""
    goals = list(dict.fromkeys([*goals, *_implied(formulas, goals)]))
    owner = Rows(operators.effects, ints([])).owners()
    effects = np.flatnonzero(usable[owner])
    rule_of = np.full(len(owner), NONE)
    rule_of[effects] = np.arange(len(effects))
    changes = _changes(operators, rule_of)
    kept = _read_variables(formulas, changes)

    extra: dict[tuple[int, int], int] = {}  # by effect and further need: its rule
    helps = []
    for comparison, ways in _helpers(formulas, changes):
        for effect, rate, need in ways:
            rule = rule_of[effect] if need == TRUE else extra.setdefault((effect, need), len(effects) + len(extra))
            helps.append((rule, comparison, rate))
    helping, helped, rates = ints(helps).reshape(-1, 3).T
    extra_effects, extra_needs = ints(list(extra)).reshape(-1, 2).T
    sources = ints(np.append(effects, extra_effects))

    count = len(formulas.conditions)
    negation = np.full(count, NONE)
    gates: list[tuple[int, tuple[int, ...]]] = []
    for condition, (kind, parts) in enumerate(formulas.conditions[formulas.atoms :], formulas.atoms):
        if kind == NEGATION:
            negation[parts[0]] = condition
        gates += [(condition, parts)] if kind == ALL else [(condition, (part,)) for part in parts if kind == ANY]
    gate_needs, rules = Rows.of([parts for _, parts in gates]), len(sources) + len(gates)
    operator = ints(np.append(owner[sources], [NONE] * len(gates)))
    needs = _joined(
        rules,
        operators.needs.gather(owner[sources]),
        operators.when.gather(sources),
        (len(effects) + np.arange(len(extra)), extra_needs),
        (len(sources) + gate_needs.owners(), gate_needs.items),
    )
    deleting, deleted = operators.deletes.gather(effects)
    gives = _joined(
        rules,
        operators.adds.gather(effects),
        (deleting, negation[deleted]),
        (len(sources) + np.arange(len(gates)), ints([gate for gate, _ in gates])),
    )
    is_goal = np.zeros(count, bool)
    is_goal[goals] = True
    return Relaxation(
        operator,
        needs,
        ints(np.diff(needs.start)),
        ints(np.flatnonzero(np.diff(needs.start) == 0)),
        Rows.paired(needs.items, needs.owners(), count),
        gives,
        Rows.paired(helping, helped, rules),
        Rows.paired(helping, rates, rules).items,
        _drains(formulas, operators, changes, owner),
        _joined(count, (gives.items, operator[gives.owners()]), (helped, operator[helping])),
        _watchers(operators.needs, usable, count),
        ints(goals),
        is_goal,
        ints(sorted(kept)),
    )


def _joined(count: int, *pairs: tuple[np.ndarray, np.ndarray]) -> Rows:
    rows, items = (np.concatenate(each).astype(np.int32) for each in zip(*pairs, strict=True))
    return Rows.paired(rows[items != NONE], items[items != NONE], count)


def _drains(formulas: Formulas, operators: Operators, changes: dict[Change, list[int]], owner: Ints) -> Rows:
    compared = [formulas.compared(each) for each in range(len(formulas.conditions))]
    tests = np.zeros(len(operators.effects), bool)
    tests[operators.needs.owners()[np.array([each is not None for each in compared], bool)[operators.needs.items]]] = (
        True
    )
    pairs = []
    for change, effects in changes.items():
        falls = {variable: formulas.linear(amount) for variable, amount, assigns in change if not assigns}
        for operator in owner[effects][tests[owner[effects]]].tolist():
            for need in (each for each in operators.needs.row(operator) if compared[each] is not None):
                terms = formulas.linear(compared[need] or 0).terms
                if sum(weight * falls[slot].constant for slot, weight in terms if slot in falls) < 0:
                    pairs.append((operator, need))
    users, needs = ints(pairs).reshape(-1, 2).T
    return Rows.paired(users, needs, len(operators.effects) - 1)


def _watchers(needs: Rows, usable: Flags, conditions: int) -> Rows:
    """Give each operator to the one of its needs that the fewest share."""
    order = np.argsort(-np.bincount(needs.items, minlength=conditions)[needs.items], kind="stable")
    watched = np.full(len(usable), conditions)
    watched[needs.owners()[order]] = needs.items[order]
    return Rows.paired(watched[usable], np.flatnonzero(usable), conditions + 1)


def _implied(formulas: Formulas, conditions: list[int]) -> Iterator[int]:
    """Yield the sums of comparisons in which a variable cancels. A move that helps only one part fails the sum."""
    values = [formulas.linear(slot) for each in conditions if (slot := formulas.compared(each)) is not None]
    known, latest = dict.fromkeys(each.terms for each in values), values
    most = min(MOST_IMPLIED, 30_000 // max(len(values), 1))  # each is tried with every goal
    while latest and len(known) < most:
        sums, latest = ((one.plus(other), one, other) for one, other in product(latest, values)), []
        for total, one, other in sums:
            is_simpler = 0 < len(total.terms) <= max(len(one.terms), len(other.terms))
            cancels = len(total.terms) < len({slot for slot, _ in one.terms + other.terms})
            if is_simpler and cancels and total.terms not in known and len(known) < most:
                known[total.terms] = None
                latest.append(total)
                yield formulas.comparison(total)


def _changes(operators: Operators, rule_of: np.ndarray) -> dict[Change, list[int]]:
    """Return the usable effects that update variables, grouped by what they do."""
    updates = list(zip(*(each.tolist() for each in (operators.updates.items, *operators[-2:])), strict=True))
    start, changes = operators.updates.start.tolist(), defaultdict(list)
    for effect in np.flatnonzero((np.diff(start) > 0) & (rule_of != NONE)).tolist():
        changes[tuple(updates[start[effect] : start[effect + 1]])].append(effect)
    return changes


def _read_variables(formulas: Formulas, changes: dict[Change, list[int]]) -> set[int]:
    """Return the variables that bear on a comparison, or on whether an update is defined."""
    compared = {formulas.compared(each) for each in range(formulas.atoms, len(formulas.conditions))}
    read = {variable for slot in compared if slot is not None for variable in formulas.variables_in(slot)}
    updates = {update[:2] for change in changes for update in change}
    read |= {variable for variable, _ in updates if math.isnan(formulas.slots[variable][1].constant)}
    feeding = [(variable, formulas.variables_in(amount)) for variable, amount in updates]
    while more := {source for variable, sources in feeding if variable in read for source in sources} - read:
        read |= more
    return read


def _helpers(formulas: Formulas, changes: dict[Change, list[int]]) -> Iterator[tuple[int, list[tuple[int, int, int]]]]:
    """Yield each comparison with the effects that can help it, each with its rate and its further need."""
    touching = defaultdict(list)
    for change in changes:
        for variable, _, _ in change:
            touching[variable].append(change)
    known: dict[tuple[Linear, bool], list[tuple[int, int, int]]] = {}  # comparisons often differ only in a constant
    first = formulas.atoms
    for depth in range(NESTED_RATES + 1):
        comparisons, first = range(first, len(formulas.conditions)), len(formulas.conditions)
        for comparison in comparisons:
            if (slot := formulas.compared(comparison)) is None:
                continue
            value, variables = Linear(0.0, formulas.linear(slot).terms), sorted(formulas.variables_in(slot))
            if (key := (value, depth < NESTED_RATES)) not in known:
                is_defined = not any(math.isnan(formulas.slots[each][1].constant) for each in variables)
                known[key] = []
                for change in dict.fromkeys(change for each in variables for change in touching[each]):
                    rate = _rate(formulas, value, change)
                    if rate.terms or rate.constant > 0 or not is_defined:
                        need = formulas.comparison(rate, is_strict=True) if key[1] and is_defined else TRUE
                        known[key] += [(effect, formulas.slot(rate), need) for effect in changes[change]]
            yield comparison, known[key]


def _rate(formulas: Formulas, value: Linear, change: Change) -> Linear:
    """Return by how much one use of an effect raises a value."""
    after: dict[int, Linear] = {}
    for variable, amount, assigns in change:
        so_far = Linear() if assigns else after.get(variable) or formulas.linear(variable)
        after[variable] = so_far.plus(formulas.linear(amount))
    return formulas.substituted(value, after).plus(value, -1.0)
