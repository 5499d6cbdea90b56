"""The novelty search's evaluator, as one for the searches that value whole playouts, such as MCTS and RHEA."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner
from reasoner.search.features import StateFeatures, is_lost, read_state
from reasoner.search.integers import wide
from reasoner.search.model import WIN, Model, implement
from reasoner.search.novelty.evaluation import Evaluator, evaluate, step_reward
from reasoner.search.novelty.terrain import Terrain, note_passage
from reasoner.search.playout import leaf_value, set_out, step_value
from reasoner.search.spatial import Records

ENDING = 3.0  # the worth of a win and the cost of a loss. MCTS scales by the range of values, so more drowns the pull
BREACH = 100.0  # the cost of a step that is forbidden


class Guidance(NamedTuple):
    """A playout is worth its change in the evaluator's value. Use it in a `Horizon` whose `victory` is 0."""

    evaluator: Evaluator
    features: StateFeatures
    terrain: Terrain
    search: Records  # the novelty search's settings, for the keys that are allowed or rewarded
    winning: float  # as in `Stakes`
    living: float
    start: NDArray[np.float64]  # one element: the value of the state that playouts begin in


@inner
def _set_out(guidance: Guidance, model: Model, slot: int) -> None:
    read_state(model, slot, guidance.features)
    guidance.start[0] = 0.0
    guidance.start[0] = _leaf_value(guidance, model, slot)


@inner
def _step_value(guidance: Guidance, model: Model, slot: int, action: int, _points: float) -> float:
    features, summary, search = guidance.features, guidance.features.summary[0], guidance.search[0]
    origin = wide(summary.cell)
    read_state(model, slot, features)
    note_passage(guidance.terrain, features, origin)
    reward = step_reward(guidance.evaluator, model, slot, features, guidance.terrain) + search.key_rewards[action]
    if reward == -np.inf or not search.allowed >> action & 1:
        return -BREACH
    if summary.outcome == WIN:
        return reward + ENDING * (-1.0 if guidance.evaluator.evaluation[0].premature else guidance.winning)
    return reward - ENDING * guidance.living * is_lost(features)


@inner
def _leaf_value(guidance: Guidance, model: Model, slot: int) -> float:
    return evaluate(guidance.evaluator, model, slot, guidance.features, guidance.terrain) - guidance.start[0]


implement(Guidance, {set_out: _set_out, step_value: _step_value, leaf_value: _leaf_value})
