"""Choosing among the ways to win: the player judges how far off each is, and gives the nearest the worth of winning."""

from collections.abc import Collection, Iterable, Iterator
from math import log1p

import numpy as np

from reasoner.capabilities import offered
from reasoner.contests import Surveyed
from reasoner.domain import Term
from reasoner.goals.operators import holds
from reasoner.goals.values import Demand
from reasoner.players.campaigns import Campaigns
from reasoner.players.plan_values import PlanValues

LOYALTY = 1.25  # how much nearer another way must be, for a change to it
GROUNDWORK = 0.3  # of a step's worth: that of each thing which its maker must have first


class Victories:
    """The ways to win are of three sorts, which their goals tell apart.

    A quantity wins at the last turn. A state that some action brings about wins after that action's plan. Any other
    state is won from the rivals, by campaigns. The quantity keeps its worth under every way: it measures strength.
    """

    def __init__(self, values: PlanValues, campaigns: Campaigns | None) -> None:
        self.values, self.campaigns = values, campaigns
        self.objective, self.state, self.match = values.objective, values.state, values.match
        self.parameters, self.prerequisites = values.effects.parameters, values.valuation.prerequisites
        self._surveyed = offered(self.match, Surveyed)
        self._mine = [term for term, way in self.objective.ways.items() if way.sign > 0]
        self._finishing = {  # by way: the action that ends its plan
            way: action
            for way in self._mine
            for goal in self.objective.children[way]
            if way in self.objective.propositions and self.objective.parents[goal][way][0].kind == "depends"
            for action in values.actions.providers.get(goal, ())
        }
        self.pursued: Term | None = None
        self.turns: dict[Term, float] = {}  # by way that the rules allow: how far off it is judged to be
        self._is_told = False
        self._fought = 0  # turns spent on a way that rivals resist: the longer it has taken, the longer it will

    def demands(self) -> list[Demand]:
        """Choose the way to pursue, and return the worth that this gives to its goals and to stopping a rival."""
        ways, weights = self.objective.ways, self.objective.weights(self.match.turn, self.state.mine)
        allowed = [way for way in self._mine if all(holds(each, self.state.mine) for each in ways[way].conditions)]
        allowed = [way for way in allowed if way not in self.objective.unwanted]
        self.turns = {way: self._turns_to(way) for way in allowed}
        left = (self.match.last_turn or np.inf) - self.match.turn
        too_late = {way for way in allowed if way in self.objective.propositions and self.turns[way] > left}
        if not allowed:
            return []
        favoured = [way for way in allowed if weights.get(way, 1) == max(weights.get(each, 1) for each in allowed)]
        self.pursued = min(
            favoured, key=lambda way: (way in too_late, self.turns[way] / (LOYALTY if way == self.pursued else 1))
        )
        self._is_told = len(favoured) == 1 < len(allowed)
        if self._pursues_conquest():
            self._fought += self.parameters.turns(self.parameters.revalue)
        top = ways[self.pursued].effect
        measures = (abs(reward * (self.state.mine(way) or 0)) for way, reward in self.objective.rewards().items())
        stake = self.parameters.victory * max(next(measures, 0), self.parameters.least_measure)
        if self._is_told:
            stake *= self.parameters.diligence if self.pursued in self._finishing else self.parameters.resolve
        chosen = max(weights.get(self.pursued, 1.0), 1.0)  # a weight above 1 has chosen the way, whatever its size
        return [*self._pursuit(self.pursued, stake, chosen), *self._answers(top, stake)]

    def needs_force(self) -> bool:
        """Tell whether the way pursued is won from the rivals, or one of them is about to win."""
        return self._pursues_conquest() or any(map(self.state.mine, self._rivals(quantities=False)))

    def _pursues_conquest(self) -> bool:
        return self.pursued in self.objective.propositions and self.pursued not in self._finishing

    def notes(self, chain: Collection[str]) -> list[str]:
        """Say, for a trace that leads to the way pursued, why it is that one."""
        if self.pursued is None or len(self.turns) < 2 or self.objective.name(self.pursued) not in chain:
            return []
        distances = {
            way: f"about {turns:.0f} turns off" if turns < np.inf else "out of sight"
            for way, turns in self.turns.items()
        }
        others = "; ".join(
            f'"{self.objective.name(way)}" is {far}' for way, far in distances.items() if way != self.pursued
        )
        why = "the way to win that you chose" if self._is_told else "the nearest way to win"
        return [f'victory: "{self.objective.name(self.pursued)}" is {why}, {distances[self.pursued]}; {others}']

    def _turns_to(self, way: Term) -> float:
        tuned = self.parameters
        if way not in self.objective.propositions:
            rivals = (self.state.mine(term) or 0 for term in self._rivals(quantities=True))
            is_behind = max(rivals, default=0) > (self.state.mine(way) or 0)
            return ((self.match.last_turn or np.inf) - self.match.turn) * (tuned.uphill if is_behind else 1)
        if (action := self._finishing.get(way)) is not None:
            is_done = self.state.mine(self.values.actions.served[action][0])
            if not is_done and action not in self.prerequisites.waits_for:
                return np.inf
            growth, turns = self.values.valuation.growth(), 0 if is_done else sum(self._steps(action).values())
            return self.objective.ways[way].delay + tuned.slowing * log1p(growth * turns) / growth
        return tuned.uphill * self._turns_to_conquer() + self._fought

    def _steps(self, aim: int) -> dict[int, float]:
        """Return the turns that each step to an action would take, over all its uses, if all my entities joined in."""
        effects, turns = self.values.effects, {}
        for step, uses in self.prerequisites.uses(aim).items():
            if paced := effects.paced.get(step):
                inflow = float(self.state.column(effects.actions.inflows[paced[0]]).clip(0).sum())
                turns[step] = uses * paced[1] / max(inflow, 1.0)
        return turns

    def _turns_to_conquer(self) -> float:
        """Return how long my makers would take to raise the forces for all the rivals' sites, found or not."""
        if not self.campaigns or not len((contests := self.campaigns.field.contests()).sites):
            return np.inf
        effects, field = self.values.effects, self.campaigns.field
        making = [
            each for each in self.values.actions.makes if each in effects.paced and self.prerequisites.possible[each]
        ]
        inflows = (self.state.column(effects.actions.inflows[effects.paced[each][0]]).clip(0).sum() for each in making)
        paces = field.strengths_made(making, contests.only([0])) * np.fromiter(inflows, float) / effects.costs[making]
        resistance = contests.resistance[np.unique(contests.sites, return_index=True)[1]].sum() / self._share_known()
        lacking = self.parameters.attrition * resistance - sum(field.strengths(contests.only([0])).values())
        pace = paces.max(initial=0.0)
        return max(lacking, 0) / pace + 2 * self.campaigns.tactics.patience if pace > 0 else np.inf

    def _share_known(self) -> float:
        return max(self._surveyed.share_known(), 1e-3) if self._surveyed else 1.0

    def _pursuit(self, way: Term, stake: float, weight: float) -> Iterator[Demand]:
        """Share the worth of winning among what is still to be done."""
        top = self.objective.ways[way].effect
        if way not in self.objective.propositions:
            reward = self.parameters.spite * abs(self.objective.rewards().get(way, 0.0))
            growth = self._rival_growth()
            yield from (Demand(term, -reward, top, growth=growth) for term in self._rivals(quantities=True))
        elif (aim := self._finishing.get(way)) is None:
            sites = len(set(self.campaigns.field.contests().sites.tolist())) if self.campaigns else 0
            yield Demand(way, stake / weight * self._share_known() ** 2 / (sites + 2), top)
        else:
            yield Demand(way, stake / weight, top)
            yield from self._plan_demands(aim, stake)

    def _rival_growth(self) -> float:
        """Return the mean rate a turn at which a rival will grow until the horizon. It falls as the game ages."""
        tuned, ahead = self.parameters, self.values.valuation.turns_left
        slowing = tuned.rival_power * log1p(ahead / max(self.match.turn, 1)) / ahead
        return min(tuned.rival_growth / tuned.period, slowing)

    def _plan_demands(self, aim: int, stake: float) -> Iterable[Demand]:
        """Share a worth among the steps to an action by their time, and give some to what their makers need."""
        actions, uses, turns = self.values.actions, self.prerequisites.uses(aim), self._steps(aim)
        demands: dict[Term, Demand] = {}
        for step in turns:
            provided, *later = self.prerequisites.causal_links(step, aim)
            worth = stake * turns[step] / uses[step] / sum(turns.values())
            demands[provided] = Demand(provided, worth, later[0] if later else actions.served[aim][0])
            needs = (each.terms[0] for each in actions.types[step].preconditions if not each.negated)
            for need in needs if len(self.prerequisites.waits_for[step]) <= self.parameters.longest_chain else ():
                if need.entity != actions.domain.me and need in actions.providers and need not in demands:
                    demands[need] = Demand(need, GROUNDWORK * worth, provided)
        return demands.values()

    def _answers(self, top: Term, stake: float) -> Iterator[Demand]:
        """Give the worth of winning to undoing each state by which a rival is about to win.

        That would end all that my entities are still to bring, which early on is far more than they have brought.
        """
        for term in filter(self.state.mine, self._rivals(quantities=False)):
            yield Demand(term, -max(stake, self.parameters.victory * self.values.valuation.holdings()), top)

    def _rivals(self, quantities: bool) -> list[Term]:
        theirs = (term for term, way in self.objective.ways.items() if way.sign < 0)
        return [term for term in theirs if (term in self.objective.propositions) != quantities]
