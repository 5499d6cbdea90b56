"""Barbarians: where they rise, and the script by which they raid.

They are one more row of the players, which is never `alive`: so they win nothing, sign nothing and take no seat.
"""

import numpy as np

from freeciv_lite.sim import cities, huts, units, war
from freeciv_lite.sim.simulation import Simulation, about
from freeciv_lite.sim.state import NOBODY, Effect

RATES = {"DISABLED": 0, "HUTS_ONLY": 1, "NORMAL": 2, "FREQUENT": 3, "HORDES": 4}
_TILES_A_TRY = 2000
_NEAREST, _FARTHEST = 5, 8  # moves from a city at which a band can rise
_LIFESPAN = 5  # turns before a band that finds no city to raid can break up
_LEAST_ODDS = 0.25


def have_come(sim: Simulation) -> bool:
    return sim.barbarians != NOBODY and sim.turn >= sim.setup.onsetbarbs


def take_turn(sim: Simulation) -> None:
    """Let the bands raid, and new ones rise."""
    if not have_come(sim):
        return
    sim.tiles["known"] |= 1 << sim.barbarians
    sim.cities["known"] |= 1 << sim.barbarians
    for unit in sim.units_of(sim.barbarians).tolist():
        _raid(sim, unit)
    for _ in range(max(1, len(sim.tiles) // _TILES_A_TRY) * (RATES[sim.setup.barbarians.upper()] - 1)):
        _try_to_rise(sim)


def _prey(sim: Simulation, tile: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the players' cities, nearest first, and the moves to each."""
    towns = sim.cities_of()
    towns = towns[sim.cities["owner"][towns] != sim.barbarians]
    order = np.argsort(moves := sim.distances(tile, sim.cities["tile"][towns]), kind="stable")
    return towns[order], moves[order]


def _try_to_rise(sim: Simulation) -> None:
    """Draw a tile, and perhaps raise a band there: the likelier and larger, the more cities the nearest player has.

    A band that the server would put to sea in a boat is put on the nearest shore.
    """
    tile, terrains = int(sim.rng.integers(len(sim.tiles))), sim.rules["terrains"][sim.tiles["terrain"]]
    towns, moves = _prey(sim, tile)
    if terrains[tile]["no_barbarians"] or not len(towns) or not _NEAREST <= moves[0] <= _FARTHEST:
        return
    victim, rate = sim.cities[towns[0]]["owner"], RATES[sim.setup.barbarians.upper()]
    count = int(sim.players[victim]["n_cities"])
    if sim.rng.integers(30) >= count * (rate - 1) or not sim.chance(sim.effect(Effect.CIVIL_WAR_CHANCE, about(victim))):
        return
    near = sim.near(tile, 18)
    free = near[
        ~terrains["ocean"][near] & (sim.tiles["occupant"][near] == NOBODY) & (sim.tiles["city"][near] == NOBODY)
    ]
    if len(free):
        waves = 1 + sum(count >= size for size in (10, 32, 80))
        huts.raise_band(sim, free[0], int(sim.rng.integers(3)) + waves * rate)


def _raid(sim: Simulation, unit: int) -> None:
    """Have a unit take a city, attack, hold a city that it is alone in, or march on the nearest of its continent."""
    record = sim.units[unit]
    while record["alive"] and record["moves"] > 0:
        before, here = record["moves"], sim.tiles[record["tile"]]
        fights = [(war.duel(sim, unit, tile).odds, tile) for tile in war.targets(sim, unit)]
        if prizes := war.prizes(sim, unit):
            war.conquer(sim, unit, prizes[0])
        elif fights and max(fights)[0] >= _LEAST_ODDS:
            war.attack(sim, unit, max(fights)[1])
        elif not fights and not (here["city"] != NOBODY and len(sim.units_on(record["tile"])) == 1):
            _advance(sim, unit)
        if record["moves"] >= before:
            return


def _advance(sim: Simulation, unit: int) -> None:
    record = sim.units[unit]
    sites = sim.cities["tile"][_prey(sim, record["tile"])[0]]
    sites = sites[sim.tiles["continent"][sites] == sim.tiles[record["tile"]]["continent"]]
    if not len(sites):
        if sim.turn - record["born"] >= _LIFESPAN:
            cities.remove_unit(sim, unit)
        return
    reached = sim.reachable(unit, 200)[0]
    if (nearest := reached[sim.distances(sites[0], reached).argmin()]) != record["tile"]:
        units.go(sim, unit, nearest)
        units.stop(sim, unit)
