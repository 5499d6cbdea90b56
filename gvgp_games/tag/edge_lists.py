"""Edge lists, as networkx and spreadsheets save them."""

import csv
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from kb.errors import InputError

SUFFIXES = (".edges", ".edgelist", ".csv", ".tsv")

_SEPARATORS = "\t;,"  # the rarest within a name first
_MOST_TITLES = 20
_SURE_HEADINGS = (("source", "target"), ("from", "to"))
_HEADINGS = (
    *_SURE_HEADINGS,
    *(("src", "dst"), ("src", "dest"), ("source", "destination"), ("origin", "destination")),
    *(("start", "end"), ("tail", "head"), ("parent", "child"), ("u", "v")),
)
_NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?")
_QUOTED = r'"[^"]*"'


class Edge(NamedTuple):
    one: str
    other: str
    line: int


class _Row(NamedTuple):
    cells: list[str]
    line: int


def read_edges(text: str, path: Path, notes: list[str]) -> list[Edge]:
    """Return the edges of a file, and add to `notes` whatever was left out or taken for granted."""
    return _EdgeList(path, notes).read(text)


class _EdgeList:
    def __init__(self, path: Path, notes: list[str]) -> None:
        self.path, self.notes = path, notes
        self.is_sheet = path.suffix.casefold() in (".csv", ".tsv")
        self.separator = ""  # of the whole file; if it has none, each line may have its own

    def note(self, text: str, line: int) -> None:
        self.notes.append(f"{self.path.name}:{line}: {text}")

    def read(self, text: str) -> list[Edge]:
        rows = self.rows(text)
        for title in rows[: self.count_titles(rows)]:
            self.note("this row is taken for a title", title.line)
            rows.remove(title)
        if not rows:
            return []
        width = max(len(row.cells) for row in rows)
        if width > 100:
            raise InputError("an edge list has at most 100 columns", self.path, rows[0].line)
        rows = [_Row(row.cells + [""] * (width - len(row.cells)), row.line) for row in rows]
        if columns := _headed(rows):
            heading = rows.pop(0)
            if others := [name for column, name in enumerate(heading.cells) if name and column not in columns]:
                self.note(f"{', '.join(others)} is not used: every edge is one step, both ways", heading.line)
        else:
            if self.has_unknown_heading(rows):
                self.note("no other row has these names, so they are taken for headings", rows.pop(0).line)
            columns = self.guess_columns(rows)
        edges = [Edge(row.cells[columns[0]], row.cells[columns[1]], row.line) for row in rows]
        for edge in edges:
            if not (edge.one and edge.other):
                raise InputError("an edge is the names of its two ends, and this has one", self.path, edge.line)
        return self.respelt(edges)

    def count_titles(self, rows: list[_Row]) -> int:
        """Return how many rows stand above the headings or, without them, above the first row of two cells."""
        tops = range(min(len(rows), _MOST_TITLES + 1))
        for top in tops:
            names = [cell for row in rows[:top] for cell in row.cells if cell]
            if _headed(rows[top:]) and not _recurs(names, rows[top:]):
                return top
        return next((top for top in tops if sum(map(bool, rows[top].cells)) > 1), 0) if self.separator else 0

    def rows(self, text: str) -> list[_Row]:
        """Return the lines that are neither blank nor comments, as cells."""
        lines = [(number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
        separator = ""
        if lines and (stated := re.fullmatch(r' *"?sep=(.)"? *', lines[0][1], re.IGNORECASE)):
            separator, lines = stated[1], lines[1:]
        lines = [(number, self.uncommented(line, number)) for number, line in lines]
        if self.is_sheet and not separator:
            unquoted = [re.sub(_QUOTED, "", line) for _, line in lines]
            counts = {mark: sum(mark in line.strip() for line in unquoted) for mark in _SEPARATORS}
            separator = max(counts, key=counts.__getitem__) if any(counts.values()) else ""
        self.separator = separator
        rows = [_Row(self.cells(line, separator, number), number) for number, line in lines]
        return [row for row in rows if any(row.cells)]

    def uncommented(self, line: str, number: int) -> str:
        """Remove a comment, and the attributes that networkx writes in braces. In a cell, "Room #1" is a name."""
        masked = re.sub(_QUOTED, lambda quoted: "_" * len(quoted[0]), line)
        if any(mark in re.split(r"\{|(?:^|\s)#\s", masked)[0].strip() for mark in ",;" + "\t" * self.is_sheet):
            rest = re.search(r"\{('|\}).*$|\s#\s+[^\d\s][^,;\t]*$|^\s*#(?!\d)", masked)
        else:
            rest = re.search(r"[#{]", masked)
        if rest and self.is_sheet and rest[0].strip().startswith("#"):
            self.note(f'"{line[rest.start() :].strip()[:40]}" is taken for a comment; quote a name with a #', number)
        return line[: rest.start()] if rest else line

    def cells(self, line: str, separator: str, number: int) -> list[str]:
        if not separator:
            unquoted = re.sub(_QUOTED, "_", line).strip()
            separator = next((mark for mark in _SEPARATORS if mark in unquoted), " ")
            line = re.sub(r"\t+", "\t", line.strip())
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except (csv.Error, ValueError) as error:
            raise InputError(f"cannot read this row: {error}", self.path, number) from None
        if line.count('"') % 2 and any(part.strip().startswith('"') for part in line.split(separator)):
            raise InputError("a quotation mark is not closed; a name has one line", self.path, number)
        return [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in cells]

    def has_unknown_heading(self, rows: list[_Row]) -> bool:
        """Whether the first row names columns. If it were an edge, the board would not be connected."""
        names = [cell for cell in rows[0].cells if cell]
        if min(len(rows), len(names)) < 2 or any(_NUMBER.fullmatch(name) for name in names) or _recurs(names, rows):
            return False
        numbered = len(names[0]) > 2 and names[0][:-1] == names[1][:-1]  # node1, node2
        return numbered or (self.is_sheet and all(len(name) > 1 for name in names))

    def guess_columns(self, rows: list[_Row]) -> tuple[int, int]:
        """Return the columns of the ends where no heading names them: any others must hold numbers."""
        used = [column for column in range(len(rows[0].cells)) if any(row.cells[column] for row in rows)]
        if len(used) < 2:
            raise InputError("an edge is the names of its two ends, and this has one", self.path, rows[0].line)
        if len(used) == 2:
            return used[0], used[1]
        named = [c for c in used if not all(_NUMBER.fullmatch(row.cells[c] or "0") for row in rows)]
        counts_rows = [row.cells[used[0]] for row in rows] in ([*map(str, range(n, n + len(rows)))] for n in (0, 1))
        ends = named or (used[:2] if len(used) == 3 and not (counts_rows and self.is_sheet) else [])
        fullest = max(rows, key=lambda row: sum(map(bool, row.cells)))
        if len(ends) != 2:
            cause = "an edge is the names of its two ends; to have more columns, head those two Source and Target"
            raise InputError(cause, self.path, fullest.line)
        self.note("the numbers beside the two ends are not used: every edge is one step", fullest.line)
        return ends[0], ends[1]

    def respelt(self, edges: list[Edge]) -> list[Edge]:
        """Give names that differ only in letter case their first spelling, unless an edge joins two such."""
        if any(edge.one != edge.other and edge.one.casefold() == edge.other.casefold() for edge in edges):
            return edges
        spellings: dict[str, str] = {}
        firsts: dict[str, str] = {}
        for edge in edges:
            for name in (edge.one, edge.other):
                if name not in spellings:
                    spellings[name] = firsts.setdefault(name.casefold(), name)
                    if spellings[name] != name:
                        self.note(f'"{name}" is taken for "{spellings[name]}"', edge.line)
        return [Edge(spellings[edge.one], spellings[edge.other], edge.line) for edge in edges]


def _headed(rows: list[_Row]) -> tuple[int, int] | None:
    """Return the columns of the ends, if the first row has usual headings for them, such as "From" or "source_id"."""
    cells = rows[0].cells
    words = [re.sub(r"[ _-]?(node|vertex|place|room|id|name)$", "", cell.casefold()) for cell in cells]
    for pair in _HEADINGS:
        if set(pair) <= set(words):
            one, other = map(words.index, pair)
            if pair in _SURE_HEADINGS or (len(rows) > 1 and not _recurs([cells[one], cells[other]], rows)):
                return one, other
    return None


def _recurs(names: list[str], rows: list[_Row]) -> bool:
    folded = {name.casefold() for name in names}
    return any(cell.casefold() in folded for row in rows[1:] for cell in row.cells)
