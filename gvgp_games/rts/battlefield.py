"""The world as Python sees it: giving orders, and asking what lies how far away."""

import numpy as np
from numpy.typing import NDArray

from gvgp_games.rts import engine
from gvgp_games.rts.maps import Map
from gvgp_games.rts.paths import survey
from gvgp_games.rts.rules import Ruleset
from gvgp_games.rts.world import BUILD, CANCEL, FAR, GRASS, NOBODY, TREE, empty_world

Ids = NDArray[np.int64]

NOWHERE = (NOBODY, 0, 0)
FELLING = 20  # steps that a tree counts for, in choosing where to cut through


class Battlefield:
    """One game's world, shared by both seats. `kind`, `owner` and the like are views of it, by unit id."""

    def __init__(self, rules: Ruleset, layout: Map, limit: int) -> None:
        self.rules, self.limit = rules, limit
        self.world = world = empty_world(rules, layout)
        self.width, self.height = len(layout.rows[0]) + 2, len(layout.rows) + 2
        units = world.units
        self.kind, self.owner, self.cell, self.order = units["kind"], units["owner"], units["cell"], units["order"]
        self.target, self.product, self.paid = units["target"], units["product"], units["paid"]
        self.hit_points, self.holds, self.result = units["hit_points"], units["holds"], units["result"]
        self.ground, self.occupant, self.region = world.cells["ground"], world.cells["unit"], world.cells["region"]
        self.sizes = world.kinds["size"]
        self.state, self.counts, self.news = world.state[0], world.sides["count"], world.sides["news"]
        self.cycle, self.over = 0, False
        self._rosters: dict[int, Ids] = {}  # by owner, until something appears or is destroyed
        for thing in layout.things:
            unit = engine.appear(world, thing.kind, thing.owner, self.cell_at(thing.x, thing.y))
            self.hit_points[unit], self.holds[unit] = rules.kinds[thing.kind].placed_hit_points, thing.holds
        engine.run(world, 0)  # these three load the kernels before any decision is timed
        self.give(0, CANCEL, NOBODY, NOBODY)
        self.distances(0, np.zeros(0, np.int64), 1, 1)

    def advance(self) -> None:
        self.cycle = min(self.cycle + self.rules.turn, self.limit)
        changed = engine.run(self.world, self.cycle)
        if changed:
            self._rosters = {}
        if changed and not (self.counts[0] and self.counts[1]):
            self.cycle, self.over = int(self.state["cycle"]), True
        elif self.cycle == self.limit:
            self.over = True

    def cell_at(self, x: int, y: int) -> int:
        return (y + 1) * self.width + x + 1

    def position(self, cell: int) -> tuple[int, int]:
        return int(cell) % self.width - 1, int(cell) // self.width - 1

    def apart(self, cell: int, others: Ids) -> Ids:
        """Return how many rows or columns, whichever are more, lie between one cell and each of some others."""
        rows, columns = np.divmod(others, self.width)
        return np.asarray(np.maximum(abs(rows - cell // self.width), abs(columns - cell % self.width)))

    def units_of(self, owner: int) -> Ids:
        """Return an owner's living units, oldest first."""
        if owner not in self._rosters:
            living = self.world.roster[: self.state["alive"]]
            self._rosters[owner] = living[self.owner[living] == owner]
        return self._rosters[owner]

    def spendable(self, side: int) -> list[int]:
        """Return a side's stocks, less what its builders will pay when they reach their sites."""
        mine = self.units_of(side)
        stocks: list[int] = self.world.stocks[side].tolist()
        for builder in mine[self.order[mine] == BUILD].tolist():
            if not self.paid[builder]:
                cost = self.rules.kinds[self.product[builder]].cost
                stocks = [stock - amount for stock, amount in zip(stocks, cost, strict=True)]
        return stocks

    def give(self, me: int, order: int, target: int, product: int, goal: tuple[int, int, int] = NOWHERE) -> bool:
        """Replace a unit's order, if it can walk to within reach of the goal: a corner, a size and a reach."""
        return engine.give(self.world, me, order, target, product, goal)

    def is_clear(self, builder: int, corner: int, size: int) -> bool:
        """Tell whether a square is all grass, with no unit on it but the builder."""
        ground, occupant = self._square(self.ground, corner, size), self._square(self.occupant, corner, size)
        free = (ground == GRASS) & ((occupant == NOBODY) | (occupant == builder))
        return bool(np.count_nonzero(free) == size * size)

    def distances(self, me: int, corners: Ids, sizes: Ids | int, reach: int, felling: int = 0) -> Ids:
        """Return, for each square, the steps that a unit needs to get within reach of it, or FAR; and the last cell."""
        goals, found = np.empty((len(corners), 3), np.int64), np.empty((len(corners), 2), np.int64)
        goals[:, 0], goals[:, 1], goals[:, 2] = corners, sizes, reach
        survey(self.world, int(self.cell[me]), felling, goals, found)
        return found

    def sites(self, builder: int, size: int) -> Ids:
        """Return the corners of free squares that no other builder wants: those with a lane all round, if any has."""
        grass = self.ground == GRASS
        mine = self.units_of(int(self.owner[builder]))
        for other in mine[(self.order[mine] == BUILD) & (mine != builder)]:
            self._square(grass, self.target[other], self.sizes[self.product[other]])[:] = False
        vacant = (self.occupant == NOBODY) | (self.occupant == builder)
        roomy = np.roll(self._fits(grass, size + 2), self.width + 1)
        free = self._fits(grass & vacant, size)
        return np.flatnonzero(free & roomy if (free & roomy).any() else free)

    def trees_in_the_way(self, walker: int, enemies: Ids) -> list[int] | None:
        """Return the trees to fell on the cheapest way to an enemy: none if there is an open way, None if no way."""
        corners, sizes = self.cell[enemies], self.sizes[self.kind[enemies]]
        if self.distances(walker, corners, sizes, 1)[:, 0].min() < FAR:
            return []
        found = self.distances(walker, corners, sizes, 1, FELLING)
        steps, cell = found[found[:, 0].argmin()].tolist()
        if steps == FAR:
            return None
        trees, came = [], self.world.cells["came"]
        while cell != self.cell[walker]:
            if self.ground[cell] == TREE:
                trees.append(cell)
            cell = int(came[cell])
        return trees

    def _fits(self, free: NDArray[np.bool_], size: int) -> NDArray[np.bool_]:
        """Return, by corner, whether a square of free cells starts there."""
        for stride in (1, self.width):
            for _ in range(size - 1):
                free = free & np.concatenate((free[stride:], np.zeros(stride, bool)))
        return free

    def _square(self, by_cell: NDArray, corner: int, size: int) -> NDArray:
        y, x = divmod(int(corner), self.width)
        return by_cell.reshape(self.height, self.width)[y : y + size, x : x + size]
