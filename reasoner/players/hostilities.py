"""Which peace the campaigns may break. A war is easier to begin than to end, so few are worth beginning."""

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import offered
from reasoner.contests import Contests, Treaties
from reasoner.players.plan_values import PlanValues, Worths


class Hostilities:
    """Keeps the player to one war at a time and, unless it must win by force, to wars that it can walk to."""

    def __init__(self, values: PlanValues) -> None:
        self.values, self._treaties = values, offered(values.match, Treaties)
        self.is_committed = False  # winning, or not losing, depends on taking what rivals hold
        self.openers: set[int] = set()  # the action types that begin a war

    def spared(self, contests: Contests, worths: Worths) -> NDArray[np.bool_]:
        """Return the contests that are not worth the war that they would take. A wish can ask for any."""
        if not self._treaties or not (peace := self._treaties.peace(contests)).holds.any():
            return np.zeros(len(contests.types), bool)
        needed = (state for action in set(contests.types.tolist()) for state in self.values.states_needed(action))
        self.openers = {action for state in needed for action in self.values.actions.providers.get(state, ())}
        if (~peace.holds & ~peace.is_overseas & (worths.totals > 0)).any():
            spared = peace.holds
        elif self.is_committed:
            spared = np.zeros_like(peace.holds)
        else:
            spared = peace.holds & (peace.is_overseas | (not self._can_begin_a_war()))
        return spared & np.array([worths.urges.get(row, (1,))[0] <= 1 for row in range(len(spared))])

    def first_at_peace(self, contests: Contests) -> int | None:
        """Return the target of the first of some contests that a peace protects."""
        holds = self._treaties.peace(contests).holds if self._treaties else np.zeros(len(contests.types), bool)
        return int(contests.targets[holds][0]) if holds.any() else None

    def _can_begin_a_war(self) -> bool:
        match, among = self.values.match, self.values.actions.mask(sorted(self.openers))
        mine = (each for each in match.actors() if each.type == match.domain.me)
        return any(len(match.options_among(me, among).types) for me in mine)
