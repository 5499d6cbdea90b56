from functools import cache

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kb.errors import InputError
from reasoner.domain import Aim, Domain, Influence, Source, Term
from reasoner.lattice.compile import compile_lattice
from reasoner.learning.fitting import Candidates, SparseRegression
from reasoner.learning.induce import induce_from
from reasoner.learning.watch import watch_instructor
from reasoner.sample import Action, Demonstration, Entity, Event, Moment, Sample, Table
from tests.reasoner.learning.paper_games import STUDY, Chase, Mine, Valley, term, terms


@cache
def learned(game):
    return game().learn(STUDY)


def found(model, *kinds):
    return {str(each): each for each in model.influences if each.kind in kinds}


def sizes(model, *kinds):
    return {name: each.magnitude for name, each in found(model, *kinds).items()}


def thinned(game, every, actions):
    """Return the instructor's games as someone who looks in every few turns would see them."""
    for name, moments, _ in watch_instructor(game, STUDY):
        kept, done = [], []
        for moment in moments:
            done += moment.actions
            if not moment.actions and moment.turn % every == 0:
                kept.append(Moment(moment.turn, moment.sample, tuple(done) if actions else ()))
                done = []
        yield Demonstration(name, kept)


def series(domain, columns):
    rows = np.array(columns, dtype=np.float32).T
    samples = [Sample({domain.me: Table(np.array([0]), row[None])}, {}) for row in rows]
    return induce_from(domain, [Demonstration("series", [Moment(turn, each) for turn, each in enumerate(samples)])])


def domain_of(names, flags=(), stated=()):
    quantities = terms("it", names)
    return Domain("it", (Aim("maximize", quantities[0]),), quantities, (), flags, stated=stated)


def test_a_random_player_shows_all_of_a_tiny_game_and_nothing_else():
    assert sizes(learned(Mine), "direct", "indirect", "depends", "limit", "action", "likelihood", "rate") == {
        "mine profit adds each turn to mine gold": 1,
        "mine miners raises mine profit": 2,
        "mine tools raises mine profit": 2,
        "mine hire leads to mine miners": 1,
        "mine dismiss takes away from mine miners": 1,
        "mine forge leads to mine tools": 1,
    }


VALLEY_LAWS = {
    "farm herd raises lord cattle": "owns",
    "field yield raises farm harvest": "tills",
    "farm harvest raises farm spare": "",
    "farm herd lowers farm spare": "",
    "farm harvest raises farm tithe": "",
    "lord tithe rate raises farm tithe": "owns",
    "farm spare adds each turn to farm hay": "",
    "farm loggers adds each turn to farm timber": "",
}


def test_laws_point_from_cause_to_effect_and_name_their_relation():
    laws = found(learned(Valley), "indirect", "direct", "depends")
    assert {name: law.relation for name, law in laws.items()} == VALLEY_LAWS
    assert laws["farm herd lowers farm spare"].source.text.startswith("farm spare = farm harvest − farm herd in ")


def test_a_product_scales_each_factor_by_the_other():
    law = found(learned(Valley), "indirect")["farm harvest raises farm tithe"]
    assert law.times == term("lord/tithe rate")
    assert law.magnitude * 70 / law.typical == pytest.approx(0.7, rel=0.02)


def test_a_full_stock_is_a_limit_with_its_bound_its_event_and_its_outcome():
    model = learned(Valley)
    limits = {limit.quantity: (limit.direction, limit.event, limit.bound) for limit in model.limits}
    assert limits == {term("farm/hay"): (1, "calved", term("farm/loft")), term("farm/timber"): (1, "shed done", None)}
    assert sizes(model, "limit") == {"farm hay at its limit raises farm herd": pytest.approx(1 / 85, rel=0.15)}


def test_an_effect_is_lifted_to_an_argument_never_completed():
    model = learned(Valley)
    well, tower = (found(model, "action")[f"farm build {shed} leads to farm has {shed}"] for shed in ("well", "tower"))
    assert 2 <= well.delay <= 4
    assert tower.delay > 200
    assert sizes(model, "rate")["farm loggers hastens farm has tower"] == pytest.approx(1 / 900, rel=0.01)


def test_shares_triggers_and_precondition_plans_are_read_from_the_instructor():
    model = learned(Valley)
    assert [total.terms for total in model.totals] == [terms("lord", "tithe rate, feast rate")]
    assert [(each.event, each.entity, each.verb) for each in model.triggers] == [("shed done", "farm", "build")]
    (plan,) = model.plans
    assert ([step.term for step in plan.steps], plan.order) == (list(terms("hand", "walk, dig")), ((0, 1),))
    assert found(model, "action")["hand walk leads to field reached"].delay == 2


def test_distance_lowers_the_chance_of_capture_and_so_becomes_a_goal():
    model = learned(Chase)
    assert set(found(model, "likelihood", "action", "indirect", "direct")) == {
        "hare distance lowers the chance of hare caught",
        "hare flee leads to hare distance",
        "hare graze takes away from hare distance",
    }
    goal = compile_lattice(Chase.domain, model).named("maximize hare distance")
    assert [means.cause.predicate for means in goal.means] == ["flee"]


@pytest.mark.parametrize("every", [1, 2, 3])
def test_laws_need_neither_actions_nor_events_nor_every_turn(every):
    model = induce_from(Valley.domain, thinned(Valley(), every, actions=False))
    assert set(found(model, "indirect", "direct", "depends")) == set(VALLEY_LAWS)
    assert "farm hay at its limit raises farm herd" in found(model, "limit")
    assert found(model, "action")["farm build mill leads to farm has mill"].source.kind == "implicit"


def test_actions_seen_only_turn_by_turn_still_show_their_effects():
    model = induce_from(Mine.domain, thinned(Mine(), 1, actions=True))
    effects = {name: size for name, size in sizes(model, "action").items() if not name.endswith("gold")}
    assert effects == pytest.approx(dict.fromkeys(found(learned(Mine), "action"), 1), abs=0.05)


def test_a_proposition_that_wipes_out_a_law_is_an_influence():
    rng = np.random.default_rng(1)
    a, b, strike = rng.integers(5, 30, 300), rng.integers(5, 30, 300), rng.random(300) < 0.1
    model = series(domain_of("output, a, b", terms("it", "on strike")), [(a + b) * ~strike, a, b, strike])
    wiped = found(model, "depends")["it on strike lowers it output"]
    assert (wiped.magnitude, wiped.proportional) == (1, True)
    assert sizes(model, "indirect") == {"it a raises it output": 1, "it b raises it output": 1}


def test_an_equation_goes_to_the_quantity_that_the_rules_do_not_drive():
    rng = np.random.default_rng(2)
    gross, waste = rng.integers(10, 30, 200), rng.integers(0, 9, 200)
    ruled = [
        Influence("depends", term("it/sealed"), Term("it", name), 1, Source("rule")) for name in ("gross", "waste")
    ]
    domain = domain_of("waste, gross, net", terms("it", "sealed"), tuple(ruled))
    model = series(domain, [waste, gross, gross - waste, np.zeros(200)])
    assert set(found(model, "indirect")) == {"it gross raises it net", "it waste lowers it net"}


@pytest.mark.parametrize("seed", range(5))
def test_trends_and_noise_yield_no_influence(seed):
    rng = np.random.default_rng(seed)
    walks = np.cumsum(rng.integers(-2, 4, (4, 300)), axis=1)
    model = series(domain_of("a, b, c, d, e, f"), [*walks, rng.integers(0, 2, 300), rng.normal(size=300)])
    assert model.influences == ()


def test_a_weak_link_is_a_question_and_not_an_influence():
    rng = np.random.default_rng(3)
    cause = rng.normal(size=400)
    model = series(domain_of("a, b"), [cause, cause + rng.normal(size=400)])
    assert (model.influences, len(model.questions)) == ((), 1)


@given(st.lists(st.integers(-5, 5).filter(bool), min_size=1, max_size=4), st.integers(0, 1000))
def test_a_whole_number_law_is_found_exactly_among_decoys_and_exceptions(weights, seed):
    rng = np.random.default_rng(seed)
    features = rng.integers(0, 20, (25, 400)).astype(np.float32)
    effect = np.array(weights) @ features[: len(weights)] + 7 * (rng.random(400) < 0.05)
    fit = SparseRegression(Candidates(features, np.full(25, 20.0), np.ones(25, bool)), effect, 1).best()
    assert dict(zip(fit.support, fit.weights, strict=True)) == dict(enumerate(weights))


def test_the_same_lessons_give_the_same_model():
    assert Valley().learn(STUDY) == learned(Valley)


@pytest.mark.parametrize("turns", [0, 1])
def test_too_short_a_demonstration_is_refused(turns):
    with pytest.raises(InputError, match="at least two turns"):
        series(domain_of("a"), [range(turns)])


def test_two_moments_are_enough_to_run():
    assert series(domain_of("a, b"), [[1, 2], [3, 5]]).influences == ()


@settings(max_examples=15)
@example(seed=684, length=2, absence=0.9, scale=1)  # no owner of any target is ever seen
@given(
    st.integers(0, 10_000), st.integers(2, 40), st.sampled_from([0.0, 0.3, 0.9]), st.sampled_from([1, 2, 1000, 0.37])
)
def test_any_well_formed_demonstration_gives_a_model_of_finite_sizes(seed, length, absence, scale):
    rng, domain = np.random.default_rng(seed), Valley.domain

    def table(entity):
        ids = np.flatnonzero(rng.random(1 if entity == domain.me else 4) >= absence * (entity != domain.me))
        sizes = [1 if each in domain.propositions else scale for each in domain.terms_of(entity)]
        return Table(ids, (rng.integers(0, 2, (len(ids), len(sizes))) * sizes).astype(np.float32))

    def moment(turn):
        tables = {entity: table(entity) for entity in ("lord", "farm", "field", "hand")}
        farms, fields = len(tables["farm"].ids), len(tables["field"].ids)
        pairs = {"owns": [(0, row) for row in range(farms)], "tills": [(0, row) for row in range(fields * bool(farms))]}
        kinds = rng.integers(len(domain.actions), size=rng.integers(3)).tolist()
        actions = (
            Action(kind, Entity(domain.actions[kind].term.entity, 0), int(rng.integers(-1, 5))) for kind in kinds
        )
        events = (Event("calved", Entity("farm", int(rng.integers(5)))),)
        return Moment(turn, Sample(tables, {k: np.array(v, int) for k, v in pairs.items()}), tuple(actions), events)

    turns = np.cumsum([0, 1, *rng.integers(0, 3, length)]).tolist()
    model = induce_from(domain, [Demonstration("noise", map(moment, turns)), Demonstration("empty", [])])
    assert all(0 <= each.magnitude < np.inf and each.sign in (1, -1) for each in model.influences + model.questions)
