"""Sharing actors among aims, where each aim needs a whole team and the nearest actors should go."""

from collections.abc import Iterator

import numpy as np

from reasoner.goals.network import Array


def form_teams(
    turns: Array, strengths: Array, wanted: Array, worths: Array, delay: float
) -> Iterator[tuple[int, list[int]]]:
    """Yield aims with their teams, greedily: first the aim with most worth for its team's strength and time.

    `turns` and `strengths` are by actor, then by aim. A team is the nearest actors whose strength is what is `wanted`.
    Its time is that of its last member, and a `delay` that every aim takes.

    >>> turns = np.array([[1.0, 9.0], [8.0, 2.0], [2.0, 7.0], [6.0, 3.0], [9.0, 9.0]])
    >>> list(form_teams(turns, np.ones((5, 2)), np.array([2.0, 2.0]), np.array([1.0, 1.0]), 4.0))
    [(0, [0, 2]), (1, [1, 3])]
    """
    strengths, worths, aims = strengths * (turns < np.inf), worths.copy(), np.arange(len(wanted))
    order = np.argsort(turns, axis=0, kind="stable")
    while len(order):
        forces = strengths[order, aims].cumsum(axis=0)
        is_enough = (forces >= wanted) & (forces > 0)
        last = is_enough.argmax(axis=0)
        efforts = (turns[order[last, aims], aims] + delay) * (forces[last, aims] + wanted.mean())
        merits = np.divide(worths, efforts, out=np.zeros(len(aims)), where=is_enough[-1])
        if merits[aim := int(merits.argmax())] <= 0:
            return
        team = [actor for actor in order[: last[aim] + 1, aim].tolist() if strengths[actor, aim]]
        strengths[team], worths[aim] = 0, 0
        yield aim, team
