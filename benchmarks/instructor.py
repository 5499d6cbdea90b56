"""Play Freeciv's scripted instructor against itself, to set beside the built-in AI's 144 points at turn 100.

python benchmarks/instructor.py [RULESET] [--games N]
"""

from pathlib import Path

import click
import numpy as np

from freeciv_lite.family import FAMILY
from freeciv_lite.game import Freeciv
from freeciv_lite.scripts.instructor import Instructor
from reasoner.episode import PlayerSpec, seat, turns

FIRST_SEED = 3000  # the script was tuned on lower seeds
FIGURES = ("cities", "citizens", "techs", "wonders", "units_built")


@click.command(help=__doc__)
@click.argument("ruleset", default="classic")
@click.option("--games", default=20, type=click.IntRange(1))
def main(ruleset: str, games: int) -> None:
    if not (folder := FAMILY.locate(Path(ruleset))):
        raise click.UsageError(f'there is no ruleset "{ruleset}"')
    game, script, rows = Freeciv(folder, {}), PlayerSpec(Instructor, None, {}), []
    for seed in range(FIRST_SEED, FIRST_SEED + games):
        match = game.simulate(seed, 100, {})
        for _ in turns(seat(match, seed, script, script)):
            pass
        rows += [[view.score, *map(view.stats().get, FIGURES)] for view in (match, *match.rivals())]
    means, deviations = np.mean(rows, axis=0), np.std(rows, axis=0, ddof=1)
    for name, mean, deviation in zip(("score", *FIGURES), means, deviations, strict=True):
        print(f"{name:12} {mean:6.1f} (sd {deviation:.1f}, {len(rows)} players)")


if __name__ == "__main__":
    main()
