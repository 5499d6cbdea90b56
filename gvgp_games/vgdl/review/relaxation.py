"""A relaxation of a level: every cell that each type could ever overlap, and every rule that could ever fire.

Time and order are ignored, and whatever can happen once is taken to have happened everywhere that it can. So all that
real play does is in the result, and what is not in it is impossible. Types are of four sorts:

- *still*: they stay where they are placed or made;
- *walled*: they walk at most a cell a tick along an axis, so what stops or kills them, and stays, fences them in;
- *pushed*: they move only when the avatar steps into them, so it must be able to stand behind them;
- *loose*: all others, such as missiles and whatever is carried. They may be anywhere.

Grids have a rim of one cell, which stands for all that is off the screen.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, binary_propagation

from gvgp_games.vgdl.analysis import behaviour, makes, target
from gvgp_games.vgdl.description import EOS, TIME, Description, Dialect, Interaction, Level, SpriteType, Termination
from gvgp_games.vgdl.ontology import MAX_TICKS, NONE, Behaviour
from reasoner.domain import Source

Cells = NDArray[np.bool_]

TURNS = ("stepBack", "undoAll", "reverseDirection", "flipDirection", "halfSpeed")  # they carry a sprite nowhere new
SHOVES = (
    *("bounceForward", "pullWithIt", "turnAround", "wrapAround", "attractGaze", "align", "wallStop", "wallBounce"),
    *("wallReverse", "bounceDirection", "conveySprite", "windGust", "slipForward", "turn"),
)
_SPEED_SETTERS = ("setSpeedForAll", "increaseSpeedToAll", "decreaseSpeedToAll")
_DEFLECTING = (
    "reverseDirection",
    "flipDirection",
    "halfSpeed",
    "teleportToExit",
    "transformToSingleton",
    "transformToAll",
)
_RESTING = (Behaviour.PLAIN, Behaviour.FLICKER, Behaviour.SPAWNER, Behaviour.SPREADER)
_STEERED = (Behaviour.MOVING_AVATAR, Behaviour.FLAK_AVATAR, Behaviour.ORIENTED_AVATAR)
_ROAMING = (Behaviour.WANDERER, Behaviour.CHASER)
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
_AROUND = np.ones((3, 3), bool)


def deed(rule: Interaction) -> str:
    """Return the effect that a rule has, at once or by a timer."""
    return str(rule.parameters["ftype"]) if rule.effect == "addTimer" else rule.effect


def removes(rule: Interaction) -> tuple[list[str], list[str]]:
    """Return the names whose sprites a rule may remove: where it fires, and anywhere."""
    effect, given = deed(rule), rule.parameters
    takes_second = given.get("killSecond") or (effect == "changeResource" and given.get("killResource"))
    there = [rule.second] * bool(takes_second or effect == "killBoth")
    if effect in ("killAll", "transformToAll") or (effect == "subtractHealthPoints" and given.get("stype")):
        return there + [rule.first] * (effect == "subtractHealthPoints"), [given["stype"]]
    if effect.startswith(("kill", "transform", "collect", "subtractHealth", "teleport")):
        there += [rule.first] * (not effect.startswith("collect") or given.get("killResource", True))
    anywhere = [given["stype"]] if effect == "transformToSingleton" else []
    return [name for name in there if name not in (EOS, TIME)], anywhere


def creates(rules: Description, rule: Interaction) -> list[str]:
    """Return the types of which a rule may make sprites."""
    effect, given = deed(rule), rule.parameters
    if effect in ("cloneSprite", "transformToRandomChild"):
        return list(rules.family(given.get("stype") or rule.first))
    keys = ("stypeTo",) if effect == "transformToAll" else ("stype", "estype", "stype_other")
    return [given[key] for key in keys if given.get(key)] if effect.startswith(("spawn", "transform")) else []


def needed(rule: Interaction) -> tuple[str, int] | None:
    """Return the resource, and the amount of it, without which a rule does nothing."""
    given = rule.parameters
    if rule.effect in ("killIfHasMore", "killIfOtherHasMore", "spawnIfHasMore"):
        return given["resource"], given["limit"]
    return (given["heldResource"], given["value"]) if rule.effect == "collectResourceIfHeld" else None


def expires(sprite: SpriteType) -> bool:
    """Tell whether a type's sprites die by themselves."""
    given = sprite.parameters
    flickers = behaviour(sprite) in (Behaviour.FLICKER, Behaviour.SPREADER)
    return flickers or given.get("total", 0) > 0 or given.get("timeToLive", -1) >= 0


class Relaxation:
    def __init__(
        self, rules: Description, level: Level, start: Mapping[str, Sequence[Sequence[int]]], first_line: int = 1
    ) -> None:
        """`start` has the top left corners of the level's sprites, in pixels, by type. Row 0 is on `first_line`."""
        self.rules, self.level, self._first_line = rules, level, first_line
        self._order: dict[tuple[str, str], int] = {}  # the rules of one pair run together, where the first one stands
        for rule in rules.interactions:
            self._order.setdefault((rule.first, rule.second), len(self._order))
        shape = (level.height + 2, level.width + 2)
        self.rim = np.pad(np.zeros((level.height, level.width), bool), 1, constant_values=True)
        self.placed = {name: np.zeros(shape, int) for name in rules.sprites}  # how many start in each cell
        for name, corners in start.items():
            for x, y in corners:
                self.placed[name][y // level.block_size + 1, x // level.block_size + 1] += 1
        self.stays = {name: counts > 0 for name, counts in self.placed.items()}  # where one can be when a tick ends
        self.touches = {name: cells.copy() for name, cells in self.stays.items()}  # and within a tick
        self.removed = {name: np.full(shape, expires(sprite)) for name, sprite in rules.sprites.items()}
        self.made: set[str] = set()
        self.fired: set[int] = set()  # places in `rules.interactions`
        self.still = {name for name, sprite in rules.sprites.items() if _is_still(sprite)}
        self.walled = {name for name, sprite in rules.sprites.items() if _is_walled(sprite)}
        self.pushed: dict[str, Interaction] = {}  # each with the one rule that moves it
        if rules.dialect is not Dialect.GVGAI:  # the argument for fences follows GVGAI's order of events
            self.still, self.walled = set(), set()
        before = None
        while before != (before := self._progress()):
            for name in [name for name in rules.sprites if self.exists(name)]:
                self._move(name)
                self._produce(rules.sprites[name])
            for number, rule in enumerate(rules.interactions):
                self._fire(number, rule)

    def row(self, row: int, text: str) -> Source:
        """Return a row of the level as a source."""
        return Source("rule", text, self.level.file.name, self._first_line + int(row))

    def exists(self, name: str) -> bool:
        """Tell whether there can ever be a sprite of exactly this type."""
        return bool(self.touches[name].any())

    def present(self, name: str) -> list[str]:
        """Return the types that a name applies to, and that can exist."""
        return [kind for kind in self.rules.family(name) if self.exists(kind)]

    def reach(self, name: str) -> Cells:
        """Return the cells that a name's sprites can overlap."""
        if name in (EOS, TIME):
            return self.rim if name == EOS else np.ones_like(self.rim)
        return self._union(self.touches[kind] for kind in self.rules.family(name))

    def contact(self, rule: Interaction) -> Cells:
        """Return the cells in which a rule's sprites can overlap when it runs, after any earlier step back."""
        if rule.second in (EOS, TIME):
            return self.reach(rule.first) & self.reach(rule.second)
        firsts, seconds = (
            self._union(self._left_for(rule, kind) for kind in self.present(name)) for name in (rule.first, rule.second)
        )
        return firsts & seconds

    def stopped_by(self, rule: Interaction) -> Interaction | None:
        """Return an earlier rule that puts one of a rule's sprites back from the other."""
        meeting = self.reach(rule.first) & self.reach(rule.second)
        kinds = {*self.present(rule.first), *self.present(rule.second)}
        fences = (fence for kind in sorted(self.walled & kinds) for fence in self._stops_before(rule, kind))
        fences = (one for one in fences if one[0].second != EOS and kinds.intersection(self.present(one[0].second)))
        return next((stop for stop, cells in fences if (cells & meeting).any()), None)

    def held_off_by(self, rule: Interaction) -> Interaction | None:
        """Return an earlier rule that steps an avatar back from the resting sprite which a rule needs it to touch."""
        if rule.second in (EOS, TIME) or not self.still.issuperset(self.present(rule.first)):
            return None
        avatars, family = self.present(rule.second), self.rules.family
        for one in (one for one in self.rules.interactions if set(creates(self.rules, one)) & set(family(rule.first))):
            if any(set(avatars) & set(family(name)) for name in (one.first, one.second) if name not in (EOS, TIME)):
                return None  # it is made under the avatar's feet
        stops = (one for kind in avatars[:1] for one, _ in self._stops_before(rule, kind) if one.second == rule.first)
        is_mine = all(self.rules.sprites[kind].is_avatar for kind in avatars)
        return next((one for one in stops if is_mine and set(avatars) <= set(family(one.first))), None)

    def most(self, resource: str) -> float:
        """Return a bound on how much of a resource any one sprite can hold."""
        if self.rules.dialect is not Dialect.GVGAI:
            return np.inf
        cap, supply = self.rules.resource_limits[resource], dict[str, float]()
        if any(sprite.parameters.get("ammoCost", 0) < 0 for sprite in self.rules.sprites.values()):
            return np.inf
        for rule in (self.rules.interactions[number] for number in self.fired):
            given, effect = rule.parameters, deed(rule)
            if given.get("resource") == resource and (given.get("spend", 0) < 0 or given.get("limit", 0) < 0):
                return np.inf
            if effect == "changeResource" and given["resource"] == resource and given["value"] > 0:
                return cap
            for kind in self.present(rule.first) if effect.startswith("collect") else ():
                own = self.rules.sprites[kind].parameters
                if resource not in own.get("resource_name", ()):
                    continue
                if kind in self.made or not given["killResource"]:
                    return cap
                within = self.removed[kind] if kind in self.still else np.ones_like(self.rim)
                supply[kind] = self.placed[kind][within].sum() * max(own.get("value", 1), 0)
        return min(cap, sum(supply.values()))

    def lasting(self, name: str) -> NDArray[np.int_]:
        """Return, by cell, the sprites of a type that start there and that nothing can remove."""
        if name in self.still or not self.removed[name].any():
            return self.placed[name] * ~self.removed[name]
        lasting = np.zeros_like(self.placed[name])
        for cell in map(tuple, np.argwhere(self.placed[name])) if name in self.walled or name in self.pushed else ():
            start = np.zeros_like(self.rim)
            start[cell] = True
            lasting[cell] = self.placed[name][cell] * (not (self._spread(name, start)[1] & self.removed[name]).any())
        return lasting

    def sooner_timeout(self, ending: Termination) -> Termination | None:
        """Return a time limit that ends every game before another can."""
        timeouts = (one for one in self.rules.terminations if one.condition == "Timeout")
        first = min(timeouts, key=lambda one: one.parameters["limit"])
        return None if first is ending else first

    def counted(self, ending: Termination) -> list[str]:
        return [kind for name in ending.counted for kind in self.rules.family(name)]

    def bounds(self, ending: Termination) -> tuple[int, float]:
        """Return the fewest and the most sprites that a termination can count."""
        kinds = self.counted(ending)
        most = np.inf if self.made & set(kinds) else sum(int(self.placed[kind].sum()) for kind in kinds)
        return sum(int(self.lasting(kind).sum()) for kind in set(kinds)), most

    def can_end(self, ending: Termination) -> bool:
        """Tell whether a termination could ever hold."""
        limit = ending.parameters["limit"]
        if ending.condition in ("Timeout", "ResourceCounter"):
            return ending.condition != "Timeout" or (limit <= MAX_TICKS and not self.sooner_timeout(ending))
        fewest, most = self.bounds(ending)
        if ending.condition == "SpriteCounter":
            return bool(fewest <= limit)
        or_more = ending.condition == "SpriteCounterMore" or ending.parameters.get("min")
        return bool(most >= limit and (or_more or fewest <= limit))

    def _progress(self) -> tuple[int, ...]:
        grids = (*self.stays.values(), *self.touches.values(), *self.removed.values())
        return (
            sum(map(np.count_nonzero, grids)),
            len(self.fired),
            len(self.made),
            *map(len, (self.still, self.walled, self.pushed)),
        )

    def _union(self, grids: Iterable[Cells]) -> Cells:
        union = np.zeros_like(self.rim)
        for cells in grids:
            union |= cells
        return union

    def _fences(self, *kinds: str) -> Iterator[tuple[Interaction, Cells]]:
        """Yield each rule that stops or kills all of some types, with the cells in which it is sure to."""
        shields = {
            (rule.parameters["stype"], rule.parameters["ftype"])
            for rule in self.rules.interactions
            if rule.effect == "shieldFrom"
        }
        for rule in self.rules.interactions:
            stops = rule.effect in ("stepBack", "undoAll", "killSprite") and not rule.parameters.get("notStype")
            if not stops or rule.second == TIME or (rule.second, rule.effect) in shields:
                continue
            if rule.parameters["repeat"] > 0 and set(kinds) <= set(self.rules.family(rule.first)):
                blockers = () if rule.second == EOS else self.still.intersection(self.rules.family(rule.second))
                yield rule, self.rim if rule.second == EOS else self._union(self.lasting(kind) > 0 for kind in blockers)

    def _runs_before(self, one: Interaction, other: Interaction) -> bool:
        """Tell whether a rule runs before another in a tick. Those of the edge run before all others."""
        mine, theirs = ((each.second != EOS, self._order[each.first, each.second], each.line) for each in (one, other))
        return mine < theirs

    def _stops_before(self, rule: Interaction, kind: str) -> Iterator[tuple[Interaction, Cells]]:
        return (one for one in self._fences(kind) if one[0].effect != "killSprite" and self._runs_before(one[0], rule))

    def _left_for(self, rule: Interaction, kind: str) -> Cells:
        """Return the cells that a type can overlap by the time that a rule runs."""
        if kind not in self.walled:
            return self.touches[kind]
        stopped = self._union(cells for _, cells in self._stops_before(rule, kind))
        return self.stays[kind] | (self.touches[kind] & ~stopped)

    def _is_plain_push(self, rule: Interaction) -> bool:
        """Tell whether only the avatar pushes by a rule, once a tick, and by exactly the whole step that it took."""
        sprites, fired = self.rules.sprites, [self.rules.interactions[number] for number in self.fired]
        avatars = {name for name, sprite in sprites.items() if sprite.is_avatar and self.exists(name)}
        if (
            rule.second in (EOS, TIME)
            or rule.parameters["repeat"] != 1
            or not avatars >= set(self.present(rule.second))
        ):
            return False
        for one in (one for one in fired if deed(one) in _DEFLECTING or one.parameters.get("forceOrientation")):
            if avatars.intersection(self.rules.family(one.first)) or deed(one) in (
                "transformToSingleton",
                "transformToAll",
            ):
                return False
        return avatars <= self.walled and all(_steps_straight(sprites[name]) for name in avatars)

    def _is_whole_step_back(self, rule: Interaction, kind: str) -> bool:
        """Tell whether both sprites of a rule keep to whole cells, so that a step back until flush is a whole one."""
        if rule.second in (EOS, TIME) or not self.still.difference(self.made).issuperset(self.present(rule.second)):
            return False
        deeds = {deed(one) for one in self.rules.interactions if kind in self.rules.family(one.first)}
        is_aligned = kind not in self.made and self.rules.sprites[kind].parameters["speed"] == 1
        return kind in self.walled and is_aligned and deeds.isdisjoint(_DEFLECTING)

    def _move(self, name: str) -> None:
        if name in self.walled or name in self.pushed:
            self.stays[name], touched = self._spread(name, self.stays[name])
            self.touches[name] |= touched
        elif name not in self.still:
            self.stays[name][:] = self.touches[name][:] = True

    def _spread(self, name: str, start: Cells) -> tuple[Cells, Cells]:
        """Return where a walled or pushed sprite can be when a tick ends, and within one, from some first cells."""
        push = self.pushed.get(name)
        free = ~self._union(cells for rule, cells in self._fences(name) if not push or self._runs_before(push, rule))
        if not push:
            stays = binary_propagation(start, mask=start | free)
            return stays, binary_dilation(stays)
        pushers = self._union(self.stays[kind] for kind in self.present(push.second))
        stays, touched = np.zeros_like(start), start
        while (stays != (stays := start | (touched & free))).any():
            touched = stays | self._union(
                np.roll(stays & np.roll(pushers, step, (0, 1)), step, (0, 1)) for step in _STEPS
            )
        return (~self._union(()), ~self._union(())) if ((stays | pushers) & self.rim).any() else (stays, touched)

    def _produce(self, sprite: SpriteType) -> None:
        where = self.touches[sprite.name]
        if sprite.is_avatar or behaviour(sprite) == Behaviour.SPREADER:  # they make things next to themselves
            where = binary_dilation(self.stays[sprite.name], _AROUND)
        for name in makes(sprite):
            self._make(name, where)

    def _make(self, name: str, where: Cells) -> None:
        if where.any():
            self.made.add(name)
            if not self.rules.sprites[name].is_avatar:  # its maker may hand it an orientation to drift along
                self.walled.discard(name)
            self._put(name, where)

    def _put(self, name: str, where: Cells) -> None:
        self.stays[name] = self.stays[name] | where
        self.touches[name] = self.touches[name] | where

    def _loosen(self, kinds: Iterable[str]) -> None:
        loose = set(kinds)
        self.still -= loose
        self.walled -= loose
        self.pushed = {name: rule for name, rule in self.pushed.items() if name not in loose}

    def _fire(self, number: int, rule: Interaction) -> None:
        effect, given, family = deed(rule), rule.parameters, self.rules.family
        contact = self.contact(rule)
        need = needed(rule)
        if not (contact.any() or rule.second == TIME) or (need and self.most(need[0]) < need[1]):
            return
        self.fired.add(number)
        firsts = [kind for kind in family(rule.first) if (self.touches[kind] & contact).any()]
        there, anywhere = removes(rule)
        for name in there:
            for kind in family(name):
                self.removed[kind] |= contact & self.touches[kind]
        for name in anywhere:
            for kind in family(name):
                self.removed[kind][:] = True
        if rule.effect == "bounceForward" and self._is_plain_push(rule):
            self.pushed |= {kind: rule for kind in firsts if kind in self.still}
            self.still -= set(firsts)
            self._loosen(kind for kind in firsts if self.pushed.get(kind) is not rule or kind in self.made)
        elif effect in SHOVES:
            self._loosen(firsts)
        elif given.get("pixelPerfect"):
            self._loosen([kind for kind in firsts if not self._is_whole_step_back(rule, kind)])
        elif effect in _SPEED_SETTERS:
            self._loosen(family(given["stype"]))
        elif effect == "flipDirection":
            self.walled -= {kind for kind in firsts if not self.rules.sprites[kind].is_avatar}
        elif effect == "teleportToExit":
            self._loosen(kind for kind in firsts if kind not in self.walled)
            gates = () if rule.second in (EOS, TIME) else self.present(rule.second)
            for gate in (gate for gate in gates if (self.touches[gate] & contact).any()):
                for kind in firsts if (way_out := target(self.rules.sprites[gate])) else ():
                    self._put(kind, self.reach(str(way_out)))
        for name in creates(self.rules, rule):
            self._make(name, self._births(rule, name, firsts, contact))

    def _births(self, rule: Interaction, made: str, firsts: list[str], contact: Cells) -> Cells:
        """Return where a rule can make a sprite."""
        effect = deed(rule)
        where = self._union(self.reach(name) for name in removes(rule)[1])
        if effect in ("spawnBehind", "spawnAbove", "spawnLeft", "spawnBelow", "spawnRight"):
            return where | binary_dilation(self.reach(rule.second), _AROUND)
        for kind in firsts:
            if kind in self.still and kind not in self.made:
                where |= contact & self.touches[kind]
                continue
            near = binary_dilation(contact, _AROUND) & self.touches[kind]
            if effect == "transformTo":  # a rule that stops both types stops the old one before, or the new one after
                near &= ~self._union(cells for _, cells in self._fences(kind, made))
            where |= near | self.stays[kind]
        return where


def _is_one_cell(sprite: SpriteType) -> bool:
    given = sprite.parameters
    return given["physicstype"] == "GRID" and not given["gravity"] and given["wMult"] == given["hMult"] == 1


def _is_still(sprite: SpriteType) -> bool:
    given = sprite.parameters
    return behaviour(sprite) in _RESTING and _is_one_cell(sprite) and (given["is_static"] or not given["speed"])


def _is_walled(sprite: SpriteType) -> bool:
    given, does = sprite.parameters, behaviour(sprite)
    walks = does in _STEERED or (does in _ROAMING and given["orientation"] == NONE)
    return walks and _is_one_cell(sprite) and 0 <= given["speed"] <= 1


def _steps_straight(avatar: SpriteType) -> bool:
    """Tell whether an avatar steps a whole cell, and never faces against its step, which would make a push a pull."""
    given = avatar.parameters
    return given["speed"] == 1 and (behaviour(avatar) == Behaviour.ORIENTED_AVATAR or given["orientation"] == NONE)
