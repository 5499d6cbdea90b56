"""Games in RC_RL's dialect. A cell has 30 pixels."""

import pytest

from gvgp_games.vgdl.domain import domain_of
from gvgp_games.vgdl.game import load
from kb.errors import InputError
from reasoner.arcade.vocabulary import ALIVE, SCORE, TIME, at_most, holds

RC = "frame_rate=30"


@pytest.fixture
def saved(tmp_path):
    def save(rules, level="Ab", sprites="b > Passive", name="g", **settings):
        lines = [" SpriteSet", sprites, " LevelMapping", "b > b", " InteractionSet", *rules.split("; ")]
        text = "".join(f"{line}\n" if line[0] == " " else f"  {line}\n" for line in lines)
        (tmp_path / f"{name}.txt").write_text(f"BasicGame\n{text}")
        (tmp_path / "g_lvl0.txt").write_text(level)
        return load(tmp_path / f"{name}.txt", **settings)

    return save


def test_a_word_of_its_own_tells_the_dialect_unless_another_word_is_foreign_to_it(saved):
    assert 'rc-rl dialect, as only it has "nothing"' in saved("b avatar > nothing").rules.notes[0]
    assert saved("b avatar > stepBack").description.dialect == "gvgai"
    with pytest.raises(InputError, match=r'g\.txt:7: the gvgai dialect has no effect "nothing", unlike rc-rl'):
        saved("b avatar > nothing; b wall > spawn stype=b")


def test_what_its_engine_passes_over_is_noted_with_its_line(saved):
    game = saved("bb avatar > nothing; EOS b > killSprite", "Ab?", "b > RandomNPC cons=3")
    assert game.description.interactions == ()
    assert [note.partition(": ")[0] for note in game.rules.notes[1:]] == [
        "g.txt:8",
        "g.txt:3",
        "g.txt:7",
        "g_lvl0.txt:1",
    ]
    assert 'did you mean "b"' in game.rules.notes[3]


def test_a_line_without_its_arrow_is_refused_unless_slips_are_tolerated(saved):
    with pytest.raises(InputError, match=r'g\.txt:8: cannot read "b avatar stepBack"'):
        saved("b b > nothing; b avatar stepBack")
    assert "g.txt:8" in saved("b b > nothing; b avatar stepBack", slips="tolerate").rules.notes[1]


def test_a_rule_file_for_one_level_finds_that_level(saved, tmp_path):
    (tmp_path / "g_lvl1.txt").write_text("bA")
    assert saved("b b > nothing", name="g_desc_1").levels == (1,)


def test_a_class_that_is_not_simulated_stops_only_the_levels_that_have_it(saved):
    assert saved("b b > nothing", "Aw", "b > AStarChaser stype=avatar").new_state().tick == 0
    with pytest.raises(InputError, match=r"g\.txt:3: AStarChaser is not simulated"):
        saved("b b > nothing", "Ab", "b > AStarChaser stype=avatar").new_state()


def test_scores_and_resources_come_before_kills_and_kills_before_moves(build, play):
    rules = (
        "avatar k > stepBack; k avatar > killIfOtherHasMore resource=k; avatar k > changeResource resource=k value=1"
    )
    state = play(build("k > Resource limit=1", "Ak", rules + "; avatar k > changeScore value=2.5", header=RC), "r")
    assert (state.sprites(), state.resources, state.score) == ({"avatar": [[0, 0]]}, {"k": 1}, 2.5)


def test_a_resource_falls_to_minus_one(build, play):
    rules = "avatar p > changeResource resource=m value=-1; avatar p > killIfHasLess resource=m limit=-1"
    state = build("p > Immovable; m > Resource limit=2", "Ap", rules, "SpriteCounter stype=avatar win=False", RC)
    assert (play(state, "r").resources, state.outcome) == ({"m": -1}, "loss")


@pytest.mark.parametrize(("level", "avatar", "boxes"), [("Abb.", 30, [60, 90]), ("Abbw", 0, [30, 60])])
def test_a_train_of_boxes_moves_or_stops_as_one(build, play, level, avatar, boxes):
    rules = "b avatar > bounceForward; c b > bounceForward; c wall > stepBack"
    sprites = play(build("b > Passive; c > Passive", level.replace("bb", "bc"), rules, header=RC), "r").sprites()
    assert (sprites["avatar"][0][0], [sprites[name][0][0] for name in "bc"]) == (avatar, boxes)


def test_a_pair_meets_once_a_tick_though_the_rules_run_again(build, play):
    rules = "avatar p > changeScore value=1; q avatar > changeScore value=10"
    assert play(build("p > Immovable; q > Immovable", "Ap", rules, header=RC), "r.").score == 2


@pytest.mark.parametrize(("period", "ticks"), [(4, [4, 8, 12, 16]), (12, [3, 15])])
def test_a_spawner_goes_by_its_spawn_cooldown(build, play, period, ticks):
    state = build(f"s > SpawnPoint stype=m spawnCooldown={period}; m > Missile", "As", header=RC)
    assert [tick for tick in range(1, 17) if [60, 0] in play(state, ".").sprites().get("m", [])] == ticks


def test_a_cooldown_counts_turns_and_not_the_time_since_a_step(build, play):
    state = build("m > Missile cooldown=3", "m.../A...", header=RC)
    assert [play(state, ".").sprites()["m"][0][0] for _ in range(5)] == [0, 30, 30, 30, 60]


def test_a_timeout_pays_its_bonus_at_each_tick_before_it_and_a_counter_at_the_end(build, play):
    endings = "Timeout limit=4 win=True bonus=.5; SpriteCounter stype=g bonus=10"
    ends = [play(build("g > Immovable", "Ag", "g avatar > killSprite", endings, RC), keys) for keys in (".....", "..r")]
    assert [(state.tick, state.score, state.outcome) for state in ends] == [(4, 1.5, "win"), (3, 11, "win")]


def test_a_sword_lasts_twenty_ticks_and_an_avatar_turns_as_it_steps(build, play):
    state = play(build("s > OrientedFlicker; avatar > ShootAvatar stype=s", "..A", header=RC), "l!")
    assert ["s" in play(state, keys).sprites() for keys in ("", "." * 20, ".")] == [True, True, False]
    assert state.position == (30, 0)


def test_influences_follow_its_order_of_rules_and_its_bonus(build):
    rules = "avatar p > killIfHasLess resource=m limit=-1; avatar p > changeResource resource=m value=-1"
    rules += "; k avatar > collectResource resource=m value=2"
    sprites = "p > Immovable; k > Immovable; m > Resource limit=2"
    description = build(sprites, "Apk", rules, "Timeout limit=9 win=True bonus=.5", RC).tables.rules
    ways = {(str(way.cause), str(way.effect)): way for way in domain_of(description, hidden=False).stated}
    assert ways["avatar touches p", str(ALIVE)].conditions == (at_most(holds("m"), 0),)
    assert ways["avatar touches k", str(holds("m"))].magnitude == 2
    assert ways[str(TIME), str(SCORE)].magnitude == 0.5


def test_an_effect_that_does_nothing_states_no_influence(shared, play):
    game = load(shared / "cases/noop-effect/attic.txt")
    assert (game.rules.counts["terminations"], game.rules.counts["mappings"]) == (1, 2)
    assert not {influence.source.line for influence in game.domain.stated} & {6, 7}
    assert play(game.new_state(), "rrrr").outcome == "win"


def test_its_words_for_score_and_spawning(shared, play):
    game = load(shared / "cases/score-and-spawn-words/kiln.txt")
    assert [way.magnitude for way in game.domain.stated if way.source.line == 8] == [3]
    state = game.new_state()
    assert [tick for tick in range(1, 16) if "smoke" in play(state, ".").sprites()] == [7, 8, 14, 15]
    assert (play(state, "rrrr").outcome, state.score) == ("win", 7)
