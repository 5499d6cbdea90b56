"""What each type of effect does, in the reasoner's terms.

A type that is simulated and has no meaning here raises a quantity of its own name, so none goes without an influence.
"""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from freeciv_lite.domain.requirements import OF_UNIT, Case, units_meeting
from freeciv_lite.domain.terms import (
    CITY,
    CITY_OUTPUT,
    CITY_UPKEEP,
    CITY_WASTE,
    PLAYER,
    TILE_OUTPUT,
    UNIT,
    City,
    Flag,
    Player,
    Unit,
    Vocabulary,
)
from freeciv_lite.ruleset import effect_types
from freeciv_lite.ruleset.model import OUTPUTS, Effect, Ruleset
from reasoner.domain import Condition, Term

TYPICAL_DISTANCE = 6  # of a city from its centre of government
TYPICAL_SUPPORTED = 2  # units of a city
TYPICAL_MAP_SIDE = 32
AWAY = 0.1  # the share of a city's units that are in the field, where they cause unrest
UNLIMITED_SIZE = 20  # how far a city is taken to grow once nothing limits it
FOOD, SHIELD = OUTPUTS.index("food"), OUTPUTS.index("shield")


class Claim(NamedTuple):
    """An amount that a rule adds to a term."""

    term: Term
    amount: float
    case: Case = Case()
    where: tuple[Condition, ...] = ()
    proportional: bool = False
    times: Term | None = None
    driven: bool = False  # `times` is itself a cause, and not only a scale
    by_distance: bool = False  # the amount is for the typical distance, and grows with it


# What one point of an effect does. Where that depends on events, the amount is a rough average.
_PER_POINT = {
    "make_content": Claim(City.CONTENTMENT, 1),
    "force_content": Claim(City.CONTENTMENT, 1),
    "make_happy": Claim(City.CONTENTMENT, 1),
    "city_unhappy_size": Claim(City.CONTENTMENT, 1),
    "martial_law_each": Claim(City.CONTENTMENT, 1, times=City.GARRISON, driven=True),
    "unhappy_factor": Claim(City.CONTENTMENT, -AWAY, times=City.SUPPORTED),
    "make_content_mil": Claim(City.CONTENTMENT, AWAY / 2, times=City.SUPPORTED),
    "make_content_mil_per": Claim(City.CONTENTMENT, AWAY, times=City.SUPPORTED),
    "size_adj": Claim(City.SIZE_LIMIT, 1),
    "max_rates": Claim(Player.RATE_LIMIT, 1),
    "history": Claim(Player.CULTURE, 1),
    "national_history": Claim(Player.CULTURE, 1),
    "performance": Claim(Player.CULTURE, 1),
    "national_performance": Claim(Player.CULTURE, 1),
    "give_imm_tech": Claim(Player.TECHS, 1),
    "conquest_tech_pct": Claim(Player.TECHS, 0.001),
    "tech_upkeep_free": Claim(Player.TECH_UPKEEP, -1),
    "traderoute_pct": Claim(City.ROUTE_TRADE, 0.01, proportional=True),
    "max_trade_routes": Claim(City.ROUTE_TRADE, 0.25, proportional=True),
    "city_vision_radius_sq": Claim(Player.KNOWN_TILES, 1),
    # To pay less for a thing is like saving up for it faster.
    "building_build_cost_pct": Claim(City.SHIELD_STOCK, -0.005, times=City.SHIELD_SURPLUS),
    "building_buy_cost_pct": Claim(Player.TREASURY, -0.005, times=Player.INCOME),
    "attack_bonus": Claim(Unit.ATTACK, 0.01, proportional=True),
    "fortify_defense_bonus": Claim(Unit.DEFENSE, 0.01, proportional=True, times=Flag.FORTIFIED),
    "veteran_build": Claim(Unit.RANK, 1),
    "veteran_combat": Claim(Unit.RANK, 0.001),
    "upgrade_unit": Claim(Unit.DEFENSE, 0.1, proportional=True),
    "hp_regen": Claim(Unit.HEALTH, 0.1),
    "hp_regen_2": Claim(Unit.HEALTH, 0.1),
    "min_hp_pct": Claim(Unit.HEALTH, 0.1),
    "unit_recover": Claim(Unit.HEALTH, 1),
    "unit_vision_radius_sq": Claim(Player.KNOWN_TILES, 1),
    "unit_build_cost_pct": Claim(City.SHIELD_STOCK, -0.005, times=City.SHIELD_SURPLUS),
    "unit_buy_cost_pct": Claim(Player.TREASURY, -0.005, times=Player.INCOME),
}
# What an effect does once it is above 0.
_SWITCHES = {
    "size_unlimit": Claim(City.SIZE_LIMIT, UNLIMITED_SIZE),
    "no_unhappy": Claim(City.UNHAPPY, -1, proportional=True),
    "gov_center": Claim(City.DISTANCE, -1, proportional=True),
    "happiness_to_gold": Claim(City.GOLD, 1),
    "tech_parasite": Claim(Player.TECHS, 0.5),
    "reveal_map": Claim(Player.KNOWN_TILES, 1, proportional=True),
    "unit_no_lose_pop": Claim(City.SIZE, 0.01, times=City.THREAT),
    "rapture_grow": Claim(City.FOOD_STOCK, 20, times=Flag.CELEBRATING, driven=True),  # a citizen is about 20 food
}
_ALLOWING = {  # the cause of the extras that each type allows
    "irrig_possible": "irrigation",
    "mining_possible": "mine",
    "road_possible": "road",
    "base_possible": "base",
}


def claims(words: Vocabulary, effect: Effect) -> Iterator[Claim]:
    """Yield what an effect would do wherever its requirements held."""
    able = [unit for unit in units_meeting(words.ruleset, effect.reqs) if unit.buildable]
    for claim in _claims(words, effect) if effect.type.upper() in effect_types.Effect.__members__ else ():
        if claim.case.unit or not any(wanted.kind in OF_UNIT for wanted in effect.reqs):
            yield claim
        elif able and claim.term.entity == UNIT:
            kinds = Condition(tuple(words.unit_is[unit.id] for unit in able), passive=True)
            yield claim._replace(case=Case(unit=able[0]), where=(kinds,))
        elif able:
            yield claim._replace(case=claim.case._replace(unit=able[0]))


def own_quantity(ruleset: Ruleset, kind: str) -> Term:
    """Return the quantity that is the sum of a type's effects, for the narrowest entity that they ask about."""
    asked = [wanted for effect in ruleset.effects if effect.type == kind for wanted in effect.reqs]
    local = any(wanted.range not in ("player", "team", "alliance", "world") for wanted in asked)
    entity = UNIT if any(wanted.kind in OF_UNIT for wanted in asked) else CITY if local else PLAYER
    return Term(entity, f"{kind.replace('_', ' ')} effect")


def _claims(words: Vocabulary, effect: Effect) -> Iterator[Claim]:
    ruleset, value = words.ruleset, effect.value
    match effect.type:
        case kind if kind in _PER_POINT:
            yield _PER_POINT[kind]._replace(amount=_PER_POINT[kind].amount * value)
        case kind if kind in _SWITCHES:
            yield _SWITCHES[kind]._replace(amount=_SWITCHES[kind].amount * (1 if value > 0 else -1))
        case kind if made := [id for id in words.allows if _ALLOWING.get(kind) in ruleset.extras[id].causes]:
            yield from (Claim(words.allows[id], 0.5 if value > 0 else -0.5) for id in made)
        case "empire_size_step" if value > 0:
            yield Claim(City.CONTENTMENT, -1 / value, times=Player.CITIES, driven=True)
        case "empire_size_base" if steps := _values(ruleset, "empire_size_step"):
            crowded = Condition((Player.CITIES,), float(min(_values(ruleset, effect.type) or [1])), passive=True)
            yield Claim(City.CONTENTMENT, value / max(steps), where=(crowded,))
        case "growth_food":  # keeping a share of each granary is like filling it faster
            yield Claim(City.FOOD_STOCK, value / max(100 - value, 10), times=City.FOOD_SURPLUS)
        case "tech_cost_factor":
            yield Claim(Player.BULBS, -value / sum(_values(ruleset, effect.type) or [1]), times=Player.SCIENCE)
        case "health_pct" if ruleset.parameters.illness_on:
            frail = Condition((City.SIZE,), float(ruleset.parameters.illness_min_size + 1), passive=True)
            yield Claim(City.SIZE, value / 200, where=(frail,))
        case "upkeep_free":
            spared = [building.upkeep <= value for building in ruleset.buildings if building.upkeep]
            yield Claim(City.GOLD_UPKEEP, -fmean(spared or [0]), proportional=True)
        case "defend_bonus":  # in full against the first kind of attacker, which a city's defense is measured by
            attackers = [unit for unit in ruleset.units if unit.attack and unit.buildable]
            if met := [unit for unit in units_meeting(ruleset, effect.reqs) if unit in attackers]:
                share = 1 if met[0] is attackers[0] else len(met) / len(attackers) / 4
                yield Claim(City.DEFENSE, share * value / 100, Case(unit=met[0]), proportional=True)
        case "irrigation_pct":
            yield from by_terrain(words, FOOD, [t.irrigation_food_incr * value // 100 for t in ruleset.terrains])
        case "mining_pct":
            yield from by_terrain(words, SHIELD, [t.mining_shield_incr * value // 100 for t in ruleset.terrains])
        case kind if kind in _OF_OUTPUTS:
            for output in range(len(OUTPUTS)):
                yield from _of_output(words, effect, Case(output))
        case kind:
            yield Claim(own_quantity(ruleset, kind), value)


def _values(ruleset: Ruleset, kind: str) -> list[int]:
    return [effect.value for effect in ruleset.effects if effect.type == kind and effect.value > 0]


_OF_OUTPUTS = {
    *("output_bonus", "output_bonus_2", "output_bonus_absolute", "specialist_output", "output_add_tile"),
    *("output_inc_tile", "output_inc_tile_celebrate", "output_per_tile", "output_tile_punish_pct", "tile_workable"),
    *("output_penalty_tile", "output_waste", "output_waste_by_distance", "output_waste_by_rel_distance"),
    *("output_waste_pct", "surplus_waste_pct", "upkeep_factor", "unit_upkeep_free_per_city"),
}


def _of_output(words: Vocabulary, effect: Effect, case: Case) -> Iterator[Claim]:
    value, share = effect.value, effect.value / 100
    made = CITY_OUTPUT[case.output]
    tile, waste, upkeep = (terms[case.output] for terms in (TILE_OUTPUT, CITY_WASTE, CITY_UPKEEP))
    match effect.type:
        case "output_bonus" | "output_bonus_2":
            yield Claim(made, share, case, proportional=True)
        case "output_bonus_absolute":
            yield Claim(made, value, case)
        case "specialist_output":
            for id, employs in enumerate(words.employs):
                yield Claim(made, value, case._replace(specialist=id), times=employs, driven=True)
        case "output_add_tile" if tile:
            yield Claim(tile, value, case)
        case "output_add_tile" if any(wanted.kind == "outputtype" and wanted.present for wanted in effect.reqs):
            yield Claim(made, value, case)  # science from a tile, say, which tiles have no term for
        case "output_inc_tile" if tile:
            yield Claim(tile, value, case, (Condition((tile,)),))
        case "output_inc_tile_celebrate" if tile:
            yield Claim(tile, value, case, (Condition((tile,)),), times=Flag.CELEBRATING, driven=True)
        case "output_per_tile" if tile:
            yield Claim(tile, share, case, proportional=True)
        case "output_tile_punish_pct" if tile:
            yield Claim(tile, -share, case, proportional=True)
        case "tile_workable" if tile:
            yield Claim(tile, 1 if value > 0 else -1, case, proportional=True)
        case "output_penalty_tile" if tile:  # a tile that shows the threshold may have lost 1, or nothing
            shown = (Condition((tile,), float(value)),)
            yield Claim(tile, -0.5, case, shown)
            yield Claim(tile, 0.5, case, shown, times=Flag.CELEBRATING, driven=True)
        case "output_waste" if waste:
            yield Claim(waste, share, case, times=made, driven=True)
        case "output_waste_by_distance" | "output_waste_by_rel_distance" if waste:
            steps = TYPICAL_DISTANCE * (50 / TYPICAL_MAP_SIDE if "rel" in effect.type else 1)
            yield Claim(waste, share * steps / 100, case, times=made, driven=True, by_distance=True)
        case "output_waste" | "surplus_waste_pct":
            yield Claim(made, -share, case, proportional=True)
        case "output_waste_pct" if waste:
            yield Claim(waste, -share, case, proportional=True)
        case "upkeep_factor" if upkeep:
            yield Claim(upkeep, value * _mean_upkeep(words.ruleset, case.output), case, times=City.SUPPORTED)
        case "unit_upkeep_free_per_city" if upkeep:
            spared = min(value / TYPICAL_SUPPORTED, _mean_upkeep(words.ruleset, case.output))
            yield Claim(upkeep, -spared, case, times=City.SUPPORTED)


def _mean_upkeep(ruleset: Ruleset, output: int) -> float:
    return fmean([getattr(unit.upkeep, OUTPUTS[output]) for unit in ruleset.units] or [0])


def by_terrain(words: Vocabulary, output: int, amounts: list[int]) -> Iterator[Claim]:
    """Yield a gain in a tile's output for each group of terrains that gain alike under the same governments."""
    groups: dict[tuple[int, tuple[Term, ...]], list[Term]] = {}
    for terrain, amount in zip(words.ruleset.terrains, amounts, strict=True):
        if amount:
            cancelling = _penalising(words, output, terrain.output[output]) if amount == 1 else ()
            groups.setdefault((amount, cancelling), []).append(words.terrain[terrain.id])
    for (amount, cancelling), terrains in groups.items():
        unless = (Condition(cancelling, negated=True),) if cancelling else ()
        if tile := TILE_OUTPUT[output]:
            yield Claim(tile, amount, Case(output), (Condition(tuple(terrains)), *unless))


def _penalising(words: Vocabulary, output: int, base: int) -> tuple[Term, ...]:
    """Return the governments whose tile penalty takes back a gain of 1 on a base output."""
    return tuple(
        words.governed[wanted.value]
        for effect in words.ruleset.effects
        if effect.type == "output_penalty_tile" and effect.value == base
        if all((r.value == output) == r.present for r in effect.reqs if r.kind == "outputtype")
        for wanted in effect.reqs
        if wanted.kind == "gov" and wanted.present
    )
