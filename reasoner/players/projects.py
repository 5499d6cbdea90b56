"""Looking through chains of prerequisites: a first step is worth what the whole chain brings for its time."""

from collections.abc import Callable
from math import expm1, log1p
from typing import NamedTuple

import numpy as np

from reasoner.players.appraisal import Appraisal, Appraiser
from reasoner.players.choice import Candidates
from reasoner.players.market import Offer
from reasoner.players.trellis import Steps
from reasoner.sample import Entity

MEMORY = 12  # turns for which an action that is not legal yet is not appraised again
LONGEST = 7  # steps to an action that another decision would take
SHARE_THAT_USES = 0.5  # of the actors of a type, how many are taken to want an action that one of them wants


class Project(NamedTuple):
    """A chain of steps, and what it is for."""

    steps: Steps
    aim: int  # the action at its end
    gain: float  # of the steps themselves
    opened: float  # the worth of what they make legal, over the turns that will be left
    turns: float  # at the present pace

    @property
    def value(self) -> float:
        return (self.gain + self.opened) / self.turns


class Projects:
    """Finds the best chain that each candidate begins."""

    def __init__(self, appraiser: Appraiser, appraise: Callable[[Entity, Candidates], Appraisal]) -> None:
        self.appraiser, self.appraise = appraiser, appraise
        self.trellis, self.market, self.effects = appraiser.trellis, appraiser.market, appraiser.effects
        self.repertoire, self.match = appraiser.repertoire, appraiser.match
        self._known: dict[int, float] = {}  # by action that is not legal yet: its surplus
        self._known_until = 0

    def best(self, actor: Entity, types: list[int]) -> dict[int, Project]:
        """Return, for each action type that something waits for, the chain through it that brings most a turn."""
        firsts = {action for action in types if self.trellis.opens[action]}
        waiting = {action: steps for action, steps in self.trellis.waits_for.items() if steps and steps & firsts}
        if not waiting:
            return {}
        everything = np.arange(len(self.repertoire.phrases))
        gains = (
            self.effects.typical(everything)
            ._replace(turns=0 * self.effects.delays)
            .parts(self.market.worth(), self.market.now)
        )
        own, durations = gains.sum(axis=1).tolist(), self._durations(actor, min(firsts))
        verb = self.effects.actions[min(firsts)].term[:2]
        chains = {
            steps | {aim}: (aim, 0.0) for aim, steps in waiting.items() if self.effects.actions[aim].term[:2] == verb
        }
        others = {aim: steps for aim, steps in waiting.items() if self.effects.actions[aim].term[:2] != verb}
        chains |= self._opened({aim: steps for aim, steps in others.items() if len(steps) <= LONGEST})
        best: dict[int, Project] = {}
        growth, left = self.market.growth(), self.market.turns_left
        for steps, (aim, opened) in chains.items():
            turns = sum(durations[step] for step in steps)
            share_left = 1 - log1p(growth * turns) / growth / left  # the pace grows with the economy
            project = Project(steps, aim, sum(own[step] for step in steps), opened * max(share_left, 0), turns)
            for first in steps & firsts if share_left > 0 or self.market.deadline < np.inf else ():
                if first not in best or project.value > best[first].value:
                    best[first] = project
        return best

    def turns_to(self, actor: Entity, action: int) -> float:
        """Return how long an action and all that it waits for will take, at a pace that grows with the economy."""
        durations, growth = self._durations(actor, action), self.market.growth()
        turns = sum(durations[step] for step in {action, *(self.trellis.waits_for.get(action) or ())})
        return log1p(growth * turns) / growth

    def at_the_margin(self, actor: Entity, action: int, offer: Offer, project: Project | None) -> Offer:
        """Return what more of a stock would bring, where it buys each thing once.

        It would lengthen the list of things at its dear end, and bring sooner what the present chain opens.
        """
        racing = self.market.deadline < np.inf
        if actor.type == self.match.domain.me and self.repertoire.excludes(action) and not racing:
            offer = offer._replace(amount=max(offer.amount, self._dearest(actor, action)))
        if project:
            sooner = min(1.0, self.turns_to(actor, project.aim) / self.market.turns_left)
            cost = project.turns * self.appraiser.inflow(actor, action)
            offer = offer._replace(bonus=(project.opened * sooner + project.gain * racing) * offer.amount / cost)
        return offer

    def _dearest(self, actor: Entity, action: int) -> float:
        """Return the cost of the last thing that a stock will buy in the turns left, cheapest first."""
        stock, growth = self.effects.pace[action][0], self.market.growth()
        left = self.appraiser.inflow(actor, action) * expm1(growth * self.market.turns_left) / growth
        ahead = (each for each, steps in self.trellis.waits_for.items() if steps is not None)
        costs = np.sort(
            [self.effects.costs[each] for each in ahead if self.effects.pace.get(each, (None,))[0] == stock]
        )
        return float(costs[min(int(np.cumsum(costs).searchsorted(left)), len(costs) - 1)])

    def _durations(self, actor: Entity, example: int) -> list[float]:
        paced = example in self.effects.pace
        turns = self.effects.costs / self.appraiser.inflow(actor, example) if paced else self.effects.delays
        durations: list[float] = np.maximum(turns, 1).tolist()
        return durations

    def _opened(self, waiting: dict[int, Steps]) -> dict[Steps, tuple[int, float]]:
        """Return for each chain the best action that it opens, and what all that it opens would add today."""
        if self.match.turn >= self._known_until:
            self._known, self._known_until = {}, self.match.turn + MEMORY
        stale = [aim for aim in waiting if aim not in self._known]
        for entity in dict.fromkeys(self.effects.actions[aim].term.entity for aim in stale):
            actors = [actor for actor in self.match.actors() if actor.type == entity]
            aims = [aim for aim in stale if self.effects.actions[aim].term.entity == entity]
            aims = [
                aim for aim in aims if aim not in self.repertoire.approaches and not self.effects.actions[aim].target
            ]
            if actors and aims:
                self._known |= self._surplus(actors[len(actors) // 3], aims, len(actors))
        chains: dict[Steps, tuple[int, float]] = {}
        for aim, gain in sorted(self._known.items(), key=lambda item: -item[1]):
            if gain > 0 and aim in waiting:
                best, total = chains.get(waiting[aim], (aim, 0.0))
                chains[waiting[aim]] = best, total + gain
        return chains

    def _surplus(self, actor: Entity, aims: list[int], count: int) -> dict[int, float]:
        """Return what actions would bring beyond the best use of the same time that is legal already."""
        legal = self.match.options(actor).types
        legal = (
            legal[self.repertoire.allowed[legal] & (self.effects.costs[legal] > 0)]
            if self.effects.costs[aims].any()
            else legal[:0]
        )
        types = np.concatenate([aims, legal])
        appraisal = self.appraise(actor, Candidates(types, np.full(len(types), -1), np.zeros(len(types))))
        going = max(appraisal.values[len(aims) :].max(initial=0.0), 0.0)
        gains = (appraisal.gains - going * appraisal.turns * (self.effects.costs[types] > 0)).tolist()
        many = max(1.0, SHARE_THAT_USES * count)
        return {
            aim: gain * (1 if self.repertoire.unique[aim] else many) for aim, gain in zip(aims, gains, strict=False)
        }
