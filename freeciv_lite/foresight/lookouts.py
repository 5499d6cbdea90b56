"""Where a unit would see most that its owner does not know, or has not seen for long."""

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.sim.simulation import Rows, Simulation
from freeciv_lite.sim.state import NOBODY

VIEW_SQ = 5  # the squared distance within which tiles count as seen from a place, or on the way there
STALE, FORGOTTEN = 25, 0.2  # after so many turns out of sight, a tile of land counts as this much of an unknown one
APART_SQ = 13  # a place this near to one that a unit is bound for is left to that unit
ON_THE_WAY, FEW_STEPS = 0.25, 3  # each of the first steps to a place shows that share of what the place does
BORDER_SQ = 10  # a foreign tile with no known city this near shows that there is an unknown one


class Lookouts:
    """One player's record of when it last saw each tile."""

    def __init__(self, sim: Simulation, me: int) -> None:
        self.sim, self.me = sim, me
        self._last_seen, self._turn = np.full(len(sim.tiles), sim.turn), -1
        self._staleness = np.zeros(len(sim.tiles))

    def sights(self, tiles: Rows) -> NDArray[np.float64]:
        """Return how many unknown tiles, or their like in stale ones, lie round each of some places."""
        sim = self.sim
        if self._turn != sim.turn:
            self._age()
        near = sim.around[tiles, : sim.rules["within"][VIEW_SQ]]
        is_known, is_seen = (sim.tiles[field][near] >> self.me & 1 for field in ("known", "seen"))
        news = np.where(is_known, self._staleness[near] * (1 - is_seen), 1.0) * (near != NOBODY)
        beside = news[:, : 1 + sim.rules["n_adjacent"]].sum(axis=1)  # only these are sure to be seen
        return np.asarray(np.minimum(news.sum(axis=1), 4 * beside))

    def best(self, tiles: Rows, turns: Rows, claimed: Rows, most: int) -> NDArray[np.integer]:
        """Return the places, in `tiles`, that show most for the time to get there, away from the `claimed` ones."""
        sim = self.sim
        is_free = np.ones(len(sim.tiles) + 1, bool)
        is_free[sim.around[claimed, : sim.rules["within"][APART_SQ]]] = is_free[tiles[0]] = False
        sights = self.sights(tiles) * is_free[tiles] * (sim.tiles["known"][tiles] >> self.me & 1)
        steps = np.minimum(sim.distances(tiles[0], tiles), FEW_STEPS) * (turns <= 1)
        merits = sights * (sights >= 1) * (1 + ON_THE_WAY * steps) / (turns + 2)
        places = np.argsort(-merits, kind="stable")[:most]
        return places[merits[places] > 0]

    def _age(self) -> None:
        sim, self._turn = self.sim, self.sim.turn
        self._last_seen[sim.tiles["seen"] >> self.me & 1 == 1] = sim.turn
        towns = sim.cities_of()
        centres = sim.cities["tile"][towns[sim.cities["known"][towns] >> self.me & 1 == 1]]
        is_unexplained = np.append((sim.tiles["owner"] != NOBODY) & (sim.tiles["owner"] != self.me), False)
        is_unexplained[sim.around[centres, : sim.rules["within"][BORDER_SQ]]] = False
        is_land = ~sim.rules["terrains"]["ocean"][sim.tiles["terrain"]]
        age = np.minimum((sim.turn - self._last_seen) / STALE, 1)
        self._staleness = age * is_land * np.where(is_unexplained[:-1], 1, FORGOTTEN)
