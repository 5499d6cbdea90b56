"""What the papers' searches share: macro-actions, the value of a playout, and the shape of an anytime search."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner
from reasoner.search.model import (
    LOSS,
    ONGOING,
    WIN,
    Model,
    advance,
    copy_state,
    estimate,
    implement,
    operation,
    outcome,
    reseed,
    score,
)
from reasoner.search.rng import Stream, draw_seed

START, SCRATCH = 1, 2  # slots: the state that a search begins from, and the one that it plays in
SLOTS = 3
PLAYOUT = np.dtype([("value", "f8"), ("weight", "f8"), ("calls", "i8")], align=True)

Evaluator = Any  # a NamedTuple that implements the three operations below, by `reasoner.search.model.implement`


@operation
def set_out(evaluator: Evaluator, model: Model, slot: int) -> None:
    """Take note of the state from which a playout begins."""
    raise NotImplementedError


@operation
def step_value(evaluator: Evaluator, model: Model, slot: int, action: int, points: float) -> float:
    """Return the reward of the step just made, which changed the score by `points`."""
    raise NotImplementedError


@operation
def leaf_value(evaluator: Evaluator, model: Model, slot: int) -> float:
    """Return the worth of the ongoing state in which a playout stops."""
    raise NotImplementedError


class GameScore(NamedTuple):
    """The papers' evaluator: the game's own points, and the model's `estimate` of those to come."""

    point: float = 1.0  # the worth of one


@inner
def _ignore_start(_evaluator: GameScore, _model: Model, _slot: int) -> None:
    pass


@inner
def _points_gained(evaluator: GameScore, _model: Model, _slot: int, _action: int, points: float) -> float:
    return evaluator.point * points


@inner
def _points_to_come(evaluator: GameScore, model: Model, slot: int) -> float:
    return evaluator.point * estimate(model, slot)


implement(GameScore, {set_out: _ignore_start, step_value: _points_gained, leaf_value: _points_to_come})


class Horizon(NamedTuple):
    """How far a search looks and how it values what it sees. Perez-Liebana et al., section IV-C."""

    depth: int = 10  # L, in macro-actions
    macro: int = 1  # M: how often a macro-action repeats its action
    discount: float = 1.0
    victory: float = 1e6  # added for a win and taken away for a loss
    evaluator: Evaluator = GameScore()


class AnytimeSearch(Protocol):
    """A search from the slot `START` that can be stopped and resumed."""

    horizon: Horizon

    def reset(self) -> None:
        """Forget everything, for a new state."""

    def run(self, model: Model, calls: int) -> int:
        """Search on, with at most so many calls; return how many were made."""

    def values(self) -> NDArray[np.float64]:
        """Return by first action its value so far, or NaN where it has none."""

    def best(self) -> int:
        """Return the action to play."""


def highest(values: NDArray[np.float64], generator: np.random.Generator) -> int:
    """Return the action of the highest value, drawing among equals."""
    known = np.nan_to_num(values, nan=-np.inf)
    equals = np.flatnonzero(known == known.max())
    return int(equals[generator.integers(len(equals))])


@inner
def begin_playout(model: Model, playout: np.record, horizon: Horizon, stream: Stream) -> None:
    """Put the starting state in `SCRATCH`, with a random stream of its own."""
    copy_state(model, START, SCRATCH)
    reseed(model, SCRATCH, draw_seed(stream))
    set_out(horizon.evaluator, model, SCRATCH)
    playout["value"], playout["weight"] = 0.0, 1.0


@inner
def play_macro(model: Model, playout: np.record, horizon: Horizon, action: int, limit: int) -> bool:
    """Repeat an action, summing the discounted rewards. Return whether both the game and the calls last."""
    for _ in range(horizon.macro):
        if playout["calls"] >= limit or outcome(model, SCRATCH) != ONGOING:
            break
        before = score(model, SCRATCH)
        advance(model, SCRATCH, action)
        reward = step_value(horizon.evaluator, model, SCRATCH, action, score(model, SCRATCH) - before)
        playout["value"] += playout["weight"] * reward
        playout["weight"] *= horizon.discount
        playout["calls"] += 1
    return playout["calls"] < limit and outcome(model, SCRATCH) == ONGOING


@inner
def final_value(model: Model, playout: np.record, horizon: Horizon) -> float:
    """Return the rewards of a playout plus the worth of the state that it reached."""
    ending = outcome(model, SCRATCH)
    if ending == ONGOING:
        return playout["value"] + playout["weight"] * leaf_value(horizon.evaluator, model, SCRATCH)
    return playout["value"] + playout["weight"] * horizon.victory * (int(ending == WIN) - int(ending == LOSS))


@inner
def plan_value(
    model: Model, playout: np.record, horizon: Horizon, plan: NDArray[np.int64], stream: Stream, limit: int
) -> float:
    """Play a sequence of macro-actions from the start and return its value."""
    begin_playout(model, playout, horizon, stream)
    for action in plan:
        if not play_macro(model, playout, horizon, action, limit):
            break
    return final_value(model, playout, horizon)
