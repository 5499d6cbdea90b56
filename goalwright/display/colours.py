"""The colour of each cell's ground."""

from reasoner.board import BARE, Board

BACKGROUND = "#14181f"
HEAT = "#ff5a3c"


def ground_colours(board: Board) -> list[str]:
    """Return each cell's colour, tinted by its heat."""
    ground = board.ground or (BARE,) * (board.width * board.height)
    colours = [BACKGROUND if look == BARE else board.looks[look].colour for look in ground]
    if not board.heat:
        return colours
    return [_mixed(colour, HEAT, 0.8 * heat) for colour, heat in zip(colours, board.heat, strict=True)]


def _mixed(one: str, other: str, share: float) -> str:
    channels = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * min(max(share, 0), 1)) for a, b in channels).hex()
