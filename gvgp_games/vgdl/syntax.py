"""From text to sections and their lines. Nothing in the text is ever evaluated."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from kb.errors import InputError, did_you_mean

MAX_LINES = 5000
MAX_LINE_LENGTH = 5000
MAX_DEPTH = 50

FORMS = {
    None: "a game starts with: BasicGame parameter=value ...",
    "SpriteSet": "a sprite type is written: name > Class parameter=value ...",
    "InteractionSet": "an interaction is written: sprite other ... > effect parameter=value ...",
    "TerminationSet": "a termination is written: Condition parameter=value ...",
    "LevelMapping": "a mapping is written: character > sprite ...",
}
SECTIONS = {name.casefold(): name for name in FORMS if name}
_FOREIGN_SECTIONS = {"parameterset": "GVGAI's game spaces", "conditionalset": "RC_RL's conditions"}


@dataclass
class Line:
    """A line's words and parameters, and the lines that are indented under it."""

    words: list[str]
    parameters: dict[str, str]
    number: int
    indent: str = ""
    children: list["Line"] = field(default_factory=list)
    repeated: tuple[str, ...] = ()  # the parameters that it gives two values
    lacks_arrow: bool = False  # an interaction without its ">"


@dataclass
class Syntax:
    """A file's header and its sections. A section's lines are its children."""

    header: Line
    sections: list[Line]

    def lines(self, section: str) -> list[Line]:
        """Return the lines of all sections of this name."""
        return [line for heading in self.sections if heading.words == [section] for line in heading.children]


def parse(text: str, file: Path) -> Syntax:
    """Return the lines of a game, not yet nested."""
    from lark import UnexpectedInput

    rows = text.split("\n")
    if len(rows) > MAX_LINES:
        raise InputError(f"a game may have at most {MAX_LINES:,} lines", file, MAX_LINES + 1)
    for number, row in enumerate(rows, start=1):
        if len(row.partition("#")[0]) > MAX_LINE_LENGTH:
            raise InputError(f"a line may have at most {MAX_LINE_LENGTH:,} characters", file, number)
    try:
        header, *sections = _parser().parse(text + "\n").children
    except UnexpectedInput as error:
        raise _explain(rows, min(max(error.line, 1), len(rows)), file) from None
    for line in (header, *sections, *(line for section in sections for line in section.children)):
        row = rows[line.number - 1]
        line.indent = row[: len(row) - len(row.lstrip())]
    return Syntax(header, sections)


def nest(lines: list[Line], tab_size: int, file: Path) -> tuple[list[Line], list[Line]]:
    """Put each line under the nearest earlier one that is indented less.

    Return the outermost lines, and the lines that are not indented as far as their eldest sibling.
    """
    root = Line([], {}, 0)
    open_lines, uneven = [(-1, root)], []
    for line in lines:
        line = replace(line, indent=line.indent.expandtabs(tab_size), children=[])
        while open_lines[-1][0] >= len(line.indent):
            open_lines.pop()
        siblings = open_lines[-1][1].children
        if siblings and len(siblings[0].indent) != len(line.indent):
            uneven.append(line)
        siblings.append(line)
        open_lines.append((len(line.indent), line))
        if len(open_lines) > MAX_DEPTH + 1:
            raise InputError(f"lines may nest at most {MAX_DEPTH} deep", file, line.number)
    return root.children, uneven


def descendants(lines: list[Line]) -> Iterator[Line]:
    """Yield each line, followed by those nested under it."""
    for line in lines:
        yield line
        yield from descendants(line.children)


def _explain(rows: list[str], number: int, file: Path) -> InputError:
    """Say what a line should look like in its section."""
    words = [row.partition("#")[0].split() for row in rows[:number]]
    found = " ".join(words[-1])
    earlier = [row[0].casefold() for row in words[:-1] if row]
    section = next((SECTIONS[word] for word in reversed(earlier) if word in SECTIONS), None)
    if not found:
        return InputError(f"the file holds no game; {FORMS[None]}", file, number)
    if owner := _FOREIGN_SECTIONS.get(found.casefold()):
        return InputError(f"{found} belongs to {owner}, which are not supported", file, number)
    if len(words[-1]) == 1 and earlier and (near := did_you_mean(found, SECTIONS.values(), most=1)):
        return InputError(f'no section is named "{found}"{near}', file, number)
    form = FORMS[section] if section or not earlier else f"a section starts with one of {', '.join(SECTIONS.values())}"
    return InputError(f'cannot read "{found[:80]}"; {form}', file, number)


class _Lines:
    """What lark makes of each rule of the grammar. Its tokens are strings that know their line."""

    def parameter(self, parts: list[str]) -> list[tuple[str, str]]:
        return [(str(parts[0]), str(parts[1]))]

    def parameters(self, parts: list[list[tuple[str, str]]]) -> list[tuple[str, str]]:
        return [pair for part in parts for pair in part]

    def header(self, parts: list[Any]) -> Line:
        words = [str(part) for part in parts if isinstance(part, str)]
        pairs = self.parameters([part for part in parts if isinstance(part, list)])
        given = dict(pairs)
        return Line(words, given, parts[0].line, repeated=tuple(name for name, text in pairs if given[name] != text))

    def arrowless(self, parts: list[Any]) -> Line:
        return replace(self.header(parts), lacks_arrow=True)

    sprite = interaction = termination = mapping = header

    def section(self, parts: list[Any]) -> Line:
        return Line([SECTIONS[parts[0].casefold()]], {}, parts[0].line, children=parts[1:])


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", transformer=_Lines())
