"""Finding a plan by several searches in turn, and then a cheaper one. Work is counted, so results repeat."""

import mmap
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from reasoner.search.planning import best_first as lists
from reasoner.search.planning.best_first import Problem, Search, Strategy, advance
from reasoner.search.planning.formulas import TRUE
from reasoner.search.planning.heuristic import UNREACHED, WORK, Estimate, explore
from reasoner.search.planning.landmarks import find_landmarks
from reasoner.search.planning.relaxation import relax
from reasoner.search.planning.shortening import eliminate
from reasoner.search.planning.tables import NONE, Flags, Floats, Ints, State, ints
from reasoner.search.planning.task import Task

WORK_A_SECOND = 5e8  # about, on one core
SLICE = 10**7
SEARCH_BYTES = 256 * 2**20  # the most that the states of one search take
STEP_WORK = 20_000  # what pricing one step of a plan counts as
RESTART = 2 * 10**6  # the work that setting up a search counts as
SLACK = 1.3  # a greedy search may pass the best cost by this factor, since its plan is then shortened
COST_STEPS = 10  # the weight, in estimates, of an operator of the usual cost

_ESTIMATE = 1 << lists.BY_ESTIMATE | 1 << lists.PREFERRED_BY_ESTIMATE
_LANDMARKS = 1 << lists.BY_LANDMARKS | 1 << lists.PREFERRED_BY_LANDMARKS
_NOVELTY = 1 << lists.BY_NOVELTY | 1 << lists.PREFERRED_BY_NOVELTY
_RARITY = 1 << lists.BY_RARITY

FINDERS = (
    Strategy(_ESTIMATE | _LANDMARKS),
    Strategy(_ESTIMATE | _NOVELTY, boost=100, looks_ahead=True),
    Strategy(_ESTIMATE | _NOVELTY | _RARITY, boost=0, estimate=lists.ADDITIVE),
    Strategy(_ESTIMATE | _NOVELTY, boost=0, estimate=lists.GOAL_GAPS),
    Strategy(_ESTIMATE | _NOVELTY, boost=100, looks_ahead=True, stocks_up=True),
)
IMPROVERS = (  # greedy ones that go other ways, then ever nearer to A*
    Strategy(_ESTIMATE | _LANDMARKS),
    Strategy(1 << lists.BY_LANDMARKS | 1 << lists.PREFERRED_BY_LANDMARKS),
    Strategy(_ESTIMATE, estimate=lists.ADDITIVE),
    Strategy(_ESTIMATE | _RARITY, boost=0, looks_ahead=True),
    Strategy(_ESTIMATE | _LANDMARKS, boost=100, looks_ahead=True, stocks_up=True),
    Strategy(_ESTIMATE, cost_share=0.2),
    Strategy(_ESTIMATE, boost=100, cost_share=0.5),
    Strategy(_ESTIMATE, boost=0, cost_share=1.0),
)


class Result(NamedTuple):
    verdict: Literal["solved", "unsolvable", "unknown"]
    plan: list[int]
    states: int  # how many were estimated
    unreachable: tuple[int, ...] = ()  # the goals that cannot be met even if nothing is ever lost or used up
    prices: tuple[float, ...] = ()  # by step: what the search counted it as


class Solver:
    """Plans from one state with the `usable` operators. `factors` multiply their costs."""

    def __init__(self, task: Task, start: State, usable: Flags, factors: Floats, always: int = TRUE) -> None:
        self.task, self._given, self._factors = task, start, factors
        formulas = task.formulas.copy()
        always, rules = formulas.real(always), relax(formulas, task.operators, task.goals, usable)
        wide = replace(task, formulas=formulas)
        self._start, logic = wide.derived(start), wide.logic
        costs = task.costs(start).clip(0)
        usual = float(np.median(costs[costs > 0])) if costs.any() else 1.0
        costs = (costs / usual + 1e-3) * factors * COST_STEPS  # among plans of one cost, the shorter is better
        self._by_cost = ints(np.clip(np.rint(costs), 0, 10**5) + 1)
        self._by_steps = ints(np.clip(np.rint(factors / factors.min(initial=1.0)), 1, 100))
        self._usual, self._rng = usual, np.random.default_rng(0)
        landmarks = find_landmarks(logic, rules, self._start, task.size)
        self.problem = Problem(logic, task.operators, rules, costs, always, *landmarks)
        self._states = self._work = 0

    def solve(self, effort: float, polish: float) -> Result:
        """Search for about `effort` seconds at most, and for a cheaper plan for about `polish` seconds more."""
        logic, _, rules = self.problem[:3]
        estimate = Estimate.blank(rules, self.task.size)
        if not explore(logic, rules, self._by_steps, self._start, estimate, NONE):
            return Result("unsolvable", [], 1, tuple(g for g in self.task.goals if estimate.cost[g] == UNREACHED))
        running = [(strategy, self._search(self._by_steps)) for strategy in self._fitting(FINDERS)]
        for turn in range(max(1, int(effort * WORK_A_SECOND / SLICE))):
            strategy, search = running[place := turn % len(running)]
            status = self._advance(strategy, search)
            if status == lists.FOUND:
                plan = self._shortened(search, 0.3)
                del running, search
                plan = self._improved(plan, polish)
                return Result("solved", plan, self._states, prices=tuple(self._prices(plan).tolist()))
            if status == lists.EXHAUSTED:
                return Result("unsolvable", [], self._states)
            if status == lists.FULL:  # it has no more room, so it begins again and goes another way
                running[place] = strategy, self._search(self._shaken())
        return Result("unknown", [], self._states)

    def price(self, plan: list[int]) -> float:
        return float(self._prices(plan).sum())

    def _prices(self, plan: list[int]) -> Floats:
        """Return what each step adds to the metric, and a little for being a step at all, times its factor."""
        metric = [state.values[self.task.metric] for state in (self._given, *self.task.states(self._given, plan))]
        return np.asarray((np.nan_to_num(np.diff(metric)) + self._usual * 1e-3) * self._factors[plan])

    def _improved(self, plan: list[int], seconds: float) -> list[int]:
        """Restart with the best cost as a bound (Richter, Thayer and Ruml, 2010), each search in its turn."""
        best, until = self.price(plan), self._work + seconds * WORK_A_SECOND
        running = (
            [(strategy, self._search(self._by_cost)) for strategy in self._fitting(IMPROVERS)]
            if plan and seconds
            else []
        )
        while running and self._work < until:
            place = min(range(len(running)), key=lambda each: running[each][1].estimate.counts[WORK])
            strategy, search = running[place]
            bound = float(self.problem.cost[plan].sum()) - 1e-6
            status = self._advance(strategy._replace(bound=bound * (1 if strategy.cost_share else SLACK)), search)
            if status == lists.FOUND:
                found = self._shortened(search, 0.02)
                effort = STEP_WORK * len(found) + min(SLICE, len(found) ** 2 * len(self._start.truth) / 2)
                search.estimate.counts[WORK] += int(effort)
                self._work += int(effort)
                best, plan = min((best, plan), (self.price(found), found))
                if not strategy.cost_share:  # going on would find much the same plan again
                    running[place] = strategy, self._search(self._shaken(), search.estimate.counts[WORK] + RESTART)
                    self._work += RESTART
            if status in (lists.EXHAUSTED, lists.FULL):
                del running[place]
                if strategy.cost_share and status == lists.EXHAUSTED:  # it has seen every cheaper way
                    break
        return plan

    def _fitting(self, strategies: tuple[Strategy, ...]) -> list[Strategy]:
        return [each for each in strategies if len(self.problem.rules.drains.items) or not each.stocks_up]

    def _shaken(self) -> Ints:
        """Return weights between costs and steps, with noise, so that a greedy search goes another way."""
        rng = self._rng
        blend = self._by_cost + rng.choice([0, 0.5, 2]) * COST_STEPS * self._by_steps
        return ints(np.ceil(blend * rng.uniform(1, rng.choice([1.1, 1.5]), len(blend))))

    def _advance(self, strategy: Strategy, search: Search) -> int:
        before, worked = search.counts[lists.EVALUATED], search.estimate.counts[WORK]
        status = advance(self.problem, strategy, search, SLICE)
        self._states += int(search.counts[lists.EVALUATED] - before)
        self._work += int(search.estimate.counts[WORK] - worked)
        return status

    def _shortened(self, search: Search, seconds: float) -> list[int]:
        steps, node = [], search.counts[lists.LAST]
        while search.parent[node] != NONE:
            steps.append(int(search.operator[node]))
            node = search.parent[node]
        plan, kept, problem = ints(steps[::-1]), np.ones(len(steps), bool), self.problem
        states = (self._start.copy(), self._start.copy(), self._start.copy())
        most = int(seconds * WORK_A_SECOND / (50 + len(self._start.truth) + 3 * len(self._start.values)))
        eliminate(problem.logic, problem.operators, problem.rules.goals, problem.always, plan, kept, states, most)
        return min(plan[kept].tolist(), plan.tolist(), key=self.price)

    def _search(self, weight: Ints, work: int = 0) -> Search:
        """Return an empty search. Its arrays are large, but take no memory until they are written to."""
        problem, rules = self.problem, self.problem.rules
        widths = (problem.logic.atoms + 63) // 64, len(rules.kept), (len(problem.landmarks) + 63) // 64
        nodes = max(20_000, min(2 ** (lists.NODE_BITS - 1), SEARCH_BYTES // (8 * sum(widths) + 80)))
        counts = np.zeros(6, np.int64)
        counts[[lists.BEST_ESTIMATE, lists.BEST_LANDMARKS]] = UNREACHED
        estimate = Estimate.blank(rules, self.task.size)
        estimate.counts[WORK] = work
        return Search(
            weight=weight,
            atoms=_zeros((nodes, widths[0]), np.int64),
            values=_zeros((nodes, widths[1]), np.float64),
            reached=_zeros((nodes, widths[2]), np.int64),
            parent=_zeros((nodes,), np.int32),
            operator=_zeros((nodes,), np.int32),
            cost=_zeros((nodes,), np.float64),
            cursor=_zeros((nodes, 3), np.int32),
            pool=_zeros((SEARCH_BYTES // 8,), np.int32),
            table=_zeros((2 ** (nodes * 3 // 2).bit_length(),), np.int32),
            lists=_zeros((lists.LISTS, nodes + 1), np.int64),
            turns=np.zeros(lists.LISTS, np.int64),
            seen=_zeros((2**24,), np.bool_),
            visits=np.zeros(2**16, np.int32),
            features=np.zeros(problem.logic.atoms + len(rules.kept), np.int64),
            counts=counts,
            now=self._start.copy(),
            other=self._start.copy(),
            estimate=estimate,
        )


def _zeros(shape: tuple[int, ...], kind: type) -> np.ndarray:
    """Return zeros in pages of their own. NumPy would ask for huge pages, and clear megabytes at the first write."""
    count = int(np.prod(shape))
    return np.frombuffer(
        mmap.mmap(-1, max(count, 1) * np.dtype(kind).itemsize, access=mmap.ACCESS_COPY), kind, count
    ).reshape(shape)
