"""The critic of rulesets: what is out of reach, outclassed or out of scale, and effects that never apply."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from statistics import median

from freeciv_lite.domain.terms import rule
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.facts import TEXT
from freeciv_lite.ruleset.model import NOTHING, Building, Effect, Government, Requirement, Requirements, UnitType
from reasoner.domain import Source
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found

OUT_OF_SCALE = 3  # how many times its nearest rival a figure must be, to be reported

_ERA = 10  # a unit's rivals need at most so many more techs than it does
_ONE_AT_A_TIME = ("gov", "outputtype", "unittype", "unitclass", "specialist", "terrain")
_FIGURES = ("attack", "defense", "hitpoints", "firepower", "move_rate", "vision_radius_sq", "transport_cap")
_SAME = ("unit_class", "flags", "fuel", "bombard_rate", "city_size", "cargo", "targets", "bonuses", "veteran_levels")


class FreecivCritic(Critic):
    game: Freeciv

    def findings(self) -> Iterator[Finding]:
        yield from self._out.values()
        yield from sorted(self._dead_rules(), key=lambda one: "out of reach" in one.text)  # mere consequences last
        yield from self._useless()
        yield from self._mighty_units()
        yield from self._prices()
        yield from self._mighty_effects()
        yield from self._refunds()
        yield from self._outclassed()

    @cached_property
    def _out(self) -> dict[str, Finding]:
        """What nobody can ever have, by name."""
        ruleset = self.game.ruleset
        out: dict[str, Finding] = {}
        for one in self.unreachable():
            out.setdefault(one.subject, one)
        given = {(one.file, one.line) for one in out.values() if self._is_given(one.subject)}
        out = {name: one for name, one in out.items() if (one.file, one.line) not in given}
        for unit in ruleset.units:
            if unit.flags & {"nobuild", "barbarianonly"} or unit.roles & {"barbarianleader", "king"}:
                out.pop(unit.name, None)  # such units are handed out, and are meant not to be built
            elif unit.buildable and (successor := self._superseding(unit)):
                text = (
                    f"it can never be built: it is obsolete by {successor.name}, which needs nothing that it does not"
                )
                out.setdefault(unit.name, found("unreachable", unit.name, text, rule(unit.place_of("obsolete_by"))))
        things: list[Building | UnitType | Government] = [*ruleset.buildings, *ruleset.units, *ruleset.governments]
        for thing in things:
            if clash := _clash(thing.reqs):
                out.setdefault(thing.name, found("unreachable", thing.name, clash[1], rule(clash[0].place)))
        return out

    @cached_property
    def _scripts(self) -> str:
        texts = (fact for fact in self.game.ruleset.facts if fact.category == TEXT and fact.subject.endswith(".lua"))
        return " ".join(str(fact.value) for fact in texts).casefold()

    def _is_given(self, name: str) -> bool:
        """Tell whether a tech is one that players start with, or that a script may hand out."""
        ruleset = self.game.ruleset
        first = {ruleset.techs[id].name for id in ruleset.parameters.init_techs}
        return name in first or f'tech_type("{name.casefold()}")' in self._scripts

    @cached_property
    def _units(self) -> list[UnitType]:
        return [unit for unit in self.game.ruleset.units if unit.buildable and unit.name not in self._out]

    def _techs(self, requirements: Requirements) -> frozenset[int]:
        """Return all the techs that a player has by the time that some requirements hold."""
        techs = self.game.ruleset.techs
        own = [one.value for one in requirements if one.kind == "tech" and one.present and one.range == "player"]
        return frozenset(id for tech in own if tech != NOTHING for id in (tech, *techs[tech].ancestors))

    def _comes_by(self, unit: UnitType, other: UnitType) -> bool:
        """Tell whether a unit's requirements are met wherever another's are."""
        rest, others = (
            {_said(one) for one in each.reqs if one.kind != "tech" or not one.present} for each in (unit, other)
        )
        return unit.buildable and self._techs(unit.reqs) <= self._techs(other.reqs) and rest <= others

    def _superseding(self, unit: UnitType) -> UnitType | None:
        successor = None if unit.obsolete_by == NOTHING else self.game.ruleset.units[unit.obsolete_by]
        return successor if successor and successor is not unit and self._comes_by(successor, unit) else None

    def _why_dead(self, requirements: Requirements) -> tuple[Requirement, str] | None:
        for one in requirements:
            if one.present and one.kind in ("tech", "gov", "building") and one.name in self._out:
                return one, f"it needs {one.name}, which is out of reach"
        return _clash(requirements)

    def _dead_rules(self) -> Iterator[Finding]:
        ruleset = self.game.ruleset
        for effect in ruleset.effects:
            if not effect.implicit and (dead := self._why_dead(effect.reqs)):
                name = effect.name.strip("[]")
                yield found("dead-rule", name, f"this effect never applies: {dead[1]}", rule(dead[0].place))
        for enabler in ruleset.enablers:
            if not enabler.implicit and (dead := self._why_dead(enabler.actor_reqs)):
                text = f"this enabler never applies: {dead[1]}"
                yield found("dead-rule", enabler.action.title(), text, rule(dead[0].place))

    def _useless(self) -> Iterator[Finding]:
        """Yield what nothing else in the rule files speaks of, and buildings that are obsolete when they arrive."""
        ruleset = self.game.ruleset
        idle = {
            effect.name.strip("[]") for effect in ruleset.effects if not effect.value or self._why_dead(effect.reqs)
        }
        live = [fact for fact in ruleset.facts if not (fact.category == "effect" and fact.subject in idle)]
        used = {str(fact.value).casefold() for fact in live if fact.subject != fact.value and fact.refers_to}
        flagged = any(fact.predicate.endswith("buildingflag") for fact in ruleset.facts)

        def is_unused(name: str) -> bool:
            return name.casefold() not in used and f'"{name.casefold()}"' not in self._scripts

        for building in ruleset.buildings:
            if is_unused(building.name) and not (building.flags if flagged else building.flags & {"gold"}):
                text = "it does nothing: no effect that can apply, and no other rule, names it"
                yield found("useless", building.name, text, rule(building.place))
            for end in building.obsolete_by:
                if end.kind == "tech" and end.present and end.value in self._techs(building.reqs):
                    text = f"it is obsolete by {end.name}, which is known before it can be built"
                    yield found("useless", building.name, text, rule(end.place))
        for tech in ruleset.techs:
            if is_unused(tech.name) and not tech.flags:
                yield found("useless", tech.name, "it leads to nothing: no other rule names it", rule(tech.place))

    def _mighty_units(self) -> Iterator[Finding]:
        """Yield the units that fight far better for their cost than any of their time, or that breed citizens."""
        for unit in self._units:
            era = len(self._techs(unit.reqs)) + _ERA
            rivals = [one for one in self._units if one is not unit and len(self._techs(one.reqs)) <= era]
            fighters = [one for one in rivals if one.attack]
            for key in ("attack", "defense") if len(fighters) > 1 and not _is_spent(unit) else ():
                best = max(rivals, key=lambda one: _might(one, key))
                if _might(unit, key) >= OUT_OF_SCALE * _might(best, key) > 0:
                    odd = max(
                        (key, "hitpoints", "firepower", "build_cost"), key=lambda one: _oddness(unit, one, fighters)
                    )
                    text = (
                        f"with {odd} {getattr(unit, odd)}, a shield buys {_might(unit, key) / _might(best, key):.1f} "
                        f"times the {key} (× hit points × firepower) of the next best unit of its time, {best.name}"
                    )
                    yield found("dominant", unit.name, text, rule(unit.place_of(odd)))
            founds = any(one.kind == "unitflag" and one.name in unit.flags for one in self._needs_of("found city"))
            if founds and unit.city_size > unit.pop_cost and "cities" in unit.flags:
                text = f"it takes {unit.pop_cost} citizens and founds a city of {unit.city_size}: people from no food"
                yield found(
                    "dominant", unit.name, text, rule(unit.place_of("city_size" if unit.pop_cost else "pop_cost"))
                )

    def _needs_of(self, action: str) -> Iterable[Requirement]:
        return (one for each in self.game.ruleset.enablers if each.action == action for one in each.actor_reqs)

    def _prices(self) -> Iterator[Finding]:
        """Yield what costs far less, or far more, than everything else of its sort."""
        sorts: dict[str, list[Building | UnitType]] = {"unit": [*self._units]}
        for building in self.game.ruleset.buildings:
            if building.genus != "special" and "gold" not in building.flags and building.name not in self._out:
                sorts.setdefault("great wonder" if building.genus == "greatwonder" else "building", []).append(building)
        for sort, things in sorts.items():
            things.sort(key=lambda one: one.build_cost)
            for at in range(1, len(things)) if len(things) > 3 else ():
                below, above = things[at - 1], things[at]
                if above.build_cost < OUT_OF_SCALE * max(below.build_cost, 1):
                    continue
                is_cheap = at <= len(things) / 2
                for thing in things[:at] if is_cheap else things[at:]:
                    others = f"{above.build_cost} or more" if is_cheap else f"{below.build_cost} or less"
                    text = (
                        f"it costs {thing.build_cost}, where {max(at, len(things) - at)} of the {len(things)} {sort}s"
                    )
                    kind, place = "dominant" if is_cheap else "never-chosen", thing.place_of("build_cost")
                    yield found(kind, thing.name, f"{text} cost {others}", rule(place))  # type: ignore[arg-type]

    def _mighty_effects(self) -> Iterator[Finding]:
        """Yield the buildings that give far more of an output than any other effect of that type does."""
        by_type: dict[str, list[Effect]] = {}
        for effect in self.game.ruleset.effects:
            if effect.type.startswith("output_") and not any(word in effect.type for word in ("waste", "pen", "pct")):
                by_type.setdefault(effect.type, []).append(effect)
        for effects in by_type.values():
            top, *rest = sorted(effects, key=lambda one: -one.value)
            giver = next((one.name for one in top.reqs if one.kind == "building" and one.present), None)
            if giver and len(rest) > 2 and top.value > OUT_OF_SCALE * rest[0].value > 0:
                text = f"its {top.type} of {top.value} is {top.value / rest[0].value:.1f} times the next greatest"
                yield found("dominant", giver, text, self._value_of(top))

    def _refunds(self) -> Iterator[Finding]:
        """Yield the effects by which a unit gives back more shields than it cost, whatever else applies."""
        effects = [effect for effect in self.game.ruleset.effects if effect.type == "unit_shield_value_pct"]
        losses = sum(effect.value for effect in effects if effect.value < 0)
        for effect in effects:
            if (gain := effect.value + losses) > 0 and not self._why_dead(effect.reqs):
                text = (
                    f"a unit gives back {100 + gain}% of its cost or more, so building units makes shields from nothing"
                )
                yield found("dominant", effect.name.strip("[]"), text, self._value_of(effect))

    def _value_of(self, effect: Effect) -> Source:
        """Return the line that has an effect's value."""
        key = ("effect", effect.name.strip("[]"), "value")
        facts = (fact for fact in self.game.ruleset.facts if (fact.category, fact.subject, fact.predicate) == key)
        return next((fact.source for fact in facts), rule(effect.place))

    def _outclassed(self) -> Iterator[Finding]:
        """Yield the units that another beats in every respect, for as long as they can be built."""
        ruleset = self.game.ruleset
        special = {one.name for effect in ruleset.effects for one in effect.reqs if one.kind == "unittype"}
        for unit in (unit for unit in self._units if unit.name not in special):
            for other in self._units:
                lasts = other.obsolete_by in (NOTHING, unit.obsolete_by)
                if lasts and self._comes_by(other, unit) and (edges := _advantages(other, unit)):
                    figures = ", ".join(f"{key} {getattr(other, key)} against {getattr(unit, key)}" for key in edges)
                    text = f"{other.name} can be built by then, is nowhere worse, and has {figures}"
                    yield found("never-chosen", unit.name, text, rule(unit.place_of(edges[0])))


def _said(requirement: Requirement) -> tuple[str, str, str, bool]:
    return requirement.kind, requirement.name, requirement.range, requirement.present


def _clash(requirements: Requirements) -> tuple[Requirement, str] | None:
    """Return a requirement that cannot hold together with an earlier one, and why."""
    for one, other in combinations(requirements, 2):
        if (one.kind, one.range, one.survives) != (other.kind, other.range, other.survives):
            continue
        if one.name == other.name and one.present != other.present:
            return other, f"it needs {one.name} to be both present and absent"
        is_single = one.kind in _ONE_AT_A_TIME and one.range in ("local", "tile", "player")
        if is_single and one.present and other.present and one.name != other.name:
            return other, f"it needs {one.name} and {other.name} at once"
    return None


def _is_spent(unit: UnitType) -> bool:
    """Tell whether a unit is used up by its attack, so that its figures compare with no other's."""
    return bool(unit.flags & {"nuclear", "missile"}) or unit.fuel == 1


def _might(unit: UnitType, key: str) -> float:
    return int(getattr(unit, key)) * unit.hitpoints * unit.firepower / max(unit.build_cost, 1)


def _oddness(unit: UnitType, key: str, rivals: list[UnitType]) -> float:
    """Return how many times better than its rivals' median one of a unit's figures is."""
    ratio = max(int(getattr(unit, key)), 0.5) / max(float(median(getattr(one, key) for one in rivals)), 0.5)
    return 1 / ratio if key == "build_cost" else ratio


def _advantages(unit: UnitType, other: UnitType) -> list[str]:
    """Return the keys in which a unit is better than another, if it is worse in none."""
    if any(getattr(unit, key) != getattr(other, key) for key in _SAME) or any(
        map(int.__gt__, unit.upkeep, other.upkeep)
    ):
        return []
    gains = {key: getattr(other, key) - getattr(unit, key) for key in ("build_cost", "pop_cost")}
    gains |= {key: getattr(unit, key) - getattr(other, key) for key in _FIGURES}
    return [key for key, gain in gains.items() if gain] if min(gains.values()) >= 0 else []
