"""Which look-ahead the reflective player uses, by what the game offers."""

from pkgutil import resolve_name

import numpy as np

from reasoner.capabilities import Copyable, Plannable, Previews, offered
from reasoner.game import Knowledge, Match, Player
from reasoner.players.kinds import PREVIEWS
from reasoner.settings import Settings


def reflective(match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> Player:
    """Return the reflective player of a match. Only the one that is needed is imported, since some bring numba."""
    if offered(match, Plannable):
        name = "planning:Planning"
    elif offered(match, Copyable) and not offered(match, Previews) and settings.get(PREVIEWS.name, True):
        name = "lookahead:LookAhead"
    else:
        name = "reflective:Reflective"
    player: Player = resolve_name(f"reasoner.players.{name}")(match, knowledge, settings, rng)
    return player
