"""What tiles yield, which jobs can be done on them, and what cities can build."""

from typing import Any

from freeciv_lite.sim.compiling import inner, kernel
from freeciv_lite.sim.effects import effect, holds, is_native, is_obsolete, output_effect, scope
from freeciv_lite.sim.state import FOOD, MAX_SHIP_PARTS, N_TILE_OUTPUTS, NOBODY, SHIELD, Effect, Scope, World


@inner
def percent(amount: int, share: int) -> int:
    """Return a percentage of an amount, rounded towards zero as the server does."""
    return int(amount * share / 100)


@inner
def _with_roads(rules: Any, tile: Any, output: int, amount: int) -> int:
    increment, bonus = 0, 0
    for i in range(rules.n_roads):
        if tile.extras[rules.roads[i]]:
            road = rules.jobs[rules.roads[i]]
            amount += road.road_constant[output]
            increment += road.road_increment[output]
            bonus += road.road_bonus[output]
    amount += percent(increment, rules.terrains[tile.terrain].road_pct[output])
    return amount + percent(amount, bonus)


@inner
def rate_tile(w: World, player: int, c: int, t: int, outputs: Any) -> None:
    """Fill `outputs`, from food on, with what a tile yields for a city of a player, or for no city in particular."""
    rules, tile, at = w.rules, w.tiles[t], scope(player, c, t, NOBODY, NOBODY)
    terrain = rules.terrains[tile.terrain]
    celebrating = c != NOBODY and w.cities[c].was_happy and w.cities[c].size >= rules.celebrate_size
    for output in range(len(outputs)):
        amount = least = 0
        if output < N_TILE_OUTPUTS:
            amount = terrain.output[output] + rules.jobs[tile.resource].output[output] * (tile.resource != NOBODY)
            if (output == FOOD) & (terrain.irrigation_food != 0):
                amount += percent(terrain.irrigation_food, effect(w, Effect.IRRIGATION_PCT, at))
            if (output == SHIELD) & (terrain.mining_shield != 0):
                amount += percent(terrain.mining_shield, effect(w, Effect.MINING_PCT, at))
            amount = _with_roads(rules, tile, output, amount)
            least = rules.centre_minimum[output] * (tile.city != NOBODY)
        amount += output_effect(w, Effect.OUTPUT_ADD_TILE, output, at)
        if amount > 0:
            if amount >= rules.granularity:
                amount += output_effect(w, Effect.OUTPUT_INC_TILE, output, at)
                if celebrating:
                    amount += output_effect(w, Effect.OUTPUT_INC_TILE_CELEBRATE, output, at)
            amount += percent(amount, output_effect(w, Effect.OUTPUT_PER_TILE, output, at))
            spared = celebrating & rules.penalty_spares_celebration
            if not spared and 0 < output_effect(w, Effect.OUTPUT_PENALTY_TILE, output, at) < amount:
                amount = max(0, amount - rules.granularity)
            amount -= percent(amount, output_effect(w, Effect.OUTPUT_TILE_PUNISH_PCT, output, at))
        outputs[output] = max(amount, least)


@kernel
def rate_tiles(w: World, player: int, tiles: Any, outputs: Any) -> None:
    """Fill a row of `outputs` for each tile, as the player's city that works it, if any, would have it."""
    for i in range(len(tiles)):
        c = w.tiles[tiles[i]].worked_by
        rate_tile(w, player, c if c != NOBODY and w.cities[c].owner == player else NOBODY, tiles[i], outputs[i])


@kernel
def time_job(w: World, u: int, job: int) -> int:
    """Return the work that a job takes where a unit stands, or 0 if the unit cannot do it there."""
    rules, rule, unit = w.rules, w.rules.jobs[job], w.units[u]
    tile = w.tiles[unit.tile]
    time = rules.terrains[tile.terrain].job_time[job]
    possible = time > 0 and (tile.city == NOBODY if job == rules.n_extras else not tile.extras[job])
    for other in range(rules.n_extras * (possible & rule.needs_bridge & ~w.players[unit.owner].bridges)):
        possible &= ~(tile.extras[other] & rule.bridged_over[other])
    at = Scope(unit.owner, tile.city, unit.tile, unit.type, u, NOBODY, tile.owner, NOBODY)
    return (
        time if possible and holds(w, rule.reqs.start, rule.reqs.stop, at) and effect(w, rule.enabled_by, at) > 0 else 0
    )


@kernel
def complete_job(w: World, job: int, t: int) -> None:
    """Put an extra on a tile, in place of those that it conflicts with; or cultivate the tile."""
    rules, tile = w.rules, w.tiles[t]
    if job == rules.n_extras:
        tile.terrain = rules.terrains[tile.terrain].cultivated
    for other in range(rules.n_extras):
        stays = (
            rules.terrains[tile.terrain].keeps[other] if job == rules.n_extras else ~rules.jobs[job].conflicts[other]
        )
        tile.extras[other] = (other == job) | (tile.extras[other] & stays)
    if tile.resource != NOBODY and not tile.extras[tile.resource]:
        tile.resource = NOBODY


@kernel
def time_jobs(w: World, player: int, unit_type: int, job: int, tiles: Any, times: Any) -> None:
    """Fill `times` with the work that a job would take a fresh unit on each tile. It takes the first unused row."""
    worker, rule = w.units[w.game.n_units], w.rules.unit_types[unit_type]
    worker.owner, worker.type, worker.hp, worker.moves = player, unit_type, rule.hp, rule.move_rate
    for i in range(len(tiles)):
        worker.tile = tiles[i]
        times[i] = time_job(w, w.game.n_units, job)


@inner
def _can_train(w: World, c: int, unit_type: int) -> bool:
    """Tell whether a city could build a type of unit, were it not obsolete."""
    rules, city, rule = w.rules, w.cities[c], w.rules.unit_types[unit_type]
    at = scope(city.owner, c, city.tile, unit_type, NOBODY)
    if rule.unbuildable or not holds(w, rule.reqs.start, rule.reqs.stop, at):
        return False
    fits = rules.classes[rule.unit_class].build_anywhere
    for k in range(1 + rules.n_adjacent):
        t = w.around[city.tile, k]
        fits = fits or (t != NOBODY and is_native(rules, unit_type, w.tiles[t]))
    return fits


@inner
def _needs_part(w: World, p: int, part: int) -> bool:
    """Tell whether a player can build a spaceship, and has one on the ground with room for a kind of part."""
    player, at = w.players[p], scope(p, NOBODY, NOBODY, NOBODY, NOBODY)
    has_room = w.rules.space_race and not player.launched and player.ship_parts[part] < MAX_SHIP_PARTS[part]
    return has_room and effect(w, Effect.ENABLE_SPACE, at) > 0


@kernel
def list_buildable(w: World, c: int, buildable: Any) -> None:
    """Flag each item, unit types and then buildings, that a city can build now."""
    rules, city = w.rules, w.cities[c]
    for unit_type in range(rules.n_unit_types):
        buildable[unit_type] = _can_train(w, c, unit_type)
    for unit_type in range(rules.n_unit_types):
        successor = rules.unit_types[unit_type].obsolete_by
        while buildable[unit_type] & (successor != NOBODY):
            buildable[unit_type] = not _can_train(w, c, successor)
            successor = rules.unit_types[successor].obsolete_by
    for building in range(rules.n_buildings):
        rule, at = rules.buildings[building], scope(city.owner, c, city.tile, NOBODY, building)
        wanted = not rule.special or (rule.ship_part != NOBODY and _needs_part(w, city.owner, rule.ship_part))
        buildable[rules.n_unit_types + building] = (
            wanted
            and not (city.has[building] | (rule.great_wonder & w.game.ever_built[building]))
            and holds(w, rule.reqs.start, rule.reqs.stop, at)
            and not is_obsolete(w, building, at)
        )
