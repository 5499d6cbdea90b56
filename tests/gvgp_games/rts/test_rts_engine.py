"""The game plays by its rule file; the right values are S3's."""

from pathlib import Path

import numpy as np
import pytest

from gvgp_games.rts.family import BUNDLED
from gvgp_games.rts.game import RtsGame
from gvgp_games.rts.maps import read_map
from gvgp_games.rts.scripts import ArchersRush, CatapultsRush, Expert, FootmenRush, KnightsRush
from gvgp_games.rts.world import BUILT, GRASS, NOBODY, SITE
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.players.legal import Legal
from reasoner.sample import Action, Entity

GAME = RtsGame(BUNDLED, {})
OPEN = ["." * 24] * 12


def start(mine, theirs="wall = 23 11", deposits="", rows=OPEN, limit=None):
    """Return a match. Ids follow the order in which things are listed."""
    text = f"[player 1]\n{mine}\n[player 2]\n{theirs}\n[deposits]\n{deposits}\n[terrain]\n" + "\n".join(rows)
    return GAME.start_on(read_map(Path("test.map"), GAME.ruleset, text.replace("; ", "\n")), 0, limit)


def order(match, unit, phrase, target=-1):
    number = [action.term.phrase for action in match.domain.actions].index(phrase)
    target = match.field.cell_at(*target) if isinstance(target, tuple) else target
    return match.act(Action(number, Entity("unit", unit), target))


def wait(match, cycle):
    while match.turn < cycle and match.outcome is None:
        match.advance()


def stocks(match):
    return match.field.world.stocks[0].tolist()


def progress(match, unit):
    return match.progress(Entity("unit", unit))


def test_there_are_eight_operators_and_five_maps_of_64_by_32():
    assert len({action.term.predicate for action in GAME.domain.actions}) == 8
    assert [(len(layout.rows[0]), len(layout.rows)) for layout in GAME.maps.values()] == [(64, 32)] * 5


def test_training_is_paid_at_once_and_takes_its_cost_in_cycles():
    match = start("stock = 500 gold; town hall = 2 2")
    assert order(match, 0, "train peasant") and stocks(match) == [100, 0]
    wait(match, 375)
    assert (len(match.actors()), progress(match, 0)) == (1, "running")
    match.advance()
    assert (len(match.actors()), progress(match, 0)) == (2, "succeeded")
    assert not order(match, 0, "train peasant")


def test_prerequisites_limit_what_can_be_made():
    match = start("stock = 5000 gold, 5000 wood; barracks = 2 2; lumber mill = 8 2")
    assert not order(match, 0, "train knight") and not order(match, 1, "train archer")
    assert order(match, 0, "train archer")


def test_a_load_of_gold_takes_100_cycles_and_counts_at_the_hall():
    match = start("peasant = 4 1; town hall = 0 0", deposits="gold mine = 5 0 150")
    assert order(match, 0, "harvest gold", 3)
    wait(match, 100)
    assert (stocks(match), progress(match, 0)) == ([0, 0], "running")
    match.advance()
    assert (stocks(match), progress(match, 0)) == ([100, 0], "succeeded")
    wait(match, 500)
    assert stocks(match) == [150, 0] and not match.busy(Entity("unit", 0))


def test_a_load_goes_to_the_oldest_hall_not_the_nearest():
    match = start("peasant = 4 1; town hall = 18 0, 0 0", deposits="gold mine = 5 0 1000")
    order(match, 0, "harvest gold", 4)
    wait(match, 400)
    assert stocks(match) == [0, 0]
    wait(match, 600)
    assert stocks(match) == [100, 0]


def test_chopping_opens_a_path():
    match = start("peasant = 5 1; town hall = 0 0; footman = 0 8", rows=["......T" + "." * 17] * 12)
    assert not order(match, 2, "attack", 3)
    order(match, 0, "harvest wood", (6, 1))
    wait(match, 175)
    assert not order(match, 2, "attack", 3)
    wait(match, 200)
    assert order(match, 2, "attack", 3)
    wait(match, 3000)
    assert match.outcome == "win" and stocks(match)[1] >= 200


def test_a_site_is_paid_on_arrival_and_cancelling_refunds_it():
    match = start("stock = 700 gold, 450 wood; peasant = 5 5; town hall = 0 0")
    site = match.field.cell_at(9, 5)
    assert order(match, 0, "build barracks", site) and stocks(match) == [700, 450]
    wait(match, 100)
    assert (stocks(match), match.field.ground[site]) == ([0, 0], SITE)
    assert order(match, 0, "cancel")
    assert (stocks(match), match.field.ground[site]) == ([700, 450], GRASS)
    order(match, 0, "build barracks", site)
    wait(match, 800)
    assert progress(match, 0) == "running"
    match.advance()
    assert (match.field.ground[site], match.field.hit_points[3]) == (BUILT, 800)


def test_sites_leave_a_lane_unless_there_is_no_room():
    def sites(height):
        match = start("peasant = 0 0", "wall = 5 0", rows=["." * 6] * height)
        return [match.field.position(cell) for cell in match.field.sites(0, 3)]

    assert sites(5) == [(1, 1)]
    assert sites(3) == [(0, 0), (1, 0), (2, 0)]


def test_site_and_money_are_lost_with_the_builder():
    match = start("stock = 700 gold, 450 wood; peasant = 8 5; town hall = 0 0", "footman = 7 5")
    order(match, 0, "build barracks", (9, 5))
    wait(match, 200)
    assert (stocks(match), progress(match, 0)) == ([0, 0], "failed")
    assert match.field.ground[match.field.cell_at(9, 5)] == GRASS


@pytest.mark.parametrize(
    ("kind", "reach", "cycle"),
    [("footman", 1, 425), ("archer", 4, 625), ("catapult", 8, 400), ("knight", 1, 234), ("peasant", 1, 850)],
)
def test_blows_land_each_period_within_a_square_range(kind, reach, cycle):
    match = start(f"{kind} = 0 0", f"wall = {reach} {reach}")
    wait(match, 2000)
    assert (match.outcome, match.turn) == ("win", cycle)
    beyond = start(f"{kind} = 0 0", f"wall = {reach + 1} 0", limit=2000)
    wait(beyond, 2000)
    assert beyond.outcome == "tie"


def test_an_idle_unit_pursues_but_one_that_stands_its_ground_does_not():
    for stands in (False, True):
        match = start("archer = 0 0", "knight = 4 0")
        assert not stands or order(match, 0, "stand ground")
        wait(match, 25)
        order(match.rivals()[0], 1, "move", (23, 0))
        wait(match, 300)
        assert (match.field.position(match.field.cell[0]) == (0, 0)) == stands


def test_a_tower_hits_the_oldest_enemy_in_range():
    match = start("tower = 0 0", "wall = 8 8, 3 3")
    wait(match, 100)
    assert match.field.hit_points[1:3].tolist() == [90, 100]


def test_repair_restores_three_hit_points_a_period():
    match = start("peasant = 3 0; barracks = 0 0")
    assert not order(match, 0, "repair", 1)
    match.field.hit_points[1] = 790
    assert order(match, 0, "repair", 1)
    wait(match, 50)
    assert match.field.hit_points[1] == 796
    wait(match, 200)
    assert (match.field.hit_points[1], progress(match, 0)) == (800, "succeeded")


def test_a_walk_takes_the_shortest_way_round_water():
    match = start("footman = 0 0", rows=[".~" + "." * 22] * 11 + ["." * 24])
    order(match, 0, "move", (2, 0))
    wait(match, 23 * 25)
    assert match.field.position(match.field.cell[0]) == (2, 1)


def test_friends_who_meet_in_a_lane_get_past_each_other():
    match = start("footman = 0 0, 20 0", "wall = 0 2", rows=["." * 24, "~" * 24, "." * 24])
    order(match, 0, "move", (23, 0))
    order(match, 1, "move", (1, 0))
    wait(match, 1000)
    assert [match.field.position(cell) for cell in match.field.cell[:2]] == [(23, 0), (1, 0)]


def test_a_game_is_a_tie_at_100000_cycles():
    match = start("wall = 0 0")
    wait(match, 10**6)
    assert (match.outcome, match.turn) == ("tie", 100_000)


@pytest.mark.parametrize("unit, target", [(-1, 1), (10**6, 1), (1, 0), (0, 0), (0, -1), (0, 10**6), (0, 5)])
def test_an_order_to_or_at_the_wrong_thing_is_refused(unit, target):
    assert not order(start("footman = 0 0"), unit, "attack", target)


@pytest.mark.parametrize("players", [(Legal, FootmenRush), (ArchersRush, FootmenRush)])
def test_every_living_thing_and_nothing_else_fills_its_cells(players):
    match = GAME.start(4, 3, 12_000, {})
    for _ in turns(seat(match, 3, *(PlayerSpec(player, None, {}) for player in players))):
        field = match.field
        living = np.concatenate([field.units_of(owner) for owner in range(3)])
        filled = np.bincount(field.occupant[field.occupant != NOBODY], minlength=living.max() + 1)
        assert (filled[living] == field.sizes[field.kind[living]] ** 2).all() and filled.sum() == filled[living].sum()
        assert (field.occupant[field.cell[living]] == living).all() and (field.world.stocks >= 0).all()


@pytest.mark.parametrize(
    ("script", "buildings", "soldier"),
    [
        (FootmenRush, ["barracks"], "footman"),
        (ArchersRush, ["lumber mill", "barracks"], "archer"),
        (CatapultsRush, ["lumber mill", "blacksmith", "barracks"], "catapult"),
        (KnightsRush, ["lumber mill", "blacksmith", "barracks", "fortress", "stable"], "knight"),
        (Expert, ["lumber mill", "blacksmith", "barracks", "fortress", "stable"], "knight"),
    ],
)
def test_a_script_builds_its_list_and_attacks_in_waves_of_four(script, buildings, soldier):
    text = (BUNDLED.parent / "rts_lvl0.map").read_text().replace("peasant = 53 18", "fortress = 50 18")
    match = GAME.start_on(read_map(Path("idle.map"), GAME.ruleset, text), 0)
    for _ in turns(seat(match, 0, PlayerSpec(script, None, {}))):
        pass
    given = [(turn, match.domain.actions[action.type].term) for turn, action in match.history]
    built = [term.argument for _, term in given if term.predicate == "build"]
    assert [name for name in built if name != "tower"] == ["town hall", *buildings]
    assert built.count("tower") == (4 if script is Expert else 0)
    assert {term.argument for _, term in given if term.predicate == "train"} == {"peasant", soldier}
    attacks = [turn for turn, term in given if term.predicate == "attack"]
    assert attacks.count(attacks[0]) == 4 and match.outcome == "win"
