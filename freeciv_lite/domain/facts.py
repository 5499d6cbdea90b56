"""A ruleset as facts that can be queried."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from freeciv_lite.domain.terms import rule
from freeciv_lite.ruleset.model import NOTHING, Named, Requirement, Ruleset
from reasoner.domain import Fact, Source

_CATEGORIES = {
    "tech": "techs",
    "unit class": "unit_classes",
    "unit": "units",
    "building": "buildings",
    "terrain": "terrains",
    "extra": "extras",
    "government": "governments",
    "specialist": "specialists",
    "effect": "effects",
}
_REFERS_TO = {  # the fields that hold ids, with the ruleset's list that they index
    "reqs": "techs",
    "init_techs": "techs",
    "init_buildings": "buildings",
    "unit_class": "unit_classes",
    "cargo": "unit_classes",
    "targets": "unit_classes",
    "native_to": "unit_classes",
    "obsolete_by": "units",
    "resources": "extras",
    "conflicts": "extras",
    "irrigation_result": "terrains",
    "mining_result": "terrains",
    "transform_result": "terrains",
    "multiplier": "multipliers",
    "government_during_revolution": "governments",
    "default_government": "governments",
}
_LEFT_OUT = {"id", "name", "label", "place", "ancestors", "veteran_levels", "bonuses", "color", "properties", "trade"}


def facts(ruleset: Ruleset) -> Iterator[Fact]:
    """Yield a fact for each value that an object or the game's parameters have, other than zero and false."""
    for category, listed in _CATEGORIES.items():
        for each in getattr(ruleset, listed):
            source = rule(each.place)
            yield from (Fact(category, each.name, key, value, source) for key, value in _pairs(ruleset, each))
    source = Source("rule", file="game.ruleset")
    yield from (Fact("game", ruleset.name, key, value, source) for key, value in _pairs(ruleset, ruleset.parameters))


def _pairs(ruleset: Ruleset, record: Any) -> Iterator[tuple[str, Any]]:
    for field in fields(record):
        if field.name not in _LEFT_OUT:
            yield from _flattened(ruleset, field.name, getattr(record, field.name))


def _flattened(ruleset: Ruleset, key: str, value: Any) -> Iterator[tuple[str, Any]]:
    name = "requires" if key == "reqs" else key
    if isinstance(value, Requirement):
        yield name if value.present else f"{name}_no", value.name
    elif is_dataclass(value):
        yield from ((f"{key}_{part}", each) for part, each in _pairs(ruleset, value))
    elif hasattr(value, "_fields"):
        yield from ((f"{key}_{part}", each) for part, each in value._asdict().items() if each)
    elif isinstance(value, tuple | frozenset):
        for each in value if isinstance(value, tuple) else sorted(value):
            yield from _flattened(ruleset, key, each)
    elif key in _REFERS_TO:
        if value != NOTHING:
            named: Named = getattr(ruleset, _REFERS_TO[key])[value]
            yield name, named.name
    elif value:
        yield name, value
