"""The lattice as the search's evaluator: the contacts still needed to win, what is held, and how near things are.

Value is measured in contacts: one contact nearer to the win is worth 1. `tables.py` fills the arrays.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade.cost_to_go import APPROACH, AVOID, HERD, PUSH_ALL, Graph, outlook_of
from reasoner.jit import inlined, inner
from reasoner.search.features import NOWHERE, StateFeatures, find, has_changed, thing_cell
from reasoner.search.integers import wide
from reasoner.search.model import Model, implement
from reasoner.search.novelty import evaluation as asked
from reasoner.search.novelty.evaluation import EXPLORING, FIRST_ACCOUNT, NOTHING
from reasoner.search.novelty.terrain import FAR, Terrain, beside, field_from, is_free, spread_pushes
from reasoner.search.rng import mix
from reasoner.search.spatial import NO_KIND, Records

PULL = 0.9  # of standing beside a target, as a share of what touching it brings
STRANDED = 3.0  # the cost of a thing that must be pushed home and no longer can be
WAYPOINT = 0.4  # the worth of the place that a stalled avatar explores

AMOUNT = np.dtype(
    [
        ("worth", "f8"),  # of a unit
        ("enough", "f8"),  # beyond which more is worth nothing
        ("stake", "f8"),  # how much a change of one unit matters, to the win too
    ],
    align=True,
)
CONTACT = np.dtype(
    [
        ("reward", "f4"),  # of the contact itself, apart from what it changes; -inf if it is forbidden
        ("account", "i4"),
    ],
    align=True,
)

Field = NDArray[np.int16]  # distances, by cell


class LatticeEvaluator(NamedTuple):
    """The account of an amount is `FIRST_ACCOUNT` plus its index. Those of the contacts follow, weightiest first."""

    graph: Graph
    amounts: Records  # as in `StateFeatures.amounts`
    contacts: Records  # by two kinds
    shunned: NDArray[np.int64]  # the moving kinds that the avatar must not share a cell with
    pushes: NDArray[np.int16]  # by field and cell
    scratch: Field
    knobs: NDArray[np.float64]
    evaluation: Records  # one element


@inlined
def _evaluate_counts(evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures) -> float:
    _outlook(evaluator, model, slot, features)
    return evaluator.evaluation[0].held - evaluator.evaluation[0].remaining


@inlined
def _outlook(evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures) -> int:
    index, held = outlook_of(evaluator.graph, model, slot, features), 0.0
    for at in range(len(features.amounts)):
        held += evaluator.amounts[at].worth * min(features.amounts[at], evaluator.amounts[at].enough)
    for need in evaluator.graph.needs:
        held -= need.worth * need.missing
    evaluator.evaluation[0].remaining, evaluator.evaluation[0].held = evaluator.graph.outlooks[index].remaining, held
    return index


@inner
def closeness(distance: float) -> float:
    """Fall from 1 with the logarithm of a distance, so that near targets draw harder but far ones still draw."""
    return 1 - math.log(np.float32(1 + distance)) / math.log(4000)


@inlined
def _evaluate(evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain) -> float:
    """Of the targets on the way to the win only the strongest pulls. All others add up."""
    graph, result = evaluator.graph, evaluator.evaluation[0]
    outlook = graph.outlooks[_outlook(evaluator, model, slot, features)]
    field = terrain.fields[field_from(terrain, features.summary[0].cell)]
    result.pull = result.repulsion = result.slope = 0.0
    result.pursuit, result.aim, result.layout, result.threat = NOTHING, NOWHERE, 0, NO_KIND
    strongest, leader, leader_aim, leader_distance, threats = 0.0, -1, NOWHERE, 0.0, -1
    for index in range(outlook.size):
        operator = graph.operators[outlook.pursuits[index]]
        if operator.mode == AVOID:
            threats = outlook.pursuits[index]
            continue
        weight = operator.urge if outlook.helpful[index] else operator.gain
        if operator.mode == APPROACH:
            distance, aim = _nearest(graph, model, slot, features, terrain, operator, field)
            pull = PULL * weight * closeness(distance)
        else:
            share, distance, aim = _delivery(evaluator, model, slot, features, terrain, operator, field)
            pull = PULL * weight * (0.8 * share + 0.2 * closeness(distance))
        if aim != NOWHERE and outlook.helpful[index] and operator.mode != PUSH_ALL:
            if pull > strongest:
                strongest, leader, leader_aim, leader_distance = pull, outlook.pursuits[index], aim, distance
        elif aim != NOWHERE:
            result.pull += pull
            _consider(result, wide(operator.account), aim, distance, weight)
    if leader >= 0:
        result.pull += strongest
        operator = graph.operators[leader]
        _consider(result, wide(operator.account), leader_aim, leader_distance, operator.urge)
    if result.waypoint != NOWHERE:
        result.pull += WAYPOINT * closeness(field[result.waypoint])
        _consider(result, wide(EXPLORING), wide(result.waypoint), float(field[result.waypoint]), WAYPOINT)
    if threats >= 0 and result.wary:
        result.repulsion = _repulsion(evaluator, model, slot, features, terrain, graph.operators[threats], field)
    return result.held - result.remaining + result.pull - result.repulsion


@inlined
def _consider(result: np.record, account: int, aim: int, distance: float, weight: float) -> None:
    """Make a target the aim if a step toward it gains more than a step toward the aim so far."""
    if weight / (1 + distance) > result["slope"]:
        result["pursuit"], result["aim"], result["distance"] = account, aim, distance
        result["slope"] = weight / (1 + distance)


@inlined
def _nearest(
    graph: Graph, model: Model, slot: int, features: StateFeatures, terrain: Terrain, operator: np.record, field: Field
) -> tuple[float, int]:
    """Return the distance and the cell of an operator's planned target while that is there, else of its nearest."""
    least, aim, targets = float(FAR), NOWHERE, graph.needs[wide(operator["targets"])]
    for index in range(targets.first, targets.last):
        for thing in range(find(model, slot, features, graph.summands[index].amount)):
            cell = thing_cell(features, thing)
            if cell == operator["place"]:
                return field[cell] + float(terrain.cells[cell].penalty), cell
            if field[cell] < least and field[cell] + terrain.cells[cell].penalty < least:
                least, aim = field[cell] + float(terrain.cells[cell].penalty), cell
    return least, aim


@inlined
def _repulsion(
    evaluator: LatticeEvaluator,
    model: Model,
    slot: int,
    features: StateFeatures,
    terrain: Terrain,
    operator: np.record,
    field: Field,
) -> float:
    """Return how hard the threats press on the avatar, and how little room they leave it.

    Its room is the cells that it would reach before any of them. A dead end has none long before it is fatal.
    """
    graph, theirs, knobs = evaluator.graph, evaluator.scratch, evaluator.knobs
    threats, pressure, nearest, seen = graph.needs[wide(operator["targets"])], 0.0, FAR, 0
    for index in range(threats.first, threats.last):
        kind, weight = graph.summands[index].amount, graph.summands[index].factor
        for thing in range(find(model, slot, features, kind)):
            cell = thing_cell(features, thing)
            pressure += weight / (1.0 + field[cell]) ** 2
            if field[cell] < nearest:
                nearest, evaluator.evaluation[0].threat = field[cell], kind
            if field[cell] < knobs[1] and len(terrain.fields) == len(field):
                other = terrain.fields[field_from(terrain, cell)]
                for at in range(len(theirs)):
                    theirs[at] = min(theirs[at], other[at]) if seen else other[at]
                seen += 1
    room = 0
    for at in range(len(theirs) if seen else 0):
        room += field[at] < min(theirs[at], 100)
    cramped = knobs[0] * max(0.0, 1 - room / knobs[2]) ** 2 if seen else 0.0
    return -operator["gain"] * (pressure + cramped)


@inner
def _delivery(
    evaluator: LatticeEvaluator,
    model: Model,
    slot: int,
    features: StateFeatures,
    terrain: Terrain,
    operator: np.record,
    field: Field,
) -> tuple[float, float, int]:
    """Return how near an operator's movers are to its targets, and the distance and cell to push the next one from."""
    pushes, movers = evaluator.pushes[operator["field"]], evaluator.graph.needs[wide(operator["movers"])]
    total, best, least, aim = 0.0, 0.0, float(FAR), NOWHERE
    for index in range(movers.first, movers.last):
        for thing in range(find(model, slot, features, evaluator.graph.summands[index].amount)):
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
def _lay_push_fields(
    evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain
) -> None:
    """Compute, for each operator that moves things, the pushes that bring one to its targets."""
    for operator in evaluator.graph.operators:
        if operator.field >= 0:
            field, targets = evaluator.pushes[operator.field], evaluator.graph.needs[operator.targets]
            for cell in range(len(field)):
                field[cell] = FAR
            for index in range(targets.first, targets.last):
                for thing in range(find(model, slot, features, evaluator.graph.summands[index].amount)):
                    if operator.place in (NOWHERE, thing_cell(features, thing)):
                        field[thing_cell(features, thing)] = 0
            spread_pushes(terrain, field)


@inlined
def _step_reward(
    evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain
) -> float:
    """A contact that changes nothing earns nothing, or it could be repeated for ever."""
    total, cell = 0.0, features.summary[0].cell
    for index in range(features.summary[0].collisions):
        total += evaluator.contacts[features.events[index].first, features.events[index].second].reward
    for kind in evaluator.shunned:
        for thing in range(find(model, slot, features, kind)):
            if thing_cell(features, thing) == cell:
                return -np.inf
    if terrain.cells[cell].forbidden:
        return -np.inf
    return total if total <= 0 or has_changed(features) else 0.0


@inlined
def _step_account(evaluator: LatticeEvaluator, features: StateFeatures) -> int:
    """Name the weightiest contact of a step that changed something, or else the weightiest change."""
    account, most = NOTHING, 0.0
    for at in range(len(features.amounts)):
        stake = evaluator.amounts[at].stake * abs(features.amounts[at] - features.before[at])
        if stake > most:
            account, most = FIRST_ACCOUNT + at, stake
    contact = NOTHING
    for index in range(features.summary[0].collisions):
        met = evaluator.contacts[features.events[index].first, features.events[index].second]
        if met.account != NOTHING and (most or met.reward) and (contact == NOTHING or met.account < contact):
            contact = met.account
    return account if contact == NOTHING else contact


implement(
    LatticeEvaluator,
    {
        asked.evaluate: _evaluate,
        asked.evaluate_counts: _evaluate_counts,
        asked.step_reward: _step_reward,
        asked.step_account: _step_account,
        asked.follow_map: _lay_push_fields,
    },
)
