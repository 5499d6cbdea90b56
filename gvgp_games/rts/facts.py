"""Rules and maps as facts, and back again without loss. docs/rts.md lists the facts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gvgp_games.rts.maps import MapText
from gvgp_games.rts.rules import KEYS, Ruleset
from gvgp_games.rts.sections import Entry, Item, Section
from kb.errors import InputError
from reasoner.domain import Fact, Rules, Source

MAP, START = "map", "start"  # the categories of a map, and of what one of its sections places
NAME = "name"  # every section has this fact, so that one without entries is not lost
PLAYED, PRACTISED = "level", "lesson"  # a map's number among those to play on, and among those to learn on


class MapSet(NamedTuple):
    """A game's maps by number. They differ only where the game is one map, which the expert has not played on."""

    played: dict[int, MapText]
    schooling: dict[int, MapText]


def rules_of(ruleset: Ruleset, map_set: MapSet, notes: tuple[str, ...]) -> Rules:
    """Return everything in a game's files as facts."""
    categories = {section.name: section.category for section in ruleset.sections if section.category != "script"}
    facts = [
        fact
        for section in ruleset.sections
        for fact in _section_facts(section, section.category, section.name or section.category, categories)
    ]
    maps: dict[Path, str] = {}
    for use, numbered in zip((PLAYED, PRACTISED), map_set, strict=True):
        for number, written in numbered.items():
            source = Source("rule", file=written.file.name, line=written.terrain_line)
            if written.file not in maps:
                maps[written.file] = f"{use} {number}"
                facts += _map_facts(written, maps[written.file])
            facts.append(Fact(MAP, maps[written.file], use, number, source))
    counts = Counter(f"{section.category}s" for section in ruleset.sections if section.name)
    files = tuple(str(file.resolve()) for file in (ruleset.file, *maps))
    return Rules(files, tuple(facts), {**counts, "maps": len(maps)}, notes=notes)


def _map_facts(written: MapText, name: str) -> Iterator[Fact]:
    for section in written.sections:
        yield from _section_facts(section, START, f"{name}: {str(section)[1:-1]}", {})
    for y, (line, row) in enumerate(written.rows):
        yield Fact(MAP, name, f"row {y}", row, Source("rule", file=written.file.name, line=line))


def _section_facts(section: Section, category: str, subject: str, categories: dict[str, str]) -> Iterator[Fact]:
    """Yield a fact for each item. `cost = 600 gold` gives "cost gold" the value 600."""
    yield Fact(category, subject, NAME, subject, Source("rule", file=section.file.name, line=section.line))
    for key, items, line in section.entries.values():
        source = Source("rule", file=section.file.name, line=line)
        for numbers, name in items:
            if len(numbers) == 1:
                yield Fact(category, subject, f"{key} {name}".strip(), int(numbers[0]), source)
            elif numbers:
                yield Fact(category, subject, key, " ".join(numbers), source)
            else:
                yield Fact(category, subject, key, name, source, "" if key == "can" else categories.get(name, ""))


def ruleset_from(facts: Iterable[Fact]) -> Ruleset:
    """Return the rules that facts state, checked as a file is."""
    things = _things(fact for fact in facts if fact.category not in (MAP, START))
    names = [subject for _, subject in things]
    sections = []
    for (category, subject), stated in things.items():
        if category not in KEYS:
            raise _error(stated[0], f'there is no category "{category}"; use {", ".join([*KEYS, MAP, START])}')
        name = "" if category in ("game", "scripts") else subject
        sections.append(_section(category, name, stated, KEYS[category], names))
    return Ruleset(sections[0].file if sections else Path("the facts"), sections)


def atlas_from(facts: Iterable[Fact], ruleset: Ruleset) -> MapSet:
    things = _things(fact for fact in facts if fact.category in (MAP, START))
    sections: dict[str, list[Section]] = {subject: [] for category, subject in things if category == MAP}
    keys = ["stock", *ruleset.kind_ids]
    for (category, subject), stated in things.items():
        if category == START:
            of_map, _, heading = subject.partition(": ")
            if of_map not in sections:
                raise _error(stated[0], f'there is no map "{of_map}"')
            kind, _, name = heading.partition(" ")
            sections[of_map].append(_section(kind, name, stated, keys, ruleset.resource_names))
    map_set = MapSet({}, {})
    for subject in sections:
        stated = things[MAP, subject]
        written = MapText(Path(stated[0].source.file), sections[subject], stated[-1].source.line, _rows(stated))
        for fact in stated:
            if fact.predicate in (PLAYED, PRACTISED):
                if type(fact.value) is not int or fact.value < 0:
                    raise _error(fact, f'"{fact.predicate}" takes a whole number, not {fact.value}')
                (map_set.played if fact.predicate == PLAYED else map_set.schooling)[fact.value] = written
    return map_set


def _rows(facts: Iterable[Fact]) -> list[tuple[int, str]]:
    rows = {}
    for fact in facts:
        if numbered := re.fullmatch(r"row[ _](\d{1,6})", fact.predicate):
            if int(numbered[1]) in rows:
                raise _error(fact, f"row {numbered[1]} is given twice")
            rows[int(numbered[1])] = fact.source.line, str(fact.value).upper()
        elif fact.predicate not in (PLAYED, PRACTISED):
            raise _error(fact, f'a map takes no "{fact.predicate}"; it takes {PLAYED}, {PRACTISED} and row N')
    return [rows[y] for y in sorted(rows)]


def _things(facts: Iterable[Fact]) -> dict[tuple[str, str], list[Fact]]:
    things: dict[tuple[str, str], list[Fact]] = {}
    for fact in facts:
        things.setdefault((fact.category, fact.subject), []).append(fact)
    return things


def _section(category: str, name: str, facts: Sequence[Fact], keys: Collection[str], names: Iterable[str]) -> Section:
    """Return the section that holds these facts. A key that it cannot have is left for its checks to refuse."""
    by_spelling = {spelt.replace("_", " "): spelt for spelt in (*keys, *names)}
    longest_first = sorted((key.replace("_", " ") for key in keys), key=len, reverse=True)
    entries: dict[str, Entry] = {}
    for fact in facts:
        if fact.predicate == NAME and fact.value == fact.subject:
            continue
        words = fact.predicate.replace("_", " ")
        key = next((key for key in longest_first if f"{words} ".startswith(f"{key} ")), words)
        unit, text = words.removeprefix(key).strip(), str(fact.value)
        is_name = isinstance(fact.value, str) and not unit and not re.fullmatch(r"[\d ]+", text)
        item = Item((), text.casefold()) if is_name else Item(tuple(text.split()), by_spelling.get(unit, unit))
        key = by_spelling.get(key, key)
        entry = entries.get(key, Entry(key, (), fact.source.line))
        entries[key] = entry._replace(items=(*entry.items, item))
    return Section(Path(facts[0].source.file), facts[0].source.line, category, name, entries.values())


def _error(fact: Fact, cause: str) -> InputError:
    return InputError(cause, fact.source.file, fact.source.line)
