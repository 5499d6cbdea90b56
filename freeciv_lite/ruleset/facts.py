"""A ruleset's sections as facts, and those facts as sections again. Nothing that a server would read is lost.

| written | facts |
|---|---|
| `[unit_x]`, named Settlers, has `build_cost = 30` | unit, Settlers, `build_cost`, 30 |
| `flags = "Cities", "NonMil"` | one for each value, in order |
| the row `"Tech", "Pottery", "Player"` of `reqs` | `requires`, Pottery, which refers to a tech |
| the row `"MinSize", 8, "TradeRoute", FALSE` of `actor_reqs` | `actor_reqs_no_minsize_in_traderoute`, 8 |
| any other table | one for each cell, under Freeciv's own key for it: `bonuses0.flag` |
| `[civstyle]` of game.ruleset, which names no thing | game, game.civstyle, and the key |
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from freeciv_lite.ruleset.model import Place, Scalar
from freeciv_lite.ruleset.sections import Entry, Section, SectionFile, distinct, plain
from kb.errors import InputError
from reasoner.domain import Fact, Source

GAME, TEXT = "game", "file"
"""The categories of a section that names no thing, and of a file that is kept as its text."""

THINGS = {  # by category: the file, and the prefixes of its sections
    "tech": ("techs", "advance_"),
    "unit class": ("units", "unitclass_"),
    "unit": ("units", "unit_"),
    "building": ("buildings", "building_"),
    "terrain": ("terrain", "terrain_"),
    "extra": ("terrain", "extra_"),
    "resource": ("terrain", "resource_"),
    "road": ("terrain", "road_"),
    "base": ("terrain", "base_"),
    "government": ("governments", "government_"),
    "multiplier": ("governments", "multiplier_"),
    "specialist": ("cities", "specialist_"),
    "effect": ("effects", "effect_"),
    "enabler": ("game", "actionenabler_", "enabler_"),  # from format 3.2 on, in actions.ruleset
}
KINDS = {  # of requirement, by the category of the things that they name
    "tech": "tech",
    "unit class": "unitclass",
    "unit": "unittype",
    "building": "building",
    "terrain": "terrain",
    "extra": "extra",
    "government": "gov",
    "specialist": "specialist",
}
_CATEGORIES = {kind: category for category, kind in KINDS.items()}
_USUAL_RANGES = {"tech": "player", "gov": "player", "building": "city", "minsize": "city"}  # for other kinds, local
_REFERS_TO = {
    key: category
    for category, keys in {
        "tech": "req1 req2 root_req tech_req global_init_techs",
        "unit class": "class cargo targets embarks disembarks native_to",
        "unit": "obsolete_by convert_to animal",
        "building": "impr_req global_init_buildings",
        "terrain": "irrigation_result mining_result cultivate_result plant_result transform_result "
        "warmer_wetter_result warmer_drier_result cooler_wetter_result cooler_drier_result",
        "extra": "extra resources conflicts hidden_by bridged_over integrates",
        "government": "gov_req ai_better during_revolution default_government",
        "multiplier": "multiplier",
    }.items()
    for key in keys.split()
}
_REQUIREMENT = re.compile(
    r"(?P<key>requires|[a-z_]*?reqs|obsolete_by)(?P<absent>_no)?"
    r"(?:_(?!ever$)(?P<kind>[a-z0-9]+))??(?:_in_(?P<range>.*?))?(?P<survives>_ever)?"
)
_CELLS = ("type", "name", "range", "present", "survives", "quiet")  # "quiet" only shortens the help

Subjects = Mapping[str, Mapping[str, str]]  # by category, then by a name in lower case: the name


def facts_of(files: Mapping[str, SectionFile], source_of: Callable[[Place], Source]) -> Iterator[Fact]:
    """Yield all that some files say, given by name without `.ruleset`."""
    subjects: dict[str, dict[str, str]] = {}
    sections = []
    for stem, file in files.items():
        for section in file.sections.values():
            category, subject = _identify(stem, section)
            subject = distinct(subject, known := subjects.setdefault(category, {}))
            known[subject.lower()] = subject
            sections.append((category, subject, section))
    subjects["extra"] = subjects.get("resource", {}) | subjects.get("extra", {})  # in 2.6 they are not extras yet
    for category, subject, section in sections:
        said = sorted(_statements(category, section, subjects), key=lambda each: each[3].line)
        for predicate, value, refers_to, place in (("section", section.name[1:-1], "", section.place), *said):
            yield Fact(category, subject, predicate, value, source_of(place), refers_to)


def _identify(stem: str, section: Section) -> tuple[str, str]:
    """Return the category and the name of the thing that a section describes."""
    heading = section.name[1:-1]
    for category, (file, *prefixes) in THINGS.items():
        if (stem == file or (stem, category) == ("actions", "enabler")) and heading.lower().startswith(tuple(prefixes)):
            if category in ("effect", "enabler"):
                return category, heading
            key = next((key for key in ("extra", "rule_name") if key in section), "name")
            if not (name := plain(str(section.value(key)))):
                raise section.error(key, "the name is empty")
            return category, name
    return GAME, f"{stem}.{heading}"


def _lists_requirements(category: str, key: str) -> bool:
    return key.endswith("reqs") or (category, key) == ("building", "obsolete_by")


def _statements(category: str, section: Section, subjects: Subjects) -> Iterator[tuple[str, Scalar, str, Place]]:
    """Yield the predicate, the value, the category that it refers to and the place of all that a section says."""
    tables = dict.fromkeys(section.tables)
    for key in section.entries:
        spelled_out = re.fullmatch(r"([a-z_]+)\d{1,9}\..+", key) if "." in key else None
        if spelled_out and _lists_requirements(category, spelled_out[1]):
            tables[spelled_out[1]] = None
            continue
        values, place = section.entry(key)
        for value in values:
            if isinstance(value, str) and value.startswith("?"):
                value = plain(value)
            name = _named(subjects, _REFERS_TO[key], value) if key in _REFERS_TO else None
            yield key, name or value, _REFERS_TO[key] if name else "", place
    for key in tables:
        for number, row in enumerate(section.rows(key)):
            is_requirement = _lists_requirements(category, key) and "type" in row
            if is_requirement:
                yield *_requirement(key, row, subjects), row.place
            for column in row.entries:
                for value in row.entry(column).values[is_requirement and column in _CELLS :]:
                    yield f"{key}{number}.{column}", value, "", row.place


def _named(subjects: Subjects, category: str, value: Scalar) -> str | None:
    return subjects.get(category, {}).get(plain(str(value)).lower())


def _requirement(key: str, row: Section, subjects: Subjects) -> tuple[str, Scalar, str]:
    """Return a requirement as a predicate, a value and a category. The kind and the range are said only if need be."""
    kind, reach = (str(row.value(column)).strip().lower() for column in ("type", "range"))
    if not re.fullmatch(r"[a-z0-9]+", kind):
        raise row.error("type", f'there is no kind of requirement "{row.value("type")}"')
    name = _named(subjects, _CATEGORIES.get(kind, ""), row.value("name"))
    words = (
        "requires" if key == "reqs" else key,
        "" if _truth(row, "present", True) else "no",
        "" if name else kind,
        "" if reach == _USUAL_RANGES.get(kind, "local") else f"in_{reach}",
        "ever" if _truth(row, "survives", False) else "",
    )
    return "_".join(filter(None, words)), name or row.value("name"), _CATEGORIES[kind] if name else ""


def _truth(row: Section, column: str, default: bool) -> bool:
    if (value := row.value(column) if column in row else default) not in (True, False):
        raise row.error(column, f"{column} must be TRUE or FALSE, not {value!r:.40}")
    return bool(value)


def sections_of(facts: Iterable[Fact], path_of: Callable[[str], Path]) -> dict[str, SectionFile]:
    """Return the files that some facts describe, by name without `.ruleset`. Those kept as text are left out."""
    files: dict[str, SectionFile] = {}
    sections: dict[tuple[str, str], Section] = {}
    for fact in facts:
        if fact.category == TEXT:
            continue
        place = Place(path_of(fact.source.file), fact.source.line)
        if (section := sections.get((fact.category, fact.subject))) is None:
            stem, heading = _home(fact, place, "actions" in files)
            file = files.setdefault(stem, SectionFile(path_of(f"{stem}.ruleset")))
            while heading.lower() in file.sections:
                heading += "_"
            section = file.sections[heading.lower()] = Section(f"[{heading}]", place, slips=file.slips)
            sections[fact.category, fact.subject] = section
        if fact.predicate != "section":
            _add(section, fact, place)
    return files


def _home(first: Fact, place: Place, has_actions: bool) -> tuple[str, str]:
    """Return the file and the heading of a thing's section, given the first fact about it."""
    if first.category == GAME:
        stem, _, heading = first.subject.partition(".")
        return stem, heading
    if first.category not in THINGS:
        raise InputError(f'a ruleset has no things of the category "{first.category}"', *place)
    stem, *prefixes = THINGS[first.category]
    heading = str(first.value) if first.predicate == "section" else re.sub(r"\W", "_", first.subject)
    if not heading.lower().startswith(tuple(prefixes)):
        heading = prefixes[0] + heading
    return "actions" if has_actions and first.category == "enabler" else stem, heading


@cache
def _row_pattern(category: str, predicate: str, refers_to: str) -> tuple[str, dict[str, Scalar]] | None:
    """Return the table and all cells but the name of the requirement that a predicate stands for, if it does."""
    if not (said := _REQUIREMENT.fullmatch(predicate)):
        return None
    key, kind = said["key"].replace("requires", "reqs"), said["kind"] or KINDS.get(refers_to)
    if not kind or not _lists_requirements(category, key):
        return None
    reach = _USUAL_RANGES.get(kind, "local") if said["range"] is None else said["range"]
    return key, {
        "type": kind,
        "range": reach.title(),
        "present": not said["absent"],
        "survives": bool(said["survives"]),
    }


def _add(section: Section, fact: Fact, place: Place) -> None:
    if pattern := _row_pattern(fact.category, fact.predicate, fact.refers_to):
        key, cells = pattern
        row = Section(f"this row of {key}", place, slips=section.slips)
        row.entries.update((column, Entry((cell,), place)) for column, cell in (cells | {"name": fact.value}).items())
        section.requirements.setdefault(key, []).append(row)
    elif fact.predicate in section.entries:
        values, place = section.entry(fact.predicate)
        section.entries[fact.predicate] = Entry((*values, fact.value), place)
    else:
        section.entries[fact.predicate] = Entry((fact.value,), place)
