"""Running the episodes of a sweep on workers, storing each as it ends, and resuming after an interruption."""

import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import lru_cache
from hashlib import sha256
from itertools import product
from typing import Any, NamedTuple

import joblib

from goalwright.loader import GameLoader
from goalwright.match_setup import MatchSetup, prepare
from goalwright.registry import GameName, GameRef, find
from kb import episodes
from kb.errors import InputError
from reasoner.family import PlayerKind
from reasoner.settings import Settings
from reasoner.storage.archive import Archive, Recording
from reasoner.storage.encoding import encode
from reasoner.trace import Episode

MAX_EPISODES = 10**6
CONNECT_SECONDS = 10


class Entry(NamedTuple):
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
) -> list[Entry]:
    """Return an entry for each game, player and combination of the settings that concern them."""
    seats = [(ref, ref.player(name)) for ref in map(find, games) for name in players]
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
    return [Entry(key, setup, pickle.dumps(setup)) for key, setup in setups]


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

    def __init__(self, loader: GameLoader, entries: list[Entry], levels: Sequence[int], seeds: Sequence[int]) -> None:
        if not 0 < len(entries) * len(levels) * len(seeds) <= MAX_EPISODES:
            raise InputError(f"a sweep has from 1 to {MAX_EPISODES:,} episodes")
        for entry, level in product(entries, levels):
            entry.setup.check(level, min(seeds))
            entry.setup.check(level, max(seeds))
        self._loader, self._archive, self._entries = loader, Archive(loader.kb), entries
        self._jobs = [Job(*job) for job in product(range(len(entries)), dict.fromkeys(levels), dict.fromkeys(seeds))]
        plan = [
            (one.name, one.rules, one.player, one.me.settings, one.turns, one.me.knowledge) for _, one, _ in entries
        ]
        self._id = sha256(encode([plan, self._jobs])).hexdigest()
        self._snapshots: dict[int, str | None] = {}

    def run(self, workers: int | None, scheduler: str | None) -> list[Episode]:
        """Return the episodes in the order of entry, level and seed."""
        if workers is not None and workers < 1:
            raise InputError("there must be at least one worker")
        done = {at: one for at, one in self._archive.finished(self._id).items() if one.outcome != "failure"}
        waiting = [at for at in range(len(self._jobs)) if at not in done]
        with ExitStack() as stack:
            pool = _cluster(stack, scheduler) if scheduler else _cores(workers, len(waiting))
            report = stack.enter_context(self._loader.progress())
            report("playing", len(done), len(self._jobs))
            for at, recording in self._play(pool, waiting):
                done[at] = self._store(at, recording)
                report("playing", len(done), len(self._jobs))
        episodes.close_sweep(self._loader.kb, self._id)
        return [done[at] for at in range(len(self._jobs))]

    def _play(self, pool: "Pool", positions: list[int]) -> Iterator[tuple[int, Recording]]:
        """Yield each episode as it ends. After a worker dies, the episodes that it may have held are tried alone."""
        waiting, suspects = dict.fromkeys(positions), 0
        while waiting:
            batch = [next(iter(waiting))] if suspects else list(waiting)
            suspects = max(suspects - 1, 0)
            calls = (joblib.delayed(_play)(at, *self._arguments(at)) for at in batch)
            try:
                for at, recording in joblib.Parallel(pool.workers, return_as="generator_unordered")(calls):
                    del waiting[at]
                    yield at, recording
            except pool.deaths as death:
                if len(batch) > 1:
                    suspects = max(pool.workers, 2)
                elif batch[0] in waiting:
                    del waiting[batch[0]]
                    entry, level, seed = self._jobs[batch[0]]
                    yield batch[0], self._entries[entry].setup.failed(level, seed, death)

    def _arguments(self, at: int) -> tuple[bytes, int, int]:
        entry, level, seed = self._jobs[at]
        return self._entries[entry].pickled, level, seed

    def _store(self, at: int, recording: Recording) -> Episode:
        entry = self._jobs[at].entry
        key, setup, _ = self._entries[entry]
        with self._loader.kb.writing():
            if entry not in self._snapshots:
                knowledge = setup.me.knowledge
                self._snapshots[entry] = self._archive.snapshot(knowledge.lattice) if knowledge else None
            return self._archive.add(key, recording, self._snapshots[entry], episodes.Job(self._id, at))


class Pool(NamedTuple):
    workers: int
    deaths: tuple[type[Exception], ...]  # what a dead worker raises


def _cores(workers: int | None, jobs: int) -> Pool:
    return Pool(max(min(workers or joblib.cpu_count(), jobs), 1), (BrokenProcessPool,))


def _cluster(stack: ExitStack, scheduler: str) -> Pool:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('a scheduler needs the "cluster" extra: pip install ".[cluster]"') from None
    try:
        stack.enter_context(Client(scheduler, timeout=CONNECT_SECONDS))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    stack.enter_context(joblib.parallel_config(backend="dask"))
    return Pool(-1, (KilledWorker,))


_unpickled = lru_cache(maxsize=4)(pickle.loads)


def _play(at: int, pickled: bytes, level: int, seed: int) -> tuple[int, Recording]:
    setup: MatchSetup = _unpickled(pickled)
    try:
        return at, setup.play(level, seed).packed()
    except InputError:
        raise
    except Exception as error:
        return at, setup.failed(level, seed, error)
