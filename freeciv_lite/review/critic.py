"""The critic of rulesets: what is out of reach, idle or out of scale, rules that never apply, and loops."""

from collections.abc import Iterator
from functools import cached_property

from freeciv_lite.domain.terms import rule
from freeciv_lite.game import Freeciv
from freeciv_lite.review.balance import Balance, value_line
from freeciv_lite.review.loops import loops, price_of_points
from freeciv_lite.review.reach import Key, Reach
from freeciv_lite.ruleset.model import Building, Effect, Government
from reasoner.domain import Source, Term
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found


class FreecivCritic(Critic):
    game: Freeciv

    def findings(self) -> Iterator[Finding]:
        yield from self.unreachable()
        yield from self._dead_rules()
        yield from self._useless_buildings()
        yield from self._useless_techs()
        yield from loops(self._balance)
        yield from self._balance.findings()

    def notes(self) -> Iterator[str]:
        return price_of_points(self._balance)

    def no_verdicts(self) -> str:
        return "Each seed draws a new map, and the best score wins, so there is no level to call winnable or not."

    def item_of(self, action: Term) -> str:
        return action.argument if action.argument in self._names else ""

    def unreachable(self) -> Iterator[Finding]:
        reach = self._reach
        reasons = {key: reach.why(key) for key in reach.things if key in reach.out}
        keys = (one for one in self.game.ruleset.effects if one.type == "any_government" and self._is_live(one))
        wonder = next((one.name for effect in keys for one in effect.reqs if one.present), None)
        for key in sorted(reasons, key=lambda key: reasons[key][1]):  # a cause before its effects
            thing, why = reach.things[key], reasons[key][0]
            besides = f"; only {wonder} allows it regardless" * bool(wonder and isinstance(thing, Government))
            yield found("unreachable", thing.name, why.text + besides, why)

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.game.ruleset)

    @cached_property
    def _names(self) -> set[str]:
        return {one.name for one in self._reach.things.values()}

    @cached_property
    def _balance(self) -> Balance:
        return Balance(self._reach)

    @cached_property
    def _named(self) -> set[tuple[str, str]]:
        """The category and name of each thing that a live rule of another thing speaks of."""
        ruleset = self.game.ruleset
        idle = {effect.name.strip("[]") for effect in ruleset.effects if not self._is_live(effect)}
        live = (fact for fact in ruleset.facts if not (fact.category == "effect" and fact.subject in idle))
        return {
            (fact.refers_to, str(fact.value))
            for fact in live
            if fact.refers_to and (fact.refers_to, fact.value) != (fact.category, fact.subject)
        }

    def _is_live(self, effect: Effect) -> bool:
        return bool(effect.value) and not self._reach.why_never(effect.reqs)

    def _is_unused(self, category: str, name: str) -> bool:
        return (category, name) not in self._named and f'"{name.casefold()}"' not in self._reach.scripts

    def _dead_rules(self) -> Iterator[Finding]:
        ruleset, why_never = self.game.ruleset, self._reach.why_never
        for effect in ruleset.effects:
            if not effect.implicit and (dead := why_never(effect.reqs)):
                text = f"this effect never applies: it {dead[1]}"
                yield found("dead-rule", effect.name.strip("[]"), text, rule(dead[0].place), dead[0].name)
        for enabler in ruleset.enablers:
            if not enabler.implicit and (dead := why_never(enabler.actor_reqs) or why_never(enabler.target_reqs)):
                text = f"this enabler never applies: it {dead[1]}"
                yield found("dead-rule", enabler.action.title(), text, rule(dead[0].place), dead[0].name)

    def _useless_buildings(self) -> Iterator[Finding]:
        """Yield the buildings that no live rule speaks of, and those that are obsolete when they arrive."""
        ruleset = self.game.ruleset
        flagged = any("buildingflag" in fact.predicate for fact in ruleset.facts)
        for building in (one for one in ruleset.buildings if Key("building", one.id) not in self._reach.out):
            has_role = building.flags if flagged else building.flags & {"gold"}
            if self._is_unused("building", building.name) and not has_role:
                why = self._why_idle(building)
                yield found("useless", building.name, f"it does nothing: {why.text}", why)
            for end in building.obsolete_by:
                if end.kind == "tech" and end.present and end.value in self._reach.techs(building.reqs):
                    text = f"it is obsolete by {end.name}, which is known before it can be built"
                    yield found("useless", building.name, text, rule(end.place))

    def _why_idle(self, building: Building) -> Source:
        ruleset, wanted = self.game.ruleset, ("building", building.id, True)
        for effect in ruleset.effects:
            if any((one.kind, one.value, one.present) == wanted for one in effect.reqs):
                if dead := self._reach.why_never(effect.reqs):
                    return rule(dead[0].place, f"its effect {effect.name} {dead[1]}")
                line = value_line(ruleset, effect)
                return Source("rule", f"its effect {effect.name} has the value 0", line.file, line.line)
        return rule(building.place, "no effect, and no other rule, names it")

    def _useless_techs(self) -> Iterator[Finding]:
        for tech in self.game.ruleset.techs:
            if self._is_unused("tech", tech.name) and not tech.flags:
                text = "it scores as any tech does, but leads to nothing: no other rule names it"
                yield found("useless", tech.name, text, rule(tech.place))
