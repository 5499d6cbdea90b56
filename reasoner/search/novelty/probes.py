"""Short simulations around the search: idling, redrawing the map, and sampling an action's risk."""

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner, kernel
from reasoner.search.features import ALIVE_AT, HEALTH_AT, is_lost, last_touched, read_state
from reasoner.search.integers import wide
from reasoner.search.model import ONGOING, PRESENT, Model, advance, copy_state, reseed
from reasoner.search.novelty.evaluation import evaluate, evaluate_counts, follow_map, step_reward
from reasoner.search.novelty.explorer import SearchState
from reasoner.search.novelty.rollouts import any_of, random_place
from reasoner.search.novelty.terrain import STEP_COSTS, distance, note_standing, redraw
from reasoner.search.novelty.tree import ANCHOR, FIRST_TRIAL, NO_NODE, ROOT, SPARE, best_child
from reasoner.search.rng import draw_seed
from reasoner.search.spatial import NO_KIND, Records

REPEATS = 4  # of the action itself in each sample, under as many seeds: a call each, where an escape takes dozens

RISK = np.dtype(
    [
        ("samples", "i8"),
        ("tries", "i8"),  # of the action's own step
        ("deaths", "i8"),  # in those
        ("cornered", "i8"),  # samples in which no sure escape was found after it
        ("losses", "f8"),  # those two together, in samples, each weighted by how much its threat is feared
        ("wounds", "i8"),  # tries in which the action cost health
        ("threat", "i8"),  # the kind last touched in a loss
    ],
    align=True,
)
TRIAL = np.dtype(
    [
        ("aversion", "f8"),  # set by the player, as are the next six: the cost of a certain loss
        ("dread", "f8"),  # the share of it that being cornered costs
        ("wound", "f8"),  # the cost of losing health
        ("enough", "i8"),  # samples of the best action
        ("escape", "i8"),  # steps that the avatar must be able to live after it
        ("streams", "i8"),  # that each of those must survive
        ("most_calls", "i8"),  # of a sample
        ("action", "i8"),  # this and the rest are the sample under way
        ("calls", "i8"),
        ("depth", "i8"),
        ("choice", "i8"),  # the action being tried at that depth
        ("guide", "i8"),  # the node of the search's line that it has followed so far, or NO_NODE
        ("passed", "i8"),  # the streams that it has survived
        ("fear", "f8"),  # of the last threat that it met
    ],
    align=True,
)


@kernel
def idle(model: Model, state: SearchState, steps: int, mapping: bool) -> tuple[int, bool, bool]:
    """Do nothing for a while from `ANCHOR`, to learn the drift of value and, if `mapping`, what stands still.

    Return the steps that the avatar lived, whether the world stayed as it was, and whether the map changed.
    """
    features, drift, summary = state.features, state.rollouts.drift, state.features.summary[0]
    slot, key, value, lived, still, redrawn = SPARE, 0, 0.0, 0, True, False
    copy_state(model, ANCHOR, slot)
    for depth in range(min(len(drift), state.tree.search[0].horizon + 1)):
        drift[depth] = 0.0
    while True:
        read_state(model, slot, features)
        over = summary.outcome != ONGOING or not features.amounts[ALIVE_AT]
        if mapping and (lived == 0 or lived == min(steps, 12)) and not over:
            note_standing(model, slot, state.terrain, features, lived > 0)
        if over:
            break
        before, value = value, evaluate_counts(state.evaluator, model, slot, features)
        drift[lived] = (value - before) * (lived > 0)
        still &= lived == 0 or summary.key == key
        key = summary.key
        if lived == steps:
            break
        advance(model, slot, 0)
        lived += 1
    if mapping:
        read_state(model, ANCHOR, features)
        redrawn = redraw(state.terrain, features)
        follow_map(state.evaluator, model, ANCHOR, features, state.terrain)
    return lived, still and not over, redrawn


@kernel
def look(model: Model, state: SearchState, slot: int, wandering: bool) -> None:
    """Read and evaluate a slot. A `wandering` avatar is first given a reachable place to explore."""
    read_state(model, slot, state.features)
    for _ in range(8 * wandering):
        place = random_place(model, slot, state.features, state.tree.stream)
        state.evaluator.evaluation[0].waypoint = place
        if 2 < distance(state.terrain, wide(state.features.summary[0].cell), place, np.inf) < STEP_COSTS[-1]:
            break
    evaluate(state.evaluator, model, slot, state.features, state.terrain)


@kernel
def weigh_risks(
    model: Model, state: SearchState, prospects: NDArray[np.float64], risks: Records, trials: Records, calls: int
) -> int:
    """Sample whichever action is best after its risk so far, until that one has enough samples."""
    read_state(model, wide(PRESENT), state.features)
    made, health, trial, untried = 0, state.features.amounts[HEALTH_AT], trials[0], state.rollouts.escapes
    while made < calls:
        if not trial.calls:
            best, highest = 0, -np.inf
            for action in range(len(risks)):
                cost = trial.aversion * risks[action].losses + trial.wound * risks[action].wounds / REPEATS
                value = prospects[action] - cost / trial.enough
                if value > highest:
                    best, highest = action, value
            if risks[best].samples >= trial.enough or highest == -np.inf:
                break
            copy_state(model, PRESENT, FIRST_TRIAL)
            trial.action, trial.depth, trial.passed, untried[0] = best, 0, 0, 1 << best
            trial.guide = ROOT if state.tree.search[0].size else NO_NODE
        _try_escape(model, state, trial, risks[trial.action], health)
        made += 1
    return made


@inner
def _try_escape(model: Model, state: SearchState, trial: np.record, risk: np.record, health: float) -> None:
    """Make one call of a sample: the action, and then a depth-first search for a way to stay alive.

    Each step of the escape must survive several new random streams, so that it counts on no luck. The line that
    the search found is tried first: a narrow way out is seldom found blindly.
    """
    features, stream, untried, depth = state.features, state.tree.stream, state.rollouts.escapes, trial["depth"]
    if not trial["passed"]:
        nodes, guide = state.tree.nodes, trial["guide"]
        if guide != NO_NODE:
            trial["guide"] = guide = best_child(nodes, guide, -1 if depth else trial["action"])
        trial["choice"] = any_of(wide(untried[depth]), stream) if guide == NO_NODE else nodes[guide]["action"]
        untried[depth] &= ~(1 << trial["choice"])
    slot = FIRST_TRIAL + depth + 1
    copy_state(model, slot - 1, slot)
    reseed(model, slot, draw_seed(stream))
    advance(model, slot, trial["choice"])
    read_state(model, slot, features)
    trial["calls"], trial["passed"] = trial["calls"] + 1, trial["passed"] + 1
    barred = step_reward(state.evaluator, model, slot, features, state.terrain) == -np.inf
    is_fatal = barred or (is_lost(features) and state.tree.search[0].fears_loss)
    if is_fatal:
        risk["threat"] = last_touched(features)
        trial["fear"] = 1.0 if barred or risk["threat"] == NO_KIND else state.terrain.passage[risk["threat"]]["fear"]
    if depth == 0:
        risk["tries"], risk["deaths"] = risk["tries"] + 1, risk["deaths"] + is_fatal
        risk["wounds"] += not is_fatal and features.amounts[HEALTH_AT] < health
        risk["losses"] += trial["fear"] * is_fatal / REPEATS
        if trial["passed"] < REPEATS:
            return
    if is_fatal:
        trial["passed"], trial["guide"] = 0, NO_NODE
        while depth >= 0 and not untried[depth]:
            depth -= 1
    elif depth == 0 or trial["passed"] == trial["streams"]:
        depth, trial["passed"] = depth + 1 if features.summary[0].outcome == ONGOING else trial["escape"] + 1, 0
        untried[depth] = state.tree.search[0].allowed
    trial["depth"] = depth
    if not 0 <= depth <= trial["escape"] or trial["calls"] == trial["most_calls"]:
        cornered = trial["calls"] > REPEATS and depth <= trial["escape"]
        risk["samples"], risk["cornered"], trial["calls"] = risk["samples"] + 1, risk["cornered"] + cornered, 0
        risk["losses"] += trial["fear"] * trial["dread"] * cornered
