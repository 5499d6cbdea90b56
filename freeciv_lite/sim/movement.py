"""Moving units: costs, zones of control, path finding, ships and their cargo.

A search counts time in move fragments since the start of this turn, so time // move rate is a number of turns.
It goes by what the unit's owner knows: only units in sight block a path, and an unknown tile, like a ship to board,
can only end one.
"""

from typing import Any

from freeciv_lite.sim.compiling import inner, kernel
from freeciv_lite.sim.effects import effect, is_native
from freeciv_lite.sim.state import IDLE, MAX_RADIUS_SQ, NOBODY, Effect, Scope, World

UNKNOWN = -2
"""As the goal of a search: any unknown tile."""

_TILE_BITS = 24


@inner
def unit_scope(w: World, u: int) -> Scope:
    """Return the scope of a unit where it stands."""
    unit = w.units[u]
    return Scope(unit.owner, w.tiles[unit.tile].city, unit.tile, unit.type, u, NOBODY, NOBODY, NOBODY)


@kernel
def move_rate(w: World, u: int) -> int:
    """Return the move fragments that a unit gets a turn."""
    unit = w.units[u]
    rule = w.rules.unit_types[unit.type]
    unit_class, full = w.rules.classes[rule.unit_class], rule.move_rate + rule.move_bonus[unit.veteran]
    rate = full * unit.hp // rule.hp if unit_class.damage_slows else full
    rate += effect(w, Effect.MOVE_BONUS, unit_scope(w, u)) * w.rules.single_move
    return max(rate, min(unit_class.min_speed, full))


@kernel
def look(w: World, player: int, centre: int, radius_sq: int) -> None:
    """Show a player the tiles round one, and make contact with whoever is there."""
    for k in range(w.rules.within[max(0, min(radius_sq, MAX_RADIUS_SQ))]):
        if w.around[centre, k] != NOBODY:
            tile = w.tiles[w.around[centre, k]]
            tile.known |= 1 << player
            tile.seen |= 1 << player
            other = tile.occupant
            if tile.city != NOBODY:
                w.cities[tile.city].known |= 1 << player
                other = w.cities[tile.city].owner
            if other != NOBODY:
                w.players[player].met |= 1 << other
                w.players[other].met |= 1 << player


@inner
def look_from(w: World, u: int) -> None:
    """Show a unit's owner what it sees."""
    unit = w.units[u]
    radius_sq = w.rules.unit_types[unit.type].vision_sq + effect(w, Effect.UNIT_VISION_RADIUS_SQ, unit_scope(w, u))
    look(w, unit.owner, unit.tile, radius_sq)


@kernel
def lift(w: World, u: int) -> None:
    """Take a unit off its tile."""
    tile = w.tiles[w.units[u].tile]
    if tile.first_unit == u:
        tile.first_unit = w.units[u].next_here
    else:
        before = tile.first_unit
        while w.units[before].next_here != u:
            before = w.units[before].next_here
        w.units[before].next_here = w.units[u].next_here
    if tile.first_unit == NOBODY:
        tile.occupant = NOBODY


@kernel
def put(w: World, u: int, t: int) -> None:
    """Put a unit that is on no tile on one."""
    unit, tile = w.units[u], w.tiles[t]
    unit.tile, unit.next_here = t, tile.first_unit
    tile.first_unit, tile.occupant = u, unit.owner
    look_from(w, u)


@kernel
def free_carrier(w: World, u: int, t: int) -> int:
    """Return a unit of the same owner on a tile that has room for this one, or NOBODY."""
    unit, carrier = w.units[u], w.tiles[t].first_unit
    while carrier != NOBODY:
        rule = w.rules.unit_types[w.units[carrier].type]
        room, other = rule.capacity * rule.cargo[w.rules.unit_types[unit.type].unit_class], w.tiles[t].first_unit
        while (room > 0) & (other != NOBODY):
            room, other = room - (w.units[other].carrier == carrier), w.units[other].next_here
        if (room > 0) & (w.units[carrier].owner == unit.owner) & (carrier != u):
            break
        carrier = w.units[carrier].next_here
    return carrier


@inner
def _is_controlled(w: World, player: int, t: int) -> bool:
    """Tell whether a tile is in the zone of control of a foreign unit that the player sees."""
    if (w.tiles[t].city != NOBODY) | w.rules.terrains[w.tiles[t].terrain].no_zoc:
        return False
    for k in range(1, 1 + w.rules.n_adjacent):
        near = w.tiles[w.around[t, k]]
        if (near.occupant != NOBODY) & (near.occupant != player) & (w.around[t, k] != NOBODY):
            u = near.first_unit if near.seen >> player & 1 and not w.rules.terrains[near.terrain].no_zoc else NOBODY
            while u != NOBODY:
                if w.rules.unit_types[w.units[u].type].imposes_zoc | (near.city != NOBODY):
                    return True
                u = w.units[u].next_here
    return False


@inner
def _road_cost(rules: Any, rule: Any, here: Any, there: Any, cardinal: bool, barred: bool) -> int:
    """Return the fragments that a step on land takes. If roads are `barred`, only such as rivers speed it."""
    cost = rules.terrains[there.terrain].move_cost * rules.single_move
    for i in range(rules.n_roads):
        extra = rules.roads[i]
        if here.extras[extra] & there.extras[extra] & rules.classes[rule.unit_class].extras[extra]:
            road = rules.jobs[extra]
            if (road.move_cost >= 0) & (cardinal | ~road.cardinal_only) & (road.open_to_enemies | (not barred)):
                cost = min(cost, road.move_cost)
    return min(cost, rules.igter_cost) if rule.ignores_terrain else cost


@inner
def _is_hostile(player: Any, p: int, tile: Any) -> bool:
    """Tell whether a tile belongs to somebody that a player has met and is not at peace with."""
    return (tile.owner != NOBODY) & (tile.owner != p) and (player.met & ~player.peace) >> tile.owner & 1 == 1


@kernel
def is_near_coast(w: World, t: int) -> bool:
    """Tell whether a tile lies beside one that is safe for ships that keep to the coast."""
    safe = False
    for k in range(1, 1 + w.rules.n_adjacent):
        safe |= w.around[t, k] != NOBODY and not w.rules.terrains[w.tiles[w.around[t, k]].terrain].unsafe_coast
    return safe


@inner
def _step_cost(w: World, u: int, t: int, k: int, controlled: bool) -> int:
    """Return the fragments that it takes to step to a tile's k-th neighbour, or NOBODY if the unit may not."""
    rules, unit, to = w.rules, w.units[u], w.around[t, k]
    rule, here, there, owner = rules.unit_types[unit.type], w.tiles[t], w.tiles[to], unit.owner
    if to == NOBODY:
        return NOBODY
    if not there.known >> owner & 1:
        return rules.single_move
    if (there.occupant != NOBODY) & (there.occupant != owner) & (there.seen >> owner & 1):
        return NOBODY
    if there.city != NOBODY and w.cities[there.city].owner != owner and w.cities[there.city].known >> owner & 1:
        return NOBODY
    if rule.military & (there.owner != NOBODY) & (there.owner != here.owner) and (
        w.players[owner].peace >> there.owner & 1
    ):
        return NOBODY
    if controlled & (there.occupant != owner) and _is_controlled(w, owner, to):
        return NOBODY
    ashore = is_native(rules, unit.type, here)
    if not is_native(rules, unit.type, there):
        harbour = (there.city != NOBODY) & ashore
        return (
            rules.single_move if harbour or (there.occupant == owner and free_carrier(w, u, to) != NOBODY) else NOBODY
        )
    if rule.hugs_coast and there.city == NOBODY and not is_near_coast(w, to):
        return NOBODY
    if not rules.classes[rule.unit_class].terrain_speed:
        return rules.single_move
    if not ashore:
        return rule.landing_cost if here.city == NOBODY else rules.single_move
    player = w.players[owner]
    barred = rules.restrict_infra and (_is_hostile(player, owner, here) or _is_hostile(player, owner, there))
    return _road_cost(rules, rule, here, there, k <= rules.n_cardinal, barred)


@inner
def _is_held(w: World, u: int, t: int) -> bool:
    """Tell whether a unit on a tile would be bound by a zone of control."""
    return not w.rules.unit_types[w.units[u].type].ignores_zoc and _is_controlled(w, w.units[u].owner, t)


@inner
def _push(heap: Any, size: int, key: int) -> None:
    while size > 0 and heap[(size - 1) // 2] > key:
        heap[size] = heap[(size - 1) // 2]
        size = (size - 1) // 2
    heap[size] = key


@inner
def _pop(heap: Any, size: int) -> int:
    """Remove and return the least key; `size` is the size afterwards."""
    least, key, hole = heap[0], heap[size], 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        child += (child + 1 < size) & (heap[child + 1] < heap[child])
        if heap[child] >= key:
            break
        heap[hole], hole = heap[child], child
    heap[hole] = key
    return least


@kernel
def search(w: World, u: int, goal: int, most: int, heap: Any, reached: Any, turns: Any) -> int:
    """List up to `most` tiles that a unit can reach, soonest first, stopping at `goal`; return how many.

    `turns` says when the unit can act on each: 0 if it gets there with moves to spare.
    """
    unit, rate = w.units[u], max(1, move_rate(w, u))
    w.game.searches += 1
    start = w.tiles[unit.tile]
    start.search, start.time = w.game.searches, max(0, rate - unit.moves)
    heap[0], size, count = start.time << _TILE_BITS | unit.tile, 1, 0
    while (size > 0) & (count < most):
        size -= 1
        key = _pop(heap, size)
        time, t = key >> _TILE_BITS, key & (1 << _TILE_BITS) - 1
        if time > w.tiles[t].time:
            continue
        reached[count], turns[count], count = t, time // rate, count + 1
        if (t == goal) | ((goal == UNKNOWN) & (w.tiles[t].known >> unit.owner & 1 == 0)):
            break
        here, held = w.tiles[t], _is_held(w, u, t)
        footing = (t == unit.tile) | (here.city != NOBODY) or is_native(w.rules, unit.type, here)
        for k in range(1, 1 + w.rules.n_adjacent * (here.known >> unit.owner & footing)):
            there = w.tiles[w.around[t, k]]
            if (there.search == w.game.searches) & (there.time <= time):
                continue
            cost = _step_cost(w, u, t, k, held)
            arrival = time + min(cost, rate - time % rate) + there.toll
            if (cost != NOBODY) & ((there.search != w.game.searches) | (arrival < there.time)):
                there.search, there.time, there.came_from = w.game.searches, arrival, t
                _push(heap, size, arrival << _TILE_BITS | w.around[t, k])
                size += 1
    return count


@kernel
def step(w: World, u: int, to: int) -> None:
    """Move a unit and its cargo to a tile; it boards a ship where it cannot stand."""
    unit = w.units[u]
    other = w.tiles[unit.tile].first_unit
    afloat = w.tiles[to].city == NOBODY and not is_native(w.rules, unit.type, w.tiles[to])
    unit.carrier = free_carrier(w, u, to) if afloat else NOBODY
    unit.moved, unit.activity, unit.progress = True, IDLE, 0
    while other != NOBODY:
        following = w.units[other].next_here
        if (other == u) | (w.units[other].carrier == u):
            lift(w, other)
            put(w, other, to)
        other = following


@kernel
def march(w: World, u: int, heap: Any, reached: Any, turns: Any) -> bool:
    """Move a unit towards its goal while it has moves, and halt at a hut.

    The goal is dropped on arrival, or if there is no way.
    """
    unit = w.units[u]
    while unit.tile != unit.goal:
        if reached[search(w, u, unit.goal, len(reached), heap, reached, turns) - 1] != unit.goal:
            unit.goal = NOBODY
            return False
        t = unit.goal
        while t != unit.tile:
            w.tiles[w.tiles[t].came_from].goes_to, t = t, w.tiles[t].came_from
        while unit.tile != unit.goal:
            if unit.moves <= 0:
                return True
            to, k = w.tiles[unit.tile].goes_to, 1
            while w.around[unit.tile, k] != to:
                k += 1
            look(w, unit.owner, to, 0)
            cost = _step_cost(w, u, unit.tile, k, _is_held(w, u, unit.tile))
            if cost == NOBODY:
                break
            unit.moves = max(0, unit.moves - cost)
            step(w, u, to)
            if w.tiles[to].hut & (to != unit.goal):
                return True
    unit.goal = NOBODY
    return True
