"""The slips in published games, which their own engines run past. Only that very game is let off."""

from hashlib import sha256

from gvgp_games.vgdl.syntax import Syntax

# By a game's fingerprint: the words that are its slips.
_SLIPS: dict[str, tuple[str, ...]] = {
    "22cc192336018e9d": ("-", "e"),  # py-vgdl's boulderdash
    "4c21de4c35aa651a": ("t",),  # GVGAI's arkanoid
    "940a452406f9d144": ("alternate_keys",),  # GVGAI's pong
    "81fc9feb4fd5fb29": ("coin",),  # GVGAI's flower
    "351901a2e8643503": ("killIfScoreNegative",),  # GVGAI's invest
    "9995bfd0836f7232": ("bottom",),  # GVGAI's solarfox_ggame
    "9d444200e46ac432": ("changeScore",),  # GVGAI's waferthinmints
    "bbf8da23fb814b36": ("running",),  # GVGAI's witnessprotected
    "2bad4764f828f49a": ("turnup", "turndown"),  # GVGAI's witnessprotection
}


def fingerprint(syntax: Syntax) -> str:
    """Return a hash of a game's words and parameters, which its name, comments and white space leave alone."""
    lines = (syntax.header, *(line for section in syntax.sections for line in (section, *section.children)))
    return sha256(repr([(line.words, line.parameters) for line in lines]).encode()).hexdigest()[:16]


def slips_in(syntax: Syntax) -> tuple[str, ...]:
    """Return the words that are slips of a published game; none if this is another."""
    return _SLIPS.get(fingerprint(syntax), ())
