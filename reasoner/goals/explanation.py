"""The only builder of goal chains. It follows the contributions that gave an action its value."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from reasoner.domain import Term
from reasoner.goals.objective import Objective
from reasoner.goals.operators import Levels, unknown

NEGLIGIBLE = 1e-9


class Contribution(NamedTuple):
    """The worth that one goal gave to an action, or to a subgoal. Positive worth is a reason in favour."""

    goal: Term
    worth: float
    words: str = ""  # the entity and the thing, for the trace's sentence: "for the Settlers that city 3 is building"
    onward: "Callable[[], Iterable[Contribution]] | None" = None  # what gave `goal` its worth here, if not as usual
    is_price: bool = False  # the worth came from spending a stock on `goal`


Contributions = Callable[[Term], Iterable[Contribution]]
"""For a goal, what each of its parents gave it."""


class Reason(NamedTuple):
    """Why an action has its value, as a `Decision` records it."""

    goals: tuple[str, ...]
    numbers: tuple[tuple[str, float], ...]
    notes: tuple[str, ...] = ()
    purpose: str = ""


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
        effects: Sequence[Term] = (),
    ) -> Reason:
        """Return the trace of an action whose value is the sum of `parts`, at most one for each goal.

        The chain goes through the largest part. If that was measured further up than the action's own `effects`, as
        science is for a road, it begins with the links that lead there.
        """
        ranked = sorted((part for part in parts if abs(part.worth) > NEGLIGIBLE), key=lambda part: -part.worth)
        chain = self.chain(ranked[0], contributions, levels) if ranked and ranked[0].worth > 0 else []
        goals = self.linked([step.goal for step in chain], effects)
        words = list(dict.fromkeys(step.words for step in chain if step.words))
        if len(words) == 1 and len(chain) > 2:
            words.append(f"and so to {self.objective.name(chain[-2].goal)}")
        return Reason(
            tuple(map(self.objective.name, goals)),
            tuple((self.objective.name(part.goal), float(part.worth)) for part in ranked),
            tuple(self.objective.notes(goals, turn, levels)),
            ", ".join(words[:3]),
        )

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

    def linked(self, goals: Sequence[Term], effects: Sequence[Term] = ()) -> list[Term]:
        """Return a chain in which each goal is linked to the next, and that begins at one of `effects` if it can.

        A preview measures a sum and not its parts, so a chain can skip from "has Irrigation" to "food surplus". The
        links between are filled in; where there are none, the chain is joined at its next goal that links lead to.
        """
        ways = (self._ways_up(effect).get(goals[0]) for effect in effects if goals)
        chain = list(next((way for way in ways if way and set(way[:-1]).isdisjoint(goals)), goals[:1]))
        place = 0
        while place < len(goals) - 1:
            here, way = goals[place], (goals[place], goals[place + 1])
            if way[1] not in self.objective.parents[here]:
                ways = (self._ways_up(here).get(later) for later in goals[place + 1 :])
                way = next((way for way in ways if way and set(way[1:-1]).isdisjoint((*goals, *chain))), way)
            chain += way[1:]
            place = goals.index(way[-1])
        return chain

    def _ways_up(self, goal: Term) -> dict[Term, tuple[Term, ...]]:
        """Return the shortest way from a goal to each that it changes by itself, with no action between."""
        if goal not in self._ways:
            ways = self._ways[goal] = {goal: (goal,)}
            for term in (reached := [goal]):
                for parent, evidence in self.objective.parents[term].items():
                    if parent not in ways and any(each.kind not in ("enables", "rate") for each in evidence):
                        ways[parent] = (*ways[term], parent)
                        reached.append(parent)
        return self._ways[goal]


def given_by(parents: Mapping[Term, Mapping[Term, float]]) -> Contributions:
    """Return the contributions in a table: by goal, then by parent, the worth that the parent gave."""
    return lambda goal: (Contribution(parent, worth) for parent, worth in parents.get(goal, {}).items())
