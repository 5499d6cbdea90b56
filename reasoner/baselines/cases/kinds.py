"""The case-based players, as families list them."""

from reasoner.family import PlayerKind
from reasoner.players.kinds import PATIENCE

STRATEGIES = tuple(
    PlayerKind(f"cbr-{name}", summary, f"reasoner.baselines.cases.planner:{player}", (PATIENCE,), uses_lattice=True)
    for name, player, summary in (
        ("rl", "Reactive", "a case for each demonstrated action"),
        ("sml", "SequentialMonolithic", "each demonstration as one sequence"),
        ("shl", "SequentialHierarchical", "sequences cut into tasks by the task matrix"),
        ("dgml", "DependencyMonolithic", "each demonstration as one dependency graph"),
        ("dghl", "DependencyHierarchical", "dependency graphs cut into tasks by the task matrix"),
        ("tsml", "TimespanMonolithic", "one dependency graph, less the edges that durations rule out"),
        ("tshl", "TimespanHierarchical", "dependency graphs cut into tasks, less the edges that durations rule out"),
    )
)
