"""The lattice player's search: rollouts from the best and the most novel nodes of one tree, with one random stream.

It joins best-first width search (several queues, duplicates merged, count-based novelty) to rollouts that follow the
lattice's distance fields. Every action of every node is tried in the end, so on a small game without chance it is a
complete solver.
"""

import math
from typing import NamedTuple

import numpy as np

from reasoner.jit import by_reference, inner, kernel
from reasoner.learning.collisions.evidence import Evidence, note_births, note_step
from reasoner.learning.collisions.sightings import note_sightings
from reasoner.search.clock import microseconds
from reasoner.search.features import (
    NOWHERE,
    StateFeatures,
    cell_at,
    find,
    has_changed,
    is_avatar,
    is_lost,
    is_shot,
    last_touched,
    read_state,
)
from reasoner.search.integers import wide
from reasoner.search.model import LOSS, ONGOING, WIN, Model, advance, copy_state
from reasoner.search.novelty.evaluation import FIRST_ACCOUNT, NOTHING, Evaluator, evaluate, step_account, step_reward
from reasoner.search.novelty.precedent import PLACES, arrangement
from reasoner.search.novelty.rollouts import (
    MACRO_LENGTHS,
    PURSUE,
    SCRIPTED,
    VISIT,
    Rollouts,
    any_of,
    choose_style,
    next_action,
)
from reasoner.search.novelty.terrain import Terrain, note_passage
from reasoner.search.novelty.tree import (
    ANCHOR,
    BY_NOVELTY,
    BY_VALUE,
    FIRST_KEPT,
    NO_NODE,
    NO_SLOT,
    QUEUES,
    RECENT,
    ROOT,
    SCRATCH,
    SPARE,
    Tree,
    add_node,
    offer,
    pop,
    push,
    secured,
    tally,
    twin,
    unproven,
)
from reasoner.search.rng import draw_seed, mix, uniform
from reasoner.search.spatial import NO_KIND

CHECKPOINT = 8  # a state is kept at every depth that is a multiple of this
FAMILIARITY = 0.03  # value that a node is set back by, times the root of its rank
SWARM = 16  # things made in one step. Some rules breed without bound, and the game then crawls
THRONG = 500  # things added since the root, at which a line ends: one more step could take a whole budget
CLOCKED = 32  # calls between two readings of the clock, among states that are not crowded
MOST_POPS = 4  # of spent nodes from the queues, which take about as long as a call
BUSY = 3.0  # how far a node is set back if acting in it would not wait for the world to come to rest
STAGE_DEPTH = 8  # nodes whose depths differ by less may be of one stage
LONGEST_REST = 48  # steps that a rollout waits for a still world to come to rest again
PREMATURE = 5.0  # the cost of a win that comes too soon
ARRIVALS = 2  # at one milestone, after which a merging search sets out from no further one
PROVING = 0.2  # under chance, the most of a search that goes to showing that other first actions survive
STEP_COST = 1e-4  # of every step, so that the shorter of two equal lines wins


@by_reference
class SearchState(NamedTuple):
    """Everything that the lattice player's kernels work in."""

    features: StateFeatures
    terrain: Terrain
    evaluator: Evaluator
    evidence: Evidence
    tree: Tree
    rollouts: Rollouts


@kernel
def explore(model: Model, state: SearchState, calls: int) -> int:
    """Go on with the search from the state in `ANCHOR`; return the calls made, fewer if other work took their time."""
    tree, rollouts, search, rollout = state.tree, state.rollouts, state.tree.search[0], state.rollouts.rollout[0]
    if search.size == 0:
        search.salt, search.won = draw_seed(tree.stream), False
        for queue in range(QUEUES):
            search.queued[queue] = 0
        search.kept[0] = search.kept[1] = rollout.resting = rollout.rests = rollout.restless = 0
        copy_state(model, ANCHOR, SCRATCH)
        rollout.node, rollout.behind, rollout.patience = NO_NODE, 0, 0
        rollout.proving, rollout.proofs = False, 0
    made, skipped, moved, began = 0, 0, True, microseconds() if search.slice else 0
    while made + skipped < calls and search.size < len(tree.nodes) and not (search.won and search.certain):
        if not (rollout.patience or rollout.resting) and search.size:
            if not _set_out(model, tree, rollouts):
                if not search.queued[BY_VALUE] + search.queued[BY_NOVELTY]:
                    break
                skipped += 1
                continue
            moved = True
        due = search.slice and made and (made % CLOCKED == 0 or tree.nodes[rollout.node].crowded)
        if due and microseconds() - began > search.slice:
            return made
        if rollout.behind:
            rollout.behind -= 1
            _replay(model, tree, wide(rollouts.trail[rollout.behind]))
            made += 1
            continue
        if moved and search.size:
            read_state(model, SCRATCH, state.features)
            if rollout.style < 0:
                _keep(model, tree, rollout.node, wide(0))
                aimed = tree.nodes[rollout.node].aim != NOWHERE
                choose_style(model, SCRATCH, rollouts, state.features, tree.stream, aimed, search.guided)
        made += search.size > 0
        _step(model, state)
        moved = False
    search.over = made + skipped < calls
    return made


@inner
def _set_out(model: Model, tree: Tree, rollouts: Rollouts) -> bool:
    """Choose the node of the next rollout, and begin to restore its state. Return False if none was found at once."""
    search, rollout = tree.search[0], rollouts.rollout[0]
    node = ROOT if tree.nodes[ROOT].untried else rollout.home if search.timeless else ROOT
    rollout.proving = not (search.certain or tree.nodes[node].untried) and rollout.proofs < PROVING * search.size
    if rollout.proving:
        node = unproven(tree)
        rollout.proving = node != ROOT
    enough = rollout.count + MOST_POPS
    while not tree.nodes[node].untried:
        if rollout.count == enough:
            return False
        rollout.count += 1
        queue = rollout.count % search.queues
        if not search.queued[queue]:
            continue
        node = pop(tree, queue)
        if tree.nodes[node].busy and not tree.nodes[node].postponed >> queue & 1:
            tree.nodes[node].postponed |= 1 << queue
            _enqueue(tree, queue, node)
            node = ROOT
        elif tree.nodes[node].untried and not search.timeless:
            tree.nodes[node].rank += 2
            _enqueue(tree, queue, node)
    rollout.node = rollout.home = node
    rollout.style, rollout.patience = -1, 1
    while node != ROOT and not _is_kept(tree, node):
        rollouts.trail[rollout.behind], rollout.behind, node = node, rollout.behind + 1, wide(tree.nodes[node].parent)
    copy_state(model, ANCHOR if node == ROOT else wide(tree.nodes[node].slot), SCRATCH)
    return True


@inner
def _enqueue(tree: Tree, queue: int, index: int) -> None:
    """Queue a node. `BY_STAGE` takes turns among all values and depths (type-based exploration).

    The other two favour gain, and would spend the whole search in one rich dead end.
    """
    node, noise = tree.nodes[index], uniform(tree.stream)
    if queue == BY_VALUE:
        priority = FAMILIARITY * math.sqrt(node.rank) - node.gain + 0.002 * noise + BUSY * node.busy
    elif queue == BY_NOVELTY:
        priority = node.rank + 0.02 * node.depth - 0.5 * min(node.gain, 20) + noise + 10 * BUSY * node.busy
    else:
        earlier = tally(tree, mix(int(node.value), node.depth // STAGE_DEPTH), wide(0))
        priority = (1 + earlier) * (noise + BUSY * node.busy)
    push(tree, queue, index, priority)


@inner
def _is_kept(tree: Tree, node: int) -> bool:
    return tree.nodes[node].slot != NO_SLOT and tree.owners[tree.nodes[node].slot] == node


@inner
def _keep(model: Model, tree: Tree, node: int, ring: int) -> None:
    """Store the state in `SCRATCH` as a node's, in place of the oldest of the recent states (0) or checkpoints (1)."""
    if node != ROOT and not _is_kept(tree, node):
        first, size = (FIRST_KEPT + RECENT, tree.search[0].checkpoints) if ring else (FIRST_KEPT, RECENT)
        slot = first + tree.search[0].kept[ring] % size
        tree.search[0].kept[ring] += 1
        copy_state(model, SCRATCH, slot)
        tree.nodes[node].slot, tree.owners[slot] = slot, node


@inner
def _replay(model: Model, tree: Tree, node: int) -> None:
    advance(model, SCRATCH, tree.nodes[node].action)
    if tree.nodes[node].depth % CHECKPOINT == 0:
        _keep(model, tree, node, wide(1))


@inner
def _step(model: Model, state: SearchState) -> None:
    """Take the rollout one action further, and make a node of the state if it is new. The first call makes the root."""
    tree, features, search, rollout = state.tree, state.features, state.tree.search[0], state.rollouts.rollout[0]
    summary, evaluation, parent = features.summary[0], state.evaluator.evaluation[0], rollout.node
    action, origin, bonus = 0, wide(summary.cell), 0.0
    if parent != NO_NODE:
        action = 0 if rollout.resting else _pick(state.rollouts, state.terrain, tree, origin)
        tree.nodes[parent].untried &= ~(1 << action)
        if len(state.evidence.pairs):
            copy_state(model, SCRATCH, SPARE)
        advance(model, SCRATCH, action)
    read_state(model, SCRATCH, features)
    if parent != NO_NODE:
        note_passage(state.terrain, features, origin)
        if len(state.evidence.pairs):
            note_step(state.evidence, features, state.terrain, origin, state.rollouts.ways[action])
            note_births(state.evidence, model, SCRATCH, features)
            note_sightings(state.evidence, model, SPARE, SCRATCH, features)
        bonus = step_reward(state.evaluator, model, SCRATCH, features, state.terrain)
        tree.nodes[parent].busy |= rollout.resting > 0 and summary.stirred
        if not _is_new(tree, state.rollouts, features, action, bonus, origin):
            rollout.rests, rollout.resting = rollout.rests + (rollout.resting > 0), 0
            return
    index = add_node(tree, parent, action, summary.key)
    node = tree.nodes[index]
    node.value = evaluate(state.evaluator, model, SCRATCH, features, state.terrain)
    node.aim, node.pursuit, node.final = evaluation.aim, evaluation.pursuit, summary.outcome != ONGOING
    if not search.certain:
        _place(model, state, node)
    node.rank, node.fresh = _rank(model, tree, features, evaluation), parent == NO_NODE or has_changed(features)
    node.crowded, node.repulsion, rollout.node = summary.things > search.crowd, evaluation.repulsion, index
    node.errand, node.way, node.remaining = evaluation.errand, evaluation.way, evaluation.remaining
    if parent == NO_NODE:
        twin(tree, summary.key, wide(0))
        search.things = summary.things
        rollout.style, rollout.home, rollout.steps, rollout.patience = SCRIPTED, ROOT, 0, int(rollout.script > 0)
        node.untried *= not node.final
        return
    change = node.value - tree.nodes[parent].value - state.rollouts.drift[node.depth] + bonus - STEP_COST
    change += evaluation.haste * _headway(tree.nodes[parent], node)
    change += search.retracing * (node.progress - tree.nodes[parent].progress)
    if summary.outcome == WIN:
        change = -PREMATURE if evaluation.premature else max(change, 0.0) + search.victory
    change += search.defeat * (summary.outcome == LOSS) + search.key_rewards[action]
    event = step_account(state.evaluator, features) if node.fresh or bonus else NOTHING
    is_drift = state.rollouts.drift[node.depth] != 0 and event < FIRST_ACCOUNT + len(features.amounts)
    node.event = NOTHING if is_drift else event
    node.weight = tree.nodes[parent].weight * search.discount
    node.gain = tree.nodes[parent].gain + tree.nodes[parent].weight * change
    if rollout.resting:
        node.rank = min(node.rank, tree.nodes[parent].rank)
    _settle(model, tree, state.rollouts, summary, index)
    _rest(tree, state.rollouts, summary.stirred and node.untried & 1)


@inner
def _place(model: Model, state: SearchState, node: np.record) -> None:
    """Give the node of the state just read its milestone, and its progress if the precedent has that."""
    layout = arrangement(model, SCRATCH, state.features, state.terrain)
    node["milestone"] = mix(layout, wide(state.features.summary[0].cell)) >> 31
    known = state.tree.precedent[node["milestone"] % PLACES]
    if known.progress and known.milestone == node["milestone"]:
        node["progress"] = known.progress
    if state.tree.search[0].merging:
        state.evaluator.evaluation[0].layout = layout


@inner
def _headway(parent: np.record, node: np.record) -> float:
    """Return how much nearer a step came to its errand. One that does the errand is not charged for the next."""
    is_same = node["errand"] == parent["errand"] != NOTHING and node["remaining"] == parent["remaining"]
    return parent["way"] - node["way"] if is_same else 0.0


@inner
def _rest(tree: Tree, rollouts: Rollouts, stirred: bool) -> None:
    """Let a rollout that has set something going in a still world, such as a shot, idle until that has run its course.

    Otherwise every walk of the avatar during every flight would be a line of its own. A search whose world often does
    not come to rest stops waiting for it.
    """
    search, rollout = tree.search[0], rollouts.rollout[0]
    rollout.restless += rollout.resting == LONGEST_REST
    is_worth_it = search.timeless and 4 * rollout.restless < rollout.rests + 16
    goes_on = stirred and is_worth_it and rollout.resting < LONGEST_REST and rollout.style != SCRIPTED
    rollout.resting = rollout.resting + 1 if goes_on else 0


@inner
def _pick(rollouts: Rollouts, terrain: Terrain, tree: Tree, cell: int) -> int:
    """Return the rollout's next action, which at its start is one that the node has not tried."""
    rollout, search = rollouts.rollout[0], tree.search[0]
    node = tree.nodes[rollout.node]
    action = next_action(rollouts, terrain, tree.stream, cell, wide(node.aim), search.allowed)
    known = tree.precedent[node.milestone % PLACES]
    is_on_it = search.retracing and known.progress and known.milestone == node.milestone
    if rollout.style == PURSUE and is_on_it and uniform(tree.stream) > 0.1:
        action = wide(known.action)
    if rollout.steps == 0 and not node.untried >> action & 1:
        action = any_of(wide(node.untried), tree.stream)
        rollout.usual = action
    rollout.steps += 1
    rollout.costs[rollout.style] += 1
    rollout.proofs += rollout.proving
    return action


@inner
def _is_new(tree: Tree, rollouts: Rollouts, features: StateFeatures, action: int, bonus: float, origin: int) -> bool:
    """Deal with a step that is fatal or that leads to a known state; return True for any other."""
    search, rollout, summary = tree.search[0], rollouts.rollout[0], features.summary[0]
    parent = tree.nodes[rollout.node]
    lost = is_lost(features) and search.fears_loss
    if bonus == -np.inf or lost or (summary.things > search.crowd and summary.growth > SWARM):
        threat = last_touched(features)
        parent.threat = threat if not (parent.fatal or parent.barred) or parent.threat == threat else NO_KIND
        parent.barred |= (bonus == -np.inf) << action
        parent.fatal |= lost << action
        rollout.patience = 0
        return False
    known = NO_NODE if summary.outcome == WIN else twin(tree, summary.key, parent.depth + 1)
    if known == NO_NODE or (summary.key == parent.key and parent.fresh):
        return True
    if rollout.proving and tree.nodes[known].parent != rollout.node:  # or another action would get the credit
        return True
    if summary.key == parent.key and search.timeless:
        offer(tree, rollout.node, float(parent.gain))
    if rollout.resting and known == rollout.node:
        return False
    walking = rollout.style == SCRIPTED or (rollout.style <= VISIT and summary.cell != origin)
    same_future = (search.certain or tree.nodes[known].parent == rollout.node) and not tree.nodes[known].final
    rollout.patience = (
        rollout.patience - 1 if walking and same_future and tree.nodes[known].depth < search.horizon else 0
    )
    if rollout.style == SCRIPTED:
        rollout.patience = int(same_future and rollout.steps < rollout.script)
    rollout.node = known
    return False


@inner
def _settle(model: Model, tree: Tree, rollouts: Rollouts, summary: np.record, index: int) -> None:
    """Queue a new node, back up what it proves, and decide how much longer the rollout goes on."""
    search, rollout, node = tree.search[0], rollouts.rollout[0], tree.nodes[index]
    record = offer(tree, index, node.gain if node.final else secured(tree, index))
    search.won |= record and summary["outcome"] == WIN and node.gain > tree.nodes[node.parent].gain
    if node.final or node.depth >= search.horizon or summary["things"] > search.things + THRONG:
        node.untried = rollout.patience = 0
        return
    is_stale = search.merging and tally(tree, wide(node.milestone), wide(-1)) >= ARRIVALS
    for queue in range(0 if is_stale else search.queues):
        _enqueue(tree, queue, index)
    if node.depth % CHECKPOINT == 0:
        _keep(model, tree, index, wide(1))
    leading = node.gain > tree.nodes[ROOT].prospect + 0.01 and node.gain > tree.nodes[node.parent].gain
    rollout.yields[rollout.style] += (node.rank < 1) * 0.5 + 2 * leading
    rollout.patience -= not rollout.resting
    if rollout.style == SCRIPTED:
        rollout.patience = int(rollout.steps < rollout.script)
    elif rollout.proving:
        rollout.patience = int(node.depth <= search.margin)
    elif leading:
        rollout.patience = search.margin + 2
    elif rollout.style > VISIT and (node.rank < 1 or rollout.steps == 1):
        rollout.patience = max(rollout.patience, 1 + MACRO_LENGTHS[rollout.style - 2])
    elif rollout.style == VISIT and summary["cell"] == rollout.target:
        rollout.style, rollout.patience = VISIT + 1, 3
    elif node.rank < 1 or rollout.steps == 1 or (rollout.style == PURSUE and node.gain > tree.nodes[node.parent].gain):
        rollout.patience = max(rollout.patience, 8)


@inner
def _rank(model: Model, tree: Tree, features: StateFeatures, evaluation: np.record) -> float:
    """Count the features of the state just read, at its stage of the game; return the count of the rarest."""
    summary, avatar, timeless = features.summary[0], features.avatar[0], tree.search[0].timeless
    stage = mix(summary.stock, int(20 * (evaluation["held"] - evaluation["remaining"])))
    motion = (_speed_class(avatar.vx) * 16 + _speed_class(avatar.vy)) * 256 + int((avatar.heading + 2 * math.pi) * 12)
    pose = ((int(avatar.x * 2) * 4096 + int(avatar.y * 2)) << 20) + motion
    rank = tally(tree, pose, stage) + tally(tree, wide(summary.cell), stage + 1) / 8
    for index in range(summary.collisions):
        event = features.events[index]
        if (
            timeless
            or is_avatar(features, event.second)
            or is_shot(features, event.first)
            or is_shot(features, event.second)
        ):
            meeting = ((event.first * 1024 + event.second) << 32) + cell_at(summary, event.x, event.y)
            rank = min(rank, tally(tree, meeting, stage + 2))
    for kind in range(len(features.kinds)):
        if features.amounts[kind] and is_shot(features, kind):
            shot = features.things[find(model, SCRATCH, features, kind) - 1]
            rank = min(rank, 0.5 + tally(tree, (int(shot.x * 8) << 32) + int(shot.y * 8), stage + 3 + kind))
    if timeless or evaluation["layout"]:
        layout = summary.world if timeless else evaluation["layout"]
        rank = min(rank, 1 + tally(tree, layout, summary.stock) / 2)
    return rank


@inner
def _speed_class(speed: float) -> int:
    return 8 + int(math.copysign(min(math.sqrt(abs(speed)) * 5, 7), speed))
