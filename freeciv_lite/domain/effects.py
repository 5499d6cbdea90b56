"""What each type of effect does, in the reasoner's terms."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from freeciv_lite.domain.requirements import Case
from freeciv_lite.domain.terms import (
    CITY_OUTPUT,
    CITY_UPKEEP,
    CITY_WASTE,
    TILE_OUTPUT,
    City,
    Player,
    Vocabulary,
)
from freeciv_lite.ruleset.model import OUTPUTS, Effect, Ruleset
from reasoner.domain import Condition, Term

TYPICAL_DISTANCE = 6  # of a city from its centre of government
TYPICAL_SUPPORTED = 2  # units of a city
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


_ADDS_TO = {
    "make_content": City.CONTENTMENT,
    "force_content": City.CONTENTMENT,
    "make_happy": City.CONTENTMENT,
    "city_unhappy_size": City.CONTENTMENT,
    "size_adj": City.SIZE_LIMIT,
    "max_rates": Player.RATE_LIMIT,
    "history": Player.CULTURE,
    "national_history": Player.CULTURE,
    "give_imm_tech": Player.TECHS,
}


def claims(words: Vocabulary, effect: Effect) -> Iterator[Claim]:
    """Yield what an effect would do wherever its requirements held."""
    ruleset, value = words.ruleset, effect.value
    match effect.type:
        case kind if kind in _ADDS_TO:
            yield Claim(_ADDS_TO[kind], value)
        case "size_unlimit":
            yield Claim(City.SIZE_LIMIT, UNLIMITED_SIZE)
        case "no_unhappy":
            yield Claim(City.UNHAPPY, -1, proportional=True)
        case "martial_law_each":
            yield Claim(City.CONTENTMENT, value, times=City.GARRISON, driven=True)
        case "empire_size_step" if value > 0:
            yield Claim(City.CONTENTMENT, -1 / value, times=Player.CITIES, driven=True)
        case "growth_food" if value < 100:  # keeping a share of each granary is like filling it faster
            yield Claim(City.FOOD_STOCK, value / (100 - value), times=City.FOOD_SURPLUS)
        case "upkeep_free":
            spared = [building.upkeep <= value for building in ruleset.buildings if building.upkeep]
            yield Claim(City.GOLD_UPKEEP, -fmean(spared or [0]), proportional=True)
        case "defend_bonus":  # against the first kind of attacker that the ruleset lists
            attacker = next((unit for unit in ruleset.units if unit.attack and unit.buildable), None)
            yield Claim(City.DEFENSE, value / 100, Case(unit=attacker), proportional=True)
        case "irrigation_pct":
            yield from by_terrain(words, FOOD, [t.irrigation_food_incr * value // 100 for t in ruleset.terrains])
        case "mining_pct":
            yield from by_terrain(words, SHIELD, [t.mining_shield_incr * value // 100 for t in ruleset.terrains])
        case _:
            for output in range(len(OUTPUTS)):
                yield from _of_output(words, effect, Case(output))


def _of_output(words: Vocabulary, effect: Effect, case: Case) -> Iterator[Claim]:
    value, share = effect.value, effect.value / 100
    made = CITY_OUTPUT[case.output]
    tile, waste, upkeep = (terms[case.output] for terms in (TILE_OUTPUT, CITY_WASTE, CITY_UPKEEP))
    match effect.type:
        case "output_bonus" | "output_bonus_2":
            yield Claim(made, share, case, proportional=True)
        case "specialist_output":
            for id, employs in enumerate(words.employs):
                yield Claim(made, value, case._replace(specialist=id), times=employs, driven=True)
        case "output_add_tile" if tile:
            yield Claim(tile, value, case)
        case "output_inc_tile" if tile:
            yield Claim(tile, value, case, (Condition((tile,)),))
        case "output_per_tile" if tile:
            yield Claim(tile, share, case, proportional=True)
        case "output_penalty_tile" if tile:  # a tile that shows the threshold may have lost 1, or nothing
            yield Claim(tile, -0.5, case, (Condition((tile,), float(value)),))
        case "output_waste" if waste:
            yield Claim(waste, share, case, times=made, driven=True)
        case "output_waste_by_distance" if waste:
            yield Claim(waste, share * TYPICAL_DISTANCE / 100, case, times=made, driven=True, by_distance=True)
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
