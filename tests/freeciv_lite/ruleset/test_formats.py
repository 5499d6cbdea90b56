"""Other formats than 3.0, and the slips that a real server passes over."""

import numpy as np
import pytest

from kb.errors import InputError

FREECIV21 = "+Freeciv-ruleset-Devel-2017.Jan.02"
BY_SETTLERS = 'actor_reqs = { "type", "name", "range"\n"UnitFlag", "Settlers", "Local" }'


def workable_tiles(game):
    match = game.simulate(seed=1, turns=100, settings={})
    sim, ruleset = match.sim, game.ruleset
    worker = next(unit.id for unit in ruleset.units if unit.name == "Workers")
    jobs = (extra for extra in ruleset.extras if extra.name in ("Irrigation", "Mine", "Road"))
    return {job.name: np.count_nonzero(sim.job_times(0, worker, job.id, range(len(sim.tiles)))) for job in jobs}


@pytest.mark.parametrize(("options", "name"), [(FREECIV21, "Freeciv21"), ("+Freeciv-3.1-ruleset", "3.1")])
def test_enablers_allow_work_in_the_later_formats(modded, options, name):
    modded.set_format(options)
    modded.remove_sections("effects", '_Possible"')
    for work in ("Irrigation", "Mine"):
        modded.append("game", f'[actionenabler_{work}]\naction = "Build {work}"\n{BY_SETTLERS}')
    game = modded.game()
    assert (game.ruleset.format, workable_tiles(game)) == (name, {"Irrigation": 513, "Mine": 198, "Road": 716})
    assert 'no enabler allows "Build Road"' in game.rules.notes[0]
    on_hills = 'target_reqs = { "type", "name", "range"\n"Terrain", "Hills", "Local" }'
    unloaded = BY_SETTLERS.replace('"range"', '"range", "present"').replace(
        " }", '\n"UnitState", "Transported", "Local", FALSE }'
    )
    modded.append("game", f'[actionenabler_road]\naction = "Build Road"\n{unloaded}\n{on_hills}')
    game = modded.game()
    assert 0 < workable_tiles(game)["Road"] < 198 and not game.rules.notes


def test_the_words_of_freeciv21_are_known(modded):
    modded.set_format(FREECIV21)
    line = modded.effect("Bombard_Limit_Pct", 30)
    modded.effect("Unit_Vision_Radius_Sq", 3, '"VisionLayer", "Main", "Local"', '"UnitType", "Scouts", "Local"')
    rules = modded.game().rules
    assert rules.counts["effects"] == 84 and "Bombard_Limit_Pct" in rules.not_simulated
    assert [each.sources[0].line for each in rules.omissions if each.name == "Bombard_Limit_Pct"] == [line]


def test_options_that_name_no_format_are_refused(modded):
    line = modded.replace("game", "+Freeciv-3.0-ruleset", "+Mine")
    with pytest.raises(InputError, match=f"game.ruleset:{line}: .* names no known format"):
        modded.game()


def test_a_row_of_settings_without_a_value_is_passed_over_with_a_note(modded):
    line = modded.settings('"gold", 70', '"razechance=5"', '"citymindist", 3') + 1
    game = modded.game()
    setup = game.simulate(1, 10, {}).sim.setup
    assert (setup.gold, setup.citymindist, setup.razechance) == (70, 3, 20)
    assert [note.partition(": ")[0] for note in game.rules.notes] == [f"game.ruleset:{line}"]


@pytest.mark.parametrize(
    ("file", "old", "new", "note"),
    [
        ("effects", '"Temple", "City"', '"Temple", "Town"', "it is taken as Local"),
        ("units", 'tech_req = "Herding"', 'tech_req = "Herding", "Law"', "the first is used"),
        ("units", 'name = "Workers"', 'name = "settlers"', 'this one is "settlers (2)"'),
        ("units", "build_cost = 30", "build_cost = -30", "it is taken as 0"),
        ("game", "food_cost = 2", 'food_cost = "3"', "it is taken as 2"),
        ("game", "food_cost = 2", "food_cost = -1", "it is taken as 0"),
    ],
)
def test_a_slip_that_the_server_accepts_gets_a_note_with_its_line(modded, file, old, new, note):
    line = modded.replace(file, old, new)
    (noted,) = modded.game().rules.notes
    assert noted.startswith(f"{file}.ruleset:{line}: ") and noted.endswith(note)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "game",
            '"Is foreign"',
            '"Is forein"',
            'no diplomatic relation is named "Is forein"; did you mean "Is foreign"',
        ),
        ("game", '"Found City"', '"Fund City"', 'no action is named "Fund City"; did you mean "Found city"'),
        ("effects", '"Building", "Temple", "City"', '"ServerSetting", "kilstack", "World"', 'mean "Killstack"'),
        ("units", 'obsolete_by = "None"', 'obsolete_by = "Settlers"', "Settlers is made obsolete by Settlers"),
    ],
)
def test_a_word_that_the_server_refuses_is_refused(modded, file, old, new, cause):
    line = modded.replace(file, old, new)
    with pytest.raises(InputError, match=cause) as raised:
        modded.game()
    assert (raised.value.file.name, raised.value.line) == (f"{file}.ruleset", line)


def test_the_nreqs_of_format_2_6_are_negated_and_those_of_3_0_listed(modded):
    line = modded.effect("Make_Happy", 1, '"Gov", "Republic", "Player"', key="nreqs")
    unread = [each.sources[0].line for each in modded.game().rules.omissions if each.name == "nreqs"]
    assert unread == [line + 4]
    modded.set_format("+Freeciv-2.6-ruleset")
    (req,) = modded.game().ruleset.effects[-1].reqs
    assert (req.name, req.present) == ("Republic", False)
