"""A simulated game as a `Board`: the terrain that a player knows, with the cities and units that it can see."""

from collections.abc import Callable, Iterator
from math import ceil, sqrt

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
_CITY_SIDE, _UNIT_SIDE = 0.9, 0.8
_GARRISON_HEIGHT = 0.4  # the strip at the foot of a city's tile

Area = tuple[float, float, float, float]  # left, top, width and height, as shares of a tile


def picture(sim: Simulation, me: int, name: Callable[[Entity], str]) -> Board:
    """Return what a player can see. Each of its own units has a spot; of a foreign stack, only the top one has."""
    terrains = [Look(each.name, "#{:02x}{:02x}{:02x}".format(*each.color)) for each in sim.ruleset.terrains]
    tiles, record = sim.tiles, sim.players[me]

    def mark(look: int, area: Area, entity: Entity, piece: np.void, label: str) -> Mark:
        y, x = divmod(int(piece["tile"]), sim.setup.xsize)
        (left, top, width, height), mine = area, bool(piece["owner"] == me)
        return Mark(look + (not mine), x + left, y + top, width, height, label, name(entity) if mine else "")

    marks, garrisoned = [], set()
    for tile in np.flatnonzero((tiles["seen"] >> me & 1 == 1) & (tiles["first_unit"] != NOBODY)).tolist():
        stack, is_in_city = sim.units_on(tile), tiles[tile]["city"] != NOBODY
        shown = [unit for unit in stack if sim.units[unit]["owner"] == me] or ([] if is_in_city else stack[:1])
        garrisoned |= {tile} if shown and is_in_city else set()
        for unit, area in zip(shown, _spots(len(shown), _GARRISON_HEIGHT if is_in_city else 1), strict=True):
            initial = sim.ruleset.units[sim.units[unit]["type"]].name[:1]
            marks.append(mark(_MY_UNIT, area, Entity(UNIT, unit), sim.units[unit], initial))
    sizes = np.where(tiles["seen"][sim.cities["tile"]] >> me & 1, sim.cities["size"].astype(str), "")
    for city in (city for city in sim.cities_of().tolist() if sim.cities[city]["known"] >> me & 1):
        margin, strip = (1 - _CITY_SIDE) / 2, _GARRISON_HEIGHT * (sim.cities[city]["tile"] in garrisoned)
        area = margin, margin, _CITY_SIDE, min(_CITY_SIDE, 1 - margin - strip)
        marks.append(mark(_MY_CITY, area, Entity(CITY, city), sim.cities[city], str(sizes[city])))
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


def _spots(count: int, height: float) -> Iterator[Area]:
    """Yield `count` squares in rows, which share the lower `height` of a tile."""
    rows = max(round(sqrt(count * height)), 1)
    columns = ceil(count / rows)
    for at in range(count):
        side, (row, column) = min(1 / columns, height / rows, _UNIT_SIDE), divmod(at, columns)
        yield (column + 0.5) / columns - side / 2, 1 - height + (row + 0.5) * height / rows - side / 2, side, side
