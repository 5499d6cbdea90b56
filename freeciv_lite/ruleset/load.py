"""Loading a ruleset's folder."""

import re
from functools import partial
from pathlib import Path

from freeciv_lite.ruleset.formats import in_terms_of_3_0
from freeciv_lite.ruleset.model import (
    ActionEnabler,
    Building,
    Effect,
    Government,
    Multiplier,
    Ruleset,
    Specialist,
)
from freeciv_lite.ruleset.names import Names, plain
from freeciv_lite.ruleset.parameters import read_parameters
from freeciv_lite.ruleset.paths import FORMATS, find_include
from freeciv_lite.ruleset.sections import Section, SectionFile, parse_sections
from freeciv_lite.ruleset.techs import read_techs
from freeciv_lite.ruleset.terrain import extra_sections, read_extras, read_terrains
from freeciv_lite.ruleset.units import read_unit_classes, read_units
from freeciv_lite.ruleset.vocabulary import EFFECT_TYPES, WORDS
from kb.errors import InputError
from kb.files import read_text

NEEDED_FILES = ("game", "techs", "units", "buildings", "terrain", "governments", "cities", "effects")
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
    files = _read_files(folder)
    game = files["game"]
    version = _format(game["datafile"])
    names = _names(files)
    parameters = read_parameters(names, files)
    ruleset = Ruleset(
        name=folder.resolve().name,
        title=plain(game["about"].text("name", folder.resolve().name)),
        folder=folder,
        format=version,
        files=tuple(dict.fromkeys(path for file in files.values() for path in file.files)),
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
        settings={row.word("name"): row.value("value") for row in game["settings"].rows("set")},
    )
    return in_terms_of_3_0(ruleset)


def _read_files(folder: Path) -> dict[str, SectionFile]:
    """Parse the folder's files. Of the nations only the main file is read, for the government that they start with."""
    if not folder.is_dir():
        raise InputError("a ruleset is a folder of .ruleset files, and there is no such folder", folder)
    files = {}
    for name in (*NEEDED_FILES, "actions", "nations"):
        path = folder / f"{name}.ruleset"
        if name in NEEDED_FILES or path.exists():
            files[name] = parse_sections(
                read_text(path), path, None if name == "nations" else partial(find_include, folder)
            )
    return files


def _format(datafile: Section) -> str:
    """Return the version of the format, which the file's options name."""
    version = re.search(r"\+freeciv-(?:ruleset-)?(\d+\.\d+)", datafile.word("options", ""))
    if version and version[1] not in FORMATS:
        raise datafile.error(
            "options", f"this is Freeciv's {version[1]} format; the formats from 2.6 to 3.2 can be read"
        )
    return version[1] if version else "3.0"


def _names(files: dict[str, SectionFile]) -> Names:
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
    return Names(sections, flags)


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
            **names["multiplier"].identity(
                id, {key: section.number(key) for key in ("start", "stop", "step", "default")}
            ),
            offset=section.number("offset", 0),
            factor=section.number("factor", 100),
        )
        for id, section in enumerate(names["multiplier"].sections)
    )


def _effect(names: Names, section: Section) -> Effect:
    return Effect(
        name=section.name[1:-1],
        type=section.choice("type", EFFECT_TYPES),
        value=section.number("value", 1, -MOST, MOST),
        reqs=names.requirements(section),
        multiplier=names["multiplier"].one(section, "multiplier"),
        place=section.place,
    )


def _enablers(names: Names, file: SectionFile) -> tuple[ActionEnabler, ...]:
    return tuple(
        ActionEnabler(
            section.word("action"),
            names.requirements(section, "actor_reqs"),
            names.requirements(section, "target_reqs"),
            section.place,
        )
        for section in file.starting("actionenabler_", "enabler_")
    )
