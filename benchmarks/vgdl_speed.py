"""The forward model's speed, by the method of GVGAI's recorded throughput: copy level 0, then 10 random advances.

    python benchmarks/vgdl_speed.py FOLDER...

Prints `GAME<tab>advances per second` for each game in the folders, or only for those of `java_throughput.tsv` where
that file lies in a folder above them. The comparison with Java then goes to stderr, and a missed target exits with 1.
"""

import csv
import re
import statistics
import sys
import time
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.engine.model import Model
from gvgp_games.vgdl.engine.slots import new_model
from gvgp_games.vgdl.game import load
from gvgp_games.vgdl.levels import level_files
from gvgp_games.vgdl.state import GameState
from reasoner.jit import kernel
from reasoner.search.model import ONGOING, advance, copy_state, outcome, reseed

DEPTH = 10
COPIES = 200  # between looks at the clock
MEAN_TARGET, LEAST_TARGET = 10, 3


@kernel
def roll_out(model: Model, actions: NDArray[np.int64], seed: int) -> int:
    """Play each row of actions in a fresh copy with a stream of its own, and return the advances made."""
    advances = 0
    for copy in range(len(actions)):
        copy_state(model, 0, 1)
        reseed(model, 1, seed + copy)
        for depth in range(actions.shape[1]):
            if outcome(model, 1) != ONGOING:
                break
            advance(model, 1, actions[copy, depth])
            advances += 1
    return advances


def advances_per_second(state: GameState, seconds: float) -> float:
    """Return the best of three runs after one to warm up, in CPU time that includes copying and drawing the actions."""
    model, rng, rates = new_model(state.tables, 2), np.random.default_rng(0), []
    offered = np.array([state.tables.actions.index(action) for action in state.actions[1:] or state.actions])
    for _ in range(4):
        advances, start = 0, time.thread_time()
        while (spent := time.thread_time() - start) < seconds or not advances:
            advances += roll_out(model, offered[rng.integers(len(offered), size=(COPIES, DEPTH))], advances)
        rates.append(advances / spent)
    return max(rates[1:])


def java_rates(table: Path) -> dict[str, float]:
    """Return Java's advances per second, scaled from its machine to this one by the table's calibration."""
    text = table.read_text()
    theirs = float(re.findall(r"takes ([\d.]+) CPU seconds", text)[0])
    scale = theirs / min(calibration() for _ in range(3))
    click.echo(f"This machine is {scale:.2f} times as fast as the one that Java was measured on.", err=True)
    rows = csv.DictReader((line for line in text.splitlines() if not line.startswith("#")), delimiter="\t")
    return {row["game"]: scale * float(row["advances_per_s"]) for row in rows}


def calibration() -> float:
    start = time.process_time()
    sum(i * i for i in range(10**7))
    return time.process_time() - start


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seconds", default=1.0, help="The length of a run; 0.25 finishes in half a minute.")
def main(folders: tuple[Path, ...], seconds: float) -> None:
    tables = (above / "java_throughput.tsv" for above in (folders[0].resolve(), *folders[0].resolve().parents))
    java = next((java_rates(table) for table in tables if table.is_file()), {})
    files = [file for folder in folders for file in sorted(folder.rglob("*.txt")) if not java or file.stem in java]
    ratios = {}
    for file in files:
        if 0 in level_files(file):
            rate = advances_per_second(load(file).new_state(), seconds)
            click.echo(f"{file.stem}\t{rate:.0f}")
            if java:
                ratios[file.stem] = rate / java[file.stem]
    if ratios:
        mean, least = statistics.geometric_mean(ratios.values()), min(ratios.values())
        click.echo(", ".join(f"{game} {ratio:.1f}×" for game, ratio in ratios.items()), err=True)
        click.echo(
            f"Geometric mean {mean:.1f}× Java (target {MEAN_TARGET}), least {least:.1f}× ({LEAST_TARGET})", err=True
        )
        sys.exit(mean < MEAN_TARGET or least < LEAST_TARGET)


if __name__ == "__main__":
    main()
