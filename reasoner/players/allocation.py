"""Carrying out a budget where actions last: purchases to makers, errands to spare actors, and the rest to supplies."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from reasoner.capabilities import LastingActions, required
from reasoner.domain import IS, Term
from reasoner.game import Match
from reasoner.goals.operators import holds
from reasoner.plans import marking
from reasoner.players.budget import Budget, Want, best_first
from reasoner.players.plan_values import PlanValues
from reasoner.sample import Action, Entity
from reasoner.trace import Alternative, Decision, Pass

SPARE = 4  # suppliers that there must be before one is taken for an errand
NEAREST = 200  # targets that are weighed for an errand
SWITCH = 2.0  # how many times as pressing another stock must be, for a supplier to change over


def has_shared_stocks(match: Match) -> bool:
    """Tell whether a game's actions last, and its actors pay for them out of the player's own stocks."""
    me, costs = match.domain.me, [(action.term, stock) for action in match.domain.actions for stock, _ in action.costs]
    is_shared = all(action.entity != me and stock.entity == me for action, stock in costs)
    return bool(costs) and is_shared and isinstance(match, LastingActions)


class Allocator:
    """Gives and watches the orders of a `Budget`. What it decides not to do goes into `passes`."""

    def __init__(self, values: PlanValues, patience: float, passes: list[Pass]) -> None:
        self.values, self.match, self.passes = values, values.match, passes
        self._lasting = required(self.match, LastingActions, "a budget")
        self.budget = Budget(values, patience, self._able)
        self.entities = {action.term.entity for action in self.match.domain.actions if action.costs}  # that it directs
        self.jobs: dict[Entity, Action] = {}
        self._errands: dict[int, Entity] = {}  # by action type
        self._free: list[Entity] = []
        self._abilities: dict[Entity, set[int]] = {}
        self._saving: dict[Entity, object] = {}  # what each idle maker was last recorded as passing up

    def play(self, free: Iterable[Entity], taken: set[int], awaited: Mapping[int, float]) -> Iterator[Decision]:
        """Give orders to the `free` actors, but none of the `taken` action types."""
        self._free = list(free)
        self.jobs = {
            actor: self.jobs[actor] for actor in self._free if actor in self.jobs and self._lasting.busy(actor)
        }
        self._errands = {
            action: actor
            for action, actor in self._errands.items()
            if actor in self.jobs and self.jobs[actor].type == action and self._lasting.progress(actor) == "running"
        }
        self._count_orders()
        self.budget.observe(job.type for job in self.jobs.values())
        self.budget.plan(awaited)
        yield from self._buy()
        yield from self._run_errands(taken)
        yield from self._supply()

    def has_use_for(self, actor: Entity) -> bool:
        """Tell whether an actor has a job here, or could supply a stock that is wanted."""
        wanted = (supply.action for supply in self.budget.supplies.values())
        return actor in self.jobs or not self._abilities.get(actor, set()).isdisjoint(wanted)

    def is_buying(self, actor: Entity) -> bool:
        return actor in self.jobs and bool(self.budget.costs[self.jobs[actor].type])

    def _count_orders(self) -> None:
        """Tell the user's wishes what is being bought, so that a bound is not overshot."""
        if wishes := self.values.objective.wishes:
            wishes.ordered.clear()
            kinds = self.match.domain.actions
            wishes.ordered.update(kinds[job.type].term for job in self.jobs.values() if kinds[job.type].costs)

    def _able(self, action: int) -> list[Entity]:
        """Return the free actors of a kind that can do an action, the idle ones first."""
        for actor in self._free:
            if actor not in self._abilities:
                levels = self.values.state.seen_by(actor)
                self._abilities[actor] = {
                    number
                    for number, kind in enumerate(self.match.domain.actions)
                    if kind.term.entity == actor.type
                    and all(holds(need, levels) for need in kind.preconditions if need.terms[0].predicate == IS)
                }
        return sorted((actor for actor in self._free if action in self._abilities[actor]), key=self.jobs.__contains__)

    def _available(self, action: int) -> list[Entity]:
        """Return the able actors that are idle or only supplying."""
        able = (actor for actor in self._able(action) if actor not in self._errands.values())
        return [actor for actor in able if actor not in self.jobs or self.budget.can_spare(self.jobs[actor].type)]

    def _buy(self) -> Iterator[Decision]:
        """Buy in order of value. What a better purchase is saving up is not spent on a worse one."""
        budget, saved_for = self.budget, None
        left = dict(budget.levels)
        for want in filter(lambda want: budget.is_ready(want.action), budget.wants):
            costs = budget.costs[want.action].items()
            for actor in self._available(want.action)[: want.uses]:
                if not all(left[stock] >= amount for stock, amount in costs):
                    saved_for = saved_for or want
                elif decision := self._give(want, self.values.nearest(want.action, actor), self._legal(actor, want)):
                    yield decision
                else:
                    budget.fail(want.action)
                    break
                for stock, amount in costs:
                    left[stock] -= amount
        for actor in self._free if saved_for else ():
            if saved_for and actor not in self.jobs:
                self._note_saving(actor, saved_for)

    def _legal(self, actor: Entity, below: Want) -> list[Want]:
        """Return the purchases that an actor could make now, of those that are worth less than one."""
        budget = self.budget
        best = {want.action: want for want in (*budget.ranked, *budget.wants) if want.action in self._abilities[actor]}
        worse = (want for want in best.values() if want.action != below.action and want.value <= below.value)
        return best_first(want for want in worse if budget.is_ready(want.action) and budget.is_affordable(want.action))

    def _note_saving(self, actor: Entity, saved_for: Want) -> None:
        wants = [saved_for, *self._legal(actor, saved_for)]
        actions = [want.action for want in wants]
        if len(wants) > 1 and self._saving.get(actor) != actions:
            self._saving[actor], why = actions, f"it was saving up to {self.budget.phrases[saved_for.action]}"
            self.passes.append(
                Pass(self.match.turn, self.match.name(actor), actions, [want.value for want in wants], why)
            )

    def _run_errands(self, taken: set[int]) -> Iterator[Decision]:
        """Give each free action that has a worth of its own to one spare actor, at its best target for the distance."""
        budget = self.budget
        suppliers = sum(job.type in budget.supplying.values() for job in self.jobs.values())
        supplied = {flow.suppliers for flow in budget.yields.values()}
        for action in sorted(budget.gives.keys() - self._errands.keys() - taken - set(budget.purchases)):
            available = self._available(action) if self.values.may_pay(action, supplied) else []
            same = [actor for actor in available if actor in self.jobs and self.jobs[actor].type == action]
            for actor in (same or available)[:1]:
                if actor not in self.jobs or same or suppliers >= SPARE:
                    want, errand = self._errand(action, actor, supplied)
                    if want and errand != self.jobs.get(actor) and (decision := self._give(want, errand, ())):
                        self._errands[action] = actor
                        yield decision

    def _errand(self, action: int, actor: Entity, supplied: set[Term]) -> tuple[Want | None, Action | None]:
        """Return an action at the target that is worth most for its turns, leaving out what it supplies."""
        targets, turns = self.values.targets(action, actor)
        if not len(near := np.argsort(turns, kind="stable")[:NEAREST]):
            return None, None
        worths, index = (
            self.values.at(actor, np.full(len(near), action), targets[near]),
            self.values.effects.network.index,
        )
        worths.parts[np.isin(worths.prediction.terms, [index[each] for each in supplied])] = 0
        spans = turns[near] + max(self.values.effects.delays[action], 1)
        row = int((worths.totals / spans).argmax())
        want = Want(action, worths.contributions(row), float(spans[row])) if worths.totals[row] > 0 else None
        return want, Action(action, actor, int(targets[near[row]]))

    def _supply(self) -> Iterator[Decision]:
        """Put idle actors on the stock that is most pressing, and move one over if another is far more so."""
        budget, supplies = self.budget, self.budget.supplies
        added = dict.fromkeys(supplies, 0)

        def pressing(stock: Term, more: int = 0) -> Want:
            want, wait = supplies[stock], budget.wait(stock, added[stock] + more)
            note = f"the plan lacks {budget.lacking[stock]:.0f} {stock.phrase}, a wait of {wait:.0f} turns"
            parts = [part._replace(worth=part.worth * wait) for part in want.parts]
            return want._replace(parts=parts, notes=(note,) * (budget.lacking[stock] > 0))

        ready = [stock for stock in supplies if budget.is_ready(supplies[stock].action)]
        for actor in dict.fromkeys(actor for stock in ready for actor in self._available(supplies[stock].action)):
            job = self.jobs.get(actor)
            present = next((stock for stock in supplies if job and supplies[stock].action == job.type), None)
            if present and any(added.values()):
                return
            ranked = sorted(((pressing(stock), stock) for stock in ready), key=lambda pair: -pair[0].value)
            for place, (want, stock) in enumerate(ranked):
                if present and (stock == present or want.value <= SWITCH * pressing(present, -1).value):
                    break
                rivals = [other for other, _ in ranked[place + 1 :]]
                if decision := self._give(want, self.values.nearest(want.action, actor), rivals):
                    added[stock] += 1
                    yield decision
                    break

    def _give(self, want: Want, action: Action | None, rivals: Iterable[Want]) -> Decision | None:
        if action is None or not self.values.permits(action):
            return None
        name, words, phrases = self.match.name(action.actor), self.match.describe(action), self.budget.phrases
        reason, goal = self.values.reason(want.action, want.parts), self.values.objective.name
        if not self.match.act(action):
            return None
        self.jobs[action.actor] = action
        self._free.remove(action.actor)
        self.budget.pay(want.action)
        self._count_orders()
        numbers = reason.numbers + (("divided by turns", want.divisor),) * (want.divisor != 1)
        others = tuple(Alternative(phrases[other.action], goal(other.main.goal), other.value) for other in rivals)
        steps = (phrases[want.action], *want.steps)
        notes = (*[f"plan: {', then '.join(steps)}"] * bool(want.steps), *want.notes, *reason.notes)
        plan = marking(steps[-1], steps, steps[0]) if want.steps else None
        return Decision(
            self.match.turn, name, words, reason.goals, others, want.value, numbers, notes, plan, reason.purpose
        )
