"""Orders that need two supplies of one actor at once, such as a stock and a share of its growth."""

from typing import NamedTuple

import numpy as np

from reasoner.domain import Term
from reasoner.players.effects import Effects
from reasoner.sample import Entity, Table

BOTTLENECK = 2.5  # how many times more an actor wants what its order waits for, and less what it has enough of
EASED = 1.5  # and how many times more it wants its stock, when that is all that it waits for
HEAD_START = 2  # turns by which growth should come first, since it adds to the other supply
LEAST_SHARE, MOST_SHARE = 0.2, 0.6  # of an order's gain that is credited to its second cost
SHARPNESS = 4  # how quickly that credit goes to the slower supply
NOVELTY = 0.1  # the weight of the latest yield in the share that a stock is taken to keep
TRICKLE = 0.5  # the least inflow that is reckoned with


class Feeder(NamedTuple):
    """A stock that raises a quantity of its own entity each time that it reaches its bound."""

    stock: Term
    bound: Term
    inflow: Term


class Order(NamedTuple):
    """What an actor is filling a stock for."""

    action: int
    due: int
    bargain: float = 1.0  # what the stock brings here, against its price


class Waits(NamedTuple):
    """An order's times, in turns."""

    filled: float  # until its stock has the cost
    filling: float  # to gather that whole cost
    grown: float = 0.0  # until its second cost can be paid
    regrowing: float = 0.0  # to make that good again


class Supplies:
    """Tells which supply an order waits for, and what follows for the worth of each."""

    def __init__(self, effects: Effects) -> None:
        network = effects.network
        self.effects, self.scene, self.inflows = effects, effects.scene, network.inflows
        bounds = {limit.quantity: limit.bound for limit in network.repertoire.model.limits if limit.bound}
        self.feeders = {
            edge.effect: Feeder(edge.cause, bounds[edge.cause], network.inflows[edge.cause])
            for edge in network.edges
            if edge.kind == "limit" and edge.cause in bounds and edge.cause in network.inflows
            if edge.cause.entity == edge.effect.entity != effects.match.domain.me
        }
        self.second_costs = {
            action: cost
            for action in effects.pace
            for cost in effects.actions[action].costs
            if cost[0] in self.feeders and effects.match.previewed
        }
        self.needs_two = network.repertoire.mask(list(self.second_costs))
        self.kept: dict[Term, float] = {}  # by bound: the share of it that its stock has been seen to keep
        self._before: dict[str, Table] = {}

    def watch(self) -> None:
        """Note how much is left of each stock that has yielded since the last turn."""
        tables, columns = self.scene.sample.tables, self.scene.columns
        for term, (stock, bound, _) in self.feeders.items():
            if (before := self._before.get(term.entity)) and (now := tables.get(term.entity)):
                _, earlier, later = np.intersect1d(before.ids, now.ids, assume_unique=True, return_indices=True)
                values = now.values[later]
                change = values - before.values[earlier]
                yielded = values[(change[:, columns[term]] > 0) & (change[:, columns[stock]] < 0)]
                for share in (yielded[:, columns[stock]] / np.maximum(yielded[:, columns[bound]], 1)).tolist():
                    self.kept[bound] = (1 - NOVELTY) * self.kept.get(bound, share) + NOVELTY * share
        self._before = tables

    def inflow(self, actor: Entity, action: int) -> float:
        """Return how fast the stock that an action waits for is filling, or is previewed to fill."""
        present = self.scene.value(self.inflows[self.effects.pace[action][0]], actor) or 0.0
        return max(present, self.effects.paces.get(actor, 0.0), TRICKLE)

    def waits(self, actor: Entity, action: int) -> Waits:
        def value(term: Term) -> float:
            return self.scene.value(term, actor) or 0.0

        (stock, cost), pace = self.effects.pace[action], self.inflow(actor, action)
        waits = Waits((cost - value(stock)) / pace, cost / pace)
        if action not in self.second_costs:
            return waits
        term, amount = self.second_costs[action]
        store, bound, inflow = self.feeders[term]
        lacking, refill = amount + 1 - value(term), value(bound) * (1 - self.kept.get(bound, 0))
        needed = value(bound) - value(store) + (lacking - 1) * refill if lacking > 0 else 0
        rate = max(value(inflow), 0.1)
        usual = max(rate, float(self.scene.column(inflow).mean()))
        return waits._replace(grown=needed / rate, regrowing=amount * refill / usual)

    def factors(self, actor: Entity, order: Order) -> dict[Term, float]:
        """Return how an actor's order shifts worth between its two supplies: to whichever it waits for."""
        stock = self.effects.pace[order.action][0]
        if order.action not in self.second_costs:
            return {stock: order.bargain}
        waits, feeder = self.waits(actor, order.action), self.feeders[self.second_costs[order.action][0]]
        if waits.grown and waits.grown + HEAD_START > waits.filled:
            return {stock: 0.0, self.inflows[stock]: 1 / BOTTLENECK, feeder.inflow: BOTTLENECK}
        return {stock: order.bargain, self.inflows[stock]: 1.0 if waits.grown else EASED}

    def share(self, actor: Entity, action: int) -> float:
        """Return how much of an order's gain is owed to its second cost: the more, the slower that is to come."""
        waits, slower = self.waits(actor, action), 0.5
        if action in self.second_costs:
            odds = (max(waits.grown + waits.regrowing, 1) / max(waits.filled + waits.filling, 1)) ** SHARPNESS
            slower = odds / (1 + odds)
        return LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * slower
