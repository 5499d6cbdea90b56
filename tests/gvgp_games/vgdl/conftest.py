from pathlib import Path

import pytest

from gvgp_games.vgdl.engine.tables import Tables
from gvgp_games.vgdl.levels import parse_level
from gvgp_games.vgdl.state import GameState
from tests.gvgp_games.vgdl.reading import parse_game


@pytest.fixture(scope="session")
def build():
    """Start a game from lines separated by semicolons. A type with a one-letter name is mapped to that letter."""

    def build(sprites, level, rules="", endings="", header="square_size=10", seed=0):
        names = [line.split()[0] for line in sprites.split(";")]
        sections = {
            "SpriteSet": sprites,
            "LevelMapping": ";".join(f"{name} > {name}" for name in names if len(name) == 1),
            "InteractionSet": rules,
            "TerminationSet": endings,
        }
        text = f"BasicGame {header}\n" + "".join(
            f" {name}\n" + "".join(f"  {line}\n" for line in lines.replace("; ", ";").split(";"))
            for name, lines in sections.items()
        )
        game = parse_game(text.replace(" LevelMapping\n", " LevelMapping\n  . >\n"), Path("game.txt"))
        return GameState(Tables(game, parse_level(level.replace("/", "\n"), Path("level.txt"), game)), seed)

    return build


@pytest.fixture(scope="session")
def play():
    """Press keys: u, l, d, r, ! to use, and a full stop to wait."""
    keys = dict(zip(".uldr!", ("NIL", "UP", "LEFT", "DOWN", "RIGHT", "USE"), strict=True))

    def play(state, presses):
        for key in presses:
            state.advance(f"ACTION_{keys[key]}")
        return state

    return play
