"""Drawing a table. No screen is needed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reasoner.statistics import Interval

_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}  # names stay text


class Plot(NamedTuple):
    """The parts of a `Table` that are drawn."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    plot: str
    measure: str


def draw(table: Plot) -> Figure:
    with matplotlib.rc_context(_STYLE):
        figure = _intervals(table) if table.plot == "intervals" else _series(table)
        figure.suptitle(table.title)
        figure.draw_without_rendering()  # makes the tick labels while the style holds
    return figure


def _series(table: Plot) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    (_bars if table.plot == "bars" else _lines)(axes, table)
    axes.set(xlabel=table.columns[0], ylabel=table.measure)
    axes.legend(frameon=False)
    return figure


def _bars(axes: Axes, table: Plot) -> None:
    across, *series = zip(*table.rows, strict=True)
    width = 0.8 / len(series)
    for at, (label, heights) in enumerate(zip(table.columns[1:], series, strict=True)):
        shift = (at - (len(series) - 1) / 2) * width
        axes.bar([x + shift for x in range(len(across))], heights, width, label=label)
    axes.set_xticks(range(len(across)), across)


def _lines(axes: Axes, table: Plot) -> None:
    across, *series = zip(*table.rows, strict=True)
    for label, cells in zip(table.columns[1:], series, strict=True):
        points = [(x, _interval(cell)) for x, cell in zip(across, cells, strict=True) if _is_number(cell)]
        if points:
            xs, (values, lows, highs) = [x for x, _ in points], zip(*(point for _, point in points), strict=True)
            (line,) = axes.plot(xs, values, marker="o", markersize=4, label=label)
            axes.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)


def _intervals(table: Plot) -> Figure:
    panels = [at for at in range(len(table.columns)) if any(isinstance(row[at], Interval) for row in table.rows)]
    labels = [" · ".join(cell for cell in row[: panels[0]] if cell and isinstance(cell, str)) for row in table.rows]
    figure = Figure(figsize=(3 + 2.8 * len(panels), 1.9 + 0.3 * len(labels)), layout="constrained")
    (frames,) = figure.subplots(1, len(panels), sharex=bool(table.measure), sharey=True, squeeze=False)
    for axes, column in zip(frames, panels, strict=True):
        _panel(axes, table, column)
        axes.set(ylim=(len(labels) - 0.5, -0.5))
        axes.set_yticks(range(len(labels)), labels)
    keys = {line.get_label(): line for axes in frames for line in axes.get_legend_handles_labels()[0]}
    figure.legend(handles=list(keys.values()), loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def _panel(axes: Axes, table: Plot, column: int) -> None:
    name = table.columns[column]
    lines, values, lows, highs = _points(table, column)
    axes.hlines(lines, lows, highs, color="C0")
    axes.plot(values, lines, "o", color="C0", label="measured, with its 95% interval")
    for other, heading in enumerate(table.columns):
        if heading.startswith(f"{name}, "):
            lines, values, *_ = _points(table, other)
            axes.plot(values, lines, "D", color="C1", fillstyle="none", label=heading.removeprefix(f"{name}, "))
    axes.set(xlabel=table.measure or name, title=name if table.measure else "")
    axes.grid(axis="x", alpha=0.3)


def _points(table: Plot, column: int) -> list[tuple[float, ...]]:
    """Return the rows that have a number in a column, and their values, lower bounds and upper bounds."""
    points = [(line, *_interval(row[column])) for line, row in enumerate(table.rows) if _is_number(row[column])]
    return list(zip(*points, strict=True)) or [()] * 4


def _is_number(cell: object) -> bool:
    return isinstance(cell, Interval | int | float)


def _interval(cell: Any) -> Interval:
    return cell if isinstance(cell, Interval) else Interval(cell, cell, cell)
