"""The arcade players and their settings, as a family lists them."""

from reasoner.family import PlayerKind
from reasoner.settings import Setting

DEFAULT_CALLS = 5000
BUDGET = (
    Setting("budget_calls", 0, f"calls of the forward model a step; {DEFAULT_CALLS} if no budget is set", 1, 10**8),
    Setting("budget_ms", 0.0, "milliseconds of CPU time a step, in place of budget_calls", 0.5, 60_000),
)
MACRO = Setting("macro", 1, "M: how many steps a macro-action repeats its action", 1, 1000)
USE_LATTICE = Setting("lattice", True, "off leaves the search with no targets, and the score and the outcome to value")
USE_FIELDS = Setting("fields", True, "off keeps the search's rollouts from following distance fields")


def _depth(default: int) -> Setting:
    return Setting("depth", default, "L: how many actions, or macro-actions, to look ahead", 1, 1000)


def _population(default: int, least: int) -> Setting:
    return Setting("population", default, "P: how many sequences of actions evolve together", least, 1000)


def _paper(name: str, summary: str, player: str, *settings: Setting) -> PlayerKind:
    return PlayerKind(name, summary, f"reasoner.baselines.{player}", (*BUDGET, *settings))


def _guided(name: str, player: str, *settings: Setting) -> PlayerKind:
    summary, path = f"{name}, with the goal lattice in place of the score", f"reasoner.baselines.guided:{player}"
    return PlayerKind(f"lattice-{name}", summary, path, (*BUDGET, *settings), uses_lattice=True)


PLAYERS = (
    PlayerKind(
        "lattice",
        "searches toward the targets that the goal lattice ranks",
        "reasoner.players.search:LatticePlayer",
        (*BUDGET, USE_LATTICE, USE_FIELDS),
        uses_lattice=True,
    ),
    _paper("one-step", "tries each action once", "arcade:ManySteps"),
    _paper("n-step", "tries every sequence of actions", "arcade:ManySteps", _depth(2)),
    _paper("mcts", "Monte Carlo tree search", "arcade:TreeSearch", _depth(10), MACRO),
    _paper("ga", "a microbial genetic algorithm", "arcade:Genetic", _depth(7), _population(5, 2)),
    _paper("rhea", "rolling horizon evolution", "arcade:RollingHorizon", _depth(10), MACRO, _population(10, 1)),
    _paper("astar", "walks to each sprite by A*, and explores it by MCTS", "goal_oriented:AStar", _depth(10)),
    _paper("ehc", "climbs toward each sprite, and explores it by MCTS", "goal_oriented:HillClimber", _depth(10)),
    _guided("mcts", "GuidedTreeSearch", _depth(10), MACRO),
    _guided("rhea", "GuidedRollingHorizon", _depth(10), MACRO, _population(10, 1)),
)
