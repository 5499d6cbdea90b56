"""Which peace the campaigns may break. A war is easier to begin than to end, so few are worth beginning."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import offered
from reasoner.contests import Contests, Treaties
from reasoner.goals.actions import Candidates
from reasoner.players.plan_values import PlanValues, Worths


class Hostilities:
    """Keeps the player to one war at a time and, unless it must win by force, to wars that it can walk to."""

    def __init__(self, values: PlanValues) -> None:
        self.values, self._treaties = values, offered(values.match, Treaties)
        self.is_committed = False  # winning, or not losing, depends on taking what rivals hold
        self.wanted_at = -np.inf  # the last turn in which a campaign gave war a worth
        self._openers: set[int] = set()  # the action types that begin a war

    def spared(self, contests: Contests, worths: Worths) -> NDArray[np.bool_]:
        """Return the contests that are not worth the war that they would take. A wish can ask for any."""
        if not self._treaties or not (peace := self._treaties.peace(contests)).holds.any():
            return np.zeros(len(contests.types), bool)
        needed = (state for action in set(contests.types.tolist()) for state in self.values.states_needed(action))
        self._openers = {action for state in needed for action in self.values.actions.providers.get(state, ())}
        if (~peace.holds & ~peace.is_overseas & (worths.totals > 0)).any():
            spared = peace.holds
        elif self.is_committed:
            spared = np.zeros_like(peace.holds)
        else:
            spared = peace.holds & (peace.is_overseas | (not self._can_begin_a_war()))
        return spared & np.array([worths.urges.get(row, (1,))[0] <= 1 for row in range(len(spared))])

    def aim(self, candidates: Candidates, closing_in: Contests | None) -> Candidates:
        """Return my own candidates, with a war declared only on the holder of a site that a force is closing in on."""
        if not (self._treaties and closing_in and (holds := self._treaties.peace(closing_in).holds).any()):
            return candidates
        begins_war = np.isin(candidates.types, list(self._openers))
        return candidates._replace(targets=np.where(begins_war, closing_in.targets[holds][0], candidates.targets))

    def refusals(self, candidates: Candidates, asked_for: Collection[int]) -> dict[int, str]:
        """Rule out a war on everybody while war has its worth from campaigns, which prices show for a while longer."""
        tuned = self.values.effects.parameters
        if self.values.match.turn > self.wanted_at + 2 * tuned.turns(tuned.revalue):
            return {}
        is_needless = np.isin(candidates.types, list(self._openers.difference(asked_for))) & (candidates.targets < 0)
        return dict.fromkeys(np.flatnonzero(is_needless).tolist(), "no force that is closing in needs a further war")

    def _can_begin_a_war(self) -> bool:
        match, among = self.values.match, self.values.actions.mask(sorted(self._openers))
        mine = (each for each in match.actors() if each.type == match.domain.me)
        return any(len(match.options_among(me, among).types) for me in mine)
