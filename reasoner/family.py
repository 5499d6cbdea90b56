"""What an entry point registers. A module that defines one of these imports no engine, so that listing is quick."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from reasoner.settings import Setting


class PlayerKind(NamedTuple):
    """A player by name: the value of an entry point in the group `goalwright.players`, or part of a family."""

    name: str
    summary: str
    player: str  # "module:Class", a `reasoner.game.Player`
    settings: tuple[Setting, ...] = ()
    uses_lattice: bool = False
    families: tuple[str, ...] = ()  # for an entry point: the families that it plays; all if empty


class Family(NamedTuple):
    """Games that share a file format and an engine: the value of an entry point in the group `goalwright.games`."""

    name: str
    summary: str
    game: str  # "module:Class", a `reasoner.game.Game`
    bundled: Mapping[str, Path]
    players: tuple[PlayerKind, ...]  # the default first
    settings: tuple[Setting, ...] = ()  # one named "opponent" chooses the player for `Match.rivals`
    locate: Callable[[Path], Path | None] = lambda path: None  # the game that a user's path means, if of this family
    rules_of_save: str = ""  # "module:function" from a saved game's path to that of its rules, for `advise`
    watched_in_folder: str = "*"  # the pattern of the files that `learn --watch FOLDER` reads, so that they are kept
    critic: str = "reasoner.review.critic:Critic"  # "module:Class" that says what can be proved, for `review`
    objection: str = ""  # "module:function" from an edit and the domain to why the players cannot follow it, if so
