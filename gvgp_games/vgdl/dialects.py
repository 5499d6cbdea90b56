"""The vocabularies of GVGAI's, py-vgdl's and RC_RL's dialects, and telling them apart.

Where a dialect differs in a name or a default, its vocabulary says so. Where a word does something else, the engine
asks `world.py_vgdl`, or has a tick of its own (`engine.rc_rl`).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gvgp_games.vgdl.description import Dialect
from gvgp_games.vgdl.ontology import (
    CLASSES,
    EFFECTS,
    NONE,
    NOT_GVGAI_CLASSES,
    NOT_GVGAI_EFFECTS,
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
    unread: frozenset[str] = frozenset()  # defaults that the dialect's engine lets no file change
    unsimulated: str = ""  # why `meaning` is only near enough to learn from, and not to play


@dataclass(frozen=True)
class Vocabulary:
    """The words of one dialect."""

    header: Mapping[str, Any]
    classes: Mapping[str, Word]
    effects: Mapping[str, Word]
    terminations: Mapping[str, Word]
    clock: str  # the second sprite of a rule that needs no collision, if it has such rules
    tab_sizes: tuple[int, ...]  # the dialect's own first
    unread: frozenset[str]  # parameters that its engine reads for no word
    refused: Mapping[str, str]  # words that we cannot even learn from, and why
    physics: Mapping[str, str] = field(default_factory=dict)  # values of physicstype that we do not simulate, and why

    def __contains__(self, word: str) -> bool:
        tables = self.header, self.classes, self.effects, self.terminations, self.refused, self.physics
        return (word != "" and word == self.clock) or any(word in table for table in tables)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GVGAI = Vocabulary(
    header={"square_size": -1, "key_handler": "", "obs": Names.OPTIONAL_SPRITES, "no_players": 1},
    classes={name: Word(name, spec.defaults) for name, spec in CLASSES.items() if name not in NOT_GVGAI_CLASSES},
    effects={name: Word(name, defaults) for name, defaults in EFFECTS.items() if name not in NOT_GVGAI_EFFECTS},
    terminations={
        name: Word(name, defaults, unread=_words("scoreChange"))
        for name, defaults in TERMINATIONS.items()
        if name != "ResourceCounter"
    },
    clock="TIME",
    tab_sizes=(1, 4, 8, 2),
    unread=_words("count_score"),
    refused=dict.fromkeys(
        _words(
            "AlternateChaser RandomAltChaser ShootOnlyAvatar removeScore spawnIfCounterSubTypes updateSpawnType "
            "waterPhysics StopCounter GameSpace"
        ),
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
    FlakAvatar OrientedAvatar ShootAvatar"""
_SAME_EFFECTS = """killSprite cloneSprite transformTo stepBack undoAll bounceForward conveySprite windGust turnAround
    reverseDirection flipDirection killIfFromAbove killIfAlive changeResource wrapAround pullWithIt teleportToExit"""
_TESTS = "spawnIfHasMore killIfHasMore killIfHasLess killIfOtherHasMore killIfOtherHasLess"
_RARE = """RotatingFlippingAvatar NoisyRotatingFlippingAvatar ShootEverywhereAvatar SpendAvatarResource
    KillIfAvatarWithoutResource AvatarCollectResource"""

_NOT_OUR_PHYSICS = "py-vgdl's continuous physics is not GVGAI's, the only one that we have"
_PHYSICS = dict.fromkeys(("ContinuousPhysics", "GravityPhysics", "NoFrictionPhysics"), _NOT_OUR_PHYSICS)
_INERTIAL_CLASSES = {
    name: replace(_py_class(meaning, strength=1.0, airsteering=False, prob=0.1), unsimulated=_NOT_OUR_PHYSICS)
    for name, meaning in {
        "InertialAvatar": "OrientedAvatar",
        "MarioAvatar": "PlatformerAvatar",
        "PlatformerAvatar": "PlatformerAvatar",
        "AimedAvatar": "AimedAvatar",
        "AimedFlakAvatar": "AimedAvatar",
        "RandomInertial": "RandomInertial",
        "Walker": "Walker",
        "WalkJumper": "WalkerJumper",
        "Ladder": "Immovable",
    }.items()
}
_INERTIAL_EFFECTS = {
    name: replace(_py_effect(meaning, friction=0.0), unsimulated=_NOT_OUR_PHYSICS)
    for name, meaning in {
        "wallStop": "wallStop",
        "wallBounce": "wallBounce",
        "bounceDirection": "bounceDirection",
        "onLadder": "nothing",
    }.items()
}
_COMMON_EFFECTS = (
    {name: _py_effect(name) for name in _SAME_EFFECTS.split()}
    | {name: _py_effect(name, limit=1) for name in _TESTS.split()}
    | {name: _py_effect(name, prob=0.5) for name in ("attractGaze", "slipForward")}
    | _INERTIAL_EFFECTS
)
_KILL_IF_SLOW = _py_effect("killIfSlow", {"limitspeed": "limspeed"})

_PY_VGDL = Vocabulary(
    header={"block_size": -1},
    classes={name: _py_class(name) for name in (*_SAME_CLASSES.split(), "RotatingAvatar")}
    | {
        "Immutable": _py_class("Immovable"),
        "ErraticMissile": _py_class("VeeringMissile"),
        "AStarChaser": _py_class("PathChaser"),
    }
    | _INERTIAL_CLASSES,
    effects=_COMMON_EFFECTS
    | {
        "killBoth": _py_effect("killBoth"),
        "collectResource": _py_effect("collectResource", killResource=False),
        "killIfSlow": _KILL_IF_SLOW,
        "KillOthers": _py_effect("killAll", {"target": "stype"}),
        "TransformOthersTo": _py_effect("transformToAll", {"target": "stype", "stype": "stypeTo"}),
        "SpendResource": _py_effect("changeResource", {"target": "resource"}, amount=1),
        "NullEffect": _py_effect("nothing"),
    },
    terminations={name: Word(name, TERMINATIONS[name]) for name in ("SpriteCounter", "ResourceCounter", "Timeout")}
    | {"MultiSpriteCounter": Word("MultiSpriteCounter", {**TERMINATIONS["MultiSpriteCounter"], "win": True})},
    clock="ANY",
    tab_sizes=(8, 4, 2, 1),
    unread=_words("cons healthPoints limitHealthPoints maxHealthPoints timeToLive alternate_keys count_score repeat"),
    refused=dict.fromkeys(_RARE.split(), "none of py-vgdl's own games uses it"),
    physics=_PHYSICS,
)

# RC_RL's engine takes any parameter for a sprite, and reads only these.
_RC_READS = _words(
    "color img shrinkfactor speed cooldown orientation singleton is_static only_active physicstype wMult hMult stype "
    "prob total spawnCooldown limit value resource_name fleeing ammo spreadprob strength"
)


def _rc_class(meaning: str, unread: str = "", **defaults: Any) -> Word:
    values = {**_py_class(meaning).defaults, "cooldown": 1, **defaults}
    spellings = {"res_type": "resource_name", "width": "wMult", "height": "hMult"}
    return Word(meaning, values, spellings, frozenset(values) - _RC_READS | _words(unread))


def _rc_ending(meaning: str, **defaults: Any) -> Word:
    return Word(meaning, {**TERMINATIONS[meaning], **defaults}, {"bonus": "scoreChange"}, _words("min"))


_RC_RL = Vocabulary(
    header={"frame_rate": 20},
    classes={name: _rc_class(name) for name in _SAME_CLASSES.split()}
    | {name: _rc_class(name, limit=0) for name in ("Resource", "ResourcePack")}
    | {name: _rc_class(name, limit=20) for name in ("Flicker", "OrientedFlicker")}
    | {name: _rc_class(name, stype=Names.OPTIONAL_SPRITE) for name in ("Chaser", "Fleeing", "ShootAvatar")}
    | {
        "VGDLSprite": _rc_class("Passive"),
        "Spreader": _rc_class("Spreader", "stype", limit=20),
        "SpawnPoint": _rc_class("SpawnPoint", spawnCooldown=1),
        "Bomber": _rc_class("Bomber", spawnCooldown=1, speed=1.0),
        "FlakAvatar": _rc_class("FlakAvatar", "ammo", stype=Names.OPTIONAL_SPRITE),
        "RandomMissile": _rc_class("RandomMissile", "speed orientation"),
        "ErraticMissile": _rc_class("VeeringMissile", "orientation"),
        "AStarChaser": replace(_rc_class("PathChaser"), unsimulated="RC_RL's own engine stops at its first turn"),
    }
    | _INERTIAL_CLASSES,
    effects=_COMMON_EFFECTS
    | {name: _py_effect(name) for name in ("nothing", "changeScore", "turn")}
    | {
        "collectResource": _py_effect("collectResource", resource=Names.OPTIONAL_RESOURCE, value=1),
        "killIfSlow": replace(_KILL_IF_SLOW, unsimulated="none of RC_RL's own games uses it"),
    },
    terminations={
        "SpriteCounter": _rc_ending("SpriteCounter", win=True),
        "MultiSpriteCounter": _rc_ending(
            "MultiSpriteCounter", win=True, **{f"stype{number}": Names.OPTIONAL_SPRITE for number in range(10)}
        ),
        "Timeout": _rc_ending("Timeout"),
    },
    clock="",
    tab_sizes=(8, 4, 2, 1),
    unread=_words(
        "count_score repeat pixelPerfect notStype align killSecond killResource subtract forceOrientation spend"
    ),
    refused={"NoveltyTermination": "it is a goal of RC_RL's planner, and not a rule of a game"},
    physics=_PHYSICS,
)
_RC_PARAMETERS = ("spawnCooldown", "bonus")

VOCABULARIES = {Dialect.GVGAI: _GVGAI, Dialect.PY_VGDL: _PY_VGDL, Dialect.RC_RL: _RC_RL}

_WORDS = [
    word
    for vocabulary in VOCABULARIES.values()
    for table in (vocabulary.classes, vocabulary.effects, vocabulary.terminations)
    for word in table.values()
]
# The parameters whose values are the names of sprite types or resources, in any dialect.
NAMING = {"obs", "target", "res_type"} | {
    name
    for word in _WORDS
    for name, default in word.defaults.items()
    if isinstance(default, Names) and default is not Names.EFFECT
}


def owners(word: str) -> list[Dialect]:
    """Return the dialects that have a class, effect, termination or parameter."""
    if word in _RC_PARAMETERS:
        return [Dialect.RC_RL]
    return [dialect for dialect, vocabulary in VOCABULARIES.items() if word in vocabulary]


def recognise(syntax: Syntax) -> tuple[Dialect, str]:
    """Return a file's dialect, and the reason.

    It is RC_RL's if the file has a word of that dialect alone, and only classes and effects that it has. Otherwise
    the first word that only one of the other two has decides, and without such a word it is GVGAI's.
    """
    words = [(word, owners(word)) for word in _telling_words(syntax)]
    own = next((word for word, dialects in words if dialects == [Dialect.RC_RL]), None)
    foreign = (word for word, dialects in words if dialects and Dialect.RC_RL not in dialects)
    if own and all(word in _GVGAI.header for word in foreign):
        return Dialect.RC_RL, f'only it has "{own}"'
    for word, dialects in words:
        if len(others := [dialect for dialect in dialects if dialect is not Dialect.RC_RL]) == 1:
            return others[0], f'only it has "{word}"' if len(dialects) == 1 else f'GVGAI\'s has no "{word}"'
    if line := _self_defeating_line(syntax):
        return Dialect.PY_VGDL, f"in GVGAI's, line {line} would undo a transformTo at once"
    return Dialect.GVGAI, "no word tells the dialects apart"


def _telling_words(syntax: Syntax) -> Iterator[str]:
    yield from syntax.header.parameters
    for line in syntax.lines("SpriteSet"):
        yield from (*line.words[1:], line.parameters.get("physicstype", ""))
    for line in syntax.lines("InteractionSet"):
        yield from (word for word in line.words[1:-1] if word in (_GVGAI.clock, _PY_VGDL.clock))
        yield line.words[-1]
    for line in syntax.lines("TerminationSet"):
        yield line.words[0]
    for line in (*syntax.lines("SpriteSet"), *syntax.lines("TerminationSet")):
        yield from (name for name in line.parameters if name in _RC_PARAMETERS)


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
