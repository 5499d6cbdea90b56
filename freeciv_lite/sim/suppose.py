"""Kernels that make one change to the game, read off what the cities would then yield, and undo it."""

from typing import Any, NamedTuple

from freeciv_lite.domain.actions import CELEBRATION
from freeciv_lite.sim.compiling import inner, kernel
from freeciv_lite.sim.effects import effect, scope
from freeciv_lite.sim.refresh import refresh_cities
from freeciv_lite.sim.state import FOOD, GOLD, LUXURY, N_OUTPUTS, NOBODY, SCIENCE, SHIELD, TRADE, Effect, World
from freeciv_lite.sim.yields import complete_job, rate_tile, time_jobs

NOTHING, BUILDING, UNIT, WEIGHTS, CITIZENS, GOVERNMENT, RATES, SITE, EXTRA, GARRISON, CITIES = range(11)
"""The kinds of change. Each comes with the id of a thing in the ruleset, or a number, and a tile."""

SIZE, FOOD_SURPLUS, SHIELD_SURPLUS, BULBS, INCOME, RAPTURE = range(6)  # the last counts citizens that celebrating adds
N_FIGURES = 6
AS_GOVERNED, IF_FAVOURED, IN_THE_END = range(3)
"""How a celebration is looked at: this turn's citizen, with the governor as it is or else favouring it; or all the
citizens that one would add, with as much luxury as can be kept up."""

RATE_STEP = 10
MOST_LUXURY = 80  # the rest of the trade is taken to pay the upkeep
LONGEST_CELEBRATION = 8  # turns that are looked ahead
MOST_CITIES = 255  # that can be supposed at once, since an id also indexes the buildings
SHIFTS = 9  # added to the id of a shift, for each further step of it
_ROUNDED_OFF = 0.45  # of a city's corruption, on average
_NOT_BEGUN = 0.4  # of a citizen a turn: what a celebration is taken to add that has yet to begin
_SAVE, _RESTORE = range(2)


class Spare(NamedTuple):
    """Room for what is being changed, and tables that the changes refer to."""

    cities: Any  # two records
    tile: Any  # one record
    area: Any  # [k]: the outputs of a tile of a city's area, then who works it
    upkeep: Any  # [supported unit, output]
    one: Any  # [1]
    outputs: Any  # [3, output]: of a tile before and after a job; and room for the job's time
    base: Any  # [figure]
    weights: Any  # [choice, output]
    outlook: Any  # [1]: how a celebration is looked at


@inner
def _from_trade(city: Any, player: Any, output: int) -> float:
    """Return a city's gold or science without the rounding, which hides small gains and evens out as it changes."""
    gross = (city.base[TRADE] + city.route_trade) * city.bonus[TRADE] / 100
    lost = gross * city.waste_level[TRADE] / 100 * (1 - city.waste_cut[TRADE] / 100) - _ROUNDED_OFF
    share = (gross - max(0.0, min(lost, gross))) * player.rates[output] / 100
    return (city.base[output] + city.tithes * (output == GOLD) + share) * city.bonus[output] / 100 * (1 - city.disorder)


@inner
def _rejoices(city: Any) -> bool:
    return city.happy & city.rapture_grows & (city.surplus[FOOD] > 0) & (city.size < city.size_limit)


@inner
def _celebrate(w: World, spare: Spare, c: int) -> int:
    """Let a city favour a celebration and grow by it, and return by how much. The caller puts the city back."""
    city, player, is_far = w.cities[c], w.players[w.cities[c].owner], spare.outlook[0] == IN_THE_END
    gold, luxury, science = player.rates[GOLD], player.rates[LUXURY], player.rates[SCIENCE]
    if is_far:
        most = effect(w, Effect.MAX_RATES, scope(city.owner, NOBODY, NOBODY, NOBODY, NOBODY))
        player.rates[LUXURY], player.rates[SCIENCE] = min(most if most > 0 else 100, MOST_LUXURY), 0
        player.rates[GOLD], city.size = 100 - player.rates[LUXURY], max(city.size, w.rules.celebrate_size)
    city.governed, added = True, 0
    for output in range(N_OUTPUTS):
        city.weights[output] = spare.weights[CELEBRATION, output]
    while added < (LONGEST_CELEBRATION if is_far else 1):
        refresh_cities(w, spare.one, True)
        if not _rejoices(city):
            break
        city.size, added = city.size + 1, added + 1
    player.rates[GOLD], player.rates[LUXURY], player.rates[SCIENCE] = gold, luxury, science
    return added


@inner
def _add_figures(city: Any, player: Any, sign: int, figures: Any) -> None:
    figures[FOOD_SURPLUS] += sign * city.surplus[FOOD]
    figures[SHIELD_SURPLUS] += sign * city.surplus[SHIELD]
    figures[BULBS] += sign * _from_trade(city, player, SCIENCE)
    figures[INCOME] += sign * (_from_trade(city, player, GOLD) - city.building_upkeep - city.unit_gold)


@inner
def _keep(w: World, spare: Spare, c: int, restore: int) -> None:
    """Save, or put back, what refreshing a city changes outside its own record."""
    for k in range(len(spare.area)):
        t, kept = w.around[w.cities[c].tile, k], spare.area[k]
        if t != NOBODY:
            if restore:
                w.tiles[t].worked_by = kept[N_OUTPUTS]
            kept[N_OUTPUTS] = w.tiles[t].worked_by
            for output in range(N_OUTPUTS):
                if restore:
                    w.tiles[t].output[output] = kept[output]
                kept[output] = w.tiles[t].output[output]
    u, k = w.cities[c].first_supported, 0
    while u != NOBODY:
        for output in range(N_OUTPUTS):
            if restore:
                w.units[u].upkeep[output] = spare.upkeep[k, output]
            spare.upkeep[k, output] = w.units[u].upkeep[output]
        u, k = w.units[u].next_supported, k + 1


@inner
def _measure(w: World, spare: Spare, c: int, sign: int, figures: Any) -> None:
    """Add what a city would yield with its citizens placed anew, and leave it as it is."""
    city = w.cities[c]
    spare.cities[0], spare.one[0] = city, c
    _keep(w, spare, c, _SAVE)
    figures[SIZE] += sign * city.size
    refresh_cities(w, spare.one, True)
    _add_figures(city, w.players[city.owner], sign, figures)
    looks_ahead = city.rapture_grows & (spare.outlook[0] != AS_GOVERNED)
    # Most celebrations are short, and the first turn of one adds no citizen.
    share = 1.0 if city.was_happy | (spare.outlook[0] == IN_THE_END) else _NOT_BEGUN
    figures[RAPTURE] += sign * share * (_celebrate(w, spare, c) if looks_ahead else int(_rejoices(city)))
    _keep(w, spare, c, _RESTORE)
    w.cities[c] = spare.cities[0]


@inner
def _measure_with_unit(w: World, spare: Spare, c: int, unit_type: int, supported: int, sign: int, figures: Any) -> None:
    """Add what a city would yield with one more unit in it, which takes the first unused row."""
    city, ghost, tile = w.cities[c], w.units[w.game.n_units], w.tiles[w.cities[c].tile]
    ghost.owner, ghost.type, ghost.tile = city.owner, unit_type, city.tile
    ghost.next_here, ghost.next_supported = tile.first_unit, city.first_supported
    tile.first_unit = w.game.n_units
    if supported:
        city.first_supported = w.game.n_units
    _measure(w, spare, c, sign, figures)
    tile.first_unit, city.first_supported = ghost.next_here, ghost.next_supported
    ghost.next_here = ghost.next_supported = NOBODY


@inner
def _train(w: World, spare: Spare, c: int, unit_type: int, figures: Any) -> None:
    """Add a city's figures after a unit. One too small to give up citizens is compared with itself once it can."""
    city, rule, size = w.cities[c], w.rules.unit_types[unit_type], w.cities[c].size
    if size <= rule.pop_cost:
        _measure(w, spare, c, 1, figures)
        city.size = rule.pop_cost + 1
        _measure(w, spare, c, -1, figures)
    city.size -= rule.pop_cost
    _measure_with_unit(w, spare, c, unit_type, 1 - (rule.homeless | rule.founds), 1, figures)  # a founder is soon gone
    city.size = size


@kernel
def suppose(w: World, spare: Spare, c: int, cities: Any, kinds: Any, ids: Any, figures: Any) -> None:
    """Fill a row of `figures` with what each change to city `c`, or to its owner, would do to `cities`."""
    city, player = w.cities[c], w.players[w.cities[c].owner]
    for figure in range(N_FIGURES):
        spare.base[figure] = 0
    for each in cities:
        _measure(w, spare, each, -1, spare.base)
    for i in range(len(kinds)):
        kind, id, row = kinds[i], ids[i], figures[i]
        if kind == NOTHING:
            continue
        for figure in range(N_FIGURES):
            row[figure] = spare.base[figure]
        if kind == UNIT:
            _train(w, spare, c, id, row)
            continue
        spare.cities[1], government, site = city, player.government, player.wonders[id]
        player.n_cities += id * (kind == CITIES)
        giver, taker, step = GOLD + id // 3 % 3, GOLD + id % 3, RATE_STEP * (1 + id // SHIFTS) * (kind == RATES)
        player.rates[giver] -= step
        player.rates[taker] += step
        if kind == BUILDING:
            city.has[id] = True
            if w.rules.buildings[id].wonder:
                player.wonders[id] = c
        elif kind == GOVERNMENT:
            player.government = id
        for output in range(N_OUTPUTS * (kind == WEIGHTS)):
            city.weights[output] = spare.weights[id, output]
        city.size += id * (kind == CITIZENS)
        for each in cities:
            _measure(w, spare, each, 1, row)
        player.n_cities -= id * (kind == CITIES)
        player.rates[giver] += step
        player.rates[taker] -= step
        w.cities[c], player.government, player.wonders[id] = spare.cities[1], government, site


@inner
def _found(w: World, spare: Spare, p: int, t: int, size: int, figures: Any) -> None:
    """Add what a new city would yield, in the first unused row, and what a neighbour would lose with its tile."""
    c, tile, loser = w.game.n_cities, w.tiles[t], w.tiles[t].worked_by
    displaces = loser != NOBODY and w.cities[loser].owner == p
    if displaces:
        _measure(w, spare, loser, -1, figures)
    spare.cities[1], spare.tile[0] = w.cities[c], tile
    w.cities[c].owner, w.cities[c].tile, w.cities[c].size, tile.city, tile.worked_by = p, t, size, c, c
    for extra in range(w.rules.n_extras):
        job = w.rules.jobs[extra]
        if job.always_on_centre | (job.on_centre & (w.rules.terrains[tile.terrain].job_time[extra] > 0)):
            possible = _time(w, spare, p, NOBODY, extra, t) > 0
            tile.extras[extra] |= job.always_on_centre | possible
    player = w.players[p]
    centres, seat = player.n_centres, player.centres[0]
    if not player.had_city:  # the first city is the centre of government
        player.n_centres, player.centres[0] = 1, t
    player.n_cities += 1
    _measure(w, spare, c, 1, figures)
    player.n_cities, player.n_centres, player.centres[0] = player.n_cities - 1, centres, seat
    if displaces:
        _measure(w, spare, loser, 1, figures)
    w.cities[c], w.tiles[t] = spare.cities[1], spare.tile[0]


@inner
def _time(w: World, spare: Spare, p: int, unit_type: int, job: int, t: int) -> int:
    """Return the turns that a job takes a type of unit with one move, or any worker; 0 if it cannot be done."""
    while unit_type == NOBODY or not w.rules.unit_types[unit_type].worker:
        unit_type += 1
        if unit_type >= w.rules.n_unit_types:
            return 0
    spare.one[0] = t
    time_jobs(w, p, unit_type, job, spare.one, spare.outputs[2])
    return spare.outputs[2, 0]


@inner
def _user(w: World, p: int, t: int) -> int:
    """Return the player's city that works a tile or, if none does, the nearest that could; else NOBODY."""
    c = w.tiles[t].worked_by
    for k in range(w.rules.within[w.rules.city_radius_sq]):
        if (c == NOBODY) & (w.around[t, k] != NOBODY):
            c = w.tiles[w.around[t, k]].city
    if c == NOBODY or w.cities[c].owner != p:
        return NOBODY
    return c


@inner
def _do_job(w: World, spare: Spare, p: int, job: int, t: int) -> None:
    """Do a job on a tile, which `spare.tile` then holds as it was. Cultivating is followed by irrigating."""
    spare.tile[0] = w.tiles[t]
    complete_job(w, job, t)
    for extra in range(w.rules.n_extras * (job == w.rules.n_extras)):
        if w.rules.jobs[extra].irrigates and _time(w, spare, p, NOBODY, extra, t):
            complete_job(w, extra, t)
            break


@inner
def _is_richer(outputs: Any, others: Any) -> bool:
    """Tell whether a tile yields more than another: more food, or more in all."""
    more = outputs[SHIELD] + outputs[TRADE] - others[SHIELD] - others[TRADE]
    return (outputs[FOOD] > others[FOOD]) | (outputs[FOOD] - others[FOOD] + more > 0)


@inner
def _would_be_used(w: World, spare: Spare, c: int, job: int, t: int) -> bool:
    """Tell whether a job would make a tile richer than it is, and as rich as some tile that the city works."""
    rate_tile(w, w.cities[c].owner, c, t, spare.outputs[0])
    _do_job(w, spare, w.cities[c].owner, job, t)
    rate_tile(w, w.cities[c].owner, c, t, spare.outputs[1])
    w.tiles[t] = spare.tile[0]
    after, better = spare.outputs[1], False
    for k in range(w.rules.within[w.cities[c].radius_sq] * _is_richer(after, spare.outputs[0])):
        other = w.around[w.cities[c].tile, k]
        better |= (w.tiles[other].worked_by == c) & ~_is_richer(w.tiles[other].output, after) & ((k > 0) | (other == t))
    return better


@inner
def _improve(w: World, spare: Spare, c: int, extra: int, t: int, figures: Any) -> None:
    """Fill in what an extra on a tile would add to a city: the mean of that now and with its next citizen."""
    city, size = w.cities[c], w.cities[c].size
    for citizens in range(2):
        city.size = size + citizens * (size < city.size_limit)
        _measure(w, spare, c, -1, figures)
        _do_job(w, spare, city.owner, extra, t)
        _measure(w, spare, c, 1, figures)
        w.tiles[t] = spare.tile[0]
    city.size = size
    for figure in range(N_FIGURES):
        figures[figure] /= 2


@inner
def _garrison(w: World, spare: Spare, c: int, u: int, figures: Any) -> None:
    """Add what a city would yield with a unit in it, less what it would without."""
    tile, unit = w.tiles[w.cities[c].tile], w.units[u]
    first, before = tile.first_unit, tile.first_unit
    if first == u:
        tile.first_unit = unit.next_here
    while (before != NOBODY) and (w.units[before].next_here != u):
        before = w.units[before].next_here
    if before != NOBODY:
        w.units[before].next_here = unit.next_here
    _measure(w, spare, c, -1, figures)
    _measure_with_unit(w, spare, c, unit.type, 0, 1, figures)
    tile.first_unit = first
    if before != NOBODY:
        w.units[before].next_here = u


@kernel
def suppose_on_tiles(w: World, spare: Spare, p: int, u: int, kinds: Any, ids: Any, tiles: Any, figures: Any) -> None:
    """Fill a row of `figures` with what each job on a tile would do to a player's cities."""
    for i in range(len(kinds)):
        t = tiles[i]
        c = _user(w, p, t)
        if kinds[i] == SITE:
            _found(w, spare, p, t, ids[i], figures[i])
        elif (kinds[i] == EXTRA) & (c != NOBODY):
            _improve(w, spare, c, ids[i], t, figures[i])
        elif (kinds[i] == GARRISON) & (c != NOBODY) & (w.tiles[t].city == c):
            _garrison(w, spare, c, u, figures[i])


@kernel
def find_jobs(w: World, spare: Spare, p: int, unit_type: int, extras: Any, tiles: Any, found: Any) -> None:
    """Fill each extra's row of `found` with the places, in `tiles`, of the first where it would be of use."""
    for row in range(len(extras)):
        count = 0
        for place in range(len(tiles)):
            t = tiles[place]
            if count == found.shape[1] or not _time(w, spare, p, unit_type, extras[row], t):
                continue
            c = _user(w, p, t)
            if c != NOBODY and _would_be_used(w, spare, c, extras[row], t):
                found[row, count] = place
                count += 1
