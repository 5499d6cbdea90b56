"""Compiling requirements. Whatever depends only on the ruleset, such as a flag, becomes a set of members."""

from collections.abc import Callable, Iterable
from typing import Any

from freeciv_lite.ruleset.model import Building, Extra, Requirement, Requirements, Ruleset, Terrain, UnitType
from freeciv_lite.sim import state
from kb.errors import InputError

Span = tuple[int, int]

TRADE_ROUTE = 0
"""The subject that stands for the action of establishing a trade route."""

_REACH = {
    "cadjacent": state.CARDINAL,
    "adjacent": state.ADJACENT,
    "city": state.CITY_RANGE,
    "traderoute": state.CITY_RANGE,
    "continent": state.CONTINENT,
    "player": state.PLAYER_RANGE,
    "team": state.PLAYER_RANGE,
    "alliance": state.PLAYER_RANGE,
    "world": state.WORLD_RANGE,
}
_BY_VALUE = {
    "gov": state.GOVERNMENT,
    "building": state.BUILDING,
    "minsize": state.MIN_SIZE,
    "minyear": state.MIN_YEAR,
    "mintechs": state.MIN_TECHS,
    "maxunitsontile": state.MAX_UNITS,
    "minmovefrags": state.MIN_MOVES,
    "minhitpoints": state.MIN_HP,
    "minveteran": state.MIN_VETERAN,
}
_BY_WORD = {
    ("citytile", "center"): state.CITY_CENTRE,
    ("citytile", "claimed"): state.CLAIMED,
    ("unitstate", "transported"): state.TRANSPORTED,
    ("unitstate", "onnativetile"): state.ON_NATIVE,
    ("unitstate", "onlivabletile"): state.ON_LIVABLE,
    ("unitstate", "ondomestictile"): state.ON_DOMESTIC,
    ("unitstate", "hashomecity"): state.HAS_HOME,
}
_RELATIONS = {
    "war": [state.AT_WAR],
    "peace": [state.AT_PEACE],
    "is foreign": [state.AT_WAR, state.AT_PEACE],
    "foreign": [state.AT_WAR, state.AT_PEACE],
}
_UNIT_KINDS = ("unittype", "unitflag", "unitclass", "unitclassflag")


class Conditions:
    """Writes lists of requirements into the rules, each distinct one once."""

    def __init__(self, ruleset: Ruleset, rules: Any, topology: frozenset[str]) -> None:
        self._ruleset, self._rules, self._topology = ruleset, rules, topology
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
        """Tell whether a requirement asks for something that no simulated game has, such as an AI level."""
        row = self._rules["requirements"][self._row(req)]
        return bool(row["kind"] == state.NEVER and row["present"])

    def _row(self, req: Requirement) -> int:
        key = req.kind, req.name, req.value, req.range, req.present, req.survives
        if key not in self._rows:
            if len(self._rows) == state.MAX_REQUIREMENTS:
                raise InputError("the ruleset has more distinct requirements than can be simulated", *req.place)
            self._write(req, self._rules["requirements"][len(self._rows)])
            self._rows[key] = len(self._rows)
        return self._rows[key]

    def _write(self, req: Requirement, row: Any) -> None:
        row["reach"], row["present"], row["survives"] = _REACH.get(req.range, state.LOCAL), req.present, req.survives
        if found := _members(self._ruleset, req):
            row["kind"], members = found
            row["members"][members] = True
            row["value"], row["last"] = min(members, default=0), max(members, default=-1)
        elif req.kind == "topology":
            row["present"] = req.present != (req.name.upper() in self._topology)
        else:
            row["kind"] = _BY_VALUE.get(req.kind) or _BY_WORD.get((req.kind, req.name), state.NEVER)
            row["value"] = req.value


def able_units(ruleset: Ruleset, action: str) -> list[int]:
    """Return the unit types that some enabler of an action does not rule out."""
    lists = [enabler.actor_reqs for enabler in ruleset.enablers if enabler.action == action]

    def fits(unit: UnitType, reqs: Requirements) -> bool:
        return all(_is_unit(ruleset, unit, req) == req.present for req in reqs if req.kind in _UNIT_KINDS)

    return [unit.id for unit in ruleset.units if any(fits(unit, reqs) for reqs in lists)]


def _members(ruleset: Ruleset, req: Requirement) -> tuple[int, list[int]] | None:
    """Return the kind and the members of a requirement that asks whether something is one of a set."""

    def those(objects: Iterable[Any], test: Callable[[Any, Requirement], bool]) -> list[int]:
        return [each.id for each in objects if test(each, req)]

    match req.kind:
        case "tech":
            return state.TECH, [req.value] if req.value >= 0 else []
        case "techflag":
            return state.TECH, [tech.id for tech in ruleset.techs if req.name in tech.flags]
        case "terrain" | "terrainclass" | "terrainflag" | "terrainalter":
            return state.TERRAIN_KIND, those(ruleset.terrains, _is_terrain)
        case "extra" | "extraflag" | "roadflag" | "baseflag":
            return state.EXTRA_KIND, those(ruleset.extras, _is_extra)
        case "buildinggenus" | "buildingflag" | "building" if req.range == "local":
            return state.SUBJECT, those(ruleset.buildings, _is_building)
        case "specialist":
            return state.SUBJECT, [req.value]
        case "action" if req.name == "establish trade route":
            return state.SUBJECT, [TRADE_ROUTE]
        case "diplrel" if req.range == "local":
            return state.RELATION, _RELATIONS.get(req.name, [])
        case kind if kind in _UNIT_KINDS:
            return state.UNIT_KIND, [unit.id for unit in ruleset.units if _is_unit(ruleset, unit, req)]
    return None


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
    part = {"extraflag": extra, "roadflag": extra.road, "baseflag": extra.base}[req.kind]
    return part is not None and req.name in part.flags


def _is_building(building: Building, req: Requirement) -> bool:
    return building.id == req.value if req.kind == "building" else req.name in {building.genus, *building.flags}
