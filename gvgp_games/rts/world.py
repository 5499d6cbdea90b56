"""The state of a game as flat arrays. The map has a rim of water, so that no kernel tests for an edge."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gvgp_games.rts.maps import SYMBOLS, Map
from gvgp_games.rts.rules import Ruleset

Records = NDArray[Any]
Unit = Any  # a record of `World.units`

wide: Any = np.int64  # around a constant or a narrow number, so that the function given it is compiled only once

NOBODY = -1
MAX_UNITS = 4096  # ever made in one game; an id is never used again
MAX_EVENTS = 256  # kept in one turn
PATH = 64  # steps remembered of a path
BUCKETS = 32  # of the search's queue; more than the dearest step
FAR = 2**30

GRASS, WATER, TREE, SITE, BUILT = range(5)
IDLE, MOVE, ATTACK, HARVEST, STAND, REPAIR, TRAIN, BUILD, CANCEL = range(9)
RUNNING, SUCCEEDED, FAILED = range(3)
APPEARED, FELL_IDLE, DESTROYED, DELIVERED = range(4)
HOME, FRONT = 1, 2  # the bits of a side's news: of its workers and buildings, and of its soldiers and their targets


def _record(*fields: str, width: type = np.int64) -> np.dtype:
    return np.dtype([(field, width) for field in fields], align=True)


KIND = _record("size", "time", "hit_points", "damage", "range", "period", "mobile", "soldier", "stores", "neutral")
RESOURCE = _record("deposit", "load", "time", "search")
UNIT = _record(
    "kind",
    "owner",
    "cell",  # its top left one
    "hit_points",  # 0 once it has gone
    "holds",  # what is left in a deposit, or the load that a worker carries
    "cargo",  # the resource of that load
    "order",
    "target",  # a unit, or a cell for a move, a site or a tree
    "product",  # the kind being made, or the resource being harvested
    "result",  # of the latest order that a player gave
    "paid",
    "work",  # cycles spent on the load; once paid, the cycle at which the product is due
    "stuck",  # periods in a row that it has been in somebody's way
    "goal",  # the cell that its path was planned to
    "steps",  # left of that path, which is stored last step first
    "fresh",  # steps to take before following a goal that has moved
)
CELL = _record("ground", "unit", "x", "y", "region", "cost", "came", "search", width=np.int32)
SIDE = _record("count", "depot", "lost", "made", "news")  # `news` gathers until a script clears it
STATE = _record("cycle", "width", "repair", "ids", "alive", "events", "search", "regions", "terrain", "labelled")


class World(NamedTuple):
    kinds: Records
    costs: NDArray[np.int64]  # by kind, then by resource
    resources: Records
    state: Records  # one record; `terrain` counts its changes, and `labelled` is that count when regions were found
    sides: Records
    stocks: NDArray[np.int64]  # by side, then by resource
    units: Records  # by id
    roster: NDArray[np.int64]  # the living ids, oldest first
    paths: NDArray[np.int16]  # by id
    cells: Records
    queue: NDArray[np.int32]  # scratch: the buckets' first entries, then (cell, next entry) pairs
    events: NDArray[np.int32]  # (what, id) pairs of this turn


def empty_world(rules: Ruleset, layout: Map) -> World:
    """Return a map's terrain and stocks, with nothing placed yet."""
    ground = np.pad([[SYMBOLS.index(symbol) for symbol in row] for row in layout.rows], 1, constant_values=WATER)
    cells = np.zeros(ground.size, CELL)
    cells["ground"], cells["unit"] = ground.ravel(), NOBODY
    cells["y"], cells["x"] = np.divmod(np.arange(ground.size), ground.shape[1])
    state, sides = np.zeros(1, STATE), np.zeros(3, SIDE)
    state["width"], state["repair"], state["labelled"], sides["depot"] = ground.shape[1], rules.repair, -1, NOBODY
    sides["news"] = HOME | FRONT
    kinds = np.zeros(len(rules.kinds), KIND)
    for field in KIND.names or ():
        kinds[field] = [getattr(kind, field) for kind in rules.kinds]
    return World(
        kinds,
        np.array([kind.cost for kind in rules.kinds], np.int64),
        np.array([(r.deposit, r.load, r.time, r.search) for r in rules.resources], RESOURCE),
        state,
        sides,
        np.array(layout.stocks, np.int64),
        np.zeros(MAX_UNITS, UNIT),
        np.zeros(MAX_UNITS, np.int64),
        np.zeros((MAX_UNITS, PATH), np.int16),
        cells,
        np.zeros(BUCKETS + 8 * ground.size + 2, np.int32),
        np.zeros((MAX_EVENTS, 2), np.int32),
    )
