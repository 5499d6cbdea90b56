"""Reading a searched tree: its best line, and what the value of each action along it is made of."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner, kernel
from reasoner.search.features import NOWHERE
from reasoner.search.integers import wide
from reasoner.search.novelty.evaluation import KEEPING_CLEAR, NOTHING, RETRACING
from reasoner.search.novelty.tree import NO_NODE, ROOT, Tree, best_child
from reasoner.search.spatial import Records

SURVIVES, UNTRIED, REPEATS, LOSES, FORBIDDEN = range(5)  # what became of an action; one that repeats met a known state
PARTS = 3  # accounts kept of a leg
LONGEST_LEG = 200
LEAST_EVENT = 0.02  # the gain of a step that ends a leg

STEP = np.dtype([("key", "i8"), ("action", "i4"), ("milestone", "i4")], align=True)  # the last is of the state before
BRANCH = np.dtype(
    [
        ("prospect", "f8"),  # the discounted gain of the best line that begins with this action; NaN if there is none
        ("status", "i4"),
        ("threat", "i4"),  # the kind that the avatar touched as it lost, if known
        ("accounts", "i4", (PARTS,)),  # this and the rest are of the line's first *leg*: its steps up to its first goal
        ("gains", "f8", (PARTS,)),  # by those accounts, largest first
        ("steps", "i4"),  # to the event that ends it; 0 if it only gets nearer to one
        ("place", "i4"),  # the cell of the first account's target, or NOWHERE
    ],
    align=True,
)


class Line(NamedTuple):
    """A sequence of actions that a search found."""

    steps: Records
    branches: Records  # by step and action

    def after(self, steps: int) -> "Line":
        """Return what is left after so many steps."""
        return Line(self.steps[steps:], self.branches[steps:])


@kernel
def best_line(tree: Tree, first: int, line: Line, detailed: int, totals: NDArray[np.float64]) -> int:
    """Write the best line that begins with the action `first`, or with any if that is negative; return its length.

    Only its first `detailed` steps get their branches. `totals` is room for a number for each account.
    """
    nodes, node, length = tree.nodes, ROOT, 0
    while length < len(line.steps):
        if length < detailed:
            _describe(tree, wide(node), line.branches[length], totals)
        best = best_child(nodes, wide(node), wide(-1 if length else first))
        if best == NO_NODE or (length and nodes[best].prospect < nodes[node].prospect):
            break
        line.steps[length].key, line.steps[length].action = nodes[best].key, nodes[best].action
        line.steps[length].milestone = nodes[node].milestone
        node, length = best, length + 1
    return length


@inner
def _describe(tree: Tree, index: int, branches: Records, totals: NDArray[np.float64]) -> None:
    nodes, node = tree.nodes, tree.nodes[index]
    for action in range(len(branches)):
        branch, bit = branches[action], 1 << action
        branch.prospect, branch.threat, branch.steps, branch.place = np.nan, node.threat, 0, NOWHERE
        branch.status = (
            FORBIDDEN
            if node.barred & bit
            else LOSES
            if node.fatal & bit
            else UNTRIED
            if node.untried & bit
            else REPEATS
        )
        for part in range(PARTS):
            branch.accounts[part], branch.gains[part] = NOTHING, 0.0
    child = wide(node.child)
    while child != NO_NODE:
        branch = branches[nodes[child].action]
        branch.status, branch.prospect = SURVIVES, (nodes[child].prospect - node.gain) / node.weight
        _sum_leg(tree, child, branch, totals)
        child = wide(nodes[child].sibling)


@inner
def _sum_leg(tree: Tree, index: int, branch: np.record, totals: NDArray[np.float64]) -> None:
    """Book each step's gain, from a node along its best line, until the account that leads has its event."""
    nodes, totals[:] = tree.nodes, 0.0
    weight, leader = nodes[nodes[index].parent].weight, NOTHING
    for steps in range(1, LONGEST_LEG):
        node, parent = nodes[index], nodes[nodes[index].parent]
        relief = (parent.repulsion - node.repulsion) * parent.weight / weight
        retraced = tree.search[0].retracing * (node.progress - parent.progress) * parent.weight / weight
        gain = (node.gain - parent.gain) / weight - relief - retraced
        account = wide(node.event if node.event != NOTHING else parent.pursuit)
        totals[KEEPING_CLEAR] += relief
        totals[RETRACING] += retraced
        totals[account] += gain
        if account != NOTHING and (leader == NOTHING or totals[account] >= totals[leader]):
            is_fresh = leader != account or node.event != NOTHING
            branch["place"] = (parent.aim if parent.pursuit == account else NOWHERE) if is_fresh else branch["place"]
            leader = account
        if node.event != NOTHING and leader == account and gain * weight > LEAST_EVENT * parent.weight:
            branch["steps"] = steps
            break
        index = best_child(nodes, index, wide(-1))
        if index == NO_NODE or nodes[index].prospect < node.prospect:
            break
    totals[NOTHING] = 0.0
    for part in range(PARTS):
        largest = NOTHING
        for account in range(len(totals)):
            largest = account if totals[account] > totals[largest] else largest
        branch["accounts"][part], branch["gains"][part], totals[largest] = largest, totals[largest], 0.0
    if branch["accounts"][0] != leader:
        branch["place"], branch["steps"] = NOWHERE, 0
