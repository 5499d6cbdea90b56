"""The rarer terms of a fight, each as the server of its format has it."""

import pytest

from freeciv_lite.sim import combat, units, war

FORMAT_3_1 = "+Freeciv-3.1-ruleset"


def give(modded, unit, line):
    modded.replace("units", f'name = "{unit}"', f'name = "{unit}"\n{line}')


def duel_of_militia(land, **defender):
    attacker, _ = land.unit("Militia", 5, 5), land.unit("Militia", 6, 5, player=1, **defender)
    return war.duel(land.sim, attacker, land.at(6, 5))


@pytest.mark.parametrize(("hills", "attack"), [((6, 5), 20), ((5, 5), 10)])
def test_an_attack_bonus_asks_about_the_defenders_tile(modded, field, hills, attack):
    modded.effect("Attack_Bonus", 100, '"Terrain", "Hills", "Local"')
    land = field(modded.game(), "Meadow")
    land.paint("Hills", hills)
    assert duel_of_militia(land).attack == attack


@pytest.mark.parametrize(("protects", "allowed"), [(True, False), (False, True)])
def test_a_unit_out_of_reach_protects_its_stack_and_never_defends(classic, field, protects, allowed):
    land = field(classic, "Grassland", unreachableprotects=protects)
    armor, _, warriors = (
        land.unit("Armor", 5, 5),
        *(land.unit(name, 6, 5, player=1) for name in ("Fighter", "Warriors")),
    )
    assert war.targets(land.sim, armor) == [land.at(6, 5)] * allowed
    assert war.duel(land.sim, armor, land.at(6, 5)).defender == warriors


def test_an_aircraft_on_its_airbase_can_be_attacked(grass):
    armor, _ = grass.unit("Armor", 5, 5), grass.unit("Fighter", 6, 5, player=1)
    grass.lay("Airbase", (6, 5))
    assert war.targets(grass.sim, armor) == [grass.at(6, 5)]


def test_a_river_and_a_fortress_add_up(grass):
    grass.lay("River", (6, 5)), grass.lay("Fortress", (6, 5))
    attacker, _ = grass.unit("Archers", 5, 5), grass.unit("Phalanx", 6, 5, player=1)
    assert war.duel(grass.sim, attacker, grass.at(6, 5)).defense == 20 * (1 + 0.5 + 1)


def test_without_killstack_only_the_defender_dies(classic, field):
    land = field(classic, "Grassland", killstack=False)
    stack = [land.unit("Workers", 6, 5, player=1) for _ in range(3)]
    assert war.fallen(land.sim, land.at(6, 5), stack[0]) == stack[:1]
    land.order("ATTACK", land.unit("Armor", 5, 5), place=(6, 5))
    assert land.sim.players[0]["units_killed"] == 1


@pytest.mark.parametrize(("buildings", "firepower"), [((), 2), (("City Walls",), 1)])
def test_a_bad_wall_attacker_has_firepower_1_against_walls(classic, field, buildings, firepower):
    land = field(classic, "Grassland")
    land.sim.rules["unit_types"][land.id("units", "Artillery")]["bad_wall_attacker"] = True
    land.city(6, 5, player=1, buildings=buildings)
    attacker, _ = land.unit("Artillery", 5, 5), land.unit("Phalanx", 6, 5, player=1)
    assert war.duel(land.sim, attacker, land.at(6, 5)).attacker_firepower == firepower


def test_a_unit_defends_by_its_classs_share_where_it_is_not_native(modded, field):
    modded.replace("units", 'name = "Sea"', 'name = "Sea"\nnon_native_def_pct = 50')
    land = field(game := modded.game(), "Meadow")
    ship = next(unit for unit in game.ruleset.units if unit.transport_cap)
    land.city(6, 5, player=1)
    attacker, _ = land.unit("Militia", 5, 5), land.unit(ship.name, 6, 5, player=1)
    assert war.duel(land.sim, attacker, land.at(6, 5)).defense == ship.defense * 5 > 0


@pytest.mark.parametrize(
    ("kind", "in_city", "defense"),
    [
        ("DefenseMultiplierPct", False, 15),
        ("DefenseDividerPct", False, 6),
        ("CityDefensePct", False, 10),
        ("CityDefensePct", True, 15),  # in place of the walls
        ("DefenseMultiplierPct", True, 45),
    ],
)
def test_the_percent_bonuses_of_format_3_1(modded, field, kind, in_city, defense):
    modded.set_format(FORMAT_3_1)
    modded.remove_sections("effects", "Defend_Bonus")
    modded.effect("Defend_Bonus", 200, '"CityTile", "Center", "Local"')
    give(modded, "Militia", f'bonuses = {{ "flag", "type", "value"\n"NoHome", "{kind}", 50 }}')
    land = field(game := modded.game(), "Meadow")
    object.__setattr__(game.ruleset.units[land.id("units", "Militia")], "flags", frozenset({"nohome"}))
    if in_city:
        land.city(6, 5, player=1)
    assert duel_of_militia(land).defense == defense


def test_from_format_3_1_on_fortifying_and_healing_are_effects(modded, field):
    modded.set_format(FORMAT_3_1)
    modded.append("game", '[actionenabler_dig_in]\naction = "Fortify"')
    modded.effect("Fortify_Defense_Bonus", 100, '"Activity", "Fortified", "Local"')
    modded.effect("HP_Regen_2", 30)
    land = field(modded.game(), "Meadow")
    attacker, defender = land.unit("Militia", 5, 5), land.unit("Militia", 6, 5, player=1)
    land.sim.units[defender]["hp"] = 1
    land.order("FORTIFY", defender, player=1)
    land.advance()
    assert (war.duel(land.sim, attacker, land.at(6, 5)).defense, land.sim.units[defender]["hp"]) == (20, 4)


def test_a_fight_of_few_rounds_can_leave_both_alive(modded, field):
    modded.effect("Combat_Rounds", 12)
    land = field(modded.game(), "Meadow")
    assert duel_of_militia(land).odds == pytest.approx((1 + 12 + 66) / 2**12)  # at least 10 of 12 even rounds
    land.order("ATTACK", 0, place=(6, 5))
    assert land.sim.units["hp"][:2].sum() == 20 - 12 and combat.win_chance(0, 0, 1, 1) == 0


@pytest.mark.parametrize(("stock", "after"), [(9, 24), (10, 10)])
def test_a_full_shield_box_takes_nothing_from_a_disbanded_unit(grass, stock, after):
    city = grass.city(5, 5)
    grass.order("BUILD_UNIT", city, "Warriors")
    grass.sim.cities[city]["shield_stock"] = stock
    unit = grass.unit("Archers", 5, 5)
    assert units.recovered_shields(grass.sim, unit) == after - stock
    assert grass.order("DISBAND", unit) and grass.sim.cities[city]["shield_stock"] == after
