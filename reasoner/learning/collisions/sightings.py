"""Inferring the collisions that the game does not report, from what was near a thing just before it vanished.

A kind counts as its partner only if it is near far more often then than at other times, so both are sampled.
"""

from reasoner.jit import inner
from reasoner.learning.collisions.evidence import (
    BACKGROUND,
    FELL,
    ROSE,
    SIGHTED,
    STAYED,
    VANISHED,
    Evidence,
    note_meeting,
)
from reasoner.search.features import StateFeatures, is_avatar, is_shot
from reasoner.search.integers import wide
from reasoner.search.model import Model
from reasoner.search.rng import mix
from reasoner.search.spatial import Records, locate

NEAR = 1.99  # cells across and down together: further than that, two things would seldom meet in one step
COMMON = 200  # times that an amount has risen or fallen, after which that is no reason to look
SAMPLING = 32  # steps between two looks at a thing that stayed
MOST_SAMPLES = 400  # of those, for each kind


@inner
def note_sightings(evidence: Evidence, model: Model, earlier: int, slot: int, features: StateFeatures) -> None:
    """Look at the step just read, which led from the state in the slot `earlier` to that in `slot`."""
    step, kinds = evidence.pairs[BACKGROUND].tried, len(features.kinds)
    for kind in range(kinds if _is_rare(evidence, features) else 0):
        if features.amounts[kind] == features.before[kind] - 1 and not _is_reported(features, kind):
            count = locate(model, earlier, kind, evidence.places)
            if locate(model, slot, kind, features.things) == count - 1:
                missing = _missing(evidence.places, features.things, count)
                _look_around(evidence, model, earlier, features, kind, missing, wide(VANISHED))
    kind = step // SAMPLING % kinds
    is_due = step % SAMPLING == 0 and evidence.looks[kind, STAYED] < MOST_SAMPLES
    if is_due and features.amounts[kind] >= features.before[kind] > 0:
        chosen = (mix(step, kind) >> 8 & 0xFFFFFF) % locate(model, earlier, kind, evidence.places)
        _look_around(evidence, model, earlier, features, kind, chosen, wide(STAYED))


@inner
def _is_rare(evidence: Evidence, features: StateFeatures) -> bool:
    """Tell whether the step changed any amount in a way that has not been seen often."""
    is_rare = False
    for at in range(len(features.amounts)):
        change = features.amounts[at] - features.before[at]
        is_rare |= change != 0 and evidence.shifts[BACKGROUND, at, ROSE if change > 0 else FELL].times <= COMMON
    return is_rare


@inner
def _is_reported(features: StateFeatures, kind: int) -> bool:
    """Tell whether the game says what a kind has met in this step."""
    is_reported = is_avatar(features, kind) or is_shot(features, kind)
    for index in range(features.summary[0].collisions):
        is_reported |= kind in (features.events[index].first, features.events[index].second)
    return is_reported


@inner
def _missing(before: Records, after: Records, count: int) -> int:
    """Return which of so many things is gone: the one without which the rest moved least. Both lists go by age."""
    missing, saved, most = 0, 0.0, 0.0
    for index in range(count - 1):
        saved += _apart(before, index + 1, after, index) - _apart(before, index, after, index)
        if saved > most:
            missing, most = index + 1, saved
    return missing


@inner
def _apart(ones: Records, one: int, others: Records, other: int) -> float:
    return abs(ones[one].x - others[other].x) + abs(ones[one].y - others[other].y)


@inner
def _look_around(
    evidence: Evidence, model: Model, slot: int, features: StateFeatures, kind: int, thing: int, fate: int
) -> None:
    """Count the kinds that are near one of `Evidence.places`. If that vanished, each of them may have met it."""
    evidence.looks[kind, fate] += 1
    for other in range(len(features.kinds)):
        is_near = False
        if other != kind and not (is_avatar(features, other) or is_shot(features, other)):
            for index in range(locate(model, slot, other, features.things)):
                is_near |= _apart(evidence.places, thing, features.things, index) < NEAR
        evidence.nearby[kind, fate, other] += is_near
        if is_near and fate == VANISHED:
            note_meeting(evidence, features, kind, other, wide(SIGHTED))
