"""Running a review's jobs on all cores, with progress."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from goalwright.experiments.workers import cores
from goalwright.loader import GameLoader
from goalwright.match_setup import MatchSetup
from goalwright.registry import GameRef
from reasoner.storage.archive import Archive, Recording
from reasoner.trace import Episode

Result = TypeVar("Result")


class Runner(NamedTuple):
    loader: GameLoader
    ref: GameRef
    workers: int | None

    def map(self, stage: str, function: Callable[..., Result], calls: Sequence[tuple[Any, ...]]) -> list[Result]:
        """Return the results of some calls, in their order."""
        results: dict[int, Result] = {}
        if calls:
            with cores(self.workers, len(calls)) as pool, self.loader.progress() as report:
                report(stage, 0, len(calls))
                for at, result in pool.map(_numbered, [(at, function, call) for at, call in enumerate(calls)]):
                    results[at] = result
                    report(stage, len(results), len(calls))
        return [results[at] for at in range(len(calls))]

    def keep(self, setup: MatchSetup, recording: Recording) -> Episode:
        """Store an episode that a finding or a verdict refers to."""
        archive = Archive(self.loader.kb)
        with self.loader.kb.writing():
            return archive.add(self.ref.key, recording, setup.snapshots(archive))


def _numbered(at: int, function: Callable[..., Result], call: tuple[Any, ...]) -> tuple[int, Result]:
    return at, function(*call)
