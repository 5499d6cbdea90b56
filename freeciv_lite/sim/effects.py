"""Requirements and effects: an effect's value is the sum over its entries whose requirements all hold."""

from typing import Any

from freeciv_lite.sim.compiling import address_of, call_at, inlined, inner, kernel
from freeciv_lite.sim.state import (
    ADJACENT,
    ANY_OUTPUT,
    AT_PEACE,
    AT_WAR,
    BUILDING,
    CARDINAL,
    CITY_CENTRE,
    CITY_RANGE,
    CLAIMED,
    CONTINENT,
    DOMESTIC,
    EXTRA_KIND,
    GOVERNMENT,
    MIN_HP,
    MIN_MOVES,
    MIN_SIZE,
    MIN_TECHS,
    MIN_VETERAN,
    MIN_YEAR,
    N_OUTPUTS,
    NOBODY,
    ON_DOMESTIC,
    ON_LIVABLE,
    ON_NATIVE,
    RELATION,
    SUBJECT,
    TECH,
    TERRAIN_KIND,
    TRANSPORTED,
    UNIT_KIND,
    WORLD_RANGE,
    Scope,
    World,
)


@inner
def scope(player: int, city: int, tile: int, unit_type: int, subject: int) -> Scope:
    """Return a scope that concerns no single unit and no second player."""
    return Scope(player, city, tile, unit_type, NOBODY, subject, NOBODY)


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
def _tile_meets(units: Any, req: Any, tile: Any) -> bool:
    if req.kind == TERRAIN_KIND:
        return req.members[tile.terrain]
    if req.kind == EXTRA_KIND:
        found = False
        for extra in range(req.value, req.last + 1):
            found |= req.members[extra] & tile.extras[extra]
        return found
    if req.kind == CITY_CENTRE:
        return tile.city != NOBODY
    if req.kind == CLAIMED:
        return tile.owner != NOBODY
    count, unit = 0, tile.first_unit
    while unit != NOBODY:
        count, unit = count + 1, units[unit].next_here
    return count <= req.value


@inner
def _unit_meets(rules: Any, req: Any, unit: Any, tile: Any) -> bool:
    if req.kind == MIN_MOVES:
        return unit.moves >= req.value
    if req.kind == MIN_HP:
        return unit.hp >= req.value
    if req.kind == MIN_VETERAN:
        return unit.veteran >= req.value
    if req.kind == TRANSPORTED:
        return unit.carrier != NOBODY
    if req.kind == ON_DOMESTIC:
        return tile.owner == unit.owner
    if (req.kind == ON_NATIVE) | (req.kind == ON_LIVABLE):
        return is_native(rules, unit.type, tile) | ((req.kind == ON_LIVABLE) & (tile.city != NOBODY))
    return unit.home != NOBODY


@inlined
def _building_meets(w: World, req: Any, at: Scope) -> bool:
    building = req.value
    if req.survives:
        return w.game.ever_built[building]
    player = w.players[at.player]
    if player.obsolete[building]:
        return False
    if req.reach == WORLD_RANGE:
        return w.game.standing[building]
    if req.reach == CITY_RANGE:
        return w.cities[at.city].has[building] & ~w.cities[at.city].obsolete[building]
    site = player.wonders[building]
    if (req.reach == CONTINENT) & (site != NOBODY):
        return w.tiles[w.cities[site].tile].continent == w.tiles[w.cities[at.city].tile].continent
    return site != NOBODY


@inlined
def _meets(w: World, req: Any, at: Scope) -> bool:
    """Tell whether one requirement is met, as present or as absent."""
    kind, found, player = req.kind, False, w.players[at.player]
    if (at.city == NOBODY) & ((req.reach == CITY_RANGE) | (req.reach == CONTINENT)):
        return False
    if kind == BUILDING:
        found = _building_meets(w, req, at)
    elif kind == GOVERNMENT:
        found = player.government == req.value
    elif kind == TECH:
        for tech in range(req.value, req.last + 1):
            found |= req.members[tech] & (w.game.discovered[tech] if req.reach == WORLD_RANGE else player.knows[tech])
    elif kind >= MIN_MOVES:
        if at.unit == NOBODY:
            return False
        found = _unit_meets(w.rules, req, w.units[at.unit], w.tiles[w.units[at.unit].tile])
    elif kind >= TERRAIN_KIND:
        centre, count = at.tile, 1
        if req.reach == CITY_RANGE:
            centre, count = w.cities[at.city].tile, w.rules.within[w.cities[at.city].radius_sq]
        elif (req.reach == CARDINAL) | (req.reach == ADJACENT):
            count += w.rules.n_cardinal if req.reach == CARDINAL else w.rules.n_adjacent
        if centre == NOBODY:
            return False
        for k in range(count):
            if w.around[centre, k] != NOBODY:
                found |= _tile_meets(w.units, req, w.tiles[w.around[centre, k]])
    elif kind == UNIT_KIND:
        if at.unit_type == NOBODY:
            return False
        found = req.members[at.unit_type]
    elif kind == SUBJECT:
        found = at.subject != NOBODY and req.members[at.subject]
    elif kind == MIN_SIZE:
        found = w.cities[at.city].size >= req.value
    elif kind == MIN_YEAR:
        found = w.game.year >= req.value
    elif kind == MIN_TECHS:
        found = player.n_techs >= req.value
    elif kind == RELATION:
        if at.other == NOBODY:
            return False
        foreign = AT_PEACE if player.peace >> at.other & 1 else AT_WAR
        found = req.members[DOMESTIC if at.other == at.player else foreign]
    return found == req.present


@inlined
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
