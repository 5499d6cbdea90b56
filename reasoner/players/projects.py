"""Looking through chains of prerequisites: a first step is worth what the whole chain brings for its time."""

from collections.abc import Callable
from math import exp, expm1, log1p
from typing import NamedTuple

import numpy as np

from reasoner.players.appraisal import Appraisal, Appraiser
from reasoner.players.choice import Candidates
from reasoner.players.market import TURNS_BETWEEN_RECKONINGS, Offer
from reasoner.players.network import Array
from reasoner.players.trellis import Steps
from reasoner.sample import Entity

MEMORY = 12  # turns for which an action that is not legal yet is not appraised again, and a choice is remembered
LONGEST = 7  # steps to an action that another decision would take
SHARE_THAT_USES = 0.5  # of the actors of a type, how many are taken to want an action that one of them wants
ADAPT = 0.8  # of what a future standing choice would gain today, the least that it keeps once play has adapted to it
HASTE = 2.0  # how many times what a chain opens is reckoned to gain by coming sooner: today's economy understates it
NOTICE = 3  # turns in which losing an action costs nothing, as the orders in hand are filled first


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
    """Finds the best chain that each candidate begins, and what a step would close."""

    def __init__(self, appraiser: Appraiser, appraise: Callable[[Entity, Candidates], Appraisal]) -> None:
        self.appraise, self.supplies = appraise, appraiser.supplies
        self.trellis, self.market, self.effects = appraiser.trellis, appraiser.market, appraiser.effects
        self.repertoire, self.match = appraiser.repertoire, appraiser.match
        self._known: dict[int, float] = {}  # by action that is not legal yet: its surplus
        self._known_until = 0
        self._reliance: list[tuple[int, list[int], float]] = []  # a choice's turn, what would bar it, its advantage

    def best(self, actor: Entity, types: list[int]) -> dict[int, Project]:
        """Return, for each action type that something waits for, the chain through it that brings most a turn."""
        firsts = {action for action in types if self.trellis.opens[action]}
        waiting = {action: steps for action, steps in self.trellis.waits_for.items() if steps and steps & firsts}
        if not waiting:
            return {}
        durations = self._durations(actor, min(firsts))
        own, spans = self._own_gains(actor, types, durations).tolist(), durations.tolist()
        verb = self.effects.actions[min(firsts)].term[:2]
        chains = {
            steps | {aim}: (aim, 0.0) for aim, steps in waiting.items() if self.effects.actions[aim].term[:2] == verb
        }
        others = {aim: steps for aim, steps in waiting.items() if self.effects.actions[aim].term[:2] != verb}
        if self.market.deadline == np.inf:  # in a race, a detour seldom repays itself before the end
            chains |= self._opened({aim: steps for aim, steps in others.items() if len(steps) <= LONGEST})
        best: dict[int, Project] = {}
        growth, left = self.market.growth(), self.market.turns_left
        for steps, (aim, opened) in chains.items():
            turns = sum(spans[step] for step in steps)
            share_left = 1 - log1p(growth * turns) / growth / left  # the pace grows with the economy
            project = Project(steps, aim, sum(own[step] for step in steps), opened * max(share_left, 0), turns)
            for first in steps & firsts if share_left > 0 or self.market.deadline < np.inf else ():
                if first not in best or project.value > best[first].value:
                    best[first] = project
        return best

    def note_choice(self, action: int, advantage: float) -> None:
        """Remember how much better an order was than the next best, if some other action would rule it out."""
        providers = (self.repertoire.providers.get(term, ()) for term in self.repertoire.excludes(action))
        if closers := [each for found in providers for each in found if each != action]:
            self._reliance.append((self.match.turn, closers, advantage))

    def closed(self) -> Array:
        """Return by action type what the orders that it rules out would have gained, at the rate of the last turns."""
        self._reliance = [choice for choice in self._reliance if choice[0] + MEMORY > self.match.turn]
        lost = np.zeros(len(self.repertoire.phrases))
        for _, closers, advantage in self._reliance:
            lost[closers] += advantage
        return lost * max(0, self.market.turns_left - NOTICE) / MEMORY

    def turns_to(self, actor: Entity, action: int) -> float:
        """Return how long an action and all that it waits for will take, at a pace that grows with the economy."""
        steps, growth = {action, *(self.trellis.waits_for.get(action) or ())}, self.market.growth()
        paced = next((step for step in steps if step in self.effects.pace), action)
        return log1p(growth * self._durations(actor, paced)[list(steps)].sum()) / growth

    def at_the_margin(self, actor: Entity, action: int, offer: Offer, project: Project | None) -> Offer:
        """Return what more of a stock would bring, where it buys each thing once.

        It would lengthen the list of things at its dear end, and bring sooner what the present chain opens.
        """
        if self._buys_all_in_turn(actor, action):
            offer = offer._replace(amount=max(offer.amount, self._dearest(actor, action)))
        if project:
            turns, growth = self.turns_to(actor, project.aim), self.market.growth()
            at_stake = project.opened + project.gain * (self.market.deadline < np.inf)
            a_turn = HASTE * at_stake * max(growth, 1 / self.market.turns_left)
            last_pace = self.supplies.inflow(actor, action) * exp(growth * turns)
            offer = offer._replace(bonus=a_turn / last_pace, until=self.match.turn + turns + TURNS_BETWEEN_RECKONINGS)
        return offer

    def _buys_all_in_turn(self, actor: Entity, action: int) -> bool:
        """Tell whether an action is one of a list of things that a stock of mine buys once each, to the game's end."""
        mine = actor.type == self.match.domain.me and action in self.effects.pace
        return mine and bool(self.repertoire.excludes(action)) and self.market.deadline == np.inf

    def _own_gains(self, actor: Entity, types: list[int], durations: Array) -> Array:
        """Return what each step brings. Those that will be taken in any case all pay alike, so their order is free."""
        typical = self.effects.typical(np.arange(len(durations)))._replace(turns=0 * durations)
        worth = self.market.worth()
        gains: Array = typical.parts(worth._replace(emphasis=np.ones(len(durations))), self.market.now).sum(axis=1)
        if self._buys_all_in_turn(actor, types[0]):
            going = 0.999 * (gains / durations)[types].max()  # a tie goes to the step that pays best by itself
            sure = self.effects.costs <= self._dearest(actor, types[0])
            gains = np.where(sure, np.maximum(gains, going * durations), gains)
        return gains * worth.emphasis - self.closed()

    def _dearest(self, actor: Entity, action: int) -> float:
        """Return the cost of the last thing that a stock will buy in the turns left, cheapest first."""
        stock, growth = self.effects.pace[action][0], self.market.growth()
        left = self.supplies.inflow(actor, action) * expm1(growth * self.market.turns_left) / growth
        ahead = (each for each, steps in self.trellis.waits_for.items() if steps is not None)
        costs = np.sort(
            [self.effects.costs[each] for each in ahead if self.effects.pace.get(each, (None,))[0] == stock]
        )
        return float(costs[min(int(np.cumsum(costs).searchsorted(left)), len(costs) - 1)])

    def _durations(self, actor: Entity, example: int) -> Array:
        paced = example in self.effects.pace
        turns = self.effects.costs / self.supplies.inflow(actor, example) if paced else self.effects.delays
        return np.maximum(turns, 1)

    def _opened(self, waiting: dict[int, Steps]) -> dict[Steps, tuple[int, float]]:
        """Return for each chain the best action that it opens, and what all that it opens would add today."""
        if self.match.turn >= self._known_until:
            self._known, self._known_until = {}, self.match.turn + min(MEMORY, self.match.turn)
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
        gains = appraisal.gains - going * appraisal.turns * (self.effects.costs[types] > 0)
        if actor.type == self.match.domain.me:
            gains = np.maximum(gains, ADAPT * appraisal.parts.clip(0).sum(axis=1))
        many = max(1.0, SHARE_THAT_USES * count)
        return {
            aim: gain * (1 if self.repertoire.unique[aim] else many)
            for aim, gain in zip(aims, gains.tolist(), strict=False)
        }
