"""Open-loop Monte Carlo tree search with UCB1. Ross, section 4.1; Perez-Liebana et al., section IV-B."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner, kernel
from reasoner.search.model import ONGOING, Model, action_count, outcome
from reasoner.search.playout import PLAYOUT, SCRATCH, START, Horizon, begin_playout, final_value, play_macro
from reasoner.search.rng import Stream, below, new_stream, uniform
from reasoner.search.spatial import Records

NODE = np.dtype([("parent", "i4"), ("children", "i4"), ("visits", "i8"), ("total", "f8")], align=True)
EXTENT = np.dtype([("size", "i8"), ("lowest", "f8"), ("highest", "f8")], align=True)
ROOT, NO_NODE = 0, -1
CAPACITY = 1 << 20  # nodes; a full tree stops growing and goes on sampling


class Tree(NamedTuple):
    """A node's children lie side by side, one for each action, from its `children` on."""

    nodes: Records
    extent: Records  # one element
    playout: Records  # one element
    stream: Stream
    exploration: float
    normalised: bool
    rollouts: bool


class Mcts:
    """The search of the competition's sample player, by default.

    Without `rollouts` a new leaf gets the evaluator's value at once. Without `normalised`, `exploration` is in units
    of reward instead of shares of the range of values seen.
    """

    def __init__(
        self,
        actions: int,
        horizon: Horizon,
        seed: int,
        exploration: float = math.sqrt(2),
        normalised: bool = True,
        rollouts: bool = True,
    ) -> None:
        self.horizon = horizon
        self._actions = actions
        arrays = np.zeros(CAPACITY, NODE), np.zeros(1, EXTENT), np.zeros(1, PLAYOUT)
        self._tree = Tree(*arrays, new_stream(seed), float(exploration), normalised, rollouts)
        self._generator = np.random.default_rng(seed)
        self.reset()

    def reset(self) -> None:
        """Leave only the root and its unvisited children."""
        self._tree.nodes[ROOT] = NO_NODE, 1, 0, 0.0
        self._tree.nodes[1 : 1 + self._actions] = ROOT, NO_NODE, 0, 0.0
        self._tree.extent[0] = 1 + self._actions, np.inf, -np.inf

    def run(self, model: Model, calls: int) -> int:
        """Iterate until the calls are spent."""
        return grow(model, self._tree, self.horizon, calls)

    def values(self) -> NDArray[np.float64]:
        """Return each first action's mean value."""
        children = self._tree.nodes[1 : 1 + self._actions]
        return children["total"] / np.where(children["visits"] > 0, children["visits"], np.nan)

    def best(self) -> int:
        """Return the most visited action, or among those the best, drawing among equals."""
        visits = self._tree.nodes["visits"][1 : 1 + self._actions]
        return int(np.lexsort((self._generator.random(self._actions), np.nan_to_num(self.values()), visits))[-1])


@kernel
def grow(model: Model, tree: Tree, horizon: Horizon, calls: int) -> int:
    """Select, expand, roll out and back up, for as long as the calls last."""
    playout = tree.playout[0]
    playout.calls = 0
    while playout.calls < calls and outcome(model, START) == ONGOING:
        begin_playout(model, playout, horizon, tree.stream)
        node, depth, going = ROOT, 0, True
        while going and depth < horizon.depth and _has_children(tree, node, action_count(model, SCRATCH)):
            action = _select(tree, node, action_count(model, SCRATCH), playout.weight)
            going = play_macro(model, playout, horizon, action, calls)
            node, depth = tree.nodes[node].children + action, depth + 1
        while going and depth < horizon.depth and tree.rollouts:
            going = play_macro(model, playout, horizon, below(tree.stream, action_count(model, SCRATCH)), calls)
            depth += 1
        cut_short = not going and depth < horizon.depth and outcome(model, SCRATCH) == ONGOING
        if not cut_short or tree.nodes[ROOT].visits == 0:
            _back_up(tree, node, final_value(model, playout, horizon))
    return playout.calls


@inner
def _has_children(tree: Tree, node: int, actions: int) -> bool:
    """Tell whether the descent goes on below a node, giving it children on its second visit."""
    extent = tree.extent[0]
    if tree.nodes[node].children == NO_NODE and tree.nodes[node].visits and extent["size"] + actions <= len(tree.nodes):
        tree.nodes[node].children = extent["size"]
        for index in range(extent["size"], extent["size"] + actions):
            child = tree.nodes[index]
            child.parent, child.children, child.visits, child.total = node, NO_NODE, 0, 0.0
        extent["size"] += actions
    return tree.nodes[node].children != NO_NODE


@inner
def _select(tree: Tree, node: int, actions: int, weight: float) -> int:
    """Return an untried action if there is one, else the one with the highest upper confidence bound."""
    spread = tree.extent[0].highest - tree.extent[0].lowest
    scale = (spread if spread > 0 else 1.0) if tree.normalised else weight
    log_visits = math.log(tree.nodes[node].visits + 1)
    best, best_bound = 0, -np.inf
    for action in range(actions):
        child = tree.nodes[tree.nodes[node].children + action]
        if child.visits:
            bound = child.total / child.visits / scale + tree.exploration * math.sqrt(log_visits / child.visits)
            bound += 1e-7 * uniform(tree.stream)
        else:
            bound = 1e30 * (1 + uniform(tree.stream))
        if bound > best_bound:
            best, best_bound = action, bound
    return best


@inner
def _back_up(tree: Tree, node: int, value: float) -> None:
    extent = tree.extent[0]
    extent.lowest, extent.highest = min(extent.lowest, value), max(extent.highest, value)
    while node != NO_NODE:
        tree.nodes[node].visits += 1
        tree.nodes[node].total += value
        node = tree.nodes[node].parent
