"""The additive cost of every condition, and the relaxed plan of FF (Hoffmann and Nebel, 2001) with repetitions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inlined, inner, kernel
from reasoner.search.integers import wide
from reasoner.search.planning.heap import Heap, pop, push
from reasoner.search.planning.relaxation import Relaxation
from reasoner.search.planning.tables import ABOVE_ZERO, ALL, AT_LEAST_ZERO, NONE, TOLERANCE, Flags, Ints, Logic, State

UNREACHED = 2**30
MOST_REPEATS = 100_000
UNKNOWN_REPEATS = 3  # for an effect that does not help in this state, though it may in another


class Estimate(NamedTuple):
    """The working of the latest estimate."""

    cost: Ints  # by condition
    supporter: Ints  # by condition: the rule that reaches it most cheaply
    repeats: Ints  # by condition: how often that rule is used
    is_needed: Flags  # by condition: the relaxed plan makes it true
    demand: Ints  # by needed condition, after `order_plan`: how often the relaxed plan uses it up
    waiting: Ints  # by rule: how many of its needs are not reached
    spent: Ints  # by rule: the cost of those that are
    heap: Heap
    agenda: Ints  # the needed conditions
    plan: Ints  # the relaxed plan's operators
    uses: Ints  # by operator: how often the relaxed plan takes it
    purpose: Ints  # by operator of the relaxed plan: the condition that it is there for
    counts: NDArray[np.int64]  # see below

    @classmethod
    def blank(cls, rules: Relaxation, operators: int) -> "Estimate":
        conditions, count = len(rules.is_goal), len(rules.operator)
        return cls(
            cost=np.zeros(conditions, np.int32),
            supporter=np.zeros(conditions, np.int32),
            repeats=np.zeros(conditions, np.int32),
            is_needed=np.zeros(conditions, bool),
            demand=np.zeros(conditions, np.int32),
            waiting=np.zeros(count, np.int32),
            spent=np.zeros(count, np.int32),
            heap=np.zeros(len(rules.gives.items) + len(rules.helps.items) + 2, np.int64),
            agenda=np.zeros(conditions, np.int32),
            plan=np.zeros(operators, np.int32),
            uses=np.zeros(operators, np.int32),
            purpose=np.zeros(operators, np.int32),
            counts=np.zeros(3, np.int64),
        )


PLAN_LENGTH, NEEDED, WORK = range(3)  # in `counts`. Work is counted in steps of inner loops, as a clock that repeats


@inlined
def _offer(estimate: Estimate, condition: int, cost: int, rule: int, repeats: int) -> None:
    cost = min(cost, UNREACHED - 1)
    if cost < estimate.cost[condition]:
        estimate.cost[condition], estimate.supporter[condition], estimate.repeats[condition] = cost, rule, repeats
        push(estimate.heap, (wide(cost) << 32) | condition)
        estimate.counts[WORK] += 12


@inlined
def _repeats(logic: Logic, state: State, comparison: int, rate: float) -> int:
    gap = -state.values[logic.parts.items[logic.parts.start[comparison]]]
    if not (rate > TOLERANCE and gap > -1):
        return UNKNOWN_REPEATS
    slack = 1e-7 if logic.condition_kind[comparison] == ABOVE_ZERO else -1e-7
    return int(max(1.0, min(np.ceil(gap / rate + slack), MOST_REPEATS)))


@inlined
def _fire(logic: Logic, rules: Relaxation, weight: Ints, state: State, estimate: Estimate, rule: int) -> None:
    operator, spent = rules.operator[rule], wide(estimate.spent[rule])
    each = 0 if operator == NONE else weight[operator]
    for place in range(rules.gives.start[rule], rules.gives.start[rule + 1]):
        _offer(estimate, rules.gives.items[place], spent + each, rule, 1)
    for place in range(rules.helps.start[rule], rules.helps.start[rule + 1]):
        comparison = rules.helps.items[place]
        if spent < estimate.cost[comparison]:
            repeats = _repeats(logic, state, comparison, state.values[rules.rate[place]])
            _offer(estimate, comparison, spent + repeats * each, rule, repeats)
    estimate.counts[WORK] += 4 + rules.helps.start[rule + 1] - rules.helps.start[rule]


@inlined
def _reach(logic: Logic, rules: Relaxation, weight: Ints, state: State, estimate: Estimate, condition: int) -> None:
    cost, first, end = estimate.cost[condition], rules.triggers.start[condition], rules.triggers.start[condition + 1]
    for place in range(first, end):
        rule = rules.triggers.items[place]
        estimate.spent[rule] = min(estimate.spent[rule] + cost, UNREACHED - 1)
        estimate.waiting[rule] -= 1
        if estimate.waiting[rule] == 0:
            _fire(logic, rules, weight, state, estimate, rule)
    estimate.counts[WORK] += end - first


@kernel
def explore(logic: Logic, rules: Relaxation, weight: Ints, state: State, estimate: Estimate, without: int) -> bool:
    """Find the costs of conditions, cheapest first, and tell whether every goal is reached.

    The condition `without`, unless it is NONE, is never used.
    """
    for rule in range(len(rules.operator)):
        estimate.waiting[rule], estimate.spent[rule] = rules.need_count[rule], 0
    for condition in range(len(rules.is_goal)):
        estimate.cost[condition] = 0 if state.truth[condition] else UNREACHED
    estimate.counts[WORK] += len(rules.operator) // 4 + 2 * len(rules.is_goal)
    estimate.heap[0], missing = 0, len(rules.goals)
    for rule in rules.free:
        _fire(logic, rules, weight, state, estimate, rule)
    scanned = 0  # the conditions that hold come first, and need no heap
    while missing and (scanned < len(rules.is_goal) or estimate.heap[0]):
        if scanned < len(rules.is_goal):
            condition, scanned = scanned, scanned + 1
            if not state.truth[condition]:
                continue
        else:
            key = pop(estimate.heap)
            condition = key & 0xFFFFFFFF
            if key >> 32 > estimate.cost[condition] or condition == without:
                continue
        missing -= rules.is_goal[condition]
        _reach(logic, rules, weight, state, estimate, condition)
    return missing == 0


@kernel
def relaxed_plan(rules: Relaxation, weight: Ints, state: State, estimate: Estimate) -> int:
    """Regress from the goals through the cheapest supporters, after `explore`, and return the plan's weight."""
    for place in range(estimate.counts[PLAN_LENGTH]):
        estimate.uses[estimate.plan[place]] = 0
    for place in range(estimate.counts[NEEDED]):
        estimate.is_needed[estimate.agenda[place]] = False
    estimate.counts[NEEDED] = length = done = total = 0
    for goal in rules.goals:
        _need(estimate, state, goal)
    while done < estimate.counts[NEEDED]:
        condition, done = estimate.agenda[done], done + 1
        rule, repeats = estimate.supporter[condition], estimate.repeats[condition]
        for place in range(rules.needs.start[rule], rules.needs.start[rule + 1]):
            _need(estimate, state, rules.needs.items[place])
        operator = rules.operator[rule]
        if operator != NONE and repeats > estimate.uses[operator]:
            if not estimate.uses[operator]:
                estimate.plan[length] = operator
                length += 1
            total += (repeats - estimate.uses[operator]) * wide(weight[operator])
            estimate.uses[operator], estimate.purpose[operator] = repeats, condition
    estimate.counts[PLAN_LENGTH] = length
    estimate.counts[WORK] += 10 * done
    return min(total, UNREACHED - 1)


@inlined
def _need(estimate: Estimate, state: State, condition: int) -> None:
    if not (state.truth[condition] or estimate.is_needed[condition]):
        estimate.is_needed[condition] = True
        estimate.agenda[estimate.counts[NEEDED]] = condition
        estimate.counts[NEEDED] += 1


@inner
def goal_gaps(logic: Logic, rules: Relaxation, state: State, estimate: Estimate) -> int:
    """Return by how much the goals are missed, with no regard to the operators. It is crude, but very quick."""
    gaps, parts = estimate.cost, logic.parts
    for condition in range(len(gaps)):
        kind, gap = logic.condition_kind[condition], 0 if state.truth[condition] else 1
        if gap and kind >= ALL:
            gap = 0 if kind == ALL else UNREACHED - 1
            for place in range(parts.start[condition], parts.start[condition + 1]):
                gap = gap + gaps[parts.items[place]] if kind == ALL else min(gap, gaps[parts.items[place]])
        elif gap and kind >= AT_LEAST_ZERO:
            gap = _repeats(logic, state, condition, 1.0)
        gaps[condition] = min(gap, UNREACHED - 1)
    total = 0
    for goal in rules.goals:
        total += gaps[goal]
    estimate.counts[WORK] += 2 * len(gaps)
    return min(total, UNREACHED - 1)


@inner
def order_plan(rules: Relaxation, estimate: Estimate, stocks_up: bool) -> None:
    """Sort the relaxed plan by how soon each operator can begin. With `stocks_up`, supply all that it uses up."""
    plan, length = estimate.plan, estimate.counts[PLAN_LENGTH]
    for place in range(estimate.counts[NEEDED]):
        estimate.demand[estimate.agenda[place]] = 0
    for place in range(length if stocks_up else 0):  # an operator stands before those that supply it
        operator = plan[place]
        estimate.uses[operator] = max(estimate.uses[operator], estimate.demand[estimate.purpose[operator]])
        for each in range(rules.drains.start[operator], rules.drains.start[operator + 1]):
            need = rules.drains.items[each]
            estimate.demand[need] = min(estimate.demand[need] + estimate.uses[operator], MOST_REPEATS)
    estimate.heap[0] = 0
    for place in range(length):
        soon = estimate.spent[estimate.supporter[estimate.purpose[plan[place]]]]
        push(estimate.heap, (wide(soon) << 32) | plan[place])
    for place in range(length):
        plan[place] = pop(estimate.heap) & 0xFFFFFFFF
