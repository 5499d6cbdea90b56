"""Loops that make something from nothing: shields or points by disbanding, gold by selling, citizens by founding."""

from collections.abc import Iterator
from typing import NamedTuple

from freeciv_lite.domain.requirements import OF_UNIT, units_meeting
from freeciv_lite.domain.terms import rule
from freeciv_lite.review.balance import Balance, value_line
from freeciv_lite.ruleset.model import Effect, UnitType
from reasoner.review.findings import Finding, found

UNITS_A_POINT = 10  # so many units built score a point
GOLD_A_SHIELD = 2  # what buying a building costs before effects; selling one brings 1

_RECYCLE = "recycle unit"


class Round(NamedTuple):
    """Building one unit and turning it into shields in its city."""

    unit: UnitType
    price: int  # in shields
    refund: int
    effect: Effect | None  # that does most to make it pay


def loops(balance: Balance) -> Iterator[Finding]:
    ruleset = balance.ruleset
    free = [one for one in _rounds(balance, _RECYCLE) if one.refund >= one.price]
    free += [one for one in _rounds(balance, "help wonder") if one.refund > one.price]
    for unit, price, refund, effect in sorted(free, key=lambda one: one.price - one.refund)[:1]:
        gain = f"{refund - price} shields and " * (refund > price) + f"1/{UNITS_A_POINT} of a point"
        text = f"building {unit.name} takes {price} shields and using it up in a city gives back {refund}"
        line = value_line(ruleset, effect) if effect else rule(unit.place_of("build_cost"))
        subject = effect.name.strip("[]") if effect else unit.name
        yield found("dominant", subject, f"{text}, so each round makes {gain} from nothing", line)
    for effect in (one for one in ruleset.effects if one.type == "building_buy_cost_pct"):
        markups = (one.value for one in ruleset.effects if one.type == effect.type and one != effect and not one.reqs)
        percent = GOLD_A_SHIELD * (100 + effect.value + sum(markups))
        is_unsold = any(
            one.kind == "buildinggenus" and one.present != (one.name == "improvement") for one in effect.reqs
        )
        if percent < 100 and effect.value < 0 and not is_unsold and not balance.reach.why_never(effect.reqs):
            text = f"a building is bought for {max(percent, 0)}% of the gold that selling it brings: gold from nothing"
            yield found("dominant", effect.name.strip("[]"), text, value_line(ruleset, effect))
    for unit in _able(balance, "found city"):
        is_loop = not unit.pop_cost or unit in _able(balance, "join city")
        if unit.city_size > unit.pop_cost and "cities" in unit.flags and is_loop:
            text = (
                f"its pop_cost is {unit.pop_cost}, and it founds a city of size {unit.city_size}: people from no food"
            )
            yield found("dominant", unit.name, text, rule(unit.place_of("city_size" if unit.pop_cost else "pop_cost")))


def price_of_points(balance: Balance) -> Iterator[str]:
    """Yield a note on what a point costs by building and disbanding, if it costs anything."""
    for unit, price, refund, _ in sorted(_rounds(balance, _RECYCLE), key=lambda one: one.price - one.refund)[:1]:
        if price > refund:
            place, shields = unit.place_of("build_cost"), UNITS_A_POINT * (price - refund)
            yield (
                f"Units score when they are built, so building {unit.name} and disbanding them buys a point for "
                f"{shields} shields ({place.file.name}:{place.line})."
            )


def _able(balance: Balance, action: str) -> list[UnitType]:
    enablers = (one for one in balance.ruleset.enablers if one.action == action)
    able = {unit.id for one in enablers for unit in units_meeting(balance.ruleset, one.actor_reqs)}
    return [unit for unit in balance.units if unit.id in able]


def _rounds(balance: Balance, action: str) -> Iterator[Round]:
    """Yield each unit's round under the effects that always apply, and with each other favourable one in turn.

    Unfavourable effects always count, so that no round is better here than it can be in play.
    """
    kinds = {"unit_shield_value_pct": 1, "unit_build_cost_pct": -1}  # each with the sign of a favourable value
    effects = [one for one in balance.ruleset.effects if one.type in kinds and not balance.reach.why_never(one.reqs)]
    effects = [e for e in effects if all((one.name == action) == one.present for one in e.reqs if one.kind == "action")]
    for unit in (unit for unit in _able(balance, action) if not unit.pop_cost):
        own = [one for one in effects if unit in units_meeting(balance.ruleset, one.reqs)]
        usual = [one for one in own if _is_sure(one) or kinds[one.type] * one.value < 0]
        for counted in (usual, *([*usual, one] for one in own if one not in usual)):
            value, markup = (sum(one.value for one in counted if one.type == kind) for kind in kinds)
            written = (one for one in counted if not one.implicit)
            yield Round(
                unit,
                max(1, unit.build_cost * (100 + markup) // 100),
                unit.build_cost + int(unit.build_cost * value / 100),
                max(written, key=lambda one: kinds[one.type] * one.value, default=None)
                if unit.build_cost > 1
                else None,
            )


def _is_sure(effect: Effect) -> bool:
    return all(one.kind in OF_UNIT or one.kind == "action" for one in effect.reqs)
