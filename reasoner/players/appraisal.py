"""What each candidate of a decision is worth: its changes times their marginal values, set against its time."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reasoner.capabilities import Habitats, Targets, offered
from reasoner.domain import Term
from reasoner.game import Preview
from reasoner.goals.actions import Candidates
from reasoner.goals.attribution import Attribution
from reasoner.goals.effects import Effects, Prediction
from reasoner.goals.explanation import Contribution
from reasoner.goals.network import Array
from reasoner.goals.prices import Use, Valuation, repeated
from reasoner.goals.values import Values
from reasoner.players.attrition import Attrition
from reasoner.players.hazards import Hazards
from reasoner.players.supplies import Supplies
from reasoner.sample import Action, Entity


class PlannedJob(NamedTuple):
    """The job that an actor yet to be made is meant for."""

    action: Action
    use: Use


class Appraisal(NamedTuple):
    """By candidate, value = (its parts + its sequel - what it forgoes) / the turns that it is set against."""

    prediction: Prediction
    parts: Array  # then by effect
    sequels: Array  # the worth of what it leads to: its actor's next jobs, or those of the actor that it makes
    forgone: Array  # its opportunity cost
    turns: Array
    jobs: dict[int, PlannedJob]
    attribution: Attribution

    @property
    def gains(self) -> Array:
        gains: Array = self.parts.sum(axis=1) + self.sequels - self.forgone
        return gains

    @property
    def values(self) -> Array:
        return self.gains / self.turns

    def contributions(self, row: int) -> list[Contribution]:
        """Return a candidate's parts by goal. The job of an actor that it makes counts for having that actor."""
        attribution = self.attribution
        parts = attribution.parts(self.prediction.only([row]), self.parts[row], attribution.valuation.now)
        if row not in self.jobs:
            return parts
        made, sequel = attribution.actions.makes[int(self.prediction.types[row])], float(self.sequels[row])
        worth = sequel + sum(part.worth for part in parts if part.goal == made)
        job = Contribution(made, worth, "", lambda: [attribution.use(self.jobs[row].use, sequel)], is_price=True)
        return [job, *(part for part in parts if part.goal != made)]


class Appraiser:
    """Weighs candidates. Those that wait for a stock to fill are compared by their worth a turn."""

    def __init__(self, effects: Effects, valuation: Valuation, supplies: Supplies, hazards: Hazards) -> None:
        self.effects, self.valuation, self.supplies, self.hazards = effects, valuation, supplies, hazards
        self.state, self.actions, self.parameters = effects.state, effects.actions, effects.parameters
        self._index, self.targets = effects.network.index, offered(self.state.match, Targets)
        self._habitats = offered(self.state.match, Habitats)
        self.idle: Counter[Term | None] = Counter()  # by kind: the actors that have found no job
        self.attrition = Attrition(effects)
        self._first_seen: dict[Entity, int] = {}
        self._stocks: dict[str, set[Term]] = {}  # by type of entity, other than the player: those that its orders fill
        for stock, _ in effects.paced.values():
            if stock.entity != self.actions.domain.me:
                self._stocks.setdefault(stock.entity, set()).add(stock)
        self._is_guard = np.array([any(term == each.guard for each in hazards.kinds) for term in self._index], bool)
        self._is_regrown = np.array([term in supplies.accumulators for term in effects.network.terms], bool)

    def appraise(self, actor: Entity, candidates: Candidates, values: Values, taken: Sequence[Action]) -> Appraisal:
        """Return the worth of an actor's candidates, given the jobs that others have taken."""
        (prediction, risks), valuation = self._predict(actor, candidates), self.valuation
        terms, losses = prediction.terms, prediction.changes < 0
        parts, none = prediction.parts(values, valuation.now), np.zeros(len(terms))
        spent = (valuation.is_mine if prediction.is_measured else valuation.is_stock)[terms]
        is_paced = self.effects.costs[prediction.types].any()
        factors, claims = ({}, {}) if is_paced else self._own_prices(actor, values)
        for stock, priced in values.priced.items():
            if priced[values.rows(valuation.now)]:
                parts[spent & losses & (terms == self._index[stock])] *= self.parameters.thrift
                if stock in valuation.prerequisites.variables:
                    factors[stock] = self._shortage(stock)
        for term, factor in factors.items():
            parts[terms == self._index.get(term, -1)] *= factor
        attribution = Attribution(valuation, values, actor, claims)
        if int(candidates.types[0]) in self.actions.approaches:
            sequels = self._next_jobs(prediction, parts.sum(axis=1), values) * (1 - risks)
            return Appraisal(
                prediction, parts, sequels, self._further_use(actor, prediction, parts), none + 1, {}, attribution
            )
        if is_paced:  # what grows back is paid for by the turns that this takes
            parts[self._is_regrown[terms] & losses] = 0
            # Whatever giving that up eases lasts only until it has grown back, so it is no reason for the order.
            for row in np.flatnonzero(self.supplies.needs_two[prediction.types]).tolist():
                gains, harms = parts[row].clip(0), parts[row].clip(max=0)
                parts[row] = harms + gains * min(-harms.sum() / (gains.sum() or 1), 1)
            survival = [[self.attrition.survival(each)] for each in prediction.types.tolist()]
            lasting = np.where((parts > 0) & ~self._is_guard[terms], survival, 1.0)  # a guard that falls has served
            parts *= lasting
            prediction.changes[:] *= lasting
            self._weigh_waste(actor, prediction, parts)
        elif prediction.is_measured:
            parts[~spent & (parts < 0)] *= self.parameters.inertia
        turns = self._occupation(actor, prediction) if is_paced else none + 1
        sequels, jobs = self._first_jobs(actor, prediction, values, taken)
        return Appraisal(prediction, parts, sequels, none, turns, jobs, attribution)

    def _weigh_waste(self, actor: Entity, prediction: Prediction, parts: Array) -> None:
        """Magnify what a change of order would waste of the stock, the more the sooner the order in hand will be done.

        That waste is for ever, whereas finishing first only puts the other order off.
        """
        if (order := self.valuation.orders.get(actor)) and prediction.is_measured:
            wait = max(prediction.turns[prediction.types == order.action].min(initial=np.inf), 1)
            lost_by_waiting = wait * (self.valuation.growth() + 1 / self.valuation.turns_left)
            is_stock = prediction.terms == self._index.get(self.effects.paced[order.action][0])
            parts[is_stock & (prediction.changes < 0)] /= min(lost_by_waiting, 1)

    def _predict(self, actor: Entity, candidates: Candidates) -> tuple[Prediction, Array]:
        """Return what candidates would do, and the chance that each costs the actor its life."""
        prediction, preview = self.effects.predict(actor, candidates, self.valuation.turns_left)
        if preview is None:
            for row in np.flatnonzero(self.supplies.needs_two[prediction.types]).tolist():
                grown = self.supplies.waits(actor, int(prediction.types[row])).grown
                prediction.turns[row] = max(prediction.turns[row], grown + bool(grown))
            return prediction, np.zeros(len(prediction.types))
        self.hazards.count_what_is_met(
            prediction, preview, self.actions.ends_actor[candidates.types] & (candidates.travel == 0)
        )
        if (used_up := self.actions.uses_up[prediction.types]).any():  # what it gives back was only moved
            prediction.changes[used_up[:, None] & self._is_regrown[prediction.terms]] = 0
        risks = self._charge_for_risk(actor, prediction, preview)
        self._credit_gifts(prediction, preview)
        return prediction, risks

    def _credit_gifts(self, prediction: Prediction, preview: Preview) -> None:
        """Replace what a job adds to the stock of another entity's order by that share of what the order brings."""
        if preview.affected is None or int(prediction.types[0]) not in self.actions.approaches:
            return
        for row in np.flatnonzero((preview.affected >= 0) & self.actions.special[prediction.types]).tolist():
            for entity in self._stocks:
                if order := self.valuation.orders.get(Entity(entity, int(preview.affected[row]))):
                    (stock, cost), bought = self.effects.paced[order.action], order.offer.uses[0].prediction
                    given = prediction.changes[row, prediction.terms[row] == self._index.get(stock)].sum()
                    if given > 0:
                        prediction.terms[row], prediction.changes[row] = (
                            bought.terms[0],
                            bought.changes[0] * given / cost,
                        )

    def _charge_for_risk(self, actor: Entity, prediction: Prediction, preview: Preview) -> Array:
        """Return the chances of losing an actor, and count each as that share of what it costs to make another."""
        counted, measured = self.actions.objective.counted, self.effects.measured
        columns = [column for column, term in enumerate(measured) if counted.get(term) == actor.type]
        risks: Array = -preview.changes[:, columns].sum(axis=1) * ~self.actions.uses_up[prediction.types]
        if risks.any():
            makers = (action for action, kind in self.actions.makes.items() if self.state.value(kind, actor))
            for stock, amount in [self.effects.paced[each] for each in makers if each in self.effects.paced][:1]:
                if stock in self.effects.shown:
                    prediction.changes[:, self.effects.shown.index(stock)] -= risks * amount
        return risks

    def _own_prices(self, actor: Entity, values: Values) -> tuple[dict[Term, float], dict[Term, float]]:
        """Return how an actor's order changes what its stocks are worth to it, and the order's share in each."""
        if actor not in self.valuation.orders:  # then hurrying what it has in hand brings nothing that is known
            return dict.fromkeys(self._stocks.get(actor.type, ()), 0.0), {}
        action, _, offer = self.valuation.orders[actor]
        stock, own = self.effects.paced[action][0], self.parameters.own_order
        if actor.type == self.actions.domain.me or stock not in self._index:
            return {}, {}
        price = (
            values.full[values.rows(self.valuation.now), self._index[stock]] / values.solver.weights[self._index[stock]]
        )
        bargain = self.valuation.rate(offer, values) / price if price > 0 else 1.0
        if factors := self.supplies.factors(actor, action):  # which of its two supplies it waits for decides
            claims = {stock: 1.0}
            if factors.get(stock) == 0:
                claims[self.supplies.second_costs[action][0]] = 1 - 1 / self.parameters.bottleneck
            return {stock: bargain} | factors, claims
        share = own * bargain / (1 - own + own * bargain)
        factors = {stock: bargain, self.actions.inflows[stock]: 1 - own + own * bargain}
        return factors, {stock: share if bargain < 0.5 else 1.0}

    def _shortage(self, stock: Term) -> float:
        """Return the share of its price that a gathered stock is worth: the less, the more purchases it would cover."""
        amount = max(offer.amount for offer in self.valuation.offers[stock])
        return amount / (amount + max(self.state.value(stock) or 0.0, 0.0))

    def _occupation(self, actor: Entity, prediction: Prediction) -> Array:
        """Return the turns for which each candidate takes up the slower of the supplies that it needs."""
        types, costs = prediction.types, self.effects.costs[prediction.types]
        turns = np.maximum(costs / self.effects.inflow(actor, int(types[costs.argmax()])), prediction.turns)
        for row in np.flatnonzero(self.supplies.needs_two[types]).tolist():
            turns[row] = max(turns[row], self.supplies.waits(actor, int(types[row])).regrowing)
        return np.where(costs > 0, turns, self.valuation.turns_left)

    def _further_use(self, actor: Entity, prediction: Prediction, parts: Array) -> Array:
        """Return what an actor might still be good for, where a candidate would scrap it for the stocks in it.

        A young one is good for twice those, so that none is made in order to be scrapped.
        """
        salvage = (parts * self.valuation.is_stock[prediction.terms]).clip(0).sum(axis=1)
        keep, turn = self.parameters.turns(self.parameters.keep), self.state.match.turn
        is_young = 0 < self._first_seen.setdefault(actor, turn) > turn - keep
        remaining = max(self.valuation.turns_left / keep, 2.0 if is_young else 0.0)
        use: Array = self.actions.scraps[prediction.types] * salvage * remaining
        return use

    def _next_jobs(self, prediction: Prediction, gains: Array, values: Values) -> Array:
        """Return what an actor could still do after each job: more like its best, or the best that uses it up."""
        ends = self.actions.ends_actor[prediction.types]
        useful = (gains > 0) & ~ends
        ends &= ~self.actions.scraps[prediction.types]
        is_guess = self.effects.previews and not self.valuation.has_purchases()  # which hides the cost of a delay
        if not useful.any() or (is_guess and (ends & self.actions.special[prediction.types]).any()):
            return np.zeros(len(gains))
        turns = np.maximum(prediction.turns, 1)
        best = [int(np.where(useful, gains / turns, -np.inf).argmax()), int(np.where(ends, gains, -np.inf).argmax())]
        again, last = prediction.only(best).curves(values)
        free = self.valuation.now + turns
        sequels = repeated(values, again, turns[best[0]])[values.rows(free + turns[best[0]])]
        if ends.any():
            detour = self.parameters.detour * self.parameters.period
            sequels = np.maximum(sequels, last[values.rows(free + prediction.turns[best[1]] + detour)])
        return np.where(useful, sequels, 0.0)

    def chance_of_use(self, action: int) -> float:
        """Return how likely the actor that an action makes is to do its job, as others of its kind idle or are lost."""
        idle = self.idle[kind] if (kind := self.actions.makes.get(action)) else 0
        return float(self.parameters.doubt**idle * self.attrition.survival(action))

    def _first_jobs(
        self, maker: Entity, prediction: Prediction, values: Values, taken: Sequence[Action]
    ) -> tuple[Array, dict[int, PlannedJob]]:
        """Return the worth of the best job that is left for each actor that a candidate would make."""
        sequels, makes, now = np.zeros(len(prediction.types)), self.actions.makes, self.valuation.now
        in_time = np.flatnonzero(values.rows(now + prediction.turns) < len(values.own) - 2).tolist()
        rows = [row for row in in_time if prediction.types[row] in makes]
        if not rows or not self.targets:
            return sequels, {}
        able = np.array([self.actions.abilities[makes[action]] for action in prediction.types[rows].tolist()])
        wanted = np.flatnonzero(able.any(axis=0) & self.valuation.prerequisites.possible)
        prospects = self.targets.prospects(maker, wanted, taken)
        if prospects is None or not len(prospects.types):
            return sequels, {}
        jobs, _ = self._predict(maker, Candidates(*prospects))
        is_common = ~self.actions.special[jobs.types]  # others will do such jobs too, so they soon run out
        jobs.changes[is_common & ~self.actions.ends_actor[jobs.types]] *= self.parameters.common_jobs
        repeats, curves = ~self.actions.ends_actor[jobs.types] & ~is_common, jobs.curves(values)
        curves[repeats] = repeated(values, curves[repeats], jobs.turns[repeats, None])
        done = values.rows(now + prediction.turns[rows, None] + jobs.turns)
        gains = np.where(able[:, jobs.types], curves[np.arange(len(curves)), done], 0.0)
        if self._habitats:
            gains *= self._habitats.suits(prediction.types[rows], prospects.targets)
        chances = {row: self.chance_of_use(int(prediction.types[row])) for row in rows}
        gains *= (values.solver.emphasis[prediction.types[rows]] * list(chances.values()))[:, None]
        planned = {}
        for row, job, gain in zip(rows, gains.argmax(axis=1).tolist(), gains.max(axis=1).tolist(), strict=True):
            if gain > 0:
                action, sequels[row] = Action(int(jobs.types[job]), maker, int(prospects.targets[job])), gain
                words = f"to {self.state.match.describe(action)}"
                likely = jobs.only([job]).times(chances[row])
                use = Use(likely, float(prediction.turns[row]), bool(repeats[job]), words)
                planned[row] = PlannedJob(action, use)
        return sequels, planned
