"""What a ruleset says that the simulator leaves out.

Nothing here names a rule that is left out. It is whatever remains after taking away the keys that the loader asked
for, the words in `flags`, the types in `Effect`, the fields of `Setup` and the requirements that have a `question`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from freeciv_lite.ruleset.facts import TEXT
from freeciv_lite.ruleset.formats import EFFECT_OF_WORK
from freeciv_lite.ruleset.model import Place, Requirement, Ruleset
from freeciv_lite.ruleset.reading import file_names
from freeciv_lite.ruleset.vocabulary import RELATION_KINDS
from freeciv_lite.sim import flags
from freeciv_lite.sim.conditions import question
from freeciv_lite.sim.setup import OURS, Setup
from freeciv_lite.sim.state import ACTIONS, MAX_LEVELS, MAX_RADIUS_SQ, Effect
from reasoner.domain import Fact, Omission, Source

# These are left out too, and listed, but only present the game to people or advise the built-in AI.
_PRESENTATION = re.compile(
    r"""(.*\.)?(help(text|txt)|description(_file)?|summary|version|ruledit|options|format_version|quiet(_actions)?
    |graphic\w*|sound\w*|\w*_gfx\w*|gui_type|ui_name\w*|short_name|ruler_\w+|bonus_message|\w+_label|fragment_name\d+
    |popup_tech_help|pop_report_zeroes|category|hidden_by|compat_special|capabilities|alt_dir|ai_better|comment|lock
    |showflag|visiblebyothers|City_Image|Visible_Walls|Gain_Ai_Love|Wonder_Visible|plrcolormode|ec_\w+|traitdistribution
    |naturaldefense  # which no server acts on either
    |explorer|settlers|defendok|defendgood|ferryboat|hunter
    |\[(datafile|ruledit|wonder_visibility|about|tileset|soundset|musicset|playercolors|teams|extraui)\])""",
    re.VERBOSE | re.IGNORECASE,
)
_IN_PART = {"civil_war_chance": "it stirs barbarians, but no civil war"}
_FLAGS = {  # by category: the kind of requirement that asks about its flags, and those that are simulated
    "unit": ("unitflag", flags.UNIT_FLAGS.values()),
    "unit class": ("unitclassflag", (*flags.CLASS_FLAGS.values(), *flags.CLASS_LABELS)),
    "terrain": ("terrainflag", flags.TERRAIN_FLAGS.values()),
    "tech": ("techflag", flags.TECH_FLAGS.values()),
    "building": ("buildingflag", flags.BUILDING_FLAGS.values()),
    **dict.fromkeys(
        ("extra", "road", "base"), ("extraflag", (*flags.EXTRA_FLAGS.values(), *flags.RESTATED_EXTRA_FLAGS))
    ),
}


class _Found(NamedTuple):
    kind: str
    name: str
    place: Place | Source
    instead: str = ""
    matters: bool = True


def omissions(ruleset: Ruleset) -> tuple[Omission, ...]:
    """Return all that is left out, each with every place where it is written, and what changes the game first."""
    names, asked = file_names(ruleset.files), list(_simulated_requirements(ruleset))
    groups: dict[tuple[str, str], tuple[_Found, list[Source]]] = {}
    for part in (
        _requirements(ruleset, asked, of_treaties=False),
        _rules(ruleset),
        _requirements(ruleset, asked, of_treaties=True),
        _words(ruleset, asked),
        _keys(ruleset),
        _limits(ruleset),
    ):
        for found in part:
            place = found.place
            if isinstance(place, Place):
                place = Source("rule", "", names.get(place.file, place.file.name), place.line)
            groups.setdefault((found.kind, found.name.lower()), (found, []))[1].append(place)
    listed = (
        Omission(
            found.kind,
            found.name,
            tuple(dict.fromkeys(sources)),
            found.instead,
            found.matters and not _PRESENTATION.fullmatch(found.name),
        )
        for found, sources in groups.values()
    )
    return tuple(sorted(listed, key=lambda omission: not omission.matters))


def notes(ruleset: Ruleset) -> tuple[str, ...]:
    """Return the slips that were tolerated and the assumptions that were made."""
    found = [f"{slip.place.file.name}:{slip.place.line}: {slip.text}" for slip in ruleset.slips]
    slots = (effect for effect in ruleset.effects if effect.type == "city_build_slots")
    if sum(effect.value for effect in slots if not any(req.present for req in effect.reqs)) < 1:
        found.append(
            "effects.ruleset:1: no City_Build_Slots effect gives a new city a build slot, without which a server "
            "builds no unit; the simulator assumes one"
        )
    return tuple(found)


def _is_simulated(effect_type: str) -> bool:
    return effect_type.upper() in Effect.__members__


def _simulated_requirements(ruleset: Ruleset) -> Iterator[tuple[Requirement, bool]]:
    """Yield every requirement that the simulator is given, and whether the format implies it."""
    for effect in ruleset.effects:
        if _is_simulated(effect.type):
            yield from ((req, effect.implicit and req.place == effect.place) for req in effect.reqs)
    for enabler in ruleset.enablers:
        if enabler.action in flags.ABILITIES.values():
            yield from ((req, enabler.implicit) for req in enabler.actor_reqs + enabler.target_reqs)
    for things in (ruleset.units, ruleset.buildings, ruleset.extras, ruleset.governments, ruleset.specialists):
        yield from ((req, False) for thing in things for req in thing.reqs)
    yield from ((req, False) for building in ruleset.buildings for req in building.obsolete_by)
    yield from ((req, False) for tech in ruleset.techs for req in tech.research_reqs)


def _requirements(ruleset: Ruleset, asked: list[tuple[Requirement, bool]], of_treaties: bool) -> Iterator[_Found]:
    """Yield the requirements that cannot be evaluated. Those on treaties, which most rulesets have, come apart."""
    setup, answerable = Setup.of(ruleset, {}), {}
    for req, _ in asked:
        if (key := (req.kind, req.name, req.range)) not in answerable:
            answerable[key] = req.kind == "outputtype" or question(ruleset, setup, req) is not None
        if not answerable[key] and (req.kind in RELATION_KINDS) == of_treaties:
            yield _Found("requirement", req.text, req.place, "it counts as absent", req.kind != "ai")


def _rules(ruleset: Ruleset) -> Iterator[_Found]:
    """Yield the effects, actions, policies and settings that are left out."""
    for effect in ruleset.effects:
        actions = [req.name for req in effect.reqs if req.kind == "action" and req.present and req.name not in ACTIONS]
        if not _is_simulated(effect.type):
            yield _Found("effect", effect.type.title(), effect.place)
        elif effect.type in _IN_PART:
            yield _Found("effect", effect.type.title(), effect.place, _IN_PART[effect.type])
        elif actions:
            yield _Found("action", actions[0].title(), effect.place)
    for enabler in ruleset.enablers:
        if enabler.action not in (*flags.ABILITIES.values(), *EFFECT_OF_WORK):
            moves = enabler.action.startswith(("unit move", "transport"))
            instead = "units move, board and land wherever the terrain lets them" if moves else ""
            yield _Found("action", enabler.variant.title(), enabler.place, instead)
    for policy in ruleset.multipliers:
        yield _Found("policy", policy.name, policy.place, "it stays at its default")
    for name, value in ruleset.settings.items():
        if name == "victories" and set(re.findall(r"\w+", str(value).upper())) - {"SPACERACE"}:
            yield _Found("setting", name, ruleset.setting_places[name], "of these only SPACERACE is simulated")
        elif name in OURS or not Setup.takes(name, value):
            instead = "it is chosen with --set" if name in OURS else ""
            yield _Found("setting", name, ruleset.setting_places[name], instead)


def _words(ruleset: Ruleset, asked: list[tuple[Requirement, bool]]) -> Iterator[_Found]:
    """Yield the flags, roles and causes that are left out. A flag of the ruleset's own is only a label to ask about."""
    own = {str(fact.value).lower() for fact in ruleset.facts if re.fullmatch(r"\w*flags\d+\.name", fact.predicate)}
    labels = {
        (re.sub("roadflag|baseflag", "extraflag", req.kind), req.name)
        for req, implicit in asked
        if implicit or req.name in own
    }
    labels |= {("unitflag", bonus.flag) for unit in ruleset.units for bonus in unit.bonuses if bonus.flag in own}
    known = {
        ("unit", "roles"): (*flags.START_ROLES.values(), *flags.ROLES.values()),
        ("extra", "causes"): (*flags.WORK_CAUSES, *flags.CAUSES.values(), "resource"),
    }
    for fact in ruleset.facts:
        if fact.predicate not in ("flags", "roles", "causes") or not (word := str(fact.value).strip().lower()):
            continue
        if fact.predicate == "flags" and fact.category in _FLAGS:
            kind, simulated = _FLAGS[fact.category]
            if word not in simulated and (kind, word) not in labels:
                yield _Found(f"{fact.category} flag", str(fact.value), fact.source, matters=word not in own)
        elif word not in known.get((fact.category, fact.predicate), (word,)):
            yield _Found(f"{fact.category} {fact.predicate[:-1]}", str(fact.value), fact.source)


def _keys(ruleset: Ruleset) -> Iterator[_Found]:
    """Yield the sections and keys that the loader passed over, and the files that it keeps only as text."""
    for section, key, place in ruleset.unread:
        if key:
            yield _Found(f"{section} key", key, place, matters=not _PRESENTATION.fullmatch(section))
        else:
            yield _Found("section", section, place)
    for fact in ruleset.facts:
        if fact.category == TEXT and fact.subject.endswith(".lua"):
            if line := _first_code(fact):
                yield _Found("script", fact.subject, Source("rule", "", fact.source.file, line), "it is not run")
        elif fact.category == TEXT:
            gifts = re.search(r'^[ \t]*init_\w+\s*=\s*"[^"]', str(fact.value), re.MULTILINE)
            yield _Found("file", fact.subject, fact.source, "players are of no nation", matters=bool(gifts))


def _first_code(script: Fact) -> int:
    """Return the first line of a Lua script that is not a comment, or 0."""
    code = re.search(r"^[ \t]*(?!--)\S", text := str(script.value), re.MULTILINE)
    return text.count("\n", 0, code.start()) + 1 if code else 0


def _limits(ruleset: Ruleset) -> Iterator[_Found]:
    """Yield the values that pass what the simulator's tables hold."""
    for unit in ruleset.units:
        if unit.vision_radius_sq > MAX_RADIUS_SQ:
            yield _Found("unit key", "vision_radius_sq", unit.place_of("vision_radius_sq"), f"at most {MAX_RADIUS_SQ}")
        if len(unit.veteran_levels) > MAX_LEVELS:
            yield _Found("unit key", "veteran_names", unit.place_of("veteran_names"), f"at most {MAX_LEVELS}")
