"""Units at peace: travelling, exploring, working the land, and the actions that use them up."""

import numpy as np

from freeciv_lite.domain.terms import UNIT, Happening
from freeciv_lite.sim import cities
from freeciv_lite.sim.movement import UNKNOWN
from freeciv_lite.sim.simulation import Simulation, about
from freeciv_lite.sim.state import FORTIFYING, IDLE, NOBODY, WORKING, Effect


def is_enabled(sim: Simulation, action: str, unit: int, tile: int) -> bool:
    """Tell whether one of the ruleset's enablers lets a unit do an action to a tile, or to what is on it."""
    site, player = sim.tiles[tile], sim.units[unit]["owner"]
    other = sim.cities[site["city"]]["owner"] if site["city"] != NOBODY else site["owner"]
    if site["occupant"] not in (NOBODY, player):
        other = site["occupant"]
    actor = sim.of_unit(unit, other)
    target = about(player if other == NOBODY else other, site["city"], tile, other=player)
    if site["city"] != NOBODY and (building := sim.cities[site["city"]]["item"] - sim.tables.n_units) >= 0:
        target = target._replace(subject=int(building))
    return any(sim.holds(mine, actor) and sim.holds(theirs, target) for mine, theirs in sim.tables.enablers[action])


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
        sim.march(unit)
    while record["exploring"] and record["moves"] > 0:
        if (unknown := frontier(sim, unit)) == NOBODY:
            stop(sim, unit)
        else:
            edge = sim.tiles[unknown]["came_from"]
            record["goal"] = unknown if edge == record["tile"] else edge
            sim.march(unit)
    if sim.type_of(unit)["military"] and record["tile"] != start:
        touched = {sim.tiles[start]["city"], sim.tiles[record["tile"]]["city"], record["home"]} - {NOBODY}
        sim.refresh(sorted(touched))
    if not is_busy(sim, unit):
        sim.report(record["owner"], Happening.UNIT_IDLE, UNIT, unit)


def jobs(sim: Simulation, unit: int) -> list[int]:
    """Return the extras that a unit could start to build where it stands."""
    return [extra for extra in sim.tables.workable_extras if can_make(sim, unit, extra)]


def can_make(sim: Simulation, unit: int, extra: int) -> bool:
    record = sim.units[unit]
    if not sim.type_of(unit)["worker"] or record["carrier"] != NOBODY:
        return False
    return bool(sim.job_times(record["owner"], record["type"], extra, record["tile"])[0])


def make(sim: Simulation, unit: int, job: int) -> None:
    """Set a unit to a job on its tile."""
    record = sim.units[unit]
    if record["activity"] != WORKING or record["job"] != job:
        stop(sim, unit)
        record["activity"], record["job"] = WORKING, job


def finish_job(sim: Simulation, unit: int) -> None:
    """Build the extra, in place of those that it conflicts with, and free all who worked on it."""
    job, tile = sim.units[unit]["job"], sim.units[unit]["tile"]
    extras = sim.tiles[tile]["extras"]
    extras &= ~sim.rules["jobs"][job]["conflicts"]
    extras[job] = True
    for each in sim.units_on(tile):
        record = sim.units[each]
        if record["activity"] == WORKING and record["job"] == job:
            record["finished"] = False
            stop(sim, each)
            sim.report(record["owner"], Happening.UNIT_IDLE, UNIT, each)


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


def help_build(sim: Simulation, unit: int) -> None:
    """Add all of a unit's cost to the wonder that its city is building."""
    _donate(sim, unit, sim.type_of(unit)["cost"], "caravan_shields")


def disband(sim: Simulation, unit: int) -> None:
    """Disband a unit. In a city, half of its cost is recovered."""
    _donate(sim, unit, sim.type_of(unit)["cost"] // 2, "kept_shields")


def _donate(sim: Simulation, unit: int, shields: int, account: str) -> None:
    if (city := sim.tiles[sim.units[unit]["tile"]]["city"]) != NOBODY:
        sim.cities[city]["shield_stock"] += shields
        sim.cities[city][account] += shields
    cities.remove_unit(sim, unit)


def upgrade_for_free(sim: Simulation, player: int) -> None:
    """Replace as many obsolete units as an effect allows, each by its successor."""
    if (count := sim.effect(Effect.UPGRADE_UNIT, about(player))) <= 0 or not len(homes := sim.cities_of(player)):
        return
    units, buildable = sim.units_of(player), sim.buildable(homes[0])
    successors = sim.rules["unit_types"]["obsolete_by"][sim.units["type"][units]]
    for row in sim.rng.permutation(np.flatnonzero((successors != NOBODY) & buildable[successors]))[:count].tolist():
        record, old_hp = sim.units[units[row]], sim.type_of(units[row])["hp"]
        record["type"] = successors[row]
        rule = sim.type_of(units[row])
        record["hp"] = max(1, record["hp"] * rule["hp"] // old_hp)
        record["veteran"] = min(record["veteran"], rule["levels"] - 1)


def burn_fuel(sim: Simulation, unit: int) -> None:
    """Refuel a unit in a city, on a carrier or at a base; elsewhere it burns a turn's fuel, and is lost without."""
    record = sim.units[unit]
    tile = sim.tiles[record["tile"]]
    base = (tile["extras"] & sim.rules["jobs"]["refuels"][: len(tile["extras"])]).any()
    safe = tile["city"] != NOBODY or record["carrier"] != NOBODY or base
    record["fuel"] = sim.type_of(unit)["fuel"] if safe else record["fuel"] - 1
    if record["fuel"] <= 0:
        cities.remove_unit(sim, unit, lost=True)
