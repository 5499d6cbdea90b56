"""Orders that need two supplies of one actor at once, as Settlers need a city's shields and its citizens."""

from typing import NamedTuple

import numpy as np

from reasoner.domain import Term
from reasoner.goals.effects import Effects
from reasoner.sample import Entity, Table

_NOVELTY = 0.1  # the weight of the latest yield in the share that an accumulator is taken to keep


class Accumulator(NamedTuple):
    """A stock that increments a quantity of its entity when full, as a food box does city size."""

    stock: Term
    bound: Term
    inflow: Term


class Waits(NamedTuple):
    """An order's times, in turns."""

    filled: float  # until its stock has the cost
    filling: float  # to gather that whole cost
    grown: float = 0.0  # until its second cost can be paid
    regrowing: float = 0.0  # to make that good again


class Supplies:
    """Tells which supply an order waits for."""

    def __init__(self, effects: Effects) -> None:
        self.effects, self.state, self.parameters = effects, effects.state, effects.parameters
        actions = effects.actions
        bounds = {limit.quantity: limit.bound for limit in actions.model.limits if limit.bound}
        self.accumulators = {  # by the quantity that each increments
            edge.effect: Accumulator(edge.cause, bounds[edge.cause], actions.inflows[edge.cause])
            for edge in effects.network.edges
            if edge.kind == "limit" and edge.cause in bounds and edge.cause in actions.inflows
            if edge.cause.entity == edge.effect.entity != actions.domain.me
        }
        self.second_costs = {
            action: cost
            for action in effects.paced
            for cost in actions.types[action].costs
            if cost[0] in self.accumulators
        }
        self.needs_two = actions.mask(list(self.second_costs))
        self.kept: dict[Term, float] = {}  # by bound: the share of it that its stock has been seen to keep
        self._before: dict[str, Table] = {}

    def watch(self) -> None:
        """Note how much is left in each accumulator that has yielded since the last turn."""
        tables, columns = self.state.sample.tables, self.state.columns
        for term, (stock, bound, _) in self.accumulators.items():
            if (before := self._before.get(term.entity)) and (now := tables.get(term.entity)):
                _, earlier, later = np.intersect1d(before.ids, now.ids, assume_unique=True, return_indices=True)
                values = now.values[later]
                change = values - before.values[earlier]
                yielded = values[(change[:, columns[term]] > 0) & (change[:, columns[stock]] < 0)]
                for share in (yielded[:, columns[stock]] / np.maximum(yielded[:, columns[bound]], 1)).tolist():
                    self.kept[bound] = (1 - _NOVELTY) * self.kept.get(bound, share) + _NOVELTY * share
        self._before = tables

    def waits(self, actor: Entity, action: int) -> Waits:
        def value(term: Term) -> float:
            return self.state.value(term, actor) or 0.0

        (stock, cost), pace = self.effects.paced[action], self.effects.inflow(actor, action)
        waits = Waits((cost - value(stock)) / pace, cost / pace)
        if action not in self.second_costs:
            return waits
        term, amount = self.second_costs[action]
        store, bound, inflow = self.accumulators[term]
        lacking, refill = amount + 1 - value(term), value(bound) * (1 - self.kept.get(bound, 0))
        needed = value(bound) - value(store) + (lacking - 1) * refill if lacking > 0 else 0
        rate = max(value(inflow), 0.1 / self.parameters.period)
        usual = max(rate, float(self.state.column(inflow).mean()))
        return waits._replace(grown=needed / rate, regrowing=amount * refill / usual)

    def factors(self, actor: Entity, action: int) -> dict[Term, float]:
        """Return how an actor's order shifts worth between its two supplies: to whichever it waits for."""
        if action not in self.second_costs:
            return {}
        stock, tuned, waits = self.effects.paced[action][0], self.parameters, self.waits(actor, action)
        inflow, growth = self.effects.actions.inflows[stock], self.accumulators[self.second_costs[action][0]].inflow
        if waits.grown and waits.grown + tuned.head_start * tuned.period > waits.filled:
            return {stock: 0.0, inflow: 1 / tuned.bottleneck, growth: tuned.bottleneck}
        return {inflow: 1.0 if waits.grown else tuned.eased}

    def share(self, actor: Entity, action: int) -> float:
        """Return how much of an order's gain is owed to its second cost: the more, the slower that is to come."""
        waits, slower, (least, most) = self.waits(actor, action), 0.5, self.parameters.second_share
        if action in self.second_costs:
            ratio = max(waits.grown + waits.regrowing, 1) / max(waits.filled + waits.filling, 1)
            slower = 1 - 1 / (1 + ratio**self.parameters.sharpness)
        return least + (most - least) * slower
