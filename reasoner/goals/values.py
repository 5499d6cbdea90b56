"""Marginal values (shadow prices): what one more unit of each goal's term, from some turn on, adds to the top goals.

For a goal g with weight w(g) and reward r(g), at turn t of a horizon T:

    V(g, t) = w(g) · max( price(g, t),  r(g, t) + Σ_p A(g, p) · V(p, t) + Σ_p B(g, p) · Σ_{t < u ≤ T} V(p, u) )

`A(g, p)` is how much a unit of g changes its parent p at once, and `B(g, p)` how much it adds to p each turn. Only a
stock has a price: what spending a unit brings. This is the adjoint equation of optimal control, solved backwards
from the horizon, so loops compound over the turns that are left. docs/values.md has a worked example.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, copysign
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Term
from reasoner.goals.explanation import Explainer
from reasoner.goals.network import Array, Gradients, InfluenceNetwork
from reasoner.goals.objective import Weights
from reasoner.worths import GoalWorths

IMPATIENCE = 0.002  # a period: of two equal gains, the sooner is better
DRIFT, SLIP = 2.0, 1.15  # a demand stands while its worth and its growth have changed by less than these factors
GREATEST = 1e12  # no priority can make a loop overflow


class Demand(NamedTuple):
    """Worth that a term has on behalf of a goal, beyond what flows along the links: a plan's need, or a wish."""

    term: Term
    worth: float  # of one more unit, at any turn
    goal: Term
    words: str = ""  # for the trace's sentence
    growth: float = 0.0  # the rate a turn at which a unit compounds until the horizon, and so its worth with it


def settled(old: list[Demand], new: list[Demand]) -> list[Demand]:
    """Return the old demands if the new ones differ little, so that values need not be solved again."""
    before = {demand.term: demand for demand in old}

    def is_near(one: float, other: float, factor: float) -> bool:
        return one == other or (other != 0 and 1 / factor < one / other < factor)

    is_alike = before.keys() == {demand.term for demand in new} and all(
        is_near(each.worth, before[each.term].worth, DRIFT) and is_near(each.growth, before[each.term].growth, SLIP)
        for each in new
    )
    return old if is_alike else new


class Values(NamedTuple):
    """Tables by period from when they were made, then by `InfluenceNetwork.terms`. The last row, past the end, is 0."""

    full: Array
    own: Array  # without what it owes to measured quantities, whose change a preview shows by itself
    later: Array  # the sum of `full` over the turns that follow, for the terms that something adds to each turn
    priced: Mapping[Term, NDArray[np.bool_]]  # by stock, then by row: its price set its worth
    demands: Sequence[Demand]
    solver: "BackwardPass"

    def rows(self, turns: Any) -> Any:
        """Return the rows for some turns from the start; the last stands for all that is later."""
        if not isinstance(turns, np.ndarray):
            return min(ceil(turns / self.solver.period), len(self.full) - 1)
        return np.minimum(np.ceil(turns / self.solver.period), len(self.full) - 1).astype(int)

    def given(self, goal: Term, row: int, own: bool) -> Iterator[tuple[Term, float, bool]]:
        """Yield each parent, how much of a goal's worth it gives, and whether it does so at once."""
        solver, network = self.solver, self.solver.network
        term, table = network.index[goal], self.own if own else self.full
        sign = copysign(solver.weights.item(term), table.item(row, term))
        for parent, size, at_once in solver.parents(term):
            worth = table.item(row, parent) if at_once else self.later.item(row, parent)
            if worth and not (own and at_once and not solver.unmeasured[parent]):
                yield network.terms[parent], sign * size * worth, at_once

    def shown(self, turns: int) -> GoalWorths:
        """Return the row for some turns from the start."""
        row, index = self.rows(turns), self.solver.network.index

        def given(goal: Term) -> Iterator[tuple[Term, float]]:
            yield from ((parent, worth) for parent, worth, _ in self.given(goal, row, False))
            yield from ((demand.goal, abs(demand.worth)) for demand in self.demands if demand.term == goal)
            if goal in index and (way := self.solver.network.objective.ways.get(goal)):
                yield way.effect, abs(self.full.item(row, index[goal]))

        return GoalWorths(
            self,
            "what one more unit of it, from this turn on, adds to the top goal",
            lambda goal: self.full.item(row, index[goal]) if goal in index else None,
            given,
            [stock for stock, rows in self.priced.items() if rows[row]],
        )


class BackwardPass:
    """Solves the value equation for some gradients and weights."""

    def __init__(self, network: InfluenceNetwork, gradients: Gradients, weights: Weights, explainer: Explainer) -> None:
        self.network, self.gradients, self.period = network, gradients, network.parameters.period
        inner, index = network.inner, network.index
        self.weights = np.ones(len(network.terms))
        self.emphasis = np.ones(len(network.actions.types))  # by action type: a factor on all that it is worth
        self.emphasis[network.founding] = network.parameters.room
        self._parents: dict[int, list[tuple[int, float, bool]]] = {}
        for term, weight in weights.items():
            if term in index:
                self._weigh(term, weight, explainer)
        self._spread = _closure(self.weights[:inner, None] * gradients.at_once[:inner]) * self.weights[:inner]
        filled = set(np.flatnonzero(gradients.per_turn.any(axis=0)).tolist())
        self._slow = sorted(filled | {index[stock] for stock in network.actions.stocks if stock in index})
        goals = [network.objective.goals[network.terms[term]] for term in self._slow]
        self._least = np.array([0 if goal.direction > 0 else -GREATEST for goal in goals], float)
        self._shown = [index[term] for term in network.measured if term in index]
        self.unmeasured = np.ones(inner)
        self.unmeasured[self._shown] = 0
        hidden, direct = gradients.at_once * self.unmeasured, gradients.at_once[:, self._shown]
        self._reaches_shown = direct + hidden @ (_closure(hidden[:inner]) @ direct[:inner])

    def parents(self, term: int) -> list[tuple[int, float, bool]]:
        """Return what a term changes, by how much, and whether it does so at once."""
        if term not in self._parents:
            rows = (self.gradients.at_once[term], True), (self.gradients.per_turn[term], False)
            self._parents[term] = [
                (up, row.item(up), at_once) for row, at_once in rows for up in row.nonzero()[0].tolist()
            ]
        return self._parents[term]

    def _weigh(self, term: Term, weight: float, explainer: Explainer) -> None:
        """Put a goal's weight where it has effect.

        On a thing that actions make, it multiplies all that those are worth. A preview measures a sum and not its
        parts, so the weight of a part goes to the sum. That of any other goal below the measured ones also goes to the
        actions that serve it.
        """
        network, actions = self.network, self.network.actions
        makers = [action for action, served in enumerate(actions.served) if term in served]
        is_made = term in network.objective.counted or network.index[term] >= network.inner
        if makers and is_made and (term in actions.providers or term in network.objective.counted):
            self.emphasis[makers] *= weight
        elif sums := [network.index[each] for each in network.measured_sums(term) if each in network.index]:
            self.weights[sums] *= weight
        else:
            self.weights[network.index[term]] *= weight
            for action, served in enumerate(actions.served if network.measured else ()):
                ways = (way for goal in served for way in explainer.ways_up(goal).values() if term in way[:-1])
                if any(way[-1] in network.measured and set(way[:-1]).isdisjoint(network.measured) for way in ways):
                    self.emphasis[action] *= weight

    def values(self, turns: int, prices: Mapping[Term, Array], demands: Sequence[Demand] = ()) -> Values:
        """Return the values over a horizon. A stock is worth at least its price, which is given by row."""
        network, slow, inner, last = self.network, self._slow, self.network.inner, -(-turns // self.period)
        rewards = self._rewards(last, demands)
        base = rewards[:, :inner] @ self._spread.T
        floors = np.tile(self._least, (last + 1, 1))
        for stock, price in prices.items():
            floors[:, slow.index(network.index[stock])] = price[: last + 1] * self.weights[network.index[stock]]
        feeds = self._spread @ self.gradients.per_turn[:inner, slow]
        loop, own_base = feeds[slow], base[:, slow]
        # A price that raises a stock's worth also raises that of whatever turns into the stock, as food into citizens.
        lifts = self._spread[:, slow] / np.maximum(self.weights[slow], 1e-9)
        cross = lifts[slow] * (1 - np.eye(len(slow)))
        later, raised = np.zeros((last + 2, len(slow))), np.zeros((last + 1, len(slow)))
        for row in range(last, -1, -1):
            worth = own_base[row] + loop @ later[row]
            worth += cross @ np.maximum(floors[row] - worth, 0)
            raised[row] = np.maximum(floors[row] - worth, 0)
            if row:
                later[row - 1] = later[row] + self.period * np.minimum(worth + raised[row], GREATEST)
        core = base + later[:-1] @ feeds.T + raised @ lifts.T
        sums = np.zeros((last + 2, inner))
        sums[:, slow] = later
        leaves = core @ self.gradients.at_once[inner:].T + later[:-1] @ self.gradients.per_turn[inner:, slow].T
        full = np.zeros((last + 2, len(network.terms)))
        full[:-1, :inner], full[:-1, inner:] = core, (leaves + rewards[:, inner:]) * self.weights[inner:]
        np.clip(full, -GREATEST, GREATEST, out=full)
        priced = {stock: np.append(raised[:, slow.index(network.index[stock])] > 0, False) for stock in prices}
        own = full - full[:, self._shown] @ self._reaches_shown.T
        return Values(full, own, sums, priced, demands, self)

    def _rewards(self, last: int, demands: Sequence[Demand]) -> Array:
        """Return what terms are worth in themselves. A goal to achieve is the better the sooner."""
        network, left = self.network, np.arange(last, -1, -1)
        rewards = np.zeros((last + 1, len(network.terms)))
        for top, reward in network.objective.rewards().items():
            haste = 1.0 if network.objective.goals[top].kind == "achieve" else IMPATIENCE
            rewards[:, network.index[top]] = reward * (1 + left * haste)
        for demand in demands:
            rewards[:, network.index[demand.term]] += demand.worth * np.exp(demand.growth * self.period * left)
        return rewards


def _closure(matrix: Array) -> Array:
    """Return the sum over all paths of up to 15 links, which stays finite whatever loops there are."""
    total = np.eye(len(matrix)) + matrix
    for _ in range(3):
        matrix = matrix @ matrix
        total += total @ matrix
    return total
