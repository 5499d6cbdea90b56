"""The settings of a game, under the server's names and with its defaults, but for the map's."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from freeciv_lite.ruleset.model import Ruleset
from freeciv_lite.ruleset.vocabulary import SWITCHES
from kb.errors import InputError

OURS = ("xsize", "ysize", "topology", "wrap", "landmass", "players", "startpos", "huts", "barbarians")
"""A ruleset's wishes for these are passed over, so that all rulesets are compared on one kind of map."""


@dataclass(frozen=True)
class Setup:
    """How one game is set up."""

    players: int = 2
    xsize: int = 32
    ysize: int = 32
    topology: str = "WRAPX"  # of WRAPX, WRAPY, ISO and HEX, joined by |
    landmass: int = 70  # percent
    startpos: str = "ALL"  # on one continent; SINGLE: each on an island of its own; VARIABLE: by the islands' sizes
    huts: int = 0  # per mille
    barbarians: str = "DISABLED"
    onsetbarbs: int = 60
    victories: str = "SPACERACE|ALLIED"
    spaceship_travel_time: int = 100  # percent
    specials: int = 250  # per mille
    startunits: str = "ccwwx"
    gold: int = 50
    techlevel: int = 0  # random techs known at the start
    citymindist: int = 2
    foodbox: int = 100
    shieldbox: int = 100
    sciencebox: int = 100
    techpenalty: int = 100
    techlossforgiveness: int = -1
    techlossrestore: int = 50
    revolen: int = 5
    revolentype: str = "RANDOM"
    rapturedelay: int = 1
    borders: str = "ENABLED"
    trademindist: int = 9
    tradeworldrelpct: int = 50
    razechance: int = 20
    occupychance: int = 0
    killstack: bool = True
    killcitizen: bool = True
    unreachableprotects: bool = True
    restrictinfra: bool = False
    savepalace: bool = True
    happyborders: str = "NATIONAL"
    notradesize: int = 0
    fulltradesize: int = 1
    northlatitude: int = 1000
    southlatitude: int = -1000

    def __post_init__(self) -> None:
        if self.ysize % 2 and "WRAPY" in self.shape and self.shape & {"ISO", "HEX"}:
            raise InputError(
                f"an isometric or hexagonal map that wraps north to south needs an even ysize, not {self.ysize}"
            )

    @property
    def shape(self) -> frozenset[str]:
        """The words of the topology."""
        return frozenset(self.topology.upper().split("|"))

    def switch(self, ruleset: Ruleset, name: str) -> bool:
        """Return any of the server's settings that are true or false."""
        return bool(getattr(self, name, ruleset.settings.get(name, SWITCHES[name])))

    @classmethod
    def takes(cls, name: str, value: object) -> bool:
        """Tell whether a setting is simulated, and this is a value of its kind."""
        kind = next((type(field.default) for field in fields(cls) if field.name == name), None)
        return type(value) is kind or (kind is bool and value in (0, 1))

    @classmethod
    def of(cls, ruleset: Ruleset, chosen: Mapping[str, Any]) -> Self:
        """Return the defaults, overridden by the ruleset's settings and those by the chosen ones."""
        wishes = {name: value for name, value in ruleset.settings.items() if name not in OURS}
        given: dict[str, Any] = wishes | dict(chosen)
        return cls(**{name: value for name, value in given.items() if cls.takes(name, value)})
