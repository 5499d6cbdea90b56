"""Whether a task can be solved at all, and if not, why."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from reasoner.capabilities import Plannable
from reasoner.search.planning.portfolio import Result, Solver

_GOALS_NAMED = 3


class Solvability(NamedTuple):
    verdict: Literal["winnable", "unwinnable", "unknown"]
    solution: list[str]
    reason: str


def solvability(game: Plannable, seconds: float = 10.0) -> Solvability:
    """Return the verdict on a match's present state, by the rules alone."""
    task = game.task
    result = Solver(task, game.now, np.ones(task.size, bool), np.ones(task.size)).solve(seconds, seconds / 50)
    if result.verdict == "solved":
        return Solvability("winnable", [task.operator_name(each) for each in result.plan], "")
    return Solvability(
        "unknown" if result.verdict == "unknown" else "unwinnable", [], why_none(game, result, task.words)
    )


def why_none(game: Plannable, result: Result, words: Callable[[int], str], under: str = "") -> str:
    """Say why a search gave no plan. `under` names the limits that it was given."""
    if result.unreachable and (obstacles := game.obstacles()):
        return "; and ".join(obstacles[:_GOALS_NAMED])
    if result.unreachable:
        return f"nothing can bring about {' or '.join(map(words, result.unreachable[:_GOALS_NAMED]))}{under}"
    if result.verdict == "unsolvable":
        return f"every way leads to a dead end{under}: it tried {result.states:,} states, and none is left"
    return f"none was found in {result.states:,} states{under}, though there may be one"
