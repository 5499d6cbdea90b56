"""Regression through preconditions: the steps that each action still waits for (Hinrichs & Forbus, section 4.2)."""

import numpy as np

from reasoner.domain import Condition
from reasoner.goals.state import StateView
from reasoner.players.repertoire import Repertoire

Steps = frozenset[int]


class Trellis:
    """The actions that must come before each action, as far as the player's own propositions go."""

    def __init__(self, repertoire: Repertoire, scene: StateView) -> None:
        self.repertoire, self.scene = repertoire, scene
        self._me = repertoire.domain.me
        self._conditions = {
            action: [need for need in repertoire.domain.actions[action].preconditions if self._is_mine(need)]
            for action in np.flatnonzero(repertoire.allowed).tolist()
        }
        self._watched = sorted({term for needs in self._conditions.values() for need in needs for term in need.terms})
        self._columns = [scene.columns[term] for term in self._watched]
        self._state: bytes | None = None
        self.waits_for: dict[int, Steps | None] = {}  # None: nothing that I can do makes it legal
        self.opens = np.zeros(len(repertoire.phrases))  # how many wait for it, halved for each other step they need
        self.possible = repertoire.allowed.copy()  # waits for nothing

    def update(self) -> bool:
        """Regress again if a proposition that matters has changed; return whether one has."""
        values = self.scene.sample.tables[self._me].values[0, self._columns] if self._columns else np.zeros(0)
        if values.tobytes() == self._state:
            return False
        self._state = values.tobytes()
        self._true = {term for term, value in zip(self._watched, values.tolist(), strict=True) if value}
        self.waits_for, self.opens = {}, np.zeros_like(self.opens)
        for action in self._conditions:
            steps = self._regress(action)
            self.possible[action] = steps == frozenset()
            if steps:
                self.opens[list(steps)] += 0.5 ** (len(steps) - 1)
        return True

    def _is_mine(self, condition: Condition) -> bool:
        return all(term.entity == self._me and term in self.repertoire.propositions for term in condition.terms)

    def _regress(self, action: int) -> Steps | None:
        if action not in self.waits_for:
            self.waits_for[action] = None  # an action cannot wait for itself
            ways = [self._shortest_way(condition) for condition in self._conditions[action]]
            if None not in ways:
                self.waits_for[action] = frozenset(step for way in ways for step in way or ())
        return self.waits_for[action]

    def _shortest_way(self, condition: Condition) -> Steps | None:
        if self._true.isdisjoint(condition.terms) == condition.negated:
            return frozenset()
        if condition.negated:
            return None
        providers = [action for term in condition.terms for action in self.repertoire.providers.get(term, ())]
        ways = [steps | {action} for action in providers if (steps := self._regress(action)) is not None]
        return min(ways, key=len, default=None)
