"""Drawing a table. No screen is needed."""

from typing import Any

import matplotlib
from matplotlib.figure import Figure

from goalwright.experiments.tables import Table
from reasoner.statistics import Interval

_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}  # names stay text


def draw(table: Table) -> Figure:
    with matplotlib.rc_context(_STYLE):
        figure = _lines(table) if table.plot == "lines" else _intervals(table)
        figure.suptitle(table.title)
        figure.draw_without_rendering()  # makes the tick labels while the style holds
    return figure


def _lines(table: Table) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    across, *series = zip(*table.rows, strict=True)
    for label, cells in zip(table.columns[1:], series, strict=True):
        points = [(x, _interval(cell)) for x, cell in zip(across, cells, strict=True) if _is_number(cell)]
        if points:
            xs, (values, lows, highs) = [x for x, _ in points], zip(*(point for _, point in points), strict=True)
            (line,) = axes.plot(xs, values, marker="o", markersize=4, label=label)
            axes.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_xlabel(table.columns[0])
    axes.legend(frameon=False)
    return figure


def _intervals(table: Table) -> Figure:
    panels = [at for at in range(len(table.columns)) if any(isinstance(row[at], Interval) for row in table.rows)]
    labels = [" · ".join(cell for cell in row[: panels[0]] if cell and isinstance(cell, str)) for row in table.rows]
    figure = Figure(figsize=(3 + 2.8 * len(panels), 1.4 + 0.3 * len(labels)), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True):
        for line, row in enumerate(table.rows):
            if _is_number(row[column]):
                value, low, high = _interval(row[column])
                axes.plot([low, high], [line, line], color="C0")
                axes.plot(value, line, "o", color="C0")
        axes.set(xlabel=table.columns[column], ylim=(len(labels) - 0.5, -0.5))
        axes.set_yticks(range(len(labels)), labels)
        axes.grid(axis="x", alpha=0.3)
    return figure


def _is_number(cell: object) -> bool:
    return isinstance(cell, Interval | int | float)


def _interval(cell: Any) -> Interval:
    return cell if isinstance(cell, Interval) else Interval(cell, cell, cell)
