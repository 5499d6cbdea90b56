"""Refreshing a city: gathering the effects on it and on its units, and finding work for its citizens."""

from typing import Any

from freeciv_lite.sim.citizens import choose_kinds, employ
from freeciv_lite.sim.compiling import inner, kernel
from freeciv_lite.sim.economy import tally
from freeciv_lite.sim.effects import effect, holds, is_obsolete, output_effect, scope
from freeciv_lite.sim.geometry import distance
from freeciv_lite.sim.state import (
    FOOD,
    GOLD,
    MAX_CENTRES,
    MAX_CITY_RADIUS_SQ,
    MAX_RADIUS_SQ,
    MAX_ROUTES,
    MAX_SIZE,
    N_OUTPUTS,
    NOBODY,
    SHIELD,
    Effect,
    Scope,
    World,
)
from freeciv_lite.sim.yields import rate_tile


@inner
def _gather_buildings(w: World, city: Any, at: Scope) -> None:
    city.building_upkeep = 0
    for building in range(w.rules.n_buildings):
        if city.has[building]:
            about_it = scope(at.player, at.city, at.tile, NOBODY, building)
            city.obsolete[building] = is_obsolete(w, building, about_it)
            upkeep = w.rules.buildings[building].upkeep
            if upkeep > 0 and upkeep > effect(w, Effect.UPKEEP_FREE, about_it):
                city.building_upkeep += upkeep


@inner
def _gather_growth(w: World, city: Any, at: Scope) -> None:
    radius_sq = max(0, min(w.rules.city_radius_sq + effect(w, Effect.CITY_RADIUS_SQ, at), MAX_CITY_RADIUS_SQ))
    for k in range(w.rules.within[radius_sq], w.rules.within[city.radius_sq]):  # tiles that a shrinking radius loses
        if w.tiles[w.around[city.tile, k]].worked_by == at.city and w.around[city.tile, k] != NOBODY:
            w.tiles[w.around[city.tile, k]].worked_by = NOBODY
    city.radius_sq = radius_sq
    city.vision_sq = max(0, min(effect(w, Effect.CITY_VISION_RADIUS_SQ, at), MAX_RADIUS_SQ))
    city.granary = w.rules.granary[city.size]
    unlimited = effect(w, Effect.SIZE_UNLIMIT, at) > 0
    city.size_limit = min(effect(w, Effect.SIZE_ADJ, at) + MAX_SIZE * unlimited, MAX_SIZE)
    city.growth_food = max(0, min(effect(w, Effect.GROWTH_FOOD, at), 100))
    city.rapture_grows = effect(w, Effect.RAPTURE_GROW, at) > 0
    city.history_gain = effect(w, Effect.HISTORY, at) + city.history * w.rules.history_interest // 1000
    city.performance = effect(w, Effect.PERFORMANCE, at)
    city.health = effect(w, Effect.HEALTH_PCT, at)


@inner
def _gather_moods(w: World, city: Any, at: Scope) -> None:
    nation = scope(city.owner, NOBODY, NOBODY, NOBODY, NOBODY)
    base, step = effect(w, Effect.EMPIRE_SIZE_BASE, nation), effect(w, Effect.EMPIRE_SIZE_STEP, nation)
    excess = w.players[city.owner].n_cities - base
    city.allowance = effect(w, Effect.CITY_UNHAPPY_SIZE, nation)
    if (base + step > 0) & (excess > 0):
        city.allowance -= 1 + ((excess - 1) // step if step else 0)
    city.make_content = effect(w, Effect.MAKE_CONTENT, at)
    city.force_content = effect(w, Effect.FORCE_CONTENT, at)
    city.make_happy = effect(w, Effect.MAKE_HAPPY, at)
    city.no_unhappy = effect(w, Effect.NO_UNHAPPY, at) > 0
    city.foreign_unrest = city.enemy_citizens * effect(w, Effect.ENEMY_CITIZEN_UNHAPPY_PCT, at) // 100
    city.tithes = (city.make_content + city.force_content) * (effect(w, Effect.HAPPINESS_TO_GOLD, at) > 0)
    city.garrison, u = 0, w.tiles[city.tile].first_unit
    while u != NOBODY:
        city.garrison += w.rules.unit_types[w.units[u].type].military
        u = w.units[u].next_here
    most = effect(w, Effect.MARTIAL_LAW_MAX, at)
    city.martial_law = (min(city.garrison, most) if most else city.garrison) * effect(w, Effect.MARTIAL_LAW_EACH, at)


@inner
def _gather_outputs(w: World, city: Any, at: Scope) -> None:
    rules, player = w.rules, w.players[city.owner]
    whole = scope(at.player, at.city, NOBODY, NOBODY, NOBODY)  # the server asks about no tile here
    of_bonus = at if rules.bonus_sees_centre else whole
    city.distance = NOBODY
    for i in range(player.n_centres):
        moves = distance(rules, city.tile, player.centres[i])
        city.distance = moves if i == 0 else min(moves, city.distance)
    for output in range(N_OUTPUTS):
        first = 100 + output_effect(w, Effect.OUTPUT_BONUS, output, of_bonus)
        city.bonus[output] = max(0, first * (100 + output_effect(w, Effect.OUTPUT_BONUS_2, output, of_bonus)) // 100)
        city.bonus_added[output] = output_effect(w, Effect.OUTPUT_BONUS_ABSOLUTE, output, whole)
        by_distance = output_effect(w, Effect.OUTPUT_WASTE_BY_DISTANCE, output, whole)
        by_share = output_effect(w, Effect.OUTPUT_WASTE_BY_REL_DISTANCE, output, whole)
        level = output_effect(w, Effect.OUTPUT_WASTE, output, whole)
        cut = output_effect(w, Effect.OUTPUT_WASTE_PCT, output, whole)
        if (by_distance > 0) | (by_share > 0):
            level += by_distance * city.distance // 100
            level += by_share * 50 * city.distance // 100 // max(rules.width, rules.height)
            if city.distance == NOBODY:
                level, cut = 100, 0
        city.waste_level[output], city.waste_cut[output] = max(level, 0), cut
        level = output_effect(w, Effect.SURPLUS_WASTE_PCT, output, whole)
        by_share = output_effect(w, Effect.SURPLUS_WASTE_PCT_BY_REL_DISTANCE, output, whole)
        if by_share > 0:
            level += by_share * 50 * city.distance // 100 // max(rules.width, rules.height)
        city.surplus_waste[output] = 100 if (by_share > 0) & (city.distance == NOBODY) else max(0, min(level, 100))
    city.route_trade, share = 0, 100 + effect(w, Effect.TRADEROUTE_PCT, at)
    for route in range(MAX_ROUTES):
        city.route_trade += city.route_values[route] * share // 100


@inner
def _is_away(w: World, unit: Any) -> bool:
    """Tell whether a unit is out of every city, beyond its borders, and in no fortress near one of its cities."""
    rules, tile, within = w.rules, w.tiles[unit.tile], NOBODY
    if (tile.city != NOBODY) | ((tile.owner == unit.owner) & rules.happy_borders):
        return False
    for i in range(rules.n_peaceful):
        extra = rules.peaceful[i]
        if tile.extras[extra] & rules.classes[rules.unit_types[unit.type].unit_class].extras[extra]:
            within = max(within, rules.jobs[extra].peaceful_within)
    for c in range(w.game.n_cities * (within != NOBODY)):
        if (
            w.cities[c].alive & (w.cities[c].owner == unit.owner)
            and distance(rules, w.cities[c].tile, unit.tile) <= within
        ):
            return False
    return True


@inner
def _gather_upkeep(w: World, city: Any, at: Scope) -> None:
    """Charge each supported unit its upkeep, the first ones less what is free, and count the unrest they cause."""
    for output in range(N_OUTPUTS):
        city.usage[output] = 0
        w.game.spare[output] = output_effect(w, Effect.UNIT_UPKEEP_FREE_PER_CITY, output, at)
    unrest, city.n_supported, u = 0, 0, city.first_supported
    while u != NOBODY:
        unit = w.units[u]
        rule = w.rules.unit_types[unit.type]
        nation = scope(city.owner, NOBODY, NOBODY, unit.type if w.rules.upkeep_by_unit_type else NOBODY, NOBODY)
        unpaid = rule.fanatic and effect(w, Effect.FANATICS, nation) > 0
        in_gold = (
            effect(w, Effect.SHIELD2GOLD_FACTOR, scope(city.owner, NOBODY, NOBODY, unit.type, NOBODY))
            if rule.shield_to_gold
            else 0
        )
        for output in range(N_OUTPUTS):
            cost = 0 if unpaid else rule.upkeep[output]
            if (in_gold > 0) & ((output == GOLD) | (output == SHIELD)):
                cost = (rule.upkeep[SHIELD] * in_gold + 99) // 100 * (output == GOLD)
            if cost:
                cost *= output_effect(w, Effect.UPKEEP_FACTOR, output, nation)
            free = max(0, min(cost, w.game.spare[output]))
            w.game.spare[output] -= free
            unit.upkeep[output] = cost - free
            city.usage[output] += cost - free
        if rule.happy_cost > 0 and (rule.field_unit or (rule.attack > 0 and _is_away(w, unit))):
            cost = rule.happy_cost * effect(w, Effect.UNHAPPY_FACTOR, nation)
            unrest += max(0, cost - effect(w, Effect.MAKE_CONTENT_MIL_PER, at))
        city.n_supported, u = city.n_supported + 1, unit.next_supported
    city.military_unrest = max(0, unrest - effect(w, Effect.MAKE_CONTENT_MIL, at))
    city.unit_gold = city.usage[GOLD]
    city.usage[GOLD] = city.building_upkeep + city.unit_gold * w.rules.city_pays_units
    city.usage[FOOD] += city.size * w.rules.food_cost


@kernel
def can_work(w: World, c: int, t: int) -> bool:
    """Tell whether a city may work a tile of its area, other than its centre."""
    tile, owner = w.tiles[t], w.cities[c].owner
    if (t == NOBODY) | (tile.known >> owner & 1 == 0) | ((tile.worked_by != NOBODY) & (tile.worked_by != c)):
        return False
    if (tile.owner != NOBODY) & (tile.owner != owner):
        return False
    if (tile.occupant != NOBODY) & (tile.occupant != owner) and not w.players[owner].peace >> tile.occupant & 1:
        u = tile.first_unit
        while u != NOBODY and w.rules.classes[w.rules.unit_types[w.units[u].type].unit_class].leaves_tile_free:
            u = w.units[u].next_here
        if u != NOBODY:
            return False
    return effect(w, Effect.TILE_WORKABLE, scope(owner, c, t, NOBODY, NOBODY)) > 0


@inner
def _kind_of(game: Any, tile: Any) -> Any:
    """Return the kind of work that a tile is, adding it if it is new."""
    for k in range(game.n_kinds):
        same = game.kinds[k].specialist == NOBODY
        for output in range(N_OUTPUTS):
            same &= game.kinds[k].output[output] == tile.output[output]
        if same:
            return game.kinds[k]
    kind = game.kinds[game.n_kinds]
    game.n_kinds += 1
    kind.specialist, kind.supply, kind.taken = NOBODY, 0, 0
    for output in range(N_OUTPUTS):
        kind.output[output] = tile.output[output]
    return kind


@inner
def _list_work(w: World, c: int, afresh: bool) -> int:
    """List the kinds of work open to a city and return how many citizens are at work: none, if `afresh`."""
    game, city, placed = w.game, w.cities[c], 0
    game.n_kinds = city.n_specialists = 0
    for output in range(N_OUTPUTS):
        city.base[output] = 0
    for specialist in range(w.rules.n_specialists):
        at, reqs = scope(city.owner, c, city.tile, NOBODY, specialist), w.rules.specialists[specialist]
        if afresh or not holds(w, reqs.start, reqs.stop, at):
            city.specialists[specialist] = 0
        if city.specialists[specialist] or (afresh and holds(w, reqs.start, reqs.stop, at)):
            kind = game.kinds[game.n_kinds]
            game.n_kinds += 1
            kind.specialist, kind.supply, kind.taken = specialist, MAX_SIZE, 0
            for output in range(N_OUTPUTS):
                kind.output[output] = output_effect(w, Effect.SPECIALIST_OUTPUT, output, at)
            employ(city, kind, city.specialists[specialist])
    for k in range(w.rules.within[city.radius_sq]):
        t = w.around[city.tile, k]
        tile = w.tiles[t]
        if t == NOBODY or not (afresh | (tile.worked_by == c)):
            continue
        workable = k == 0 or can_work(w, c, t)
        if (tile.worked_by == c) & (k > 0) & (afresh | ~workable):
            tile.worked_by = NOBODY
        if workable:
            rate_tile(w, city.owner, c, t, tile.output)
            if tile.worked_by == c:
                placed += k > 0
                for output in range(N_OUTPUTS):
                    city.base[output] += tile.output[output]
            else:
                _kind_of(game, tile).supply += 1
    return placed + city.n_specialists


@inner
def _take_up_work(w: World, c: int) -> None:
    """Send the citizens to the specialists' benches and the nearest tiles of the kinds chosen."""
    city = w.cities[c]
    for k in range(w.game.n_kinds):
        if w.game.kinds[k].specialist != NOBODY:
            city.specialists[w.game.kinds[k].specialist] = w.game.kinds[k].taken
    for k in range(1, w.rules.within[city.radius_sq]):
        t = w.around[city.tile, k]
        if can_work(w, c, t):
            kind = _kind_of(w.game, w.tiles[t])
            if kind.taken:
                kind.taken -= 1
                w.tiles[t].worked_by = c


@kernel
def refresh_cities(w: World, cities: Any, rearrange: bool) -> None:
    """Bring cities up to date. Citizens are placed anew on request, or when their places no longer fit."""
    for c in cities:
        city = w.cities[c]
        at, player = scope(city.owner, c, city.tile, NOBODY, NOBODY), w.players[city.owner]
        _gather_buildings(w, city, at)
        _gather_growth(w, city, at)
        _gather_moods(w, city, at)
        _gather_outputs(w, city, at)
        _gather_upkeep(w, city, at)
        if not (rearrange & city.governed):
            fits = _list_work(w, c, False) == city.size
            tally(w.rules, city, player)
            troubled = city.disorder | (city.surplus[FOOD] < 0) | (city.surplus[SHIELD] < 0)
            if fits and not (rearrange | (city.governed & troubled)):
                continue
        _list_work(w, c, True)
        choose_kinds(w.rules, w.game, city, player)
        _take_up_work(w, c)
        tally(w.rules, city, player)


@kernel
def review_player(w: World, p: int, cities: Any) -> None:
    """Note which buildings are obsolete for a player, and which of its cities are centres of government."""
    player = w.players[p]
    for building in range(w.rules.n_buildings):
        player.obsolete[building] = is_obsolete(w, building, scope(p, NOBODY, NOBODY, NOBODY, building))
    player.n_centres = 0
    for c in cities:
        at = scope(p, c, w.cities[c].tile, NOBODY, NOBODY)
        if player.n_centres < MAX_CENTRES and effect(w, Effect.GOV_CENTER, at) > 0:
            player.centres[player.n_centres] = w.cities[c].tile
            player.n_centres += 1
