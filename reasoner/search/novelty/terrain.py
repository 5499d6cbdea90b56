"""Where the avatar can walk, learned from simulated collisions, and the distance fields that follow from it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import by_reference, inner, kernel
from reasoner.search.category import Category
from reasoner.search.features import ALIVE_AT, NOWHERE, StateFeatures, find, is_avatar, is_shot, thing_cell
from reasoner.search.integers import wide
from reasoner.search.model import Model
from reasoner.search.spatial import Arena, Records

OPEN, AWKWARD, REMOVABLE, SOLID = 0, 1, 2, 3  # what a cell is like
STEP_COSTS = (1, 3, 10, 200)  # of entering each such cell
FAR = 30_000
MOST_DISTANCES = 1 << 23  # kept in all the fields together
MOST_BLOCKS, TARGET_FIELDS = 128, 16  # on a large map
MEMORY = 400.0  # collisions with a kind after which the older ones count half
EXITS = 2  # remembered for each cell from which the avatar has jumped

PASSAGE = np.dtype(
    [
        ("tried", "f4"),
        ("passed", "f4"),
        ("fatal", "f4"),
        ("sheltered", "f4"),  # touches that it survived on deadly ground
        ("fear", "f4"),  # this and the rest are set by the player. The factor on the cost of dying by it
        ("removable", "?"),
        ("shields", "?"),  # touching it keeps deadly ground from killing
        ("forbidden", "?"),
        ("corners", "?"),  # a harmful character that the avatar cannot get rid of unharmed
        ("pushed", "?"),  # by the avatar
        ("steady", "?"),  # it stays where it is, and nothing makes one by itself
    ],
    align=True,
)
CELL = np.dtype(
    [
        ("column", "i4"),
        ("row", "i4"),
        ("block", "i4"),  # on a large map
        ("ground", "u1"),
        ("forbidden", "?"),
        ("deadly", "?"),  # something stands here that kills, unless the avatar is shielded
        ("visited", "?"),  # by the avatar, in any simulation
        ("closed", "?"),  # set by the player: an obstacle stands here that its plan does not open
        ("marked", "?"),  # only while `room_left` runs
        ("exits", "i4", (EXITS,)),
        ("neighbours", "i4", (4,)),  # up, left, down, right; NOWHERE beyond the edge
        ("penalty", "f4"),  # added to the distance of a target here, which was approached in vain
    ],
    align=True,
)


@by_reference
class Terrain(NamedTuple):
    """The map, and a cache of distance fields.

    A small map has room for a field from every cell. A large one keeps one from a cell of each block, and from the
    last few targets.
    """

    cells: Records
    passage: Records  # by kind: how touching it has gone
    stands: NDArray[np.bool_]  # by kind and cell: one was there, and stayed, when the map was drawn
    fields: NDArray[np.int16]  # by row and cell
    sources: NDArray[np.int32]  # by row: the cell that its field starts from, or NOWHERE
    focused: NDArray[np.int64]  # one element: how many targets have had a field
    queues: NDArray[np.int32]  # by ground: cells that wait in Dijkstra's algorithm
    ends: NDArray[np.int64]  # by ground: the head and the tail of its queue


def new_terrain(arena: Arena) -> Terrain:
    """Return a map on which everything is still open."""
    size = arena.width * arena.height
    cells = np.zeros(size, CELL)
    cells["exits"] = NOWHERE
    grid = np.pad(np.arange(size).reshape(arena.height, arena.width), 1, constant_values=NOWHERE)
    sides = grid[:-2, 1:-1], grid[1:-1, :-2], grid[2:, 1:-1], grid[1:-1, 2:]
    cells["neighbours"] = np.stack(sides, axis=-1).reshape(size, 4)
    cells["row"], cells["column"] = np.divmod(np.arange(size), arena.width)
    rows = size
    if size * size > MOST_DISTANCES:
        side = math.ceil(math.sqrt(size / min(MOST_BLOCKS, max(MOST_DISTANCES // size, 1))))
        cells["block"] = cells["row"] // side * -(-arena.width // side) + cells["column"] // side
        rows = int(cells["block"].max()) + 1 + TARGET_FIELDS
    return Terrain(
        cells,
        np.zeros(len(arena.kinds), PASSAGE),
        np.zeros((len(arena.kinds), size), np.bool_),
        np.full((rows, size), FAR, np.int16),
        np.full(rows, NOWHERE, np.int32),
        np.zeros(1, np.int64),
        np.zeros((len(STEP_COSTS), size), np.int32),
        np.zeros((len(STEP_COSTS), 2), np.int64),
    )


@inner
def note_passage(terrain: Terrain, features: StateFeatures, origin: int) -> None:
    """Learn from the step just read, which began in the cell `origin`: what stopped the avatar, and any jump."""
    summary, alive = features.summary[0], features.amounts[ALIVE_AT] > 0
    for index in range(summary.collisions):
        event = features.events[index]
        if is_avatar(features, event.first) != is_avatar(features, event.second):
            kind = event.second if is_avatar(features, event.first) else event.first
            record = terrain.passage[kind]
            if alive and summary.cell == origin and terrain.stands[kind, origin]:
                continue  # it may be standing on one, or where one was and bumping into the next
            record.tried += 1
            record.passed += alive and (
                terrain.stands[kind, summary.cell] or features.amounts[kind] < features.before[kind]
            )
            record.fatal += not alive
            record.sheltered += alive and terrain.cells[summary.cell].deadly
            if record.tried > MEMORY:
                record.tried, record.passed = record.tried / 2, record.passed / 2
                record.fatal, record.sheltered = record.fatal / 2, record.sheltered / 2
    terrain.cells[summary.cell].visited = True
    offset = abs(summary.cell - origin)
    near = offset <= 2 or abs(offset - summary.width) <= 1 or offset == 2 * summary.width
    if alive and not near and features.avatar[0].vx == 0 and features.avatar[0].vy == 0:
        exits = terrain.cells[origin].exits
        if exits[0] != summary.cell:
            exits[0], exits[1] = summary.cell, exits[0]


@inner
def note_standing(model: Model, slot: int, terrain: Terrain, features: StateFeatures, again: bool) -> None:
    """Note where things stand in the slot just read; `again` keeps only those that were there the time before."""
    marks = terrain.queues[0]
    for kind in range(len(features.kinds)):
        for cell in range(len(marks)):
            marks[cell] = False
        if not (is_avatar(features, kind) or features.kinds[kind].category == Category.CHARACTER.value):
            for thing in range(find(model, slot, features, kind)):
                marks[thing_cell(features, thing)] = True
        for cell in range(len(marks)):
            terrain.stands[kind, cell] = marks[cell] and (terrain.stands[kind, cell] or not again)


@inner
def redraw(terrain: Terrain, features: StateFeatures) -> bool:
    """Give each cell the ground of the worst thing in it. If that changes the map, forget the fields and say so."""
    grounds, hazards, changed = terrain.queues[0], terrain.queues[1], False
    for cell in range(len(grounds)):
        here = terrain.cells[cell]
        grounds[cell], here.forbidden, here.deadly = SOLID if here.closed else OPEN, False, False
    _note_shields(terrain, features, hazards)
    for kind in range(len(features.kinds)):
        ground, record = _ground(terrain, features, kind), terrain.passage[kind]
        kills = record.fatal > 0.9 * record.tried and not record.forbidden
        for cell in range(len(grounds) if ground else 0):
            if terrain.stands[kind, cell]:
                grounds[cell] = max(grounds[cell], min(ground, hazards[cell]) if kills else ground)
                terrain.cells[cell].forbidden |= record.forbidden
                terrain.cells[cell].deadly |= kills
    for cell in range(len(grounds)):
        changed |= terrain.cells[cell].ground != grounds[cell]
        terrain.cells[cell].ground = grounds[cell]
    for row in range(len(terrain.sources)):
        if changed or terrain.cells[terrain.sources[row]].exits[0] != NOWHERE:
            terrain.sources[row] = NOWHERE
    return changed


@inner
def _note_shields(terrain: Terrain, features: StateFeatures, hazards: NDArray[np.int32]) -> None:
    """Write by cell the worst that deadly ground is there: open under a shield, and passable where one may come by."""
    worst = SOLID
    for kind in range(len(features.kinds)):
        if terrain.passage[kind].shields and features.kinds[kind].category == Category.MOVABLE.value:
            worst = REMOVABLE
    for cell in range(len(hazards)):
        hazards[cell] = worst
    for kind in range(len(features.kinds)):
        for cell in range(len(hazards) if terrain.passage[kind].shields else 0):
            hazards[cell] = OPEN if terrain.stands[kind, cell] else hazards[cell]


@inner
def _ground(terrain: Terrain, features: StateFeatures, kind: int) -> int:
    record = terrain.passage[kind]
    if record.forbidden:
        return SOLID
    if record.passed >= 0.6 * record.tried:
        return OPEN
    if record.passed >= 0.05 * record.tried:
        return AWKWARD
    return REMOVABLE if record.removable or is_shot(features, kind) or record.passed > 0.002 * record.tried else SOLID


@inner
def distance(terrain: Terrain, source: int, target: int, limit: float) -> float:
    """Return the cost of getting from one cell to another, without that of entering it.

    On a large map it is a lower bound, unless `focus` was called on the target: the straight way, or else what the
    triangle inequality gives with the field of the target's block. From `limit` on, the straight way will do.
    """
    if len(terrain.sources) == len(terrain.cells):
        _fill(terrain, source, source)
        return float(terrain.fields[source, target])
    row = _target_row(terrain, target)
    if row >= 0:
        return float(terrain.fields[row, source])
    one, other = terrain.cells[source], terrain.cells[target]
    straight = float(abs(one.column - other.column) + abs(one.row - other.row))
    if straight >= limit:
        return straight
    anchor = terrain.sources[other.block]
    _fill(terrain, wide(other.block), target if anchor == NOWHERE else wide(anchor))
    return max(straight, float(terrain.fields[other.block, source] - terrain.fields[other.block, target]))


@inner
def focus(terrain: Terrain, target: int) -> None:
    """Make distances to a cell exact. That is worth a field only for a target that stays there."""
    if len(terrain.sources) != len(terrain.cells) and _target_row(terrain, target) < 0:
        terrain.focused[0] += 1
        _fill(terrain, len(terrain.sources) - 1 - terrain.focused[0] % TARGET_FIELDS, target)


@inner
def _target_row(terrain: Terrain, target: int) -> int:
    found = -1
    for row in range(len(terrain.sources) - TARGET_FIELDS, len(terrain.sources)):
        found = row if terrain.sources[row] == target else found
    return found


@inner
def _fill(terrain: Terrain, row: int, source: int) -> None:
    if terrain.sources[row] != source:
        terrain.sources[row] = source
        flood(terrain, row, source)


@kernel
def flood(terrain: Terrain, row: int, source: int) -> None:
    """Dijkstra's algorithm. Cells of one ground leave in the order they came, so a queue a ground replaces the heap."""
    field, queues, ends = terrain.fields[row], terrain.queues, terrain.ends
    for cell in range(len(field)):
        field[cell] = FAR
    for ground in range(len(STEP_COSTS)):
        ends[ground, 0] = ends[ground, 1] = 0
    field[source], cell, cost = 0, source, 0
    while cell != NOWHERE:
        here = terrain.cells[cell]
        for way in range(4 + EXITS):
            other = here.neighbours[way] if way < 4 else here.exits[way - 4]
            if other != NOWHERE and field[other] == FAR:
                ground = terrain.cells[other].ground
                field[other], queues[ground, ends[ground, 1]] = min(cost + 1, FAR - 1), other
                ends[ground, 1] += 1
        cell, cost, chosen = NOWHERE, 2 * FAR, 0
        for ground in range(len(STEP_COSTS)):
            if ends[ground, 0] < ends[ground, 1]:
                first = queues[ground, ends[ground, 0]]
                if field[first] + STEP_COSTS[ground] - 1 < cost:
                    cell, cost, chosen = first, field[first] + STEP_COSTS[ground] - 1, ground
        ends[chosen, 0] += 1


@inner
def room_left(model: Model, slot: int, terrain: Terrain, features: StateFeatures, enough: int) -> int:
    """Count the cells that the avatar can reach without passing next to a character that `corners` it.

    Counting stops at `enough`.
    """
    queue, here = terrain.queues[0], wide(features.summary[0].cell)
    tail = _mark(terrain, here, wide(0))
    for kind in range(len(features.kinds)):
        for thing in range(find(model, slot, features, kind) if terrain.passage[kind].corners else 0):
            cell = thing_cell(features, thing)
            tail = _mark(terrain, cell, tail)
            for way in range(4):
                tail = _mark(terrain, wide(beside(terrain, cell, way)), tail)
    guarded, head, cell = tail, tail, here
    while cell != NOWHERE and tail - guarded < enough:
        spot = terrain.cells[cell]
        for way in range(4 + EXITS):
            tail = _mark(terrain, wide(spot.neighbours[way] if way < 4 else spot.exits[way - 4]), tail)
        cell = queue[head] if head < tail else NOWHERE
        head += 1
    for index in range(tail):
        terrain.cells[queue[index]].marked = False
    return min(tail - guarded, enough)


@inner
def _mark(terrain: Terrain, cell: int, tail: int) -> int:
    """Mark and queue a cell if it is free and new; return the queue's new tail."""
    if not is_free(terrain, cell) or terrain.cells[cell].marked:
        return tail
    terrain.cells[cell].marked, terrain.queues[0, tail] = True, cell
    return tail + 1


def route_finder(
    terrain: Terrain, grounds: NDArray[np.uint8], source: int
) -> Callable[[NDArray[np.bool_]], list[int] | None]:
    """Return a function that finds, on a map with other grounds, the cheapest way to any of some cells.

    It returns the cells between the source and that one, in order, or None if each way crosses solid ground.
    """
    cells = terrain.cells.copy()
    cells["ground"] = grounds
    other = terrain._replace(cells=cells, fields=terrain.fields[:1].copy())
    flood(other, 0, source)
    costs = other.fields[0] + np.take(STEP_COSTS, grounds)  # of reaching each cell and entering it
    costs[source] = 0
    jumps = [(int(cells["exits"][cell, way]), cell) for cell, way in np.argwhere(cells["exits"] != NOWHERE).tolist()]

    def route_to(targets: NDArray[np.bool_]) -> list[int] | None:
        route = [int(np.flatnonzero(targets)[other.fields[0][targets].argmin()])]
        while route[-1] != source:
            before = [*cells["neighbours"][route[-1]].tolist(), *(start for end, start in jumps if end == route[-1])]
            route.append(min((cell for cell in before if cell != NOWHERE), key=costs.__getitem__))
            if (grounds[route[-1]] == SOLID and route[-1] != source) or len(route) > len(grounds):
                return None
        return route[-2:0:-1]

    return route_to


@inner
def spread_pushes(terrain: Terrain, field: NDArray[np.int16]) -> None:
    """Fill a field that is 0 at the targets and FAR elsewhere with the pushes that bring a thing to one of them."""
    queue, head, tail = terrain.queues[0], 0, 0
    for cell in range(len(field)):
        if field[cell] == 0:
            queue[tail], tail = cell, tail + 1
    while head < tail:
        cell, head = queue[head], head + 1
        for way in range(4):
            origin = terrain.cells[cell].neighbours[way]
            if is_free(terrain, origin) and field[origin] == FAR and is_free(terrain, beside(terrain, origin, way)):
                field[origin], queue[tail], tail = field[cell] + 1, origin, tail + 1


@inner
def beside(terrain: Terrain, cell: int, way: int) -> int:
    """Return the neighbour of a cell: up, left, down or right, by 0 to 3."""
    return terrain.cells[cell].neighbours[way]


@inner
def is_free(terrain: Terrain, cell: int) -> bool:
    """Tell whether a cell is on the field and could ever be entered."""
    return cell != NOWHERE and terrain.cells[cell].ground != SOLID
