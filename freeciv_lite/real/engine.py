"""The ways into a real game: playing on a server, advising on a savegame, and watching either."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from freeciv_lite.domain.actions import Order
from freeciv_lite.real import watching
from freeciv_lite.real.match import SavedMatch, ServerMatch, WatchedMatch
from freeciv_lite.real.savegame import read_position
from freeciv_lite.real.session import Session
from freeciv_lite.ruleset.model import Ruleset
from reasoner.domain import Domain
from reasoner.game import Study
from reasoner.sample import Demonstration
from reasoner.settings import Settings


class Rules(Protocol):
    """What a real match needs of the game."""

    ruleset: Ruleset
    domain: Domain
    orders: list[Order]


def start(game: Rules, seed: int, turns: int | None, settings: Settings) -> ServerMatch:
    """Return a seat at a real server, at its first turn."""
    session = Session(game.ruleset, settings, seed, turns)
    try:
        return ServerMatch(game.domain, game.orders, session, turns)
    except BaseException:
        session.close()
        raise


def resume(game: Rules, file: Path, settings: Settings) -> SavedMatch:
    """Return a savegame's position."""
    position = read_position(file, game.ruleset, settings["seat"])
    return SavedMatch(game.domain, game.orders, game.ruleset, position)


def demonstrations(game: Rules, study: Study) -> Iterator[Demonstration]:
    """Yield real games to learn from."""
    for number, positions in enumerate(watching.games(game.ruleset, study), 1):
        match = WatchedMatch(game.domain, game.orders, game.ruleset, positions)
        yield Demonstration(f"watched game {number}", watching.moments(match, positions))
