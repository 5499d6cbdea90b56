"""The rows of the engine's tables: a `Kind` for each sprite type, a `Rule` for each interaction, an `Ending`."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from gvgp_games.vgdl.analysis import Analysis, behaviour, lacks_partner, makes, target
from gvgp_games.vgdl.description import EOS, TIME, Description, Dialect, Interaction, SpriteType, Termination
from gvgp_games.vgdl.engine.layout import NEVER, NO_KIND, OUTSIDE, SHARED, Condition, Effect, Pace
from gvgp_games.vgdl.ontology import ACTIONS, NEED_NO_SPRITE, Behaviour
from kb.errors import InputError
from reasoner.search.model import LOSS, WIN

MAX_PULLS = 31
MAX_RULES = 20_000
LONGEST_PLAIN_PERIOD, LATE_PHASE = 10, 3  # RC_RL's slower spawners are due at ticks 3, 3 + spawnCooldown and so on

Row = dict[str, Any]

# A field, and the parameters that may fill it: the first that is present does.
_KIND_FIELDS = {
    "solid": "solid",
    "is_static": "is_static",
    "is_oriented": "is_oriented",
    "rotates_in_place": "rotateInPlace",
    "stationary": "stationary",
    "fleeing": "fleeing",
    "random_target": "randomTarget",
    "air_steering": "airsteering",
    "cons": "cons",
    "total": "total",
    "most_health": "limitHealthPoints",
    "value": "value",
    "prob": "prob spreadprob probability epsilon",
    "mass": "mass",
    "gravity": "gravity",
    "friction": "friction",
    "most_speed": "max_speed",
    "strength": "strength jump_strength",
    "turning": "angle_diff",
    "ground_factor": "ground_speedup_factor",
    "air_factor": "air_slowdown_factor",
}
_RULE_FIELDS = {
    "timer": "timer",
    "amount": "spend value",
    "limit": "limit geq",
    "most": "leq",
    "repeating": "repeating",
    "pixel_perfect": "pixelPerfect",
    "kills": "killSecond killResource subtract",
    "orients": "forceOrientation takeOrientation orient",
    "aligns": "align",
    "from_previous": "stepBack",
    "score": "scoreChange",
    "kill_score": "scoreChangeIfKilled",
    "prob": "prob",
    "value": "value offset limspeed",
}
_RULE_KINDS = {"stype": "stype", "other": "stypeTo stype_other estype", "counted": "stypeCount"}

_MORTAL = (
    Behaviour.PLAIN,
    Behaviour.FLICKER,
    Behaviour.SPREADER,
    Behaviour.SPAWNER,
    Behaviour.RANDOM_BOMBER,
    Behaviour.RANDOM_SPAWNER,
)
_FLICKER_GRACE = {Dialect.GVGAI: 2, Dialect.PY_VGDL: 0, Dialect.RC_RL: 1}  # the turns that it lives beyond its limit
_GROUND_SENSORS = (Behaviour.PLATFORM_AVATAR, Behaviour.WALKER, Behaviour.JUMPER)


class Rows:
    """A description as rows of numbers. Kinds are numbered in file order, which is also the order within a family."""

    def __init__(self, rules: Description, block: int) -> None:
        self.description, self.analysis, self.block = rules, Analysis(rules), block
        self.py_vgdl, self.rc_rl = rules.dialect is not Dialect.GVGAI, rules.dialect is Dialect.RC_RL
        self.numbers = {name: number for number, name in enumerate(rules.sprites)}
        self.resources = {name: number for number, name in enumerate(rules.resource_limits)}
        self.lists: list[int] = []
        seconds = dict.fromkeys(rule.second for rule in self.analysis.collisions)
        self.bits = {name: min(1 << number, SHARED) for number, name in enumerate(seconds)} | {EOS: OUTSIDE}
        self.kinds = [self._kind(sprite) for sprite in rules.sprites.values()]
        self._link_kinds()
        self.endings = [self._ending(termination) for termination in self.analysis.ending_order()]
        self._read_rules()

    def span(self, numbers: Iterable[int]) -> tuple[int, int]:
        """Add numbers to the lists, and return where they are."""
        start = len(self.lists)
        self.lists.extend(numbers)
        return start, len(self.lists)

    def kinds_span(self, names: Iterable[str]) -> tuple[int, int]:
        """Add sprite types to the lists, and return where they are."""
        return self.span(self.numbers[name] for name in names)

    def _kind(self, sprite: SpriteType) -> Row:
        order = self.analysis.turn_order
        row = {
            "pace": self._pace(sprite),
            "family": self.kinds_span(sprite.family),
            "singletons": self.kinds_span(self.analysis.singletons(sprite)),
            "in_order": sprite.name in order or self.py_vgdl,
            "turn": order.index(sprite.name) if sprite.name in order and (self.rc_rl or not sprite.is_avatar) else -1,
            "is_a": 0,
            "meets": 0,
            "spawn_period": 1,
        }
        return row | self._body(sprite) | self._conduct(sprite) if sprite.sprite_class else row

    def _pace(self, sprite: SpriteType) -> Pace:
        if sprite.is_avatar:
            return Pace.AVATAR
        if self.analysis.is_fixed(sprite):
            return Pace.FIXED
        if not sprite.sprite_class or sprite.name not in self.analysis.turn_order:
            return Pace.FROZEN
        return Pace.IDLE if self.analysis.is_idle(sprite) else Pace.ACTIVE

    def _body(self, sprite: SpriteType) -> Row:
        given = sprite.parameters
        period = max(given.get("spawnCooldown", given["cooldown"]), 1)
        return {
            "width": max(1, int(self.block * given["wMult"])),
            "height": max(1, int(self.block * given["hMult"])),
            "dx": given["orientation"].x,
            "dy": given["orientation"].y,
            "continuous": given["physicstype"] == "CONT",
            "drifts": not (given["is_static"] or given["only_active"]),
            "single_mass": np.float32(given["mass"]),
            "cooldown": max(given["cooldown"], 0 if self.description.dialect is Dialect.PY_VGDL else 1),
            "spawn_period": period,
            "spawn_phase": LATE_PHASE if period > LONGEST_PLAIN_PERIOD else 0,
            "health": min(given["healthPoints"], given["maxHealthPoints"] or NEVER),
            "resource": self.resources[given["resource_name"][0]]
            if "resource_name" in given and given["is_resource"]
            else NO_KIND,
        }

    def _conduct(self, sprite: SpriteType) -> Row:
        given = sprite.parameters
        spawn_dx, spawn_dy = given.get("spawnorientation", (0, 0))
        return {
            "prob": -1.0,
            **_fill(_KIND_FIELDS, given),
            "speed": given["speed"] or float(self.rc_rl and sprite.sprite_class != "OrientedFlicker"),
            "behaviour": behaviour(sprite),
            "senses_ground": behaviour(sprite) in _GROUND_SENSORS,
            "actions": sum(1 << ACTIONS.index(action) for action in sprite.actions),
            "lifespan": self._lifespan(sprite),
            "makes": self.kinds_span(makes(sprite)),
            "ammo": self.span(self.resources[name] for name in given.get("ammo", ())),
            "least_ammo": max(given.get("minAmmo", 0), 0),
            "ammo_cost": given.get("ammoCost", 1),
            "target": self.numbers.get(target(sprite) or "", NO_KIND),
            "most_distance": np.float32(given.get("maxDistance", -1)),
            "spawn_dx": spawn_dx,
            "spawn_dy": spawn_dy,
        }

    def _lifespan(self, sprite: SpriteType) -> int:
        given, lifespan = sprite.parameters, NEVER
        if behaviour(sprite) in (Behaviour.FLICKER, Behaviour.SPREADER):
            lifespan = given["limit"] + _FLICKER_GRACE[self.description.dialect]
        if given["timeToLive"] >= 0 and behaviour(sprite) in _MORTAL:
            lifespan = min(lifespan, given["timeToLive"] + 1)
        return lifespan

    def _link_kinds(self) -> None:
        """Work out which kinds can meet which."""
        for first, second in {(rule.first, rule.second) for rule in self.analysis.interactions if rule.second != TIME}:
            for name in self.description.family(first):
                self.kinds[self.numbers[name]]["meets"] |= self.bits[second]
            for name in self.description.family(second) if second != EOS else ():
                self.kinds[self.numbers[name]]["is_a"] |= self.bits[second]
        fixed = solid = 0
        crowd = {}
        for number, kind in ((number, kind) for number, kind in enumerate(self.kinds) if "behaviour" in kind):
            kind["is_rare"] = kind["pace"] == Pace.AVATAR or kind["singletons"][0] < kind["singletons"][1]
            solid |= kind["is_a"] * kind["solid"]
            if kind["pace"] == Pace.FIXED:
                fixed |= kind["is_a"]
            elif not kind["is_rare"]:
                crowd[number] = kind
        for kind in self.kinds:
            kind["collides"] = bool(kind["is_a"] or kind["meets"])
            kind["meets_solid"], kind["meets_fixed"] = kind["meets"] & solid, bool(kind["meets"] & fixed)
            kind["partners"] = self.span(
                number
                for number, other in crowd.items()
                if kind["meets"] & other["is_a"] or kind["is_a"] & other["meets"]
            )

    def _read_rules(self) -> None:
        """Set `rules`: first `rule_count` that run in every tick, then those that only timers run."""
        running = list(islice(self.analysis.running_order(), MAX_RULES + 1))
        timed = [rule for rule in self.description.interactions if rule.second == TIME]
        pulls = list(dict.fromkeys(rule.line for rule in running if rule.effect == "pullWithIt"))
        if len(pulls) > MAX_PULLS:
            raise InputError(f"at most {MAX_PULLS} lines may use pullWithIt", self.description.file, pulls[MAX_PULLS])
        if len(running) > MAX_RULES:
            cause = f"with their repeats, a game's rules may number {MAX_RULES:,}"
            raise InputError(cause, self.description.file, running[MAX_RULES].line)
        self.rule_count, self.rules = len(running), [self._rule(rule) for rule in running + timed]
        self.first_timers: list[int] = []
        for number, rule in enumerate(running + timed):
            given, row = rule.parameters, self.rules[number]
            if rule.second == TIME:
                self.first_timers += [number, -1 if given["nextExecution"] == -1 else given["timer"]]
            elif rule.effect == "pullWithIt":
                row["pull_bit"] = 1 if self.py_vgdl else 1 << pulls.index(rule.line)
            if rule.effect == "addTimer":
                effect = given["ftype"] if given["ftype"] in NEED_NO_SPRITE else "nothing"
                row["delegate"] = len(self.rules)
                self.rules.append(row | {"effect": Effect[effect], "first": NO_KIND})

    def _rule(self, rule: Interaction) -> Row:
        given, effect = rule.parameters, rule.effect
        if lacks_partner(rule, self.description.dialect):
            effect = "nothing"
        first_kinds = sum({1 << self.numbers[name] % 64 for name in self.description.family(rule.first)})
        row = _fill(_RULE_FIELDS, given) | dict.fromkeys(_RULE_KINDS, NO_KIND)
        row |= {field: self.numbers.get(name, NO_KIND) for field, name in _fill(_RULE_KINDS, given).items()}
        if effect == "bounceDirection":
            row["value"] = math.radians(given["maxBounceAngleDeg"])
        return row | {
            "effect": Effect[effect],
            "bit": self.bits.get(rule.second, 0),
            "first_kinds": np.uint64(first_kinds).view(np.int64),
            "first": self.numbers[rule.first],
            "second": self.numbers.get(rule.second, NO_KIND),
            "resource": self.resources.get(given.get("resource") or given.get("heldResource") or "", NO_KIND),
            "ftype": Effect.__members__.get(given.get("ftype", ""), 0),
            "spared": self.kinds_span(given.get("notStype", ())),
            "is_reversed": given.get("reversed", False),
            "in_batch": effect in ("wallBounce", "wallReverse"),
            "from_previous": row.get("from_previous", effect == "spawnBehind"),
        }

    def _ending(self, termination: Termination) -> Row:
        given, of_resource = termination.parameters, termination.condition == "ResourceCounter"
        counted = () if of_resource else termination.counted
        return {
            "condition": Condition[termination.condition],
            "outcome": WIN if given["win"] else LOSS,
            "limit": given["limit"],
            "kinds": given.get("subTypesNum", 0),
            "resource": self.resources[termination.counted[0]] if of_resource else 0,
            "or_more": given.get("min", termination.condition == "SpriteCounterMore"),
            "counted": self.kinds_span(name for counts in counted for name in self.description.family(counts)),
            "score": given["scoreChange"] if self.py_vgdl else 0,
        }


def _fill(fields: dict[str, str], given: Any) -> Row:
    return {field: given[name] for field, names in fields.items() for name in reversed(names.split()) if name in given}
