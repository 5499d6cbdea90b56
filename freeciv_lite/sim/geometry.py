"""Distances and neighbourhoods on square, isometric and hexagonal maps. A tile's number is y × width + x."""

from typing import Any

import numpy as np

from freeciv_lite.sim.compiling import kernel
from freeciv_lite.sim.state import ADJACENT, CARDINAL, LOCAL, MAX_AROUND, MAX_RADIUS_SQ, NOBODY

_REACH = 6  # the largest coordinate within MAX_RADIUS_SQ


@kernel
def distance(rules: Any, start: int, end: int) -> int:
    """Return the number of moves between two tiles."""
    y, x = start // rules.width, start % rules.width
    dx, dy = end % rules.width - x, end // rules.width - y
    if rules.wrap_x:
        dx = (dx + rules.width // 2) % rules.width - rules.width // 2
    if rules.wrap_y:
        dy = (dy + rules.height // 2) % rules.height - rules.height // 2
    if rules.isometric:
        dx += (y + dy + 1) // 2 - (y + 1) // 2
        dy -= dx
    if rules.hexagonal and (dx * dy > 0) == rules.hex_leans_right:
        return abs(dx) + abs(dy)
    return max(abs(dx), abs(dy))


@kernel
def measure(rules: Any, start: int, ends: Any, moves: Any) -> None:
    """Fill `moves` with the distance from one tile to each of many."""
    for i in range(len(ends)):
        moves[i] = distance(rules, start, ends[i])


def offsets(rules: Any) -> list[tuple[int, int, int]]:
    """Return (squared distance, dx, dy) in map coordinates for each column of `around`, nearest first."""

    def squared(dx: int, dy: int) -> int:
        if not rules["hexagonal"]:
            return dx * dx + dy * dy
        askew = (dx * dy > 0) == rules["hex_leans_right"]
        return (abs(dx) + abs(dy) if askew else max(abs(dx), abs(dy))) ** 2

    span = range(-_REACH, _REACH + 1)
    return sorted((squared(dx, dy), dx, dy) for dx in span for dy in span if squared(dx, dy) <= MAX_RADIUS_SQ)


def shape_map(rules: Any, width: int, height: int, topology: frozenset[str]) -> Any:
    """Write a map's shape into the rules, and return its `around` table."""
    rules["width"], rules["height"] = width, height
    rules["wrap_x"], rules["wrap_y"] = "WRAPX" in topology, "WRAPY" in topology
    rules["hexagonal"] = "HEX" in topology
    rules["isometric"] = bool(topology & {"ISO", "HEX"})
    rules["hex_leans_right"] = "ISO" not in topology
    squares, dx, dy = np.array(offsets(rules)).T
    rules["ring_sq"][: len(squares)] = squares
    rules["within"] = np.searchsorted(squares, np.arange(MAX_RADIUS_SQ + 1), side="right")
    rules["n_cardinal"], rules["n_adjacent"] = (6, 6) if rules["hexagonal"] else (4, 8)
    rules["tiles_in_reach"][[LOCAL, CARDINAL, ADJACENT]] = 1, 1 + rules["n_cardinal"], 1 + rules["n_adjacent"]

    y, x = np.divmod(np.arange(width * height)[:, None], width)
    if rules["isometric"]:
        to_y = y + dx + dy
        to_x = x + dx + (y + 1) // 2 - (to_y + 1) // 2
    else:
        to_x, to_y = x + dx, y + dy
    to_x, to_y = to_x % width if rules["wrap_x"] else to_x, to_y % height if rules["wrap_y"] else to_y
    on_map = (to_x >= 0) & (to_x < width) & (to_y >= 0) & (to_y < height)
    around = np.full((width * height, MAX_AROUND), NOBODY, np.int32)
    around[:, : len(squares)] = np.where(on_map, to_y * width + to_x, NOBODY)
    return around


def southness(rules: Any) -> Any:
    """Return how far each tile is from the north pole to the south pole, from 0 to 1."""
    y, x = np.divmod(np.arange(rules["width"] * rules["height"]), rules["width"])
    x = (2 * x + y % 2) / (2 * rules["width"] - 1) if rules["isometric"] else x / (rules["width"] - 1)
    y = y / (rules["height"] - 1)
    if not (rules["wrap_x"] and rules["wrap_y"]):
        return x if rules["wrap_y"] else y
    # A torus has its poles at the middles of its edges, and is folded into one triangle between them.
    x, y = np.abs(1 - 2 * x), 1 - np.abs(1 - 2 * y)
    southern = x + y > 1
    x, y = np.where(southern, 1 - x, x), np.where(southern, 1 - y, y)
    from_pole = (3 * x * y * (x + y) - x**3 - y**3 + 3 * (x**2 + y**2)) / 4
    return np.where(southern, 1 - from_pole, from_pole)
