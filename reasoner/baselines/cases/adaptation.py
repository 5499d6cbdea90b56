"""Retrieving a case for a goal, and adapting it along the lattice to what can be had now."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reasoner.baselines.cases.case import Case, CaseBase
from reasoner.baselines.cases.hierarchy import Hierarchy, Way
from reasoner.baselines.cases.recording import Recording
from reasoner.baselines.cases.situation import State, holds
from reasoner.baselines.cases.yields import Yield
from reasoner.domain import Source, Term
from reasoner.plans import Plan
from reasoner.trace import Alternative

TRUST = 0.75  # the chance of success that an untried way is given, as if seen over four tries


class Choice(NamedTuple):
    """A plan for a goal, and how it was come by."""

    way: Way
    plan: Plan
    merit: float  # of its way: gain for effort, times the weights of its goals and its record
    state: State  # of the case, if there was one
    similarity: float
    notes: tuple[str, ...]
    losers: tuple[Alternative, ...]


class Library:
    """The cases, with the record of each way to each goal. It grows during a game."""

    def __init__(self, hierarchy: Hierarchy, recordings: Iterable[Recording], yields: Mapping[Term, Yield]) -> None:
        self.hierarchy, self.yields = hierarchy, yields
        cases = [case for recording in recordings for case in hierarchy.cases(recording)]
        self.cases = CaseBase(cases, hierarchy.vocabulary.phrases[hierarchy.vocabulary.domain.me])
        self.worked = Counter((case.task, case.plan.steps[-1].term) for case in cases)
        self.tried = self.worked.copy()
        self.weights: dict[Term, float] = {}
        self.retained = 0

    def choose(self, task: Term, state: State, amount: float) -> Choice | None:
        """Return a plan to advance a goal by an amount: that of the nearest case, with a better way put in if any."""
        ranked = sorted(((self._merit(way, state, amount), way) for way in self.hierarchy.ways[task]), key=_first_down)
        if not ranked or ranked[0][0] <= 0:
            return None
        (merit, way), phrase = ranked[0], ranked[0][1].operator.term.phrase
        if task in self.cases.by_task:
            similarities = self.cases.similarities(task, state)
            case, similarity = self.cases.by_task[task][similarities.argmax()], float(similarities.max())
            source, levels, shown = case.plan.source, case.state, case.plan.steps[-1].term.phrase
            notes = [f"case: {shown}, from {source.text}"]
            notes += [f"adapted: {phrase} in place of {shown}"] if shown != phrase else []
        else:
            source, levels, similarity = Source("implicit", "the lattice"), {}, 0.0
            notes = ["case: none was shown, so the plan is built from the goal's means"]
        names = self.hierarchy.lattice.by_term
        losers = tuple(
            Alternative(other.operator.term.phrase, names[other.path[0]].name, value / merit, _why_worse(value / merit))
            for value, other in ranked[1:4]
        )
        plan = self.hierarchy.plan(way, state, levels, source)
        return Choice(way, plan, merit, levels, similarity, tuple(notes), losers)

    def judge(self, choice: Choice, state: State, turn: int, succeeded: bool) -> None:
        """Add to a way's record, and keep an adapted plan as a case the first time that it works."""
        key = (choice.plan.achieves, choice.way.operator.term)
        if succeeded and not self.worked[key]:
            source = Source("experiment", f"this game, turn {turn}")
            self.cases.retain(Case(key[0], state, self.hierarchy.plan(choice.way, state, state, source)))
            self.retained += 1
        self.tried[key] += 1
        self.worked[key] += succeeded

    def weight(self, goals: Iterable[Term]) -> float:
        return math.prod(self.weights.get(goal, 1.0) for goal in goals)

    def _merit(self, way: Way, state: State, amount: float) -> float:
        key = (way.path[-1], way.operator.term)
        worth = way.gain * self.weight(way.path[:-1]) * (self.worked[key] + 4 * TRUST) / (self.tried[key] + 4)
        if not way.operator.costs or worth <= 0:
            return worth
        return worth / (self._effort(way) + self._setup(way, state, set()) / max(amount / way.gain, 1))

    def _effort(self, way: Way) -> float:
        """Return what an action costs, in turns of one supplier's work."""
        costs = way.operator.costs.items()
        return sum(amount / (self.yields[stock].rate if stock in self.yields else 1) for stock, amount in costs)

    def _setup(self, way: Way, state: State, counted: set[Term]) -> float:
        """Return the effort of getting what a way still lacks, other than stocks; infinite if no goal leads there."""
        effort = 0.0
        for need in way.needs:
            term = need.terms[0]
            if not (term in way.operator.costs or term in counted or holds(need, state)):
                counted.add(term)
                ways = self.hierarchy.ways[term] if (term, way.path[0]) in self.hierarchy.linked else []
                effort += min((self._effort(w) + self._setup(w, state, counted) for w in ways), default=math.inf)
        return effort


def _first_down(pair: tuple[float, Way]) -> float:
    return -pair[0]


def _why_worse(share: float) -> str:
    return f"it gains {share:.0%} as much for the effort" if share else "no active goal leads to what it needs"
