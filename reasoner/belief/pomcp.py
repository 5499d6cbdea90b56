"""Partially observable Monte Carlo planning (Silver & Veness), with an estimate at the leaves in place of rollouts."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.belief.hidden import observation
from reasoner.belief.particles import Belief, draw_particle
from reasoner.jit import inner, kernel
from reasoner.search.model import ONGOING, Model, advance, estimate, outcome, score
from reasoner.search.playout import SCRATCH
from reasoner.search.rng import Stream, uniform

HISTORY = np.dtype([("seen", "i8"), ("sibling", "i4"), ("visits", "i4")], align=True)
CHOICE = np.dtype([("value", "f8"), ("child", "i4"), ("visits", "i4")], align=True)
STEP = np.dtype([("reward", "f8"), ("history", "i4"), ("action", "i4")], align=True)
ROOT, NOTHING = 0, -1


class Tree(NamedTuple):
    histories: NDArray[Any]  # those that follow one choice are a list through `sibling`
    choices: NDArray[Any]  # by history, then by action
    path: NDArray[Any]  # of the simulation under way; its length is the depth of the search
    exploration: float
    discount: float


class Pomcp:
    def __init__(self, actions: int, queries: int, depth: int, exploration: float, discount: float) -> None:
        histories, choices = np.zeros(queries + 1, HISTORY), np.zeros((queries + 1, actions), CHOICE)
        self._tree = Tree(histories, choices, np.zeros(depth, STEP), float(exploration), discount)
        self.calls = 0

    def plan(self, model: Model, belief: Belief) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        """Search afresh from the belief. Return each action's value and visits."""
        self.calls += _search(model, self._tree, belief.first, belief.size, belief.stream)
        return self._tree.choices[ROOT]["value"].copy(), self._tree.choices[ROOT]["visits"].copy()


@kernel
def _search(model: Model, tree: Tree, first: int, particles: int, stream: Stream) -> int:
    """Run one simulation for each history that the tree has room for. Return the steps simulated."""
    _open(tree, ROOT, 0, NOTHING)
    size, calls = 1, 0
    for _ in range(len(tree.histories) - 1):
        draw_particle(model, first, particles, SCRATCH, stream)
        history, depth, value = ROOT, 0, 0.0
        while history != NOTHING and depth < len(tree.path):
            step, before = tree.path[depth], score(model, SCRATCH)
            step.history, step.action = history, _select(tree, history, stream)
            advance(model, SCRATCH, int(step.action))
            step.reward, depth = score(model, SCRATCH) - before, depth + 1
            if outcome(model, SCRATCH) != ONGOING:
                value = 0.0
                break
            choice, seen = tree.choices[history, step.action], observation(model, SCRATCH)
            history = _following(tree, choice.child, seen)
            if history == NOTHING:
                _open(tree, size, seen, choice.child)
                choice.child, size = size, size + 1
            if history == NOTHING or depth == len(tree.path):
                value = estimate(model, SCRATCH)
        _back_up(tree, depth, value)
        calls += depth
    return calls


@inner
def _open(tree: Tree, index: int, seen: int, sibling: int) -> None:
    history = tree.histories[index]
    history.seen, history.sibling, history.visits = seen, sibling, 0
    for action in range(tree.choices.shape[1]):
        choice = tree.choices[index, action]
        choice.value, choice.child, choice.visits = 0.0, NOTHING, 0


@inner
def _following(tree: Tree, history: int, seen: int) -> int:
    while history != NOTHING and tree.histories[history].seen != seen:
        history = tree.histories[history].sibling
    return history


@inner
def _select(tree: Tree, history: int, stream: Stream) -> int:
    """Return an untried action if there is one, else the one with the highest upper confidence bound."""
    log_visits = math.log(max(tree.histories[history].visits, 1))
    best, best_bound = 0, -np.inf
    for action in range(tree.choices.shape[1]):
        choice = tree.choices[history, action]
        if choice.visits:
            bound = choice.value + tree.exploration * math.sqrt(log_visits / choice.visits)
        else:
            bound = 1e30 * (1 + uniform(stream))
        if bound > best_bound:
            best, best_bound = action, bound
    return best


@inner
def _back_up(tree: Tree, depth: int, value: float) -> None:
    for index in range(depth - 1, -1, -1):
        step = tree.path[index]
        choice = tree.choices[step.history, step.action]
        value = step.reward + tree.discount * value
        tree.histories[step.history].visits += 1
        choice.visits += 1
        choice.value += (value - choice.value) / choice.visits
