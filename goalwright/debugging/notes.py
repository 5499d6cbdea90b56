"""What is noted of a run as it plays, to come back to: its goals' worths, and checkpoints."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from goalwright.debugging.worth_log import WorthLog
from goalwright.match_setup import MatchSetup
from goalwright.run import Run
from reasoner.copying import exact_copy, parts_of

SECONDS_BETWEEN_CHECKPOINTS = 0.4  # of play: the most that reaching a turn takes, once it has been passed
MOST_CHECKPOINTS = 120  # beyond these, every second one is dropped


class Notes:
    """A run that is only passed through, as on the way to one branch, need not be noted: then `is_kept` is False."""

    def __init__(self, setup: MatchSetup, run: Run, is_kept: bool = True) -> None:
        self.run, self._setup = run, setup
        self.log = WorthLog(run.match) if is_kept else None
        self._checkpoints: list[Run] = []  # packed, so they are only to be copied
        self._played_for, self._interval = 0.0, SECONDS_BETWEEN_CHECKPOINTS

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wrap the playing of one turn. A checkpoint is left at its start, if one is due."""
        if self.log and self._played_for >= self._interval:
            self._checkpoints += filter(None, [self.copied(self.run, packs=True)])
            self._played_for = 0.0
            if len(self._checkpoints) > MOST_CHECKPOINTS:
                self._checkpoints, self._interval = self._checkpoints[::2], 2 * self._interval
        began = time.thread_time()
        yield
        self._played_for += time.thread_time() - began

    def latest(self, turn: int) -> Run | None:
        """Return a copy of the run from the last checkpoint that is not after a turn, if there is one."""
        kept = next((run for run in reversed(self._checkpoints) if run.match.turn <= turn), None)
        return kept and self.copied(kept)

    def copied(self, run: Run, packs: bool = False) -> Run | None:
        """Return a copy of a run of this game, if the game and its players can be copied."""
        with suppress(TypeError, RecursionError):
            return exact_copy(run, self._shared, packs) if run.match.is_plain_data else None
        return None

    @cached_property
    def _shared(self) -> dict[int, object]:
        return parts_of(self._setup.game, self._setup.me, self._setup.opponent)
