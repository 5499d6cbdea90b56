"""Building a ruleset from its facts."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from freeciv_lite.ruleset.facts import sections_of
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
from freeciv_lite.ruleset.names import Names
from freeciv_lite.ruleset.parameters import read_parameters
from freeciv_lite.ruleset.paths import FORMATS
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
    version = _format(game["datafile"])
    names = _names(files)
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
        settings={row.word("name"): row.value("value") for row in game["settings"].rows("set")},
    )
    return in_terms_of_3_0(ruleset)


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
