"""The game's vocabulary, and the influences that its rules state."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gvgp_games.rts.rules import Kind, Ruleset
from gvgp_games.rts.synonyms import synonyms
from reasoner.domain import (
    IS,
    ActionType,
    Aim,
    Condition,
    Domain,
    Influence,
    Relation,
    Source,
    Term,
)

PLAYER, UNIT, ENEMY, DEPOSIT, TREE, CELL = "player", "unit", "enemy", "deposit", "tree", "cell"
EVENTS = ("unit appeared", "unit fell idle", "unit destroyed", "load delivered", "enemy appeared", "enemy destroyed")

WINS, LOSES, REACHES = Term(PLAYER, "wins"), Term(PLAYER, "loses"), Term(PLAYER, "reaches enemy")
STRENGTH, DEFENCE = Term(PLAYER, "strength"), Term(PLAYER, "defence")
OPPOSITION, THREAT, ENEMIES = Term(PLAYER, "opposition"), Term(PLAYER, "threat"), Term(PLAYER, "enemies")
HEALTH, BARRIER = Term(PLAYER, "hit points"), Term(PLAYER, "trees in the way")
FIGURES = (STRENGTH, DEFENCE, OPPOSITION, THREAT, ENEMIES, HEALTH, BARRIER)
ENEMY_HEALTH, ENEMY_STRENGTH, INTRUDES = Term(ENEMY, "hit points"), Term(ENEMY, "strength"), Term(ENEMY, "intrudes")
IN_THE_WAY = Term(TREE, "in the way")
ATTACK, REPAIR = Term(UNIT, "attack"), Term(UNIT, "repair")

_REACHED = Condition((REACHES,))
_RELATIONS = (
    Relation("commands", PLAYER, UNIT, "that {} command"),
    Relation("faces", PLAYER, ENEMY, "that {} face", ENEMIES),
)


class Operator(NamedTuple):
    """An action type, as the engine carries it out."""

    action: ActionType
    actors: frozenset[int]  # kinds
    product: int = -1  # the kind that it makes, or the resource that it harvests
    needs: tuple[tuple[int, ...], ...] = ()  # one kind of each group must stand


def count_of(kind: Kind) -> Term:
    return Term(PLAYER, "count of", kind.name)


def workers_on(resource: str) -> Term:
    return Term(PLAYER, "workers on", resource)


def operators_of(rules: Ruleset) -> list[Operator]:
    """Return the eight operators, with one action type for each resource to harvest and each kind to make."""
    kinds = list(enumerate(rules.kinds))
    mobile = [number for number, kind in kinds if kind.mobile]
    armed = [number for number in mobile if rules.kinds[number].damage]
    trainers = sorted({rules.kinds[number].trained_at for number in mobile})
    operators = [
        _operator(rules, Term(UNIT, "move"), CELL, mobile),
        _operator(rules, ATTACK, ENEMY, armed),
        _operator(rules, Term(UNIT, "stand ground"), "", armed),
        _operator(rules, REPAIR, UNIT, rules.able("repair")),
        _operator(rules, Term(UNIT, "cancel"), "", mobile + trainers),
    ]
    for number, resource in enumerate(rules.resources):
        term, target = Term(UNIT, "harvest", resource.name), TREE if resource.deposit < 0 else DEPOSIT
        operators.append(_operator(rules, term, target, rules.able("harvest"), number, [rules.able("store")]))
    for number, kind in kinds:
        needs = [[need] for need in kind.needs]
        if kind.mobile:
            operators.append(_operator(rules, Term(UNIT, "train", kind.name), "", [kind.trained_at], number, needs))
        elif kind.category == "building":
            operators.append(_operator(rules, Term(UNIT, "build", kind.name), CELL, rules.able("build"), number, needs))
    return [operator for operator in operators if operator.actors and all(operator.needs)]


def _operator(
    rules: Ruleset, term: Term, target: str, actors: list[int], product: int = -1, needs: Sequence[list[int]] = ()
) -> Operator:
    def any_of(numbers: list[int], key: str) -> Condition:
        kinds = [rules.kinds[number] for number in numbers]
        text = f"{term.phrase} needs {' or '.join(kind.name for kind in kinds)}"
        return Condition(tuple(map(count_of, kinds)), source=rules.source(term.argument, key, text))

    costs: list[tuple[Term, float]] = []
    conditions = [Condition(tuple(Term(UNIT, IS, rules.kinds[number].name) for number in actors))]
    if term.argument:
        conditions += [any_of(actors, "trained at"), *(any_of(group, "needs") for group in needs)]
    if term.predicate in ("train", "build"):
        for name, amount in zip(rules.resource_names, rules.kinds[product].cost, strict=True):
            if amount:
                costs.append((Term(PLAYER, name), amount))
                source = rules.source(term.argument, "cost", f"{term.argument} costs {amount} {name}")
                conditions.append(Condition((Term(PLAYER, name),), amount, source=source))
    action = ActionType(term, tuple(conditions), target, tuple(costs))
    return Operator(action, frozenset(actors), product, tuple(map(tuple, needs)))


def domain_of(rules: Ruleset, operators: list[Operator]) -> Domain:
    """Return the domain. `sampling` fills the columns in this order."""
    owned = [kind for kind in rules.kinds if not kind.neutral]
    actions = tuple(operator.action for operator in operators)
    offered = {action.term for action in actions}
    stated = [*_making(rules, operators), *_harvesting(rules), *_ending(rules), *_fighting(rules)]
    return Domain(
        me=PLAYER,
        tops=(Aim("achieve", WINS), Aim("prevent", LOSES)),
        quantities=(
            *(Term(PLAYER, name) for name in rules.resource_names),
            *map(workers_on, rules.resource_names),
            *map(count_of, owned),
            *FIGURES,
            Term(UNIT, "hit points"),
            ENEMY_HEALTH,
            ENEMY_STRENGTH,
            Term(DEPOSIT, "holds"),
        ),
        propositions=(
            *(REACHES, WINS, LOSES, INTRUDES, IN_THE_WAY),
            *(Term(entity, IS, kind.name) for entity in (UNIT, ENEMY) for kind in owned),
        ),
        actions=actions,
        relations=_RELATIONS,
        events=EVENTS,
        synonyms=synonyms(rules),
        stated=tuple(influence for influence in stated if influence.kind != "action" or influence.cause in offered),
    )


def _making(rules: Ruleset, operators: list[Operator]) -> Iterator[Influence]:
    for operator in operators:
        if operator.action.costs:
            term, kind = operator.action.term, rules.kinds[operator.product]
            source = rules.source(kind.name, "cost", f"{term.phrase} takes {kind.time} cycles")
            yield Influence("action", term, count_of(kind), 1, source, "commands", delay=kind.time)
            for stock, amount in operator.action.costs:
                source = rules.source(kind.name, "cost", f"{kind.name} costs {amount} {stock.phrase}")
                yield Influence("action", term, stock, -1, source, "commands", amount)


def _harvesting(rules: Ruleset) -> Iterator[Influence]:
    for resource in rules.resources:
        name, harvest = resource.name, Term(UNIT, "harvest", resource.name)
        source = rules.source(name, "load", f"{resource.time} cycles of harvesting give {resource.load} {name}")
        yield Influence("action", harvest, workers_on(name), 1, source, "commands")
        yield Influence("direct", workers_on(name), Term(PLAYER, name), 1, source, "", resource.load / resource.time)
        for worker in (rules.kinds[number] for number in rules.able("harvest")):
            source = rules.source(worker.name, "can", f"{worker.name} can harvest")
            yield Influence("enables", count_of(worker), Term(PLAYER, name), 1, source)
        if resource.deposit < 0:
            source = rules.source(name, "from", "a harvested tree leaves grass")
            in_the_way = (Condition((IN_THE_WAY,)),)
            yield Influence("action", harvest, BARRIER, -1, source, "commands", 1, resource.time, conditions=in_the_way)
            yield Influence("indirect", BARRIER, REACHES, -1, source)


def _ending(rules: Ruleset) -> Iterator[Influence]:
    """Yield how the game ends. A thing's hit points are taken to be those of the sturdiest kind of unit."""
    source = rules.source("", "", "a side wins when the other has nothing left")
    sturdiest = max((kind for kind in rules.kinds if kind.mobile), key=lambda kind: kind.hit_points)
    share = 1 / sturdiest.hit_points
    yield Influence("indirect", ENEMIES, WINS, -1, source)
    yield Influence("indirect", HEALTH, LOSES, -1, source, magnitude=share)
    source = rules.source(sturdiest.name, "hit points", "a thing is destroyed when its hit points are gone")
    yield Influence("indirect", ENEMY_HEALTH, ENEMIES, 1, source, "faces", share)


def _fighting(rules: Ruleset) -> Iterator[Influence]:
    """Yield what the kinds' hit points, damage and period come to. The first soldier stands for them all."""
    source = rules.source("", "repair", f"repair restores {rules.repair} hit points a period")
    yield Influence("action", REPAIR, HEALTH, 1, source, "commands", rules.repair)
    armed = sorted((kind for kind in rules.kinds if kind.damage), key=lambda kind: (not kind.soldier, not kind.mobile))
    for kind in armed:
        if kind.soldier or not kind.mobile:
            effect = STRENGTH if kind.mobile else DEFENCE
            yield Influence("indirect", count_of(kind), effect, 1, _blows(rules, kind), magnitude=kind.strength)
    for kind in armed[:1]:
        source, pace = _blows(rules, kind), kind.damage / kind.period / kind.strength
        yield Influence("direct", STRENGTH, ENEMY_HEALTH, -1, source, magnitude=pace)
        yield Influence("indirect", ENEMY_STRENGTH, OPPOSITION, 1, source, "faces")
        for effect in (ENEMY_HEALTH, ENEMY_STRENGTH):  # an attack goes on until its target is destroyed
            yield Influence("action", ATTACK, effect, -1, source, proportional=True, conditions=(_REACHED,))


def _blows(rules: Ruleset, kind: Kind) -> Source:
    text = f"{kind.name} has {kind.hit_points} hit points and deals {kind.damage} every {kind.period} cycles"
    return rules.source(kind.name, "damage", text)
