"""The case-based players, as families list them."""

from reasoner.family import PlayerKind
from reasoner.settings import Setting

_PATIENCE = Setting("patience", 3000, "turns without progress after which a plan has failed", 1)

LATTICE = PlayerKind(
    "lattice",
    "plans from cases that the goal lattice cuts from the demonstrations",
    "reasoner.baselines.cases.player:LatticePlanner",
    (
        _PATIENCE,
        Setting("margin", 1.5, "how far a goal's driving quantity must exceed what works against it", 0, 100),
        Setting("near", 250, "turns of travel that count as near", 1),
    ),
    uses_lattice=True,
)
STRATEGIES = tuple(
    PlayerKind(f"cbr-{name}", summary, f"reasoner.baselines.cases.planner:{player}", (_PATIENCE,), uses_lattice=True)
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
