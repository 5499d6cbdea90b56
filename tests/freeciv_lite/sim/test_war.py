"""Combat, conquest and peace, by the rules of classic."""

import numpy as np
import pytest

from freeciv_lite.sim import war


@pytest.mark.parametrize(
    ("terrain", "river", "fortified", "veteran", "defense"),
    [
        ("Grassland", False, False, 0, 20),
        ("Hills", False, False, 0, 40),
        ("Grassland", True, False, 0, 30),
        ("Grassland", False, True, 1, 45),
        ("Hills", True, True, 1, 135),
    ],
)
def test_defence_is_multiplied_by_terrain_fortification_and_rank(grass, terrain, river, fortified, veteran, defense):
    grass.paint(terrain, (6, 5))
    grass.lay("River", *[(6, 5)] * river)
    archers, phalanx = grass.unit("Archers", 5, 5), grass.unit("Phalanx", 6, 5, player=1, veteran=veteran)
    if fortified:
        grass.order("FORTIFY", phalanx, player=1)
        grass.advance()
    fight = war.duel(grass.sim, archers, grass.at(6, 5))
    assert (fight.attack, fight.defense) == (30, defense)


def test_walls_triple_the_best_defender_and_pikes_double_against_horses(grass):
    grass.city(6, 5, player=1, buildings=["City Walls"])
    grass.unit("Warriors", 6, 5, player=1)
    pikemen = grass.unit("Pikemen", 6, 5, player=1)
    fights = [war.duel(grass.sim, grass.unit(name, 5, 5), grass.at(6, 5)) for name in ("Archers", "Horsemen")]
    assert [(fight.defender, fight.defense) for fight in fights] == [(pikemen, 90), (pikemen, 180)]


def test_fights_are_won_as_often_as_the_odds_say(grass):
    attacker, _ = grass.unit("Archers", 5, 5), grass.unit("Phalanx", 6, 5, player=1)
    odds, wins = war.duel(grass.sim, attacker, grass.at(6, 5)).odds, 0
    for seed in range(400):
        sim = grass.sim.copy()
        sim.rng = np.random.default_rng(seed)
        war.attack(sim, attacker, grass.at(6, 5))
        wins += sim.units[attacker]["alive"]
    assert odds == pytest.approx(0.8139, abs=1e-4)  # at least 10 of 19 rounds at 3 to 2
    assert wins / 400 == pytest.approx(odds, abs=0.05)


@pytest.mark.parametrize(("extras", "killed"), [((), 3), (("Fortress",), 1)])
def test_a_stack_dies_with_its_defender_except_in_a_fortress(grass, extras, killed):
    for extra in extras:
        grass.lay(extra, (6, 5))
    for _ in range(3):
        grass.unit("Workers", 6, 5, player=1)
    assert grass.order("ATTACK", grass.unit("Armor", 5, 5), place=(6, 5))
    assert grass.sim.players[0]["units_killed"] == killed


def test_a_unit_heals_faster_in_a_city_and_at_once_in_barracks(grass):
    grass.city(10, 5)
    grass.city(15, 5, buildings=["Barracks"])
    units = [grass.unit("Phalanx", x, 5) for x in (5, 10, 15)]
    grass.sim.units["hp"][units] = 1
    grass.advance()
    assert grass.sim.units["hp"][units].tolist() == [2, 5, 10]


def test_a_captured_city_shrinks_and_its_units_and_palace_are_lost(grass):
    grass.teach("Pottery", player=1)
    capital, other = grass.city(6, 5, size=3, player=1), grass.city(15, 15, player=1)
    abroad = grass.unit("Warriors", 20, 20, player=1, home=capital)
    assert grass.order("CONQUER", grass.unit("Warriors", 5, 5), place=(6, 5))
    cities, palace = grass.sim.cities, grass.id("buildings", "Palace")
    assert (cities[capital]["owner"], cities[capital]["size"]) == (0, 2)
    assert cities["has"][[capital, other], palace].tolist() == [False, True]
    assert grass.sim.players[0]["knows"][grass.id("techs", "Pottery")] and not grass.sim.units[abroad]["alive"]


def test_taking_the_last_city_wins_the_game(grass):
    grass.city(6, 5, player=1)
    assert not grass.order("CONQUER", grass.unit("Workers", 5, 5), place=(6, 5))
    assert grass.order("CONQUER", grass.unit("Warriors", 5, 5), place=(6, 5))
    grass.advance()
    assert [seat.outcome for seat in grass.seats] == ["win", "loss"]


def test_peace_takes_both_sides_and_closes_the_borders(grass):
    grass.city(12, 5, player=1)
    archers, _ = grass.unit("Archers", 5, 5), grass.unit("Workers", 6, 5, player=1)
    grass.advance()
    assert grass.order("MAKE_PEACE", 0) and war.targets(grass.sim, archers)
    assert grass.order("MAKE_PEACE", 1, player=1) and not war.targets(grass.sim, archers)
    assert not grass.order("GO_TO", archers, place=(11, 5))
    assert grass.order("DECLARE_WAR", 0) and war.targets(grass.sim, archers)


def test_an_enemy_on_a_tile_keeps_the_city_from_working_it(grass):
    city = grass.city(5, 5)
    (worked,) = [tile for tile in np.flatnonzero(grass.sim.tiles["worked_by"] == city) if tile != grass.at(5, 5)]
    grass.sim.add_unit(1, grass.id("units", "Warriors"), worked)
    grass.advance()
    assert grass.sim.tiles[worked]["worked_by"] != city
    assert ("enemy approached", ("city", city)) in grass.seats[0].events()
