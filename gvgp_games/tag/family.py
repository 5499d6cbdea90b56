"""Tag's settings and players. The defaults are the paper's (section III-E)."""

from pathlib import Path

from reasoner.family import Family, PlayerKind
from reasoner.settings import Setting

MAX_SIZE = 50
KINDS = ("stochastic", "chase", "ambush", "feign", "patrol")

_PARTICLES = Setting("particles", 1000, "states in the belief", 1, 10**6)
_SEARCH = (
    _PARTICLES,
    Setting("depth", 20, "steps that a simulation looks ahead", 1, 1000),
    Setting("exploration", 15.0, "the constant of the upper confidence bound", 0, 10**6),
)

FAMILY = Family(
    name="tag",
    summary="tag on a grid or on your own graph, with jitter and radar",
    game="gvgp_games.tag.game:Tag",
    bundled={"tag": Path(__file__).parent},
    players=(
        PlayerKind(
            "lattice",
            "values each move over its belief by the lattice's goals",
            "reasoner.players.belief:QmdpPlayer",
            (_PARTICLES,),
            uses_lattice=True,
        ),
        PlayerKind(
            "value-iteration", "solves the whole game", "reasoner.baselines.belief:ValueIteration", (_PARTICLES,)
        ),
        PlayerKind(
            "mcts",
            "tree search from one state of its belief",
            "reasoner.baselines.belief:TreeSearch",
            (*_SEARCH, Setting("budget_calls", 2000, "simulated steps a move", 1, 10**8)),
        ),
        PlayerKind(
            "pomcp",
            "tree search over its whole belief",
            "reasoner.baselines.belief:PartialSearch",
            (*_SEARCH, Setting("queries", 500, "simulations a move", 1, 10**6)),
        ),
    ),
    settings=(
        Setting("size", 10, "the side of the square grid", 3, MAX_SIZE),
        Setting(
            "board",
            "",
            "a map, edge list or GraphML file, in place of the grid",
            shapes_model=True,
            is_list=True,
            is_file=True,
        ),
        Setting("jitter", 0.1, "a third of the chance that a move goes another way", 0, 1 / 3),
        Setting("radar", 0.2, "the chance each turn of seeing the adversaries", 0, 1),
        Setting("adversaries", "chase", f"a list of {', '.join(KINDS)}", is_list=True),
        Setting("cooperate", False, "all but the nearest adversary make for the runner's far side"),
        Setting("bump", 0.0, "the penalty for a move into a wall", 0, 10**6),
        Setting("look_ahead", 3, "steps by which ambush leads the runner", 0, 1000),
        Setting("feign_distance", 4.0, "feign wanders when it is this near", 0),
        Setting("pursue_distance", 3.0, "patrol chases when it is nearer than this", 0),
        Setting("patrol_inset", 0.22, "the share of the board between its edge and the patrol's loop", 0, 0.5),
        Setting("threshold", 5.0, "the distance from which the searches' leaf estimate counts a state as safe", 0.01),
    ),
)
