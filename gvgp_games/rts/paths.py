"""Path finding: A* over four neighbours, and the regions that tell at once where no path leads."""

import numpy as np
from numpy.typing import NDArray

from gvgp_games.rts.world import BUCKETS, FAR, GRASS, NOBODY, TREE, Records, World, wide
from reasoner.jit import inlined, inner, kernel

DETOUR = 12  # steps that a walker would rather take than wait for a unit in its way
SIGHT = 10  # steps beyond which units are ignored, since they will have moved


@inlined
def offsets(cells: Records, cell: int, corner: int, size: int) -> tuple[int, int]:
    """Return how far a cell lies outside a square, across and down."""
    here, there = cells[cell], cells[corner]
    return max(there.x - here.x, here.x - there.x - size + 1, 0), max(there.y - here.y, here.y - there.y - size + 1, 0)


@inlined
def within(cells: Records, cell: int, corner: int, size: int, reach: int) -> bool:
    """Tell whether a cell is outside a square but within reach of it; with no reach, whether it is inside."""
    across, down = offsets(cells, cell, corner, size)
    return min(reach, 1) <= max(across, down) <= reach


@inner
def neighbour(cell: int, way: int, width: int) -> int:
    return cell + (1 if way < 2 else width) * (1 if way % 2 else -1)


@inner
def search(
    cells: Records, queue: NDArray[np.int32], state: Records, start: int, goal: tuple[int, int, int], felling: int
) -> int:
    """Return the cheapest cell within reach of a goal (corner, size, reach), leaving `cost` and `came` in the cells.

    A goal of no size is never met, so every cell gets its cost, as if no unit stood anywhere. Trees can be entered at
    a cost of `felling`, if that is given. Costs are small whole numbers, so the queue is a ring of stacks.
    """
    corner, size, reach = goal
    state[0].search += 1
    stamp, width = state[0].search, state[0].width
    for bucket in range(BUCKETS):
        queue[bucket] = NOBODY
    cells[start].search, cells[start].cost = stamp, 0
    queue[BUCKETS], queue[BUCKETS + 1], queue[0] = start, NOBODY, BUCKETS
    used, waiting, bucket = BUCKETS + 2, 1, 0
    while waiting:
        entry = queue[bucket]
        if entry == NOBODY:
            bucket = (bucket + 1) % BUCKETS
            continue
        cell, queue[bucket] = queue[entry], queue[entry + 1]
        waiting -= 1
        if size and within(cells, cell, corner, size, reach):
            return cell
        left = estimate(cells, cell, goal)
        for way in range(4):
            near = neighbour(cell, way, width)
            there = cells[near]
            if there.ground == GRASS:
                step = 1 + DETOUR if size and there.unit != NOBODY and cells[cell].cost < SIGHT else 1
            elif there.ground == TREE and felling:
                step = felling
            else:
                continue
            if there.search != stamp or cells[cell].cost + step < there.cost:
                there.search, there.cost, there.came = stamp, cells[cell].cost + step, cell
                later = (bucket + step + estimate(cells, near, goal) - left) % BUCKETS
                queue[used], queue[used + 1], queue[later] = near, queue[later], used
                used += 2
                waiting += 1
    return NOBODY


@inlined
def estimate(cells: Records, cell: int, goal: tuple[int, int, int]) -> int:
    corner, size, reach = goal
    if not size:
        return 0
    across, down = offsets(cells, cell, corner, size)
    return max(across - reach, 0) + max(down - reach, 0)


@inner
def label_regions(cells: Records, queue: NDArray[np.int32], state: Records) -> None:
    """Number the connected stretches of grass from 1, unless the terrain is as it was."""
    now = state[0]
    if now.labelled == now.terrain:
        return
    now.labelled, now.regions = now.terrain, 0
    for cell in range(len(cells)):
        cells[cell].region = 0
    for seed in range(len(cells)):
        if cells[seed].ground == GRASS and not cells[seed].region:
            now.regions += 1
            cells[seed].region, queue[0], waiting = now.regions, seed, 1
            while waiting:
                waiting -= 1
                cell = queue[waiting]
                for way in range(4):
                    near = neighbour(cell, way, now.width)
                    if cells[near].ground == GRASS and not cells[near].region:
                        cells[near].region, queue[waiting] = now.regions, near
                        waiting += 1


@inlined
def box(cells: Records, corner: int, size: int, reach: int) -> tuple[int, int, int, int]:
    """Return the left, right, top and bottom of the cells within reach of a square; right and bottom lie outside."""
    x, y, last = cells[corner].x, cells[corner].y, cells[len(cells) - 1]
    return max(x - reach, 1), min(x + size + reach, last.x), max(y - reach, 1), min(y + size + reach, last.y)


@inner
def connected(cells: Records, state: Records, start: int, goal: tuple[int, int, int]) -> bool:
    """Tell from the regions whether a walk leads to within reach of a goal."""
    left, right, top, bottom = box(cells, goal[0], goal[1], goal[2])
    for y in range(top, bottom):
        for x in range(left, right):
            if cells[y * state[0].width + x].region == cells[start].region:
                return True
    return False


@kernel
def survey(world: World, start: int, felling: int, goals: NDArray[np.int64], found: NDArray[np.int64]) -> None:
    """Fill in, for each goal (corner, size, reach), the cost of the walk to it, or FAR, and the cell where it ends."""
    cells, state = world.cells, world.state
    search(cells, world.queue, state, start, (start, wide(0), wide(0)), felling)
    for goal in range(len(goals)):
        found[goal, 0] = FAR
        left, right, top, bottom = box(cells, goals[goal, 0], goals[goal, 1], goals[goal, 2])
        for y in range(top, bottom):
            for cell in range(y * state[0].width + left, y * state[0].width + right):
                if cells[cell].search == state[0].search and cells[cell].cost < found[goal, 0]:
                    found[goal, 0], found[goal, 1] = cells[cell].cost, cell
