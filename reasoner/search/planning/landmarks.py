"""Landmarks: the conditions without which even the relaxed task has no plan."""

import numpy as np

from reasoner.search.planning.heuristic import NEEDED, WORK, Estimate, explore, relaxed_plan
from reasoner.search.planning.relaxation import Relaxation
from reasoner.search.planning.tables import NONE, Ints, Logic, Rows, State, ints

MOST_WORK = 10**8


def find_landmarks(logic: Logic, rules: Relaxation, start: State, operators: int) -> tuple[Ints, Rows]:
    """Return the landmarks and, for each, the places of those that need it just before they first hold.

    Every landmark is in every relaxed plan, so each condition of one relaxed plan is left out in turn.
    """
    estimate, weight = Estimate.blank(rules, operators), np.ones(operators, np.int32)
    needs: dict[int, set[int]] = {goal: set() for goal in rules.goals.tolist()}
    if explore(logic, rules, weight, start, estimate, NONE):
        relaxed_plan(rules, weight, start, estimate)
    given = np.append(rules.gives.items, rules.helps.items)
    givers = Rows.paired(given, np.append(rules.gives.owners(), rules.helps.owners()), len(rules.is_goal))
    for condition in estimate.agenda[: estimate.counts[NEEDED]].tolist():
        if estimate.counts[WORK] < MOST_WORK and not explore(logic, rules, weight, start, estimate, condition):
            ways = ints(givers.row(condition))
            first = ways[estimate.waiting[ways] == 0]
            shared, counts = np.unique(rules.needs.gather(first)[1], return_counts=True)
            needs[condition] = set(shared[counts >= len(first)].tolist())
    enables: dict[int, list[int]] = {landmark: [] for landmark in needs}
    for place, shared_needs in enumerate(needs.values()):
        for need in sorted(shared_needs):
            enables.setdefault(need, []).append(place)
    return ints(list(enables)), Rows.of(list(enables.values()))
