"""The influences that a ruleset states. What only the engine does is left for the learner to induce."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from freeciv_lite.domain.actions import FAVOURED, FAVOURS
from freeciv_lite.domain.effects import TYPICAL_DISTANCE, Claim, by_terrain, claims
from freeciv_lite.domain.prerequisites import cultivable, enabling
from freeciv_lite.domain.requirements import Case, conditions, preconditions
from freeciv_lite.domain.terms import (
    CITY,
    CITY_UPKEEP,
    CULTIVATE,
    FORTIFY_BONUS,
    LAUNCH,
    PLAYER,
    RATES,
    RELATIONS,
    SAIL,
    SHELTERS,
    SHIP_LAUNCHED,
    STAMINA,
    TILE,
    TILE_OUTPUT,
    UNIT,
    UNIT_UPKEEP,
    UPGRADE,
    City,
    Flag,
    Player,
    Unit,
    Vocabulary,
    rule,
)
from freeciv_lite.domain.victories import victories
from freeciv_lite.ruleset.model import OUTPUTS, Effect, Extra, Road, Ruleset, Terrain, UnitType
from reasoner.domain import ActionType, Condition, Influence, InfluenceKind, Source, Term

CELEBRATION = 0.03  # about how much one happy citizen adds to the chance of it
_JOINS = {frozenset((relation.subject, relation.object)): relation.name for relation in reversed(RELATIONS)}


_DECLARE_WAR, _MAKE_PEACE = Term(PLAYER, "declare war"), Term(PLAYER, "make peace")
_CONQUER = Term(UNIT, "conquer")
# What follows from the meaning of the terms, whatever the ruleset: an action, its effect, the amount, and why.
_BY_DEFINITION = (
    (_DECLARE_WAR, Flag.AT_WAR, 1, "a war begins when it is declared"),
    (_DECLARE_WAR, City.THREAT, 1, "only the units of an enemy are a threat"),
    (_MAKE_PEACE, Flag.AT_WAR, -1, "a war ends when peace is made"),
    (_MAKE_PEACE, City.THREAT, -1, "only the units of an enemy are a threat"),
    (_CONQUER, Player.ENEMY_CITIES, -1, "a conquered city changes hands"),
    (_CONQUER, Player.CITIES, 1, "a conquered city changes hands"),
    (_CONQUER, Player.RIVAL_SCORE, -1, "a conquered city's citizens no longer score for its owner"),
    (SAIL, Player.KNOWN_TILES, 1, "a ship sees the tiles that it passes"),
    (UPGRADE, City.DEFENSE, 1, "an upgraded unit is of its successor's type"),
    (Term(UNIT, "fortify"), City.GARRISON, 1, "a military unit that fortifies in a city stays in its garrison"),
)


class Clause(NamedTuple):
    """A claim, with where it holds and where it is written."""

    claim: Claim
    needs: tuple[Condition, ...]
    source: Source


def stated_influences(words: Vocabulary, actions: Collection[ActionType]) -> tuple[Influence, ...]:
    """Return the influences of the effects, the roads, the units, the buildings and the city parameters."""
    clauses = [clause for effect in words.ruleset.effects for clause in _clauses(words, effect)]
    clauses += [clause for extra in words.ruleset.extras if extra.road for clause in _road(words, extra, extra.road)]
    anarchy = words.governed[words.ruleset.parameters.government_during_revolution]
    lasting = [c for c in clauses if all(need.negated or need.terms != (anarchy,) for need in c.needs)]
    found = (
        *_of_choices(words, lasting),
        *_of_governments(words, clauses),
        *_of_units(words),
        *_of_unit_upkeep(words),
        *_of_buildings(words),
        *_of_moods(words, clauses),
        *_of_limits(words, clauses),
        *_of_governors(),
        *_of_disbanding(words),
        *_of_cultivating(words),
        *_of_spaceships(words),
        *victories(words),
        *_by_definition(words),
        *enabling(words),
    )
    possible = {None, *(kind.term for kind in actions)}
    return tuple(
        each
        for each in found
        if each.magnitude > 1e-9 and {"action": each.cause, "enables": each.effect}.get(each.kind) in possible
    )


def _by_definition(words: Vocabulary) -> Iterator[Influence]:
    for action, effect, amount, why in _BY_DEFINITION:
        influence = _plain("action", action, effect, amount, Source("implicit", why))
        if effect == City.GARRISON:
            soldiers = tuple(words.unit_is[unit.id] for unit in words.ruleset.units if "nonmil" not in unit.flags)
            yield replace(influence, relation=SHELTERS.name, conditions=(Condition(soldiers, passive=True),))
        else:
            yield replace(influence, delay=float(action == _MAKE_PEACE))


def _influence(kind: InfluenceKind, cause: Term, clause: Clause) -> Influence:
    claim = clause.claim
    return Influence(
        kind,
        cause,
        claim.term,
        1 if claim.amount > 0 else -1,
        clause.source,
        relation=_JOINS.get(frozenset((cause.entity, claim.term.entity)), ""),
        magnitude=round(float(abs(claim.amount)), 4),
        proportional=claim.proportional,
        conditions=clause.needs,
        times=None if claim.times == cause else claim.times,
    )


def _plain(kind: InfluenceKind, cause: Term, effect: Term, amount: float, source: Source) -> Influence:
    return _influence(kind, cause, Clause(Claim(effect, amount), (), source))


def _clauses(words: Vocabulary, effect: Effect) -> Iterator[Clause]:
    source = rule(effect.place, f"{effect.type.title()} {effect.value}")
    for claim in claims(words, effect):
        if (needs := conditions(words, effect.reqs, claim.case)) is None:
            continue
        if claim.term == City.DEFENSE:  # a city is on a centre, and is not sheltered by a base in the field
            on_tile = [need for need in needs if need.terms[0].entity == TILE]
            if any((need.terms == (Flag.CENTRE,)) == need.negated for need in on_tile):
                continue
            needs = tuple(need for need in needs if need not in on_tile)
        yield Clause(claim, needs + claim.where, source)


def _road(words: Vocabulary, extra: Extra, road: Road) -> Iterator[Clause]:
    there = Condition((words.has_extra[extra.id],))
    for output, (constant, step, bonus) in enumerate(zip(road.incr_const, road.incr, road.bonus_pct, strict=True)):
        source = rule(extra.place, f"{extra.name} adds {OUTPUTS[output]}")
        gains = [constant + step * terrain.road_incr_pct[output] // 100 for terrain in words.ruleset.terrains]
        yield from (Clause(claim, (there, *claim.where), source) for claim in by_terrain(words, output, gains))
        if tile := TILE_OUTPUT[output]:
            yield Clause(Claim(tile, bonus / 100, proportional=True), (there,), source)


def _of_choices(words: Vocabulary, clauses: list[Clause]) -> Iterator[Influence]:
    """Yield an influence from each thing in a clause that can be built or learned; the rest are its conditions."""
    buildings = {term: id for terms in (words.has, words.has_wonder) for id, term in terms.items()}
    choices = {*buildings, *words.knows, *(words.has_extra[id] for id in words.allows)}
    for claim, needs, source in clauses:
        if claim.driven and claim.times:
            kind: InfluenceKind = "depends" if claim.times == Flag.CELEBRATING else "indirect"
            yield _influence(kind, claim.times, Clause(claim, needs, source))
        if claim.by_distance:
            a_tile = claim._replace(amount=claim.amount / TYPICAL_DISTANCE)
            yield _influence("indirect", City.DISTANCE, Clause(a_tile, needs, source))
        if any(need.terms == (Flag.CENTRE,) and not need.negated for need in needs):
            # A centre's free irrigation ends when it is irrigated, which is no reason against irrigating.
            needs = tuple(need for need in needs if not (need.negated and need.terms[0].entity == TILE))
        if len(needs) == 1 and needs[0].terms == (City.SIZE,) != (claim.term,) and not claim.times:
            a_citizen = claim.amount / max(needs[0].least, 1) * (-1 if needs[0].negated else 1)  # on the way to MinSize
            yield _influence("indirect", City.SIZE, Clause(claim._replace(amount=a_citizen), (), source))
        for need in needs:
            for cause in (term for term in need.terms if term in choices and need not in claim.where):
                others = tuple(other for other in needs if other is not need)
                current = _not_obsolete(words, buildings[cause]) if cause in buildings else ()
                signed = claim._replace(amount=-claim.amount) if need.negated else claim
                yield _influence("depends", cause, Clause(signed, others + current, source))


def _not_obsolete(words: Vocabulary, building: int) -> tuple[Condition, ...]:
    ends = preconditions(words, words.ruleset.buildings[building].obsolete_by)
    return tuple(Condition(end.terms, end.least, not end.negated, end.source) for end in ends)


def _under(government: Term, needs: tuple[Condition, ...]) -> bool:
    return all((government in need.terms) != need.negated for need in needs if _on_government(government, need))


def _on_government(government: Term, need: Condition) -> bool:
    return need.terms[0].predicate == government.predicate


def _of_governments(words: Vocabulary, clauses: list[Clause]) -> Iterator[Influence]:
    """Yield what each government that can be chosen changes, compared with the one that a game starts under."""
    first = words.governed[words.ruleset.parameters.default_government]
    clauses = [c for c in clauses if any(_on_government(first, n) and n not in c.claim.where for n in c.needs)]
    anarchy = words.governed[words.ruleset.parameters.government_during_revolution]
    for government in (each for each in words.governed if each != anarchy):
        changes: dict[tuple, Clause] = {}
        for claim, needs, source in clauses:
            if sign := _under(government, needs) - _under(first, needs):
                others = tuple(need for need in needs if not _on_government(first, need))
                key = (claim.term, claim.times, claim.proportional, tuple(map(str, others)))
                text = f"{source.text}, {'unlike' if sign > 0 else 'as'} under {first.argument}"
                text = text if sign > 0 else f"no {text}"
                amount = sign * claim.amount + (changes[key].claim.amount if key in changes else 0)
                told = Source("rule", text, source.file, source.line)
                told = changes[key].source if key in changes and sign < 0 else told
                changes[key] = Clause(claim._replace(amount=amount), others, told)
        yield from (_influence("depends", government, change) for change in changes.values())


def _of_units(words: Vocabulary) -> Iterator[Influence]:
    ruleset = words.ruleset
    if digger := next((each for each in ruleset.unit_classes if "canfortify" in each.flags), None):
        dug_in = Claim(Unit.DEFENSE, FORTIFY_BONUS, proportional=True)
        yield _influence(
            "depends", Flag.FORTIFIED, Clause(dug_in, (), rule(digger.place_of("flags"), "flag CanFortify"))
        )
    if ranked := next((unit for unit in ruleset.units if unit.attack and unit.veteran_levels[1:]), None):
        green, veteran = (level.power_pct for level in ranked.veteran_levels[:2])
        written = (fact.source for fact in ruleset.facts if fact.predicate == "veteran_power_fact")
        source = replace(next(written, rule(ranked.place)), text=f"veteran_power_fact {green}, {veteran}")
        for strength in (Unit.ATTACK, Unit.DEFENSE):
            stronger = Claim(strength, veteran / green - 1, proportional=True)
            yield _influence("indirect", Unit.RANK, Clause(stronger, (), source))
    for unit in (unit for unit in ruleset.units if unit.buildable):
        figures = {
            Unit.ATTACK: ("attack", unit.attack),
            Unit.DEFENSE: ("defense", unit.defense * _guards(ruleset, unit)),
        }
        scales = dict.fromkeys(figures, unit.hitpoints * unit.firepower / STAMINA)
        for output, term in zip(OUTPUTS, UNIT_UPKEEP, strict=True):
            figures |= {term: (f"uk_{output}", getattr(unit.upkeep, output))} if term else {}
        for term, (key, amount) in figures.items():
            source = rule(unit.place_of(key), f"{key} {amount}")
            yield _plain("depends", words.unit_is[unit.id], term, amount * scales.get(term, 1), source)
        counted = Source("implicit", "every unit that a city completes counts as built")
        yield _plain("action", Term(CITY, "build", words.unit_is[unit.id].argument), Player.UNITS_BUILT, 1, counted)


def _guards(ruleset: Ruleset, unit: UnitType) -> bool:
    """Tell whether a unit is a soldier. Workers and scout planes have a defense only for when they are caught."""
    return "nonmil" not in unit.flags and (
        unit.attack > 0 or "canfortify" in ruleset.unit_classes[unit.unit_class].flags
    )


def _of_unit_upkeep(words: Vocabulary) -> Iterator[Influence]:
    """Yield what a unit's upkeep costs its city, for each group of governments that charge alike."""
    ruleset = words.ruleset
    for output, (owed, paid) in enumerate(zip(UNIT_UPKEEP, CITY_UPKEEP, strict=True)):
        if not (owed and paid):
            continue
        groups: dict[tuple[int, int], tuple[Effect, list[Term]]] = {}
        for government in words.governed:
            factors = _in_force(words, "upkeep_factor", output, government)
            free = sum(effect.value for effect in _in_force(words, "unit_upkeep_free_per_city", output, government))
            if (factor := sum(effect.value for effect in factors)) > 0:
                groups.setdefault((factor, free // factor), (factors[-1], []))[1].append(government)
        for (factor, free), (effect, governments) in groups.items():
            needs = [Condition(tuple(governments), passive=True)] if len(governments) < len(ruleset.governments) else []
            needs += [Condition((City.SUPPORTED,), float(free), passive=True)] if free else []
            source = rule(effect.place, f"Upkeep_Factor {factor}" + (f", after {free} free" if free else ""))
            yield _influence("indirect", owed, Clause(Claim(paid, factor), tuple(needs), source))


def _in_force(words: Vocabulary, kind: str, output: int, government: Term) -> list[Effect]:
    """Return the effects of a type that a government alone brings into force."""
    return [
        effect
        for effect in words.ruleset.effects
        if effect.type == kind and (needs := conditions(words, effect.reqs, Case(output))) is not None
        if _under(government, needs) and all(need.negated or _on_government(government, need) for need in needs)
    ]


def _of_governors() -> Iterator[Influence]:
    """Yield what it means to favour an output."""
    for name, favoured in zip(FAVOURS, FAVOURED, strict=True):
        source = Source("implicit", f"a governor who favours {name} places the citizens for it")
        yield from (_plain("action", Term(CITY, "favour", name), output, 1, source) for output in favoured)


def _of_disbanding(words: Vocabulary) -> Iterator[Influence]:
    """Yield what disbanding a unit does: it is gone, and the city that it is in gets half of its cost."""
    if costs := [unit.build_cost for unit in words.ruleset.units if unit.buildable]:
        source = Source("implicit", "a unit disbanded in a city leaves it half of its cost")
        if any(enabler.action == "recycle unit" for enabler in words.ruleset.enablers):
            yield _plain("action", Term(UNIT, "disband"), City.SHIELD_STOCK, min(costs) / 2, source)
        yield _plain("action", Term(UNIT, "disband"), Player.UNITS, -1, source)


def _of_cultivating(words: Vocabulary) -> Iterator[Influence]:
    """Yield what a tile gains and loses with its terrain. Its food counts as irrigated, where it can be."""

    def outputs(terrain: Terrain) -> tuple[int, int, int]:
        food, shields, trade = terrain.output
        return food + terrain.irrigation_food_incr * (terrain.irrigation_result == terrain.id), shields, trade

    for old in cultivable(words.ruleset):
        new = words.ruleset.terrains[old.cultivate_result]
        key = "cultivate_result" if "cultivate_result" in old.places else "irrigation_result"
        source, there = (
            rule(old.place_of(key), f"{key} {new.name}"),
            (Condition((words.terrain[old.id],), passive=True),),
        )
        for term, before, after in zip(filter(None, TILE_OUTPUT), outputs(old), outputs(new), strict=True):
            yield _influence("action", CULTIVATE, Clause(Claim(term, after - before), there, source))


def _of_spaceships(words: Vocabulary) -> Iterator[Influence]:
    for id, part in words.ship_part.items():
        building = words.ruleset.buildings[id]
        source = rule(building.place, "a part of a spaceship")
        yield Influence("action", Term(CITY, "build", building.name), part, 1, source, delay=1)  # at the least
    if words.ship_part:
        source = Source("implicit", "a spaceship that arrives wins the game, and scores 100 for each habitation module")
        yield _plain("action", LAUNCH, SHIP_LAUNCHED, 1, source)
        yield _plain("depends", SHIP_LAUNCHED, Player.SCORE, 100, source)


def _of_buildings(words: Vocabulary) -> Iterator[Influence]:
    for building in words.ruleset.buildings:
        place, has, anywhere = building.place_of, words.has.get(building.id), words.has_wonder.get(building.id)
        if has:
            yield _plain(
                "depends", has, City.GOLD_UPKEEP, building.upkeep, rule(place("upkeep"), f"upkeep {building.upkeep}")
            )
        if has and anywhere:
            yield _plain("depends", has, anywhere, 1, rule(place("genus"), "it is a wonder"))
        if anywhere and building.genus == "greatwonder":
            yield _plain("depends", anywhere, Player.WONDERS, 1, rule(place("genus"), "it is a great wonder"))
        if "gold" in building.flags:
            minted = Clause(Claim(Player.TREASURY, 1, times=City.SHIELD_SURPLUS), (), rule(place("flags"), "flag Gold"))
            yield _influence("depends", words.building[building.id], minted)


def _of_moods(words: Vocabulary, clauses: list[Clause]) -> Iterator[Influence]:
    """Yield what luxury buys, and what contentment means: each citizen beyond those kept content is unhappy."""
    given, restless = words.ruleset.parameters, (Condition((City.UNHAPPY,), passive=True),)
    least = given.celebrate_size_limit
    party = rule(
        given.place_of("celebrate_size_limit"), f"a city of {least} celebrates if half are happy, none unhappy"
    )
    for mood, chance in ((City.HAPPY, CELEBRATION), (City.UNHAPPY, -CELEBRATION)):
        grown = (Condition((City.SIZE,), float(least), passive=True),)
        yield _influence("likelihood", mood, Clause(Claim(Flag.CELEBRATING, chance), grown, party))
    if cost := given.happy_cost:
        priced = rule(given.place_of("happy_cost"), f"happy_cost {cost}")
        yield _plain("indirect", City.LUXURY, City.HAPPY, 1 / cost, priced)
        yield _influence("indirect", City.LUXURY, Clause(Claim(City.UNHAPPY, -1 / (2 * cost)), restless, priced))
    if first := next((c for c in clauses if c.claim.term == City.CONTENTMENT and not c.needs), None):
        for cause, amount in ((City.SIZE, 1), (City.CONTENTMENT, -1)):
            yield _influence("indirect", cause, Clause(Claim(City.UNHAPPY, amount), restless, first.source))


def _of_limits(words: Vocabulary, clauses: list[Clause]) -> Iterator[Influence]:
    """Yield what citizens eat and store, and what limits sites, sizes and rates."""
    given = words.ruleset.parameters
    eaten = rule(given.place_of("food_cost"), f"food_cost {given.food_cost}")
    yield _plain("indirect", City.SIZE, City.FOOD_UPKEEP, given.food_cost, eaten)
    sizes = given.granary_food_ini
    step = given.granary_food_inc or (sizes[-1] - sizes[0]) / len(sizes)
    stored = rule(given.place_of("granary_food_ini"), f"granary_food_ini, then {given.granary_food_inc} more a size")
    yield _plain("indirect", City.SIZE, City.FOOD_LIMIT, step, stored)
    counted = Source("implicit", "only a known tile counts as a site, and about half of the land is fit for one")
    yield _plain("indirect", Player.KNOWN_TILES, Player.CITY_SITES, 0.5, counted)
    first = words.governed[given.default_government]
    if size := next((clause for clause in clauses if clause.claim.term == City.SIZE_LIMIT), None):
        binding = (Condition((Flag.AT_SIZE_LIMIT,), passive=True),)
        yield _influence("indirect", City.SIZE_LIMIT, Clause(Claim(City.SIZE, 1), binding, size.source))
    limits = (c for c in clauses if c.claim.term == Player.RATE_LIMIT and _under(first, c.needs))
    if limit := next(limits, None):
        for rate in RATES:
            binding = (Condition((rate,), float(limit.claim.amount), passive=True),)
            yield _influence("indirect", Player.RATE_LIMIT, Clause(Claim(rate, 1), binding, limit.source))
