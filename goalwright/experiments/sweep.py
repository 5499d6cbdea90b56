"""Running the episodes of a sweep on workers, storing each as it ends, and resuming after an interruption."""

import pickle
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import product
from typing import Any, NamedTuple

from goalwright.experiments.workers import Pool, cluster, cores
from goalwright.loader import GameLoader
from goalwright.match_setup import MatchSetup, prepare
from goalwright.registry import GameName, GameRef
from kb import episodes
from kb.errors import InputError
from reasoner.family import PlayerKind
from reasoner.settings import Settings
from reasoner.storage.archive import Archive, Recording
from reasoner.storage.encoding import encode
from reasoner.trace import Episode

MAX_EPISODES = 10**6


class SweepEntry(NamedTuple):
    """One game, player and choice of settings."""

    key: str
    setup: MatchSetup
    pickled: bytes


class Job(NamedTuple):
    entry: int
    level: int
    seed: int


def entries(
    loader: GameLoader, games: Sequence[GameName], players: Sequence[str | None], settings: Settings, turns: int | None
) -> list[SweepEntry]:
    """Return an entry for each game, player and combination of the settings that concern them."""
    seats = [(ref, ref.player(name)) for ref in map(loader.find, games) for name in players]
    declared = {one.name for ref, kind in seats for one in (*ref.family.settings, *kind.settings)}
    for name in settings:
        if name.casefold() not in declared:
            seats[0][0].configured({name: ""}, *(kind for _, kind in seats))  # raises, with the nearest names
    variants = {
        (variant.name, kind.name, repr(variant.given)): (variant, kind)
        for ref, kind in seats
        for variant in _variants(ref, kind, settings)
    }
    setups = [(variant.key, prepare(loader, variant, kind, turns)) for variant, kind in variants.values()]
    return [SweepEntry(key, setup, pickle.dumps(setup)) for key, setup in setups]


def _variants(ref: GameRef, kind: PlayerKind, settings: Settings) -> list[GameRef]:
    declared = {setting.name: setting for setting in (*kind.settings, *ref.family.settings)}
    choices: dict[str, list[Any]] = {}
    for name, given in settings.items():
        if setting := declared.get(name.casefold()):
            values = given if isinstance(given, list | tuple | range) else [given]
            choices[name] = [part for one in values for part in ([one] if setting.is_list else str(one).split(","))]
    return [ref.configured(dict(zip(choices, chosen, strict=True)), kind) for chosen in product(*choices.values())]


class Sweep:
    """Every entry on every level and seed. Running the same sweep again finishes it, or else plays it afresh."""

    def __init__(
        self, loader: GameLoader, entries: list[SweepEntry], levels: Sequence[int] | None, seeds: Sequence[int]
    ) -> None:
        if not 0 < len(entries) * (1 if levels is None else len(levels)) * len(seeds) <= MAX_EPISODES:
            raise InputError(f"a sweep has from 1 to {MAX_EPISODES:,} episodes")
        self._loader, self._archive, self._entries = loader, Archive(loader.kb), entries
        self._jobs: list[Job] = []
        for number, entry in enumerate(entries):
            for level in dict.fromkeys(levels or [min(entry.setup.game.levels, default=0)]):
                entry.setup.check(level, min(seeds))
                entry.setup.check(level, max(seeds))
                self._jobs += [Job(number, level, seed) for seed in dict.fromkeys(seeds)]
        plan = [
            (one.name, one.rules.fingerprint, one.player, one.me.settings, one.turns, one.me.knowledge)
            for _, one, _ in entries
        ]
        self._id = sha256(encode([plan, self._jobs])).hexdigest()
        self._snapshots: dict[int, episodes.Snapshots] = {}

    def run(self, workers: int | None, scheduler: str | None) -> list[Episode]:
        """Return the episodes in the order of entry, level and seed."""
        if workers is not None and workers < 1:
            raise InputError("there must be at least one worker")
        done = {at: one for at, one in self._archive.finished(self._id).items() if one.outcome != "failure"}
        waiting = [at for at in range(len(self._jobs)) if at not in done]
        place = cluster(scheduler) if scheduler else cores(workers, len(waiting))
        with place as pool, self._loader.progress() as report:
            report("playing", len(done), len(self._jobs))
            for at, recording in self._play(pool, waiting):
                done[at] = self._store(at, recording)
                report("playing", len(done), len(self._jobs))
        episodes.close_sweep(self._loader.kb, self._id)
        return [done[at] for at in range(len(self._jobs))]

    def _play(self, pool: Pool, positions: list[int]) -> Iterator[tuple[int, Recording]]:
        """Yield each episode as it ends. After a worker dies, the episodes that it may have held are tried alone."""
        waiting, suspects = dict.fromkeys(positions), 0
        while waiting:
            batch = [next(iter(waiting))] if suspects else list(waiting)
            suspects = max(suspects - 1, 0)
            try:
                for at, recording in pool.map(_play, [self._arguments(at) for at in batch]):
                    del waiting[at]
                    yield at, recording
            except pool.deaths as death:
                if len(batch) > 1:
                    suspects = max(pool.workers, 2)
                elif batch[0] in waiting:
                    del waiting[batch[0]]
                    entry, level, seed = self._jobs[batch[0]]
                    yield batch[0], self._entries[entry].setup.failed(level, seed, death)

    def _arguments(self, at: int) -> tuple[bytes, int, int, int]:
        entry, level, seed = self._jobs[at]
        return self._entries[entry].pickled, at, level, seed

    def _store(self, at: int, recording: Recording) -> Episode:
        entry = self._jobs[at].entry
        key, setup, _ = self._entries[entry]
        with self._loader.kb.writing():
            if entry not in self._snapshots:
                self._snapshots[entry] = setup.snapshots(self._archive)
            return self._archive.add(key, recording, self._snapshots[entry], episodes.Job(self._id, at))


_unpickled = lru_cache(maxsize=4)(pickle.loads)


def _play(pickled: bytes, at: int, level: int, seed: int) -> tuple[int, Recording]:
    setup: MatchSetup = _unpickled(pickled)
    try:
        return at, setup.play(level, seed).packed()
    except InputError:
        raise
    except Exception as error:
        return at, setup.failed(level, seed, error)
