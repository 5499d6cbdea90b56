"""A simulated game as a `Board`: the terrain that a player knows, with the cities and units that it can see."""

from collections.abc import Callable, Iterator
from itertools import cycle
from math import ceil, sqrt
from typing import Literal

import numpy as np

from freeciv_lite.domain.terms import CITY, TILE, UNIT
from freeciv_lite.sim.simulation import Rows, Simulation
from freeciv_lite.sim.state import FORTIFIED, NOBODY, SCIENCE, WORKING
from reasoner.board import BARE, Board, Look, Mark, Overlay
from reasoner.sample import Entity

_PIECES = (
    Look("my city", "#ffffff", "#"),
    Look("foreign city", "#e0202a", "#"),
    Look("my unit", "#ffe14d", "u", "circle"),
    Look("foreign unit", "#ff5fa2", "x", "triangle"),
)
_BORDERS = Look("my border", "#ffffff"), Look("foreign border", "#e0202a")
_FOG = Look("out of sight", "#14181f")
_NATURAL_WAY, _BUILT_WAYS = "#3f8fe0", ("#5e3f22", "#24272e", "#d9dde6")
_PATCHES = {"irrigation": "#7fd4ff", "mine": "#2b2b2b", "base": "#c9b8ff", "hut": "#ff9f40", "pollution": "#b000b0"}
_MY_CITY, _MY_UNIT = 0, 2  # each is followed by its foreign counterpart
_CITY_SIDE, _UNIT_SIDE = 0.9, 0.8
_GARRISON_HEIGHT = 0.4  # the strip at the foot of a city's tile

Area = tuple[float, float, float, float]  # left, top, width and height, as shares of a tile


def picture(sim: Simulation, me: int, name: Callable[[Entity], str]) -> Board:
    """Return what a player can see. Each of its own units has a spot; of a foreign stack, only the top one has."""
    terrains = [Look(each.name, "#{:02x}{:02x}{:02x}".format(*each.color)) for each in sim.ruleset.terrains]
    tiles, record = sim.tiles, sim.players[me]

    def mark(look: int, area: Area, entity: Entity, piece: np.void, label: str, note: str, count: int = 1) -> Mark:
        y, x = divmod(int(piece["tile"]), sim.setup.xsize)
        (left, top, width, height), mine = area, bool(piece["owner"] == me)
        return Mark(
            look + (not mine), x + left, y + top, width, height, label, name(entity) if mine else "", note, count
        )

    marks, garrisoned, items = [], set(), (*sim.ruleset.units, *sim.ruleset.buildings)
    for tile in np.flatnonzero((tiles["seen"] >> me & 1 == 1) & (tiles["first_unit"] != NOBODY)).tolist():
        stack, is_in_city = sim.units_on(tile), tiles[tile]["city"] != NOBODY
        shown = [unit for unit in stack if sim.units[unit]["owner"] == me] or ([] if is_in_city else stack[:1])
        garrisoned |= {tile} if shown and is_in_city else set()
        for unit, area in zip(shown, _spots(len(shown), _GARRISON_HEIGHT if is_in_city else 1), strict=True):
            kind, is_mine = sim.ruleset.units[sim.units[unit]["type"]].name, sim.units[unit]["owner"] == me
            about = (_doing(sim, unit, name), 1) if is_mine else (kind, len(stack))
            marks.append(mark(_MY_UNIT, area, Entity(UNIT, unit), sim.units[unit], kind[:1], *about))
    sizes = np.where(tiles["seen"][sim.cities["tile"]] >> me & 1, sim.cities["size"].astype(str), "")
    for city in (city for city in sim.cities_of().tolist() if sim.cities[city]["known"] >> me & 1):
        margin, strip = (1 - _CITY_SIDE) / 2, _GARRISON_HEIGHT * (sim.cities[city]["tile"] in garrisoned)
        area = margin, margin, _CITY_SIDE, min(_CITY_SIDE, 1 - margin - strip)
        item = sim.cities[city]["item"] if sim.cities[city]["owner"] == me else NOBODY
        note = "" if item == NOBODY else f"building {items[item].name}"
        marks.append(mark(_MY_CITY, area, Entity(CITY, city), sim.cities[city], str(sizes[city]), note))
    mine, layers = sim.cities_of(me), [layer for layer in _layers(sim, me) if len(layer[2])]
    first = len(_PIECES) + len(terrains)
    gauges = {
        "score": sim.score(me),
        "cities": len(mine),
        "citizens": sim.cities["size"][mine].sum(),
        "techs": record["n_techs"],
        "science": sim.cities["production"][mine, SCIENCE].sum(),
        "gold": record["gold"],
    }
    return Board(
        sim.setup.xsize,
        sim.setup.ysize,
        (*_PIECES, *terrains, *(look for look, _, _ in layers)),
        tuple(np.where(tiles["known"] >> me & 1, tiles["terrain"] + len(_PIECES), BARE).tolist()),
        tuple(marks),
        gauges=tuple((label, float(value)) for label, value in gauges.items()),
        overlays=tuple(Overlay(first + at, kind, tuple(cells.tolist())) for at, (_, kind, cells) in enumerate(layers)),
        grid=_grid(sim),
        wraps=bool(sim.rules["wrap_x"]),
    )


def _grid(sim: Simulation) -> Literal["square", "iso", "hex", "iso-hex"]:
    if sim.rules["hexagonal"]:
        return "hex" if sim.rules["hex_leans_right"] else "iso-hex"
    return "iso" if sim.rules["isometric"] else "square"


def _layers(sim: Simulation, me: int) -> Iterator[tuple[Look, Literal["way", "border", "patch", "shade"], Rows]]:
    """Yield each improvement, the borders and the fog, with its tiles. Under fog, a tile is as it was last seen."""
    known = np.flatnonzero(sim.tiles["known"] >> me & 1)
    is_seen, memory = sim.tiles["seen"][known] >> me & 1 == 1, sim.memories[me] if sim.memories else sim.tiles
    count = len(sim.ruleset.extras)
    extras = np.where(is_seen[:, None], sim.tiles["extras"][known, :count], memory["extras"][known, :count])
    built = cycle(_BUILT_WAYS)
    for at, extra in sorted(enumerate(sim.ruleset.extras), key=lambda each: (bool(each[1].road), each[1].buildable)):
        if extra.road:
            yield Look(extra.name, next(built) if extra.buildable else _NATURAL_WAY), "way", known[extras[:, at]]
        elif cause := next((cause for cause in _PATCHES if cause in extra.causes), None):
            yield Look(extra.name, _PATCHES[cause], shape="diamond"), "patch", known[extras[:, at]]
    owners = np.where(is_seen, sim.tiles["owner"][known], memory["owner"][known])
    for owner in np.unique(owners[owners != NOBODY]).tolist():
        yield _BORDERS[owner != me], "border", known[owners == owner]
    yield _FOG, "shade", known[~is_seen]


def _doing(sim: Simulation, unit: int, name: Callable[[Entity], str]) -> str:
    """Return a unit's running order."""
    record = sim.units[unit]
    if record["goal"] != NOBODY:
        return f"going to {name(Entity(TILE, int(record['goal'])))}"
    if record["activity"] == WORKING and record["job"] != NOBODY:
        jobs = [*(f"making {extra.name}" for extra in sim.ruleset.extras), "cultivating"]
        return jobs[record["job"]] if record["job"] < len(jobs) else ""
    return "exploring" if record["exploring"] else "fortified" * bool(record["activity"] == FORTIFIED)


def _spots(count: int, height: float) -> Iterator[Area]:
    """Yield `count` squares in rows, which share the lower `height` of a tile."""
    rows = max(round(sqrt(count * height)), 1)
    columns = ceil(count / rows)
    for at in range(count):
        side, (row, column) = min(1 / columns, height / rows, _UNIT_SIDE), divmod(at, columns)
        yield (column + 0.5) / columns - side / 2, 1 - height + (row + 0.5) * height / rows - side / 2, side, side
