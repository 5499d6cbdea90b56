"""The rules of the engine, on games small enough to work out on paper. A cell is 10 pixels."""

import pytest

from gvgp_games.vgdl.drawing import Painter
from gvgp_games.vgdl.engine.tables import MOST_SPRITES
from reasoner.board import BARE


def test_a_missile_rests_in_its_first_turn_and_then_moves_by_whole_pixels(build, play):
    state = build("m > Missile orientation=RIGHT speed=0.38", "m..A")
    assert [play(state, ".").sprites()["m"] for _ in range(3)] == [[[0, 0]], [[3, 0]], [[6, 0]]]


def test_a_wanderer_draws_what_java_draws(build, play):
    # new java.util.Random(42) gives 2, 0, 2, 0, 1 for nextInt(4): down, up, down, up, left.
    state = build("n > RandomNPC", "A../.n./...", seed=42)
    assert [play(state, ".").sprites()["n"][0] for _ in range(5)] == [[10, 20], [10, 10], [10, 20], [10, 10], [0, 10]]


def test_a_box_is_pushed_until_it_meets_a_wall(build, play):
    state = build("b > Passive", "Ab.w", "b avatar > bounceForward; b wall > undoAll")
    assert play(state, "r").sprites(with_fixed=False) == {"avatar": [[10, 0]], "b": [[20, 0]]}
    assert play(state, ".r").sprites(with_fixed=False) == {"avatar": [[10, 0]], "b": [[20, 0]]}
    assert [(event.first, event.second) for event in state.events()] == [("b", "avatar"), ("b", "wall")]


def test_a_lasting_overlap_of_still_sprites_acts_in_every_tick(build, play):
    state = build("p > Immovable", "Ap", "avatar p > stepBack repeat=0; p avatar > halfSpeed scoreChange=2")
    assert play(state, "r..").score == 6
    assert play(state, "l..").score == 6


def test_a_later_line_for_a_pair_already_seen_runs_early(build, play):
    rules = "avatar p > halfSpeed; p avatar > killSprite scoreChange=1; avatar p > stepBack"
    assert play(build("p > Immovable", "Ap", rules), "r").score == 0


def test_a_resource_stays_where_it_is_once_the_avatar_is_full(build, play):
    state = play(build("c > Resource limit=2", "Accc", "c avatar > collectResource scoreChange=1"), "rrr")
    assert (state.resources, state.score, state.sprites()["c"]) == ({"c": 2}, 2, [[30, 0]])


def test_a_transformed_avatar_keeps_what_it_holds(build, play):
    sprites = "c > Resource; k > Immovable; avatar > MovingAvatar healthPoints=3; hero > HorizontalAvatar"
    state = play(build(sprites, "Ack", "c avatar > collectResource; avatar k > transformTo stype=hero"), "rr")
    assert (state.avatar, state.resources, state.health) == ("hero", {"c": 1}, 3)
    assert state.actions == ("ACTION_NIL", "ACTION_LEFT", "ACTION_RIGHT")


def test_a_timer_fires_once_for_each_collision_and_scores_twice(build, play):
    rules = "avatar p > addTimer timer=3 ftype=killAll stype=d scoreChange=1"
    state = play(build("p > Immovable; d > Immovable", "Ap.d", rules), "r.r")
    assert (state.score, "d" in state.sprites()) == (2, True)
    assert (play(state, "..").score, "d" in state.sprites()) == (4, False)


def test_a_shield_lasts_one_tick(build, play):
    rules = "avatar s > shieldFrom stype=f ftype=killSprite; s avatar > killSprite; avatar f > killSprite"
    state = build("s > Missile orientation=RIGHT; f > Immovable", "sfA", rules, "SpriteCounter stype=avatar")
    assert play(state, ".l").outcome is None
    assert play(state, ".").outcome == "loss"


def test_a_path_chaser_walks_around_walls(build, play):
    state = build("c > PathChaser stype=avatar", "Awc/.w./...", header="square_size=10 obs=wall")
    assert [play(state, ".").sprites()["c"][0] for _ in range(4)] == [[20, 10], [20, 20], [10, 20], [0, 20]]


def test_gravity_adds_to_the_speed_of_a_fall(build, play):
    state = build("m > Missile physicstype=CONT orientation=DOWN gravity=2", "mA")
    assert [play(state, ".").sprites()["m"][0][1] for _ in range(5)] == [0, 1, 4, 9, 16]


@pytest.mark.parametrize(("endings", "ticks", "outcome"), [("Timeout limit=5 win=True", 6, "win"), ("", 2001, "loss")])
def test_a_game_ends_one_tick_after_its_limit(build, play, endings, ticks, outcome):
    state = play(build("p > Passive", "Ap", endings=endings), "." * 2100)
    assert (state.tick, state.outcome) == (ticks, outcome)


def test_rules_tell_apart_more_types_than_there_are_contact_bits(build, play):
    sprites = "; ".join([*(f"t{n} > Immovable" for n in range(70)), "y > Immovable", "z > Immovable"])
    rules = "; ".join(f"avatar {name} > halfSpeed" for name in (f"t{n}" for n in range(70)))
    rules += "; avatar y > reverseDirection scoreChange=1; avatar z > reverseDirection scoreChange=10"
    assert play(build(sprites, "Azy", rules), "r.r.").score == 22


def test_sprites_far_off_the_screen_meet_only_what_they_overlap(build, play):
    state = build("m > Missile orientation=RIGHT; p > Passive", "pAm", "p m > killSprite")
    assert play(state, "." * 100).sprites()["p"] == [[0, 0]]


def test_a_copy_makes_thousands_of_sprites_up_to_the_limit_of_gvgai(build, play):
    state = build("m > Missile orientation=DOWN; s > SpawnPoint stype=m", "A" + "s" * 100).copy()
    assert (len(play(state, "." * 90).sprites()["m"]), state.refused) == (9000, 0)
    assert sum(map(len, play(state, "." * 20).sprites().values())) == MOST_SPRITES + 1
    assert state.refused == 110 * 100 + 101 - (MOST_SPRITES + 1)


def test_a_level_above_that_limit_keeps_all_its_sprites(build):
    state = build("p > Passive", "/".join(["A" + "p" * 149, *["p" * 150] * 99]), "p avatar > killSprite")
    assert len(state.sprites()["p"]) == 14_999


def test_sprites_that_no_rule_can_change_are_not_copied(build):
    bare, walled = (build("p > Passive", f"A{cell * 20}", "avatar wall > stepBack") for cell in ".w")
    assert walled.size == bare.size


def test_the_grid_marks_every_cell_that_an_observed_sprite_overlaps(build, play):
    state = play(build("m > Missile orientation=RIGHT speed=0.5; h > Immovable hidden=True", "m.h/A.w"), "..")
    assert dict(zip(state.tables.observed, state.grid().tolist(), strict=True)) == {
        "wall": [[0, 0, 0], [0, 0, 1]],
        "avatar": [[0, 0, 0], [1, 0, 0]],
        "m": [[1, 1, 0], [0, 0, 0]],
    }


def test_the_board_leaves_out_the_invisible_and_puts_the_avatar_on_top(build, play):
    sprites = "avatar > OrientedAvatar; m > Missile orientation=LEFT speed=0.5 color=RED; i > Passive invisible=True"
    state = play(build(sprites, "wwwwwwww/Aim....."), ".u")
    board = Painter(state.tables).board(state)
    marks = [(board.looks[mark.look].glyph, mark.x, mark.y, mark.label) for mark in board.marks]
    assert marks == [("m", 1.5, 1, ""), ("@", 0, 1, "^")]
    assert [look != BARE and board.looks[look].name for look in board.ground] == ["wall"] * 8 + [False] * 8
