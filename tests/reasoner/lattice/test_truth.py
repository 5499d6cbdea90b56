"""Directions by net effect, needs that defeat their goal, and what is out of reach."""

import pytest

from reasoner.domain import ActionType, Aim, Condition, Domain, Influence, Source, Term
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.reachability import unreachable
from reasoner.model import Model

SEEN = Source("demonstration")
SCORE, FAME, SMOKE, MILLS, DANGER = (Term("me", name) for name in ("score", "fame", "smoke", "mills", "danger"))
FEUD, QUARREL, MAKE_UP = Term("me", "in a feud"), Term("me", "quarrel"), Term("me", "make up")


def has(name):
    return Term("me", "has", name)


def build(name, *needs):
    conditions = tuple(Condition((has(need),), source=Source("rule", "", "rules.txt", len(name))) for need in needs)
    return ActionType(Term("me", "build", name), conditions)


def influence(cause, effect, size, kind="indirect"):
    return Influence(kind, cause, effect, 1 if size > 0 else -1, SEEN, magnitude=abs(size))


def domain(*actions, never=()):
    propositions = (FEUD, *(has(each.term.argument) for each in actions if each.term.argument), has("Magic"))
    quantities = (SCORE, FAME, SMOKE, MILLS, DANGER)
    return Domain("me", (Aim("maximize", SCORE),), quantities, actions, propositions, never=never)


@pytest.mark.parametrize(("gain", "kind"), [(3, "maximize"), (0.5, "minimize")])
def test_a_goal_goes_by_its_net_effect_and_not_by_the_nearest(gain, kind):
    links = [(MILLS, SCORE, -1), (FAME, SCORE, 1), (SMOKE, FAME, -1), (MILLS, SMOKE, -gain)]
    lattice = compile_lattice(domain(), Model(tuple(influence(*each) for each in links)))
    assert lattice.by_term[MILLS].kind == kind
    assert [link.parent for link in lattice.above[MILLS]] == [SMOKE if gain > 1 else SCORE]


def test_two_rules_on_one_pair_make_one_link_by_their_sum():
    rules = (influence(has("Mill"), SCORE, 1, "depends"), influence(has("Mill"), SCORE, -3, "depends"))
    lattice = compile_lattice(domain(build("Mill")), Model(rules))
    assert (lattice.by_term[has("Mill")].kind, [link.kind for link in lattice.links]) == ("prevent", ["subgoal"])


def test_a_feud_is_not_begun_in_order_to_end_it():
    actions = (ActionType(QUARREL), ActionType(MAKE_UP, (Condition((FEUD,)),)))
    effects = [(QUARREL, FEUD, 1), (QUARREL, DANGER, 1), (MAKE_UP, DANGER, -1)]
    model = Model((influence(DANGER, SCORE, -1), *(influence(*each, "action") for each in effects)))
    lattice = compile_lattice(domain(*actions), model)
    assert [each.cause for each in lattice.by_term[DANGER].means] == [MAKE_UP]
    assert FEUD not in lattice.by_term


def test_what_cannot_be_reached_is_no_goal_and_keeps_its_reason():
    actions = (build("Hut"), build("Tower", "Magic"), build("Spire", "Tower"), build("Egg", "Hen"), build("Hen", "Egg"))
    game = domain(*actions, never=(Condition((has("Magic"),), source=Source("rule", "Never", "rules.txt", 9)),))
    made = [influence(each.term, has(each.term.argument), 1, "action") for each in actions]
    model = Model((*made, *(influence(each.effect, SCORE, 1, "depends") for each in made)), averages=((SCORE, 1.0),))
    assert set(compile_lattice(game, model).by_name) == {"maximize me score", "achieve me has Hut"}
    reasons = unreachable(game, model)
    assert str(reasons[has("Spire")]) == (
        "rule rules.txt:9: me has Spire needs me build Spire; me build Spire needs me has Tower; "
        "me has Tower needs me build Tower; me build Tower needs me has Magic; me has Magic is impossible (Never)"
    )
    assert (reasons[has("Egg")].line, "circle" in reasons[has("Egg")].text) == (3, True)
    started_with_a_hen = Model(model.influences, averages=((has("Hen"), 1.0),))
    assert has("Egg") in compile_lattice(game, started_with_a_hen).by_term
