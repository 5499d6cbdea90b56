import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kb.errors import InputError
from reasoner.domain import Aim, Domain, Influence, Source, Term
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.naming import read_aim
from reasoner.model import Model, Policy

SEEN = Source("demonstration")


def links(lattice, kind):
    return {(str(link.parent), str(link.child)) for link in lattice.links if link.kind == kind}


def test_each_term_gets_the_kind_of_goal_that_its_signs_call_for(shipping):
    assert set(shipping.lattice.by_name) == {
        "maximize trader wealth",
        "minimize trader wages",
        "maximize trader cargo",
        "maintain trader licensed",
        "maximize ship cargo",
        "maximize trader ships",
        "balance trader wage share",
        "balance trader sail share",
        "maximize ship speed",
        "minimize ship barnacles",
        "achieve ship has Sail",
        "prevent ship has Flag",
        "achieve trader knows Rigging",
    }


def test_a_cost_near_the_top_does_not_hide_a_use_further_down(shipping):
    assert shipping.lattice.named("ship has Sail").kind == "achieve"
    assert links(shipping.lattice, "conflict") == {("trader wages", "ship has Sail")}


def test_loops_are_cut_at_the_link_that_closes_them(shipping):
    assert links(shipping.lattice, "loop") == {
        ("ship barnacles", "ship speed"),
        ("trader knows Rigging", "trader wealth"),
    }


def test_a_precondition_becomes_a_subgoal(shipping):
    assert shipping.lattice.chains[shipping.terms["trader knows Rigging"]] == (
        "achieve trader knows Rigging",
        "achieve ship has Sail",
        "maximize ship speed",
        "maximize ship cargo",
        "maximize trader cargo",
        "maximize trader wealth",
    )


def test_expansions_lead_back_to_the_player(shipping):
    expansion = {goal.name: goal.expansion for goal in shipping.lattice.goals}
    assert expansion["maximize ship speed"] == "maximize speed of each ship that I own"
    assert expansion["achieve ship has Sail"] == "achieve that each ship that I own has Sail"
    assert expansion["balance trader sail share"] == "balance my sail share"


def test_the_three_patterns_of_tradeoff_are_found_on_both_dimensions(shipping):
    found = {(*map(str, one.goals), one.pattern, one.extent, one.pace) for one in shipping.lattice.tradeoffs}
    assert found == {
        ("trader wage share", "trader sail share", "shares", "total", "progressive"),
        ("trader ships", "ship cargo", "build-grow", "partial", "progressive"),
        ("trader wages", "ship has Sail", "inverse", "partial", "abrupt"),
    }


def test_roles_group_actions_by_the_kinds_that_preconditions_admit(shipping):
    roles = {role.actors: [action.phrase for action in role.actions] for role in shipping.lattice.roles}
    assert roles == {
        ("trader",): ["study Rigging", "launch"],
        ("Cog",): ["fit Sail", "fit Flag"],
        ("ship",): ["scrape"],
    }


def test_an_uncertain_influence_becomes_a_learning_goal(shipping):
    question = Influence("depends", shipping.terms["ship has Flag"], shipping.terms["ship speed"], 1, SEEN)
    lattice = compile_lattice(shipping.domain, replace(shipping.model, questions=(question,)))
    goal = lattice.named("learn whether ship has Flag raises ship speed")
    assert lattice.chains[goal.term][1] == "maximize ship speed"


def test_a_progressive_policy_fades_and_splits_its_factor(shipping):
    one, other = shipping.terms["trader ships"], shipping.terms["ship cargo"]
    lattice = replace(shipping.lattice, policies=(Policy(one, other, SEEN, 16, until=10, pace="progressive"),))
    assert [lattice.weights(turn) for turn in (0, 5, 10)] == [{one: 4, other: 0.25}, {one: 2, other: 0.5}, {}]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("know Rigging", "achieve trader knows Rigging"),
        ("have sail", "achieve ship has Sail"),
        ("MAXIMISE cargo", "maximize trader cargo"),
        ("minimize-ship-cargo", "minimize ship cargo"),
    ],
)
def test_goals_are_read_as_people_type_them(shipping, typed, meant):
    aim = read_aim(typed, shipping.domain)
    assert f"{aim.kind} {aim.term}" == meant


def test_a_kind_that_does_not_fit_its_term_is_refused(shipping):
    with pytest.raises(InputError, match="use achieve, maintain or prevent"):
        read_aim("maximize knows Rigging", shipping.domain)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.sampled_from([-1, 1])), max_size=30))
def test_any_model_compiles_to_an_acyclic_lattice_that_keeps_every_influence(edges):
    terms = tuple(Term("me", f"q{number}") for number in range(8))
    influences = tuple(Influence("indirect", terms[a], terms[b], sign, SEEN) for a, b, sign in edges if a != b)
    lattice = compile_lattice(Domain("me", (Aim("maximize", terms[0]),), terms, ()), Model(influences))
    causes = nx.DiGraph([(one.cause, one.effect) for one in influences] + [(terms[0], terms[0])])
    assert nx.is_directed_acyclic_graph(lattice.graph)
    assert set(lattice.chains) == set(lattice.by_term) == nx.ancestors(causes, terms[0]) | {terms[0]}
    kept = {one for link in lattice.links for one in link.evidence}
    assert kept == {one for one in influences if one.effect in lattice.by_term}
    for link in lattice.links:
        agree = lattice.by_term[link.parent].direction * lattice.by_term[link.child].direction
        serves = -1 if link.kind == "conflict" else 1
        assert link.evidence[0].sign * agree == serves
        assert sum(one.sign for one in influences if one in link.evidence) * agree * serves >= 0
    assert len({(link.parent, link.child) for link in lattice.links}) == len(lattice.links)
