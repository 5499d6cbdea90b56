"""For each verb, which orders an actor may be given and what they do. Options and legality share this one table."""

from collections.abc import Callable, Iterable
from itertools import permutations
from typing import NamedTuple

import numpy as np

from freeciv_lite.domain.actions import Verb
from freeciv_lite.domain.terms import CITY, PLAYER, UNIT
from freeciv_lite.sim import cities, government, research, space, units, war
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import GOLD, NOBODY

NEAR_TILES = 40
"""How many of the nearest destinations are listed for a unit. It may be sent to any that it can reach."""

Choice = tuple[int, int]  # the id of an order's argument, and its target tile; either may be NOBODY
_PLAIN = [(NOBODY, NOBODY)]


class Rule(NamedTuple):
    """One verb. Both functions take the simulation and the actor's row."""

    actor: str
    choices: Callable[[Simulation, int], Iterable[Choice]]
    carry_out: Callable[[Simulation, int, int, int], object]  # then the choice


def _by_id(actor: str, ids: Callable[[Simulation, int], Iterable[int]], do: Callable[..., object]) -> Rule:
    """Return the rule of a verb that names something in the ruleset."""
    return Rule(
        actor, lambda sim, row: [(each, NOBODY) for each in ids(sim, row)], lambda sim, row, id, _: do(sim, row, id)
    )


def _by_tile(actor: str, tiles: Callable[[Simulation, int], Iterable[int]], do: Callable[..., object]) -> Rule:
    """Return the rule of a verb that is aimed at a tile."""
    return Rule(
        actor, lambda sim, row: [(NOBODY, each) for each in tiles(sim, row)], lambda sim, row, _, t: do(sim, row, t)
    )


def _plain(actor: str, can: Callable[[Simulation, int], bool], do: Callable[[Simulation, int], object]) -> Rule:
    """Return the rule of a verb that stands alone."""
    return Rule(actor, lambda sim, row: _PLAIN if can(sim, row) else (), lambda sim, row, *_: do(sim, row))


def _on_the_spot(can: Callable[[Simulation, int], bool], do: Callable[[Simulation, int], object]) -> Rule:
    """Return the rule of a verb whose target is the unit's own tile."""
    return _by_tile(
        UNIT, lambda sim, unit: [sim.units[unit]["tile"]] if can(sim, unit) else (), lambda sim, unit, _: do(sim, unit)
    )


def _shifts(sim: Simulation, player: int) -> list[int]:
    pairs = permutations(range(3), 2)
    return [
        3 * giver + taker for giver, taker in pairs if government.can_shift(sim, player, GOLD + giver, GOLD + taker)
    ]


def _shift(sim: Simulation, player: int, choice: int) -> None:
    government.shift(sim, player, GOLD + choice // 3, GOLD + choice % 3)


def _trainable(sim: Simulation, city: int) -> list[int]:
    if sim.cities[city]["did_buy"]:
        return []
    able = sim.buildable(city)[: sim.tables.n_units]
    if (unique := sim.rules["unit_types"]["unique"][: len(able)]).any():
        owned = sim.units["type"][sim.units_of(sim.cities[city]["owner"])]
        able[owned[unique[owned]]] = False
    return list(np.flatnonzero(able).tolist())


def _erectable(sim: Simulation, city: int) -> list[int]:
    return [] if sim.cities[city]["did_buy"] else np.flatnonzero(sim.buildable(city)[sim.tables.n_units :]).tolist()


def _erect(sim: Simulation, city: int, building: int) -> None:
    cities.produce(sim, city, sim.tables.n_units + building)


def _tiles_to_work(sim: Simulation, city: int) -> list[int]:
    return cities.free_tiles(sim, city) if sim.cities[city]["n_specialists"] else []


def _professions(sim: Simulation, city: int) -> list[int]:
    record, at = sim.cities[city], sim.in_city(city)
    reqs = sim.rules["specialists"][: len(sim.ruleset.specialists)].tolist()
    return [
        each for each, span in enumerate(reqs) if record["specialists"][each] < record["size"] and sim.holds(span, at)
    ]


def _destinations(sim: Simulation, unit: int) -> list[int]:
    return list(sim.reachable(unit, NEAR_TILES + 1)[0][1:].tolist())


def _jobs(sim: Simulation, unit: int) -> list[Choice]:
    return [(extra, sim.units[unit]["tile"]) for extra in units.jobs(sim, unit)]


RULES = {
    Verb.RESEARCH: _by_id(PLAYER, research.available, research.choose),
    Verb.ADOPT: _by_id(PLAYER, government.available, government.revolt),
    Verb.SHIFT: _by_id(PLAYER, _shifts, _shift),
    Verb.DECLARE_WAR: _by_tile(
        PLAYER, lambda sim, me: [NOBODY] * government.can_declare_war(sim, me), government.declare_war
    ),
    Verb.MAKE_PEACE: _plain(PLAYER, government.can_offer_peace, government.offer_peace),
    Verb.LAUNCH: _plain(PLAYER, space.can_launch, space.launch),
    Verb.BUILD_UNIT: _by_id(CITY, _trainable, cities.produce),
    Verb.BUILD: _by_id(CITY, _erectable, _erect),
    Verb.BUY: _plain(CITY, cities.can_buy, cities.buy),
    Verb.FAVOUR: _by_id(CITY, lambda sim, city: range(len(cities.FAVOURED_WEIGHTS)), cities.favour),
    Verb.WORK: _by_tile(CITY, _tiles_to_work, cities.work),
    Verb.REST: _by_tile(CITY, cities.worked_tiles, cities.rest),
    Verb.EMPLOY: _by_id(CITY, _professions, cities.employ),
    Verb.GO_TO: _by_tile(UNIT, _destinations, units.go),
    Verb.EXPLORE: _plain(UNIT, units.can_explore, units.explore),
    Verb.SAIL: _plain(UNIT, units.can_sail, units.explore),
    Verb.UPGRADE: _plain(UNIT, units.can_upgrade, units.upgrade),
    Verb.FOUND_CITY: _on_the_spot(units.can_found, units.found_city),
    Verb.MAKE: Rule(UNIT, _jobs, lambda sim, unit, extra, _: units.make(sim, unit, extra)),
    Verb.JOIN_CITY: _on_the_spot(units.can_join, units.join_city),
    Verb.TRADE: _on_the_spot(units.can_trade, units.trade),
    Verb.HELP_BUILD: _on_the_spot(units.can_help, units.help_build),
    Verb.ATTACK: _by_tile(UNIT, war.targets, war.attack),
    Verb.CONQUER: _by_tile(UNIT, war.prizes, war.conquer),
    Verb.FORTIFY: _plain(UNIT, units.can_fortify, units.fortify),
    Verb.DISBAND: _plain(UNIT, units.can_disband, units.disband),
}


def allows(sim: Simulation, verb: Verb, row: int, choice: Choice) -> bool:
    """Tell whether an actor that can act at all may be given this order."""
    if verb is Verb.GO_TO:
        return units.can_reach(sim, row, choice[1])
    if verb is Verb.DECLARE_WAR and 0 <= choice[1] < len(sim.tiles):
        return government.can_declare_war(sim, row) and bool(government.wronged(sim, row, choice[1]))
    if verb is Verb.MAKE:
        return choice[1] == sim.units[row]["tile"] and units.can_make(sim, row, choice[0])
    return choice in RULES[verb].choices(sim, row)
