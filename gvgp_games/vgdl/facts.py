"""What a VGDL file says, as facts for the knowledge base, each with its file and line."""

from collections.abc import Iterator, Mapping
from typing import Any

from gvgp_games.vgdl.description import Description, Level, Parameters
from gvgp_games.vgdl.ontology import CLASSES, DIRECTIONS, EVERY_EFFECT, TIMING, Direction
from reasoner.domain import Fact, Rules, Source

_DIRECTION_NAMES = {direction: name for name, direction in DIRECTIONS.items()}


def rules_of(description: Description, levels: Mapping[int, Level], hidden: bool) -> Rules:
    """Return what was read. With the rules hidden, the only facts are the levels' sizes."""
    facts = [] if hidden else [*_sprites(description), *_interactions(description), *_others(description)]
    for number, level in levels.items():
        source = Source("rule", file=str(level.file), line=1)
        facts += _facts("level", f"level {number}", {"width": level.width, "height": level.height}, source)
    counts = {
        "sprites": sum(sprite.line is not None for sprite in description.sprites.values()),
        "interactions": len(description.interactions),
        "terminations": len(description.terminations),
        "mappings": sum(mapping.line is not None for mapping in description.mapping.values()),
        "levels": len(levels),
    }
    files = (description.file, *(level.file for level in levels.values()))
    notes = (*description.notes, *(note for level in levels.values() for note in level.notes))
    return Rules(tuple(map(str, files)), tuple(facts), counts, notes=tuple(map(str, notes)))


def _source(description: Description, line: int | None) -> Source:
    if line is None:
        return Source("implicit", "every VGDL game has this unless it says otherwise")
    return Source("rule", file=str(description.file), line=line)


def _facts(category: str, subject: str, values: Mapping[str, Any], source: Source) -> Iterator[Fact]:
    for predicate, value in values.items():
        if isinstance(value, Direction):
            value = _DIRECTION_NAMES[value]
        for one in value if isinstance(value, tuple) else () if value is None else (value,):
            yield Fact(category, subject, predicate, one, source)


def _unusual(parameters: Parameters, defaults: Parameters) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if value != defaults.get(name)}


def _sprites(description: Description) -> Iterator[Fact]:
    for name, sprite in description.sprites.items():
        defaults = CLASSES[sprite.sprite_class].defaults if sprite.sprite_class else {"singleton": False}
        values = {"name": name, "class": sprite.sprite_class, "parent": sprite.ancestors[-1:]}
        values |= _unusual(sprite.parameters, defaults)
        yield from _facts("sprite", name, values, _source(description, sprite.line))


def _interactions(description: Description) -> Iterator[Fact]:
    for rule in description.interactions:
        values = {"first": rule.first, "second": rule.second, "effect": rule.effect}
        values |= _unusual(rule.parameters, {**EVERY_EFFECT, **TIMING})
        subject = f"{rule.first} {rule.second} {rule.effect} at line {rule.line}"
        yield from _facts("interaction", subject, values, _source(description, rule.line))


def _others(description: Description) -> Iterator[Fact]:
    for ending in description.terminations:
        values = {"condition": ending.condition, "counts": ending.counted}
        values |= {name: ending.parameters[name] for name in ("win", "limit")}
        subject = f"{ending.condition} at line {ending.line}"
        yield from _facts("termination", subject, values, _source(description, ending.line))
    for character, mapping in description.mapping.items():
        yield from _facts("mapping", character, {"makes": mapping.sprites}, _source(description, mapping.line))
