"""Holding to a standing choice that costs time to change, such as a government, while prices swing."""

import numpy as np

from reasoner.goals.effects import Effects, Prediction
from reasoner.goals.network import Array


class Transitions:
    """A transition is made at once if it has only now become possible, and else once it has paid for some time.

    Marginal values answer to the choice in force: what that is poor in is dear, which makes every other look better.
    """

    def __init__(self, effects: Effects) -> None:
        self.effects, self.match, self.parameters = effects, effects.state.match, effects.parameters
        self._paying_since: dict[int, float] = {}  # by action type: infinite while it does not pay

    def refusals(self, prediction: Prediction, values: Array) -> dict[int, str]:
        """Take in what the player's own candidates are worth, and return the transitions that must wait, by row."""
        turn, wait, refusals = self.match.turn, self.parameters.turns(self.parameters.reign), {}
        for row in np.flatnonzero((prediction.turns > 0) & (self.effects.costs[prediction.types] == 0)).tolist():
            action = int(prediction.types[row])
            since = min(self._paying_since.get(action, -np.inf), turn) if values[row] > 0 else np.inf
            self._paying_since[action] = since
            if turn - wait < since <= turn:
                refusals[row] = f"a change takes time, and this one has paid only since turn {since:g}"
        return refusals

    def note(self, action: int) -> None:
        """Start afresh after a transition, as all was valued against the choice that it ends."""
        if action in self._paying_since:
            self._paying_since = dict.fromkeys(self._paying_since, np.inf)
