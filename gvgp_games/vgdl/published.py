"""The slips in published games, which their own engines run past. Only that very game is let off."""

from hashlib import sha256
from typing import NamedTuple

from gvgp_games.vgdl.description import Dialect
from gvgp_games.vgdl.syntax import Syntax


class Published(NamedTuple):
    name: str
    dialect: Dialect
    slips: tuple[str, ...]  # the words at fault


_BY_FINGERPRINT = {
    "22cc192336018e9d": Published("boulderdash", Dialect.PY_VGDL, ("-", "e")),
    "4c21de4c35aa651a": Published("arkanoid", Dialect.GVGAI, ("t",)),
    "940a452406f9d144": Published("pong", Dialect.GVGAI, ("alternate_keys",)),
    "81fc9feb4fd5fb29": Published("flower", Dialect.GVGAI, ("coin",)),
    "351901a2e8643503": Published("invest", Dialect.GVGAI, ("killIfScoreNegative",)),
    "9995bfd0836f7232": Published("solarfox_ggame", Dialect.GVGAI, ("bottom",)),
    "9d444200e46ac432": Published("waferthinmints", Dialect.GVGAI, ("changeScore",)),
    "bbf8da23fb814b36": Published("witnessprotected", Dialect.GVGAI, ("running",)),
    "2bad4764f828f49a": Published("witnessprotection", Dialect.GVGAI, ("turnup", "turndown")),
    "e464d2be15862a7e": Published(
        "boulderdash",
        Dialect.RC_RL,
        ("wall", "sword", "exitdoor", "diamond", "avatar", "crab", "butterfly", "boulder", "dirt"),
    ),
    "652bbb2c347aa6d7": Published("lightthefuse", Dialect.RC_RL, ("brick",)),
    "692801f2831cfd0a": Published(
        "variant_boulderdash_1",
        Dialect.RC_RL,
        ("wall", "sword", "exitdoor", "diamond", "avatar", "crab", "butterfly", "boulder", "dirt"),
    ),
    "94e755dfbf684cd9": Published("variant_closing_gates_1", Dialect.RC_RL, ("missile",)),
    "0410c1e1545ee276": Published("variant_lightthefuse_1", Dialect.RC_RL, ("brick",)),
    "3f21f4051cbe9671": Published("variant_lightthefuse_2", Dialect.RC_RL, ("brick",)),
    "e9af0c28a6fd8f41": Published("variant_plaqueattack_3", Dialect.RC_RL, ("laser",)),
    "e8d2291878720a65": Published(
        "variant_survivezombies_2",
        Dialect.RC_RL,
        (
            "fastHell",
            "slowHell",
            "honey",
            "avatar",
            "bee",
            "zombie",
            "dying_zombie",
            "wall",
            "SpriteCounter",
            "Timeout",
        ),
    ),
    "614a45e03cb26ef6": Published("variant_watergame_1", Dialect.RC_RL, ("door",)),
}


def fingerprint(syntax: Syntax) -> str:
    """Return a hash of a game's words and parameters, which its name, comments and white space leave alone."""
    lines = (syntax.header, *(line for section in syntax.sections for line in (section, *section.children)))
    return sha256(repr([(line.words, line.parameters) for line in lines]).encode()).hexdigest()[:16]


def published_as(syntax: Syntax) -> Published | None:
    """Return the published game with slips that this is, if any."""
    return _BY_FINGERPRINT.get(fingerprint(syntax))
