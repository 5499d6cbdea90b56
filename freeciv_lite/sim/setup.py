"""The settings of a game, under the server's names and with its defaults, but for the map's."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from freeciv_lite.ruleset.model import Ruleset

_OURS = ("xsize", "ysize", "topology", "landmass", "players")
"""A ruleset's wishes for these are passed over, so that all rulesets are compared on one kind of map."""


@dataclass(frozen=True)
class Setup:
    """How one game is set up."""

    players: int = 2
    xsize: int = 32
    ysize: int = 32
    topology: str = "WRAPX"  # of WRAPX, WRAPY, ISO and HEX, joined by |
    landmass: int = 70  # percent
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

    @classmethod
    def of(cls, ruleset: Ruleset, chosen: Mapping[str, Any]) -> Self:
        """Return the defaults, overridden by the ruleset's settings and those by the chosen ones."""
        kinds = {field.name: type(field.default) for field in fields(cls)}
        wishes = {name: value for name, value in ruleset.settings.items() if name not in _OURS}
        given: dict[str, Any] = {
            name: value for name, value in (wishes | dict(chosen)).items() if type(value) is kinds.get(name)
        }
        return replace(cls(), **given)
