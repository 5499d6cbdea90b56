"""Freeciv's section files, parsed into sections of entries that know where they were written."""

import itertools
import re
from collections.abc import Callable, Collection, Container, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lark import Lark, Token, Transformer, UnexpectedInput

from freeciv_lite.ruleset.model import Place, Scalar, Slip
from kb.errors import InputError, did_you_mean
from kb.files import MAX_FILE_BYTES, read_text

MAX_INCLUDE_DEPTH = 32
MAX_INCLUDES = 2000
MAX_NUMBER = 2**31 - 1

T = TypeVar("T")
KIND_NAMES = {int: "a whole number", bool: "TRUE or FALSE", str: "text in double quotes"}


def plain(name: str) -> str:
    """Return a name without its translation qualifier.

    >>> plain("?unit:Workers")
    'Workers'
    """
    return (re.sub(r"^\?[^:]*:", "", name) if name.startswith("?") else name).strip()


def distinct(name: str, taken: Container[str]) -> str:
    """Return a name or, if it is taken in any letter case, the first numbered one that is not.

    >>> distinct("Workers", {"workers"})
    'Workers (2)'
    """
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return next(each for each in names if each.lower() not in taken)


class Entry(NamedTuple):
    """The values under one key."""

    values: tuple[Scalar, ...]
    place: Place


@dataclass
class Section:
    """A section, or one row of a table. Keys are in lower case; a getter with no default needs its key.

    It remembers which keys were asked for, so that whatever a loader has passed over can be listed.
    """

    name: str
    place: Place
    entries: dict[str, Entry | tuple[Token, Path]] = field(default_factory=dict)
    tables: dict[str, tuple[list[Token], Path]] = field(default_factory=dict)
    requirements: dict[str, list["Section"]] = field(default_factory=dict)  # the tables of one that is made of facts
    slips: list[Slip] | None = None  # where to note a mistake that a server passes over; if None, it is an error
    used: set[str] = field(default_factory=set)
    prefix: str = ""  # of a row's keys among its section's, as in "bonuses0."

    def __contains__(self, key: str) -> bool:
        return key in self.entries or key in self.tables

    def place_of(self, key: str) -> Place:
        """Return where the key is written, or else where the section starts."""
        if key in self.entries:
            return self.entry(key).place
        return self.requirements[key][0].place if key in self.requirements else self.place

    def error(self, key: str, cause: str) -> InputError:
        """Return an error that points at the key."""
        return InputError(cause, *self.place_of(key))

    def number(self, key: str, default: int | None = None, least: int = -MAX_NUMBER, most: int = MAX_NUMBER) -> int:
        """Return a whole number within bounds."""
        value = self._one(key, int, default)
        if not least <= value <= most:
            cause, value = f"{key} is {value}, but must be from {least} to {most}", max(least, min(value, most))
            self.slip(key, cause, f"it is taken as {value}")
        return value

    def flag(self, key: str, default: bool | None = None) -> bool:
        """Return a truth value."""
        return self._one(key, bool, default)

    def text(self, key: str, default: str | None = None) -> str:
        """Return a string."""
        return self._one(key, str, default)

    def word(self, key: str, default: str | None = None) -> str:
        """Return a word of a closed vocabulary, in lower case."""
        return self.text(key, default).strip().lower()

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        """Return one of the given words."""
        if (word := self.word(key, default)) not in choices:
            raise self.error(key, f'{key} cannot be "{self.text(key)}"{did_you_mean(word, choices)}')
        return word

    def disregard(self, key: str) -> None:
        """Take back having asked for a key whose value turns out not to be simulated."""
        self.used.discard(self.prefix + key)

    def value(self, key: str) -> Scalar:
        """Return a value of any type."""
        self.used.add(self.prefix + key)
        return self.entry(key).values[0]

    def numbers(self, key: str) -> tuple[int, ...]:
        """Return a vector of whole numbers, empty if the key is absent."""
        return self._all(key, int) if key in self else ()

    def texts(self, key: str) -> tuple[str, ...]:
        """Return a vector of strings, without the empty string that stands for an empty vector."""
        return tuple(filter(None, self._all(key, str))) if key in self else ()

    def words(self, key: str) -> frozenset[str]:
        """Return a set of words, in lower case."""
        return frozenset(text.strip().lower() for text in self.texts(key))

    def rows(self, key: str) -> list["Section"]:
        """Return a table's rows, none if the key is absent. Surplus cells make the last column a vector."""
        if key not in self.tables:
            if key in self.entries and self._all(key, object) != ("",):
                self.slip(key, f"{key} must be a table in braces", "it is passed over")
            return self._spelled_out_rows(key)
        (header, *lines), file = self.tables[key]
        columns = [str(column).lower() for column in _split(header)]
        rows = []
        for line in lines:
            place, values = Place(file, line.line or 0), _split(line)
            cells = [(value,) for value in values[: len(columns) - 1]] + [values[len(columns) - 1 :]]
            row = Section(f"this row of {key}", place)
            row.entries.update((name, Entry(cell, place)) for name, cell in zip(columns, cells, strict=False) if cell)
            rows.append(row)
        return rows

    def _spelled_out_rows(self, key: str) -> list["Section"]:
        """Return the rows of a table that is written as entries: `reqs0.type`, `reqs0.name`, `reqs1.type`."""
        rows: dict[int, Section] = {}
        for name in self.entries:
            if name.startswith(key) and (cell := re.fullmatch(r"(\d{1,9})\.(.+)", name[len(key) :])):
                if (row := rows.get(int(cell[1]))) is None:
                    row = rows[int(cell[1])] = Section(f"this row of {key}", self.place_of(name), slips=self.slips)
                    row.used, row.prefix = self.used, f"{self.prefix}{key}{cell[1]}."
                row.entries[cell[2]] = self.entries[name]
        return [rows[number] for number in sorted(rows)]

    def slip(self, key: str, cause: str, outcome: str) -> None:
        """Note a mistake that a server passes over, or raise it where there is nobody to tell."""
        if self.slips is None:
            raise self.error(key, cause)
        self.slips.append(Slip(self.place_of(key), f"{cause}; {outcome}"))

    def entry(self, key: str) -> Entry:
        """Return the values under a key, without marking it as used."""
        if key in self.tables:
            raise self.error(key, f"{key} in {self.name} must not be a table")
        if key not in self.entries:
            raise self.error(key, f'{self.name} needs "{key}"')
        entry = self.entries[key]
        if isinstance(entry, Entry):
            return entry
        return Entry(_split(entry[0]), Place(entry[1], entry[0].line or 0))

    def _all(self, key: str, kind: type[T]) -> tuple[T, ...]:
        values: Any = self.entry(key).values
        self.used.add(self.prefix + key)
        for value in values:
            if not _is_of(value, kind):
                self.slip(key, f"{key} must be {KIND_NAMES[kind]}, not {value!r:.40}", "it is taken as empty")
                return ()
        return values

    def _one(self, key: str, kind: type[T], default: T | None) -> T:
        if default is not None and key not in self:
            return default
        first, *rest = self._all(key, object)
        if not _is_of(first, kind):
            cause = f"{key} must be {KIND_NAMES[kind]}, not {first!r:.40}"
            if default is None:
                raise self.error(key, cause)
            self.slip(key, cause, f"it is taken as {default!r}")
            return default
        if rest:
            self.slip(key, f"{key} takes one value, not {len(rest) + 1}", "the first is used")
        return bool(first) if kind is bool else first  # type: ignore[return-value]


def _is_of(value: object, kind: type) -> bool:
    return type(value) is kind or kind is object or (kind is bool and value in (0, 1))


@dataclass
class SectionFile:
    """The sections of a file and of those that it includes, in order."""

    path: Path
    sections: dict[str, Section] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)

    def __getitem__(self, name: str) -> Section:
        """Return a section; one that is absent is empty."""
        return self.sections.get(name) or Section(f"[{name}]", Place(self.path, 1))

    def starting(self, *prefixes: str) -> list[Section]:
        """Return the sections whose names start with one of the prefixes."""
        return [section for name, section in self.sections.items() if name.startswith(prefixes)]

    def required(self, name: str) -> Section:
        """Return a section that must be there."""
        if name not in self.sections:
            raise InputError(f"the section [{name}] is missing{did_you_mean(name, self.sections, 1)}", self.path, 1)
        return self.sections[name]


FindInclude = Callable[[str, Place], Path]


def parse_sections(text: str, path: Path, find_include: FindInclude | None = None) -> SectionFile:
    """Parse a section file's text. Includes are followed only if there is a way to find them."""
    result = SectionFile(path, files=[path])
    statements = Includer(find_include, result.files).statements(text, (path,))
    section = None
    for file, head, body in statements:
        if head.type == "SECTION":
            name = head[1:-1].strip()
            section = result.sections.setdefault(name.lower(), Section(f"[{name}]", Place(file, head.line or 0)))
            continue
        key = head[: head.index("=")].rstrip().lower()
        if section is None:
            raise InputError(f'"{key}" comes before any [section]', file, head.line)
        if key in section:
            raise InputError(f'"{key}" is given twice in {section.name}', file, head.line)
        if isinstance(body, list):
            section.tables[key] = body, file
        else:
            section.entries[key] = body, file
    return result


@dataclass
class Includer:
    """Splices included files in, within limits."""

    find_include: FindInclude | None
    files: list[Path]
    included_size: int = 0

    def statements(self, text: str, chain: tuple[Path, ...]) -> Iterator[tuple[Path, Token, Any]]:
        """Yield the file, head and body of each statement of the last file of the chain."""
        for statement in _parse(text, chain[-1]):
            if not isinstance(statement, Token):
                yield chain[-1], statement[0], statement[1]
            elif statement.type == "SECTION":
                yield chain[-1], statement, None
            elif self.find_include:
                place = Place(chain[-1], statement.line or 0)
                path = self.find_include(statement.split('"')[1], place)
                yield from self.statements(self.read(path, chain, place), (*chain, path))

    def read(self, path: Path, chain: tuple[Path, ...], place: Place) -> str:
        """Return the text of a file that the last of a chain includes."""
        if any(path.samefile(outer) for outer in chain):
            raise InputError("include cycle: " + " includes ".join(file.name for file in (*chain, path)), *place)
        if len(chain) > MAX_INCLUDE_DEPTH:
            raise InputError(f"includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}", *place)
        self.files.append(path)
        self.included_size += path.stat().st_size
        if len(self.files) > MAX_INCLUDES or self.included_size > MAX_FILE_BYTES:
            raise InputError(f"includes pass the limit of {MAX_INCLUDES:,} files or {MAX_FILE_BYTES:,} bytes", *place)
        return read_text(path)


class _Statements(Transformer):
    """Turns the tree into a list of tokens and (key, body) pairs while it is parsed."""

    start = list
    entry = tuple

    def table(self, children: list[Token]) -> tuple[Token, list[Token]]:
        return children[0], children[1:]


@cache
def _parser() -> Lark:
    return Lark.open("sections.lark", rel_to=__file__, parser="lalr", transformer=_Statements())


def _parse(text: str, path: Path) -> Any:
    try:
        return _parser().parse(text + "\n")
    except UnexpectedInput as error:
        raise _syntax_error(error, text, path) from None


def _syntax_error(error: UnexpectedInput, text: str, path: Path) -> InputError:
    """Name the mistake in the user's words."""
    expected = error.interactive_parser.accepts()
    token = getattr(error, "token", None)
    position = len(text) if token is not None and token.type == "$END" else error.pos_in_stream or 0
    rest = text[position : position + 200].partition("\n")[0].strip()
    line = text.count("\n", 0, min(position, len(text.rstrip()))) + 1
    stack = error.state.value_stack
    last = stack[-1] if stack and isinstance(stack[-1], Token) else None
    if last is not None and last.type == "VECTOR" and (runaway := _RUNAWAY.search(last)):
        line = (last.line or 0) + last.count("\n", 0, runaway.start())
        cause = "a string on this line lacks its closing quote"
    elif rest.startswith(","):
        cause = "a value must follow this comma"
    elif "_CLOSE" in expected and (not rest or rest[0] == "[" or re.match(r"[\w.]+\s*=", rest)):
        cause = "the table above lacks its closing brace"
    elif not rest:
        cause = "the file ends in the middle of an entry"
    elif "VECTOR" in expected and rest[0] in '"_':
        cause = "a string lacks its closing quote or bracket"
    elif "VECTOR" in expected:
        cause = f"expected a number, TRUE, FALSE or text in double quotes, not {rest[:40]!r}"
    elif "KEY" in expected:
        cause = f"expected a [section], key = value or *include, not {rest[:40]!r}"
    else:
        cause = f"expected a comma or the end of the line before {rest[:40]!r}"
    return InputError(f"syntax error: {cause}", path, line)


_RUNAWAY = re.compile(r'"[^"\n\\]*+\n[^"]*+"\Z')
_VALUE = re.compile(
    r""""((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)'|[;#][^\n]*|\$([^$]*)\$|\*([^*]+)\*|([\w.+-]+)""", re.S
)
_ESCAPE = re.compile(r"\\(.)", re.S)


def _split(vector: str) -> tuple[Scalar, ...]:
    """Return the values of a vector that the grammar has accepted. A file's text is left as its name."""
    values: list[Scalar] = []
    for match in _VALUE.finditer(vector):
        group = match.lastindex
        if group is None or match[0] == "_":  # a comment, or the translation mark
            continue
        text = match[group]
        if group <= 2:
            values.append(_ESCAPE.sub(_unescape, text) if "\\" in text else text)
        elif group <= 4:
            values.append(text)
        elif text[0].isalpha():
            values.append(text.lower() == "true")
        else:
            values.append(float(text) if "." in text else int(text))
    return tuple(values)


def _unescape(escape: re.Match[str]) -> str:
    return {"\n": "", "n": "\n"}.get(escape[1], escape[1])
