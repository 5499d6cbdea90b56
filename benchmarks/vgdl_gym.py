"""Gymnasium steps per second beside py-vgdl 2.0, on py-vgdl's own games, with random actions.

    python benchmarks/vgdl_gym.py FOLDER --peer PYTHON

FOLDER holds games in py-vgdl's dialect. PYTHON is an interpreter that can import `vgdl`, from
github.com/rubenvereecken/py-vgdl, with pygame. The peer is timed on its bare tick, without observations or resets;
ours through `gymnasium.make`, with both. A missed target exits with 1.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import click
import gymnasium
import numpy as np

from gvgp_games.vgdl.levels import level_files
from kb.errors import InputError

ID = "gvgp_games.vgdl.gym:VGDL-v0"
GAMES_AT_ONCE = 64
TARGET = 2
PEER = """
import random, sys, time, vgdl
rules, level, seconds = open(sys.argv[1]).read(), open(sys.argv[2]).read(), float(sys.argv[3])
steps, spent = 0, 0.0
while spent < seconds:
    game = vgdl.VGDLParser().parse_game(rules).build_level(level)
    actions, start = list(game.get_possible_actions().values()), time.process_time()
    while not game.ended and spent + time.process_time() - start < seconds:
        game.tick(random.choice(actions))
        steps += 1
    spent += time.process_time() - start
print(steps / spent)
"""


def single_rate(file: Path, seconds: float) -> float:
    env, rng = gymnasium.make(ID, game=file), np.random.default_rng(0)
    env.reset(seed=0)
    env.step(0)
    steps, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        for action in rng.integers(env.action_space.n, size=100).tolist():
            if env.step(action)[2]:
                env.reset()
        steps += 100
    return steps / spent


def vector_rate(file: Path, seconds: float) -> float:
    env, rng = gymnasium.make_vec(ID, GAMES_AT_ONCE, game=file), np.random.default_rng(0)
    env.reset(seed=0)
    env.step(np.zeros(GAMES_AT_ONCE, int))
    steps, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        env.step(rng.integers(env.single_action_space.n, size=GAMES_AT_ONCE))
        steps += GAMES_AT_ONCE
    return steps / spent


def peer_rate(python: str, file: Path, seconds: float) -> float:
    command = [python, "-c", PEER, str(file), str(level_files(file)[0]), str(seconds)]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()[-1])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peer", required=True, help="A Python interpreter that has py-vgdl.")
@click.option("--seconds", default=0.5, help="The CPU time of each measurement.")
def main(folder: Path, peer: str, seconds: float) -> None:
    ratios = []
    click.echo("game\tpy-vgdl\tsingle\tvectorised")
    for file in (file for file in sorted(folder.glob("*.txt")) if 0 in level_files(file)):
        try:
            single, vector = single_rate(file, seconds), vector_rate(file, seconds)
        except InputError as error:
            click.echo(f"Left out: {error}", err=True)
            continue
        theirs = peer_rate(peer, file, seconds)
        ratios.append((single / theirs, vector / theirs))
        click.echo(f"{file.stem}\t{theirs:.0f}\t{single:.0f}\t{vector:.0f}")
    for name, column in zip(("Single", "Vectorised"), zip(*ratios, strict=True), strict=True):
        click.echo(f"{name}: geometric mean {statistics.geometric_mean(column):.0f}×, least {min(column):.0f}×")
    sys.exit(min(map(min, ratios)) < TARGET)


if __name__ == "__main__":
    main()
