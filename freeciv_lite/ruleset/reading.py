"""Reading a ruleset's folder into facts. Nothing else opens its files."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from freeciv_lite.ruleset.facts import TEXT, facts_of
from freeciv_lite.ruleset.model import Place
from freeciv_lite.ruleset.paths import find_include
from freeciv_lite.ruleset.sections import Includer, SectionFile, parse_sections
from kb.errors import InputError
from kb.files import read_text
from reasoner.domain import Fact, Source

NEEDED_FILES = ("game", "techs", "units", "buildings", "terrain", "governments", "cities", "effects")
STARTING_GOVERNMENT = re.compile(r"""^[ \t]*default_government[ \t]*=\s*(["']).*?\1""", re.M | re.I)
_INCLUDE = re.compile(r'^\*include[ \t]+"([^"\n]*)".*$', re.M)


class RulesetFacts(NamedTuple):
    """The facts of a ruleset, and the files that they come from."""

    facts: tuple[Fact, ...]
    files: tuple[Path, ...]


def read_ruleset(folder: Path) -> RulesetFacts:
    """Return what a folder's files say, or raise `InputError` with the place and the cause.

    The nations, the styles and the scripts are kept as text, for a real server to read.
    """
    if not folder.is_dir():
        raise InputError("a ruleset is a folder of .ruleset files, and there is no such folder", folder)
    parsed = {}
    for stem in (*NEEDED_FILES, "actions"):
        path = folder / f"{stem}.ruleset"
        if stem in NEEDED_FILES or path.exists():
            parsed[stem] = parse_sections(read_text(path), path, partial(find_include, folder))
    files = [path for file in parsed.values() for path in file.files]
    kept = (folder / "nations.ruleset", folder / "styles.ruleset", *sorted(folder.glob("*.lua")))
    texts = {path: _whole_text(folder, path, files) for path in kept if path.exists()}
    if kept[0] in texts:
        parsed["nations"] = _starting_government(read_text(kept[0]), kept[0])
    names = file_names(files := list(dict.fromkeys(files)))
    source_of: Callable[[Place], Source] = cache(lambda place: Source("rule", "", names[place.file], place.line))
    verbatim = (Fact(TEXT, path.name, "text", text, source_of(Place(path, 1))) for path, text in texts.items())
    return RulesetFacts((*facts_of(parsed, source_of), *verbatim), tuple(files))


def file_names(files: Iterable[Path]) -> dict[Path, str]:
    """Return the name by which facts cite each file. A second of one name is told apart by its folder's."""
    names: dict[Path, str] = {}
    for path in files:
        names[path] = f"{path.parent.name}/{path.name}" if path.name in names.values() else path.name
    return names


def _whole_text(folder: Path, path: Path, files: list[Path]) -> str:
    """Return a file's text, with what it includes from the ruleset's own folder in place."""
    includer = Includer(partial(find_include, folder), files)
    files.append(path)

    def spliced(text: str, chain: tuple[Path, ...]) -> str:
        def included(line: re.Match[str]) -> str:
            if not line[1].startswith(f"{folder.resolve().name}/"):
                return line[0]
            place = Place(chain[-1], text.count("\n", 0, line.start()) + 1)
            inner = find_include(folder, line[1], place)
            return spliced(includer.read(inner, chain, place), (*chain, inner))

        return _INCLUDE.sub(included, text)

    return spliced(read_text(path), (path,))


def _starting_government(text: str, path: Path) -> SectionFile:
    """Return the one entry that is simulated of the nations' file."""
    entry = STARTING_GOVERNMENT.search(text)
    lines_before = "\n" * max(1, text.count("\n", 0, entry.start())) if entry else ""
    return parse_sections(f"[compatibility]{lines_before}{entry[0]}" if entry else "", path)
