"""Cutting a game into stretches in which the player's decisions are about the same things."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

MOST_PHASES = 6
MOST_BINS = 80  # places at which a phase can begin
MOST_TOPICS = 16  # the rarer ones count as one


def phase_starts(turns: Sequence[int], topics: Sequence[str]) -> list[int]:
    """Return the first turn of each phase, given each decision's turn, in order, and what it was about.

    This is change-point detection by dynamic programming: a phase has its own share of each topic, and a further
    phase must raise the likelihood by more than the Bayesian information criterion charges for it.

    >>> phase_starts(range(30), ["dig"] * 12 + ["sell"] * 18)
    [0, 12]
    """
    if not turns:
        return []
    distinct = np.unique(turns)
    starts = np.unique(distinct[np.linspace(0, len(distinct), MOST_BINS, endpoint=False).astype(int)])
    common = {topic: at for at, (topic, _) in enumerate(Counter(topics).most_common(MOST_TOPICS))}
    counts = np.zeros((len(starts), len(common) + 1))
    np.add.at(counts, (starts.searchsorted(turns, "right") - 1, np.array([common.get(one, -1) for one in topics])), 1)
    sizes = counts.sum(axis=1, keepdims=True)
    counts *= np.sqrt(sizes.mean() / sizes)  # or a crowded end would take all the phases from a sparse beginning
    before = np.vstack([np.zeros(counts.shape[1]), counts.cumsum(axis=0)])
    spans = (before[None] - before[:, None]).clip(0)  # by first bin, bin past the last, and topic
    shares = spans / np.maximum(spans.sum(axis=2, keepdims=True), 1e-9)
    fits = (spans * np.log(np.maximum(shares, 1e-9))).sum(axis=2)
    fits[np.tril_indices(len(before))] = -np.inf
    charge = min(len(common), 4) * np.log(counts.sum() + 1) / 2
    best, cuts = fits[0], [[0] for _ in before]  # by bin past the last: with as many phases as tried so far
    found = [(best[-1], cuts[-1])]
    for further in range(1, MOST_PHASES):
        totals = best[:, None] + fits
        best, cuts = totals.max(axis=0), [[*cuts[last], last] for last in totals.argmax(axis=0).tolist()]
        found.append((best[-1] - further * charge, cuts[-1]))
    return [int(starts[cut]) for cut in max(found, key=lambda entry: entry[0])[1]]
