"""What Freeciv's own default game has beyond a duel on one continent: islands, huts, barbarians and spaceships."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from freeciv_lite.sim import barbarians, huts, space, war
from freeciv_lite.sim.state import MAX_SHIP_PARTS
from kb.errors import InputError

ISLANDS = {"players": 5, "xsize": 48, "ysize": 48, "landmass": 30}


def homelands(sim):
    return {int(sim.tiles["continent"][sim.units["tile"][sim.units_of(player)[0]]]) for player in range(5)}


def test_players_can_start_each_on_an_island_of_its_own(classic):
    counts = [len(homelands(classic.simulate(1, 9, ISLANDS | {"startpos": how}).sim)) for how in ("single", "variable")]
    assert counts[0] == 5 and 1 < counts[1] <= 5
    with pytest.raises(InputError, match="habitable islands for 5 players"):
        classic.simulate(1, 9, {"players": 5, "landmass": 85, "startpos": "single"})


def test_huts_are_scattered_on_land_only_when_asked_for(classic):
    sim = classic.simulate(1, 9, {"huts": 15}).sim
    assert (
        sim.tiles["hut"].sum() == 15
        and not sim.rules["terrains"]["ocean"][sim.tiles["terrain"][sim.tiles["hut"]]].any()
    )
    assert not classic.simulate(1, 9, {}).sim.tiles["hut"].any()


def test_a_unit_enters_a_hut_on_its_way_and_finds_each_kind_of_thing(grass):
    grass.lay("Hut", (6, 5))
    grass.sim.tiles["hut"][grass.at(6, 5)] = True
    grass.paint("Ocean", (6, 4), (6, 6))
    rider, start, finds = grass.unit("Horsemen", 5, 5), grass.sim, set()
    for seed in range(40):
        grass.seats[0].sim = sim = start.copy()
        sim.rng = np.random.default_rng(seed)
        grass.order("GO_TO", rider, place=(7, 5))
        assert (
            sim.units[rider]["tile"] == grass.at(7, 5) and not sim.tiles["extras"][:, grass.id("extras", "Hut")].any()
        )
        me = sim.players[0]
        finds.add((int(me["gold"] - 50), int(me["n_techs"]), len(sim.units_of(0)) - 1, int(me["n_cities"])))
    assert finds >= {(50, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)}


def test_barbarians_march_on_a_city_and_take_it_but_win_nothing(classic, field):
    land = field(classic, "Grassland", barbarians="huts_only", onsetbarbs=1)
    city, sim = land.city(5, 5, size=3), land.sim
    land.city(15, 15), land.city(18, 18, player=1)
    huts.raise_band(sim, land.at(9, 5), 2)
    land.advance(6)
    assert sim.cities[city]["owner"] == sim.barbarians == 2
    assert land.seats[0].outcome is None and len(land.seats[0].rivals()) == 1


def test_barbarians_rise_near_cities_once_their_time_has_come(classic, field):
    land = field(classic, "Grassland", barbarians="hordes", onsetbarbs=2)
    for x in range(2, 22, 2):
        land.city(x, 2)
    for turn, some in ((1, False), (2, True)):
        land.sim.game["turn"] = turn
        for _ in range(60):
            if not len(land.sim.units_of(2)):
                barbarians.take_turn(land.sim)
        assert bool(len(land.sim.units_of(2))) == some


def test_a_ship_is_built_launched_and_wins_when_it_arrives(grass):
    city, match = grass.city(5, 5), grass.seats[0]
    grass.city(15, 15, player=1)
    grass.teach("Space Flight", "Plastics", "Superconductors")
    grass.sim.set_building(city, grass.id("buildings", "Factory"))
    assert not grass.order("BUILD", city, "Space Structural")
    grass.sim.set_building(city, grass.id("buildings", "Apollo Program"))
    for part, count in (("Structural", 8), ("Component", 2), ("Module", 3)):
        for _ in range(count):
            assert not grass.order("LAUNCH", 0) and grass.order("BUILD", city, f"Space {part}")
            grass.sim.cities[city]["shield_stock"] = 400
            grass.advance()
    assert grass.order("LAUNCH", 0) and not grass.order("BUILD", city, "Space Module")
    grass.advance(24)
    assert match.outcome is None and match.score < 100
    grass.advance()
    assert (match.outcome, grass.seats[1].outcome, match.stats()["victory"]) == ("win", "loss", "space")
    assert match.score > 100


def test_a_ship_is_lost_with_the_capital(grass):
    grass.city(6, 5, size=2, player=1)
    grass.sim.players[1]["ship_parts"], grass.sim.players[1]["launched"] = (8, 2, 3), True
    assert grass.order("CONQUER", grass.unit("Archers", 5, 5), place=(6, 5))
    assert not grass.sim.players[1]["launched"]


@given(*(st.integers(0, most) for most in MAX_SHIP_PARTS))
def test_no_ship_beats_the_whole_one_in_points(structurals, components, modules):
    whole = space.assemble(*MAX_SHIP_PARTS)
    assert (whole.points, int(whole.years)) == (400, 15)
    assert 0 <= space.assemble(structurals, components, modules).points <= whole.points


def test_a_ruleset_can_force_a_capture_in_place_of_an_attack(civ2civ3, field):
    land = field(civ2civ3, "Grassland")
    legion, _ = land.unit("Legion", 5, 5), land.unit("Migrants", 6, 5, player=1)
    assert war.duel(land.sim, legion, land.at(6, 5)).odds == 1 and land.order("ATTACK", legion, place=(6, 5))
    assert [land.sim.units[unit]["owner"] for unit in land.sim.units_on(land.at(6, 5))] == [0]


def test_a_bombardment_wounds_a_whole_stack_and_kills_nobody(civ2civ3, field):
    land = field(civ2civ3, "Grassland")
    bomber, stack = land.unit("Bomber", 5, 5), [land.unit("Warriors", 6, 5, player=1) for _ in range(2)]
    assert war.duel(land.sim, bomber, land.at(6, 5)).odds == 0 and land.order("ATTACK", bomber, place=(6, 5))
    assert all(0 < hp < 10 for hp in land.sim.units["hp"][stack]) and land.sim.units[bomber]["moves"] == 0
