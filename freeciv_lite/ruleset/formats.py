"""The formats of rulesets, and the rules that each builds in.

Every release of Freeciv has moved some rule from its code into the rulesets. Here those rules are written out as
implicit effects and enablers for the formats that lack them, so that the simulator has one way of doing each thing.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from freeciv_lite.ruleset.model import NOTHING, ActionEnabler, Effect, Place, Requirement, Requirements, Ruleset, Slip
from freeciv_lite.ruleset.sections import Section

FREECIV21 = "Freeciv21"
OLD = ("2.6", "3.0")
FORMATS = (*OLD, "3.1", "3.2", FREECIV21)
ALL_MOVES = 65_535

# Work that an enabler allows is simulated as an effect that makes it possible, as format 3.0 has for the first three.
EFFECT_OF_WORK = {
    "build irrigation": "irrig_possible",
    "build mine": "mining_possible",
    "cultivate": "irrig_tf_possible",
    "build road": "road_possible",
    "build base": "base_possible",
}

# A requirement is written as its kind and name; "!" negates it.
_OWN = "!diplrel:is foreign"
_FIGHTS = ("!unitflag:nonmil", "minmovefrags:1", "diplrel:war")
_FOUNDS = ("unitflag:cities", "unitstate:onlivabletile", "minmovefrags:1")
_OCCUPIES = (*_FIGHTS, "unitclassflag:canoccupycity")
_DIGS_IN = ("unitclassflag:canfortify", "!unitflag:cant_fortify")
_LANDS_FIGHTING = ("unitflag:marines", "unitclassflag:attfromnonnative")
_ENABLERS_OF_2_6 = (
    ("found city", _FOUNDS, ("!terrainflag:nocities", "!citytile:claimed")),
    ("found city", (*_FOUNDS, _OWN), ("!terrainflag:nocities", "citytile:claimed")),
    ("join city", ("unitflag:addtocity", "minmovefrags:1", _OWN), ()),
    *(("attack", (*_FIGHTS, how), ()) for how in ("unitstate:onnativetile", *_LANDS_FIGHTING)),
    *(
        ("conquer city", (*_OCCUPIES, how), ("maxunitsontile:0",))
        for how in ("unitstate:onlivabletile", *_LANDS_FIGHTING)
    ),
    ("capture units", ("unitflag:capturer", *_FIGHTS[1:]), ("unitflag:capturable", "!citytile:center")),
    ("bombard", ("unitflag:bombarder", "!unitstate:transported", *_FIGHTS[1:]), ("!terrainclass:oceanic",)),
    ("recycle unit", ("!unitflag:undisbandable", _OWN), ()),
    ("disband unit", ("!unitflag:undisbandable",), ()),
    ("upgrade unit", (_OWN,), ()),
)
_ENABLERS_OF_3_0 = (
    ("fortify", (*_DIGS_IN, "!terrainflag:nofortify"), ()),
    ("fortify", (*_DIGS_IN, "citytile:center"), ()),
)
_EFFECTS_OF_2_6 = (
    ("building_buy_cost_pct", 100, "buildinggenus:greatwonder"),
    ("conquest_tech_pct", 100),
    ("trade_revenue_bonus", 1585),  # threefold, as 1000 x log2
)
_EFFECTS_OF_3_0 = (
    ("fortify_defense_bonus", 50, "activity:fortified"),
    ("fortify_defense_bonus", 50, "citytile:center", "!activity:fortified", *_DIGS_IN),
    ("unit_shield_value_pct", -50, "action:recycle unit"),
    ("unit_shield_value_pct", -50, "action:upgrade unit"),
    ("action_success_actor_move_cost", ALL_MOVES, "action:bombard"),
    ("road_possible", 1, "unitflag:settlers"),
    ("base_possible", 1, "unitflag:settlers"),
)


def format_of(datafile: Section) -> str:
    """Return the format that a file's options name."""
    options = datafile.word("options")
    if version := re.search(r"\+freeciv-(?:ruleset-)?(\d+\.\d+)", options):
        if version[1] in FORMATS:
            return version[1]
        cause = f"this is Freeciv's {version[1]} format"
    elif "+freeciv-ruleset-devel-2017.jan.02" in options:  # Freeciv21 kept the name from between 3.0 and 3.1
        return FREECIV21 if datafile.number("format_version", 20) >= 20 else "3.0"
    else:
        cause = f'"{datafile.text("options"):.80}" names no known format'
    raise datafile.error("options", f"{cause}; Freeciv's from 2.6 to 3.2 and Freeciv21's can be read")


def with_implicit_rules(ruleset: Ruleset, place: Place, capabilities: str) -> Ruleset:
    """Return the ruleset with all that its format builds in, cited at the place that names the format."""
    effects, enablers, slips = list(ruleset.effects), list(ruleset.enablers), list(ruleset.slips)
    implied = [_effect(place, *each) for each in _implicit_effects(ruleset, capabilities)]
    enablers += [
        ActionEnabler(action, action, _requirements(actor, place), _requirements(target, place), place, implicit=True)
        for action, actor, target in _implicit_enablers(ruleset)
    ]
    has_roads = any(extra.road and extra.buildable for extra in ruleset.extras)
    if has_roads and ruleset.format not in OLD and all(e.action != "build road" for e in enablers):
        implied.append(_effect(place, "road_possible", 1, "unitflag:settlers"))
        slips.append(Slip(place, 'no enabler allows "Build Road"; the simulator assumes that workers may'))
    if ruleset.format == "2.6":
        effects = [replace(e, value=e.value * 100) if e.type == "output_waste_by_distance" else e for e in effects]
    if ruleset.format != "3.2":
        implied += [replace(e, type="shrink_food", implicit=True) for e in effects if e.type == "growth_food"]
    work = (
        Effect(e.action, EFFECT_OF_WORK[e.action], 1, e.actor_reqs + e.target_reqs, NOTHING, e.place, implicit=True)
        for e in enablers
        if e.action in EFFECT_OF_WORK
    )
    return replace(ruleset, effects=(*implied, *effects, *work), enablers=tuple(enablers), slips=tuple(slips))


def _implicit_enablers(ruleset: Ruleset) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    """Yield each action that the format allows by itself, with what it requires of the actor and of the target."""
    if ruleset.format == "2.6":
        yield from _ENABLERS_OF_2_6
    if ruleset.format in OLD:
        yield from _ENABLERS_OF_3_0
    for each in ruleset.unit_classes if ruleset.format in (*OLD, FREECIV21) else ():
        if action := {"normal": "enter hut", "frighten": "frighten hut"}.get(each.hut_behavior):
            yield action, (f"unitclass:{each.id}",), ()


def _implicit_effects(ruleset: Ruleset, capabilities: str) -> Iterator[tuple]:
    """Yield the type, the value and the requirements of each effect that the format builds in."""
    if ruleset.format == "2.6":
        yield from _EFFECTS_OF_2_6
    if ruleset.format in OLD:
        yield from _EFFECTS_OF_3_0
        yield "action_success_actor_move_cost", ruleset.parameters.move_fragments, "action:capture units"
    if ruleset.format in (*OLD, FREECIV21):
        yield "action_success_actor_move_cost", ruleset.parameters.move_fragments, "action:attack"
        yield "action_success_actor_move_cost", ALL_MOVES, "action:attack", "unitflag:oneattack"
    if ruleset.format != FREECIV21 or "unit_reachable" not in capabilities:
        yield "unit_reachable", 1, "citytile:center"
        yield "unit_reachable", 1, "unitstate:innativeextra"
    if ruleset.format == FREECIV21 and "hp_regen_min" not in capabilities:
        hardy = [f"!unitclass:{each.id}" for each in ruleset.unit_classes if each.hp_loss_pct]
        yield "hp_regen_min", 33, "citytile:center"
        for reqs in (hardy, ["activity:fortified"]):
            yield "hp_regen", 10, *reqs
            yield "hp_regen_min", 10, "citytile:center", *reqs


def _effect(place: Place, kind: str, value: int, *reqs: str) -> Effect:
    return Effect(f"implicit_{kind}", kind, value, _requirements(reqs, place), NOTHING, place, implicit=True)


def _requirements(texts: tuple[str, ...], place: Place) -> Requirements:
    parts = ((text[0] != "!", text.lstrip("!").split(":")) for text in texts)
    return tuple(
        Requirement(kind, name, int(name) if name.isdigit() else NOTHING, "local", present, False, place)
        for present, (kind, name) in parts
    )
