"""Cities: founding, production, buying, citizens, trade routes, growth and loss."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freeciv_lite.domain.terms import CITY, UNIT, Happening
from freeciv_lite.sim import research
from freeciv_lite.sim.movement import look
from freeciv_lite.sim.refresh import can_work
from freeciv_lite.sim.simulation import Rows, Simulation, rows
from freeciv_lite.sim.state import ACTIONS, FOOD, GOLD, MAX_ROUTES, NOBODY, SHIELD, TRADE, Effect
from freeciv_lite.sim.upkeep import claim_borders

FAVOURED_WEIGHTS = ((30, 4, 0, 2, 0, 2), (4, 15, 0, 2, 0, 2), (4, 3, 0, 8, 0, 8), (0,) * 6, (8, 5, 0, 2, 1, 2))
"""A governor's weights by output, when it favours food, shields, trade, the server's own balance, or celebration."""


def sites(sim: Simulation, player: int, tiles: ArrayLike) -> NDArray[np.bool_]:
    """Return whether each tile is known, fit for a city, far enough from others and not foreign."""
    field, terrains = sim.tiles, sim.rules["terrains"]
    terrain, owner = field["terrain"][tiles], field["owner"][tiles]
    free = (field["crowded"][tiles] == 0) & ((owner == NOBODY) | (owner == player))
    return np.asarray(free & ~terrains["no_cities"][terrain] & (field["known"][tiles] >> player & 1 == 1))


def found(sim: Simulation, player: int, tile: int, size: int = 1) -> int:
    """Found a city and return its row. A player's first gets the ruleset's free buildings."""
    displaced, first = sim.tiles[tile]["worked_by"], not sim.players[player]["had_city"]
    city = sim.add_city(player, tile, size)
    sim.cities[city]["governed"] = True
    improve_centre(sim, city)
    for building in sim.ruleset.parameters.init_buildings:
        if first or not sim.rules["buildings"][building]["wonder"]:
            sim.set_building(city, building)
    look(sim.world, player, tile, sim.effect(Effect.CITY_VISION_RADIUS_SQ, sim.in_city(city)))
    claim_borders(sim.world, rows(city))
    if first:
        sim.review(player)
    sim.refresh(city, rearrange=True)
    if displaced != NOBODY:
        sim.refresh(displaced)
    _choose_default(sim, city)
    sim.report(player, Happening.CITY_FOUNDED, CITY, city)
    return city


def improve_centre(sim: Simulation, city: int) -> None:
    """Give a city's tile the extras that come free with a city, such as a road."""
    jobs, at = sim.rules["jobs"], sim.in_city(city)
    extras = sim.tiles[at.tile]["extras"]
    worker = int(sim.rules["unit_types"]["worker"].argmax())
    for extra in np.flatnonzero(jobs["on_centre"] | jobs["always_on_centre"]).tolist():
        if not extras[extra] and not (extras & jobs[extra]["conflicts"]).any():
            extras[extra] = jobs[extra]["always_on_centre"] or sim.job_times(at.player, worker, extra, at.tile)[0] > 0


def _choose_default(sim: Simulation, city: int) -> None:
    """Set a city to build the first thing that it can, by preference a cheap defender."""
    buildable, record = sim.buildable(city), sim.cities[city]
    first = buildable[: sim.tables.n_units] & sim.rules["unit_types"]["first_build"][: sim.tables.n_units]
    record["item"] = record["changed_from"] = first.argmax() if first.any() else buildable.argmax()


def _genus(sim: Simulation, item: int) -> int:
    building = item - sim.tables.n_units
    return 0 if building < 0 else 1 + int(sim.rules["buildings"][building]["wonder"])


def stock_after_change(sim: Simulation, city: int, item: int) -> int:
    """Return the shields that a city would keep. Changing among unit, building and wonder loses half."""
    record = sim.cities[city]
    kept = stock = record["before_change"]
    if _genus(sim, item) != _genus(sim, record["changed_from"]):
        kept = max(0, min(record["last_shield_surplus"], stock)) if record["last_built"] + 1 >= sim.turn else 0
    helped = record["caravan_shields"] if _genus(sim, item) == 2 else record["caravan_shields"] // 2
    return int(kept + (stock - kept) // 2 + record["kept_shields"] + helped)


def produce(sim: Simulation, city: int, item: int) -> None:
    """Set what a city builds."""
    record = sim.cities[city]
    record["shield_stock"], record["item"] = stock_after_change(sim, city, item), item


def cost(sim: Simulation, city: int, item: int) -> int:
    """Return the shields that an item costs a city."""
    if (building := item - sim.tables.n_units) < 0:
        listed, markup = (
            sim.ruleset.units[item].build_cost,
            sim.effect(Effect.UNIT_BUILD_COST_PCT, sim.in_city(city, item)),
        )
    else:
        listed = sim.ruleset.buildings[building].build_cost
        markup = sim.effect(Effect.BUILDING_BUILD_COST_PCT, sim.in_city(city, subject=building))
    return max(1, listed * (100 + markup) // 100 * sim.setup.shieldbox // 100)


def costs(sim: Simulation, cities: Rows) -> Rows:
    """Return the shields that the item of each of some cities costs it."""
    items = sim.cities["item"][cities]
    if sim.tables.has(Effect.UNIT_BUILD_COST_PCT) or sim.tables.has(Effect.BUILDING_BUILD_COST_PCT):
        return rows([cost(sim, city, item) for city, item in zip(cities, items, strict=True)])
    return rows(sim.tables.item_costs[items])


def pop_cost(sim: Simulation, city: int, unit_type: int) -> int:
    """Return the citizens that a unit costs a city."""
    listed = sim.ruleset.units[unit_type].pop_cost
    return listed and max(0, listed - sim.effect(Effect.POPCOST_FREE, sim.in_city(city, unit_type)))


def lacks_shields(sim: Simulation, city: int) -> bool:
    """Tell whether a city's shield box has room. A full one takes nothing from a caravan or a disbanded unit."""
    return bool(sim.cities[city]["shield_stock"] < cost(sim, city, sim.cities[city]["item"]))


def buy_cost(sim: Simulation, city: int) -> int:
    """Return the gold that would complete a city's item; 0 if there is nothing to buy."""
    record = sim.cities[city]
    item, stock = int(record["item"]), int(record["shield_stock"])
    missing, building = max(0, cost(sim, city, item) - stock), item - sim.tables.n_units
    if building < 0:
        gold, markup = 2 * missing + missing**2 // 20, sim.effect(Effect.UNIT_BUY_COST_PCT, sim.in_city(city, item))
    else:
        gold = 2 * missing * (not sim.rules["buildings"][building]["coinage"])
        markup = sim.effect(Effect.BUILDING_BUY_COST_PCT, sim.in_city(city, subject=building))
    return gold * (2 if stock == 0 else 1) * (100 + markup) // 100


def can_buy(sim: Simulation, city: int) -> bool:
    record = sim.cities[city]
    rioting = record["item"] < sim.tables.n_units and record["disorder_turns"] > 0
    if record["founded"] == sim.turn or record["did_buy"] or rioting:
        return False
    return bool(0 < buy_cost(sim, city) <= sim.players[record["owner"]]["gold"])


def buy(sim: Simulation, city: int) -> None:
    """Pay for the missing shields. The item is finished when the turn ends."""
    record = sim.cities[city]
    sim.players[record["owner"]]["gold"] -= buy_cost(sim, city)
    missing = cost(sim, city, record["item"]) - record["shield_stock"]
    record["kept_shields"] += missing
    record["shield_stock"] += missing
    record["did_buy"] = True


def area(sim: Simulation, city: int) -> Rows:
    """Return the tiles of a city's radius, without its centre."""
    return sim.near(sim.cities[city]["tile"], sim.cities[city]["radius_sq"])[1:]


def worked_tiles(sim: Simulation, city: int) -> Rows:
    tiles = area(sim, city)
    return tiles[sim.tiles["worked_by"][tiles] == city]


def free_tiles(sim: Simulation, city: int) -> list[int]:
    """Return the tiles that a city could work and does not."""
    tiles = area(sim, city)
    return [tile for tile in tiles[sim.tiles["worked_by"][tiles] == NOBODY].tolist() if can_work(sim.world, city, tile)]


def favour(sim: Simulation, city: int, choice: int) -> None:
    """Hand a city's citizens to a governor who favours one output."""
    sim.cities[city]["weights"], sim.cities[city]["governed"] = FAVOURED_WEIGHTS[choice], True
    sim.refresh(city, rearrange=True)


def work(sim: Simulation, city: int, tile: int) -> None:
    """Send a specialist to work a tile."""
    specialists = sim.cities[city]["specialists"]
    specialists[np.flatnonzero(specialists)[0]] -= 1
    sim.tiles[tile]["worked_by"] = city
    _take_over(sim, city)


def rest(sim: Simulation, city: int, tile: int) -> None:
    """Make the worker of a tile a specialist of the default kind."""
    sim.tiles[tile]["worked_by"] = NOBODY
    sim.cities[city]["specialists"][sim.tables.default_specialist] += 1
    _take_over(sim, city)


def employ(sim: Simulation, city: int, specialist: int) -> None:
    """Make another kind of specialist, or else the worker of the poorest tile, this kind."""
    specialists = sim.cities[city]["specialists"]
    if others := [kind for kind in np.flatnonzero(specialists) if kind != specialist]:
        specialists[others[0]] -= 1
    else:
        tiles = worked_tiles(sim, city)
        sim.tiles[tiles[(sim.tiles["output"][tiles] @ (3, 2, 1, 1, 1, 1)).argmin()]]["worked_by"] = NOBODY
    specialists[specialist] += 1
    _take_over(sim, city)


def _take_over(sim: Simulation, city: int) -> None:
    sim.cities[city]["governed"] = False
    sim.refresh(city)


def _trade_rule(sim: Simulation, one: int, other: int) -> tuple[int, str]:
    ends = sim.cities[[one, other]]
    kind = "national" if ends["owner"][0] == ends["owner"][1] else "in"
    overseas = len(set(sim.tiles["continent"][ends["tile"]])) == 2
    rule = sim.ruleset.parameters.trade.get(kind + "ic" * overseas)
    return (rule.pct, rule.bonus) if rule else (0, "none")


def _trade_distance(sim: Simulation, one: int, other: int) -> int:
    moves = int(sim.distances(sim.cities[one]["tile"], sim.cities[other]["tile"])[0])
    share, side = sim.setup.tradeworldrelpct, max(sim.setup.xsize, sim.setup.ysize)
    return ((100 - share) * moves + share * (moves * 40 // side)) // 100


def route_value(sim: Simulation, one: int, other: int) -> int:
    """Return the trade that a route gives each of its cities."""
    sizes = int(sim.cities[one]["size"] + sim.cities[other]["size"])
    return (_trade_distance(sim, one, other) + sizes) * _trade_rule(sim, one, other)[0] // 100 // 12


def can_trade(sim: Simulation, one: int, other: int) -> bool:
    """Tell whether two cities are far enough apart for a route, have none between them, and have room for one."""
    if NOBODY in (one, other) or other in sim.cities[one]["partners"] or not _trade_rule(sim, one, other)[0]:
        return False
    for city in (one, other):
        room = min(MAX_ROUTES, sim.effect(Effect.MAX_TRADE_ROUTES, sim.in_city(city)))
        if np.count_nonzero(sim.cities[city]["partners"] != NOBODY) >= room:
            return False
    return bool(sim.distances(sim.cities[one]["tile"], sim.cities[other]["tile"])[0] >= sim.setup.trademindist)


def route_bonus(sim: Simulation, home: int, other: int) -> tuple[int, int]:
    """Return the gold and the bulbs that opening a trade route pays, once."""
    trade = int(sim.cities["surplus"][[home, other], TRADE].sum())
    at = sim.in_city(home)._replace(
        other=int(sim.cities[other]["owner"]), action=ACTIONS.index("establish trade route")
    )
    doublings = sim.effect(Effect.TRADE_REVENUE_BONUS, at) / 1000
    revenue = math.ceil((_trade_distance(sim, home, other) + 10) * trade // 24 * 2**doublings)
    paid_in = _trade_rule(sim, home, other)[1]
    return revenue * (paid_in in ("gold", "both")), revenue * (paid_in in ("science", "both"))


def open_route(sim: Simulation, home: int, other: int) -> None:
    """Open a trade route, and pay its bonus."""
    player, (gold, bulbs) = sim.players[sim.cities[home]["owner"]], route_bonus(sim, home, other)
    player["gold"] += gold
    player["bulbs"] += bulbs
    for city, partner in ((home, other), (other, home)):
        partners = sim.cities[city]["partners"]
        partners[partners.argmin()] = partner
    revalue_routes(sim, home)


def revalue_routes(sim: Simulation, city: int) -> None:
    """Work out a city's routes anew, at both ends. Those of a city that is gone are closed."""
    record = sim.cities[city]
    for route, partner in enumerate(record["partners"].tolist()):
        if partner != NOBODY:
            other = sim.cities[partner]
            back = other["partners"] == city
            value = route_value(sim, city, partner) * record["alive"]
            record["route_values"][route] = other["route_values"][back] = value
            if not record["alive"]:
                other["partners"][back] = NOBODY
            sim.refresh([city, partner] if record["alive"] else partner)


def resize(sim: Simulation, city: int, change: int) -> None:
    """Add or take away citizens, and place them anew. A city with none left is destroyed."""
    record = sim.cities[city]
    if record["size"] + change <= 0:
        destroy(sim, city)
        return
    record["size"] += change
    record["food_stock"] = min(record["food_stock"], sim.rules["granary"][record["size"]])
    revalue_routes(sim, city)
    sim.refresh(city, rearrange=True)
    sim.report(record["owner"], Happening.CITY_GREW if change > 0 else Happening.CITY_SHRANK, CITY, city)


def remove_unit(sim: Simulation, unit: int, lost: bool = False) -> None:
    """Remove a unit and whatever it carries at sea. `lost` says that its owner did not choose this."""
    record = sim.units[unit]
    home, there = record["home"], sim.tiles[record["tile"]]["city"]
    sim.drop_unit(unit)
    if lost:
        sim.players[record["owner"]]["units_lost"] += 1
        sim.report(record["owner"], Happening.UNIT_LOST, UNIT, unit)
    for cargo in sim.units_on(record["tile"]) if sim.type_of(unit)["capacity"] else ():
        if sim.units[cargo]["carrier"] == unit and sim.units[cargo]["alive"]:
            sim.units[cargo]["carrier"] = NOBODY
            if there == NOBODY:
                remove_unit(sim, cargo, lost=True)
    sim.refresh([city for city in {home, there} if city != NOBODY and sim.cities[city]["alive"]])


def give_up(sim: Simulation, city: int) -> None:
    """Take a city's units from its owner, except those in its other cities, which find a home there."""
    for unit in sim.supported_by(city):
        shelter = sim.tiles[sim.units[unit]["tile"]]["city"]
        if shelter not in (NOBODY, city):
            sim.rehome(unit, shelter)
        elif sim.units[unit]["alive"]:
            remove_unit(sim, unit, lost=True)
    sim.report(sim.cities[city]["owner"], Happening.CITY_LOST, CITY, city)


def destroy(sim: Simulation, city: int) -> None:
    """Remove a city, with its buildings, routes and units."""
    record = sim.cities[city]
    for building in np.flatnonzero(record["has"]).tolist():
        sim.set_building(city, building, stands=False)
    sim.drop_city(city)
    give_up(sim, city)
    revalue_routes(sim, city)
    restore_capital(sim, record["owner"])


def restore_capital(sim: Simulation, player: int) -> None:
    """Give a player that has lost a free small wonder, such as its palace, a new one in a random city."""
    cities = sim.cities_of(player)
    for building in sim.ruleset.parameters.init_buildings if len(cities) and sim.setup.savepalace else ():
        if sim.rules["buildings"][building]["replaced_when_lost"] and sim.players[player]["wonders"][building] < 0:
            sim.set_building(sim.rng.choice(cities), building)
    sim.review(player)


def shed_units(sim: Simulation, city: int, output: int) -> bool:
    """Disband one unit that costs a city this output, and return whether there was one."""
    costly = [unit for unit in sim.supported_by(city) if sim.units[unit]["upkeep"][output] > 0]
    if costly:
        remove_unit(sim, costly[0], lost=True)
    return bool(costly)


def complete(sim: Simulation, city: int) -> None:
    """Finish the item that a city has the shields for, if it still may build it."""
    record, buildable = sim.cities[city], sim.buildable(city)
    item, owner = int(record["item"]), int(record["owner"])
    while item < sim.tables.n_units and not buildable[item] and sim.ruleset.units[item].obsolete_by != NOBODY:
        record["item"] = item = sim.ruleset.units[item].obsolete_by
    price, building = cost(sim, city, item), item - sim.tables.n_units
    if not buildable[item]:
        _choose_default(sim, city)
    elif record["shield_stock"] < price or (building < 0 and record["size"] <= pop_cost(sim, city, item)):
        return
    else:
        record["shield_stock"] = record["before_change"] = record["shield_stock"] - price
        record["last_built"] = sim.turn
        if building < 0:
            _train(sim, city, item)
            _fill_further_slots(sim, city, item, price)
        elif (part := sim.rules["buildings"][building]["ship_part"]) != NOBODY:
            sim.players[owner]["ship_parts"][part] += 1
        else:
            _erect(sim, city, building)
    sim.report(owner, Happening.CITY_FINISHED, CITY, city)


def _train(sim: Simulation, city: int, unit_type: int) -> None:
    at, rule = sim.in_city(city, unit_type), sim.rules["unit_types"][unit_type]
    home = NOBODY if rule["homeless"] else city
    unit = sim.add_unit(at.player, unit_type, at.tile, home, sim.effect(Effect.VETERAN_BUILD, at))
    sim.players[at.player]["units_built"] += 1
    if citizens := pop_cost(sim, city, unit_type):
        resize(sim, city, -citizens)
    else:
        sim.refresh(city)
    sim.report(at.player, Happening.UNIT_BUILT, UNIT, unit)


def _fill_further_slots(sim: Simulation, city: int, unit_type: int, price: int) -> None:
    """Build more of a unit in the same turn, if a city has the shields and the slots."""
    record = sim.cities[city]
    if record["shield_stock"] >= price and not (
        pop_cost(sim, city, unit_type) or sim.rules["unit_types"][unit_type]["unique"]
    ):
        for _ in range(
            min(sim.effect(Effect.CITY_BUILD_SLOTS, sim.in_city(city)) - 1, record["shield_stock"] // price)
        ):
            record["shield_stock"] = record["before_change"] = record["shield_stock"] - price
            _train(sim, city, unit_type)


def _erect(sim: Simulation, city: int, building: int) -> None:
    at, is_wonder = sim.in_city(city), sim.rules["buildings"][building]["wonder"]
    if is_wonder and (old := sim.players[at.player]["wonders"][building]) != NOBODY:
        sim.set_building(old, building, stands=False)
    techs_before = sim.effect(Effect.GIVE_IMM_TECH, at)
    sim.set_building(city, building)
    if is_wonder:
        sim.review(at.player)
    sim.refresh(city)
    for _ in range(sim.effect(Effect.GIVE_IMM_TECH, at) - techs_before):
        research.grant(sim, at.player)
    changed_from = sim.cities[city]["item"]
    _choose_default(sim, city)
    sim.cities[city]["changed_from"] = changed_from


def grow(sim: Simulation, city: int, by_rapture: bool) -> None:
    """Turn a full granary, or a celebration, into a citizen, if the city has room."""
    record = sim.cities[city]
    if record["size"] >= record["size_limit"]:
        record["food_stock"] = min(record["food_stock"], record["granary"])
        return
    kept = sim.rules["granary"][record["size"] + 1] * (100 if by_rapture else record["growth_food"]) // 100
    record["food_stock"] = min(record["food_stock"], kept)
    resize(sim, city, 1)


def starve(sim: Simulation, city: int) -> None:
    """Lose a unit that eats, or else a citizen."""
    record = sim.cities[city]
    spared = shed_units(sim, city, FOOD)
    kept = max(0, min(sim.effect(Effect.SHRINK_FOOD, sim.in_city(city)), 100))
    record["food_stock"] = sim.rules["granary"][record["size"] - (not spared)] * kept // 100
    if not spared:
        resize(sim, city, -1)


def cover_shields(sim: Simulation, city: int) -> None:
    """Disband units until a city can pay their shields."""
    while sim.cities[city]["surplus"][SHIELD] < 0 and shed_units(sim, city, SHIELD):
        pass


def cover_debt(sim: Simulation, player: int) -> None:
    """Sell buildings that cost upkeep, at random, and then disband units, until the treasury is not in debt."""
    record, cities, buildings = sim.players[player], sim.cities_of(player), sim.rules["buildings"]
    for row, building in sim.rng.permutation(np.argwhere(sim.cities["has"][cities] & (buildings["upkeep"] > 0))):
        if record["gold"] < 0 and not buildings[building]["wonder"]:
            record["gold"] += buildings[building]["cost"] + buildings[building]["upkeep"]
            sim.set_building(cities[row], building, stands=False)
    units = sim.units_of(player)
    for unit in sim.rng.permutation(units[sim.units["upkeep"][units, GOLD] > 0]):
        if record["gold"] < 0 and sim.units[unit]["alive"]:
            record["gold"] += sim.units[unit]["upkeep"][GOLD]
            remove_unit(sim, unit, lost=True)
    record["gold"] = max(0, record["gold"])
