"""A game in progress: its `World`, the kernels' entry points, and the bookkeeping of cities and units."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freeciv_lite.domain.terms import Happening
from freeciv_lite.sim import effects, geometry, movement, refresh, upkeep, yields
from freeciv_lite.sim.conditions import Span
from freeciv_lite.sim.state import (
    ANY_OUTPUT,
    CITY,
    GAME,
    MAX_RADIUS_SQ,
    N_TILE_OUTPUTS,
    NOBODY,
    PLAYER,
    SCIENCE,
    TILE,
    UNIT,
    Effect,
    Scope,
    World,
    blank,
)
from freeciv_lite.sim.tables import Tables
from reasoner.sample import Entity, Event

Rows = NDArray[np.int64]


def about(
    player: int,
    city: int = NOBODY,
    tile: int = NOBODY,
    unit_type: int = NOBODY,
    unit: int = NOBODY,
    subject: int = NOBODY,
    other: int = NOBODY,
    action: int = NOBODY,
) -> Scope:
    """Return a scope for `Simulation.effect` and `Simulation.holds`."""
    return Scope(int(player), int(city), int(tile), int(unit_type), int(unit), int(subject), int(other), action)


def rows(ids: ArrayLike) -> Rows:
    """Return row numbers as kernels take them."""
    return np.array(ids, np.int64, ndmin=1)


class Simulation:
    """A game, empty until a map and pieces are put in it. The arrays of cities and units are replaced as they grow."""

    def __init__(self, tables: Tables, seed: int = 0) -> None:
        self.tables, self.ruleset, self.setup, self.rules = tables, tables.ruleset, tables.setup, tables.rules
        self.rng = np.random.default_rng([seed, len("freeciv")])  # not the stream that the players' are spawned from
        self.barbarians = NOBODY if self.setup.barbarians.upper() == "DISABLED" else self.setup.players  # their row
        n_tiles, n_players = len(tables.around), max(self.setup.players, self.barbarians + 1)
        self.game, self.around = blank(GAME, 1)[0], tables.around
        self.tiles, self.players = blank(TILE, n_tiles), blank(PLAYER, n_players)
        self.cities, self.units = blank(CITY, 64), blank(UNIT, 256)
        self.tiles["latitude"] = tables.latitudes
        self._gather()
        effects.link(self.world)
        self.events: list[list[Event]] = [[] for _ in range(n_players)]
        self.memories: list[NDArray[Any]] = []  # by player, from the first turn's end: the tiles as last seen
        self.adoptions = [0] * len(self.ruleset.governments)  # how often each has been adopted
        self._paths = np.zeros(8 * n_tiles + 1, np.int64), np.zeros(n_tiles, np.int64), np.zeros(n_tiles, np.int64)
        self.game["turn"], self.game["year"] = 1, self.ruleset.parameters.start_year
        self.players["alive"][: self.setup.players], self.players["gold"] = True, self.setup.gold
        self.players["government"] = self.ruleset.parameters.default_government
        self.players["rates"][:, SCIENCE], self.players["is_barbarian"][self.setup.players :] = 100, True

    def _gather(self) -> None:
        self.world = World(self.rules, self.game, self.around, self.tiles, self.cities, self.units, self.players)

    def copy(self) -> Self:
        """Return an independent game that goes on exactly as this one would, its random stream included."""
        twin = copy.copy(self)
        for field in ("game", "tiles", "cities", "units", "players", "adoptions"):
            setattr(twin, field, getattr(self, field).copy())
        twin.rng, twin.events = copy.deepcopy(self.rng), [list(events) for events in self.events]
        twin.memories = [memory.copy() for memory in self.memories]
        twin._gather()
        return twin

    @property
    def turn(self) -> int:
        return int(self.game["turn"])

    def report(self, player: int, what: Happening, kind: str, row: int) -> None:
        """Tell a player that something has happened to one of its entities."""
        self.events[player].append(Event(what.value, Entity(kind, int(row))))

    def chance(self, percent: float) -> bool:
        return self.rng.random() * 100 < percent

    # Looking things up

    def cities_of(self, player: int | None = None) -> Rows:
        """Return the cities of a player, or of all."""
        return _living(self.cities[: self.game["n_cities"]], player)

    def units_of(self, player: int | None = None) -> Rows:
        """Return the units of a player, or of all."""
        return _living(self.units[: self.game["n_units"]], player)

    def hostile(self, player: int, owners: Rows) -> NDArray[np.bool_]:
        """Return which of some owners are neither a player nor at peace with it."""
        return np.asarray((owners != player) & (self.players[player]["peace"] >> owners & 1 == 0))

    def units_in_sight(self, player: int) -> Rows:
        """Return the units that a player sees. Those inside a city are hidden."""
        everyone = self.units_of()
        places = self.units["tile"][everyone]
        return everyone[(self.tiles["seen"][places] >> player & 1 == 1) & (self.tiles["city"][places] == NOBODY)]

    def enemies_in_sight(self, player: int) -> Rows:
        units = self.units_in_sight(player)
        return units[self.hostile(player, self.units["owner"][units])]

    def attackers_in_sight(self, player: int) -> Rows:
        """Return those of the enemies in sight that can attack."""
        enemies = self.enemies_in_sight(player)
        return enemies[self.rules["unit_types"]["attacks"][self.units["type"][enemies]]]

    def units_on(self, tile: int) -> list[int]:
        return list(self._chain(self.tiles[tile]["first_unit"], "next_here"))

    def supported_by(self, city: int) -> list[int]:
        return list(self._chain(self.cities[city]["first_supported"], "next_supported"))

    def _chain(self, unit: int, link: str) -> Iterator[int]:
        while unit != NOBODY:
            yield int(unit)
            unit = self.units[unit][link]

    def type_of(self, unit: int) -> Any:
        """Return the compiled rules of a unit's type."""
        return self.rules["unit_types"][self.units[unit]["type"]]

    def near(self, tile: int, radius_sq: int) -> Rows:
        """Return the tiles within a squared distance of one, nearest first, starting with itself."""
        tiles = self.around[tile, : self.rules["within"][min(radius_sq, MAX_RADIUS_SQ)]]
        return rows(tiles[tiles != NOBODY])

    def distances(self, tile: int, tiles: ArrayLike) -> Rows:
        """Return the moves from one tile to each of many."""
        ends = rows(tiles)
        moves = np.empty_like(ends)
        geometry.measure(self.rules, tile, ends, moves)
        return moves

    def at_war(self, player: int, other: int) -> bool:
        return other not in (player, NOBODY) and not self.players[player]["peace"] >> other & 1

    def in_city(self, city: int, unit_type: int = NOBODY, subject: int = NOBODY) -> Scope:
        """Return the scope of a city."""
        record = self.cities[city]
        return about(record["owner"], city, record["tile"], unit_type, subject=subject)

    def of_unit(self, unit: int, other: int = NOBODY, action: int = NOBODY) -> Scope:
        """Return the scope of a unit where it stands."""
        record = self.units[unit]
        tile = record["tile"]
        return about(record["owner"], self.tiles[tile]["city"], tile, record["type"], unit, other=other, action=action)

    # Kernels

    def effect(self, effect: Effect, at: Scope, output: int = ANY_OUTPUT) -> int:
        start, stop = self.tables.effect_spans[effect * (ANY_OUTPUT + 1) + output]
        return effects.sum_entries(self.world, start, stop, at) if stop else 0

    def holds(self, reqs: Span, at: Scope) -> bool:
        return reqs[0] == reqs[1] or effects.first_unmet(self.world, *reqs, at) == reqs[1]

    def refresh(self, cities: ArrayLike, rearrange: bool = False) -> None:
        """Bring the figures of a city, or of many, up to date."""
        refresh.refresh_cities(self.world, rows(cities), rearrange)

    def tile_outputs(self, player: int, tiles: ArrayLike) -> Rows:
        """Return the food, shields and trade of each tile for a player."""
        tiles = rows(tiles)
        outputs = np.empty((len(tiles), N_TILE_OUTPUTS), np.int64)
        yields.rate_tiles(self.world, player, tiles, outputs)
        return outputs

    def job_times(self, player: int, unit_type: int, job: int, tiles: ArrayLike) -> Rows:
        """Return the turns that a job takes a unit with one move on each tile; 0 where it cannot be done."""
        tiles = rows(tiles)
        times = np.empty_like(tiles)
        yields.time_jobs(self.world, player, unit_type, job, tiles, times)
        return times

    def buildable(self, city: int) -> NDArray[np.bool_]:
        """Return, by item, whether a city can build it."""
        flags = np.empty(len(self.tables.item_costs), bool)
        yields.list_buildable(self.world, city, flags)
        return flags

    def reachable(self, unit: int, most: int, goal: int = NOBODY) -> tuple[Rows, Rows]:
        """Return the tiles that a unit can reach soonest, and in how many turns it could act on each."""
        count = movement.search(self.world, unit, goal, most, *self._paths)
        return self._paths[1][:count].copy(), self._paths[2][:count].copy()

    def march(self, unit: int) -> bool:
        """Move a unit towards its goal, and return whether there is a way."""
        return movement.march(self.world, unit, *self._paths)

    def renew_sight(self) -> None:
        """Cover with fog all that no city or unit sees."""
        self.tiles["seen"] = 0
        upkeep.renew_sight(self.world, self.cities_of(), self.units_of())

    # Bookkeeping. These place and remove pieces as they are told; the rules for doing so are elsewhere.

    def add_city(self, owner: int, tile: int, size: int = 1) -> int:
        """Put a city on a tile and return its row. It needs a `refresh`."""
        city = self._new_row("cities")
        record, site = self.cities[city], self.tiles[tile]
        record["owner"], record["tile"], record["size"], record["founded"] = owner, tile, size, self.turn
        record["founder"] = owner
        record["radius_sq"], record["last_built"], record["known"] = self.rules["city_radius_sq"], self.turn, 1 << owner
        site["city"], site["worked_by"], site["claimer"], site["owner"] = city, city, city, owner
        self.players[owner]["n_cities"] += 1
        self.players[owner]["had_city"] = True
        self._crowd(tile, 1)
        return city

    def drop_city(self, city: int) -> None:
        """Take a city off the map, with its claims."""
        record = self.cities[city]
        record["alive"] = False
        self.players[record["owner"]]["n_cities"] -= 1
        self.tiles[record["tile"]]["city"] = NOBODY
        self.release_tiles(city)
        self._crowd(record["tile"], -1)

    def release_tiles(self, city: int) -> None:
        """Free the tiles that a city works or claims."""
        area = self.near(self.cities[city]["tile"], MAX_RADIUS_SQ)
        self.tiles["worked_by"][area[self.tiles["worked_by"][area] == city]] = NOBODY
        claimed = area[self.tiles["claimer"][area] == city]
        self.tiles["claimer"][claimed] = self.tiles["owner"][claimed] = NOBODY

    def _crowd(self, tile: int, change: int) -> None:
        self.tiles["crowded"][self.too_near([tile])] += change

    def too_near(self, sites: ArrayLike) -> Rows:
        """Return the tiles that are too close for a city, once for each of some sites that they are close to."""
        tiles = self.around[sites][:, self._crowding].ravel()
        return rows(tiles[tiles != NOBODY])

    @cached_property
    def _crowding(self) -> NDArray[np.integer]:
        middle = self.setup.xsize * (self.setup.ysize // 2) + self.setup.xsize // 2
        return np.flatnonzero(self.distances(middle, self.around[middle]) < self.setup.citymindist)

    def stand_in(self, owner: int, unit_type: int, tile: int) -> int:
        """Return the first unused row of the units, filled in as a fresh one that is not on the map."""
        record, rule = self.units[row := int(self.game["n_units"])], self.rules["unit_types"][unit_type]
        record["owner"], record["type"], record["tile"] = owner, unit_type, tile
        record["hp"], record["moves"] = rule["hp"], rule["move_rate"]
        return row

    def add_unit(self, owner: int, unit_type: int, tile: int, home: int = NOBODY, veteran: int = 0) -> int:
        """Put a fresh unit on a tile and return its row. Its home, and a city there, need a `refresh`."""
        unit = self._new_row("units")
        record, rule = self.units[unit], self.rules["unit_types"][unit_type]
        record["owner"], record["type"], record["hp"], record["fuel"] = owner, unit_type, rule["hp"], rule["fuel"]
        record["veteran"], record["born"] = max(0, min(veteran, rule["levels"] - 1)), self.turn
        movement.put(self.world, unit, tile)
        record["moves"] = movement.move_rate(self.world, unit)
        self.rehome(unit, home)
        return unit

    def drop_unit(self, unit: int) -> None:
        """Take a unit off the map. Its home, and a city there, need a `refresh`."""
        self.rehome(unit, NOBODY)
        movement.lift(self.world, unit)
        self.units[unit]["alive"] = False

    def rehome(self, unit: int, home: int) -> None:
        """Change the city that supports a unit."""
        record = self.units[unit]
        if (old := record["home"]) != NOBODY:
            supported = self.supported_by(old)
            if place := supported.index(unit):
                self.units[supported[place - 1]]["next_supported"] = record["next_supported"]
            else:
                self.cities[old]["first_supported"] = record["next_supported"]
        record["home"], record["next_supported"], record["upkeep"] = home, NOBODY, 0
        if home != NOBODY:
            record["next_supported"], self.cities[home]["first_supported"] = self.cities[home]["first_supported"], unit

    def _new_row(self, kind: str) -> int:
        """Take the next row. One always stays unused, for previews to work in."""
        records, row = getattr(self, kind), int(self.game[f"n_{kind}"])
        if row + 1 == len(records):
            grown = blank(records.dtype, 2 * len(records))
            grown[:row] = records[:row]
            setattr(self, kind, records := grown)
            self._gather()
        self.game[f"n_{kind}"] += 1
        records[row]["alive"], records[row]["ident"] = True, row
        return row

    def set_building(self, city: int, building: int, stands: bool = True) -> None:
        """Put a building in a city or take it away. After a wonder, the owner needs a `review`."""
        record, rule = self.cities[city], self.rules["buildings"][building]
        record["has"][building] = stands
        if rule["wonder"]:
            self.players[record["owner"]]["wonders"][building] = city if stands else NOBODY
            self.players[record["owner"]]["ever_had"][building] = True
        if rule["great_wonder"]:
            self.game["standing"][building], self.game["ever_built"][building] = stands, True

    def review(self, player: int) -> None:
        """Work out what follows from a player's techs, government and wonders, and refresh its cities."""
        record, at, cities = self.players[player], about(player), self.cities_of(player)
        record["n_techs"] = record["knows"].sum()
        record["bridges"] = (record["knows"] & self.rules["techs"]["bridges"]).any()
        self.game["discovered"] |= record["knows"]
        self.game["n_discovered"] = self.game["discovered"].sum()
        self.game["forgotten"] &= ~record["knows"]
        refresh.review_player(self.world, player, cities)
        most = self.effect(Effect.MAX_RATES, at)
        record["max_rate"] = min(max(most, 34), 100) if most else 100
        self.refresh(cities)
        record["culture"] = self.culture(player)

    def forget_lost_techs(self) -> None:
        """Note the techs that no living player knows any more."""
        self.game["forgotten"] = self.game["discovered"] & ~self.players["knows"][self.players["alive"]].any(axis=0)

    def culture(self, player: int) -> int:
        """Return the history and the performance of a player and of its cities."""
        cities, own = self.cities_of(player), self.effect(Effect.NATIONAL_PERFORMANCE, about(player))
        in_cities = self.cities["history"][cities].sum() + self.cities["performance"][cities].sum()
        return int(self.players[player]["history"] + own + in_cities)

    def score(self, player: int) -> int:
        """Return Freeciv's score."""
        record, cities = self.players[player], self.cities_of(player)
        techs = record["n_techs"] + record["future_techs"] * 5 // 2
        wonders = np.count_nonzero(self.rules["buildings"]["great_wonder"] & (record["wonders"] != NOBODY))
        points = self.cities["size"][cities].sum() + 2 * techs + 5 * wonders + self.culture(player) // 50
        return int(points + record["ship_points"] + record["units_built"] // 10 + record["units_killed"] // 3)


def _living(records: Any, owner: int | None) -> Rows:
    return (records["alive"] if owner is None else records["alive"] & (records["owner"] == owner)).nonzero()[0]
