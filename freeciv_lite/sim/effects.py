"""Requirements and effects: an effect's value is the sum over its entries whose requirements all hold."""

from typing import Any

from freeciv_lite.sim import state
from freeciv_lite.sim.compiling import address_of, call_at, inner, kernel
from freeciv_lite.sim.state import (
    ANY_OUTPUT,
    CITY_RANGE,
    CONTINENT,
    MAX_ROUTES,
    N_OUTPUTS,
    NOBODY,
    TRADE_ROUTE,
    WORLD_RANGE,
    Scope,
    World,
)


@inner
def scope(player: int, city: int, tile: int, unit_type: int, subject: int) -> Scope:
    """Return a scope that concerns no single unit, no second player and no action."""
    return Scope(player, city, tile, unit_type, NOBODY, subject, NOBODY, NOBODY)


@inner
def is_native(rules: Any, unit_type: int, tile: Any) -> bool:
    """Tell whether a type of unit can stand on a tile by its terrain or its extras."""
    unit_class = rules.classes[rules.unit_types[unit_type].unit_class]
    native = unit_class.terrains[tile.terrain]
    for i in range(0 if native else rules.n_native_extras):
        extra = rules.native_extras[i]
        native |= tile.extras[extra] & unit_class.extras[extra]
    return native


@inner
def is_in_base(rules: Any, unit_type: int, tile: Any) -> bool:
    """Tell whether a tile has a base, such as an airfield, that a type of unit is native to."""
    unit_class, found = rules.classes[rules.unit_types[unit_type].unit_class], False
    for i in range(rules.n_bases):
        found |= tile.extras[rules.bases[i]] & unit_class.extras[rules.bases[i]]
    return found


@inner
def _city_meets(game: Any, req: Any, city: Any, player: Any) -> bool:
    if req.kind == state.MIN_SIZE:
        return city.size >= req.value
    if req.kind == state.CITY_AGE:
        return game.turn - city.founded >= req.value
    if req.kind == state.CITY_CULTURE:
        return city.history + city.performance >= req.value
    if req.kind == state.CELEBRATING:
        return city.rapture > 0
    if req.kind == state.IN_DISORDER:
        return city.disorder_turns > 0
    if req.kind == state.OWNED_BY_FOUNDER:
        return (city.founder == NOBODY) | (city.founder == city.owner)
    found = False
    for building in range(req.first, req.last + 1):
        found |= req.members[building] & city.has[building] & ~city.obsolete[building] & ~player.obsolete[building]
    return found


@inner
def _tile_meets(units: Any, req: Any, tile: Any, city: int) -> bool:
    if req.kind == state.TERRAIN_KIND:
        return req.members[tile.terrain]
    if req.kind == state.EXTRA_KIND:
        found = False
        for extra in range(req.first, req.last + 1):
            found |= req.members[extra] & tile.extras[extra]
        return found
    if req.kind == state.CITY_CENTRE:
        return (tile.city != NOBODY) & ((city == NOBODY) | (tile.city == city))
    if req.kind == state.CLAIMED:
        return tile.owner != NOBODY
    if req.kind == state.WORKED:
        return tile.worked_by != NOBODY
    if req.kind == state.MIN_LATITUDE:
        return tile.latitude >= req.value
    if req.kind == state.MAX_LATITUDE:
        return tile.latitude <= req.value
    count, unit = 0, tile.first_unit
    while unit != NOBODY:
        count, unit = count + 1, units[unit].next_here
    return count <= req.value


@inner
def _unit_meets(rules: Any, game: Any, units: Any, req: Any, u: int, tile: Any) -> bool:
    unit = units[u]
    if req.kind == state.MIN_MOVES:
        return unit.moves >= req.value
    if req.kind == state.MIN_HP:
        return unit.hp >= req.value
    if req.kind == state.MIN_VETERAN:
        return unit.veteran >= req.value
    if req.kind == state.UNIT_AGE:
        return game.turn - unit.born >= req.value
    if req.kind == state.ACTIVITY:
        return unit.activity == req.value
    if req.kind == state.HAS_MOVED:
        return unit.moved
    if req.kind == state.HAS_HOME:
        return unit.home != NOBODY
    if req.kind == state.TRANSPORTED:
        return unit.carrier != NOBODY
    if req.kind == state.ON_DOMESTIC:
        return tile.owner == unit.owner
    if req.kind == state.IN_BASE:
        return is_in_base(rules, unit.type, tile)
    if req.kind != state.TRANSPORTING:
        return is_native(rules, unit.type, tile) | ((req.kind == state.ON_LIVABLE) & (tile.city != NOBODY))
    other = tile.first_unit
    while other != NOBODY and units[other].carrier != u:
        other = units[other].next_here
    return other != NOBODY


@inner
def _wonder_meets(w: World, req: Any, at: Scope) -> bool:
    wonder, player = req.value, w.players[at.player]
    site = player.wonders[wonder]
    if player.obsolete[wonder]:
        return False
    if req.reach == WORLD_RANGE:
        return w.game.ever_built[wonder] if req.survives else w.game.standing[wonder]
    if (req.reach == CONTINENT) & (site != NOBODY):
        return w.tiles[w.cities[site].tile].continent == w.tiles[w.cities[at.city].tile].continent
    return (site != NOBODY) | (req.survives & player.ever_had[wonder])


@inner
def _party(tiles: Any, which: int, at: Scope) -> int:
    """Return the player that a requirement about a relation means, or NOBODY."""
    if which < state.THE_LANDLORD:
        return at.player if which == state.THE_PLAYER else at.other
    if at.tile == NOBODY:
        return NOBODY
    return tiles[at.tile].owner if which == state.THE_LANDLORD else tiles[at.tile].occupant


@inner
def _is_related(players: Any, req: Any, party: int, counterpart: int) -> bool:
    """Tell whether two players stand in a relation or, at a wider range, whether the first does with anybody."""
    if req.reach == state.LOCAL:  # those who act on each other have met
        foreign = state.AT_PEACE if players[party].peace >> counterpart & 1 else state.AT_WAR
        return req.members[state.DOMESTIC if party == counterpart else foreign]
    found = False
    for one in range(len(players)):
        for other in range(len(players) * (players[one].alive & ((one == party) | (req.reach == WORLD_RANGE)))):
            known = state.AT_PEACE if players[one].peace >> other & 1 else state.AT_WAR
            relation = known if players[one].met >> other & 1 else state.STRANGERS
            found |= req.members[relation] & players[other].alive & (one != other)
    return found


@inner
def _player_meets(w: World, req: Any, at: Scope) -> bool:
    kind, player, found = req.kind, w.players[at.player], False
    if kind == state.GOVERNMENT:
        return player.government == req.value
    if kind == state.TECH:
        for tech in range(req.first, req.last + 1):
            anywhere = w.game.discovered[tech] & (req.survives | ~w.game.forgotten[tech])
            found |= req.members[tech] & (anywhere if req.reach == WORLD_RANGE else player.knows[tech])
        return found
    if kind == state.WONDER:
        return _wonder_meets(w, req, at)
    if kind == state.MIN_YEAR:
        return w.game.year >= req.value
    if kind == state.MIN_TECHS:
        return (w.game.n_discovered if req.reach == WORLD_RANGE else player.n_techs + player.future_techs) >= req.value
    if kind == state.PLAYER_AGE:
        return w.game.turn - 1 >= req.value
    if kind == state.SPECIALIST:
        return at.subject == req.value
    if kind == state.ACTION:
        return at.action != NOBODY and req.members[at.action]
    if kind == state.CULTURE:
        for each in range(len(w.players)):
            counts = (each == at.player) | ((req.reach == WORLD_RANGE) & w.players[each].alive)
            found |= counts & (w.players[each].culture >= req.value)
        return found
    return req.value != 0


@inner
def _meets(w: World, req: Any, at: Scope) -> bool:
    """Tell whether one requirement is met, as present or as absent. If the scope lacks its subject, it is not."""
    kind, found, c = req.kind, False, at.city
    if (c == NOBODY) & (CITY_RANGE <= req.reach <= CONTINENT):
        return False
    if kind < state.UNIT_KIND:
        found = _player_meets(w, req, at)
    elif kind <= state.BUILDING_KIND:
        subject = at.unit_type if kind == state.UNIT_KIND else at.subject
        if subject == NOBODY:
            return False
        found = req.members[subject]
    elif kind == state.RELATION:
        party, counterpart = _party(w.tiles, req.party, at), _party(w.tiles, req.counterpart, at)
        if (party == NOBODY) | ((counterpart == NOBODY) & (req.reach == state.LOCAL)):
            return False
        found = _is_related(w.players, req, party, counterpart)
    elif kind >= state.MIN_MOVES:
        if at.unit == NOBODY:
            return False
        found = _unit_meets(w.rules, w.game, w.units, req, at.unit, w.tiles[w.units[at.unit].tile])
    else:
        of_tiles = kind >= state.TERRAIN_KIND
        if kind == state.BUILDING_ON_TILE:
            c = NOBODY if at.tile == NOBODY else w.tiles[at.tile].city
            if c == NOBODY:
                return False
        elif of_tiles & (req.reach < CITY_RANGE) & (at.tile == NOBODY):
            return False
        for route in range(1 + MAX_ROUTES * (req.reach == TRADE_ROUTE)):
            if route:
                c = w.cities[at.city].partners[route - 1]
            centre, count = at.tile, w.rules.tiles_in_reach[req.reach] * of_tiles
            if c != NOBODY and not of_tiles:
                found |= _city_meets(w.game, req, w.cities[c], w.players[w.cities[c].owner])
            elif (c != NOBODY) & (req.reach >= CITY_RANGE):
                centre, count = w.cities[c].tile, w.rules.within[w.cities[c].radius_sq]
            for k in range(count):
                if w.around[centre, k] != NOBODY:
                    found |= _tile_meets(w.units, req, w.tiles[w.around[centre, k]], at.city)
    return found == req.present


@inner
def _scan(w: World, start: int, stop: int, at: Scope) -> int:
    while start < stop and _meets(w, w.rules.requirements[w.rules.terms[start]], at):
        start += 1
    return start


@kernel
def first_unmet(w: World, start: int, stop: int, at: Scope) -> int:
    """Return the first of a list of requirements that is not met, or `stop`."""
    return _scan(w, start, stop, at)


@kernel
def sum_entries(w: World, start: int, stop: int, at: Scope) -> int:
    """Return the sum of those of some effect entries whose requirements are met."""
    total = 0
    for i in range(start, stop):
        entry = w.rules.effects[i]
        if _scan(w, entry.start, entry.stop, at) == entry.stop:
            total += entry.value
    return total


def link(w: World) -> None:
    """Tell the rules where the two kernels above lie, for all other kernels to call them there."""
    at = Scope(*[NOBODY] * len(Scope._fields))
    for shared in (first_unmet, sum_entries):
        w.rules[shared.__name__] = address_of(shared, w, 0, 0, at)


@inner
def holds(w: World, start: int, stop: int, at: Scope) -> bool:
    """Tell whether all of a list of requirements are met."""
    return start == stop or call_at(w.rules.first_unmet, (w, start, stop, at)) == stop


@inner
def output_effect(w: World, effect_type: int, output: int, at: Scope) -> int:
    """Return the value of an effect on one output, or on ANY_OUTPUT."""
    span = w.rules.effect_spans[effect_type * (N_OUTPUTS + 1) + output]
    return call_at(w.rules.sum_entries, (w, span.start, span.stop, at)) if span.stop else 0


@inner
def effect(w: World, effect_type: int, at: Scope) -> int:
    """Return the value of an effect that concerns no output."""
    return output_effect(w, effect_type, ANY_OUTPUT, at)


@inner
def is_obsolete(w: World, building: int, at: Scope) -> bool:
    """Tell whether any of the things that make a building obsolete has come about."""
    span, obsolete = w.rules.buildings[building].obsolete_by, False
    for term in range(span.start, span.stop):
        obsolete |= holds(w, term, term + 1, at)
    return obsolete
