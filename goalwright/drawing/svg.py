"""A graph of labelled boxes as SVG. Every label is escaped here, and nowhere else."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import NamedTuple

from goalwright.drawing.layout import places
from reasoner.domain import Term

HEIGHT, ROW, GAP, MARGIN = 40, 50, 48, 20  # of a box; between rows; between columns; around the whole
LEVEL, BESIDE = 64, 36  # in a drawing that runs downwards: between levels, and between the boxes of one
LONGEST_LABEL, LONGEST_TERM = 32, 17
CROWD = 14  # so many links that place nothing are drawn fainter

_LABEL_CHARACTER, _CAPTION_CHARACTER = 7.6, 5.9  # typical widths, in the sizes of drawing.css
_PADDING, _NARROWEST, _LEGEND_HEIGHT = 30, 96, 34
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Node(NamedTuple):
    """A box with a small caption over its label."""

    key: str
    caption: str
    label: str
    classes: str = ""
    oval: bool = False
    hint: str = ""  # shown on hovering; by default the key
    flag: str = ""  # a few characters on its upper edge
    hidden: int = 0  # how many of its branches are folded away


class Edge(NamedTuple):
    """A line between two nodes, by their positions in the list. One that `places` puts its end right of its start."""

    start: int
    end: int
    classes: str = ""
    places: bool = True


class Box(NamedTuple):
    x: float
    y: float  # of its middle
    width: float
    column: int


class Drawing(NamedTuple):
    title: str
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    is_downward: bool = False  # a lit chain runs down the middle, as a long one would not fit from left to right

    def svg(self, standalone: bool = True, legend: str = "") -> str:
        """Return the drawing. One that is not `standalone` leaves its styles to the page around it."""
        boxes = self._levels() if self.is_downward else self._boxes()
        width = max((box.x + box.width for box in boxes), default=0) + MARGIN + 16
        width = max(width, len(legend) * _CAPTION_CHARACTER + 2 * MARGIN)
        height = max((box.y for box in boxes), default=0) + HEIGHT / 2 + MARGIN + _LEGEND_HEIGHT * bool(legend)
        looks = " standalone" * standalone + " crowded" * (sum(not edge.places for edge in self.edges) >= CROWD)
        looks += " downward" * self.is_downward
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="drawing{looks}"'
            f' width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
            f' role="{"img" if standalone else "tree"}" aria-label="{text(self.title)}">'
        ]
        if standalone:
            parts.append(f'<style>{stylesheet()}</style><rect class="paper" width="100%" height="100%" rx="8"/>')
        columns = _columns(boxes)
        for edge in sorted(self.edges, key=lambda edge: "lit" in edge.classes):
            parts.append(_drop(edge, boxes) if self.is_downward else _edge(edge, boxes, columns))
        parents = {edge.end: edge.start for edge in self.edges if edge.places}
        branching = set() if standalone or self.is_downward else set(parents.values())  # those that can be folded
        for at, (node, box) in enumerate(zip(self.nodes, boxes, strict=True)):
            parts.append(_opening(node, box, at, parents.get(at), standalone))
            parts += _body(node, box)
            if node.hidden or (at in branching and "goal" in node.classes.split()):
                parts.append(_fold(node, box))
            parts.append("</g>")
        if legend:
            parts.append(f'<text class="legend" x="{MARGIN}" y="{height - MARGIN:.0f}">{text(legend)}</text>')
        return "\n".join([*parts, "</svg>\n"])

    def _boxes(self) -> list[Box]:
        """Return each node's box. A column is as wide as its longest label."""
        spots = places(len(self.nodes), [(edge.start, edge.end) for edge in self.edges if edge.places])
        widths = [float(_NARROWEST)] * (1 + max((spot.column for spot in spots), default=0))
        for node, spot in zip(self.nodes, spots, strict=True):
            widths[spot.column] = max(widths[spot.column], _width(node))
        lefts = [float(MARGIN)]
        for width in widths:
            lefts.append(lefts[-1] + width + GAP)
        return [Box(lefts[column], MARGIN + HEIGHT / 2 + row * ROW, widths[column], column) for column, row in spots]

    def _levels(self) -> list[Box]:
        """Return each node's box in a downward drawing. Nodes come after their parents, and siblings in their order."""
        parents, depths = {edge.end: edge.start for edge in self.edges}, [0] * len(self.nodes)
        rows: dict[int, int] = {}  # by node: how many places it stands to the right of the chain
        for at in range(len(self.nodes)):
            depths[at] = depths[parents[at]] + 1 if at in parents else 0
        for depth in set(depths):
            level = [at for at, own in enumerate(depths) if own == depth]
            middle = next((place for place, at in enumerate(level) if "lit" in self.nodes[at].classes.split()), 0)
            rows |= {at: place - middle for place, at in enumerate(level)}
        width, first = max([_NARROWEST, *map(_width, self.nodes)]), min(rows.values(), default=0)
        return [
            Box(MARGIN + (rows[at] - first) * (width + BESIDE), MARGIN + HEIGHT / 2 + depth * LEVEL, width, depth)
            for at, depth in enumerate(depths)
        ]


def caption_and_label(term: Term) -> tuple[str, str]:
    """Return a term's words on two lines: the entity stands above the rest, unless all is short."""
    return ("", str(term)) if len(str(term)) <= LONGEST_TERM else (term.entity, term.phrase)


def stylesheet() -> str:
    """Return the styles of every drawing."""
    return files(__package__).joinpath("drawing.css").read_text(encoding="utf-8")


def text(words: str) -> str:
    """Return any words as XML text, or as the value of an attribute."""
    return escape(printable(words))


def printable(words: str) -> str:
    """Return words without the characters that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", words)


def _cut(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1].rstrip() + "…"


def _width(node: Node) -> int:
    return round(max(len(_cut(node.label)) * _LABEL_CHARACTER, len(_cut(node.caption)) * _CAPTION_CHARACTER) + _PADDING)


def _columns(boxes: Sequence[Box]) -> dict[int, list[Box]]:
    """Return each column's boxes, from the top down."""
    columns: dict[int, list[Box]] = {}
    for box in sorted(boxes, key=lambda box: box.y):
        columns.setdefault(box.column, []).append(box)
    return columns


def _edge(edge: Edge, boxes: Sequence[Box], columns: dict[int, list[Box]]) -> str:
    """Join the right side of one box to another. The line turns between columns, and crosses them between boxes."""
    start, end = boxes[edge.start], boxes[edge.end]
    is_forward = end.column > start.column
    crossed = range(start.column + 1, end.column) if is_forward else range(start.column, end.column, -1)
    x, y = start.x + start.width, start.y
    path = f"M{x:.0f} {y:.0f}"
    for count, column in enumerate((columns[at] for at in crossed if at in columns), start=1):
        left, right = column[0].x, column[0].x + column[0].width
        near, beyond = (left, right) if is_forward else (right, left)
        lane = _lane(column, start.y + (end.y - start.y) * count / (len(crossed) + 1))
        path += f"{_turn(x, y, near, lane)}H{beyond:.0f}"
        x, y = beyond, lane
    path += _turn(x, y, end.x if is_forward else end.x + end.width, end.y)
    return _path(edge, path, " far" * ("across" in edge.classes and end.column != start.column + 1))


def _drop(edge: Edge, boxes: Sequence[Box]) -> str:
    """Join the foot of one box to the head of another."""
    start, end = boxes[edge.start], boxes[edge.end]
    x, to_x, middle = start.x + start.width / 2, end.x + end.width / 2, (start.y + end.y) / 2
    y, to_y = start.y + HEIGHT / 2, end.y - HEIGHT / 2
    return _path(edge, f"M{x:.0f} {y:.0f}C{x:.0f} {middle + 6:.0f} {to_x:.0f} {middle - 6:.0f} {to_x:.0f} {to_y:.0f}")


def _path(edge: Edge, path: str, classes: str = "") -> str:
    return f'<path class="edge {edge.classes}{classes}" data-start="{edge.start}" data-end="{edge.end}" d="{path}"/>'


def _lane(column: Sequence[Box], y: float) -> float:
    """Return the height nearest to `y` at which a line passes all the boxes of a column."""
    at = bisect(column, y, key=lambda box: box.y)
    nearest = min(column[max(at - 1, 0) : at + 1], key=lambda box: abs(box.y - y)).y
    return min(y, nearest - ROW / 2) if y < nearest else max(y, nearest + ROW / 2)


def _turn(x: float, y: float, to_x: float, to_y: float) -> str:
    """Return a curve across a gap or, back to the side that it left, one that swings out into the gap."""
    middle = x + GAP * 0.8 if x == to_x else (x + to_x) / 2
    return f"C{middle:.0f} {y:.0f} {middle:.0f} {to_y:.0f} {to_x:.0f} {to_y:.0f}"


def _opening(node: Node, box: Box, at: int, parent: int | None, standalone: bool) -> str:
    handles = f' data-key="{text(node.key)}" data-at="{at}" data-column="{box.column}"'
    handles += "" if parent is None else f' data-parent="{parent}"'
    access = f' role="treeitem" tabindex="-1" aria-level="{box.column + 1}" aria-label="{text(node.key)}"'
    place = f'transform="translate({box.x:.0f} {box.y - HEIGHT / 2:.0f})"'
    return f'<g class="node {node.classes}" {place}{"" if standalone else handles + access}>'


def _body(node: Node, box: Box) -> Iterator[str]:
    middle = f"{box.width / 2:.0f}"
    yield f"<title>{text(node.hint or node.key)}</title>"
    yield f'<rect class="box" width="{box.width:.0f}" height="{HEIGHT}" rx="{HEIGHT // 2 if node.oval else 3}"/>'
    if node.caption:
        yield f'<text class="caption" x="{middle}" y="16">{text(_cut(node.caption))}</text>'
    yield f'<text class="label" x="{middle}" y="{31 if node.caption else 25}">{text(_cut(node.label))}</text>'
    if node.flag:
        yield f'<g class="flag" transform="translate({max(18, 3 * len(node.flag) + 10)} 0)">{_pill(node.flag)}</g>'


def _fold(node: Node, box: Box) -> str:
    place = f'transform="translate({box.width + 4:.0f} {HEIGHT // 2})"'
    state = "folded" if node.hidden else "unfolded"
    return f'<g class="fold {state}" {place}>{_pill(f"+{node.hidden}" if node.hidden else "−")}</g>'


def _pill(words: str) -> str:
    width = max(16, 6 * len(words) + 10)
    return f'<rect x="{-width / 2:g}" y="-8" width="{width}" height="16" rx="8"/><text y="3.5">{text(words)}</text>'
