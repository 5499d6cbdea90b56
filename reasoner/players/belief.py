"""The lattice player under hidden state: each active goal adds a part to every action's value over the belief."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from reasoner.belief.players import BeliefPlayer
from reasoner.belief.tabular import action_values
from reasoner.domain import Term
from reasoner.trace import Alternative, Decision

STEPS_AHEAD = 20
MOST_PAIRED, MOST_PAIR_STATES = 6, 1_000_000  # beyond these, parts are solved one at a time

Parts = dict[Term, NDArray[np.float64]]  # by goal, then action


class QmdpPlayer(BeliefPlayer):
    """The goal about the game's ending is worth the reward that it saves, by value iteration against pairs of parts.

    That leaves out what more of them do together and what the belief hides, which is where the learned subgoals help:
    each is worth its expected change, times its magnitude along the lattice, times the reward that is at risk.
    """

    def prepare(self) -> None:
        assert self.knowledge
        self._lattice, factored = self.knowledge.lattice, self.game.factored
        self._endless = float(factored.rewards.max()) / (1 - factored.discount)
        parts = range(len(factored.kinds))
        paired = 2 <= len(parts) <= MOST_PAIRED and len(factored.rewards) ** 3 <= MOST_PAIR_STATES
        self._groups = [sorted(group, key=factored.kinds.__getitem__) for group in combinations(parts, 1 + paired)]
        self._memberships = len(self._groups) * (1 + paired) / len(parts)  # of each part
        kinds = [tuple(factored.kinds[part] for part in group) for group in self._groups]
        solved = {one: action_values(factored, one, STEPS_AHEAD, self._endless) for one in set(kinds)}
        self._q = [solved[one] for one in kinds]
        actions = self.match.domain.actions
        allowed = [number for number, action in enumerate(actions) if action.term not in self._lattice.forbidden]
        self._allowed = allowed or list(range(len(actions)))  # a step has to be made

    def decide(self) -> tuple[int, Decision]:
        parts, risks = self._parts()
        values = sum(parts.values(), np.zeros(len(self._allowed)))
        best, *others = np.lexsort((self.rng.random(len(values)), -values)).tolist()
        goals = [
            self._leading_goal(parts, option, others[0] if option == best and others else best)
            for option in (best, *others)
        ]
        chains = [self._lattice.chains[goal] if goal else () for goal in goals]
        alternatives = tuple(
            Alternative(
                self.words(self._allowed[option]),
                chain[0] if chain else "",
                float(values[option]),
                f'its risk of "{self.game.ending}" was {risks[option]:.1%}',
            )
            for option, chain in zip(others, chains[1:], strict=True)
        )
        numbers = (
            *((self._lattice.by_term[goal].name, float(part[best])) for goal, part in parts.items()),
            ("risk", risks[best]),
        )
        action, notes = self._allowed[best], tuple(self.game.whereabouts(self.particles()))
        name = self.match.name(self.actor)
        return action, Decision(
            self.match.turn, name, self.words(action), chains[0], alternatives, float(values[best]), numbers, notes
        )

    def _parts(self) -> tuple[Parts, list[float]]:
        """Return each active goal's part in the value of each allowed action, and each action's risk."""
        mine, *others = (now := self.particles()).T
        believed = [
            q[(mine, slice(None), *(others[part] for part in group))].mean(axis=0, dtype=np.float64)
            for q, group in zip(self._q, self._groups, strict=True)
        ]
        losses = (self._endless - np.array(believed)).sum(axis=0)[self._allowed] / self._memberships
        worths = self._worths(max(float(losses.min()), 0.0))
        before = {goal: level for goal, level in self.game.measure(now).items() if goal in worths}
        parts = {goal: np.zeros(len(losses)) for goal in before}
        risks, seed = [], int(self.rng.integers(2**60))  # every action meets the same luck
        for option, action in enumerate(self._allowed):
            risks.append(self.belief.project(self.model, action, seed) / self.belief.size)
            after = self.game.measure(self.particles(self.belief.spare))
            for goal, part in parts.items():
                part[option] = worths[goal] * (after[goal] - before[goal])
        if (ending := self.game.ending) in worths:
            parts = {ending: worths[ending] * (losses - self._endless), **parts}
        return parts, risks

    def _worths(self, at_risk: float) -> dict[Term, float]:
        """Return what one more of each active goal's term is worth, passed down its shortest chain."""
        lattice, weights = self._lattice, self._lattice.weights(self.match.turn)
        sizes: dict[Term, float] = {}
        for term, (name, *above) in lattice.chains.items():
            size = 1.0
            if above:
                parent = lattice.by_name[above[0]].term
                magnitude = sum(influence.magnitude for influence in lattice.evidence(name, above[0]))
                size = sizes[parent] * magnitude * (at_risk if parent == self.game.ending else 1.0)
            sizes[term] = size * weights.get(term, 1.0)
        return {term: size * lattice.by_term[term].direction for term, size in sizes.items()}

    @staticmethod
    def _leading_goal(parts: Parts, option: int, rival: int) -> Term | None:
        """Return the goal that favours one option most over another."""
        return max(parts, key=lambda goal: parts[goal][option] - parts[goal][rival], default=None)
