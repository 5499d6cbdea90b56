"""A real game at one moment, as one player knows it. Savegames and the server both come down to this.

Cities, units and players go by Freeciv's own numbers; techs, buildings and the like by their ids in the ruleset.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.ruleset.model import NOTHING

# The server settings that the simulator follows in a game that has begun.
NUMBERS = (
    *("endturn", "citymindist", "foodbox", "shieldbox", "sciencebox", "trademindist", "techpenalty", "revolen"),
    *("techlossrestore", "rapturedelay", "tradeworldrelpct", "razechance", "occupychance", "notradesize"),
    "fulltradesize",
)
SIGNED_NUMBERS = ("techlossforgiveness", "northlatitude", "southlatitude")
SWITCHES = ("killstack", "killcitizen", "unreachableprotects", "restrictinfra", "savepalace")
CHOICES = ("revolentype", "borders", "happyborders")
SETTINGS = frozenset(NUMBERS + SIGNED_NUMBERS + SWITCHES + CHOICES)
SHIP_PARTS, LAUNCHED = ("structurals", "components", "modules"), 2  # the second is a ship's state
DIPLOMATIC_STATES = ("armistice", "war", "cease-fire", "peace", "alliance", "never met", "team")


class Item(NamedTuple):
    """Something that a city builds."""

    is_unit: bool
    id: int


@dataclass(slots=True)
class Map:
    """The tiles, by number."""

    width: int
    height: int
    topology: frozenset[str]  # of "WRAPX", "WRAPY", "ISO" and "HEX"
    terrain: NDArray[np.int64]  # NOTHING where unknown
    extras: NDArray[np.bool_]  # by tile, then by extra
    owner: NDArray[np.int64]  # a player, or NOTHING
    worked: NDArray[np.int64]  # a city, or 0
    seen: NDArray[np.bool_] | None  # in sight now; a savegame does not say

    @classmethod
    def unknown(cls, width: int, height: int, topology: frozenset[str], extras: int) -> "Map":
        """Return a map of which nothing is known."""
        count = width * height
        terrain, owner, worked = np.full(count, NOTHING), np.full(count, NOTHING), np.zeros(count, np.int64)
        return cls(width, height, topology, terrain, np.zeros((count, extras), bool), owner, worked, None)


@dataclass(slots=True)
class City:
    """A city. Of a foreign one, only the fields up to `occupied` are known."""

    name: str
    owner: int
    tile: int
    size: int
    buildings: tuple[int, ...]
    occupied: bool = False
    specialists: tuple[int, ...] = ()
    food_stock: int = 0
    shield_stock: int = 0
    item: Item | None = None
    changed_from: Item | None = None
    shields_before_change: int = 0
    shield_accounts: tuple[int, int, int] = (0, 0, 0)  # from disbanding, from caravans, and last turn's surplus
    founded: int = 0
    last_built: int = 0
    history: int = 0
    bought: bool = False
    was_happy: bool = False
    citizens: dict[int, int] = field(default_factory=dict)  # by nation
    routes: tuple[
        tuple[int, int], ...
    ] = ()  # the partner, and the trade; NOTHING if a savegame leaves it to be computed


@dataclass(slots=True)
class Unit:
    """A unit. Of a foreign one, only the fields without defaults are known."""

    owner: int
    type: int
    tile: int
    hp: int
    veteran: int
    activity: str  # in lower case, as savegames name it: "idle", "irrigate", "fortified", ...
    target: int  # the extra that it builds, or NOTHING
    carrier: int  # a unit, or 0
    home: int = 0  # a city, or 0
    moves: int = 0
    progress: int = 0  # ten for each turn of work by a unit with one move


@dataclass(slots=True)
class Nation:
    """A player. Of a rival, only what has been learned of it is filled in."""

    name: str = ""
    alive: bool = True
    is_ai: bool = False  # known on a server only, like the next two
    is_barbarian: bool = False
    team: int = NOTHING
    score: int = 0
    relation: str = "never met"  # with the player whose position this is
    gold: int = 0
    government: int = 0
    next_government: int = NOTHING
    revolution_ends: int = NOTHING
    rates: tuple[int, int, int] = (0, 0, 100)  # tax, luxury, science
    techs: frozenset[int] = frozenset()
    future_techs: int = 0
    researching: int = NOTHING
    bulbs: int = 0
    units_built: int = 0
    units_killed: int = 0
    ship_parts: tuple[int, ...] = (0, 0, 0)  # structurals, components, modules
    ship_launched: bool = False


@dataclass(slots=True)
class Position:
    """Everything that one player knows."""

    map: Map
    game: str = ""  # the identifier that the server gave the game
    me: int = 0
    turn: int = 0
    year: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    nations: dict[int, Nation] = field(default_factory=dict)
    cities: dict[int, City] = field(default_factory=dict)
    units: dict[int, Unit] = field(default_factory=dict)
    world_techs: frozenset[int] = frozenset()
    wonders_built: frozenset[int] = frozenset()  # great wonders, anyone's, standing or not
