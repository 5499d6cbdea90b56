"""The lattice as the search's evaluator: the contacts still needed to win, what is held, and how near things are.

Value is measured in contacts: one contact nearer to the win is worth 1. `tables.py` fills the arrays.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade.cost_to_go import APPROACH, AVOID, HERD, PUSH_ALL, Graph, outlook_of
from reasoner.jit import by_reference, inner
from reasoner.search.category import Category
from reasoner.search.features import NOWHERE, StateFeatures, find, has_changed, thing_cell
from reasoner.search.integers import wide
from reasoner.search.model import Model, implement
from reasoner.search.novelty import evaluation as asked
from reasoner.search.novelty.evaluation import EXPLORING, FIRST_ACCOUNT, NOTHING
from reasoner.search.novelty.terrain import (
    FAR,
    STEP_COSTS,
    Terrain,
    beside,
    distance,
    focus,
    is_free,
    room_left,
    spread_pushes,
)
from reasoner.search.rng import mix
from reasoner.search.spatial import NO_KIND, Records

PULL = 0.9  # of standing beside a target, as a share of what touching it brings
FAINTEST = 4000  # the distance at which a target no longer pulls
STRANDED = 3.0  # the cost of a thing that must be pushed home and no longer can be
NEAR = 16.0  # cells within which a threat's distance must be exact
ELBOW_ROOM = 24  # cells. With fewer left between its pursuers, the avatar is cornered
CORNERED = 8.0  # the pressure of that, where one threat in the avatar's own cell has 1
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


@by_reference
class LatticeEvaluator(NamedTuple):
    """The account of an amount is `FIRST_ACCOUNT` plus its index. Those of the contacts follow, weightiest first."""

    graph: Graph
    amounts: Records  # as in `StateFeatures.amounts`
    contacts: Records  # by two kinds
    shunned: NDArray[np.int64]  # the moving kinds that the avatar must not share a cell with
    pushes: NDArray[np.int16]  # by field and cell
    evaluation: Records  # one element


@inner
def _evaluate_counts(evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures) -> float:
    _outlook(evaluator, model, slot, features)
    return evaluator.evaluation[0].held - evaluator.evaluation[0].remaining


@inner
def _outlook(evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures) -> int:
    index, held = outlook_of(evaluator.graph, model, slot, features), 0.0
    for at in range(len(features.amounts)):
        held += evaluator.amounts[at].worth * min(features.amounts[at], evaluator.amounts[at].enough)
    evaluator.evaluation[0].premature = False
    for need in evaluator.graph.needs:
        evaluator.evaluation[0].premature |= need.wished and need.missing > 0
    evaluator.evaluation[0].remaining, evaluator.evaluation[0].held = evaluator.graph.outlooks[index].remaining, held
    return index


@inner
def closeness(distance: float) -> float:
    """Fall from 1 with the logarithm of a distance, so that near targets draw harder but far ones still draw."""
    return 1 - math.log(np.float32(1 + distance)) / math.log(FAINTEST)


@inner
def _evaluate(evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain) -> float:
    """Of the targets on the way to the win only the strongest pulls. All others add up."""
    graph, result = evaluator.graph, evaluator.evaluation[0]
    outlook = graph.outlooks[_outlook(evaluator, model, slot, features)]
    result.pull = result.repulsion = result.slope = 0.0
    result.pursuit, result.aim, result.layout, result.threat = NOTHING, NOWHERE, 0, NO_KIND
    result.errand = NOTHING
    strongest, leader, leader_aim, leader_far = 0.0, -1, NOWHERE, 0.0
    for index in range(outlook.size):
        operator = graph.operators[outlook.pursuits[index]]
        if operator.mode == AVOID:
            if result.wary:
                result.repulsion = -operator.gain * _pressure(evaluator, model, slot, features, terrain, operator)
            continue
        weight = operator.urge if outlook.helpful[index] else operator.gain
        if operator.mode == APPROACH:
            far, aim = _nearest(graph, model, slot, features, terrain, operator)
            pull = PULL * weight * closeness(far)
        else:
            share, far, aim = _delivery(evaluator, model, slot, features, terrain, operator)
            pull = PULL * weight * (0.8 * share + 0.2 * closeness(far))
        if aim != NOWHERE and outlook.helpful[index] and operator.mode != PUSH_ALL:
            if pull > strongest:
                strongest, leader, leader_aim, leader_far = pull, outlook.pursuits[index], aim, far
        elif aim != NOWHERE:
            result.pull += pull
            _consider(result, wide(operator.account), aim, far, weight)
    if leader >= 0:
        result.pull += strongest
        operator = graph.operators[leader]
        is_walk = operator.mode == APPROACH and leader_far - terrain.cells[leader_aim].penalty < _longest_way(terrain)
        _consider(result, wide(operator.account), leader_aim, leader_far, operator.urge)
        if is_walk and result.waypoint == NOWHERE:
            _hasten(result, wide(operator.account), leader_aim, leader_far, operator.urge)
    if result.waypoint != NOWHERE:
        focus(terrain, wide(result.waypoint))
        far = distance(terrain, wide(features.summary[0].cell), wide(result.waypoint), math.inf)
        result.pull += WAYPOINT * closeness(far)
        _consider(result, wide(EXPLORING), wide(result.waypoint), far, WAYPOINT)
        _hasten(result, wide(EXPLORING), wide(result.waypoint), far, WAYPOINT)
    return result.held - result.remaining + result.pull - result.repulsion


@inner
def _consider(result: np.record, account: int, aim: int, far: float, weight: float) -> None:
    """Make a target the aim if a step toward it gains more than a step toward the aim so far."""
    if weight / (1 + far) > result["slope"]:
        result["pursuit"], result["aim"], result["distance"], result["slope"] = account, aim, far, weight / (1 + far)


@inner
def _hasten(result: np.record, account: int, aim: int, far: float, weight: float) -> None:
    """Make a target the errand, and the aim too if a step toward it gains most once haste is counted."""
    result["errand"], result["way"] = account, weight * far
    _consider(result, account, aim, far, weight * (1 + result["haste"] * (1 + far) * math.log(FAINTEST) / PULL))


@inner
def _longest_way(terrain: Terrain) -> float:
    """Return the distance beyond which a way is taken to lead through a wall."""
    return max(STEP_COSTS[-1], len(terrain.cells) / 8)


@inner
def _nearest(
    graph: Graph, model: Model, slot: int, features: StateFeatures, terrain: Terrain, operator: np.record
) -> tuple[float, int]:
    """Return the distance and the cell of an operator's nearest target, or of the one that the plan has chosen."""
    here, targets = wide(features.summary[0].cell), graph.needs[wide(operator["targets"])]
    least, aim, stays = float(FAR), NOWHERE, False
    for index in range(targets.first, targets.last):
        kind = graph.summands[index].amount
        for thing in range(find(model, slot, features, kind)):
            cell = thing_cell(features, thing)
            is_chosen = operator["place"] == NOWHERE or operator["place"] == cell
            far = distance(terrain, here, cell, least) if is_chosen else float(FAR)
            if far < least and far + terrain.cells[cell].penalty < least:
                least, aim, stays = far + terrain.cells[cell].penalty, cell, terrain.stands[kind, cell]
    if stays:
        focus(terrain, aim)
        least = distance(terrain, here, aim, math.inf) + terrain.cells[aim].penalty
    return least, aim


@inner
def _pressure(
    evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain, operator: np.record
) -> float:
    """Return how hard an operator's targets press on the avatar, all together, and note the kind of the nearest."""
    graph, here, total, nearest = evaluator.graph, wide(features.summary[0].cell), 0.0, math.inf
    threats, cornering = graph.needs[wide(operator["targets"])], 0.0
    for index in range(threats.first, threats.last):
        kind, weight = graph.summands[index].amount, graph.summands[index].factor
        wanders = features.kinds[kind].category == Category.CHARACTER.value
        for thing in range(find(model, slot, features, kind)):
            far = distance(terrain, here, thing_cell(features, thing), NEAR)
            falloff = (1.0 + far) * (1.0 + far)
            total += weight / (falloff if wanders else falloff * falloff)
            if far < nearest:
                nearest, evaluator.evaluation[0].threat = far, kind
            if far < NEAR and terrain.passage[kind].corners:
                cornering = max(cornering, weight)
    if cornering > 0:
        room = room_left(model, slot, terrain, features, wide(ELBOW_ROOM)) / ELBOW_ROOM
        total += cornering * CORNERED * (1 - room / 2) * (room < 1)
    return total


@inner
def _delivery(
    evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain, operator: np.record
) -> tuple[float, float, int]:
    """Return how near an operator's movers are to its targets, and the distance and cell to push the next one from."""
    if operator["laid_for"] != _removable_targets(evaluator.graph, model, slot, features, terrain, operator):
        _lay_push_field(evaluator, model, slot, features, terrain, operator)
    pushes, movers = evaluator.pushes[operator["field"]], evaluator.graph.needs[wide(operator["movers"])]
    here, total, best, least, aim = wide(features.summary[0].cell), 0.0, 0.0, float(FAR), NOWHERE
    for index in range(movers.first, movers.last):
        for thing in range(find(model, slot, features, evaluator.graph.summands[index].amount)):
            cell = thing_cell(features, thing)
            near = closeness(pushes[cell] * 4.0) if pushes[cell] < FAR else 0.0
            total, best = total + (near - 1 if pushes[cell] < FAR else -STRANDED), max(best, near)
            stand, steps = cell, distance(terrain, here, cell, least)
            evaluator.evaluation[0].layout += (mix(cell, index) >> 16) * (operator["mode"] != HERD)
            for way in range(4 if operator["mode"] != HERD else 0):
                ahead, behind = beside(terrain, cell, way), wide(beside(terrain, cell, (way + 2) % 4))
                if ahead != NOWHERE and pushes[ahead] < pushes[cell] and is_free(terrain, behind):
                    around = distance(terrain, here, behind, least)
                    stand, steps = (behind, around) if stand == cell or around < steps else (stand, steps)
            behindhand = 100 if pushes[cell] == FAR else 2 * pushes[cell] * (operator["mode"] == HERD)
            far = steps + terrain.cells[stand].penalty + behindhand
            if far < least:
                least, aim = far, stand if steps else cell
    return total if operator["mode"] == PUSH_ALL else best, least, aim


@inner
def _lay_push_fields(
    evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain
) -> None:
    for operator in evaluator.graph.operators:
        if operator.field >= 0:
            _lay_push_field(evaluator, model, slot, features, terrain, operator)


@inner
def _lay_push_field(
    evaluator: LatticeEvaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain, operator: np.record
) -> None:
    """Compute the pushes that bring a thing to an operator's targets."""
    field, targets = evaluator.pushes[operator["field"]], evaluator.graph.needs[wide(operator["targets"])]
    for cell in range(len(field)):
        field[cell] = FAR
    for index in range(targets.first, targets.last):
        for thing in range(find(model, slot, features, evaluator.graph.summands[index].amount)):
            if operator["place"] == NOWHERE or operator["place"] == thing_cell(features, thing):
                field[thing_cell(features, thing)] = 0
    spread_pushes(terrain, field)
    operator["laid_for"] = _removable_targets(evaluator.graph, model, slot, features, terrain, operator)


@inner
def _removable_targets(
    graph: Graph, model: Model, slot: int, features: StateFeatures, terrain: Terrain, operator: np.record
) -> int:
    """Return a hash of the targets that stay put until they are used up, as a hole does until a crate fills it."""
    targets, digest = graph.needs[wide(operator["targets"])], 0
    for index in range(targets.first, targets.last):
        kind = graph.summands[index].amount
        if terrain.passage[kind].steady and terrain.passage[kind].removable and operator["place"] == NOWHERE:
            for thing in range(find(model, slot, features, kind)):
                digest += mix(thing_cell(features, thing), index) >> 16
    return digest


@inner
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


@inner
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
