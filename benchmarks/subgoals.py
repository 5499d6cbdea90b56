"""Fetching a goal's subgoals against deriving them again (Hinrichs & Forbus, section 3.5).

python benchmarks/subgoals.py [GAME]

Which way a subgoal points, and whether a link closes a loop, depend on the path from the top. So deriving one goal's
subgoals means compiling.
"""

import sys
import tempfile
from pathlib import Path
from timeit import Timer

from goalwright import Agent
from goalwright.experiments.tables import Table
from reasoner.lattice.compile import compile_lattice


def seconds(call):
    count, total = Timer(call).autorange()
    return total / count


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Agent(Path(folder, "kb.db")) as agent:
        game = sys.argv[1] if sys.argv[1:] else "freeciv"
        agent.learn(game, {"experiments": 0})
        shelf = agent.goals(game).shelf
        domain, model, lattice = shelf.domain, shelf.model, shelf.lattice
        goals = [goal for goal in lattice.goals if lattice.below[goal.term]]
        fetched = seconds(lambda: [[link.child for link in lattice.below[goal.term]] for goal in goals]) / len(goals)
        derived = seconds(lambda: compile_lattice(domain, model))
        print(
            Table(
                "Microseconds a goal",
                ["fetched", "derived", "ratio"],
                [[1e6 * fetched, 1e6 * derived, derived / fetched]],
            )
        )
