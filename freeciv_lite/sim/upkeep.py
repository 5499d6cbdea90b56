"""What happens to every unit and city between turns, without any choice: healing, work, sight and borders."""

from typing import Any

from freeciv_lite.sim.compiling import inner, kernel
from freeciv_lite.sim.effects import effect, is_in_base
from freeciv_lite.sim.movement import look, look_from, move_rate, unit_scope
from freeciv_lite.sim.state import (
    FORTIFIED,
    FORTIFYING,
    HEALING_OF_3_1,
    HEALING_OF_FREECIV21,
    MAX_RADIUS_SQ,
    NOBODY,
    WORKING,
    Effect,
    World,
)

WORK_UNIT = 10
"""The progress that one move point makes in a turn."""

_MAX_SIZE_FOR_BORDERS = 26
_OFFSHORE_SQ = 2


@inner
def _recovery(w: World, u: int) -> int:
    """Return the hit points that a turn's rest brings a unit. Each format has its own sum."""
    unit, at = w.units[u], unit_scope(w, u)
    rule, regen = w.rules.unit_types[unit.type], effect(w, Effect.HP_REGEN, at)
    if w.rules.healing == HEALING_OF_FREECIV21:
        share = max(regen, effect(w, Effect.HP_REGEN_MIN, at))
        return (rule.hp - 1) * share // 100 + 1 if share > 0 else 0
    if w.rules.healing == HEALING_OF_3_1:
        gain = rule.hp * max(regen, effect(w, Effect.MIN_HP_PCT, at)) // 100
        return max(0, gain + rule.hp // 10 * effect(w, Effect.HP_REGEN_2, at) // 10)
    tenths = (w.rules.classes[rule.unit_class].hp_loss_pct == 0) + (unit.activity == FORTIFIED)
    return max(rule.hp * regen // 100, rule.hp // 3 * (at.city != NOBODY)) + (rule.hp + 9) // 10 * tenths


@inner
def _heal(w: World, u: int) -> None:
    unit, tile = w.units[u], w.tiles[w.units[u].tile]
    rule = w.rules.unit_types[unit.type]
    loss = w.rules.classes[rule.unit_class].hp_loss_pct
    if (unit.hp < rule.hp) | (loss > 0):
        sheltered = (tile.city != NOBODY) | (unit.carrier != NOBODY) | is_in_base(w.rules, unit.type, tile)
        unit.hp += (0 if unit.moved else _recovery(w, u)) + effect(w, Effect.UNIT_RECOVER, unit_scope(w, u))
        unit.hp = min(rule.hp, unit.hp - rule.hp * loss // 100 * (not sheltered))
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
