"""A picture of a game state. Games fill it in; the terminal, the GIF writer and the web page draw it."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from reasoner.domain import Record

BARE = -1  # ground with no look


class Look(Record):
    """How one kind of thing is drawn."""

    name: str
    colour: str  # "#rrggbb"
    glyph: str = " "  # one narrow character
    shape: Literal["square", "circle", "diamond", "triangle"] = "square"


class Mark(Record):
    """A thing on the board. Its corner and size are in cells, with y growing downward."""

    look: int
    x: float
    y: float
    width: float = 1.0
    height: float = 1.0
    label: str = ""  # a character or two, drawn on it
    actor: str = ""  # its name in traces, if it is an actor
    note: str = ""  # what else can be seen of it, such as a stranger's kind or what a city is building
    count: int = 1  # how many it stands for, as the top one of a stack does


class Overlay(Record):
    """Something that lies on some cells: a way that joins them, a border round them, a patch on each, or a shade."""

    look: int
    kind: Literal["way", "border", "patch", "shade"]
    cells: tuple[int, ...]


class Board(Record):
    """What the player can see at one turn."""

    width: int
    height: int
    looks: tuple[Look, ...]
    ground: tuple[int, ...] = ()  # by cell, row after row: an index of `looks`, or BARE; may be empty
    marks: tuple[Mark, ...] = ()  # drawn in this order
    heat: tuple[float, ...] = ()  # by cell, 0 to 1, such as a belief; may be empty
    gauges: tuple[tuple[str, float], ...] = ()  # figures to show beside the board and to plot over time
    lines: tuple[str, ...] = ()  # the state in words, where a picture cannot show it
    overlays: tuple[Overlay, ...] = ()  # drawn in this order, between the ground and the marks
    grid: Literal["square", "iso", "hex", "iso-hex"] = "square"  # in all but the first, odd rows are half a cell right
    wraps: bool = False  # its last column lies beside its first

    def painted(self, heat: Sequence[float]) -> "Board":
        """Return the board with what a player painted on it, if it did."""
        return replace(self, heat=tuple(heat)) if heat else self
