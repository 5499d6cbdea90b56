"""Boards as networkx graphs: the square grid, ASCII maps, edge lists and GraphML.

The nodes of a grid or a map are (x, y) with y growing upward. A node's attribute `start` may be "runner" or
"adversary".
"""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import ParseError

import networkx as nx

from gvgp_games.tag.family import MAX_SIZE
from kb.errors import InputError
from kb.files import read_text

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


def read_board(path: Path) -> nx.Graph:
    """Read GraphML (.graphml, .xml), an edge list (.edges, .edgelist, .csv, .tsv) or, by any other name, a map."""
    text = read_text(path, MAX_BOARD_BYTES)
    suffix = path.suffix.casefold()
    if suffix in (".graphml", ".xml"):
        graph = _graphml(text, path)
    else:
        graph = _edges(text, path) if suffix in (".edges", ".edgelist", ".csv", ".tsv") else _map(text, path)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    if not 2 <= len(graph) <= MAX_PLACES:
        raise InputError(f"the board has {len(graph):,} places: give it from 2 to {MAX_PLACES:,}", path)
    if not nx.is_connected(graph):
        one, other = (min(part) for part in list(nx.connected_components(graph))[:2])
        cause = f"the board is not connected: no way leads from {one} to {other}; join them, or remove one part"
        raise InputError(cause, path, graph.nodes[other].get("line"))
    return graph


def _map(text: str, path: Path) -> nx.Graph:
    rows = [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
    if max([len(rows), *(len(row) for _, row in rows)]) > MAX_MAP_SIDE:
        raise InputError(f"a map is at most {MAX_MAP_SIDE} cells wide and high", path)
    cells = {}
    for y, (number, row) in enumerate(reversed(rows)):
        for x, mark in list(enumerate(row))[len(row) - len(row.lstrip(" ")) :]:
            if mark.casefold() in _FLOOR:
                cells[x, y] = {"start": _FLOOR[mark.casefold()], "line": number}
            elif mark != _WALL:
                cause = (
                    f"{mark!r} is not a cell: a map has # for walls, . for floor, P for the runner, A for adversaries"
                )
                raise InputError(f"{cause} (an edge list's name ends in .edges)", path, number)
    graph = grid(cells)
    nx.set_node_attributes(graph, cells)
    return graph


def _edges(text: str, path: Path) -> nx.Graph:
    graph = nx.Graph()
    for number, line in enumerate(text.split("\n"), start=1):
        content = line.partition("#")[0].partition("{")[0].strip()  # networkx writes attributes in braces
        separator = next((mark for mark in ",;\t" if mark in content), None)
        ends = [word for part in content.split(separator) if (word := part.strip().strip('"'))]
        if len(ends) not in (0, 2):
            raise InputError("an edge is the names of its two ends, and nothing else", path, number)
        if ends and (graph or [end.casefold() for end in ends] not in (["source", "target"], ["from", "to"])):
            graph.add_nodes_from((end for end in ends if end not in graph), line=number)
            graph.add_edge(*ends)
    return graph


def _graphml(text: str, path: Path) -> nx.Graph:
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
    graph = nx.Graph()
    graph.add_nodes_from((node, {"start": about.get("start")}) for node, about in read.nodes(data=True))
    graph.add_edges_from(read.edges())
    return graph
