"""Finding a game's levels, stating them as facts, and building them from those."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from gvgp_games.vgdl.description import Description, Dialect, Level
from gvgp_games.vgdl.facts import things, values
from gvgp_games.vgdl.values import Slips
from kb.errors import InputError, did_you_mean
from reasoner.domain import Fact, Source

MAX_SIDE = 1000
MAX_CELLS = 250_000
MAX_LEVEL_BYTES = 8 * MAX_CELLS
MAX_LEVEL_SPRITES = 1_000_000
WINDOW = 800  # GVGAI fits a level's longer side into this many pixels


def level_files(game: Path) -> dict[int, Path]:
    """Return the files NAME_lvlN.txt beside a game, by their number N. RC_RL's NAME_desc_N.txt has level N alone."""
    own = re.fullmatch(r"(.+)_desc_(\d{1,9})", game.stem, re.ASCII)
    stems = rf"{re.escape(game.stem)}_lvl" + (rf"|{re.escape(own[1])}_lvl(?={own[2]}\.)" if own else "")
    pattern = re.compile(rf"(?:{stems})(\d{{1,9}})\.txt", re.IGNORECASE | re.ASCII)
    files: dict[int, Path] = {}
    for file in sorted(game.parent.iterdir()):
        if (match := pattern.fullmatch(file.name)) and files.setdefault(int(match[1]), file) != file:
            raise InputError(f"{files[int(match[1])].name} is level {int(match[1])} too; rename one of them", file)
    return dict(sorted(files.items()))


def level_facts(text: str, file: Path, number: int) -> list[Fact]:
    """Return a level's number, width, height and rows. Its first row gives the width.

    Blank lines before and after the level, and blanks beyond its widest row, do not count.
    """
    rows = text.rstrip().split("\n")
    widest = max(len(row.rstrip()) for row in rows)
    # A first row of blanks that is as wide as the level is a row of empty cells.
    skipped = next(place for place, row in enumerate(rows) if row.strip() or len(row) >= widest)
    rows = rows[skipped:]
    width = min(len(rows[0]), widest)
    _check_size(width, len(rows), file)
    said: list[tuple[str, str | int, int]] = [("number", number, 0), ("width", width, 0), ("height", len(rows), 0)]
    said += [("row", row.rstrip(), place) for place, row in enumerate(rows)]
    return [
        Fact("level", f"level {number}", predicate, value, Source("rule", file=file.name, line=skipped + place + 1))
        for predicate, value, place in said
    ]


def levels_of(facts: Iterable[Fact], rules: Description, tolerate: bool = False) -> dict[int, Level]:
    """Return the levels that some facts state, by their number."""
    found = things(fact for fact in facts if fact.category == "level").values()
    return {_whole(about, "number"): _level(about, rules, tolerate) for about in found}


def parse_level(text: str, file: Path, rules: Description, tolerate: bool = False) -> Level:
    """Return the level in a text, or raise `InputError`."""
    return _level(level_facts(text, file, 0), rules, tolerate)


def _check_size(width: int, height: int, file: Path) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        raise InputError(f"a level may have {MAX_SIDE:,} cells a side and {MAX_CELLS:,} in all", file, 1)


def _whole(about: list[Fact], predicate: str) -> int:
    text, source = ",".join(values(about, predicate)), about[0].source
    if not (text.isascii() and text.isdecimal()):
        raise InputError(f'the {predicate} of {about[0].subject} is a whole number, not "{text}"', source.file)
    return int(text)


def _level(about: list[Fact], rules: Description, tolerate: bool) -> Level:
    file, first_line = Path(about[0].source.file), about[0].source.line
    slips = Slips(file, rules.tolerated, tolerate)
    width, height = _whole(about, "width"), _whole(about, "height")
    _check_size(width, height, file)
    rows = values(about, "row")
    if len(rows) > height:
        raise InputError(f"{about[0].subject} has {len(rows)} rows, but a height of {height}", file, first_line)
    for fact in about:
        if fact.predicate not in ("number", "width", "height", "row"):
            raise InputError(f'a level has a number, width, height and rows, and no "{fact.predicate}"', file)
    rows = rows + [""] * (height - len(rows))
    meanings: dict[str, tuple[str, ...]] = {" ": ()}
    cells = []
    for number, row in enumerate(rows, first_line):
        if len(row.rstrip()) > width:
            slips.note(f"this row is longer than the first, so it is cropped to {width} cells", number)
        row = row.rstrip()[:width].ljust(width)
        for character in dict.fromkeys(row):
            if character not in meanings:
                meanings[character] = _meaning(character, rules, slips, number)
        cells.append([meanings[character] for character in row])
    if sum(len(names) for row in cells for names in row) > MAX_LEVEL_SPRITES:
        raise InputError(f"a level may have at most {MAX_LEVEL_SPRITES:,} sprites", file, 1)
    _keep_one_avatar(cells, rules, slips, first_line)
    block_size = rules.square_size or max(2, WINDOW // max(width, len(rows)))
    return Level(file, width, len(rows), block_size, tuple(map(tuple, cells)), tuple(slips.notes))


def _meaning(character: str, rules: Description, slips: Slips, line: int) -> tuple[str, ...]:
    if character not in rules.mapping:
        if character == "." and rules.dialect is Dialect.RC_RL:  # its games' usual mark for an empty cell
            return ()
        shown = character if character.isprintable() else character.encode("unicode_escape").decode()
        near = did_you_mean(character, rules.mapping) or f"; it maps {' '.join(sorted(rules.mapping))}"
        report = slips.tolerate_slip if rules.dialect is Dialect.RC_RL else partial(slips.slip, character)
        report(f'the LevelMapping has no "{shown}"{near}', line, "it makes nothing")
        return ()
    mapping = rules.mapping[character]
    for name in mapping.sprites:
        if name not in rules.sprites:
            cause = f'no sprite type is named "{name}"{did_you_mean(name, rules.sprites)}'
            raise InputError(cause, rules.file, mapping.line)
        if not rules.sprites[name].sprite_class:
            cause = f'"{character}" makes "{name}", which has no class; map it to a type that has one'
            raise InputError(cause, *((rules.file, mapping.line) if mapping.line else (slips.file, line)))
    return mapping.sprites


def _keep_one_avatar(cells: list[list[tuple[str, ...]]], rules: Description, slips: Slips, first_line: int) -> None:
    avatars = {name for name, sprite in rules.sprites.items() if sprite.is_avatar}
    places = [(x, y) for y, row in enumerate(cells) for x, names in enumerate(row) if not avatars.isdisjoint(names)]
    if not places:
        makers = [character for character, mapping in rules.mapping.items() if not avatars.isdisjoint(mapping.sprites)]
        hint = f'put "{makers[-1]}" in it' if makers else "no character of the LevelMapping makes one"
        raise InputError(f"the level has no avatar; {hint}", slips.file, first_line)
    if rules.dialect is Dialect.RC_RL:  # where every avatar answers the keys
        return
    kept = False
    for x, y in places:
        names = []
        for name in cells[y][x]:
            if name in avatars and kept:
                slips.note("a second avatar is dropped, as in GVGAI", first_line + y)
            else:
                names.append(name)
                kept |= name in avatars
        cells[y][x] = tuple(names)
