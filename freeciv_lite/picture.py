"""A simulated game as a `Board`: the terrain that a player knows, with the cities and units that it can see."""

from collections.abc import Callable

import numpy as np

from freeciv_lite.domain.terms import CITY, UNIT
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import NOBODY, SCIENCE
from reasoner.board import BARE, Board, Look, Mark
from reasoner.sample import Entity

_PIECES = (
    Look("my city", "#ffffff", "#"),
    Look("foreign city", "#e0202a", "#"),
    Look("my unit", "#ffe14d", "u", "circle"),
    Look("foreign unit", "#ff5fa2", "x", "triangle"),
)
_MY_CITY, _MY_UNIT = 0, 2  # each is followed by its foreign counterpart
_CITY_SIDE, _UNIT_SIDE = 0.9, 0.6


def picture(sim: Simulation, me: int, name: Callable[[Entity], str]) -> Board:
    """Return what a player can see. Units in cities are not drawn, and of a stack only the top one is."""
    terrains = [Look(each.name, "#{:02x}{:02x}{:02x}".format(*each.color)) for each in sim.ruleset.terrains]
    tiles, record = sim.tiles, sim.players[me]

    def mark(look: int, side: float, entity: Entity, piece: np.void, label: str) -> Mark:
        y, x = divmod(int(piece["tile"]), sim.setup.xsize)
        margin, mine = (1 - side) / 2, bool(piece["owner"] == me)
        return Mark(look + (not mine), x + margin, y + margin, side, side, label, name(entity) if mine else "")

    cities = [city for city in sim.cities_of().tolist() if sim.cities[city]["known"] >> me & 1]
    units = tiles["first_unit"][(tiles["seen"] >> me & 1 == 1) & (tiles["city"] == NOBODY)]
    sizes = np.where(tiles["seen"][sim.cities["tile"]] >> me & 1, sim.cities["size"].astype(str), "")
    marks = [mark(_MY_CITY, _CITY_SIDE, Entity(CITY, c), sim.cities[c], str(sizes[c])) for c in cities]
    for unit in units[units != NOBODY].tolist():
        initial = sim.ruleset.units[sim.units[unit]["type"]].name[:1]
        marks.append(mark(_MY_UNIT, _UNIT_SIDE, Entity(UNIT, unit), sim.units[unit], initial))
    mine = sim.cities_of(me)
    gauges = {
        "cities": len(mine),
        "citizens": sim.cities["size"][mine].sum(),
        "techs": record["n_techs"],
        "science": sim.cities["production"][mine, SCIENCE].sum(),
        "gold": record["gold"],
    }
    return Board(
        sim.setup.xsize,
        sim.setup.ysize,
        (*_PIECES, *terrains),
        tuple(np.where(tiles["known"] >> me & 1, tiles["terrain"] + len(_PIECES), BARE).tolist()),
        tuple(marks),
        gauges=tuple((label, float(value)) for label, value in gauges.items()),
    )
