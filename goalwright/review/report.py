"""A review as one HTML file, with plots."""

from collections.abc import Iterator
from pathlib import Path

from goalwright.experiments.tables import Table, as_report
from goalwright.review.results import Changes, Review
from reasoner.statistics import Interval

_PLOTTED = 15  # items


def page(review: Review) -> str:
    return as_report(f"Review of {Path(review.game).name}", (table for table in _tables(review) if table.rows))


def _tables(review: Review) -> Iterator[Table]:
    rows = [
        [one.kind, one.subject, _place(one.file, one.line), one.text, one.evidence, one.episode]
        for one in review.findings
    ]
    yield Table(
        "Findings",
        ["kind", "subject", "where", "why", "in play", "episode"],
        rows or [["", "", "", "None.", "", ""]],
        " ".join(review.notes),
    )
    if review.changes:
        yield from _changes(review.changes)
    levels = [
        [one.level, one.verdict, _place(one.file, one.line), one.reason, " → ".join(one.subgoals), "; ".join(one.traps)]
        for one in review.levels
    ]
    yield Table("Levels", ["level", "verdict", "where", "why", "the way", "lost for good by"], levels)
    won = [one for one in review.levels if one.solution]
    lengths = [[str(one.level), len(one.solution)] for one in won]
    yield Table("Length of the solutions", ["level", "solution"], lengths, plot="bars", measure="steps")
    rated = [one for one in review.levels if one.win_rates]
    rates = [[str(one.level), *(100 * rate for rate in one.win_rates.values())] for one in rated]
    yield Table(
        "Wins of weaker players", ["level", *(rated[0].win_rates if rated else ())], rates, "", "bars", "wins %"
    )
    trials = [[one.subject, one.strategy, one.gain, one.score_without, one.games] for one in review.trials]
    columns = ["item", "told", "gain in score", "score with it forbidden", "paired games"]
    yield Table("What an item is worth", columns, trials, plot="intervals")
    chosen = [[one.action, one.per_game] for one in review.usage[:_PLOTTED]]
    yield Table("The items chosen most", ["action", "times a game"], chosen, plot="intervals")
    usage = [
        [
            one.action,
            one.games_legal,
            one.games_chosen,
            one.times_chosen,
            None if one.miss is None else f"{one.miss:.0%}",
        ]
        for one in review.usage
    ]
    yield Table("All items", ["action", "games legal", "games chosen", "times chosen", "nearest miss"], usage)


def _changes(changes: Changes) -> Iterator[Table]:
    rows = [
        [title, one.subject, one.text]
        for title in ("rules", "influences", "goals", "levels")
        for one in getattr(changes, title)
    ]
    yield Table(
        f"Against {changes.against}", ["in", "subject", "change"], rows or [["", "", "The rules are the same."]]
    )
    if changes.score and changes.wins:
        paired = [[f"{changes.games} paired games", changes.score, Interval(*(100 * share for share in changes.wins))]]
        yield Table("The difference in play", ["new less old", "score", "wins %"], paired, plot="intervals")


def _place(file: str, line: int) -> str:
    return f"{file}:{line}" if file else ""
