"""The explorer's tree: its nodes, the queues that order them, and its tables of what has been seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import by_reference, inner
from reasoner.search.integers import wide
from reasoner.search.novelty.precedent import MILESTONE, PLACES
from reasoner.search.rng import Stream, below, mix, new_stream
from reasoner.search.spatial import NO_KIND, Records

ROOT, NO_NODE, NO_SLOT = 0, -1, -1
ANCHOR, SCRATCH, SPARE, IDLING = map(wide, (1, 2, 3, 4))  # slots; the root's state is in ANCHOR
ESCAPE = 8  # the most steps that a sample of risk looks beyond its action
FIRST_TRIAL, FIRST_KEPT = 5, 7 + ESCAPE  # the slots that sample risk, and those that keep nodes' states
RECENT = 128  # slots for the nodes last set out from; the others keep checkpoints
CAPACITY = 1 << 21  # nodes
DEEPEST = 4096
BY_VALUE, BY_NOVELTY, BY_STAGE, QUEUES = range(4)  # the queues, and their number
DOOMED = -1000.0  # the prospect of a node below which nothing is known to live long, plus how long it does

NODE = np.dtype(
    [
        ("key", "i8"),
        ("parent", "i4"),
        ("child", "i4"),  # the first; the others follow by `sibling`
        ("sibling", "i4"),
        ("slot", "i4"),  # where its state was last kept
        ("aim", "i4"),
        ("milestone", "i4"),  # under chance: see `precedent`
        ("value", "f4"),  # the evaluation of its state
        ("repulsion", "f4"),  # the part of it that threats take away
        ("remaining", "f4"),  # its estimated cost of winning
        ("way", "f4"),  # how far its errand is
        ("gain", "f4"),  # the discounted sum of the changes in value on the way here
        ("weight", "f4"),  # the discount at its depth
        ("prospect", "f4"),  # the best gain that a surviving line through it has shown
        ("rank", "f4"),  # how often its least familiar feature had been seen
        ("untried", "u2"),  # by action, as bits
        ("fatal", "u2"),
        ("barred", "u2"),
        ("threat", "i2"),  # the kind touched in its fatal actions, if it was the same in all
        ("depth", "i2"),
        ("pursuit", "i2"),  # the account of the target that pulls hardest in it
        ("errand", "i2"),
        ("progress", "i2"),  # of the last milestone of the precedent that its line has met
        ("event", "i2"),  # the account of what happened in the step to it
        ("action", "u1"),
        ("fresh", "?"),  # things have just been made, which may pause before they first move
        ("busy", "?"),  # the world is known to move on from it by itself
        ("postponed", "u1"),  # by queue, as bits: it has been sent back for being busy
        ("crowded", "?"),  # many things have been added, which can make a step a hundred times dearer
        ("final", "?"),  # the game is over
    ],
    align=True,
)
ENTRY = np.dtype([("priority", "f4"), ("node", "i4")], align=True)
TALLY = np.dtype([("tag", "i4"), ("times", "i4")], align=True)
SEARCH = np.dtype(
    [
        ("size", "i8"),  # nodes
        ("queued", "i8", (QUEUES,)),
        ("salt", "i8"),  # new for each search, so that no table needs clearing
        ("mask", "i8"),  # of the part of the tables that is in use
        ("kept", "i8", (2,)),  # how many recent states, and how many checkpoints
        ("things", "i8"),  # in the root's state
        ("won", "?"),
        ("over", "?"),  # it is won, full or exhausted
        ("timeless", "?"),  # this and the rest are set by the player. Whether states that differ only in time are one
        ("certain", "?"),  # whether the game has shown no chance
        ("fears_loss", "?"),
        ("merging", "?"),  # whether a milestone that has often been reached is not worth another rollout
        ("guided", "?"),  # whether rollouts may follow distance fields
        ("allowed", "i8"),  # by action, as bits
        ("queues", "i8"),  # how many are in use
        ("crowd", "i8"),  # things beyond which a sudden growth is shunned
        ("checkpoints", "i8"),  # slots to use for them
        ("horizon", "i8"),
        ("slice", "i8"),  # microseconds after which `explore` returns; 0 if the clock plays no part
        ("margin", "i8"),  # steps that a line must live on for its gain to count
        ("doubt", "f8"),  # the cost, for each step that a line falls short of the horizon, of not knowing that it lives
        ("discount", "f8"),
        ("victory", "f8"),
        ("retracing", "f8"),  # the worth of each milestone of the precedent; 0 if there is none
        ("progress", "i8"),  # of the last that the real game has met
        ("key_rewards", "f8", (16,)),  # by action: the worth of taking it
        ("defeat", "f8"),  # the worth of a loss that is not feared
    ],
    align=True,
)


@by_reference
class Tree(NamedTuple):
    """One search, which is begun again many times in the same arrays."""

    search: Records  # one element
    nodes: Records
    queues: Records  # binary heaps, by queue and place
    twins: NDArray[np.int32]  # by the hash of a key: the last node with it
    tallies: Records  # by the hash of a feature
    owners: NDArray[np.int32]  # by slot: the node whose state it holds
    precedent: Records
    stream: Stream


def new_tree(slots: int, seed: int) -> Tree:
    """Return a tree that keeps states in so many slots. The nodes take memory only as it grows."""
    arrays = np.zeros(1, SEARCH), np.zeros(CAPACITY, NODE), np.zeros((QUEUES, CAPACITY), ENTRY)
    tables = np.zeros(2 * CAPACITY, np.int32), np.zeros(CAPACITY, TALLY), np.zeros(slots, np.int32)
    for table in tables:
        table.view(np.uint8).fill(0)  # hashing would fault in all its pages within one step
    return Tree(*arrays, *tables, np.zeros(PLACES, MILESTONE), new_stream(seed))


@inner
def push(tree: Tree, queue: int, node: int, priority: float) -> None:
    """Put a node in a queue, from which the lowest priority leaves first."""
    heap, place = tree.queues[queue], tree.search[0].queued[queue]
    tree.search[0].queued[queue] += 1
    while place and heap[(place - 1) // 2].priority > priority:
        above = (place - 1) // 2
        heap[place].priority, heap[place].node, place = heap[above].priority, heap[above].node, above
    heap[place].priority, heap[place].node = priority, node


@inner
def pop(tree: Tree, queue: int) -> int:
    """Take the first node of a queue that is not empty."""
    heap, size = tree.queues[queue], tree.search[0].queued[queue] - 1
    tree.search[0].queued[queue] = size
    first, priority, node, place = heap[0].node, heap[size].priority, heap[size].node, 0
    while 2 * place + 1 < size:
        lower = 2 * place + 1
        lower += lower + 1 < size and heap[lower + 1].priority < heap[lower].priority
        if heap[lower].priority >= priority:
            break
        heap[place].priority, heap[place].node, place = heap[lower].priority, heap[lower].node, lower
    heap[place].priority, heap[place].node = priority, node
    return wide(first)


@inner
def tally(tree: Tree, feature: int, context: int) -> int:
    """Count a sighting of a feature, and return how often this search has seen it before."""
    code = mix(feature, context + tree.search[0].salt)
    entry = tree.tallies[code & (tree.search[0].mask >> 1)]
    if entry.tag != code >> 32:
        entry.tag, entry.times = code >> 32, 0
    entry.times += 1
    return entry.times - 1


@inner
def twin(tree: Tree, key: int, depth: int) -> int:
    """Return the node that already has a state; if there is none, index the next new node under it."""
    search = tree.search[0]
    place = (key + (0 if search.timeless else depth * 7919)) & search.mask
    node = wide(tree.twins[place])
    if node < search.size and tree.nodes[node].key == key and (search.timeless or tree.nodes[node].depth == depth):
        return node
    tree.twins[place] = search.size
    return NO_NODE


@inner
def add_node(tree: Tree, parent: int, action: int, key: int) -> int:
    """Add a node with no prospect yet."""
    search = tree.search[0]
    index, search.size = search.size, search.size + 1
    node = tree.nodes[index]
    node.key, node.parent, node.action, node.child, node.slot = key, parent, action, NO_NODE, NO_SLOT
    node.prospect, node.untried, node.fatal, node.final, node.rank = -np.inf, search.allowed, 0, False, 0
    node.depth, node.gain, node.weight, node.sibling = 0, 0, 1, NO_NODE
    node.milestone, node.progress = 0, search.progress if parent == NO_NODE else tree.nodes[parent].progress
    node.barred, node.threat, node.event, node.busy, node.postponed = 0, NO_KIND, 0, False, 0
    if parent != NO_NODE:
        node.depth, node.sibling = tree.nodes[parent].depth + 1, tree.nodes[parent].child
        tree.nodes[parent].child = index
    return index


@inner
def best_child(nodes: Records, node: int, action: int) -> int:
    """Return the child with the best prospect, or NO_NODE. If `action` is not negative, only its child counts."""
    best, child = NO_NODE, wide(nodes[node].child)
    while child != NO_NODE:
        is_eligible = action < 0 or nodes[child].action == action
        if is_eligible and (best == NO_NODE or nodes[child].prospect > nodes[best].prospect):
            best = child
        child = wide(nodes[child].sibling)
    return best


@inner
def unproven(tree: Tree) -> int:
    """Draw a first action that has no surviving line yet; return any open node of its best line, or else the root."""
    nodes, node, seen, child = tree.nodes, ROOT, 0, wide(tree.nodes[ROOT].child)
    while child != NO_NODE:
        if nodes[child].prospect < DOOMED / 2:
            seen += 1
            node = child if below(tree.stream, seen) == 0 else node
        child = wide(nodes[child].sibling)
    chosen, passed = ROOT, 0
    while seen and node != NO_NODE:
        if nodes[node].untried:
            passed += 1
            chosen = node if below(tree.stream, passed) == 0 else chosen
        node = best_child(nodes, node, wide(-1))
    return chosen


@inner
def offer(tree: Tree, node: int, prospect: float) -> bool:
    """Raise the prospect of a node and of those above it; return whether it is the best of the search."""
    while node != NO_NODE and np.float32(prospect) > tree.nodes[node].prospect:
        tree.nodes[node].prospect, node = prospect, tree.nodes[node].parent
    return node == NO_NODE


@inner
def secured(tree: Tree, node: int) -> float:
    """Return the prospect that a living node proves: the gain of a margin earlier, less half of any fall since."""
    leaf, earlier = tree.nodes[node], node
    if leaf.depth <= tree.search[0].margin:
        return DOOMED + leaf.depth + 0.01 * leaf.gain
    for _ in range(tree.search[0].margin):
        earlier = tree.nodes[earlier].parent
    since = leaf.gain - tree.nodes[earlier].gain
    unknown = tree.search[0].doubt * (tree.search[0].horizon - leaf.depth)
    return tree.nodes[earlier].gain + since * (0.5 if since < 0 else 0.1) - unknown
