"""Unit classes and unit types."""

from graphlib import CycleError, TopologicalSorter

from freeciv_lite.ruleset.model import NOTHING, CombatBonus, Requirement, UnitClass, UnitType, Upkeep, VeteranLevel
from freeciv_lite.ruleset.names import Names
from freeciv_lite.ruleset.sections import Section, plain
from freeciv_lite.ruleset.vocabulary import BONUS_KINDS
from kb.errors import InputError

MOST = 10_000  # of any strength or cost
BUILD_REQS = (("tech_req", "tech", "player"), ("gov_req", "gov", "player"), ("impr_req", "building", "city"))


def read_unit_classes(names: Names) -> tuple[UnitClass, ...]:
    """Return the unit classes."""
    return tuple(
        UnitClass(
            **names["unitclass"].identity(id),
            min_speed=section.number("min_speed", 1, 0, MOST),
            hp_loss_pct=section.number("hp_loss_pct", 0, 0, 100),
            non_native_def_pct=section.number("non_native_def_pct", 100, 0, MOST),
            hut_behavior=section.word("hut_behavior", "normal"),
            flags=names.flags(section, "unitclassflag"),
        )
        for id, section in enumerate(names["unitclass"].sections)
    )


def read_units(names: Names, veteran_system: Section) -> tuple[UnitType, ...]:
    """Return the unit types."""
    levels = _veteran_levels(veteran_system) or (VeteranLevel("green", 100, 0, 0),)
    units = tuple(_unit(names, id, section, levels) for id, section in enumerate(names["unittype"].sections))
    try:
        TopologicalSorter({unit.id: [unit.obsolete_by] for unit in units}).prepare()
    except CycleError as error:
        cycle = [units[id] for id in error.args[1][::-1]]
        cause = "unit cycle: " + " is made obsolete by ".join(unit.name for unit in cycle)
        raise InputError(cause, *cycle[0].place_of("obsolete_by")) from None
    return units


def _unit(names: Names, id: int, section: Section, levels: tuple[VeteranLevel, ...]) -> UnitType:
    classes, flags = names["unitclass"], names.flags(section, "unitflag")
    never = section.word("tech_req", "") == "never"
    needed = {key: section.number(key, None, 0, MOST) for key in ("build_cost", "attack", "defense", "move_rate")}
    optional = {key: section.number(key, 0, 0, MOST) for key in ("pop_cost", "transport_cap", "fuel", "bombard_rate")}
    return UnitType(
        **names["unittype"].identity(id, needed, optional),
        unit_class=classes.find(section.text("class"), section, "class"),
        reqs=() if never else _build_requirements(names, section),
        buildable=not never and flags.isdisjoint({"nobuild", "barbarianonly"}),
        obsolete_by=names["unittype"].one(section, "obsolete_by"),
        hitpoints=section.number("hitpoints", None, 1, MOST),
        firepower=section.number("firepower", 1, 0, MOST),
        vision_radius_sq=section.number("vision_radius_sq", 2, 0, MOST),
        cargo=frozenset(classes.many(section, "cargo")),
        targets=frozenset(classes.many(section, "targets")),
        city_size=section.number("city_size", 1, 1, 255),
        upkeep=Upkeep(*(section.number(f"uk_{output}", 0, 0, MOST) for output in Upkeep._fields)),
        flags=flags,
        roles=section.words("roles"),
        bonuses=tuple(_bonus(names, row) for row in section.rows("bonuses")),
        veteran_levels=_veteran_levels(section) or levels,
    )


def _bonus(names: Names, row: Section) -> CombatBonus:
    kind = row.choice("type", BONUS_KINDS).replace("firepower1", "lowfirepower")
    return CombatBonus(row.choice("flag", names.words["unitflag"]), kind, row.number("value"))


def _build_requirements(names: Names, section: Section) -> tuple[Requirement, ...]:
    """Return what building a unit needs: three keys up to format 3.1, a table from 3.2 on."""
    keyed = (
        Requirement(kind, names[kind].names[id], id, reach, True, False, section.place_of(key))
        for key, kind, reach in BUILD_REQS
        if (id := names[kind].one(section, key)) != NOTHING
    )
    return (*keyed, *names.requirements(section))


def _veteran_levels(section: Section) -> tuple[VeteranLevel, ...]:
    titles = section.texts("veteran_names")
    chance = "veteran_base_raise_chance" if "veteran_base_raise_chance" in section else "veteran_raise_chance"
    columns = []
    for key in ("veteran_power_fact", "veteran_move_bonus", chance):
        column = section.numbers(key)
        if len(column) != len(titles):
            raise section.error(key, f"{key} has {len(column)} values for {len(titles)} veteran_names")
        columns.append(column)
    return tuple(VeteranLevel(plain(title), *numbers) for title, *numbers in zip(titles, *columns, strict=True))
