"""What each candidate of a decision is worth: its changes times their marginal values, set against its time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Term
from reasoner.game import Options
from reasoner.players.choice import Candidates
from reasoner.players.effects import THRIFT, Effects, Outlook, rows_at
from reasoner.players.market import Market, Use, stream
from reasoner.players.network import Array
from reasoner.players.trellis import Trellis
from reasoner.players.worth import Worth
from reasoner.sample import Action, Entity

INERTIA = 1.2  # how much a loss counts in changing a standing choice, so that near ties do not swing it to and fro


BOTTLENECK = 2.5  # how many times more an actor wants what its order waits for, and less what it has enough of
EASED = 1.5  # and how many times more it wants its stock, when that is all that it waits for
SLACK = 1  # turns by which an order may outlast the filling of its stock without waiting for anything else


class Order(NamedTuple):
    """What an actor is filling a stock for."""

    action: int
    due: int
    bargain: float = 1.0  # what the stock brings here, against its price


class Posting(NamedTuple):
    """The job that an actor yet to be made is meant for."""

    action: Action
    use: Use


class Appraisal(NamedTuple):
    """By candidate, value = (the sum of its parts + its sequel) / the turns that it is set against."""

    outlook: Outlook
    parts: Array  # then by effect
    sequels: Array  # the worth of what it leads to: its actor's next jobs, or those of the actor that it makes
    turns: Array
    postings: dict[int, Posting]

    @property
    def gains(self) -> Array:
        gains: Array = self.parts.sum(axis=1) + self.sequels
        return gains

    @property
    def values(self) -> Array:
        return self.gains / self.turns


class Appraiser:
    """Weighs candidates. Those that wait for a stock to fill are compared by their worth a turn."""

    def __init__(self, effects: Effects, market: Market, trellis: Trellis) -> None:
        self.effects, self.market, self.trellis = effects, market, trellis
        self.scene, self.repertoire, self.match = effects.scene, effects.repertoire, effects.match
        self.orders: dict[Entity, Order] = {}
        network = effects.network
        self._feeders = {  # by quantity: the inflow of the stock that raises it at its limit
            edge.effect: network.inflows[edge.cause]
            for edge in network.edges
            if edge.kind == "limit" and edge.cause in network.inflows
        }

    def appraise(self, actor: Entity, candidates: Candidates, worth: Worth, taken: Sequence[Action]) -> Appraisal:
        """Return the worth of an actor's candidates, given the jobs that others have taken."""
        outlook = self.effects.foresee(actor, candidates)
        parts = outlook.parts(worth, self.market.now)
        spent = self.effects.is_mine[outlook.terms] | (
            not self.match.previewed and self.effects.is_stock[outlook.terms]
        )
        parts[spent & (outlook.changes < 0)] *= THRIFT
        if actor in self.orders and not self.effects.costs[outlook.types].any():
            for term, factor in self._local_factors(actor, self.orders[actor]).items():
                parts[outlook.terms == self.effects.network.index.get(term, -1)] *= factor
        if int(candidates.types[0]) in self.repertoire.approaches:
            return Appraisal(
                outlook, parts, self._next_jobs(outlook, parts.sum(axis=1), worth), np.ones(len(parts)), {}
            )
        if self.match.previewed and not self.effects.costs[outlook.types].any():
            parts[~spent & (parts < 0)] *= INERTIA
        sequels, postings = self._first_jobs(actor, outlook, worth, taken)
        return Appraisal(outlook, parts, sequels, self._occupation(actor, outlook), postings)

    def inflow(self, actor: Entity, action: int) -> float:
        """Return how fast the stock that an action waits for is filling."""
        inflow = self.effects.network.inflows[self.effects.pace[action][0]]
        return max(self.scene.value(inflow, actor) or 0.0, 0.5)

    def _local_factors(self, actor: Entity, order: Order) -> dict[Term, float]:
        """Return how an actor's order shifts worth between its stock and its other costs: to whichever it waits for."""
        stock, cost = self.effects.pace[order.action]
        others = [
            self._feeders[term] for term, _ in self.effects.actions[order.action].costs[1:] if term in self._feeders
        ]
        if not (others and self.match.previewed):
            return {stock: order.bargain}
        filled = (cost - (self.scene.value(stock, actor) or 0)) / self.inflow(actor, order.action)
        (done,) = self.match.preview(actor, Options(np.array([order.action]), np.array([-1]))).turns
        inflow = self.effects.network.inflows[stock]
        if done > max(filled, 1) + SLACK:
            return {stock: 0.0, inflow: 1 / BOTTLENECK} | dict.fromkeys(others, BOTTLENECK)
        return {stock: order.bargain, inflow: EASED}

    def _occupation(self, actor: Entity, outlook: Outlook) -> Array:
        """Return the turns for which each candidate takes up a stock's inflow; 1 in a decision that is about none."""
        costs = self.effects.costs[outlook.types]
        if not costs.any():
            return np.ones(len(costs))
        turns = np.maximum(costs / self.inflow(actor, int(outlook.types[costs.argmax()])), outlook.turns)
        return np.where(costs > 0, turns, self.market.turns_left if self.match.previewed else 1.0)

    def _next_jobs(self, outlook: Outlook, gains: Array, worth: Worth) -> Array:
        """Return what an actor could still do after each job: more like its best, or the best that uses it up."""
        ends = self.repertoire.ends_actor[outlook.types]
        useful = (gains > 0) & ~ends
        if not useful.any():
            return np.zeros(len(gains))
        turns = np.maximum(outlook.turns, 1)
        best = [int(np.where(useful, gains / turns, -np.inf).argmax()), int(np.where(ends, gains, -np.inf).argmax())]
        again, last = outlook.only(best).curves(worth)
        free = self.market.now + turns
        sequels = stream(again, turns[best[0]])[rows_at(again, free + turns[best[0]])]
        if ends.any():
            sequels = np.maximum(sequels, last[rows_at(last, free + outlook.turns[best[1]])])
        return np.where(useful, sequels, 0.0)

    def _first_jobs(
        self, maker: Entity, outlook: Outlook, worth: Worth, taken: Sequence[Action]
    ) -> tuple[Array, dict[int, Posting]]:
        """Return the worth of the best job that is left for each actor that a candidate would make."""
        sequels, makes = np.zeros(len(outlook.types)), self.repertoire.makes
        rows = [row for row, action in enumerate(outlook.types.tolist()) if action in makes]
        if not rows:
            return sequels, {}
        able = np.array([self.repertoire.abilities[makes[action]] for action in outlook.types[rows].tolist()])
        prospects = self.match.prospects(maker, np.flatnonzero(able.any(axis=0) & self.trellis.possible), taken)
        if prospects is None or not len(prospects.types):
            return sequels, {}
        jobs = self.effects.foresee(maker, Candidates(*prospects))
        repeats: NDArray[np.bool_] = ~self.repertoire.ends_actor[jobs.types]
        curves = jobs.curves(worth)
        curves[repeats] = stream(curves[repeats], jobs.turns[repeats, None])
        done = rows_at(worth.own, self.market.now + outlook.turns[rows, None] + jobs.turns)
        gains = np.where(able[:, jobs.types], curves[np.arange(len(curves)), done], 0.0)
        gains *= worth.emphasis[outlook.types[rows], None]
        postings = {}
        for row, job, gain in zip(rows, gains.argmax(axis=1).tolist(), gains.max(axis=1).tolist(), strict=True):
            if gain > 0:
                action = Action(int(jobs.types[job]), maker, int(prospects.targets[job]))
                sequels[row] = gain
                postings[row] = Posting(action, Use(jobs.only([job]), float(outlook.turns[row]), bool(repeats[job])))
        return sequels, postings
