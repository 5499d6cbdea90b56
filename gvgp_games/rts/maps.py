"""Reading a map: what each side starts with, the deposits, and a picture of the terrain."""

import re
from itertools import product
from pathlib import Path
from typing import NamedTuple

from gvgp_games.rts.rules import Ruleset
from gvgp_games.rts.sections import MAX_BYTES, Section
from kb.errors import InputError
from kb.files import read_text

SYMBOLS = ".~T"  # grass, water and tree, in the order of the engine's grounds
NEUTRAL = 2  # the owner of deposits
MAX_SIDE, MAX_THINGS = 128, 500

_TERRAIN = re.compile(r"^[^\S\n]*\[[^\S\n]*terrain[^\S\n]*\][^\S\n]*(#.*)?$", re.IGNORECASE | re.MULTILINE)


class Placement(NamedTuple):
    kind: int
    owner: int
    x: int  # of its top left cell, from 0
    y: int
    holds: int = 0


class Map(NamedTuple):
    name: str
    rows: tuple[str, ...]
    stocks: tuple[tuple[int, ...], ...]  # by side, then by resource
    things: tuple[Placement, ...]


class MapText(NamedTuple):
    """A map as it is written, before it is checked against the rules."""

    file: Path
    sections: list[Section]
    terrain_line: int
    rows: list[tuple[int, str]]  # each with its line


def read_map(file: Path, rules: Ruleset, text: str | None = None) -> Map:
    """Return the map in a file, checked against the rules."""
    return map_of(parse_map(file, text), rules)


def parse_map(file: Path, text: str | None = None) -> MapText:
    from gvgp_games.rts.syntax import parse_sections  # a game that is built from facts needs no parser

    text = read_text(file, MAX_BYTES) if text is None else text
    if not (terrain := _TERRAIN.search(text)):
        raise InputError("the map must end with a [terrain] section", file, text.rstrip().count("\n") + 1)
    head = text[: terrain.start()]
    first = head.count("\n") + 1
    lines = enumerate((line.strip().upper() for line in text[terrain.end() :].split("\n")), first)
    rows = [(line, row) for line, row in lines if row and not row.startswith("# ")]
    return MapText(file, parse_sections(head, file, ("player", "deposits")), first, rows)


def map_of(written: MapText, rules: Ruleset) -> Map:
    file, rows = written.file, _rows(written)
    sections = {str(section): section for section in written.sections}
    owners = {"[player 1]": 0, "[player 2]": 1, "[deposits]": NEUTRAL}
    taken: dict[tuple[int, int], str] = {}
    things: list[Placement] = []
    for heading, section in sections.items():
        if heading not in owners:
            raise section.error("", f"a map has {', '.join(owners)} and [terrain], but no {heading}")
        for thing in _placements(section, owners[heading], rules):
            _occupy(section, thing, rules, rows, taken)
            things.append(thing)
            if len(things) > MAX_THINGS:
                raise section.error(rules.kinds[thing.kind].name, f"a map can place at most {MAX_THINGS} things")
    stocks = []
    for side, heading in enumerate(list(owners)[:NEUTRAL]):
        if not any(thing.owner == side for thing in things):
            line = sections[heading].line if heading in sections else 1
            raise InputError(f"the map needs a {heading} section with at least one unit or building", file, line)
        stocks.append(sections[heading].totals("stock", rules.resource_names))
    return Map(file.stem, rows, tuple(stocks), tuple(things))


def _rows(written: MapText) -> tuple[str, ...]:
    rows: list[str] = []
    file = written.file
    for line, row in written.rows:
        if odd := re.search(f"[^{SYMBOLS}]", row):
            cause = f'"{odd[0]}" in column {odd.start() + 1} is no terrain: use . for grass, ~ for water, T for a tree'
            raise InputError(cause, file, line)
        if rows and len(row) != len(rows[0]):
            raise InputError(f"this row has {len(row)} cells, but the first has {len(rows[0])}", file, line)
        if len(row) > MAX_SIDE or len(rows) == MAX_SIDE:
            raise InputError(f"a map can be at most {MAX_SIDE} cells wide and high", file, line)
        rows.append(row)
    if not rows:
        raise InputError("the terrain has no rows", file, written.terrain_line)
    return tuple(rows)


def _placements(section: Section, owner: int, rules: Ruleset) -> list[Placement]:
    neutral = owner == NEUTRAL
    names = [kind.name for kind in rules.kinds if kind.neutral == neutral]
    section.allow(names if neutral else ["stock", *names])
    found = []
    for name in (key for key in section.entries if key != "stock"):
        for item in section.items(name):
            if item.name or len(item.numbers) != 2 + neutral:
                form = "X Y AMOUNT" if neutral else "X Y"
                raise section.error(name, f'write "{name} = {form}", with a comma before each further one')
            x, y = (section.whole(name, number) for number in item.numbers[:2])
            holds = section.whole(name, item.numbers[2], least=1) if neutral else 0
            found.append(Placement(rules.kind_ids[name], owner, x, y, holds))
    return found


def _occupy(
    section: Section, thing: Placement, rules: Ruleset, rows: tuple[str, ...], taken: dict[tuple[int, int], str]
) -> None:
    """Add a thing's cells to those taken, if they are all free grass."""
    kind = rules.kinds[thing.kind]
    label = f"the {kind.name} at {thing.x} {thing.y}"
    for x, y in product(range(thing.x, thing.x + kind.size), range(thing.y, thing.y + kind.size)):
        if y >= len(rows) or x >= len(rows[0]):
            raise section.error(kind.name, f"{label} does not fit on a map of {len(rows[0])} by {len(rows)}")
        if rows[y][x] != SYMBOLS[0]:
            raise section.error(kind.name, f"{label} covers {x} {y}, which is not grass")
        if (x, y) in taken:
            raise section.error(kind.name, f"{label} overlaps {taken[x, y]}")
        taken[x, y] = label
