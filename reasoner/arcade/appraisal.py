"""The value of a state, by the lattice: the contacts still needed to win, what is held, and how near the targets are.

The lattice is read as an AND/OR graph. A *need* is a bound on a sum of levels; an *operator* is a contact, key or
process, which has needs and serves others. The cost of winning is the additive heuristic of planning over that graph.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade.senses import NOWHERE, Senses, find, has_changed, thing_cell
from reasoner.arcade.terrain import FAR, Terrain, beside, field_from, is_free, spread_pushes
from reasoner.jit import inlined, inner
from reasoner.search.chance import mix
from reasoner.search.integers import wide
from reasoner.search.model import Model
from reasoner.search.spatial import Records

NONE = -1  # as a need or an operator
WINNING = 0  # the need at the root
IDLE, APPROACH, PUSH_ONE, PUSH_ALL, HERD, AVOID = range(6)  # how the avatar's place bears on an operator
MOST_PURSUITS = 12
DEAD_END = 8.0  # the cost of a need that nothing serves
UNREACHED = 1e9
PULL = 0.9  # of standing beside a target, as a share of what touching it brings
STRANDED = 3.0  # the cost of a thing that must be pushed home and no longer can be
LURE = 0.4  # the worth of the place that a bored avatar explores

NEED = np.dtype(
    [
        ("first", "i4"),  # its span of `Agenda.summands`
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
        ("first", "i4"),  # its span of `Agenda.wants`
        ("last", "i4"),
        ("mode", "i4"),
        ("movers", "i4"),  # the needs that its two things exist
        ("targets", "i4"),
        ("field", "i4"),  # its row of `Agenda.pushes`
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
VERDICT = np.dtype(
    [
        ("remaining", "f8"),
        ("held", "f8"),
        ("pull", "f8"),
        ("pursuit", "i4"),  # the operator that pulls hardest
        ("aim", "i4"),  # the cell that it pulls toward
        ("distance", "f8"),
        ("slope", "f8"),
        ("layout", "i8"),  # a hash of where the things to be moved are; 0 if there are none
        ("lure", "i4"),  # set by the player: a cell to explore, or NOWHERE
        ("wary", "?"),  # set by the player: whether threats repel
    ],
    align=True,
)


class Agenda(NamedTuple):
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
    verdict: Records  # one element: the parts of the last appraisal


@inlined
def appraise_standing(agenda: Agenda, senses: Senses) -> int:
    """Value what does not depend on places, for the state just sensed; return the index of its outlook."""
    signature, held = 1, 0.0
    for need in agenda.needs:
        total = 0.0
        for index in range(need.first, need.last):
            total += senses.levels[agenda.summands[index].level] * agenda.summands[index].factor
        need.missing = max(0.0, need.sign * (need.bound - total))
        signature = signature * 1_000_003 + int(need.missing)
    signature = mix(signature, 0) | 1
    index = (signature >> 1) & (len(agenda.outlooks) - 1)
    if agenda.outlooks[index].signature != signature:
        agenda.outlooks[index].signature = signature
        _regress(agenda, agenda.outlooks[index])
    for level in range(len(senses.levels)):
        held += agenda.worth[level, 0] * min(senses.levels[level], agenda.worth[level, 1])
    agenda.verdict[0].remaining, agenda.verdict[0].held = agenda.outlooks[index].remaining, held
    return index


@inner
def _cost(need: np.record) -> float:
    return need["missing"] * need["unit"] + need["way"] if need["missing"] else 0.0


@inner
def _regress(agenda: Agenda, outlook: np.record) -> None:
    """Find the cost of winning, and the operators that can be carried out now, those on the way to the win first."""
    for need in agenda.needs:
        need.way, need.open = UNREACHED if need.served else DEAD_END, False
    _relax(agenda)
    for index in range(len(agenda.needs) - 1, -1, -1):
        if agenda.needs[index].missing and agenda.needs[index].way >= UNREACHED:  # served only in a circle
            agenda.needs[index].way = DEAD_END
            _relax(agenda)
    _mark_helpful(agenda)
    outlook["remaining"], outlook["size"] = _cost(agenda.needs[WINNING]), 0
    for turn in range(2 * len(agenda.operators)):
        index, helpful = turn % len(agenda.operators), turn < len(agenda.operators)
        operator = agenda.operators[index]
        ready = operator.cost < operator.surcharge + 0.5
        urgent = (operator.helpful and ready) or operator.mode == PUSH_ALL
        wanted = urgent if helpful else not urgent and ready and operator.gain != 0
        if wanted and operator.mode != IDLE and outlook["size"] < MOST_PURSUITS:
            outlook["pursuits"][outlook["size"]], outlook["helpful"][outlook["size"]] = index, helpful
            outlook["size"] += 1


@inner
def _relax(agenda: Agenda) -> None:
    """Lower the cost of each need to that of its cheapest operator, until none falls."""
    changed = True
    while changed:
        changed = False
        for operator in agenda.operators:
            operator.cost, operator.helpful = operator.surcharge, False
            for index in range(operator.first, operator.last):
                operator.cost += _cost(agenda.needs[agenda.wants[index]])
        for service in agenda.services:
            if agenda.operators[service.operator].cost < agenda.needs[service.need].way:
                agenda.needs[service.need].way, changed = agenda.operators[service.operator].cost, True


@inner
def _mark_helpful(agenda: Agenda) -> None:
    """Walk down from the win through every unmet need, by each operator that is about as cheap as its best."""
    agenda.needs[WINNING].open = changed = True
    while changed:
        changed = False
        for service in agenda.services:
            need, operator = agenda.needs[service.need], agenda.operators[service.operator]
            if need.open and need.missing and not operator.helpful and operator.cost < need.way + DEAD_END / 2:
                operator.helpful = changed = True
                for index in range(operator.first, operator.last):
                    agenda.needs[agenda.wants[index]].open = True


@inner
def closeness(distance: float) -> float:
    """Fall from 1 with the logarithm of a distance, so that near targets draw harder but far ones still draw."""
    return 1 - math.log(np.float32(1 + distance)) / math.log(4000)


@inlined
def appraise(model: Model, slot: int, agenda: Agenda, senses: Senses, terrain: Terrain) -> float:
    """Return the value of the state just sensed, and leave its parts in `agenda.verdict`."""
    outlook, verdict = agenda.outlooks[appraise_standing(agenda, senses)], agenda.verdict[0]
    field = terrain.fields[field_from(terrain, senses.sight[0].cell)]
    verdict.pull, verdict.pursuit, verdict.aim, verdict.slope, verdict.layout = 0.0, NONE, NOWHERE, 0.0, 0
    strongest, leader, leader_aim, leader_distance = 0.0, NONE, NOWHERE, 0.0
    for index in range(outlook.size):
        operator = agenda.operators[outlook.pursuits[index]]
        if operator.mode == AVOID:
            if verdict.wary:
                verdict.pull += operator.gain * _pressure(model, slot, agenda, senses, operator.targets, field)
            continue
        weight = operator.urge if outlook.helpful[index] else operator.gain
        if operator.mode == APPROACH:
            distance, aim = _nearest(model, slot, agenda, senses, terrain, operator.targets, field)
            pull = PULL * weight * closeness(distance)
        else:
            share, distance, aim = _delivery(model, slot, agenda, senses, terrain, operator, field)
            pull = PULL * weight * (0.8 * share + 0.2 * closeness(distance))
        if aim != NOWHERE and outlook.helpful[index] and operator.mode != PUSH_ALL:
            if pull > strongest:
                strongest, leader, leader_aim, leader_distance = pull, outlook.pursuits[index], aim, distance
        elif aim != NOWHERE:
            verdict.pull += pull
            _consider(verdict, outlook.pursuits[index], aim, distance, weight)
    if leader != NONE:
        verdict.pull += strongest
        _consider(verdict, leader, leader_aim, leader_distance, agenda.operators[leader].urge)
    if verdict.lure != NOWHERE:
        verdict.pull += LURE * closeness(field[verdict.lure])
        _consider(verdict, wide(NONE), wide(verdict.lure), float(field[verdict.lure]), LURE)
    return verdict.held - verdict.remaining + verdict.pull


@inlined
def _consider(verdict: np.record, pursuit: int, aim: int, distance: float, weight: float) -> None:
    """Make a target the aim if a step toward it gains more than a step toward the aim so far."""
    if weight / (1 + distance) > verdict["slope"]:
        verdict["pursuit"], verdict["aim"], verdict["distance"] = pursuit, aim, distance
        verdict["slope"] = weight / (1 + distance)


@inlined
def _nearest(
    model: Model, slot: int, agenda: Agenda, senses: Senses, terrain: Terrain, need: int, field: NDArray[np.int16]
) -> tuple[float, int]:
    """Return the distance and the cell of the nearest thing among those that a need counts."""
    least, aim = float(FAR), NOWHERE
    for index in range(agenda.needs[need].first, agenda.needs[need].last):
        for thing in range(find(model, slot, senses, agenda.summands[index].level)):
            cell = thing_cell(senses, thing)
            if field[cell] < least and field[cell] + terrain.cells[cell].weariness < least:
                least, aim = field[cell] + float(terrain.cells[cell].weariness), cell
    return least, aim


@inlined
def _pressure(model: Model, slot: int, agenda: Agenda, senses: Senses, need: int, field: NDArray[np.int16]) -> float:
    """Return how hard the things that a need counts press on the avatar, all together."""
    total = 0.0
    for index in range(agenda.needs[need].first, agenda.needs[need].last):
        for thing in range(find(model, slot, senses, agenda.summands[index].level)):
            total += 1 / (1.0 + field[thing_cell(senses, thing)]) ** 2
    return total


@inner
def _delivery(
    model: Model,
    slot: int,
    agenda: Agenda,
    senses: Senses,
    terrain: Terrain,
    operator: np.record,
    field: NDArray[np.int16],
) -> tuple[float, float, int]:
    """Return how near an operator's movers are to its targets, and the distance and cell to push the next one from."""
    pushes, movers = agenda.pushes[operator["field"]], agenda.needs[wide(operator["movers"])]
    total, best, least, aim = 0.0, 0.0, float(FAR), NOWHERE
    for index in range(movers.first, movers.last):
        for thing in range(find(model, slot, senses, agenda.summands[index].level)):
            cell = thing_cell(senses, thing)
            near = closeness(pushes[cell] * 4.0) if pushes[cell] < FAR else 0.0
            total, best = total + (near - 1 if pushes[cell] < FAR else -STRANDED), max(best, near)
            stand = cell
            agenda.verdict[0].layout += (mix(cell, index) >> 16) * (operator["mode"] != HERD)
            for way in range(4 if operator["mode"] != HERD else 0):
                ahead, behind = beside(terrain, cell, way), beside(terrain, cell, (way + 2) % 4)
                onward = ahead != NOWHERE and pushes[ahead] < pushes[cell] and is_free(terrain, behind)
                if onward and (stand == cell or field[behind] < field[stand]):
                    stand = behind
            distance = field[stand] + float(terrain.cells[stand].weariness) + (pushes[cell] == FAR) * 100
            if distance < least:
                least, aim = distance, stand if field[stand] else cell
    return total if operator["mode"] == PUSH_ALL else best, least, aim


@inner
def lay_push_fields(model: Model, slot: int, agenda: Agenda, senses: Senses, terrain: Terrain) -> None:
    """Compute, for each operator that moves things, the field of its targets in the slot just sensed."""
    for operator in agenda.operators:
        if operator.field != NONE:
            field, targets = agenda.pushes[operator.field], agenda.needs[operator.targets]
            for cell in range(len(field)):
                field[cell] = FAR
            for index in range(targets.first, targets.last):
                for thing in range(find(model, slot, senses, agenda.summands[index].level)):
                    field[thing_cell(senses, thing)] = 0
            spread_pushes(terrain, field)


@inlined
def prize(agenda: Agenda, senses: Senses, terrain: Terrain) -> float:
    """Return what the user's edits add to the step just sensed: -inf if it did something forbidden."""
    total = 0.0
    for index in range(senses.sight[0].collisions):
        total += agenda.prizes[senses.events[index].first, senses.events[index].second]
    if terrain.cells[senses.sight[0].cell].forbidden:
        return -np.inf
    return total if total <= 0 or has_changed(senses) else 0.0
