"""Taking the waits and detours out of a player's win, so that its length says something of the level."""

from time import process_time

import numpy as np

from reasoner.search.features import follow, new_features
from reasoner.search.model import PRESENT, WIN
from reasoner.search.spatial import Spatial

_SCRATCH = 1


def shortened(match: Spatial, actions: list[int], seconds: float) -> list[int] | None:
    """Return a part of some actions that still wins a level without chance, or None if they do not win.

    Runs of actions are cut out while the rest wins, the longest first, as in delta debugging.
    """
    model, features = match.forward_model(_SCRATCH + 1), new_features(match.arena)

    def winning(line: list[int]) -> list[int] | None:
        made = follow(model, features, PRESENT, _SCRATCH, np.array(line, np.int32), 0)
        return line[:made] if features.summary[0]["outcome"] == WIN else None

    best = winning([action for action in actions if action]) or winning(actions)
    deadline = process_time() + seconds
    for size in (512, 128, 32, 16, 8, 6, 4, 3, 2, 1):
        start = 0
        while best and start + size <= len(best) and process_time() < deadline:
            if shorter := winning(best[:start] + best[start + size :]):
                best = shorter
            else:
                start += max(size // 8, 1)
    return best
