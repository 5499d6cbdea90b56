"""Restating rules that were read in the 2.6, 3.1 or 3.2 format in the terms of 3.0."""

from dataclasses import replace

from freeciv_lite.ruleset.model import (
    NOTHING,
    ActionEnabler,
    Effect,
    Extra,
    Place,
    Requirement,
    Requirements,
    Ruleset,
)

# What 2.6 allows and gives without saying so. A requirement is its kind and name; "!" negates it.
_OWN = "!diplrel:is foreign"
_FIGHTS = ("!unitflag:nonmil", "minmovefrags:1", "diplrel:war")
_FOUNDS = ("unitflag:cities", "unitstate:onlivabletile", "minmovefrags:1")
ENABLERS_OF_2_6 = (
    ("found city", _FOUNDS, ("!terrainflag:nocities", "!citytile:claimed")),
    ("found city", (*_FOUNDS, _OWN), ("!terrainflag:nocities", "citytile:claimed")),
    ("join city", ("unitflag:addtocity", "minmovefrags:1", _OWN), ()),
    ("attack", (*_FIGHTS, "unitstate:onnativetile"), ()),
    ("attack", (*_FIGHTS, "unitflag:marines"), ()),
    ("conquer city", (*_FIGHTS, "unitclassflag:canoccupycity", "unitstate:onlivabletile"), ("maxunitsontile:0",)),
    ("home city", ("unitstate:hashomecity", "!unitflag:nohome", _OWN), ()),
    ("upgrade unit", (_OWN,), ()),
    ("disband unit", ("!unitflag:undisbandable",), ()),
)
EFFECTS_OF_2_6 = (
    ("building_buy_cost_pct", 100, ("buildinggenus:greatwonder",)),
    ("conquest_tech_pct", 100, ()),
    ("trade_revenue_bonus", 1585, ()),  # threefold, as 1000 x log2
)

# From 3.1 on, actions allow the work that effects allowed before.
EFFECT_OF_ACTION = {
    "build irrigation": "irrig_possible",
    "build mine": "mining_possible",
    "cultivate": "irrig_tf_possible",
    "plant": "mining_tf_possible",
    "transform terrain": "transform_possible",
}
RENAMED_ACTIONS = {"disband unit recover": "recycle unit", "suicide attack": "attack", "conquer city 2": "conquer city"}


def in_terms_of_3_0(ruleset: Ruleset) -> Ruleset:
    """Return the ruleset as format 3.0 would state it."""
    if ruleset.format == "3.0":
        return ruleset
    ruleset = replace(ruleset, extras=tuple(map(_with_flags_pooled, ruleset.extras)))
    return _from_2_6(ruleset) if ruleset.format == "2.6" else _from_3_1(ruleset)


def _with_flags_pooled(extra: Extra) -> Extra:
    """Give an extra and its base each other's flags, since the formats move flags between the two."""
    if extra.base is None:
        return extra
    flags = extra.flags | extra.base.flags
    return replace(extra, flags=flags, base=replace(extra.base, flags=flags))


def _from_2_6(ruleset: Ruleset) -> Ruleset:
    place = Place(ruleset.files[0], 1)
    scaled = (replace(e, value=e.value * 100) if e.type == "output_waste_by_distance" else e for e in ruleset.effects)
    implied = (
        Effect(f"implicit_{kind}", kind, value, _implicit(reqs, place), NOTHING, place, implicit=True)
        for kind, value, reqs in EFFECTS_OF_2_6
    )
    enablers = (
        ActionEnabler(action, _implicit(actor, place), _implicit(target, place), place)
        for action, actor, target in ENABLERS_OF_2_6
    )
    return replace(ruleset, effects=(*scaled, *implied), enablers=(*ruleset.enablers, *enablers))


def _implicit(texts: tuple[str, ...], place: Place) -> Requirements:
    parts = ((text[0] != "!", text.lstrip("!").split(":")) for text in texts)
    return tuple(
        Requirement(kind, name, int(name) if name.isdigit() else NOTHING, "local", present, False, place)
        for present, (kind, name) in parts
    )


def _from_3_1(ruleset: Ruleset) -> Ruleset:
    implied = (
        Effect(
            e.action, EFFECT_OF_ACTION[e.action], 1, _of_the_land(e.actor_reqs + e.target_reqs), NOTHING, e.place, True
        )
        for e in ruleset.enablers
        if e.action in EFFECT_OF_ACTION
    )
    enablers = (replace(e, action=RENAMED_ACTIONS.get(e.action, e.action)) for e in ruleset.enablers)
    effects = (
        replace(e, reqs=tuple(r for r in e.reqs if r.name != "celebration")) if e.type == "output_penalty_tile" else e
        for e in ruleset.effects  # 3.0 lifts this penalty from a celebrating city by itself
    )
    return replace(ruleset, effects=(*effects, *implied), enablers=tuple(enablers))


def _of_the_land(reqs: Requirements) -> Requirements:
    """Leave out what 3.0 asks of all work anyway."""
    return tuple(req for req in reqs if (req.kind, req.name) != ("unitflag", "settlers") and req.kind != "terrainalter")
