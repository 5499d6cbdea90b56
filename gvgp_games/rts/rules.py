"""Reading a rule file: resources, kinds of thing, and the scripted players' lists."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from gvgp_games.rts.sections import MAX_BYTES, Section
from kb.errors import InputError
from kb.files import read_text
from reasoner.domain import Source

TREES = "trees"
MAX_KINDS, MAX_RESOURCES = 64, 4

_FIGHTING = ("cost", "time", "hit points", "placed hit points", "damage", "range", "period", "needs", "can")
KEYS = {
    "game": ("tie at", "turn", "time from", "repair"),
    "resource": ("from", "load", "time", "search"),
    "deposit": ("size",),
    "unit": (*_FIGHTING, "trained at"),
    "building": (*_FIGHTING, "size"),
    "scripts": ("wave", "targets"),
    "script": ("builds", "defends with", "workers", "trains", "after training"),
}
_UNNAMED = ("game", "scripts")
_SKILLS = {"unit": ("harvest", "build", "repair"), "building": ("store",)}
_RESERVED = (TREES, "stock", "strength", "defence", "opposition", "threat", "enemies", "hit points", "wins", "loses")


@dataclass(frozen=True)
class Kind:
    """A kind of unit, building or deposit. Other kinds are given by their place in `Ruleset.kinds`."""

    name: str
    category: str
    size: int
    cost: tuple[int, ...]  # by resource
    time: int = 0
    hit_points: int = 1
    placed_hit_points: int = 1  # of one that a map places
    damage: int = 0
    range: int = 1
    period: int = 1
    trained_at: int = -1
    needs: tuple[int, ...] = ()
    can: tuple[str, ...] = ()

    @property
    def mobile(self) -> bool:
        return self.category == "unit"

    @property
    def neutral(self) -> bool:
        return self.category == "deposit"

    @property
    def stores(self) -> bool:
        return "store" in self.can

    @property
    def soldier(self) -> bool:
        return self.mobile and self.damage > 0 and "harvest" not in self.can

    @property
    def strength(self) -> float:
        """Its fighting strength by Lanchester's square law: of two armies, that with the greater sum wins."""
        return float((self.hit_points * self.damage / self.period) ** 0.5)


@dataclass(frozen=True)
class Resource:
    name: str
    deposit: int  # the kind that holds it, or -1 for trees
    load: int
    time: int
    search: int


@dataclass(frozen=True)
class Script:
    """What a scripted player builds and trains."""

    builds: tuple[int, ...]
    defences: tuple[int, ...]  # a kind for each one
    workers: tuple[int, ...]  # by resource
    trains: int
    more_workers: tuple[tuple[int, int], ...]  # (soldiers trained, resource)
    more_buildings: tuple[tuple[int, int], ...]  # (soldiers trained, kind)
    wave: int
    targets: tuple[int, ...]


class Ruleset:
    """The sections of a rule file, checked."""

    def __init__(self, file: Path, sections: list[Section]) -> None:
        self.file, self.sections = file, sections
        self._check_headings()
        kinds, resources = self._all("unit", "building", "deposit"), self._all("resource")
        self.kind_ids = {section.name: number for number, section in enumerate(kinds)}
        self.resource_names = [section.name for section in resources]
        self._named = {section.name: section for section in kinds + resources}
        self._game = game = self._all("game")[0]
        self.tie_at = game.number("tie at", 100_000, least=1, most=1_000_000)
        self.turn = game.number("turn", 25, least=1, most=1000)
        self.repair = game.number("repair", 3)
        self.resources = [self._resource(section) for section in resources]
        self.kinds = [self._kind(section) for section in kinds]
        self.scripts = {section.name: self._script(section) for section in self._all("script")}
        self._check_needs()

    def source(self, name: str, key: str, text: str) -> Source:
        """Return where the rules say something of a kind or resource; with no name, of the game."""
        return Source("rule", text, self.file.name, (self._named[name] if name else self._game).line_of(key))

    def able(self, skill: str) -> list[int]:
        """Return the kinds that have a skill."""
        return [number for number, kind in enumerate(self.kinds) if skill in kind.can]

    def _all(self, *categories: str) -> list[Section]:
        return [section for section in self.sections if section.category in categories]

    def _names(self, *categories: str) -> list[str]:
        return [section.name for section in self._all(*categories)]

    def _ids(self, section: Section, key: str, *categories: str) -> tuple[int, ...]:
        names = section.names(key, self._names(*categories), " or ".join(categories))
        return tuple(self.kind_ids[name] for name in names)

    def _check_headings(self) -> None:
        taken: dict[str, Section] = {}
        for section in self.sections:
            section.allow(KEYS[section.category])
            if bool(section.name) == (section.category in _UNNAMED):
                raise section.error("", f"[{section.category}] {'takes no' if section.name else 'needs a'} name")
            if section.name and section.category != "script":
                if section.name in _RESERVED:
                    raise section.error("", f'"{section.name}" is a word of the game itself; choose another name')
                if taken.setdefault(section.name, section) is not section:
                    raise section.error("", f'the name "{section.name}" is taken on line {taken[section.name].line}')
        for category in ("game", "resource", "unit"):
            if not self._all(category):
                raise InputError(f"the rules have no [{category}] section", self.file, 1)
        for what, found, most in (
            ("resources", self._all("resource"), MAX_RESOURCES),
            ("kinds of unit, building and deposit", self._all("unit", "building", "deposit"), MAX_KINDS),
            ("scripts", self._all("script"), MAX_KINDS),
        ):
            if len(found) > most:
                raise found[most].error("", f"there can be at most {most} {what}")

    def _resource(self, section: Section) -> Resource:
        origins = [TREES, *self._names("deposit")]
        origin = section.one("from", origins, "deposit")
        for other in self._all("resource"):
            if other is section:
                break
            if other.one("from", origins, "deposit") == origin:
                raise section.error("from", f'"{origin}" already gives {other.name}')
        load, time = section.number("load", least=1, most=10_000), section.number("time", least=1)
        return Resource(section.name, self.kind_ids.get(origin, -1), load, time, section.number("search", 7, most=32))

    def _kind(self, section: Section) -> Kind:
        size = section.number("size", 1, least=1, most=8)
        cost = section.totals("cost", self.resource_names)
        if section.category == "deposit":
            return Kind(section.name, section.category, size, cost)
        if not any(cost):
            raise section.error("cost", f'{section} needs a "cost" above nothing')
        timed_by = self.resource_names.index(self._game.one("time from", self.resource_names, "resource"))
        hit_points = section.number("hit points", least=1)
        trainer = section.one("trained at", self._names("building"), "building") if section.category == "unit" else ""
        return Kind(
            section.name,
            section.category,
            size,
            cost,
            time=section.number("time", max(cost[timed_by], 1), least=1),
            hit_points=hit_points,
            placed_hit_points=section.number("placed hit points", hit_points, least=1),
            damage=section.number("damage", 0),
            range=section.number("range", 1, least=1, most=32),
            period=section.number("period", self.turn, least=1),
            trained_at=self.kind_ids.get(trainer, -1),
            needs=self._ids(section, "needs", "building"),
            can=section.names("can", _SKILLS[section.category], f"skill of a {section.category}"),
        )

    def _script(self, section: Section) -> Script:
        if not self._all("scripts"):
            raise section.error("", "a script needs a [scripts] section, with the targets")
        shared, buildings, ids = self._all("scripts")[0], self._names("building"), self.kind_ids
        defences = section.amounts("defends with", buildings, "building")
        if sum(count for count, _ in defences) > 100:
            raise section.error("defends with", "a script can defend with at most 100 buildings")
        later = section.amounts("after training", buildings + self.resource_names, "resource or building")
        return Script(
            builds=self._ids(section, "builds", "building"),
            defences=tuple(ids[name] for count, name in defences for _ in range(count)),
            workers=section.totals("workers", self.resource_names),
            trains=ids[section.one("trains", self._names("unit"), "unit")],
            more_workers=tuple((count, self.resource_names.index(name)) for count, name in later if name not in ids),
            more_buildings=tuple((count, ids[name]) for count, name in later if name in ids),
            wave=shared.number("wave", 4, least=1),
            targets=self._ids(shared, "targets", "unit", "building"),
        )

    def _check_needs(self) -> None:
        try:
            TopologicalSorter({number: kind.needs for number, kind in enumerate(self.kinds)}).prepare()
        except CycleError as error:
            names = [self.kinds[number].name for number in reversed(error.args[1])]
            raise self._named[names[0]].error("needs", f"the needs go in a circle: {' needs '.join(names)}") from None


def read_rules(file: Path, text: str | None = None) -> Ruleset:
    """Return the rules in a file."""
    from gvgp_games.rts.syntax import parse_sections  # a game that is built from facts needs no parser

    return Ruleset(file, parse_sections(read_text(file, MAX_BYTES) if text is None else text, file, KEYS))
