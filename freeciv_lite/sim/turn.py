"""The change of turn, in the server's order: cities build, celebrate, grow and pay; then units work and travel."""

import numpy as np

from freeciv_lite.domain.terms import CITY, Happening
from freeciv_lite.sim import barbarians, cities, fog, government, research, space, units
from freeciv_lite.sim.simulation import Rows, Simulation, about
from freeciv_lite.sim.state import FOOD, GOLD, NOBODY, SCIENCE, SHIELD, Effect
from freeciv_lite.sim.upkeep import claim_borders, renew_units

_THREAT_SQ = 8


def advance(sim: Simulation) -> None:
    """End the turn for all players, and begin the next."""
    for events in sim.events:
        events.clear()
    living = np.flatnonzero(sim.players["alive"]).tolist()
    barbarians.take_turn(sim)
    for player in sim.rng.permutation(living).tolist():
        _end_turn(sim, player)
    claim_borders(sim.world, sim.cities_of())
    sim.game["year"] += _years_a_turn(sim)
    space.land(sim)
    sim.game["turn"] += 1
    _renew_units(sim)
    for player in living:
        _begin_turn(sim, player)


def _years_a_turn(sim: Simulation) -> int:
    """Return the calendar's step. In a space race, it shortens as the techs of a spaceship are discovered."""
    years, slowing = sim.effect(Effect.TURN_YEARS, about(0)), sim.effect(Effect.SLOW_DOWN_TIMELINE, about(0))
    return min(years, (5, 2, 1)[min(slowing, 3) - 1]) if slowing > 0 and sim.rules["space_race"] else years


def _end_turn(sim: Simulation, player: int) -> None:
    record = sim.players[player]
    research.choose_if_idle(sim, player)
    record["got_tech"] = False
    research.copy_common_tech(sim, player)
    units.upgrade_for_free(sim, player)
    mine = sim.cities_of(player)
    was_happy = sim.cities["happy"][mine]
    sim.refresh(mine)
    _build(sim, player, mine)
    _celebrate(sim, mine, was_happy)
    _make_history(sim, player, mine)
    _feed(sim, mine, _sicken(sim, mine))
    mine = sim.cities_of(player)
    _collect_taxes(sim, player, mine)
    _keep_order(sim, player, mine)
    known = record["n_techs"]
    research.add_bulbs(sim, player, int(sim.cities["production"][mine, SCIENCE].sum()))
    if record["n_techs"] > known:
        _improve_centres(sim, mine)


def _build(sim: Simulation, player: int, mine: Rows) -> None:
    towns = sim.cities
    for city in mine[towns["surplus"][mine, SHIELD] < 0].tolist():
        cities.cover_shields(sim, city)
    surplus, items = towns["surplus"][mine, SHIELD], towns["item"][mine]
    stock = np.maximum(0, towns["shield_stock"][mine] + surplus)
    coining = (items >= sim.tables.n_units) & sim.rules["buildings"]["coinage"][items - sim.tables.n_units]
    sim.players[player]["gold"] += stock[coining].sum()
    stock[coining] = 0
    towns["shield_stock"][mine] = towns["before_change"][mine] = stock
    towns["last_shield_surplus"][mine], towns["changed_from"][mine] = surplus, items
    towns["kept_shields"][mine] = towns["caravan_shields"][mine] = towns["did_buy"][mine] = 0
    for city in mine[stock >= cities.costs(sim, mine)].tolist():
        cities.complete(sim, city)


def _celebrate(sim: Simulation, mine: Rows, happy_before: np.ndarray) -> None:
    towns = sim.cities
    happy = towns["happy"][mine] | happy_before
    towns["rapture"][mine] = (towns["rapture"][mine] + 1) * (happy & towns["was_happy"][mine])
    towns["was_happy"][mine] = happy


def _make_history(sim: Simulation, player: int, mine: Rows) -> None:
    record, interest = sim.players[player], sim.ruleset.parameters.history_interest_pml
    sim.cities["history"][mine] += sim.cities["history_gain"][mine]
    record["history"] += sim.effect(Effect.NATIONAL_HISTORY, about(player)) + record["history"] * interest // 1000
    record["culture"] = sim.culture(player)


def _sicken(sim: Simulation, mine: Rows) -> np.ndarray:
    """Strike large cities with plague, where the ruleset has it, and return which were struck."""
    parameters, struck = sim.ruleset.parameters, np.zeros(len(mine), bool)
    if parameters.illness_on:
        excess = (sim.cities["size"][mine] - max(1, parameters.illness_min_size)).clip(0)
        per_mille = (10 * parameters.illness_base_factor * (1 - np.exp(-excess / 10))).astype(int)
        struck = sim.rng.integers(1000, size=len(mine)) < per_mille * (100 - sim.cities["health"][mine]) // 100
    for city in mine[struck].tolist():
        cities.resize(sim, city, -1)
    return struck


def _feed(sim: Simulation, mine: Rows, plagued: np.ndarray) -> None:
    towns = sim.cities
    surplus, rapture = towns["surplus"][mine, FOOD], towns["rapture"][mine]
    towns["food_stock"][mine] = stock = towns["food_stock"][mine] + surplus
    enraptured = towns["rapture_grows"][mine] & (rapture > 0) & (surplus > 0) & (rapture % sim.setup.rapturedelay == 0)
    for row in np.flatnonzero(((stock >= towns["granary"][mine]) | enraptured) & ~plagued):
        cities.grow(sim, mine[row], enraptured[row])
    for city in mine[stock < 0].tolist():
        cities.starve(sim, city)


def _collect_taxes(sim: Simulation, player: int, mine: Rows) -> None:
    towns, record = sim.cities, sim.players[player]
    upkeep = towns["building_upkeep"][mine] + towns["unit_gold"][mine]
    record["gold"] += (towns["production"][mine, GOLD] - upkeep).sum()
    if record["gold"] < 0:
        cities.cover_debt(sim, player)


def _keep_order(sim: Simulation, player: int, mine: Rows) -> None:
    """Count the turns of disorder. Under some governments, too many bring a revolution."""
    towns = sim.cities
    towns["disorder_turns"][mine] = turns = (towns["disorder_turns"][mine] + 1) * towns["disorder"][mine]
    for city in mine[turns > 0].tolist():
        if towns[city]["disorder_turns"] == 1:
            sim.report(player, Happening.DISORDER_BEGAN, CITY, city)
        elif 0 < sim.effect(Effect.REVOLUTION_UNHAPPINESS, sim.in_city(city)) < towns[city]["disorder_turns"]:
            government.revolt(sim, player, sim.players[player]["government"])


def _improve_centres(sim: Simulation, mine: Rows) -> None:
    """Give city centres the free extras that a new tech allows."""
    if len(mine):
        jobs, tiles = sim.rules["jobs"], sim.cities["tile"][mine]
        player, worker = sim.cities[mine[0]]["owner"], int(sim.rules["unit_types"]["worker"].argmax())
        for extra in np.flatnonzero(jobs["on_centre"]).tolist():
            for city in mine[sim.job_times(player, worker, extra, tiles) > 0]:
                cities.improve_centre(sim, city)


def _renew_units(sim: Simulation) -> None:
    everyone = sim.units_of()
    renew_units(sim.world, everyone)
    field = sim.units
    frail = (field["fuel"][everyone] > 0) | (field["hp"][everyone] <= 0)
    for unit in everyone[frail | field["finished"][everyone]].tolist():
        if not field[unit]["alive"]:
            continue
        if field[unit]["hp"] <= 0:
            cities.remove_unit(sim, unit, lost=True)
        elif field[unit]["finished"]:
            units.finish_job(sim, unit)
        elif field[unit]["fuel"]:
            units.burn_fuel(sim, unit)
    fog.remember(sim)
    sim.renew_sight()
    travelling = field["alive"][everyone] & ((field["goal"][everyone] != NOBODY) | field["exploring"][everyone])
    for unit in sim.rng.permutation(everyone[travelling]).tolist():
        units.travel(sim, unit)


def _begin_turn(sim: Simulation, player: int) -> None:
    government.continue_revolution(sim, player)
    record, mine = sim.players[player], sim.cities_of(player)
    record["alive"] = len(mine) > 0 or len(sim.units_of(player)) > 0
    if not record["alive"]:
        sim.forget_lost_techs()
    if sim.effect(Effect.REVEAL_CITIES, about(player)) > 0:
        sim.cities["known"][everywhere := sim.cities_of()] |= 1 << player
        sim.tiles["known"][sim.cities["tile"][everywhere]] |= 1 << player
    if sim.effect(Effect.REVEAL_MAP, about(player)) > 0:
        sim.tiles["known"] |= 1 << player
    governed = sim.cities["governed"][mine]
    sim.refresh(mine[governed], rearrange=True)
    sim.refresh(mine[~governed])
    sound_alarms(sim, player, mine)


def sound_alarms(sim: Simulation, player: int, mine: Rows) -> None:
    """Tell each city near which an armed enemy has newly come into sight."""
    near = sim.around[sim.units["tile"][sim.attackers_in_sight(player)], : sim.rules["within"][_THREAT_SQ]]
    alarmed = np.zeros(len(sim.tiles) + 1, bool)
    alarmed[near] = True
    threatened = alarmed[sim.cities["tile"][mine]]
    for city in mine[threatened & ~sim.cities["threatened"][mine]]:
        sim.report(player, Happening.ENEMY_APPROACHED, CITY, city)
    sim.cities["threatened"][mine] = threatened
