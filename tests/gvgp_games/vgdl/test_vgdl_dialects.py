"""Games in py-vgdl's dialect."""

import pytest

from gvgp_games.vgdl.game import load
from kb.errors import InputError

PY = "block_size=10"
SAMPLES = ["aliens", "boulderdash", "chase", "frogs", "missilecommand", "portals", "sokoban", "survivezombies", "zelda"]


@pytest.mark.parametrize("name", SAMPLES)
def test_its_games_are_recognised_and_play(shared, play, name):
    game = load(shared / f"vgdl/dialects/{name}.txt")
    assert "read in the py-vgdl dialect" in game.rules.notes[0]
    assert play(game.new_state(), "....").tick == 4


@pytest.mark.parametrize(("file", "line"), [("vgdl/dialects/platformer.txt", 3), ("cases/gravity-refused/kite.txt", 4)])
def test_its_continuous_physics_is_read_and_listed_but_not_played(shared, file, line):
    game = load(shared / file)
    assert f"physics GravityPhysics ({game.description.file}:{line})" in game.rules.not_simulated
    assert game.domain.stated
    with pytest.raises(InputError, match=rf"\.txt:{line}: \w+ is not simulated"):
        game.new_state()


def test_the_user_can_overrule_the_dialect(shared):
    assert load(shared / "vgdl/dialects/zelda.txt", dialect="gvgai").description.dialect == "gvgai"


@pytest.mark.parametrize(("header", "held", "left"), [("square_size=10", 1, False), (PY, 3, True)])
def test_collecting_leaves_the_resource_where_it_is(build, play, header, held, left):
    state = play(build("c > Resource limit=3", "Ac", "c avatar > collectResource", header=header), "r...")
    assert (state.resources["c"], "c" in state.sprites()) == (held, left)


@pytest.mark.parametrize(("header", "held"), [("square_size=10", 2), (PY, 3)])
def test_a_change_of_a_resource_is_clamped_to_its_limit(build, play, header, held):
    state = build("c > Resource limit=3", "Ac", "avatar c > changeResource resource=c value=2", header=header)
    assert play(state, "r.").resources == {"c": held}


def test_rules_run_in_file_order(build, play):
    rules = "avatar p > reverseDirection; p avatar > killSprite scoreChange=1; avatar p > stepBack"
    assert play(build("p > Immovable", "Ap", rules, header=PY), "r").score == 1


def test_a_transformation_carries_no_resources_and_outlives_its_former_self(build, play):
    rules = "c avatar > collectResource; avatar k > transformTo stype=hero; hero avatar > killSprite"
    state = play(build("c > Resource; k > Immovable; hero > MovingAvatar", "Ack", rules, header=PY), "rr")
    assert (state.sprites()["hero"], state.resources) == ([[20, 0]], {})


def test_nothing_pauses_or_turns_on_the_spot(build, play):
    state = play(build("m > Missile; avatar > OrientedAvatar", "m../.A.", header=PY), "l")
    assert state.sprites() == {"m": [[10, 0]], "avatar": [[0, 10]]}


def test_a_flicker_lasts_as_many_ticks_as_its_limit(build, play):
    state = build("s > Flicker limit=2; avatar > ShootAvatar stype=s", "A.", header=PY)
    assert ["s" in play(state, key).sprites() for key in "!.."] == [True, True, False]


def test_a_termination_can_score_and_count_a_resource(build, play):
    ending = "ResourceCounter stype=gold limit=3 win=True scoreChange=50"
    state = play(build("p > Passive", "Ap", "avatar ANY > changeResource resource=gold", ending, PY), "." * 9)
    assert (state.tick, state.outcome, state.score) == (3, "win", 50)


def test_a_conveyor_carries_and_a_rotating_avatar_turns(build, play):
    sprites = "c > Conveyor orientation=DOWN strength=2; avatar > RotatingAvatar"
    state = build(sprites, "Ac./.../...", "avatar c > conveySprite", header=PY)
    assert [play(state, keys).position for keys in ("u", "lu", "rd")] == [(10, 20), (10, 10), (0, 10)]


def test_spending_stops_at_zero(build, play):
    rules = "c avatar > collectResource; c avatar > killSprite; avatar t > SpendResource target=c amount=2"
    state = build("c > Resource value=3 limit=9; t > Immovable", "Act", rules, header=PY)
    assert [play(state, key).resources for key in "rr."] == [{"c": 3}, {"c": 1}, {}]
