"""How the network protocols of Freeciv 3.0, 3.1 and 3.2 differ. Each version lists what it changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True, eq=False)
class Version:
    """One series of Freeciv's releases, all of which speak one protocol."""

    name: str
    options: tuple[str, ...]  # the optional capabilities that the packet layouts take for granted
    widths: Mapping[str, str | int]  # what the layouts leave open
    diff_end: int | None  # the index that ends an array of changes; None for the array's length
    topology: tuple[str, ...]  # by bit
    activities: tuple[str, ...]  # by number, as savegames name them
    actions: Mapping[str, tuple[int, ...]]  # the numbers of an action's variants, any of which a ruleset may enable

    @property
    def capability(self) -> str:
        return f"Freeciv-{self.name}-network"

    @property
    def no_player(self) -> int:
        """The number that stands for no player."""
        return int(self.widths["players"])


V3_0 = Version(
    "3.0",
    options=("year32", "plrculture32", "pingfix", "researchclr", "cityculture32"),
    widths={
        "player": "B",
        "id": "H",  # of a city or a unit
        "rule": "B",  # of a tech or a unit type
        "amount": "B",
        "large": "H",
        "players": 160,
        "player_bytes": 20,
        "techs": 200,
        "extra_bytes": 16,
        "actions": 44,
        "action_bytes": 6,
    },
    diff_end=255,
    topology=("WRAPX", "WRAPY", "ISO", "HEX"),
    activities=(
        *("idle", "pollution", "", "mine", "irrigate", "fortified", "", "sentry", "", "pillage", "goto", "explore"),
        *("transform", "", "", "fortifying", "fallout", "", "base", "road", "convert"),
    ),
    actions={
        "trade": (18,),
        "help wonder": (20,),
        "found city": (25,),
        "join city": (26,),
        "recycle": (35,),
        "disband": (36,),
        "upgrade": (38,),
        "attack": (41, 24, 29),  # a ruleset may force a capture or a bombardment in its place
        "conquer": (42,),
        "enter": (),  # the ways onto a tile that a plain move does not try
    },
)
V3_1 = replace(
    V3_0,
    name="3.1",
    options=(),
    widths={
        **V3_0.widths,
        **{"player": "H", "amount": "H", "large": "I"},
        **{"players": 512, "player_bytes": 64, "techs": 251, "actions": 106, "action_bytes": 14},
    },
    activities=(*V3_0.activities, "cultivate", "plant"),
    actions={
        "trade": (20,),
        "help wonder": (22,),
        "found city": (27,),
        "join city": (28,),
        "recycle": (38,),
        "disband": (39,),
        "upgrade": (42,),
        "attack": (45, 46, 24, 53, 54, 55),
        "conquer": (49, 50, 51, 52),
        "enter": tuple(range(79, 91)),  # into a foreign fort, or a hut
    },
)
V3_2 = replace(
    V3_1,
    name="3.2",
    widths={**V3_1.widths, "id": "I", "rule": "H", "techs": 401, "extra_bytes": 32, "actions": 125, "action_bytes": 16},
    diff_end=None,
    topology=("ISO", "HEX"),  # wrapping is a field of its own
    activities=(
        *("idle", "cultivate", "mine", "irrigate", "fortified", "sentry", "pillage", "goto", "explore", "transform"),
        *("fortifying", "clean", "base", "road", "convert", "plant"),
    ),
    actions={
        **V3_1.actions,
        "attack": (45, 46, 47, 48, 24, *range(55, 61), 120),
        "conquer": (51, 52, 53, 54),
        "enter": tuple(range(88, 100)),
    },
)

VERSIONS = {version.name: version for version in (V3_0, V3_1, V3_2)}
SUPPORTED = "Freeciv 3.0 (from 3.0.6 on), 3.1 and 3.2"

# A server insists on its own capability, and on those of a client's that start with "+". So this suits every version.
CAPABILITIES = " ".join(word for version in VERSIONS.values() for word in (version.capability, *version.options))


def version_with(capabilities: Iterable[str]) -> Version | None:
    """Return the version of a server that has these capabilities, if we speak it."""
    words = {word.removeprefix("+") for word in capabilities}
    return next((each for each in VERSIONS.values() if words >= {each.capability, *each.options}), None)
