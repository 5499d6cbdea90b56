"""The lines of a ruleset behind what an action needs, and behind what nobody can ever have."""

from collections.abc import Iterator

from msgspec.structs import replace

from freeciv_lite.domain.requirements import units_meeting
from freeciv_lite.domain.terms import CITY, PLAYER, UNIT, City, Player, Vocabulary, rule
from freeciv_lite.ruleset.model import NOTHING, Building, Government, Requirements, Ruleset, Terrain, UnitType
from reasoner.domain import Condition, Influence, Source, Term

ENABLERS = {  # by the verb of a unit's action: its name in the action enablers
    "found city": "found city",
    "join city": "join city",
    "trade": "establish trade route",
    "help build": "help wonder",
    "attack": "attack",
    "conquer": "conquer city",
    "upgrade": "upgrade unit",
}


def tech_needs(ruleset: Ruleset) -> dict[tuple[str, str], Source]:
    """Return the line on which a tech names a prerequisite, by the tech's name and the other's in lower case."""
    return {
        (fact.subject, str(fact.value).lower()): replace(fact.source, text=f"{fact.subject} needs {fact.value}")
        for fact in ruleset.facts
        if fact.category == "tech" and fact.predicate in ("req1", "req2", "root_req")
    }


def allowed(ruleset: Ruleset, verb: str) -> tuple[list[UnitType], Source | None]:
    """Return the unit types that the action enablers admit, with the line of the first enabler."""
    enablers = [enabler for enabler in ruleset.enablers if enabler.action == ENABLERS[verb]]
    able = {unit.id for enabler in enablers for unit in units_meeting(ruleset, enabler.actor_reqs)}
    source = rule(enablers[0].place, f"the action enabler for {ENABLERS[verb].title()}") if enablers else None
    return [unit for unit in ruleset.units if unit.id in able], source


def ships(ruleset: Ruleset) -> list[UnitType]:
    """Return the unit types that can be built and that keep to the water."""
    afloat = {kind for terrain in ruleset.terrains if terrain.is_ocean for kind in terrain.native_to}
    ashore = {kind for terrain in ruleset.terrains if not terrain.is_ocean for kind in terrain.native_to}
    return [unit for unit in ruleset.units if unit.buildable and unit.unit_class in afloat - ashore]


def cultivable(ruleset: Ruleset) -> list[Terrain]:
    """Return the terrains that workers can turn into others."""
    is_allowed = any(effect.type == "irrig_tf_possible" and effect.value > 0 for effect in ruleset.effects)
    return [terrain for terrain in ruleset.terrains if terrain.cultivate_result != NOTHING and is_allowed]


def enabling(words: Vocabulary) -> Iterator[Influence]:
    """Yield, each with its line, what things cost and the flags by which a unit can do an action."""
    ruleset = words.ruleset
    for unit in ruleset.units:
        build = Term(CITY, "build", words.unit_is[unit.id].argument)
        for stock, key in ((City.SHIELD_STOCK, "build_cost"), (City.SIZE, "pop_cost")):
            if cost := getattr(unit, key):
                yield Influence("enables", stock, build, 1, rule(unit.place_of(key), f"{key} {cost}"))
    for building in (each for each in ruleset.buildings if "gold" not in each.flags):
        source = rule(building.place_of("build_cost"), f"build_cost {building.build_cost}")
        yield Influence("enables", City.SHIELD_STOCK, Term(CITY, "build", building.name), 1, source)
    for tech in ruleset.techs:
        place = tech.places.get("cost", ruleset.parameters.place_of("base_tech_cost"))
        source = rule(place, f"{tech.name} costs {tech.cost:.0f}, before any factor")
        yield Influence("enables", Player.BULBS, Term(PLAYER, "research", tech.name), 1, source)
    for enabler in ruleset.enablers:
        for verb in (verb for verb, name in ENABLERS.items() if name == enabler.action):
            yield from _flagged(words, enabler.actor_reqs, Term(UNIT, verb))
    for id in words.allows:
        yield from _flagged(words, ruleset.extras[id].reqs, Term(UNIT, "make", ruleset.extras[id].name))


def _flagged(words: Vocabulary, requirements: Requirements, action: Term) -> Iterator[Influence]:
    flags = [wanted.name for wanted in requirements if wanted.kind == "unitflag" and wanted.present]
    for unit in units_meeting(words.ruleset, requirements) if flags else ():
        source = rule(unit.place_of("flags"), f"flag {', '.join(flag.title() for flag in flags)}")
        yield Influence("enables", words.unit_is[unit.id], action, 1, source)


def never(words: Vocabulary) -> Iterator[Condition]:
    """Yield the techs, units, buildings and governments that the rules let nobody research, build or adopt."""
    ruleset, lines = words.ruleset, tech_needs(words.ruleset)
    for tech in (tech for tech in ruleset.techs if not tech.researchable):
        names = [each.name for each in (tech, *(ruleset.techs[id] for id in sorted(tech.ancestors)))]
        blocks = (lines.get((name, word)) for name in names for word in ("never", name.lower()))
        yield Condition((words.knows[tech.id],), source=next(filter(None, blocks), rule(tech.place)))
    for unit in (unit for unit in ruleset.units if not unit.buildable):
        flags = sorted(unit.flags & {"nobuild", "barbarianonly"})
        source = rule(unit.place_of("flags"), f"flag {flags[0]}") if flags else rule(unit.place_of("tech_req"), "Never")
        yield Condition((words.unit_is[unit.id],), source=source)
    for building in ruleset.buildings:
        yield from _needing_never(building, words.has.get(building.id), words.has_wonder.get(building.id))
    for government in ruleset.governments:
        yield from _needing_never(government, words.governed[government.id])


def _needing_never(thing: Building | Government, *terms: Term | None) -> Iterator[Condition]:
    for wanted in thing.reqs:
        if (wanted.kind, wanted.value, wanted.name.lower(), wanted.present) == ("tech", NOTHING, "never", True):
            yield Condition(tuple(filter(None, terms)), source=rule(wanted.place, f"{thing.name} needs Never"))
