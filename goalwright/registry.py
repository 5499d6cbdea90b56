"""Finding games and players, bundled or not, through their entry points."""

import logging
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kb.errors import InputError, did_you_mean
from reasoner.family import Family, PlayerKind
from reasoner.players.kinds import LEGAL
from reasoner.settings import Settings, check, with_defaults
from reasoner.storage.identity import Identity

GameName = str | os.PathLike[str]

HUMAN = PlayerKind("human", "you, at the keyboard", "goalwright.display.human:Human")


class GameRef(NamedTuple):
    """A game that has been found, with the settings that the user gave for its family."""

    name: str  # a bundled name, or an absolute path
    path: Path
    family: Family
    given: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        return with_defaults(self.given, self.family.settings)

    @property
    def shaping(self) -> dict[str, Any]:
        """The settings that make this another game to learn than the plain one."""
        values = self.settings
        return {s.name: values[s.name] for s in self.family.settings if s.shapes_model and values[s.name] != s.default}

    @property
    def identity(self) -> Identity:
        return Identity(self.name, self.family.name, self.shaping)

    @property
    def key(self) -> str:
        """What the knowledge base files this game under."""
        return self.identity.key

    def configured(self, settings: Settings | None, *players: PlayerKind) -> "GameRef":
        """Return the game with checked settings. Those of `players` are allowed too."""
        declared = [*(setting for kind in players for setting in kind.settings), *self.family.settings]
        return self._replace(given=check(settings or {}, declared))

    def player(self, name: str | None) -> PlayerKind:
        """Return a player of this game, by default the family's first."""
        kinds = players_of(self.family)
        if name is None:
            return next(iter(kinds.values()))
        if name.casefold() not in kinds:
            hint = did_you_mean(name, kinds) or f"; its players are {', '.join(kinds)}"
            raise InputError(f'{self.name} has no player "{name}"{hint}')
        return kinds[name.casefold()]


def families() -> list[Family]:
    return _registered("goalwright.games")


def players_of(family: Family) -> dict[str, PlayerKind]:
    """Return a family's players by name: its own, then those for any game and those of other packages."""
    added = [kind for kind in _registered("goalwright.players") if family.name in (kind.families or [family.name])]
    kinds: dict[str, PlayerKind] = {}
    for kind in (*family.players, LEGAL, HUMAN, *added):
        kinds.setdefault(kind.name.casefold(), kind)
    return kinds


def find(game: GameName) -> GameRef:
    """Return the game that a bundled name or a path means."""
    bundled = {name.casefold(): (name, path, family) for family in families() for name, path in family.bundled.items()}
    if isinstance(game, str) and game.casefold() in bundled:
        return GameRef(*bundled[game.casefold()], {})
    path = Path(os.path.expanduser(game))  # noqa: PTH111  # Path.expanduser raises for an unknown user
    exists = os.path.exists(path)  # noqa: PTH110  # Path.exists raises for an overlong name
    is_name = str(game).replace("-", "").isalnum() and len(str(game).encode()) < 256  # a family may know it
    for family in families() if exists or is_name else ():
        if located := family.locate(path.resolve() if exists else path):
            located = located.resolve()
            names = (name for name, own in family.bundled.items() if own.resolve() == located)
            return GameRef(next(names, str(located)), located, family, {})
    if not exists:
        hint = did_you_mean(str(game), bundled) or '; "goalwright games" lists the names'
        raise InputError(f"there is no such file or folder, and no bundled game of this name{hint}", game)
    known = "; ".join(f"{family.name}: {family.summary}" for family in families())
    raise InputError(f"this is not a game of any kind that is installed ({known})", game)


@cache
def _registered(group: str) -> list[Any]:
    from importlib.metadata import entry_points  # slow to import, and not every command names a game

    loaded = []
    for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
        try:
            loaded.append(entry.load())
        except Exception as error:  # another package's fault must not stop the rest
            logging.getLogger("goalwright").warning('The plug-in "%s" cannot be loaded: %r', entry.name, error)
    return loaded
