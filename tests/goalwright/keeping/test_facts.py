"""The stored facts are the source of a game, and one graph with all that follows from them."""

import shutil

import pytest
from hive.game import Hive
from hypothesis import given
from hypothesis import strategies as st
from rdflib import RDFS, Graph, Literal, URIRef

from freeciv_lite.ruleset.paths import BUNDLED
from goalwright import Agent, InputError
from kb.store import dataset
from kb.vocabulary import PREFIXES, Statement, from_cell, to_cell
from reasoner.domain import Fact, Source
from reasoner.storage.revisions import merge
from reasoner.storage.rule_facts import facts_of, triples_of

SEARCH = {"budget_calls": 200}


def setting(thing, predicate, value):
    """Return the update that gives a thing another value."""
    where = f'?it a gw:Thing; rdfs:label "{thing}"; rule:{predicate} ?old'
    return f"delete {{ ?it rule:{predicate} ?old }} insert {{ ?it rule:{predicate} {value} }} where {{ {where} }}"


def story(agent, game, settings=None, **how):
    episode = agent.play(game, seed=3, settings=settings, **how)
    return episode.score, episode.steps, agent.why(episode.id), list(agent.boards(episode.id))


@pytest.mark.parametrize("family", ["rts", "cave", "hive", "board"])
def test_with_its_files_and_caches_deleted_a_game_is_learned_and_played_alike(family, write, sql, tmp_path):
    path = getattr(write, family)(tmp_path / "mine")
    game, shaping = ("tag", {"board": path}) if family == "board" else (path, {})
    settings = shaping | (SEARCH if family == "cave" else {})
    with Agent(tmp_path / "goalwright.db") as agent:
        before, lattice = story(agent, game, settings, turns=40), agent.goals(game, shaping).lattice
    shutil.rmtree(tmp_path / "mine")
    sql("delete from documents")
    with Agent(tmp_path / "goalwright.db") as agent:
        assert list(agent.boards(1)) == before[-1]
        assert agent.learn(game, shaping, afresh=True).edition == 1
        assert agent.goals(game, shaping).lattice == lattice
        assert story(agent, game, settings, turns=40) == before


def test_freeciv_is_built_from_its_triples_and_follows_one_that_changes(sql, tmp_path):
    mod = shutil.copytree(BUNDLED, tmp_path / "mod")
    with Agent(tmp_path / "goalwright.db") as agent:
        before, read = story(agent, mod, player="instructor", turns=15), agent.loader.load(agent.loader.find(mod))
    shutil.rmtree(mod)
    sql("delete from documents")
    with Agent(tmp_path / "goalwright.db") as agent:
        built = agent.loader.load(agent.loader.find(mod))
        assert (built.version.facts, built.game.domain) == (read.version.facts, read.game.domain)
        assert story(agent, mod, player="instructor", turns=15) == before
        with pytest.raises(InputError, match="would ignore"):
            agent.update(setting("Library", "requires", '"Writting"'))
        agent.update(setting("game.civstyle", "food_cost", 0))
        assert story(agent, mod, player="instructor", turns=15)[0] > before[0]
        assert list(agent.boards(1)) == before[-1]


@pytest.mark.parametrize("how", ["update", "rdflib", "rdflib's update", "sql"])
def test_model_lattice_and_play_follow_a_changed_fact(agent, sql, how):
    assert story(agent, "hive", player="reflective")[2][0].action != "add mites"
    graph = dataset(agent.kb)
    (mites,) = graph.subjects(RDFS.label, Literal("mites"))
    {
        "update": lambda: agent.update(setting("mites", "yield", 9)),
        "rdflib": lambda: graph.set((mites, URIRef(PREFIXES["rule"] + "yield"), Literal(9))),
        "rdflib's update": lambda: graph.update(setting("mites", "yield", 9)),
        "sql": lambda: sql("update facts set object = 9 where predicate = 'rule:yield' and object = -2"),
    }[how]()
    assert story(agent, "hive", player="reflective")[2][0].action == "add mites"
    assert agent.goals("hive").show("keeper mites").kind == "maximize"
    (influence,) = (one for one in agent.goals("hive").store.model.influences if one.cause.predicate == "mites")
    assert (influence.sign, influence.magnitude) == (1, pytest.approx(9))
    assert [fact.subject for fact in agent.goals("hive").store.rules.facts] == ["bees", "clover", "mites"]


def test_a_vgdl_game_and_the_strategy_game_follow_a_changed_fact(agent, write, tmp_path):
    cave, rts = write.cave(tmp_path), write.rts(tmp_path)
    assert story(agent, cave, SEARCH, turns=60)[0] == 2
    agent.update(setting("gem avatar collectResource", "scoreChange", 5))
    assert story(agent, cave, SEARCH, turns=60)[0] == 10
    agent.learn(rts)
    agent.update(setting("archer", "needs", '"stable"') + "; " + setting("game", "tie_at", 100))
    assert story(agent, rts)[1] == 100
    assert "maximize player count of stable" in str(agent.goals(rts).show("player count of archer").subgoals)


def test_without_its_facts_there_is_no_game(agent, sql, write, tmp_path):
    rts = write.rts(tmp_path)
    agent.learn(rts)
    sql("delete from facts")
    with pytest.raises(InputError, match="make no game"):
        agent.play(rts)
    agent.learn(rts, afresh=True)
    assert agent.play(rts).steps == 200


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (setting("bees", "yield", 5) + "; " + setting("mites", "yield", '"many"'), "a whole number"),
        (setting("wasps", "yield", 5), "changes no fact"),
        (setting("bees", "yield", "[]"), "cannot be a fact's value"),
        ("delete where { ?s ?p ?o }", "only what the rules say"),
        ("insert data { <urn:goalwright:thing/none/thing/wasps> rule:yield 1 }", "no game"),
        ("load <urn:example:elsewhere>", "LOAD is refused"),
        ("delete { ?s ?p ?o } using <urn:example:elsewhere> where { ?s ?p ?o }", "USING is refused"),
        ("drop all", "DROP is refused"),
        ("select * { ?s ?p ?o }", "update:1: cannot read"),
        ("", "empty"),
    ],
)
def test_an_update_that_cannot_take_effect_is_refused_whole(agent, sql, update, cause):
    agent.rules("hive")
    before = sql("select * from facts")
    with pytest.raises(InputError, match=cause):
        agent.update(update)
    assert sql("select * from facts") == before


def test_a_thing_can_be_added_and_all_values_doubled(agent):
    agent.rules("hive")
    (bees,) = dataset(agent.kb).subjects(RDFS.label, Literal("bees"))
    agent.update(f"insert data {{ <{bees.replace('bees', 'ants')}> rule:yield 2 }}")
    agent.update(
        "delete { ?it rule:yield ?y } insert { ?it rule:yield ?z } where { ?it rule:yield ?y bind(2 * ?y as ?z) }"
    )
    facts = agent.goals("hive").store.rules.facts
    assert [(fact.subject, fact.value) for fact in facts] == [("bees", 6), ("clover", 2), ("mites", -4), ("ants", 4)]


def test_an_update_outlives_a_change_to_the_file_unless_that_is_to_the_same_value(agent, write, tmp_path, caplog):
    mine = write.hive(tmp_path)
    agent.rules(mine)
    agent.update(setting("bees", "yield", 7) + "; " + setting("clover", "yield", 8))
    mine.write_text("\nbees 3\nclover 2\nmites -1\n")
    assert [(fact.value, fact.source.line) for fact in agent.goals(mine).store.rules.facts] == [(7, 2), (2, 3), (-1, 4)]
    assert "clover's yield" in caplog.text


def test_a_plug_in_that_only_reads_files_works_and_says_what_it_cannot_do(agent, write, tmp_path, monkeypatch):
    class OfFilesOnly(Hive):
        def __init__(self, path, settings):
            super().__init__(path, settings)

    monkeypatch.setattr("hive.game.Hive", OfFilesOnly)
    mine = write.hive(tmp_path)
    before = story(agent, mine)
    agent.goals(mine).disable("keeper mites")
    with pytest.raises(InputError, match="built from its files"):
        agent.update(setting("bees", "yield", 7))
    text = mine.read_text()
    mine.write_text("bees 1\nmites -5\n")
    assert story(agent, mine) != before
    with pytest.raises(InputError, match="rules have changed"):
        list(agent.boards(1))
    mine.write_text(text)
    assert list(agent.boards(1)) == before[-1]
    agent.learn(mine)
    mine.unlink()
    with Agent(agent.kb.path) as later:
        assert 'disable "minimize keeper mites"' in later.goals(mine).export()
        with pytest.raises(InputError, match="files have gone"):
            later.play(mine)


def test_one_path_leads_from_a_line_to_the_top_goal_and_no_link_dangles(agent, write, tmp_path):
    cave = write.cave(tmp_path)
    agent.learn(cave)
    agent.learn(write.rts(tmp_path))
    path = '?line gw:file "cave.txt"; gw:line 10; ^gw:source/^gw:evidence/^gw:subgoal* ?goal'
    rows = agent.query(f"select distinct ?top {{ {path} . ?game gw:top ?goal . ?goal rdfs:label ?top }}")
    lattice = agent.goals(cave).lattice
    assert {"top": lattice.by_term[lattice.tops[0]].name} in rows
    subjects = {subject for (subject,) in agent.kb.rows("select subject from facts")}
    assert {cell[1:] for (cell,) in agent.kb.rows("select object from facts where object glob '<*/*'")} <= subjects


def test_turtle_holds_the_triples_that_a_query_sees(agent):
    agent.goals("hive").priority("keeper bees", 2)
    exported = Graph().parse(data=agent.goals("hive").export(format="turtle"))
    whole = Graph().parse(data=dataset(agent.kb).serialize(format="turtle"))
    about_goals = {triple for triple in exported if "goal/" in triple[0] and not triple[1].endswith("priority")}
    assert len(about_goals) > 20
    assert about_goals <= set(whole)


words = st.sampled_from(["a", "a b", "a_b", "a/b", "%41", "é"])
values = st.one_of(words, st.booleans(), st.integers(-(2**63), 2**64 - 1), st.floats(allow_nan=False))
sources = st.builds(Source, st.just("rule"), st.sampled_from(["", "so"]), st.just("f"), st.integers(0, 3))
plain_facts = st.builds(Fact, words, words, words, values, sources, st.just(""))
fact_lists = st.lists(plain_facts | st.builds(Fact, words, words, words, words, sources, words), max_size=12)


@given(fact_lists)
def test_any_facts_come_back_from_triples_in_their_order(facts):
    stored = [Statement(s, p, from_cell(to_cell(o)), g) for s, p, o, g in triples_of(facts, "g")]
    assert repr(facts_of(stored)) == repr(tuple(facts))


@given(fact_lists, fact_lists)
def test_a_merge_keeps_whichever_side_changed(base, other):
    def said(facts):
        by_key = {}
        for fact in facts:
            by_key.setdefault((fact.category, fact.subject, fact.predicate), []).append((fact.value, fact.refers_to))
        return by_key

    assert merge(base, base, other) == (tuple(other), [])
    merged, overruled = merge(base, other, base)
    assert (said(merged), overruled) == (said(other), [])
