"""Telling GVGAI's dialect from py-vgdl's, and the vocabulary of each.

Where py-vgdl differs in a name or a default, its vocabulary says so. Where a word does something else, the engine
asks `world.py_vgdl`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from gvgp_games.vgdl.description import Dialect
from gvgp_games.vgdl.ontology import (
    CLASSES,
    EFFECTS,
    NONE,
    PY_VGDL_CLASSES,
    PY_VGDL_EFFECTS,
    RIGHT,
    TERMINATIONS,
    Names,
)
from gvgp_games.vgdl.syntax import Syntax


@dataclass(frozen=True)
class Word:
    """What a class, effect or termination of a dialect means in the words of `ontology`."""

    meaning: str
    defaults: Mapping[str, Any]
    spellings: Mapping[str, str] = field(default_factory=dict)  # the dialect's names of parameters, and ours


@dataclass(frozen=True)
class Vocabulary:
    """The words of one dialect."""

    header: Mapping[str, Any]
    classes: Mapping[str, Word]
    effects: Mapping[str, Word]
    terminations: Mapping[str, Word]
    clock: str  # the second sprite of a rule that needs no collision
    tab_sizes: tuple[int, ...]  # the dialect's own first
    unread: tuple[str, ...]  # parameters that its engine never reads
    refused: Mapping[str, str]  # words that we do not simulate, and why

    def __contains__(self, word: str) -> bool:
        tables = self.header, self.classes, self.effects, self.terminations, self.refused
        return word == self.clock or any(word in table for table in tables)


_GVGAI = Vocabulary(
    header={"square_size": -1, "key_handler": "", "obs": Names.OPTIONAL_SPRITES, "no_players": 1},
    classes={name: Word(name, spec.defaults) for name, spec in CLASSES.items() if name not in PY_VGDL_CLASSES},
    effects={name: Word(name, defaults) for name, defaults in EFFECTS.items() if name not in PY_VGDL_EFFECTS},
    terminations={name: Word(name, defaults) for name, defaults in TERMINATIONS.items() if name != "ResourceCounter"},
    clock="TIME",
    tab_sizes=(1, 4, 8, 2),
    unread=(),
    refused=dict.fromkeys(
        "AlternateChaser RandomAltChaser ShootOnlyAvatar removeScore spawnIfCounterSubTypes updateSpawnType "  # noqa: SIM905
        "waterPhysics StopCounter GameSpace".split(),
        "no published one-player game uses it",
    ),
)


def _py_class(meaning: str, **defaults: Any) -> Word:
    """In py-vgdl nothing waits between steps or turns on the spot, and what is oriented starts facing right."""
    ours = CLASSES[meaning].defaults
    changed: dict[str, Any] = {"cooldown": 0, "rotateInPlace": False}
    if ours["is_oriented"] and ours["orientation"] == NONE:
        changed["orientation"] = RIGHT
    return Word(meaning, {**ours, **changed, **defaults}, {"res_type": "resource_name"})


def _py_effect(meaning: str, spellings: Mapping[str, str] | None = None, **defaults: Any) -> Word:
    return Word(meaning, {**EFFECTS[meaning], **defaults}, spellings or {})


_SAME_CLASSES = """Passive Immovable Portal Conveyor Resource ResourcePack Missile RandomMissile Flicker OrientedFlicker
    Spreader SpawnPoint SpriteProducer Bomber RandomNPC Chaser Fleeing MovingAvatar HorizontalAvatar VerticalAvatar
    FlakAvatar OrientedAvatar ShootAvatar RotatingAvatar"""
_SAME_EFFECTS = """killSprite killBoth cloneSprite transformTo stepBack undoAll bounceForward conveySprite windGust
    turnAround reverseDirection flipDirection killIfFromAbove killIfAlive changeResource wrapAround pullWithIt
    teleportToExit"""
_TESTS = "spawnIfHasMore killIfHasMore killIfHasLess killIfOtherHasMore killIfOtherHasLess"
_INERTIAL = """ContinuousPhysics GravityPhysics InertialAvatar MarioAvatar RandomInertial Walker WalkJumper AimedAvatar
    AimedFlakAvatar wallStop wallBounce bounceDirection"""
_RARE = """RotatingFlippingAvatar NoisyRotatingFlippingAvatar ShootEverywhereAvatar SpendAvatarResource
    KillIfAvatarWithoutResource AvatarCollectResource"""

_PY_VGDL = Vocabulary(
    header={"block_size": -1},
    classes={name: _py_class(name) for name in _SAME_CLASSES.split()}
    | {
        "Immutable": _py_class("Immovable"),
        "ErraticMissile": _py_class("VeeringMissile"),
        "AStarChaser": _py_class("PathChaser"),
    },
    effects={name: _py_effect(name) for name in _SAME_EFFECTS.split()}
    | {name: _py_effect(name, limit=1) for name in _TESTS.split()}
    | {
        "collectResource": _py_effect("collectResource", killResource=False),
        "attractGaze": _py_effect("attractGaze", prob=0.5),
        "slipForward": _py_effect("slipForward", prob=0.5),
        "killIfSlow": _py_effect("killIfSlow", {"limitspeed": "limspeed"}),
        "KillOthers": _py_effect("killAll", {"target": "stype"}),
        "TransformOthersTo": _py_effect("transformToAll", {"target": "stype", "stype": "stypeTo"}),
        "SpendResource": _py_effect("changeResource", {"target": "resource"}, amount=1),
        "NullEffect": _py_effect("nothing"),
    },
    terminations={name: Word(name, TERMINATIONS[name]) for name in ("SpriteCounter", "ResourceCounter", "Timeout")}
    | {"MultiSpriteCounter": Word("MultiSpriteCounter", {**TERMINATIONS["MultiSpriteCounter"], "win": True})},
    clock="ANY",
    tab_sizes=(8, 4, 2, 1),
    unread=("cons", "healthPoints", "limitHealthPoints", "maxHealthPoints", "timeToLive", "alternate_keys"),
    refused=dict.fromkeys(_INERTIAL.split(), "py-vgdl's continuous physics is not GVGAI's, the only one we have")
    | dict.fromkeys(_RARE.split(), "none of py-vgdl's own games uses it"),
)

VOCABULARIES = {Dialect.GVGAI: _GVGAI, Dialect.PY_VGDL: _PY_VGDL}
# The parameters whose values are the names of sprite types or resources, in any dialect.
NAMING = {"obs", "target", "res_type"} | {
    name
    for defaults in (*(spec.defaults for spec in CLASSES.values()), *EFFECTS.values(), *TERMINATIONS.values())
    for name, default in defaults.items()
    if isinstance(default, Names) and default is not Names.EFFECT
}


def recognise(syntax: Syntax) -> tuple[Dialect, str]:
    """Return the dialect of the first word that only one of them has, and the reason; GVGAI's if there is none."""
    for word in _telling_words(syntax):
        owners = [dialect for dialect, vocabulary in VOCABULARIES.items() if word in vocabulary]
        if len(owners) == 1:
            return owners[0], f'only it has "{word}"'
    if line := _self_defeating_line(syntax):
        return Dialect.PY_VGDL, f"in GVGAI's, line {line} would undo a transformTo at once"
    return Dialect.GVGAI, "no word tells the dialects apart"


def _telling_words(syntax: Syntax) -> Iterator[str]:
    yield from syntax.header.parameters
    for line in syntax.lines("SpriteSet"):
        yield from (*line.words[1:], line.parameters.get("physicstype", ""))
    for line in syntax.lines("InteractionSet"):
        yield from line.words[-2:]
    for line in syntax.lines("TerminationSet"):
        yield line.words[0]


def _self_defeating_line(syntax: Syntax) -> int | None:
    """Find a rule by which a sprite would kill what it has just turned into, as a dying sprite does only in GVGAI."""
    made = set()
    for line in syntax.lines("InteractionSet"):
        first, *seconds, effect = line.words
        if effect == "transformTo":
            made.add((line.parameters.get("stype"), first))
        elif effect == "killSprite" and any((first, second) in made for second in seconds):
            return line.number
    return None
