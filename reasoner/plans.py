"""Plans: the one representation for what any player learns to do in several steps."""

from collections.abc import Sequence, Set
from itertools import pairwise
from typing import Literal

from reasoner.domain import Record, Source, Term


class Step(Record):
    """A primitive action or, if `task`, a goal left to another plan."""

    term: Term
    task: bool = False
    arguments: tuple[tuple[str, str | float], ...] = ()


class Plan(Record):
    """Steps in a partial order: a Petri net with a transition for each step and a place for each pair in `order`."""

    name: str
    achieves: Term
    steps: tuple[Step, ...]
    order: tuple[tuple[int, int], ...]  # (earlier, later), as indices of steps
    source: Source

    def ready(self, done: Set[int]) -> list[int]:
        """Return the steps that can fire once those in `done` have."""
        waiting = {later for earlier, later in self.order if earlier not in done}
        return [step for step in range(len(self.steps)) if step not in done and step not in waiting]


Stage = Literal["done", "running", "waiting"]


class Marking(Record):
    """A plan as it runs, or the dozen steps of it around the running one, for drawing."""

    name: str
    steps: tuple[tuple[str, Stage], ...]  # in words, each with where its token is
    order: tuple[tuple[int, int], ...]


def marking(name: str, steps: Sequence[str], running: str) -> Marking:
    """Return a plan whose steps follow one another, with one of them running."""
    now = steps.index(running)
    stages: list[Stage] = ["done" if at < now else "running" if at == now else "waiting" for at in range(len(steps))]
    return Marking(name, tuple(zip(steps, stages, strict=True)), tuple(pairwise(range(len(steps)))))
