"""The only builder of goal chains. It follows the contributions that gave an action its value."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Influence, Term
from reasoner.goals.objective import Objective
from reasoner.goals.operators import Levels, holds, unknown

NEGLIGIBLE = 1e-9


class Contribution(NamedTuple):
    """The worth that one goal gave to an action, or to a subgoal. Positive worth is a reason in favour."""

    goal: Term
    worth: float
    words: str = ""  # the entity and the thing, for the trace's sentence: "for the Settlers that city 3 is building"
    onward: "Onward | None" = None  # what gave `goal` its worth here, if not as usual
    is_price: bool = False  # the worth came from spending a stock on `goal`
    is_example: bool = False  # that purchase is another actor's, and only shows what the stock is worth


Onward = Callable[[], Iterable[Contribution]]
Contributions = Callable[[Term], Iterable[Contribution]]
"""For a goal, what each of its parents gave it."""


class Reason(NamedTuple):
    """Why an action has its value, as a `Decision` records it."""

    goals: tuple[str, ...]
    numbers: tuple[tuple[str, float], ...]
    notes: tuple[str, ...] = ()
    purpose: str = ""


class Ranking(NamedTuple):
    """The values of a decision's candidates, each by its row. Only a positive value is worth acting on."""

    values: NDArray[np.floating]
    goal: Callable[[int], Term | None]  # the goal that gives a candidate most
    reason: Callable[[int], Reason]
    refusals: Mapping[int, str] = {}  # why a candidate was ruled out, whatever it would bring
    harm: Callable[[int], Term | None] = lambda row: None  # the goal that a candidate costs most


class Explainer:
    """Builds chains on one lattice. It names no goal that is achieved, and none that gave no worth."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self._ways: dict[Term, dict[Term, tuple[Term, ...]]] = {}

    def reason(
        self,
        parts: Iterable[Contribution],
        contributions: Contributions,
        turn: int,
        levels: Levels = unknown,
        state: Levels | None = None,
        effects: Sequence[Term] = (),
    ) -> Reason:
        """Return the trace of an action whose value is the sum of `parts`, at most one for each goal.

        The chain goes through the largest part. If that was measured further up than the action's own `effects`, as
        science is for a road, it begins with the links that lead there. `levels` is the state as the actor meets it;
        what is achieved is read from `state`, if that differs.
        """
        ranked = sorted((part for part in parts if part.worth), key=lambda part: -part.worth)
        chain = self.chain(ranked[0], contributions, state or levels) if ranked and ranked[0].worth > 0 else []
        lead = self._lead([step.goal for step in chain], effects, state or levels)
        goals = self.linked([step.goal for step in chain], lead, state or levels)
        averted = (f"to {self.objective.name(goal)}" for goal in lead if self.objective.goals[goal].kind == "prevent")
        return Reason(
            tuple(map(self.objective.name, goals)),
            tuple((self.objective.name(part.goal), float(part.worth)) for part in ranked),
            tuple(self.objective.notes(goals, turn, levels)),
            ", ".join(filter(None, (next(averted, ""), self._purpose(chain)))),
        )

    def _purpose(self, chain: list[Contribution]) -> str:
        """Return the end of a trace's sentence: the change, what that is for, and the goal just below the top."""
        goals = self.objective.goals
        if len(chain) > 1 and chain[-2].goal in self.objective.ways:  # the way to win says more than winning does
            chain = chain[:-1]
        kept = next((place for place, step in enumerate(chain) if place and goals[step.goal].kind == "maintain"), None)
        worded = [step for step in chain[:kept] if step.words]
        example = next((place for place, step in enumerate(worded) if step.is_example), None)
        if example is not None:  # what another's purchase is for is no purpose of this action
            follows_a_price = (
                example > 0 and worded[example - 1].is_price
            )  # then it qualifies no change, and is left out
            worded = worded[: example + (not follows_a_price)]
        words = list(dict.fromkeys(step.words for step in worded))
        amounts = [goals[step.goal] for step in chain if step.goal not in self.objective.propositions]
        if amounts and not (chain[0].words or (chain[0].is_price and words)):
            words.insert(0, f"for {'more' if amounts[0].direction > 0 else 'less'} {amounts[0].term.phrase}")
        if kept:  # what is protected says more than what that is good for
            words = [*words[:2], f"and so to {goals[chain[kept].goal].name}"]
        elif len(words) == 1 and len(chain) > 1 and not words[0].endswith(f" {chain[-1].goal.phrase}"):
            end = goals[chain[-2].goal]
            is_said = len(chain) == 2 or words[0].endswith(end.term.phrase) or end.kind == "achieve"
            is_said |= chain[-1].goal in self.objective.propositions  # to win says more than any amount
            words.append(f"and so to {goals[chain[-1].goal].name if is_said else end.name}")
        return ", ".join(words[:3])

    def chain(self, first: Contribution, contributions: Contributions, levels: Levels = unknown) -> list[Contribution]:
        """Return the way from a goal up to a top goal, at each step to the parent that gave it most.

        Worth also goes round loops: shields buy settlers, whose cities yield shields. A chain visits no goal twice and
        passes as few further prices as it can, so it leaves a loop where the best other parent is least far behind.
        It is `first` alone if no way up carries worth.
        """
        order = count()
        queue: list[tuple[int, float, int, list[Contribution]]] = [(0, -1.0, next(order), [first])]
        expanded = set()
        while queue:
            prices, share, _, chain = heappop(queue)
            last, has_price = chain[-1], any(step.is_price for step in chain)
            if last.goal in self.objective.tops:
                return chain
            if way := self.objective.ways.get(last.goal):
                return [*chain, Contribution(way.effect, last.worth)]
            if (last.goal, has_price) in expanded:
                continue
            expanded.add((last.goal, has_price))
            parents = [each for each in (last.onward() if last.onward else contributions(last.goal)) if each.worth > 0]
            most, visited = max((each.worth for each in parents), default=1.0), {step.goal for step in chain}
            for parent in parents:
                if parent.goal not in visited and not self.objective.is_achieved(parent.goal, levels):
                    further = prices + (parent.is_price and has_price)
                    heappush(queue, (further, share * parent.worth / most, -next(order), [*chain, parent]))
        return [first]

    def _lead(self, goals: Sequence[Term], effects: Sequence[Term], levels: Levels) -> Sequence[Term]:
        """Return the goals by which one of an action's own `effects` changes the first of `goals`, if that is known.

        A preview measures a sum and not its parts, so it skips from "has Irrigation" to "food surplus".
        """
        ways = (self._way_at_once(effect, goals[0], levels) for effect in effects if goals)
        return next((way[:-1] for way in ways if way and set(way[:-1]).isdisjoint(goals)), ())

    def _way_at_once(self, lower: Term, upper: Term, levels: Levels) -> tuple[Term, ...]:
        """Return the shortest way between two goals, unless it takes turns or has a link that is seen to be idle."""
        way = self.ways_up(lower).get(upper, ())
        evidence = (self.objective.parents[child][parent] for child, parent in pairwise(way))
        return way if all(any(_acts(each, levels) for each in link) for link in evidence) else ()

    def linked(self, goals: Sequence[Term], lead: Sequence[Term] = (), levels: Levels | None = None) -> list[Term]:
        """Return a chain that begins with `lead`, and in which each goal is linked to the next, where a way is known.

        With `levels`, a gap is a measured change, and is filled in only by a way that acts at once in that state.
        A count of entities stands for all that a new one yields, so it joins the chain at the first goal that its
        links lead to. A thing that was only the means of reaching the next goal drops out.
        """
        chain = [*lead, *goals[:1]]
        parents, place = self.objective.parents, 0
        while place < len(goals) - 1:
            here, later = goals[place], goals[place + 1 :]
            way: tuple[Term, ...] | None = (here, later[0])
            if later[0] not in parents[here]:
                is_count = here in self.objective.counted
                ways = [self.ways_up(here).get(each) for each in later[: None if is_count else 1]]
                ways = [self._way_at_once(here, later[0], levels)] if levels and not is_count else ways
                way = next((way for way in ways if way and set(way[1:-1]).isdisjoint((*goals, *chain))), None)
            if not way and len(chain) > 1 and later[0] in parents[chain[-2]]:
                chain.pop()
            chain += way[1:] if way else later[:1]
            place = goals.index(chain[-1])
        return chain

    def extended(self, goal: Term | None, chain: Sequence[Term]) -> list[Term]:
        """Return a chain with a goal put before it, as when a plan's step gives what a later step needs.

        A plan can come back to a term, as one move serves the next; the chain then goes on from there. Where the
        lattice has no link for the need, such as that something be false, the shortest way of links joins the chain.
        """
        ways = {goal: [goal]} if goal is not None and goal in self.objective.goals else {}
        for term in (reached := list(ways)):
            if term in chain:
                return [*ways[term][:-1], *chain[chain.index(term) :]]
            parents = self.objective.parents[term]
            for parent in (*(each for each in chain if each in parents), *parents):
                if parent not in ways:
                    ways[parent] = [*ways[term], parent]
                    reached.append(parent)
        return list(chain)

    def ways_up(self, goal: Term) -> dict[Term, tuple[Term, ...]]:
        """Return the shortest way from a goal to each that it changes by itself, with no action between."""
        if goal not in self._ways:
            ways = self._ways[goal] = {goal: (goal,)}
            for term in (reached := [goal]):
                for parent, evidence in self.objective.parents[term].items():
                    if parent not in ways and any(each.kind not in ("enables", "rate") for each in evidence):
                        ways[parent] = (*ways[term], parent)
                        reached.append(parent)
        return self._ways[goal]


def _acts(influence: Influence, levels: Levels) -> bool:
    """Tell whether an influence can change its effect at once, as far as a state shows."""
    is_idle = any(holds(condition, levels) is False for condition in influence.conditions)
    return (
        influence.kind not in ("direct", "limit")
        and not is_idle
        and not (influence.times and levels(influence.times) == 0)
    )


def along(goals: Sequence[Term], worth: float, words: str = "", onward: Onward | None = None) -> Contribution:
    """Return worth that comes down a known way, such as a plan's causal links, from its last goal to its first."""
    first, *rest = goals
    return Contribution(first, worth, words, (lambda: [along(rest, worth, "", onward)]) if rest else onward)
