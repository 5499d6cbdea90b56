"""Building a ruleset from its facts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from freeciv_lite.ruleset.facts import THINGS, sections_of
from freeciv_lite.ruleset.formats import format_of, with_implicit_rules
from freeciv_lite.ruleset.model import (
    ActionEnabler,
    Building,
    Effect,
    Government,
    Multiplier,
    Ruleset,
    Specialist,
    Unread,
)
from freeciv_lite.ruleset.names import Names, action_named
from freeciv_lite.ruleset.parameters import read_parameters
from freeciv_lite.ruleset.reading import NEEDED_FILES, file_names, read_ruleset
from freeciv_lite.ruleset.sections import Section, SectionFile, plain
from freeciv_lite.ruleset.techs import read_techs
from freeciv_lite.ruleset.terrain import extra_sections, read_extras, read_terrains
from freeciv_lite.ruleset.units import read_unit_classes, read_units
from freeciv_lite.ruleset.vocabulary import EFFECT_TYPES, WORDS
from kb.errors import InputError
from reasoner.domain import Fact

USER_FLAGS = {
    "unitflag": ("units", "flags"),
    "unitclassflag": ("units", "class_flags"),
    "terrainflag": ("terrain", "flags"),
    "extraflag": ("terrain", "extra_flags"),
    "techflag": ("techs", "flags"),
    "buildingflag": ("buildings", "building_flags"),
}
MOST = 1_000_000  # of any cost or effect


def load_ruleset(folder: Path) -> Ruleset:
    """Read a ruleset in one of Freeciv's formats from 2.6 to 3.2, or raise `InputError` with the place and cause."""
    return build_ruleset(*read_ruleset(folder))


def build_ruleset(facts: Sequence[Fact], paths: Sequence[Path] = ()) -> Ruleset:
    """Return the ruleset that some facts describe. The paths that they were read from only serve to name places."""
    folder, by_name = paths[0].parent if paths else Path(), {name: path for path, name in file_names(paths).items()}
    path_of = cache(lambda name: by_name.get(name) or folder / name)
    files = {stem: SectionFile(path_of(f"{stem}.ruleset")) for stem in NEEDED_FILES} | sections_of(facts, path_of)
    name = folder.resolve().name if paths else "ruleset"
    game = files["game"]
    version = format_of(game["datafile"])
    names, settings = _names(files, version), _settings(game["settings"])
    parameters = read_parameters(names, files)
    ruleset = Ruleset(
        facts=tuple(facts),
        name=name,
        title=plain(game["about"].text("name", name)),
        folder=folder,
        format=version,
        files=tuple(paths),
        techs=read_techs(names, parameters),
        unit_classes=read_unit_classes(names),
        units=read_units(names, files["units"]["veteran_system"]),
        buildings=_buildings(names),
        terrains=read_terrains(names),
        extras=read_extras(names, files["terrain"]),
        governments=tuple(Government(**fields) for fields in _with_requirements(names, "gov")),
        specialists=tuple(Specialist(**fields) for fields in _with_requirements(names, "specialist")),
        multipliers=_multipliers(names),
        effects=tuple(_effect(names, section) for section in files["effects"].starting("effect_")),
        enablers=_enablers(names, files.get("actions", game)),
        parameters=parameters,
        settings={name: row.value("value") for name, row in settings.items()},
        setting_places={name: row.place for name, row in settings.items()},
        unread=(),
        slips=(),
    )
    capabilities = files["effects"]["datafile"].word("options", "")
    slips = tuple(dict.fromkeys(slip for file in files.values() for slip in file.slips))
    ruleset = replace(ruleset, unread=tuple(_unread(files)), slips=slips)
    return with_implicit_rules(ruleset, game["datafile"].place_of("options"), capabilities)


def _settings(section: Section) -> dict[str, Section]:
    """Return the rows that give the server's settings, by name."""
    rows = {}
    for row in section.rows("set"):
        if "name" in row and "value" in row:
            rows[str(row.value("name")).strip().lower()] = row
        else:
            written = row.value("name") if "name" in row else ""
            row.slip("name", f'the setting "{written}" has no value', "as on the server, the row is passed over")
    return rows


def _unread(files: dict[str, SectionFile]) -> Iterator[Unread]:
    """Yield whatever no part of the loader has asked for."""
    for stem, file in files.items():
        kinds = [(tuple(prefixes), kind) for kind, (home, *prefixes) in THINGS.items() if home == stem]
        for heading, section in file.sections.items():
            name = next((kind for prefixes, kind in kinds if heading.startswith(prefixes)), section.name)
            if not section.used and (section.entries or section.requirements):
                yield Unread(section.name, "", section.place)
                continue
            for key in (*section.entries, *section.requirements):
                if key not in section.used:
                    yield Unread(name, re.sub(r"\d+\.", ".", key) if "." in key else key, section.place_of(key))


def _names(files: dict[str, SectionFile], version: str) -> Names:
    """Collect the names of all objects, so that rules can refer to them in any order."""
    sections = {"extra": extra_sections(files["terrain"]), "multiplier": files["governments"].starting("multiplier_")}
    for kind, file, prefix in (
        ("tech", "techs", "advance_"),
        ("unitclass", "units", "unitclass_"),
        ("unittype", "units", "unit_"),
        ("building", "buildings", "building_"),
        ("terrain", "terrain", "terrain_"),
        ("gov", "governments", "government_"),
        ("specialist", "cities", "specialist_"),
    ):
        sections[kind] = files[file].starting(prefix)
        if not sections[kind]:
            raise InputError(f"there is no [{prefix}...] section", files[file].path, 1)
    flags = {
        kind: [plain(row.text("name")).lower() for row in files[file]["control"].rows(key)]
        for kind, (file, key) in USER_FLAGS.items()
    }
    return Names(sections, flags, version)


def _with_requirements(names: Names, kind: str) -> list[dict]:
    """Return the identity and the requirements of each object of a kind."""
    catalogue = names[kind]
    return [catalogue.identity(id) | {"reqs": names.requirements(s)} for id, s in enumerate(catalogue.sections)]


def _buildings(names: Names) -> tuple[Building, ...]:
    buildings = []
    for fields, section in zip(_with_requirements(names, "building"), names["building"].sections, strict=True):
        genus = section.choice("genus", WORDS["buildinggenus"])
        buildings.append(
            Building(
                **fields,
                genus="special" if genus == "convert" else genus,
                obsolete_by=names.requirements(section, "obsolete_by"),
                build_cost=section.number("build_cost", None, 0, MOST),
                upkeep=section.number("upkeep", 0, 0, MOST),
                flags=names.flags(section, "buildingflag"),
            )
        )
    return tuple(buildings)


def _multipliers(names: Names) -> tuple[Multiplier, ...]:
    return tuple(
        Multiplier(
            **names["multiplier"].identity(id),
            default=section.number("default"),
            offset=section.number("offset", 0),
            factor=section.number("factor", 100),
        )
        for id, section in enumerate(names["multiplier"].sections)
    )


def _effect(names: Names, section: Section) -> Effect:
    is_old = names.format == "2.6"
    return Effect(
        name=section.name[1:-1],
        type=section.choice("name" if is_old and "type" not in section else "type", EFFECT_TYPES),
        value=section.number("value", 1, -MOST, MOST),
        reqs=names.requirements(section) + (names.negated(section, "nreqs") if is_old else ()),
        multiplier=names["multiplier"].one(section, "multiplier"),
        place=section.place,
    )


def _enablers(names: Names, file: SectionFile) -> tuple[ActionEnabler, ...]:
    return tuple(
        ActionEnabler(
            *action_named(section, "action"),
            names.requirements(section, "actor_reqs"),
            names.requirements(section, "target_reqs"),
            section.place,
        )
        for section in file.starting("actionenabler_", "enabler_")
    )
