"""What nobody can ever have, and which lists of requirements can never hold."""

from collections.abc import Iterator
from itertools import pairwise, permutations
from typing import NamedTuple

from freeciv_lite.domain.prerequisites import tech_needs
from freeciv_lite.domain.requirements import OF_UNIT, units_meeting
from freeciv_lite.domain.terms import rule
from freeciv_lite.ruleset.facts import TEXT
from freeciv_lite.ruleset.model import (
    NOTHING,
    Building,
    Extra,
    Government,
    Requirement,
    Requirements,
    Ruleset,
    Specialist,
    Tech,
    UnitType,
)
from reasoner.domain import Source

Thing = Tech | Building | Government | UnitType | Extra | Specialist

_NOUNS = {"gov": "government", "unittype": "unit"}  # the other kinds of requirement are plain words
_ONE_AT_A_TIME = ("gov", "outputtype", "unittype", "unitclass", "specialist", "terrain")
_WORKED = {"irrigation", "mine", "road", "base"}  # the causes of an extra that need its requirements met


class Key(NamedTuple):
    """A thing, as a requirement names it. A tech and a government may have one name."""

    kind: str
    id: int


class Reach:
    """The least set of things that is closed under "all that it needs is in the set", and why the others are not."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self._tech_lines = ruleset, tech_needs(ruleset)
        texts = (fact for fact in ruleset.facts if fact.category == TEXT and fact.subject.endswith(".lua"))
        self.scripts = " ".join(str(fact.value) for fact in texts).casefold()
        kinds: dict[str, tuple[Thing, ...]] = {
            "tech": ruleset.techs,
            "gov": ruleset.governments,
            "building": ruleset.buildings,
            "unittype": ruleset.units,
            "extra": ruleset.extras,
            "specialist": ruleset.specialists,
        }
        self.things = {Key(kind, one.id): one for kind, some in kinds.items() for one in some}
        self.out = {key for key in self.things if not self._is_given(key)}
        self._needs = {key: dict(self._needs_of(key)) for key in self.out}
        self._bars = {key: bar for key in self.out if (bar := self._bar(key))}
        while reached := {key for key in self.out - self._bars.keys() if self.out.isdisjoint(self._needs[key])}:
            self.out -= reached

    def why(self, key: Key) -> tuple[Source, int]:
        """Return why a thing is out of reach, at the line where its chain of needs ends, and that chain's length."""
        chain = [key]
        while chain[-1] not in self._bars and chain[-1] not in chain[:-1]:
            chain.append(next(need for need in self._needs[chain[-1]] if need in self.out))
        if bar := self._bars.get(chain[-1]):
            text = ", which needs ".join(map(self._called, chain)) + f"{', which' * (len(chain) > 1)} {bar.text}"
            return Source("rule", text.replace(", which needs", " needs", len(chain) > 1), bar.file, bar.line), len(
                chain
            )
        # In a circle, the line at fault is the one that reaches furthest up the tech tree.
        steps = list(pairwise(chain))[chain.index(chain[-1]) :]
        early, late = max(steps, key=lambda step: self.era(step[1]) - self.era(step[0]))
        text = (
            f"{self._called(key)} needs {', which needs '.join(map(self._called, chain[1:]))}: the needs go in a circle"
        )
        line = self._needs[early][late]
        return Source("rule", text, line.file, line.line), 1 if early == key else len(chain)

    def why_never(self, requirements: Requirements) -> tuple[Requirement, str] | None:
        """Return a requirement by which a list of them can never hold, and the reason."""
        for one in requirements:
            if one.present and one.kind != "unittype" and (key := Key(one.kind, one.value)) in self.out:
                return one, f"needs {self._called(key)}, which is out of reach"
        return self._clash(requirements)

    def techs(self, requirements: Requirements) -> frozenset[int]:
        """Return all the techs that a player has researched by the time that some requirements hold."""
        own = [one.value for one in requirements if one.kind == "tech" and one.present and one.range == "player"]
        return frozenset(id for tech in own if tech != NOTHING for id in (tech, *self.ruleset.techs[tech].ancestors))

    def era(self, key: Key) -> int:
        """Return how many techs a thing takes."""
        thing = self.things[key]
        return len(thing.ancestors) + 1 if isinstance(thing, Tech) else len(self.techs(thing.reqs))

    def comes_by(self, unit: UnitType, other: UnitType) -> bool:
        """Tell whether a unit's requirements are met wherever another's are."""
        rest, others = (
            {_said(one) for one in each.reqs if one.kind != "tech" or not one.present} for each in (unit, other)
        )
        return unit.buildable and self.techs(unit.reqs) <= self.techs(other.reqs) and rest <= others

    def _called(self, key: Key) -> str:
        """Return a thing's name, with its kind if another thing has that name too."""
        name = self.things[key].name
        is_shared = any(other != key and one.name == name for other, one in self.things.items())
        return f"the {_NOUNS.get(key.kind, key.kind)} {name}" if is_shared else name

    def _is_given(self, key: Key) -> bool:
        """Tell whether a thing is had from the start, or is handed out and meant not to be made."""
        thing, start = self.things[key], self.ruleset.parameters
        if isinstance(thing, Tech):
            return thing.id in start.init_techs or f'tech_type("{thing.name.casefold()}")' in self.scripts
        if isinstance(thing, UnitType):
            return bool(thing.flags & {"nobuild", "barbarianonly"} or thing.roles & {"barbarianleader", "king"})
        if isinstance(thing, Extra):
            return not (thing.buildable and thing.causes and thing.causes <= _WORKED)
        if isinstance(thing, Government):
            return thing.id in (start.default_government, start.government_during_revolution)
        return isinstance(thing, Building) and thing.id in start.init_buildings

    def _needs_of(self, key: Key) -> Iterator[tuple[Key, Source]]:
        thing = self.things[key]
        for id in thing.reqs if isinstance(thing, Tech) else ():
            yield Key("tech", id), self._tech_lines[thing.name, self.ruleset.techs[id].name.lower()]
        for one in _requirements(thing):
            if one.present and one.kind != "unittype" and Key(one.kind, one.value) in self.things:
                yield Key(one.kind, one.value), rule(one.place)

    def _bar(self, key: Key) -> Source | None:
        """Return what in a thing's own lines keeps it from everybody."""
        thing = self.things[key]
        if isinstance(thing, Tech):
            for word, text in (("never", 'needs "Never"'), (thing.name.lower(), "is its own root_req")):
                if line := self._tech_lines.get((thing.name, word)):
                    return Source("rule", text, line.file, line.line)
        if clash := self._clash(_requirements(thing)):
            return rule(clash[0].place, clash[1])
        if isinstance(thing, UnitType):
            if not thing.buildable:
                return rule(thing.place_of("tech_req"), 'needs "Never"')
            if successor := next((one for one in self._successors(thing) if self.comes_by(one, thing)), None):
                text = f"is obsolete by {successor.name} as soon as it can be built"
                return rule(thing.place_of("obsolete_by"), text)
        return None

    def _successors(self, unit: UnitType) -> Iterator[UnitType]:
        passed = {unit.id, NOTHING}
        while unit.obsolete_by not in passed:
            passed.add(unit.obsolete_by)
            yield (unit := self.ruleset.units[unit.obsolete_by])

    def _clash(self, requirements: Requirements) -> tuple[Requirement, str] | None:
        """Return the first requirement that cannot hold together with those before it, and why."""
        for at, last in enumerate(requirements):
            if (last.kind, last.name.lower(), last.present) == ("tech", "never", True):
                return last, 'needs "Never"'
            for earlier in requirements[:at]:
                if why := next(filter(None, (self._excludes(*pair) for pair in permutations((earlier, last)))), None):
                    return last, why
            if last.kind in OF_UNIT and not units_meeting(self.ruleset, requirements[: at + 1]):
                tests = (one for one in requirements[: at + 1] if one.kind in OF_UNIT)
                said = " and ".join(f"{'' if one.present else 'no '}{one.text}" for one in tests)
                return last, f"needs a unit with {said}, and there is no such type"
        return None

    def _excludes(self, one: Requirement, other: Requirement) -> str | None:
        """Say why a requirement that something is present rules out another."""
        if not one.present or one.survives:
            return None
        if (one.kind, one.range, one.survives) == (other.kind, other.range, other.survives):
            if one.name == other.name and not other.present:
                return f"needs {one.name} to be both present and absent"
            is_single = one.kind in _ONE_AT_A_TIME and one.range in ("local", "tile", "player")
            if is_single and other.present and one.name != other.name:
                return f"needs {one.name} and {other.name} at once"
            is_floor = one.kind.startswith("min") and one.range not in ("traderoute", "adjacent", "cadjacent")
            if is_floor and not other.present and NOTHING < other.value < one.value:
                return f"needs {one.text}, but less than {other.value}"
        if other.kind == "tech" and not other.present and other.value in self.techs((one,)):
            return f"needs {one.name} without {other.name}, which is researched before it"
        if one.kind == "building" and one.range in ("city", "player") and other.kind == "tech":
            for end in self.ruleset.buildings[one.value].obsolete_by:
                if end.kind == "tech" and end.present and end.value in self.techs((other,)):
                    return f"needs {one.name} together with {other.name}, by when {end.name} has made it obsolete"
        return None


def _requirements(thing: Thing) -> Requirements:
    return thing.research_reqs if isinstance(thing, Tech) else thing.reqs


def _said(requirement: Requirement) -> tuple[str, str, str, bool]:
    return requirement.kind, requirement.name, requirement.range, requirement.present
