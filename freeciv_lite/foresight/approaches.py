"""Ways to foreign cities: how far each tile is from one, and where a unit on its way there should end its move."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.foresight.crossings import Turns
from freeciv_lite.sim.fog import Fog
from freeciv_lite.sim.simulation import Rows, Simulation
from freeciv_lite.sim.state import NOBODY

MEMORY = 3  # turns for which the ways to a city are not worked out again
TOLLS = (2, 1)  # turns of delay that are worth taking, not to step beside another foreign city, or two moves from it
STACKING = 0.7  # and to stand with one unit fewer, within an enemy's reach
REACH, SAFE = 4, 0.1  # that reach in moves; and the share of the risk that remains beyond it
SIDESTEP = 0.5  # turns by which a unit whose way is blocked will lengthen it
CLOSE = 60  # tiles that are searched for one turn's move


class Approaches:
    """One player's ways. They take no notice of foreign units, which will have moved, nor of closed borders."""

    def __init__(self, sim: Simulation, me: int, fog: Fog) -> None:
        self.sim, self.me, self.fog = sim, me, fog
        traits = sim.rules["unit_types"][["unit_class", "move_rate", "ignores_terrain"]].tolist()
        self._gait = [traits.index(each) for each in traits]  # by type of unit: the first that moves alike
        self._ways: dict[tuple[int, int], Turns] = {}  # by gait and city
        self._made_for: object = None

    def foreign_cities(self) -> Rows:
        """Return the tiles of those that I know of."""
        sim, towns = self.sim, self.sim.cities_of()
        foreign = (sim.cities["known"][towns] >> self.me & 1 == 1) & (sim.cities["owner"][towns] != self.me)
        return sim.cities["tile"][towns[foreign]].astype(np.int64)

    def beside(self, tiles: Any) -> Rows:
        return np.asarray(self.sim.around[tiles, 1 : 1 + self.sim.rules["n_adjacent"]])

    def review(self, cities: Rows) -> None:
        """Forget the ways if they have aged, or the foreign cities have changed."""
        if (key := (self.sim.turn // MEMORY, cities.tobytes())) != self._made_for:
            self._made_for, self._ways = key, {}

    def from_tile(self, kind: int, start: int, cities: Rows) -> Turns:
        """Return the turns that a type of unit takes from a tile to the side of each of some cities."""
        return np.array([self.way(kind, city).item(start) for city in cities.tolist()])

    def of_unit(self, unit: int, cities: Rows) -> Turns:
        """Return when a unit could strike at each of some cities: 0 if it can in this turn."""
        kind, here = self.sim.units[unit][["type", "tile"]].tolist()
        turns = np.floor(self.from_tile(kind, here, cities))
        if (is_near := turns <= sum(TOLLS)).any():
            tiles, when = self.sim.reachable(unit, CLOSE)
            now = np.zeros(len(self.sim.tiles) + 1, bool)
            now[tiles[when == 0]] = True
            turns[is_near] = np.maximum(turns[is_near], 1) * ~now[self.beside(cities[is_near])].any(axis=1)
        return turns

    def stop(self, unit: int, city: int) -> int:
        """Return where a unit's move towards a city should end, or NOBODY if it can get no nearer."""
        sim, (kind, here) = self.sim, self.sim.units[unit][["type", "tile"]].tolist()
        way = self.way(kind, city)
        tiles, when = sim.reachable(unit, CLOSE)
        has_moves = np.zeros(len(sim.tiles), bool)
        has_moves[tiles[when == 0]] = True
        is_there, came_from = way[tiles] == 0, sim.tiles["came_from"][tiles]
        if not (is_open := is_there & (when == 0)).any():
            # With no move left to strike, it goes beside the city only if it could not do so in the next turn.
            is_open = has_moves[came_from] & (~is_there | (came_from == here))
            is_open &= (tiles != here) & (sim.tiles["known"][tiles] >> self.me & 1 == 1)
            is_nearer = is_open & (way[tiles] < way[here])
            is_open = is_nearer if is_nearer.any() else is_open & (way[tiles] < way[here] + SIDESTEP)
        if not len(tiles := tiles[is_open]):
            return NOBODY
        dangers = np.append(self.foreign_cities(), sim.units["tile"][sim.attackers_in_sight(self.me)])
        risk = 1 if (sim.distances(here, dangers) <= REACH + 1).any() else SAFE
        return int(tiles[np.argmin(way[tiles] + risk * self._exposure(tiles))])

    def _exposure(self, tiles: Rows) -> NDArray[np.float64]:
        """Return, in turns of delay, the risk of standing on each tile: a stack dies together, and cover helps."""
        sim = self.sim
        is_stacked = (sim.tiles["occupant"][tiles] == self.me) & (sim.tiles["city"][tiles] == NOBODY)
        stacks = [len(sim.units_on(tile)) if has else 0 for tile, has in zip(tiles.tolist(), is_stacked, strict=True)]
        cover = sim.rules["terrains"]["defense_bonus"][sim.tiles["terrain"][tiles]] / 100
        return np.asarray(STACKING * (np.array(stacks) + 0.5) / (1 + cover))

    def way(self, kind: int, city: int) -> Turns:
        """Return the turns from each tile to the side of a city, by one search outwards from it."""
        if (key := (self._gait[kind], city)) not in self._ways:
            sim, rate = self.sim, max(int(self.sim.rules["unit_types"]["move_rate"][kind]), 1)
            with self.fog.drawn(), self._foreseen(self._tolls(city) * rate):
                tiles = sim.reachable(sim.stand_in(self.me, kind, city), len(sim.tiles))[0][1:]
            way = self._ways[key] = np.full(len(sim.tiles) + 1, np.inf)
            way[tiles] = sim.tiles["time"][sim.tiles["came_from"][tiles]] / rate  # inwards, the start is not entered
        return self._ways[key]

    def _tolls(self, city: int) -> Rows:
        """Return each tile's toll, in turns, on the way to a city. The tiles beside that one must be entered anyway."""
        tolls, cities = np.zeros(len(self.sim.tiles) + 1, np.int64), self.foreign_cities()
        beside = self.beside(cities[cities != city])
        tolls[self.beside(beside[beside != NOBODY])], tolls[beside] = TOLLS[::-1]
        tolls[self.beside(near := self.beside(city))] //= 2
        tolls[near] = 0
        return tolls[:-1]

    @contextmanager
    def _foreseen(self, tolls: Rows) -> Iterator[None]:
        """Hide all units, open all borders and charge some tolls."""
        tiles, record = self.sim.tiles, self.sim.players[self.me]
        seen, peace = tiles["seen"].copy(), int(record["peace"])
        tiles["seen"], tiles["toll"], record["peace"] = 0, tolls, 0
        try:
            yield
        finally:
            tiles["seen"], tiles["toll"], record["peace"] = seen, 0, peace
