"""The value of a state, by the lattice: the contacts still needed to win, what is held, and how near the targets are.

The lattice is read as an AND/OR graph. A *need* is a bound on a sum of levels; an *operator* is a contact, key or
process, which has needs and serves others. The cost of winning is the additive heuristic of planning over that graph.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inlined, inner
from reasoner.search.features import NOWHERE, StateFeatures, find, has_changed, thing_cell
from reasoner.search.integers import wide
from reasoner.search.model import Model
from reasoner.search.novelty.terrain import FAR, Terrain, beside, field_from, is_free, spread_pushes
from reasoner.search.rng import mix
from reasoner.search.spatial import Records

NONE = -1  # as a need or an operator
WINNING = 0  # the need at the root
IDLE, APPROACH, PUSH_ONE, PUSH_ALL, HERD, AVOID = range(6)  # how the avatar's place bears on an operator
MOST_PURSUITS = 12
DEAD_END = 8.0  # the cost of a need that nothing serves
UNREACHED = 1e9
PULL = 0.9  # of standing beside a target, as a share of what touching it brings
STRANDED = 3.0  # the cost of a thing that must be pushed home and no longer can be
WAYPOINT = 0.4  # the worth of the place that a stalled avatar explores

NEED = np.dtype(
    [
        ("first", "i4"),  # its span of `LatticeEvaluator.summands`
        ("last", "i4"),
        ("sign", "f8"),  # +1: the sum must reach the bound; -1: fall to it
        ("bound", "f8"),
        ("unit", "f8"),  # the cost of each unit that is missing
        ("served", "?"),
        ("open", "?"),  # this and the rest are room for `_regress`
        ("missing", "f8"),
        ("way", "f8"),  # the cost of its cheapest operator
    ],
    align=True,
)
SUMMAND = np.dtype([("level", "i4"), ("factor", "f4")], align=True)
OPERATOR = np.dtype(
    [
        ("first", "i4"),  # its span of `LatticeEvaluator.wants`
        ("last", "i4"),
        ("mode", "i4"),
        ("movers", "i4"),  # the needs that its two things exist
        ("targets", "i4"),
        ("field", "i4"),  # its row of `LatticeEvaluator.pushes`
        ("surcharge", "f8"),
        ("urge", "f8"),  # how hard it pulls while it is on the way to the win
        ("gain", "f8"),  # what it brings besides, which is how hard it pulls otherwise
        ("helpful", "?"),  # this and the next are room for `_regress`
        ("cost", "f8"),
    ],
    align=True,
)
SERVICE = np.dtype([("operator", "i4"), ("need", "i4")], align=True)
OUTLOOK = np.dtype(
    [
        ("signature", "i8"),  # of what is missing
        ("remaining", "f8"),  # the cost of winning
        ("size", "i4"),
        ("pursuits", "i4", (MOST_PURSUITS,)),
        ("helpful", "u1", (MOST_PURSUITS,)),
    ],
    align=True,
)
EVALUATION = np.dtype(
    [
        ("remaining", "f8"),
        ("held", "f8"),
        ("pull", "f8"),
        ("pursuit", "i4"),  # the operator that pulls hardest
        ("aim", "i4"),  # the cell that it pulls toward
        ("distance", "f8"),
        ("slope", "f8"),
        ("layout", "i8"),  # a hash of where the things to be moved are; 0 if there are none
        ("waypoint", "i4"),  # set by the player: a cell to explore, or NOWHERE
        ("wary", "?"),  # set by the player: whether threats repel
    ],
    align=True,
)


class LatticeEvaluator(NamedTuple):
    """The lattice as tables."""

    needs: Records
    summands: Records
    operators: Records
    wants: NDArray[np.int32]
    services: Records
    worth: NDArray[np.float64]  # by level: its worth a unit, and the amount beyond which more is worth nothing
    prizes: NDArray[np.float32]  # by two kinds: what the user's edits add to their contact; -inf if it is forbidden
    pushes: NDArray[np.int16]  # by field and cell
    outlooks: Records  # a cache, by signature
    evaluation: Records  # one element: the parts of the last evaluation


@inlined
def evaluate_counts(evaluator: LatticeEvaluator, features: StateFeatures) -> int:
    """Value what does not depend on places, for the state just read; return the index of its outlook."""
    signature, held = 1, 0.0
    for need in evaluator.needs:
        total = 0.0
        for index in range(need.first, need.last):
            total += features.amounts[evaluator.summands[index].level] * evaluator.summands[index].factor
        need.missing = max(0.0, need.sign * (need.bound - total))
        signature = signature * 1_000_003 + int(need.missing)
    signature = mix(signature, 0) | 1
    index = (signature >> 1) & (len(evaluator.outlooks) - 1)
    if evaluator.outlooks[index].signature != signature:
        evaluator.outlooks[index].signature = signature
        _regress(evaluator, evaluator.outlooks[index])
    for level in range(len(features.amounts)):
        held += evaluator.worth[level, 0] * min(features.amounts[level], evaluator.worth[level, 1])
    evaluator.evaluation[0].remaining, evaluator.evaluation[0].held = evaluator.outlooks[index].remaining, held
    return index


@inner
def _cost(need: np.record) -> float:
    return need["missing"] * need["unit"] + need["way"] if need["missing"] else 0.0


@inner
def _regress(evaluator: LatticeEvaluator, outlook: np.record) -> None:
    """Find the cost of winning, and the operators that can be carried out now, those on the way to the win first."""
    for need in evaluator.needs:
        need.way, need.open = UNREACHED if need.served else DEAD_END, False
    _relax(evaluator)
    for index in range(len(evaluator.needs) - 1, -1, -1):
        if evaluator.needs[index].missing and evaluator.needs[index].way >= UNREACHED:  # served only in a circle
            evaluator.needs[index].way = DEAD_END
            _relax(evaluator)
    _mark_helpful(evaluator)
    outlook["remaining"], outlook["size"] = _cost(evaluator.needs[WINNING]), 0
    for turn in range(2 * len(evaluator.operators)):
        index, helpful = turn % len(evaluator.operators), turn < len(evaluator.operators)
        operator = evaluator.operators[index]
        ready = operator.cost < operator.surcharge + 0.5
        urgent = (operator.helpful and ready) or operator.mode == PUSH_ALL
        wanted = urgent if helpful else not urgent and ready and operator.gain != 0
        if wanted and operator.mode != IDLE and outlook["size"] < MOST_PURSUITS:
            outlook["pursuits"][outlook["size"]], outlook["helpful"][outlook["size"]] = index, helpful
            outlook["size"] += 1


@inner
def _relax(evaluator: LatticeEvaluator) -> None:
    """Lower the cost of each need to that of its cheapest operator, until none falls."""
    changed = True
    while changed:
        changed = False
        for operator in evaluator.operators:
            operator.cost, operator.helpful = operator.surcharge, False
            for index in range(operator.first, operator.last):
                operator.cost += _cost(evaluator.needs[evaluator.wants[index]])
        for service in evaluator.services:
            if evaluator.operators[service.operator].cost < evaluator.needs[service.need].way:
                evaluator.needs[service.need].way, changed = evaluator.operators[service.operator].cost, True


@inner
def _mark_helpful(evaluator: LatticeEvaluator) -> None:
    """Walk down from the win through every unmet need, by each operator that is about as cheap as its best."""
    evaluator.needs[WINNING].open = changed = True
    while changed:
        changed = False
        for service in evaluator.services:
            need, operator = evaluator.needs[service.need], evaluator.operators[service.operator]
            if need.open and need.missing and not operator.helpful and operator.cost < need.way + DEAD_END / 2:
                operator.helpful = changed = True
                for index in range(operator.first, operator.last):
                    evaluator.needs[evaluator.wants[index]].open = True


@inner
def closeness(distance: float) -> float:
    """Fall from 1 with the logarithm of a distance, so that near targets draw harder but far ones still draw."""
    return 1 - math.log(np.float32(1 + distance)) / math.log(4000)


@inlined
def evaluate(model: Model, slot: int, evaluator: LatticeEvaluator, features: StateFeatures, terrain: Terrain) -> float:
    """Return the value of the state just read, and leave its parts in `evaluator.evaluation`."""
    outlook, evaluation = evaluator.outlooks[evaluate_counts(evaluator, features)], evaluator.evaluation[0]
    field = terrain.fields[field_from(terrain, features.summary[0].cell)]
    evaluation.pull, evaluation.pursuit, evaluation.aim, evaluation.slope, evaluation.layout = (
        0.0,
        NONE,
        NOWHERE,
        0.0,
        0,
    )
    strongest, leader, leader_aim, leader_distance = 0.0, NONE, NOWHERE, 0.0
    for index in range(outlook.size):
        operator = evaluator.operators[outlook.pursuits[index]]
        if operator.mode == AVOID:
            if evaluation.wary:
                evaluation.pull += operator.gain * _pressure(model, slot, evaluator, features, operator.targets, field)
            continue
        weight = operator.urge if outlook.helpful[index] else operator.gain
        if operator.mode == APPROACH:
            distance, aim = _nearest(model, slot, evaluator, features, terrain, operator.targets, field)
            pull = PULL * weight * closeness(distance)
        else:
            share, distance, aim = _delivery(model, slot, evaluator, features, terrain, operator, field)
            pull = PULL * weight * (0.8 * share + 0.2 * closeness(distance))
        if aim != NOWHERE and outlook.helpful[index] and operator.mode != PUSH_ALL:
            if pull > strongest:
                strongest, leader, leader_aim, leader_distance = pull, outlook.pursuits[index], aim, distance
        elif aim != NOWHERE:
            evaluation.pull += pull
            _consider(evaluation, outlook.pursuits[index], aim, distance, weight)
    if leader != NONE:
        evaluation.pull += strongest
        _consider(evaluation, leader, leader_aim, leader_distance, evaluator.operators[leader].urge)
    if evaluation.waypoint != NOWHERE:
        evaluation.pull += WAYPOINT * closeness(field[evaluation.waypoint])
        _consider(evaluation, wide(NONE), wide(evaluation.waypoint), float(field[evaluation.waypoint]), WAYPOINT)
    return evaluation.held - evaluation.remaining + evaluation.pull


@inlined
def _consider(evaluation: np.record, pursuit: int, aim: int, distance: float, weight: float) -> None:
    """Make a target the aim if a step toward it gains more than a step toward the aim so far."""
    if weight / (1 + distance) > evaluation["slope"]:
        evaluation["pursuit"], evaluation["aim"], evaluation["distance"] = pursuit, aim, distance
        evaluation["slope"] = weight / (1 + distance)


@inlined
def _nearest(
    model: Model,
    slot: int,
    evaluator: LatticeEvaluator,
    features: StateFeatures,
    terrain: Terrain,
    need: int,
    field: NDArray[np.int16],
) -> tuple[float, int]:
    """Return the distance and the cell of the nearest thing among those that a need counts."""
    least, aim = float(FAR), NOWHERE
    for index in range(evaluator.needs[need].first, evaluator.needs[need].last):
        for thing in range(find(model, slot, features, evaluator.summands[index].level)):
            cell = thing_cell(features, thing)
            if field[cell] < least and field[cell] + terrain.cells[cell].penalty < least:
                least, aim = field[cell] + float(terrain.cells[cell].penalty), cell
    return least, aim


@inlined
def _pressure(
    model: Model, slot: int, evaluator: LatticeEvaluator, features: StateFeatures, need: int, field: NDArray[np.int16]
) -> float:
    """Return how hard the things that a need counts press on the avatar, all together."""
    total = 0.0
    for index in range(evaluator.needs[need].first, evaluator.needs[need].last):
        for thing in range(find(model, slot, features, evaluator.summands[index].level)):
            total += 1 / (1.0 + field[thing_cell(features, thing)]) ** 2
    return total


@inner
def _delivery(
    model: Model,
    slot: int,
    evaluator: LatticeEvaluator,
    features: StateFeatures,
    terrain: Terrain,
    operator: np.record,
    field: NDArray[np.int16],
) -> tuple[float, float, int]:
    """Return how near an operator's movers are to its targets, and the distance and cell to push the next one from."""
    pushes, movers = evaluator.pushes[operator["field"]], evaluator.needs[wide(operator["movers"])]
    total, best, least, aim = 0.0, 0.0, float(FAR), NOWHERE
    for index in range(movers.first, movers.last):
        for thing in range(find(model, slot, features, evaluator.summands[index].level)):
            cell = thing_cell(features, thing)
            near = closeness(pushes[cell] * 4.0) if pushes[cell] < FAR else 0.0
            total, best = total + (near - 1 if pushes[cell] < FAR else -STRANDED), max(best, near)
            stand = cell
            evaluator.evaluation[0].layout += (mix(cell, index) >> 16) * (operator["mode"] != HERD)
            for way in range(4 if operator["mode"] != HERD else 0):
                ahead, behind = beside(terrain, cell, way), beside(terrain, cell, (way + 2) % 4)
                onward = ahead != NOWHERE and pushes[ahead] < pushes[cell] and is_free(terrain, behind)
                if onward and (stand == cell or field[behind] < field[stand]):
                    stand = behind
            distance = field[stand] + float(terrain.cells[stand].penalty) + (pushes[cell] == FAR) * 100
            if distance < least:
                least, aim = distance, stand if field[stand] else cell
    return total if operator["mode"] == PUSH_ALL else best, least, aim


@inner
def lay_push_fields(
    model: Model, slot: int, evaluator: LatticeEvaluator, features: StateFeatures, terrain: Terrain
) -> None:
    """Compute, for each operator that moves things, the field of its targets in the slot just read."""
    for operator in evaluator.operators:
        if operator.field != NONE:
            field, targets = evaluator.pushes[operator.field], evaluator.needs[operator.targets]
            for cell in range(len(field)):
                field[cell] = FAR
            for index in range(targets.first, targets.last):
                for thing in range(find(model, slot, features, evaluator.summands[index].level)):
                    field[thing_cell(features, thing)] = 0
            spread_pushes(terrain, field)


@inlined
def prize(evaluator: LatticeEvaluator, features: StateFeatures, terrain: Terrain) -> float:
    """Return what the user's edits add to the step just read: -inf if it did something forbidden."""
    total = 0.0
    for index in range(features.summary[0].collisions):
        total += evaluator.prizes[features.events[index].first, features.events[index].second]
    if terrain.cells[features.summary[0].cell].forbidden:
        return -np.inf
    return total if total <= 0 or has_changed(features) else 0.0
