"""Following a path among other units."""

from gvgp_games.rts.paths import connected, label_regions, search
from gvgp_games.rts.world import (
    ATTACK,
    FAILED,
    GRASS,
    IDLE,
    NOBODY,
    PATH,
    RUNNING,
    Unit,
    World,
    wide,
)
from reasoner.jit import inlined, inner

PATIENCE = 20  # periods that a worker waits for its site or its way to clear
BYPASS = 6  # steps ahead at which a way round a unit rejoins the path
MAKE_WAY = 3  # periods that a walker waits for a friend before the two trade places


@inlined
def walk(world: World, me: int, goal: tuple[int, int, int]) -> int:
    """Step along a unit's path, planning again if that is used up, blocked or stale.

    Where there is no way round, an attacker strikes the enemy in its way, and friends who meet trade places.
    """
    unit, cells = world.units[me], world.cells
    ahead = cells[world.paths[me, max(unit.steps - 1, 0)]]
    stale = unit.goal != goal[0] and (unit.fresh <= 0 or unit.order != ATTACK)
    afresh = not unit.steps or stale or ahead.ground != GRASS
    if afresh or (ahead.unit != NOBODY and should_go_round(world, unit, world.units[ahead.unit])):
        kept = 0 if afresh else max(unit.steps - BYPASS, 0)
        if kept and cells[world.paths[me, kept]].ground == GRASS:
            goal = (wide(world.paths[me, kept]), wide(1), wide(0))
        else:
            kept = 0
        if not plan(world, me, goal, kept):
            return FAILED
    here, there = unit.cell, world.paths[me, unit.steps - 1]
    occupant = cells[there].unit
    if occupant != NOBODY:
        other = world.units[occupant]
        unit.stuck += 1
        if other.owner != unit.owner:
            other.hit_points -= world.kinds[unit.kind].damage if unit.order == ATTACK else 0
            return FAILED if unit.order != ATTACK and unit.stuck > PATIENCE else RUNNING
        oncoming = other.stuck and is_next(world, other, here)
        if unit.stuck < MAKE_WAY or not (oncoming or other.order == IDLE):
            return RUNNING
        other.cell, other.steps, other.stuck = here, other.steps - 1 if oncoming else 0, 0
    cells[here].unit, cells[there].unit = occupant, me
    unit.cell, unit.stuck = there, 0
    unit.steps -= 1
    unit.fresh -= 1
    return RUNNING


@inlined
def is_next(world: World, unit: Unit, cell: int) -> bool:
    """Tell whether a unit's next step is into a cell."""
    return bool(unit.steps and world.paths[world.cells[unit.cell].unit, unit.steps - 1] == cell)


@inlined
def should_go_round(world: World, unit: Unit, other: Unit) -> bool:
    """Tell whether to look for a way round a unit: at once unless it is moving on, and now and then while it stays."""
    if unit.stuck:
        return bool(unit.stuck % PATIENCE == 2)
    return not other.steps or other.order == IDLE or is_next(world, other, unit.cell)


@inner
def plan(world: World, me: int, goal: tuple[int, int, int], kept: int) -> bool:
    """Find a unit a path to a goal, to be followed by the last `kept` steps of its old one."""
    unit, cells = world.units[me], world.cells
    here, end = unit.cell, NOBODY
    label_regions(cells, world.queue, world.state)
    if connected(cells, world.state, here, goal):
        end = search(cells, world.queue, world.state, here, goal, wide(0))
    length, cell = 0, end
    while cell != here and end != NOBODY:
        length, cell = length + 1, cells[cell].came
    if not kept:
        unit.goal, unit.fresh = goal[0], length // 2
    kept = kept if kept + length <= PATH else 0
    unit.steps = min(kept + length, PATH)
    for step in range(length):
        world.paths[me, max(step - length + unit.steps, 0)], end = end, cells[end].came
    return length > 0
