"""One run of a game's learner, with all that the user has shown it and had it practise before."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from goalwright.demonstrations import as_files, keep_watched
from goalwright.reader import LoadedGame
from goalwright.registry import GameRef
from kb.errors import DamageError, InputError
from reasoner.domain import Domain
from reasoner.game import Study
from reasoner.model import Model
from reasoner.settings import with_defaults
from reasoner.storage.citations import portable
from reasoner.storage.editions import Training, Watched
from reasoner.storage.game_store import GameStore

Report = Callable[[str, int, int], None]  # the stage, the steps done, the steps in all


class Learning:
    """`store` is of the edition to go on from, if there is one. `ref` has the settings to learn with."""

    def __init__(
        self, ref: GameRef, loaded: LoadedGame, store: GameStore, report: Report, afresh: bool = False
    ) -> None:
        self.ref, self.store, self.report = ref, store, report
        self.game, self.version = loaded
        self.edition = None if afresh else store.sound_edition()
        self.notes: list[str] = []  # what became of the user's earlier work
        self.previous: Model | None = None
        self._fits = False  # the previous model's terms are all the game's
        self._plain: Model | None = None  # the model without practice, if that has been learned on the way
        self._guides = {setting.name for setting in ref.family.settings if setting.guides_learning}
        with suppress(DamageError):
            if self.edition:
                self.previous, self._fits = store.model, speaks_of(store.domain, self.game.domain)

    def run(self, practice: int = 0, watch: Sequence[Path] = ()) -> tuple[Model, Training]:
        """Return the model, and what went into it. Files to watch take the place of those that were kept."""
        kept = self._kept()
        for_watching = {k: v for k, v in kept.settings.items() if kept.watched and not watch and k not in self._guides}
        training = replace(kept, practice=kept.practice + practice, settings=for_watching | self.ref.given)
        if watch:
            model = self._learn(training, watch, training.practice)
            watched = keep_watched(self.store.kb, watch, self.ref.family.watched_in_folder)
            return model, replace(training, watched=watched)
        if dropped := [
            f"{k}={v}" for k, v in kept.settings.items() if k not in training.settings and k not in self._guides
        ]:
            self.notes.append(f"The last edition was learned with {' '.join(dropped)}, and this one is not.")
        edition = self.edition
        is_unchanged = edition and edition.origin != "imported" and edition.rules.has_same_rules(self.version)
        previous = self.previous if is_unchanged and self._fits else None
        if previous and kept.practice and not practice and training == kept:
            self.notes.append("Nothing has changed since it practised, so the model is kept as it is.")
            return previous, training
        if previous and practice:
            return self._from_kept(training, practice, previous), training
        if self._plain and not training.practice:
            return self._plain, training
        if kept.practice:
            self.notes.append(f"It practised again, for as many games as before ({kept.practice}).")
        return self._from_kept(training, training.practice, None), training

    def _from_kept(self, training: Training, practice: int, previous: Model | None) -> Model:
        if training.watched:
            names = ", ".join(Path(one.path).name for one in training.watched)
            try:
                with as_files(self.store.kb, training.watched) as files:
                    model = self._learn(training, files, practice, previous)
                self.notes.append(f"It learned again from its copy of what you had it watch: {names}.")
                return model
            except InputError as error:
                place = f"{Path(error.file).name}:{error.line}: " if error.file and error.line else ""
                self.notes.append(f"What you had it watch ({names}) is kept, but not used: {place}{error.cause}.")
                training = replace(training, settings=dict(self.ref.given))
        return self._learn(training, (), practice, previous)

    def _learn(self, training: Training, watch: Sequence[Path], practice: int, previous: Model | None = None) -> Model:
        settings = with_defaults(training.settings, self.ref.family.settings)
        model = self.game.learn(Study(settings, self.report, practice, tuple(watch), previous))
        return portable(model, [*self.version.files, *map(str, watch), *(str(path.resolve()) for path in watch)])

    def _kept(self) -> Training:
        """Return what the user put into the present edition. Format 1 did not say, so there its model is asked."""
        if not self.edition:
            return Training()
        if self.edition.origin != "migrated" or not self.previous:
            return self.edition.training
        watched: tuple[Watched, ...] = ()
        with suppress(InputError), TemporaryDirectory(prefix="goalwright-") as folder:
            files = self.game.export_demonstrations(self.previous, Path(folder))
            watched = tuple(replace(one, path=Path(one.path).name) for one in keep_watched(self.store.kb, files, "*"))
        if not self.previous.curve or self._guides & self.ref.given.keys():
            return Training(watched)
        self._plain = self._from_kept(Training(watched, 0, dict(self.ref.given)), 0, None)
        return Training(watched, max(len(self.previous.curve) - len(self._plain.curve), 0))


def speaks_of(old: Domain, new: Domain) -> bool:
    """Tell whether a game still has every term of an older domain, so that a model of that one can be played by."""
    had, has = ({*one.quantities, *one.propositions, *(action.term for action in one.actions)} for one in (old, new))
    return had <= has
