import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest

from goalwright.drawing import lattice as lattices
from goalwright.drawing import nets
from goalwright.drawing.svg import Drawing, Edge, Node
from goalwright.outline import Outline
from reasoner.domain import Aim, Domain, Influence, Source, Term
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model, Total
from reasoner.plans import Marking


@pytest.fixture(scope="module")
def large():
    """500 goals, each under two others. Goals 1 and 2 are shares of one total."""
    terms, seen = [Term("plant", f"stock {number}") for number in range(500)], Source("demonstration")
    links = [(child, parent) for child in range(1, 500) for parent in {(child - 1) // 9, (child - 1) // 4}]
    influences = tuple(Influence("indirect", terms[child], terms[parent], 1, seen) for child, parent in links)
    domain = Domain("plant", (Aim("maximize", terms[0]),), tuple(terms), ())
    return compile_lattice(domain, Model(influences, totals=(Total(tuple(terms[1:3]), seen),)))


def boxes(drawing):
    """Return each node's name, left, top, width and corner radius."""
    nodes = ElementTree.fromstring(drawing.svg()).findall("{*}g")
    corners = [map(float, node.get("transform")[len("translate(") : -1].split()) for node in nodes]
    return [
        (node[0].text.partition("\n")[0], *corner, float(node[1].get("width")), float(node[1].get("rx")))
        for node, corner in zip(nodes, corners, strict=True)
    ]


def test_a_first_view_is_small_and_counts_what_it_folds(large):
    drawing = lattices.summary(large)
    assert max(y for _, _, y, *_ in boxes(drawing)) < 50 * (lattices.ROWS + 2)
    assert drawing.nodes[0].hidden == 9 - lattices.UNDER_A_TRUNK


def test_the_whole_lattice_has_every_goal_and_link_and_no_boxes_overlap(large):
    drawing = lattices.whole(large)
    assert (len(drawing.nodes), len(drawing.edges)) == (500, len(large.links))
    for (_, x, y, width, _), (_, other_x, other_y, other_width, _) in combinations(boxes(drawing), 2):
        assert abs(y - other_y) >= 40 or x + width < other_x or other_x + other_width < x


def test_a_link_that_skips_a_column_passes_between_its_boxes():
    tree = [Edge((child - 1) // 2, child) for child in range(1, 15)]
    across = [Edge(*ends, "across", False) for leaf in range(7, 15) for ends in ((0, leaf), (leaf, 0))]
    drawing, crossings = Drawing("", [Node(str(at), "", "") for at in range(15)], tree + across), 0
    placed = boxes(drawing)
    for y, x in {*re.findall(r" (\d+)H(\d+)", drawing.svg())}:
        column = [top for _, left, top, width, _ in placed if float(x) in (left, left + width)]
        assert column and not any(top <= float(y) <= top + 40 for top in column)
        crossings += 1
    assert crossings > 10


def test_goals_with_tradeoffs_are_the_ovals(large):
    ovals = {name for name, *_, radius in boxes(lattices.whole(large)) if radius == 20}
    assert ovals == {"balance plant stock 1", "balance plant stock 2"}


def test_a_revealed_goal_comes_with_its_way_up_and_nothing_else(large):
    outline = Outline.of(large)
    drawing = lattices.drawing(large, outline, {}, ["maximize plant stock 499"])
    assert [node.key for node in drawing.nodes][::-1] == list(large.chains[Term("plant", "stock 499")])


def test_a_chain_is_lit_straight_down_even_where_it_is_not_the_shortest(large):
    chain = [large.by_term[Term("plant", f"stock {number}")].name for number in (499, 124, 30, 7, 1, 0)]
    drawing = lattices.chain(large, chain)
    places = {name: (x, y) for name, x, y, *_ in boxes(drawing)}
    assert sorted(chain, key=places.get, reverse=True) == chain and len({places[name][0] for name in chain}) == 1
    assert len(set(places.values())) == len(places) > len(chain)
    lit = {
        (drawing.nodes[edge.end].key, drawing.nodes[edge.start].key) for edge in drawing.edges if edge.classes == "lit"
    }
    assert lit == set(pairwise(chain))


def test_a_plans_steps_stand_in_their_order_each_with_its_stage():
    steps = (("sail", "waiting"), ("load", "done"), ("hire", "done"), ("rig", "running"))
    drawing = nets.plan(Marking("trade", steps, ((1, 0), (2, 3), (3, 0))))
    left = {name: x for name, x, *_ in boxes(drawing)}
    assert max(left["load"], left["rig"]) < left["sail"] and left["hire"] < left["rig"]
    assert [node.classes for node in drawing.nodes] == ["waiting", "done", "done", "running"]
