"""Tag's board."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from gvgp_games.tag.family import KINDS
from gvgp_games.tag.ground import Ground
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


def picture(ground: Ground, runner: int, seen: Sequence[tuple[str, int]], utility: float) -> Board:
    width, height, floor, edges = _backdrop(ground)

    def mark(look: int, place: int, actor: str = "") -> Mark:
        x, y = ground.cells[place].tolist()
        return Mark(look, x, height - 1 - y, actor=actor)

    adversaries = (mark(FIRST_ADVERSARY + KINDS.index(kind), place) for kind, place in seen)
    marks = (*edges, mark(RUNNER, runner, "the runner"), *adversaries)
    return Board(width, height, _LOOKS, floor, marks, gauges=(("utility", round(utility, 2)),))


@lru_cache(maxsize=4)
def _backdrop(ground: Ground) -> tuple[int, int, tuple[int, ...], tuple[Mark, ...]]:
    x, y = ground.cells.T
    floor = np.full((y.max() + 1, x.max() + 1), BARE)
    floor[y.max() - y, x] = FLOOR
    return floor.shape[1], floor.shape[0], tuple(floor.ravel().tolist()), () if ground.on_cells else (*_edges(ground),)


def _edges(ground: Ground) -> Iterator[Mark]:
    centres = ground.cells * (1, -1) + (0.5 - _DOT / 2, ground.cells[:, 1].max() + 0.5 - _DOT / 2)
    for one, others in enumerate(ground.successors):
        for other in others[others > one]:
            for x, y in np.linspace(centres[one], centres[other], _MOST_DOTS + 2)[1:-1].tolist():
                yield Mark(EDGE, x, y, _DOT, _DOT)
