"""Time the Freeciv simulator alone, by replaying the orders of scripted games of growing size.

    python benchmarks/simulator.py [RULESET]

Prints CPU seconds a game, and the cost of a turn at ten times the cities and units.
"""

import time
from pathlib import Path

import click

from freeciv_lite.family import FAMILY
from freeciv_lite.game import Freeciv
from freeciv_lite.scripts.instructor import Instructor
from reasoner.episode import Entrant, retrace, seat, turns

SEED, TURNS, LAST_TURNS = 1, 100, 20
GAMES = (  # the cities that each side aims at, and the settings
    (12, {}),
    (24, {}),
    (120, {"xsize": 64, "ysize": 64, "startunits": "c" * 30 + "wwwx"}),
)


def time_game(game: Freeciv, aim: int, settings: dict[str, object]) -> tuple[int, int, float, float]:
    """Return the cities and units at the end, the engine's seconds, and those of each of the last turns."""
    script = Entrant(type("Settler", (Instructor,), {"cities_wanted": (aim, aim + 1)}), None, {})
    played = game.simulate(SEED, TURNS, settings)
    for _ in turns(seat(played, SEED, script, script)):
        pass
    histories = [view.history for view in (played, *played.rivals())]
    runs = [[time.process_time() for _ in retrace(game.simulate(SEED, TURNS, settings), histories)] for _ in range(3)]
    clock = min(runs, key=lambda run: run[-1] - run[0])
    late = (clock[-1] - clock[-1 - LAST_TURNS]) / LAST_TURNS
    return len(played.sim.cities_of()), len(played.sim.units_of()), clock[-1] - clock[0], late


@click.command(help=__doc__)
@click.argument("ruleset", default="classic")
def main(ruleset: str) -> None:
    if not (folder := FAMILY.locate(Path(ruleset))):
        raise click.UsageError(f'there is no ruleset "{ruleset}"')
    game = Freeciv(folder, {})
    results = [time_game(game, aim, settings) for aim, settings in GAMES]
    for cities, units, seconds, late in results:
        print(f"{cities:4} cities, {units:4} units: {seconds:.2f} s a game, {1000 * late:.1f} ms a late turn")
    small, large = results[0], results[-1]
    print(f"{sum(large[:2]) / sum(small[:2]):.1f}x the cities and units cost {large[3] / small[3]:.1f}x a turn")


if __name__ == "__main__":
    main()
