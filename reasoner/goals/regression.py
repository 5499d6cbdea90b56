"""AND/OR regression: an operator needs all of its needs, and a need is met by any operator that serves it."""

from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import count
from math import ceil
from typing import Any, NamedTuple

from reasoner.goals.operators import Levels, Need, Operator


class Step(NamedTuple):
    """An operator's place in a plan: its causal link."""

    uses: int
    provides: Any  # the variable that it changes,
    enables: Operator  # for this operator


RelaxedPlan = dict[Operator, Step]
"""What must be done before an operator, if nothing that is gained were ever lost again."""


def cost_of(plan: RelaxedPlan) -> float:
    """Return the cost still to go."""
    return sum(operator.cost * step.uses for operator, step in plan.items())


class Regression:
    """The AND/OR graph of some operators."""

    def __init__(self, operators: Iterable[Operator]) -> None:
        self.operators = list(operators)
        self._changing: dict[Any, list[Operator]] = {}
        for operator in self.operators:
            for variable in operator.effects:
                self._changing.setdefault(variable, []).append(operator)
        self._servers: dict[Need, list[Operator]] = {}

    def servers(self, need: Need) -> list[Operator]:
        """Return the operators that bring a need nearer."""
        if need not in self._servers:
            near = dict.fromkeys(each for variable in need.variables for each in self._changing.get(variable, ()))
            self._servers[need] = [operator for operator in near if operator.toward(need) > 0]
        return self._servers[need]

    def graph(self, wanted: Iterable[Need]) -> dict[Need, list[Operator]]:
        """Return the servers of the wanted needs, of their needs, and so on, breadth-first."""
        found: dict[Need, list[Operator]] = {}
        waiting = list(wanted)
        for need in waiting:
            if need not in found:
                found[need] = self.servers(need)
                waiting += [further for server in found[need] for further in server.needs]
        return found

    def plans(self, levels: Levels) -> dict[Operator, RelaxedPlan]:
        """Return the cheapest relaxed plan found for each operator that can still become applicable in a state.

        Operators are settled cheapest first, as in Dijkstra's algorithm, so circles do no harm. The cost of a plan is
        that of the FF heuristic: a step that several needs share counts once.
        """
        needed = {need for operator in self.operators for need in operator.needs}
        gaps = {need: gap for need in needed if (gap := need.gap(levels))}
        unmet = {operator: dict.fromkeys(n for n in operator.needs if n in gaps) for operator in self.operators}
        waiting: dict[Need, list[Operator]] = {}
        for operator, needs in unmet.items():
            for need in needs:
                waiting.setdefault(need, []).append(operator)
        serving: dict[Operator, list[Need]] = {}
        for need in waiting:
            for server in self.servers(need):
                serving.setdefault(server, []).append(need)
        drafts: dict[Operator, RelaxedPlan] = {operator: {} for operator in self.operators}
        plans: dict[Operator, RelaxedPlan] = {}
        queue: list[tuple[float, int, Need, Operator, int]] = []
        order = count()

        def settle(operator: Operator) -> None:
            plans[operator] = drafts[operator]
            for need in serving.get(operator, ()):
                uses = ceil(gaps[need] / operator.toward(need) - 1e-9)
                heappush(queue, (cost_of(plans[operator]) + uses * operator.cost, next(order), need, operator, uses))

        for operator in self.operators:
            if not unmet[operator]:
                settle(operator)
        while queue:
            *_, need, server, uses = heappop(queue)
            variable = next(variable for variable in need.variables if variable in server.effects)
            for operator in waiting.pop(need, ()):
                drafts[operator] = plans[server] | {server: Step(uses, variable, operator)} | drafts[operator]
                del unmet[operator][need]
                if not unmet[operator]:
                    settle(operator)
        return plans
