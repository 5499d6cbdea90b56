"""The words of VGDL: sprite classes, effects and terminations, with their parameters and GVGAI's defaults.

A parameter's type is that of its default.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

ACTIONS = ("ACTION_NIL", "ACTION_UP", "ACTION_LEFT", "ACTION_DOWN", "ACTION_RIGHT", "ACTION_USE")
_NIL, _UP, _LEFT, _DOWN, _RIGHT, _USE = ACTIONS
MAX_TICKS = 2001  # a game that is not won by this tick is lost


class Direction(NamedTuple):
    """An orientation. y grows downward."""

    x: float
    y: float


NONE, UNDRAWN, RIGHT = Direction(0, 0), Direction(-1, -1), Direction(1, 0)
DIRECTIONS = {"UP": Direction(0, -1), "LEFT": Direction(-1, 0), "DOWN": Direction(0, 1), "RIGHT": RIGHT, "NONE": NONE}
DIRECTIONS["NIL"] = UNDRAWN


class Names(Enum):
    """Stands for the default of a parameter that names something."""

    SPRITE = auto()
    OPTIONAL_SPRITE = auto()
    OPTIONAL_SPRITES = auto()
    RESOURCE = auto()
    OPTIONAL_RESOURCE = auto()
    EFFECT = auto()


class Behaviour(IntEnum):
    """What a sprite does in its turn. Several classes may share one."""

    PLAIN = auto()
    FLICKER = auto()
    SPREADER = auto()
    RANDOM_MISSILE = auto()
    ERRATIC_MISSILE = auto()
    SPAWNER = auto()
    RANDOM_BOMBER = auto()
    RANDOM_SPAWNER = auto()
    WANDERER = auto()
    CHASER = auto()
    SIGHT_CHASER = auto()
    PATH_CHASER = auto()
    PURSUER = auto()
    WALKER = auto()
    JUMPER = auto()
    MOVING_AVATAR = auto()
    FLAK_AVATAR = auto()
    ORIENTED_AVATAR = auto()
    MISSILE_AVATAR = auto()
    ONGOING_AVATAR = auto()
    TURNING_AVATAR = auto()
    ROTATING_AVATAR = auto()
    AIMED_AVATAR = auto()
    PLATFORM_AVATAR = auto()
    BIRD_AVATAR = auto()
    SHIP_AVATAR = auto()
    CAR_AVATAR = auto()


@dataclass(frozen=True)
class SpriteClass:
    """A class that a sprite type can name."""

    behaviour: Behaviour
    defaults: Mapping[str, Any]
    actions: tuple[str, ...] = ()


_DRAWING = {"img": "", "orientedImg": "", "color": "", "shrinkfactor": 1.0, "invisible": False, "draw_arrow": False}
_DRAWING |= {"autotiling": False, "randomtiling": -1.0, "frameRate": -1.0}
_CATEGORY = {"hidden": False, "portal": False, "is_npc": False, "is_resource": False, "is_stochastic": False}
_MOTION = {"speed": 0.0, "cooldown": 1, "orientation": NONE, "is_oriented": False, "rotateInPlace": False}
_MOTION |= {"is_static": False, "stationary": False, "only_active": False}
_BODY = {"physicstype": "GRID", "mass": 1.0, "gravity": 0.0, "friction": 0.0, "max_speed": -1.0, "jump_strength": 0.0}
_BODY |= {"solid": False, "wMult": 1.0, "hMult": 1.0}
_LIFE = {"singleton": False, "timeToLive": -1, "healthPoints": 0, "maxHealthPoints": 0, "limitHealthPoints": 1000}


def _extend(base: SpriteClass, behaviour: Behaviour | None = None, *actions: str, **defaults: Any) -> SpriteClass:
    return SpriteClass(behaviour or base.behaviour, {**base.defaults, **defaults}, actions or base.actions)


_PASSIVE = SpriteClass(Behaviour.PLAIN, _DRAWING | _CATEGORY | _MOTION | _BODY | _LIFE)
_IMMOVABLE = _extend(_PASSIVE, is_static=True)
_RESOURCE = _extend(_PASSIVE, is_resource=True, value=1, limit=2, resource_name=Names.OPTIONAL_RESOURCE)
_MISSILE = _extend(_PASSIVE, speed=1.0, is_oriented=True)
_FLICKER = _extend(_PASSIVE, Behaviour.FLICKER, limit=1)
_SPAWNER = _extend(_IMMOVABLE, Behaviour.SPAWNER, stype=Names.SPRITE, prob=1.0, total=0, spawnorientation=NONE)
_BOMBER = _extend(_SPAWNER, is_static=False, is_oriented=True, orientation=RIGHT, is_npc=True)
_NPC = _extend(_PASSIVE, Behaviour.WANDERER, speed=1.0, cons=0, is_npc=True)
_CHASER = _extend(_NPC, Behaviour.CHASER, stype=Names.SPRITE, fleeing=False, maxDistance=-1.0)
_PURSUER = _extend(_NPC, Behaviour.PURSUER, stype1=Names.SPRITE, stype2=Names.OPTIONAL_SPRITES, randomTarget=False)
_WALKER = _extend(_PASSIVE, Behaviour.WALKER, speed=5.0, max_speed=5.0, is_oriented=True, airsteering=False)
_AVATAR = _extend(_PASSIVE, Behaviour.MOVING_AVATAR, _LEFT, _RIGHT, _DOWN, _UP, speed=1.0)
_ORIENTED = _extend(_AVATAR, Behaviour.ORIENTED_AVATAR, orientation=RIGHT, is_oriented=True, rotateInPlace=True)
_WEAPON = {"stype": Names.SPRITE, "ammo": Names.OPTIONAL_RESOURCE}
_SHOOTER = _extend(_ORIENTED, None, _USE, _LEFT, _RIGHT, _DOWN, _UP, **_WEAPON)
_PLATFORMER = _extend(_AVATAR, Behaviour.PLATFORM_AVATAR, _LEFT, _RIGHT, _USE, jump_strength=10.0, max_speed=30.0)
_PLATFORMER = _extend(_PLATFORMER, ground_speedup_factor=1.0, air_slowdown_factor=2.0)
_SHIP = {"speed": 5.0, "orientation": NONE, "angle_diff": 0.3}

CLASSES: Mapping[str, SpriteClass] = {
    "Passive": _PASSIVE,
    "SpriteProducer": _PASSIVE,
    "Immovable": _IMMOVABLE,
    "Door": _extend(_IMMOVABLE, portal=True),
    "Portal": _extend(_IMMOVABLE, portal=True, stype=Names.OPTIONAL_SPRITE),
    "Conveyor": _extend(_IMMOVABLE, is_oriented=True, strength=1.0),
    "Resource": _RESOURCE,
    "ResourcePack": _extend(_RESOURCE, is_static=True),
    "Missile": _MISSILE,
    "ErraticMissile": _MISSILE,
    "RandomMissile": _extend(_MISSILE, Behaviour.RANDOM_MISSILE, orientation=UNDRAWN),
    "Flicker": _FLICKER,
    "OrientedFlicker": _extend(_FLICKER, is_oriented=True),
    "Spreader": _extend(_FLICKER, Behaviour.SPREADER, stype=Names.OPTIONAL_SPRITE, spreadprob=1.0),
    "SpawnPoint": _SPAWNER,
    "SpawnPointMultiSprite": _extend(_BOMBER, is_static=True, stype=Names.OPTIONAL_SPRITE, stypes=Names.SPRITE),
    "Bomber": _BOMBER,
    "RandomBomber": _extend(_BOMBER, Behaviour.RANDOM_BOMBER, speed=1.0),
    "BomberRandomMissile": _extend(
        _BOMBER, Behaviour.RANDOM_SPAWNER, stype=Names.OPTIONAL_SPRITE, stypeMissile=Names.SPRITE
    ),
    "RandomNPC": _NPC,
    "RandomInertial": _extend(_NPC, physicstype="CONT", is_oriented=True),
    "Chaser": _CHASER,
    "Fleeing": _extend(_CHASER, fleeing=True),
    "LOSChaser": _extend(_CHASER, Behaviour.SIGHT_CHASER),
    "PathChaser": _extend(_CHASER, Behaviour.PATH_CHASER),
    "PathAltChaser": _PURSUER,
    "RandomPathAltChaser": _extend(_PURSUER, epsilon=0.0),
    "Walker": _WALKER,
    "WalkerJumper": _extend(_WALKER, Behaviour.JUMPER, probability=0.1, jump_strength=1.0),
    "MovingAvatar": _AVATAR,
    "HorizontalAvatar": _extend(_AVATAR, None, _LEFT, _RIGHT),
    "VerticalAvatar": _extend(_AVATAR, None, _UP, _DOWN),
    "NullAvatar": _extend(_AVATAR, None, _NIL),
    "FlakAvatar": _extend(_AVATAR, Behaviour.FLAK_AVATAR, _USE, _LEFT, _RIGHT, minAmmo=-1, ammoCost=1, **_WEAPON),
    "OrientedAvatar": _ORIENTED,
    "ShootAvatar": _SHOOTER,
    "MissileAvatar": _extend(_ORIENTED, Behaviour.MISSILE_AVATAR),
    "OngoingAvatar": _extend(_ORIENTED, Behaviour.ONGOING_AVATAR),
    "OngoingShootAvatar": _extend(_SHOOTER, Behaviour.ONGOING_AVATAR),
    "OngoingTurningAvatar": _extend(_ORIENTED, Behaviour.TURNING_AVATAR, spawnBehind=Names.OPTIONAL_SPRITE),
    "AimedAvatar": _extend(
        _SHOOTER, Behaviour.AIMED_AVATAR, _USE, _DOWN, _UP, speed=0.0, stationary=True, angle_diff=0.15
    ),
    "PlatformerAvatar": _PLATFORMER,
    "WizardAvatar": _extend(_PLATFORMER, None, _LEFT, _RIGHT, _USE, _UP, speed=0.0, stype=Names.SPRITE),
    "BirdAvatar": _extend(_ORIENTED, Behaviour.BIRD_AVATAR, _USE, jump_strength=10.0),
    "LanderAvatar": _extend(_ORIENTED, Behaviour.SHIP_AVATAR, **_SHIP),
    "SpaceshipAvatar": _extend(_SHOOTER, Behaviour.SHIP_AVATAR, **_SHIP),
    "CarAvatar": _extend(_ORIENTED, Behaviour.CAR_AVATAR, speed=0.0, angle_diff=0.15),
    # GVGAI's dialect lacks these two; the others call the first ErraticMissile.
    "VeeringMissile": _extend(_MISSILE, Behaviour.ERRATIC_MISSILE, orientation=UNDRAWN, prob=0.1),
    "RotatingAvatar": _extend(_ORIENTED, Behaviour.ROTATING_AVATAR, rotateInPlace=False),
}
NOT_GVGAI_CLASSES = ("VeeringMissile", "RotatingAvatar")

_STYPE = {"stype": Names.SPRITE}
_TEST = {"resource": Names.RESOURCE, "limit": 0}
_TRANSFORM = _STYPE | {"killSecond": False, "forceOrientation": False}
_HEAL = {"value": 1, "killSecond": False}
_BESIDE = _STYPE | {"stepBack": False}

EVERY_EFFECT: Mapping[str, Any] = {"scoreChange": 0.0, "prob": 1.0, "repeat": 1}
TIMING: Mapping[str, Any] = {"timer": -1, "nextExecution": -1, "repeating": False}
# The engine relies on this order: moving, killing, supplying, wounding, transforming, spawning, the rest.
EFFECTS: Mapping[str, Mapping[str, Any]] = {
    "stepBack": {"pixelPerfect": False},
    "undoAll": {"notStype": Names.OPTIONAL_SPRITES},
    "bounceForward": {},
    "pullWithIt": {"pixelPerfect": False},
    "turnAround": {},
    "reverseDirection": {},
    "flipDirection": {},
    "wrapAround": {"offset": 0.0},
    "teleportToExit": {},
    "attractGaze": {"align": False},
    "align": {"orient": True},
    "wallStop": {},
    "wallBounce": {},
    "wallReverse": {},
    "bounceDirection": {"maxBounceAngleDeg": 60.0},
    "conveySprite": {},
    "windGust": {},
    "slipForward": {},
    "halfSpeed": {},
    "setSpeedForAll": _STYPE | {"value": 0.0},
    "increaseSpeedToAll": _STYPE | {"value": 0.1},
    "decreaseSpeedToAll": _STYPE | {"value": 0.1},
    "killSprite": {},
    "killBoth": {},
    "killAll": _STYPE,
    "killIfAlive": {},
    "killIfHasMore": _TEST,
    "killIfHasLess": _TEST,
    "killIfOtherHasMore": _TEST | {"subtract": False},
    "killIfOtherHasLess": _TEST,
    "killIfFromAbove": {},
    "killIfFrontal": {},
    "killIfNotFrontal": {},
    "killIfSlow": {"limspeed": 1.0},
    "killIfFast": {"limspeed": 1.0},
    "killIfNotUpright": {},
    "collectResource": {"killResource": True},
    "collectResourceIfHeld": {"killResource": True, "heldResource": Names.RESOURCE, "value": 1},
    "changeResource": {"resource": Names.RESOURCE, "value": 1, "killResource": False},
    "addHealthPoints": _HEAL,
    "addHealthPointsToMax": _HEAL,
    "subtractHealthPoints": {"value": 1, "limit": 0, "stype": Names.OPTIONAL_SPRITE, "scoreChangeIfKilled": 0.0},
    "transformTo": _TRANSFORM,
    "transformToAll": _TRANSFORM | {"stypeTo": Names.SPRITE},
    "transformIfCount": _TRANSFORM
    | {"stypeCount": Names.SPRITE, "estype": Names.OPTIONAL_SPRITE, "geq": 0, "leq": 1_000_000},
    "transformToRandomChild": _TRANSFORM,
    "transformToSingleton": _STYPE | {"stype_other": Names.SPRITE, "takeOrientation": False},
    "cloneSprite": {},
    "spawn": _STYPE,
    "spawnIfHasMore": _STYPE | _TEST | {"spend": 0},
    "spawnIfHasLess": _STYPE | _TEST,
    "spawnBehind": _STYPE,
    "spawnAbove": _BESIDE,
    "spawnLeft": _BESIDE,
    "spawnBelow": _BESIDE,
    "spawnRight": _BESIDE,
    "shieldFrom": _STYPE | {"ftype": Names.EFFECT},
    "addTimer": {"ftype": Names.EFFECT, **TIMING},
    "nothing": {},
    "changeScore": {"value": 0.0},
    "turn": {},
}
NOT_GVGAI_EFFECTS = ("conveySprite", "windGust", "slipForward", "killIfOtherHasLess", "nothing", "changeScore", "turn")
NEED_NO_SPRITE = frozenset(
    "killAll transformToAll undoAll setSpeedForAll increaseSpeedToAll decreaseSpeedToAll subtractHealthPoints".split()  # noqa: SIM905
)
NEED_TWO_SPRITES = frozenset(
    """align attractGaze bounceDirection bounceForward changeResource collectResource collectResourceIfHeld conveySprite
    killBoth killIfAlive killIfFast killIfFromAbove killIfFrontal killIfNotFrontal killIfOtherHasLess killIfOtherHasMore
    killIfSlow pullWithIt spawnAbove spawnBehind spawnBelow spawnLeft spawnRight teleportToExit transformIfCount
    transformToSingleton wallBounce wallReverse wallStop windGust""".split()  # noqa: SIM905
)

EVERY_TERMINATION: Mapping[str, Any] = {"win": False, "limit": 0, "scoreChange": 0.0, "count_score": False}
_SEVERAL = {"stype1": Names.SPRITE, "stype2": Names.OPTIONAL_SPRITE, "stype3": Names.OPTIONAL_SPRITE, "min": False}
TERMINATIONS: Mapping[str, Mapping[str, Any]] = {
    "SpriteCounter": _STYPE,
    "SpriteCounterMore": _STYPE,
    "MultiSpriteCounter": _SEVERAL,
    "MultiSpriteCounterSubTypes": {"stype1": Names.SPRITE, "subTypesNum": -1},
    "Timeout": {},
    "ResourceCounter": {"stype": Names.RESOURCE},  # only py-vgdl's dialect has it
}
