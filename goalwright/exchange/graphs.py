"""A lattice for other graph tools: DOT and GraphML. Goals have numbers there, so a name is only ever a label."""

from goalwright.drawing.svg import printable
from reasoner.lattice.structure import Lattice
from reasoner.wording import cited

_LINK_STYLES = {
    "subgoal": "",
    "loop": " [style=dotted, constraint=false]",
    "conflict": ' [style=dashed, color="#b93838", arrowhead=tee, constraint=false]',
}


def as_dot(lattice: Lattice) -> str:
    """Return the lattice for Graphviz."""
    numbers = {goal.term: number for number, goal in enumerate(lattice.goals)}
    traded = {term for tradeoff in lattice.tradeoffs for term in tradeoff.goals}
    lines = ["digraph goals {", "  rankdir=LR;", '  node [shape=box, fontname="Helvetica"];']
    for number, goal in enumerate(lattice.goals):
        looks = ", shape=ellipse" * (goal.term in traded) + ", style=dashed" * (goal.term not in lattice.chains)
        lines.append(f"  g{number} [label={_dot_text(goal.name)}, tooltip={_dot_text(goal.expansion)}{looks}];")
    lines += [
        f"  g{numbers[link.parent]} -> g{numbers[link.child]}{_LINK_STYLES[link.kind]};" for link in lattice.links
    ]
    return "\n".join([*lines, "}\n"])


def _dot_text(words: str) -> str:
    return '"' + printable(words).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def as_graphml(lattice: Lattice) -> str:
    """Return the goals and their subgoal links, with the evidence for each."""
    import networkx as nx

    ids = {goal.term: f"g{number}" for number, goal in enumerate(lattice.goals)}
    traded = {term for tradeoff in lattice.tradeoffs for term in tradeoff.goals}
    graph = nx.DiGraph()
    for goal in lattice.goals:
        words = {"label": printable(goal.name), "kind": goal.kind, "expansion": printable(goal.expansion)}
        states = {"enabled": goal.enabled, "active": goal.term in lattice.chains, "tradeoff": goal.term in traded}
        graph.add_node(ids[goal.term], **words, **states, priority=float(goal.priority))
    for link in lattice.links:
        if link.kind == "subgoal":
            evidence = "; ".join(cited(influence, lattice) for influence in link.evidence)
            graph.add_edge(ids[link.parent], ids[link.child], evidence=printable(evidence))
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *nx.generate_graphml(graph, named_key_ids=True), ""])
