"""Combat with Freeciv's odds, and the capture of cities."""

from functools import cache
from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np

from freeciv_lite.domain.terms import CITY, Happening
from freeciv_lite.sim import cities, movement, research, units
from freeciv_lite.sim.simulation import Simulation, about, rows
from freeciv_lite.sim.state import FORTIFIED, NOBODY, Effect
from freeciv_lite.sim.upkeep import claim_borders

_POWER = 10


class Duel(NamedTuple):
    """How a fight between two units stands before it begins."""

    defender: int
    attack: int
    defense: int
    attacker_firepower: int
    defender_firepower: int
    odds: float  # that the attacker wins


@cache
def win_chance(attack: int, defense: int, hits_to_win: int, hits_to_lose: int) -> float:
    """Return the chance of winning so many rounds before losing so many.

    >>> round(win_chance(10, 10, 10, 10), 3), round(win_chance(20, 10, 10, 10), 3)
    (0.5, 0.935)
    """
    if not (attack and defense):
        return float(not defense)
    hit, miss = log(attack / (attack + defense)), log(defense / (attack + defense))
    ways = (lgamma(hits_to_win + lost) - lgamma(hits_to_win) - lgamma(lost + 1) for lost in range(hits_to_lose))
    return sum(exp(way + hits_to_win * hit + lost * miss) for lost, way in enumerate(ways))


def _bonus(sim: Simulation, unit_type: int, against: int, kind: str) -> int:
    flags = sim.ruleset.units[against].flags
    return sum(b.value for b in sim.ruleset.units[unit_type].bonuses if b.kind == kind and b.flag in flags)


def _attack_power(sim: Simulation, unit: int) -> int:
    record, rule, single = sim.units[unit], sim.type_of(unit), sim.rules["single_move"]
    power = rule["attack"] * _POWER * rule["power"][record["veteran"]] // 100
    if sim.ruleset.parameters.tired_attack and 0 < record["moves"] < single:
        power = power * record["moves"] // single
    return int(power * (100 + sim.effect(Effect.ATTACK_BONUS, sim.of_unit(unit))) // 100)


def _defense_power(sim: Simulation, unit: int, attacker_type: int) -> int:
    """Return a unit's defence after terrain, unit bonuses, walls, extras and fortification, in that order."""
    record, rule = sim.units[unit], sim.type_of(unit)
    tile, unit_class = sim.tiles[record["tile"]], sim.rules["classes"][rule["unit_class"]]
    power = rule["defense"] * _POWER * rule["power"][record["veteran"]] // 100
    if unit_class["terrain_defense"]:
        power = power * (100 + sim.rules["terrains"][tile["terrain"]]["defense_bonus"]) // 100
    power *= 1 + _bonus(sim, record["type"], attacker_type, "defensemultiplier")
    walls = sim.effect(Effect.DEFEND_BONUS, about(record["owner"], tile["city"], record["tile"], attacker_type))
    power = max(0, power * (100 + walls) // 100) // (1 + _bonus(sim, attacker_type, record["type"], "defensedivider"))
    cover = np.flatnonzero(tile["extras"] & unit_class["extras"])
    power += power * sim.rules["jobs"]["defense_bonus"][cover].sum() // 100
    dug_in = rule["can_fortify"] and (tile["city"] != NOBODY or record["activity"] == FORTIFIED)
    return int(power * 3 // 2 if dug_in else power)


def _firepowers(sim: Simulation, attacker: int, defender: int) -> tuple[int, int]:
    mine, theirs = (sim.ruleset.units[sim.units[unit]["type"]] for unit in (attacker, defender))
    here, there = (sim.tiles[sim.units[unit]["tile"]] for unit in (attacker, defender))
    attacking, defending = max(1, mine.firepower), max(1, theirs.firepower)
    if there["city"] != NOBODY:
        attacking *= 2 if "citybuster" in mine.flags else 1
        if "badcitydefender" in theirs.flags:
            attacking, defending = 2 * attacking, 1
    if _bonus(sim, mine.id, theirs.id, "firepower1"):
        defending = 1
    terrains = sim.rules["classes"]["terrains"]
    if not terrains[theirs.unit_class, here["terrain"]] and not terrains[mine.unit_class, there["terrain"]]:
        return 1, 1
    return attacking, defending


def duel(sim: Simulation, attacker: int, tile: int) -> Duel:
    """Return the fight with the unit that would defend a tile best."""
    present = sim.units_on(tile)
    return _hardest(sim, attacker, [unit for unit in present if sim.units[unit]["carrier"] == NOBODY] or present)


def foreseen_duel(sim: Simulation, attacker: int, tile: int) -> Duel:
    """Return the fight as the attacker can foresee it. A city hides its units: one like my own best is supposed."""
    if (city := sim.tiles["city"][tile]) == NOBODY:
        return duel(sim, attacker, tile)
    types, mine = sim.rules["unit_types"], sim.units["type"][sim.units_of(sim.units[attacker]["owner"])]
    supposed = sim.stand_in(sim.cities["owner"][city], mine[types["defense"][mine].argmax()], tile)
    return _hardest(sim, attacker, [supposed])


def _hardest(sim: Simulation, attacker: int, defenders: list[int]) -> Duel:
    attack, record, duels = _attack_power(sim, attacker), sim.units[attacker], []
    for defender in defenders:
        defense, (mine, theirs) = _defense_power(sim, defender, record["type"]), _firepowers(sim, attacker, defender)
        odds = win_chance(attack, defense, -int(-sim.units[defender]["hp"] // mine), -int(-record["hp"] // theirs))
        duels.append(Duel(defender, attack, defense, mine, theirs, odds))
    return min(duels, key=lambda each: each.odds)


def _neighbours(sim: Simulation, unit: int) -> list[int]:
    return [t for t in sim.around[sim.units[unit]["tile"], 1 : 1 + sim.rules["n_adjacent"]].tolist() if t != NOBODY]


def targets(sim: Simulation, unit: int) -> list[int]:
    """Return the neighbouring tiles that a unit may attack."""
    if not sim.type_of(unit)["attacks"]:
        return []
    player, occupants = sim.units[unit]["owner"], sim.tiles["occupant"]
    hostile = [tile for tile in _neighbours(sim, unit) if sim.at_war(player, occupants[tile])]
    return [tile for tile in hostile if _can_strike(sim, unit, tile) and units.is_enabled(sim, "attack", unit, tile)]


def _can_strike(sim: Simulation, unit: int, tile: int) -> bool:
    kind, site, classes = sim.ruleset.units[sim.units[unit]["type"]], sim.tiles[tile], sim.rules["classes"]
    afar = classes[kind.unit_class]["attacks_non_native"] and "only_native_attack" not in kind.flags
    if not afar and not classes[kind.unit_class]["terrains"][site["terrain"]]:
        return False
    defenders = {sim.type_of(each)["unit_class"] for each in sim.units_on(tile)}
    return site["city"] != NOBODY or any(not classes[each]["unreachable"] or each in kind.targets for each in defenders)


def attack(sim: Simulation, unit: int, tile: int) -> None:
    """Fight round by round until one unit dies. Outside a city or fortress, a defender's whole stack dies with it."""
    fight, record = duel(sim, unit, tile), sim.units[unit]
    defender, kind = sim.units[fight.defender], sim.ruleset.units[record["type"]]
    while record["hp"] > 0 and defender["hp"] > 0:
        if not fight.defense or sim.rng.random() * (fight.attack + fight.defense) < fight.attack:
            defender["hp"] -= fight.attacker_firepower
        else:
            record["hp"] -= fight.defender_firepower
    units.stop(sim, unit)
    if record["hp"] <= 0:
        _reward(sim, fight.defender, [unit])
        return
    left = min(record["moves"], movement.move_rate(sim.world, unit)) - sim.rules["single_move"]
    record["moves"], record["moved"] = 0 if "oneattack" in kind.flags else max(0, left), True
    site, unit_class = sim.tiles[tile], sim.rules["classes"][kind.unit_class]
    shielded = site["city"] != NOBODY or sim.rules["jobs"]["no_stack_death"][np.flatnonzero(site["extras"])].any()
    _reward(sim, unit, [fight.defender] if shielded else sim.units_on(tile))
    if (city := site["city"]) != NOBODY and unit_class["kill_citizen"] and _is_exposed(sim, city):
        cities.resize(sim, city, -1)
    if unit_class["missile"]:
        cities.remove_unit(sim, unit)
    elif site["occupant"] == NOBODY and record["moves"] > 0 and sim.chance(sim.setup.occupychance):
        (conquer if tile in prizes(sim, unit) else units.go)(sim, unit, tile)


def _is_exposed(sim: Simulation, city: int) -> bool:
    """Tell whether a city loses a citizen with each defender."""
    return bool(sim.cities[city]["size"] > 1) and sim.effect(Effect.UNIT_NO_LOSE_POP, sim.in_city(city)) <= 0


def _reward(sim: Simulation, winner: int, losers: list[int]) -> None:
    record, rule = sim.units[winner], sim.type_of(winner)
    sim.players[record["owner"]]["units_killed"] += len(losers)
    for loser in losers:
        if sim.units[loser]["alive"]:
            cities.remove_unit(sim, loser, lost=True)
    chance = rule["raise_chance"][record["veteran"]] * (100 + sim.effect(Effect.VETERAN_COMBAT, sim.of_unit(winner)))
    if record["veteran"] + 1 < rule["levels"] and sim.chance(chance / 100):
        record["veteran"] += 1


def prizes(sim: Simulation, unit: int) -> list[int]:
    """Return the tiles of the neighbouring, empty enemy cities that a unit may walk into."""
    if not sim.type_of(unit)["conquers"]:
        return []
    player, sites = sim.units[unit]["owner"], sim.tiles["city"]
    towns = [tile for tile in _neighbours(sim, unit) if sites[tile] != NOBODY and sim.tiles[tile]["occupant"] == NOBODY]
    hostile = [tile for tile in towns if sim.at_war(player, sim.cities[sites[tile]]["owner"])]
    return [tile for tile in hostile if units.is_enabled(sim, "conquer city", unit, tile)]


def conquer(sim: Simulation, unit: int, tile: int) -> None:
    """Walk into a city. It loses a citizen, which destroys one of size 1; the victor takes gold and a tech."""
    city, victor = int(sim.tiles[tile]["city"]), int(sim.units[unit]["owner"])
    loser, size = int(sim.cities[city]["owner"]), int(sim.cities[city]["size"])
    units.stop(sim, unit)
    if size == 1:
        cities.destroy(sim, city)
    else:
        gold = int(sim.players[loser]["gold"])
        loot = min(gold, int(sim.rng.integers(gold // 20 + 1)) + gold * size // 200)
        sim.players["gold"][[victor, loser]] += loot, -loot
        if sim.chance(sim.effect(Effect.CONQUEST_TECH_PCT, sim.of_unit(unit))):
            research.take_from(sim, victor, loser)
        _hand_over(sim, city, victor)
    sim.units[unit]["moves"] = max(0, sim.units[unit]["moves"] - sim.rules["single_move"])
    movement.step(sim.world, unit, tile)
    sim.review(victor)


def _hand_over(sim: Simulation, city: int, victor: int) -> None:
    record, rules = sim.cities[city], sim.rules["buildings"]
    loser, site = int(record["owner"]), sim.tiles[record["tile"]]
    cities.give_up(sim, city)
    buildings = np.flatnonzero(record["has"]).tolist()
    for building in buildings:
        sim.set_building(city, building, stands=False)
    sim.release_tiles(city)
    site["worked_by"], site["claimer"], site["owner"] = city, city, victor
    record["owner"], record["governed"], record["weights"], record["did_buy"] = victor, True, 0, True
    record["shield_stock"] = record["before_change"] = record["kept_shields"] = record["caravan_shields"] = 0
    sim.players["n_cities"][[victor, loser]] += 1, -1
    for building in buildings:
        if rules[building]["great_wonder"] or not (rules[building]["wonder"] or sim.chance(sim.setup.razechance)):
            sim.set_building(city, building)
    movement.look(sim.world, victor, record["tile"], record["vision_sq"])
    claim_borders(sim.world, rows(city))
    cities.resize(sim, city, -1)
    cities.restore_capital(sim, loser)
    sim.report(victor, Happening.CITY_CAPTURED, CITY, city)
