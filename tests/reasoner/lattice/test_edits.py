from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kb.database import KnowledgeBase
from kb.errors import InputError
from reasoner.domain import Influence, Rules, Source
from reasoner.lattice.commands import read_command
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.edits import Edit, apply, layer
from reasoner.storage.editions import RulesVersion
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import Identity, register
from reasoner.storage.rule_store import RuleStore
from tests.lattices import edited


def names(lattice, terms):
    return {lattice.by_term[term].name for term in terms}


def test_disabling_a_goal_cuts_off_what_serves_only_it(shipping):
    lattice = edited(shipping, ["disable", "achieve-ship-has-sail"])
    lost = shipping.lattice.chains.keys() - lattice.chains.keys()
    assert names(lattice, lost) == {"achieve ship has Sail", "achieve trader knows Rigging"}


def test_removing_a_goal_takes_its_own_subgoals_and_tradeoffs(shipping):
    lattice = edited(shipping, ["remove", "achieve ship has Sail"])
    assert shipping.lattice.by_name.keys() - lattice.by_name.keys() == {
        "achieve ship has Sail",
        "achieve trader knows Rigging",
    }
    assert [one.pattern for one in lattice.tradeoffs] == ["shares", "build-grow"]


def test_adding_the_opposite_of_a_goal_takes_its_place(shipping):
    goal = edited(shipping, ["add", "have Flag"]).named("ship has Flag")
    assert (goal.name, [means.cause.phrase for means in goal.means]) == ("achieve ship has Flag", ["fit Flag"])


def test_another_top_goal_gets_its_own_lattice(shipping):
    lattice = edited(shipping, ["top", "know Rigging"])
    assert lattice.chains[shipping.terms["trader wealth"]] == ("maximize trader wealth", "achieve trader knows Rigging")


def test_a_told_influence_elaborates_only_what_it_reaches(shipping):
    cog, cargo = shipping.terms["ship is Cog"], shipping.terms["ship cargo"]
    told = Influence("depends", cog, cargo, 1, Source("instruction", "cogs carry more"))
    lattice = apply(shipping, shipping.lattice, Edit("influence", influence=told))
    assert lattice.chains[cog][:2] == ("achieve ship is Cog", "maximize ship cargo")
    assert all(lattice.by_term[goal.term] is goal for goal in shipping.lattice.goals)


def test_a_balance_replaces_the_one_before_it(shipping):
    pair = ["trader ships", "ship cargo"]
    lattice = edited(shipping, ["balance", *pair, "0.1"], ["balance", *pair, "0.8"])
    assert lattice.weights(0) == pytest.approx({shipping.terms[pair[0]]: 2, shipping.terms[pair[1]]: 0.5})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["link", "ship speed", "trader cargo"], 'cycle: "maximize trader cargo" serves "maximize ship speed" serves'),
        (["link", "ship speed", "ship speed"], "cycle"),
        (["link", "ship cargo", "ship speed"], "already a subgoal"),
        (["unlink", "ship speed", "trader wages"], "not a subgoal"),
        (["disable", "maximize ship sped"], 'did you mean "maximize ship speed"'),
        (["rename", "ship speed", "Maximize-Ship-Cargo"], "already named"),
        (["rename", "ship speed", "two\nlines"], "one line"),
        (["add", "maximize speed"], "already has that goal"),
        (["remove", "trader wealth"], "only top goal"),
        (["priority", "ship speed", "nan"], "a priority is a factor"),
        (["priority", "ship speed", "high"], "not a number"),
        (["balance", "ship speed", "trader wages", "0.5"], "no tradeoff"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(shipping, words, cause):
    with pytest.raises(InputError, match=cause):
        edited(shipping, words)


def test_an_edit_whose_goal_has_gone_is_reported_and_the_rest_apply(shipping):
    sail, wages = shipping.terms["ship has Sail"], shipping.terms["trader wages"]
    model = replace(shipping.model, influences=tuple(one for one in shipping.model.influences if one.cause != sail))
    edits = [Edit("disable", (sail,)), Edit("priority", (wages,), number=3)]
    lattice, idle = layer(shipping, compile_lattice(shipping.domain, model), edits)
    assert (idle, lattice.weights(0)) == ({0: 'the lattice has no goal for "ship has Sail"'}, {wages: 3})


@given(data=st.data())
def test_any_edits_stay_acyclic_survive_learning_and_can_be_undone(shipping, tmp_path_factory, data):
    kb = KnowledgeBase(tmp_path_factory.mktemp("edits") / "kb.db")

    def learn():
        register(kb, Identity("g"))
        version = RuleStore(kb, "g").put(RulesVersion((), "", "", ""), Rules((), (), {}))
        GameStore(kb, "g").put_model(version, shipping.domain, shipping.model)

    def stored():
        return GameStore(kb, "g").lattice, set(kb.rows("select subject, predicate, object, source from facts"))

    term = st.sampled_from(list(shipping.terms)[:15])
    aim = st.builds("{} {}".format, st.sampled_from(["maximize", "minimize", "achieve", "prevent"]), term)
    commands = st.one_of(
        st.tuples(st.sampled_from(["disable", "enable", "remove", "forbid", "allow"]), term),
        st.tuples(st.sampled_from(["link", "unlink"]), term, term),
        st.tuples(st.sampled_from(["add", "top"]), aim),
        st.tuples(st.sampled_from(["priority", "rename"]), term, st.sampled_from(["0.5", "2"])),
    )
    learn()
    states = [stored()]
    for words in data.draw(st.lists(commands, min_size=5, max_size=12)):
        with suppress(InputError), kb.writing():
            store = GameStore(kb, "g")
            store.commit(read_command(words, store, store.lattice))
            states += [stored()] * (stored() != states[-1])
    lattice = states[-1][0]
    assert nx.is_directed_acyclic_graph(
        nx.DiGraph((ln.parent, ln.child) for ln in lattice.links if ln.kind == "subgoal")
    )
    assert len(lattice.by_name) == len(lattice.goals)
    learn()
    while states[1:]:
        assert stored() == states.pop()
        with kb.writing():
            GameStore(kb, "g").undo(None)
    assert stored() == states[0]
    kb.close()
