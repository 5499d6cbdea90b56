"""What follows from a game's rules about each sprite type: whether it has a turn, can change, or can meet another."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

from gvgp_games.vgdl.description import EOS, TIME, Description, Dialect, Interaction, Level, SpriteType, Termination
from gvgp_games.vgdl.ontology import ACTIONS, CLASSES, NEED_TWO_SPRITES, NONE, Behaviour, Names
from kb.errors import InputError

_SPEED_SETTERS = ("setSpeedForAll", "increaseSpeedToAll")
_GIVERS = ("collectResource", "collectResourceIfHeld")


def behaviour(sprite: SpriteType) -> Behaviour | None:
    """Return what a type does in its turn; None if it has no class."""
    return CLASSES[sprite.sprite_class].behaviour if sprite.sprite_class else None


def makes(sprite: SpriteType) -> tuple[str, ...]:
    """Return the types that a sprite makes in its turn."""
    given, does = sprite.parameters, behaviour(sprite)
    if does == Behaviour.SPREADER:
        return given["stype"][:1] or (sprite.name,)
    if does == Behaviour.TURNING_AVATAR:
        return given["spawnBehind"][:1] or ("wall",)
    if sprite.is_avatar or "spawnorientation" in given:
        return tuple(given.get("stypes") or given.get("stypeMissile") or given.get("stype", ()))
    return ()


def target(sprite: SpriteType) -> str | None:
    """Return the type that a sprite chases, or that is its exit."""
    names = sprite.parameters.get("stype1") or sprite.parameters.get("stype")
    return names[0] if names else None


def maker_line(rules: Description, name: str) -> int | None:
    """Return the first line by which sprites of a type are made in play, or None if there is none."""
    lines = [sprite.line for sprite in rules.sprites.values() if name in makes(sprite)]
    for rule in rules.interactions:
        named = [rule.parameters.get(key) for key in ("stype", "stypeTo", "estype", "stype_other")]
        is_copied = rule.effect == "cloneSprite" and name in rules.family(rule.first)
        if is_copied or (rule.effect.startswith(("spawn", "transform")) and name in named):
            lines.append(rule.line)
    return min(filter(None, lines), default=None)


def check_simulated(rules: Description, level: Level) -> None:
    """Refuse to play a level in which a word that we do not simulate could act."""
    placed = {name for name, _, _ in level.placements()} if rules.unsimulated else set()
    for one in rules.unsimulated:
        if any(name in placed or maker_line(rules, name) for name in one.sprites):
            raise InputError(f"{one.name} is not simulated: {one.reason}", rules.file, one.line)


def lacks_partner(rule: Interaction, dialect: Dialect) -> bool:
    """Whether an effect needs a second sprite, which the edge and the clock are not."""
    needs_none = rule.effect == "changeResource" and dialect is not Dialect.GVGAI
    return rule.second in (EOS, TIME) and rule.effect in NEED_TWO_SPRITES and not needs_none


class Analysis:
    """The questions that the tables ask of a description."""

    def __init__(self, rules: Description) -> None:
        self.rules = rules
        self.interactions = [one for rule in rules.interactions for one in (rule, *self._reversed(rule))]
        self.collisions = [rule for rule in self.interactions if rule.second not in (EOS, TIME)]

    def _reversed(self, rule: Interaction) -> Iterator[Interaction]:
        """In RC_RL even a collision without effect starts another round. No rule visits a fixed sprite, so turn it."""
        if self.rules.dialect is Dialect.RC_RL and _is_inert(rule) and rule.second != EOS:
            firsts = (self.rules.sprites[name] for name in self.rules.family(rule.first))
            if any(map(self.is_fixed, firsts)):
                given = {**rule.parameters, "reversed": True}
                yield replace(rule, first=rule.second, second=rule.first, parameters=given)

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """ACTION_NIL, and the actions that any of the avatars has."""
        offered = {action for sprite in self.rules.sprites.values() for action in sprite.actions}
        return tuple(action for action in ACTIONS if action in offered or action == ACTIONS[0])

    @cached_property
    def turn_order(self) -> list[str]:
        """The types that the original engine gives a turn, in its order."""
        leaves = [name for name, sprite in self.rules.sprites.items() if sprite.is_leaf]
        if self.rules.dialect is Dialect.PY_VGDL:
            return leaves
        if self.rules.dialect is Dialect.RC_RL:
            return sorted(leaves, key=lambda name: name == "avatar")
        order = [name for name in ("wall", *leaves) if name != "avatar"]
        return [name for name in ("avatar", *dict.fromkeys(reversed(order))) if _can_act(self.rules.sprites[name])]

    def running_order(self) -> Iterator[Interaction]:
        """Return the edge rules and the collision rules as the original engine runs them, repeats included."""
        if self.rules.dialect is Dialect.PY_VGDL:
            return (rule for rule in self.rules.interactions if rule.second != TIME)
        if self.rules.dialect is Dialect.RC_RL:
            return iter(sorted(self.interactions, key=lambda rule: -rule.precedence))
        edges = [rule for rule in self.rules.interactions if rule.second == EOS]
        by_pair: dict[tuple[str, str], list[Interaction]] = {}
        for rule in (*edges, *self.collisions):
            by_pair.setdefault((rule.first, rule.second), []).append(rule)
        at_edge = (rule for line in edges for rule in by_pair[line.first, EOS])
        colliding = [rule for (_, second), rules in by_pair.items() if second != EOS for rule in rules]
        return chain(at_edge, (rule for rule in colliding for _ in range(rule.parameters["repeat"])))

    def ending_order(self) -> list[Termination]:
        """Return the terminations as they are tested. RC_RL tests the avatar's death first, then single counts."""
        if self.rules.dialect is not Dialect.RC_RL:
            return list(self.rules.terminations)
        return sorted(
            self.rules.terminations,
            key=lambda one: (
                2 if one.condition != "SpriteCounter" else one.counted != ("avatar",) or one.parameters["win"]
            ),
        )

    def is_idle(self, sprite: SpriteType) -> bool:
        """Whether a sprite's turn would only count the wait and save its corner."""
        given = sprite.parameters
        if behaviour(sprite) != Behaviour.PLAIN or given["timeToLive"] >= 0:
            return False
        at_rest = given["physicstype"] == "GRID" and not given["speed"] and not given["gravity"]
        if self.rules.dialect is Dialect.RC_RL:  # where whatever has an orientation moves along it
            at_rest = given["orientation"] == NONE and sprite.name not in self._turned
        return bool(given["is_static"] or given["only_active"] or (at_rest and sprite.name not in self._sped_up))

    def is_fixed(self, sprite: SpriteType) -> bool:
        """Whether a type fills its cell, and is never made, moved, changed or killed."""
        fills_cell = sprite.parameters.get("wMult") == sprite.parameters.get("hMult") == 1
        return fills_cell and self.is_idle(sprite) and sprite.name not in self._changeable

    def singletons(self, sprite: SpriteType) -> tuple[str, ...]:
        """Return the types of which any sprite stops this one from being made."""
        lineage = (self.rules.sprites[name] for name in (*sprite.ancestors, sprite.name))
        return next((relative.family for relative in lineage if relative.parameters["singleton"]), ())

    @cached_property
    def _sped_up(self) -> set[str]:
        setters = (rule for rule in self.rules.interactions if _deed(rule) in _SPEED_SETTERS)
        return {name for rule in setters for name in self.rules.family(rule.parameters["stype"])}

    @cached_property
    def _turned(self) -> set[str]:
        turners = (rule for rule in self.rules.interactions if rule.effect in ("flipDirection", "attractGaze"))
        return {name for rule in turners for name in self.rules.family(rule.first)}

    @cached_property
    def _changeable(self) -> set[str]:
        names = {name for rule in self.rules.interactions for name in self._touched_by(rule)}
        for sprite in self.rules.sprites.values():
            names.update(makes(sprite), self.singletons(sprite))
            if behaviour(sprite) == Behaviour.PURSUER and (pursued := target(sprite)):
                names.update(self.rules.family(pursued))
        return names

    def _touched_by(self, rule: Interaction) -> Iterator[str]:
        given = rule.parameters
        named = [given.get(name) for name in ("stypeTo", "estype", "stype_other")]
        if rule.second != EOS and not (_is_inert(rule) and self.rules.dialect is Dialect.RC_RL):
            named.append(rule.first)  # only a sprite that something else moves can reach the edge
        if rule.effect != "shieldFrom":
            named.append(given.get("stype"))
        kills_second = any(given.get(name) for name in ("killSecond", "killResource", "subtract"))
        if rule.second not in (EOS, TIME) and (kills_second or rule.effect in ("killBoth", *_GIVERS)):
            named.append(rule.second)
        for name in filter(None, named):
            yield from self.rules.family(name)


def _is_inert(rule: Interaction) -> bool:
    return rule.effect == "nothing" and not rule.parameters["scoreChange"]


def _deed(rule: Interaction) -> str:
    return str(rule.parameters["ftype"]) if rule.effect == "addTimer" else rule.effect


def _can_act(sprite: SpriteType) -> bool:
    """A type that has children may leave its target, or what it makes, to them."""
    defaults = CLASSES[sprite.sprite_class].defaults if sprite.sprite_class else {}
    return sprite.is_avatar or all(
        sprite.parameters[name] for name, default in defaults.items() if default is Names.SPRITE
    )
