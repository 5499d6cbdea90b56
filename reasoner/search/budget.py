"""What a player may spend on one step: calls of the forward model, or milliseconds of its thread's CPU time."""

from collections.abc import Callable
from dataclasses import dataclass
from time import thread_time

RESERVE = 0.12  # of a time budget, kept for what follows the search and for slices that run long
LEAST_RESERVE = 0.0003  # seconds
LONGEST_SLICE = 0.12  # of a time budget, since calls can suddenly grow dearer
LEAST_SLICE = 0.03  # of a time budget: the first slice of a stint, which measures the rate, and the smallest


@dataclass
class Budget:
    """One step's allowance, and the record of all steps. With `step_calls` set, the clock plays no part."""

    step_ms: float = 40.0
    step_calls: int | None = None
    calls: int = 0
    overruns: int = 0
    _calls_before: int = 0
    _began: float = 0.0
    _rate: float = 30.0  # calls a millisecond, of late

    def begin(self) -> None:
        """Open the allowance of a step."""
        self._calls_before, self._began = self.calls, thread_time()

    def afford(self, share: float, most: int) -> int:
        """Return how many calls make a share of the step's allowance: no more than `most`, or than are left."""
        whole = self.step_calls or self._rate * self.step_ms
        return int(max(0, min(most, whole * share, whole * (1 - self.used()))))

    def end(self) -> None:
        """Close the allowance, and count an overrun if it was exceeded."""
        self.overruns += self.used() > 1

    def used(self) -> float:
        """Return the share of the open allowance that is gone."""
        if self.step_calls is not None:
            return (self.calls - self._calls_before) / self.step_calls
        return (thread_time() - self._began) * 1000 / self.step_ms

    def spend(self, work: Callable[[int], int], until: float = 1.0, unit: int = 1) -> None:
        """Run `work` in slices until the share `until` of the allowance is gone, or it has nothing left to do.

        `work(n)` makes at most n calls and returns how many it made. Under a time budget n is at least `unit`.
        """
        if self.step_calls is not None:
            end = self._calls_before + int(self.step_calls * until)
            while self.calls < end and (made := work(end - self.calls)):
                self.calls += made
            return
        allowance = self.step_ms / 1000
        reserve = max(allowance * RESERVE, LEAST_RESERVE) + min(0.001 / self._rate, allowance / 4)  # and one more call
        deadline = self._began + until * (allowance - reserve)
        least = max(unit, min(int(self._rate * self.step_ms * LEAST_SLICE), 64))
        size, now = least, thread_time()
        while now < deadline and (made := work(size)):
            self.calls += made
            before, now = now, thread_time()
            rate = made / max(now - before, 1e-6)
            self._rate += (rate / 1000 - self._rate) * min(0.5, (now - before) / allowance)
            fitting = (deadline - now) * rate
            if fitting < least:
                return
            size = max(least, min(int(fitting / 2), int(rate * allowance * LONGEST_SLICE), 8 * size))
