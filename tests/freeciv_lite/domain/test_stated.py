from dataclasses import replace

import pytest

from freeciv_lite.domain.actions import orders_of
from freeciv_lite.domain.build import domain_of
from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.paths import BUNDLED, installed_rulesets
from reasoner.domain import Term


@pytest.fixture(scope="module")
def classic(freeciv_data):
    return load_ruleset(freeciv_data / "classic")


def stated(ruleset, name):
    return [each for each in domain_of(ruleset).stated if str(each) == name]


def test_a_bonus_is_a_share_and_cites_its_rule(classic):
    (alone,) = (each for each in stated(classic, "city has Library raises city science") if not each.conditions)
    assert (alone.magnitude, alone.proportional, alone.source.file) == (1, True, "effects.ruleset")
    lines = (classic.folder / alone.source.file).read_text(encoding="utf-8").splitlines()
    assert '"Library"' in "".join(lines[alone.source.line - 1 : alone.source.line + 8])


def test_each_requirement_is_a_cause_with_the_others_as_conditions(classic):
    (mysticism,) = stated(classic, "player knows Mysticism raises city contentment")
    assert ([str(each) for each in mysticism.conditions], mysticism.relation) == (["city has Temple"], "owns")


def test_a_government_is_stated_by_how_it_differs_from_the_first(classic):
    assert [each.magnitude for each in stated(classic, "player governed by Monarchy raises player rate limit")] == [10]
    assert not [each for each in domain_of(classic).stated if each.cause.argument in ("Despotism", "Anarchy")]


def test_a_wonder_that_defends_every_centre_defends_cities(classic):
    assert stated(classic, "player has Great Wall raises city defense")[0].magnitude == 2
    assert not stated(classic, "tile has Fortress raises city defense")


def test_irrigated_grassland_gains_nothing_under_despotism(classic):
    gains = stated(classic, "tile has Irrigation raises tile food")
    (grassland,) = (each for each in gains if each.conditions[0].terms == (Term("tile", "terrain", "Grassland"),))
    assert str(grassland.conditions[1]) == "not (player governed by Anarchy or player governed by Despotism)"


def test_actions_carry_the_preconditions_and_costs_of_the_rules(classic):
    actions = {str(kind.term): kind for kind in domain_of(classic).actions}
    assert [(str(stock), cost) for stock, cost in actions["city build Settlers"].costs] == [
        ("city shield stock", 40),
        ("city size", 1),
    ]
    assert {str(each) for each in actions["city build Bank"].preconditions} == {
        "player knows Banking",
        "city has Marketplace",
        "not (city has Bank)",
    }
    assert str(actions["unit found city"].preconditions[0]) == "unit is Settlers"


def test_influences_follow_an_effects_type_and_not_the_names_in_it():
    ruleset = load_ruleset(BUNDLED)
    swapped = (replace(each, type="size_adj") if each.type == "make_content" else each for each in ruleset.effects)
    changed = replace(ruleset, effects=tuple(swapped))
    assert stated(ruleset, "city has Temple raises city contentment")
    assert not stated(changed, "city has Temple raises city contentment")
    assert stated(changed, "city has Temple raises city size limit")


def test_nothing_that_only_the_engine_does_is_stated():
    effects = {each.effect.predicate for each in domain_of(load_ruleset(BUNDLED)).stated}
    assert effects.isdisjoint({"score", "food surplus", "shield surplus", "net trade", "income", "bulbs", "held"})


def test_every_ruleset_gives_a_domain_that_speaks_only_its_own_terms(freeciv_data):
    for folder in (BUNDLED, *installed_rulesets().values()):
        domain = domain_of(ruleset := load_ruleset(folder))
        terms = domain.quantities + domain.propositions + tuple(kind.term for kind in domain.actions)
        needs = [need for each in domain.stated for need in each.conditions]
        needs += [need for kind in domain.actions for need in kind.preconditions]
        used = {term for each in domain.stated for term in (each.cause, each.effect)}
        assert used.union(*(need.terms for need in needs)) <= set(terms)
        assert len(set(terms)) == len(terms)
        assert len(orders_of(ruleset)) == len(domain.actions)
