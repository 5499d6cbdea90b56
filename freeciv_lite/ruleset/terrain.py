"""Terrains, and the extras that lie on them."""

from freeciv_lite.ruleset.model import NOTHING, Base, Extra, Road, Terrain, Yield
from freeciv_lite.ruleset.names import Catalogue, Names
from freeciv_lite.ruleset.sections import Section, SectionFile

MOST = 1000  # of any output or time
BUILT_BY = frozenset({"irrigation", "mine", "road", "base"})


def read_terrains(names: Names) -> tuple[Terrain, ...]:
    """Return the terrains."""
    return tuple(_terrain(names, id, section) for id, section in enumerate(names["terrain"].sections))


def _terrain(names: Names, id: int, section: Section) -> Terrain:
    amounts = ("road_time", "base_time", "irrigation_food_incr", "mining_shield_incr", "transform_time")
    irrigation_result, irrigation_time = _work(names["terrain"], id, "irrigation", "cultivate")
    mining_result, mining_time = _work(names["terrain"], id, "mining", "plant")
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
        transform_result=_result(names["terrain"], id, "transform_result"),
        native_to=frozenset(names["unitclass"].many(section, "native_to")),
        flags=names.flags(section, "terrainflag"),
        properties={key[9:]: section.number(key) for key in section.entries if key.startswith("property_")},
        color=(red, green, blue),
    )


def _result(terrains: Catalogue, id: int, key: str) -> int:
    section = terrains.sections[id]
    return id if section.word(key, "no") == "yes" else terrains.one(section, key)


def _work(terrains: Catalogue, id: int, work: str, change: str) -> tuple[int, int]:
    """Return the result and the time of a work. From format 3.1 on, changing the terrain is a work of its own."""
    section = terrains.sections[id]
    time = section.number(f"{work}_time", 0, 0, MOST)
    if f"{work}_result" in section:
        return _result(terrains, id, f"{work}_result"), time
    if time:
        return id, time
    time = section.number(f"{change}_time", 0, 0, MOST)
    return _result(terrains, id, f"{change}_result") if time else NOTHING, time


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
    result = []
    for id, section in enumerate(extras.sections):
        roles = {"resource": resources, "road": roads, "base": bases}
        causes = section.words("causes") | {role for role, found in roles.items() if id in found}
        result.append(
            Extra(
                **extras.identity(id),
                category=section.word("category", "resource"),
                causes=causes,
                rmcauses=section.words("rmcauses"),
                reqs=names.requirements(section),
                buildable=section.flag("buildable", not causes.isdisjoint(BUILT_BY)),
                generated=section.flag("generated", True),
                build_time=section.number("build_time", 0, 0, MOST),
                build_time_factor=section.number("build_time_factor", 1, 0, MOST),
                defense_bonus=section.number("defense_bonus", 0, -100, MOST),
                native_to=frozenset(names["unitclass"].many(section, "native_to")),
                conflicts=frozenset(conflicts[id]),
                flags=names.flags(section, "extraflag"),
                identifier=resources[id].text("identifier", "") if id in resources else "",
                resource=_yield(resources[id], "{}") if id in resources else None,
                road=_road(names, roads[id]) if id in roads else None,
                base=_base(bases[id]) if id in bases else None,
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


def _road(names: Names, section: Section) -> Road:
    return Road(
        move_cost=section.number("move_cost", None, -1, MOST),
        move_mode=section.word("move_mode", "fastalways"),
        incr_const=_yield(section, "{}_incr_const"),
        incr=_yield(section, "{}_incr"),
        bonus_pct=_yield(section, "{}_bonus"),
        first_reqs=names.requirements(section, "first_reqs"),
        flags=section.words("flags"),
    )


def _base(section: Section) -> Base:
    return Base(section.number("border_sq", -1), section.number("vision_main_sq", -1), section.words("flags"))
