"""Boards as people save them, and as facts."""

import pytest
from msgspec.structs import replace

from gvgp_games.tag.family import FAMILY
from gvgp_games.tag.game import Tag
from kb.errors import InputError
from reasoner.settings import with_defaults

PATH = {("hall", "attic"), ("attic", "café")}


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return Tag(tmp_path, with_defaults({"board": str(tmp_path / name)}, FAMILY.settings))

    return read


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        ("a.csv", "hall,Room #1\nhall,Room #2\n", {("hall", "Room #1"), ("hall", "Room #2")}),
        ("a.csv", "#1,#2\n#2,#3\n", {("#1", "#2"), ("#2", "#3")}),
        ("a.csv", 'a,"b, upper"\na,c\n', {("a", "b, upper"), ("a", "c")}),
        ("a.csv", "a;b, upper\na;c\n", {("a", "b, upper"), ("a", "c")}),
        ("a.csv", "node1,node2\nnode2,node3\n", {("node1", "node2"), ("node2", "node3")}),
        ("a.csv", "start,end\nend,hall\n", {("start", "end"), ("end", "hall")}),
        ("a.csv", "node1,node2\nhall,attic\nattic,café\n", PATH),
        ("a.csv", "Von;Nach\r\nhall;attic\r\nattic;café\r\n", PATH),
        ("a.csv", "Source,Target,Weight\nhall,attic,1\nattic,café,2.5\n", PATH),
        ("a.csv", "Id,Kind,From node,To node\n1,door,hall,attic\n2,stairs,attic,café\n", PATH),
        ("a.csv", ",a1,a2\n0,hall,attic\n1,attic,café\n", PATH),
        ("a.csv", "\ufeffsep=|\nhall|attic\nattic|café\n", PATH),
        ("a.csv", "My house,,\n,,\n,hall,attic\n,attic,café\n,,\n", PATH),
        ("a.csv", "My house,version 2\nSource,Target\nhall,attic\nattic,café\n", PATH),
        ("a.csv", "# my house, 2 floors\nhall,attic # stairs\nattic,café\n", PATH),
        ("a.csv", "hall,attic\nAttic ,cafe\u0301\nCAFÉ,attic\n", PATH),
        ("a.tsv", "My house\nhall\tattic\t1\nattic\tcafé\t1\n", PATH),
        ("a.edges", "# made by hand\nhall attic {'weight': 1, 'a': 2}\nattic  café#last\n", PATH),
        ("a.edges", "1 2 0.5\n2 3 4\n", {("1", "2"), ("2", "3")}),
        ("a.edges", "a A\nA b\n", {("a", "A"), ("A", "b")}),
    ],
)
def test_an_edge_list_is_read_as_its_author_means_it(read, name, text, edges):
    assert set(read(name, text).own.graph.edges) == edges


def test_what_is_left_out_or_merged_is_noted(read):
    assert read("a.csv", "House\nFrom,To,Weight\na,b,1\nB,c,1\n").rules.notes == (
        "a.csv:1: this row is taken for a title",
        "a.csv:2: Weight is not used: every edge is one step, both ways",
        'a.csv:4: "B" is taken for "b"',
    )


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("hall\nRoom 2\n", 1, "this has one"),
        ("a,b\nb,\n", 2, "this has one"),
        ("a,b,door\nb,c,stairs\n", 1, "head those two Source and Target"),
        (",a,b\na,0,1\nb,1,0\n", 2, "head those two Source and Target"),
        ('a,b\nb,"c\nd"\n', 2, "not closed"),
        ("a,b\nc,d\nd,e\n", 2, "not connected"),
    ],
)
def test_an_ambiguous_edge_list_gets_its_line_and_cause(read, text, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read("a.csv", text)
    assert (raised.value.file.name, raised.value.line) == ("a.csv", line)


@pytest.mark.parametrize(("name", "text"), [("a.edges", "c d\nb c\na c\na b\n"), ("a.txt", "P.#\n..A\n")])
def test_the_facts_alone_make_the_same_board(read, tmp_path, name, text):
    game = read(name, text)
    (tmp_path / name).unlink()
    again = Tag.from_rules(game.rules, {})
    assert (again.rules, again.domain, again.own.starts(1)) == (game.rules, game.domain, game.own.starts(1))
    assert again.own.successors.tolist() == game.own.successors.tolist()
    assert tmp_path.name not in repr(game.rules.facts)


def test_the_places_of_a_map_have_the_names_that_decisions_give_them(read):
    game = read("a.txt", "#####\n##P.#\n#..A#\n#####\n")
    assert list(dict.fromkeys(fact.subject for fact in game.rules.facts)) == game.own.names
    assert [game.own.names[place] for place in game.own.starts(1)] == ["(1, 0)", "(2, 1)"]


def test_exits_are_numbered_in_the_order_of_the_file_and_follow_the_facts(read):
    game = read("a.edges", "a b\nb c\na c\nc d\n")
    assert list(game.own.graph["c"]) == ["b", "a", "d"]
    facts = (*game.rules.facts[:-1], replace(game.rules.facts[-1], subject="a"))
    assert list(Tag.from_rules(replace(game.rules, facts=facts), {}).own.graph["d"]) == ["a"]
