from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.database import KnowledgeBase
from kb.errors import InputError
from kb.facts import replace_facts
from kb.sparql import ask
from kb.vocabulary import LABEL, Name, Statement, name


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    cog, raft, rules, seen = map(Name, ["cog", "raft", "rules", "seen"])
    facts = [
        Statement(cog, "speed", 3, rules),
        Statement(cog, "speed", 3, seen),
        Statement(raft, "speed", 0.5, seen),
        Statement(cog, "tows", raft, rules),
        Statement(cog, "floats", True, rules),
        Statement(raft, "floats", "true", rules),
    ]
    with closing(KnowledgeBase(tmp_path_factory.mktemp("sparql") / "kb.db")) as kb:
        replace_facts(kb, "g", {"all": facts})
        yield kb


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("select ?v { ?s gw:speed ?v } order by ?v", [{"v": 0.5}, {"v": 3}]),
        ("select ?v { gw:cog gw:tows/gw:speed ?v }", [{"v": 0.5}]),
        ("select ?s { ?s gw:speed 0.5 }", [{"s": "urn:goalwright:raft"}]),
        ("select ?s { ?s gw:floats true }", [{"s": "urn:goalwright:cog"}]),
        ("select ?g { graph ?g { gw:raft gw:speed ?v } }", [{"g": "urn:goalwright:seen"}]),
        ("select (count(*) as ?n) { graph ?g { gw:cog gw:speed 3 } }", [{"n": 2}]),
        ("select ?o { gw:raft gw:speed ?v optional { gw:raft gw:tows ?o } }", [{"o": None}]),
        ("select ?s (count(*) as ?n) { ?s gw:flies ?v } group by ?s", []),
        ("select ?v { gw:cog gw:speed ?v { select ?s { ?s gw:flies ?o } group by ?s } }", []),
        ("select (count(*) as ?n) { ?s gw:flies ?v }", [{"n": 0}]),
        ("select ?v { ?s gw:speed ?v } group by ?v having (?v > 1)", [{"v": 3}]),
        ("ask { <cog> ?p ?o }", [{"answer": False}]),
    ],
)
def test_queries_see_each_fact_once_and_in_the_graph_of_its_source(kb, query, rows):
    assert ask(kb, query) == rows


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("select * { filter exists { service <urn:example:elsewhere> { ?s ?p ?o } } }", "SERVICE is refused"),
        ("select * from <urn:example:elsewhere> { ?s ?p ?o }", "FROM is refused"),
        ("select * from named <urn:example:elsewhere> { ?s ?p ?o }", "FROM is refused"),
        ("load <urn:example:elsewhere>", "can only read"),
        ("prefix a: <urn:a> delete where { ?s ?p ?o }", "can only read"),
        ("select ?s\nwhere { ?s ?p ", "query:2: cannot read"),
        ("select * { ?s nope:p ?o }", "nope"),
        ("select * " + "{" * 2000 + "}" * 2000, "nested too deeply"),
    ],
)
def test_a_query_that_writes_reaches_out_or_cannot_be_read_is_refused(kb, query, cause):
    with pytest.raises(InputError, match=cause):
        ask(kb, query)


@given(st.text(st.characters(codec="utf-8")))
def test_any_text_comes_back_as_the_text_that_it_was(kb, text):
    replace_facts(kb, "h", {"one": [Statement(name("thing", text), LABEL, text, Name("typed"))]})
    assert ask(kb, "select ?l { ?s rdfs:label ?l }") == [{"l": text}]
