"""Giving a game's facts their meaning: words are checked, and defaults and inheritance filled in."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gvgp_games.vgdl.analysis import makes
from gvgp_games.vgdl.description import (
    EOS,
    TIME,
    CharacterMapping,
    Description,
    Dialect,
    Interaction,
    Parameters,
    SpriteType,
    Termination,
)
from gvgp_games.vgdl.dialects import VOCABULARIES, Word
from gvgp_games.vgdl.facts import IMPLICIT_MAPPINGS, IMPLICIT_SPRITES, Outline, game_facts, outline
from gvgp_games.vgdl.ontology import EVERY_EFFECT, EVERY_TERMINATION, NONE, TIMING, Names
from gvgp_games.vgdl.syntax import Line, descendants
from gvgp_games.vgdl.values import MAX_NUMBER, Slips, convert
from kb.errors import InputError, did_you_mean
from kb.files import read_text
from reasoner.domain import Fact

MAX_BYTES = 2**20
FINE_BLOCK_SIZE = 20  # for a py-vgdl game that names no block size, yet moves by parts of a cell

_RESOURCES = (Names.RESOURCE, Names.OPTIONAL_RESOURCE)
_REQUIRED = (Names.SPRITE, Names.RESOURCE, Names.EFFECT)

Given = dict[str, tuple[str, int]]  # by parameter: its text, and the line that gives it


def read_game(file: Path, dialect: Dialect | None = None, tolerate: bool = False) -> Description:
    """Return a file's rules, in the dialect that its words suggest unless one is given, or raise `InputError`."""
    return parse_game(read_text(file, MAX_BYTES), file, dialect, tolerate)


def parse_game(text: str, file: Path, dialect: Dialect | None = None, tolerate: bool = False) -> Description:
    """Return the rules in a text. With `tolerate`, any slip that the original engine runs past is only noted."""
    facts, notes = game_facts(text, file, dialect, tolerate)
    rules = describe(facts, tolerate)
    return replace(rules, notes=(*notes, *rules.notes))


def describe(facts: Iterable[Fact], tolerate: bool = False) -> Description:
    """Return the rules that some facts state, or raise `InputError`."""
    return _Reader(outline(facts), tolerate).describe()


class _StopReading(Exception):
    """GVGAI's engine reads no further than a rule that it does not understand."""


class _Reader:
    def __init__(self, game: Outline, tolerate: bool) -> None:
        self.game, self.file, self.dialect = game, game.file, game.dialect
        self.words = VOCABULARIES[self.dialect]
        self.slips = Slips(game.file, game.tolerated, tolerate)
        self.sprite_lines = [line for section, line in game.lines if section == "SpriteSet"]
        self.names = {line.words[0] for line in (*IMPLICIT_SPRITES, *descendants(self.sprite_lines))}
        self.known = {
            name for word in (*self.words.classes.values(), *self.words.effects.values()) for name in word.defaults
        }
        self.known |= {*EVERY_EFFECT, *TIMING, *self.words.unread}
        self.sprites: dict[str, SpriteType] = {}
        self.interactions: list[Interaction] = []
        self.terminations: list[Termination] = []
        self.mapping = {line.words[0]: CharacterMapping((line.words[1],), None) for line in IMPLICIT_MAPPINGS}
        self.resources: dict[str, None] = {}

    def describe(self) -> Description:
        header = self.header()
        self.read_sprites(self.sprite_lines)
        readers = {
            "InteractionSet": self.interaction,
            "TerminationSet": self.termination,
            "LevelMapping": self.character,
        }
        try:
            for section, line in self.game.lines:
                if section in readers:
                    readers[section](line)
        except _StopReading:
            pass
        return Description(
            self.file,
            self.dialect,
            self.game.tolerated,
            self.square_size(header),
            header.get("obs") or ("wall",),
            self.sprites,
            tuple(self.interactions),
            tuple(self.terminations),
            self.mapping,
            self.resource_limits(),
            tuple(self.slips.notes),
        )

    def header(self) -> Parameters:
        line = self.game.header
        game = self.look_up(line.words[0], {"BasicGame": Word("BasicGame", self.words.header)}, "game class", line)
        if "frame_rate" in line.parameters:
            raise InputError("frame_rate belongs to RC_RL's dialect, which is not supported", self.file, line.number)
        self.known |= {name for words in VOCABULARIES.values() for name in words.header}
        header = self.parameters(game, _given(line), line)
        if header.get("no_players", 1) != 1:
            raise InputError("only one-player games are supported", self.file, line.number)
        return header

    def square_size(self, header: Parameters) -> int | None:
        if (size := header.get("square_size", header.get("block_size", -1))) > 0:
            return int(size)
        if self.dialect is Dialect.GVGAI:
            return None
        fractional = any(sprite.parameters.get("speed", 0) % 1 for sprite in self.sprites.values())
        return FINE_BLOCK_SIZE if fractional else 1

    def read_sprites(self, lines: list[Line]) -> None:
        defined = {line.words[0] for line in descendants(lines)}
        for line in (*(line for line in IMPLICIT_SPRITES if line.words[0] not in defined), *lines):
            self.sprite(line, (), None, {})
        for sprite in self.sprites.values():
            self.require_classes(makes(sprite), sprite.line)

    def sprite(self, line: Line, ancestors: tuple[str, ...], inherited: Word | None, given: Given) -> None:
        name, *classes = line.words
        if len(classes) > 1:
            raise InputError(f'"{name}" names two classes; a parameter is written name=value', self.file, line.number)
        if name.upper() in (EOS, self.words.clock):
            raise InputError(f'"{name}" is a word of the rules, so no sprite type can have it', self.file, line.number)
        self.refuse_unsimulated(line.parameters.get("physicstype", ""), line)
        own = self.look_up(classes[0], self.words.classes, "sprite class", line) if classes else None
        word = (inherited or own) if self.dialect is Dialect.GVGAI else (own or inherited)
        if own and word and own.meaning != word.meaning:
            self.slips.note(f'"{name}" has the class {word.meaning}: an ancestor\'s class overrules', line.number)
        if earlier := self.sprites.pop(name, None):
            self.slips.note(f'"{name}" is defined again; this replaces line {earlier.line}', line.number)
        given = given | _given(line)
        parameters = self.sprite_parameters(word, given, line)
        below = [descendant.words[0] for descendant in descendants(line.children)]
        family = dict.fromkeys((*(ancestors if self.dialect is Dialect.GVGAI else ()), name, *below))
        self.sprites[name] = SpriteType(
            name, ancestors, tuple(family), word.meaning if word else None, parameters, not below, line.number or None
        )
        for child in line.children:
            self.sprite(child, (*ancestors, name), own or inherited, given)

    def sprite_parameters(self, word: Word | None, given: Given, line: Line) -> Parameters:
        """Return a type's parameters. Only its own line makes it a singleton."""
        given = {name: value for name, value in given.items() if name != "singleton" or name in line.parameters}
        values = self.parameters(word or Word("a group", {"singleton": False}), given, line)
        if values.get("orientation", NONE) != NONE:
            values["is_oriented"] = True
        if values.get("is_resource"):
            values["resource_name"] = values.get("resource_name") or (line.words[0],)
            self.resources[values["resource_name"][0]] = None
        return values

    def interaction(self, line: Line) -> None:
        first, *seconds, effect = line.words
        word = self.look_up(effect, self.words.effects, "effect", line, fatal=False)
        for second in seconds:
            pair = [self.party(first, line), self.party(second, line)]
            if pair[0] in (EOS, TIME):
                pair.reverse()
            if pair[0] in (EOS, TIME):
                raise InputError("one side of a rule must be a sprite type", self.file, line.number)
            parameters = self.effect_parameters(word, line, timed=pair[1] == TIME)
            self.interactions.append(Interaction(pair[0], pair[1], word.meaning, parameters, line.number))

    def party(self, name: str, line: Line) -> str:
        """Return a side of a rule: a sprite type, EOS or TIME."""
        if name in self.sprites:
            return name
        if special := {EOS: EOS, self.words.clock: TIME}.get(name.upper()):
            return special
        cause = f'no sprite type is named "{name}"{did_you_mean(name, [*self.sprites, EOS, self.words.clock])}'
        self.slips.slip(name, cause, line.number, "the rest of the file is ignored")
        raise _StopReading

    def effect_parameters(self, word: Word, line: Line, timed: bool) -> Parameters:
        defaults = {**EVERY_EFFECT, **(TIMING if timed else {}), **word.defaults}
        if (ftype := line.parameters.get("ftype")) and "ftype" in defaults:
            named = self.look_up(ftype, self.words.effects, "effect", line)
            if word.meaning == "addTimer":
                if ftype == "addTimer":
                    raise InputError("a timer cannot set another timer", self.file, line.number)
                defaults = {**named.defaults, **defaults}
        values = self.single_names(Word(word.meaning, defaults, word.spellings), line)
        if word.spellings.get("target") == "stype" and not self.sprites[values["stype"]].is_leaf:
            raise InputError(
                "the target must be a type without children; write a line for each", self.file, line.number
            )
        if "amount" in values:
            values["value"] = -values.pop("amount")
        if timed and self.dialect is Dialect.PY_VGDL:
            values |= {"timer": 1, "repeating": True}
        if values.get("repeating") and values["timer"] < 1:
            raise InputError("a repeating effect needs a timer of at least 1", self.file, line.number)
        made = [values.get(name) for name in ("stypeTo", "estype", "stype_other")]
        if word.meaning.startswith(("spawn", "transform")) and word.meaning not in (
            "transformToAll",
            "transformToRandomChild",
        ):
            made.append(values["stype"])
        self.require_classes(filter(None, made), line.number)
        return values

    def termination(self, line: Line) -> None:
        word = self.look_up(line.words[0], self.words.terminations, "termination", line, fatal=False)
        values = self.single_names(Word(word.meaning, {**EVERY_TERMINATION, **word.defaults}), line)
        counted = tuple(name for key, name in values.items() if key.startswith("stype") and name)
        self.terminations.append(Termination(word.meaning, counted, values, line.number))

    def character(self, line: Line) -> None:
        character, *names = line.words
        if len(character) > 1:
            cause = f'"{character}" is more than one character'
            self.slips.slip(character, cause, line.number, "its first character is mapped")
        for name in names:
            if name not in self.sprites:
                cause = f'no sprite type is named "{name}"{did_you_mean(name, self.sprites)}'
                self.slips.slip(name, cause, line.number, f'no level can use "{character}"')
        self.mapping[character[0]] = CharacterMapping(tuple(names), line.number or None)

    def look_up(self, name: str, words: Mapping[str, Word], what: str, line: Line, fatal: bool = True) -> Word:
        if name in words:
            return words[name]
        self.refuse_unsimulated(name, line)
        cause = f'no {what} is named "{name}"{did_you_mean(name, words)}'
        if any(name in vocabulary for vocabulary in VOCABULARIES.values()) and name not in self.words:
            cause = f'the {self.dialect} dialect has no {what} "{name}"; --set dialect=NAME chooses another'
        if fatal:
            raise InputError(cause, self.file, line.number)
        self.slips.slip(name, cause, line.number, "the rest of the file is ignored")
        raise _StopReading

    def refuse_unsimulated(self, name: str, line: Line) -> None:
        if reason := self.words.refused.get(name):
            raise InputError(f"{name} is not simulated: {reason}", self.file, line.number)

    def single_names(self, word: Word, line: Line) -> dict[str, Any]:
        """Return the parameters of an effect or termination, where most of those that name something name one."""
        values = self.parameters(word, _given(line), line)
        for name, default in word.defaults.items():
            if isinstance(default, Names) and default is not Names.OPTIONAL_SPRITES:
                if len(values[name]) > 1:
                    raise InputError(f"{name} takes one name", self.file, line.number)
                values[name] = values[name][0] if values[name] else None
        return values

    def parameters(self, word: Word, given: Given, line: Line) -> dict[str, Any]:
        """Return the defaults of a word, overridden by the given values that apply to it."""
        values = {name: () if isinstance(default, Names) else default for name, default in word.defaults.items()}
        for spelling, (text, number) in given.items():
            name = word.spellings.get(spelling, spelling)
            if name in values and name not in self.words.unread:
                try:
                    values[name] = convert(name, text, word.defaults[name])
                except ValueError as error:
                    self.slips.slip(text, str(error), number, "it is ignored")
                self.check_names(word.defaults[name], values[name], number)
            elif number == line.number:
                self.stray_parameter(name, word, line)
        for name, default in word.defaults.items():
            if default in _REQUIRED and not values[name] and not line.children:
                raise InputError(f"{word.meaning} needs the parameter {name}", self.file, line.number)
        return values

    def stray_parameter(self, name: str, word: Word, line: Line) -> None:
        """Refuse a parameter that nothing has. One that is for other words is passed down, or else noted."""
        if name not in self.known:
            near = did_you_mean(name, word.defaults) or did_you_mean(name, self.known)
            self.slips.slip(name, f'no parameter is named "{name}"{near}', line.number, "it is ignored")
        elif not line.children:
            self.slips.note(f"{name} means nothing to {word.meaning}, and is ignored", line.number)

    def check_names(self, default: Any, names: Any, line: int) -> None:
        if not isinstance(default, Names) or default is Names.EFFECT:
            return
        for name in names:
            if name not in self.names and not (default in _RESOURCES and self.dialect is Dialect.PY_VGDL):
                raise InputError(f'no sprite type is named "{name}"{did_you_mean(name, self.names)}', self.file, line)
            if default in _RESOURCES:
                self.resources[name] = None

    def require_classes(self, names: Iterable[str], line: int | None) -> None:
        for name in names:
            if not self.sprites[name].sprite_class:
                raise InputError(f'"{name}" has no class, so no such sprite can be made', self.file, line)

    def resource_limits(self) -> dict[str, int]:
        limits = dict.fromkeys(self.resources, 0 if self.dialect is Dialect.GVGAI else MAX_NUMBER)
        for sprite in self.sprites.values():
            if sprite.sprite_class in ("Resource", "ResourcePack"):
                limits[sprite.parameters["resource_name"][0]] = sprite.parameters["limit"]
        return limits


def _given(line: Line) -> Given:
    return {name: (text, line.number) for name, text in line.parameters.items()}
