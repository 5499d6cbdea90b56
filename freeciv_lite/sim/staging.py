"""Setting up one city from a description of it, as the lines of a city-yields file give them."""

from typing import Any

import numpy as np

from freeciv_lite.ruleset.model import Named, Ruleset
from freeciv_lite.sim.setup import Setup
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import FOOD, GOLD, LUXURY, NOBODY, SCIENCE, SHIELD, TRADE
from freeciv_lite.sim.tables import Tables

_ME, _RIVAL = 0, 1
_OVERSEAS = 1  # the continent of all that is not on the city's


class Stage:
    """Builds described cities of one ruleset, each in a game of its own."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self._tables: dict[tuple[int, ...], Tables] = {}

    def outputs(self, given: dict[str, Any]) -> dict[str, int]:
        """Return what the simulator makes of a described city."""
        sim, city = self.build(given)
        record = sim.cities[city]
        surplus, waste, made = record["surplus"], record["waste"], record["production"]
        figures = {
            "food_surplus": surplus[FOOD],
            "shield_surplus": surplus[SHIELD],
            "trade": surplus[TRADE],
            "waste": waste[SHIELD],
            "corruption": waste[TRADE],
            "gold": made[GOLD],
            "luxury": made[LUXURY],
            "science": made[SCIENCE],
            **dict(zip(("happy", "content", "unhappy", "angry"), record["moods"], strict=True)),
            "granary_size": record["granary"],
        }
        return {name: int(value) for name, value in figures.items()}

    def build(self, given: dict[str, Any]) -> tuple[Simulation, int]:
        """Return a game that holds the city, and the city's row."""
        key = (*given["map_size"], given["foodbox"])
        if key not in self._tables:
            chosen = dict(zip(("xsize", "ysize", "foodbox"), key, strict=True), topology="")
            self._tables[key] = Tables(self.ruleset, Setup.of(self.ruleset, chosen))
        sim = Simulation(self._tables[key])
        sim.tiles["known"] = 1 << _ME
        city = self._place_city(sim, given)
        self._place_wonders(sim, city, given)
        self._place_units(sim, city, given)
        self._describe_owner(sim, given)
        sim.review(_ME)
        # The description gives the distance to a centre of government, and not where that is.
        player, distance = sim.players[_ME], given["distance_to_government_centre"]
        player["n_centres"] = distance is not None
        player["centres"][0] = np.argmax(sim.distances(sim.cities[city]["tile"], range(len(sim.tiles))) == distance)
        sim.refresh(city)
        return sim, city

    def _place_city(self, sim: Simulation, given: dict[str, Any]) -> int:
        ruleset, centre = self.ruleset, 3 * sim.setup.xsize + 3
        city = sim.add_city(_ME, centre, given["size"])
        record = sim.cities[city]
        for tile, described in zip(sim.around[centre], (given["centre"], *given["worked"]), strict=False):
            site = sim.tiles[tile]
            site["terrain"], site["worked_by"] = _ids(ruleset.terrains, [described["terrain"]])[0], city
            site["extras"][_ids(ruleset.extras, described["extras"])] = True
            for resource in _ids(ruleset.extras, [described["resource"]] if described["resource"] else []):
                site["resource"], site["extras"][resource] = resource, True
        record["specialists"][_ids(ruleset.specialists, given["specialists"])] = list(given["specialists"].values())
        record["route_values"][: len(given["trade_routes"])] = given["trade_routes"]
        record["was_happy"], record["enemy_citizens"] = given["celebrating"], given["enemy_citizens"]
        return city

    def _place_wonders(self, sim: Simulation, city: int, given: dict[str, Any]) -> None:
        last, buildings = len(sim.tiles) - 1, self.ruleset.buildings
        near, far, foreign = (sim.add_city(owner, last - 3 * k) for k, owner in enumerate((_ME, _ME, _RIVAL)))
        sim.tiles["continent"][sim.cities["tile"][[far, foreign]]] = _OVERSEAS
        for name in given["own_wonders"]:
            if name not in given["buildings"]:
                sim.set_building(near if name in given["own_wonders_on_continent"] else far, _ids(buildings, [name])[0])
        for site, field in ((city, "buildings"), (foreign, "other_great_wonders")):
            for building in _ids(buildings, given[field]):
                sim.set_building(site, building)
        sim.game["ever_built"][_ids(buildings, given["destroyed_great_wonders"])] = True

    def _place_units(self, sim: Simulation, city: int, given: dict[str, Any]) -> None:
        abroad, at_home = len(sim.tiles) - 2, len(sim.tiles) - 1
        for unit in given["units_supported"]:
            sim.add_unit(_ME, _ids(self.ruleset.units, [unit["type"]])[0], abroad if unit["away"] else at_home, city)
        for unit_type in _ids(self.ruleset.units, given["units_present"]):
            sim.add_unit(_ME, unit_type, sim.cities[city]["tile"], NOBODY)

    def _describe_owner(self, sim: Simulation, given: dict[str, Any]) -> None:
        player = sim.players[_ME]
        player["government"] = _ids(self.ruleset.governments, [given["government"]])[0]
        player["rates"][GOLD:] = [given["rates"][name] for name in ("tax", "luxury", "science")]
        player["knows"][_ids(self.ruleset.techs, given["techs"])] = True
        player["n_cities"] = given["city_count"]
        sim.game["discovered"][_ids(self.ruleset.techs, given["world_techs"])] = True


def _ids(objects: tuple[Named, ...], names: Any) -> list[int]:
    by_name = {each.name.casefold(): each.id for each in objects}
    return [by_name[name.casefold()] for name in names]
