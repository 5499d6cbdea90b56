"""Huts, and what is found in them: as in the script that Freeciv's own rulesets share."""

import numpy as np

from freeciv_lite.domain.terms import UNIT, Happening
from freeciv_lite.sim import cities, combat, research
from freeciv_lite.sim.simulation import Simulation, about
from freeciv_lite.sim.state import MAX_CITY_RADIUS_SQ, NOBODY

_FINDS = (25, 50, 50, 50, 100, "tech", "tech", "tech", "mercenaries", "mercenaries", "barbarians", "city")  # or gold
_CONSOLATION = 25  # gold, where there can be no such find
_APART_SQ = 18


def scatter(sim: Simulation) -> None:
    """Put the huts on the map, apart from each other, and on no tile that a unit is on."""
    tiles, jobs, left = sim.tiles, sim.rules["jobs"], sim.setup.huts * len(sim.tiles) // 1000
    kinds, free = np.flatnonzero(jobs["is_hut"]).tolist(), tiles["occupant"] == NOBODY
    for tile in sim.rng.permutation(len(tiles)).tolist() if left and kinds else ():
        fitting = [
            kind for kind in kinds if left and free[tile] and sim.holds(jobs[kind]["reqs"].item(), about(0, tile=tile))
        ]
        if fitting:
            tiles[tile]["extras"][fitting[0]] = tiles[tile]["hut"] = True
            free[sim.near(tile, _APART_SQ)], left = False, left - 1


def enter(sim: Simulation, unit: int) -> None:
    """Have a unit search the hut where it stands, or frighten its people away, if its type does either."""
    record, rule = sim.units[unit], sim.type_of(unit)
    if not (rule["enters_huts"] or rule["frightens_huts"]) or record["owner"] == sim.barbarians:
        return
    site = sim.tiles[record["tile"]]
    site["hut"] = False
    site["extras"] &= ~sim.rules["jobs"]["is_hut"]
    if rule["enters_huts"]:
        _receive(sim, unit, _FINDS[sim.rng.integers(len(_FINDS))])


def _receive(sim: Simulation, unit: int, find: int | str) -> None:
    player, tile = int(sim.units[unit]["owner"]), int(sim.units[unit]["tile"])
    if find == "tech":
        if len(choices := research.available(sim, player)):
            research.learn(sim, player, sim.rng.choice(choices))
    elif find == "barbarians":
        _ambush(sim, unit)
    elif find == "city" and cities.sites(sim, player, tile):
        cities.found(sim, player, tile)
    elif isinstance(find, str) and (recruit := _recruit(sim, player, find)) != NOBODY:
        home = sim.units[unit]["home"]
        sim.report(player, Happening.UNIT_IDLE, UNIT, sim.add_unit(player, recruit, tile, home))
        sim.refresh([home] if home != NOBODY else [])
    else:
        sim.players[player]["gold"] += find if isinstance(find, int) else _CONSOLATION


def _recruit(sim: Simulation, player: int, find: str) -> int:
    """Return the type of the settlers or the mercenaries that join a player, or NOBODY."""
    types, knows = sim.rules["unit_types"], sim.players[player]["knows"]
    known = [unit.id for unit in sim.ruleset.units if all(knows[req.value] for req in unit.reqs if req.kind == "tech")]
    if find == "city":
        return next((each for each in known if types[each]["founds"]), NOBODY)
    fitting = [each for each in reversed(known) if types[each]["later_mercenary"]]
    return next(iter(fitting + np.flatnonzero(types["mercenary"]).tolist()), NOBODY)


def _ambush(sim: Simulation, unit: int) -> None:
    """Far from any city, a horde rises round the unit or, before the barbarians' time, simply kills it."""
    tile = sim.units[unit]["tile"]
    if sim.barbarians == NOBODY or (sim.tiles["city"][sim.near(tile, MAX_CITY_RADIUS_SQ)] != NOBODY).any():
        return
    around = sim.near(tile, 2)[1:]
    land = around[
        ~sim.rules["terrains"]["ocean"][sim.tiles["terrain"][around]] & (sim.tiles["occupant"][around] == NOBODY)
    ]
    if sim.turn < sim.setup.onsetbarbs or not len(land):
        cities.remove_unit(sim, unit, lost=True)
        return
    for camp in sim.rng.choice(land, 3 + sim.rng.integers(4)).tolist():
        raise_band(sim, camp, 1)


def raise_band(sim: Simulation, tile: int, size: int) -> None:
    """Put barbarians on a tile: of the types that they always have, or whose techs two players know."""
    types, common = sim.rules["unit_types"], sim.players["knows"].sum(axis=0) >= min(2, sim.setup.players)
    able = [
        unit.id
        for unit in sim.ruleset.units
        if types[unit.id]["barbarian"]
        or (types[unit.id]["later_barbarian"] and all(common[req.value] for req in unit.reqs if req.kind == "tech"))
        if combat.is_native(sim, sim.stand_in(sim.barbarians, unit.id, tile), tile)
    ]
    for unit_type in sim.rng.choice(able, size).tolist() if able else ():
        sim.add_unit(sim.barbarians, unit_type, tile)
