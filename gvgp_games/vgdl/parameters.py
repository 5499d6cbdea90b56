"""A line's parameters: their defaults, their values, the names in them, and those that nothing reads."""

from collections.abc import Collection
from typing import Any

from gvgp_games.vgdl.description import Dialect
from gvgp_games.vgdl.dialects import VOCABULARIES, Word, owners
from gvgp_games.vgdl.ontology import EVERY_EFFECT, TIMING, Names
from gvgp_games.vgdl.syntax import Line
from gvgp_games.vgdl.values import Slips, convert
from kb.errors import InputError, did_you_mean

Given = dict[str, tuple[str, int]]  # by parameter: its text, and the line that gives it

_RESOURCES = (Names.RESOURCE, Names.OPTIONAL_RESOURCE)
_FOR_DISPLAY = ("autotiling", "randomtiling", "frameRate", "orientedImg", "draw_arrow", "key_handler", "frame_rate")
_REQUIRED = (Names.SPRITE, Names.RESOURCE, Names.EFFECT)


def given_by(line: Line) -> Given:
    """Return a line's own parameters."""
    return {name: (text, line.number) for name, text in line.parameters.items()}


class ParameterReader:
    """Reads the parameters of one game, and keeps count of those that it is given and those that it uses."""

    def __init__(self, dialect: Dialect, names: Collection[str], slips: Slips) -> None:
        self.dialect, self.names, self.slips = dialect, names, slips
        self.words = VOCABULARIES[dialect]
        # RC_RL's games come from GVGAI's, and keep parameters that their engine passes over.
        tables = [self.words, *([VOCABULARIES[Dialect.GVGAI]] if dialect is Dialect.RC_RL else [])]
        words = [word for table in tables for word in (*table.classes.values(), *table.effects.values())]
        self.known = {name for word in words for name in word.defaults} | {*EVERY_EFFECT, *TIMING, *self.words.unread}
        self.known |= {name for table in VOCABULARIES.values() for name in table.header if name != "frame_rate"}
        self.resources: dict[str, None] = {}
        self.unused: dict[tuple[str, int], str] = {}  # by parameter and line: the word that it was given to
        self.used: set[tuple[str, int]] = set()

    def read(self, word: Word, given: Given, line: Line) -> dict[str, Any]:
        """Return the defaults of a word, overridden by the given values that apply to it."""
        values = {name: () if isinstance(default, Names) else default for name, default in word.defaults.items()}
        for spelling, (text, number) in given.items():
            name = word.spellings.get(spelling, spelling)
            if name in values and name not in word.unread and name not in self.words.unread:
                self.used.add((spelling, number))
                try:
                    values[name] = "CONT" if text in self.words.physics else convert(name, text, word.defaults[name])
                except ValueError as error:
                    self.slips.slip(text, str(error), number, "it is ignored")
                self._check_names(word.defaults[name], values[name], number)
            elif number == line.number and (name in self.known or name in values):
                self.unused[spelling, number] = f'"{line.words[0]}" and its children' if line.children else word.meaning
            elif number == line.number:
                self._refuse(name, word, number)
        for name, default in word.defaults.items():
            if default in _REQUIRED and not values[name] and not line.children:
                raise InputError(f"{word.meaning} needs the parameter {name}", self.slips.file, line.number)
        return values

    def read_single(self, word: Word, line: Line) -> dict[str, Any]:
        """Return the parameters of an effect or termination, where most of those that name something name one."""
        values = self.read(word, given_by(line), line)
        for name, default in word.defaults.items():
            if isinstance(default, Names) and default is not Names.OPTIONAL_SPRITES:
                if len(values[name]) > 1:
                    raise InputError(f"{name} takes one name", self.slips.file, line.number)
                values[name] = values[name][0] if values[name] else None
        return values

    def note_unused(self) -> None:
        """Tell the user of each parameter that neither its own line nor a child's has used."""
        for (name, line), word in self.unused.items():
            if (name, line) not in self.used and name not in _FOR_DISPLAY:
                self.slips.note(f"{name} means nothing to {word}, and is ignored", line)

    def _refuse(self, name: str, word: Word, line: int) -> None:
        near = did_you_mean(name, word.defaults) or did_you_mean(name, self.known)
        cause = f'no parameter is named "{name}"{near}'
        if owners(name) == [Dialect.RC_RL] and self.dialect is not Dialect.RC_RL:
            cause = foreign(name, "parameter", self.dialect)
        self.slips.slip(name, cause, line, "it is ignored")

    def _check_names(self, default: Any, names: Any, line: int) -> None:
        if not isinstance(default, Names) or default is Names.EFFECT:
            return
        for name in names:
            if default in _RESOURCES:
                self.resources[name] = None
            if name not in self.names and not (default in _RESOURCES and self.dialect is not Dialect.GVGAI):
                cause = f'no sprite type is named "{name}"{did_you_mean(name, self.names)}'
                raise InputError(cause, self.slips.file, line)


def foreign(name: str, what: str, dialect: Dialect) -> str:
    """Return the cause for refusing a word of another dialect."""
    theirs = " and ".join({Dialect.RC_RL: "rc-rl (RC_RL's)"}.get(owner, owner) for owner in owners(name))
    return f'the {dialect} dialect has no {what} "{name}", unlike {theirs}; --set dialect=NAME chooses another'
