"""Restating the files of a 3.0 ruleset for a server of Freeciv 3.1 or 3.2, which load only their own format.

Those versions ask a ruleset to spell out much that 3.0 took for granted, down to the right of a unit to move. That is
done here for the features that the bundled ruleset has. A ruleset with others is refused, not changed in silence.
"""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from pathlib import Path

from freeciv_lite.ruleset.model import Place, Ruleset, Scalar
from freeciv_lite.ruleset.sections import Entry, Section, SectionFile
from kb.errors import InputError

Files = dict[str, SectionFile]  # by name, without ".ruleset"
FORMAT_VERSIONS = {"3.1": 20, "3.2": 30}

# A requirement is written "Kind:Name", at local range, with "!" to negate it.
_MOVES, _WORKER, _AFLOAT = "MinMoveFrags:1", "UnitFlag:Settlers", "UnitState:Transported"
_NOT_HOSTILE = tuple(f"!DiplRel:{state}" for state in ("War", "Cease-fire", "Armistice", "Peace", "Never met"))
_FORTIFIES = ("UnitClassFlag:CanFortify", "!UnitFlag:Cant_Fortify", "!Activity:Fortified")

# What 3.0 builds in: enablers as action, actor and target; effects as type, value and requirements.
BUILT_IN_ENABLERS: tuple[tuple[str, tuple[str, ...], tuple[str, ...]], ...] = (
    ("Unit Move", (_MOVES, f"!{_AFLOAT}"), ()),
    ("Transport Embark", (_MOVES, *_NOT_HOSTILE), ()),
    ("Transport Disembark", (_MOVES, _AFLOAT), ()),
    ("Transport Board", _NOT_HOSTILE, ()),
    ("Transport Alight", (_AFLOAT, "UnitState:OnLivableTile"), ("UnitState:Transporting",)),
    ("Transport Unload", ("UnitState:Transporting",), (_AFLOAT, "UnitState:OnLivableTile")),
    ("Fortify", (*_FORTIFIES, "!TerrainFlag:NoFortify"), ()),
    ("Fortify", (*_FORTIFIES, "CityTile:Center"), ()),
    ("Build Road", (_WORKER,), ()),
    ("Pillage", ("UnitClassFlag:CanPillage",), ()),
    ("Convert Unit", (), ()),
)
BUILT_IN_EFFECTS: tuple[tuple[str, int, tuple[str, ...]], ...] = (
    ("Fortify_Defense_Bonus", 50, ("Activity:Fortified",)),
    ("Fortify_Defense_Bonus", 50, ("CityTile:Center", *_FORTIFIES)),
    ("Unit_Shield_Value_Pct", -50, ("Action:Disband Unit Recover",)),
    ("Unit_Shield_Value_Pct", -50, ("Action:Upgrade Unit",)),
    ("Action_Success_Actor_Move_Cost", 2**16 - 1, ("Action:Attack", "UnitFlag:OneAttack")),
    ("Min_HP_Pct", 33, ("CityTile:Center",)),
    ("HP_Regen_2", 10, ("Activity:Fortified",)),
)
BUILT_IN_FLAGS = (  # the file, the table that declares them, and the flags
    ("units", "flags", ("Cant_Fortify", "OneAttack")),
    ("units", "class_flags", ("CanFortify", "CanPillage")),
    ("terrain", "flags", ("NoFortify",)),
)
CLAUSES = ("Advance", "Gold", "Map", "Seamap", "City", "Ceasefire", "Peace", "Alliance", "Vision", "Embassy")

# The effects that allow work become enablers: the action, and what it asks of the land.
WORK = {
    "irrig_possible": ("Build Irrigation", ("TerrainAlter:CanIrrigate",)),
    "mining_possible": ("Build Mine", ("TerrainAlter:CanMine",)),
    "irrig_tf_possible": ("Cultivate", ()),
    "mining_tf_possible": ("Plant", ()),
    "transform_possible": ("Transform Terrain", ()),
}
OF_TILES = frozenset(
    {"terrain", "terrainclass", "terrainalter", "terrainflag", "citytile", "extra", "extraflag", "roadflag"}
    | {"maxunitsontile"}
)
ACTIONS = frozenset(
    {"found city", "join city", "establish trade route", "enter marketplace", "help wonder", "attack", "conquer city"}
    | {"home city", "upgrade unit", "disband unit", "recycle unit"}
)
RENAMED = {"is foreign": "Foreign", "recycle unit": "Disband Unit Recover", "firepower1": "LowFirepower"}


def upgrade(ruleset: Ruleset, files: Files, texts: dict[str, str], version: str) -> None:
    """Change a ruleset's files, and those kept as text, to a server's format; or say why that cannot be done."""
    remedy = f"use a server of Freeciv {ruleset.format}, which FREECIV_SERVER can name"
    if ruleset.format < version:
        remedy += ", or convert it with Freeciv's freeciv-ruleup"
    if ruleset.format != "3.0":
        cause = f"this ruleset is in the format of {ruleset.format}, which a Freeciv {version} server cannot load"
        raise InputError(f"{cause}; {remedy}", ruleset.folder)
    for feature, place in _beyond_reach(ruleset):
        raise InputError(
            f"this ruleset is for Freeciv 3.0, and {feature} cannot be restated for {version}; {remedy}", *place
        )
    _to_3_1(ruleset, files)
    if version == "3.2":
        _to_3_2(files)
    options, number = f"+Freeciv-{version}-ruleset", FORMAT_VERSIONS[version]
    for file in files.values():
        _put(_section(file, "datafile"), options=options, format_version=number)
    texts.setdefault("parser.lua", "-- Freeciv needs this file.\n")
    for name in [name for name in texts if name.endswith(".ruleset")]:
        text = texts[name].replace("+Freeciv-3.0-ruleset", options)
        texts[name] = re.sub(r"(?m)^[ \t]*format_version\s*=\s*\d+", f"format_version = {number}", text)


def _beyond_reach(ruleset: Ruleset) -> Iterator[tuple[str, Place]]:
    """Yield the features whose built-in rules are not spelled out here."""
    for fact in ruleset.facts:
        place, said = (
            Place(ruleset.folder / fact.source.file, fact.source.line),
            (fact.predicate, str(fact.value).lower()),
        )
        if fact.category == "enabler" and fact.predicate == "action" and said[1] not in ACTIONS:
            yield f'the action "{fact.value}"', place
        elif fact.predicate == "causes" and said[1] in ("base", "hut", "pollution", "fallout"):
            yield f"the extra {fact.subject}", place
        elif said in (("slow_invasions", "true"), ("flags", "missile")):
            yield ("slow_invasions" if fact.predicate != "flags" else f"the missile class {fact.subject}"), place


def _to_3_1(ruleset: Ruleset, files: Files) -> None:
    game, effects = files["game"], files["effects"]
    for section in _sections(files):
        for part in (section, *_rows(section)):
            for key in [key for key in part.entries if key in ("action", "name") or key.endswith(".type")]:
                _put(part, **{key: RENAMED.get(str(part.value(key)).lower(), part.value(key))})
    for stem, table, flags in BUILT_IN_FLAGS:
        control = _section(files[stem], "control")
        first = len(control.rows(table))
        _put(control, **{f"{table}{number}.name": flag for number, flag in enumerate(flags, first)})
    _restate_work(files)
    _restate_units(files["units"])
    for enabler in game.starting("actionenabler_"):
        if enabler.word("action") in ("establish trade route", "enter marketplace"):
            _require(enabler, "actor_reqs", ["UnitState:HasHomeCity"])
    for action, actor, target in BUILT_IN_ENABLERS:
        _add_enabler(game, action, actor, target)
    healing = tuple(f"!UnitClass:{each.name}" for each in ruleset.unit_classes if each.hp_loss_pct)
    attacking = ("Action:Attack", "!UnitFlag:OneAttack")
    step = ("Action_Success_Actor_Move_Cost", ruleset.parameters.move_fragments, attacking)
    for kind, value, reqs in (*BUILT_IN_EFFECTS, ("HP_Regen_2", 10, healing), step):
        _require(_put(_fresh(effects, "effect"), type=kind, value=value), "reqs", reqs)
    for clause in CLAUSES:
        _put(_fresh(game, "clause"), type=clause)
    _put(
        _section(game, "actions"),
        move_blocked_by="Transport Disembark",
        attack_post_success_forced_actions=("Conquer City", "Transport Disembark", "Unit Move"),
        escape_city=("Transport Embark", "Unit Move"),
        unit_stack_death=("Transport Embark", "Unit Move"),
        found_city_consuming_always=True,
    )
    _put(_section(game, "auto_attack"), attack_actions="Attack")
    _put(_section(game, "wonder_visibility"), small_wonders="Always")


def _restate_work(files: Files) -> None:
    """Turn the effects that allow work into enablers, and part irrigating from cultivating, mining from planting."""
    effects, terrain = files["effects"], files["terrain"]
    for heading, effect in list(effects.sections.items()):
        if heading.startswith("effect_") and effect.word("type") in WORK:
            del effects.sections[heading]
            if effect.number("value", 1) <= 0:
                raise effect.error("value", "an effect that forbids work cannot be restated for a later Freeciv")
            action, land = WORK[effect.word("type")]
            enabler = _add_enabler(files["game"], action, (_WORKER,), land)
            for row in effect.requirements.get("reqs", ()):
                enabler.requirements["target_reqs" if row.word("type") in OF_TILES else "actor_reqs"].append(row)
    for section in terrain.starting("terrain_"):
        for work, change in (("irrigation", "cultivate"), ("mining", "plant")):
            result, time = section.text(f"{work}_result"), section.number(f"{work}_time")
            del section.entries[f"{work}_result"]
            improves = result.lower() in ("yes", section.word("name"))
            changes = not improves and result.lower() not in ("no", "none", "")
            _put(section, **{f"{change}_result": result if changes else "no"})
            _put(section, **{f"{change}_time": time * changes, f"{work}_time": time * improves})
    roads = {road.word("extra"): road for road in terrain.starting("road_")}
    crossed = tuple(road.text("extra") for road in roads.values() if "preventsotherroads" in road.words("flags"))
    for extra in terrain.starting("extra_"):
        if road := roads.get(extra.word("rule_name", extra.word("name"))):
            if crossed and "requiresbridge" in road.words("flags"):
                _put(extra, bridged_over=crossed)
            kept = tuple(f for f in road.texts("flags") if f.lower() not in ("requiresbridge", "preventsotherroads"))
            _put(road, flags=kept, gui_type="Road" if road.word("compat_special", "") == "road" else "Other")


def _restate_units(units: SectionFile) -> None:
    for section in units.sections.values():
        if "veteran_raise_chance" in section:
            section.entries["veteran_base_raise_chance"] = section.entries.pop("veteran_raise_chance")
    for section in units.starting("unitclass_"):
        _put(section, flags=(*section.texts("flags"), "NonNatBombardTgt"))
    for section in units.starting("unit_"):
        _put(section, tp_defense="Alight")
        _move_to_requirement(section, "impr_req", "Building", "City")
        _move_to_requirement(section, "gov_req", "Gov", "Player")


def _to_3_2(files: Files) -> None:
    game, effects = files["game"], files["effects"]
    actions = files["actions"] = SectionFile(Path("actions.ruleset"))
    for heading in [h for h in game.sections if h in ("actions", "auto_attack") or h.startswith("actionenabler_")]:
        actions.sections[heading] = game.sections.pop(heading)
    for enabler in actions.starting("actionenabler_"):
        if enabler.word("action") == "transport alight":
            _put(enabler, action="Transport Deboard")
        elif enabler.word("action") == "build road":
            _require(enabler, "target_reqs", ["TerrainAlter:CanRoad"])
    for effect in effects.starting("effect_"):
        if effect.word("type") == "growth_food":
            _put(
                _fresh(effects, "effect"), type="Shrink_Food", value=effect.number("value", 1)
            ).requirements = deepcopy(effect.requirements)
        elif effect.word("type") == "output_penalty_tile":
            _require(effect, "reqs", ["!CityStatus:Celebration"], "City")
    _require(_put(_fresh(effects, "effect"), type="Unit_No_Lose_Pop", value=100), "reqs", ["!MinSize:2"], "City")
    for unit in files["units"].starting("unit_"):
        if unit.word("tech_req", "") == "never":
            _put(unit, tech_req="None", flags=(*unit.texts("flags"), "NoBuild"))
        _move_to_requirement(unit, "tech_req", "Tech", "Player")
    for building in files["buildings"].starting("building_"):
        if "gold" in building.words("flags"):
            _put(building, genus="Convert")
    for row in (row for section in _sections(files) for row in _rows(section)):
        if row.word("type") in OF_TILES and row.word("range") == "local":
            _put(row, range="Tile")


# Editing sections


def _sections(files: Files) -> list[Section]:
    return [section for file in files.values() for section in file.sections.values()]


def _rows(section: Section) -> list[Section]:
    return [row for rows in section.requirements.values() for row in rows]


def _section(file: SectionFile, heading: str) -> Section:
    return file.sections.setdefault(heading, Section(f"[{heading}]", Place(file.path, 1)))


def _fresh(file: SectionFile, prefix: str) -> Section:
    """Add an empty section, whose heading no other has."""
    number = len(file.sections)
    while f"{prefix}_built_in_{number}" in file.sections:
        number += 1
    return _section(file, f"{prefix}_built_in_{number}")


def _put(section: Section, /, **entries: Scalar | tuple[Scalar, ...]) -> Section:
    """Set some keys, or remove those that are given no values."""
    for key, value in entries.items():
        section.entries[key] = Entry(value if isinstance(value, tuple) else (value,), section.place)
        if value == ():
            del section.entries[key]
    return section


def _require(section: Section, table: str, reqs: Iterable[str], reach: str = "Local") -> None:
    rows = section.requirements.setdefault(table, [])
    for text in reqs:
        kind, name = text.lstrip("!").split(":", 1)
        if not any((row.word("type"), str(row.value("name")).lower()) == (kind.lower(), name.lower()) for row in rows):
            rows.append(_put(Section("", section.place), type=kind, name=name, range=reach, present=text[0] != "!"))


def _add_enabler(game: SectionFile, action: str, actor: Iterable[str], target: Iterable[str]) -> Section:
    enabler = _put(_fresh(game, "actionenabler"), action=action)
    _require(enabler, "actor_reqs", actor)
    _require(enabler, "target_reqs", target)
    return enabler


def _move_to_requirement(section: Section, key: str, kind: str, reach: str) -> None:
    if section.word(key, "none") not in ("none", ""):
        _require(section, "reqs", [f"{kind}:{section.text(key)}"], reach)
    section.entries.pop(key, None)
