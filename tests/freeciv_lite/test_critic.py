"""What `review` reads from a ruleset, with no game played."""

import pytest

from freeciv_lite.review.critic import FreecivCritic
from reasoner.game import Knowledge
from reasoner.model import Model
from reasoner.review.changes import consequences
from reasoner.review.findings import ranked


def findings(mod):
    game = mod.game()
    found = ranked(FreecivCritic(game, Knowledge(Model(game.domain.stated), None)).findings())
    return {(one.kind, one.subject, one.line) for one in found}


def test_the_bundled_ruleset_has_only_its_last_tech_to_report(modded):
    assert [finding[:2] for finding in findings(modded)] == [("useless", "Experiment")]


def test_an_unreachable_tech_takes_its_government_with_it(modded):
    line = modded.replace("techs", 'req1 = "Law"\nreq2 = "Ritual"', 'req1 = "Never"\nreq2 = "Ritual"')
    assert {("unreachable", "Kingship", line), ("unreachable", "Kingdom", line)} <= findings(modded)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("attack = 5\ndefense = 2", "attack = 60\ndefense = 2", "dominant"),
        ("build_cost = 45", "build_cost = 1", "dominant"),
        ("build_cost = 45", "build_cost = 900", "never-chosen"),
    ],
)
def test_a_figure_out_of_scale_is_found(modded, old, new, kind):
    line = modded.replace("units", old, new)
    assert (kind, "Lancers", line) in findings(modded)


def test_a_building_without_effects_is_useless(modded):
    modded.remove_sections("effects", '"Theatre"')
    assert ("useless", "Theatre") in {finding[:2] for finding in findings(modded)}


def test_an_effect_that_needs_two_governments_is_dead(modded):
    line = modded.effect("Make_Content", 1, '"Gov", "Kingdom", "Player"', '"Gov", "Republic", "Player"')
    assert [(kind, at) for kind, _, at in findings(modded) if kind == "dead-rule"] == [("dead-rule", line + 5)]


def test_one_changed_rule_is_named_with_its_consequence_and_nothing_else(modded):
    old = modded.game()
    modded.replace("units", "build_cost = 45", "build_cost = 40")
    new = modded.game()
    changes = consequences(old, Model(old.domain.stated), new, Model(new.domain.stated))
    assert list(map(str, changes.rules)) == ["Lancers: build_cost 45 to 40"]
    assert [one.subject for one in changes.influences] == ["city build Lancers"] and not changes.goals


def test_a_refund_above_the_price_is_a_loop(modded):
    line = modded.effect("Unit_Shield_Value_Pct", 80)
    assert [at for kind, _, at in findings(modded) if kind == "dominant"] == [line + 2]


def test_a_government_that_needs_itself_does_not_take_the_tech_of_its_name_along(modded):
    row = '"Tech", "Kingship", "Player"'
    line = modded.replace("governments", row, f'{row}\n"Gov", "Kingdom", "Player"')
    assert {one for one in findings(modded) if one[0] == "unreachable"} == {("unreachable", "Kingdom", line + 1)}


def test_a_tech_is_used_by_a_unit_of_its_own_name(modded):
    modded.replace("units", '"Halberdiers"', '"Experiment"')
    modded.replace("units", 'tech_req = "Steelmaking"', 'tech_req = "Experiment"')
    for path in modded.folder.glob("*.ruleset"):
        path.write_text(path.read_text().replace('"Halberdiers"', '"Experiment"'))
    assert ("useless", "Experiment") not in {finding[:2] for finding in findings(modded)}


def test_a_circle_of_buildings_is_blamed_on_the_need_that_reaches_up_the_tree(modded):
    text = (modded.folder / "buildings.ruleset").read_text()
    start = text.index("[building_library]")
    old = text[start : text.index('"Player"', start) + len('"Player"')]
    line = modded.replace("buildings", old, f'{old}\n"Building", "Academy", "City"') + old.count("\n") + 1
    assert {("unreachable", "Library", line), ("unreachable", "Academy", line)} <= findings(modded)


@pytest.mark.parametrize(
    ("rows", "is_dead"),
    [
        (('"Tech", "Kingship", "Player"', '"Tech", "Law", "Player", FALSE'), True),
        (('"Tech", "Law", "Player"', '"Tech", "Kingship", "Player", FALSE'), False),
        (('"MinSize", "8", "City"', '"MinSize", "5", "City", FALSE'), True),
        (('"MinSize", "5", "City"', '"MinSize", "8", "City", FALSE'), False),
        (('"UnitType", "Lancers", "Local"', '"UnitFlag", "Settlers", "Local"'), True),
    ],
)
def test_requirements_that_imply_each_other_s_opposite_are_dead(modded, rows, is_dead):
    line = modded.effect("Make_Content", 1, *rows)
    assert [at for kind, _, at in findings(modded) if kind == "dead-rule"] == [line + 5] * is_dead


@pytest.mark.parametrize(("percent", "is_loop"), [(-60, True), (-50, False)])
def test_buying_for_less_than_selling_brings_is_a_loop(modded, percent, is_loop):
    line = modded.effect("Building_Buy_Cost_Pct", percent)
    assert [at for kind, _, at in findings(modded) if kind == "dominant"] == [line + 2] * is_loop


def test_a_soldier_at_many_times_the_price_of_its_equal_is_never_chosen(modded):
    line = modded.replace("units", "build_cost = 10", "build_cost = 75")
    assert [at for kind, _, at in findings(modded) if kind == "never-chosen"] == [line]


def test_one_figure_out_of_scale_is_found_in_a_weak_soldier(modded):
    line = modded.replace("units", "attack = 1\ndefense = 1\nhitpoints = 10", "attack = 1\ndefense = 1\nhitpoints = 60")
    assert ("dominant", "Militia", line + 2) in findings(modded)
