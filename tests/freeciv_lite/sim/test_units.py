"""Movement, sight, work and maps."""

import numpy as np
import pytest

from freeciv_lite.domain.actions import Verb
from freeciv_lite.sim.state import NOBODY
from kb.errors import InputError


def test_a_road_triples_the_distance(grass):
    grass.lay("Road", *((x, 5) for x in range(2, 12)))
    on_road, beside = grass.unit("Warriors", 2, 5), grass.unit("Warriors", 2, 15)
    grass.order("GO_TO", on_road, place=(10, 5))
    grass.order("GO_TO", beside, place=(10, 15))
    assert (grass.place_of(on_road)[0], grass.place_of(beside)[0]) == (5, 3)
    grass.advance(2)
    assert grass.place_of(on_road) == (10, 5)
    assert ("unit idle", ("unit", on_road)) in grass.seats[0].events()


def test_a_path_wraps_round_the_map_and_avoids_water(grass):
    grass.paint("Ocean", *((4, y) for y in range(24)))
    tiles, turns = grass.sim.reachable(grass.unit("Warriors", 3, 5), 1000, grass.at(5, 5))
    assert (tiles[-1], turns[-1]) == (grass.at(5, 5), 22)


def test_an_island_cannot_be_reached_on_foot(field, classic):
    sea = field(classic, "Ocean")
    sea.paint("Plains", (5, 5), (9, 5))
    assert not sea.order("GO_TO", sea.unit("Warriors", 5, 5), place=(9, 5))


def test_a_ship_carries_as_many_as_it_has_room_for(field, classic):
    sea = field(classic, "Ocean")
    sea.paint("Plains", (5, 5), (10, 5))
    ship, crew = sea.unit("Trireme", 6, 5), [sea.unit("Warriors", 5, 5) for _ in range(3)]
    assert [sea.order("GO_TO", unit, place=(6, 5)) for unit in crew] == [True, True, False]
    sea.order("GO_TO", ship, place=(9, 5))
    sea.advance()
    assert sea.order("GO_TO", crew[0], place=(10, 5))
    assert [sea.place_of(unit) for unit in crew] == [(10, 5), (9, 5), (5, 5)]
    sea.order("DISBAND", ship)
    assert sea.sim.units["alive"][crew].tolist() == [True, False, True]


@pytest.mark.parametrize(("mover", "turns"), [("Warriors", 2), ("Explorer", 0)])
def test_a_zone_of_control_forces_a_detour(grass, mover, turns):
    grass.unit("Phalanx", 6, 5, player=1)
    assert grass.sim.reachable(grass.unit(mover, 5, 5), 1000, grass.at(5, 6))[1][-1] == turns


def test_fog_hides_enemies_and_the_unknown(grass):
    grass.sim.tiles["known"] = 0
    scout = grass.unit("Warriors", 5, 5)
    grass.unit("Phalanx", 7, 5, player=1)
    assert len(grass.seats[0].board().marks) == 1
    assert sum(look >= 0 for look in grass.seats[0].board().ground) == 9
    grass.order("GO_TO", scout, place=(6, 5))
    assert len(grass.seats[0].board().marks) == 2


def test_each_unit_of_a_stack_or_a_garrison_has_its_own_spot_on_the_board(grass):
    grass.city(5, 5)
    for x in [5] * 7 + [8] * 5:
        grass.unit("Warriors", x, 5)
    marks = grass.seats[0].board().marks
    assert len({mark.actor for mark in marks}) == 13
    for mark in marks:
        x, y = mark.x + mark.width / 2, mark.y + mark.height / 2
        assert (int(x), int(y)) in ((5, 5), (8, 5))
        assert [one for one in marks if 0 <= x - one.x <= one.width and 0 <= y - one.y <= one.height] == [mark]


def test_an_explorer_maps_its_whole_continent(grass):
    grass.sim.tiles["known"] = 0
    grass.order("EXPLORE", explorer := grass.unit("Explorer", 5, 5))
    grass.advance(250)
    assert (grass.sim.tiles["known"] & 1).all() and not grass.sim.units[explorer]["exploring"]


def test_irrigation_needs_water_and_two_workers_share_the_time(grass):
    workers = [grass.unit("Workers", 5, 5) for _ in range(2)]
    assert not grass.order("MAKE", workers[0], "Irrigation", (5, 5))
    grass.paint("Ocean", (5, 4))
    assert all(grass.order("MAKE", unit, "Irrigation", (5, 5)) for unit in workers)
    done = []
    for _ in range(3):
        grass.advance()
        done.append(bool(grass.sim.tiles[grass.at(5, 5)]["extras"][grass.id("extras", "Irrigation")]))
    assert done == [False, False, True]  # five turns of work


def test_a_mine_replaces_irrigation(grass):
    grass.paint("Hills", (5, 5))
    grass.lay("Irrigation", (5, 5))
    grass.order("MAKE", grass.unit("Workers", 5, 5), "Mine", (5, 5))
    grass.advance(10)
    assert np.flatnonzero(grass.sim.tiles[grass.at(5, 5)]["extras"]).tolist() == [grass.id("extras", "Mine")]
    assert grass.sim.tile_outputs(0, grass.at(5, 5)).tolist() == [[1, 2, 0]]  # three shields, less despotism's one


def test_cultivating_changes_the_terrain_and_keeps_only_what_suits_the_new_one(grass):
    cultivate, tile = len(grass.ruleset.extras), grass.sim.tiles[grass.at(5, 5)]
    worker = grass.unit("Workers", 5, 5)
    assert not grass.seats[0].order(Verb.MAKE, worker, cultivate, grass.at(5, 5))
    grass.paint("Forest", (5, 5))
    grass.lay("Road", (5, 5))
    grass.lay("Silk", (5, 5))
    tile["resource"] = grass.id("extras", "Silk")
    assert grass.seats[0].order(Verb.MAKE, worker, cultivate, grass.at(5, 5))
    terrains = []
    for _ in range(5):
        grass.advance()
        terrains.append(grass.ruleset.terrains[tile["terrain"]].name)
    assert terrains == ["Forest"] * 4 + ["Plains"]
    assert np.flatnonzero(tile["extras"]).tolist() == [grass.id("extras", "Road")]
    assert grass.sim.tile_outputs(0, grass.at(5, 5)).tolist() == [[1, 1, 1]]


def test_a_road_crosses_a_river_only_with_bridges(grass):
    grass.lay("River", (5, 5))
    worker = grass.unit("Workers", 5, 5)
    assert not grass.order("MAKE", worker, "Road", (5, 5))
    grass.teach("Bridge Building")
    assert grass.order("MAKE", worker, "Road", (5, 5))


@pytest.mark.parametrize("topology", ["WRAPX", "", "WRAPX|ISO", "WRAPX|WRAPY|ISO|HEX", "WRAPX|HEX"])
def test_distance_is_the_number_of_steps(field, bundled, topology):
    land = field(bundled, "Meadow", topology=topology)
    tiles, turns = land.sim.reachable(land.unit("Militia", 11, 12), 150)
    assert land.sim.distances(land.at(11, 12), tiles).tolist() == turns.tolist()
    assert len(land.sim.near(land.at(11, 12), 5)) == (19 if "HEX" in topology else 21)


def test_a_map_has_the_land_and_the_mix_that_the_server_makes(classic):
    sim = classic.simulate(3, 100, {}).sim
    names = np.array([terrain.name for terrain in classic.ruleset.terrains])[sim.tiles["terrain"]]
    assert np.mean(~sim.rules["terrains"]["ocean"][sim.tiles["terrain"]]) == pytest.approx(0.7, abs=0.01)
    real = {"Grassland": 153, "Plains": 154, "Forest": 119, "Hills": 115, "Mountains": 46, "Desert": 43, "Swamp": 44}
    assert {name: np.sum(names == name) for name in real} == pytest.approx(real, rel=0.5)
    assert 90 < np.sum(sim.tiles["resource"] != NOBODY) < 160


def test_too_many_players_for_the_land_are_refused(bundled):
    with pytest.raises(InputError, match="no room for 30 players"):
        bundled.simulate(0, 10, {"players": 30, "xsize": 16, "ysize": 16, "landmass": 15})
