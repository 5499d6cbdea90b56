"""The space race: a ship's parts, its launch and its arrival."""

from typing import NamedTuple

import numpy as np

from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import NOBODY, Effect

# A ship's frame is a tree of structurals: the one that each hangs on, and the one that each further part needs.
_HANGS_ON = (
    -1,
    0,
    0,
    1,
    2,
    3,
    4,
    5,
    2,
    3,
    6,
    7,
    8,
    9,
    10,
    11,
    14,
    15,
    16,
    17,
    18,
    19,
    4,
    5,
    22,
    23,
    24,
    25,
    26,
    27,
    20,
    21,
)
_UNDER_COMPONENT = (0, 12, 1, 13, 8, 12, 9, 13, 22, 28, 23, 29, 26, 28, 27, 29)  # fuel and propulsion in turn
_UNDER_MODULE = (0, 1, 10, 15, 14, 11, 18, 19, 20, 31, 30, 21)  # habitation, life support and solar panels in turn
_HEAVY_STRUCTURALS = 6
_COLONISTS = 10_000  # in a habitation module


def _frame() -> tuple[int, ...]:
    """Return the order in which structurals are placed: under one module of each kind, the engines, then the rest."""
    order: list[int] = []
    for strut in (*_UNDER_MODULE[:3], *_UNDER_COMPONENT, *_UNDER_MODULE[3:]):
        start = len(order)
        while strut >= 0 and strut not in order:
            order.insert(start, strut)
            strut = _HANGS_ON[strut]
    return tuple(order)


FRAME = _frame()


class Ship(NamedTuple):
    """What a spaceship would do if it were launched as it is."""

    colonists: int
    success: float  # the share of them that would live
    years: float

    @property
    def points(self) -> int:
        """What its arrival adds to the score."""
        return int(self.colonists * self.success / 100)


def assemble(structurals: int, components: int, modules: int) -> Ship:
    """Return the ship that some parts make. A component or a module counts only if the frame reaches it.

    >>> assemble(8, 2, 3).success, assemble(7, 2, 3).success
    (1.0, 0.0)
    """
    frame = FRAME[:structurals]
    engines = [sum(strut in frame for strut in _UNDER_COMPONENT[kind:components:2]) for kind in range(2)]
    habitation, life_support, panels = (
        sum(strut in frame for strut in _UNDER_MODULE[kind:modules:3]) for kind in range(3)
    )
    mass = sum(200 if strut < _HEAVY_STRUCTURALS else 100 for strut in frame)
    mass += 1600 * (habitation + life_support) + 400 * (panels + sum(engines))
    success = 0.0
    if habitation and min(engines):
        success = min(1.0, life_support / habitation) * min(1.0, 2 * panels / (habitation + life_support))
    return Ship(_COLONISTS * habitation, success, mass / (200 * min(engines) + 20))


def ship_of(sim: Simulation, player: int) -> Ship:
    return assemble(*sim.players[player]["ship_parts"].tolist())


def can_launch(sim: Simulation, player: int) -> bool:
    """Tell whether a player has a ship on the ground that could arrive, and a capital to launch it from."""
    record = sim.players[player]
    if record["launched"] or not record["ship_parts"].all() or not ship_of(sim, player).success:
        return False
    return any(sim.effect(Effect.CAPITAL_CITY, sim.in_city(city)) > 0 for city in sim.cities_of(player))


def launch(sim: Simulation, player: int) -> None:
    record, years = sim.players[player], ship_of(sim, player).years * sim.setup.spaceship_travel_time / 100
    record["launched"], record["arrival_year"] = True, sim.game["year"] + int(years)


def scrap(sim: Simulation, player: int) -> None:
    """Destroy a player's ship, on the ground or in flight, as losing the capital does."""
    sim.players[player]["ship_parts"], sim.players[player]["launched"] = 0, False


def land(sim: Simulation) -> None:
    """Let the first ship whose year has come arrive, which wins the game."""
    players = sim.players
    due = np.flatnonzero(players["launched"] & players["alive"] & (players["arrival_year"] <= sim.game["year"]))
    if len(due) and sim.game["first_in_space"] == NOBODY:
        sim.game["first_in_space"] = winner = due[players["arrival_year"][due].argmin()]
        players[winner]["ship_points"] = ship_of(sim, winner).points
