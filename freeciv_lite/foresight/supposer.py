"""Supposing changes to one player's cities. A lasting change is judged partly by the cities as they will be."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freeciv_lite.domain.terms import UNIT
from freeciv_lite.foresight.front import Front
from freeciv_lite.sim import cities, state, suppose
from freeciv_lite.sim.simulation import Rows, Simulation, rows
from freeciv_lite.sim.state import FOOD, GOLD, MAX_CITY_RADIUS_SQ, N_OUTPUTS, NOBODY, SCIENCE, SHIELD, blank
from reasoner.sample import Entity

POLLED_CITIES = 12  # an effect on all cities is estimated from so many
AHEAD = 0.6  # the share of a lasting change's figures that comes from each city with one more citizen
GROWING_TIME = 20  # turns before the end, from which that share fades
HEAVIEST = 20  # the weight by which citizens are placed for the output that is worth most
EXPANSIONS = (0.2, 0.7, 1.2)  # by how much the number of cities may grow while a government lasts, as shares of `AHEAD`
GUARDED = 15  # in a nation of more cities, each is taken to get a soldier

Array = NDArray[np.float64]


class Supposer:
    """Calls the kernels of `suppose`. Each method returns a row of their figures for each change."""

    def __init__(self, sim: Simulation, me: int, last_turn: int) -> None:
        self.sim, self.me, self.last_turn = sim, me, last_turn
        self._prices = np.zeros(N_OUTPUTS, np.int64)
        self._front = Front(sim, me)
        self._spare = suppose.Spare(
            cities=blank(state.CITY, 2),
            tile=blank(state.TILE, 1),
            area=np.zeros((sim.rules["within"][MAX_CITY_RADIUS_SQ], 1 + N_OUTPUTS), np.int64),
            upkeep=np.zeros((len(sim.units), N_OUTPUTS), np.int64),
            one=rows(0),
            outputs=np.zeros((2, N_OUTPUTS), np.int64),
            base=np.zeros(suppose.N_FIGURES),
            weights=rows(cities.FAVOURED_WEIGHTS),
            prices=self._prices.copy(),
            guard=rows(NOBODY),
            ahead=np.zeros(1),
        )

    @property
    def front(self) -> Front:
        self._front.update()
        return self._front

    @property
    def unchanged(self) -> Array:
        """The figures that the latest changes `to_city` were compared with."""
        return np.asarray(-self._spare.base)

    def weigh(self, prices: Array) -> None:
        """Have citizens placed, under a lasting change, by what a unit of each figure is worth."""
        worth = np.zeros(N_OUTPUTS)
        worth[[FOOD, SHIELD, SCIENCE, GOLD]] = prices[suppose.FOOD_SURPLUS : suppose.N_FIGURES].clip(0)
        self._prices = rows(np.ceil(HEAVIEST * worth / max(worth.max(), 1e-9)))

    @contextmanager
    def looking(self, ahead: bool) -> Iterator[None]:
        """Suppose changes to the cities as they are, or `ahead`: grown, placed by prices, and past any revolution."""
        sim = self.sim
        if len(self._spare.upkeep) < len(sim.units):
            self._spare = self._spare._replace(upkeep=np.zeros((len(sim.units), N_OUTPUTS), np.int64))
        self._spare.prices[:] = self._prices * ahead
        self._spare.ahead[0] = ahead * AHEAD * min(1, (self.last_turn - sim.turn) / GROWING_TIME)
        record = sim.players[self.me]
        present = int(record["government"])
        if ahead and record["next_government"] != NOBODY:
            record["government"] = record["next_government"]
        try:
            yield
        finally:
            record["government"] = present

    def unit_for(self, actor: Entity) -> int:
        """Return a unit's row or, for a city, that of a worker which it is supposed to have just made."""
        if actor.type == UNIT:
            return actor.id
        worker = int(self.sim.rules["unit_types"]["worker"].argmax())
        return self.sim.stand_in(self.me, worker, self.sim.cities["tile"][actor.id])

    def to_city(self, city: int, kinds: ArrayLike, ids: ArrayLike) -> Array:
        return self._suppose(city, rows(city), rows(kinds), rows(ids))

    def everywhere(self, city: int, others: Rows, kinds: ArrayLike, ids: ArrayLike) -> Array:
        """Return what changes to a city or its owner would do to many cities, from an even sample of them."""
        polled = rows(others[:: 1 + (len(others) - 1) // POLLED_CITIES]) if len(others) else others
        return self._suppose(city, polled, rows(kinds), rows(ids)) * (len(others) / max(len(polled), 1))

    def under(self, mine: Rows, governments: Rows) -> Array:
        """Return what governments would change for a nation that goes on founding cities, and guards them."""
        record, types = self.sim.players[self.me], self.sim.rules["unit_types"][: self.sim.tables.n_units]
        soldiers = np.flatnonzero(types["military"] & self.sim.buildable(mine[0])[: len(types)])
        if len(soldiers) and len(mine) > GUARDED:
            self._spare.guard[0] = soldiers[types["cost"][soldiers].argmin()]
        kinds, figures, count = np.full(len(governments), suppose.GOVERNMENT), [], int(record["n_cities"])
        for expansion in EXPANSIONS:
            record["n_cities"] = count * (1 + expansion * self._spare.ahead[0])
            figures.append(self.everywhere(mine[0], mine, kinds, governments))
        record["n_cities"], self._spare.guard[0] = count, NOBODY
        return np.asarray(np.mean(figures, axis=0))

    def on_tiles(self, unit: int, kinds: Rows, ids: Rows, tiles: Rows) -> Array:
        """Return what a unit's jobs would change."""
        figures = np.zeros((len(kinds), suppose.N_FIGURES))
        suppose.suppose_on_tiles(self.sim.world, self._spare, self.me, unit, kinds, ids, tiles, figures)
        return figures

    def useful_jobs(self, unit: int, extras: Rows, tiles: Rows, most: int) -> Rows:
        """Return for each extra the places, in `tiles`, of the first where it would be of use; then NOBODY."""
        found, kind = np.full((len(extras), most), NOBODY), self.sim.units["type"][unit]
        suppose.find_jobs(self.sim.world, self._spare, self.me, kind, extras, tiles, found)
        return found

    def _suppose(self, city: int, affected: Rows, kinds: Rows, ids: Rows) -> Array:
        figures = np.zeros((len(kinds), suppose.N_FIGURES))
        suppose.suppose(self.sim.world, self._spare, city, affected, kinds, ids, figures)
        return figures
