"""Tables of results, as text, CSV, a plot and an HTML report."""

import csv
import io
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec.structs import asdict

from kb.errors import InputError
from kb.files import check_writable, write_file
from reasoner.trace import Episode

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE = """body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;max-width:72rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse;font-variant-numeric:tabular-nums}svg{max-width:100%;height:auto;margin-top:1rem}
th,td{text-align:left;padding:.3rem .8rem;border-bottom:1px solid #d8dde5}p{color:#556}"""


class Table(NamedTuple):
    """Rows of text, numbers and `reasoner.statistics.Interval`s.

    A "lines" or "bars" plot draws each further column against the first. An "intervals" plot has a panel for each
    column of intervals, with a row of the table on each line, labelled by the columns of text before them. A column
    headed "NAME, SOURCE", such as "wins, paper", is marked in the panel of NAME.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    plot: Literal["", "lines", "bars", "intervals"] = ""
    measure: str = ""  # what all the plotted columns measure, if it is one thing

    def __str__(self) -> str:
        lines = [list(self.columns), *([cell_text(cell) for cell in row] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["─" * width for width in widths])
        body = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join(filter(None, [self.title, *body, self.note]))

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{escape(column)}</th>" for column in self.columns)
        body = "".join(
            "<tr>" + "".join(f"<td>{escape(cell_text(cell))}</td>" for cell in row) + "</tr>" for row in self.rows
        )
        return f"<h2>{escape(self.title)}</h2><table><tr>{head}</tr>{body}</table><p>{escape(self.note)}</p>"

    def figure(self) -> "Figure":
        from goalwright.experiments.plots import Plot, draw

        return draw(Plot(self.title, self.columns, self.rows, self.plot, self.measure))

    def save_plot(self, file: Path) -> None:
        check_plot(file)
        picture = io.BytesIO()
        self.figure().savefig(picture, format=file.suffix[1:].casefold(), dpi=150)
        write_file(file, picture.getvalue())


def check_plot(file: Path) -> None:
    check_writable(file)
    if file.suffix.casefold() not in (".png", ".svg", ".pdf"):
        raise InputError("a plot's name ends in .png, .svg or .pdf", file)


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "–" if cell != cell else f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
    return "" if cell is None else str(cell)


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Return rows as CSV. Text that a spreadsheet would run as a formula gets an apostrophe first."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in (columns, *rows))
    return text.getvalue()


def episodes_csv(episodes: Sequence[Episode]) -> str:
    """Return a row for each episode, with a column for each setting and each figure of its stats."""
    rows = [
        {name: value for name, value in asdict(episode).items() if name not in ("settings", "stats")}
        | {f"settings.{name}": value for name, value in episode.settings.items()}
        | {f"stats.{name}": value for name, value in episode.stats.items()}
        for episode in episodes
    ]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return as_csv(columns, ([row.get(column) for column in columns] for row in rows))


def as_report(title: str, tables: Iterable[Table]) -> str:
    """Return tables and their plots as one self-contained page."""
    parts = []
    for table in tables:
        parts.append(table._repr_html_())
        if table.plot:
            picture = io.StringIO()
            table.figure().savefig(picture, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
            parts.append("<svg" + picture.getvalue().partition("<svg")[2])
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    return f"{head}<h1>{escape(title)}</h1>{''.join(parts)}</html>"
