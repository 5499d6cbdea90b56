"""Short simulations around the search: idling, redrawing the map, and sampling an action's risk."""

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade.appraisal import appraise, appraise_standing, lay_push_fields, prize
from reasoner.arcade.dives import any_of, random_place
from reasoner.arcade.explorer import Mind
from reasoner.arcade.senses import ALIVE_LEVEL, HEALTH_LEVEL, Senses, is_avatar, sense
from reasoner.arcade.terrain import STEP_COSTS, distance, note_standing, redraw
from reasoner.arcade.tree import ANCHOR, FIRST_TRIAL, SPARE
from reasoner.jit import inner, kernel
from reasoner.search.chance import draw_seed
from reasoner.search.integers import wide
from reasoner.search.model import LOSS, ONGOING, PRESENT, Model, advance, copy_state, reseed
from reasoner.search.spatial import NO_KIND, Records

ESCAPE = 4  # steps that the avatar must be able to live after a sampled action
RISK = np.dtype([("samples", "i8"), ("deaths", "i8"), ("harm", "f8"), ("threat", "i8")], align=True)


@kernel
def idle(model: Model, mind: Mind, steps: int, mapping: bool) -> tuple[int, bool, bool]:
    """Do nothing for a while from `ANCHOR`, to learn the drift of value and, if `mapping`, what stands still.

    Return the steps that the avatar lived, whether the world stayed as it was, and whether the map changed.
    """
    senses, drift, verdict, sight = mind.senses, mind.dives.drift, mind.agenda.verdict[0], mind.senses.sight[0]
    slot, key, value, lived, still, redrawn = SPARE, 0, 0.0, 0, True, False
    copy_state(model, ANCHOR, slot)
    for depth in range(min(len(drift), mind.tree.search[0].horizon + 1)):
        drift[depth] = 0.0
    while True:
        sense(model, slot, senses)
        over = sight.outcome != ONGOING or not senses.levels[ALIVE_LEVEL]
        if mapping and (lived == 0 or lived == min(steps, 12)) and not over:
            note_standing(model, slot, mind.terrain, senses, lived > 0)
        if over:
            break
        appraise_standing(mind.agenda, senses)
        drift[lived] = (verdict.held - verdict.remaining - value) * (lived > 0)
        still &= lived == 0 or sight.key == key
        key, value = sight.key, verdict.held - verdict.remaining
        if lived == steps:
            break
        advance(model, slot, 0)
        lived += 1
    if mapping:
        sense(model, ANCHOR, senses)
        redrawn = redraw(mind.terrain, senses)
        lay_push_fields(model, ANCHOR, mind.agenda, senses, mind.terrain)
    return lived, still and not over, redrawn


@kernel
def look(model: Model, mind: Mind, slot: int, wandering: bool) -> None:
    """Sense and appraise a slot. A `wandering` avatar is first given a reachable place to explore."""
    sense(model, slot, mind.senses)
    for _ in range(8 * wandering):
        place = random_place(model, slot, mind.senses, mind.tree.stream)
        mind.agenda.verdict[0].lure = place
        if 2 < distance(mind.terrain, wide(mind.senses.sight[0].cell), place) < STEP_COSTS[-1]:
            break
    appraise(model, slot, mind.agenda, mind.senses, mind.terrain)


@kernel
def weigh_risks(
    model: Model, mind: Mind, prospects: NDArray[np.float64], risks: Records, aversion: float, enough: int, calls: int
) -> int:
    """Sample whichever action is best after its risk so far, until that one has `enough` samples."""
    sense(model, wide(PRESENT), mind.senses)
    made, health = 0, mind.senses.levels[HEALTH_LEVEL]
    while made < calls:
        best, highest = 0, -np.inf
        for action in range(len(risks)):
            value = prospects[action] - (aversion * risks[action].deaths + risks[action].harm) / enough
            if value > highest:
                best, highest = action, value
        if risks[best].samples >= enough or highest == -np.inf:
            break
        made += _sample(model, mind, best, risks[best], health, calls - made)
    return made


@inner
def _sample(model: Model, mind: Mind, action: int, risk: np.record, health: float, calls: int) -> int:
    """Take an action under a new random stream, then search depth-first for a way to stay alive."""
    senses, stream, untried = mind.senses, mind.tree.stream, mind.dives.escapes
    copy_state(model, PRESENT, FIRST_TRIAL)
    reseed(model, FIRST_TRIAL, draw_seed(stream))
    depth, made, untried[0] = 0, 0, 1 << action
    while 0 <= depth <= ESCAPE and made < calls:
        if not untried[depth]:
            depth -= 1
            continue
        choice, slot = any_of(wide(untried[depth]), stream), FIRST_TRIAL + depth + 1
        untried[depth] &= ~(1 << choice)
        copy_state(model, slot - 1, slot)
        advance(model, slot, choice)
        made += 1
        sense(model, slot, senses)
        ending = senses.sight[0].outcome
        lost = ending == LOSS or (ending == ONGOING and not senses.levels[ALIVE_LEVEL])
        if (lost and mind.tree.search[0].fears_loss) or prize(mind.agenda, senses, mind.terrain) == -np.inf:
            risk["threat"] = _culprit(senses)
            continue
        risk["harm"] += (depth == 0 and senses.levels[HEALTH_LEVEL] < health) * mind.agenda.worth[HEALTH_LEVEL, 0]
        depth = depth + 1 if ending == ONGOING else ESCAPE + 1
        untried[depth] = mind.tree.search[0].allowed
    risk["samples"] += 1
    risk["deaths"] += depth < 0
    return made


@inner
def _culprit(senses: Senses) -> int:
    """Return the kind that the avatar touched last in the step just sensed."""
    kind = NO_KIND
    for index in range(senses.sight[0].collisions):
        event = senses.events[index]
        if is_avatar(senses, event.first) or is_avatar(senses, event.second):
            kind = event.second if is_avatar(senses, event.first) else event.first
    return kind
