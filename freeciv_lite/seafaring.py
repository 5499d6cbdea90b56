"""The part of a seat that `reasoner.crossings.Crossings` asks for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import CITY, UNIT
from freeciv_lite.foresight.crossings import Ferries
from freeciv_lite.sim import units
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import NOBODY
from reasoner.sample import Action, Entity


class Seafaring:
    """Ships are the carriers, ports their makers, and a target is a tile."""

    sim: Simulation
    me: int
    orders: Sequence[Order]
    type_of: dict[Order, int]
    ferries: Ferries

    def must_cross(self, actor: Entity, target: int) -> bool:
        near = self.sim.around[target, : 1 + self.sim.rules["n_adjacent"]]
        is_foreign = self.sim.tiles["city"][target] != NOBODY  # a city to take is reached beside it
        return bool(self.ferries.ways(actor)[near if is_foreign else target].min() == np.inf)

    def carriers(self) -> dict[Entity, int]:
        mine = self.sim.units_of(self.me)
        rooms = self.ferries.room[self.sim.units["type"][mine]].tolist()
        return {Entity(UNIT, unit): room for unit, room in zip(mine.tolist(), rooms, strict=True) if room}

    def room_made(self, types: Sequence[int]) -> NDArray[np.integer]:
        orders = (self.orders[each] for each in types)
        return np.array([self.ferries.room[id] if verb is Verb.BUILD_UNIT else 0 for verb, id in orders])

    def yards(self, passenger: Entity) -> list[Entity]:
        return [Entity(CITY, port) for port in self.ferries.nearest_ports(passenger).tolist()]

    def passage(self, passenger: Entity, carrier: Entity, target: int) -> float:
        ferries, types = self.ferries, self.sim.units["type"]
        kind = ferries.ship(carrier.id, types[passenger.id]) if carrier.type == CITY else int(types[carrier.id])
        if kind == NOBODY or not ferries.holds[types[passenger.id], kind]:
            return np.inf
        sailing = ferries.ways(carrier, kind)
        fetching = 0 if self.carrier_of(passenger) else ferries.meeting(ferries.ways(passenger), sailing)[2]
        return fetching + ferries.landing(sailing, target)[1]

    def walk(self, target: int, other: int) -> float:
        return float(self.ferries.walk_to(target)[self.sim.around[other, : 1 + self.sim.rules["n_adjacent"]]].min())

    def carrier_of(self, passenger: Entity) -> Entity | None:
        record = self.sim.units[passenger.id]
        is_afloat = record["carrier"] != NOBODY and record["tile"] == self.sim.units["tile"][record["carrier"]]
        return Entity(UNIT, int(record["carrier"])) if is_afloat else None

    def step_to_meet(self, actor: Entity, other: Entity) -> Action | None:
        sim, ferries = self.sim, self.ferries
        if other.type == CITY:
            return self._journey(actor, int(sim.cities["tile"][other.id]))
        if ferries.room[sim.units["type"][actor.id]]:
            return self._journey(actor, ferries.meeting(ferries.ways(other), ferries.ways(actor))[0])
        water, shore, _ = ferries.meeting(ferries.ways(actor), ferries.ways(other))
        return self._journey(actor, water if water == sim.units["tile"][other.id] else shore)

    def step_across(self, actor: Entity, target: int) -> Action | None:
        sim, ferries = self.sim, self.ferries
        ship = self.carrier_of(actor) or actor
        water = ferries.landing(ferries.ways(ship), target)[0]
        if ship == actor:
            return self._journey(actor, water)
        return self._journey(actor, ferries.beach(actor.id, target)) if water == sim.units["tile"][ship.id] else None

    def _journey(self, actor: Entity, tile: int) -> Action | None:
        """Return the order to go to a tile, unless the unit cannot or is on its way there."""
        record = self.sim.units[actor.id]
        is_new = record["moves"] > 0 and record["goal"] != tile and units.can_reach(self.sim, actor.id, tile)
        return Action(self.type_of[Order(Verb.GO_TO)], actor, tile) if is_new else None
