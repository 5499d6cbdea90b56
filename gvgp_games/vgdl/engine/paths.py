"""Shortest paths around a level's obstacles, with GVGAI's choice among equally short ones.

GVGAI searches from every cell when it builds a level. We search from a cell when a sprite first stands in it.
"""

from gvgp_games.vgdl.engine.layout import DOWN, LEFT, NIL, RIGHT, UP, Byte, Sprite, Waypoint, World
from reasoner.native.structs import routine

_START = -1


@routine
def first_step(world: World, sprite: Sprite, x: int, y: int) -> int:
    """Return the action that leads from a sprite toward a pixel, or NIL if no path does."""
    start, goal = _free_cell(world, sprite.x, sprite.y), _free_cell(world, x, y)
    if start < 0 or goal < 0 or start == goal:
        return NIL
    row = start % world.path_count
    steps = world.path_steps[row * world.columns * world.rows]
    if world.path_starts[row].value != start + 1:
        world.path_starts[row].value = start + 1
        _search(world, start, steps)
    return steps[goal].value


@routine
def _free_cell(world: World, x: int, y: int) -> int:
    """Return a pixel's cell, or -1. The product rounds some multiples of the block down, as GVGAI's does."""
    return _cell(world, int(x * (1.0 / world.block)), int(y * (1.0 / world.block)))


@routine
def _cell(world: World, column: int, row: int) -> int:
    if column < 0 or column >= world.columns or row < 0 or row >= world.rows:
        return -1
    cell = row * world.columns + column
    return -1 if world.terrain[cell].blocked else cell


@routine
def _search(world: World, start: int, steps: Byte) -> None:
    """Write the first step from `start` to every cell. A cell's parent is the first to reach it."""
    for cell in range(world.columns * world.rows):
        steps[cell].value = NIL
    steps[start].value = _START
    heap, size = world.frontier, 1
    heap.cell, heap.cost = start, 0
    while size:
        cell, cost = heap.cell, heap.cost
        size -= 1
        _sink_last(heap, size)
        row, column = cell // world.columns, cell % world.columns
        for action in (UP, DOWN, LEFT, RIGHT):
            across, down = int(action == RIGHT) - int(action == LEFT), int(action == DOWN) - int(action == UP)
            neighbour = _cell(world, column + across, row + down)
            if neighbour >= 0 and steps[neighbour].value == NIL and not (down and world.paths_are_level):
                steps[neighbour].value = action if cell == start else steps[cell].value
                heap[size].cell, heap[size].cost = neighbour, cost + 1  # no entry costs more, so it need not rise
                size += 1


@routine
def _sink_last(heap: Waypoint, size: int) -> None:
    """Refill the root of a binary heap from the entry just past its end. Ties go to the left child."""
    cell, cost = heap[size].cell, heap[size].cost
    hole, child = 0, 1
    while child < size:
        if child + 1 < size and heap[child + 1].cost < heap[child].cost:
            child += 1
        if heap[child].cost >= cost:
            break
        heap[hole].cell, heap[hole].cost = heap[child].cell, heap[child].cost
        hole, child = child, 2 * child + 1
    heap[hole].cell, heap[hole].cost = cell, cost
