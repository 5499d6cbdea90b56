"""Time the Freeciv simulator alone, by replaying the orders of 100-turn games between two instructors.

    python benchmarks/simulator.py [RULESET]

One game is the usual one. In two more, each side is handed its cities at the start: 4, and 120.
"""

import time
from pathlib import Path

import click
import numpy as np

from freeciv_lite.family import FAMILY
from freeciv_lite.game import Freeciv
from freeciv_lite.match import FreecivMatch
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim import cities
from reasoner.episode import PlayerSpec, retrace, seat, turns

SEED, TURNS, REPEATS = 1, 100, 3
GAMES = ((0, 32), (4, 20), (120, 80))  # the cities handed to each side, and the map's side


class Stayer(Instructor):
    """An instructor that is content with the cities that it was handed."""

    cities_wanted = (0, 1)


def start(game: Freeciv, handed: int, side: int) -> FreecivMatch:
    """Begin a game in which each side has some cities round its start, on every third row and column."""
    match = game.simulate(SEED, TURNS, {"xsize": side, "ysize": side})
    sim, tiles = match.sim, np.arange(side * side)
    grid = tiles[(tiles % side % 3 == 0) & (tiles // side % 3 == 1)]
    for player in range(2 if handed else 0):
        sim.tiles["known"] |= 1 << player
        home = sim.units["tile"][sim.units_of(player)[0]]
        for tile in grid[np.argsort(sim.distances(home, grid), kind="stable")]:
            free = sim.tiles[tile]["occupant"] in (-1, player) and cities.sites(sim, player, tile)
            if free and sim.players[player]["n_cities"] < handed:
                cities.found(sim, player, tile)
    return match


def time_game(game: Freeciv, handed: int, side: int) -> tuple[int, int, float]:
    """Return the cities and the units at the end, and the engine's CPU seconds."""
    script, played = PlayerSpec(Stayer if handed else Instructor, None, {}), start(game, handed, side)
    for _ in turns(seat(played, SEED, script, script)):
        pass
    histories = [view.history for view in (played, *played.rivals())]
    runs = [[time.process_time() for _ in retrace(start(game, handed, side), histories)] for _ in range(REPEATS)]
    return len(played.sim.cities_of()), len(played.sim.units_of()), min(run[-1] - run[0] for run in runs)


@click.command(help=__doc__)
@click.argument("ruleset", default="classic")
def main(ruleset: str) -> None:
    if not (folder := FAMILY.locate(Path(ruleset))):
        raise click.UsageError(f'there is no ruleset "{ruleset}"')
    game = Freeciv(folder, {})
    _, small, large = results = [time_game(game, *setting) for setting in GAMES]
    for count, units, seconds in results:
        print(f"{count:4} cities, {units:4} units: {seconds:.2f} s a game")
    print(f"{sum(large[:2]) / sum(small[:2]):.1f}x the cities and units cost {large[2] / small[2]:.1f}x the time")


if __name__ == "__main__":
    main()
