"""A review as one HTML file, with plots."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from goalwright.experiments.tables import Table, as_report
from goalwright.review.results import Changes, LevelReport, Review
from reasoner.review.findings import Finding
from reasoner.statistics import Interval

_PLOTTED = 15  # items


def page(review: Review) -> str:
    tables = (_without_empty_columns(table) for table in _tables(review) if table.rows or table.note)
    return as_report(f"Review of {Path(review.game).name}", tables)


def _without_empty_columns(table: Table) -> Table:
    kept = [at for at in range(len(table.columns)) if any(row[at] not in ("", None) for row in table.rows)]
    return table._replace(
        columns=[table.columns[at] for at in kept], rows=[[row[at] for at in kept] for row in table.rows]
    )


def _tables(review: Review) -> Iterator[Table]:
    def rows(findings: Iterable[Finding]) -> list[list[object]]:
        return [
            [one.kind, one.subject, _place(one.file, one.line), one.text, one.evidence, one.episode] for one in findings
        ]

    columns, notes = ["kind", "subject", "where", "why", "in play", "episode"], " ".join(review.notes)
    causes = rows(one for one in review.findings if not one.follows)
    yield Table("Findings", columns, causes, notes if causes else f"Nothing was found in the rules. {notes}")
    if review.changes:
        yield from _changes(review.changes)
    yield from _levels(review.levels)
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
    solutions = [
        [one.level, one.seed, _in_runs(one.solution)] for one in review.levels if len(one.solution) == one.steps > 0
    ]
    yield Table("Solutions", ["level", "seed", "actions"], solutions)
    yield Table("What follows from the findings", columns, rows(one for one in review.findings if one.follows))
    if review.changes:  # these can run to hundreds of rows, so they come last
        title = f"Influences and goals, against {review.changes.against}"
        yield Table(title, ["in", "subject", "change"], _revisions(review.changes, "influences", "goals"))


def _levels(levels: Sequence[LevelReport]) -> Iterator[Table]:
    rows = [
        [
            one.level,
            one.verdict,
            one.difficulty,
            _place(one.file, one.line),
            one.reason,
            " → ".join(one.subgoals),
            "; ".join(one.traps),
            one.episode,
        ]
        for one in levels
    ]
    yield Table(
        "Levels", ["level", "verdict", "difficulty", "where", "why", "the way", "lost for good by", "episode"], rows
    )
    lengths = [[str(one.level), one.steps] for one in levels if one.solution]
    yield Table("Length of the solutions", ["level", "steps"], lengths, plot="bars", measure="steps")
    rated = [one for one in levels if one.win_rates]
    if any(any(one.win_rates.values()) for one in rated):
        rates = [[str(one.level), *(round(100 * rate) for rate in one.win_rates.values())] for one in rated]
        yield Table("Wins of weaker players, %", ["level", *rated[0].win_rates], rates, plot="bars", measure="wins %")
    elif rated:
        yield Table("Wins of weaker players", [], [], f"No game was won by {' or '.join(rated[0].win_rates)}.")


def _in_runs(actions: Sequence[str]) -> str:
    runs = ((action, len(list(run))) for action, run in groupby(actions))
    return ", ".join(action + f" ×{times}" * (times > 1) for action, times in runs)


def _revisions(changes: Changes, *parts: str) -> list[list[str]]:
    return [[part, one.subject, one.text] for part in parts for one in getattr(changes, part)]


def _changes(changes: Changes) -> Iterator[Table]:
    rows = _revisions(changes, "rules", "levels")
    yield Table(
        f"Against {changes.against}", ["in", "subject", "change"], rows, "" if rows else "The rules are the same."
    )
    if changes.score and changes.wins:
        paired = [[f"{changes.games} paired games", changes.score, Interval(*(100 * share for share in changes.wins))]]
        yield Table("The difference in play", ["new less old", "score", "wins %"], paired, plot="intervals")


def _place(file: str, line: int) -> str:
    return f"{file}:{line}" if file else ""
