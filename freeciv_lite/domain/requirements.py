"""A ruleset's requirements as the reasoner's conditions."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from freeciv_lite.domain.terms import City, Flag, Player, Unit, Vocabulary, rule
from freeciv_lite.ruleset.model import NOTHING, Requirement, Ruleset, Terrain, UnitType
from reasoner.domain import Condition, Term

OF_UNIT: dict[str, Callable[[Ruleset, UnitType, Requirement], bool]] = {
    "unittype": lambda rules, unit, wanted: unit.id == wanted.value,
    "unitclass": lambda rules, unit, wanted: unit.unit_class == wanted.value,
    "unitflag": lambda rules, unit, wanted: wanted.name in unit.flags,
    "unitclassflag": lambda rules, unit, wanted: wanted.name in rules.unit_classes[unit.unit_class].flags,
}
_OF_TERRAIN: dict[str, Callable[[Terrain, Requirement], Any]] = {
    "terrain": lambda terrain, wanted: terrain.id == wanted.value,
    "terrainclass": lambda terrain, wanted: terrain.is_ocean == (wanted.name == "oceanic"),
    "terrainflag": lambda terrain, wanted: wanted.name in terrain.flags,
    "terrainalter": lambda terrain, wanted: {
        "canirrigate": terrain.irrigation_result == terrain.id,
        "canmine": terrain.mining_result == terrain.id,
    }.get(wanted.name, terrain.road_time > 0),
}
_AT_LEAST = {"minsize": City.SIZE, "mintechs": Player.TECHS, "minculture": Player.CULTURE, "minveteran": Unit.RANK}
# No term shows these, yet they hold at some times or places in any game; unlike a nation, say, or an AI's level.
_SOMETIMES = {"minyear", "age", "mincalfrag", "maxunitsontile", "minmovefrags", "minhitpoints", "unitstate", "diplrel"}
_SOMETIMES |= {"buildinggenus", "terrain", "terrainclass", "terrainflag", "extra", "extraflag", "roadflag", "activity"}


class Case(NamedTuple):
    """What is already settled when requirements are read."""

    output: int = NOTHING
    specialist: int = NOTHING
    unit: UnitType | None = None


def units_meeting(ruleset: Ruleset, requirements: Iterable[Requirement]) -> list[UnitType]:
    """Return the unit types that none of the requirements rules out."""
    tests = [wanted for wanted in requirements if wanted.kind in OF_UNIT]
    return [unit for unit in ruleset.units if all(OF_UNIT[t.kind](ruleset, unit, t) == t.present for t in tests)]


def preconditions(words: Vocabulary, requirements: Iterable[Requirement]) -> tuple[Condition, ...]:
    """Return those requirements that the vocabulary can state. The engine checks the others."""
    return tuple(stated for wanted in requirements if (stated := _condition(words, wanted)))


def conditions(words: Vocabulary, requirements: Iterable[Requirement], case: Case) -> tuple[Condition, ...] | None:
    """Return where an effect applies in a case, or None if nowhere. What no term can show is left to the engine."""
    found = []
    for wanted in requirements:
        if stated := _condition(words, wanted, as_condition=True):
            found.append(stated)
        elif wanted.kind not in _SOMETIMES and _settled(words.ruleset, wanted, case) != wanted.present:
            return None
    return tuple(found)


def _settled(ruleset: Ruleset, wanted: Requirement, case: Case) -> bool:
    if wanted.kind in OF_UNIT and case.unit:
        return OF_UNIT[wanted.kind](ruleset, case.unit, wanted)
    return {"outputtype": case.output, "specialist": case.specialist}.get(wanted.kind) == wanted.value


def _condition(words: Vocabulary, wanted: Requirement, as_condition: bool = False) -> Condition | None:
    terms = tuple(term for term in _terms(words, wanted) if term)
    least, source = wanted.value if wanted.kind in _AT_LEAST else 1, rule(wanted.place)
    passive = wanted.kind == "gov" and as_condition  # that a bonus needs Despotism is no reason to want Despotism
    return Condition(terms, float(least), not wanted.present, source, passive=passive) if terms else None


def _terms(words: Vocabulary, wanted: Requirement) -> list[Term | None]:
    """Return the terms of which one must hold."""
    ruleset, here = words.ruleset, wanted.range in ("local", "tile")

    def has(building: int) -> Term | None:
        anywhere = wanted.range != "city" and building in words.has_wonder
        return (words.has_wonder if anywhere else words.has).get(building)

    match wanted.kind:
        case "tech" if wanted.value != NOTHING:
            return [words.knows[wanted.value]]
        case "gov":
            return [words.governed[wanted.value]]
        case "building" if not here:
            return [has(wanted.value)]
        case "buildingflag" if not here:
            return [has(building.id) for building in ruleset.buildings if wanted.name in building.flags]
        case "techflag":
            return [words.knows[tech.id] for tech in ruleset.techs if wanted.name in tech.flags]
        case kind if kind in _AT_LEAST:
            return [_AT_LEAST[kind]]
        case "extraflag" if here:
            return [words.has_extra.get(extra.id) for extra in ruleset.extras if wanted.name in extra.flags]
        case "extra" if here:
            return [words.has_extra.get(wanted.value)]
        case "citytile" if here and wanted.name == "center":
            return [Flag.CENTRE]
        case kind if here and kind in _OF_TERRAIN:
            return [words.terrain[t.id] for t in ruleset.terrains if _OF_TERRAIN[kind](t, wanted)]
    return []
