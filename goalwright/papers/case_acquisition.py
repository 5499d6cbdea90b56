"""Ontañón, "Case Acquisition Strategies for Case-Based Reasoning in Real-Time Strategy Games" (2012): Table 2."""

from statistics import fmean

from goalwright.experiments.tables import Table
from goalwright.papers.lab import Lab
from reasoner.statistics import Interval, mean_interval
from reasoner.trace import Episode

GAMES = 25
OPPONENTS = ("footmen-rush", "archers-rush", "catapults-rush", "knights-rush", "expert")
OUTCOMES = {"win": "wins", "tie": "ties", "loss": "losses"}
PUBLISHED = {  # wins, ties, losses
    "expert": (8, 6, 11),
    "cbr-rl": (1, 3, 21),
    "cbr-sml": (2, 2, 21),
    "cbr-shl": (2, 2, 21),
    "cbr-dgml": (4, 4, 17),
    "cbr-dghl": (2, 3, 20),
    "cbr-tsml": (5, 5, 15),
    "cbr-tshl": (3, 5, 16),  # as printed, though they add up to 24
}


def reproduce(lab: Lab) -> list[Table]:
    """Train on several sets of five demonstrations, and play each player against each opponent on each map."""
    sets, levels, opponents = (2, (2, 4), OPPONENTS[3:4]) if lab.quick else (5, range(5), OPPONENTS)
    rows = []
    for player in (*PUBLISHED, "lattice"):
        rounds = [
            lab.run("rts", player, [training], levels, settings={"opponent": list(opponents), "training": training})
            for training in range(sets)
        ]
        counts = (_count(rounds, outcome) for outcome in OUTCOMES)
        pairs = zip(PUBLISHED.get(player, (None,) * len(OUTCOMES)), counts, strict=True)
        means = [fmean(one.stats[key] for games in rounds for one in games) for key in ("destroyed", "lost")]
        rows.append([player, *(cell for pair in pairs for cell in pair), *means])
    note = (
        f"Means and 95% intervals over {sets} training sets, of {len(levels) * len(opponents)} games each, scaled to "
        f"{GAMES}. Destroyed and lost count units and buildings a game."
    )
    columns = (
        "player",
        *(name + whose for name in OUTCOMES.values() for whose in (", paper", "")),
        "destroyed",
        "lost",
    )
    return [Table("Case acquisition strategies (Table 2)", columns, rows, note, "intervals", f"games of {GAMES}")]


def _count(rounds: list[list[Episode]], outcome: str) -> Interval:
    mean, low, high = mean_interval([GAMES * fmean(one.outcome == outcome for one in games) for games in rounds])
    return Interval(mean, max(low, 0.0), min(high, GAMES))
