"""The lattice player under hidden state: each goal adds a part to every action's value over the belief."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.belief.players import BeliefPlayer
from reasoner.belief.tabular import action_values
from reasoner.domain import Term
from reasoner.goals.depths import DepthValues
from reasoner.goals.explanation import Contribution, Explainer
from reasoner.goals.objective import Objective
from reasoner.sample import Action
from reasoner.trace import Alternative, Decision
from reasoner.worths import GoalWorths

STEPS_AHEAD = 20
MOST_PAIRED, MOST_PAIR_STATES = 6, 1_000_000  # beyond these, parts are solved one at a time
LEAST_AT_RISK = 0.01  # of all reward to come, so that an edited subgoal counts even where all is safe
WISHED_LEVEL = 0.03  # of all reward to come: the cost of each unit by which a wished level is missed
WISHED_ACTION = 0.0005  # and the worth of an action that is wished for more often, for each unit of strength

ByAction = NDArray[np.float64]


class Part(NamedTuple):
    """What each action gains for one goal, over the worst action."""

    goal: Term
    worths: ByAction
    words: str


class QmdpPlayer(BeliefPlayer):
    """QMDP: the goal about the game's ending is worth the reward that it saves, by value iteration over the belief.

    That already counts the learned subgoals, such as distance, at their true worth. So a subgoal has a part of its own
    only as far as the user's edits make it worth more or less than was learned.
    """

    def prepare(self) -> None:
        assert self.knowledge
        self._objective, factored = Objective(self.match.domain, self.knowledge, self.match), self.game.factored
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
        levels = {objective.domain.tops[0].term: self.match.score, ending: 0.0}
        levels |= {term: float(np.mean(values)) for term, values in self.game.measure(self.particles()).items()}
        losses, (risks, after) = self._losses(), self._look_ahead()
        at_risk = max(float(losses.min()), LEAST_AT_RISK * self._endless)
        worths = DepthValues(objective, objective.weights(turn, levels.get), share=partial(self._share, at_risk))
        self._worths = worths
        parts = [*self._goal_parts(worths, losses, after, at_risk), *self._wish_parts(levels, after)]
        values = sum((part.worths for part in parts), np.zeros(len(losses)))
        barred = self._barred(risks, objective.barred(turn, levels.get))
        best, *others = np.lexsort((self.rng.random(len(values)), -values, np.not_equal(barred, ""))).tolist()
        named = [part for part in parts if part.goal in objective.goals]
        contributions = (Contribution(part.goal, float(part.worths[best]), part.words) for part in named)
        reason = self._explainer.reason(contributions, worths.contributions, turn, levels.get)
        alternatives = tuple(
            Alternative(
                self.words(action),
                self._leading(named, action),
                float(values[action]),
                barred[action] or self._outlook(losses[action], risks[action]),
            )
            for action in others
        )
        changes = (f"{term} {np.mean(values[best]):.2g} (now {levels[term]:.2g})" for term, values in after.items())
        outlook = self._outlook(losses[best], risks[best]), f"after this step it expects {' and '.join(changes)}"
        return best, Decision(
            turn,
            self.match.name(self.actor),
            self.words(best),
            reason.goals,
            alternatives,
            float(values[best]),
            (*reason.numbers, ("risk", risks[best])),
            (*self.game.whereabouts(self.particles()), *outlook, *reason.notes),
            purpose=reason.purpose or "by lot, as no move that it may make is better for any goal",
        )

    def worths(self) -> GoalWorths:
        return self._worths.shown("what one more unit of it is worth in reward, as the game now stands")

    def _outlook(self, loss: float, risk: float) -> str:
        at_once = f", with a risk of {risk:.1%} in this very step" * (risk > 0)
        return f'it would expect to lose {loss:.3g} of its reward to "{self.game.ending}"{at_once}'

    def _losses(self) -> ByAction:
        """Return the reward that each action is expected to lose, against a game that never ends."""
        mine, *others = self.particles().T
        believed = [
            q[(mine, slice(None), *(others[part] for part in group))].mean(axis=0, dtype=np.float64)
            for q, group in zip(self._q, self._groups, strict=True)
        ]
        losses = (self._endless - np.array(believed)).sum(axis=0) / self._memberships
        return np.asarray(losses.round(9) + 0.0)  # no rounding noise, and no negative zero

    def _look_ahead(self) -> tuple[list[float], dict[Term, NDArray[np.float64]]]:
        """Return each action's risk of ending the game, and each quantity after it, by action and particle."""
        risks, after, seed = [], [], int(self.rng.integers(2**60))  # every action meets the same luck
        for action in range(self.moves):
            risks.append(self.belief.project(self.model, action, seed) / self.belief.size)
            after.append(self.game.measure(self.particles(self.belief.spare)))
        return risks, {term: np.array([measured[term] for measured in after], float) for term in after[0]}

    def _share(self, at_risk: float, child: Term, parent: Term) -> float:
        """Return the worth of a unit of a goal, for each unit of its parent's. The ending costs what is at risk."""
        size = sum(influence.magnitude for influence in self._objective.parents[child][parent])
        return size * (at_risk if parent == self.game.ending else 1.0)

    def _goal_parts(
        self, worths: DepthValues, losses: ByAction, after: dict[Term, NDArray[np.float64]], at_risk: float
    ) -> Iterator[Part]:
        objective, ending = self._objective, self.game.ending
        signed = {goal: worth * objective.goals[goal].direction for goal, worth in worths.worth.items()}
        if ending in signed:
            words = f"as the safest move over the next {STEPS_AHEAD} steps"
            yield Part(ending, _above_worst(losses * signed[ending]), words)
        for term, values in after.items():
            learned = (way for way in objective.model.influences if (way.cause, way.effect) == (term, ending))
            counted = signed.get(ending, 0.0) * at_risk * sum(way.sign * way.magnitude for way in learned)
            if not np.isclose(surplus := signed.get(term, 0.0) - counted, 0.0, atol=1e-12):
                direction = objective.goals[term].direction if term in objective.goals else np.sign(counted)
                gains = surplus * direction * _above_worst(values.mean(axis=1) * direction)
                yield Part(term, gains, f"for {'more' if direction > 0 else 'less'} {term}")

    def _wish_parts(self, levels: dict[Term, float], after: dict[Term, NDArray[np.float64]]) -> Iterator[Part]:
        """Yield a part for each wished level, by its expected shortfall, and each wish to act more or less often."""
        wishes = self._objective.wishes
        for progress in (one for one in wishes.current() if one.applies(levels.get)) if wishes else ():
            wish, stake = progress.wish, self._endless * progress.goal.priority
            if wish.kind == "level" and wish.terms and after.keys() >= {*wish.terms} and not wish.change:
                values = np.sum([after[term] for term in wish.terms], axis=0)
                gains = -WISHED_LEVEL * np.abs(values.clip(progress.least, progress.most) - values).mean(axis=1)
            elif wish.kind in ("more", "less") and wish.actions:
                is_named = [not terms.isdisjoint(wish.actions) for terms in self._terms()]
                gains = WISHED_ACTION * wish.strength * wish.direction * np.array(is_named)
            else:
                continue
            yield Part(progress.goal.term, stake * _above_worst(gains), f'for the wish "{progress.goal.name}"')

    def _barred(self, risks: list[float], barred: dict[Term, str]) -> list[str]:
        """Return why each action must not be taken, if so. A forbidden ending leaves only the least risky ones."""
        reasons = [next((why for term, why in barred.items() if term in terms), "") for terms in self._terms()]
        least = min((risk for risk, reason in zip(risks, reasons, strict=True) if not reason), default=1.0)
        ending = self._objective.unwanted.get(self.game.ending, "")
        return [reason or ending * (risk > least) for risk, reason in zip(risks, reasons, strict=True)]

    def _terms(self) -> list[set[Term]]:
        """Return, for each move, the actions that it counts as from here."""
        actions, moves = self.match.domain.actions, (Action(move, self.actor) for move in range(self.moves))
        return [{actions[number].term for number in self.match.types_of(move)} for move in moves]

    def _leading(self, parts: list[Part], action: int) -> str:
        """Return the name of the goal that an action does most for; empty if it is the worst for all."""
        part = max(parts, key=lambda part: part.worths[action], default=None)
        return self._objective.name(part.goal) if part and part.worths[action] > 0 else ""


def _above_worst(gains: ByAction) -> ByAction:
    return np.asarray(gains - gains.min())
