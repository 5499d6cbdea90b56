"""Making sure that a server of the user's plays by the same rules as the player, value for value."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from freeciv_lite.real.connection import ServerError
from freeciv_lite.real.packets import BUILDING_KIND, GOVERNMENT_KIND, TECH_KIND, TERRAIN_KIND, UNIT_KIND, Packet
from freeciv_lite.real.versions import Version
from freeciv_lite.real.wire import Values
from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.model import Named, Requirements, Ruleset
from freeciv_lite.ruleset.writing import write_ruleset
from kb.errors import InputError

RULE_PACKETS = (
    *(Packet.UNIT_RULE, Packet.TECH_RULE, Packet.BUILDING_RULE),
    *(Packet.TERRAIN_RULE, Packet.EFFECT_RULE, Packet.RESOURCE_RULE),
)
KINDS = {
    "tech": TECH_KIND,
    "gov": GOVERNMENT_KIND,
    "building": BUILDING_KIND,
    "terrain": TERRAIN_KIND,
    "unittype": UNIT_KIND,
}

# The numbers that have one name in the packets and in the ruleset.
PARAMETERS = (
    *("add_to_size_limit", "base_tech_cost", "celebrate_size_limit", "food_cost", "granary_food_inc", "happy_cost"),
    *("illness_on", "init_city_radius_sq", "tired_attack"),
)
OF_UNITS = (
    *("unit_class", "build_cost", "pop_cost", "attack", "defense", "vision_radius_sq", "transport_cap", "hitpoints"),
    *("firepower", "fuel"),
)
OF_BUILDINGS = ("build_cost", "upkeep")
OF_TERRAINS = (
    *("movement_cost", "defense_bonus", "base_time", "road_time", "irrigation_food_incr", "mining_shield_incr"),
)

REMEDY = "give the folder of the server's own ruleset as the game"

Pair = tuple[str, object, object]  # what is compared, the server's value, and ours
Needs = frozenset[tuple[int, int, bool]]  # each a kind, a number as the server has it, and whether it must be present
Rules = Mapping[Packet, Sequence[Values]]


def check_rules(ruleset: Ruleset, version: Version, latest: Mapping[Packet, Values], rules: Rules) -> None:
    """Refuse a game that is played by other rules than ours, naming the first difference."""
    title = latest[Packet.RULESET]["title"]
    if title != ruleset.title:
        raise ServerError(f'the server plays by "{title}", which is not the ruleset {ruleset.name}; {REMEDY}')
    for subject, theirs, ours in _pairs(_in_format_of(ruleset, version), latest, rules):
        if theirs != ours:
            how = "differ" if isinstance(ours, frozenset) else f"is {theirs} there and {ours} here"
            raise ServerError(f'the server\'s "{title}" is not the ruleset {ruleset.name}: {subject} {how}; {REMEDY}')


def _in_format_of(ruleset: Ruleset, version: Version) -> Ruleset:
    """Return a ruleset as a server of some version would have been given it."""
    if ruleset.format == version.name:
        return ruleset
    with tempfile.TemporaryDirectory() as scratch:
        try:
            write_ruleset(ruleset, folder := Path(scratch, ruleset.name), version.name)
        except InputError as error:
            raise ServerError(
                f"the server is Freeciv {version.name}, but this {ruleset.name} is for {ruleset.format}; {REMEDY}, "
                f"or name a {version.name} server in FREECIV_SERVER"
            ) from error
        return load_ruleset(folder)


def _pairs(ruleset: Ruleset, latest: Mapping[Packet, Values], rules: Rules) -> Iterator[Pair]:
    counts, game, parameters = latest[Packet.RULESET], latest[Packet.GAME], ruleset.parameters
    for kind in ("units", "buildings", "extras", "governments", "terrains", "specialists", "techs"):
        yield f"the number of {kind}", counts[kind] - (kind == "techs"), len(getattr(ruleset, kind))
    for name in PARAMETERS:
        yield name, game[name], getattr(parameters, name)
    yield "granary_food_ini", game["granary_food_ini"][: game["granary_sizes"]], parameters.granary_food_ini
    yield "min_city_center", game["min_city_center"][:3], tuple(parameters.min_city_center)
    yield from _units(ruleset, rules.get(Packet.UNIT_RULE, ()))
    for packet in rules.get(Packet.BUILDING_RULE, ()):
        building = ruleset.buildings[packet["id"]]
        yield from _numbers(building, packet, OF_BUILDINGS)
        yield f"the requirements of {building.name}", _theirs(packet["reqs"]), _ours(building.reqs)
        yield f"the ends of {building.name}", _theirs(packet["obsolete_by"]), _ours(building.obsolete_by)
    for packet in rules.get(Packet.TERRAIN_RULE, ()):
        terrain = ruleset.terrains[packet["id"]]
        yield from _numbers(terrain, packet, OF_TERRAINS)
        yield f"the output of {terrain.name}", packet["output"][:3], tuple(terrain.output)
        yield f"the road output of {terrain.name}", packet["road_incr_pct"][:3], tuple(terrain.road_incr_pct)
    for packet in rules.get(Packet.RESOURCE_RULE, ()):
        extra = ruleset.extras[packet["id"]]
        yield f"the output of {extra.name}", packet["output"][:3], tuple(extra.resource or ())
    for packet in rules.get(Packet.TECH_RULE, ()):
        if packet["id"] and not packet["removed"] and (tech := ruleset.techs[packet["id"] - 1]).researchable:
            needed = {number - 1 for kind, number, _ in _theirs(packet["reqs"]) if kind == TECH_KIND}
            yield f"the prerequisites of {tech.name}", frozenset(needed - tech.ancestors), frozenset()
            yield (
                f"the prerequisites of {tech.name}",
                frozenset(set(tech.reqs) - needed - {packet["root"] - 1}),
                frozenset(),
            )
    yield from _effects(ruleset, rules.get(Packet.EFFECT_RULE, ()))


def _units(ruleset: Ruleset, packets: Iterable[Values]) -> Iterator[Pair]:
    for packet in packets:
        unit = ruleset.units[packet["id"]]
        yield from _numbers(unit, packet, OF_UNITS)
        yield f"the move_rate of {unit.name}", packet["move_rate"] // ruleset.parameters.move_fragments, unit.move_rate
        food, shield, _, gold, *_ = packet["upkeep"]
        yield f"the upkeep of {unit.name}", (food, shield, gold, packet["happy_cost"]), tuple(unit.upkeep)
        if unit.buildable:
            techs = {number for kind, number, _ in _theirs(packet.get("reqs", ())) if kind == TECH_KIND}
            ours = {number for kind, number, _ in _ours(unit.reqs) if kind == TECH_KIND}
            yield f"the techs for {unit.name}", frozenset(techs | {packet.get("tech", 0)}) - {0}, frozenset(ours)


def _effects(ruleset: Ruleset, packets: Sequence[Values]) -> Iterator[Pair]:
    """Match the effects by their values and the things that they require, since their types' numbers vary."""
    theirs = Counter((packet["value"], _theirs(packet["reqs"])) for packet in packets)
    written = [effect for effect in ruleset.effects if not effect.implicit]
    for effect in written:
        theirs[effect.value, _ours(effect.reqs)] -= 1
    for effect in written:
        if theirs[effect.value, _ours(effect.reqs)] < 0:
            yield f"the value or the requirements of [{effect.name}]", frozenset({effect.name}), frozenset()
    yield "the number of effects", len(packets), len(written)


def _numbers(thing: Named, packet: Values, names: Iterable[str]) -> Iterator[Pair]:
    yield f"the name of {thing.name}", packet["name"], thing.name
    for name in names:
        yield f"the {name} of {thing.name}", packet[name], getattr(thing, name)


def _theirs(reqs: Iterable[tuple[int, int, int, bool, bool, bool]]) -> Needs:
    return frozenset(
        (kind, number, present)
        for kind, number, _, _, present, _ in reqs
        if kind in KINDS.values() and (kind, number) != (TECH_KIND, 0)
    )


def _ours(reqs: Requirements) -> Needs:
    """Return the requirements that name a thing; the server's numbers for the other kinds change with its version."""
    return frozenset(
        (KINDS[r.kind], r.value + (r.kind == "tech"), r.present) for r in reqs if r.kind in KINDS and r.value >= 0
    )
