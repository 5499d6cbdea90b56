"""Confidence intervals and the paired test, all at 95%."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from scipy.special import stdtr, stdtrit

_UPPER = 0.975


class Interval(NamedTuple):
    """An estimate with its bounds, which are not numbers when there is too little data."""

    estimate: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".1f"
        if math.isnan(self.low):
            return "–" if math.isnan(self.estimate) else f"{self.estimate:{spec}}"
        return f"{self.estimate:{spec}} ({self.low:{spec}}, {self.high:{spec}})"

    def __str__(self) -> str:
        return format(self)


def mean_interval(values: Sequence[float]) -> Interval:
    """Return the mean with Student's interval.

    >>> f"{mean_interval([1, 2, 3]):.2f}"
    '2.00 (-0.48, 4.48)'
    """
    if len(values) < 2:
        return Interval(float(values[0]) if len(values) else math.nan, math.nan, math.nan)
    mean, half = fmean(values), float(stdtrit(len(values) - 1, _UPPER)) * _standard_error(values)
    return Interval(mean, mean - half, mean + half)


def rate_interval(successes: int, trials: int) -> Interval:
    """Return a share with Wilson's interval.

    >>> f"{rate_interval(8, 10):.0%}"
    '80% (49%, 94%)'
    """
    if not trials:
        return Interval(math.nan, math.nan, math.nan)
    share, spread = successes / trials, NormalDist().inv_cdf(_UPPER) ** 2 / trials
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Interval(share, max(centre - half, 0.0), min(centre + half, 1.0))


def paired_p(differences: Sequence[float]) -> float:
    """Return the two-sided p-value of a paired t-test that the differences average zero.

    >>> round(paired_p([1, 2, 3]), 4)
    0.0742
    """
    if len(differences) < 2:
        return math.nan
    if (error := _standard_error(differences)) == 0:
        return 0.0 if differences[0] else 1.0
    return 2 * float(stdtr(len(differences) - 1, -abs(fmean(differences)) / error))


def _standard_error(values: Sequence[float]) -> float:
    return stdev(map(float, values)) / math.sqrt(len(values))
