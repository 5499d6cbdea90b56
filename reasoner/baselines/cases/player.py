"""The lattice planner: it gives the agenda's actions to actors, watches them, and reacts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reasoner.baselines.cases.adaptation import Library
from reasoner.baselines.cases.agenda import Agenda, Pursuit
from reasoner.baselines.cases.hierarchy import Hierarchy
from reasoner.baselines.cases.realtime import RealTimePlayer
from reasoner.baselines.cases.recording import PRACTISED, recordings_in
from reasoner.baselines.cases.situation import State
from reasoner.baselines.cases.yields import Yield
from reasoner.domain import Term
from reasoner.game import Knowledge, Match
from reasoner.sample import Action, Entity
from reasoner.settings import Settings
from reasoner.trace import Alternative, Decision

REVIEW = 4  # an aimed action is thought over once in so many turns
LOYALTY = 1.25  # how much better another target must be for an actor to change
SPARE = 4  # suppliers that there must be before one is taken for an errand
BEARING = 4.0  # how much more a target counts that bears most on other goals too


class Job(NamedTuple):
    pursuit: Pursuit
    target: int
    state: State  # when it was given
    turn: int
    stock: Term | None  # that it supplies, for as long as its actor stays busy


class Bid(NamedTuple):
    value: float
    pursuit: Pursuit
    target: int
    distance: float


class LatticePlanner(RealTimePlayer):
    """Case-based planning with the lattice's goals as its tasks. An action with costs is a purchase, one that fills a
    stock is a supply, and any other is aimed at the target where it does most.
    """

    glance = REVIEW

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        assert knowledge
        self.hierarchy = hierarchy = Hierarchy(knowledge.lattice, self.vocabulary)
        self.yields = {
            stock: Yield(influence, settings["patience"])
            for stock in self.vocabulary.stocks
            for influence in hierarchy.drivers.get(stock, {}).values()
        }
        recordings = recordings_in(knowledge.model) + recordings_in(knowledge.model, PRACTISED)
        self.library = Library(hierarchy, recordings, self.yields)
        self.agenda = Agenda(self.library, settings)
        self.specialists = {  # by goal: the kinds of actor that its drivers count
            goal: {way.path[0].argument for driver in drivers for way in hierarchy.ways[driver]}
            for goal, drivers in hierarchy.drivers.items()
        }
        self.jobs: dict[Entity, Job] = {}
        self.judged: set[Entity] = set()  # suppliers whose action has succeeded
        self.given: dict[Entity, Decision] = {}  # in this turn
        self.unemployed: set[Entity] = set()
        self.reviewed: dict[Entity, int] = {}

    def think(self) -> list[Decision]:
        self.given = {}
        self._monitor()
        self.agenda.expand(self.now, self._coming())
        self._purchase()
        self._aim()
        self._supply()
        self.unemployed = self.now.actors.keys() - self.jobs.keys()
        return list(self.given.values())

    def stats(self) -> dict[str, int]:
        return {"cases": len(self.library.cases), "cases kept": self.library.retained, "failed steps": self.failures}

    def _monitor(self) -> None:
        """Judge the actions that have ended, and have a failed one's plan retrieved afresh."""
        for stock, flow in self.yields.items():
            flow.observe(self.match.turn, self.now.state[stock.phrase], self.now.state[flow.cause.phrase])
        for actor, job in list(self.jobs.items()):
            progress, pursuit = self.match.progress(actor), job.pursuit
            if progress != "running" and actor not in self.judged:
                self.library.judge(pursuit.choice, job.state, job.turn, progress == "succeeded")
                self.judged.add(actor)
                if progress == "failed":
                    self.failures += 1
                    self.agenda.reconsider(pursuit.task, f"{pursuit.way.operator.term.phrase} failed")
                elif pursuit.way.operator.costs:
                    self.agenda.reconsider(pursuit.task)
            if progress != "running" and not (job.stock and self.match.busy(actor)):
                del self.jobs[actor]

    def _coming(self) -> dict[Term, float]:
        coming: dict[Term, float] = {}
        for job in self.jobs.values():
            way = job.pursuit.way
            if way.operator.costs:
                for term, gain in {way.path[-1]: way.gain, **way.operator.gives}.items():
                    coming[term] = coming.get(term, 0) + gain
        return coming

    def _able(self, pursuit: Pursuit) -> list[Entity]:
        """Return the actors for a pursuit's action that are free or only supplying, the free ones first."""
        operator = pursuit.way.operator
        able = [
            actor
            for actor, kind in self.now.actors.items()
            if actor.type == operator.term.entity and operator.suits(kind) and actor not in self.given
            if actor not in self.jobs or self.jobs[actor].stock
        ]
        return sorted(able, key=lambda actor: actor in self.jobs)

    def _purchase(self) -> None:
        """Buy in order of value. What a better purchase is saving up is not spent on a worse one."""
        budget = {stock: self.now.state[stock.phrase] for stock in self.vocabulary.stocks}
        wanted = [pursuit for pursuit in self.agenda.ready if pursuit.way.operator.costs]
        for place, pursuit in enumerate(wanted):
            costs = pursuit.way.operator.costs
            for actor in self._able(pursuit)[: max(int(pursuit.uses), 1)]:
                affordable = all(budget[stock] >= amount for stock, amount in costs.items())
                bid = self._best_target(pursuit, actor) if affordable else None
                if affordable and not (
                    bid and self._give(actor, bid._replace(value=pursuit.value), wanted[place + 1 :])
                ):
                    continue
                for stock, amount in costs.items():
                    budget[stock] -= amount

    def _aim(self) -> None:
        """Give each actor that is free, or due for review, the aimed action that is worth most for its distance."""
        wanted = [pursuit for pursuit in self.agenda.ready if not pursuit.way.operator.costs]
        suppliers = [actor for actor, job in self.jobs.items() if job.stock]
        for actor in self.now.actors:
            job = self.jobs.get(actor)
            if actor in self.given or (job and job.pursuit.way.operator.costs):
                continue
            if job and self.plays - self.reviewed[actor] < REVIEW:
                continue
            self.reviewed[actor] = self.plays
            spare = actor in self.unemployed or (len(suppliers) >= SPARE and (not job or actor == suppliers[-1]))
            bids = [bid for pursuit in wanted if (bid := self._bid(pursuit, actor, spare))]
            if bids:
                best, *others = sorted(bids, key=lambda bid: -bid.value)
                if not (job and (job.pursuit.way.number, job.target) == (best.pursuit.way.number, best.target)):
                    self._give(actor, best, others)
            elif job and not job.stock:
                del self.jobs[actor]

    def _bid(self, pursuit: Pursuit, actor: Entity, spare: bool) -> Bid | None:
        """Return what an actor can do for a goal.

        A goal with drivers takes all the actors that they count and, if it is urgent and those fall short, any that
        are near. A goal without is an errand for one spare actor.
        """
        kind, operator = self.now.actors[actor], pursuit.way.operator
        if actor.type != operator.term.entity or not operator.suits(kind):
            return None
        if not (drivers := self.hierarchy.drivers[pursuit.task]):
            holder = next((other for other, job in self.jobs.items() if job.pursuit.task == pursuit.task), None)
            return self._best_target(pursuit, actor) if holder == actor or (spare and not holder) else None
        if kind in self.specialists[pursuit.task]:
            return self._best_target(pursuit, actor)
        state = self.now.state
        if pursuit.urgent and sum(state[driver.phrase] for driver in drivers) < state.get(pursuit.task.phrase, 0):
            bid = self._best_target(pursuit, actor)
            return bid if bid and bid.distance <= self.settings["near"] else None
        return None

    def _best_target(self, pursuit: Pursuit, actor: Entity) -> Bid | None:
        """Return the target that meets the way's conditions and is worth most: near, and bearing on other goals."""
        way, near = pursuit.way, self.settings["near"]
        targets, turns = self.now.targets(way.number, actor)
        if not len(targets):
            return None
        values = pursuit.value * near / (near + 4 * turns)
        if phrases := self.vocabulary.phrases.get(way.operator.target):
            features = self.now.features(way.operator.target, targets)
            for need in way.aimed:
                met = features[:, [phrases.index(term.phrase) for term in need.terms]].max(axis=1) >= need.least
                values *= met != need.negated
            for goal in self.hierarchy.bearing.get(way.operator.target, ()):
                levels = features[:, phrases.index(goal.phrase)]
                values *= 1 + BEARING * self.library.weight([goal]) * levels / max(levels.max(), 1e-9)
        if (job := self.jobs.get(actor)) and job.pursuit.way.number == way.number:
            values[targets == job.target] *= LOYALTY
        best = values.argmax()
        return Bid(float(values[best]), pursuit, int(targets[best]), float(turns[best])) if values[best] > 0 else None

    def _supply(self) -> None:
        """Put free actors on the stock that the plans will wait longest for, and move one over if that is far off."""
        agenda, added = self.agenda, dict.fromkeys(self.agenda.supplies, 0)

        def pressure(stock: Term, change: int = 0) -> float:
            return agenda.supplies[stock].value * agenda.wait(stock, added[stock] + change) if stock in added else 0

        for actor in dict.fromkeys(actor for supply in agenda.supplies.values() for actor in self._able(supply)):
            present = self.jobs[actor].stock if actor in self.jobs else None
            if present and any(added.values()):
                return
            stocks = sorted(added, key=lambda stock: (-pressure(stock), -agenda.lacking[stock]))
            for stock in stocks:
                if present and present in added and (stock == present or pressure(stock) <= 2 * pressure(present, -1)):
                    break
                if bid := self._best_target(agenda.supplies[stock], actor):
                    others = [bid._replace(pursuit=agenda.supplies[s], value=pressure(s)) for s in stocks if s != stock]
                    added[stock] += self._give(actor, bid._replace(value=pressure(stock)), others, stock)
                    break

    def _give(self, actor: Entity, bid: Bid, others: Iterable[Bid | Pursuit], stock: Term | None = None) -> bool:
        pursuit = bid.pursuit
        if not self.match.act(action := Action(pursuit.way.number, actor, bid.target)):
            return False
        for spent, amount in pursuit.way.operator.costs.items():
            if spent in self.yields:
                self.yields[spent].spend(amount)
        self.jobs[actor] = Job(pursuit, bid.target, self.now.state, self.match.turn, stock)
        self.reviewed[actor] = self.plays
        self.judged.discard(actor)
        self.given[actor] = self._trace(action, bid, others)
        return True

    def _trace(self, action: Action, bid: Bid, others: Iterable[Bid | Pursuit]) -> Decision:
        """Return the decision: from the action through its plan and case to the top goal."""
        pursuit, choice = bid.pursuit, bid.pursuit.choice
        losers = [Alternative(lost.action, lost.goal, lost.value * bid.value, lost.reason) for lost in choice.losers]
        for other in others:
            rival = other.pursuit if isinstance(other, Bid) else other
            name = self.hierarchy.lattice.by_term[rival.path[0]].name
            losers.append(Alternative(rival.way.operator.term.phrase, name, other.value))
        notes = [f"plan: {choice.plan.name}", *choice.notes]
        for above in pursuit.lineage():
            if above is not pursuit:
                notes.append(f"a task of the plan to {above.way.operator.term.phrase}, for {above.choice.plan.name}")
            if departure := self.agenda.departures.pop(above.task, ""):
                notes.append(f"retrieved afresh, since {departure}")
        numbers = {"worth of the goal": pursuit.value, "similarity of the case": choice.similarity, **pursuit.numbers}
        if pursuit.way.operator.target:
            numbers["turns to the target"] = bid.distance
        return Decision(
            self.match.turn,
            self.match.name(action.actor),
            self.match.describe(action),
            self.hierarchy.chain(pursuit.path),
            tuple(sorted(losers, key=lambda loser: -loser.value)),
            bid.value,
            tuple((label, float(number)) for label, number in numbers.items()),
            tuple(notes),
            pursuit.marking(self.now.state),
        )
