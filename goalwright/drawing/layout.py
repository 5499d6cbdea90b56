"""Where the nodes of a directed graph go, read from left to right."""

from collections.abc import Sequence
from typing import NamedTuple

from fast_sugiyama import from_edges


class Position(NamedTuple):
    column: int
    row: float  # neighbours in a column are at least 1 apart


def places(count: int, edges: Sequence[tuple[int, int]]) -> list[Position]:
    """Return a place for each of `count` nodes, by Sugiyama's method. The branches of a tree keep their order.

    >>> places(3, [(0, 1), (0, 2)])[1:]
    [Position(column=1, row=0.0), Position(column=1, row=1.0)]
    """
    if not count:
        return []
    entered = {end for _, end in edges}
    joined = [(0, node + 1) for node in range(count) if node not in entered]  # an unseen root, 0, joins the parts
    joined += [(start + 1, end + 1) for start, end in edges]
    layouts = from_edges(
        joined, vertex_spacing=1, dummy_vertices=False, ranking_type="up", transpose=False, check_layout=False
    )
    found = {node: spot for spots, *_ in layouts for node, spot in spots}
    across, down = zip(*(found[node + 1] for node in range(count)), strict=True)
    first_row, first_column = max(across), max(down)
    return [Position(round(first_column - y), float(first_row - x)) for x, y in zip(across, down, strict=True)]
