"""Everyday words for a VGDL game: a fixed list, and words made from its sprites' names, pictures and categories."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gvgp_games.vgdl.description import Description
from reasoner.arcade.vocabulary import TOUCHES, SpriteTypes
from reasoner.domain import Synonym, Term
from reasoner.instruction.word_lists import read_synonyms
from reasoner.instruction.words import stem
from reasoner.search.category import Category

_GROUPS = {
    Category.CHARACTER: ("enemies", "monsters", "creatures", "foes", "baddies", "bad guys"),
    Category.RESOURCE: ("items", "resources", "collectibles", "pickups"),
}
_ARROWS = Synonym("arrows", ("UP", "LEFT", "DOWN", "RIGHT"))
_NOUNS = ("pill", "pellet", "shot", "tile", "block", "brick", "sprite", "thing")  # that may follow a name
_ALIKE = {"quick": ("fast",), "swift": ("fast", "quick"), "large": ("big",), "small": ("little", "tiny")}
_SHOOTERS = ("Bomber", "RandomBomber", "BomberRandomMissile")
_STEERING = {"rotate left": "press LEFT", "rotate right": "press RIGHT"}
_THRUST = dict.fromkeys(("thrust", "use thrust", "use thruster", "use engine", "accelerate", "use fuel"), "press UP")
_KEYS = {  # by the avatar's class: what its keys are called
    "PlatformerAvatar": {"jump": "press USE"},
    "WizardAvatar": {"jump": "press USE", "cast spell": "press UP", "use spell": "press UP"},
    "BirdAvatar": {"flap": "press USE", "jump": "press USE"},
    "LanderAvatar": _STEERING | _THRUST | {"save fuel": "press UP less", "landing pad": "pad", "land": "win"},
    "SpaceshipAvatar": _STEERING | _THRUST,
    "CarAvatar": _STEERING | {"reverse": "press DOWN"},
}


def synonyms(description: Description, types: SpriteTypes, propositions: Sequence[Term]) -> tuple[Synonym, ...]:
    fixed, sprites = read_synonyms(Path(__file__).with_name("everyday.words")), description.sprites.values()
    pictures = {sprite.name: str(sprite.parameters.get("img", "")) for sprite in sprites}
    keys = {said: key for sprite in sprites for said, key in _KEYS.get(sprite.sprite_class or "", {}).items()}
    controls = (Synonym(said, (meaning,)) for said, meaning in keys.items())
    return (
        *fixed,
        _ARROWS,
        *_names(types, pictures),
        *_phrases(types, propositions),
        *controls,
        *_projectiles(description, types),
    )


def _projectiles(description: Description, types: SpriteTypes) -> Iterator[Synonym]:
    """Yield the word for what others fire, if they fire anything."""
    shooters = (sprite for sprite in description.sprites.values() if sprite.sprite_class in _SHOOTERS)
    made = dict.fromkeys(str(name) for sprite in shooters for name in sprite.parameters.get("stype") or ())
    if fired := tuple(name for name in made if name in types.categories):
        yield Synonym("projectiles", fired)


def _names(types: SpriteTypes, pictures: Mapping[str, str]) -> Iterator[Synonym]:
    """Yield other names for kinds: "bat" for one that is drawn as a bat, "blue" for "alienBlue", and "monsters"."""
    things = {name: category for name, category in types.categories.items() if category != Category.AVATAR}
    named: dict[str, list[str]] = {}
    for name in things:
        parts = re.findall(r"[A-Z]?[a-z]{3,}", name)
        drawn = re.findall(r"^[a-z]{3,}(?=\d|$)", pictures.get(name, "").rpartition("/")[2])
        for word in dict.fromkeys(part.casefold() for part in (*parts, *drawn)):
            named.setdefault(word, []).append(name)
    for category, sayings in _GROUPS.items():
        members = [name for name in things if things[name] == category]
        named = {word: names for word, names in named.items() if stem(word) not in map(stem, sayings) or not members}
        named |= dict.fromkeys(sayings if members else (), members)
    if len(exits := [name for name in things if things[name] == Category.PORTAL]) == 1:
        named |= dict.fromkeys(("exit", "goal", "door", "exit door", "finish line"), exits)
    taken = {stem(name) for name in (*types.categories, *types.families)}
    for word, names in named.items():
        family = next((name for name, kinds in types.families.items() if {*kinds} == {*names} and names[1:]), None)
        if stem(word) not in taken:
            yield Synonym(word, (f"the {family or names[0]}",) if family or not names[1:] else tuple(names))


def _phrases(types: SpriteTypes, propositions: Sequence[Term]) -> Iterator[Synonym]:
    """Yield "swing sword", "falling rock", "gate B" for "gateB", "red ghost" and "crate into pit"."""
    categories = types.categories
    for name, category in categories.items():
        if category == Category.FROM_AVATAR:
            yield from (Synonym(f"{verb} {name}", ("press USE",)) for verb in ("use", "swing", "fire", "throw"))
            yield from (Synonym(f"{word} {name}", ("",)) for word in ("with", "using"))
            yield Synonym(f"use {name} on", ("kill",))
            yield from (Synonym(f"{verb} {{1}} {name}", ("press USE {1}",)) for verb in ("use", "fire", "shoot"))
            yield Synonym(f"waste {name}", ("press USE so much",))
            yield Synonym(f"save {name}", ("press USE less",))
            yield from (Synonym(said, ("never press USE",)) for said in (f"no {name}", f"put {name} away"))
            yield Synonym(f"{name} use", ("pressing USE",))
            yield from (Synonym(f"without {verb}{name}", ("without pressing USE",)) for verb in ("", "using "))
        elif category != Category.AVATAR:
            yield from (Synonym(f"{word} {name}", (f"the {name}",)) for word in ("falling", "moving"))
            yield from (Synonym(f"{name} {noun}", (f"the {name}",)) for noun in _NOUNS if noun not in categories)
        if (spaced := re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name)) != name:
            yield Synonym(spaced.casefold(), (f"the {name}",))
    for family in types.families:
        inner = (
            name
            for name in (*categories, *types.families)
            if {*types.kinds(name)} < {*types.kinds(family)} and not types.is_avatar(name)
        )
        for name in inner:
            parts = [part.casefold() for part in re.findall(r"[A-Z]?[a-z]+", name)]
            for adjective in parts[1:] if parts[0] == family.casefold() or parts[1:] else parts:
                words = (adjective, *_ALIKE.get(adjective, ()))
                yield from (
                    Synonym(f"{word} {noun}", (f"the {name}",))
                    for word in words
                    for noun in (family, parts[0], "one")
                    if noun != word
                )
    for term in propositions:
        if term.predicate == TOUCHES and categories.get(term.entity) == Category.MOVABLE:
            for word in ("into", "onto", "to", "in", "on"):
                yield Synonym(f"{term.entity} {word} {term.argument}", (str(term),))
        elif term.predicate == TOUCHES and not types.is_avatar(term.entity):
            yield from (Synonym(f"{term.entity} {verb} {term.argument}", (str(term),)) for verb in ("hit", "reach"))
