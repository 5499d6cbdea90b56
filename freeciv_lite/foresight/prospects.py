"""Where a unit's actions can be done: sites for a city, tiles to improve, places to see, and cities to go to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import CITY, UNIT
from freeciv_lite.foresight.crossings import Ferries
from freeciv_lite.foresight.lookouts import Lookouts
from freeciv_lite.foresight.what_if import WhatIf
from freeciv_lite.sim import cities
from freeciv_lite.sim.simulation import Rows, rows
from freeciv_lite.sim.state import NOBODY
from reasoner.game import Prospects
from reasoner.sample import Action, Entity

NEAR, FAR = 50, 400  # how many of the nearest tiles are looked at: at first, and if they hold too few sites
SITES, JOBS, POSTS = 20, 6, 4  # how many are listed: places for a city, for each extra, and cities to go to
SIGHTS, WONDERS = 2, 2  # and places to look from, and wonders to help
SCOUTS, CITIES_A_SCOUT = 3, 10  # places to look from are listed while fewer units are out: so many, and one for so many


class Prospector:
    """Lists the nearest targets of each action type."""

    def __init__(self, what_if: WhatIf, lookouts: Lookouts, ferries: Ferries, orders: Sequence[Order]) -> None:
        self.what_if, self.lookouts, self.ferries, self.orders = what_if, lookouts, ferries, orders
        self.sim, self.me = what_if.sim, what_if.me
        self.verbs, self.ids = rows([order.verb for order in orders]), rows([order.id for order in orders])

    def prospects(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects:
        """Return a unit's prospects. A city's are those of a worker that it would make or, at sea, of a ship."""
        verbs, parts = self.verbs[types], [np.zeros((3, 0), np.int64)]
        if actor.type in (CITY, UNIT) and len(types):
            unit = self.what_if.unit_for(actor)
            tiles, turns = self.sim.reachable(unit, NEAR)
            for kind in types[verbs == Verb.FOUND_CITY]:
                parts.append(self._sites(kind, unit, tiles, turns, self._claimed(taken, Verb.FOUND_CITY)))
            if len(making := types[verbs == Verb.MAKE]):
                parts.append(self._jobs(making, unit, tiles, turns, self._claimed(taken, Verb.MAKE)))
            for kind, verb in zip(types.tolist(), verbs.tolist(), strict=True):
                if verb in (Verb.TRADE, Verb.HELP_BUILD):
                    parts.append(self._deliveries(kind, unit, taken))
                elif verb == Verb.EXPLORE and Verb.SAIL not in verbs[: None if actor.type == UNIT else 0]:
                    parts.append(self._sights(kind, unit, (tiles, turns), taken))
                elif verb in (Verb.FORTIFY, Verb.JOIN_CITY, Verb.DISBAND) and actor.type == UNIT:
                    ways = tiles, turns
                    if not len(places := self._towns(verb, unit, tiles, taken)) and verb == Verb.JOIN_CITY:
                        places = self._towns(verb, unit, (ways := self.sim.reachable(unit, FAR))[0], taken)
                    parts.append(_listed(kind, *ways, places))
            parts += [self._voyages(kind, actor, taken) for kind in types[verbs == Verb.SAIL].tolist()]
        found = np.concatenate(parts, axis=1)
        here = self.sim.units["tile"][actor.id] if actor.type == UNIT else NOBODY
        return Prospects(found[0], found[1], np.where(found[1] == here, 0.0, np.maximum(found[2], 0.5)))

    def overseas(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects:
        """Return the sites for a city that a ship would bring a unit to soonest, if few are near by land."""
        sim, found = self.sim, np.zeros((3, 0), np.int64)
        for kind in types[self.verbs[types] == Verb.FOUND_CITY] if actor.type in (CITY, UNIT) else ():
            is_free = ~self._claimed(taken, Verb.FOUND_CITY)
            near = sim.reachable(self.what_if.unit_for(actor), 2 * NEAR)[0]
            if np.count_nonzero(cities.sites(sim, self.me, near) & is_free[near]) < SITES // 2:
                turns = self.ferries.overseas(actor)
                tiles = np.flatnonzero((turns < np.inf) & (self.ferries.ways(actor) == np.inf) & is_free)
                tiles = tiles[cities.sites(sim, self.me, tiles)]
                found = _listed(kind, tiles, rows(turns[tiles]), np.argsort(turns[tiles], kind="stable")[: SITES // 2])
        return Prospects(found[0], found[1], found[2].astype(float))

    def suits(self, types: NDArray[np.integer], tiles: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Return which tiles suit the unit that each order builds. A ship has no job on land, though it could work."""
        is_sea = self.sim.rules["terrains"]["ocean"][self.sim.tiles["terrain"][tiles]]
        return np.asarray(is_sea | ~self.sim.tables.is_ship[self.ids[types], None].astype(bool))

    def _sights(self, kind: int, unit: int, ways: tuple[Rows, Rows], taken: Sequence[Action]) -> Rows:
        """Return where a unit would see most, unless enough others are out to look already."""
        claimed = rows([action.target for action in taken if action.type == kind and action.target != NOBODY])
        if len(claimed) >= SCOUTS + self.sim.players["n_cities"][self.me] // CITIES_A_SCOUT:
            return _listed(kind, *ways, rows([]))
        if not len(places := self.lookouts.best(*ways, claimed, SIGHTS)) and len(ways[0]) == NEAR:
            places = self.lookouts.best(*(ways := self.sim.reachable(unit, FAR)), claimed, SIGHTS)
        return _listed(kind, *ways, places)

    def _voyages(self, kind: int, actor: Entity, taken: Sequence[Action]) -> Rows:
        """Return where a ship would see most. A city inland answers for the port that is nearest to it."""
        sim, unit = self.sim, actor.id
        if actor.type == CITY:
            if not len(ports := self.ferries.ports()):
                return np.zeros((3, 0), np.int64)
            port = ports[sim.distances(sim.cities["tile"][actor.id], sim.cities["tile"][ports]).argmin()]
            ship = self.ferries.ship(port)
            unit = sim.stand_in(
                self.me, int(sim.tables.is_ship.argmax()) if ship < 0 else ship, sim.cities["tile"][port]
            )
        return self._sights(kind, unit, sim.reachable(unit, NEAR), taken)

    def _deliveries(self, kind: int, unit: int, taken: Sequence[Action]) -> Rows:
        """Return my cities that a caravan could open a route with, or those whose wonders are nearest to done."""
        sim, mine = self.sim, self.sim.cities_of(self.me)
        expected = [action.target for action in taken if action.type == kind]
        if self.orders[kind].verb is Verb.TRADE:
            home = self.what_if.home_of(unit)
            far = mine[sim.distances(sim.cities["tile"][home], sim.cities["tile"][mine]) >= sim.setup.trademindist]
            far = far[np.argsort(-sim.cities["size"][far], kind="stable")[:POSTS]].tolist()
            chosen = [
                city for city in far if sim.cities["tile"][city] not in expected and cities.can_trade(sim, home, city)
            ]
        else:
            load = sim.rules["unit_types"]["cost"][sim.rules["unit_types"]["helps_wonder"].argmax()]
            lacks = {
                city: lack - load * expected.count(sim.cities["tile"][city])
                for city, lack in self.what_if.wonders_under_way().items()
            }
            chosen = sorted((city for city in lacks if lacks[city] > load / 3), key=lacks.__getitem__)[:WONDERS]
        tiles, turns = sim.reachable(unit, FAR if chosen else 1)
        return _listed(kind, tiles, turns, np.flatnonzero(np.isin(tiles, sim.cities["tile"][chosen])))

    def _claimed(self, taken: Sequence[Action], verb: Verb) -> NDArray[np.bool_]:
        """Return, by tile, where actions of a verb rule out another."""
        claimed = np.zeros(len(self.sim.tiles) + 1, bool)
        if targets := [action.target for action in taken if self.orders[action.type].verb is verb]:
            claimed[self.sim.too_near(targets) if verb is Verb.FOUND_CITY else targets] = True
        return claimed

    def _sites(self, kind: int, unit: int, tiles: Rows, turns: Rows, claimed: NDArray[np.bool_]) -> Rows:
        places = np.flatnonzero(cities.sites(self.sim, self.me, tiles) & ~claimed[tiles])
        if len(places) < SITES // 4 and len(tiles) == NEAR:
            tiles, turns = self.sim.reachable(unit, FAR)
            places = np.flatnonzero(cities.sites(self.sim, self.me, tiles) & ~claimed[tiles])
        return _listed(kind, tiles, turns, places[:SITES])

    def _jobs(
        self, types: NDArray[np.integer], unit: int, tiles: Rows, turns: Rows, claimed: NDArray[np.bool_]
    ) -> Rows:
        free = ~claimed[tiles]
        with self.what_if.looking(lasting=True):
            found = self.what_if.useful_jobs(unit, self.ids[types], tiles[free], JOBS)
        exists = found != NOBODY
        return _listed(types[exists.nonzero()[0]], tiles[free], turns[free], found[exists])

    def _towns(self, verb: int, unit: int, tiles: Rows, taken: Sequence[Action]) -> NDArray[np.integer]:
        """Return the places, in `tiles`, of my cities to disband in, to join, or to guard."""
        sim, town = self.sim, self.sim.tiles["city"][tiles]
        mine = (town != NOBODY) & (sim.cities["owner"][town] == self.me)
        if verb == Verb.DISBAND:
            return np.flatnonzero(mine)[:1]
        if verb == Verb.JOIN_CITY:
            most = np.minimum(sim.cities["size_limit"][town], sim.ruleset.parameters.add_to_size_limit)
            newcomers = sim.type_of(unit)["pop_cost"] * (1 + self._claimed(taken, Verb.JOIN_CITY)[tiles])
            return np.flatnonzero(mine & (sim.cities["size"][town] + newcomers <= most))[:POSTS]
        free = ~self._claimed(taken, Verb.FORTIFY)[tiles] | (tiles == tiles[0])
        places = np.flatnonzero(mine & free & bool(sim.type_of(unit)["military"]))
        return places[(np.arange(len(places)) < POSTS) | (self.what_if.threat(tiles[places]) > 0)]


def _listed(kinds: Any, tiles: Rows, turns: Rows, places: NDArray[np.integer]) -> Rows:
    """Return the action type, the tile and the turns of some places, as three rows."""
    listed = np.empty((3, len(places)), np.int64)
    listed[0], listed[1], listed[2] = kinds, tiles[places], turns[places]
    return listed
