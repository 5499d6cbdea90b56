"""Units at peace: travelling, exploring, working the land, and the actions that use them up."""

import numpy as np

from freeciv_lite.domain.terms import UNIT, Happening
from freeciv_lite.sim import cities, huts
from freeciv_lite.sim.movement import UNKNOWN, is_near_coast
from freeciv_lite.sim.simulation import Simulation, about
from freeciv_lite.sim.state import ACTIONS, FORTIFIED, FORTIFYING, IDLE, NOBODY, WORKING, Effect
from freeciv_lite.sim.yields import complete_job, time_job


def is_enabled(sim: Simulation, action: str, unit: int, tile: int) -> bool:
    """Tell whether one of the ruleset's enablers lets a unit do an action to a tile, or to what is on it."""
    return enabled_variant(sim, action, unit, tile) != NOBODY


def enabled_variant(sim: Simulation, action: str, unit: int, tile: int, victim: int = NOBODY) -> int:
    """Return the position in `ACTIONS` of the first variant of an action that is enabled, or NOBODY."""
    site, player = sim.tiles[tile], sim.units[unit]["owner"]
    other = sim.cities[site["city"]]["owner"] if site["city"] != NOBODY else site["owner"]
    if site["occupant"] not in (NOBODY, player):
        other = site["occupant"]
    actor = sim.of_unit(unit, other)
    target = about(player if other == NOBODY else other, site["city"], tile, other=player)
    if site["city"] != NOBODY and (building := sim.cities[site["city"]]["item"] - sim.tables.n_units) >= 0:
        target = target._replace(subject=int(building))
    if victim != NOBODY:
        target = target._replace(unit_type=int(sim.units[victim]["type"]), unit=int(victim))
    ways = (way for way in sim.tables.enablers[action] if sim.holds(way.actor, actor) and sim.holds(way.target, target))
    return next((way.variant for way in ways), NOBODY)


def is_busy(sim: Simulation, unit: int) -> bool:
    record = sim.units[unit]
    return bool(record["alive"] and (record["activity"] == WORKING or record["goal"] != NOBODY or record["exploring"]))


def stop(sim: Simulation, unit: int) -> None:
    """Cancel a unit's orders."""
    record = sim.units[unit]
    record["activity"], record["progress"], record["goal"], record["exploring"] = IDLE, 0, NOBODY, False


def can_reach(sim: Simulation, unit: int, tile: int) -> bool:
    """Tell whether a unit knows a way to another tile."""
    if not 0 <= tile < len(sim.tiles) or tile == sim.units[unit]["tile"]:
        return False
    return bool(sim.reachable(unit, len(sim.tiles), tile)[0][-1] == tile)


def go(sim: Simulation, unit: int, tile: int) -> None:
    """Send a unit to a tile. It moves now, and again at the start of each turn."""
    stop(sim, unit)
    sim.units[unit]["goal"] = tile
    travel(sim, unit)


def frontier(sim: Simulation, unit: int) -> int:
    """Return the unknown tile that a unit can reach soonest, or NOBODY."""
    player = sim.units[unit]["owner"]
    tile = sim.reachable(unit, len(sim.tiles), UNKNOWN)[0][-1]
    return NOBODY if sim.tiles[tile]["known"] >> player & 1 else int(tile)


def can_explore(sim: Simulation, unit: int) -> bool:
    return frontier(sim, unit) != NOBODY


def can_sail(sim: Simulation, unit: int) -> bool:
    return bool(sim.tables.is_ship[sim.units[unit]["type"]]) and can_explore(sim, unit)


def explore(sim: Simulation, unit: int) -> None:
    """Send a unit to the nearest unknown tile, again and again."""
    stop(sim, unit)
    sim.units[unit]["exploring"] = True
    travel(sim, unit)


def travel(sim: Simulation, unit: int) -> None:
    """Spend a unit's moves on its journey, and tell its owner when that is over."""
    record = sim.units[unit]
    start = record["tile"]
    if not record["exploring"]:
        _march(sim, unit)
        record = sim.units[unit]  # a find in a hut can have replaced the array
    while record["alive"] and record["exploring"] and record["moves"] > 0:
        if (unknown := frontier(sim, unit)) == NOBODY:
            stop(sim, unit)
        else:
            edge = sim.tiles[unknown]["came_from"]
            record["goal"] = unknown if edge == record["tile"] else edge
            _march(sim, unit)
        record = sim.units[unit]
    if not record["alive"]:
        return
    if sim.type_of(unit)["military"] and record["tile"] != start:
        touched = {sim.tiles[start]["city"], sim.tiles[record["tile"]]["city"], record["home"]} - {NOBODY}
        sim.refresh(sorted(touched))
    if not is_busy(sim, unit):
        sim.report(record["owner"], Happening.UNIT_IDLE, UNIT, unit)


def _march(sim: Simulation, unit: int) -> None:
    """Move a unit towards its goal while it has moves, and enter the huts on its way."""
    while True:
        start = sim.units[unit]["tile"]
        sim.march(unit)
        if (tile := sim.units[unit]["tile"]) == start or not sim.tiles[tile]["hut"]:
            return
        huts.enter(sim, unit)
        if not sim.units[unit]["alive"] or sim.units[unit]["goal"] == NOBODY:
            return


def jobs(sim: Simulation, unit: int) -> list[int]:
    """Return the jobs that a unit could start where it stands: building extras, and cultivating."""
    return [job for job in (*sim.tables.workable_extras, sim.ruleset.cultivating) if can_make(sim, unit, job)]


def can_make(sim: Simulation, unit: int, extra: int) -> bool:
    record = sim.units[unit]
    if not sim.type_of(unit)["worker"] or record["carrier"] != NOBODY:
        return False
    return bool(time_job(sim.world, unit, extra))


def make(sim: Simulation, unit: int, job: int) -> None:
    """Set a unit to a job on its tile."""
    record = sim.units[unit]
    if record["activity"] != WORKING or record["job"] != job:
        stop(sim, unit)
        record["activity"], record["job"] = WORKING, job


def finish_job(sim: Simulation, unit: int) -> None:
    """Change the tile, and free all who worked on that job or on one that is no longer possible there."""
    job, tile = sim.units[unit]["job"], sim.units[unit]["tile"]
    complete_job(sim.world, job, tile)
    times = sim.rules["terrains"]["job_time"][sim.tiles["terrain"][tile]]
    for each in sim.units_on(tile):
        record = sim.units[each]
        if record["activity"] == WORKING and (record["job"] == job or not times[record["job"]]):
            record["finished"] = False
            stop(sim, each)
            sim.report(record["owner"], Happening.UNIT_IDLE, UNIT, each)


def can_fortify(sim: Simulation, unit: int) -> bool:
    record = sim.units[unit]
    free = record["activity"] not in (FORTIFYING, FORTIFIED) and record["carrier"] == NOBODY
    return bool(free and sim.type_of(unit)["can_fortify"]) and is_enabled(sim, "fortify", unit, record["tile"])


def fortify(sim: Simulation, unit: int) -> None:
    stop(sim, unit)
    sim.units[unit]["activity"] = FORTIFYING


def can_found(sim: Simulation, unit: int) -> bool:
    record = sim.units[unit]
    fit = sim.type_of(unit)["founds"] and cities.sites(sim, record["owner"], record["tile"])
    return bool(fit) and is_enabled(sim, "found city", unit, record["tile"])


def found_city(sim: Simulation, unit: int) -> None:
    record = sim.units[unit]
    cities.remove_unit(sim, unit)
    cities.found(sim, record["owner"], record["tile"], max(1, sim.ruleset.units[record["type"]].city_size))


def _host(sim: Simulation, unit: int, ability: str, action: str) -> int:
    """Return the city that a unit is in, if it may do an action there; else NOBODY."""
    tile = sim.units[unit]["tile"]
    city = sim.tiles[tile]["city"]
    return (
        int(city) if city != NOBODY and sim.type_of(unit)[ability] and is_enabled(sim, action, unit, tile) else NOBODY
    )


def can_join(sim: Simulation, unit: int) -> bool:
    if (city := _host(sim, unit, "joins", "join city")) == NOBODY:
        return False
    most = min(sim.ruleset.parameters.add_to_size_limit, sim.cities[city]["size_limit"])
    return bool(sim.cities[city]["size"] + max(1, sim.type_of(unit)["pop_cost"]) <= most)


def join_city(sim: Simulation, unit: int) -> None:
    cities.remove_unit(sim, unit)
    cities.resize(sim, sim.tiles[sim.units[unit]["tile"]]["city"], max(1, sim.type_of(unit)["pop_cost"]))


def can_trade(sim: Simulation, unit: int) -> bool:
    city = _host(sim, unit, "trades", "establish trade route")
    return city != NOBODY and cities.can_trade(sim, sim.units[unit]["home"], city)


def trade(sim: Simulation, unit: int) -> None:
    home, tile = sim.units[unit]["home"], sim.units[unit]["tile"]
    cities.remove_unit(sim, unit)
    cities.open_route(sim, home, sim.tiles[tile]["city"])


def can_help(sim: Simulation, unit: int) -> bool:
    city = _host(sim, unit, "helps_wonder", "help wonder")
    return city != NOBODY and cities.lacks_shields(sim, city)


def _shield_value(sim: Simulation, unit: int, action: str) -> int:
    record, cost = sim.units[unit], int(sim.type_of(unit)["cost"])
    at = about(record["owner"], unit_type=record["type"], unit=unit, action=ACTIONS.index(action))
    return cost + int(cost * sim.effect(Effect.UNIT_SHIELD_VALUE_PCT, at) / 100)


def help_build(sim: Simulation, unit: int) -> None:
    """Add a unit's cost to the wonder that its city is building."""
    _donate(sim, unit, _shield_value(sim, unit, "help wonder"), "caravan_shields")


def can_recycle(sim: Simulation, unit: int) -> bool:
    """Tell whether the city that a unit is in would get shields for it: the rules allow that, and its box has room."""
    city = _host(sim, unit, "recycles", "recycle unit")
    return city != NOBODY and cities.lacks_shields(sim, city)


def recovered_shields(sim: Simulation, unit: int) -> int:
    """Return the shields that disbanding a unit would bring where it stands."""
    return _shield_value(sim, unit, "recycle unit") if can_recycle(sim, unit) else 0


def can_disband(sim: Simulation, unit: int) -> bool:
    return is_enabled(sim, "disband unit", unit, sim.units[unit]["tile"]) or can_recycle(sim, unit)


def disband(sim: Simulation, unit: int) -> None:
    _donate(sim, unit, recovered_shields(sim, unit), "kept_shields")


def _donate(sim: Simulation, unit: int, shields: int, account: str) -> None:
    if (city := sim.tiles[sim.units[unit]["tile"]]["city"]) != NOBODY:
        sim.cities[city]["shield_stock"] += shields
        sim.cities[city][account] += shields
    cities.remove_unit(sim, unit)


def successor(sim: Simulation, unit: int) -> int:
    """Return the newest type that a unit could be upgraded to in the city that it is in, or NOBODY."""
    city, newest = _host(sim, unit, "upgrades", "upgrade unit"), NOBODY
    if city != NOBODY and sim.cities[city]["owner"] == sim.units[unit]["owner"]:
        buildable, kind = sim.buildable(city), int(sim.units[unit]["type"])
        for _ in sim.ruleset.units:
            if (kind := sim.ruleset.units[kind].obsolete_by) == NOBODY:
                break
            newest = kind if buildable[kind] else newest
    return newest


def upgrade_price(sim: Simulation, unit: int, kind: int) -> int:
    """Return the gold that it costs to turn a unit into another type."""
    missing = sim.ruleset.units[kind].build_cost - _shield_value(sim, unit, "upgrade unit")
    markup = sim.effect(Effect.UPGRADE_PRICE_PCT, about(sim.units[unit]["owner"]))
    return (2 * missing + missing**2 // 20) * (100 + markup) // 100


def can_upgrade(sim: Simulation, unit: int) -> bool:
    kind, gold = successor(sim, unit), sim.players[sim.units[unit]["owner"]]["gold"]
    return bool(kind != NOBODY and upgrade_price(sim, unit, kind) <= gold)


def upgrade(sim: Simulation, unit: int) -> None:
    record, kind = sim.units[unit], successor(sim, unit)
    sim.players[record["owner"]]["gold"] -= upgrade_price(sim, unit, kind)
    _retype(sim, unit, kind)
    sim.refresh(sorted({int(sim.tiles[record["tile"]]["city"]), int(record["home"])} - {NOBODY}))


def upgrade_for_free(sim: Simulation, player: int) -> None:
    """Replace as many obsolete units as an effect allows, each by its successor."""
    if (count := sim.effect(Effect.UPGRADE_UNIT, about(player))) <= 0 or not len(homes := sim.cities_of(player)):
        return
    units, buildable = sim.units_of(player), sim.buildable(homes[0])
    successors = sim.rules["unit_types"]["obsolete_by"][sim.units["type"][units]]
    for row in sim.rng.permutation(np.flatnonzero((successors != NOBODY) & buildable[successors]))[:count].tolist():
        _retype(sim, units[row], successors[row])


def _retype(sim: Simulation, unit: int, kind: int) -> None:
    record, old_hp = sim.units[unit], sim.type_of(unit)["hp"]
    record["type"] = kind
    rule = sim.type_of(unit)
    record["hp"] = max(1, record["hp"] * rule["hp"] // old_hp)
    record["veteran"] = min(record["veteran"], rule["levels"] - 1)


def burn_fuel(sim: Simulation, unit: int) -> None:
    """Refuel a unit in a city, on a carrier, at a base or by a coast. Elsewhere it burns fuel, and is lost without."""
    record = sim.units[unit]
    tile = sim.tiles[record["tile"]]
    rule = sim.type_of(unit)
    base = (tile["extras"] & sim.rules["jobs"]["refuels"] & sim.rules["classes"][rule["unit_class"]]["extras"]).any()
    coast = rule["refuels_at_coast"] and is_near_coast(sim.world, record["tile"])
    safe = tile["city"] != NOBODY or record["carrier"] != NOBODY or base or coast
    record["fuel"] = rule["fuel"] if safe else record["fuel"] - 1
    if record["fuel"] <= 0:
        cities.remove_unit(sim, unit, lost=True)
