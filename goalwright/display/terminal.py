"""A board in the terminal, two characters a cell."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.style import Style
from rich.text import Text

from goalwright.display.colours import ground_colours
from reasoner.board import BARE, Board
from reasoner.trace import Decision

SECONDS_A_FRAME = 0.08
_DECISIONS_SHOWN = 4

_LINES_SHOWN = 16


def board_text(board: Board, in_colour: bool) -> Text:
    backgrounds = ground_colours(board)
    cells = [("  ", "")] * len(backgrounds)
    if not in_colour:
        cells = [("  " if at == BARE else f"{board.looks[at].glyph} ", "") for at in board.ground] or cells
    for mark in board.marks:
        look = board.looks[mark.look]
        for y in _covered(mark.y, mark.height, board.height):
            for x in _covered(mark.x, mark.width, board.width):
                cells[y * board.width + x] = (f"{look.glyph.strip() or '■'}{mark.label}"[:2].ljust(2), look.colour)
    text = Text(no_wrap=True, overflow="crop")
    for at, ((glyphs, colour), background) in enumerate(zip(cells, backgrounds, strict=True), start=1):
        text.append(glyphs, Style(color=colour or None, bgcolor=background, bold=True))
        if at % board.width == 0:
            text.append("\n")
    text.append("   ".join(f"{name} {value:g}" for name, value in board.gauges))
    return text.append("".join(f"\n{line}" for line in board.lines[:_LINES_SHOWN]))


def _covered(start: float, size: float, end: int) -> range:
    first = round(start - max(1 - size, 0) / 2)  # a mark smaller than a cell is in the cell of its middle
    return range(max(first, 0), min(first + max(round(size), 1), end))


@contextmanager
def watching() -> Iterator[Callable[[Board, Sequence[Decision]], None]]:
    """Yield a function that shows a turn on stderr: in place on a terminal, else one frame after another."""
    console = Console(stderr=True, width=None if Console(stderr=True).is_terminal else 10_000)

    def frame(board: Board, decisions: Sequence[Decision]) -> Text:
        text = board_text(board, in_colour=console.color_system is not None)
        for decision in decisions[:_DECISIONS_SHOWN]:
            goal = f", to {decision.goals[0]}" if decision.goals else ""
            text.append(f"\nturn {decision.turn}: {decision.actor}: {decision.action}{goal}")
        return text

    if not console.is_terminal:
        yield lambda board, decisions: console.print(frame(board, decisions))
        return
    with Live(console=console, auto_refresh=False) as live:

        def show(board: Board, decisions: Sequence[Decision]) -> None:
            live.update(frame(board, decisions), refresh=True)
            time.sleep(SECONDS_A_FRAME)

        yield show
