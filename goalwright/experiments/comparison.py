"""What a sweep shows: each player's scores and wins, and its difference from the first player on the same games."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from goalwright.experiments.tables import Table
from reasoner.statistics import Interval, mean_interval, paired_p, rate_interval
from reasoner.trace import Episode

_BAR_WIDTH = 40
_COLUMNS = ("game", "player", "settings", "episodes", "failures", "score", "wins %", "paired difference", "p")
_NOTE = "Brackets hold 95% confidence intervals. A difference is in score, from the game's first row (paired t-test)."


class Comparison(list[Episode]):
    """The episodes of a sweep. It prints as their table."""

    by_level = False  # whether the table has rows for each level

    def table(self) -> Table:
        groups: dict[str, dict[tuple[str, str], list[Episode]]] = {}
        for episode in self:
            settings = " ".join(f"{name}={value}" for name, value in episode.settings.items())
            game = f"{episode.game}, level {episode.level}" if self.by_level else episode.game
            groups.setdefault(game, {}).setdefault((episode.player, settings), []).append(episode)
        short = len({Path(game).name for game in groups}) == len(groups)
        rows = [
            [Path(game).name if short else game, *label, *_figures(episodes, next(iter(players.values())))]
            for game, players in groups.items()
            for label, episodes in players.items()
        ]
        errors = sorted({episode.stats["error"] for episode in self if episode.outcome == "failure"})
        failures = [f"Failures count neither as losses nor in the scores: {error}" for error in errors]
        kept = [at for at in range(len(_COLUMNS)) if any(row[at] for row in rows)]
        columns, cells = [_COLUMNS[at] for at in kept], [[row[at] for at in kept] for row in rows]
        return Table("Players compared", columns, cells, "\n".join([_NOTE, *failures]), "intervals")

    def __str__(self) -> str:
        table = self.table()
        return f"{table}\n\n{_text_plot(table)}"

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def _figures(episodes: list[Episode], first: list[Episode]) -> list[Any]:
    scores, baseline = _scores(episodes), _scores(first)
    wins = rate_interval(sum(episode.outcome == "win" for episode in episodes), len(scores))
    differences = [score - baseline[game] for game, score in scores.items() if game in baseline]
    p = f"{paired_p(differences):.2g}" if len(differences) > 1 else None
    paired = [None, None] if episodes is first else [mean_interval(differences), p]
    percent = Interval(*(100 * share for share in wins))
    return [len(episodes), len(episodes) - len(scores), mean_interval(list(scores.values())), percent, *paired]


def _scores(episodes: Sequence[Episode]) -> dict[tuple[int, int], float]:
    return {(episode.level, episode.seed): episode.score for episode in episodes if episode.outcome != "failure"}


def _text_plot(table: Table) -> str:
    """Draw each row's score and its interval, on one scale for each game."""
    scores: list[Interval] = [row[table.columns.index("score")] for row in table.rows]
    labels = [" ".join(row[: table.columns.index("episodes")]) for row in table.rows]
    lines = []
    for row, label, score in zip(table.rows, labels, scores, strict=True):
        peers = [other for peer, other in zip(table.rows, scores, strict=True) if peer[0] == row[0]]
        ends = [0.0, *(end for other in peers for end in other if math.isfinite(end))]
        if math.isfinite(score.estimate):
            scale = _BAR_WIDTH / (max(ends) - min(ends) or 1)
            at, low, high = (round(((x if math.isfinite(x) else score.estimate) - min(ends)) * scale) for x in score)
            bar = " " * low + "─" * (at - low) + "●" + "─" * (high - at)
            lines.append(f"{label:{max(map(len, labels))}} │{bar} {score.estimate:.1f}")
    return "\n".join(lines)
