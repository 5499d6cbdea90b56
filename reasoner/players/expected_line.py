"""What the line of play that a search expects makes of each goal: the causal links of a look-ahead's trace."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from reasoner.domain import Term
from reasoner.goals.explanation import Contribution, Onward
from reasoner.goals.utility import Utility
from reasoner.search.lines import Edge, Node

UNSEEN = 1e-3  # the share of a parent that the line does not advance, against one that it does
_RUNS_SHOWN = 6


class ExpectedLine:
    """A line of edges from a node, the first being the action that is explained."""

    def __init__(self, utility: Utility, root: Node, edges: Sequence[Edge], nodes: Sequence[Node]) -> None:
        """`nodes` are the results that the line goes through, one for each edge."""
        self.utility, self.objective, self.nodes = utility, utility.objective, [root, *nodes]
        self.steps = [
            node.match.describe(edge.action) if edge.action else "wait"
            for node, edge in zip(self.nodes, edges, strict=False)
        ]
        self.changes = np.diff([node.levels for node in self.nodes], axis=0)  # by step, then by term
        self.progress = self.changes * utility.directions

    def gains(self, step: int) -> list[tuple[Term, float]]:
        """Return the goals that a step advances, each with the change of its term."""
        return [(self.utility.terms[at], self.changes.item(step, at)) for at in np.flatnonzero(self.progress[step] > 0)]

    def after(self, goal: Term, step: int) -> Onward:
        """Return what gives worth to a goal that a step has advanced: the parents that later steps advance.

        One that is advanced by the very step which spends the goal's term counts most, and the sooner the more.
        """

        def parents() -> Iterator[Contribution]:
            column = self.utility.column
            is_stock = goal in column and self.objective.goals[goal].direction > 0
            never = np.zeros(len(self.steps) - step - 1, bool)  # like `spent` and `advanced`, by later step
            spent = self.progress[step + 1 :, column[goal]] < 0 if is_stock else never
            for parent in self.objective.parents[goal]:
                advanced = self.progress[step + 1 :, column[parent]] > 0 if parent in column else never
                is_bought = bool((advanced & spent).any())
                if not (later := np.flatnonzero(advanced & spent if is_bought else advanced)).size:
                    yield Contribution(parent, UNSEEN, "", self.after(parent, step))
                    continue
                use = step + 1 + int(later[0])
                is_named = is_bought and not step and self.steps[use] != "wait"
                words = f'to spend on "{self.steps[use]}" at turn {self.nodes[use].stage[0]}' * is_named
                worth = (1 + is_bought) + 1 / (1 + use - step)
                yield Contribution(parent, worth, words, self.after(parent, use - (not is_bought)))

        return parents

    def ending(self) -> str:
        """Say how the line ends, for the first top goal."""
        last, column = self.nodes[-1], self.utility.column
        if last.match.outcome in ("win", "loss"):
            return f"which ends in a {last.match.outcome} at turn {last.stage[0]}"
        tops = (f"{top.phrase} = {last.levels[column[top]]:.4g}" for top in self.objective.tops[:1] if top in column)
        return f"which ends with {next(tops, 'no goal met')} at turn {last.stage[0]}"

    def notes(self, has_chance: bool) -> list[str]:
        runs = [(step, len(list(run))) for step, run in islice(groupby(self.steps[1:]), _RUNS_SHOWN + 1)]
        shown = [f"{step} ×{count}" if count > 1 else step for step, count in runs[:_RUNS_SHOWN]]
        notes = [f"expects next: {', '.join(shown)}{' and more' * (len(runs) > _RUNS_SHOWN)}"] * bool(runs)
        worth = "the worth that it expects" if has_chance else "the worth of the best line found"
        return [*notes, f"an action's value is {worth} after it"]
