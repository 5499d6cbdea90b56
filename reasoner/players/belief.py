"""The lattice player under hidden state: each goal adds a part to every action's value over the belief."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from reasoner.belief.players import BeliefPlayer
from reasoner.belief.tabular import action_values
from reasoner.domain import Term
from reasoner.goals.depths import DepthValues
from reasoner.goals.explanation import Contribution, Explainer
from reasoner.goals.objective import Objective
from reasoner.trace import Alternative, Decision

STEPS_AHEAD = 20
MOST_PAIRED, MOST_PAIR_STATES = 6, 1_000_000  # beyond these, parts are solved one at a time

ByAction = NDArray[np.float64]


class QmdpPlayer(BeliefPlayer):
    """QMDP: the goal about the game's ending is worth the reward that it saves, by value iteration over the belief.

    That already counts the learned subgoals, such as distance, at their true worth. So a subgoal has a part of its own
    only as far as the user's edits make it worth more or less than was learned.
    """

    def prepare(self) -> None:
        assert self.knowledge
        self._objective, factored = Objective(self.match.domain, self.knowledge), self.game.factored
        self._explainer = Explainer(self._objective)
        self._endless = float(factored.rewards.max()) / (1 - factored.discount)
        parts = range(len(factored.kinds))
        paired = 2 <= len(parts) <= MOST_PAIRED and len(factored.rewards) ** 3 <= MOST_PAIR_STATES
        self._groups = [sorted(group, key=factored.kinds.__getitem__) for group in combinations(parts, 1 + paired)]
        self._memberships = len(self._groups) * (1 + paired) / len(parts)  # of each part
        kinds = [tuple(factored.kinds[part] for part in group) for group in self._groups]
        solved = {one: action_values(factored, one, STEPS_AHEAD, self._endless) for one in set(kinds)}
        self._q = [solved[one] for one in kinds]

    def decide(self) -> tuple[int, Decision]:
        objective, turn, ending = self._objective, self.match.turn, self.game.ending
        levels = {objective.domain.tops[0].term: self.match.score, ending: 0.0} | self.game.measure(self.particles())
        losses, (risks, changes) = self._losses(), self._look_ahead(levels)
        at_risk = max(float(losses.min()), 0.0)
        worths = DepthValues(
            objective, objective.weights(turn, levels.get), share=lambda *link: self._share(at_risk, *link)
        )
        parts = self._parts(worths, losses, changes, at_risk)
        values = sum(parts.values(), np.zeros(len(losses)))
        barred = self._barred(risks, objective.barred(turn, levels.get))
        best, *others = np.lexsort((self.rng.random(len(values)), -values, list(map(bool, barred)))).tolist()
        words = {
            goal: f"to {objective.name(goal)}, expected to go from {levels[goal]:.3g} to {levels[goal] + by[best]:.3g}"
            for goal, by in changes.items()
            if goal in objective.goals
        }
        words[ending] = self._safety_words(losses, best, others[0])
        contributions = [
            Contribution(goal, float(part[best]), words[goal])
            for goal, part in parts.items()
            if goal in objective.goals
        ]
        reason = self._explainer.reason(contributions, worths.contributions, turn, levels.get)
        alternatives = tuple(
            Alternative(
                self.words(action),
                self._leading(parts, action),
                float(values[action]),
                barred[action] or f'its risk of "{ending}" in this step was {risks[action]:.1%}',
            )
            for action in others
        )
        return best, Decision(
            turn,
            self.match.name(self.actor),
            self.words(best),
            reason.goals,
            alternatives,
            float(values[best]),
            (*reason.numbers, ("risk", risks[best])),
            (*self.game.whereabouts(self.particles()), *reason.notes),
            purpose=reason.purpose or "by lot, as no move is better for any goal",
        )

    def _losses(self) -> ByAction:
        """Return the reward that each action is expected to lose, against a game that never ends."""
        mine, *others = self.particles().T
        believed = [
            q[(mine, slice(None), *(others[part] for part in group))].mean(axis=0, dtype=np.float64)
            for q, group in zip(self._q, self._groups, strict=True)
        ]
        return np.asarray((self._endless - np.array(believed)).sum(axis=0) / self._memberships)

    def _look_ahead(self, levels: dict[Term, float]) -> tuple[list[float], dict[Term, ByAction]]:
        """Return each action's risk of ending the game, and its expected change of each measured quantity."""
        risks, after, seed = [], [], int(self.rng.integers(2**60))  # every action meets the same luck
        for action in range(len(self.match.domain.actions)):
            risks.append(self.belief.project(self.model, action, seed) / self.belief.size)
            after.append(self.game.measure(self.particles(self.belief.spare)))
        return risks, {term: np.array([measured[term] for measured in after]) - levels[term] for term in after[0]}

    def _share(self, at_risk: float, child: Term, parent: Term) -> float:
        """Return the worth of a unit of a goal, for each unit of its parent's. The ending costs what is at risk."""
        size = sum(influence.magnitude for influence in self._objective.parents[child][parent])
        return size * (at_risk if parent == self.game.ending else 1.0)

    def _parts(
        self, worths: DepthValues, losses: ByAction, changes: dict[Term, ByAction], at_risk: float
    ) -> dict[Term, ByAction]:
        """Return each goal's part in each action's value: what the action gains for it, over the worst action."""
        goals, ending = self._objective.goals, self.game.ending
        signed = {goal: worth * goals[goal].direction for goal, worth in worths.worth.items()}
        parts = (
            {ending: abs(signed[ending]) * _above_worst(losses * np.sign(signed[ending]))} if ending in signed else {}
        )
        for term, change in changes.items():
            learned = (way for way in self._objective.model.influences if (way.cause, way.effect) == (term, ending))
            counted = signed.get(ending, 0.0) * at_risk * sum(way.sign * way.magnitude for way in learned)
            if not np.isclose(surplus := signed.get(term, 0.0) - counted, 0.0, atol=1e-12):
                direction = goals[term].direction if term in goals else np.sign(counted)
                parts[term] = surplus * direction * _above_worst(change * direction)
        return parts

    def _barred(self, risks: list[float], barred: dict[Term, str]) -> list[str]:
        """Return why each action must not be taken, if so. A forbidden ending leaves only the least risky ones."""
        reasons = [barred.get(action.term, "") for action in self.match.domain.actions]
        least = min((risk for risk, reason in zip(risks, reasons, strict=True) if not reason), default=1.0)
        ending = self._objective.unwanted.get(self.game.ending, "")
        return [reason or ending * (risk > least) for risk, reason in zip(risks, reasons, strict=True)]

    def _safety_words(self, losses: ByAction, best: int, runner_up: int) -> str:
        if self.game.ending not in self._objective.goals:
            return ""
        return (
            f"to {self._objective.name(self.game.ending)}: over the next {STEPS_AHEAD} steps it expects to lose "
            f'{losses[best]:.3g} of its reward, against {losses[runner_up]:.3g} after "{self.words(runner_up)}"'
        )

    def _leading(self, parts: dict[Term, ByAction], action: int) -> str:
        """Return the name of the goal that an action does most for; empty if it is the worst for all."""
        goal = max(parts, key=lambda goal: parts[goal][action], default=None)
        return self._objective.name(goal) if goal and parts[goal][action] > 0 else ""


def _above_worst(gains: ByAction) -> ByAction:
    return np.asarray(gains - gains.min())
