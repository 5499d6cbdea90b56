"""The reflective player, which Hinrichs & Forbus (section 4.3) leave as future work."""

from typing import NamedTuple

import numpy as np

from reasoner.game import Knowledge, Match
from reasoner.players.appraisal import Appraisal, Appraiser, Posting
from reasoner.players.choice import Candidates, Ranking, Reason
from reasoner.players.effects import Effects
from reasoner.players.expectations import Expectations
from reasoner.players.market import Market, Offer, Use, without
from reasoner.players.network import Array, Network
from reasoner.players.projects import Project, Projects
from reasoner.players.rational import Rational
from reasoner.players.reasons import Reasons
from reasoner.players.supplies import Order
from reasoner.sample import Entity
from reasoner.settings import Settings

TURNS_BETWEEN_REVIEWS = 4  # of the player's own standing choices, whatever events there are
GRACE = 4  # turns by which an order may be late before it is thought over
LEEWAY = 14  # turns added to when the top goal is expected, as that estimate counts on growth that must be paid for
LAST_CALL = 7  # turns before the end, from which an order may come too late to make good what it costs
MOST_ON_A_HUNCH = 2  # actors on one kind of job that has no worth to go by
KEEN = 0.1  # of what a purchase brings, credited to the stock: an idle stock earns nothing, and chances to buy are few
SOON = 25  # turns within which a standing choice is the less worth making for being replaced by my aim
NEGLIGIBLE = 1e-9


class Aim(NamedTuple):
    """The action that my present chain of prerequisites leads to."""

    action: int
    due: float


class Reflective(Rational):
    """Takes the action whose changes are worth most. Where none is worth anything, it plays as the rational player."""

    weighs = True

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        self.network = Network(self.repertoire, self.scene)
        self.effects = Effects(self.network)
        self.market = Market(self.network, self.effects)
        self.appraiser = Appraiser(self.effects, self.market, self.trellis)
        self.projects = Projects(self.appraiser, self._appraise)
        self.reasons = Reasons(self.network, self.market)
        self.expectations = Expectations(self.network)
        self.orders, self.supplies = self.appraiser.orders, self.market.supplies
        self._aim: Aim | None = None
        self._has_begun = not match.previewed  # without previews, the learned magnitudes set prices from the start
        self.postings: dict[Entity, Posting] = {}  # by maker

    def begin_turn(self) -> None:
        super().begin_turn()
        self.market.update()
        for failure in self.expectations.check():
            self.agenda.reopen(failure.entity, failure.text)
        for actor in self.expectations.bystanders():
            self.agenda.wake(actor)
        self._chase_orders()
        self._reconsider_opening()
        if self.match.turn % TURNS_BETWEEN_REVIEWS == 0:
            for actor in self.match.actors():
                if actor.type == self.match.domain.me:
                    self._review(actor)

    def rank(self, actor: Entity, candidates: Candidates) -> Ranking:
        if self._are_paced(candidates):
            self.postings.pop(actor, None)
        appraisal = self._appraise(actor, candidates)
        if actor.type == self.match.domain.me:
            appraisal = appraisal._replace(forgone=self._given_up(appraisal))
        values = np.where(self._is_anothers(actor, candidates), 0.0, appraisal.values)
        projects = self._projects(actor, candidates, values)
        values[np.abs(values) < NEGLIGIBLE] = 0
        self._note_purchase(appraisal)
        if values.max() <= 0 and self._must_choose(actor, candidates):
            return self._by_level(actor, candidates, values)

        def adopt(row: int) -> Reason:
            if (action := int(candidates.types[row])) in self.effects.pace:
                self._order(actor, appraisal, row, projects.get(row))
                runner_up = np.delete(values, row).max(initial=0.0)
                self.projects.note_choice(action, (values[row] - runner_up) * appraisal.turns[row])
            elif actor.type == self.match.domain.me and self.match.previewed:
                self.agenda.reopen(actor, "a further step", self.match.domain.actions[action].term.predicate)
            return self.reasons.give(actor, appraisal, row, projects.get(row))

        return Ranking(values, adopt)

    def _appraise(self, actor: Entity, candidates: Candidates) -> Appraisal:
        """Appraise candidates under the policies that bear on an actor. A maker leaves out the jobs that are taken."""
        makes = not self.repertoire.makes.keys().isdisjoint(candidates.types.tolist())
        taken = [*self.taken(), *(job.action for job in self.postings.values())] if makes else []
        responses = (failure.expectation.response for failure in self.expectations.concerning(actor))
        policies = (*self.market.policies_for(actor), *responses)
        return self.appraiser.appraise(actor, candidates, self.market.worth(policies), taken)

    def _chase_orders(self) -> None:
        """Decide again where an order is overdue."""
        for actor, order in list(self.orders.items()):
            if self.match.turn > order.due:
                term = self.match.domain.actions[order.action].term
                self.agenda.reopen(actor, f"expected to {term.phrase} by turn {order.due}", term.predicate)
                del self.orders[actor]
                self.postings.pop(actor, None)

    def _reconsider_opening(self) -> None:
        """Decide again on an order of my own that was given before any of my entities had one to set prices by."""
        if not self._has_begun and any(actor.type != self.match.domain.me for actor in self.orders):
            self._has_begun = True
            for actor, order in self.orders.items():
                if actor.type == self.match.domain.me:
                    verb = self.match.domain.actions[order.action].term.predicate
                    self.agenda.reopen(actor, "the first prices are known", verb)

    def _given_up(self, appraisal: Appraisal) -> Array:
        """Return what my own candidates lose: orders that they rule out, and their gain once my aim replaces them."""
        types, actions, aim = appraisal.outlook.types, self.match.domain.actions, self._aim
        lost = self.projects.closed()[types]
        if aim and not self.trellis.possible[aim.action] and aim.action not in self.effects.pace:
            rivals = np.array([actions[each].term[:2] == actions[aim.action].term[:2] for each in types.tolist()])
            afterwards = 1 - np.clip((aim.due - self.match.turn) / SOON, 0, 1)
            lost += rivals * appraisal.parts.clip(0).sum(axis=1) * afterwards
        return lost

    def _is_anothers(self, actor: Entity, candidates: Candidates) -> np.ndarray:
        """Return which candidates can be done only once, and are being done by another actor."""
        unique = self.repertoire.unique[candidates.types]
        if unique.any():
            begun = [order.action for other, order in self.orders.items() if other != actor]
            unique &= self.repertoire.mask(begun)[candidates.types]
        return unique

    def _projects(self, actor: Entity, candidates: Candidates, values: Array) -> dict[int, Project]:
        """Raise the values of the candidates that begin a better chain, and return those chains by candidate."""
        if not self.trellis.opens[candidates.types].any():
            return {}
        best, chosen = self.projects.best(actor, candidates.types.tolist()), {}
        for row, action in enumerate(candidates.types.tolist()):
            if action in best and best[action].value > values[row] >= 0:
                chosen[row], values[row] = best[action], best[action].value
        return chosen

    def _must_choose(self, actor: Entity, candidates: Candidates) -> bool:
        """Tell whether doing nothing would waste something: an actor's time, or a stock's inflow."""
        return not self.match.previewed or actor.type in self.agenda.assigned or self._are_paced(candidates)

    def _are_paced(self, candidates: Candidates) -> bool:
        """Tell whether a decision is about what to fill a stock for."""
        return bool(self.effects.costs[candidates.types].any())

    def _by_level(self, actor: Entity, candidates: Candidates, values: Array) -> Ranking:
        """Rank as the rational player does, among the candidates that do no harm."""
        busy = np.bincount([action.type for action in self.taken()], minlength=len(self.repertoire.phrases))
        wasteful = self.repertoire.uses_up | self.supplies.needs_two | (busy >= MOST_ON_A_HUNCH)
        harmless = np.flatnonzero((values == 0) & ~wasteful[candidates.types])
        ranking = super().rank(actor, candidates.only(harmless))
        values[harmless] = ranking.values

        def adopt(row: int) -> Reason:
            reason = ranking.adopt(int(harmless.searchsorted(row)))
            return reason._replace(notes=("nothing had a worth to go by, so the highest goal decided",))

        return Ranking(values, adopt)

    def _order(self, actor: Entity, appraisal: Appraisal, row: int, project: Project | None) -> None:
        """Note what an actor's stock now goes to, and so what that stock is worth."""
        action, turns = int(appraisal.outlook.types[row]), appraisal.outlook.turns[[row]]
        stock, cost = self.effects.pace[action]
        self.orders[actor] = Order(action, self._due(action, int(turns[0])))
        uses = [Use(appraisal.outlook.only([row])._replace(turns=turns / 2))]  # its stock comes in half-way, on average
        if posting := appraisal.postings.get(row):
            self.postings[actor] = posting
            uses.append(posting.use._replace(start=float(turns[0]) / 2))
            self._credit_other_costs(actor, action, uses[-1])
        if actor.type == self.match.domain.me:
            aim = project.aim if project and project.opened else None
            self._aim = None if aim is None else Aim(aim, self.match.turn + self.projects.turns_to(actor, aim))
        if stock not in self.network.index:
            return
        offer = Offer(self.match.turn, cost, tuple(uses))
        self.market.record(stock, self.projects.at_the_margin(actor, action, offer, project))
        worth = self.market.worth()
        price = worth.full[self.market.now, self.network.index[stock]]
        brought = sum(use.curve(worth)[self.market.now] for use in uses)
        if price > 0:
            self.orders[actor] = self.orders[actor]._replace(bargain=float(max(brought, 0) / cost / price))

    def _due(self, action: int, turns: int) -> int:
        """Return the turn after which an order is thought over: near the end, each turn for one that costs growth."""
        if self.supplies.needs_two[action]:
            return self.match.turn + max(0, min(turns + GRACE, self.market.turns_left - LAST_CALL))
        return self.match.turn + turns + GRACE

    def _credit_other_costs(self, actor: Entity, action: int, use: Use) -> None:
        """Price each further thing that an action uses up by a share of what the action brings."""
        for term, amount in self.match.domain.actions[action].costs:
            if term != self.effects.pace[action][0] and term in self.network.index:
                owed = use.outlook._replace(changes=use.outlook.changes * self.supplies.share(actor, action))
                self.market.record(term, Offer(self.match.turn, amount, (use._replace(outlook=owed),)))

    def _note_purchase(self, appraisal: Appraisal) -> None:
        """Note what a candidate that pays at once from one of the player's own stocks would get for it."""
        outlook = appraisal.outlook
        spends = self.effects.is_mine[outlook.terms] & (outlook.changes < 0) & (outlook.turns == 0)[:, None]
        if self.match.previewed and spends.any():
            row, column = np.argwhere(spends)[0].tolist()
            stock, amount = int(outlook.terms[row, column]), -float(outlook.changes[row, column])
            use = Use(without(outlook.only([row]), stock), 1.0)
            self.market.record(self.network.terms[stock], Offer(self.match.turn, amount / KEEN, (use,)))

    def _review(self, me: Entity) -> None:
        """Reopen the player's own choices, except those that would throw away a stock, and time the top goal."""
        for verb, among in self.agenda.decisions(me.type).items():
            if not self.effects.costs[among].any():
                self.agenda.reopen(me, "regular review", verb)
        top = self.repertoire.lattice.tops[0]
        for action in self.repertoire.providers.get(top, ())[:1]:
            if action in self.effects.pace and self.trellis.waits_for.get(action) is not None:
                self.market.deadline = self.match.turn + self.projects.turns_to(me, action) + LEEWAY
