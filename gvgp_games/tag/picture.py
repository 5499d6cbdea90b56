"""Tag's board."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from gvgp_games.tag.family import KINDS
from gvgp_games.tag.game_graph import GameGraph
from reasoner.board import BARE, Board, Look, Mark

_COLOURS = ("#b8c0cc", "#ff4f4f", "#ff9ad5", "#ffb347", "#7ee0e8")
_LOOKS = (
    Look("floor", "#2f3b4d", "."),
    Look("edge", "#8391a7", "·", "circle"),
    Look("runner", "#ffe14d", "@", "circle"),
    *(Look(kind, colour, kind[0].upper(), "triangle") for kind, colour in zip(KINDS, _COLOURS, strict=True)),
)
FLOOR, EDGE, RUNNER, FIRST_ADVERSARY = range(4)
_DOT = 0.15  # an edge of a graph is a row of dots of this size
_MOST_DOTS = 8


def picture(game_graph: GameGraph, runner: int, seen: Sequence[tuple[str, int]], utility: float) -> Board:
    width, height, floor, edges = _backdrop(game_graph)

    def mark(look: int, place: int, actor: str = "") -> Mark:
        x, y = game_graph.cells[place].tolist()
        return Mark(look, x, height - 1 - y, actor=actor)

    adversaries = (mark(FIRST_ADVERSARY + KINDS.index(kind), place) for kind, place in seen)
    marks = (*edges, mark(RUNNER, runner, "the runner"), *adversaries)
    return Board(width, height, _LOOKS, floor, marks, gauges=(("utility", round(utility, 2)),))


@lru_cache(maxsize=4)
def _backdrop(game_graph: GameGraph) -> tuple[int, int, tuple[int, ...], tuple[Mark, ...]]:
    x, y = game_graph.cells.T
    floor = np.full((y.max() + 1, x.max() + 1), BARE)
    floor[y.max() - y, x] = FLOOR
    return (
        floor.shape[1],
        floor.shape[0],
        tuple(floor.ravel().tolist()),
        () if game_graph.on_cells else (*_edges(game_graph),),
    )


def _edges(game_graph: GameGraph) -> Iterator[Mark]:
    centres = game_graph.cells * (1, -1) + (0.5 - _DOT / 2, game_graph.cells[:, 1].max() + 0.5 - _DOT / 2)
    for one, others in enumerate(game_graph.successors):
        for other in others[others > one]:
            for x, y in np.linspace(centres[one], centres[other], _MOST_DOTS + 2)[1:-1].tolist():
                yield Mark(EDGE, x, y, _DOT, _DOT)
