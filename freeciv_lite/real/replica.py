"""A simulation that is kept equal to a real position, so that players find in it all that they use on the simulator."""

from dataclasses import replace

import numpy as np

from freeciv_lite.domain.terms import CITY, PLAYER, UNIT, Happening
from freeciv_lite.real.position import City, Item, Nation, Position, Unit
from freeciv_lite.ruleset.model import NOTHING, Ruleset
from freeciv_lite.sim import cities, mapgen, movement, turn
from freeciv_lite.sim.setup import Setup
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import FORTIFIED, FORTIFYING, GOLD, IDLE, MAX_PLAYERS, MAX_ROUTES, NOBODY, WORKING
from freeciv_lite.sim.tables import Tables
from kb.errors import InputError

ME = 0  # my row among the players
LATECOMERS = 6  # rows kept for barbarians and rebels
AT_WAR = ("war", "never met")
CONVERSIONS = ("irrigate", "mine", "transform")  # the activities that change a terrain when they build no extra
STANCES = {"fortifying": FORTIFYING, "fortified": FORTIFIED}


class Replica:
    """Freeciv's numbers for players, cities and units are matched to rows of the simulation as they turn up.

    Journeys and governors are the client's business, so an update leaves them alone.
    """

    def __init__(self, ruleset: Ruleset, position: Position, governed: bool) -> None:
        if len(position.nations) > MAX_PLAYERS:
            raise InputError(f"the game has {len(position.nations)} players; the limit is {MAX_PLAYERS}")
        shape = {
            "players": min(len(position.nations) + LATECOMERS, MAX_PLAYERS),
            "xsize": position.map.width,
            "ysize": position.map.height,
            "topology": "|".join(sorted(position.map.topology)),
        }
        self.sim = Simulation(Tables(ruleset, Setup.of(ruleset, position.settings | shape)))
        self.sim.players["alive"] = False
        self.governed = governed
        self.players, self.cities, self.units = {position.me: ME}, dict[int, int](), dict[int, int]()
        self._nation, self._cities, self._units = Nation(), dict[int, City](), dict[int, Unit]()
        self._sea = next((terrain.id for terrain in ruleset.terrains if terrain.is_ocean), 0)
        self.begin_turn(position)
        self._introduce()

    def begin_turn(self, position: Position) -> None:
        """Take over the position at the start of a turn, citizens' places included, and report what has happened."""
        sim = self.sim
        sim.events[ME].clear()
        sim.game["turn"], sim.game["year"] = position.turn, position.year
        sim.players[ME]["got_tech"] = False
        rioting = sim.cities_of(ME)[sim.cities["disorder"][sim.cities_of(ME)]]
        self.update(position, between_turns=True)
        mapgen.number_continents(sim)
        mine = sim.cities_of(ME)
        sim.cities["disorder_turns"][mine] = (sim.cities["disorder_turns"][mine] + 1) * np.isin(mine, rioting)
        for city in mine[sim.cities["disorder_turns"][mine] == 1].tolist():
            sim.report(ME, Happening.DISORDER_BEGAN, CITY, city)
        sim.refresh(mine[sim.cities["governed"][mine]], rearrange=True)
        turn.sound_alarms(sim, ME, mine)

    def update(self, position: Position, between_turns: bool = False) -> None:
        """Take over whatever has changed."""
        sim, known = self.sim, position.map.terrain != NOTHING
        self._copy_land(position, known)
        learned = self._copy_nations(position)
        built = self._copy_cities(position, between_turns)
        own = {id: unit for id, unit in position.units.items() if unit.owner == position.me}
        seen = position.map.seen
        if seen is None:
            self._copy_units(own, between_turns)
            sim.review(ME)
            sim.renew_sight()
            seen = (sim.tiles["seen"] >> ME & 1 == 1) & known
        self._copy_units(own | self._foreign_units(position, seen), between_turns)
        sim.tiles["known"], sim.tiles["seen"] = known << ME, seen << ME
        self._copy_claims(position, between_turns)
        self._copy_relations(position)
        if learned or built or between_turns:
            sim.review(ME)
        else:
            sim.refresh(sim.cities_of(ME))

    def reconcile(self, position: Position) -> None:
        """Prepare for the next real position after orders were carried out on the simulation alone."""
        sim = self.sim
        self.units = {id: row for id, row in self.units.items() if sim.units[row]["alive"]}
        self._units = {id: self._units[id] for id in self.units}
        self._cities = {id: replace(city) for id, city in self._cities.items()}
        sim.units["goal"], sim.units["exploring"] = NOBODY, False
        real = {city.tile: id for id, city in position.cities.items() if id not in self.cities}
        for row in sorted(set(sim.cities_of().tolist()) - set(self.cities.values())):
            if (id := real.get(sim.cities[row]["tile"])) is None:
                cities.destroy(sim, row)
            else:
                buildings = tuple(np.flatnonzero(sim.cities[row]["has"]).tolist())
                self.cities[id], self._cities[id] = row, replace(position.cities[id], buildings=buildings)
                sim.cities[row]["governed"] = self.governed

    def _introduce(self) -> None:
        """Replace the first update's reports by those that make a player look at everything that it owns."""
        sim = self.sim
        sim.events[ME].clear()
        sim.report(ME, Happening.GAME_BEGAN, PLAYER, ME)
        for city in sim.cities_of(ME):
            sim.report(ME, Happening.CITY_FINISHED, CITY, city)
        for unit in sim.units_of(ME):
            sim.report(ME, Happening.UNIT_IDLE, UNIT, unit)

    def _player(self, number: int) -> int:
        return self.players.setdefault(number, min(len(self.players), len(self.sim.players) - 1))

    # Tiles

    def _copy_land(self, position: Position, known: np.ndarray) -> None:
        """Copy terrain and extras. What is unknown passes for sea, on which nothing is planned."""
        tiles, extras = self.sim.tiles, position.map.extras
        tiles["terrain"] = np.where(known, position.map.terrain, self._sea)
        tiles["extras"][:, : extras.shape[1]] = extras
        if resources := [extra.id for extra in self.sim.ruleset.extras if extra.resource is not None]:
            present = extras[:, resources]
            tiles["resource"] = np.where(present.any(axis=1), np.take(resources, present.argmax(axis=1)), NOBODY)

    def _copy_claims(self, position: Position, with_mine: bool) -> None:
        """Copy borders and worked tiles. A tile that a city out of sight works passes for foreign land."""
        sim, worked = self.sim, position.map.worked
        owners = _translated(position.map.owner, self.players)
        workers = _translated(worked, self.cities)
        owners[(worked != 0) & (workers == NOBODY) & (owners == NOBODY)] = len(sim.players) - 1
        sim.tiles["owner"], sim.tiles["claimer"] = owners, NOBODY
        if not with_mine:
            mine, placed = sim.cities_of(ME), sim.tiles["worked_by"]
            foreign = (workers != NOBODY) & ~np.isin(workers, mine)
            workers = np.where(foreign, workers, np.where(np.isin(placed, mine), placed, NOBODY))
        sim.tiles["worked_by"] = workers
        towns = sim.cities_of()
        sim.tiles["worked_by"][sim.cities["tile"][towns]] = towns

    # Players

    def _copy_nations(self, position: Position) -> bool:
        """Copy the players, and return whether my techs or my government have changed."""
        sim, nation, old = self.sim, position.nations[position.me], self._nation
        for number, each in position.nations.items():
            record = sim.players[self._player(number)]
            record["alive"], record["government"] = each.alive, each.government
            record["is_barbarian"] = each.is_barbarian
            record["ship_parts"], record["launched"] = each.ship_parts, each.ship_launched
            record["knows"] = False
            record["knows"][list(each.techs)] = True
        sim.game["discovered"][list(position.world_techs)] = True
        for field in ("ever_built", "standing"):
            sim.game[field][list(position.wonders_built)] = True
        record = sim.players[ME]
        for field in ("gold", "next_government", "revolution_ends", "researching", "bulbs", "future_techs"):
            record[field] = getattr(nation, field)
        record["units_built"], record["units_killed"] = nation.units_built, nation.units_killed
        record["rates"][GOLD:] = nation.rates
        if nation.techs - old.techs:
            record["got_tech"] = bool(old.name)
            sim.report(ME, Happening.TECH_LEARNED, PLAYER, ME)
        if nation.government not in (old.government, sim.rules["anarchy"]):
            sim.report(ME, Happening.GOVERNMENT_CHANGED, PLAYER, ME)
        self._nation = Nation(nation.name, government=nation.government, techs=nation.techs)
        return (nation.techs, nation.government) != (old.techs, old.government)

    def _copy_relations(self, position: Position) -> None:
        players = self.sim.players
        players["met"] = players["peace"] = 0
        for number, nation in position.nations.items():
            if (row := self._player(number)) != ME:
                for field, holds in (("met", nation.relation != "never met"), ("peace", nation.relation not in AT_WAR)):
                    players[ME][field] |= holds << row
                    players[row][field] |= holds << ME

    # Cities

    def _copy_cities(self, position: Position, between_turns: bool) -> bool:
        """Copy the cities that have changed, and return whether any buildings have."""
        built = False
        for id, old in list(self._cities.items()):
            if id not in position.cities or position.cities[id].owner != old.owner:
                self._drop_city(id)
                built = True
        changed = [(id, city) for id, city in position.cities.items() if self._cities.get(id) is not city]
        for id, city in changed:
            before = self._cities.get(id)
            built |= city.buildings != (before.buildings if before else ())
            self._copy_city(id, city, before, position, between_turns)
            self._cities[id] = city
        for id, city in position.cities.items() if between_turns else changed:
            if city.owner == position.me:
                self._copy_routes(self.cities[id], city)
                if between_turns:
                    self.sim.cities[self.cities[id]]["specialists"][: len(city.specialists)] = city.specialists
        return built

    def _drop_city(self, id: int) -> None:
        sim, row = self.sim, self.cities.pop(id)
        for building in self._cities.pop(id).buildings:
            sim.set_building(row, building, stands=False)
        for unit in sim.supported_by(row):
            sim.rehome(unit, NOBODY)
        sim.drop_city(row)
        if sim.cities[row]["owner"] == ME:
            sim.report(ME, Happening.CITY_LOST, CITY, row)

    def _copy_city(self, id: int, city: City, old: City | None, position: Position, between_turns: bool) -> None:
        sim = self.sim
        if old is None:
            self.cities[id] = sim.add_city(self._player(city.owner), city.tile)
        row = self.cities[id]
        record = sim.cities[row]
        record["ident"], record["size"], record["known"] = id, city.size, 1 << ME
        for building in set(old.buildings if old else ()) ^ set(city.buildings):
            sim.set_building(row, building, building in city.buildings)
        if city.owner != position.me:
            return
        for field in ("food_stock", "shield_stock", "founded", "last_built", "history", "was_happy"):
            record[field] = getattr(city, field)
        if between_turns:  # the server does not tell for how long a city has celebrated
            record["rapture"] = (record["rapture"] + 1) * (city.was_happy and (old is None or old.was_happy))
        record["item"], record["changed_from"] = self._item(city.item), self._item(city.changed_from)
        record["before_change"], record["did_buy"] = city.shields_before_change, city.bought
        record["kept_shields"], record["caravan_shields"], record["last_shield_surplus"] = city.shield_accounts
        record["enemy_citizens"] = sum(
            count
            for number, count in city.citizens.items()
            if number != position.me and position.nations.get(number, Nation()).relation in AT_WAR
        )
        if old is None:
            record["governed"] = self.governed
            founded = city.founded >= position.turn - 1
            sim.report(ME, Happening.CITY_FOUNDED if founded else Happening.CITY_CAPTURED, CITY, row)
            return
        if city.size != old.size:
            sim.report(ME, Happening.CITY_GREW if city.size > old.size else Happening.CITY_SHRANK, CITY, row)
        # The server lets a city go on with a wonder that somebody else has built.
        is_in_vain = city.item is not None and not city.item.is_unit and city.item.id in position.wonders_built
        if city.last_built != old.last_built or (between_turns and (city.item != old.item or is_in_vain)):
            sim.report(ME, Happening.CITY_FINISHED, CITY, row)

    def _item(self, item: Item | None) -> int:
        return 0 if item is None else item.id + (0 if item.is_unit else self.sim.tables.n_units)

    def _copy_routes(self, row: int, city: City) -> None:
        record = self.sim.cities[row]
        record["partners"], record["route_values"] = NOBODY, 0
        for route, (partner, value) in enumerate(city.routes[:MAX_ROUTES]):
            record["partners"][route] = other = self.cities.get(partner, NOBODY)
            if value == NOTHING:
                value = 0 if other == NOBODY else cities.route_value(self.sim, row, other)
            record["route_values"][route] = value

    # Units

    def _foreign_units(self, position: Position, seen: np.ndarray) -> dict[int, Unit]:
        """Return the foreign units in sight. For a hidden garrison stands the best defender of the age."""
        sim, towns = self.sim, self.sim.tiles["city"]
        found = {
            id: unit
            for id, unit in position.units.items()
            if unit.owner != position.me and seen[unit.tile] and towns[unit.tile] == NOBODY
        }
        for id, city in position.cities.items():
            if city.owner != position.me and city.occupied:
                kind = max(
                    (unit for unit in sim.ruleset.units if unit.roles & {"defendok", "defendgood"}),
                    key=lambda unit: unit.defense * all(r.value in position.world_techs for r in unit.reqs),
                    default=sim.ruleset.units[0],
                )
                guess = Unit(city.owner, kind.id, city.tile, kind.hitpoints, 0, "fortified", NOTHING, 0)
                found[-id] = self._units[-id] if self._units.get(-id) == guess else guess
        return found

    def _copy_units(self, units: dict[int, Unit], between_turns: bool) -> None:
        sim = self.sim
        for id in [id for id, old in self._units.items() if id not in units or units[id].owner != old.owner]:
            row = self.units.pop(id)
            del self._units[id]
            sim.drop_unit(row)
            if between_turns and sim.units[row]["owner"] == ME:
                sim.players[ME]["units_lost"] += 1
                sim.report(ME, Happening.UNIT_LOST, UNIT, row)
        changed = [(id, unit) for id, unit in units.items() if between_turns or self._units.get(id) is not unit]
        for id, _ in changed:
            if id in self.units:
                movement.lift(sim.world, self.units[id])
        for id, unit in changed:
            self._copy_unit(id, unit)
            self._units[id] = unit
        for id, unit in changed:
            sim.units[self.units[id]]["carrier"] = self.units.get(unit.carrier, NOBODY)

    def _copy_unit(self, id: int, unit: Unit) -> None:
        sim, is_new = self.sim, id not in self.units
        if is_new:
            self.units[id] = sim.add_unit(self._player(unit.owner), unit.type, unit.tile)
        else:
            movement.put(sim.world, self.units[id], unit.tile)
        row = self.units[id]
        record = sim.units[row]
        was_working = record["activity"] == WORKING
        for field in ("type", "hp", "veteran", "moves", "progress"):
            record[field] = getattr(unit, field)
        record["ident"], record["job"] = id, self._job(unit)
        record["activity"] = WORKING if record["job"] != NOBODY else STANCES.get(unit.activity, IDLE)
        if record["owner"] != ME:
            return
        if record["home"] != (home := self.cities.get(unit.home, NOBODY)):
            sim.rehome(row, home)
        if is_new:
            sim.report(ME, Happening.UNIT_BUILT, UNIT, row)
        elif was_working and record["activity"] == IDLE:
            sim.report(ME, Happening.UNIT_IDLE, UNIT, row)

    def _job(self, unit: Unit) -> int:
        if unit.target != NOTHING and unit.activity in ("irrigate", "mine", "road", "base"):
            return unit.target
        activity = {"cultivate": "irrigate", "plant": "mine"}.get(unit.activity, unit.activity)
        return self.sim.ruleset.cultivating + CONVERSIONS.index(activity) if activity in CONVERSIONS else NOBODY


def _translated(numbers: np.ndarray, rows: dict[int, int]) -> np.ndarray:
    """Return the row for each of Freeciv's numbers, or NOBODY."""
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array([rows.get(number, NOBODY) for number in distinct.tolist()])[places]
