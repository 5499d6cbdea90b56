"""Terrains, and the extras that lie on them."""

from freeciv_lite.ruleset.model import NOTHING, Extra, Road, Terrain, Yield
from freeciv_lite.ruleset.names import Catalogue, Names
from freeciv_lite.ruleset.sections import Section, SectionFile

MOST = 1000  # of any output or time
BUILT_BY = frozenset({"irrigation", "mine", "road", "base"})
PROPERTIES = ("cold", "dry", "foliage", "frozen", "green", "mountainous", "ocean_depth", "temperate", "tropical", "wet")
PEACEFUL_WITHIN = 3  # moves of a city, for an extra with the flag NoAggressive


def read_terrains(names: Names) -> tuple[Terrain, ...]:
    """Return the terrains."""
    return tuple(_terrain(names, id, section) for id, section in enumerate(names["terrain"].sections))


def _terrain(names: Names, id: int, section: Section) -> Terrain:
    amounts = ("road_time", "base_time", "irrigation_food_incr", "mining_shield_incr")
    irrigation_result, irrigation_time = _work(names["terrain"], id, "irrigation")
    mining_result, mining_time = _work(names["terrain"], id, "mining")
    cultivate_result, cultivate_time = _cultivation(names["terrain"], id)
    red, green, blue = (section.number(f"color.{channel}", 128, 0, 255) for channel in "rgb")
    return Terrain(
        **names["terrain"].identity(id, {key: section.number(key, 0, 0, MOST) for key in amounts}),
        identifier=section.text("identifier"),
        is_ocean=section.choice("class", ("land", "oceanic")) == "oceanic",
        movement_cost=section.number("movement_cost", None, 0, MOST),
        defense_bonus=section.number("defense_bonus", 0, -100, MOST),
        output=_yield(section, "{}"),
        resources=names["extra"].many(section, "resources"),
        road_incr_pct=_yield(section, "road_{}_incr_pct"),
        irrigation_result=irrigation_result,
        irrigation_time=irrigation_time,
        mining_result=mining_result,
        mining_time=mining_time,
        cultivate_result=cultivate_result,
        cultivate_time=cultivate_time,
        native_to=frozenset(names["unitclass"].many(section, "native_to")),
        flags=names.flags(section, "terrainflag"),
        properties={name: section.number(f"property_{name}", 0) for name in PROPERTIES},
        color=(red, green, blue),
    )


def _result(terrains: Catalogue, id: int, key: str) -> int:
    """Return the terrain that a work leaves, where "yes" stands for the same one."""
    section = terrains.sections[id]
    return id if section.word(key, "no") == "yes" else terrains.one(section, key)


def _work(terrains: Catalogue, id: int, work: str) -> tuple[int, int]:
    """Return the result and the time of a work that adds an extra. Before format 3.1 it can change the terrain."""
    section, key = terrains.sections[id], f"{work}_result"
    time = section.number(f"{work}_time", 0, 0, MOST)
    if key not in section:
        return id if time else NOTHING, time
    result = _result(terrains, id, key)
    if result not in (id, NOTHING):
        section.disregard(key)
    return id if result == id else NOTHING, time


def _cultivation(terrains: Catalogue, id: int) -> tuple[int, int]:
    """Return the land that a terrain can be turned into, and the time. Before format 3.1, irrigating does that."""
    section = terrains.sections[id]
    work = "irrigation" if "irrigation_result" in section else "cultivate"
    key, time = f"{work}_result", section.number(f"{work}_time", 0, 0, MOST)
    result = _result(terrains, id, key)
    if result in (id, NOTHING) or not time:
        return NOTHING, 0
    if any(terrains.sections[each].word("class") != "land" for each in (id, result)):
        section.disregard(key)  # a change between land and sea is not simulated
        return NOTHING, 0
    return result, time


def _yield(section: Section, pattern: str) -> Yield:
    return Yield(*(section.number(pattern.format(output), 0, -MOST, MOST) for output in Yield._fields))


def read_extras(names: Names, file: SectionFile) -> tuple[Extra, ...]:
    """Return the extras, each joined with its section as a resource, road or base."""
    extras = names["extra"]
    resources, roads, bases = (_by_extra(extras, file.starting(kind)) for kind in ("resource_", "road_", "base_"))
    conflicts = [set(extras.many(section, "conflicts")) for section in extras.sections]
    for id, others in enumerate(conflicts):
        for other in others - {id}:
            conflicts[other].add(id)
    flags = [
        names.flags(section, "extraflag").union(*(part[id].words("flags") for part in (roads, bases) if id in part))
        for id, section in enumerate(extras.sections)
    ]
    rivers = frozenset(id for id in roads if "preventsotherroads" in flags[id])
    result = []
    for id, section in enumerate(extras.sections):
        roles = {"resource": resources, "road": roads, "base": bases}
        causes = section.words("causes") | {role for role, found in roles.items() if id in found}
        result.append(
            Extra(
                **extras.identity(id),
                causes=causes,
                reqs=names.requirements(section),
                buildable=section.flag("buildable", not causes.isdisjoint(BUILT_BY)),
                build_time=section.number("build_time", 0, 0, MOST),
                build_time_factor=section.number("build_time_factor", 1, 0, MOST),
                defense_bonus=section.number("defense_bonus", 0, -100, MOST),
                native_to=frozenset(names["unitclass"].many(section, "native_to")),
                conflicts=frozenset(conflicts[id]),
                bridged_over=rivers
                if "requiresbridge" in flags[id]
                else frozenset(extras.many(section, "bridged_over")),
                peaceful_within=section.number(
                    "no_aggr_near_city", PEACEFUL_WITHIN if "noaggressive" in flags[id] else -1
                ),
                flags=flags[id],
                identifier=resources[id].text("identifier", "") if id in resources else "",
                resource=_yield(resources[id], "{}") if id in resources else None,
                road=_road(roads[id]) if id in roads else None,
                base=id in bases,
            )
        )
    return tuple(result)


def extra_sections(file: SectionFile) -> list[Section]:
    """Return the sections that define extras. In format 2.6 a resource is not an extra yet, and has its own name."""
    return file.starting("extra_") + [section for section in file.starting("resource_") if "extra" not in section]


def _by_extra(extras: Catalogue, sections: list[Section]) -> dict[int, Section]:
    """Return the sections by the extra that each describes."""
    found = {}
    for section in sections:
        key = next((key for key in ("extra", "rule_name", "name") if key in section), "extra")
        found[extras.find(section.text(key), section, key)] = section
    return found


def _road(section: Section) -> Road:
    if (mode := section.word("move_mode", "fastalways")) not in ("fastalways", "cardinal"):
        section.disregard("move_mode")
    return Road(
        move_cost=section.number("move_cost", None, -1, MOST),
        cardinal_only=mode != "fastalways",
        incr_const=_yield(section, "{}_incr_const"),
        incr=_yield(section, "{}_incr"),
        bonus_pct=_yield(section, "{}_bonus"),
    )
