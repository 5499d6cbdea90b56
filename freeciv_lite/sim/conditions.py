"""Compiling requirements. Whatever depends only on the ruleset, such as a flag, becomes a set of members."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from freeciv_lite.ruleset.model import Building, Extra, Requirement, Requirements, Ruleset, Terrain, UnitType
from freeciv_lite.sim import state
from freeciv_lite.sim.setup import Setup
from kb.errors import InputError

Span = tuple[int, int]

"""The effects that make a building a part of a spaceship."""

_REACH = {
    "cadjacent": state.CARDINAL,
    "adjacent": state.ADJACENT,
    "city": state.CITY_RANGE,
    "traderoute": state.TRADE_ROUTE,
    "continent": state.CONTINENT,
    "player": state.PLAYER_RANGE,
    "team": state.PLAYER_RANGE,  # a simulated player has no teammate and no ally
    "alliance": state.PLAYER_RANGE,
    "world": state.WORLD_RANGE,
}
_BY_VALUE = {
    "gov": state.GOVERNMENT,
    "minsize": state.MIN_SIZE,
    "minyear": state.MIN_YEAR,
    "mintechs": state.MIN_TECHS,
    "maxunitsontile": state.MAX_UNITS,
    "minlatitude": state.MIN_LATITUDE,
    "maxlatitude": state.MAX_LATITUDE,
    "minmovefrags": state.MIN_MOVES,
    "minhitpoints": state.MIN_HP,
    "minveteran": state.MIN_VETERAN,
    "specialist": state.SPECIALIST,
}
_BY_WORD = {
    ("citytile", "center"): state.CITY_CENTRE,
    ("citytile", "claimed"): state.CLAIMED,
    ("citytile", "worked"): state.WORKED,
    ("citystatus", "celebration"): state.CELEBRATING,
    ("citystatus", "disorder"): state.IN_DISORDER,
    ("citystatus", "ownedbyoriginal"): state.OWNED_BY_FOUNDER,
    ("unitstate", "transported"): state.TRANSPORTED,
    ("unitstate", "transporting"): state.TRANSPORTING,
    ("unitstate", "onnativetile"): state.ON_NATIVE,
    ("unitstate", "onlivabletile"): state.ON_LIVABLE,
    ("unitstate", "ondomestictile"): state.ON_DOMESTIC,
    ("unitstate", "innativeextra"): state.IN_BASE,
    ("unitstate", "movedthisturn"): state.HAS_MOVED,
    ("unitstate", "hashomecity"): state.HAS_HOME,
}
_ACTIVITIES = {"idle": state.IDLE, "fortifying": state.FORTIFYING, "fortified": state.FORTIFIED}
_RELATIONS = {
    "war": [state.AT_WAR],
    "peace": [state.AT_PEACE],
    "never met": [state.STRANGERS],
    "has contact": [state.AT_WAR, state.AT_PEACE],
    "is foreign": [state.AT_WAR, state.AT_PEACE, state.STRANGERS],
}
_PARTIES = {  # by kind of requirement: whose relation to whom it asks about
    "diplrel": (state.THE_PLAYER, state.THE_OTHER),
    "diplreltile": (state.THE_LANDLORD, state.THE_PLAYER),
    "diplreltileother": (state.THE_LANDLORD, state.THE_OTHER),
    "diplrelunitany": (state.THE_OCCUPANT, state.THE_PLAYER),
    "diplrelunitanyother": (state.THE_OCCUPANT, state.THE_OTHER),
}
_UNIT_KINDS = ("unittype", "unitflag", "unitclass", "unitclassflag")


class Question(NamedTuple):
    """What the kernels are to ask of the game for one requirement."""

    kind: int
    value: int = 0  # to compare with; of a CONSTANT, the answer
    members: Sequence[int] = ()


class Conditions:
    """Writes lists of requirements into the rules, each distinct one once."""

    def __init__(self, ruleset: Ruleset, rules: Any, setup: Setup) -> None:
        self._ruleset, self._rules, self._setup = ruleset, rules, setup
        self._rows: dict[tuple[Any, ...], int] = {}
        self._spans: dict[tuple[int, ...], Span] = {}
        self._n_terms = 0

    def span(self, reqs: Requirements) -> Span:
        """Return where a list of requirements lies in `rules.terms`."""
        rows = tuple(map(self._row, reqs))
        if rows not in self._spans:
            start, self._n_terms = self._n_terms, self._n_terms + len(rows)
            if self._n_terms > state.MAX_TERMS:
                raise InputError("the ruleset has more requirements than can be simulated", *reqs[0].place)
            self._rules["terms"][start : self._n_terms] = rows
            self._spans[rows] = start, self._n_terms
        return self._spans[rows]

    def never_met(self, req: Requirement) -> bool:
        """Tell whether a requirement fails throughout a game, as one for an AI level does."""
        row = self._rules["requirements"][self._row(req)]
        return bool(row["kind"] == state.CONSTANT and row["value"] != row["present"])

    def _row(self, req: Requirement) -> int:
        key = req.kind, req.name, req.value, req.range, req.present, req.survives
        if key not in self._rows:
            if len(self._rows) == state.MAX_REQUIREMENTS:
                raise InputError("the ruleset has more distinct requirements than can be simulated", *req.place)
            self._write(req, self._rules["requirements"][len(self._rows)])
            self._rows[key] = len(self._rows)
        return self._rows[key]

    def _write(self, req: Requirement, row: Any) -> None:
        asked = question(self._ruleset, self._setup, req) or Question(state.CONSTANT, False)
        row["kind"], row["value"], row["present"], row["survives"] = asked.kind, asked.value, req.present, req.survives
        row["reach"] = state.LOCAL if asked.kind == state.CONSTANT else _REACH.get(req.range, state.LOCAL)
        row["members"][list(asked.members)] = True
        row["first"], row["last"] = min(asked.members, default=0), max(asked.members, default=-1)
        row["party"], row["counterpart"] = _PARTIES.get(req.kind, (0, 0))


def question(ruleset: Ruleset, setup: Setup, req: Requirement) -> Question | None:
    """Return how a requirement is evaluated; None if it asks for something that no simulated game has."""

    def one_of(kind: int, objects: Iterable[Any], test: Callable[[Any, Requirement], bool]) -> Question:
        return Question(kind, members=[each.id for each in objects if test(each, req)])

    match req.kind, req.range:
        case "tech", _ if req.value < 0:  # the tech "None", which everybody knows
            return Question(state.CONSTANT, True)
        case "tech" | "techflag", _:
            return one_of(state.TECH, ruleset.techs, lambda tech, _: tech.id == req.value or req.name in tech.flags)
        case "terrain" | "terrainclass" | "terrainflag" | "terrainalter", _ if req.name != "canplace":
            return one_of(state.TERRAIN_KIND, ruleset.terrains, _is_terrain)
        case "extra" | "extraflag" | "roadflag" | "baseflag", _:
            return one_of(state.EXTRA_KIND, ruleset.extras, _is_extra)
        case "building" | "buildingflag" | "buildinggenus", "local":
            return one_of(state.BUILDING_KIND, ruleset.buildings, _is_building)
        case "building" | "buildingflag", "tile":
            return one_of(state.BUILDING_ON_TILE, ruleset.buildings, _is_building)
        case "building" | "buildingflag", "city" | "traderoute":
            return one_of(state.HAS_BUILDING, ruleset.buildings, _is_building)
        case "building", "continent" | "player" | "team" | "alliance" | "world":
            return Question(state.WONDER, req.value)
        case "unittype" | "unitflag" | "unitclass" | "unitclassflag", _:
            return one_of(state.UNIT_KIND, ruleset.units, lambda unit, _: _is_unit(ruleset, unit, req))
        case "action", _:  # another action than those simulated is never the one in question
            return Question(state.ACTION, members=[id for id, name in enumerate(state.ACTIONS) if name == req.name])
        case "activity", _ if req.name in _ACTIVITIES:
            return Question(state.ACTIVITY, _ACTIVITIES[req.name])
        case "age", reach:
            return Question({"local": state.UNIT_AGE, "city": state.CITY_AGE}.get(reach, state.PLAYER_AGE), req.value)
        case "minculture", reach:
            return Question(state.CITY_CULTURE if reach in ("city", "traderoute") else state.CULTURE, req.value)
        case kind, _ if kind in _PARTIES and req.name in _RELATIONS:
            return Question(state.RELATION, members=_RELATIONS[req.name])
    if (answer := _constant(ruleset, setup, req)) is not None:
        return Question(state.CONSTANT, answer)
    asked = _BY_VALUE.get(req.kind) or _BY_WORD.get((req.kind, req.name))
    return Question(asked, req.value) if asked else None


def _constant(ruleset: Ruleset, setup: Setup, req: Requirement) -> bool | None:
    """Return the answer to a requirement that the set-up settles."""
    match req.kind, req.range:
        case "topology" | "wrap", _:
            return req.name.upper() in setup.shape
        case "serversetting", _:
            return setup.switch(ruleset, req.name)
        case "visionlayer", _:  # the other layers show submarines and stealth aircraft, which are not hidden here
            return req.name == "main"
        case "minlatitude", "world":
            return max(setup.northlatitude, setup.southlatitude) >= req.value
        case "maxlatitude", "world":
            return min(setup.northlatitude, setup.southlatitude) <= req.value
    return None


def suits(ruleset: Ruleset, unit: UnitType, reqs: Requirements) -> bool:
    """Tell whether a type of unit meets those of some requirements that concern its type."""
    return all(_is_unit(ruleset, unit, req) == req.present for req in reqs if req.kind in _UNIT_KINDS)


def able_units(ruleset: Ruleset, action: str) -> list[int]:
    """Return the unit types that some enabler of an action does not rule out."""
    lists = [enabler.actor_reqs for enabler in ruleset.enablers if enabler.action == action]
    return [unit.id for unit in ruleset.units if any(suits(ruleset, unit, reqs) for reqs in lists)]


def _is_unit(ruleset: Ruleset, unit: UnitType, req: Requirement) -> bool:
    if req.kind in ("unittype", "unitclass"):
        return req.value == (unit.id if req.kind == "unittype" else unit.unit_class)
    return req.name in (unit if req.kind == "unitflag" else ruleset.unit_classes[unit.unit_class]).flags


def _is_terrain(terrain: Terrain, req: Requirement) -> bool:
    if req.kind == "terrainalter":
        irrigable, minable = terrain.irrigation_result == terrain.id, terrain.mining_result == terrain.id
        able = {"canirrigate": irrigable, "canmine": minable, "canroad": terrain.road_time}
        return bool(able.get(req.name, terrain.base_time))
    if req.kind == "terrainclass":
        return terrain.is_ocean == (req.name == "oceanic")
    return terrain.id == req.value if req.kind == "terrain" else req.name in terrain.flags


def _is_extra(extra: Extra, req: Requirement) -> bool:
    if req.kind == "extra":
        return extra.id == req.value
    return req.name in extra.flags and bool({"roadflag": extra.road, "baseflag": extra.base}.get(req.kind, True))


def _is_building(building: Building, req: Requirement) -> bool:
    return building.id == req.value if req.kind == "building" else req.name in {building.genus, *building.flags}
