"""The engine: every unit acts on the cycles that are a multiple of its period. It draws no random numbers."""

from gvgp_games.rts.paths import box, connected, label_regions, offsets, within
from gvgp_games.rts.walking import PATIENCE, walk
from gvgp_games.rts.world import (
    APPEARED,
    ATTACK,
    BUILD,
    BUILT,
    CANCEL,
    DELIVERED,
    DESTROYED,
    FAILED,
    FAR,
    FELL_IDLE,
    FRONT,
    GRASS,
    HARVEST,
    HOME,
    IDLE,
    MAX_EVENTS,
    MAX_UNITS,
    MOVE,
    NOBODY,
    REPAIR,
    RUNNING,
    SITE,
    STAND,
    SUCCEEDED,
    TRAIN,
    TREE,
    Records,
    Unit,
    World,
    wide,
)
from reasoner.jit import inlined, inner, kernel


@kernel
def run(world: World, until: int) -> bool:
    """Play the cycles up to `until`, or until one side has nothing left; tell whether anything came or went."""
    now, regions = world.state[0], world.state[0].regions
    ids, alive, now.events = now.ids, now.alive, 0
    while now.cycle < until and world.sides[0].count and world.sides[1].count:
        due = until
        for kind in world.kinds:
            if not kind.neutral:
                due = min(due, (now.cycle // kind.period + 1) * kind.period)
        now.cycle = due
        for place in range(now.alive):
            me = world.roster[place]
            unit = world.units[me]
            kind = world.kinds[unit.kind]
            if unit.hit_points > 0 and (unit.order != IDLE or kind.damage) and now.cycle % kind.period == 0:
                act(world, me)
        bury(world)
    label_regions(world.cells, world.queue, world.state)
    if now.regions != regions:
        for side in world.sides:
            side.news |= HOME | FRONT
    return bool(now.ids != ids or now.alive != alive)


@kernel
def give(world: World, me: int, order: int, target: int, product: int, goal: tuple[int, int, int]) -> bool:
    """Replace a unit's order, unless no path leads to its goal. The old one is refunded; training is paid at once."""
    unit = world.units[me]
    label_regions(world.cells, world.queue, world.state)
    if goal[0] != NOBODY and not connected(world.cells, world.state, unit.cell, goal):
        return False
    for resource in range(len(world.resources)):
        world.stocks[unit.owner, resource] += world.costs[unit.product, resource] if unit.paid else 0
        world.stocks[unit.owner, resource] -= world.costs[product, resource] if order == TRAIN else 0
    clear_site(world, unit)
    across, down = offsets(world.cells, unit.goal, max(goal[0], 0), goal[1])
    if not (order == unit.order == ATTACK and across + down <= unit.fresh):  # else the old path serves for a while
        unit.steps = unit.stuck = 0
    unit.order, unit.target, unit.product = IDLE if order == CANCEL else order, target, product
    unit.result = SUCCEEDED if order in (CANCEL, STAND) else RUNNING
    unit.paid = unit.work = 0
    if order == TRAIN:
        unit.paid, unit.work, unit.target = True, world.state[0].cycle + world.kinds[product].time, unit.cell
    return True


@inner
def clear_site(world: World, unit: Unit) -> None:
    if unit.order == BUILD and unit.paid:
        size = world.kinds[unit.product].size
        cover(world.cells, world.state, unit.target, size, wide(GRASS), wide(NOBODY))


@inlined
def act(world: World, me: int) -> None:
    """Take one step of a unit's order: towards its goal or, once there, at it."""
    unit = world.units[me]
    if unit.order == IDLE or unit.order == STAND:
        enemy = first_enemy(world, me)
        if enemy == NOBODY:
            return
        if unit.order == STAND or not world.kinds[unit.kind].mobile:
            world.units[enemy].hit_points -= world.kinds[unit.kind].damage
            return
        unit.order, unit.target, unit.steps = ATTACK, enemy, 0
        world.sides[unit.owner].news |= FRONT
    goal = goal_of(world, me)
    if goal[0] == NOBODY:
        result = SUCCEEDED if unit.order == ATTACK else FAILED
    elif unit.order != TRAIN and not within(world.cells, unit.cell, goal[0], goal[1], goal[2]):
        result = walk(world, me, goal)
    elif unit.order == HARVEST:
        result = harvest(world, me)
    elif unit.order == BUILD or unit.order == TRAIN:
        result = make(world, me)
    elif unit.order == MOVE:
        result = SUCCEEDED
    else:
        result = strike_or_mend(world, unit)
    if result != RUNNING:
        unit.order = IDLE
        if unit.result == RUNNING:
            unit.result = result
        report(world, wide(FELL_IDLE), me)


@inlined
def first_enemy(world: World, me: int) -> int:
    """Return the oldest enemy in range."""
    unit = world.units[me]
    kind, oldest = world.kinds[unit.kind], MAX_UNITS
    left, right, top, bottom = box(world.cells, unit.cell, kind.size, kind.range)
    for y in range(top, bottom):
        for cell in range(y * world.state[0].width + left, y * world.state[0].width + right):
            other = world.cells[cell].unit
            if 0 <= other < oldest and world.units[other].owner == 1 - unit.owner and world.units[other].hit_points > 0:
                oldest = other
    return oldest if oldest < MAX_UNITS else NOBODY


@inlined
def goal_of(world: World, me: int) -> tuple[int, int, int]:
    """Return the corner, size and reach of where a unit's order takes it; no corner if that has gone."""
    unit = world.units[me]
    target, reach = unit.target, wide(1)
    if unit.order == MOVE or unit.order == TRAIN:
        return target, 1, 0
    if unit.order == BUILD:
        return target, world.kinds[unit.product].size, reach
    if unit.order == ATTACK:
        reach = world.kinds[unit.kind].range
    elif unit.order == HARVEST and unit.holds:
        target = world.sides[unit.owner].depot
    elif unit.order == HARVEST and world.resources[unit.product].deposit == NOBODY:
        if world.cells[target].ground != TREE:
            unit.target, unit.work = next_tree(world, unit), 0
        return unit.target, 1, reach
    if target == NOBODY or world.units[target].hit_points <= 0:
        return NOBODY, 1, reach
    return world.units[target].cell, world.kinds[world.units[target].kind].size, reach


@inner
def next_tree(world: World, unit: Unit) -> int:
    """Return the tree nearest to a worker's last one, of those that it can walk up to."""
    cells, last, one = world.cells, unit.target, wide(1)
    label_regions(cells, world.queue, world.state)
    left, right, top, bottom = box(cells, last, one, world.resources[unit.product].search)
    best, least = NOBODY, FAR
    for y in range(top, bottom):
        for cell in range(y * world.state[0].width + left, y * world.state[0].width + right):
            if cells[cell].ground == TREE:
                across, down = offsets(cells, cell, last, one)
                if across + down < least and connected(cells, world.state, unit.cell, (cell, one, one)):
                    best, least = cell, across + down
    return best


@inlined
def strike_or_mend(world: World, unit: Unit) -> int:
    target = world.units[unit.target]
    if unit.order == REPAIR:
        full = world.kinds[target.kind].hit_points
        target.hit_points = max(target.hit_points, min(target.hit_points + world.state[0].repair, full))
        return SUCCEEDED if target.hit_points >= full else RUNNING
    unit.steps = 0
    target.hit_points -= world.kinds[unit.kind].damage
    return SUCCEEDED if target.hit_points <= 0 else RUNNING


@inlined
def harvest(world: World, me: int) -> int:
    """Hand in a load, or work at the next. The order succeeds with its first load, and goes on."""
    unit = world.units[me]
    resource = world.resources[unit.product]
    if unit.holds:
        world.stocks[unit.owner, unit.cargo] += unit.holds
        unit.holds = 0
        if unit.cargo == unit.product:
            unit.result = SUCCEEDED
        report(world, wide(DELIVERED), me)
        return RUNNING
    unit.work += world.kinds[unit.kind].period
    if unit.work >= resource.time:
        unit.work, unit.cargo, unit.holds = 0, unit.product, resource.load
        if resource.deposit == NOBODY:
            world.cells[unit.target].ground = GRASS
            world.state[0].terrain += 1
        else:
            deposit = world.units[unit.target]
            unit.holds = min(unit.holds, deposit.holds)
            deposit.holds -= unit.holds
            deposit.hit_points = min(deposit.holds, 1)
    return RUNNING


@inlined
def make(world: World, me: int) -> int:
    """Pay for a site once it is clear and the money is there; put up the building or the unit once it is due."""
    unit = world.units[me]
    if not unit.paid:
        return lay_site(world, unit)
    if world.state[0].cycle < unit.work:
        return RUNNING
    cell = unit.target if unit.order == BUILD else free_cell(world, unit)
    if cell == NOBODY or world.state[0].ids == MAX_UNITS:
        return RUNNING
    unit.paid = False
    world.sides[unit.owner].made += 1
    report(world, wide(APPEARED), appear(world, unit.product, unit.owner, cell))
    return SUCCEEDED


@inner
def lay_site(world: World, unit: Unit) -> int:
    size = world.kinds[unit.product].size
    for part in range(size * size):
        cell = world.cells[unit.target + part // size * world.state[0].width + part % size]
        if cell.ground != GRASS or cell.unit != NOBODY:
            unit.stuck += 1
            return FAILED if cell.ground != GRASS or unit.stuck > PATIENCE else RUNNING
    for resource in range(len(world.resources)):
        if world.stocks[unit.owner, resource] < world.costs[unit.product, resource]:
            return RUNNING
    for resource in range(len(world.resources)):
        world.stocks[unit.owner, resource] -= world.costs[unit.product, resource]
    unit.paid, unit.work = True, world.state[0].cycle + world.kinds[unit.product].time
    cover(world.cells, world.state, unit.target, size, wide(SITE), wide(NOBODY))
    return RUNNING


@inner
def free_cell(world: World, unit: Unit) -> int:
    """Return a free cell as near to a building as there is one."""
    cells, size = world.cells, world.kinds[unit.kind].size
    for reach in range(1, 4):
        left, right, top, bottom = box(cells, unit.cell, size, reach)
        for y in range(top, bottom):
            for cell in range(y * world.state[0].width + left, y * world.state[0].width + right):
                if cells[cell].ground == GRASS and cells[cell].unit == NOBODY:
                    return cell
    return NOBODY


@inner
def cover(cells: Records, state: Records, corner: int, size: int, ground: int, unit: int) -> None:
    """Set the ground and the occupant of a square."""
    state[0].terrain += cells[corner].ground != ground
    for part in range(size * size):
        cell = cells[corner + part // size * state[0].width + part % size]
        cell.ground, cell.unit = ground, unit


@kernel
def appear(world: World, kind: int, owner: int, cell: int) -> int:
    """Add a thing at full health, and return its id."""
    now, traits = world.state[0], world.kinds[kind]
    me = now.ids
    unit = world.units[me]
    unit.kind, unit.owner, unit.cell, unit.hit_points, unit.result = kind, owner, cell, traits.hit_points, SUCCEEDED
    world.roster[now.alive] = me
    now.ids += 1
    now.alive += 1
    world.sides[owner].count += 1
    if traits.stores and world.sides[owner].depot == NOBODY:
        world.sides[owner].depot = me
    cover(world.cells, world.state, cell, traits.size, GRASS if traits.mobile else BUILT, me)
    return int(me)


@inlined
def bury(world: World) -> None:
    """Remove the dead, with their sites, and find each side's oldest depot."""
    now, kept = world.state[0], 0
    world.sides[0].depot = world.sides[1].depot = NOBODY
    for place in range(now.alive):
        me = world.roster[place]
        unit = world.units[me]
        side = world.sides[unit.owner]
        if unit.hit_points > 0:
            world.roster[kept] = me
            kept += 1
            if world.kinds[unit.kind].stores and side.depot == NOBODY:
                side.depot = me
            continue
        cover(world.cells, world.state, unit.cell, world.kinds[unit.kind].size, wide(GRASS), wide(NOBODY))
        clear_site(world, unit)
        unit.hit_points, unit.order = 0, IDLE
        if unit.result == RUNNING:
            unit.result = FAILED
        side.count -= 1
        side.lost += 1
        report(world, wide(DESTROYED), me)
    now.alive = kept


@inlined
def report(world: World, what: int, me: int) -> None:
    """Log an event, and tell each side which of its affairs it bears on."""
    now, unit = world.state[0], world.units[me]
    if now.events < MAX_EVENTS:
        world.events[now.events, 0], world.events[now.events, 1] = what, me
        now.events += 1
    if what != DELIVERED:
        world.sides[unit.owner].news |= FRONT if world.kinds[unit.kind].soldier else HOME
    if what in (APPEARED, DESTROYED):
        for side in world.sides:
            side.news |= FRONT
