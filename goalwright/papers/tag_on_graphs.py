"""Figures 2 to 5 of Hoyt & Humble, "Tag on Graphs"."""

from itertools import pairwise
from typing import Any

from goalwright.experiments.tables import Table
from goalwright.papers.lab import Lab
from reasoner.statistics import Interval, mean_interval

FIRST_SEED = 5000
PUBLISHED = Interval(39.45, 36.9, 42.0)  # the middle of the paper's interval
PLAYERS = ("pomcp", "lattice")
TEAMS = ("stochastic", "feign", "ambush", "patrol", "chase", "chase,ambush", "chase,ambush,feign,patrol")


def reproduce(lab: Lab) -> list[Table]:
    def utilities(player: str, samples: int, **settings: Any) -> list[float]:
        count = samples if not lab.quick else max(samples // (10 if player == "pomcp" else 40) + 2, 7)
        episodes = lab.run("tag", player, range(FIRST_SEED, FIRST_SEED + count), settings=settings)
        return [episode.score for episode in episodes]

    def both(samples: int, **settings: Any) -> list[Interval]:
        return [mean_interval(utilities(player, samples, **settings)) for player in PLAYERS]

    base = [utilities(player, 200) for player in PLAYERS]
    bins = [
        [f"{low}–{high}", *(100 * sum(low < one <= high for one in scores) / len(scores) for scores in base)]
        for low, high in pairwise(range(0, 101, 10))
    ]
    sizes = (3, 5, 7, 10) if lab.quick else range(3, 11)
    jitters, radars = (0, 0.05, 0.1, 0.2, 0.25, 0.33), (0, 0.2, 1)
    return [
        Table(
            "Utility at the paper's settings",
            ["player", "utility"],
            [
                ["pomcp, in the paper", PUBLISHED],
                *([name, mean_interval(one)] for name, one in zip(PLAYERS, base, strict=True)),
            ],
            plot="intervals",
        ),
        Table(
            "Figure 2: % of episodes by utility",
            ["utility", *PLAYERS],
            bins,
            "The paper: a peak at 20 to 25, and a long tail.",
            "bars",
            "% of episodes",
        ),
        Table(
            "Figure 3: utility by the size of the grid",
            ["size", *PLAYERS],
            [[size, *both(60, size=size)] for size in sizes],
            "The paper: it rises with the size.",
            "lines",
            "utility",
        ),
        Table(
            "Figure 4: pomcp's utility by jitter and radar",
            ["jitter", *(f"radar {radar}" for radar in radars)],
            [[j, *(mean_interval(utilities("pomcp", 140, jitter=j, radar=r)) for r in radars)] for j in jitters],
            "The paper: perfect with no jitter, then falling, then rising again; radar helps a little.",
            "lines",
            "utility",
        ),
        Table(
            "Figure 5: utility by adversary",
            ["adversaries", *PLAYERS],
            [[team, *both(200, adversaries=team)] for team in TEAMS],
            "The paper: it falls in the order of these rows.",
            "intervals",
            "utility",
        ),
    ]
