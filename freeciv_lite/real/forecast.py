"""Stepping the simulator and the server from the same state, to see where they part."""

from typing import NamedTuple

from freeciv_lite.real.match import ServerMatch
from freeciv_lite.real.replica import ME
from freeciv_lite.sim import turn
from freeciv_lite.sim.simulation import Simulation


class Forecast(NamedTuple):
    """One figure at the start of a turn."""

    turn: int
    figure: str  # "food_stock", "shield_stock", "gold" or "bulbs"
    city: int  # the server's number; 0 for a figure of the player
    simulated: int
    real: int | None  # None if the city was lost


def advance_both(match: ServerMatch) -> list[Forecast]:
    """End the turn on a copy of the replica and on the server, and return the stocks that each arrives at."""
    twin = match.sim.copy()
    twin.cities["governed"], twin.cities["weights"] = False, 0  # between turns, the server places the citizens
    turn.advance(twin)
    match.end_turn()
    simulated, real = _stocks(twin), _stocks(match.sim)
    if match.outcome is None:
        match.messenger.resume_orders()
    return [Forecast(match.position.turn, *key, value, real.get(key)) for key, value in simulated.items()]


def _stocks(sim: Simulation) -> dict[tuple[str, int], int]:
    cities = sim.cities[sim.cities_of(ME)]
    stocks = {(name, int(city["ident"])): int(city[name]) for city in cities for name in ("food_stock", "shield_stock")}
    return stocks | {(name, 0): int(sim.players[ME][name]) for name in ("gold", "bulbs")}
