"""The alternatives of one decision, and what a player makes of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Candidates(NamedTuple):
    """Actions that an actor could take now, or after getting to their targets."""

    types: NDArray[np.integer]
    targets: NDArray[np.integer]
    travel: NDArray[np.floating]  # turns

    def only(self, chosen: NDArray[np.bool_] | NDArray[np.integer]) -> "Candidates":
        return Candidates(self.types[chosen], self.targets[chosen], self.travel[chosen])


class Reason(NamedTuple):
    """Why a candidate has its value, as a trace tells it."""

    goals: tuple[str, ...]
    numbers: tuple[tuple[str, float], ...]
    notes: tuple[str, ...] = ()


class Ranking(NamedTuple):
    """The candidates' values. Only one with a positive value is worth taking."""

    values: NDArray[np.floating]
    adopt: Callable[[int], Reason]  # called with the candidate that was taken
