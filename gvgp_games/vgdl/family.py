"""The entry point of VGDL games."""

from pathlib import Path

from reasoner.arcade.kinds import PLAYERS
from reasoner.family import Family
from reasoner.players.kinds import LEGAL
from reasoner.settings import Setting

BUNDLED = {
    file.stem: file for file in sorted(Path(__file__).with_name("games").glob("*.txt")) if "_lvl" not in file.stem
}

SETTINGS = (
    Setting(
        "rules",
        "read",
        "hidden gives players observations and the forward model, but not the rules",
        choices=("read", "hidden"),
        shapes_model=True,
    ),
    Setting(
        "dialect",
        "auto",
        "whose VGDL the file is written in; auto goes by its words",
        choices=("auto", "gvgai", "py-vgdl", "rc-rl"),
        shapes_model=True,
    ),
    Setting(
        "slips",
        "refuse",
        "tolerate runs past unknown words and bad indentation, as the original engine does",
        choices=("refuse", "tolerate"),
        shapes_model=True,
    ),
)

FAMILY = Family(
    "vgdl",
    "a VGDL file NAME.txt, with its levels NAME_lvlN.txt beside it",
    "gvgp_games.vgdl.game:VgdlGame",
    BUNDLED,
    (*PLAYERS, LEGAL),
    SETTINGS,
    lambda path: path if path.is_file() and path.suffix.casefold() in (".txt", ".vgdl") else None,
    critic="gvgp_games.vgdl.review.critic:VgdlCritic",
)
