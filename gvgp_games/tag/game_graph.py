"""The paper's game graph (section III-A) as arrays: places, moves, distances, starts, and a layout for drawing."""

from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from kb.errors import InputError
from reasoner.belief.limits import MAX_ENTRIES

DIRECTIONS = {"left": (-1, 0), "up": (0, 1), "down": (0, -1), "right": (1, 0)}  # in the order that breaks ties
MAX_MOVES = 100
TIE_BREAKER = 0.01  # the share of the straight-line distance that is added to the steps

_CORNERS = np.array([(0, 0), (1, 1), (0, 1), (1, 0)])  # in the order that adversaries take them


@dataclass(frozen=True, eq=False)
class GameGraph:
    """On cells a move is a direction. Elsewhere it is a place's first, second, ... exit; a missing one is a wall."""

    graph: nx.Graph

    def __post_init__(self) -> None:
        if len(self.moves) > MAX_MOVES or len(self.graph) ** 2 * len(self.moves) > MAX_ENTRIES:
            raise InputError(
                f"a place has {len(self.moves)} exits, too many for a board of this size: remove some edges"
            )

    @property
    def on_cells(self) -> bool:
        return bool(self.graph.graph.get("cells"))

    @cached_property
    def names(self) -> list[str]:
        """By place. That of a cell is its (column, row) as the board is drawn, from (0, 0) at the top left."""
        if self.on_cells:
            return [f"({x}, {y})" for x, y in (self.cells * (1, -1) + (0, self.cells[:, 1].max())).tolist()]
        return [str(node) for node in self.graph]

    @cached_property
    def moves(self) -> list[str]:
        most = max(2, *(degree for _, degree in self.graph.degree))
        return list(DIRECTIONS) if self.on_cells else [f"by exit {number + 1}" for number in range(most)]

    @cached_property
    def successors(self) -> NDArray[np.int32]:
        """By place, then move. A move into a wall stays in place."""
        index = {node: number for number, node in enumerate(self.graph)}
        if self.on_cells:
            rows = [[index.get((x + dx, y + dy), index[x, y]) for dx, dy in DIRECTIONS.values()] for x, y in index]
        else:
            rows = [
                [index[to] for to in (*self.graph[node], *[node] * len(self.moves))][: len(self.moves)]
                for node in index
            ]
        return np.array(rows, np.int32)

    @cached_property
    def steps(self) -> NDArray[np.float64]:
        from scipy.sparse.csgraph import shortest_path

        edges = nx.to_scipy_sparse_array(self.graph, weight=None)
        edges.indices, edges.indptr = edges.indices.astype(np.int32), edges.indptr.astype(np.int32)  # for SciPy 1.11
        return np.asarray(shortest_path(edges, unweighted=True))

    @cached_property
    def distances(self) -> NDArray[np.float64]:
        x, y = self.cells.T
        return self.steps + TIE_BREAKER * np.hypot(x - x[:, None], y - y[:, None]) if self.on_cells else self.steps

    @cached_property
    def cells(self) -> NDArray[np.int64]:
        """By place: its (x, y), with y growing upward. A graph is laid out, with a cell of its own for each place."""
        if self.on_cells:
            cells = np.array(list(self.graph))
            return np.asarray(cells - cells.min(axis=0))
        squares = self.steps**2  # classical scaling
        points = np.linalg.eigh(squares.mean(0) + squares.mean(1)[:, None] - squares - squares.mean())[1][:, -2:]
        side = 3 * int(len(points) ** 0.5) + 3
        free = np.argwhere(np.ones((side, side)))
        taken: list[int] = []
        for point in (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9) * (side - 1):
            gaps = ((free - point) ** 2).sum(axis=1)
            gaps[taken] = np.inf
            taken.append(int(gaps.argmin()))
        return free[taken]

    def nearest(self, share: NDArray[np.floating]) -> int:
        """Return the place nearest to a point given as shares of the board's width and height."""
        return int(((self.cells - np.floor(share * self.cells.max(axis=0) + 0.5)) ** 2).sum(axis=1).argmin())

    def loop_corners(self, inset: float) -> list[int]:
        return [self.nearest(inset + _CORNERS[corner] * (1 - 2 * inset)) for corner in (0, 2, 1, 3)]

    def starts(self, adversaries: int) -> list[int]:
        """Return the runner's first place and each adversary's: those marked, else the middle and the corners."""
        marks = [start for _, start in self.graph.nodes(data="start")]
        posts = [place for place, mark in enumerate(marks) if mark == "adversary"]
        if "runner" in marks:
            runner = marks.index("runner")
        else:
            runner = self.nearest(np.array([0.5, 0.5])) if self.on_cells else int(self.steps.max(axis=1).argmin())
        posts = [place for place in posts or map(self.nearest, _CORNERS) if place != runner]
        posts = posts or [int(self.steps[runner].argmax())]
        return [runner, *(posts[number % len(posts)] for number in range(adversaries))]
