"""Reading and learning games, and keeping what is stored in step with the files on disk."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from goalwright.registry import GameRef, find
from kb.database import KnowledgeBase
from kb.documents import games_with
from kb.errors import InputError
from reasoner.lattice.difference import Difference
from reasoner.storage.game_store import GameStore, RulesVersion, digest_of

if TYPE_CHECKING:
    from reasoner.game import Game

Report = Callable[[str, int, int], None]  # the stage, the steps done, the steps in all


class Loaded(NamedTuple):
    game: "Game"
    version: RulesVersion


class GameLoader:
    def __init__(self, kb: KnowledgeBase, shows_progress: bool) -> None:
        self.kb, self.shows_progress = kb, shows_progress
        self._loaded: dict[str, Loaded] = {}

    def load(self, ref: GameRef) -> Loaded:
        """Return a game as its files are now."""
        loaded = self._loaded.get(ref.key)
        if not (loaded and loaded.version.is_current()):
            game = resolve_name(ref.family.game)(ref.path, ref.settings)
            files = game.rules.files
            loaded = Loaded(game, RulesVersion(ref.name, ref.shaping, files, digest_of(files)))
            self._loaded[ref.key] = loaded
        return loaded

    def store(self, ref: GameRef) -> GameStore:
        """Return a game's store, learning first if it has no lattice for the files as they are now."""
        store = GameStore(self.kb, ref.key)
        version = store.learned_version
        if not (version and (version.is_current() or version.digest == self.load(ref).version.digest)):
            self.learn(ref._replace(given=ref.shaping))
        return store

    def learn(self, ref: GameRef, practice: int = 0, watch: Sequence[Path] = ()) -> Difference:
        from reasoner.game import Study

        game, version = self.load(ref)
        store = GameStore(self.kb, ref.key)
        stored = store.learned_version
        previous = store.model if stored and stored.digest == version.digest else None
        with self.progress() as report:
            report(f"learning {Path(ref.name).name}", 0, 1)
            model = game.learn(Study(ref.settings, report, practice, tuple(watch), previous))
        with self.kb.writing():
            changed = store.put_model(version, game.rules, game.domain, model)
            if game.goals_file:
                from goalwright.exchange.text import follow_advice

                follow_advice(game.goals_file, store)
        return changed

    def refresh(self) -> None:
        """Bring the facts of every stored game up to its files. A game that can no longer be read loses its facts."""
        for key in games_with(self.kb, "edition"):
            store = GameStore(self.kb, key)
            version, learned = store.version, store.learned_version
            if version and not (version.is_current() and (learned or version).is_current() and store.has_facts()):
                try:
                    ref = find(version.game).configured(version.settings)
                    game, version = self.load(ref)
                except InputError as error:
                    logging.getLogger("goalwright").warning("The facts of %s are left out: %s", key, error)
                    store.withdraw_facts()
                    continue
                if learned and learned.digest != version.digest:
                    self.learn(ref)
                elif learned:
                    store.put_model(version, game.rules, game.domain, store.model)
                else:
                    store.put_rules(version, game.rules, game.domain)

    @contextmanager
    def progress(self) -> Iterator[Report]:
        """Yield a function that moves a progress bar on stderr."""
        if self.shows_progress:
            from goalwright.display.progress import progress_bar

            with progress_bar() as report:
                yield report
        else:
            yield lambda stage, done, steps: None
