"""A game state as a `Board`. We have no sprite images, so a type is drawn in its colour and its category's shape."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from typing import Literal

from gvgp_games.vgdl.description import SpriteType
from gvgp_games.vgdl.domain import categories
from gvgp_games.vgdl.engine.tables import Tables
from gvgp_games.vgdl.state import GameState
from reasoner.board import BARE, Board, Look, Mark
from reasoner.search.category import Category

GROUND_COUNT = 8  # a fixed type with this many sprites is drawn as ground
SMALLEST = 0.4  # of a shrinkfactor, so that a sprite stays in sight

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
_FLOOR_COLOURS = ("#14181f", "#26302a", "#302a24", "#222a3a")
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
        self.types = list(tables.rules.sprites.values())
        self.shown = [not sprite.parameters.get("invisible") for sprite in self.types]
        fixed = [(kind, x, y) for kind, x, y in tables.fixed.tolist() if self.shown[kind]]
        counts = Counter(kind for kind, _, _ in fixed)
        common = {
            kind for kind, count in counts.items() if count >= GROUND_COUNT or self.types[kind].parameters["hidden"]
        }
        floors = {kind for kind in common if not tables.kinds["collides"][kind] and not _is_wall(self.types[kind])}
        ground = [BARE] * (level.width * level.height)
        for kind, x, y in sorted(fixed, key=lambda place: place[0] not in floors):
            if kind in common:
                ground[y * level.width + x] = kind
        self.ground, self.looks = tuple(ground), tuple(self._looks(floors))
        self.landmarks = [Mark(kind, x, y) for kind, x, y in fixed if kind not in common]

    def _looks(self, floors: set[int]) -> Iterator[Look]:
        dark, bright, rules = cycle(_FLOOR_COLOURS), cycle(_SPRITE_COLOURS), self.tables.rules
        glyphs = {
            name: character
            for character, mapping in reversed(list(rules.mapping.items()))
            for name in mapping.sprites
            if character.isascii() and character.isprintable()
        }
        for kind, (name, category) in enumerate(categories(rules).items()):
            sprite = self.types[kind]
            colour, glyph = _NAMED.get(sprite.parameters.get("color", "")), glyphs.get(name, "*")
            if sprite.is_avatar:
                colour, glyph = colour or _NAMED["WHITE"], "@"
            elif kind in floors:
                colour, glyph = next(dark), " "
            elif _is_wall(sprite):
                colour, glyph = colour or _WALL, "#"
            yield Look(name, colour or next(bright), glyph, _SHAPES.get(category, "square"))

    def board(self, state: GameState, actor: str = "") -> Board:
        """Return the picture of a state, with the avatar on top."""
        level, marks = self.tables.level, list(self.landmarks)
        for kind, *rectangle in sorted(state.rectangles().tolist(), key=lambda row: self.types[row[0]].is_avatar):
            if self.shown[kind]:
                x, y, width, height = (pixels / level.block_size for pixels in rectangle)
                scale = min(max(self.types[kind].parameters["shrinkfactor"], SMALLEST), 1)
                shrunk = x + width * (1 - scale) / 2, y + height * (1 - scale) / 2, width * scale, height * scale
                x, y, width, height = (round(cells, 3) for cells in shrunk)
                label, name = (_arrow(state.heading), actor) if self.types[kind].is_avatar else ("", "")
                marks.append(Mark(kind, x, y, width, height, label, name))
        gauges = {"score": state.score, **({"health": state.health} if state.health else {}), **state.resources}
        return Board(level.width, level.height, self.looks, self.ground, tuple(marks), gauges=tuple(gauges.items()))


def _is_wall(sprite: SpriteType) -> bool:
    return "wall" in (sprite.name, *sprite.ancestors)


def _arrow(heading: float | None) -> str:
    return "" if heading is None else ">v<^"[round(heading / (math.pi / 2)) % 4]
