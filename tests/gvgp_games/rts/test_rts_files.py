"""Rule files, maps and demonstration files as users write them."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gvgp_games.rts.domain import domain_of, operators_of
from gvgp_games.rts.family import BUNDLED
from gvgp_games.rts.game import RtsGame
from gvgp_games.rts.maps import read_map
from gvgp_games.rts.rules import read_rules
from kb.errors import InputError
from reasoner.baselines.cases.files import read_recording
from reasoner.baselines.cases.situation import Vocabulary
from reasoner.domain import Fact, Rules, Source

GAME = RtsGame(BUNDLED, {})
RULES = BUNDLED.read_text()
MAP = """[player 1]
stock = 2000 gold, 1500 wood
town hall = 1 1
peasant = 5 2
[player 2]
peasant = 14 5
[deposits]
gold mine = 7 0 5000
[terrain]
................
...............T
...............T
................
..........~~....
..........~~....
"""
ENTRY = {"turn": 25, "action": "unit train peasant", "actor": 0, "kind": "town hall", "state": {"gold": 400}}
DEMONSTRATION = "\n".join(map(json.dumps, [ENTRY, {**ENTRY, "turn": 50}, {"turn": 99, "outcome": "win", "state": {}}]))


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("needs = stable", "needs = stabel", 'no building is named "stabel"; did you mean "stable"?'),
        ("damage = 25", "damge = 25", 'did you mean "damage"'),
        ("damage = 25", "damage = 2.5", "a whole number"),
        ("period = 18", "period = 0", "from 1 to"),
        ("tie at = 100000", "tie at = 100,000", "no separator"),
        ("cost = 600 gold\n", "cost = 600 glod\n", 'no resource is named "glod"'),
        ("cost = 500 gold, 50 wood", "cost = 500 gold 50 wood", "no resource"),
        ("[unit knight]", "[units knight]", 'did you mean "unit"'),
        ("[unit knight]", "[unit  archer]", "is already on line"),
        ("[unit knight]", "[unit gold]", "is taken on line"),
        ("[unit knight]", "[unit knight", "expected a [heading]"),
        ("trains = archer", "trains archer", "key = value"),
    ],
)
def test_a_mistake_in_the_rules_gets_its_line_and_cause(old, new, cause):
    text = RULES.replace(old, new, 1)
    with pytest.raises(InputError) as raised:
        read_rules(Path("my.rts"), text)
    assert str(raised.value).startswith(f"my.rts:{line_of(RULES, old)}: ") and cause in raised.value.cause


def test_needs_that_go_in_a_circle_are_refused():
    with pytest.raises(InputError, match=r"my.rts:\d+: the needs go in a circle"):
        read_rules(Path("my.rts"), RULES.replace("needs = barracks, lumber mill", "needs = stable, lumber mill"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("peasant = 5 2", "peasant = 2 2", "overlaps the town hall at 1 1"),
        ("peasant = 5 2", "peasant = 10 4", "not grass"),
        ("peasant = 5 2", "peasant = 16 2", "does not fit"),
        ("peasant = 5 2", "peasant = 5, 2", 'write "peasant = X Y"'),
        ("peasant = 5 2", "pesant = 5 2", 'did you mean "peasant"'),
        ("7 0 5000", "7 0", "X Y AMOUNT"),
        ("[player 2]", "[player 3]", "but no [player 3]"),
        ("[player 2]\npeasant = 14 5", "[player 2]", "at least one unit"),
        ("..........~~....", "..........~x....", "column 12 is no terrain"),
        ("..........~~....", "..........~~...", "has 15 cells"),
        ("................", "." * 129, "at most 128"),
    ],
)
def test_a_mistake_in_a_map_gets_its_line_and_cause(old, new, cause):
    with pytest.raises(InputError) as raised:
        read_map(Path("my.map"), GAME.ruleset, MAP.replace(old, new, 1))
    assert str(raised.value).startswith(f"my.map:{line_of(MAP, old)}: ") and cause in raised.value.cause


def test_files_read_alike_however_they_are_saved(tmp_path):
    def untidy(text):
        return ("\ufeff\n" + text.upper().replace(" ", " \t").replace("\n", " \r\n\r\n")).encode()

    (tmp_path / "my.rts").write_bytes(untidy(RULES))
    (tmp_path / "my_lvl7.map").write_bytes(untidy(MAP))
    game = RtsGame(tmp_path / "my.rts", {})
    assert (game.ruleset.kinds, game.ruleset.scripts) == (GAME.ruleset.kinds, GAME.ruleset.scripts)
    assert game.levels == (7,) and game.maps[7][1:] == read_map(Path("my.map"), GAME.ruleset, MAP)[1:]


def test_a_map_is_a_game_and_its_rules_are_facts(cli, tmp_path):
    (tmp_path / "my.map").write_text(MAP)
    assert json.loads(cli("play my.map --player footmen-rush --json").stdout)["outcome"] == "win"
    counts = json.loads(cli("rules rts --json").stdout)["counts"]
    assert (counts["units"], counts["buildings"], counts["maps"]) == (5, 8, 5)
    fact = next(fact for fact in GAME.rules.facts if (fact.subject, fact.predicate) == ("knight", "period"))
    assert (fact.value, fact.source.line) == (18, line_of(RULES, "period = 18"))


def read(folder, text):
    (folder / "shown.jsonl").write_text(text)
    return read_recording(folder / "shown.jsonl", Vocabulary(GAME.domain))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("train peasant", "train pesant", 1, 'did you mean "unit train peasant"'),
        ('"gold"', '"glod"', 1, "no term of the player"),
        ('"town hall"', '"barracks"', 1, "no kind of actor"),
        ('"turn": 50', '"turn": 5', 2, "in order of time"),
        ('"turn": 50', '"turn": "soon"', 2, "$.turn"),
        ('"turn": 50,', '"turn": 50', 2, "malformed"),
        ("400}}", "400}", 1, "truncated"),
        ('"win"', '"triumph"', 3, "$.outcome"),
    ],
)
def test_a_mistake_in_a_demonstration_gets_its_line_and_cause(tmp_path, old, new, line, cause):
    with pytest.raises(InputError) as raised:
        read(tmp_path, DEMONSTRATION.replace(old, new, 1))
    assert raised.value.line == line and cause in raised.value.cause


def test_a_demonstration_cut_anywhere_is_used_as_far_as_it_goes(tmp_path):
    first, second = DEMONSTRATION.index("\n"), DEMONSTRATION.rindex("\n")
    for end in range(first, len(DEMONSTRATION)):
        recording, note = read(tmp_path, DEMONSTRATION[:end])
        assert len(recording.entries) == 1 + (end >= second) and "cut short" in note
    assert read(tmp_path, DEMONSTRATION)[1] == ""


def test_names_and_numbers_in_a_demonstration_may_be_typed_loosely(tmp_path):
    loose = DEMONSTRATION.replace("town hall", " Town_Hall").replace("gold", "Gold").replace("25", "25.0")
    assert read(tmp_path, loose.replace("\n", "\r\n\n")) == read(tmp_path, DEMONSTRATION)


def mangled(text):
    bits = st.sampled_from([*'[]=,#\n\r\x0c {}":-0T', "٣", "99999999999", "gold", "[terrain]", "null", "1e999"])
    patch = st.lists(bits | st.text(max_size=2), max_size=3).map("".join)
    cut = st.tuples(st.integers(0, len(text)), st.integers(0, 40), patch)
    return cut.map(lambda edit: text[: edit[0]] + edit[2] + text[edit[0] + edit[1] :])


@given(mangled(RULES), mangled(MAP), mangled(DEMONSTRATION))
def test_a_mangled_file_gives_a_result_or_a_located_error(tmp_path, rules, layout, demonstration):
    def read_game():
        ruleset = read_rules(Path("my.rts"), rules)
        return domain_of(ruleset, operators_of(ruleset))

    readers = (
        read_game,
        lambda: read_map(Path("my.map"), GAME.ruleset, layout),
        lambda: read(tmp_path, demonstration),
    )
    for reader in readers:
        try:
            assert reader()
        except InputError as error:
            assert error.file and error.line >= 1


def test_the_facts_hold_all_of_the_rules_and_maps():
    built, read = RtsGame.from_rules(GAME.rules, {}), read_rules(BUNDLED)
    for part in ("kinds", "resources", "scripts", "tie_at", "turn", "repair"):
        assert getattr(built.ruleset, part) == getattr(read, part)
    assert built.maps == {level: read_map(BUNDLED.with_name(f"rts_lvl{level}.map"), read) for level in range(5)}


@pytest.mark.parametrize(
    ("predicate", "value", "cause"),
    [("speed", 3, 'takes no "speed"'), ("needs", "castle", 'named "castle"'), ("time", 1.5, "a whole number")],
)
def test_a_fact_that_cannot_take_effect_is_refused(predicate, value, cause):
    added = Fact("unit", "knight", predicate, value, Source("rule", file="rts.rts", line=7))
    with pytest.raises(InputError, match=cause):
        RtsGame.from_rules(Rules((), (*GAME.rules.facts, added), {}), {})
