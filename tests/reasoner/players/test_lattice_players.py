"""The rational and the reflective player on Outposts (see conftest.py), and on the example game."""

from itertools import pairwise
from math import isfinite
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from reasoner.domain import Condition, Source, Term
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.edits import MAX_PRIORITY, Edit, layer
from reasoner.model import Policy
from reasoner.players.rational import Rational
from reasoner.players.reflective import Reflective

both = pytest.mark.parametrize("player", [Rational, Reflective])
SCOUT, STATUES, CAMPS = Term("rover", "is", "Scout"), Term("guild", "statues"), Term("guild", "camps")


def edited(game, *edits):
    basis = SimpleNamespace(domain=game.domain, model=game.model)
    lattice, idle = layer(basis, compile_lattice(game.domain, game.model), edits)
    assert not idle
    return lattice


def starting(decisions, words):
    return [decision for decision in decisions if decision.action.startswith(words)]


@both
def test_settles_every_plot_and_then_carves(outposts, player):
    match, decisions = outposts.play(player)
    assert len(match.timber) == 8
    assert match.statues > 60
    assert starting(decisions, "make")[0].action == "make Scout"


@both
def test_studies_first_what_opens_most(outposts, player):
    _, decisions = outposts.play(player)
    assert [each.action for each in starting(decisions, "study")] == ["study Rope", "study Sail", "study Song"]
    assert [each.turn for each in starting(decisions, "sign")] == [8]


@both
def test_a_triggered_decision_waits_for_its_event(outposts, player):
    _, decisions = outposts.play(player, length=40)
    made = [each for each in starting(decisions, "make") if each.actor == "camp 0" and each.turn < 9]
    assert [each.turn for each in made] == [0, 5]
    assert "triggered by: finished" in made[1].notes


@both
def test_walks_by_the_learned_plan_and_sends_no_two_to_one_place(outposts, player):
    _, decisions = outposts.play(player, scouts=3, length=4)
    walks = starting(decisions, "walk")
    assert [each.action for each in walks] == [f"walk to plot {plot} to pitch" for plot in (1, 2, 3)]
    assert all("plan: walk to, then pitch" in each.notes for each in walks)
    assert [(each.turn, each.action) for each in starting(decisions, "pitch")] == [
        (n, f"pitch plot {n}") for n in (1, 2, 3)
    ]


@both
def test_a_trace_is_a_chain_of_subgoals_and_the_choice_beats_its_alternatives(outposts, player):
    lattice = edited(outposts)
    links = {
        (lattice.by_term[link.child].name, lattice.by_term[link.parent].name)
        for below in lattice.below.values()
        for link in below
    }
    for decision in outposts.play(player)[1]:
        assert set(pairwise(decision.goals)) <= links
        assert decision.goals[-1] == "maximize guild fame"
        assert all(decision.value >= other.value for other in decision.alternatives)


@both
def test_disabling_the_goal_that_a_trace_names_changes_the_decision_or_its_reason(outposts, player):
    lattice, (_, decisions) = edited(outposts), outposts.play(player)
    for leaf in {decision.goals[0] for decision in decisions}:
        _, after = outposts.play(player, edited(outposts, Edit("disable", (lattice.named(leaf).term,))))
        assert not any(leaf in repr(decision) for decision in after)


@both
@pytest.mark.parametrize(
    "edit", [Edit("disable", (SCOUT,)), Edit("forbid", (SCOUT,)), Edit("forbid", (Term("camp", "make", "Scout"),))]
)
def test_what_is_disabled_or_forbidden_is_not_made(outposts, player, edit):
    match, decisions = outposts.play(player, edited(outposts, edit))
    assert not starting(decisions, "make Scout")
    assert match.statues > 10


@both
def test_a_priority_changes_the_choice(outposts, player):
    _, decisions = outposts.play(
        player, edited(outposts, Edit("priority", (Term("guild", "knows", "Song"),), number=100))
    )
    assert decisions[0].action == "study Song"


@both
def test_a_partial_policy_holds_only_where_its_condition_does(outposts, player):
    def first_order(least):
        where = Condition((Term("camp", "trees"),), least)
        policy = Policy(STATUES, CAMPS, Source("instruction"), 1e4, where=where)
        decisions = outposts.play(player, edited(outposts, Edit("policy", policy=policy)), length=12)[1]
        return starting(decisions, "make")[0].action

    assert first_order(2) == "make Statue"
    assert first_order(3) == starting(outposts.play(player, length=12)[1], "make")[0].action


@both
@given(data=st.data())
def test_any_priorities_leave_every_number_finite(player, data, request):
    game = request.getfixturevalue("outposts")
    terms = st.sampled_from([goal.term for goal in edited(game).goals])
    edits = [
        Edit("priority", (term,), number=data.draw(st.sampled_from([1e-6, 9, MAX_PRIORITY])))
        for term in data.draw(st.lists(terms, max_size=4))
    ]
    for decision in game.play(player, edited(game, *edits), length=12)[1]:
        assert all(map(isfinite, [decision.value, *(number for _, number in decision.numbers)]))


def test_the_reflective_player_invests_only_if_there_is_time_to_gain_by_it(outposts):
    assert starting(outposts.play(Reflective, length=40)[1], "make")[0].action == "make Scout"
    assert starting(outposts.play(Reflective, length=5)[1], "make")[0].action == "make Statue"
    assert outposts.play(Reflective, length=5)[0].score > outposts.play(Rational, length=5)[0].score


def test_the_numbers_of_a_trace_add_up_to_its_value(outposts):
    for decision in outposts.play(Reflective)[1]:
        numbers = dict(decision.numbers)
        if "level of the goal" not in numbers:
            turns = numbers.pop("divided by turns", 1)
            assert sum(numbers.values()) / turns == pytest.approx(decision.value)


def test_makers_plan_together_and_make_no_more_than_there_is_use_for(outposts):
    match, decisions = outposts.play(Reflective)
    assert match.born == 7
    assert "meant to pitch plot 1" in starting(decisions, "make")[0].notes[-1]


def test_a_failed_expectation_is_traced_to_its_cause(outposts):
    _, decisions = outposts.play(Reflective, storm=20)
    (noticed,) = [each for each in decisions if (each.turn, each.actor) == (20, "camp 0")]
    assert noticed.notes[0].endswith("but camp felling fell from 4 to 0, as camp trees fell from 2 to 0")


def test_a_policy_is_named_in_the_traces_that_it_bears_on(outposts):
    policy = Policy(STATUES, CAMPS, Source("experiment"), 2, since=30)
    _, decisions = outposts.play(Reflective, model=replace(outposts.model, policies=(policy,)))
    assert {each.turn >= 30 for each in decisions if f"policy: {policy}" in each.notes} == {True}


def test_the_example_game_is_played_in_order_of_yield(agent):
    scores = {player: agent.play("hive", player, seed=1).score for player in ("legal", "rational", "reflective")}
    assert scores["reflective"] >= scores["rational"] > 4 * scores["legal"]
    assert list(dict.fromkeys(each.action for each in agent.why())) == ["add bees", "remove mites", "add clover"]
