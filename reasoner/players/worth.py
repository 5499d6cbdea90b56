"""Marginal values: what one more unit of each goal's term, had from some turn on, adds to the top goals in the end."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from reasoner.domain import Term
from reasoner.players.network import Array, Gradients, Network

IMPATIENCE = 0.002  # a turn: of two equal gains, the sooner is better
GREATEST = 1e12  # no priority can make a loop overflow


class Worth(NamedTuple):
    """Tables by turns from when they were made, then by `Network.terms`. The last row is past the horizon, all zero."""

    full: Array
    own: Array  # without what it owes to previewed quantities, whose change a preview shows by itself
    emphasis: Array  # by action type: the priority of what it brings about, which multiplies all that it is worth


class Flow:
    """Lets worth flow down the links, from the horizon back to now. Loops compound over the turns that are left."""

    def __init__(self, network: Network, gradients: Gradients, weights: Mapping[Term, float]) -> None:
        self.network, self.gradients = network, gradients
        inner = network.inner
        self.weights = np.ones(len(network.terms))
        self.emphasis = np.ones(len(network.repertoire.phrases))
        for term, weight in weights.items():
            if term in network.made_by:
                self.emphasis[network.made_by[term]] *= weight
            elif term in network.index:
                self.weights[network.weighed_at(term)] *= weight
        self._spread = _closure(self.weights[:inner, None] * gradients.at_once[:inner]) * self.weights[:inner]
        filled = set(np.flatnonzero(gradients.per_turn.any(axis=0)).tolist())
        self._slow = sorted(filled | {network.index[stock] for stock in network.stocks if stock in network.index})
        goals = [network.repertoire.lattice.by_term[network.terms[term]] for term in self._slow]
        self._least = np.array([0 if goal.direction > 0 else -GREATEST for goal in goals], float)
        self._shown = [network.index[term] for term in network.scene.match.previewed if term in network.index]
        hidden = gradients.at_once.copy()
        hidden[:, self._shown] = 0
        direct = gradients.at_once[:, self._shown]
        self._reaches_shown = direct + hidden @ (_closure(hidden[:inner]) @ direct[:inner])

    def worth(self, turns: int, prices: Mapping[Term, Array]) -> Worth:
        """Return the worth over `turns` turns. A stock is worth at least its price: what spending it brings."""
        network, slow, inner = self.network, self._slow, self.network.inner
        base = self._top_worth(turns) @ self._spread.T
        floors = np.tile(self._least, (turns + 1, 1))
        for stock, price in prices.items():
            floors[:, slow.index(network.index[stock])] = price[: turns + 1] * self.weights[network.index[stock]]
        feeds = self._spread @ self.gradients.per_turn[:inner, slow]
        loop, own_base = feeds[slow], base[:, slow]
        later = np.zeros((turns + 1, len(slow)))  # the sum of each slow term's worth over the turns that follow
        for turn in range(turns, 0, -1):
            later[turn - 1] = later[turn] + np.maximum(own_base[turn] + loop @ later[turn], floors[turn]).clip(
                max=GREATEST
            )
        core = base + later @ feeds.T
        core += (np.maximum(floors - core[:, slow], 0) / np.maximum(self.weights[slow], 1e-9)) @ self._spread[:, slow].T
        leaves = core @ self.gradients.at_once[inner:].T + later @ self.gradients.per_turn[inner:, slow].T
        full = np.zeros((turns + 2, len(network.terms)))
        full[:-1, :inner], full[:-1, inner:] = core, leaves * self.weights[inner:]
        np.clip(full, -GREATEST, GREATEST, out=full)
        return Worth(full, full - full[:, self._shown] @ self._reaches_shown.T, self.emphasis)

    def _top_worth(self, turns: int) -> Array:
        """Return the top goals' own worth: each outweighs the next, and a proposition is the better the sooner."""
        lattice, left = self.network.repertoire.lattice, np.arange(turns, -1, -1)
        worth = np.zeros((turns + 1, self.network.inner))
        for rank, top in enumerate(lattice.tops):
            if top in self.network.index:
                goal = lattice.by_term[top]
                pace = 1 + left * (1.0 if goal.kind == "achieve" else IMPATIENCE)
                worth[:, self.network.index[top]] = goal.direction * pace * 0.1**rank
        return worth


def _closure(matrix: Array) -> Array:
    """Return the sum over all paths of up to 15 links, which stays finite whatever loops there are."""
    total = np.eye(len(matrix)) + matrix
    for _ in range(3):
        matrix = matrix @ matrix
        total += total @ matrix
    return total
