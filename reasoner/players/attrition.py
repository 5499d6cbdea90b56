"""Noticing how soon new actors are lost, so that none is counted on for longer than it will last."""

from math import exp

import numpy as np

from reasoner.domain import Term
from reasoner.goals.effects import Effects
from reasoner.sample import Entity

_PRIOR = 40  # the periods of life for which a kind is taken to have fared as all kinds together have


class Attrition:
    """Counts, by kind, the young actors that have gone without being used up, and the turns that such have lived."""

    def __init__(self, effects: Effects) -> None:
        self.state, self.actions, self.parameters = effects.state, effects.actions, effects.parameters
        self._young: dict[Entity, tuple[Term, int]] = {}  # each with its kind, and the turn when it was first seen
        self._known: set[Entity] = set()
        self._lost: dict[Term, float] = {}
        self._lived: dict[Term, float] = {}
        self._turn, self._actions_read = self.state.match.turn, len(self.state.match.history)

    def watch(self) -> None:
        """Take in who has come and gone. What was counted before fades."""
        match, youth = self.state.match, self.parameters.turns(self.parameters.youth)
        used_up = {
            action.actor for _, action in match.history[self._actions_read :] if self.actions.uses_up[action.type]
        }
        turns, self._turn, self._actions_read = match.turn - self._turn, match.turn, len(match.history)
        for counts in (self._lost, self._lived):
            for kind in counts:
                counts[kind] *= exp(-turns / youth)
        present = self._present()
        for actor, (kind, since) in list(self._young.items()):
            self._lived[kind] = self._lived.get(kind, 0) + turns
            self._lost[kind] = self._lost.get(kind, 0) + (actor not in present and actor not in used_up)
            if actor not in present or match.turn >= since + youth:
                del self._young[actor]
        self._young |= {actor: (kind, match.turn) for actor, kind in present.items() if actor not in self._known}
        self._known = set(present)

    def survival(self, action: int) -> float:
        """Return the chance that the actor which an action makes will outlive its youth; 1 if it makes none."""
        if not (kind := self.actions.makes.get(action)) or not (lost := sum(self._lost.values())):
            return 1.0
        prior = _PRIOR * self.parameters.period
        usual = lost / (sum(self._lived.values()) + prior)
        rate = (self._lost.get(kind, 0) + prior * usual) / (self._lived.get(kind, 0) + prior)
        return exp(-rate * self.parameters.turns(self.parameters.youth))

    def _present(self) -> dict[Entity, Term]:
        found: dict[Entity, Term] = {}
        for kind in dict.fromkeys(self.actions.makes.values()):
            if len(rows := np.flatnonzero(self.state.column(kind))):
                ids = self.state.sample.tables[kind.entity].ids[rows].tolist()
                found |= {Entity(kind.entity, id): kind for id in ids}
        return found
