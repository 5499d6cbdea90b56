"""Values without magnitudes: a goal is worth half of the best goal that it serves (Hinrichs & Forbus, section 4.2)."""

from collections.abc import Callable, Iterable, Iterator

from reasoner.domain import Term
from reasoner.goals.explanation import Contribution
from reasoner.goals.objective import Objective, Weights
from reasoner.worths import GoalWorths

DECAY = 0.5
SIDE_SHARE = 1e-4  # what a goal's other parents add: only enough to break ties


class DepthValues:
    """The worth of each goal that is being worked towards, with each parent's contribution.

    `is_live(child, parent)` tells whether a link counts in the present state. A goal with no way up by such links has
    no worth. A player that knows the size of a link gives it as `share(child, parent)`, in place of the half.
    """

    def __init__(
        self,
        objective: Objective,
        weights: Weights,
        is_live: Callable[[Term, Term], bool] = lambda *link: True,
        share: Callable[[Term, Term], float] = lambda *link: DECAY,
    ) -> None:
        chosen = {way: 1.0 for way in objective.ways if weights.get(way, 1.0) > 1}  # the user has said how to win
        rewards = chosen | objective.rewards()
        self.depth, self._ways = dict.fromkeys(rewards, 0), objective.ways
        self.worth: dict[Term, float] = {}
        self._given: dict[Term, dict[Term, float]] = {top: {} for top in rewards}
        for goal in (reached := list(rewards)):
            given = self._given[goal].values()
            best = abs(rewards.get(goal, 0.0)) or max(given) + SIDE_SHARE * (sum(given) - max(given)) / len(given)
            self.worth[goal] = best * weights.get(goal, 1.0)
            for child in objective.children[goal]:
                if child not in self.worth and is_live(child, goal):
                    if child not in self.depth:
                        self.depth[child] = self.depth[goal] + 1
                        reached.append(child)
                    self._given.setdefault(child, {})[goal] = share(child, goal) * self.worth[goal]

    def shown(self, meaning: str) -> GoalWorths:
        def given(goal: Term) -> Iterable[tuple[Term, float]]:
            way = self._ways.get(goal) if self.depth.get(goal) == 0 else None
            return [(way.effect, self.worth[goal])] if way else self._given.get(goal, {}).items()

        return GoalWorths(self, meaning, self.worth.get, given)

    def contributions(self, goal: Term) -> Iterator[Contribution]:
        return (Contribution(parent, worth) for parent, worth in self._given.get(goal, {}).items())
