"""A VGDL game with its levels. Reading one imports no engine."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from gvgp_games.vgdl.analysis import check_simulated
from gvgp_games.vgdl.description import Description, Dialect
from gvgp_games.vgdl.domain import domain_of, model_of
from gvgp_games.vgdl.facts import game_facts
from gvgp_games.vgdl.family import BUNDLED, SETTINGS
from gvgp_games.vgdl.levels import MAX_LEVEL_BYTES, level_facts, level_files, levels_of
from gvgp_games.vgdl.reader import MAX_BYTES, describe
from kb.errors import InputError, did_you_mean
from kb.files import read_text
from reasoner.arcade.vocabulary import NUMBER, TIME, TOUCHES
from reasoner.domain import Omission, Rules, Source, Term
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
        rules = _read(path, settings)
        try:
            self.build_from(rules, settings)
        except InputError as error:  # facts name a file without its folder
            raise InputError(error.cause, path.with_name(str(error.file or path.name)), error.line) from None

    def build_from(self, rules: Rules, settings: Settings) -> None:
        settings = with_defaults(settings, SETTINGS)
        tolerate, self.hidden = settings["slips"] == "tolerate", settings["rules"] == "hidden"
        self.description = description = describe(rules.facts, tolerate)
        self.layouts = levels_of(rules.facts, description, tolerate)
        self.levels = tuple(self.layouts)
        counts = {
            "sprites": sum(sprite.line is not None for sprite in description.sprites.values()),
            "interactions": len(description.interactions),
            "terminations": len(description.terminations),
            "mappings": sum(mapping.line is not None for mapping in description.mapping.values()),
            "levels": len(self.levels),
        }
        notes = (*description.notes, *(note for level in self.layouts.values() for note in level.notes))
        omissions = _omissions(description)
        self.rules = replace(
            rules,
            counts=counts,
            notes=tuple(dict.fromkeys((*rules.notes, *map(str, notes)))),
            not_simulated=tuple(
                f"{one.kind} {one.name} ({one.sources[0].file}:{one.sources[0].line})" for one in omissions
            ),
            omissions=omissions,
        )
        self.domain = domain_of(description, self.hidden)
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
            check_simulated(self.description, self.layouts[level])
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
        return replace(model_of(self, self.description, study), exogenous=tuple(self._exogenous()))

    def _exogenous(self) -> Iterator[Term]:
        """Yield what needs no rule to come about: time, contacts, and the end of sprites that have a lifetime."""
        yield TIME
        yield from (term for term in self.domain.propositions if term.predicate == TOUCHES)
        for name, sprite in self.description.sprites.items():
            given = sprite.parameters
            flickers = "limit" in given and not given.get("is_resource")
            if flickers or given.get("total", 0) > 0 or given.get("timeToLive", -1) >= 0:
                yield Term(name, NUMBER)


def _read(path: Path, settings: Settings) -> Rules:
    """Return the facts of a game's file and of its levels."""
    if named := re.fullmatch(r"(.+)_lvl(\d+)", path.stem):
        raise InputError(f"this is a level; name the game {named[1]}.txt, and its level {named[2]}", path)
    dialect = None if settings["dialect"] == "auto" else Dialect(settings["dialect"])
    facts, notes = game_facts(read_text(path, MAX_BYTES), path, dialect, settings["slips"] == "tolerate")
    levels = level_files(path)
    for number, file in levels.items():
        facts += level_facts(read_text(file, MAX_LEVEL_BYTES), file, number)
    return Rules(tuple(map(str, (path, *levels.values()))), tuple(facts), {}, notes=tuple(map(str, notes)))


def _omissions(description: Description) -> tuple[Omission, ...]:
    lines: dict[tuple[str, str, str], list[Source]] = {}
    for one in description.unsimulated:
        instead = f"{one.reason}; no level that has it can be played" if one.sprites else one.reason
        lines.setdefault((one.kind, one.name, instead), []).append(Source("rule", "", description.file.name, one.line))
    return tuple(Omission(kind, name, tuple(sources), instead) for (kind, name, instead), sources in lines.items())


def load(game: str | PathLike[str], **settings: str) -> VgdlGame:
    """Return a bundled game by its name, or the game in a file."""
    path = BUNDLED.get(str(game), Path(game).expanduser()).absolute()
    if not path.exists():
        raise InputError(
            f"there is no such file, and no bundled game of this name{did_you_mean(str(game), BUNDLED)}", game
        )
    return VgdlGame(path, check(settings, SETTINGS))
