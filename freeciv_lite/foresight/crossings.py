"""Ways over water: how long they take, where a unit meets its ship, and where it lands."""

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.terms import UNIT
from freeciv_lite.sim.simulation import Rows, Simulation
from freeciv_lite.sim.state import NOBODY
from reasoner.sample import Entity

Turns = NDArray[np.float64]  # by tile, infinite where there is no known way; the last entry is for off the map

WAIT = 6  # turns that a unit is taken to wait for its ship
INLAND = 8  # moves from the shore within which a place is measured
PORTS = 2  # the nearest that are tried
MEMORY = 4  # turns for which the ways from a port or to a target are not worked out again


class Ferries:
    """One player's ways by ship, over the tiles that it knows."""

    def __init__(self, sim: Simulation, me: int) -> None:
        self.sim, self.me = sim, me
        types = sim.rules["unit_types"][: sim.tables.n_units]
        self.walker = int(types["founds"].argmax())
        self.holds = (types["capacity"] * sim.tables.is_ship) * types["cargo"][:, types["unit_class"]].T
        """By type of passenger, then by type of ship: how many it can carry."""
        self.room = self.holds[self.walker]
        self._beside = sim.around[:, 1 : 1 + sim.rules["n_adjacent"]]
        self._ways: dict[tuple[int, int, int], Turns] = {}  # by unit type, start and moves left; for one turn
        self._lasting: dict[tuple[int, int], Turns] = {}  # by unit type and start
        self._turn = -1

    def ports(self) -> Rows:
        """Return my cities that lie beside water."""
        mine = self.sim.cities_of(self.me)
        near = self._beside[self.sim.cities["tile"][mine]]
        return mine[(self._is_water(near) & (near != NOBODY)).any(axis=1)]

    def nearest_ports(self, actor: Entity) -> Rows:
        """Return the ports that a unit, or one that a city would make, can walk to, the nearest first."""
        ports = self.ports()
        turns = self.ways(actor)[self.sim.cities["tile"][ports]]
        order = np.argsort(turns, kind="stable")
        return ports[order[turns[order] < np.inf]]

    def ship(self, port: int, passenger: int = NOBODY) -> int:
        """Return the type of ship that a port can build with most room for a type of unit, or NOBODY."""
        holds = self.room if passenger == NOBODY else self.holds[passenger]
        room = holds * self.sim.buildable(port)[: len(holds)]
        return int(room.argmax()) if room.any() else NOBODY

    def ways(self, actor: Entity, kind: int = NOBODY) -> Turns:
        """Return when a unit could act on each tile; for a city, one of some type that starts there."""
        sim = self.sim
        if actor.type == UNIT:
            return self._search(*sim.units[actor.id][["type", "tile", "moves"]].tolist())
        return self._search(self.walker if kind == NOBODY else kind, int(sim.cities["tile"][actor.id]))

    def overseas(self, actor: Entity) -> Turns:
        """Return when a land unit could be on each tile with the help of a ship."""
        sim, turns = self.sim, np.full(len(self.sim.tiles) + 1, np.inf)
        if actor.type == UNIT and (carrier := int(sim.units["carrier"][actor.id])) != NOBODY:
            return self._ashore(self.ways(Entity(UNIT, carrier)))
        kind = int(sim.units["type"][actor.id]) if actor.type == UNIT else NOBODY
        for port in self.nearest_ports(actor)[:PORTS].tolist():
            if (ship := self.ship(port, kind)) != NOBODY:
                if (key := (ship, tile := int(sim.cities["tile"][port]))) not in self._lasting:
                    self._lasting[key] = self._ashore(self._search(ship, tile))
                turns = np.minimum(turns, self.ways(actor)[tile] + WAIT + self._lasting[key])
        return turns

    def walk_to(self, target: int) -> Turns:
        """Return the turns from each tile to a target, on foot."""
        self._forget()
        if (key := (self.walker, target)) not in self._lasting:
            self._lasting[key] = self._search(*key)
        return self._lasting[key]

    def meeting(self, walking: Turns, sailing: Turns) -> tuple[int, int, float]:
        """Return where a ship and a passenger meet soonest: the water, the shore beside it, and the turns."""
        waters, shores, ashore = self._coast(sailing, walking)
        if not len(waters):
            return NOBODY, NOBODY, np.inf
        turns = np.maximum(sailing[waters], ashore + 1)
        best = int((turns + 0.1 * (sailing[waters] + ashore)).argmin())
        return int(waters[best]), int(shores[best]), float(turns[best])

    def landing(self, sailing: Turns, target: int) -> tuple[int, float]:
        """Return the water from which a ship's passengers get to a target soonest, and the turns."""
        waters, _, ashore = self._coast(sailing, self._vacant(self.walk_to(target)))
        turns = sailing[waters] + ashore + 1
        return (int(waters[turns.argmin()]), float(turns.min())) if len(waters) else (NOBODY, np.inf)

    def beach(self, unit: int, target: int) -> int:
        """Return the tile beside a passenger's ship from which it gets to a target soonest, or NOBODY."""
        near = self._beside[self.sim.units["tile"][unit]]
        turns = self._vacant(self.walk_to(target))[near] + self.ways(Entity(UNIT, unit))[near]
        turns[self._is_water(near)] = np.inf
        return int(near[turns.argmin()]) if turns.min() < np.inf else NOBODY

    def _coast(self, sailing: Turns, walking: Turns) -> tuple[Rows, Rows, Turns]:
        """Return each tile of water that has a way by land beside it, the best such shore, and that one's turns."""
        waters = np.flatnonzero(sailing < np.inf)
        near = self._beside[waters := waters[self._is_water(waters)]]
        ashore = np.where(self._is_water(near), np.inf, walking[near])
        rows = np.flatnonzero(ashore.min(axis=1, initial=np.inf) < np.inf)
        best = ashore[rows].argmin(axis=1) if len(rows) else rows
        return waters[rows], near[rows, best], ashore[rows, best]

    def _vacant(self, turns: Turns) -> Turns:
        """Return some ways without the tiles that I see a foreign city or unit on."""
        sim, free = self.sim, turns.copy()
        towns = sim.cities_of()
        foreign = towns[(sim.cities["owner"][towns] != self.me) & (sim.cities["known"][towns] >> self.me & 1 == 1)]
        occupant = np.where(sim.tiles["seen"] >> self.me & 1, sim.tiles["occupant"], NOBODY)
        free[sim.cities["tile"][foreign]] = free[:-1][(occupant != NOBODY) & (occupant != self.me)] = np.inf
        return free

    def _ashore(self, sailing: Turns) -> Turns:
        """Return a ship's ways carried on inland, at a turn a move."""
        sim, turns = self.sim, sailing.copy()
        land = np.flatnonzero((sim.tiles["known"] >> self.me & 1 == 1) & ~self._is_water(np.arange(len(sim.tiles))))
        turns[land] = np.inf
        for _ in range(INLAND):
            turns[land] = np.minimum(turns[land], turns[self._beside[land]].min(axis=1) + 1)
        return turns

    def _is_water(self, tiles: Rows) -> NDArray[np.bool_]:
        return np.asarray(self.sim.rules["terrains"]["ocean"][self.sim.tiles["terrain"][tiles]])

    def _search(self, kind: int, start: int, moves: int = NOBODY) -> Turns:
        self._forget()
        if (key := (kind, start, moves)) not in self._ways:
            sim = self.sim
            unit = sim.stand_in(self.me, kind, start)
            if moves != NOBODY:
                sim.units["moves"][unit] = moves
            tiles, when = sim.reachable(unit, len(sim.tiles))
            turns = self._ways[key] = np.full(len(sim.tiles) + 1, np.inf)
            turns[tiles] = np.where(sim.tiles["known"][tiles] >> self.me & 1, when, np.inf)
        return self._ways[key]

    def _forget(self) -> None:
        if self._turn != self.sim.turn:
            self._turn, self._ways = self.sim.turn, {}
            self._lasting = self._lasting if self._turn % MEMORY else {}
