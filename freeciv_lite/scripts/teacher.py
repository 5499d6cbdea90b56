"""A teacher, and the positions that it teaches from: short games in which the rarer rules come into play at once."""

from collections.abc import Iterable

import numpy as np

from freeciv_lite.domain.actions import FAVOURS, Verb
from freeciv_lite.match import FreecivMatch
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.scripts.warlike import Warlike
from freeciv_lite.sim import cities
from freeciv_lite.sim.movement import look
from freeciv_lite.sim.simulation import Rows, Simulation
from freeciv_lite.sim.state import GOLD, NOBODY
from reasoner.trace import Decision

CARELESS = 0.4  # the chance a turn that a city's entertainer is sent to the fields
CITIES = 12  # that each player has in a position
ARMY = 12  # attackers, in a war
SEASON = 5  # turns for which the teacher favours one rate


class Teacher(Instructor):
    """A script that also shows what a good player avoids or seldom needs: disorder, odd rates, a bought wonder."""

    cities_wanted = (CITIES + 3, CITIES + 6)

    def play(self) -> Iterable[Decision]:
        super().play()
        sim, mine = self.sim, self.sim.cities_of(self.me)
        for city in mine[~sim.cities["governed"][mine]].tolist():
            self.order(Verb.FAVOUR, city, FAVOURS.index("balance"))
        for city in mine[sim.cities["n_specialists"][mine] > 0].tolist():
            if self.rng.random() < CARELESS and (free := cities.free_tiles(sim, city)):
                self.order(Verb.WORK, city, target=self.rng.choice(free))
        buildings = sim.cities["item"][mine] - len(self.types)
        wonders = (buildings >= 0) & sim.rules["buildings"]["great_wonder"][buildings]
        for city in mine[wonders & (sim.cities["shield_stock"][mine] > 30)].tolist():
            self.order(Verb.BUY, city)
        return ()

    def set_rates(self) -> None:
        """Move a step a turn towards science, tax, science and luxury in turn."""
        taker = (2, 0, 2, 1)[self.match.turn // SEASON % 4]
        giver = max({0, 1, 2} - {taker}, key=lambda rate: self.sim.players[self.me]["rates"][GOLD + rate])
        self.order(Verb.SHIFT, self.me, 3 * giver + taker)

    def settle(self, unit: int) -> bool:
        """Have every third settler join a city."""
        joined = unit % 3 == 0 and self.order(Verb.JOIN_CITY, unit, target=self.sim.units[unit]["tile"])
        return joined or super().settle(unit)


class General(Warlike):
    """The warlike script, with no thought of further cities."""

    cities_wanted = (1, 2)


def peace(match: FreecivMatch) -> None:
    """Set up a grown nation, with roads and units of every civilian kind; traders start far from home."""
    sim, types = match.sim, match.sim.rules["unit_types"]
    (towns,) = _settle(sim, guarded=0.6)
    places = sim.cities["tile"][towns]
    sim.cities["history"][towns] = sim.rng.integers(60, size=len(towns))
    for ability, count in (("joins", 6), ("worker", 3), ("trades", 6), ("helps_wonder", 2)):
        able = [unit.id for unit in sim.ruleset.units if types[unit.id][ability] and unit.buildable]
        for home in sim.rng.choice(towns, count).tolist() if able and len(towns) else ():
            there = places[sim.distances(sim.cities[home]["tile"], places).argmax()]
            kind = min(able, key=lambda each: types[each]["cost"])
            sim.add_unit(match.me, kind, there if ability == "trades" else sim.cities[home]["tile"], home)
    roads = [extra for extra in sim.tables.workable_extras if sim.ruleset.extras[extra].road]
    land = np.setdiff1d(sim.around[places[::2], : sim.rules["within"][sim.rules["city_radius_sq"]]], NOBODY)
    for road in roads:  # shares of trade cannot be told apart where there is only 1 or 2 to share
        sim.tiles["extras"][land[sim.job_times(match.me, int(types["worker"].argmax()), road, land) > 0], road] = True
    for home in sim.units["home"][sim.units_of(match.me)][-2:].tolist():
        wonders = (
            sim.buildable(home)[sim.tables.n_units :]
            & sim.rules["buildings"]["great_wonder"][: len(sim.ruleset.buildings)]
            if home != NOBODY
            else []
        )
        if np.any(wonders):
            sim.cities[home]["item"] = sim.tables.n_units + np.argmax(wonders)
    sim.review(match.me)


def war(match: FreecivMatch) -> None:
    """Set up two nations that know and trade with each other's cities, with an army of each at large."""
    sim = match.sim
    nations = _settle(sim, guarded=0.55)
    sim.tiles["known"] = sim.cities["known"] = (1 << len(nations)) - 1
    free = np.flatnonzero(~sim.rules["terrains"]["ocean"][sim.tiles["terrain"]] & (sim.tiles["city"] < 0))
    for player, towns in enumerate(nations):
        if len(towns) and (attacker := _best(sim, towns[0], "attack")) is not None:
            for tile in sim.rng.choice(free, ARMY).tolist():
                if not sim.units_on(tile):
                    sim.add_unit(player, attacker, tile)
    for home, other in zip(nations[0][::2].tolist(), nations[-1].tolist(), strict=False):
        if cities.can_trade(sim, home, other):  # some rulesets reward only foreign routes
            cities.open_route(sim, home, other)
    sim.renew_sight()
    for player in range(len(nations)):
        sim.review(player)


def _settle(sim: Simulation, guarded: float) -> list[Rows]:
    """Give each player cities of various sizes on random sites, a share of them with guards."""
    known, everywhere = sim.tiles["known"].copy(), np.arange(len(sim.tiles))
    players = range(len(sim.players))
    for player in [*players] * CITIES:
        sim.tiles["known"] = (1 << len(players)) - 1
        free = cities.sites(sim, player, everywhere) & (sim.tiles["occupant"] < 0)
        sim.tiles["known"] = known
        if free.any():
            tile = int(sim.rng.choice(np.flatnonzero(free)))
            look(sim.world, player, tile, int(sim.rules["city_radius_sq"]))
            city = cities.found(sim, player, tile, int(sim.rng.integers(2, 7)))
            known = sim.tiles["known"].copy()
            sim.cities[city]["food_stock"] = sim.rng.integers(sim.cities[city]["granary"])
            if sim.rng.random() < guarded and (guard := _best(sim, city, "defense")) is not None:
                for _ in range(sim.rng.integers(1, 4)):
                    sim.add_unit(player, guard, tile, city)
    for record in ("units_built", "units_killed"):  # of the nations' past
        sim.players[record] = sim.rng.integers(40, size=len(players))
    return [sim.cities_of(player) for player in players]


def _best(sim: Simulation, city: int, strength: str) -> int | None:
    """Return the strongest land unit that a city could build, if there is one."""
    types = sim.rules["unit_types"][: sim.tables.n_units]
    merit = types[strength] * (types["conquers"] & sim.buildable(city)[: len(types)])
    return int(merit.argmax()) if merit.any() else None
