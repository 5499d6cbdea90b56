"""Looking through chains of prerequisites: a first step is worth what the whole chain brings for its time."""

from collections.abc import Callable
from math import exp, expm1, log1p, prod
from typing import NamedTuple

import numpy as np

from reasoner.goals.actions import Candidates
from reasoner.goals.attribution import Attribution
from reasoner.goals.explanation import Contribution, along
from reasoner.goals.network import Array
from reasoner.goals.prerequisites import Steps
from reasoner.goals.prices import Offer, Use
from reasoner.players.appraisal import Appraisal, Appraiser
from reasoner.sample import Entity
from reasoner.wording import ongoing

SAMPLED = (0.1, 0.35, 0.6, 0.85)  # the places, from oldest to newest, of the actors that stand for all of their type


class Project(NamedTuple):
    """A chain of steps, and what it is for."""

    first: int
    steps: Steps
    aim: int  # the action at its end
    gain: float  # of the steps themselves
    opened: float  # the worth of what they make legal, over the turns that will be left
    turns: float  # at the present pace

    @property
    def value(self) -> float:
        return (self.gain + self.opened) / self.turns


class Surplus(NamedTuple):
    """What an action that is not legal yet would add, and the appraisal that found it."""

    worth: float
    appraisal: Appraisal
    row: int


class Projects:
    """Finds the best chain that each candidate begins, and what a step would close."""

    def __init__(self, appraiser: Appraiser, appraise: Callable[[Entity, Candidates], Appraisal]) -> None:
        self.appraise, self.valuation, self.effects = appraise, appraiser.valuation, appraiser.effects
        self.prerequisites, self.actions = self.valuation.prerequisites, appraiser.actions
        self.match, self.parameters = appraiser.state.match, appraiser.parameters
        self._hazards = appraiser.hazards
        goals = self.actions.objective.goals
        tops = (top for top in self.actions.objective.rewards() if goals[top].kind == "achieve")
        self.winning = {action for top in tops for action in self.actions.providers.get(top, ())}
        self._surpluses: dict[int, Surplus] = {}
        self._known_until = 0
        self._reliance: list[tuple[int, list[int], float]] = []  # a choice's turn, what would bar it, its advantage

    def forget(self) -> None:
        """Drop the appraisals of what is not legal yet, because the weights have changed."""
        self._known_until = 0

    def best(self, actor: Entity, types: list[int], attribution: Attribution) -> dict[int, Project]:
        """Return, for each action type that something waits for, the chain through it that brings most a turn."""
        firsts = {action for action in types if self.prerequisites.opens[action]}
        waiting = {action: steps for action, steps in self.prerequisites.waits_for.items() if steps & firsts}
        harmed = {first: {harm.effect for harm in self.actions.harms[first]} for first in firsts}
        for aim, steps in list(waiting.items()):  # no chain does harm in order to mend it, as by a war to make peace
            if any(self.actions.served[aim][0] in harmed[first] for first in steps & firsts):
                del waiting[aim]
        if not waiting:
            return {}
        durations, is_race = self._durations(actor, min(firsts)), self.valuation.deadline < np.inf
        own, spans = self._own_gains(actor, types, durations, attribution).tolist(), durations.tolist()
        verb = self.actions.types[min(firsts)].term[:2]
        alike = {aim for aim in waiting if self.actions.types[aim].term[:2] == verb or aim in self.winning}
        chains = {waiting[aim] | {aim}: (aim, 0.0) for aim in waiting if aim in alike}
        if not is_race:  # in a race, a detour seldom repays itself before the end
            near = {aim: steps for aim, steps in waiting.items() if len(steps) <= self.parameters.longest_chain}
            chains |= self._opened({aim: steps for aim, steps in near.items() if aim not in alike})
        best: dict[int, Project] = {}
        growth, left = self.valuation.growth(), self.valuation.turns_left
        weights = self.actions.objective.weights(self.match.turn, self.valuation.state.seen_by(actor))
        for steps, (aim, opened) in chains.items():
            uses = self.prerequisites.uses(aim)
            turns = sum(spans[step] * uses.get(step, 1) for step in steps)
            share_left = 1 - log1p(growth * turns) / growth / left  # the pace grows with the economy
            gain = sum(own[step] for step in steps)
            for first in steps & firsts if share_left > 0 or is_race else ():
                links = self.prerequisites.causal_links(first, aim) if weights else ()
                weight = prod(weights.get(term, 1.0) for term in links)
                project = Project(first, steps, aim, weight * gain, weight * opened * max(share_left, 0), turns)
                if first not in best or project.value > best[first].value:
                    best[first] = project
        return best

    def contribution(self, project: Project, attribution: Attribution) -> Contribution:
        """Return what a project is for: its causal links, then what its aim brings."""
        links, aim = self.prerequisites.causal_links(project.first, project.aim), project.aim
        steps = sum(self.prerequisites.uses(aim).values())
        place = f"first of {steps} steps" if steps > 1 else "last step"
        words = f"as the {place} towards {ongoing(self.actions.phrases[aim])}"
        if not project.opened:
            typical = (self.effects.typical(np.array([step])) for step in (project.first, aim))
            uses = [Use(each._replace(turns=np.zeros(1))) for each in typical]
            first, last = (float(use.prediction.parts(attribution.values, self.valuation.now).sum()) for use in uses)
            if first >= 0.9 * last and first > 0:  # it is worth as much as what it leads to
                return attribution.use(uses[0], project.gain)
            end = attribution.use(uses[1], project.gain)
            return along(links, project.gain, words, lambda: [end])._replace(is_price=True)
        _, appraisal, row = self._surpluses[aim]
        end = appraisal.attribution.thing(aim, project.opened, "", lambda: appraisal.contributions(row))
        return along(links, project.opened, words, lambda: [end])._replace(is_price=True)

    def note_choice(self, action: int, advantage: float) -> None:
        """Remember how much better an order was than the next best, if some other action would rule it out.

        What supersedes it will do the same at a higher cost, so no more is at stake than about that cost.
        """
        providers = (self.actions.providers.get(term, ()) for term in self.actions.excludes(action))
        if closers := [each for found in providers for each in found if each != action]:
            (stock, cost), values = self.effects.paced[action], self.valuation.values()
            price = values.full[values.rows(self.valuation.now), self.effects.network.index[stock]]
            self._reliance.append((self.match.turn, closers, min(advantage, cost * price)))

    def closed(self) -> Array:
        """Return by action type what the orders that it rules out would have gained, at the rate of the last turns."""
        tuned, memory = self.parameters, self.parameters.turns(self.parameters.memory)
        self._reliance = [choice for choice in self._reliance if choice[0] + memory > self.match.turn]
        lost = np.zeros(len(self.actions.types))
        for _, closers, advantage in self._reliance:
            lost[closers] += advantage
        turns = min(self.valuation.turns_left - tuned.notice * tuned.period, tuned.turns(tuned.soon))  # it comes anyway
        return lost * max(0, turns) / memory

    def turns_to(self, actor: Entity, action: int) -> float:
        """Return how long an action and all that it waits for will take, at a pace that grows with the economy."""
        uses, growth = self.prerequisites.uses(action) | {action: 1}, self.valuation.growth()
        paced = next((step for step in uses if step in self.effects.paced), action)
        turns = float(self._durations(actor, paced)[list(uses)] @ list(uses.values()))
        return log1p(growth * turns) / growth if paced in self.effects.paced else turns

    def at_the_margin(self, actor: Entity, offer: Offer, project: Project | None, attribution: Attribution) -> Offer:
        """Return what more of a stock would bring, where it buys each thing once.

        It would lengthen the list of things at its dear end, and bring sooner what the present chain opens.
        """
        tuned = self.parameters
        if self._buys_all_in_turn(actor, offer.action):
            offer = offer._replace(amount=max(offer.amount, self._dearest(actor, offer.action)))
        if project:
            turns, growth = self.turns_to(actor, project.aim), self.valuation.growth()
            at_stake = project.opened + project.gain * (self.valuation.deadline < np.inf)
            a_turn = tuned.haste * at_stake * max(growth, 1 / self.valuation.turns_left)
            last_pace = self.effects.inflow(actor, offer.action) * exp(growth * turns)
            bonus = self.contribution(project, attribution)._replace(worth=a_turn / last_pace)
            offer = offer._replace(bonus=bonus, until=self.match.turn + turns + tuned.turns(tuned.revalue))
        return offer

    def _buys_all_in_turn(self, actor: Entity, action: int) -> bool:
        """Tell whether an action is one of a list of things that a stock of mine buys once each, to the game's end."""
        mine = actor.type == self.match.domain.me and action in self.effects.paced
        return mine and bool(self.actions.excludes(action)) and self.valuation.deadline == np.inf

    def _own_gains(self, actor: Entity, types: list[int], durations: Array, attribution: Attribution) -> Array:
        """Return what each step brings. Those that will be taken in any case all pay alike, so their order is free."""
        typical, values = self.effects.typical(np.arange(len(durations))), attribution.values
        table = (values.own if typical.is_measured else values.full)[values.rows(self.valuation.now)]
        gains: Array = (table[typical.terms] * typical.changes).sum(axis=1)
        if self._buys_all_in_turn(actor, types[0]):
            going = 0.999 * (gains / durations)[types].max()  # a tie goes to the step that pays best by itself
            sure = self.effects.costs <= self._dearest(actor, types[0])
            gains = np.where(sure, np.maximum(gains, going * durations), gains)
        return gains * values.solver.emphasis - self.closed()

    def _dearest(self, actor: Entity, action: int) -> float:
        """Return the cost of the last thing that a stock will buy in the turns left, cheapest first."""
        paced, growth = self.effects.paced, self.valuation.growth()
        left = self.effects.inflow(actor, action) * expm1(growth * self.valuation.turns_left) / growth
        ahead = (paced[each] for each in {action, *self.prerequisites.waits_for} if each in paced)
        costs = np.sort([cost for stock, cost in ahead if stock == paced[action][0]])
        return float(costs[min(int(np.cumsum(costs).searchsorted(left)), len(costs) - 1)])

    def _durations(self, actor: Entity, example: int) -> Array:
        paced = example in self.effects.paced
        turns = self.effects.costs / self.effects.inflow(actor, example) if paced else self.effects.delays
        return np.maximum(turns, 1)

    def _opened(self, waiting: dict[int, Steps]) -> dict[Steps, tuple[int, float]]:
        """Return for each chain the best action that it opens, and what all that it opens would add today."""
        turn, types = self.match.turn, self.actions.types
        if turn >= self._known_until:
            self._surpluses, self._known_until = {}, turn + min(self.parameters.turns(self.parameters.memory), turn)
        stale = [aim for aim in waiting if aim not in self._surpluses]
        stale = [aim for aim in stale if aim not in self.actions.approaches and not types[aim].target]
        for entity in dict.fromkeys(types[aim].term.entity for aim in stale):
            if actors := [actor for actor in self.match.actors() if actor.type == entity]:
                aims = [aim for aim in stale if types[aim].term.entity == entity]
                # Few may have a use for an action, and the jobs of a new actor may lie by the newer ones.
                first, *others = dict.fromkeys(actors[int(len(actors) * place)] for place in SAMPLED)
                self._surpluses |= self._surplus(first, aims, len(actors))
                for actor in others:
                    self._raise_surpluses(actor, aims, len(actors))
                makers = [aim for aim in aims if aim in self.actions.makes]
                if makers and (exposed := [actor for actor in self._hazards.exposed() if actor in actors]):
                    self._raise_surpluses(exposed[len(exposed) // 3], makers, len(exposed))
        chains: dict[Steps, tuple[int, float]] = {}
        for aim, (gain, *_) in sorted(self._surpluses.items(), key=lambda item: -item[1].worth):
            if gain > 0 and aim in waiting:
                best, total = chains.get(waiting[aim], (aim, 0.0))
                chains[waiting[aim]] = best, total + gain
        return chains

    def _raise_surpluses(self, actor: Entity, aims: list[int], count: int) -> None:
        """Appraise some actions for another actor too, and keep the greater surplus of each."""
        for aim, other in self._surplus(actor, aims, count).items():
            self._surpluses[aim] = max(self._surpluses[aim], other, key=lambda each: each.worth)

    def _surplus(self, actor: Entity, aims: list[int], count: int) -> dict[int, Surplus]:
        """Return what actions would bring beyond the best use of the same time that is legal already."""
        costs, legal = self.effects.costs, self.match.options(actor).types
        legal = legal[self.actions.allowed[legal] & (costs[legal] > 0) & costs[aims].any()]
        types = np.concatenate([aims, legal])
        appraisal = self.appraise(actor, Candidates(types, np.full(len(types), -1), np.zeros(len(types))))
        appraisal.attribution.is_deciding = False
        going = max(appraisal.values[len(aims) :].max(initial=0.0), 0.0)
        gains = appraisal.gains - going * appraisal.turns * (costs[types] > 0)
        if actor.type == self.match.domain.me:
            gains = np.maximum(gains, self.parameters.adapt * appraisal.parts.clip(0).sum(axis=1))
        repeats = np.clip(self.valuation.turns_left / 2 / appraisal.turns, 1, self.parameters.most_repeats)
        gains[list(appraisal.jobs)] *= repeats[list(appraisal.jobs)]
        many = max(1.0, self.parameters.share_that_uses * count)
        return {
            aim: Surplus(float(gains[row]) * (1 if self.actions.unique[aim] else many), appraisal, row)
            for row, aim in enumerate(aims)
        }
