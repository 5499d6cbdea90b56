"""The page's edits: made on a lattice that is kept between calls, and answered with what the page needs to go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256

from msgspec import Struct

from goalwright.goals import Goals
from kb.changes import logged_changes
from reasoner.lattice.structure import Lattice
from reasoner.storage.encoding import encode
from reasoner.storage.game_store import GameStore


class EditResult(Struct):
    """What a call did to the lattice."""

    said: str
    change: int | None  # the entry of the log that it added, undid or redid
    goal: str  # one that it added or linked, to be brought into sight


class KeptGoals(Goals):
    """Goals that keep what they have read for as long as nobody else writes to the knowledge base."""

    _kept: tuple[object, GameStore] | None = None

    @property
    def store(self) -> GameStore:
        fresh, version = self.loader.store(self.ref), self._version()
        if not (self._kept and self._kept[0] == version):
            self._kept = version, fresh
        return self._kept[1]

    def stamp(self) -> str:
        """Return a text that stays the same just as long as the edition and the standing edits do."""
        store = self.store
        return sha256(encode((store.edition and store.edition.number, store.edits()))).hexdigest()

    def made(self, act: Callable[[Goals], str]) -> EditResult:
        """Run `act`, which edits and says so. The lock is held throughout, so no other writer's change is named."""
        game = self.store.id  # any learning is done before the lock is taken
        with self.loader.kb.writing():
            lattice, log = self.lattice, set(logged_changes(self.loader.kb, game))
            said = act(self)
            touched = (entry[0] for entry in logged_changes(self.loader.kb, game) if entry not in log)
            return EditResult(said, next(touched, None), _first_new_goal(lattice, self.lattice))

    @contextmanager
    def _editing(self) -> Iterator[GameStore]:
        with self.loader.kb.writing():
            store, self._kept = self.store, None
            yield store
            version = self._version()
        self._kept = version, store

    def _version(self) -> object:
        return self.loader.kb.value("pragma data_version"), self.loader.kb.value("select total_changes()")


def _first_new_goal(before: Lattice, after: Lattice) -> str:
    """Return the highest active goal that is new, or else one with a new parent."""
    added = [term for term in after.chains if term not in before.by_term]
    links = {(link.parent, link.child) for link in before.links}
    added += (link.child for link in after.links if (link.parent, link.child) not in links)
    return after.by_term[added[0]].name if added else ""
