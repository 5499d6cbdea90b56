"""Drawings of the influences around one term, and of a plan as it runs."""

from collections.abc import Sequence

from goalwright.drawing.svg import Drawing, Edge, Node, caption_and_label
from reasoner.domain import Influence, Term
from reasoner.plans import Marking

MOST_NEIGHBOURS = 40


def influences_around(term: Term, influences: Sequence[Influence]) -> Drawing:
    """Draw a term between its causes and its effects."""
    causes = {(one.cause, one.sign, one.kind == "action"): None for one in influences if one.effect == term}
    effects = {(one.effect, one.sign, False): None for one in influences if one.cause == term}
    nodes, edges = [Node(str(term), *caption_and_label(term), "lit")], []
    for side in (causes, effects):
        for other, sign, is_action in sorted(side, key=lambda entry: entry[2])[:MOST_NEIGHBOURS]:
            ends = (len(nodes), 0) if side is causes else (0, len(nodes))
            edges.append(Edge(*ends, "raises" if sign > 0 else "lowers"))
            nodes.append(Node(str(other), *caption_and_label(other), "deed" if is_action else ""))
    return Drawing(f"The influences around {term}", nodes, edges)


def plan(marking: Marking) -> Drawing:
    """Draw a plan's steps in their order, each with where its token is."""
    nodes = [Node(words, stage, words, stage) for words, stage in marking.steps]
    return Drawing(f"The plan to {marking.name}", nodes, [Edge(earlier, later) for earlier, later in marking.order])
