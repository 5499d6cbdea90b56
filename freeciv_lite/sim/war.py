"""Attacks, and the capture of cities."""

import numpy as np

from freeciv_lite.domain.terms import CITY, UNIT, Happening
from freeciv_lite.sim import cities, combat, movement, research, space, units
from freeciv_lite.sim.combat import Duel
from freeciv_lite.sim.simulation import Simulation, rows
from freeciv_lite.sim.state import ACTIONS, NOBODY, Effect
from freeciv_lite.sim.upkeep import claim_borders

_ATTACK, _CAPTURE = ACTIONS.index("attack"), ACTIONS.index("capture units")


def _variant(sim: Simulation, unit: int, tile: int) -> int:
    """Return how a unit would attack a tile, or NOBODY. A ruleset can make it capture or bombard wherever it may."""
    rule, forced = sim.type_of(unit), sim.ruleset.parameters.attack_blocked_by
    able = [action for action, field in (("capture units", "captures"), ("bombard", "bombards")) if rule[field]]
    for action in sorted([*able, "attack"], key=lambda each: (each not in forced, each != "attack")):
        # An action on a stack must be enabled against every unit in it.
        variants = (units.enabled_variant(sim, action, unit, tile, victim) for victim in sim.units_on(tile))
        if (variant := min(variants, default=NOBODY)) != NOBODY and (
            variant == _CAPTURE or _can_strike(sim, unit, tile)
        ):
            return variant
    return NOBODY


def duel(sim: Simulation, attacker: int, tile: int) -> Duel:
    """Return the fight with the unit that would defend a tile best."""
    present, action = sim.units_on(tile), _variant(sim, attacker, tile)
    afoot = [unit for unit in present if sim.units[unit]["carrier"] == NOBODY] or present
    defenders = [unit for unit in afoot if combat.is_reachable(sim, attacker, unit)] or afoot
    fight = combat.hardest(sim, attacker, defenders, _ATTACK if action == NOBODY else action)
    if action == _CAPTURE or _is_bombardment(action):
        return fight._replace(odds=float(action == _CAPTURE))
    return fight


def _is_bombardment(action: int) -> bool:
    return action != NOBODY and ACTIONS[action].startswith("bombard")


def foreseen_duel(sim: Simulation, attacker: int, tile: int) -> Duel:
    """Return the fight as the attacker can foresee it. A city hides its units: one like my own best is supposed."""
    if (city := sim.tiles["city"][tile]) == NOBODY:
        return duel(sim, attacker, tile)
    types, mine = sim.rules["unit_types"], sim.units["type"][sim.units_of(sim.units[attacker]["owner"])]
    supposed = sim.stand_in(sim.cities["owner"][city], mine[types["defense"][mine].argmax()], tile)
    return combat.hardest(sim, attacker, [supposed], _ATTACK)


def fallen(sim: Simulation, tile: int, defender: int) -> list[int]:
    """Return the units that die with a tile's defender: its whole stack, except in a city or a fortress."""
    site = sim.tiles[tile]
    sheltered = site["city"] != NOBODY or (sim.rules["jobs"]["no_stack_death"] & site["extras"]).any()
    return [defender] if sheltered or not sim.setup.killstack else sim.units_on(tile)


def _neighbours(sim: Simulation, unit: int) -> list[int]:
    return [t for t in sim.around[sim.units[unit]["tile"], 1 : 1 + sim.rules["n_adjacent"]].tolist() if t != NOBODY]


def targets(sim: Simulation, unit: int) -> list[int]:
    """Return the neighbouring tiles that a unit may attack."""
    if not sim.type_of(unit)["attacks"]:
        return []
    player, occupants = sim.units[unit]["owner"], sim.tiles["occupant"]
    hostile = [tile for tile in _neighbours(sim, unit) if sim.at_war(player, occupants[tile])]
    return [tile for tile in hostile if _variant(sim, unit, tile) != NOBODY]


def _can_strike(sim: Simulation, unit: int, tile: int) -> bool:
    """Tell whether a unit can reach a tile and those on it. By default one that it cannot reach protects the rest."""
    rule = sim.type_of(unit)
    afar = sim.rules["classes"][rule["unit_class"]]["attacks_non_native"] and not rule["attacks_native_only"]
    if not afar and not combat.is_native(sim, unit, tile):
        return False
    afoot = [each for each in sim.units_on(tile) if sim.units[each]["carrier"] == NOBODY]
    beyond = [each for each in afoot if not combat.is_reachable(sim, unit, each)]
    protected = sim.setup.unreachableprotects and not all(sim.type_of(each)["never_protects"] for each in beyond)
    return len(beyond) < len(afoot) and not protected


def attack(sim: Simulation, unit: int, tile: int) -> None:
    """Fight, capture or bombard, as the rules have it for this unit and these defenders."""
    fight = duel(sim, unit, tile)
    if fight.action != _CAPTURE and not _is_bombardment(fight.action):
        _fight(sim, unit, tile, fight)
        return
    units.stop(sim, unit)
    price = sim.effect(Effect.ACTION_SUCCESS_ACTOR_MOVE_COST, sim.of_unit(unit, action=fight.action))
    (_capture if fight.action == _CAPTURE else _bombard)(sim, unit, tile, fight.action)
    sim.units[unit]["moves"], sim.units[unit]["moved"] = max(0, sim.units[unit]["moves"] - max(1, price)), True


def _capture(sim: Simulation, unit: int, tile: int, _: int) -> None:
    """Make the units on a tile the captor's, supported by its home."""
    captor, home = int(sim.units[unit]["owner"]), int(sim.units[unit]["home"])
    prisoners = sim.units[sim.units_on(tile)]
    for each in sim.units_on(tile):
        if sim.units[each]["alive"]:
            cities.remove_unit(sim, each, lost=True)
    for old in prisoners:
        new = sim.add_unit(captor, old["type"], tile, home, old["veteran"])
        sim.units[new]["hp"], sim.units[new]["moves"] = old["hp"], old["moves"]
        sim.report(captor, Happening.UNIT_IDLE, UNIT, new)
    sim.refresh([home] if home != NOBODY else [])


def _bombard(sim: Simulation, unit: int, tile: int, action: int) -> None:
    """Shell every unit within reach on a tile, at no risk. None dies of it."""
    for each in sim.units_on(tile):
        if combat.is_reachable(sim, unit, each):
            fight = combat.hardest(sim, unit, [each], action)
            hits = sim.rng.binomial(
                sim.type_of(unit)["bombard_rate"], fight.attack / max(1, fight.attack + fight.defense)
            )
            sim.units[each]["hp"] = max(1, sim.units[each]["hp"] - hits * fight.attacker_firepower)
    if (
        (city := sim.tiles[tile]["city"]) != NOBODY
        and sim.cities[city]["size"] > 1
        and _is_exposed(sim, city, unit, action)
    ):
        cities.resize(sim, city, -1)


def _fight(sim: Simulation, unit: int, tile: int, fight: Duel) -> None:
    """Fight round by round, until one unit dies or the rounds that the rules allow are over."""
    record, rule = sim.units[unit], sim.type_of(unit)
    defender, unit_class = sim.units[fight.defender], sim.rules["classes"][rule["unit_class"]]
    merits, spent = _merits(sim, unit, fight), max(0, movement.move_rate(sim.world, unit) - record["moves"])
    rounds = fight.rounds or -1
    while record["hp"] > 0 and defender["hp"] > 0 and rounds:
        rounds -= 1
        if fight.attack and (not fight.defense or sim.rng.random() * (fight.attack + fight.defense) < fight.attack):
            defender["hp"] -= fight.attacker_firepower
        else:
            record["hp"] -= fight.defender_firepower
    units.stop(sim, unit)
    if record["hp"] <= 0:
        _kill(sim, fight.defender, [unit])
        _promote(sim, fight.defender, merits[1])
        return
    price = sim.effect(Effect.ACTION_SUCCESS_ACTOR_MOVE_COST, sim.of_unit(unit, action=fight.action))
    record["moves"], record["moved"] = max(0, movement.move_rate(sim.world, unit) - spent - price), True
    if won := defender["hp"] <= 0:
        _kill(sim, unit, fallen(sim, tile, fight.defender))
        _promote(sim, unit, merits[0])
        if (city := sim.tiles[tile]["city"]) != NOBODY and _is_exposed(sim, city, unit, fight.action):
            cities.resize(sim, city, -1)
    elif not sim.ruleset.parameters.only_killing_makes_veteran:
        _promote(sim, unit, merits[0])
        _promote(sim, fight.defender, merits[1])
    if unit_class["missile"] or ACTIONS[fight.action].startswith("suicide"):
        cities.remove_unit(sim, unit)
    elif won and sim.tiles[tile]["occupant"] == NOBODY and record["moves"] > 0 and sim.chance(sim.setup.occupychance):
        (conquer if tile in prizes(sim, unit) else units.go)(sim, unit, tile)


def _is_exposed(sim: Simulation, city: int, attacker: int, action: int) -> bool:
    """Tell whether a city loses a citizen with a defender. Only from format 3.2 on can that be its last."""
    at, kills = sim.in_city(city), sim.rules["classes"][sim.type_of(attacker)["unit_class"]]["kill_citizen"]
    if sim.ruleset.format == "3.2":
        at = at._replace(unit_type=int(sim.units[attacker]["type"]), unit=int(attacker), action=action)
    elif sim.cities[city]["size"] == 1:
        return False
    return bool(kills and sim.setup.killcitizen) and sim.effect(Effect.UNIT_NO_LOSE_POP, at) <= 0


def _kill(sim: Simulation, winner: int, losers: list[int]) -> None:
    sim.players[sim.units[winner]["owner"]]["units_killed"] += len(losers)
    for loser in losers:
        if sim.units[loser]["alive"]:
            cities.remove_unit(sim, loser, lost=True)


def _merits(sim: Simulation, attacker: int, fight: Duel) -> tuple[int | None, int | None]:
    """Return what a fight is worth to the attacker and to the defender, as percentages of the chance of promotion."""
    parameters = sim.ruleset.parameters
    if parameters.only_real_fight_makes_veteran and not (fight.attack and fight.defense):
        return None, None
    mine = fight.attack * int(sim.units[attacker]["hp"]) * fight.attacker_firepower
    theirs = fight.defense * int(sim.units[fight.defender]["hp"]) * fight.defender_firepower
    if parameters.combat_odds_scaled_veterancy and mine + theirs:
        return 200 * theirs // (mine + theirs), 200 * mine // (mine + theirs)
    return 100, 100


def _promote(sim: Simulation, unit: int, merit: int | None) -> None:
    record, rule = sim.units[unit], sim.type_of(unit)
    if merit is not None and record["veteran"] + 1 < rule["levels"] and not rule["never_promoted"]:
        merit += sim.effect(Effect.VETERAN_COMBAT, sim.of_unit(unit))
        record["veteran"] += sim.chance(rule["raise_chance"][record["veteran"]] * merit / 100)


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
    action = units.enabled_variant(sim, "conquer city", unit, tile)
    units.stop(sim, unit)
    if sim.effect(Effect.CAPITAL_CITY, sim.in_city(city)) > 0:
        space.scrap(sim, loser)
    if size == 1:
        cities.destroy(sim, city)
    else:
        gold = int(sim.players[loser]["gold"])
        loot = min(gold, int(sim.rng.integers(gold // 20 + 1)) + gold * size // 200)
        sim.players["gold"][[victor, loser]] += loot, -loot
        if victor != sim.barbarians and sim.chance(sim.effect(Effect.CONQUEST_TECH_PCT, sim.of_unit(unit))):
            research.take_from(sim, victor, loser)
        _hand_over(sim, city, victor)
    movement.step(sim.world, unit, tile)
    price = sim.rules["single_move"] + sim.effect(
        Effect.ACTION_SUCCESS_ACTOR_MOVE_COST, sim.of_unit(unit, action=action)
    )
    sim.units[unit]["moves"] = max(0, sim.units[unit]["moves"] - price)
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
