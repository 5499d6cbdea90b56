"""What follows from a game's rules about each sprite type: whether it has a turn, can change, or can meet another."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from gvgp_games.vgdl.description import EOS, TIME, Description, Dialect, Interaction, SpriteType
from gvgp_games.vgdl.ontology import ACTIONS, CLASSES, Behaviour, Names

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


class Analysis:
    """The questions that the tables ask of a description."""

    def __init__(self, rules: Description) -> None:
        self.rules = rules
        self.collisions = [rule for rule in rules.interactions if rule.second not in (EOS, TIME)]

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
        order = [name for name in ("wall", *leaves) if name != "avatar"]
        return [name for name in ("avatar", *dict.fromkeys(reversed(order))) if _can_act(self.rules.sprites[name])]

    def running_order(self) -> Iterator[Interaction]:
        """Return the edge rules and the collision rules as the original engine runs them, repeats included."""
        if self.rules.dialect is Dialect.PY_VGDL:
            return (rule for rule in self.rules.interactions if rule.second != TIME)
        edges = [rule for rule in self.rules.interactions if rule.second == EOS]
        by_pair: dict[tuple[str, str], list[Interaction]] = {}
        for rule in (*edges, *self.collisions):
            by_pair.setdefault((rule.first, rule.second), []).append(rule)
        at_edge = (rule for line in edges for rule in by_pair[line.first, EOS])
        colliding = [rule for (_, second), rules in by_pair.items() if second != EOS for rule in rules]
        return chain(at_edge, (rule for rule in colliding for _ in range(rule.parameters["repeat"])))

    def is_idle(self, sprite: SpriteType) -> bool:
        """Whether a sprite's turn would only count the wait and save its corner."""
        given = sprite.parameters
        if behaviour(sprite) != Behaviour.PLAIN or given["timeToLive"] >= 0:
            return False
        at_rest = given["physicstype"] == "GRID" and not given["speed"] and not given["gravity"]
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
    def _changeable(self) -> set[str]:
        names = {name for rule in self.rules.interactions for name in self._touched_by(rule)}
        for sprite in self.rules.sprites.values():
            names.update(makes(sprite), self.singletons(sprite))
            if behaviour(sprite) == Behaviour.PURSUER and (pursued := target(sprite)):
                names.update(self.rules.family(pursued))
        return names

    def _touched_by(self, rule: Interaction) -> Iterator[str]:
        given = rule.parameters
        named = [rule.first, *(given.get(name) for name in ("stypeTo", "estype", "stype_other"))]
        if rule.effect != "shieldFrom":
            named.append(given.get("stype"))
        kills_second = any(given.get(name) for name in ("killSecond", "killResource", "subtract"))
        if rule.second not in (EOS, TIME) and (kills_second or rule.effect in ("killBoth", *_GIVERS)):
            named.append(rule.second)
        for name in filter(None, named):
            yield from self.rules.family(name)


def _deed(rule: Interaction) -> str:
    return str(rule.parameters["ftype"]) if rule.effect == "addTimer" else rule.effect


def _can_act(sprite: SpriteType) -> bool:
    """A type that has children may leave its target, or what it makes, to them."""
    defaults = CLASSES[sprite.sprite_class].defaults if sprite.sprite_class else {}
    return sprite.is_avatar or all(
        sprite.parameters[name] for name, default in defaults.items() if default is Names.SPRITE
    )
