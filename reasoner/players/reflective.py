"""The reflective player, which Hinrichs & Forbus (section 4.3) leave as future work."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from reasoner.capabilities import Previews, offered
from reasoner.domain import Term
from reasoner.game import Knowledge, Match
from reasoner.goals.actions import Candidates, Mask
from reasoner.goals.attribution import Attribution
from reasoner.goals.effects import Effects, Prediction
from reasoner.goals.explanation import NEGLIGIBLE, Contribution, Ranking, Reason
from reasoner.goals.network import Array, InfluenceNetwork
from reasoner.goals.prices import Offer, Order, Use, Valuation
from reasoner.goals.values import Demand, settled
from reasoner.players.agenda import POLLED
from reasoner.players.appraisal import Appraisal, Appraiser, PlannedJob
from reasoner.players.expectations import Expectations
from reasoner.players.handover import pass_on_prices
from reasoner.players.hazards import Hazards
from reasoner.players.kinds import PREVIEWS
from reasoner.players.plan_values import PlanValues
from reasoner.players.plans import Plans
from reasoner.players.projects import Project, Projects
from reasoner.players.purchases import Purchases
from reasoner.players.rational import Assignment, Rational
from reasoner.players.shortages import Shortages
from reasoner.players.supplies import Supplies
from reasoner.players.transitions import Transitions
from reasoner.players.victories import Victories
from reasoner.players.voyages import Passage
from reasoner.players.wish_prices import WishPrices
from reasoner.sample import Action, Entity
from reasoner.settings import Settings
from reasoner.trace import Decision
from reasoner.worths import GoalWorths

HUNCH = 1e-3  # scales a value by level, so that it reads as less than any worth
NOTEWORTHY = 0.9  # a trace tells of a new actor's chance to last if it is less


class Weighed(NamedTuple):
    """The working of one ranking."""

    appraisal: Appraisal
    projects: dict[int, Project]  # by row, where beginning a chain is worth more than the action by itself
    values: Array


class Reflective(Rational):
    """Takes the action whose changes are worth most. Where none is worth anything, it plays as the rational player."""

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        previews = offered(match, Previews) if settings.get(PREVIEWS.name, True) else None
        self.previews = previews if previews and previews.previewed else None
        super().__init__(match, knowledge, settings, rng)
        measured = self.previews.previewed if self.previews else ()
        self.network = InfluenceNetwork(self.actions, self.state, self.parameters, measured)
        self.effects = Effects(self.network, self.previews)
        self.valuation = Valuation(self.effects, self.prerequisites, self.explainer)
        self.supplies, self.hazards = Supplies(self.effects), Hazards(self.effects)
        self.appraiser = Appraiser(self.effects, self.valuation, self.supplies, self.hazards)
        self.projects, self.purchases = Projects(self.appraiser, self.appraise), Purchases(self.appraiser)
        self.expectations = Expectations(self.network, self.hazards.kinds)
        self.orders = self.valuation.orders
        self.wish_prices = self.obedience and WishPrices(self.obedience.wishes, self.network, self.obedience.direct)
        if self.objective.wishes:
            self.objective.wishes.measured = self.effects.shown
        self._predicted: Prediction | None = None  # of the latest ranking
        self.planned_jobs: dict[Entity, PlannedJob] = {}  # by maker
        self.plans = Plans(PlanValues(self.effects, self.valuation), self, self._best_job, self.is_sentry)
        if self.plans.voyages:
            self._targets = self.appraiser.targets = self.plans.voyages
        self.victories = Victories(self.plans.values, self.plans.campaigns)
        self.shortages, self.transitions = Shortages(self.valuation), Transitions(self.effects)
        self._to_win: list[Demand] = []
        self._is_measured = np.array([set(served) <= set(measured) for served in self.actions.served], bool)
        self._enlisted: set[Entity] = set()
        self._in_passing = np.array([bool(kind.target) for kind in self.actions.types]) & ~self.actions.planned
        self._weighed: Weighed | None = None  # None if the latest ranking was by level
        self._is_ranking = False  # the decisions now being made come from `rank`, and not from a plan
        self._aim: tuple[int, float] | None = None  # the action that my chain of prerequisites leads to, and when
        self._next_review = match.turn
        self._has_prices = not self.previews  # without previews, a purchase tells no more than the learned effects

    def weighs_changes(self) -> bool:
        return self.previews is not None

    def play(self) -> Iterator[Decision]:
        if self.plans.are_due():
            self.begin_turn()
            self._is_ranking = False
            yield from self.post_sentries()
            yield from self.plans.allocate()
            self._enlisted = self.plans.enlisted()
            self._count_the_idle()
            for maker in self.plans.idle_yards():
                self.agenda.reopen(maker, "a passenger has no carrier")
            for actor in self._enlisted:
                self.assignments.pop(actor, None)
                self.agenda.wake(actor)
            self._is_ranking = True
            yield from self.decide_for_each()
            self._is_ranking = False
            yield from self.plans.command()
            yield from self.post_sentries()

    def _count_the_idle(self) -> None:
        left = self.idle - self._enlisted
        self.idle = {each for each in left if self.state.row(each) is not None and not self.plans.is_carried(each)}
        self.appraiser.idle = Counter(map(self._kind, self.idle))

    def is_free(self, actor: Entity) -> bool:
        return not self.plans.directs(actor) and super().is_free(actor)

    def stats(self) -> dict[str, Any]:
        counts = (plan.counts for plan in (self.plans.campaigns, self.plans.voyages) if plan)
        pursued = {"pursues": self.objective.name(self.victories.pursued)} if self.victories.pursued else {}
        return {name: count for each in counts for name, count in each.items()} | pursued

    def books_passage(self, action: Action, ranking: Ranking, row: int) -> bool:
        if not (voyages := self.plans.voyages) or not voyages.sea.must_cross(action.actor, action.target):
            return False
        assert self._predicted
        reason, name, aim = ranking.reason(row), self.match.name(action.actor), self.match.describe(action)
        booked = Decision(self.match.turn, name, aim, reason.goals, (), ranking.values.item(row), reason.numbers)
        booked = replace(booked, notes=reason.notes, purpose=reason.purpose)
        use, turns = Use(self._predicted.only([row])), self._predicted.turns.item(row) / voyages.delay
        voyages.book(action.actor, Passage(action.target, aim, use, booked, turns))
        self.assignments[action.actor] = Assignment(action, booked)
        return True

    def worths(self) -> GoalWorths | None:
        if self._is_ranking and not self._weighed:
            return super().worths()
        values = self._weighed.appraisal.attribution.values if self._is_ranking and self._weighed else None
        shown = (values or self.valuation.values()).shown(self.valuation.now)
        return shown._replace(unreachable=self.prerequisites.out_of_reach)

    def surprises(self) -> list[str]:
        failures = (each for each in self.expectations.standing.values() if each.turn == self.match.turn)
        return [f"{self.match.name(each.entity)}: {each.text}" for each in failures]

    def revised(self, knowledge: Knowledge) -> Self:
        pass_on_prices(self, heir := super().revised(knowledge))
        return heir

    def overruled(self, action: Action) -> None:
        super().overruled(action)
        if action.type in self.effects.paced:
            self.orders.pop(action.actor, None)

    def _candidates(self, actor: Entity, among: Mask) -> Candidates:
        found = super()._candidates(actor, among & self._in_passing if actor in self._enlisted else among)
        return self.plans.aim_war(found) if actor.type == self.match.domain.me else found

    def _best_job(self, actor: Entity) -> float:
        """Return the most that an actor would be worth if no plan took it."""
        candidates = super()._candidates(actor, self.agenda.decisions(actor.type).get(POLLED, self.actions.mask([])))
        return float(self.appraise(actor, candidates).values.max()) if len(candidates.types) else 0.0

    def begin_turn(self) -> None:
        super().begin_turn()
        self.supplies.watch()
        self.hazards.watch()
        self.appraiser.attrition.watch()
        self.valuation.demands = [
            *(self.wish_prices.demands() if self.wish_prices else ()),
            *self.plans.demands,
            *self._to_win,
            *self.shortages.demands,
        ]
        reweighed = self.valuation.update(self.supplies.kept)
        self.shortages.review()
        if self.match.turn >= self._next_review:
            self._review()
        if reweighed:
            self._reprice()
        for failure in self.expectations.check():
            self.agenda.reopen(failure.entity, failure.text)
        for actor in self.expectations.bystanders():
            self.agenda.wake(actor)
        self._chase_orders()

    def appraise(self, actor: Entity, candidates: Candidates) -> Appraisal:
        """Appraise candidates under the weights that hold for an actor. A maker leaves out the jobs that are taken."""
        makes = not self.actions.makes.keys().isdisjoint(candidates.types.tolist())
        taken = [*self.taken(), *(job.action for job in self.planned_jobs.values())] if makes else []
        values = self.valuation.values(actor, self.expectations.alarms(actor))
        appraisal = self.appraiser.appraise(actor, candidates, values, taken)
        self.plans.add_recruits(actor, appraisal)
        self.plans.add_carriers(actor, appraisal, self.appraiser.attrition.survival)
        return appraisal

    def rank(self, actor: Entity, candidates: Candidates) -> Ranking:
        if is_paced := bool(self.effects.costs[candidates.types].any()):
            self.planned_jobs.pop(actor, None)
        appraisal = self.appraise(actor, candidates)
        if self.purchases.prices_growth(actor, appraisal):
            self.valuation.update(self.supplies.kept)
            appraisal = self.appraise(actor, candidates)
        if actor.type == self.match.domain.me:
            appraisal = appraisal._replace(forgone=self._opportunity_costs(appraisal))
        values, self._predicted = appraisal.values, appraisal.prediction
        projects = self._begin_projects(actor, candidates, appraisal, values)
        refusals = self._refusals(actor, appraisal, payments := self.purchases.payments(appraisal))
        if self.previews and actor.type == self.match.domain.me:
            refusals |= self.transitions.refusals(appraisal.prediction, values) | self.purchases.deficits(appraisal)
        if actor.type == self.match.domain.me:
            refusals |= self.plans.hostilities.refusals(
                candidates, self.obedience.urges(actor) if self.obedience else ()
            )
        for row in refusals:
            values[row] = min(values[row], 0)
        values[np.abs(values) < NEGLIGIBLE] = 0
        if payments and payments[0][0] not in refusals:
            self.purchases.note_payment(actor, appraisal, *payments[0])
        self._weighed = weighed = Weighed(appraisal, projects, values)
        must_choose = is_paced or not self.previews or actor.type in self.agenda.assigned
        if must_choose and values.max() <= 0:
            return self._by_level(actor, candidates, values, refusals)
        leading = appraisal.parts.argmax(axis=1)
        largest = appraisal.parts.max(axis=1)

        def goal(row: int) -> Term | None:
            if row in projects or (row in appraisal.jobs and appraisal.sequels[row] > largest[row]):
                return self.actions.served[candidates.types[row]][0]
            return (
                self.network.terms[appraisal.prediction.terms[row, leading[row]]] if largest[row] > NEGLIGIBLE else None
            )

        def harm(row: int) -> Term | None:
            column = appraisal.parts[row].argmin()
            is_main = -appraisal.parts[row, column] > max(appraisal.forgone[row], NEGLIGIBLE)
            return self.network.terms[appraisal.prediction.terms[row, column]] if is_main else None

        return Ranking(values, goal, lambda row: self._reason(actor, weighed, row), refusals, harm)

    def adopt(self, actor: Entity, action: int, row: int) -> None:
        super().adopt(actor, action, row)
        self.transitions.note(action)
        if self._weighed:
            self.shortages.note(action, self._weighed.appraisal.prediction.only([row]))
        if action in self.effects.paced:
            self.plans.note_order(actor, action)
        if self._weighed and action in self.effects.paced:
            appraisal, projects, values = self._weighed
            self._order(actor, appraisal, row, projects.get(row))
            if row not in appraisal.jobs:  # what supersedes an actor can do its job
                runner_up = np.delete(values, row).max(initial=0.0)
                self.projects.note_choice(action, (values[row] - runner_up) * appraisal.turns[row])
        elif action in self.effects.paced:
            self.orders.pop(actor, None)
        elif self._weighed and self.previews and actor.type == self.match.domain.me:
            self.agenda.reopen(actor, "a further step", self.actions.types[action].term.predicate)
            self.agenda.wake_all(self.match.actors())
            self.state.forget()

    def measured_changes(self, term: Term) -> Array | None:
        is_shown = self._predicted and term in self.effects.shown
        return self._predicted.changes[:, self.effects.shown.index(term)] if self._predicted and is_shown else None

    def _reason(self, actor: Entity, weighed: Weighed, row: int) -> Reason:
        """Return a candidate's trace: the same parts that were summed to its value, and where each got its worth."""
        appraisal, action = weighed.appraisal, int(weighed.appraisal.prediction.types[row])
        parts: list[Contribution]
        if project := weighed.projects.get(row):
            parts = [self.projects.contribution(project, appraisal.attribution)]
            others = [("the steps themselves", project.gain if project.opened else 0.0)]
        else:
            parts = appraisal.contributions(row)
            follows = 0.0 if row in appraisal.jobs else float(appraisal.sequels[row])
            others = [("jobs that follow", follows), ("what it gives up", -float(appraisal.forgone[row]))]
        turns, turn = project.turns if project else float(appraisal.turns[row]), self.match.turn
        levels, effects = self.state.seen_by(actor), self.actions.served[action]
        if effects[0] in self.objective.counted:  # its other effects are only those of the new entity
            effects = effects[:1]
        reason = self.explainer.reason(parts, appraisal.attribution.usual, turn, levels, self.state.mine, effects)
        numbers = (
            *reason.numbers,
            *(pair for pair in others if pair[1]),
            *[("divided by turns", turns)] * (turns != 1),
        )
        race = self.victories.notes(reason.goals) if actor.type == self.match.domain.me else ()
        return reason._replace(
            numbers=numbers, notes=(*self._notes(actor, appraisal, row, parts), *race, *reason.notes)
        )

    def _notes(self, actor: Entity, appraisal: Appraisal, row: int, parts: list[Contribution]) -> list[str]:
        notes = self.hazards.notes(actor)
        if row in appraisal.jobs:
            notes.append(f"plan: what it makes is meant {appraisal.jobs[row].use.words}, which no other maker takes")
            action = int(appraisal.prediction.types[row])
            if idle := self.appraiser.idle[self.actions.makes.get(action)]:
                chance = self.appraiser.chance_of_use(action)
                notes.append(f"idle actors of its kind: {idle}, so that job counts for {chance:.0%}")
        if (lasts := self.appraiser.attrition.survival(int(appraisal.prediction.types[row]))) < NOTEWORTHY:
            notes.append(f"of late, {1 - lasts:.0%} of such actors have soon been lost, so what it brings counts less")
        gained, lost = ([part for part in parts if sign * part.worth > NEGLIGIBLE] for sign in (1, -1))
        for gain, loss in product(gained, lost):
            if self.objective.tradeoff(gain.goal, loss.goal):
                notes.append(f"tradeoff: {gain.goal} outweighs {loss.goal}, by {gain.worth:.3g} to {-loss.worth:.3g}")
        return notes + [f"{stock} is about to run out, so it counts more" for stock in self.valuation.scarce]

    def _refusals(self, actor: Entity, appraisal: Appraisal, payments: list[tuple[int, int]]) -> dict[int, str]:
        """Return the candidates that are ruled out whatever they bring, with the reason."""
        prediction, refusals = appraisal.prediction, {}
        for row in np.flatnonzero(self.actions.unique[prediction.types]).tolist():
            for other, order in self.orders.items():
                if other != actor and order.action == prediction.types[row]:
                    refusals[row] = f"it can be done only once, and {self.match.name(other)} is doing it"
        for row, column in payments:
            stock = self.network.terms[prediction.terms[row, column]]
            if (self.state.value(stock) or 0) + prediction.changes[row, column] < (
                owed := self.valuation.reserve(stock)
            ):
                refusals[row] = f"it would leave less {stock.phrase} than the {owed:g} that one turn takes from it"
        return refusals

    def _opportunity_costs(self, appraisal: Appraisal) -> Array:
        """Return for my own actions the builds that each makes obsolete, and the gain that a planned switch ends."""
        types, kinds = appraisal.prediction.types, self.actions.types
        lost = self.projects.closed()[types]
        if self._aim and not self.prerequisites.possible[aim := self._aim[0]] and aim not in self.effects.paced:
            rivals = np.array([kinds[each].term[:2] == kinds[aim].term[:2] for each in types.tolist()])
            until_then = (self._aim[1] - self.match.turn) / self.parameters.turns(self.parameters.soon)
            lost += rivals * appraisal.parts.clip(0).sum(axis=1) * (1 - np.clip(until_then, 0, 1))
        return lost

    def _begin_projects(
        self, actor: Entity, candidates: Candidates, appraisal: Appraisal, values: Array
    ) -> dict[int, Project]:
        """Raise the values of the candidates that begin a better chain, and return those chains by row."""
        if not self.prerequisites.opens[candidates.types].any():
            return {}
        best, chosen = self.projects.best(actor, candidates.types.tolist(), appraisal.attribution), {}
        winning, is_harmless = self.projects.winning, appraisal.gains + appraisal.forgone >= 0  # a chain counts that
        for row, action in enumerate(candidates.types.tolist()):
            project = best.get(action)
            if project and project.value > max(values[row], 0) and (is_harmless[row] or project.aim in winning):
                chosen[row], values[row] = project, project.value
        return chosen

    def _by_level(self, actor: Entity, candidates: Candidates, values: Array, refusals: dict[int, str]) -> Ranking:
        """Rank as the rational player does, among the candidates that do no harm."""
        busy = np.bincount([action.type for action in self.taken()], minlength=len(self.actions.types))
        wasteful = self.actions.uses_up | self.supplies.needs_two | (busy >= self.parameters.most_on_a_hunch)
        wasteful |= self._is_measured  # a preview has shown all that it does, so there is nothing to guess at
        harmless = [
            row for row in np.flatnonzero((values == 0) & ~wasteful[candidates.types]).tolist() if row not in refusals
        ]
        self._weighed = None
        if not harmless:
            return Ranking(values, lambda row: None, lambda row: Reason((), ()), refusals)
        ranking = super().rank(actor, candidates.only(np.array(harmless)))
        values[harmless] = HUNCH * ranking.values

        def reason(row: int) -> Reason:
            found = ranking.reason(harmless.index(row))
            note = "nothing had a worth to go by, so the highest goal decided"
            numbers = tuple((name, HUNCH * number) for name, number in found.numbers)
            return found._replace(numbers=numbers, notes=(note, *found.notes))

        return Ranking(
            values, lambda row: ranking.goal(harmless.index(row)) if row in harmless else None, reason, refusals
        )

    def _order(self, actor: Entity, appraisal: Appraisal, row: int, project: Project | None) -> None:
        """Note what an actor's stock now goes to, and so what that stock is worth."""
        prediction, turn = appraisal.prediction.only([row]), self.match.turn
        action, turns = int(prediction.types[0]), float(prediction.turns[0])
        stock, cost = self.effects.paced[action]
        uses = [Use(prediction._replace(turns=prediction.turns / 2))]  # its stock comes in half-way, on average
        if job := appraisal.jobs.get(row):
            self.planned_jobs[actor] = job
            uses.append(job.use._replace(start=turns / 2, maker=action))
            if left := self.purchases.credit_other_costs(actor, action, uses[-1]):
                uses = [uses[-1].share(left)]
        offer = Offer(turn, cost, action, tuple(uses), actor)
        self.orders[actor] = Order(action, self._due(action, int(turns)), offer)
        if actor.type == self.match.domain.me:
            aim = project.aim if project and project.opened else None
            self._aim = None if aim is None else (aim, turn + self.projects.turns_to(actor, aim))
        if stock in self.network.index:
            self.valuation.record(stock, self.projects.at_the_margin(actor, offer, project, appraisal.attribution))

    def _due(self, action: int, turns: int) -> int:
        """Return the turn after which an order is thought over: near the end, each turn for one that costs growth."""
        tuned = self.parameters
        turns += tuned.grace * tuned.period
        if self.supplies.needs_two[action]:
            turns = max(0, min(turns, self.valuation.turns_left - tuned.turns(tuned.last_call)))
        return self.match.turn + turns

    def _chase_orders(self) -> None:
        """Decide again where an order is overdue, or is my own and was given before any purchase had set a price."""
        me, had_prices = self.match.domain.me, self._has_prices
        self._has_prices |= any(actor.type != me for actor in self.orders)
        for actor, order in list(self.orders.items()):
            term = self.actions.types[order.action].term
            if self.match.turn > order.due:
                self.agenda.reopen(actor, f"it had expected to {term.phrase} by turn {order.due}", term.predicate)
                del self.orders[actor]
                self.planned_jobs.pop(actor, None)
            elif actor.type == me and self._has_prices and not had_prices:
                self.agenda.reopen(actor, "the first prices are known", term.predicate)
            elif actor.type != me and (better := self._outdone_by(actor, order)):
                self.agenda.reopen(actor, f'"{better}" has become far better than "{term.phrase}"', term.predicate)

    def _outdone_by(self, actor: Entity, order: Order) -> str | None:
        """Now and then compare a long order with the others, and return one that is far better by now."""
        tuned, age = self.parameters, (self.match.turn - order.offer.turn) // self.parameters.period
        if not age or age % tuned.rethink or self.match.turn >= order.due - (tuned.grace + 2) * tuned.period:
            return None
        verb = self.actions.types[order.action].term.predicate
        candidates = self._candidates(actor, self.agenda.decisions(actor.type).get(verb, self.actions.mask([])))
        if not (in_hand := candidates.types == order.action).any():
            return None
        job = self.planned_jobs.pop(actor, None)  # which would otherwise count as taken
        values = (appraisal := self.appraise(actor, candidates)).values
        values[list(self._refusals(actor, appraisal, []))] = 0
        self.planned_jobs |= {actor: job} if job else {}
        is_outdone = values.max() > tuned.loyalty * max(values[in_hand].max(), NEGLIGIBLE)
        return self.actions.phrases[candidates.types[values.argmax()]] if is_outdone else None

    def _reprice(self) -> None:
        """Work out again what my own order is for, under new weights."""
        self.projects.forget()
        for actor, (action, _, offer) in self.orders.items():
            if actor.type == self.match.domain.me and (stock := self.effects.paced[action][0]) in self.network.index:
                attribution = Attribution(self.valuation, self.valuation.values(actor), actor, {})
                project = self.projects.best(actor, [action], attribution).get(action)
                self.valuation.record(stock, self.projects.at_the_margin(actor, offer, project, attribution), True)
                self.valuation.update(self.supplies.kept)

    def _review(self) -> None:
        """Reopen the player's own choices, except those that would throw away a stock, and time the top goal."""
        tuned, valuation = self.parameters, self.valuation
        self._next_review = self.match.turn + tuned.turns(tuned.revalue)
        for me in (actor for actor in self.match.actors() if actor.type == self.match.domain.me):
            for verb, among in self.agenda.decisions(me.type).items():
                if not self.effects.costs[among].any():
                    self.agenda.reopen(me, "regular review", verb)
            self._to_win = settled(self._to_win, self.victories.demands())
            self.plans.hostilities.is_committed = self.victories.needs_force()
            if ways := [
                self.projects.turns_to(me, way) for way in self.projects.winning & self.prerequisites.waits_for.keys()
            ]:
                valuation.expect_end(self.match.turn + min(ways) + tuned.turns(tuned.leeway))
                valuation.update(self.supplies.kept)
