"""What each candidate of a decision is worth: its changes times their marginal values, set against its time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.players.choice import Candidates
from reasoner.players.effects import THRIFT, Effects, Outlook, rows_at
from reasoner.players.market import Market, Use, stream
from reasoner.players.network import Array
from reasoner.players.supplies import Order
from reasoner.players.trellis import Trellis
from reasoner.players.worth import Worth
from reasoner.sample import Action, Entity

INERTIA = 1.2  # how much a loss counts in changing a standing choice, so that near ties do not swing it to and fro
DETOUR = 2  # turns by which a job is taken to lengthen the way to what ends its actor
KEEP = 25  # with so many turns left, an idle actor is worth as much as scrapping it would bring


class Posting(NamedTuple):
    """The job that an actor yet to be made is meant for."""

    action: Action
    use: Use


class Appraisal(NamedTuple):
    """By candidate, value = (its parts + its sequel - what it forgoes) / the turns that it is set against."""

    outlook: Outlook
    parts: Array  # then by effect
    sequels: Array  # the worth of what it leads to: its actor's next jobs, or those of the actor that it makes
    forgone: Array  # the worth of what it puts an end to
    turns: Array
    postings: dict[int, Posting]

    @property
    def gains(self) -> Array:
        gains: Array = self.parts.sum(axis=1) + self.sequels - self.forgone
        return gains

    @property
    def values(self) -> Array:
        return self.gains / self.turns


class Appraiser:
    """Weighs candidates. Those that wait for a stock to fill are compared by their worth a turn."""

    def __init__(self, effects: Effects, market: Market, trellis: Trellis) -> None:
        self.effects, self.market, self.trellis, self.supplies = effects, market, trellis, market.supplies
        self.scene, self.repertoire, self.match = effects.scene, effects.repertoire, effects.match
        self.orders: dict[Entity, Order] = {}
        self._is_regrown = np.array([term in self.supplies.feeders for term in effects.network.terms], bool)

    def appraise(self, actor: Entity, candidates: Candidates, worth: Worth, taken: Sequence[Action]) -> Appraisal:
        """Return the worth of an actor's candidates, given the jobs that others have taken."""
        outlook = self.effects.foresee(actor, candidates)
        parts, none = outlook.parts(worth, self.market.now), np.zeros(len(outlook.types))
        spent = self.effects.is_mine[outlook.terms] | (
            not self.match.previewed and self.effects.is_stock[outlook.terms]
        )
        parts[spent & (outlook.changes < 0)] *= THRIFT
        is_paced = self.effects.costs[outlook.types].any()
        if actor in self.orders and not is_paced:
            for term, factor in self.supplies.factors(actor, self.orders[actor]).items():
                parts[outlook.terms == self.effects.network.index.get(term, -1)] *= factor
        if int(candidates.types[0]) in self.repertoire.approaches:
            sequels = self._next_jobs(outlook, parts.sum(axis=1), worth)
            return Appraisal(outlook, parts, sequels, self._further_use(outlook, parts), none + 1, {})
        if self.match.previewed and is_paced:  # what grows back is paid for by the turns that this takes
            parts[self._is_regrown[outlook.terms] & (outlook.changes < 0)] = 0
        elif self.match.previewed:
            parts[~spent & (parts < 0)] *= INERTIA
        sequels, postings = self._first_jobs(actor, outlook, worth, taken)
        return Appraisal(
            outlook, parts, sequels, none, self._occupation(actor, outlook) if is_paced else none + 1, postings
        )

    def _occupation(self, actor: Entity, outlook: Outlook) -> Array:
        """Return the turns for which each candidate takes up the slower of the supplies that it needs."""
        costs = self.effects.costs[outlook.types]
        turns = np.maximum(costs / self.supplies.inflow(actor, int(outlook.types[costs.argmax()])), outlook.turns)
        for row in np.flatnonzero(self.supplies.needs_two[outlook.types]).tolist():
            turns[row] = max(turns[row], self.supplies.waits(actor, int(outlook.types[row])).regrowing)
        return np.where(costs > 0, turns, self.market.turns_left if self.match.previewed else 1.0)

    def _further_use(self, outlook: Outlook, parts: Array) -> Array:
        """Return what an actor might still be good for, where a candidate would scrap it for the stocks in it."""
        salvage = (parts * self.effects.is_stock[outlook.terms]).clip(0).sum(axis=1)
        use: Array = self.repertoire.scraps[outlook.types] * salvage * self.market.turns_left / KEEP
        return use

    def _next_jobs(self, outlook: Outlook, gains: Array, worth: Worth) -> Array:
        """Return what an actor could still do after each job: more like its best, or the best that uses it up."""
        ends = self.repertoire.ends_actor[outlook.types]
        useful = (gains > 0) & ~ends
        if not useful.any():
            return np.zeros(len(gains))
        ends &= ~self.repertoire.scraps[outlook.types]
        turns = np.maximum(outlook.turns, 1)
        best = [int(np.where(useful, gains / turns, -np.inf).argmax()), int(np.where(ends, gains, -np.inf).argmax())]
        again, last = outlook.only(best).curves(worth)
        free = self.market.now + turns
        sequels = stream(again, turns[best[0]])[rows_at(again, free + turns[best[0]])]
        if ends.any():
            sequels = np.maximum(sequels, last[rows_at(last, free + outlook.turns[best[1]] + DETOUR)])
        return np.where(useful, sequels, 0.0)

    def _first_jobs(
        self, maker: Entity, outlook: Outlook, worth: Worth, taken: Sequence[Action]
    ) -> tuple[Array, dict[int, Posting]]:
        """Return the worth of the best job that is left for each actor that a candidate would make."""
        sequels, makes = np.zeros(len(outlook.types)), self.repertoire.makes
        in_time = np.flatnonzero(self.market.now + outlook.turns < len(worth.own) - 2).tolist()
        rows = [row for row in in_time if outlook.types[row] in makes]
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
