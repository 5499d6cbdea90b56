"""Figures that are out of scale with those of their time, and units that another beats in every respect."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median

from freeciv_lite.domain.requirements import OF_UNIT, units_meeting
from freeciv_lite.domain.terms import rule
from freeciv_lite.review.reach import Key, Reach
from freeciv_lite.ruleset.model import NOTHING, Building, Effect, Ruleset, UnitType
from reasoner.domain import Source
from reasoner.review.findings import Finding, found

OUT_OF_SCALE = 3  # how many times its nearest rival a figure must be, to be reported

_BARGAIN = 3.5  # the same for what a shield buys, which differs by up to 3.2 times in published rulesets
_ERA = 10  # a unit's rivals need at most so many more techs than it does
_SOON = 3  # and a unit that stands in for it
_NEIGHBOURS = 8  # the things of one sort, nearest in time, whose prices are compared
_FIGURES = ("attack", "defense", "hitpoints", "firepower", "move_rate", "vision_radius_sq", "transport_cap")
_SAME = ("unit_class", "flags", "fuel", "bombard_rate", "city_size", "cargo", "targets", "bonuses", "veteran_levels")
_BENEFITS: tuple[str, ...] = (
    "make_content",
    "make_happy",
    "make_content_mil",
    "defend_bonus",
    "output_add_tile",
    "output_bonus",
)
_BENEFITS += ("output_bonus_2", "output_inc_tile", "output_per_tile", "specialist_output")


def value_line(ruleset: Ruleset, effect: Effect) -> Source:
    """Return the line that has an effect's value."""
    key = ("effect", effect.name.strip("[]"), "value")
    facts = (fact for fact in ruleset.facts if (fact.category, fact.subject, fact.predicate) == key)
    return next((fact.source for fact in facts), rule(effect.place))


class Balance:
    def __init__(self, reach: Reach) -> None:
        self.reach, self.ruleset = reach, reach.ruleset
        self.units = [one for one in self.ruleset.units if one.buildable and Key("unittype", one.id) not in reach.out]
        self._effects = [one for one in self.ruleset.effects if not reach.why_never(one.reqs)]
        self._eras = {one.name: len(reach.techs(one.reqs)) for one in self.units}
        self._boosts: dict[int, Effect] = {}  # by unit: the greatest bonus that all its attacks have
        for effect in sorted(self._effects, key=lambda one: one.value):
            if effect.type == "attack_bonus" and effect.value > 0 and all(one.kind in OF_UNIT for one in effect.reqs):
                self._boosts |= {unit.id: effect for unit in units_meeting(self.ruleset, effect.reqs)}

    def findings(self) -> Iterator[Finding]:
        for unit in self.units:
            yield from self._mighty(unit)
        yield from self._prices()
        yield from self._mighty_effects()
        yield from self._outclassed()

    def _power(self, unit: UnitType, key: str) -> float:
        boost = self._boosts.get(unit.id) if key == "attack" else None
        return int(getattr(unit, key)) * unit.hitpoints * unit.firepower * (1 + boost.value / 100 if boost else 1)

    def _mighty(self, unit: UnitType) -> Iterator[Finding]:
        """Yield a finding if a unit fights far better, for its cost or at any cost, than any other of its time."""
        rivals = [one for one in self.units if one is not unit and self._eras[one.name] <= self._eras[unit.name] + _ERA]
        rivals = [one for one in rivals if not _is_spent(one)]
        kin = [one for one in rivals if one.unit_class == unit.unit_class]
        kin = kin if sum(one.attack > 0 for one in kin) > 2 else rivals
        fighters = sorted((one for one in kin if one.attack), key=lambda one: -self._eras[one.name])[:_NEIGHBOURS]
        if len(fighters) < 2 or _is_spent(unit):
            return
        for key, per_shield in (("attack", True), ("defense", True), ("attack", False), ("defense", False)):
            compared = (unit, *(kin if per_shield else rivals))
            mights = {one.name: self._power(one, key) / max(one.build_cost * per_shield, 1) for one in compared}
            own = mights.pop(unit.name)
            best = max(mights, key=mights.__getitem__)
            if own >= (_BARGAIN if per_shield else OUT_OF_SCALE) * mights[best] > 0:
                cause = self._cause(unit, key, fighters)
                times = f"{'a shield buys' if per_shield else 'it has'} {own / mights[best]:.1f} times the {key}"
                text = f"with {cause.text}, {times} (× hit points × firepower) of the next best of its time, {best}"
                yield found("dominant", unit.name, text, cause)
                return
        if unit.attack:
            yield from islice(self._odd_figures(unit, rivals), 1)

    def _odd_figures(self, unit: UnitType, rivals: Sequence[UnitType]) -> Iterator[Finding]:
        """Yield each single figure that is out of scale, though a soldier's other figures make up for some of it."""
        for key in ("attack", "defense", "hitpoints"):
            if (own := getattr(unit, key)) >= OUT_OF_SCALE * (most := max(getattr(one, key) for one in rivals)):
                text = f"it has {key} {own}, where no other unit of its time has more than {most}"
                yield found("dominant", unit.name, text, rule(unit.place_of(key)))
        boost = self._boosts.get(unit.id)
        if boost and boost.value > 100 * OUT_OF_SCALE and not any(self._boosts.get(one.id) is boost for one in rivals):
            text = f"an Attack_Bonus makes all its attacks, and no rival's, {1 + boost.value / 100:g} times as strong"
            yield found("dominant", unit.name, text, value_line(self.ruleset, boost))

    def _cause(self, unit: UnitType, key: str, rivals: Sequence[UnitType]) -> Source:
        """Return the line of the figure in which a unit lies furthest beyond its rivals."""
        odd = max((key, "hitpoints", "firepower", "build_cost"), key=lambda one: _oddness(unit, one, rivals))
        boost = self._boosts.get(unit.id) if key == "attack" else None
        if boost and 1 + boost.value / 100 > _oddness(unit, odd, rivals):
            line = value_line(self.ruleset, boost)
            return Source("rule", f"an Attack_Bonus of {boost.value}", line.file, line.line)
        return rule(unit.place_of(odd), f"{odd} {getattr(unit, odd)}")

    def _prices(self) -> Iterator[Finding]:
        """Yield what costs far less, or far more, than the others of its sort and time."""
        sorts: dict[str, list[Building | UnitType]] = {"unit": [*self.units]}
        for one in self.ruleset.buildings:
            if one.genus != "special" and "gold" not in one.flags and Key("building", one.id) not in self.reach.out:
                sorts.setdefault("great wonder" if one.genus == "greatwonder" else "building", []).append(one)
        for sort, things in sorts.items():
            eras = {one.name: len(self.reach.techs(one.reqs)) for one in things}
            for thing in things if len(things) > 3 else ():
                others = [one for one in things if one is not thing]
                others.sort(key=lambda one: abs(eras[one.name] - eras[thing.name]))
                price, near = thing.build_cost, sorted(one.build_cost for one in others[:_NEIGHBOURS])
                usual = f"the {len(near)} {sort}s nearest to it in time cost {near[0]} to {near[-1]}"
                text, line = f"it costs {price}, where {usual}", rule(thing.place_of("build_cost"))
                is_dearest = price > max(one.build_cost for one in others) and not self._outfights(thing)
                if OUT_OF_SCALE * price < median(near) and _is_cheapest(thing, others):
                    yield found("dominant", thing.name, text, line)
                elif is_dearest and price >= OUT_OF_SCALE * max(near[-1], 2 * median(near)):
                    yield found("never-chosen", thing.name, text, line)
                elif (other := self._substitute(thing)) and price > _BARGAIN * other.build_cost:
                    text = f"it costs {price}, and {other.name}, which fights and moves as well, {other.build_cost}"
                    yield found("never-chosen", thing.name, text, line)

    def _substitute(self, thing: Building | UnitType) -> UnitType | None:
        """Return the cheapest unit of a soldier's class and time that has none of its figures lower."""
        if not isinstance(thing, UnitType) or not thing.attack or _is_spent(thing):
            return None
        kin = [one for one in self.units if one is not thing and one.unit_class == thing.unit_class]
        kin = [one for one in kin if self._eras[one.name] <= self._eras[thing.name] + _SOON]
        equals = (one for one in kin if all(getattr(one, key) >= getattr(thing, key) for key in _FIGURES))
        return min(equals, key=lambda one: one.build_cost, default=None)

    def _outfights(self, thing: Building | UnitType) -> bool:
        """Tell whether a thing is a unit with twice the power of any before it, which may be worth any price."""
        if not isinstance(thing, UnitType):
            return False
        rivals = [one for one in self.units if one is not thing and self._eras[one.name] <= self._eras[thing.name]]
        bests = {key: max((self._power(one, key) for one in rivals), default=0) for key in ("attack", "defense")}
        return any(self._power(thing, key) > 2 * best for key, best in bests.items())

    def _mighty_effects(self) -> Iterator[Finding]:
        """Yield the buildings and governments that give far more of a benefit than any other effect of its type."""
        for kind in _BENEFITS:
            effects = sorted((one for one in self._effects if one.type == kind), key=lambda one: -one.value)
            if len(effects) > 3 and effects[0].value > OUT_OF_SCALE * effects[1].value > 0:
                top, times = effects[0], effects[0].value / effects[1].value
                givers = (
                    one.name for kind in ("building", "gov") for one in top.reqs if one.kind == kind and one.present
                )
                if giver := next(givers, None):
                    text = f"its {top.type.title()} of {top.value} is {times:.1f} times the next greatest"
                    yield found("dominant", giver, text, value_line(self.ruleset, top))

    def _outclassed(self) -> Iterator[Finding]:
        """Yield the units that another beats in every respect, for as long as they can be built."""
        lists = [one.reqs for one in self.ruleset.effects]
        lists += [side for one in self.ruleset.enablers for side in (one.actor_reqs, one.target_reqs)]
        special = {one.name for requirements in lists for one in requirements if one.kind == "unittype"}
        for unit in (unit for unit in self.units if unit.name not in special):
            for other in self.units:
                lasts = other.obsolete_by in (NOTHING, unit.obsolete_by)
                if lasts and self.reach.comes_by(other, unit) and (edges := _advantages(other, unit)):
                    figures = ", ".join(f"{key} {getattr(other, key)} against {getattr(unit, key)}" for key in edges)
                    text = f"{other.name} can be built by then, is nowhere worse, and has {figures}"
                    yield found("never-chosen", unit.name, text, rule(unit.place_of(edges[0])))


def _is_cheapest(thing: Building | UnitType, others: Sequence[Building | UnitType]) -> bool:
    """Tell whether a price is well under all others, or far too low for the thing's upkeep.

    A low price alone is no fault: the weakest unit costs half of the next, and a late barracks what the first did.
    """
    prices = [one.build_cost for one in others]
    turns = min((one.build_cost / one.upkeep for one in others if isinstance(one, Building) and one.upkeep), default=0)
    is_odd = isinstance(thing, Building) and 1.5 * thing.build_cost <= thing.upkeep * turns
    return 2 * thing.build_cost < min(prices) or (is_odd and thing.build_cost not in prices)


def _is_spent(unit: UnitType) -> bool:
    """Tell whether a unit is used up by its attack, so that its figures compare with no other's."""
    return bool(unit.flags & {"nuclear", "missile"}) or (unit.fuel == 1 and not unit.defense)


def _oddness(unit: UnitType, key: str, rivals: Sequence[UnitType]) -> float:
    """Return how many times better than its rivals' best one of a unit's figures is."""
    own, figures = max(int(getattr(unit, key)), 0.5), [max(int(getattr(one, key)), 0.5) for one in rivals]
    return min(figures) / own if key == "build_cost" else own / max(figures)


def _advantages(unit: UnitType, other: UnitType) -> list[str]:
    """Return the keys in which a unit is better than another, if it is worse in none."""
    is_alike = all(getattr(unit, key) == getattr(other, key) for key in _SAME)
    if not is_alike or any(map(int.__gt__, unit.upkeep, other.upkeep)):
        return []
    gains = {key: getattr(other, key) - getattr(unit, key) for key in ("build_cost", "pop_cost")}
    gains |= {key: getattr(unit, key) - getattr(other, key) for key in _FIGURES}
    return [key for key, gain in gains.items() if gain] if min(gains.values()) >= 0 else []
