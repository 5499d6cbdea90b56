"""The lattice player's search: dives from the best and the most novel nodes of one tree, with one random stream.

It joins best-first width search (two queues, duplicates merged, count-based novelty) to rollouts that follow the
lattice's distance fields. Every action of every node is tried in the end, so on a small game without chance it is a
complete solver.
"""

import math
from typing import NamedTuple

import numpy as np

from reasoner.arcade.appraisal import Agenda, appraise, prize
from reasoner.arcade.dives import MACRO_LENGTHS, PURSUE, SCRIPTED, VISIT, Dives, any_of, choose_style, next_action
from reasoner.arcade.evidence import Evidence, note_step
from reasoner.arcade.senses import ALIVE_LEVEL, NOWHERE, Senses, cell_at, find, has_changed, is_avatar, is_shot, sense
from reasoner.arcade.terrain import Terrain, note_passage
from reasoner.arcade.tree import (
    ANCHOR,
    BY_VALUE,
    FIRST_KEPT,
    NO_NODE,
    NO_SLOT,
    RECENT,
    ROOT,
    SCRATCH,
    Tree,
    add_node,
    offer,
    pop,
    push,
    secured,
    tally,
    twin,
)
from reasoner.jit import inlined, inner, kernel
from reasoner.search.chance import draw_seed, mix, uniform
from reasoner.search.clock import microseconds
from reasoner.search.integers import wide
from reasoner.search.model import LOSS, ONGOING, WIN, Model, advance, copy_state
from reasoner.search.spatial import fingerprint

CHECKPOINT = 8  # a state is kept at every depth that is a multiple of this
FAMILIARITY = 0.03  # value that a node is set back by, times the root of its rank
SWARM = 16  # things made in one step. Some rules breed without bound, and the game then crawls
THRONG = 500  # things added since the root, at which a line ends: one more step could take a whole budget
CLOCKED = 32  # calls between two readings of the clock, among states that are not crowded
MOST_POPS = 4  # of spent nodes from the queues, which take about as long as a call
STEP_COST = 1e-4  # of every step, so that the shorter of two equal lines wins


class Mind(NamedTuple):
    """Everything that the lattice player's kernels work in."""

    senses: Senses
    terrain: Terrain
    agenda: Agenda
    evidence: Evidence
    tree: Tree
    dives: Dives


@kernel
def explore(model: Model, mind: Mind, calls: int) -> int:
    """Go on with the search from the state in `ANCHOR`; return the calls made, fewer if other work took their time."""
    tree, dives, search, dive = mind.tree, mind.dives, mind.tree.search[0], mind.dives.dive[0]
    if search.size == 0:
        search.salt, search.won = draw_seed(tree.stream), False
        for queue in range(2):
            search.queued[queue] = search.kept[queue] = 0
        copy_state(model, ANCHOR, SCRATCH)
        dive.node, dive.behind, dive.patience = NO_NODE, 0, 0
    made, skipped, moved, began = 0, 0, True, microseconds() if search.slice else 0
    while made + skipped < calls and search.size < len(tree.nodes) and not (search.won and search.certain):
        if not dive.patience and search.size:
            if not _set_out(model, tree, dives):
                if not search.queued[0] + search.queued[1]:
                    break
                skipped += 1
                continue
            moved = True
        due = search.slice and made and (made % CLOCKED == 0 or tree.nodes[dive.node].crowded)
        if due and microseconds() - began > search.slice:
            return made
        if dive.behind:
            dive.behind -= 1
            _replay(model, tree, wide(dives.trail[dive.behind]))
            made += 1
            continue
        if moved and search.size:
            sense(model, SCRATCH, mind.senses)
            if dive.style < 0:
                _keep(model, tree, dive.node, wide(0))
                aimed = tree.nodes[dive.node].aim != NOWHERE
                choose_style(model, SCRATCH, dives, mind.senses, tree.stream, aimed, search.guided)
        made += search.size > 0
        _step(model, mind)
        moved = False
    search.over = made + skipped < calls
    return made


@inlined
def _set_out(model: Model, tree: Tree, dives: Dives) -> bool:
    """Choose the node of the next dive, and begin to restore its state. Return False if none was found at once."""
    search, dive = tree.search[0], dives.dive[0]
    node = ROOT if tree.nodes[ROOT].untried else dive.home if search.timeless else ROOT
    enough = dive.count + MOST_POPS
    while not tree.nodes[node].untried:
        if dive.count == enough:
            return False
        dive.count += 1
        queue = dive.count % 2 if search.queued[dive.count % 2] else 1 - dive.count % 2
        if not search.queued[queue]:
            return False
        node = pop(tree, queue)
        if tree.nodes[node].untried and not search.timeless:
            tree.nodes[node].rank += 2
            _enqueue(tree, queue, node)
    dive.node = dive.home = node
    dive.style, dive.patience = -1, 1
    while node != ROOT and not _is_kept(tree, node):
        dives.trail[dive.behind], dive.behind, node = node, dive.behind + 1, wide(tree.nodes[node].parent)
    copy_state(model, ANCHOR if node == ROOT else wide(tree.nodes[node].slot), SCRATCH)
    return True


@inlined
def _enqueue(tree: Tree, queue: int, index: int) -> None:
    node, noise = tree.nodes[index], uniform(tree.stream)
    if queue == BY_VALUE:
        push(tree, queue, index, FAMILIARITY * math.sqrt(node.rank) - node.gain + 0.002 * noise)
    else:
        push(tree, queue, index, node.rank + 0.02 * node.depth - 0.5 * min(node.gain, 20) + noise)


@inlined
def _is_kept(tree: Tree, node: int) -> bool:
    return tree.nodes[node].slot != NO_SLOT and tree.owners[tree.nodes[node].slot] == node


@inlined
def _keep(model: Model, tree: Tree, node: int, ring: int) -> None:
    """Store the state in `SCRATCH` as a node's, in place of the oldest of the recent states (0) or checkpoints (1)."""
    if node != ROOT and not _is_kept(tree, node):
        first, size = (FIRST_KEPT + RECENT, tree.search[0].checkpoints) if ring else (FIRST_KEPT, RECENT)
        slot = first + tree.search[0].kept[ring] % size
        tree.search[0].kept[ring] += 1
        copy_state(model, SCRATCH, slot)
        tree.nodes[node].slot, tree.owners[slot] = slot, node


@inlined
def _replay(model: Model, tree: Tree, node: int) -> None:
    advance(model, SCRATCH, tree.nodes[node].action)
    if tree.nodes[node].depth % CHECKPOINT == 0:
        _keep(model, tree, node, wide(1))


@inlined
def _step(model: Model, mind: Mind) -> None:
    """Take the dive one action further, and make a node of the state if it is new. The first call makes the root."""
    tree, senses, search, dive = mind.tree, mind.senses, mind.tree.search[0], mind.dives.dive[0]
    sight, verdict, parent = senses.sight[0], mind.agenda.verdict[0], dive.node
    action, origin, bonus = 0, wide(sight.cell), 0.0
    if parent != NO_NODE:
        action = _pick(mind.dives, mind.terrain, tree, origin)
        advance(model, SCRATCH, action)
    sense(model, SCRATCH, senses)
    if parent != NO_NODE:
        note_passage(mind.terrain, senses, origin)
        if len(mind.evidence.pairs):
            note_step(mind.evidence, senses, mind.terrain, origin)
        bonus = prize(mind.agenda, senses, mind.terrain)
        if not _is_new(tree, mind.dives, senses, action, bonus, origin):
            return
    index = add_node(tree, parent, action, sight.key)
    node = tree.nodes[index]
    node.value = appraise(model, SCRATCH, mind.agenda, senses, mind.terrain)
    node.aim, node.pursuit, node.final = verdict.aim, verdict.pursuit, sight.outcome != ONGOING
    node.rank, node.fresh = _rank(model, tree, senses, verdict), parent == NO_NODE or has_changed(senses)
    node.crowded, dive.node = sight.things > search.crowd, index
    if parent == NO_NODE:
        twin(tree, sight.key, wide(0))
        search.things = sight.things
        dive.style, dive.home, dive.steps, dive.patience = SCRIPTED, ROOT, 0, int(dive.script > 0)
        node.untried *= not node.final
        return
    change = node.value - tree.nodes[parent].value - mind.dives.drift[node.depth] + bonus - STEP_COST
    if sight.outcome == WIN:
        change = max(change, 0.0) + search.victory
    node.weight = tree.nodes[parent].weight * search.discount
    node.gain = tree.nodes[parent].gain + tree.nodes[parent].weight * change
    _settle(model, tree, mind.dives, sight, index)


@inlined
def _pick(dives: Dives, terrain: Terrain, tree: Tree, cell: int) -> int:
    """Return the dive's next action, which at its start is one that the node has not tried."""
    dive, search = dives.dive[0], tree.search[0]
    node = tree.nodes[dive.node]
    action = next_action(dives, terrain, tree.stream, cell, wide(node.aim), search.allowed)
    if dive.steps == 0 and not node.untried >> action & 1:
        action = any_of(wide(node.untried), tree.stream)
        dive.usual = action
    dive.steps += 1
    dive.costs[dive.style] += 1
    node.untried &= ~(1 << action)
    return action


@inlined
def _is_new(tree: Tree, dives: Dives, senses: Senses, action: int, bonus: float, origin: int) -> bool:
    """Deal with a step that is fatal or that leads to a known state; return True for any other."""
    search, dive, sight = tree.search[0], dives.dive[0], senses.sight[0]
    parent = tree.nodes[dive.node]
    lost = sight.outcome == LOSS or (sight.outcome == ONGOING and not senses.levels[ALIVE_LEVEL])
    swarming = sight.things > search.crowd and sight.growth > SWARM
    if bonus == -np.inf or (lost and search.fears_loss) or swarming:
        parent.fatal |= 1 << action
        dive.patience = 0
        return False
    known = NO_NODE if sight.outcome == WIN else twin(tree, sight.key, parent.depth + 1)
    if known == NO_NODE or (sight.key == parent.key and parent.fresh):
        return True
    if sight.key == parent.key and search.timeless:
        offer(tree, dive.node, float(parent.gain))
    walking = dive.style == SCRIPTED or (dive.style <= VISIT and sight.cell != origin)
    same_future = (search.certain or tree.nodes[known].parent == dive.node) and not tree.nodes[known].final
    dive.patience = dive.patience - 1 if walking and same_future and tree.nodes[known].depth < search.horizon else 0
    if dive.style == SCRIPTED:
        dive.patience = int(same_future and dive.steps < dive.script)
    dive.node = known
    return False


@inlined
def _settle(model: Model, tree: Tree, dives: Dives, sight: np.record, index: int) -> None:
    """Queue a new node, back up what it proves, and decide how much longer the dive goes on."""
    search, dive, node = tree.search[0], dives.dive[0], tree.nodes[index]
    record = offer(tree, index, node.gain if node.final else secured(tree, index))
    search.won |= record and sight["outcome"] == WIN
    if node.final or node.depth >= search.horizon or sight["things"] > search.things + THRONG:
        node.untried = dive.patience = 0
        return
    for queue in range(2):
        _enqueue(tree, queue, index)
    if node.depth % CHECKPOINT == 0:
        _keep(model, tree, index, wide(1))
    leading = node.gain > tree.nodes[ROOT].prospect + 0.01 and node.gain > tree.nodes[node.parent].gain
    dive.yields[dive.style] += (node.rank < 1) * 0.5 + 2 * leading
    dive.patience -= 1
    if dive.style == SCRIPTED:
        dive.patience = int(dive.steps < dive.script)
    elif leading:
        dive.patience = search.margin + 2
    elif dive.style > VISIT and (node.rank < 1 or dive.steps == 1):
        dive.patience = max(dive.patience, 1 + MACRO_LENGTHS[dive.style - 2])
    elif dive.style == VISIT and sight["cell"] == dive.target:
        dive.style, dive.patience = VISIT + 1, 3
    elif node.rank < 1 or dive.steps == 1 or (dive.style == PURSUE and node.gain > tree.nodes[node.parent].gain):
        dive.patience = max(dive.patience, 8)


@inlined
def _rank(model: Model, tree: Tree, senses: Senses, verdict: np.record) -> float:
    """Count the features of the state just sensed, at its stage of the game; return the count of the rarest."""
    sight, avatar, timeless = senses.sight[0], senses.avatar[0], tree.search[0].timeless
    stage = mix(sight.stock, int(20 * (verdict["held"] - verdict["remaining"])))
    motion = (_speed_class(avatar.vx) * 16 + _speed_class(avatar.vy)) * 256 + int((avatar.heading + 2 * math.pi) * 12)
    pose = ((int(avatar.x * 2) * 4096 + int(avatar.y * 2)) << 20) + motion
    rank = tally(tree, pose, stage) + tally(tree, wide(sight.cell), stage + 1) / 8
    for index in range(sight.collisions):
        event = senses.events[index]
        if timeless or is_avatar(senses, event.second) or is_shot(senses, event.first) or is_shot(senses, event.second):
            meeting = ((event.first * 1024 + event.second) << 32) + cell_at(sight, event.x, event.y)
            rank = min(rank, tally(tree, meeting, stage + 2))
    for kind in range(len(senses.kinds)):
        if senses.levels[kind] and is_shot(senses, kind):
            shot = senses.things[find(model, SCRATCH, senses, kind) - 1]
            rank = min(rank, 0.5 + tally(tree, (int(shot.x * 8) << 32) + int(shot.y * 8), stage + 3 + kind))
    if timeless or verdict["layout"]:
        layout = fingerprint(model, SCRATCH) if timeless else verdict["layout"]
        rank = min(rank, 1 + tally(tree, layout, sight.stock) / 2)
    return rank


@inner
def _speed_class(speed: float) -> int:
    return 8 + int(math.copysign(min(math.sqrt(abs(speed)) * 5, 7), speed))
