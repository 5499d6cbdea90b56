"""The game's vocabulary, and the influences that its rules state."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gvgp_games.rts.rules import Kind, Ruleset
from reasoner.domain import (
    IS,
    ActionType,
    Aim,
    Condition,
    Domain,
    Fact,
    Influence,
    InfluenceKind,
    Relation,
    Rules,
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
    stated = [*_making(rules, operators), *_harvesting(rules), *_fighting(rules)]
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


def _fighting(rules: Ruleset) -> Iterator[Influence]:
    def implicit(kind: InfluenceKind, cause: Term, sign: int, effect: Term, text: str, *given: Term) -> Influence:
        entities = {cause.entity, effect.entity}
        relation = "" if len(entities) == 1 else "faces" if ENEMY in entities else "commands"
        conditions = tuple(Condition((term,)) for term in given)
        return Influence(kind, cause, effect, sign, Source("implicit", text), relation, conditions=conditions)

    yield implicit("indirect", ENEMIES, -1, WINS, "a side wins when the other has nothing left")
    yield implicit("indirect", HEALTH, -1, LOSES, "a side loses when it has nothing left")
    yield implicit("indirect", ENEMY_HEALTH, 1, ENEMIES, "a thing with no hit points is destroyed")
    yield implicit("direct", STRENGTH, -1, ENEMY_HEALTH, "my soldiers' blows take hit points")
    yield implicit("action", ATTACK, -1, ENEMY_HEALTH, "an attacker walks into range and strikes", REACHES)
    yield implicit("indirect", BARRIER, -1, REACHES, "only grass can be walked on")
    yield implicit("direct", OPPOSITION, -1, STRENGTH, "the enemy's blows destroy my soldiers")
    yield implicit("indirect", ENEMY_STRENGTH, 1, OPPOSITION, "opposition sums the enemy's soldiers and defences")
    yield implicit("direct", THREAT, -1, HEALTH, "intruders' blows take hit points")
    yield implicit("action", ATTACK, -1, THREAT, "a destroyed intruder is no threat", INTRUDES)
    yield implicit("direct", STRENGTH, -1, THREAT, "my soldiers' blows destroy intruders")
    yield implicit("direct", DEFENCE, -1, THREAT, "my armed buildings' blows destroy intruders")
    source = rules.source("", "repair", f"repair restores {rules.repair} hit points a period")
    yield Influence("action", REPAIR, HEALTH, 1, source, "commands", rules.repair)
    for kind in rules.kinds:
        if kind.soldier or (kind.damage and not kind.mobile):
            text = f"{kind.name} has {kind.hit_points} hit points and deals {kind.damage} every {kind.period} cycles"
            effect, source = STRENGTH if kind.mobile else DEFENCE, rules.source(kind.name, "damage", text)
            yield Influence("indirect", count_of(kind), effect, 1, source, magnitude=kind.strength)


def rules_of(rules: Ruleset, maps: Sequence[Path], notes: tuple[str, ...]) -> Rules:
    """Return each value in the rule file as a fact. The scripts' lists are advice, and are left out."""
    facts = []
    for section in rules.sections:
        for entry in () if section.category.startswith("script") else section.entries.values():
            for item in entry.items:
                text = " ".join((*item.numbers, item.name)).strip()
                source = Source("rule", f"{entry.key} = {text}", rules.file.name, entry.line)
                predicate = f"{entry.key} {item.name}" if item.numbers and item.name else entry.key
                value = int(item.numbers[0]) if item.numbers else item.name
                facts.append(Fact(section.category, section.name or section.category, predicate, value, source))
    counts = Counter(f"{section.category}s" for section in rules.sections if section.name)
    files = tuple(str(file.resolve()) for file in (rules.file, *maps))
    return Rules(files, tuple(facts), {**counts, "maps": len(maps)}, notes=notes)
