"""Reading games and levels, good and bad."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from gvgp_games.vgdl.engine.tables import Tables
from gvgp_games.vgdl.game import VgdlGame, load
from gvgp_games.vgdl.levels import parse_level
from gvgp_games.vgdl.ontology import ACTIONS, CLASSES, EFFECTS
from gvgp_games.vgdl.state import GameState
from kb.errors import InputError
from tests.gvgp_games.vgdl.reading import parse_game

GAME = """BasicGame square_size=10
    SpriteSet
        coin > Resource limit=5
        enemy > speed=0.5
            bat > RandomNPC cooldown=2
            ghost > Chaser stype=avatar speed=0.25
    LevelMapping
        c > coin
        b > bat
        . >
    InteractionSet
        avatar wall EOS > stepBack
        coin avatar > collectResource scoreChange=1
        avatar enemy > killSprite
    TerminationSet
        SpriteCounter stype=coin win=True
"""
LEVEL = "wwwww\nwAcbw\nw...w\nwwwww\n"
FILE = Path("cave.txt")


@pytest.fixture
def saved(tmp_path):
    def save(game=GAME, level=LEVEL, **options):
        (tmp_path / "cave.txt").write_bytes(game.encode())
        (tmp_path / "cave_lvl0.txt").write_bytes(level.encode())
        return load(tmp_path / "cave.txt", **options)

    return save


def test_children_inherit_parameters_and_rules_reach_the_whole_family():
    game = parse_game(GAME, FILE)
    assert [game.sprites[name].parameters["speed"] for name in ("bat", "ghost")] == [0.5, 0.25]
    assert game.family("enemy") == ("enemy", "bat", "ghost")
    assert game.family("bat") == ("enemy", "bat")
    assert [(rule.second, rule.line) for rule in game.interactions[:3]] == [("wall", 12), ("EOS", 12), ("avatar", 13)]


def test_facts_have_their_line_and_implicit_types_say_so(saved):
    facts = {(fact.subject, fact.predicate): fact for fact in saved().rules.facts}
    cooldown = facts["bat", "cooldown"]
    assert (cooldown.value, Path(cooldown.source.file).name, cooldown.source.line) == (2, "cave.txt", 5)
    assert facts["wall", "class"].source.kind == "implicit"


@pytest.mark.parametrize("settings", [{}, {"rules": "hidden"}])
def test_the_facts_alone_make_the_same_game_and_name_no_folder(saved, tmp_path, settings):
    game = saved(**settings)
    for file in tmp_path.iterdir():
        file.unlink()
    again = VgdlGame.from_rules(game.rules, settings)
    assert vars(again) == vars(game)
    assert tmp_path.name not in repr((game.rules.facts, game.rules.notes, game.domain))


def changed(game, subject, predicate, old, new):
    place = [(fact.subject, fact.predicate, fact.value) for fact in game.rules.facts].index((subject, predicate, old))
    facts = list(game.rules.facts)
    facts[place] = replace(facts[place], value=new)
    return VgdlGame.from_rules(replace(game.rules, facts=tuple(facts)), {})


def test_a_changed_fact_changes_the_game(saved, play):
    game, rule = saved(), "coin avatar collectResource"
    assert play(changed(game, rule, "scoreChange", 1, 7).new_state(), "r").score == 7
    assert changed(game, "enemy", "speed", 0.5, 2).description.sprites["bat"].parameters["speed"] == 2
    assert changed(game, "level 0", "row", "wAcbw", "wcbAw").new_state().position == (30, 10)
    assert changed(game, "wall", "class", "Immovable", "Missile").description.sprites["wall"].sprite_class == "Missile"
    with pytest.raises(InputError, match=r'cave\.txt:13: no sprite type is named "con"'):
        changed(game, rule, "first", "coin", "con")


def test_a_comment_changes_only_the_lines_of_facts(saved):
    plain, commented = (
        [(f.subject, f.predicate, f.value) for f in saved(top + GAME).rules.facts] for top in ("", "#\n")
    )
    assert plain == commented


@pytest.mark.parametrize("subject", ["game", "bat", "c", "avatar wall stepBack", "SpriteCounter", "level 0"])
def test_a_fact_that_would_be_ignored_is_refused(saved, subject):
    rules = saved().rules
    odd = replace(next(fact for fact in rules.facts if fact.subject == subject), predicate="colour")
    with pytest.raises(InputError, match='"colour"'):
        VgdlGame.from_rules(replace(rules, facts=(*rules.facts, odd)), {})


def test_a_fact_that_names_a_sprite_type_refers_to_it(saved):
    named = {(fact.predicate, fact.value) for fact in saved().rules.facts if fact.refers_to == "sprite"}
    assert {("parent", "enemy"), ("stype", "avatar"), ("second", "wall"), ("makes", "bat")} <= named
    assert ("second", "EOS") not in named


@pytest.mark.parametrize(("first", "height"), [("  \n", 4), ("\n \t\n\n", 4), ("     \n", 5)])
def test_a_blank_first_line_is_skipped_unless_it_is_a_whole_row(saved, first, height):
    level = saved(level=first + LEVEL).layouts[0]
    assert (level.width, level.height, level.notes) == (5, height, ())


def test_two_files_of_one_level_are_refused(saved, tmp_path):
    (tmp_path / "cave_lvl00.txt").write_text(LEVEL)
    with pytest.raises(InputError, match=r"cave_lvl0\.txt is level 0 too"):
        saved()


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("\n        bat", "\n\t\t\tbat").replace("\n        c >", "\n\t\tc >"),
        lambda text: text.replace("\n", " \t \n"),
        lambda text: text + "\n  \n\n",
        lambda text: text.rstrip(),
        lambda text: text.replace("Set\n", "Set  # a > b\n").replace(" > ", ">").replace("limit=", "limit = "),
    ],
)
def test_how_a_file_was_saved_changes_nothing(saved, resave):
    plain, other = saved(), saved(resave(GAME), resave(LEVEL))
    assert (other.description, other.layouts) == (plain.description, plain.layouts)


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("RandomNPC", "RandomNCP", 5, 'no sprite class is named "RandomNCP"; did you mean "RandomNPC"'),
        ("killSprite", "killSprit", 14, 'no effect is named "killSprit"; did you mean "killSprite"'),
        ("cooldown", "cooldwn", 5, 'no parameter is named "cooldwn"; did you mean "cooldown"'),
        ("avatar enemy", "avatar enemi", 14, 'no sprite type is named "enemi"; did you mean "enemy"'),
        ("stype=coin", "stype=coins", 16, 'no sprite type is named "coins"; did you mean "coin"'),
        ("c > coin", "c > con", 8, 'no sprite type is named "con"; did you mean "coin"'),
        ("b > bat", "b > enemy", 9, "which has no class"),
        ("SpriteCounter", "SpriteCount", 16, 'did you mean "SpriteCounter"'),
        ("LevelMapping", "LevelMaping", 7, 'did you mean "LevelMapping"'),
        ("            ghost", "          ghost", 6, 'bad indentation: "ghost" does not line up'),
        ("        avatar enemy", "          avatar enemy", 14, "is indented under the line before"),
        ("        SpriteCounter", "    SpriteCounter", 16, "should be indented further than TerminationSet"),
        ("avatar enemy >", "avatar enemy", 14, "an interaction is written"),
        ("stype=avatar ", "", 6, "Chaser needs the parameter stype"),
        ("speed=0.5", "speed=__import__('os')", 4, "speed is a number"),
        ("cooldown=2", "cooldown=2.5", 5, "cooldown is a whole number"),
        ("limit=5", "limit=" + "5" * 5000, 3, "at most 5,000 characters"),
        ("square_size=10", "square_size=0", 1, "out of range"),
        ("square_size=10", "no_players=2", 1, "only one-player games"),
        ("killSprite", "waterPhysics", 14, "waterPhysics is not simulated"),
        ("enemy > killSprite", "TIME > killSprite repeating=True", 14, "needs a timer"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_slip_in_the_rules_gets_its_line_and_cause(saved, right, wrong, line, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        saved(GAME.replace(right, wrong))
    assert (raised.value.file.name, raised.value.line) == ("cave.txt", line)


@pytest.mark.parametrize(
    ("level", "line", "cause"),
    [
        ("www\nwAC\n", 2, 'the LevelMapping has no "C"; did you mean "c"'),
        ("www\nwcw\n", 1, 'the level has no avatar; put "A" in it'),
        ("", 1, "no avatar"),
        ("A" + "." * 1000, 1, "1,000 cells a side"),
    ],
)
def test_a_slip_in_a_level_gets_its_line_and_cause(saved, level, line, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        saved(level=level)
    assert (raised.value.file.name, raised.value.line) == ("cave_lvl0.txt", line)


@pytest.mark.parametrize(
    ("right", "wrong", "note"),
    [
        ("speed=0.5", "speed=0.5 total=3", '4: total means nothing to "enemy" and its children'),
        ("cooldown=2", "cooldown=2 cooldown=3", "5: cooldown is given twice"),
        ("        . >", "        c >\n        . >", '10: "c" is mapped again; this replaces line 8'),
        ("EOS > stepBack", "EOS > bounceForward", "12: bounceForward needs a second sprite"),
        ("coin avatar >", "bat avatar >", '13: "bat" is no Resource'),
        ("> Resource limit=5", "> Passive is_resource=True", '13: "coin" is no Resource'),
        ("> killSprite", "> killSprite prob=0.5", "14: prob means nothing to killSprite"),
        ("> killSprite", "> addTimer timer=3 ftype=killSprite", "14: a timer has no sprite for killSprite"),
        ("win=True", "win=True scoreChange=5", "16: scoreChange means nothing to SpriteCounter"),
        ("SpriteCounter stype=coin", "Timeout limit=3000", "16: this Timeout is never reached"),
    ],
)
def test_whatever_takes_no_effect_is_noted_with_its_line(saved, right, wrong, note):
    assert saved(GAME.replace(right, wrong)).rules.notes[1].startswith(f"cave.txt:{note}")
    assert len(saved().rules.notes) == 1


def test_tolerating_an_unknown_effect_ignores_the_rest_of_the_file_and_says_so(saved):
    game = saved(GAME.replace("collectResource", "gather"), slips="tolerate")
    assert (len(game.description.interactions), game.description.terminations) == (2, ())
    assert "cave.txt:13" in game.rules.notes[-1]
    assert [source.line for omission in game.rules.omissions for source in omission.sources] == [13, 14, 16]


def test_the_command_line_reports_a_slip_with_status_2(cli, tmp_path):
    (tmp_path / "cave.txt").write_text(GAME.replace("stepBack", "stepback"))
    assert 'cave.txt:12: no effect is named "stepback"; did you mean "stepBack"' in cli("rules cave.txt", 2).stderr


def test_other_files_beside_a_game_are_not_levels(saved, tmp_path):
    for name in ("cave_lvl0 copy.txt", "cave_lvlX.txt", "cave2_lvl1.txt", "cave_lvl3.txt~"):
        (tmp_path / name).write_text("?")
    assert saved().levels == (0,)


def test_reading_a_game_imports_no_engine():
    code = "import sys; from gvgp_games.vgdl.game import load; load('zelda'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


WORDS = [*GAME.split(), *CLASSES, *EFFECTS, "TIME", "\n", "\t", "=", "#", "timer=0", "singleton=True", "wMult=20"]
EDITS = st.lists(st.tuples(st.integers(0, 200), st.sampled_from(WORDS) | st.text(max_size=4)), max_size=3)


@settings(max_examples=150)
@given(EDITS, st.just(LEVEL) | st.text("Awcb. \n\t?", max_size=30), st.booleans())
def test_any_text_plays_or_is_refused_with_its_place(edits, level, tolerate):
    words = re.split(r"(\s+)", GAME)
    for place, word in edits:
        words[place % len(words)] = word
    try:
        game = parse_game("".join(words), FILE, tolerate=tolerate)
        state = GameState(Tables(game, parse_level(level, FILE, game, tolerate)))
    except InputError as error:
        assert error.file == FILE
        assert error.line >= 1
    else:
        for action in ACTIONS:
            state.advance(action)
        assert state.tick == len(ACTIONS) or state.outcome
