"""The ways into a real game: playing on a server, advising on a savegame, and watching either."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from freeciv_lite.real import watching
from freeciv_lite.real.match import SavedMatch, ServerMatch, WatchedMatch
from freeciv_lite.real.savegame import read_position
from freeciv_lite.real.session import Session
from reasoner.game import Study
from reasoner.sample import Demonstration
from reasoner.settings import Settings

if TYPE_CHECKING:
    from freeciv_lite.game import Freeciv


def start(game: "Freeciv", seed: int, turns: int | None, settings: Settings) -> ServerMatch:
    """Return a seat at a real server, at its first turn."""
    session = Session(game.ruleset, settings, seed, turns)
    try:
        return ServerMatch(game.domain, game.orders, session, turns)
    except BaseException:
        session.close()
        raise


def resume(game: "Freeciv", file: Path, settings: Settings) -> SavedMatch:
    """Return a savegame's position."""
    position = read_position(file, game.ruleset, settings["seat"])
    return SavedMatch(game.domain, game.orders, game.ruleset, position)


def demonstrations(game: "Freeciv", study: Study) -> Iterator[Demonstration]:
    """Yield real games to learn from."""
    for number, positions in enumerate(watching.games(game.ruleset, study), 1):
        match = WatchedMatch(game.domain, game.orders, game.ruleset, positions)
        yield Demonstration(f"watched game {number}", watching.moments(match, positions))
