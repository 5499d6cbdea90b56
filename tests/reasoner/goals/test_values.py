"""The value equation, regression and the chain builder, on models small enough to solve on paper."""

from itertools import starmap
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasoner.domain import ActionType, Aim, Condition, Domain, Influence, Source, Term
from reasoner.game import Knowledge
from reasoner.goals.actions import ActionIndex
from reasoner.goals.explanation import Contribution, Explainer
from reasoner.goals.network import InfluenceNetwork
from reasoner.goals.objective import Objective
from reasoner.goals.operators import Need, Operator
from reasoner.goals.parameters import Parameters
from reasoner.goals.regression import Regression, cost_of
from reasoner.goals.values import BackwardPass
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model

FAME, STATUES, TIMBER, FELLING, TREES = TERMS = [
    Term("guild", name) for name in ("fame", "statues", "timber", "felling", "trees")
]
CARVE = Term("guild", "carve")


def guild(*more, terms=()):
    """Return the objective of the example in docs/values.md."""
    domain = Domain("guild", (Aim("maximize", FAME),), (*TERMS, *terms), (ActionType(CARVE, costs=((TIMBER, 8.0),)),))
    edges = (
        ("indirect", STATUES, FAME),
        ("action", CARVE, STATUES),
        ("direct", FELLING, TIMBER),
        ("indirect", TREES, FELLING),
    )
    model = Model(tuple(Influence(*edge, 1, Source("rule")) for edge in (*edges, *more)))
    return Objective(domain, Knowledge(model, compile_lattice(domain, model)))


def values_of(objective, weights, prices=None):
    network = InfluenceNetwork(ActionIndex(objective), SimpleNamespace(means=dict), Parameters())
    solver = BackwardPass(network, network.gradients(1.0, (), {}), weights, Explainer(objective))
    values = solver.values(10, {stock: np.full(12, price) for stock, price in (prices or {TIMBER: 1 / 8}).items()})
    return {term: values.full[:, column] for term, column in network.index.items()}


def test_the_worked_example():
    values = values_of(guild(), {})
    assert values[STATUES][0] == pytest.approx(1, rel=0.03)
    assert [values[term][0] for term in (TIMBER, FELLING, TREES)] == pytest.approx([0.125, 1.25, 1.25])
    assert 2 * values[TREES][5] == pytest.approx(1.25)


def test_a_weight_multiplies_the_goals_below_it_and_no_other():
    plain, weighed = values_of(guild(), {}), values_of(guild(), {FELLING: 3})
    assert [weighed[term][0] / plain[term][0] for term in (TIMBER, FELLING, TREES)] == pytest.approx([1, 3, 3])


@given(*[st.floats(0, 2)] * 2)
def test_the_price_of_a_stock_reaches_the_inflow_of_another_that_turns_into_it(of_timber, of_logs):
    logs, hauling = Term("guild", "logs"), Term("guild", "hauling")
    objective = guild(("indirect", logs, TIMBER), ("direct", hauling, logs), terms=(logs, hauling))
    values = values_of(objective, {}, {TIMBER: of_timber, logs: of_logs})
    worth = max(of_timber, of_logs)
    assert [values[term][0] for term in (TIMBER, logs, hauling)] == pytest.approx([of_timber, worth, 10 * worth])


def test_a_chain_takes_the_largest_parent_and_leaves_a_loop_by_the_next():
    objective = guild(("indirect", STATUES, TREES), ("indirect", TREES, FAME))
    table = {TREES: {FAME: 1, FELLING: 2}, FELLING: {TIMBER: 1}, TIMBER: {STATUES: 1}, STATUES: {TREES: 5, FAME: 4}}
    chain = Explainer(objective).chain(Contribution(TREES, 1), lambda goal: starmap(Contribution, table[goal].items()))
    assert [step.goal for step in chain] == [TREES, FELLING, TIMBER, STATUES, FAME]


@pytest.mark.parametrize(
    ("link", "levels", "is_filled_in"),
    [
        ({}, {}, True),
        ({"times": TIMBER}, {TIMBER: 0}, False),
        ({"conditions": (Condition((TIMBER,), 5),)}, {TIMBER: 2}, False),
        ({"kind": "direct"}, {}, False),
    ],
)
def test_a_measured_change_is_put_down_only_to_links_that_can_act_at_once(link, levels, is_filled_in):
    domain = guild().domain
    between = Influence(**{"kind": "indirect", **link}, cause=TREES, effect=FAME, sign=1, source=Source("rule"))
    model = Model((Influence("action", CARVE, TREES, 1, Source("rule")), between))
    explainer = Explainer(Objective(domain, Knowledge(model, compile_lattice(domain, model))))
    reason = explainer.reason([Contribution(FAME, 1)], lambda goal: (), 0, levels.get, effects=[TREES])
    assert ("maximize guild trees" in reason.goals) == is_filled_in


def at_least(name, bound=1):
    return Need(((name, 1.0),), 1, bound)


def test_regression_counts_uses_takes_the_cheaper_way_and_survives_a_circle():
    chop, buy = Operator(Term("me", "chop"), [], {"wood": 2}), Operator(Term("me", "buy"), [], {"wood": 9}, cost=5)
    table = Operator(Term("me", "table"), [at_least("wood", 5)], {"table": 1})
    hen, egg = (
        Operator(Term("me", "hen"), [at_least("egg")], {"hen": 1}),
        Operator(Term("me", "egg"), [at_least("hen")], {"egg": 1}),
    )
    plans = Regression([chop, buy, table, hen, egg]).plans({"wood": 1}.get)
    assert {step: use.uses for step, use in plans[table].items()} == {chop: 2}
    assert hen not in plans


@given(st.lists(st.tuples(st.integers(0, 5), st.sets(st.integers(0, 5), max_size=2)), max_size=10))
def test_a_relaxed_plan_exists_just_where_applying_everything_gets_there(recipes):
    operators = [
        Operator(Term("me", str(n)), [*map(at_least, needs)], {made: 1}) for n, (made, needs) in enumerate(recipes)
    ]
    held = set()
    for _ in recipes:
        held |= {made for made, needs in recipes if needs <= held}
    plans = Regression(operators).plans({}.get)
    assert [operator in plans for operator in operators] == [needs <= held for _, needs in recipes]
    assert all(cost_of(plan) == len(plan) for plan in plans.values())
