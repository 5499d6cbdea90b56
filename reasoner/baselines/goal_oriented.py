"""The goal-oriented players of Ross, chapter 5: walk to each sprite in turn, and let MCTS find out what it does."""

from abc import abstractmethod
from collections import Counter, deque

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from reasoner.baselines.arcade import TreeSearch
from reasoner.search.category import Category
from reasoner.search.features import (
    follow,
    mark_things,
    new_features,
)
from reasoner.search.model import PRESENT
from reasoner.search.novelty.rollouts import WAYS
from reasoner.search.playout import SLOTS
from reasoner.trace import Decision

Cell = tuple[int, int]
Sprite = tuple[int, Cell]  # its kind, and where the sensor grid saw it

SWITCH_DISTANCE = 3  # squares from the goal at which MCTS takes over (Figure 17)
STEP_MS = 40  # the thesis's timers run on the clock; we count them in steps of its budget
REMEMBERED = SLOTS  # the slot that holds the state before the last action
NO_ACTIONS = np.zeros(0, np.int32)


def manhattan(one: Cell, other: Cell) -> int:
    """Return the distance between two cells."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


class GoalOriented(TreeSearch):
    """Switches between finding a path and MCTS (section 5.5). Like the thesis's, it sees only what is shown."""

    search_steps: int  # allowed in MCTS mode
    path_steps: float  # allowed in path finding mode

    @abstractmethod
    def next_cell(self, here: Cell, goal: Cell) -> Cell | None:
        """Return the neighbour to step to, or None if there is no way."""

    def prepare(self, seed: int) -> None:
        self.features = new_features(self.arena)
        self._remember()
        super().prepare(seed)
        self.keys = {way: key for key, way in enumerate(self.arena.directions) if way != (0, 0)}
        self.walls, self.scenery = self._immovables(self._sensor_grid())
        self.goal: Sprite | None = None
        self.explored: set[Sprite] = set()
        self.preferred: Category | None = None
        self.searching, self.arrived, self.since = False, False, 0
        self.best_gain, self.last_score, self.last_action = 0.0, self.match.score, 0

    def decide(self) -> tuple[int, Decision]:
        self._prioritise()
        self._remember()
        here = divmod(int(self.features.summary[0]["cell"]), self.arena.width)[::-1]
        step = self._path_step(here)
        about = f"{self.arena.kinds[self.goal[0]]} at {self.goal[1]}" if self.goal else "the field"
        if step is None:
            self.last_action, decision = self.searched(f"explores {about} by MCTS")
        else:
            self.last_action, decision = step, self.stated(step, f"follows a path to {about}")
        return self.last_action, decision

    def _path_step(self, here: Cell) -> int | None:
        """Switch modes where that is due, and return the path's action, or None in MCTS mode."""
        turn = self.match.turn
        if self.goal is None or (self.searching and turn - self.since >= self.search_steps):
            if self.goal is None or self.arrived:
                self._choose_goal(here)
            self.searching, self.since = False, turn
        if self.goal is None or self.searching:
            return None
        self.arrived = manhattan(here, self.goal[1]) <= SWITCH_DISTANCE
        if not self.arrived and turn - self.since < self.path_steps:
            cell = self.next_cell(here, self.goal[1])
            if cell and (key := self.keys.get((cell[0] - here[0], cell[1] - here[1]))) is not None:
                return key
            self.arrived = True  # it is as near as it can get
        self.searching, self.since = True, turn
        return None

    def _choose_goal(self, here: Cell) -> None:
        """Take the closest unexplored sprite, of the preferred category if there is one (sections 5.6 and 5.7)."""
        self.explored |= {self.goal} if self.goal else set()
        sprites = self.explorable()
        if self.explored.issuperset(sprites):
            self.explored.clear()
        fresh = [sprite for sprite in sprites if sprite not in self.explored]
        preferred = [sprite for sprite in fresh if self.arena.categories[sprite[0]] == self.preferred]
        self.goal = min(preferred or fresh, key=lambda sprite: manhattan(here, sprite[1]), default=None)

    def _prioritise(self) -> None:
        """After the largest gain in score so far, prefer the category of the sprite that was touched for it."""
        gain, self.last_score = self.match.score - self.last_score, self.match.score
        if gain > self.best_gain:
            model, actions = self.game.forward_model(SLOTS + 1), np.array([self.last_action], np.int32)
            self.budget.calls += follow(model, self.features, REMEMBERED, REMEMBERED, actions, 0)
            mine = (Category.AVATAR, Category.FROM_AVATAR)
            for first, second, *_ in self.features.events[: self.features.summary[0]["collisions"]].tolist():
                others = [category for kind in (first, second) if (category := self.arena.categories[kind]) not in mine]
                if len(others) == 1:
                    self.best_gain, self.preferred = gain, others[0]

    def _remember(self) -> None:
        model = self.game.forward_model(SLOTS + 1)
        follow(model, self.features, PRESENT, REMEMBERED, NO_ACTIONS, int(self.rng.integers(2**62)))

    def _sensor_grid(self) -> NDArray[np.bool_]:
        """Return by kind, row and column where things are (section 5.2)."""
        grid = np.zeros((len(self.arena.kinds), self.arena.height * self.arena.width), np.bool_)
        mark_things(self.game.forward_model(SLOTS + 1), self.features, grid)
        grid[np.logical_not(self.arena.visible)] = False
        return grid.reshape(-1, self.arena.height, self.arena.width)

    def _immovables(self, grid: NDArray[np.bool_]) -> tuple[set[Cell], list[int]]:
        """Return the walls, taken to be the static kind most given to the border, and the kinds that are scenery."""
        totals, border = grid.sum(axis=(1, 2)), (grid.sum(axis=(1, 2)) - grid[:, 1:-1, 1:-1].sum(axis=(1, 2)))
        static = [kind for kind, category in enumerate(self.arena.categories) if category == Category.STATIC]
        lining = Counter({kind: border[kind] / totals[kind] for kind in static if border[kind] >= self.arena.width})
        walls = [kind for kind, share in lining.most_common(1) if share > 0.35]
        cells = {(x, y) for kind in walls for y, x in np.argwhere(grid[kind]).tolist()}
        return cells, walls + [kind for kind in static if totals[kind] > grid[kind].size / 4]

    def explorable(self) -> list[Sprite]:
        """Return the sprites that are not walls, scenery, the avatar or its shots."""
        grid = self._sensor_grid()
        grid[self.scenery] = False
        return [
            (kind, (x, y)) for kind, y, x in np.transpose(np.unravel_index(np.flatnonzero(grid), grid.shape)).tolist()
        ]


class AStar(GoalOriented):
    """Computes a path once, and again only if the avatar leaves it (section 5.3)."""

    search_steps, path_steps = 1500 // STEP_MS, float("inf")

    def prepare(self, seed: int) -> None:
        super().prepare(seed)
        self.graph = nx.grid_2d_graph(self.arena.width, self.arena.height)
        self.graph.remove_nodes_from(self.walls)
        self.path: deque[Cell] = deque()
        self.stuck = 0

    def next_cell(self, here: Cell, goal: Cell) -> Cell | None:
        self.stuck = self.stuck + 1 if self.path and self.path[0] == here else 0
        if len(self.path) > 1 and self.path[1] == here:
            self.path.popleft()
        if not self.path or (self.path[0], self.path[-1]) != (here, goal):
            try:
                self.path = deque(nx.astar_path(self.graph, here, goal, manhattan))
            except (nx.NetworkXNoPath, nx.NodeNotFound):
                return None
        if self.stuck > self.search_steps // 4:  # something other than a wall is in the way
            self.path.clear()
            return None
        return self.path[1]


class HillClimber(GoalOriented):
    """Steps to the free neighbour nearest the goal, and along a wall that is in the way (section 5.4)."""

    search_steps, path_steps = 3000 // STEP_MS, 2000 // STEP_MS
    came_from: Cell | None = None
    stood_at: Cell | None = None

    def next_cell(self, here: Cell, goal: Cell) -> Cell | None:
        if here != self.stood_at:
            self.came_from, self.stood_at = self.stood_at, here
        taken = self.walls | {cell for _, cell in self.explorable()}
        free = [cell for x, y in WAYS if (cell := (here[0] + x, here[1] + y)) not in taken]
        return min(free, key=lambda cell: (cell == self.came_from, manhattan(cell, goal)), default=None)
