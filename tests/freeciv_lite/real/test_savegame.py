import bz2
import gzip
import lzma
import re
from pathlib import Path

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from freeciv_lite.game import Freeciv
from freeciv_lite.real.savefile import ruleset_of_save
from freeciv_lite.real.savegame import read_position
from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.model import NOTHING
from freeciv_lite.ruleset.paths import BUNDLED
from kb.errors import InputError

VALLEY = Path(__file__).with_name("valley.sav")
GAME = Freeciv(BUNDLED, {})
RULES = GAME.ruleset
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstandard.compress}


def names(things, ids):
    return {things[id].name for id in ids}


def test_a_savegames_own_numbering_is_matched_by_name():
    position = read_position(VALLEY, RULES)
    me, city, worker = position.nations[0], position.cities[105], position.units[102]
    assert (position.turn, me.gold, me.rates, me.bulbs) == (12, 31, (40, 0, 60), 11)
    assert (names(RULES.techs, me.techs), RULES.techs[me.researching].name) == ({"Ritual"}, "Farming")
    assert (city.tile, city.size, names(RULES.buildings, city.buildings)) == (9, 2, {"Palace"})
    assert (worker.activity, RULES.extras[worker.target].name, worker.progress) == ("irrigate", "Irrigation", 20)
    assert names(RULES.extras, position.map.extras[10].nonzero()[0]) == {"Cattle"}


def test_a_player_learns_nothing_of_what_it_has_not_seen():
    position = read_position(VALLEY, RULES)
    assert (position.map.terrain[14], position.map.owner[14], position.map.extras[14].any()) == (
        NOTHING,
        NOTHING,
        False,
    )
    assert list(position.cities) == [105]
    assert (position.nations[1].relation, position.nations[1].gold, position.nations[1].techs) == ("war", 0, set())


def test_a_player_is_chosen_by_name_or_number():
    assert read_position(VALLEY, RULES, "brin").me == read_position(VALLEY, RULES, "1").me == 1
    with pytest.raises(InputError, match="the players are Ada, Brin"):
        read_position(VALLEY, RULES, "Cy")


@pytest.mark.parametrize("suffix", PACKERS)
def test_each_compression_is_read_whole_or_refused(tmp_path, suffix):
    path, packed = tmp_path / f"game.sav{suffix}", PACKERS[suffix](VALLEY.read_bytes())
    path.write_bytes(packed)
    assert (ruleset_of_save(path), read_position(path, RULES).turn) == (BUNDLED, 12)
    path.write_bytes(packed[: len(packed) // 2])
    with pytest.raises(InputError, match=r"cut off|not a whole"):
        read_position(path, RULES)


def test_text_cut_off_at_any_line_is_refused(tmp_path):
    lines = VALLEY.read_text().splitlines(keepends=True)
    for count in range(len(lines)):
        (path := tmp_path / "cut.sav").write_text("".join(lines[:count]))
        with pytest.raises(InputError) as raised:
            read_position(path, RULES)
        assert raised.value.line


def test_format_2_6_has_a_layer_of_resources_and_numbered_relations(tmp_path):
    text = VALLEY.read_text().replace("version=40", "version=30").replace(',"Cattle"', "")
    text = text.replace('"current"', '"type"').replace('"Never met",', "5,").replace('"War",', "3,")
    rows = "".join(f'res000{y}="{"d" * (y == 2):>4}    "\n' for y in range(4))
    (path := tmp_path / "old.sav").write_text(text.replace("[map]\n", f"[map]\n{rows}"))
    position = read_position(path, RULES)
    assert (names(RULES.extras, position.map.extras[19].nonzero()[0]), position.nations[1].relation) == (
        {"Deer"},
        "peace",
    )


def test_format_3_2_names_wrapping_apart_from_the_topology(tmp_path):
    text = VALLEY.read_text().replace("version=40", "version=60")
    (path := tmp_path / "new.sav").write_text(
        text.replace('"topology","WRAPX"', '"topology","ISO|HEX"\n"wrap","WRAPY"')
    )
    assert read_position(path, RULES).map.topology == {"ISO", "HEX", "WRAPY"}


def test_a_savegame_gets_the_ruleset_of_its_own_version_or_none(tmp_path, monkeypatch):
    for version in ("3.0", "3.2"):
        (folder := tmp_path / version / "delta").mkdir(parents=True)
        (folder / "game.ruleset").write_text(f'[datafile]\noptions = "+Freeciv-{version}-ruleset"\n')
    monkeypatch.setenv("FREECIV_DATA_PATH", f"{tmp_path}/3.0:{tmp_path}/3.2")

    def ruleset_for(number):
        text = VALLEY.read_text().replace("version=40", f"version={number}").replace("riverlands", "delta")
        (path := tmp_path / "game.sav").write_text(text)
        return ruleset_of_save(path).parent.name

    assert [ruleset_for(number) for number in (30, 40, 60)] == ["3.0", "3.0", "3.2"]
    with pytest.raises(
        InputError, match=r'game\.sav:\d+: this game is of Freeciv 3\.1, but .*"delta" is of 3\.0 and 3\.2'
    ):
        ruleset_for(50)


def test_a_real_savegame_holds_what_its_score_says(shared, freeciv_3_0_data):
    path = shared / "freeciv/saves/classic_turn030.sav.gz"
    position = read_position(path, load_ruleset(ruleset_of_save(path)))
    assert (len(position.cities), sum(city.size for city in position.cities.values())) == (4, 6)
    assert position.nations[0].score == 6 + 2 * len(position.nations[0].techs)


def test_a_city_or_unit_on_a_tile_that_its_owner_does_not_know_is_refused(tmp_path):
    (path := tmp_path / "blind.sav").write_text(VALLEY.read_text().replace("11111222", "00000222"))
    with pytest.raises(InputError, match=r"blind\.sav:\d+: this stands on a tile"):
        read_position(path, RULES)


@settings(max_examples=80)
@given(st.data())
def test_a_damaged_savegame_is_read_or_gives_a_located_error(tmp_path_factory, data):
    words = re.split(r'("[^"]*"|-?\w+)', VALLEY.read_text())
    spot = data.draw(st.sampled_from(range(1, len(words), 2)))
    words[spot] = data.draw(st.sampled_from(["", '""', '"x"', '"A_NONE"', "-7", "1.5", "9" * 12, "TRUE", "70000"]))
    (path := tmp_path_factory.mktemp("fuzz") / "game.sav").write_text("".join(words))
    try:
        assert GAME.resume(path, {"seat": ""}).sample().tables
    except InputError as error:
        assert error.file and error.line
