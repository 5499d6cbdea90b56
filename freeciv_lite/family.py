"""Freeciv's entry point: its bundled ruleset, players and settings."""

from pathlib import Path

from freeciv_lite.ruleset.paths import BUNDLED, find_ruleset
from reasoner.family import Family, PlayerKind
from reasoner.players.kinds import EXPERIMENTS, LEGAL, RATIONAL, REFLECTIVE
from reasoner.settings import Setting

AS_RULESET = -1
"""The value of a setting that is left to the ruleset, or else to the server's default."""

INSTRUCTOR = PlayerKind(
    "instructor", "a script about as good as Freeciv's AI", "freeciv_lite.scripts.instructor:Instructor"
)
WARLIKE = PlayerKind("warlike", "a script that arms early and attacks", "freeciv_lite.scripts.warlike:Warlike")

_TOPOLOGIES = tuple(
    "|".join(filter(None, (wrap, shape))) or "flat"
    for wrap in ("wrapx", "wrapx|wrapy", "")
    for shape in ("", "iso", "hex", "iso|hex")
)
SETTINGS = (
    Setting("opponent", INSTRUCTOR.name, "the player in the other seats; on the server easy, normal or hard"),
    Setting("players", 2, "how many play", 1, 30),
    Setting("xsize", 32, "the map's width", 16, 256),
    Setting("ysize", 32, "the map's height", 16, 256),
    Setting("topology", "wrapx", "how the map wraps, and the shape of its tiles", choices=_TOPOLOGIES),
    Setting("landmass", 70, "the percentage of the map that is land", 15, 85),
    Setting(
        "startpos",
        "all",
        "where players start: all on one continent, each on an island of its own, or by the islands' sizes",
        choices=("all", "single", "variable"),
    ),
    Setting("huts", 0, "huts in a thousand tiles; Freeciv's own default is 15", 0, 500),
    Setting(
        "barbarians",
        "disabled",
        "how often barbarians rise, from turn 60 on",
        choices=("disabled", "huts_only", "normal", "frequent", "hordes"),
    ),
    Setting("gold", AS_RULESET, "each player's gold at the start (-1: as the ruleset says)", AS_RULESET, 50_000),
    Setting("techlevel", AS_RULESET, "random techs known at the start (-1: as the ruleset says)", AS_RULESET, 100),
    Setting("citymindist", AS_RULESET, "the least distance between cities (-1: as the ruleset says)", AS_RULESET, 5),
    Setting("engine", "simulator", "what runs the game", choices=("simulator", "server")),
    Setting("script", "", "a file of further commands for the server"),
    Setting("connect", "", "HOST:PORT of a server that you run"),
    Setting("seat", "", "the name or number of the player to take, watch or advise"),
    Setting("saves", "goalwright-saves", "the folder for the server's last savegame"),
    Setting("patience", 10.0, "the seconds that the server may stay silent", 0.1, 3600),
    EXPERIMENTS,
)


def _locate(path: Path) -> Path | None:
    """Return the ruleset's folder, given it, a file in it, its .serv script or the name of an installed one."""
    if path.suffix in (".ruleset", ".serv") and path.is_file():
        return path.parent if path.suffix == ".ruleset" else path.with_suffix("")
    if path.is_dir():
        return path if any(path.glob("*.ruleset")) else None
    return find_ruleset(str(path))


FAMILY = Family(
    "freeciv",
    "Freeciv rulesets, on a fast simulator or the real server",
    "freeciv_lite.game:Freeciv",
    {"freeciv": BUNDLED},
    (REFLECTIVE, RATIONAL, LEGAL, INSTRUCTOR, WARLIKE),
    SETTINGS,
    _locate,
    rules_of_save="freeciv_lite.real.savefile:ruleset_of_save",
    watched_in_folder="*.sav*",
    critic="freeciv_lite.review.critic:FreecivCritic",
)
