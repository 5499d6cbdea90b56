"""The real-time strategy game's targets for speed and for winning. A missed target exits with 1.

    python benchmarks/rts.py          the scripts' speed, and the reflective player's 25 games (under 40 s)
    python benchmarks/rts.py --full   also the seven strategies, and maps that no demonstration used

Times are the process's CPU time, after the engine has been compiled.
"""

import gc
import sys
import time
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from rts_maps import random_map

from goalwright import Agent
from goalwright.experiments.tables import Table
from gvgp_games.rts.family import BUNDLED, LATTICE, SCRIPTED
from gvgp_games.rts.game import RtsGame
from gvgp_games.rts.maps import Map, read_map
from reasoner.baselines.cases.kinds import STRATEGIES
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.family import PlayerKind
from reasoner.game import Knowledge
from reasoner.settings import with_defaults

SEED = 2
FRESH_MAPS = list(product(("islands", "wall", "maze"), range(100, 106)))


class Tally(NamedTuple):
    games: int
    wins: int
    cycles: int
    seconds: float
    slowest: float  # turn of a learned player, with all its decisions, in seconds


def timed(play: Callable[[], Iterable], durations: list[float]) -> Callable[[], list]:
    def wrapper() -> list:
        began = time.process_time()
        decisions = list(play())
        durations.append(time.process_time() - began)
        return decisions

    return wrapper


def tally(game: RtsGame, kind: PlayerKind, knowledge: Knowledge | None, maps: Iterable[Map]) -> Tally:
    """Play each script on each map, changing sides from game to game."""
    me = PlayerSpec(resolve_name(kind.player), knowledge, with_defaults({}, kind.settings))
    results, durations, began = [], [0.0], time.process_time()
    for seed, (layout, opponent) in enumerate(product(maps, SCRIPTED), SEED):
        match = game.start_on(layout, seed)
        players = seat(match, seed, me, PlayerSpec(resolve_name(opponent.player), None, {}))
        if knowledge:
            players[0].play = timed(players[0].play, durations)
        for _ in turns(players):
            pass
        results.append((match.outcome == "win", match.turn))
    wins, cycles = map(sum, zip(*results, strict=True))
    return Tally(len(results), wins, cycles, time.process_time() - began, max(durations))


@click.command(help=__doc__)
@click.option("--full", is_flag=True)
def main(full: bool) -> None:
    game = RtsGame(BUNDLED, {})
    with TemporaryDirectory() as folder, Agent(Path(folder) / "rts.db") as agent:
        goals = agent.goals("rts")
        knowledge, maps = Knowledge(goals.store.model, goals.lattice), list(game.maps.values())
    gc.freeze()  # or a full collection of the engine's modules would be timed as some decision
    scripts = [tally(game, kind, None, maps) for kind in SCRIPTED]
    learned = [tally(game, kind, knowledge, maps) for kind in (LATTICE, *(STRATEGIES if full else ()))]
    wins, speed = learned[0].wins, sum(one.cycles for one in scripts) / sum(one.seconds for one in scripts)
    seconds, slowest = max(one.seconds for one in learned), 1000 * max(one.slowest for one in learned)
    rows = [
        ("script against script, cycles a second", "≥ 500,000", speed, speed >= 500_000),
        ("25 games of a learned player, seconds", "≤ 60", seconds, seconds <= 60),
        ("slowest turn's decisions, ms", "≤ 20", slowest, slowest <= 20),
        ("lattice, wins of 25", "≥ 23", wins, wins >= 23),
        ("expert, wins of 25", "fewer than lattice", scripts[-1].wins, scripts[-1].wins < wins),
    ]
    if full:
        best = max(one.wins for one in learned[1:])
        fresh = [read_map(Path(kind), game.ruleset, random_map(kind, seed)) for kind, seed in FRESH_MAPS]
        unseen = tally(game, LATTICE, knowledge, fresh)
        rows += [
            ("best of the seven, wins of 25", "at most half of lattice", best, 2 * best <= wins),
            (f"lattice on new maps, wins of {unseen.games}", "≥ 70%", unseen.wins, unseen.wins >= 0.7 * unseen.games),
        ]
    shown = [(*row[:3], "met" if row[3] else "MISSED") for row in rows]
    print(Table("Real-time strategy", ("measure", "target", "measured", ""), shown))
    sys.exit(not all(row[3] for row in rows))


if __name__ == "__main__":
    main()
