"""The real-time strategy game, as its entry point registers it."""

from pathlib import Path

from reasoner.baselines.cases.kinds import STRATEGIES
from reasoner.family import Family, PlayerKind
from reasoner.players.kinds import LEGAL, MARGIN, NEAR, PATIENCE, RATIONAL, REFLECTIVE
from reasoner.settings import Setting

BUNDLED = Path(__file__).parent / "data" / "rts.rts"
RULES_SUFFIX, MAP_SUFFIX = ".rts", ".map"

_REFLECTIVE = REFLECTIVE._replace(settings=(*REFLECTIVE.settings, PATIENCE, MARGIN, NEAR))
LATTICE = _REFLECTIVE._replace(name="lattice", summary="the reflective player")
SCRIPTED = tuple(
    PlayerKind(name, f"scripted: {summary}", f"gvgp_games.rts.scripts:{name.title().replace('-', '')}")
    for name, summary in (
        ("footmen-rush", "waves of footmen from an early barracks"),
        ("archers-rush", "waves of archers"),
        ("catapults-rush", "waves of catapults"),
        ("knights-rush", "waves of knights"),
        ("expert", "towers, then waves of knights; it gives the demonstrations"),
    )
)

FAMILY = Family(
    "rts",
    "a real-time strategy game of gold, wood, buildings and armies",
    "gvgp_games.rts.game:RtsGame",
    {"rts": BUNDLED},
    (LATTICE, _REFLECTIVE, RATIONAL, *STRATEGIES, *SCRIPTED, LEGAL),
    (
        Setting("opponent", "footmen-rush", "the player on the other side"),
        Setting("training", 0, "which random set of the expert's wins to learn from", 0, 10**6, shapes_model=True),
    ),
    lambda path: path if path.suffix.casefold() in (RULES_SUFFIX, MAP_SUFFIX) else None,
    critic="gvgp_games.rts.critic:RtsCritic",
)
