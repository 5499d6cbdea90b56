"""Reading and learning games, and keeping what is stored in step with the files on disk."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from goalwright.registry import Address, find
from kb.database import KnowledgeBase
from kb.documents import games_with
from kb.errors import InputError
from reasoner.lattice.difference import Difference
from reasoner.storage.shelf import Edition, Shelf, digest_of

if TYPE_CHECKING:
    from reasoner.game import Game

Report = Callable[[str, int, int], None]  # the stage, the steps done, the steps in all


class Loaded(NamedTuple):
    game: "Game"
    edition: Edition


class Library:
    def __init__(self, kb: KnowledgeBase, shows_progress: bool) -> None:
        self.kb, self.shows_progress = kb, shows_progress
        self._loaded: dict[str, Loaded] = {}

    def load(self, address: Address) -> Loaded:
        """Return a game as its files are now."""
        loaded = self._loaded.get(address.key)
        if not (loaded and loaded.edition.is_current()):
            game = resolve_name(address.family.game)(address.path, address.settings)
            files = game.rules.files
            loaded = Loaded(game, Edition(address.name, address.shaping, files, digest_of(files)))
            self._loaded[address.key] = loaded
        return loaded

    def shelf(self, address: Address) -> Shelf:
        """Return a game's shelf, learning first if it has no lattice for the files as they are now."""
        shelf = Shelf(self.kb, address.key)
        edition = shelf.learned_edition
        if not (edition and (edition.is_current() or edition.digest == self.load(address).edition.digest)):
            self.learn(address._replace(given=address.shaping))
        return shelf

    def learn(self, address: Address, practice: int = 0, watch: Sequence[Path] = ()) -> Difference:
        from reasoner.game import Study

        game, edition = self.load(address)
        shelf = Shelf(self.kb, address.key)
        stored = shelf.learned_edition
        previous = shelf.model if stored and stored.digest == edition.digest else None
        with self.progress() as report:
            report(f"learning {Path(address.name).name}", 0, 1)
            model = game.learn(Study(address.settings, report, practice, tuple(watch), previous))
        return shelf.put_model(edition, game.rules, game.domain, model)

    def refresh(self) -> None:
        """Bring the facts of every stored game up to its files. A game that can no longer be read loses its facts."""
        for key in games_with(self.kb, "edition"):
            shelf = Shelf(self.kb, key)
            edition, learned = shelf.edition, shelf.learned_edition
            if edition and not (edition.is_current() and (learned or edition).is_current() and shelf.has_facts()):
                try:
                    address = find(edition.game).configured(edition.settings)
                    game, edition = self.load(address)
                except InputError as error:
                    logging.getLogger("goalwright").warning("The facts of %s are left out: %s", key, error)
                    shelf.withdraw_facts()
                    continue
                if learned and learned.digest != edition.digest:
                    self.learn(address)
                elif learned:
                    shelf.put_model(edition, game.rules, game.domain, shelf.model)
                else:
                    shelf.put_rules(edition, game.rules, game.domain)

    @contextmanager
    def progress(self) -> Iterator[Report]:
        """Yield a function that moves a progress bar on stderr."""
        if self.shows_progress:
            from goalwright.display.progress import progress_bar

            with progress_bar() as report:
                yield report
        else:
            yield lambda stage, done, steps: None
