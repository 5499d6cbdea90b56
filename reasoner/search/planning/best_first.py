"""Lazy best-first search that takes turns among several open lists, as LAMA does (Richter and Westphal, 2010).

A state is estimated when it is taken, not when it is generated, so an open list holds parents, each with a cursor over
its operators. Beside LAMA's lists there is one ordered by novelty (Lipovetzky and Geffner, 2017) and one that spreads
over depths and estimates (Xie et al., 2014). A search can also follow its relaxed plans ahead (Vidal, 2004).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inlined, inner, kernel
from reasoner.search.integers import wide
from reasoner.search.planning.heap import pop, push
from reasoner.search.planning.heuristic import (
    PLAN_LENGTH,
    UNREACHED,
    WORK,
    Estimate,
    explore,
    goal_gaps,
    order_plan,
    relaxed_plan,
)
from reasoner.search.planning.model import all_hold, apply, copy_state, derive
from reasoner.search.planning.relaxation import Relaxation
from reasoner.search.planning.tables import NONE, Flags, Floats, Ints, Logic, Operators, Rows, State

# The open lists. Those of an odd number hold only preferred operators: the ones in the relaxed plan.
BY_ESTIMATE, PREFERRED_BY_ESTIMATE, BY_LANDMARKS, PREFERRED_BY_LANDMARKS, BY_NOVELTY, PREFERRED_BY_NOVELTY = range(6)
BY_RARITY, LISTS = 6, 7
RELAXED_PLAN, ADDITIVE, GOAL_GAPS = range(3)  # the estimates
PAUSED, FOUND, EXHAUSTED, FULL = range(4)
NODES, POOLED, EVALUATED, BEST_ESTIMATE, BEST_LANDMARKS, LAST = range(6)  # in `Search.counts`

NODE_BITS = 22
_NODE_MASK = 2**NODE_BITS - 1
_MIXER = 0x2545F4914F6CDD1D
_LONGEST_LOOKAHEAD = 5000


class Problem(NamedTuple):
    logic: Logic
    operators: Operators
    rules: Relaxation
    cost: Floats  # by operator
    always: int  # a condition that every state on the way must meet
    landmarks: Ints  # conditions that every plan makes true
    enables: Rows  # by landmark: the landmarks that can only be first reached while it holds


class Strategy(NamedTuple):
    lists: int  # a bit for each open list in use
    boost: int = 1000  # extra turns for the preferred lists at each progress
    looks_ahead: bool = False
    stocks_up: bool = False  # looking ahead, it gets all that the later steps use up, not enough for one
    estimate: int = RELAXED_PLAN
    cost_share: float = 0.0  # the weight of the cost so far, beside the estimate; 0 is greedy
    bound: float = np.inf  # only cheaper plans count


class Search(NamedTuple):
    weight: Ints  # by operator: its cost in estimates
    atoms: NDArray[np.int64]  # by node: a bit for each
    values: Floats  # by node, then by kept variable
    reached: NDArray[np.int64]  # by node: a bit for each landmark that has held on the way to it
    parent: Ints
    operator: Ints
    cost: Floats
    cursor: Ints  # by node: where in `pool` its next operator is, where its preferred ones end, and where all do
    pool: Ints
    table: Ints  # by hash: a node plus one, or 0
    lists: NDArray[np.int64]  # a heap for each
    turns: NDArray[np.int64]  # by list: how often it has been taken from, less its boosts
    seen: Flags  # by hash: the features, and pairs of them, that a state with the same progress has had
    visits: Ints  # by hash of a depth and an estimate
    features: NDArray[np.int64]
    counts: NDArray[np.int64]
    now: State
    other: State
    estimate: Estimate


@inlined
def _mix(seed: int, value: int) -> int:
    mixed = (wide(seed) ^ wide(value)) * _MIXER
    return (mixed ^ (mixed >> 29)) + 1


@inner
def _add_node(problem: Problem, search: Search, parent: int, operator: int) -> int:
    """Store the state `now` as the next node."""
    node, truth = search.counts[NODES], search.now.truth
    search.counts[NODES] += 1
    search.parent[node], search.operator[node] = parent, operator
    search.cost[node] = 0.0 if parent == NONE else search.cost[parent] + problem.cost[operator]
    for word in range(search.atoms.shape[1]):
        bits = 0
        for atom in range(64 * word, min(64 * word + 64, problem.logic.atoms)):
            bits |= wide(truth[atom]) << (atom & 63)
        search.atoms[node, word] = bits
    for place in range(len(problem.rules.kept)):
        search.values[node, place] = search.now.values[problem.rules.kept[place]]
    for word in range(search.reached.shape[1]):
        search.reached[node, word] = 0 if parent == NONE else search.reached[parent, word]
    for place in range(len(problem.landmarks)):
        search.reached[node, place >> 6] |= wide(truth[problem.landmarks[place]]) << (place & 63)
    search.estimate.counts[WORK] += 300 + 2 * len(truth) + 6 * len(search.now.values)
    return node


@inlined
def _load(problem: Problem, search: Search, node: int, state: State) -> None:
    for atom in range(problem.logic.atoms):
        state.truth[atom] = (search.atoms[node, atom >> 6] >> (atom & 63)) & 1
    for place in range(len(problem.rules.kept)):
        state.values[problem.rules.kept[place]] = search.values[node, place]
    derive(problem.logic, state)


@inner
def _is_new(search: Search, node: int, reopens: bool) -> bool:
    """Enter a node in the table, unless its state is there. With `reopens`, a cheaper way replaces the older one."""
    code = 0
    for word in range(search.atoms.shape[1]):
        code = _mix(code, search.atoms[node, word])
    for place in range(search.values.shape[1]):
        code = _mix(code, wide(np.float64(search.values[node, place]).view(np.int64)) >> 20)
    cell = _mix(code, 0) & (len(search.table) - 1)
    while search.table[cell]:
        other, is_same = search.table[cell] - 1, True
        for word in range(search.atoms.shape[1]):
            is_same &= search.atoms[node, word] == search.atoms[other, word]
        for place in range(search.values.shape[1]):
            mine, theirs = search.values[node, place], search.values[other, place]
            is_same &= mine == theirs or (mine != mine and theirs != theirs)
        if is_same:
            if not (reopens and search.cost[node] < search.cost[other] - 1e-9):
                return False
            break
        cell = (cell + 1) & (len(search.table) - 1)
    search.table[cell] = node + 1
    return True


@inlined
def _landmarks_left(problem: Problem, search: Search, node: int) -> int:
    """Count the landmarks that are not reached yet, or are needed again."""
    left = 0
    for place in range(len(problem.landmarks)):
        landmark = problem.landmarks[place]
        if not search.now.truth[landmark]:
            is_due = problem.rules.is_goal[landmark] or not (search.reached[node, place >> 6] >> (place & 63)) & 1
            for each in range(problem.enables.start[place], problem.enables.start[place + 1]):
                later = problem.enables.items[each]
                is_due |= not (search.reached[node, later >> 6] >> (later & 63)) & 1
            left += is_due
    return left


@inner
def _novelty(problem: Problem, search: Search, progress: int) -> int:
    """Return 0 if the step from `other` to `now` made a feature that is new at this progress, 1 for a pair, or 2."""
    features, count, fresh = search.features, 0, 0
    for atom in range(problem.logic.atoms + len(problem.rules.kept)):
        if atom < problem.logic.atoms:
            if not search.now.truth[atom]:
                continue
            feature, is_fresh = _mix(1, atom), not search.other.truth[atom]
        else:
            variable = problem.rules.kept[atom - problem.logic.atoms]
            value = search.now.values[variable]
            coarse = wide(np.float64(value).view(np.int64)) >> 49  # the sign, the exponent and three more bits
            feature, is_fresh = _mix(_mix(2, atom), coarse), value != search.other.values[variable]
        features[count] = feature
        if is_fresh:
            features[count], features[fresh] = features[fresh], feature
            fresh += 1
        count += 1
    novelty = 2
    for first in range(min(fresh, 8)):
        code = _mix(features[first], progress)
        for second in range(first, count):
            cell = ((code ^ features[second]) * _MIXER >> 24) & (len(search.seen) - 1)
            if not search.seen[cell]:
                search.seen[cell] = True
                novelty = min(novelty, int(first != second))
        search.estimate.counts[WORK] += 5 * count
    return novelty


@inner
def _list_operators(problem: Problem, search: Search, node: int) -> None:
    """Put the operators that are applicable `now` in the pool, the preferred ones first."""
    watchers, truth, pool = problem.rules.watchers, search.now.truth, search.pool
    first = preferred = end = search.counts[POOLED]
    for condition in range(len(watchers.start) - 1):
        if condition == len(truth) or truth[condition]:
            for place in range(watchers.start[condition], watchers.start[condition + 1]):
                operator = watchers.items[place]
                if all_hold(problem.operators.needs, operator, truth):
                    pool[end] = operator
                    if search.estimate.uses[operator]:
                        pool[end], pool[preferred] = pool[preferred], operator
                        preferred += 1
                    end += 1
    for low, high in ((first, preferred), (preferred, end)):  # a fixed order would favour the same few everywhere
        for place in range(low + 1, high):
            swap = low + (_mix(node, place) >> 8) % (place - low + 1)
            pool[place], pool[swap] = pool[swap], pool[place]
    search.cursor[node, 0], search.cursor[node, 1], search.cursor[node, 2] = first, preferred, end
    search.counts[POOLED] = end
    search.estimate.counts[WORK] += len(truth) + 10 * (end - first)


@inner
def _open(problem: Problem, strategy: Strategy, search: Search, node: int) -> int:
    """Estimate the state `now`, put its node on the open lists, and return the estimate."""
    rules, estimate, counts = problem.rules, search.estimate, search.counts
    counts[EVALUATED] += 1
    if strategy.estimate == GOAL_GAPS:
        distance = goal_gaps(problem.logic, rules, search.now, estimate)
    elif explore(problem.logic, rules, search.weight, search.now, estimate, wide(NONE)):
        distance = relaxed_plan(rules, search.weight, search.now, estimate)
    else:
        return UNREACHED
    if strategy.estimate == ADDITIVE:
        distance = 0
        for goal in rules.goals:
            distance = min(distance + estimate.cost[goal], UNREACHED - 1)
    left = _landmarks_left(problem, search, node)
    if distance < counts[BEST_ESTIMATE] or left < counts[BEST_LANDMARKS]:
        counts[BEST_ESTIMATE], counts[BEST_LANDMARKS] = (
            min(distance, counts[BEST_ESTIMATE]),
            min(left, counts[BEST_LANDMARKS]),
        )
        for number in range(1, LISTS, 2):
            search.turns[number] -= strategy.boost
    _list_operators(problem, search, node)
    novelty = _novelty(problem, search, _mix(left, distance)) if strategy.lists >> BY_NOVELTY & 3 else 0
    for number in range(LISTS):
        if strategy.lists >> number & 1 and search.cursor[node, 0] < search.cursor[node, 2 - number % 2]:
            if number < BY_LANDMARKS:
                key = distance + int(min(strategy.cost_share * search.cost[node], UNREACHED))
            elif number < BY_NOVELTY:
                key = left
            elif number < BY_RARITY:
                key = (novelty << 36) | (min(left, 0xFFFF) << 20) | min(distance, 0xFFFFF)
            else:
                cell = _mix(_mix(3, distance), int(search.cost[node])) & (len(search.visits) - 1)
                search.visits[cell] += 1
                key = (min(search.visits[cell], 0xFFFFF) << 16) | (_mix(4, node) & 0xFFFF)
            push(search.lists[number], (key << NODE_BITS) | node)
    return distance


@inner
def _step(problem: Problem, search: Search, operator: int) -> bool:
    """Apply an operator to `now`, and keep the state before in `other`. If it fails, `now` is as it was."""
    if not all_hold(problem.operators.needs, operator, search.now.truth):
        return False
    copy_state(search.now, search.other)
    if apply(problem.logic, problem.operators, operator, search.other, search.now) and search.now.truth[problem.always]:
        return True
    copy_state(search.other, search.now)
    return False


@inlined
def _is_goal(problem: Problem, truth: Flags) -> bool:
    for goal in problem.rules.goals:  # noqa: SIM110
        if not truth[goal]:
            return False
    return True


@inner
def _look_ahead(problem: Problem, search: Search, node: int, stocks_up: bool) -> int:
    """Take as much of the relaxed plan as can be taken, and return the last node.

    When none of it applies, another operator that serves the same purpose stands in.
    """
    estimate, achievers, start = search.estimate, problem.rules.achievers, search.counts[NODES]
    order_plan(problem.rules, estimate, stocks_up)
    is_stuck = False
    while True:
        before = node
        for place in range(estimate.counts[PLAN_LENGTH]):
            planned = estimate.plan[place]
            purpose = estimate.purpose[planned]
            if not estimate.uses[planned] or search.now.truth[purpose]:
                continue
            first = achievers.start[purpose]
            for each in range(first, achievers.start[purpose + 1] if is_stuck else first + 1):
                operator = wide(achievers.items[each] if is_stuck else planned)
                estimate.counts[WORK] += 3
                while estimate.uses[planned] and (estimate.demand[purpose] > 1 or not search.now.truth[purpose]):
                    if not _step(problem, search, operator):
                        break
                    node = _add_node(problem, search, node, operator)
                    estimate.uses[planned] -= 1
                    if node - start >= _LONGEST_LOOKAHEAD or _is_goal(problem, search.now.truth):
                        return node
            if is_stuck and node != before:
                break
        if is_stuck and node == before:
            return node
        is_stuck = node == before


@inlined
def _take(search: Search) -> tuple[int, int]:
    """Return the next parent and operator, from the list whose turn it is; NONE if all are empty."""
    while True:
        chosen = NONE
        for number in range(LISTS):
            if search.lists[number, 0] and (chosen == NONE or search.turns[number] < search.turns[chosen]):
                chosen = number
        if chosen == NONE:
            return NONE, NONE
        node = search.lists[chosen, 1] & _NODE_MASK
        place = search.cursor[node, 0]
        if place < search.cursor[node, 2 - chosen % 2]:
            search.cursor[node, 0] += 1
            search.turns[chosen] += 1
            return node, wide(search.pool[place])
        pop(search.lists[chosen])


@kernel
def advance(problem: Problem, strategy: Strategy, search: Search, work: int) -> int:
    """Search on for about so much work. At first `now` holds the start; once FOUND, the node LAST ends the plan."""
    counts, until = search.counts, search.estimate.counts[WORK] + work
    while search.estimate.counts[WORK] < until:
        if counts[POOLED] + len(problem.cost) > len(search.pool):
            return FULL
        if counts[NODES] + _LONGEST_LOOKAHEAD + 2 > len(search.parent):
            return FULL
        parent = operator = wide(NONE)
        if counts[NODES]:
            parent, operator = _take(search)
            if parent == NONE:
                return EXHAUSTED
            if search.cost[parent] + problem.cost[operator] >= strategy.bound:
                continue
            _load(problem, search, parent, search.now)
            if not _step(problem, search, operator):
                continue
        node = _add_node(problem, search, parent, operator)
        first, previous = node, wide(UNREACHED)
        while _is_new(search, node, strategy.cost_share > 0):
            if _is_goal(problem, search.now.truth):
                counts[LAST] = node
                return FOUND
            distance, first = _open(problem, strategy, search, node), counts[NODES]
            has_room = counts[NODES] + _LONGEST_LOOKAHEAD + 2 <= len(search.parent)
            has_room &= counts[POOLED] + len(problem.cost) <= len(search.pool)
            if not (strategy.looks_ahead and distance < previous and has_room):
                break
            node, previous = _look_ahead(problem, search, node, strategy.stocks_up), distance
            if node <= first or search.cost[node] >= strategy.bound:  # a single step is left to the open lists
                break
        counts[NODES] = first  # the nodes after the last one opened lead nowhere new
    return PAUSED
