"""The seven ways to cut cases from a demonstration (Ontañón, "Case Acquisition from Demonstration")."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from reasoner.baselines.cases.case import Case
from reasoner.baselines.cases.recording import Entry, Recording
from reasoner.baselines.cases.situation import State, Vocabulary
from reasoner.domain import Source, Term
from reasoner.plans import Plan, Step

Edges = set[tuple[int, int]]
ACTOR, KIND, DISTANCE, TARGET, HAD = "actor", "kind", "distance", "target ", "had "  # the arguments of a step


class Strategy(NamedTuple):
    order: Literal["none", "sequence", "dependencies", "timespans"]
    hierarchical: bool = False


class RawPlan(NamedTuple):
    """The actions of a demonstration that led up to a task's being achieved."""

    task: Term
    span: range


def tasks_of(vocabulary: Vocabulary) -> list[Term]:
    """Return the tasks: the top goal, then having one of each thing that can be made and has a use."""
    used = {term for operator in vocabulary.operators for need in operator.needs for term in need.terms}
    used |= {influence.cause for influence in vocabulary.domain.stated}
    made = [term for operator in vocabulary.operators if operator.costs for term in operator.gives if term in used]
    return list(dict.fromkeys([vocabulary.domain.tops[0].term, *made]))


def task_matrix(states: Sequence[State], tasks: Sequence[Term]) -> list[list[bool]]:
    """Return, by state and then by task, whether the task is achieved (Table 1)."""
    return [[state.get(task.phrase, 0) >= 1 for task in tasks] for state in states]


def raw_plans(matrix: Sequence[Sequence[bool]], tasks: Sequence[Term]) -> Iterator[RawPlan]:
    """Yield a plan for each run of zeros that ends in a one. The action of that last row came too late to help."""
    for column, task in enumerate(tasks):
        start = 0
        for row, achieved in enumerate(matrix):
            if achieved[column]:
                if row > start:
                    yield RawPlan(task, range(start, row))
                start = row + 1


def substitute(plan: RawPlan, others: Sequence[RawPlan]) -> list[int | RawPlan]:
    """Return a plan's actions, with other tasks' plans in place of their stretches, longest first (Figure 2)."""
    first, last = plan.span.start, plan.span.stop
    inside = [other for other in others if first <= other.span.start and other.span.stop <= last]
    covering: dict[int, RawPlan] = {}
    for other in sorted(inside, key=lambda other: -len(other.span)):
        if other.span != plan.span and covering.keys().isdisjoint(other.span):
            covering.update(dict.fromkeys(other.span, other))
    return list(dict.fromkeys(covering.get(action, action) for action in plan.span))


def dependency_graph(entries: Sequence[Entry], vocabulary: Vocabulary) -> Edges:
    """Return an edge to each action from the latest that provides each of its preconditions (Figure 3)."""
    feeds = [(link.cause, link.effect) for link in vocabulary.domain.stated if link.kind == "direct" and link.sign > 0]
    providers: dict[Term | int, int] = {}  # by term, or by the actor that exists
    edges: Edges = set()
    for index, entry in enumerate(entries):
        operator = vocabulary.by_text[entry.action]
        terms = [
            term for need in operator.needs if not (need.negated or operator.is_actor(need)) for term in need.terms
        ]
        edges.update((providers[need], index) for need in (*terms, entry.actor) if need in providers)
        given = [*operator.gives, *(effect for cause, effect in feeds if cause in operator.gives)]
        providers.update(dict.fromkeys(given, index))
        if entry.made is not None:
            providers[entry.made] = index
    return edges


def timely(edges: Edges, entries: Sequence[Entry]) -> Edges:
    """Return the dependencies on actions that had succeeded before the dependent one began: timespan analysis."""
    return {(a, b) for a, b in edges if (end := entries[a].finished) is not None and end <= entries[b].turn}


def acquire(recording: Recording, strategy: Strategy, vocabulary: Vocabulary) -> list[Case]:
    """Return the cases that a strategy learns from a demonstration."""
    entries, tasks = recording.entries, tasks_of(vocabulary)
    steps = [step_of(entry, vocabulary) for entry in entries]
    if strategy.order == "none":
        plans = [RawPlan(tasks[0], range(index, index + 1)) for index in range(len(entries))]
    else:
        plans = [RawPlan(tasks[0], range(len(entries)))]  # also when it is cut short of the win
    subplans = list(raw_plans(task_matrix(recording.states(), tasks[1:]), tasks[1:])) if strategy.hierarchical else []
    edges = dependency_graph(entries, vocabulary) if strategy.order in ("dependencies", "timespans") else set()
    if strategy.order == "timespans":
        edges = timely(edges, entries)
    cases = []
    for plan in plans + subplans:
        parts, first = substitute(plan, subplans), entries[plan.span.start]
        order = pairwise(range(len(parts))) if strategy.order == "sequence" else _contract(edges, parts)
        body = tuple(steps[part] if isinstance(part, int) else Step(part.task, task=True) for part in parts)
        source = Source("demonstration", f"{recording.name}, from turn {first.turn}")
        cases.append(Case(plan.task, first.state, Plan(str(plan.task), plan.task, body, tuple(order), source)))
    return cases


def step_of(entry: Entry, vocabulary: Vocabulary) -> Step:
    """Return an action as a step, with what adaptation needs to know of its parameters."""
    operator = vocabulary.by_text[entry.action]
    arguments: Mapping[str, str | float] = {
        ACTOR: entry.actor,
        KIND: entry.kind,
        DISTANCE: entry.distance,
        **{TARGET + phrase: value for phrase, value in entry.target.items()},
        **{HAD + term.phrase: entry.state.get(term.phrase, 0.0) for term in operator.gives},
    }
    return Step(operator.term, arguments=tuple(arguments.items()))


def _contract(edges: Edges, parts: Sequence[int | RawPlan]) -> list[tuple[int, int]]:
    """Return the edges between actions as edges between the parts of a plan that hold them."""
    place = {action: n for n, part in enumerate(parts) for action in ([part] if isinstance(part, int) else part.span)}
    return sorted({(place[a], place[b]) for a, b in edges if a in place and b in place and place[a] != place[b]})
