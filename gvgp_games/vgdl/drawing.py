"""A game state as a `Board`. We have no sprite images, so a type is drawn in its colour and its category's shape."""

import math
from collections import Counter
from itertools import cycle
from typing import Literal

from gvgp_games.vgdl.domain import categories
from gvgp_games.vgdl.engine.tables import Tables
from gvgp_games.vgdl.state import GameState
from reasoner.board import BARE, Board, Look, Mark
from reasoner.search.category import Category

GROUND_COUNT = 8  # a fixed type with this many sprites is drawn as ground

_NAMED = {
    "BLACK": "#2a2d33",
    "BLUE": "#3b6fd4",
    "BROWN": "#8c6a48",
    "DARKBLUE": "#27408b",
    "DARKGRAY": "#454b55",
    "DARKGREEN": "#2c6e35",
    "GOLD": "#e8b923",
    "GRAY": "#868c96",
    "GREEN": "#3fb950",
    "LIGHTBLUE": "#79b8ff",
    "LIGHTGRAY": "#c9cdd4",
    "LIGHTGREEN": "#8be28b",
    "LIGHTORANGE": "#ffc680",
    "LIGHTRED": "#ff7b72",
    "LIGHTYELLOW": "#fff3a3",
    "ORANGE": "#f0883e",
    "PINK": "#f7a8c4",
    "RED": "#e5484d",
    "WHITE": "#f5f5f5",
    "YELLOW": "#f2e14c",
}
_SPRITE_COLOURS = ("#e5735c", "#5cb8e5", "#d9b84a", "#b58ae5", "#5cd1a4", "#e58ac2", "#a4c95c", "#8a9ce5")
_FLOOR_COLOURS = ("#1d232d", "#26302a", "#302a24", "#222a3a")
_WALL = "#596273"
_SHAPES: dict[Category, Literal["square", "circle", "diamond", "triangle"]] = {
    Category.AVATAR: "circle",
    Category.CHARACTER: "triangle",
    Category.RESOURCE: "diamond",
    Category.FROM_AVATAR: "diamond",
}


class Painter:
    """Draws the states of one level."""

    def __init__(self, tables: Tables) -> None:
        self.tables, level = tables, tables.level
        types = list(tables.rules.sprites.values())
        self.shown = [not sprite.parameters.get("invisible") for sprite in types]
        self.avatars = [sprite.is_avatar for sprite in types]
        self.looks = self._looks()
        fixed = [(kind, x, y) for kind, x, y in tables.fixed.tolist() if self.shown[kind]]
        counts = Counter(kind for kind, _, _ in fixed)
        ground, self.landmarks = [BARE] * (level.width * level.height), []
        for kind, x, y in sorted(fixed, key=lambda place: not types[place[0]].parameters["hidden"]):
            if counts[kind] >= GROUND_COUNT or types[kind].parameters["hidden"]:
                ground[y * level.width + x] = kind
            else:
                self.landmarks.append(Mark(kind, x, y))
        self.ground = tuple(ground)

    def _looks(self) -> tuple[Look, ...]:
        floors, others, looks = cycle(_FLOOR_COLOURS), cycle(_SPRITE_COLOURS), []
        for name, category in categories(self.tables.rules).items():
            sprite = self.tables.rules.sprites[name]
            colour, glyph = _NAMED.get(sprite.parameters.get("color", "")), name[0] if name[0].isascii() else "?"
            if sprite.is_avatar:
                colour, glyph = colour or _NAMED["WHITE"], "@"
            elif sprite.parameters.get("hidden") and category == Category.STATIC:
                colour, glyph = next(floors), " "
            elif "wall" in (name, *sprite.ancestors):
                colour, glyph = colour or _WALL, "#"
            looks.append(Look(name, colour or next(others), glyph, _SHAPES.get(category, "square")))
        return tuple(looks)

    def board(self, state: GameState, actor: str = "") -> Board:
        """Return the picture of a state, with the avatar on top."""
        level, marks = self.tables.level, list(self.landmarks)
        for kind, *rectangle in sorted(state.rectangles().tolist(), key=lambda row: self.avatars[row[0]]):
            if self.shown[kind]:
                x, y, width, height = (round(pixels / level.block_size, 3) for pixels in rectangle)
                label, name = (_arrow(state.heading), actor) if self.avatars[kind] else ("", "")
                marks.append(Mark(kind, x, y, width, height, label, name))
        gauges = {"score": state.score, **({"health": state.health} if state.health else {}), **state.resources}
        return Board(level.width, level.height, self.looks, self.ground, tuple(marks), gauges=tuple(gauges.items()))


def _arrow(heading: float | None) -> str:
    return "" if heading is None else "→↘↓↙←↖↑↗"[round(heading / (math.pi / 4)) % 8]
