"""Finding and reading a game's levels."""

import re
from pathlib import Path

from gvgp_games.vgdl.description import Description, Level
from gvgp_games.vgdl.values import Slips
from kb.errors import InputError, did_you_mean
from kb.files import read_text

MAX_SIDE = 1000
MAX_CELLS = 250_000
MAX_LEVEL_SPRITES = 1_000_000
WINDOW = 800  # GVGAI fits a level's longer side into this many pixels


def level_files(game: Path) -> dict[int, Path]:
    """Return the files NAME_lvlN.txt beside a game, by their number N."""
    pattern = re.compile(rf"{re.escape(game.stem)}_lvl(\d{{1,9}})\.txt", re.IGNORECASE | re.ASCII)
    matches = ((pattern.fullmatch(file.name), file) for file in sorted(game.parent.iterdir()))
    return dict(sorted((int(match[1]), file) for match, file in matches if match))


def read_level(file: Path, rules: Description, tolerate: bool = False) -> Level:
    """Return the level in a file, or raise `InputError`."""
    return parse_level(read_text(file, 8 * MAX_CELLS), file, rules, tolerate)


def parse_level(text: str, file: Path, rules: Description, tolerate: bool = False) -> Level:
    """Return the level in a text. Its first row gives the width; blanks beyond everything else do not count."""
    slips = Slips(file, rules.mapping, tolerate)
    skipped = len(text) - len(text.lstrip("\n"))
    rows = text[skipped:].rstrip().split("\n")
    width = min(len(rows[0]), max(len(row.rstrip()) for row in rows))
    if max(width, len(rows)) > MAX_SIDE or width * len(rows) > MAX_CELLS:
        raise InputError(f"a level may have {MAX_SIDE:,} cells a side and {MAX_CELLS:,} in all", file, 1)
    meanings: dict[str, tuple[str, ...]] = {" ": ()}
    cells = []
    for number, row in enumerate(rows, skipped + 1):
        if len(row.rstrip()) > width:
            slips.note(f"this row is longer than the first, so it is cropped to {width} cells", number)
        row = row.rstrip()[:width].ljust(width)
        for character in dict.fromkeys(row):
            if character not in meanings:
                meanings[character] = _meaning(character, rules, slips, number)
        cells.append([meanings[character] for character in row])
    if sum(len(names) for row in cells for names in row) > MAX_LEVEL_SPRITES:
        raise InputError(f"a level may have at most {MAX_LEVEL_SPRITES:,} sprites", file, 1)
    _keep_one_avatar(cells, rules, slips, skipped + 1)
    block_size = rules.square_size or max(2, WINDOW // max(width, len(rows)))
    return Level(file, width, len(rows), block_size, tuple(map(tuple, cells)), tuple(slips.notes))


def _meaning(character: str, rules: Description, slips: Slips, line: int) -> tuple[str, ...]:
    if character not in rules.mapping:
        shown = character if character.isprintable() else character.encode("unicode_escape").decode()
        near = did_you_mean(character, rules.mapping) or f"; it maps {' '.join(sorted(rules.mapping))}"
        slips.slip(character, f'the LevelMapping has no "{shown}"{near}', line, "it makes nothing")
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
