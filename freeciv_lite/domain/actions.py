"""Freeciv's primitive actions, with the preconditions and costs that the ruleset gives them."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import permutations
from typing import NamedTuple

from freeciv_lite.domain.prerequisites import allowed, cultivable, ships, tech_needs
from freeciv_lite.domain.requirements import preconditions, units_meeting
from freeciv_lite.domain.terms import (
    CITY,
    CULTIVATE,
    LAUNCH,
    PLAYER,
    RATES,
    SAIL,
    SHIP_LAUNCHED,
    SHIP_PARTS,
    TILE,
    UNIT,
    UPGRADE,
    City,
    Flag,
    Player,
    Unit,
    Vocabulary,
    rule,
)
from freeciv_lite.ruleset.model import NOTHING, Ruleset, UnitType
from reasoner.domain import ActionType, Condition, Source, Term

RATE_STEP = 10
SMALLEST_SHIP = (8, 2, 3)  # the structurals, components and modules of the smallest that can arrive
FAVOURS = ("food", "shields", "trade", "balance", "celebration")
FAVOURED = ((City.FOOD,), (City.SHIELDS,), (City.TRADE,), (City.FOOD, City.SHIELDS), (City.HAPPY,))
CELEBRATION = FAVOURS.index("celebration")


class Verb(IntEnum):
    RESEARCH = 0
    ADOPT = 1
    SHIFT = 2  # its id is 3 * from + to, where 0 is tax, 1 luxury and 2 science
    DECLARE_WAR = 3
    MAKE_PEACE = 4
    BUILD_UNIT = 5
    BUILD = 6
    BUY = 7
    WORK = 8
    REST = 9
    EMPLOY = 10
    GO_TO = 11
    EXPLORE = 12
    FOUND_CITY = 13
    MAKE = 14  # its id is an extra's, or `Ruleset.cultivating`
    JOIN_CITY = 15
    TRADE = 16
    HELP_BUILD = 17
    ATTACK = 18
    CONQUER = 19
    FORTIFY = 20
    DISBAND = 21
    FAVOUR = 22  # its id is a position in FAVOURS
    LAUNCH = 23
    SAIL = 24
    UPGRADE = 25


class Order(NamedTuple):
    """An action type as an engine sees it."""

    verb: Verb
    id: int = NOTHING  # of the tech, government, unit type, building, specialist or extra


Entry = tuple[Order, ActionType]


def orders_of(ruleset: Ruleset) -> list[Order]:
    """Return the order for each of `Domain.actions`."""
    return [order for order, _ in actions(Vocabulary(ruleset))]


def actions(words: Vocabulary) -> list[Entry]:
    """Return every action type that something can do, with its order.

    Stored episodes name an action by its place in this list, so a new one goes at the end.
    """
    entries = (
        *_player_actions(words),
        *_production(words),
        *_citizen_actions(words),
        *_unit_actions(words),
        *_launch(words),
        _favour(CELEBRATION),
        *_of_ships_and_upgrades(words),
        _cultivation(words),
    )
    return [(order, kind) for order, kind in entries if all(need.terms for need in kind.preconditions)]


def _holds(*terms: Term) -> tuple[Condition, ...]:
    return tuple(Condition((term,)) for term in terms)


def _lacks(*terms: Term | None) -> tuple[Condition, ...]:
    return tuple(Condition((term,), negated=True) for term in terms if term)


def _player_actions(words: Vocabulary) -> Iterator[Entry]:
    ruleset = words.ruleset
    factor = sum(effect.value for effect in ruleset.effects if effect.type == "tech_cost_factor" and not effect.reqs)
    lines, names = tech_needs(ruleset), [tech.name.lower() for tech in ruleset.techs]
    for tech in ruleset.techs:
        if tech.researchable:
            known = tuple(
                Condition((words.knows[each],), source=lines.get((tech.name, names[each]))) for each in tech.reqs
            )
            needs = known + preconditions(words, tech.research_reqs) + _lacks(words.knows[tech.id])
            cost = (Player.BULBS, float(max(1, int(tech.cost * (factor or 1)))))
            yield Order(Verb.RESEARCH, tech.id), ActionType(Term(PLAYER, "research", tech.name), needs, costs=(cost,))
    for government in ruleset.governments:
        if government.id != ruleset.parameters.government_during_revolution:
            needs = preconditions(words, government.reqs) + _lacks(words.governed[government.id])
            yield Order(Verb.ADOPT, government.id), ActionType(Term(PLAYER, "adopt", government.name), needs)
    names = [rate.predicate.removesuffix(" rate") for rate in RATES]
    for giver, taker in permutations(range(len(RATES)), 2):
        shift = Term(PLAYER, "shift", f"{names[giver]} to {names[taker]}")
        yield Order(Verb.SHIFT, len(RATES) * giver + taker), ActionType(shift)
    yield Order(Verb.DECLARE_WAR), ActionType(Term(PLAYER, "declare war"), _holds(Flag.AT_PEACE))
    yield Order(Verb.MAKE_PEACE), ActionType(Term(PLAYER, "make peace"), _holds(Flag.AT_WAR))


def _production(words: Vocabulary) -> Iterator[Entry]:
    for unit in words.ruleset.units:
        if unit.buildable:
            costs = ((City.SHIELD_STOCK, float(unit.build_cost)), (City.SIZE, float(unit.pop_cost)))
            term = Term(CITY, "build", words.unit_is[unit.id].argument)
            needs = preconditions(words, unit.reqs) + tuple(_not_superseded(words, unit))
            kind = ActionType(term, needs, costs=tuple(cost for cost in costs if cost[1]))
            yield Order(Verb.BUILD_UNIT, unit.id), kind
    for building in words.ruleset.buildings:
        unique = words.has_wonder.get(building.id)
        needs = preconditions(words, building.reqs) + _lacks(words.has.get(building.id), unique)
        if building.id in words.ship_part:
            opening = next((each.reqs for each in words.ruleset.effects if each.type == "enable_space"), ())
            needs += preconditions(words, opening) + _lacks(SHIP_LAUNCHED)
        price = () if "gold" in building.flags else ((City.SHIELD_STOCK, float(building.build_cost)),)
        yield Order(Verb.BUILD, building.id), ActionType(Term(CITY, "build", building.name), needs, costs=price)
    yield Order(Verb.BUY), ActionType(Term(CITY, "buy"), _holds(Player.TREASURY))


def _launch(words: Vocabulary) -> Iterator[Entry]:
    if words.ship_part:
        parts = tuple(Condition((part,), float(least)) for part, least in zip(SHIP_PARTS, SMALLEST_SHIP, strict=True))
        yield Order(Verb.LAUNCH), ActionType(LAUNCH, parts + _lacks(SHIP_LAUNCHED))


def _not_superseded(words: Vocabulary, unit: UnitType) -> Iterator[Condition]:
    """Yield the lack of each tech that is all that one of a unit's successors needs."""
    units, seen = words.ruleset.units, {NOTHING, unit.id}
    while unit.obsolete_by not in seen:
        source = rule(unit.place_of("obsolete_by"), f"obsolete_by {units[unit.obsolete_by].name}")
        unit = units[unit.obsolete_by]
        seen.add(unit.id)
        if unit.buildable and [(need.kind, need.present) for need in unit.reqs] == [("tech", True)]:
            yield Condition((words.knows[unit.reqs[0].value],), negated=True, source=source)


def _favour(choice: int) -> Entry:
    return Order(Verb.FAVOUR, choice), ActionType(Term(CITY, "favour", FAVOURS[choice]))


def _of_ships_and_upgrades(words: Vocabulary) -> Iterator[Entry]:
    ruleset = words.ruleset
    yield Order(Verb.SAIL), ActionType(SAIL, (Condition(tuple(words.unit_is[unit.id] for unit in ships(ruleset))),))
    able, source = allowed(ruleset, "upgrade")
    outdated = Condition(
        tuple(words.unit_is[unit.id] for unit in able if unit.obsolete_by != NOTHING), source=source, passive=True
    )
    yield Order(Verb.UPGRADE), ActionType(UPGRADE, (outdated, *_holds(Player.TREASURY)))


def _cultivation(words: Vocabulary) -> Entry:
    ruleset = words.ruleset
    workers = Condition(tuple(words.unit_is[unit.id] for unit in ruleset.units if "settlers" in unit.flags))
    land = Condition(tuple(words.terrain[terrain.id] for terrain in cultivable(ruleset)), passive=True)
    return Order(Verb.MAKE, ruleset.cultivating), ActionType(CULTIVATE, (workers, land, *_holds(Flag.REACHED)), TILE)


def _citizen_actions(words: Vocabulary) -> Iterator[Entry]:
    yield from map(_favour, range(CELEBRATION))
    yield Order(Verb.WORK), ActionType(Term(CITY, "work"), _lacks(Flag.WORKED), TILE)
    yield Order(Verb.REST), ActionType(Term(CITY, "rest"), _lacks(Flag.CENTRE), TILE)
    for specialist in words.ruleset.specialists:
        needs = preconditions(words, specialist.reqs)
        yield Order(Verb.EMPLOY, specialist.id), ActionType(Term(CITY, "employ", specialist.name), needs)


def _unit_actions(words: Vocabulary) -> Iterator[Entry]:
    ruleset = words.ruleset

    def done_by(units: Iterable[UnitType], source: Source | None) -> tuple[Condition, ...]:
        return (Condition(tuple(words.unit_is[unit.id] for unit in units), source=source),)

    there = _holds(Flag.REACHED)
    yield Order(Verb.GO_TO), ActionType(Term(UNIT, "go to"), target=TILE)
    yield Order(Verb.EXPLORE), ActionType(Term(UNIT, "explore"), done_by(ruleset.units, None))
    site = done_by(*allowed(ruleset, "found city")) + _holds(Player.CITY_SITES, Flag.ALLOWS_CITY) + there
    yield Order(Verb.FOUND_CITY), ActionType(Term(UNIT, "found city"), site, TILE)
    for id, allows in words.allows.items():
        extra = ruleset.extras[id]
        able = [unit for unit in units_meeting(ruleset, extra.reqs) if "settlers" in unit.flags or extra.base]
        needs = (
            done_by(able, rule(extra.place, f"the requirements of {extra.name}"))
            + preconditions(words, extra.reqs)
            + _holds(allows)
            + _lacks(words.has_extra[id])
            + there
        )
        yield Order(Verb.MAKE, id), ActionType(Term(UNIT, "make", extra.name), needs, TILE)
    for verb, name in ((Verb.JOIN_CITY, "join city"), (Verb.TRADE, "trade"), (Verb.HELP_BUILD, "help build")):
        needs = done_by(*allowed(ruleset, name)) + _holds(Flag.CENTRE) + there
        yield Order(verb), ActionType(Term(UNIT, name), needs, TILE)
    able, source = allowed(ruleset, "attack")
    fighters = done_by((unit for unit in able if unit.attack), source) + _holds(Unit.ATTACK, Flag.AT_WAR, Flag.ENEMY)
    yield Order(Verb.ATTACK), ActionType(Term(UNIT, "attack"), fighters, TILE)
    occupiers = done_by(*allowed(ruleset, "conquer")) + _holds(Flag.AT_WAR, Flag.ENEMY_CITY) + _lacks(Flag.ENEMY)
    yield Order(Verb.CONQUER), ActionType(Term(UNIT, "conquer"), occupiers, TILE)
    yield Order(Verb.FORTIFY), ActionType(Term(UNIT, "fortify"), _lacks(Flag.FORTIFIED))
    yield Order(Verb.DISBAND), ActionType(Term(UNIT, "disband"))
