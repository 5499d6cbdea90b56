"""Text to facts to a game: reading a game's files when they have changed, and otherwise building it from its facts."""

import logging
import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from goalwright.registry import GameRef
from goalwright.relocation import follow_move, namesake
from kb.database import KnowledgeBase
from kb.errors import DamageError, InputError, damaged_episode
from kb.snapshots import add_snapshot
from reasoner.domain import Rules
from reasoner.storage.archive import Archive
from reasoner.storage.citations import portable, portable_rules
from reasoner.storage.editions import RulesVersion, digest_of
from reasoner.storage.identity import register
from reasoner.storage.revisions import merge
from reasoner.storage.rule_facts import digest_of_rules, packed
from reasoner.storage.rule_store import RuleStore, rules_at

if TYPE_CHECKING:
    from reasoner.game import Game

_SOME_MISSING = "some are missing"

_log = logging.getLogger("goalwright")


class LoadedGame(NamedTuple):
    game: "Game"
    version: RulesVersion


class GameReader:
    """Keeps the facts of each stored game in step with its files. A game that is not stored is stored by `keep`."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb
        self.loaded: dict[str, LoadedGame] = {}  # by key
        self._earlier: tuple[tuple[str, str], Game] | None = None  # the last one built for an episode
        self._missed: set[str] = set()  # the games whose files the user has been told are gone

    def version(self, ref: GameRef) -> RulesVersion:
        """Return the state of a game's rules, and store it. If the disk looks as it did, no game is built."""
        follow_move(self.kb, ref)
        stored = RuleStore(self.kb, ref.key).version()
        return stored if stored and not self._may_have_changed(ref, stored) else self.keep(ref).version

    def load(self, ref: GameRef) -> LoadedGame:
        """Return a game as its rules are now."""
        follow_move(self.kb, ref)
        store, known = RuleStore(self.kb, ref.key), self.loaded.get(ref.key)
        stored = store.version()
        if (version := stored or (known and known.version)) and not self._may_have_changed(ref, version):
            if known and known.version == version:
                return known
            is_outdated = version.reader != reader_of(ref) and version.digest == digest_of(version.files)
            if version.is_whole and (version.passed_over or not is_outdated):
                return self._remember(ref, self.build(ref, store.rules(version)), version)
        return self._read(ref, stored)

    def keep(self, ref: GameRef) -> LoadedGame:
        """Return a game as `load` does, and store its facts if it is new."""
        loaded = self.load(ref)
        if RuleStore(self.kb, ref.key).version():
            return loaded
        return self._store(ref, loaded.game, loaded.version, keeps_changes=False)

    def reread(self, ref: GameRef, keeps_changes: bool = True) -> LoadedGame:
        """Read a game's files, if they are there, and store its facts. This mends damaged ones."""
        follow_move(self.kb, ref)
        return self._read(ref, RuleStore(self.kb, ref.key).sound_version(), keeps_changes, is_asked=True)

    def game_at(self, ref: GameRef, digest: str, episode: int) -> "Game":
        """Return the game of an episode's snapshot of the rules. The files are not looked at."""
        if (known := self.loaded.get(ref.key)) and known.version.facts == digest:
            return known.game
        if not (self._earlier and self._earlier[0] == (ref.key, digest)):
            self._earlier = (ref.key, digest), self.build(ref, rules_at(self.kb, digest, damaged_episode(episode)))
        return self._earlier[1]

    def build(self, ref: GameRef, rules: Rules) -> "Game":
        """Return the game that facts describe."""
        try:
            game = _game_class(ref).from_rules(rules, ref.settings)
        except InputError as error:
            raise InputError(f"the facts of {Path(ref.name).name} make no game: {error}") from error
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, StopIteration) as error:
            raise InputError(f"the facts of {Path(ref.name).name} make no game: {error!r}") from error
        if game is None:
            raise InputError(f"{Path(ref.name).name} cannot be built from facts: its family reads only files")
        return game

    def _read(
        self, ref: GameRef, stored: RulesVersion | None, keeps_changes: bool = True, is_asked: bool = False
    ) -> LoadedGame:
        kind, store = _game_class(ref), RuleStore(self.kb, ref.key)
        try:
            if stored and _is_gone(ref, stored):
                raise InputError("the game's files have gone, and it cannot be built from what is stored", ref.path)
            game = kind(ref.path, ref.settings)
        except InputError as error:
            if not (stored and stored.is_whole and not all(map(os.path.exists, stored.files))):
                raise
            self._say_gone(ref, "" if _is_gone(ref, stored) else f" ({error})")
            version = stored if keeps_changes else store.put(stored, store.at(stored.as_read))
            return self._remember(ref, self.build(ref, store.rules(version)), version)
        files, facts = game.rules.files, digest_of_rules(portable_rules(game.rules))
        digest = digest_of(files)
        version = RulesVersion(files, digest, facts, facts, _builds(kind), _look(ref, files, digest), reader_of(ref))
        if stored or is_asked:
            return self._store(ref, game, version, keeps_changes)
        return self._remember(ref, game, version)

    def _store(self, ref: GameRef, game: "Game", version: RulesVersion, keeps_changes: bool) -> LoadedGame:
        """Store what was read from the files, with the changes that the user has made to the earlier facts."""
        store, rules = RuleStore(self.kb, ref.key), portable_rules(game.rules)
        with self.kb.upkeep(), self.kb.writing():
            if not (stored := store.sound_version()) and (old := namesake(self.kb, ref)):
                _log.warning('If this is the game that was at %s, "goalwright relink" brings its edits here.', old)
            register(self.kb, ref.identity)
            add_snapshot(self.kb, packed(rules))
            is_changed = keeps_changes and stored and stored.facts != stored.as_read
            if is_changed and stored and not stored.is_whole:
                _log.warning("%s is built from its files, so the changes to its facts are dropped.", ref.key)
            elif is_changed and stored:
                with suppress(DamageError):
                    rules = self._with_changes(ref, stored, rules)
                    game = self._build_merged(ref, replace(rules, files=version.files))
            is_described = stored and (stored.facts, stored.reader) == (digest_of_rules(rules), version.reader)
            version = store.put(version, rules, None if is_described else portable(game.domain, version.files))
            if version.is_whole and not (stored and stored.is_whole):
                played_on = stored if stored and stored.has_same_text(version) else version
                Archive(self.kb).attach_rules(ref.name, played_on.digest, version.as_read)
        return self._remember(ref, game, version)

    def _with_changes(self, ref: GameRef, stored: RulesVersion, read: Rules) -> Rules:
        store = RuleStore(self.kb, ref.key)
        if stored.as_read == digest_of_rules(read):
            return store.at(stored.facts)
        facts, overruled = merge(store.at(stored.as_read).facts, store.at(stored.facts).facts, read.facts)
        for _, subject, predicate in overruled:
            _log.warning("The files now say otherwise of %s's %s, which replaces your update.", subject, predicate)
        return replace(read, facts=facts)

    def _build_merged(self, ref: GameRef, rules: Rules) -> "Game":
        try:
            return self.build(ref, rules)
        except InputError as error:
            remedy = 'mend them with "goalwright update", or drop their changes with "goalwright learn --afresh"'
            raise InputError(f"{error}. They were changed in the knowledge base: {remedy}") from error

    def _may_have_changed(self, ref: GameRef, version: RulesVersion) -> bool:
        """Tell whether the files are worth reading again. Those that have gone are not."""
        digest = digest_of(version.files)
        if _look(ref, version.files, digest) == version.seen or (not version.seen and digest == version.digest):
            return False
        if version.passed_over == (digest or _SOME_MISSING):
            return False
        if is_gone := _is_gone(ref, version):
            self._say_gone(ref)
        return not is_gone

    def _say_gone(self, ref: GameRef, cause: str = "") -> None:
        if ref.key not in self._missed:
            self._missed.add(ref.key)
            _log.warning("Files of %s are missing%s, so what the knowledge base holds of it is used.", ref.key, cause)

    def _remember(self, ref: GameRef, game: "Game", version: RulesVersion) -> LoadedGame:
        self.loaded[ref.key] = LoadedGame(game, version)
        return self.loaded[ref.key]


def passed_over(ref: GameRef, version: RulesVersion) -> str:
    """Return what keeps restored rules in force against the files as they are now: nothing, if the files agree."""
    digest = digest_of(version.files)
    return "" if _look(ref, version.files, digest) == version.seen else digest or _SOME_MISSING


def _look(ref: GameRef, files: tuple[str, ...], digest: str) -> str:
    """Return a digest of the files' contents, and of the names of any beside them that could be new levels."""
    suffixes, stem = {Path(file).suffix.casefold() for file in files}, ref.path.stem.casefold() + "_"
    try:
        names = os.listdir(ref.path if ref.path.is_dir() else ref.path.parent)  # noqa: PTH208
    except OSError:
        names = []
    beside = [
        name
        for name in names
        if name.casefold().startswith(stem) or f".{name.casefold().rpartition('.')[2]}" in suffixes
    ]
    return sha256(ascii([str(ref.path), digest, sorted(beside)]).encode()).hexdigest()


def _is_gone(ref: GameRef, version: RulesVersion) -> bool:
    """Tell whether the file or folder that a game is known by is missing, or a folder has lost all its files."""
    named = [str(ref.path), *(value for value in ref.shaping.values() if value in version.files)]
    inside = [file for file in version.files if Path(file).parent == ref.path]
    return not all(map(os.path.exists, named)) or (bool(inside) and not any(map(os.path.exists, inside)))


def _game_class(ref: GameRef) -> "type[Game]":
    if not ref.family.game:
        cause = f'the family "{ref.family.name}" is not installed' if ref.family.name else "its files have gone"
        raise InputError(f"this game can be inspected and edited, but not played: {cause}", ref.name)
    kind: type[Game] = resolve_name(ref.family.game)
    return kind


def _builds(kind: "type[Game]") -> bool:
    """Tell whether a class is built from facts, and no subclass reads files in a way that it does not know."""
    builders = {"from_rules", "build_from"}
    nearest = next(base for base in kind.__mro__ if vars(base).keys() & {*builders, "__init__"})
    return not builders.isdisjoint(vars(nearest)) and nearest.__module__ != "reasoner.game"


def reader_of(ref: GameRef) -> str:
    """Return the mark of the installed code of a game's family."""
    return _stamp(_game_class(ref).__module__.partition(".")[0])


@cache
def _stamp(package: str) -> str:
    """Return a mark that changes when a package's code does, since newer code may read other facts from the files."""
    file = Path(sys.modules[package].__file__ or "")
    folders = getattr(sys.modules[package], "__path__", None)
    code = [file] if folders is None else sorted(one for folder in folders for one in Path(folder).rglob("*.py"))
    with suppress(OSError):
        return sha256(ascii([(one.name, one.stat().st_mtime_ns) for one in code]).encode()).hexdigest()[:16]
    return package
