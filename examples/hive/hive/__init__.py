"""What the entry points register. The game and the player are imported only when they are needed."""

from pathlib import Path

from reasoner.family import Family, PlayerKind
from reasoner.players.kinds import RATIONAL, REFLECTIVE

GREEDY = PlayerKind("greedy", "serves the weightiest goal", "hive.greedy:Greedy", uses_lattice=True, families=("hive",))

FAMILY = Family(
    name="hive",
    summary="a beekeeper's season, from a .hive file",
    game="hive.game:Hive",
    bundled={"hive": Path(__file__).with_name("meadow.hive")},
    players=(RATIONAL, REFLECTIVE),
    locate=lambda path: path if path.suffix == ".hive" else None,
)
