"""Which game is which. Users name a game by where it lies, which can change; its id does not."""

from hashlib import sha256
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from kb import games
from kb.database import KnowledgeBase
from kb.errors import DamageError
from reasoner.domain import Record
from reasoner.storage.editions import Values
from reasoner.storage.encoding import decode, encode


class Identity(Record):
    name: str  # a bundled name, or an absolute path
    family: str = ""  # empty until a game from format 1 is read again
    settings: Values = {}  # noqa: RUF012  # those that shape the model
    former: tuple[str, ...] = ()  # the paths that it has been moved from

    @property
    def key(self) -> str:
        return " ".join([self.name, *(f"{name}={value}" for name, value in sorted(self.settings.items()))])

    @property
    def short(self) -> str:
        """The key without its folders."""
        settings = {name: Path(str(value)).name if is_path(value) else value for name, value in self.settings.items()}
        return Identity(Path(self.name).name, settings=settings).key


def is_path(value: object) -> bool:
    return isinstance(value, str) and Path(value).is_absolute()


def identities(kb: KnowledgeBase) -> list[Identity]:
    """Return every stored game's, oldest first."""
    return [identity_in(kb, row) for row in games.game_rows(kb)]


def identity_in(kb: KnowledgeBase, row: games.GameRow) -> Identity:
    try:
        return decode(kb, row.identity, Identity, "")
    except DamageError:  # the next reading of the game's files writes it again
        return Identity(row.key)


def register(kb: KnowledgeBase, identity: Identity) -> str:
    """Return a game's id, giving it one if it is new. An id depends on no folder, so it is the same for everybody."""
    with kb.writing():
        if row := games.game_row(kb, identity.key):
            if (known := identity_in(kb, row)).family != identity.family:
                games.update_game(kb, row.id, identity=encode(replace(identity, former=known.former)))
            return row.id
        taken = {row.id for row in games.game_rows(kb)}
        ids = (sha256(f"{identity.short}{' ' * copies}".encode()).hexdigest()[:8] for copies in count())
        game = next(id for id in ids if id not in taken)
        games.add_game(kb, game, identity.key, encode(identity))
        return game
