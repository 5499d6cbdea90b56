"""The general plan for stocks that all actors share and that some of them fill: what to buy, and who supplies what.

It is for games whose actions last. The best purchase for its effort is the aim. Its worth passes down the lattice's
links to what it needs: prerequisites, stocks, the actors that fill them, and more makers.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile
from math import ceil
from typing import NamedTuple

import numpy as np

from reasoner.capabilities import LastingActions, required
from reasoner.domain import IS, Influence, Term
from reasoner.game import Match
from reasoner.goals.explanation import Contribution
from reasoner.goals.operators import Need, Operator, holds
from reasoner.goals.regression import Regression, RelaxedPlan, cost_of
from reasoner.plans import Marking, Stage
from reasoner.players.plan_values import PlanValues
from reasoner.sample import Action, Entity
from reasoner.trace import Alternative, Decision

BATCH = 6  # uses of the aim that are planned for; its prerequisites are set against that many
SPARE = 4  # suppliers that there must be before one is taken for an errand
NEAREST = 200  # targets that are weighed for an errand
SWITCH = 2.0  # how many times as pressing another stock must be, for a supplier to change over
EXTRA_MAKER = 0.9  # what one more maker is worth, against what it makes: it is bought with what is left over


def has_shared_stocks(match: Match) -> bool:
    """Tell whether a game's actions last, and its actors pay for them out of the player's own stocks."""
    me, costs = match.domain.me, [(action.term, stock) for action in match.domain.actions for stock, _ in action.costs]
    is_shared = all(action.entity != me and stock.entity == me for action, stock in costs)
    return bool(costs) and is_shared and isinstance(match, LastingActions)


class Want(NamedTuple):
    """An action that the plan calls for."""

    action: int
    parts: Sequence[Contribution]
    divisor: float = 1.0  # the effort that its worth is set against
    uses: int = 1
    notes: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()  # the actions that wait for it, in order

    @property
    def value(self) -> float:
        return sum(part.worth for part in self.parts) / self.divisor

    @property
    def main(self) -> Contribution:
        return max(self.parts, key=lambda part: part.worth)


class Yield:
    """What one supplier brings in a turn. It starts as learned and follows play; what is older than `memory` fades."""

    def __init__(self, influence: Influence, memory: float) -> None:
        self.suppliers, self.memory = influence.cause, memory
        self.stock: float | None = None  # as last seen, less what has been spent since
        self._floor = influence.magnitude / 100
        self._gained, self._effort, self._turn = influence.magnitude * memory, memory, 0

    @property
    def rate(self) -> float:
        return max(self._gained / self._effort, self._floor)

    def observe(self, turn: int, stock: float, suppliers: float) -> None:
        if self.stock is not None and suppliers > 0:
            kept = 0.5 ** ((turn - self._turn) / self.memory)
            self._gained = self._gained * kept + max(stock - self.stock, 0)
            self._effort = self._effort * kept + suppliers * (turn - self._turn)
        self._turn, self.stock = turn, stock


class Budget:
    """Gives purchases to makers, errands to spare actors, and the rest to the stocks that the plan waits for."""

    def __init__(self, values: PlanValues, patience: float) -> None:
        self.values, self.patience = values, patience
        self.match, self.state, self.objective = values.match, values.state, values.objective
        self.actions, self._lasting = self.match.domain.actions, required(self.match, LastingActions, "a budget")
        self.stocks = {stock for action in self.actions for stock, _ in action.costs}
        self.entities = {action.term.entity for action in self.actions if action.costs}  # the types that it directs
        self.yields = {
            each.effect: Yield(each, patience)
            for each in reversed(self.objective.influences)
            if each.kind == "direct" and each.sign > 0 and each.magnitude and each.effect in self.stocks
        }
        self.gives = {action: self._gives(action) for action in np.flatnonzero(values.actions.allowed).tolist()}
        self.purchases = [action for action in self.gives if self.actions[action].costs]
        self.supplies = {
            stock: action
            for stock, flow in self.yields.items()
            for action, gives in self.gives.items()
            if flow.suppliers in gives and action not in self.purchases
        }
        self.operators = {action: self._operator(action) for action in (*self.purchases, *self.supplies.values())}
        self.jobs: dict[Entity, Action] = {}
        self.errands: dict[int, Entity] = {}  # by action type
        self._numbers = {operator: action for action, operator in self.operators.items()}
        needs = sorted((need for each in self._numbers for need in each.needs), key=lambda need: need.bound)
        self._needed = {term: need.bound + (need.sign < 0) for need in needs for term in need.variables}
        self._terms = self.match.domain.terms_of(self.match.domain.me)
        self._levels: dict[Term, float] = {}
        self._plans: dict[Operator, RelaxedPlan] = {}
        self._known: dict[object, dict[Operator, RelaxedPlan]] = {}
        self._failed: dict[int, float] = {}  # by action type: the turn until which it is not tried again
        self._coming: dict[Term, float] = {}
        self._kinds: dict[Entity, set[int]] = {}
        self._free: list[Entity] = []
        self._ranked: list[Want] = []
        self._supplied: dict[Term, Want] = {}
        self._widening: tuple[Term, float] | None = None  # the makers to which one was last to be added
        self._own: dict[int, tuple[object, list[Contribution]]] = {}  # by action type, with the values behind them
        self._lacking: dict[Term, float] = {}

    def play(self, free: Iterable[Entity], taken: set[int], uses: Mapping[int, float]) -> Iterator[Decision]:
        """Give orders to the `free` actors, but none of the `taken` action types. `uses` says of some purchases
        how many another plan is waiting for.
        """
        self._free = list(free)
        self._levels = {term: self.state.mine(term) or 0.0 for term in self._terms}
        self._monitor()
        self._regress()
        wants, self._supplied = self._plan(uses)
        yield from self._buy(wants)
        yield from self._run_errands(taken)
        yield from self._supply(self._supplied)

    def has_use_for(self, actor: Entity) -> bool:
        """Tell whether an actor has a job here, or could supply a stock that is wanted."""
        wanted = (self.supplies[stock] for stock in self._supplied if self._steps(self.supplies[stock]) is not None)
        return actor in self.jobs or not self._kinds.get(actor, set()).isdisjoint(wanted)

    def is_buying(self, actor: Entity) -> bool:
        return actor in self.jobs and self.jobs[actor].type in self.purchases

    def _gives(self, action: int) -> dict[Term, float]:
        """Return what an action adds to the player's own terms, whatever its target."""
        sure = (each for each in self.values.actions.serves[action] if each.sign > 0 and not each.conditions)
        return {each.effect: each.magnitude for each in sure if each.effect.entity == self.match.domain.me}

    def _operator(self, action: int) -> Operator:
        kind, me = self.actions[action], self.match.domain.me
        mine = (need for need in kind.preconditions if all(term.entity == me for term in need.terms))
        needs = [Need.of(need) for need in mine if need.terms[0] not in dict(kind.costs)]
        return Operator(kind.term, needs, self.gives[action], self._effort(action))

    def _effort(self, action: int) -> float:
        """Return what an action costs, in turns of one supplier's work."""
        costs = self.actions[action].costs
        return max(sum(amount / (self.yields[stock].rate if stock in self.yields else 1) for stock, amount in costs), 1)

    def _level(self, term: Term) -> float:
        return self._levels[term]

    def _expected(self, term: Term) -> float:
        return self._level(term) + self._coming.get(term, 0)

    def _monitor(self) -> None:
        """Drop the jobs that have ended, and note what the others will bring."""
        for stock, flow in self.yields.items():
            flow.observe(self.match.turn, self._level(stock), self._level(flow.suppliers))
        free, turn = set(self._free), self.match.turn
        self.jobs = {actor: job for actor, job in self.jobs.items() if actor in free and self._lasting.busy(actor)}
        self.errands = {
            action: actor
            for action, actor in self.errands.items()
            if actor in self.jobs and self.jobs[actor].type == action and self._lasting.progress(actor) == "running"
        }
        for stock, action in self.supplies.items():
            is_unworked = not self._level(self.yields[stock].suppliers) and self._is_ready(action)
            for actor in self._able(action)[:1] if is_unworked and self._failed.get(action, -1) <= turn else ():
                if not self.values.nearest(action, actor):  # it has run dry
                    self._failed[action] = turn + self.patience / BATCH
        self._coming = {}
        for job in self.jobs.values():
            for term, gain in self.gives[job.type].items() if job.type in self.purchases else ():
                self._coming[term] = self._coming.get(term, 0) + gain

    def _plan(self, uses: Mapping[int, float]) -> tuple[list[Want], dict[Term, Want]]:
        """Return the purchases that are wanted, most valuable first, and the supply of each stock that is."""
        ranked = sorted(filter(None, (self._as_aim(each, uses.get(each, 0)) for each in self.purchases)), key=_by_value)
        self._ranked = list(dropwhile(lambda want: not self._with_prerequisites(want), ranked))
        aims = self._ranked[:1]
        wants = [want for aim in aims for want in self._with_prerequisites(aim) or ()]
        wants += [maker for aim in aims if len(wants) == 1 and (maker := self._another_maker(aim))]
        supplies = {stock: want for stock in self.supplies if (want := self._as_supply(stock, wants))}
        for stock, supply in list(supplies.items()):
            further = [*(self._with_prerequisites(supply) or [supply])[:-1], *self._another_supplier(stock, supply)]
            wants += [want for want in further if all(want.action != other.action for other in wants)]
        for stock in self.supplies:
            if stock not in supplies and (want := self._as_supply(stock, wants)):
                supplies[stock] = want
        return sorted(wants, key=_by_value), supplies

    def _regress(self) -> None:
        """Find what must be bought before each action, counting what is under way."""
        ruled_out = frozenset(filter(self._is_ruled_out, self.operators))
        key = ruled_out, tuple(min(self._expected(term), most) for term, most in self._needed.items())
        if key not in self._known:
            possible = (operator for each, operator in self.operators.items() if each not in ruled_out)
            self._known[key] = Regression(possible).plans(self._expected)
        self._plans = self._known[key]

    def _steps(self, action: int) -> RelaxedPlan | None:
        """Return the purchases that must come before an action; None if nothing would make it possible."""
        return self._plans.get(self.operators[action])

    def _is_ruled_out(self, action: int) -> bool:
        """Tell whether an action is barred, has just failed, or costs more than there is of a stock with no supply."""
        if self._failed.get(action, -1) > self.match.turn or self.values.is_barred(action):
            return True
        short = (stock for stock, amount in self.actions[action].costs if self._level(stock) < amount)
        return any(stock not in self.supplies or self._is_ruled_out(self.supplies[stock]) for stock in short)

    def _parts(self, action: int) -> list[Contribution]:
        """Return what an action is worth in itself, under the weights that hold for the first actor that can do it."""
        actor = next(iter(self._able(action)), None) if self.objective.has_conditions else None
        values = self.values.valuation.values(actor)
        if self._own.get(action, (None,))[0] is not values:
            self._own[action] = values, self.values.usual([action], actor).contributions(0)
        return self._own[action][1]

    def _as_aim(self, action: int, least: float) -> Want | None:
        """Return a purchase with its own worth, set against its effort and its share of its prerequisites'."""
        parts = self._parts(action)
        if sum(part.worth for part in parts) <= 0 or (steps := self._steps(action)) is None:
            return None
        uses = max(BATCH, ceil(least))
        return Want(action, parts, self._effort(action) + cost_of(steps) / uses, uses)

    def _with_prerequisites(self, want: Want) -> list[Want] | None:
        """Return the steps to an action, then the action; None unless the lattice links each to what it is for."""
        steps = self._steps(want.action)
        found = {self.operators[want.action]: want}
        for _ in steps or ():
            for operator, step in (steps or {}).items():
                if operator not in found and (above := found.get(step.enables)):
                    if not (made := self._for(above, self._numbers[operator], step.provides)):
                        return None
                    found[operator] = made
        return None if steps is None else list(reversed(found.values()))

    def _for(self, above: Want, action: int, term: Term, factor: float = 1.0) -> Want | None:
        """Return an action that is wanted for the sake of another, as the goal that it serves is for the other's."""
        phrase = self.actions[above.action].term.phrase
        words = f"in order to {phrase}"
        part = self.values.passed_down(above.main, term, above.value * above.divisor * factor, words)
        return Want(action, [part], above.divisor, 1, (), (phrase, *above.steps)) if part else None

    def _as_supply(self, stock: Term, wants: Sequence[Want]) -> Want | None:
        """Return the supply of a stock. It is worth what waits for the stock, times how long that will wait."""
        action, flow = self.supplies[stock], self.yields[stock]
        if self._steps(action) is None:
            return None
        users = sorted((want for want in wants if stock in dict(self.actions[want.action].costs)), key=_by_value)
        needed = sum(dict(self.actions[want.action].costs)[stock] * want.uses for want in users)
        self._lacking[stock] = needed - self._level(stock)
        if own := [part for part in self._parts(action) if part.goal == flow.suppliers and part.worth > 0]:
            self._lacking[stock] = max(self._lacking[stock], flow.rate * self.patience * BATCH)
            return Want(action, own, self.patience)
        for user in users:
            phrase = self.actions[user.action].term.phrase
            price = self.values.passed_down(user.main, stock, user.value, is_price=True)
            words = f"for the {stock.phrase} to {phrase}"
            if price and (part := self.values.passed_down(price, flow.suppliers, price.worth, words)):
                return Want(action, [part], steps=(phrase, *user.steps))
        return None

    def _wait(self, stock: Term, more: float = 0) -> float:
        """Return the turns until a stock covers the plan, with so many suppliers more."""
        flow = self.yields[stock]
        return max(self._lacking[stock], 1) / (flow.rate * max(self._level(flow.suppliers) + more, 0.25))

    def _makers_of(self, action: int) -> Iterator[tuple[Term, int]]:
        """Yield each count of actors that can do an action, with a purchase that adds to it and waits for nothing."""
        kinds = {term.argument for need in self.actions[action].preconditions for term in need.terms if term[1] == IS}
        counts = (term for need in self.operators[action].needs for term in need.variables if term.argument in kinds)
        for count in counts:
            yield from (
                (count, each) for each in self.purchases if count in self.gives[each] and self._steps(each) == {}
            )

    def _another_supplier(self, stock: Term, supply: Want) -> Iterator[Want]:
        """Yield the purchase of a supplier, if that would repay its effort before the plan is paid for."""
        flow, price = self.yields[stock], supply.main
        for count, action in self._makers_of(supply.action):
            more = self._coming.get(count, 0) + (not self._level(flow.suppliers))
            repaid = (self._wait(stock, more) - self.values.effects.delays[action]) / self._effort(action)
            above = next(iter(price.onward() if price.onward else ()), Contribution(stock, supply.value))
            part = self.values.passed_down(
                above,
                count,
                supply.value * repaid,
                f"to bring in {price.words.removeprefix('for ') or stock.phrase} sooner",
            )
            if part and repaid > 0 and part.worth > supply.value:
                note = f"it repays its cost {repaid:.2g} times before the plan's {stock.phrase} has come in"
                yield Want(action, [part], 1, 1, (note,), (self.actions[supply.action].term.phrase, *supply.steps))
                return

    def _another_maker(self, aim: Want) -> Want | None:
        """Return the purchase of a maker, if the stocks come in faster than the present makers can spend them."""
        delay = self.values.effects.delays[aim.action]
        for count, action in self._makers_of(aim.action):
            busy, flows = (
                self._level(count) + (-0.25 if self._widening == (count, self._level(count)) else 0.5),
                self.yields,
            )
            if not self._coming.get(count) and all(
                (flows[stock].rate * self._level(flows[stock].suppliers) if stock in flows else 0) * delay
                + self._level(stock) / BATCH
                >= busy * amount
                for stock, amount in self.actions[aim.action].costs
            ):
                want, self._widening = self._for(aim, action, count, EXTRA_MAKER), (count, self._level(count))
                return want and want._replace(notes=("the stocks come in faster than they can be spent",))
        return None

    def _able(self, action: int) -> list[Entity]:
        """Return the free actors of a kind that can do an action, the idle ones first."""
        for actor in self._free:
            if actor not in self._kinds:
                levels = self.state.seen_by(actor)
                self._kinds[actor] = {
                    number
                    for number, kind in enumerate(self.actions)
                    if kind.term.entity == actor.type
                    and all(holds(need, levels) for need in kind.preconditions if need.terms[0].predicate == IS)
                }
        return sorted((actor for actor in self._free if action in self._kinds[actor]), key=self.jobs.__contains__)

    def _available(self, action: int) -> list[Entity]:
        """Return the able actors that are idle or only supplying."""
        return [
            actor
            for actor in self._able(action)
            if actor not in self.errands.values()
            and (actor not in self.jobs or self.jobs[actor].type in self.supplies.values())
        ]

    def _is_ready(self, action: int) -> bool:
        return not any(need.gap(self._level) for need in self.operators[action].needs)

    def _buy(self, wants: Sequence[Want]) -> Iterator[Decision]:
        """Buy in order of value. What a better purchase is saving up is not spent on a worse one."""
        left = {stock: self._level(stock) for want in wants for stock, _ in self.actions[want.action].costs}
        for place, want in enumerate(wants):
            costs = self.actions[want.action].costs
            for actor in self._available(want.action)[: want.uses] if self._is_ready(want.action) else ():
                if all(left[stock] >= amount for stock, amount in costs):
                    rivals = [*wants[place + 1 :], *self._ranked[1:]]
                    if not (decision := self._give(want, self.values.nearest(want.action, actor), rivals)):
                        self._failed[want.action] = self.match.turn + self.patience / BATCH
                        break
                    yield decision
                for stock, amount in costs:
                    left[stock] -= amount

    def _run_errands(self, taken: set[int]) -> Iterator[Decision]:
        """Give each free action that has a worth of its own to one spare actor, at its best target for the distance."""
        suppliers = sum(job.type in self.supplies.values() for job in self.jobs.values())
        supplied = {flow.suppliers for flow in self.yields.values()}
        for action in self.gives.keys() - self.errands.keys() - taken - set(self.purchases):
            if not self.values.may_pay(action, supplied):
                continue
            available = self._available(action)
            same = [actor for actor in available if actor in self.jobs and self.jobs[actor].type == action]
            for actor in (same or available)[:1]:
                if actor not in self.jobs or same or suppliers >= SPARE:
                    want, errand = self._errand(action, actor, supplied)
                    if want and errand != self.jobs.get(actor) and (decision := self._give(want, errand, ())):
                        self.errands[action] = actor
                        yield decision

    def _errand(self, action: int, actor: Entity, supplied: set[Term]) -> tuple[Want | None, Action | None]:
        """Return an action at the target that is worth most for its turns, leaving out what it supplies."""
        targets, turns = self.values.targets(action, actor)
        near = np.argsort(turns, kind="stable")[:NEAREST]
        if not len(near):
            return None, None
        worths = self.values.at(actor, np.full(len(near), action), targets[near])
        worths.parts[
            np.isin(worths.prediction.terms, [self.values.effects.network.index[each] for each in supplied])
        ] = 0
        spans = turns[near] + max(self.values.effects.delays[action], 1)
        row = int((worths.totals / spans).argmax())
        want = Want(action, worths.contributions(row), float(spans[row])) if worths.totals[row] > 0 else None
        return want, Action(action, actor, int(targets[near[row]]))

    def _supply(self, supplies: dict[Term, Want]) -> Iterator[Decision]:
        """Put idle actors on the stock that is most pressing, and move one over if another is far more so."""
        added = dict.fromkeys(supplies, 0)

        def pressing(stock: Term, more: int = 0) -> Want:
            want, wait = supplies[stock], self._wait(stock, added[stock] + more)
            note = f"the plan lacks {max(self._lacking[stock], 0):.0f} {stock.phrase}, a wait of {wait:.0f} turns"
            return want._replace(parts=[part._replace(worth=part.worth * wait) for part in want.parts], notes=(note,))

        ready = [stock for stock in supplies if self._steps(self.supplies[stock]) == {}]
        for actor in dict.fromkeys(actor for stock in ready for actor in self._available(self.supplies[stock])):
            job = self.jobs.get(actor)
            present = next((stock for stock in supplies if job and self.supplies[stock] == job.type), None)
            if present and any(added.values()):
                return
            ranked = sorted(((pressing(stock), stock) for stock in ready), key=lambda pair: -pair[0].value)
            for place, (want, stock) in enumerate(ranked):
                if present and (stock == present or want.value <= SWITCH * pressing(present, -1).value):
                    break
                if self._is_ready(want.action):
                    rivals = [other for other, _ in ranked[place + 1 :]]
                    if decision := self._give(want, self.values.nearest(want.action, actor), rivals):
                        added[stock] += 1
                        yield decision
                        break

    def _give(self, want: Want, action: Action | None, rivals: Iterable[Want]) -> Decision | None:
        if action is None or self.values.is_barred(action.type, actor := action.actor):
            return None
        name, words = self.match.name(actor), self.match.describe(action)
        if not self.match.act(action):
            return None
        self.jobs[actor] = action
        self._free.remove(actor)
        for stock, amount in self.actions[want.action].costs:
            if (flow := self.yields.get(stock)) and flow.stock is not None:
                flow.stock -= amount
        reason, phrase = (
            self.values.reason(want.action, map(self._worded, want.parts)),
            self.actions[want.action].term.phrase,
        )
        numbers = reason.numbers + (("divided by turns", want.divisor),) * (want.divisor != 1)
        losers = {other.action: other for other in reversed(list(rivals)) if other.action != want.action}
        alternatives = tuple(
            Alternative(self.actions[other.action].term.phrase, self.objective.name(other.main.goal), other.value)
            for other in sorted(losers.values(), key=_by_value)
            if other.action in self._kinds[actor]
        )
        plan = _marking(phrase, want.steps)
        notes = (*[f"plan: {', then '.join((phrase, *want.steps))}"] * bool(plan), *want.notes, *reason.notes)
        turn = self.match.turn
        return Decision(turn, name, words, reason.goals, alternatives, want.value, numbers, notes, plan, reason.purpose)

    def _worded(self, part: Contribution) -> Contribution:
        """Say of the aim what it is the best purchase for."""
        is_aim = self._ranked and part == self._ranked[0].main
        parent = max(part.onward(), key=lambda each: each.worth, default=None) if is_aim and part.onward else None
        return part._replace(words=f"for the most {parent.goal.phrase} for its cost") if parent else part


def _by_value(want: Want) -> float:
    return -want.value


def _marking(running: str, waiting: Sequence[str]) -> Marking | None:
    steps: list[tuple[str, Stage]] = [(running, "running")]
    steps += [(step, "waiting") for step in waiting]
    order = tuple((place, place + 1) for place in np.arange(len(waiting)).tolist())
    return Marking(waiting[-1], tuple(steps), order) if waiting else None
