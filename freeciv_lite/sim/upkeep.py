"""What happens to every unit and city between turns, without any choice: healing, work, sight and borders."""

from typing import Any

from freeciv_lite.sim.compiling import inner, kernel
from freeciv_lite.sim.effects import effect
from freeciv_lite.sim.movement import look, look_from, move_rate, unit_scope
from freeciv_lite.sim.state import FORTIFIED, FORTIFYING, MAX_RADIUS_SQ, NOBODY, WORKING, Effect, World

WORK_UNIT = 10
"""The progress that one move point makes in a turn."""

_MAX_SIZE_FOR_BORDERS = 26
_OFFSHORE_SQ = 2


@inner
def _heal(w: World, u: int) -> None:
    unit = w.units[u]
    rule, sheltered = w.rules.unit_types[unit.type], w.tiles[unit.tile].city != NOBODY
    loss, tenth = w.rules.classes[rule.unit_class].hp_loss_pct, (rule.hp + 9) // 10
    if (unit.hp < rule.hp) | (loss > 0):
        at = unit_scope(w, u)
        gain = max(rule.hp * effect(w, Effect.HP_REGEN, at) // 100, rule.hp // 3 * sheltered)
        gain += tenth * (loss == 0) + tenth * (unit.activity == FORTIFIED)
        unit.hp += gain * (not unit.moved) + effect(w, Effect.UNIT_RECOVER, at)
        unit.hp = min(rule.hp, unit.hp - rule.hp * loss // 100 * (not sheltered and unit.carrier == NOBODY))
    unit.moved = False


@inner
def _work(w: World, u: int) -> None:
    """Add a turn's work, and mark the job finished once all who are at it on the tile have done enough."""
    unit = w.units[u]
    rule, tile = w.rules.unit_types[unit.type], w.tiles[unit.tile]
    if unit.moves > 0:
        unit.progress += WORK_UNIT * rule.power[unit.veteran] * rule.move_rate // (100 * w.rules.single_move)
    total, other = 0, tile.first_unit
    while other != NOBODY:
        total += w.units[other].progress * ((w.units[other].activity == WORKING) & (w.units[other].job == unit.job))
        other = w.units[other].next_here
    unit.finished = total >= WORK_UNIT * w.rules.terrains[tile.terrain].job_time[unit.job]


@kernel
def renew_units(w: World, units: Any) -> None:
    """Heal units, advance their work and give them their moves."""
    for u in units:
        unit = w.units[u]
        _heal(w, u)
        if unit.activity == WORKING:
            _work(w, u)
        elif (unit.activity == FORTIFYING) & (unit.moves > 0):
            unit.activity = FORTIFIED
        unit.moves = move_rate(w, u)


@kernel
def renew_sight(w: World, cities: Any, units: Any) -> None:
    """Show their owners what these cities and units see."""
    for c in cities:
        look(w, w.cities[c].owner, w.cities[c].tile, w.cities[c].vision_sq)
    for u in units:
        look_from(w, u)


@inner
def _squared_distance(w: World, start: int, end: int) -> int:
    k, most = 0, w.rules.within[MAX_RADIUS_SQ] - 1
    while (k < most) & (w.around[start, k] != end):
        k += 1
    return w.rules.ring_sq[k]


@kernel
def claim_borders(w: World, cities: Any) -> None:
    """Let cities claim the known tiles of their continent and coast where they are stronger than the claimer."""
    rules = w.rules
    for c in cities:
        city = w.cities[c]
        radius_sq = rules.border_radius_sq + min(city.size, _MAX_SIZE_FOR_BORDERS) * rules.border_size_effect
        for k in range(rules.within[min(radius_sq, MAX_RADIUS_SQ)] * rules.borders):
            t, here_sq = w.around[city.tile, k], rules.ring_sq[k]
            tile = w.tiles[t]
            if (t == NOBODY) | (tile.owner == city.owner) | (tile.known >> city.owner & 1 == 0):
                continue
            if rules.terrains[tile.terrain].ocean:
                claims = here_sq <= _OFFSHORE_SQ
            else:
                claims = tile.continent == w.tiles[city.tile].continent
            if claims & (k > 0) & (tile.claimer != NOBODY):
                rival = w.cities[tile.claimer]
                rival_sq = _squared_distance(w, rival.tile, t)
                claims = rival_sq > max(0, rival.radius_sq + rules.border_permanent_sq) and (
                    (city.size + 2) ** 2 // here_sq > (rival.size + 2) ** 2 // rival_sq
                )
            if claims:
                tile.owner, tile.claimer = city.owner, c
