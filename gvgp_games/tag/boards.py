"""Boards: from ASCII maps, edge lists and GraphML to facts, and from facts to a networkx graph.

A place is a thing of the category "place". On a map it has a `column` and a `row` as drawn, and is joined to its
four neighbours. Elsewhere it has a `name`, and one fact `adjoins` states each edge; their order numbers the exits.
A place's `start` may be "runner" or "adversary".
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import cast
from xml.etree.ElementTree import ParseError

import networkx as nx

from gvgp_games.tag import edge_lists
from gvgp_games.tag.family import MAX_SIZE
from kb.errors import InputError, did_you_mean
from kb.files import read_text
from reasoner.domain import Fact, Rules, Source

MAX_PLACES = MAX_SIZE**2
MAX_MAP_SIDE = 200
MAX_BOARD_BYTES = 4 * 2**20

_FLOOR = {".": None, " ": None, "p": "runner", "a": "adversary"}
_WALL = "#"


def grid(cells: Iterable[tuple[int, int]]) -> nx.Graph:
    """Return the graph of some cells, each joined to its four neighbours."""
    graph = nx.Graph(cells=True)
    graph.add_nodes_from(cells)
    graph.add_edges_from(((x, y), to) for x, y in list(graph) for to in ((x + 1, y), (x, y + 1)) if to in graph)
    return graph


def read_board(path: Path) -> Rules:
    """Read GraphML (.graphml, .xml), an edge list (.edges, .edgelist, .csv, .tsv) or, by any other name, a map."""
    text, suffix = read_text(path, MAX_BOARD_BYTES), path.suffix.casefold()
    notes: list[str] = []
    if suffix in (".graphml", ".xml"):
        facts = _graphml(text, path)
    elif suffix in edge_lists.SUFFIXES:
        facts = _edges(edge_lists.read_edges(text, path, notes), path)
    else:
        facts = _map(text, path)
    return Rules((str(path),), tuple(facts), {}, notes=tuple(notes))


def graph_of(facts: Sequence[Fact]) -> nx.Graph:
    """Return the board that some facts state. Its nodes are names or, on a map, (x, y) with y growing upward."""
    places: dict[str, dict[str, object]] = {}
    for fact in facts:
        places.setdefault(fact.subject, {"line": fact.source.line, "subject": fact.subject})[fact.predicate] = (
            fact.value
        )
    on_cells = any("row" in about for about in places.values())
    for fact in facts:
        _check(fact, places, ("column", "row", "start") if on_cells else ("name", "adjoins", "start"))
    file = facts[0].source.file if facts else None
    if not 2 <= len(places) <= MAX_PLACES:
        raise InputError(f"the board has {len(places):,} places: give it from 2 to {MAX_PLACES:,}", file)
    if on_cells:
        cells = {(about.get("column"), about.get("row")): about for about in places.values()}
        if len(cells) < len(places) or not all(isinstance(number, int) for cell in cells for number in cell):
            raise InputError("each place of a map needs a whole column and row of its own", file)
        bottom = max(cast(int, row) for _, row in cells)
        nodes = {(cast(int, column), bottom - cast(int, row)): about for (column, row), about in cells.items()}
        graph = grid(nodes)
        nx.set_node_attributes(graph, nodes)
    else:
        names = {subject: str(about.get("name", subject)) for subject, about in places.items()}
        graph = nx.Graph()
        graph.add_nodes_from((names[subject], about) for subject, about in places.items())
        edges = ((fact.subject, str(fact.value)) for fact in facts if fact.predicate == "adjoins")
        graph.add_edges_from((names[one], names[other]) for one, other in edges if one != other)
    if not nx.is_connected(graph):
        one, other = (graph.nodes[min(part)] for part in list(nx.connected_components(graph))[:2])
        cause = f"the board is not connected: no way leads from {one['subject']} to {other['subject']}"
        raise InputError(f"{cause}; join them, or remove one part", file, other["line"])
    return graph


def _check(fact: Fact, places: Collection[str], predicates: tuple[str, ...]) -> None:
    if fact.category != "place" or fact.predicate not in predicates:
        cause = f'this board has places with {", ".join(predicates)}, and no {fact.category} with "{fact.predicate}"'
    elif fact.predicate == "adjoins" and str(fact.value) not in places:
        cause = f'no place is named "{fact.value}"{did_you_mean(str(fact.value), places)}'
    elif fact.predicate == "start" and fact.value not in ("runner", "adversary"):
        cause = f'the start of "{fact.subject}" is runner or adversary, not "{fact.value}"'
    else:
        return
    raise InputError(cause, fact.source.file, fact.source.line)


def _place(name: str, path: Path, line: int, /, **about: str | int | None) -> Iterator[Fact]:
    source = Source("rule", file=path.name, line=line)
    for predicate, value in about.items():
        if value is not None:
            yield Fact("place", name, predicate, value, source, "place" if predicate == "adjoins" else "")


def _map(text: str, path: Path) -> Iterator[Fact]:
    rows = [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
    if max([len(rows), *(len(row) for _, row in rows)]) > MAX_MAP_SIDE:
        raise InputError(f"a map is at most {MAX_MAP_SIDE} cells wide and high", path)
    floor = []
    for y, (number, row) in reversed(list(enumerate(rows))):
        for x, mark in list(enumerate(row))[len(row) - len(row.lstrip(" ")) :]:
            if mark.casefold() in _FLOOR:
                floor.append((x, y, number, _FLOOR[mark.casefold()]))
            elif mark != _WALL:
                cause = (
                    f"{mark!r} is not a cell: a map has # for walls, . for floor, P for the runner, A for adversaries"
                )
                raise InputError(f"{cause} (an edge list's name ends in .edges)", path, number)
    left, top = min((x for x, *_ in floor), default=0), min((y for _, y, *_ in floor), default=0)
    for x, y, number, start in floor:
        yield from _place(str((x - left, y - top)), path, number, column=x - left, row=y - top, start=start)


def _edges(edges: Iterable[edge_lists.Edge], path: Path) -> Iterator[Fact]:
    named = set()
    for one, other, line in edges:
        for name in (one, other):
            if name not in named:
                named.add(name)
                yield from _place(name, path, line, name=name)
        yield from _place(one, path, line, adjoins=other)


def _graphml(text: str, path: Path) -> Iterator[Fact]:
    if "<!DOCTYPE" in text:
        raise InputError("GraphML needs no DOCTYPE: remove it", path, text.count("\n", 0, text.index("<!DOCTYPE")) + 1)
    try:
        read = nx.parse_graphml(text.lstrip())
    except ParseError as error:
        raise InputError(f"this is not XML: {str(error).partition(':')[0]}", path, error.position[0]) from error
    except (nx.NetworkXError, ValueError, KeyError, RecursionError) as error:
        raise InputError(f"this is not GraphML: {error}", path) from error
    if read.is_directed() and not all(read.has_edge(to, start) for start, to in read.edges()):
        raise InputError(
            "the graph has one-way edges, but every move in tag can be made both ways: save it undirected", path
        )
    for node, start in read.nodes(data="start"):
        yield from _place(node, path, 0, name=node, start=str(start or "").strip().casefold() or None)
    for one, other in read.edges():
        yield from _place(one, path, 0, adjoins=other)
