"""Counting what followed each simulated collision, for a player that has no rule text."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import by_reference, inner
from reasoner.search.category import Category
from reasoner.search.features import ALIVE_AT, HEALTH_AT, NOWHERE, StateFeatures, find, is_avatar, is_shot, thing_cell
from reasoner.search.integers import wide
from reasoner.search.model import LOSS, ONGOING, WIN, Model
from reasoner.search.novelty.terrain import Terrain, beside
from reasoner.search.spatial import THING, Arena, Records

MOST_PAIRS = 255
STOCKS = 32  # larger stocks of a resource are counted with the last of these
LEVELS = 64  # larger values of an amount are counted with this one
ROSE, FELL = 0, 1
STAYED, VANISHED = 0, 1
SHOWN, SIGHTED = 0, 1  # a collision is reported or follows from a push; or one thing vanished near the other
MOST_BIRTHS = 200  # of a kind, whose places are looked at
BACKGROUND = 0  # the row of `Evidence.pairs` that counts every step

PAIR = np.dtype(
    [
        ("first", "i4"),
        ("second", "i4"),
        ("tried", "i8"),
        ("worked", "i8"),
        ("yielded", "i8"),  # the avatar walked on into the place of the other, a movable thing
        ("how", "i8"),  # SHOWN or SIGHTED
        ("step", "i8"),  # the last in which it was counted
    ],
    align=True,
)
SHIFT = np.dtype([("times", "i8"), ("amount", "f8")], align=True)
TRIAL = np.dtype(
    [
        ("tried", "i8"),
        ("worked", "i8"),
        ("removed", "i8"),  # the thing that is not the avatar
        ("fatal", "i8"),
    ],
    align=True,
)
END = np.dtype([("times", "i8"), ("lowest", "f8"), ("highest", "f8")], align=True)


@by_reference
class Evidence(NamedTuple):
    """A collision *worked* if one of its two things went, or if it was the avatar's and changed what that has."""

    rows: NDArray[np.uint8]  # by SHOWN or SIGHTED, and two kinds: their row of `pairs`, or 0 if they have not met
    pairs: Records
    shifts: Records  # by pair, amount, and ROSE or FELL: in the steps when it worked
    trials: Records  # by pair, resource and the stock held before
    ends: Records  # by loss or win, amount, and ROSE or FELL: where it stood when it changed in the last step
    ranges: NDArray[np.float64]  # by amount, and ROSE or FELL: the furthest that it has gone with the game going on
    survived: NDArray[np.bool_]  # by amount and value, up to `LEVELS`: whether the game has gone on there
    left_at_wins: NDArray[np.float64]  # by amount: the most that any win has left
    births: NDArray[np.int64]  # by two kinds: how often a new one of the first lay in a cell with one of the second
    looks: NDArray[np.int64]  # by kind, and STAYED or VANISHED: at the surroundings of such a thing
    nearby: NDArray[np.int64]  # the same, and by another kind: how often one of those was near
    places: Records  # room for the things of one kind
    totals: NDArray[np.int64]  # the losses, the wins, and the rows of `pairs` in use


def new_evidence(arena: Arena, amounts: int, kept: bool) -> Evidence:
    """Return empty tables, or if they are not `kept`, tables without room."""
    kinds, pairs = len(arena.kinds) * kept, (MOST_PAIRS + 1) * kept
    return Evidence(
        np.zeros((2, kinds, kinds), np.uint8),
        np.zeros(pairs, PAIR),
        np.zeros((pairs, amounts, 2), SHIFT),
        np.zeros((pairs, len(arena.resources), STOCKS), TRIAL),
        np.zeros((2, amounts, 2), END),
        np.tile([-np.inf, np.inf], (amounts, 1)),
        np.zeros((amounts, LEVELS + 1), np.bool_),
        np.zeros(amounts),
        np.zeros((kinds, kinds), np.int64),
        np.zeros((kinds, 2), np.int64),
        np.zeros((kinds, 2, kinds), np.int64),
        np.zeros(2 * arena.width * arena.height * kept, THING),
        np.array([0, 0, 1]),
    )


@inner
def note_step(evidence: Evidence, features: StateFeatures, terrain: Terrain, origin: int, way: int) -> None:
    """Count the step just read, which began in the cell `origin` with the key that points this way, if any."""
    summary = features.summary[0]
    evidence.pairs[BACKGROUND].tried += 1
    _note_shifts(evidence, features, wide(BACKGROUND))
    for index in range(summary.collisions):
        first, second = wide(features.events[index].first), wide(features.events[index].second)
        pair = evidence.pairs[note_meeting(evidence, features, first, second, wide(SHOWN))]
        if (is_avatar(features, first) or is_avatar(features, second)) and 2 * pair.worked < pair.tried:
            kind = second if is_avatar(features, first) else first
            pair.yielded += _note_push(evidence, features, terrain, kind, origin, way)
    if summary.outcome in (WIN, LOSS):
        _note_end(evidence, features, int(summary.outcome == WIN))
    for at in range(len(features.amounts) if summary.outcome == ONGOING else 0):
        evidence.ranges[at, ROSE] = max(evidence.ranges[at, ROSE], features.amounts[at])
        evidence.ranges[at, FELL] = min(evidence.ranges[at, FELL], features.amounts[at])
        evidence.survived[at, min(max(int(features.amounts[at]), 0), LEVELS)] = True


@inner
def note_births(evidence: Evidence, model: Model, slot: int, features: StateFeatures) -> None:
    """Count what is where the newest thing lies, for each kind that has grown in the step just read."""
    for kind in range(len(features.kinds)):
        has_grown = features.amounts[kind] > features.before[kind]
        if has_grown and evidence.shifts[BACKGROUND, kind, ROSE].times <= MOST_BIRTHS:
            cell = thing_cell(features, find(model, slot, features, kind) - 1)
            for other in range(len(features.kinds)):
                is_there, is_mine = False, is_avatar(features, other) or is_shot(features, other)
                for thing in range(0 if is_mine else find(model, slot, features, other)):
                    is_there |= thing_cell(features, thing) == cell
                evidence.births[kind, other] += is_there


@inner
def _note_push(evidence: Evidence, features: StateFeatures, terrain: Terrain, kind: int, origin: int, way: int) -> bool:
    """Infer a collision that is not reported: a movable thing that gave way met what stands beyond it, or went with it.

    Return whether it gave way.
    """
    cell = wide(beside(terrain, origin, way)) if way >= 0 else NOWHERE
    if cell == NOWHERE or features.kinds[kind].category != Category.MOVABLE.value:
        return False
    went, beyond = features.amounts[kind] < features.before[kind], wide(beside(terrain, cell, way))
    for other in range(len(features.kinds) if beyond != NOWHERE and (went or cell == features.summary[0].cell) else 0):
        is_movable = features.kinds[other].category == Category.MOVABLE.value
        went_too = went and features.amounts[other] < features.before[other]
        if other != kind and (went_too if is_movable else terrain.stands[other, beyond]):
            note_meeting(evidence, features, kind, other, wide(SHOWN))
    return cell == features.summary[0].cell


@inner
def note_meeting(evidence: Evidence, features: StateFeatures, first: int, second: int, how: int) -> int:
    """Count a collision of two kinds that was SHOWN or SIGHTED, once a step; return their row."""
    fresh = evidence.totals[2]
    if not evidence.rows[how, first, second] and fresh <= (MOST_PAIRS if how == SHOWN else MOST_PAIRS // 2):
        evidence.rows[how, first, second] = evidence.rows[how, second, first] = fresh
        evidence.pairs[fresh].first, evidence.pairs[fresh].second, evidence.pairs[fresh].how = first, second, how
        evidence.totals[2] += 1
    row, step = wide(evidence.rows[how, first, second]), evidence.pairs[BACKGROUND].tried
    if row and evidence.pairs[row].step != step:
        evidence.pairs[row].step = step
        _note_collision(evidence, features, row)
    return row


@inner
def _note_collision(evidence: Evidence, features: StateFeatures, row: int) -> None:
    pair, amounts, before, kinds = evidence.pairs[row], features.amounts, features.before, len(features.kinds)
    worked = amounts[pair.first] < before[pair.first] or amounts[pair.second] < before[pair.second]
    if is_avatar(features, pair.first) or is_avatar(features, pair.second):
        for at in range(len(amounts)):
            worked |= amounts[at] != before[at] and (at >= kinds or features.summary[0].outcome == WIN)
    other = pair.second if is_avatar(features, pair.first) else pair.first
    pair.tried += 1
    pair.worked += worked
    if worked:
        _note_shifts(evidence, features, row)
    for resource in range(len(amounts) + HEALTH_AT - kinds):
        trial = evidence.trials[row, resource, min(max(int(before[kinds + resource]), 0), STOCKS - 1)]
        trial.tried += 1
        trial.worked += worked
        trial.removed += amounts[other] < before[other]
        trial.fatal += amounts[ALIVE_AT] < before[ALIVE_AT]


@inner
def _note_shifts(evidence: Evidence, features: StateFeatures, row: int) -> None:
    for at in range(len(features.amounts)):
        change = features.amounts[at] - features.before[at]
        if change:
            shift = evidence.shifts[row, at, ROSE if change > 0 else FELL]
            shift.times += 1
            shift.amount += change


@inner
def _note_end(evidence: Evidence, features: StateFeatures, won: int) -> None:
    """Count what changed in a game's last step. In a loss, the avatar's death explains everything."""
    evidence.totals[won] += 1
    amounts = len(features.amounts)
    for at in range(amounts if won or features.amounts[ALIVE_AT] else 0):
        now = features.amounts[at]
        evidence.left_at_wins[at] = max(evidence.left_at_wins[at], now * won)
        if now != features.before[at]:
            end = evidence.ends[won, at, ROSE if now > features.before[at] else FELL]
            end.lowest, end.highest = (min(end.lowest, now), max(end.highest, now)) if end.times else (now, now)
            end.times += 1
    evidence.ends[won, amounts + ALIVE_AT, FELL].times += not (won or features.amounts[ALIVE_AT])
