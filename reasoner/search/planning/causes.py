"""A plan's causal links: which later step, or which goal, each step is for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reasoner.search.planning.tables import ALL, ANY, State
from reasoner.search.planning.task import Task


class Link(NamedTuple):
    condition: int | None  # what the step makes true, or brings nearer; None if it changes an amount that is used
    item: int  # the atom or the variable that it changes
    is_variable: bool
    consumer: int  # the later step that needs it; the plan's length for a goal


def causal_links(task: Task, plan: Sequence[int], states: Sequence[State]) -> list[list[Link]]:
    """Return each step's links, in the order of their consumers. `states` are those before each step, and the last.

    An atom comes from the last step that changed it. A comparison comes from every step that moved it the right way.
    """
    formulas, operators = task.formulas, task.operators
    links: list[list[Link]] = [[] for _ in plan]
    setter: dict[int, int] = {}  # by atom: the last step that changed it
    movers: dict[int, list[int]] = {}  # by variable: the steps that changed it
    credited: dict[tuple[int, int | None], int] = {}  # how many of a variable's movers a condition has looked at

    def leaves(condition: int, state: State) -> Iterator[int]:
        kind, parts = formulas.conditions[condition]
        if kind not in (ALL, ANY):
            yield condition
        for part in parts if kind == ALL else [each for each in parts if kind == ANY and state.truth[each]][:1]:
            yield from leaves(part, state)

    def credit(slot: int, condition: int | None, consumer: int) -> None:
        for variable in sorted(formulas.variables_in(slot)):
            steps = movers.get(variable, [])
            for step in steps[credited.get((variable, condition), 0) :]:
                if condition is None or not states[step + 1].values[slot] <= states[step].values[slot]:
                    links[step].append(Link(condition, variable, True, consumer))
            credited[variable, condition] = len(steps)

    for step, state in enumerate(states):
        effects = range(*operators.effects[plan[step] : plan[step] + 2]) if step < len(plan) else ()
        fired = [effect for effect in effects if state.truth[operators.when.row(effect)].all()]
        needs = operators.needs.row(plan[step]) if step < len(plan) else list(task.goals)
        needs += [condition for effect in fired for condition in operators.when.row(effect)]
        for condition in dict.fromkeys(leaf for need in needs for leaf in leaves(need, state)):
            if (slot := formulas.compared(condition)) is not None:
                credit(slot, condition, step)
            elif (atom := (*formulas.conditions[condition][1], condition)[0]) in setter:
                links[setter[atom]].append(Link(condition, atom, False, step))
        for effect in fired:
            for amount in operators.amount[slice(*operators.updates.start[effect : effect + 2])].tolist():
                credit(amount, None, step)
        for effect in fired:
            touched = operators.adds.row(effect) + operators.deletes.row(effect)
            setter |= {atom: step for atom in touched if state.truth[atom] != states[step + 1].truth[atom]}
            for variable in operators.updates.row(effect):
                movers.setdefault(variable, []).append(step)
    return links


def nearest_ways(links: Sequence[Sequence[Link]]) -> list[Link | None]:
    """Return for each step the link that begins its way to a goal: a goal of its own, or else the first consumer's."""
    ways: list[Link | None] = [None] * len(links)
    for step in reversed(range(len(links))):
        useful = [link for link in links[step] if link.consumer == len(links) or ways[link.consumer]]
        ways[step] = min(
            useful, key=lambda link: (link.consumer < len(links), link.condition is None, link.consumer), default=None
        )
    return ways
