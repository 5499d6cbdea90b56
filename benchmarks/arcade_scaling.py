"""CPU time of the lattice player for a level with ten times the cells: python benchmarks/arcade_scaling.py

The levels are for the bundled zelda: 50 and 160 cells a side, with a tenth of them walls, the key and the door in far
corners, and either no monsters or one for each 500 cells.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from goalwright import Agent
from gvgp_games.vgdl.family import BUNDLED

SIDES = 50, 160


def level(side, cells_a_monster, seed):
    rng = np.random.default_rng(seed)
    grid = np.where(rng.random((side, side)) < 0.1, "w", ".")
    grid[rng.random((side, side)) < 1 / cells_a_monster] = "s"
    grid[1:4, 1:4] = grid[-4:-1, -4:-1] = grid[1:4, -4:-1] = "."
    grid[[0, -1]] = grid[:, [0, -1]] = "w"
    grid[2, 2], grid[-3, -3], grid[2, -3] = "A", "k", "D"
    return "".join("".join(row) + "\n" for row in grid)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    settings = {"budget_calls": options.calls}
    with TemporaryDirectory() as folder, Agent(Path(folder, "scaling.db")) as agent:
        for name, cells_a_monster in ("still", np.inf), ("monsters", 500):
            game = Path(folder, f"{name}.txt")
            game.write_text(BUNDLED["zelda"].read_text())
            for number, side in enumerate(SIDES):
                game.with_stem(f"{name}_lvl{number}").write_text(level(side, cells_a_monster, options.seed))
            agent.play(game, turns=2, settings=settings)
            seconds = []
            for number, side in enumerate(SIDES):
                began = time.process_time()
                episode = agent.play(game, level=number, seed=options.seed, settings=settings)
                seconds.append(time.process_time() - began)
                print(f"{name}, {side} a side: {episode.outcome} in {episode.steps} steps, {seconds[-1]:.2f} CPU s")
            print(f"{name}: {seconds[1] / seconds[0]:.1f}×", flush=True)


if __name__ == "__main__":
    main()
