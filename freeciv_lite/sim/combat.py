"""The strengths and the odds of a fight, by the arithmetic of Freeciv's server."""

from functools import cache
from math import exp, lgamma, log
from typing import NamedTuple

from freeciv_lite.ruleset.formats import FREECIV21
from freeciv_lite.sim.simulation import Simulation, about
from freeciv_lite.sim.state import NOBODY, Effect

_POWER = 10
_KNOW_THE_ATTACKER = ("3.2", FREECIV21)  # the formats whose Attack_Bonus can ask about the unit and the action


class Duel(NamedTuple):
    """How a fight between two units stands before it begins."""

    defender: int
    attack: int
    defense: int
    attacker_firepower: int
    defender_firepower: int
    odds: float  # that the attacker kills the defender
    rounds: int  # the most that are fought; 0 if it goes on until one dies
    action: int  # the kind of attack: a position in ACTIONS


@cache
def win_chance(attack: int, defense: int, hits_to_win: int, hits_to_lose: int) -> float:
    """Return the chance of winning so many rounds before losing so many.

    >>> round(win_chance(10, 10, 10, 10), 3), round(win_chance(20, 10, 10, 10), 3)
    (0.5, 0.935)
    """
    if not (attack and defense):
        return float(attack > 0 and hits_to_lose > 0)
    hit, miss = log(attack / (attack + defense)), log(defense / (attack + defense))
    ways = (lgamma(hits_to_win + lost) - lgamma(hits_to_win) - lgamma(lost + 1) for lost in range(hits_to_lose))
    return sum(exp(way + hits_to_win * hit + lost * miss) for lost, way in enumerate(ways))


def hardest(sim: Simulation, attacker: int, defenders: list[int], action: int) -> Duel:
    """Return the fight with the best of some defenders of one tile, as if it went on to the death.

    Among those with the same odds that is the cheapest, and then the toughest.
    """
    record, ranked = sim.units[attacker], []
    attack = _attack_power(sim, attacker, sim.units[defenders[0]]["tile"], action)
    rounds = max(0, sim.effect(Effect.COMBAT_ROUNDS, sim.of_unit(attacker)))
    for defender in defenders:
        defense, (mine, theirs) = defense_power(sim, defender, record["type"]), _firepowers(sim, attacker, defender)
        to_win, to_lose = -int(-sim.units[defender]["hp"] // mine), -int(-record["hp"] // theirs)
        holds = int(100_000 * (1 - win_chance(attack, defense, to_win, to_lose)))
        odds = win_chance(attack, defense, to_win, min(to_lose, rounds - to_win + 1) if rounds else to_lose)
        merit = holds, -sim.type_of(defender)["cost"], defense * to_win * theirs
        ranked.append((merit, Duel(defender, attack, defense, mine, theirs, odds, rounds, action)))
    return max(ranked, key=lambda each: each[0])[1]


def is_native(sim: Simulation, unit: int, tile: int) -> bool:
    """Tell whether a unit could stand on a tile by its terrain or its extras."""
    unit_class, site = sim.rules["classes"][sim.type_of(unit)["unit_class"]], sim.tiles[tile]
    opening = site["extras"] & unit_class["extras"] & sim.rules["jobs"]["opens_tile"]
    return bool(unit_class["terrains"][site["terrain"]] or opening.any())


def is_reachable(sim: Simulation, attacker: int, defender: int) -> bool:
    """Tell whether a unit can be attacked by another. An aircraft can be by fighters, or on the ground."""
    unit_class = sim.type_of(defender)["unit_class"]
    if not sim.rules["classes"][unit_class]["unreachable"]:
        return True
    aimed_at = unit_class in sim.ruleset.units[sim.units[attacker]["type"]].targets
    return aimed_at or sim.effect(Effect.UNIT_REACHABLE, sim.of_unit(defender)) > 0


def _bonus(sim: Simulation, unit_type: int, against: int, kind: str) -> int:
    flags = sim.ruleset.units[against].flags
    return sum(b.value for b in sim.ruleset.units[unit_type].bonuses if b.kind == kind and b.flag in flags)


def _percent_bonus(sim: Simulation, unit_type: int, against: int, kind: str) -> int:
    """Return a bonus that can be given in whole multiples or in percent, as a percentage from 100 up."""
    return 100 + 100 * _bonus(sim, unit_type, against, kind) + _bonus(sim, unit_type, against, f"{kind}pct")


def _attack_power(sim: Simulation, unit: int, target: int, action: int) -> int:
    record, rule, single = sim.units[unit], sim.type_of(unit), sim.rules["single_move"]
    power = rule["attack"] * _POWER * rule["power"][record["veteran"]] // 100
    if sim.ruleset.parameters.tired_attack and 0 < record["moves"] < single:
        power = power * record["moves"] // single
    at = about(record["owner"], sim.tiles[target]["city"], target, record["type"])
    if sim.ruleset.format in _KNOW_THE_ATTACKER:
        at = at._replace(unit=int(unit), action=action)
    return max(0, int(power * (100 + sim.effect(Effect.ATTACK_BONUS, at)) // 100))


def _walls(sim: Simulation, defender: int, attacker_type: int) -> int:
    record = sim.units[defender]
    at = about(record["owner"], sim.tiles[record["tile"]]["city"], record["tile"], attacker_type)
    return sim.effect(Effect.DEFEND_BONUS, at)


def defense_power(sim: Simulation, unit: int, attacker_type: int) -> int:
    """Return a unit's defence after terrain, unit bonuses, walls, extras and fortification, in that order."""
    record, rule, jobs = sim.units[unit], sim.type_of(unit), sim.rules["jobs"]
    tile, unit_class = sim.tiles[record["tile"]], sim.rules["classes"][rule["unit_class"]]
    power = int(rule["defense"] * _POWER * rule["power"][record["veteran"]] // 100)
    if unit_class["terrain_defense"]:
        power = power * (100 + sim.rules["terrains"][tile["terrain"]]["defense_bonus"]) // 100
    if unit_class["non_native_def_pct"] != 100 and not is_native(sim, unit, record["tile"]):
        power = power * unit_class["non_native_def_pct"] // 100
    multiplier = _percent_bonus(sim, record["type"], attacker_type, "defensemultiplier")
    if tile["city"] != NOBODY and (scrambled := _bonus(sim, record["type"], attacker_type, "citydefensepct")):
        power = power * multiplier * (100 + scrambled) // 10_000  # a fighter that takes off leaves the walls behind
    else:
        power = power * multiplier // 100 * (100 + _walls(sim, unit, attacker_type)) // 100
    power = max(0, power) * 100 // max(1, _percent_bonus(sim, attacker_type, record["type"], "defensedivider"))
    # Bonuses of extras are added. NaturalDefense is meant to multiply, but servers ask for it before they read it.
    power += int(power * jobs["defense_bonus"][tile["extras"] & unit_class["extras"]].sum() / 100)
    return max(0, int(power * (100 + sim.effect(Effect.FORTIFY_DEFENSE_BONUS, sim.of_unit(unit))) // 100))


def _firepowers(sim: Simulation, attacker: int, defender: int) -> tuple[int, int]:
    mine, theirs, low = sim.type_of(attacker), sim.type_of(defender), sim.ruleset.parameters.low_firepower
    (my_type, their_type), (here, there) = (sim.units[field][[attacker, defender]] for field in ("type", "tile"))
    in_city, attacking, defending = sim.tiles[there]["city"] != NOBODY, int(mine["firepower"]), int(theirs["firepower"])
    if in_city and mine["city_buster"]:
        attacking *= 2
    if mine["bad_wall_attacker"] and _walls(sim, defender, my_type) > 0:
        attacking = min(attacking, low["badwallattacker"])
    if in_city and theirs["bad_city_defender"]:
        attacking, defending = 2 * attacking, min(defending, low["pearl_harbour"])
    if _bonus(sim, my_type, their_type, "lowfirepower"):
        defending = min(defending, low["combat_bonus"])
    if sim.rules["classes"][theirs["unit_class"]]["shelled_from_afar"] and not is_native(sim, attacker, there):
        can_answer = sim.tiles[here]["city"] != NOBODY or is_native(sim, defender, here)
        if not (can_answer and (sim.ruleset.format == FREECIV21 or is_native(sim, attacker, here))):
            return min(attacking, low["nonnat_bombard"]), min(defending, low["nonnat_bombard"])
    return attacking, defending
