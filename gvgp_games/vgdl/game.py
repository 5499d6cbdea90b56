"""A VGDL game with its levels. Reading one imports no engine."""

import re
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from gvgp_games.vgdl.description import Dialect
from gvgp_games.vgdl.domain import domain_of, model_of
from gvgp_games.vgdl.facts import rules_of
from gvgp_games.vgdl.family import BUNDLED, SETTINGS
from gvgp_games.vgdl.levels import level_files, read_level
from gvgp_games.vgdl.reader import read_game
from kb.errors import InputError, did_you_mean
from reasoner.game import Game, Match, Study
from reasoner.model import Model
from reasoner.settings import Settings, check, with_defaults

if TYPE_CHECKING:
    from gvgp_games.vgdl.engine.tables import Tables
    from gvgp_games.vgdl.state import GameState


class VgdlGame(Game):
    """The rules in one file, and the levels beside it."""

    def __init__(self, path: Path, settings: Settings) -> None:
        settings = with_defaults(settings, SETTINGS)
        if named := re.fullmatch(r"(.+)_lvl(\d+)", path.stem):
            raise InputError(f"this is a level; name the game {named[1]}.txt, and its level {named[2]}", path)
        dialect = None if settings["dialect"] == "auto" else Dialect(settings["dialect"])
        tolerate, self.hidden = settings["slips"] == "tolerate", settings["rules"] == "hidden"
        self.description = read_game(path, dialect, tolerate)
        self.layouts = {n: read_level(file, self.description, tolerate) for n, file in level_files(path).items()}
        self.levels = tuple(self.layouts)
        self.rules = rules_of(self.description, self.layouts, self.hidden)
        self.domain = domain_of(self.description, self.hidden)
        self._tables: dict[int, Tables] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_tables": {}}

    def tables(self, level: int) -> "Tables":
        """Return a level as the engine runs it."""
        file = self.description.file
        if level not in self.layouts:
            raise InputError(
                f"there is no level {level}: no file {file.stem}_lvl{level}.txt lies beside this one", file
            )
        if level not in self._tables:
            self._tables[level] = resolve_name("gvgp_games.vgdl.engine.tables:Tables")(
                self.description, self.layouts[level], self.hidden
            )
        return self._tables[level]

    def new_state(self, level: int = 0, seed: int = 0) -> "GameState":
        """Return a level at its start, to play from Python."""
        from gvgp_games.vgdl.state import GameState

        return GameState(self.tables(level), seed)

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        from gvgp_games.vgdl.match import VgdlMatch

        return VgdlMatch(self.domain, self.new_state(level, seed), seed, turns, self.hidden)

    def learn(self, study: Study) -> Model:
        if study.watch:
            raise InputError("a VGDL game cannot learn from files")
        return model_of(self, self.description, study)


def load(game: str | PathLike[str], **settings: str) -> VgdlGame:
    """Return a bundled game by its name, or the game in a file."""
    path = BUNDLED.get(str(game), Path(game).expanduser()).absolute()
    if not path.exists():
        raise InputError(
            f"there is no such file, and no bundled game of this name{did_you_mean(str(game), BUNDLED)}", game
        )
    return VgdlGame(path, check(settings, SETTINGS))
