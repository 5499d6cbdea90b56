"""Supposing changes to one player's cities."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freeciv_lite.domain.terms import UNIT
from freeciv_lite.sim import cities, state, suppose
from freeciv_lite.sim.sampling import UNIT_REACH_SQ, threats
from freeciv_lite.sim.simulation import Rows, Simulation, rows
from freeciv_lite.sim.state import GOLD, LUXURY, MAX_CITY_RADIUS_SQ, N_OUTPUTS, NOBODY, SCIENCE, blank
from reasoner.sample import Entity

FIGURES = slice(suppose.N_FIGURES)  # the first columns of a preview
POLLED_CITIES = 12  # an effect on all cities is estimated from so many
GROWTH = 2  # the citizens that a city is supposed to gain during a long project
LUXURIES = (0, 20, 40, 60)  # the rates at which a government is tried
SLACK = 0.4  # the food and shields that a city may forgo for a lower one

Array = NDArray[np.float64]


class WhatIf:
    """Calls the kernels of `suppose`. Each method returns a row of their figures for each change."""

    def __init__(self, sim: Simulation, me: int) -> None:
        self.sim, self.me = sim, me
        self._seen = -1, np.zeros(0)  # a turn, and its threat by tile
        self._spare = suppose.Spare(
            cities=blank(state.CITY, 2),
            tile=blank(state.TILE, 1),
            area=np.zeros((sim.rules["within"][MAX_CITY_RADIUS_SQ], 1 + N_OUTPUTS), np.int64),
            upkeep=np.zeros((len(sim.units), N_OUTPUTS), np.int64),
            one=rows(0),
            outputs=np.zeros((3, N_OUTPUTS), np.int64),
            base=np.zeros(suppose.N_FIGURES),
            weights=rows(cities.FAVOURED_WEIGHTS),
            outlook=rows(suppose.AS_GOVERNED),
        )

    @property
    def unchanged(self) -> Array:
        """The figures that the latest changes `to_city` were compared with."""
        return np.asarray(-self._spare.base)

    @contextmanager
    def looking(self, lasting: bool) -> Iterator[None]:
        """Suppose changes to the cities as they are or, for `lasting` ones, after a revolution and a celebration."""
        sim = self.sim
        self._spare.outlook[0] = suppose.IN_THE_END if lasting else suppose.AS_GOVERNED
        if len(self._spare.upkeep) < len(sim.units):
            self._spare = self._spare._replace(upkeep=np.zeros((len(sim.units), N_OUTPUTS), np.int64))
        record = sim.players[self.me]
        present = int(record["government"])
        if lasting and record["next_government"] != NOBODY:
            record["government"] = record["next_government"]
        try:
            yield
        finally:
            record["government"] = present

    @contextmanager
    def grown(self, cities: Rows) -> Iterator[None]:
        """Suppose that some cities have grown, as they will have by the time that a long project is done."""
        sizes = self.sim.cities["size"]
        present = sizes[cities]
        sizes[cities] = np.maximum(present, np.minimum(present + GROWTH, self.sim.cities["size_limit"][cities]))
        try:
            yield
        finally:
            sizes[cities] = present

    def unit_for(self, actor: Entity) -> int:
        """Return a unit's row or, for a city, that of a worker which it is supposed to have just made."""
        if actor.type == UNIT:
            return actor.id
        worker = int(self.sim.rules["unit_types"]["worker"].argmax())
        return self.sim.stand_in(self.me, worker, self.sim.cities["tile"][actor.id])

    def home_of(self, unit: int) -> int:
        """Return a unit's home. That of a supposed one is the city that it is in."""
        record = self.sim.units[unit]
        return int(record["home"] if unit < self.sim.game["n_units"] else self.sim.tiles["city"][record["tile"]])

    def wonders_under_way(self) -> dict[int, int]:
        """Return my cities that are building a wonder, each with the shields that it lacks."""
        sim, mine = self.sim, self.sim.cities_of(self.me)
        buildings = sim.cities["item"][mine] - sim.tables.n_units
        mine = mine[(buildings >= 0) & sim.rules["buildings"]["wonder"][buildings]]
        return dict(
            zip(mine.tolist(), (cities.costs(sim, mine) - sim.cities["shield_stock"][mine]).tolist(), strict=True)
        )

    def threat(self, tiles: NDArray[np.integer]) -> Array:
        """Return for each tile the threat of the enemies in sight nearby."""
        sim = self.sim
        if self._seen[0] != sim.turn:
            attackers = sim.attackers_in_sight(self.me)
            near = sim.around[sim.units["tile"][attackers], : sim.rules["within"][UNIT_REACH_SQ]]
            attacks = threats(sim)[sim.units["type"][attackers]].repeat(near.shape[1])
            self._seen = sim.turn, np.bincount(near.ravel() + 1, attacks, len(sim.tiles) + 1)[1:].astype(float)
        return self._seen[1][tiles]

    def to_city(self, city: int, kinds: ArrayLike, ids: ArrayLike) -> Array:
        return self._suppose(city, rows(city), rows(kinds), rows(ids))

    def everywhere(self, city: int, others: Rows, kinds: ArrayLike, ids: ArrayLike) -> Array:
        """Return what changes to a city or its owner would do to many cities, from an even sample of them."""
        polled = _polled(others)
        return self._suppose(city, polled, rows(kinds), rows(ids)) * (len(others) / max(len(polled), 1))

    def at_other_rates(self, cities: Rows, shifts: Rows) -> Array:
        """Return what shifts of the rates would do, if each city that could then grow by celebrating did so."""
        outlook = self._spare.outlook
        before, outlook[0] = outlook[0], suppose.IF_FAVOURED
        figures = self.everywhere(cities[0], cities, np.full(len(shifts), suppose.RATES), shifts)
        outlook[0] = before
        return figures

    def under_governments(self, cities: Rows, governments: Rows) -> Array:
        """Return the figures of all cities under each government, at the least luxury that keeps citizens at work."""
        rates, polled, found = self.sim.players["rates"][self.me], _polled(cities), []
        present, kinds = rates.copy(), np.full(len(governments), suppose.GOVERNMENT)
        for luxury in LUXURIES:
            gold = min(present[GOLD], 100 - luxury)
            rates[[GOLD, LUXURY, SCIENCE]] = gold, luxury, 100 - luxury - gold
            found.append(self._suppose(cities[0], polled, kinds, governments) + self.unchanged)
        rates[:], figures = present, np.array(found)
        work = figures[..., suppose.FOOD_SURPLUS] + figures[..., suppose.SHIELD_SURPLUS]
        least = (work >= work.max(axis=0) - SLACK * len(polled)).argmax(axis=0)
        return np.asarray(figures[least, np.arange(len(governments))] * len(cities) / len(polled))

    def present(self, cities: Rows) -> Array:
        """Return the figures of some cities together, with no change made."""
        self._suppose(cities[0], cities, rows([]), rows([]))
        return self.unchanged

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


def _polled(cities: Rows) -> Rows:
    return rows(cities[:: 1 + (len(cities) - 1) // POLLED_CITIES]) if len(cities) else cities
