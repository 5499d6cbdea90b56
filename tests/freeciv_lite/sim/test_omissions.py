"""Whatever a ruleset says is simulated, or is listed with its file and line."""

import json
import re
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import freeciv_lite
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset import model
from freeciv_lite.sim import flags
from freeciv_lite.sim.setup import Setup
from freeciv_lite.sim.state import Effect

PACKAGE = Path(freeciv_lite.__file__).parent


def listed_at(rules, file, line):
    return [
        (each.kind, each.name) for each in rules.omissions if (file, line) in {(s.file, s.line) for s in each.sources}
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "listed"),
    [
        ("units", "build_cost = 30", "biuld_time = 3\nbuild_cost = 30", ("unit key", "biuld_time")),
        ("units", '"Cities", "NonMil"', '"Cities", "NonMil", "GameLoss"', ("unit flag", "GameLoss")),
        ("game", "[civstyle]", "[disaster_flood]\nfrequency = 9\n[civstyle]", ("section", "[disaster_flood]")),
        ("effects", '"Building", "Temple", "City"', '"Nation", "Roman", "Player"', ("requirement", "Nation Roman")),
        (
            "effects",
            '"Building", "Temple", "City"',
            '"Building", "Temple", "City", FALSE',
            ("effect key", "reqs.range"),
        ),
        ("terrain", 'move_mode = "Cardinal"', 'move_mode = "Relaxed"', ("road key", "move_mode")),
    ],
)
def test_what_is_left_out_is_listed_at_its_line(modded, file, old, new, listed):
    line = modded.replace(file, old, new)
    rules = modded.game().rules
    kind, name = listed
    assert (kind, name) in listed_at(rules, f"{file}.ruleset", line) and f"{kind} {name}" in rules.not_simulated


def test_settings_and_scripts_are_listed_unless_they_apply(modded):
    line = modded.settings('"foodbox", 50', '"diplchance", 90', '"foodbox2", 1', '"shieldbox", "half"')
    (modded.folder / "script.lua").write_text("-- a comment\nprint(1)\n")
    rules = modded.game().rules
    names = [[name for _, name in listed_at(rules, "game.ruleset", line + row)] for row in range(4)]
    assert names == [[], ["diplchance"], ["foodbox2"], ["shieldbox"]]
    assert listed_at(rules, "script.lua", 2) == [("script", "script.lua")]


@given(st.data())
def test_a_changed_number_changes_the_ruleset_or_is_listed(bundled, data):
    numbers = [fact for fact in bundled.rules.facts if type(fact.value) is int and fact.category != "enabler"]
    old = data.draw(st.sampled_from(numbers))
    facts = tuple(replace(fact, value=fact.value + 1) if fact is old else fact for fact in bundled.rules.facts)
    after = Freeciv.from_rules(replace(bundled.rules, facts=facts), {})
    parts = [each.name for each in fields(model.Ruleset) if each.name != "facts"]
    same = all(getattr(after.ruleset, part) == getattr(bundled.ruleset, part) for part in parts)
    sections = {each.name for each in after.rules.omissions if each.kind == "section"}
    in_listed_section = f"[{old.subject.partition('.')[2]}]" in sections
    assert not same or in_listed_section or listed_at(after.rules, old.source.file, old.source.line)


def test_all_that_counts_as_simulated_is_used_by_the_simulator():
    """Reading a key or naming a flag takes it off the list, so nothing may be read and then left unused."""
    declaring = ("flags.py", "omissions.py", "state.py")
    sources = [path.read_text() for path in PACKAGE.glob("sim/*.py") if path.name not in declaring]
    loaders = [(PACKAGE / f"ruleset/{name}.py").read_text() for name in ("techs", "formats", "spaceships")]
    used = set(re.findall(r"\w+", "".join(sources + loaders)))
    records = (
        model.Parameters,
        model.UnitType,
        model.UnitClass,
        model.Building,
        model.Terrain,
        model.Extra,
        model.Road,
    )
    declared = {each.name for record in (*records, model.Tech, Setup) for each in fields(record)}
    declared |= {
        field
        for name, table in vars(flags).items()
        if name.endswith("_FLAGS") and isinstance(table, dict)
        for field in table
    }
    declared |= {
        each.name.lower() if each.name.startswith("SS_") else each.name
        for each in Effect
        if not each.name.endswith("_POSSIBLE")
    }
    for_showing = {"label", "places", "color", "identifier"}
    assert declared - used - for_showing == {"never_built", "barbarian_only"}  # which the loader makes `buildable` of


def test_a_city_is_assumed_one_build_slot_and_can_have_more(modded, field):
    modded.remove_sections("effects", "City_Build_Slots")
    assert "no City_Build_Slots effect" in modded.game().rules.notes[0]
    modded.effect("City_Build_Slots", 3)
    game = modded.game()
    land = field(game, "Meadow")
    city = land.city(5, 5)
    land.order("BUILD_UNIT", city, "Militia")
    land.sim.cities[city]["shield_stock"] = 100
    land.advance()
    assert land.sim.players[0]["units_built"] == 3 and not game.rules.notes


def test_rules_lists_it_and_play_repeats_it_in_a_line(modded, cli, caplog):
    line = modded.effect("Airlift", 1)
    modded.settings('"gold"')
    assert f"effect Airlift: effects.ruleset:{line}\n" in cli("rules mod").output
    (left,) = (each for each in json.loads(cli("rules mod --json").stdout)["left_out"] if each["name"] == "Airlift")
    assert (left["file"], left["line"], left["changes_game"]) == ("effects.ruleset", line, True)
    cli("play mod --player legal --turns 1")
    (said,) = (each for each in caplog.messages if each.startswith("Note:"))
    assert "Airlift" in said and 'the setting "gold" has no value' in said and "\n" not in said
