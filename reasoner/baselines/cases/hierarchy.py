"""Tasks and their hierarchy, read from the goal lattice, and the cases that it cuts from a demonstration."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reasoner.baselines.cases.case import Case
from reasoner.baselines.cases.recording import Entry, Recording
from reasoner.baselines.cases.situation import Operator, State, Vocabulary, holds
from reasoner.domain import Condition, Influence, Source, Term
from reasoner.lattice.structure import Lattice
from reasoner.plans import Plan, Step

LEAST = "at least"  # the argument of a task's step

Path = tuple[Term, ...]  # goals, leaf first


class Way(NamedTuple):
    """An action that advances a goal, itself or through subgoals."""

    number: int
    operator: Operator
    path: Path  # from the goal that the action is a means of, up to the one that it advances
    gain: float
    delay: float
    needs: tuple[Condition, ...]  # on the player's terms
    aimed: tuple[Condition, ...]  # on the target's


class End(NamedTuple):
    """A goal that is pursued for the sake of a top goal, not of another plan."""

    path: Path
    urgent: bool  # while it is above zero, what a top goal is to prevent draws nearer


class Hierarchy:
    """Only active goals and standing links count, so every edit of the lattice shows here."""

    def __init__(self, lattice: Lattice, vocabulary: Vocabulary) -> None:
        self.lattice, self.vocabulary = lattice, vocabulary
        self._below: dict[Term, list[tuple[Term, Influence]]] = {goal: [] for goal in lattice.chains}
        for link in lattice.links:
            if link.kind != "conflict" and link.parent in self._below and link.child in self._below:
                self._below[link.parent] += [
                    (link.child, influence) for influence in link.evidence if influence.magnitude
                ]
        self._subgoals = {(link.child, link.parent) for link in lattice.links if link.kind == "subgoal"}
        self.linked = {(child, parent) for parent, below in self._below.items() for child, _ in below}
        self.drivers = {goal: self._direct(goal, 1) for goal in self._below}  # more of these advances it over time
        self.drains = {goal: self._direct(goal, -1) for goal in self._below}  # these wear it away
        self.ways = {goal: self._ways(goal) for goal in self._below}
        self.ends = self._ends()
        self.bearing: dict[str, list[Term]] = {}  # by type of target: its quantities to be lessened, with no means
        for goal in map(lattice.by_term.__getitem__, self._below):
            if goal.kind == "minimize" and not goal.means and goal.term in vocabulary.domain.quantities:
                self.bearing.setdefault(goal.term.entity, []).append(goal.term)

    def _direct(self, goal: Term, direction: int) -> dict[Term, Influence]:
        return {
            child: influence
            for child, influence in self._below[goal]
            if influence.kind == "direct" and self.lattice.by_term[child].direction == direction
            if child.entity == self.vocabulary.domain.me
        }

    def _ways(self, goal: Term) -> list[Way]:
        """Return the means of a goal and of the subgoals that it follows at once, each by its shortest path."""
        ways: list[Way] = []
        seen = {goal}
        reached: list[tuple[Path, float]] = [((goal,), 1.0)]
        for path, gain in reached:
            if path[0] not in self.lattice.forbidden:
                ways += self._means(path, gain)
                for child, influence in self._below[path[0]]:
                    if influence.kind not in ("direct", "enables") and child not in seen:
                        seen.add(child)
                        reached.append(((child, *path), gain * influence.magnitude))
        return ways

    def _means(self, path: Path, gain: float) -> Iterator[Way]:
        me = self.vocabulary.domain.me
        for means in self.lattice.by_term[path[0]].means:
            if means.cause in self.vocabulary.numbers and means.cause not in self.lattice.forbidden:
                number = self.vocabulary.numbers[means.cause]
                operator = self.vocabulary.operators[number]
                mine = tuple(need for need in means.conditions if need.terms[0].entity == me)
                aimed = tuple(need for need in means.conditions if need.terms[0].entity == operator.target)
                yield Way(number, operator, path, gain * means.magnitude, means.delay, mine + operator.needs, aimed)

    def _ends(self) -> list[End]:
        """Return the highest goals that an action or a driver bears on, and what wears those away."""
        ends, by_term = [], self.lattice.by_term
        reached: list[Path] = [(top,) for top in self.lattice.tops if top in self._below]
        seen = {path[0] for path in reached}
        for path in reached:
            goal = by_term[path[0]]
            if goal.means or self.drivers[goal.term]:
                ends.append(End(path, goal.direction < 0 and by_term[path[-1]].kind in ("prevent", "maintain")))
            for child, influence in self._below[goal.term]:
                if influence.kind != "enables" and child not in seen and child not in self.drivers[goal.term]:
                    seen.add(child)
                    reached.append((child, *path))
        return ends

    def chain(self, path: Path) -> tuple[str, ...]:
        """Return the names on a path. Where it crosses a loop that the lattice has cut, go on by the lattice's own."""
        cut = next((n for n, link in enumerate(pairwise(path)) if link not in self._subgoals), len(path) - 1)
        return (*(self.lattice.by_term[goal].name for goal in path[:cut]), *self.lattice.chains[path[cut]])

    def plan(self, way: Way, state: State, levels: State, source: Source) -> Plan:
        """Return a way as a plan: in any order, a task for each thing that its action needs and for the goal's driver,
        which is to reach what it has in `levels`; then the action.
        """
        task = way.path[-1]
        wanted = {
            max(need.terms, key=lambda term: state.get(term.phrase, 0)): need.least
            for need in way.needs
            if not need.negated and not (len(need.terms) > 1 and holds(need, state))
        }
        if not way.operator.costs:
            wanted |= {driver: levels.get(driver.phrase, 0.0) for driver in list(self.drivers[task])[:1]}
        steps = [Step(term, True, ((LEAST, least),)) for term, least in wanted.items()]
        order = tuple((step, len(steps)) for step in range(len(steps)))
        return Plan(self.lattice.by_term[task].name, task, (*steps, Step(way.operator.term)), order, source)

    def cases(self, recording: Recording) -> Iterator[Case]:
        """Yield a case for the first time that each way to each goal worked. Actions that merely coincide stay out."""
        worked: dict[str, list[Entry]] = {}
        for entry in recording.entries:
            if entry.finished is not None:
                worked.setdefault(entry.action, []).append(entry)
        for task, ways in self.ways.items():
            for way in ways:
                if first := _first_use(way, worked.get(str(way.operator.term), [])):
                    source = Source("demonstration", f"{recording.name}, turn {first.turn}")
                    yield Case(task, first.state, self.plan(way, first.state, first.state, source))


def _first_use(way: Way, entries: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in entries if all(holds(need, entry.target) for need in way.aimed)), None)
