"""How the VGDL engine's costs grow with a level, and how soon a new game takes its first step.

    python benchmarks/vgdl_scaling.py [GAME...]

Level 0 of each game (the bundled ones by default) is tiled to ten times its cells and sprites, with one avatar and the
same pixels to a cell. Each figure is the large level's over the small one's. A missed target exits with 1.
"""

import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import click
from vgdl_speed import advances_per_second

from gvgp_games.vgdl.description import Description
from gvgp_games.vgdl.engine.tables import Tables
from gvgp_games.vgdl.family import BUNDLED
from gvgp_games.vgdl.game import load
from gvgp_games.vgdl.levels import parse_level
from gvgp_games.vgdl.state import GameState

ACROSS, DOWN = 5, 2
GROWTH_TARGET, START_TARGET = 12, 1.0


def costs(rules: Description, text: str) -> tuple[float, ...]:
    """Return the seconds to build a level and for an advance, and the bytes to build it and of a copy."""

    def build() -> GameState:
        return GameState(Tables(rules, parse_level(text, Path("level.txt"), rules)))

    seconds = []
    for _ in range(3):
        start = time.process_time()
        build()
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    state = build()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return min(seconds), 1 / advances_per_second(state, 0.05), peak, state.size


def growth(name: str) -> list[float]:
    game = load(name)
    level = game.layouts[0]
    rules = replace(game.description, square_size=level.block_size)
    rows = [row.ljust(level.width)[: level.width] for row in level.file.read_text().splitlines()]
    small, large = costs(rules, "\n".join(rows)), costs(rules, "\n".join([row * ACROSS for row in rows] * DOWN))
    return [after / before for before, after in zip(small, large, strict=True)]


def first_step_seconds(name: str) -> tuple[float, float]:
    """Return the least wall and CPU time of a whole command that meets a game for the first time."""
    runs = []
    for _ in range(4):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "goalwright", "play", name, "--player", "legal", "--turns", "1"]
            start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([*command, "--kb", f"{folder}/new.db"], check=True, capture_output=True)
            runs.append((time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before))
    return min(runs)


@click.command(help=__doc__)
@click.argument("games", nargs=-1)
def main(games: tuple[str, ...]) -> None:
    games, worst = games or tuple(BUNDLED), 0.0
    click.echo("game\tbuild time\tadvance time\tbuild memory\tcopy size")
    for name in games:
        ratios = growth(name)
        worst = max(worst, *ratios)
        click.echo("\t".join([Path(name).stem, *(f"{ratio:.1f}×" for ratio in ratios)]))
    wall, cpu = first_step_seconds(games[-1])
    click.echo(f"Worst growth {worst:.1f}× (target {GROWTH_TARGET})")
    click.echo(f"First step of a new game {wall:.2f} s, or {cpu:.2f} CPU s (target {START_TARGET:g})")
    sys.exit(worst > GROWTH_TARGET or wall > START_TARGET)


if __name__ == "__main__":
    main()
