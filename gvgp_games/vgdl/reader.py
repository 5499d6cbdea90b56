"""Giving a game's facts their meaning: words are checked, and defaults and inheritance filled in."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from gvgp_games.vgdl.analysis import lacks_partner, makes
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
    Unsimulated,
)
from gvgp_games.vgdl.dialects import VOCABULARIES, Word, owners
from gvgp_games.vgdl.facts import IMPLICIT_MAPPINGS, IMPLICIT_SPRITES, GameOutline, outline
from gvgp_games.vgdl.ontology import EVERY_EFFECT, EVERY_TERMINATION, MAX_TICKS, NEED_NO_SPRITE, NONE, TIMING
from gvgp_games.vgdl.parameters import Given, ParameterReader, foreign, given_by
from gvgp_games.vgdl.syntax import Line, descendants
from gvgp_games.vgdl.values import MAX_NUMBER, Slips
from kb.errors import InputError, did_you_mean
from reasoner.domain import Fact

MAX_BYTES = 2**20
FINE_BLOCK_SIZE = 20  # for a py-vgdl game that names no block size, yet moves by parts of a cell
RC_RL_BLOCK_SIZE = 30

# RC_RL runs its rules from the last of these groups to the first, and any other effect after them all.
_RC_RL_GROUPS = (
    "bounceForward stepBack wallStop",
    "killSprite killIfHasMore killIfHasLess killIfOtherHasMore killIfOtherHasLess collectResource",
    "changeScore conveySprite changeResource",
    "nothing",
)


def describe(facts: Iterable[Fact], tolerate: bool = False) -> Description:
    """Return the rules that some facts state, or raise `InputError`."""
    return _Reader(outline(facts), tolerate).describe()


class _StopReading(Exception):
    """GVGAI's engine reads no further than a rule that it does not understand."""


class _Reader:
    def __init__(self, game: GameOutline, tolerate: bool) -> None:
        self.game, self.file, self.dialect = game, game.file, game.dialect
        self.words = VOCABULARIES[self.dialect]
        self.slips = Slips(game.file, game.tolerated, tolerate)
        self.sprite_lines = [line for section, line in game.lines if section == "SpriteSet"]
        names = {line.words[0] for line in (*IMPLICIT_SPRITES, *descendants(self.sprite_lines))}
        self.parameters = ParameterReader(self.dialect, names, self.slips)
        self.sprites: dict[str, SpriteType] = {}
        self.interactions: list[Interaction] = []
        self.terminations: list[Termination] = []
        self.mapping = {line.words[0]: CharacterMapping((line.words[1],), None) for line in IMPLICIT_MAPPINGS}
        self.unsimulated: dict[Unsimulated, None] = {}
        self.undefined: dict[str, list[int]] = {}  # names that RC_RL passes over, with their lines

    def describe(self) -> Description:
        header = self.header()
        self.read_sprites(self.sprite_lines)
        self.read_rules([(section, line) for section, line in self.game.lines if section != "SpriteSet"])
        self.parameters.note_unused()
        for name, lines in self.undefined.items():
            more = f" here or in {len(lines) - 1} more" * (len(lines) > 1)
            near = did_you_mean(name, self.sprites, most=1)
            self.slips.note(f'no sprite type is named "{name}", so as in RC_RL no rule fires{more}{near}', lines[0])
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
            tuple(self.unsimulated),
        )

    def header(self) -> Parameters:
        line = self.game.header
        game = self.look_up(line.words[0], {"BasicGame": Word("BasicGame", self.words.header)}, "game class", line)
        if line.parameters.get("no_players", "1") != "1":
            raise InputError("only one-player games are supported", self.file, line.number)
        return self.parameters.read(game, given_by(line), line)

    def square_size(self, header: Parameters) -> int | None:
        if (size := header.get("square_size", header.get("block_size", -1))) > 0:
            return int(size)
        if self.dialect is not Dialect.PY_VGDL:
            return RC_RL_BLOCK_SIZE if self.dialect is Dialect.RC_RL else None
        fractional = any(sprite.parameters.get("speed", 0) % 1 for sprite in self.sprites.values())
        return FINE_BLOCK_SIZE if fractional else 1

    def read_sprites(self, lines: list[Line]) -> None:
        defined = {line.words[0] for line in descendants(lines)}
        for line in (*(line for line in IMPLICIT_SPRITES if line.words[0] not in defined), *lines):
            self.sprite(line, (), None, {})
        self.parameters.used.add(("solid", 0))  # the implicit wall's, which only GVGAI reads
        for sprite in self.sprites.values():
            self.require_classes(makes(sprite), sprite.line)

    def sprite(self, line: Line, ancestors: tuple[str, ...], inherited: Word | None, given: Given) -> None:
        name, *classes = line.words
        if name.upper() in (EOS, self.words.clock):
            raise InputError(f'"{name}" is a word of the rules, so no sprite type can have it', self.file, line.number)
        own = self.look_up(classes[0], self.words.classes, "sprite class", line) if classes else None
        word = (inherited or own) if self.dialect is Dialect.GVGAI else (own or inherited)
        if own and word and own.meaning != word.meaning:
            self.slips.note(f'"{name}" has the class {word.meaning}: an ancestor\'s class overrules', line.number)
        if earlier := self.sprites.pop(name, None):
            self.slips.note(f'"{name}" is defined again; this replaces line {earlier.line}', line.number)
        given = given | given_by(line)
        below = [descendant.words[0] for descendant in descendants(line.children)]
        family = (name, *below)
        if reason := self.words.physics.get(physics := line.parameters.get("physicstype", "")):
            self.unsimulated[Unsimulated("physics", physics, reason, line.number, family)] = None
        if own and own.unsimulated:
            self.unsimulated[Unsimulated("sprite class", classes[0], own.unsimulated, line.number, family)] = None
        parameters = self.sprite_parameters(word, given, line)
        family = tuple(dict.fromkeys((*(ancestors if self.dialect is Dialect.GVGAI else ()), *family)))
        self.sprites[name] = SpriteType(
            name, ancestors, family, word.meaning if word else None, parameters, not below, line.number or None
        )
        for child in line.children:
            self.sprite(child, (*ancestors, name), own or inherited, given)

    def sprite_parameters(self, word: Word | None, given: Given, line: Line) -> Parameters:
        """Return a type's parameters. Only its own line makes it a singleton."""
        given = {name: value for name, value in given.items() if name != "singleton" or name in line.parameters}
        values = self.parameters.read(word or Word("a group", {"singleton": False}), given, line)
        if self.dialect is not Dialect.RC_RL and values.get("orientation", NONE) != NONE:
            values["is_oriented"] = True
        if self.dialect is Dialect.RC_RL and line.parameters.get("physicstype") in ("CONT", "1"):
            raise InputError("the rc-rl dialect has no physicstype CONT", self.file, line.number)
        if "resource_name" in values:
            values["resource_name"] = values["resource_name"] or (line.words[0],)
            self.parameters.resources[values["resource_name"][0]] = None
        return values

    def read_rules(self, lines: list[tuple[str, Line]]) -> None:
        readers = {"InteractionSet": self.interaction, "TerminationSet": self.termination}
        for place, (section, line) in enumerate(lines):
            try:
                readers.get(section, self.character)(line)
            except _StopReading:
                reason = f"the original engine stops reading at line {line.number}"
                for lost_section, lost in lines[place:]:
                    self.unsimulated[Unsimulated("lines of", lost_section, reason, lost.number, ())] = None
                return

    def interaction(self, line: Line) -> None:
        first, *seconds, effect = line.words
        word = self.look_up(effect, self.words.effects, "effect", line, fatal=False)
        for second in seconds:
            pair = [self.party(first, line), self.party(second, line)]
            if pair[0] == EOS and self.dialect is Dialect.RC_RL:
                if effect != "nothing":
                    self.slips.note("as in RC_RL, a rule with EOS first never fires; put it second", line.number)
                continue
            if not all(pair):
                continue
            if pair[0] in (EOS, TIME):
                pair.reverse()
            if pair[0] in (EOS, TIME):
                raise InputError("one side of a rule must be a sprite type", self.file, line.number)
            parameters = self.effect_parameters(word, line, pair[1])
            rule = Interaction(
                pair[0], pair[1], word.meaning, parameters, line.number, self.precedence(line, parameters)
            )
            self.interactions.append(rule)
            self.check_effect(rule, word, effect)

    def precedence(self, line: Line, parameters: Parameters) -> float:
        if self.dialect is not Dialect.RC_RL:
            return 0
        group = next((place for place, words in enumerate(_RC_RL_GROUPS, 1) if line.words[-1] in words.split()), 0)
        is_gain = "value" in line.parameters and parameters.get("value", 0) > 0 and line.words[-1].startswith("change")
        return group + 0.5 * is_gain

    def check_effect(self, rule: Interaction, word: Word, name: str) -> None:
        if word.unsimulated:
            firsts = self.sprites[rule.first].family
            self.unsimulated[Unsimulated("effect", name, word.unsimulated, rule.line, firsts)] = None
        if lacks_partner(rule, self.dialect):
            self.slips.note(f"{name} needs a second sprite, so here it only scores", rule.line)
        if rule.effect == "addTimer" and rule.parameters["ftype"] not in NEED_NO_SPRITE:
            self.slips.note(f"a timer has no sprite for {rule.parameters['ftype']}, so it only scores", rule.line)
        is_resource = any("resource_name" in self.sprites[kind].parameters for kind in self.sprites[rule.first].family)
        if rule.effect == "collectResource" and not (is_resource or rule.parameters.get("resource")):
            self.slips.note(f'"{rule.first}" is no Resource, so collectResource gives nothing', rule.line)

    def party(self, name: str, line: Line) -> str:
        """Return a side of a rule: a sprite type, EOS or TIME; or nothing, where the dialect passes over the rule."""
        if name in self.sprites:
            return name
        if special := {EOS: EOS, self.words.clock: TIME}.get(name.upper()):
            return special
        if self.dialect is Dialect.RC_RL:
            self.undefined.setdefault(name, []).append(line.number)
            return ""
        cause = f'no sprite type is named "{name}"{did_you_mean(name, [*self.sprites, EOS, self.words.clock])}'
        self.slips.slip(name, cause, line.number, "the rest of the file is ignored")
        raise _StopReading

    def effect_parameters(self, word: Word, line: Line, second: str) -> Parameters:
        defaults = {**EVERY_EFFECT, **(TIMING if second == TIME else {}), **word.defaults}
        if (ftype := line.parameters.get("ftype")) and "ftype" in defaults:
            named = self.look_up(ftype, self.words.effects, "effect", line)
            if word.meaning == "addTimer":
                if ftype == "addTimer":
                    raise InputError("a timer cannot set another timer", self.file, line.number)
                defaults = {**named.defaults, **defaults}
        is_chancy = word.meaning in ("attractGaze", "slipForward") or (
            word.meaning.startswith("spawn") and self.dialect is Dialect.GVGAI
        )
        unread = word.unread | ({"repeat"} if second in (EOS, TIME) else set()) | (set() if is_chancy else {"prob"})
        values = self.parameters.read_single(replace(word, defaults=defaults, unread=unread), line)
        if word.spellings.get("target") == "stype" and not self.sprites[values["stype"]].is_leaf:
            cause = "the target must be a type without children; write a line for each"
            raise InputError(cause, self.file, line.number)
        if "amount" in values:
            values["value"] = -values.pop("amount")
        if word.meaning == "changeScore":
            values["scoreChange"] += values["value"]
        if second == TIME and self.dialect is Dialect.PY_VGDL:
            values |= {"timer": 1, "repeating": True}
        if values.get("repeating") and values["timer"] < 1:
            raise InputError("a repeating effect needs a timer of at least 1", self.file, line.number)
        self.require_classes(_made_by(word.meaning, values), line.number)
        return values

    def termination(self, line: Line) -> None:
        word = self.look_up(line.words[0], self.words.terminations, "termination", line, fatal=False)
        values = self.parameters.read_single(replace(word, defaults={**EVERY_TERMINATION, **word.defaults}), line)
        counted = tuple(name for key, name in values.items() if key.startswith("stype") and name)
        if word.meaning == "Timeout" and values["limit"] + (self.dialect is Dialect.GVGAI) > MAX_TICKS:
            self.slips.note(f"this Timeout is never reached: a game that lasts {MAX_TICKS} ticks is lost", line.number)
        elif word.meaning != "Timeout" and not counted:
            raise InputError(f"{word.meaning} needs the parameter stype1", self.file, line.number)
        self.terminations.append(Termination(word.meaning, counted, values, line.number))

    def character(self, line: Line) -> None:
        character, *names = line.words
        if len(character) > 1:
            cause = f'"{character}" is more than one character'
            self.slips.slip(character, cause, line.number, "its first character is mapped")
        for name in names:
            if name not in self.sprites:
                cause = f'no sprite type is named "{name}"{did_you_mean(name, self.sprites)}'
                report = self.slips.tolerate_slip if self.dialect is Dialect.RC_RL else partial(self.slips.slip, name)
                report(cause, line.number, f'no level can use "{character}"')
        if (earlier := self.mapping.get(character[0])) and earlier.line and earlier.sprites != tuple(names):
            self.slips.note(f'"{character}" is mapped again; this replaces line {earlier.line}', line.number)
        self.mapping[character[0]] = CharacterMapping(tuple(names), line.number or None)

    def look_up(self, name: str, words: Mapping[str, Word], what: str, line: Line, fatal: bool = True) -> Word:
        if name in words:
            return words[name]
        if reason := self.words.refused.get(name):
            raise InputError(f"{name} is not simulated: {reason}", self.file, line.number)
        cause = f'no {what} is named "{name}"{did_you_mean(name, words)}'
        if owners(name) and name not in self.words:
            cause = foreign(name, what, self.dialect)
        if fatal or self.dialect is not Dialect.GVGAI:  # only GVGAI's engine runs past an unknown word
            raise InputError(cause, self.file, line.number)
        self.slips.slip(name, cause, line.number, "the rest of the file is ignored")
        raise _StopReading

    def require_classes(self, names: Iterable[str], line: int | None) -> None:
        for name in names:
            if not self.sprites[name].sprite_class:
                raise InputError(f'"{name}" has no class, so no such sprite can be made', self.file, line)

    def resource_limits(self) -> dict[str, int]:
        limits = dict.fromkeys(self.parameters.resources, MAX_NUMBER if self.dialect is Dialect.PY_VGDL else 0)
        for sprite in self.sprites.values():
            if sprite.sprite_class in ("Resource", "ResourcePack"):
                name, limit = sprite.parameters["resource_name"][0], sprite.parameters["limit"]
                limits[name] = limit or limits[name] * (self.dialect is Dialect.RC_RL)
        return limits


def _made_by(effect: str, values: Mapping[str, Any]) -> Iterable[str]:
    made = [values.get(name) for name in ("stypeTo", "estype", "stype_other")]
    if effect.startswith(("spawn", "transform")) and effect not in ("transformToAll", "transformToRandomChild"):
        made.append(values["stype"])
    return filter(None, made)
