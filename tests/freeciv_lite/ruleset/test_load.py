import csv
import re
import shutil
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.model import NOTHING
from freeciv_lite.ruleset.paths import BUNDLED
from kb.errors import InputError

load_once = cache(load_ruleset)


def table(path):
    return list(csv.DictReader((line for line in path.read_text().splitlines() if line[0] != "#"), delimiter="\t"))


def named(things, name):
    return next(thing for thing in things if thing.name == name)


@pytest.fixture
def mod(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "mod")


def edit(folder, file, old, new):
    """Replace the first `old`, and return its line."""
    path = folder / f"{file}.ruleset"
    text = path.read_text()
    path.write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def test_counts_equal_the_servers(shared, freeciv_3_0_data):
    for row in table(shared / "freeciv/ruleset_counts.tsv"):
        counts = load_once(freeciv_3_0_data / row.pop("ruleset")).counts()
        assert counts == {kind: int(count) for kind, count in row.items()}


def test_tech_costs_equal_the_servers(shared, freeciv_data):
    for row in table(shared / "freeciv/tech_costs.tsv"):
        ruleset = load_once(freeciv_data / row["ruleset"])
        tech = named(ruleset.techs, row["tech"])
        factor = sum(
            effect.value for effect in ruleset.effects if effect.type == "tech_cost_factor" and not effect.reqs
        )
        assert (len(tech.ancestors) + 1, int(tech.cost * factor)) == (int(row["num_reqs"]), int(row["bulbs"]))


@pytest.mark.parametrize(("name", "units", "techs"), [("ancients", 36, 76), ("aviation", 131, 111)])
def test_modpacks_find_their_includes_on_the_data_path(shared, freeciv_data, name, units, techs):
    ruleset = load_ruleset(shared / "freeciv/modpacks" / name)
    assert (len(ruleset.units), len(ruleset.techs)) == (units, techs)
    assert freeciv_data / "default/ai_effects.ruleset" in ruleset.files


def test_references_are_resolved_and_located():
    ruleset = load_once(BUNDLED)
    (need,) = named(ruleset.governments, "Republic").reqs
    assert (need.kind, ruleset.techs[need.value].name, need.range) == ("tech", "The Republic", "player")
    assert "The Republic" in need.place.file.read_text().splitlines()[need.place.line - 1]
    assert ruleset.governments[ruleset.parameters.default_government].name == "Chiefdom"


def test_files_saved_on_windows_in_other_letter_case_read_the_same(mod):
    for path in mod.glob("*.ruleset"):
        text = path.read_text().replace('"Tech", "Ritual"', '"TECH",\t"ritual"').replace("\n", " \r\n")
        path.write_bytes(text.encode("utf-8-sig"))
    (need,) = named(load_ruleset(mod).buildings, "Temple").reqs
    assert (need.kind, need.name) == ("tech", "Ritual")


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("units", 'tech_req = "Herding"', 'tech_req = "Herdin"', 'no tech is named "Herdin"; did you mean "Herding"'),
        ("effects", '"Building", "Temple"', '"Building", "Tempel"', 'no building is named "Tempel"'),
        ("effects", '"Building", "Temple"', '"Bilding", "Temple"', "no kind of requirement"),
        ("effects", '"UnitFlag", "NonMil"', '"UnitFlag", "NonMill"', 'named "NonMill"'),
        ("effects", '"Growth_Food"', '"Grow_Food"', 'did you mean "growth_food"'),
        ("units", '"Cities", "NonMil"', '"Citys", "NonMil"', 'no flag is named "Citys"'),
        ("units", "build_cost = 30", 'build_cost = "30"', "whole number"),
        ("game", "+Freeciv-3.0-", "+Freeciv-2.5-", "2.6 to 3.2"),
        ("effects", "[effect_temple]", '*include "mod/none.ruleset"', "is not in"),
        ("effects", "[effect_temple]", '*include "mod/effects.ruleset"', "include cycle"),
    ],
)
def test_a_mistake_gets_its_file_line_and_cause(mod, file, old, new, cause):
    line = edit(mod, file, old, new)
    with pytest.raises(InputError, match=cause) as raised:
        load_ruleset(mod)
    assert (raised.value.file.name, raised.value.line) == (f"{file}.ruleset", line)


def test_a_tech_cycle_is_spelled_out(mod):
    edit(mod, "techs", 'name = "Tally Marks"\nreq1 = "None"', 'name = "Tally Marks"\nreq1 = "Writing"')
    with pytest.raises(InputError, match="tech cycle: Tally Marks needs Writing needs Tally Marks") as raised:
        load_ruleset(mod)
    assert raised.value.file.read_text().splitlines()[raised.value.line - 1] == 'req1 = "Writing"'


def test_a_missing_file_is_named(mod):
    (mod / "units.ruleset").unlink()
    with pytest.raises(InputError, match=r"units\.ruleset"):
        load_ruleset(mod)


def test_an_include_reads_only_the_rulesets_folder_and_the_data_folders(mod, tmp_path, monkeypatch):
    (outside := tmp_path / "data").mkdir()
    (outside / "more.ruleset").write_text('[effect_more]\ntype = "Make_Content"\nvalue = 1\n')
    (mod / "link.ruleset").symlink_to(outside / "more.ruleset")
    effects = (mod / "effects.ruleset").read_text()
    for name in (outside / "more.ruleset", "../data/more.ruleset", "data/more.ruleset", "mod/link.ruleset"):
        (mod / "effects.ruleset").write_text(f'{effects}*include "{name}"\n')
        with pytest.raises(InputError, match=r"outside|is not in"):
            load_ruleset(mod)
    monkeypatch.setenv("FREECIV_DATA_PATH", str(outside))
    (mod / "effects.ruleset").write_text(f'{effects}*include "more.ruleset"\n')
    assert load_ruleset(mod).effects[-1].name == "effect_more"


def test_includes_that_multiply_are_refused_at_the_limit(mod):
    for depth in range(20):
        (mod / f"{depth}.ruleset").write_text(f'*include "mod/{depth + 1}.ruleset"\n' * 2 * (depth < 19))
    edit(mod, "effects", "[effect_temple]", '*include "mod/0.ruleset"\n[effect_temple]')
    with pytest.raises(InputError, match="limit of 2,000 files"):
        load_ruleset(mod)


def test_format_2_6_counts_distance_waste_in_whole_percents_and_implies_actions(mod):
    edit(mod, "game", "+Freeciv-3.0-", "+Freeciv-2.6-")
    edit(mod, "effects", "value = 150", "value = 2")
    text = (mod / "game.ruleset").read_text()
    (mod / "game.ruleset").write_text(text.replace("[actionenabler_", "[unused_"))
    ruleset = load_ruleset(mod)
    assert named(ruleset.effects, "effect_republic_distance").value == 200
    assert {"found city", "attack"} <= {enabler.action for enabler in ruleset.enablers}
    assert ruleset.counts() == load_once(BUNDLED).counts()


def test_format_3_2_has_its_own_actions_file_unit_requirements_and_cultivation(mod):
    edit(mod, "game", "+Freeciv-3.0-ruleset", "+Freeciv-ruleset-3.2")
    edit(mod, "units", 'tech_req = "Herding"', 'reqs = { "type", "name", "range"\n"Tech", "Law", "Player" }')
    edit(mod, "terrain", 'irrigation_result = "Steppe"', 'cultivate_result = "Steppe"\ncultivate_time = 9')
    edit(mod, "terrain", "irrigation_food_incr = 0\nirrigation_time = 6", "irrigation_time = 0")
    (mod / "actions.ruleset").write_text(
        '[enabler_dig]\naction = "Build Mine"\ntarget_reqs = { "type", "name", "range"\n"Terrain", "Hills", "Tile" }'
    )
    ruleset = load_ruleset(mod)
    assert [need.name for need in named(ruleset.units, "Scouts").reqs] == ["Law"]
    woods = named(ruleset.terrains, "Woods")
    assert woods.irrigation_result == NOTHING
    assert (woods.cultivate_result, woods.cultivate_time) == (named(ruleset.terrains, "Steppe").id, 9)
    dig = ruleset.effects[-1]
    assert (dig.type, dig.reqs[0].name, dig.reqs[0].range) == ("mining_possible", "Hills", "local")


@given(st.data())
def test_a_damaged_ruleset_loads_or_gives_a_located_error(tmp_path_factory, data):
    folder = shutil.copytree(BUNDLED, tmp_path_factory.mktemp("fuzz") / "mod")
    path = data.draw(st.sampled_from(sorted(folder.glob("*.ruleset"))))
    words = re.split(r'("[^"]*"|-?\w+)', path.read_text())
    spot = data.draw(st.sampled_from(range(1, len(words), 2)))
    words[spot] = data.draw(st.sampled_from(["", '""', '"Never"', "-1", "1.5", "9" * 12, "TRUE", '{"a"}', "1, 2"]))
    path.write_text("".join(words))
    try:
        assert load_ruleset(folder).techs
    except InputError as error:
        assert error.file and error.line
