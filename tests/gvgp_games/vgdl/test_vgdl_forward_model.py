"""Copies, seeds, and the model that searches get."""

import pickle
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gvgp_games.vgdl.engine.model import copy_state, fingerprint
from gvgp_games.vgdl.engine.slots import advance, header
from gvgp_games.vgdl.family import BUNDLED
from gvgp_games.vgdl.game import load
from kb.errors import InputError
from reasoner.jit import kernel
from reasoner.search import model as core
from reasoner.search import spatial

game_named = cache(load)
GAMES, SEEDS, KEYS = st.sampled_from(sorted(BUNDLED)), st.integers(0, 2**40), st.text(".uldr!", max_size=60)


def seen(state):
    return state.tick, state.score, state.outcome, state.resources, state.health, state.sprites(), state.events()


@given(GAMES, SEEDS, KEYS, KEYS)
def test_a_clone_behaves_as_its_original(play, name, seed, before, after):
    state = play(game_named(name).new_state(0, seed), before)
    twins = state.clone(), pickle.loads(pickle.dumps(state))
    assert [seen(play(twin, after)) for twin in twins] == [seen(play(state, after))] * 2


@given(GAMES, st.integers(0, 4), SEEDS, KEYS, KEYS)
def test_the_same_seed_gives_the_same_episode_whatever_its_copies_do(play, name, level, seed, keys, others):
    alone, copied = (game_named(name).new_state(level, seed) for _ in range(2))
    for key in keys:
        play(copied.copy(), others[:5])
        assert seen(play(copied, key)) == seen(play(alone, key))


def test_a_copy_has_a_random_stream_of_its_own(build, play):
    state = build("n > RandomNPC", "A" + "n" * 20)
    one, same, other, unseeded = (seen(play(state.copy(seed), "..")) for seed in (0, 0, 1, None))
    assert one == same
    assert len({str(ending) for ending in (one, other, unseeded, seen(play(state, "..")))}) == 4


def test_the_search_model_shows_the_present_without_its_random_stream():
    match = game_named("butterflies").start(0, 7, None, {})
    model = match.forward_model(4)
    assert header(model)["random"] != header(game_named("butterflies").new_state(0, 7).model)["random"]
    match.advance()
    assert match.forward_model(4) is model
    assert header(model)["clock"] == 0


def test_the_fingerprint_returns_when_a_box_is_pushed_back(build, play):
    state = build("b > Passive", "Ab../....", "b avatar > bounceForward")
    start = fingerprint(state.model, 0)
    assert fingerprint(play(state, "du.").model, 0) == start
    assert fingerprint(play(state, "r").model, 0) != start
    assert fingerprint(play(state, "drrul").model, 0) == start


def test_a_slot_of_a_large_model_grows_without_touching_the_next():
    match = game_named("survivezombies").start(0, 0, None, {})
    model = match.forward_model(20_000)
    for slot in (19_998, 19_999):
        copy_state(model, 0, slot)
    for _ in range(300):
        advance(model, 19_998, 0)
    assert fingerprint(model, 19_999) == fingerprint(model, 0) != fingerprint(model, 19_998)


def test_many_slots_take_little_address_space_and_grow_with_the_game(tmp_path):
    (tmp_path / "g.txt").write_text("BasicGame\n SpriteSet\n  s > SpawnPoint stype=wall\n LevelMapping\n  s > s")
    (tmp_path / "g_lvl0.txt").write_text("A" + "s" * 50)
    match = load(tmp_path / "g.txt").start(0, 0, None, {})
    model = match.forward_model(16_000)
    assert model.slots.nbytes < 1.1 * 2**30
    for slot in (1, 2):
        copy_state(model, 0, slot)
    for _ in range(20):
        advance(model, 1, 0)
        match.advance()
    assert (header(model._replace(slots=model.slots[len(model.slots) // 16_000 :]))["outcome"], match.outcome) == (
        core.TIE,
        None,
    )
    assert fingerprint(model, 2) == fingerprint(model, 0)
    larger = match.forward_model(16_000)
    advance(larger, 0, 0)
    assert (header(larger)["clock"], header(larger)["outcome"]) == (20, core.ONGOING)


def test_a_heap_that_clones_itself_is_stopped_with_the_limit_and_the_rule(shared, play):
    with pytest.raises(InputError, match=r'bats\.txt:5: tick \d+ has more than the limit of 250,000 overlaps.*"bat"'):
        play(load(shared / "cases/files/bats.txt").new_state(), "." * 20)


@kernel
def step_and_look(model, action, kind, things, avatar, events):
    core.copy_state(model, 0, 1)
    core.advance(model, 1, action)
    spatial.observe_avatar(model, 1, avatar)
    found, met = spatial.locate(model, 1, kind, things), spatial.collisions(model, 1, events)
    return core.score(model, 1), spatial.holding(model, 1, 0), spatial.count(model, 1, kind), found, met


def test_a_search_sees_walls_the_avatar_and_collisions(tmp_path):
    rules = "BasicGame\n SpriteSet\n  c > Resource\n LevelMapping\n  c > c\n InteractionSet\n"
    (tmp_path / "g.txt").write_text(rules + "  c avatar > collectResource scoreChange=3")
    (tmp_path / "g_lvl0.txt").write_text("wAcw")
    match = load(tmp_path / "g.txt").start(0, 0, None, {})
    things, avatar, events = (np.zeros(4, dtype) for dtype in (spatial.THING, spatial.AVATAR, spatial.COLLISION))
    right, (wall, me, coin) = (
        match.arena.directions.index((1, 0)),
        map(match.arena.kinds.index, ("wall", "avatar", "c")),
    )
    assert step_and_look(match.forward_model(2), right, wall, things, avatar, events) == (3, 1, 2, 2, 1)
    assert things[:2].tolist() == [(0.5, 0.5), (3.5, 0.5)]
    assert avatar[["kind", "x", "y"]][0].tolist() == (me, pytest.approx(2.5), 0.5)
    assert events[0].tolist() == (coin, me, pytest.approx(2.5), 0.5)
    assert match.describe(match.press(right)) == "press RIGHT"


HAUNTED = """BasicGame
 SpriteSet
  ghost > RandomNPC hidden=True
  trap > Immovable hidden=True
  box > Passive
  hole > Immovable
  snail > Missile orientation=RIGHT cooldown=9
  avatar > MovingAvatar cooldown=3
 LevelMapping
  g > ghost
  t > trap
  b > box
  h > hole
  s > snail
 InteractionSet
  trap avatar > killSprite
  box avatar > bounceForward
  box hole > killSprite
"""


def haunted(folder, level, rules):
    (folder / "g.txt").write_text(HAUNTED)
    (folder / "g_lvl0.txt").write_text(level)
    return load(folder / "g.txt", rules=rules).start(0, 0, None, {})


def looks(match, kind, key=(0, 0), steps=1):
    """Return all that a search can read after each of some steps."""
    model, readings = match.forward_model(2), []
    for _ in range(steps):
        things, avatar, events = (np.zeros(4, dtype) for dtype in (spatial.THING, spatial.AVATAR, spatial.COLLISION))
        action, number = match.arena.directions.index(key), match.arena.kinds.index(kind)
        figures = step_and_look(model, action, number, things, avatar, events)
        met = [{match.arena.kinds[one], match.arena.kinds[other]} for one, other, *_ in events[: figures[-1]].tolist()]
        readings.append((figures, things.tolist(), avatar.tolist(), fingerprint(model, 1), met))
        copy_state(model, 1, 0)
    return readings


@pytest.mark.parametrize("kind", ["ghost", "trap"])
@pytest.mark.parametrize("rules", ["read", "hidden"])
def test_hidden_sprites_leave_no_sign_if_the_rules_are_hidden(tmp_path, rules, kind):
    empty, full = (looks(haunted(tmp_path, level, rules), kind, (1, 0), 6) for level in ("A     ", "At t g"))
    assert (empty == full) == (rules == "hidden")


@pytest.mark.parametrize("rules", ["read", "hidden"])
def test_timers_do_not_show_if_the_rules_are_hidden(tmp_path, rules):
    first, second = looks(haunted(tmp_path, "A s  ", rules), "snail", steps=2)
    assert first[1] == second[1]
    assert (first[2] == second[2]) == (first[3] == second[3]) == (rules == "hidden")


@pytest.mark.parametrize(("rules", "more"), [("read", [{"box", "hole"}]), ("hidden", [])])
def test_only_the_avatars_collisions_are_reported_if_the_rules_are_hidden(tmp_path, rules, more):
    met = [pair for *_, pairs in looks(haunted(tmp_path, "Abh ", rules), "box", (1, 0), 4) for pair in pairs]
    assert met == [{"box", "avatar"}, *more]
