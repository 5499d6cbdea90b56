"""Keeping each game's model and lattice in step with its rules, as editions."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from goalwright.reader import GameReader, LoadedGame, passed_over
from goalwright.registry import GameName, GameRef
from goalwright.relocation import locate, ref_to
from kb.database import KnowledgeBase
from kb.errors import DamageError, InputError
from reasoner.domain import Fact, Synonym
from reasoner.lattice.difference import Difference
from reasoner.model import Model
from reasoner.storage.citations import places_in, portable, recited
from reasoner.storage.editions import Edition, RulesVersion, Training, digest_of
from reasoner.storage.game_store import NO_DIFFERENCE, GameStore
from reasoner.storage.identity import identities
from reasoner.storage.revisions import Revision, influence_revisions, rule_revisions, say_the_same
from reasoner.storage.rule_store import RuleStore

if TYPE_CHECKING:
    from reasoner.game import Game

Report = Callable[[str, int, int], None]  # the stage, the steps done, the steps in all

_REVISIONS_NAMED = 3

_log = logging.getLogger("goalwright")


class EditionChange(NamedTuple):
    """How the edition that has come into force differs from the one before."""

    lattice: Difference
    rules: Sequence[Revision] = ()
    influences: Sequence[Revision] = ()
    notes: Sequence[str] = ()
    replaced: int = 0  # the number of the one before; 0 if there was none, or it is still in force


class GameLoader:
    def __init__(self, kb: KnowledgeBase, shows_progress: bool) -> None:
        self.kb, self.shows_progress = kb, shows_progress
        self.reader = GameReader(kb)
        self._warned: set[str] = set()

    def warn_once(self, line: str) -> None:
        if line not in self._warned:
            self._warned.add(line)
            _log.warning("%s", line)

    def find(self, game: GameName) -> GameRef:
        """Return the game that a name or path means, though its files may have gone."""
        return locate(self.kb, game)

    def load(self, ref: GameRef) -> LoadedGame:
        """Return a game as its rules are now."""
        return self.reader.load(ref)

    def store(self, ref: GameRef, to_play: bool = False) -> GameStore:
        """Return a game's store, learning first if it has no lattice for the rules as they are now.

        To play, the model must also speak of nothing that the installed code's game lacks.
        """
        version = self.reader.keep(ref).version if to_play else self.reader.version(ref)
        store = GameStore(self.kb, ref.key)
        with self.kb.upkeep():
            if not (store.edition and self._holds(ref, store, version) and (not to_play or self._fits(ref, store))):
                self._catch_up(ref, store.edition)
            elif to_play:
                _say_unused(ref, store.edition.training)
        return GameStore(self.kb, ref.key, synonyms=lambda: self._synonyms(ref))

    def learn(self, ref: GameRef, practice: int = 0, watch: Sequence[Path] = (), afresh: bool = False) -> EditionChange:
        """Read the files and learn. Unless `afresh`, earlier demonstrations, practice and changed facts are kept."""
        self.kb.check_writable()
        loaded = self.reader.reread(ref, keeps_changes=not afresh)
        store = GameStore(self.kb, ref.key)
        with suppress(DamageError):
            if store.edition and not store.edition.rules.has_same_rules(loaded.version):
                self._recite(ref, store, loaded.version)
        return self._learn(ref, loaded, practice, watch, afresh)

    def restore(self, ref: GameRef, number: int | None) -> EditionChange:
        """Put an edition back in force, by default the one that the present one replaced, until the files change."""
        self.kb.check_writable()
        if RuleStore(self.kb, ref.key).sound_version():
            with suppress(InputError):  # a file with a fault is a good reason to go back
                self.reader.version(ref)
        with self.kb.writing():
            before = GameStore(self.kb, ref.key)
            number = self._earlier(before) if number is None else number
            wanted = GameStore(self.kb, ref.key, number)
            assert wanted.edition
            version = wanted.edition.rules
            if not version.is_whole and digest_of(version.files) not in ("", version.digest):
                raise InputError(f"edition {number} needs its rule files as they were, since its facts are a summary")
            edition_change = _change_from(before, wanted.rules.facts, wanted.model)
            return edition_change._replace(
                lattice=GameStore(self.kb, ref.key).restore(number, passed_over(ref, version))
            )

    def edition(self, ref: GameRef, number: int | None = None) -> tuple["Game", GameStore]:
        """Return the game and the store of an edition, by default the one before the present. Nothing is restored."""
        present = self.store(ref)
        store = GameStore(self.kb, ref.key, self._earlier(present) if number is None else number)
        assert store.edition
        if store.edition.rules.has_same_rules((loaded := self.load(ref)).version):
            return loaded.game, store
        if not store.edition.rules.is_whole:
            raise InputError(f"edition {store.edition.number} cannot be played, since its facts are a summary")
        return self.reader.build(ref, store.rules), store

    def refresh(self, learns: bool = True) -> None:
        """Bring every stored game up to its files. One that cannot be stays as it is, and the user is told."""
        for identity in identities(self.kb):
            ref = ref_to(identity)
            try:
                if not self.reader.version(ref).reader:  # its facts are still those of format 1
                    with suppress(InputError):
                        self.load(ref)
                if learns and GameStore(self.kb, ref.key).edition:
                    self.store(ref)
                self._describe(GameStore(self.kb, ref.key))
            except InputError as error:
                _log.warning("The facts of %s are as they were last stored: %s", ref.key, error)

    @contextmanager
    def progress(self) -> Iterator[Report]:
        """Yield a function that moves a progress bar on stderr."""
        if self.shows_progress:
            from goalwright.display.progress import progress_bar

            with progress_bar() as report:
                yield report
        else:
            yield lambda stage, done, steps: None

    def _synonyms(self, ref: GameRef) -> tuple[Synonym, ...]:
        with suppress(InputError):  # a plug-in's files may have gone
            return self.load(ref).game.domain.synonyms
        return ()

    def _holds(self, ref: GameRef, store: GameStore, version: RulesVersion) -> bool:
        """Tell whether the edition in force is of these rules."""
        assert store.edition
        return store.edition.rules.has_same_rules(version) or self._recite(ref, store, version)

    def _fits(self, ref: GameRef, store: GameStore) -> bool:
        """Tell whether a model can be played by. One that other code learned is checked once."""
        game, version = self.load(ref)
        assert store.edition
        if store.edition.rules.reader == version.reader:
            return True
        from goalwright.learning import speaks_of

        if fits := speaks_of(store.domain, game.domain):
            store.amend(version)
        return fits

    def _catch_up(self, ref: GameRef, edition: Edition | None) -> None:
        """Learn for a command that needs a lattice. Of its settings, only those that concern learning count."""
        guides = {one.name for one in ref.family.settings if one.guides_learning}
        given = (edition.training.settings if edition else {}) | ref.given
        ref = ref._replace(given=ref.shaping | {name: value for name, value in given.items() if name in guides})
        edition_change = self._learn(ref, self.load(ref))
        if edition_change.replaced:
            named = "; ".join(map(str, edition_change.rules[:_REVISIONS_NAMED]))
            more = "; and more" * (len(edition_change.rules) > _REVISIONS_NAMED)
            cause = f"its rules have changed ({named}{more})" if named else "its files or its code have changed"
            said = [
                *edition_change.notes,
                f'"goalwright editions restore" brings back edition {edition_change.replaced}.',
            ]
            _log.warning("%s was learned again, as %s. %s", Path(ref.name).name, cause, " ".join(said))

    def _recite(self, ref: GameRef, store: GameStore, version: RulesVersion) -> bool:
        """Keep the model if the rules are the same though their facts differ, and tell whether they are.

        That is so when lines have only moved, as for a new comment, or when newer code has read the same files.
        """
        assert store.edition
        learned, now = store.edition.rules, RuleStore(self.kb, ref.key).rules(version)
        is_moved = learned.is_whole and version.is_whole and say_the_same(store.rules.facts, now.facts)
        are_as_read = learned.facts == learned.as_read and version.facts == version.as_read
        if not (is_moved or (learned.reader != version.reader and are_as_read and learned.has_same_text(version))):
            return False
        known = None
        if is_moved:
            pairs = zip(store.rules.facts, now.facts, strict=True)
            moves = {(old.source.file, old.source.line): (new.source.file, new.source.line) for old, new in pairs}
            cited, to_cite = places_in(store.domain), places_in(portable(self.load(ref).game.domain))
            moves |= dict(zip(cited, to_cite, strict=True)) if len(cited) == len(to_cite) else {}
            known = recited(store.domain, moves), recited(store.model, moves), recited(store.learned, moves)
        with self.kb.writing():
            if GameStore(self.kb, ref.key).edition == store.edition:
                store.amend(replace(version, reader=learned.reader), known)
        return True

    def _learn(
        self, ref: GameRef, loaded: LoadedGame, practice: int = 0, watch: Sequence[Path] = (), afresh: bool = False
    ) -> EditionChange:
        from goalwright.learning import Learning

        (game, version), before = loaded, GameStore(self.kb, ref.key)
        with self.progress() as report:
            report(f"learning {Path(ref.name).name}", 0, 1)
            learning = Learning(ref, loaded, before, report, afresh)
            model, training = learning.run(practice, watch)
        with self.kb.writing():
            store = GameStore(self.kb, ref.key)
            edition_change = _change_from(
                GameStore(self.kb, ref.key), RuleStore(self.kb, ref.key).rules(version).facts, model
            )
            changed = store.put_model(version, portable(game.domain, version.files), model, training)
            if game.goals_file:
                from goalwright.exchange.text import follow_advice

                follow_advice(game.goals_file, store)
        replaced = edition_change.replaced if store.edition and store.edition.number != edition_change.replaced else 0
        return edition_change._replace(lattice=changed, notes=list(dict.fromkeys(learning.notes)), replaced=replaced)

    def _describe(self, store: GameStore) -> None:
        if not store.is_described():
            with self.kb.upkeep(), self.kb.writing():
                rules = RuleStore(self.kb, store.key)
                if store.edition:
                    GameStore(self.kb, store.key).describe()
                if version := rules.version():
                    rules.describe(rules.rules(version), None)

    @staticmethod
    def _earlier(store: GameStore) -> int:
        if not (store.edition and store.edition.replaced):
            raise InputError(f"{store.key} has no earlier edition")
        return store.edition.replaced


def _change_from(before: GameStore, facts: Sequence[Fact], model: Model) -> EditionChange:
    """Return how rules and a model differ from those of a store, as far as that can be read."""
    edition_change = EditionChange(NO_DIFFERENCE)
    with suppress(DamageError):
        if edition := before.edition:
            edition_change = edition_change._replace(replaced=edition.number)
            edition_change = edition_change._replace(
                influences=influence_revisions(before.model.influences, model.influences)
            )
            if edition.origin != "migrated" or edition.rules.is_whole:
                edition_change = edition_change._replace(rules=rule_revisions(before.rules.facts, facts))
    return edition_change


def _say_unused(ref: GameRef, training: Training) -> None:
    for setting in ref.family.settings:
        name, used = setting.name, training.settings.get(setting.name, setting.default)
        if setting.guides_learning and ref.given.get(name, used) != used:
            cause = f'it has been learned with {name}={used}. Give the setting to "goalwright learn"'
            _log.warning("%s=%s changes nothing here: %s.", name, ref.given[name], cause)
