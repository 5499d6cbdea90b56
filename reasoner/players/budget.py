"""The general plan for stocks that all actors share and that some of them fill: what to buy, and what to supply.

The best purchase for its effort is the aim. Its worth passes down the lattice's links to what it needs: prerequisites,
stocks, the actors that fill those, and more makers. `allocation` gives the resulting actions to actors.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile
from math import ceil
from typing import NamedTuple

import numpy as np

from reasoner.domain import IS, Influence, Term
from reasoner.goals.explanation import Contribution
from reasoner.goals.operators import Need, Operator
from reasoner.goals.progress import Progress
from reasoner.goals.regression import Regression, RelaxedPlan, cost_of
from reasoner.lattice.wish import USUAL_STRENGTH
from reasoner.players.plan_values import PlanValues
from reasoner.sample import Entity

BATCH = 6  # uses of the aim that are planned for; its prerequisites are set against that many
EXTRA_MAKER = 0.9  # what one more maker is worth, against what it makes: it is bought with what is left over
WISHED, HURRIED = 2.0, 100.0  # what a wish's purchase is worth against the aim, and if it is wanted at once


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


def best_first(wants: Iterable[Want]) -> list[Want]:
    return sorted(wants, key=lambda want: -want.value)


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
    """Call `observe`, then `plan`. `able` gives the actors that can do an action type."""

    def __init__(self, values: PlanValues, patience: float, able: Callable[[int], list[Entity]]) -> None:
        self.values, self.patience, self._able = values, patience, able
        self.match, self.objective, self.phrases = values.match, values.objective, values.actions.phrases
        self.costs = [dict(action.costs) for action in self.match.domain.actions]
        self.stocks = {stock for costs in self.costs for stock in costs}
        fills = (each for each in reversed(self.objective.influences) if each.kind == "direct" and each.sign > 0)
        self.yields = {
            each.effect: Yield(each, patience) for each in fills if each.magnitude and each.effect in self.stocks
        }
        self.gives = {action: self._gives(action) for action in np.flatnonzero(values.actions.allowed).tolist()}
        self.purchases = [action for action in self.gives if self.costs[action]]
        self.supplying = {
            stock: action
            for stock, flow in self.yields.items()
            for action, gives in self.gives.items()
            if flow.suppliers in gives and not self.costs[action]
        }
        self._operators = {action: self._operator(action) for action in (*self.purchases, *self.supplying.values())}
        self._actions = {operator: action for action, operator in self._operators.items()}
        needs = sorted((need for each in self._actions for need in each.needs), key=lambda need: need.bound)
        self._needed = {term: need.bound + (need.sign < 0) for need in needs for term in need.variables}
        self._terms = self.match.domain.terms_of(self.match.domain.me)

        self.levels: dict[Term, float] = {}  # the player's terms; a stock is less what a wish keeps in reserve
        self.ranked: list[Want] = []  # the purchases by their own worth, the aim first
        self.wants: list[Want] = []  # the purchases to make, best first
        self.supplies: dict[Term, Want] = {}  # by stock that is wanted; its value is for each turn of waiting
        self.lacking: dict[Term, float] = {}
        self.bought: list[int] = []
        self._least: dict[Term, float] = {}  # what wishes keep
        self._coming: dict[Term, float] = {}
        self._plans: dict[Operator, RelaxedPlan] = {}
        self._known: dict[object, dict[Operator, RelaxedPlan]] = {}
        self._own: dict[int, tuple[object, list[Contribution]]] = {}  # by action type, with the values behind them
        self._failed: dict[int, float] = {}  # by action type: the turn until which it is not tried again
        self._widening: tuple[Term, float] | None = None  # the makers to which one was last to be added

    def observe(self, under_way: Iterable[int]) -> None:
        """Take in the state and the running actions, and find what must be bought before each action."""
        turn, self._coming = self.match.turn, {}
        self.levels = {term: self.values.state.mine(term) or 0.0 for term in self._terms}
        for stock, flow in self.yields.items():
            flow.observe(turn, self.levels[stock], self.levels[flow.suppliers])
        self._least = {
            each.wish.terms[0]: self._kept(each) for each in self.values.wishes() if len(each.wish.terms) == 1
        }
        for stock in self.stocks.intersection(self._least):
            self.levels[stock] -= self._least[stock]
        for action in filter(self.costs.__getitem__, under_way):
            for term, gain in self.gives[action].items():
                self._coming[term] = self._coming.get(term, 0) + gain
        for stock, action in self.supplying.items():
            is_unworked = not self.levels[self.yields[stock].suppliers] and self.is_ready(action)
            for actor in self._able(action)[:1] if is_unworked and self._failed.get(action, -1) <= turn else ():
                if not self.values.nearest(action, actor):  # it has run dry
                    self.fail(action)
        ruled_out = frozenset(filter(self._is_ruled_out, self._operators))
        key = ruled_out, tuple(min(self._expected(term), most) for term, most in self._needed.items())
        if key not in self._known:
            possible = (operator for action, operator in self._operators.items() if action not in ruled_out)
            self._known[key] = Regression(possible).plans(self._expected)
        self._plans = self._known[key]

    def plan(self, awaited: Mapping[int, float]) -> None:
        """Find the purchases and supplies that are wanted. Of some purchases, another plan has `awaited` so many."""
        ranked = best_first(filter(None, (self._as_aim(each, awaited.get(each, 0)) for each in self.purchases)))
        self.ranked = list(dropwhile(lambda want: not self._with_prerequisites(want), ranked))
        aims = [self._worded(aim) for aim in self.ranked[:1]]
        chains = [self._with_prerequisites(aim) or [] for aim in (*self._wished_purchases(), *aims)]
        makers = [self._another_maker(aim) for aim in aims if len(chains[-1]) == 1]
        wants = _one_of_each((*(want for chain in chains for want in chain), *filter(None, makers)))
        self.supplies = {stock: want for stock in self.supplying if (want := self._as_supply(stock, wants))}
        for stock, supply in self.supplies.items():
            wants += [*(self._with_prerequisites(supply) or [supply])[:-1], *self._another_supplier(stock, supply)]
        self.wants = best_first(_one_of_each(wants))
        for stock in self.supplying:
            if stock not in self.supplies and (want := self._as_supply(stock, self.wants)):
                self.supplies[stock] = want

    def fail(self, action: int) -> None:
        """Plan without an action for a while, since it has found no target."""
        self._failed[action] = self.match.turn + self.patience / BATCH

    def pay(self, action: int) -> None:
        self.bought += [action] * bool(self.costs[action])
        for stock, amount in self.costs[action].items():
            self.levels[stock] -= amount
            if (flow := self.yields.get(stock)) and flow.stock is not None:
                flow.stock -= amount

    def is_ready(self, action: int) -> bool:
        """Tell whether an action waits for nothing but an actor and its costs."""
        return not any(need.gap(self.levels.get) for need in self._operators[action].needs)

    def is_affordable(self, action: int) -> bool:
        return all(self.levels[stock] >= amount for stock, amount in self.costs[action].items())

    def can_spare(self, action: int) -> bool:
        """Tell whether an actor may leave a running action, and no wish for a number of suppliers be broken."""
        flows = (self.yields[stock] for stock, each in self.supplying.items() if each == action)
        return any(self.levels[flow.suppliers] > self._least.get(flow.suppliers, -1) for flow in flows)

    def wait(self, stock: Term, more: float = 0) -> float:
        """Return the turns until a stock covers the plan, with so many suppliers more."""
        flow = self.yields[stock]
        return max(self.lacking[stock], 1) / (flow.rate * max(self.levels[flow.suppliers] + more, 0.25))

    def _kept(self, progress: Progress) -> float:
        """Return how much of its term a wish keeps. One for more of a stock saves a share of all that is spent."""
        spent = sum(self.costs[action].get(progress.wish.terms[0], 0) for action in self.bought)
        return max(progress.least, 0) * (not progress.wish.change) + self._share(progress) * spent

    def _share(self, progress: Progress) -> float:
        return self.values.effects.parameters.wish_share * progress.wish.strength**0.5 * (progress.wish.kind == "more")

    def _gives(self, action: int) -> dict[Term, float]:
        """Return what an action adds to the player's own terms, whatever its target."""
        sure = (each for each in self.values.actions.serves[action] if each.sign > 0 and not each.conditions)
        return {each.effect: each.magnitude for each in sure if each.effect.entity == self.match.domain.me}

    def _operator(self, action: int) -> Operator:
        kind, me = self.match.domain.actions[action], self.match.domain.me
        mine = (need for need in kind.preconditions if all(term.entity == me for term in need.terms))
        needs = [Need.of(need) for need in mine if need.terms[0] not in self.costs[action]]
        return Operator(kind.term, needs, self.gives[action], self._effort(action))

    def _effort(self, action: int) -> float:
        """Return what an action costs, in turns of one supplier's work."""
        costs = self.costs[action].items()
        return max(sum(amount / (self.yields[stock].rate if stock in self.yields else 1) for stock, amount in costs), 1)

    def _expected(self, term: Term) -> float:
        return self.levels[term] + self._coming.get(term, 0)

    def _steps(self, action: int) -> RelaxedPlan | None:
        """Return the purchases that must come before an action; None if nothing would make it possible."""
        return self._plans.get(self._operators[action])

    def _is_ruled_out(self, action: int) -> bool:
        """Tell whether an action is barred, has just failed, or costs more than there is of a stock with no supply."""
        if self._failed.get(action, -1) > self.match.turn or self.values.is_barred(action, self.stocks):
            return True
        short = (stock for stock, amount in self.costs[action].items() if self.levels[stock] < amount)
        return any(stock not in self.supplying or self._is_ruled_out(self.supplying[stock]) for stock in short)

    def _parts(self, action: int) -> list[Contribution]:
        """Return what an action is worth in itself, under the weights that hold for the first actor that can do it."""
        actor = next(iter(self._able(action)), None) if self.objective.has_conditions else None
        values = self.values.valuation.values(actor)
        if self._own.get(action, (None,))[0] is not values:
            self._own[action] = values, self.values.usual([action], actor).contributions(0)
        return self._own[action][1]

    def _as_aim(self, action: int, awaited: float) -> Want | None:
        """Return a purchase with its own worth, set against its effort and its share of its prerequisites'."""
        parts, uses = self._parts(action), max(BATCH, ceil(awaited))
        if sum(part.worth for part in parts) <= 0 or (steps := self._steps(action)) is None:
            return None
        return Want(action, parts, self._effort(action) + cost_of(steps) / uses, uses)

    def _worded(self, aim: Want) -> Want:
        """Say of the aim what it is the best purchase for, and what came next."""
        main, others = aim.main, self.ranked[1:4]
        parent = max(main.onward() if main.onward else (), key=lambda each: each.worth, default=main)
        words = f"for the most {parent.goal.phrase} for its cost"
        listed = ", ".join(f"{self.phrases[other.action]} {other.value / aim.value:.0%}" for other in others)
        notes = (f"next best for their cost, with what they would first need: {listed}",) * bool(others)
        return aim._replace(
            parts=[each._replace(words=words) if each is main else each for each in aim.parts], notes=notes
        )

    def _wished_purchases(self) -> Iterator[Want]:
        """Yield, for each wish that is behind, the purchase that serves it with the least effort.

        A wish for more of something is behind while it has had less than its share of all the effort spent.
        """
        for progress in self.values.wishes():
            wish, means = progress.wish, [each for each in self.purchases if self._serves(each, progress)]
            if progress.has_target:
                coming = sum(self._coming.get(term, 0) for term in wish.terms)
                short = progress.gap((progress.level(self.levels.get) or 0) + coming)
            else:
                spent = sum(self._effort(each) * (self._share(progress) - (each in means)) for each in self.bought)
                short = spent - min(map(self._effort, means), default=0) / 2
            efforts = {
                each: self._effort(each) + cost_of(steps) for each in means if (steps := self._steps(each)) is not None
            }
            if short > 0 and efforts:
                action, haste = min(efforts, key=efforts.__getitem__), HURRIED if progress.due == 0 else WISHED
                yield Want(action, [self._wished(action, progress, haste)])

    def _serves(self, action: int, progress: Progress) -> bool:
        """Tell whether a wish names an action, what it gives, or a sum that this is a part of."""
        wanted, parents = set(progress.wish.terms), self.objective.parents
        sums = (
            parent
            for term in self.gives[action]
            for parent, evidence in parents[term].items()
            if evidence[0].kind == "indirect"
        )
        is_named = action in progress.types or not wanted.isdisjoint((*self.gives[action], *sums))
        return is_named and progress.wish.change >= 0

    def _wished(self, action: int, progress: Progress, factor: float) -> Contribution:
        """Return the worth of an action for a wish, as a multiple of the aim's."""
        worth = factor * progress.goal.priority * (self.ranked[0].value if self.ranked else 1.0)
        wish, words = Contribution(progress.goal.term, worth), f'because you said "{progress.wish.source.text}"'
        return Contribution(next(iter(self.gives[action]), wish.goal), worth, words, lambda: [wish])

    def _with_prerequisites(self, want: Want) -> list[Want] | None:
        """Return the steps to an action, then the action; None unless the lattice links each to what it is for."""
        if (steps := self._steps(want.action)) is None:
            return None
        found = {self._operators[want.action]: want}
        for _ in steps:
            for operator, step in steps.items():
                if operator not in found and (above := found.get(step.enables)):
                    if not (made := self._for(above, self._actions[operator], step.provides)):
                        return None
                    found[operator] = made
        return list(reversed(found.values()))

    def _for(self, above: Want, action: int, term: Term, factor: float = 1.0) -> Want | None:
        """Return an action that is wanted for the sake of another, as the goal that it serves is for the other's."""
        phrase = self.phrases[above.action]
        part = self.values.passed_down(above.main, term, above.value * above.divisor * factor, f"in order to {phrase}")
        return Want(action, [part], above.divisor, steps=(phrase, *above.steps)) if part else None

    def _as_supply(self, stock: Term, wants: Sequence[Want]) -> Want | None:
        """Return the supply of a stock, for the best of the purchases that wait for it, a wish, and its own worth."""
        action, flow = self.supplying[stock], self.yields[stock]
        if self._steps(action) is None:
            return None
        users = best_first(want for want in wants if stock in self.costs[want.action])
        lacking = sum(self.costs[user.action][stock] * user.uses for user in users) - self.levels[stock]
        reasons = []  # each with how much of the stock it lacks
        for user in users:
            phrase, price = self.phrases[user.action], self.values.passed_down(user.main, stock, user.value, "", True)
            words = f"for the {stock.phrase} to {phrase}"
            if price and (part := self.values.passed_down(price, flow.suppliers, price.worth, words)):
                reasons.append((Want(action, [part], steps=(phrase, *user.steps)), lacking))
                break
        for progress in self.values.wishes():
            wish = progress.wish
            is_short = progress.gap(progress.level(self.values.state.mine) or 0) > 0 or wish.kind == "more"
            if is_short and (stock in wish.terms or self._serves(action, progress)):
                wished = flow.rate * self.patience * wish.strength / USUAL_STRENGTH
                many = max(progress.least, 1) if flow.suppliers in wish.terms else 1
                reasons.append((Want(action, [self._wished(action, progress, many)]), wished))
        if own := [part for part in self._parts(action) if part.goal == flow.suppliers and part.worth > 0]:
            reasons.append((Want(action, own, self.patience), flow.rate * self.patience * BATCH))
        want, self.lacking[stock] = max(reasons, key=lambda pair: pair[0].value * max(pair[1], 1), default=(None, 0))
        return want

    def _makers_of(self, action: int) -> Iterator[tuple[Term, int]]:
        """Yield each count of actors that can do an action, with a purchase that adds to it and waits for nothing."""
        needs = self.match.domain.actions[action].preconditions
        kinds = {term.argument for need in needs for term in need.terms if term.predicate == IS}
        for count in (
            term for need in self._operators[action].needs for term in need.variables if term.argument in kinds
        ):
            yield from (
                (count, each) for each in self.purchases if count in self.gives[each] and self._steps(each) == {}
            )

    def _another_supplier(self, stock: Term, supply: Want) -> Iterator[Want]:
        """Yield the purchase of a supplier, if that would repay its effort before the plan is paid for."""
        main = supply.main
        price = next((each for each in (main.onward() if main.onward else ()) if each.goal == stock), None)
        words = f"to bring in the {stock.phrase}{f' to {supply.steps[0]}' if supply.steps else ''} sooner"
        for count, action in self._makers_of(supply.action) if price else ():
            more = self._coming.get(count, 0) + (not self.levels[self.yields[stock].suppliers])
            repaid = (self.wait(stock, more) - self.values.effects.delays[action]) / self._effort(action)
            part = price and self.values.passed_down(price, count, supply.value * repaid, words)
            if part and part.worth > supply.value and self.phrases[action] not in supply.steps:
                note = f"it repays its cost {repaid:.2g} times before the plan's {stock.phrase} has come in"
                yield Want(action, [part], notes=(note,), steps=(self.phrases[supply.action], *supply.steps))
                return

    def _another_maker(self, aim: Want) -> Want | None:
        """Return the purchase of a maker, if the stocks come in faster than the present makers can spend them."""
        delay = self.values.effects.delays[aim.action]

        def kept_busy(stock: Term, amount: float) -> float:
            flow = self.yields.get(stock)
            income = flow.rate * self.levels[flow.suppliers] if flow else 0
            return float(income * delay + self.levels[stock] / BATCH) / amount

        busy = min(kept_busy(*cost) for cost in self.costs[aim.action].items())
        for count, action in self._makers_of(aim.action):
            makers = count, self.levels[count]
            if not self._coming.get(count) and busy >= makers[1] + (-0.25 if self._widening == makers else 0.5):
                want, self._widening = self._for(aim, action, count, EXTRA_MAKER), makers
                return want and want._replace(notes=("the stocks come in faster than they can be spent",))
        return None


def _one_of_each(wants: Iterable[Want]) -> list[Want]:
    """Return the best want of each action type."""
    return list({want.action: want for want in reversed(best_first(wants))}.values())
