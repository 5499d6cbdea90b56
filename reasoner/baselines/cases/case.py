"""Cases of task, state and plan, and their retrieval."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.baselines.cases.situation import State
from reasoner.domain import Term
from reasoner.plans import Plan


class Case(NamedTuple):
    """The plan was shown to be right for the task in this state."""

    task: Term
    state: State
    plan: Plan


class CaseBase:
    """Cases by task. States are compared term by term, each in units of the largest value that any case has."""

    def __init__(self, cases: Iterable[Case], phrases: Sequence[str]) -> None:
        self._phrases = phrases
        self.by_task: dict[Term, list[Case]] = {}
        for case in cases:
            self.by_task.setdefault(case.task, []).append(case)
        self._states = {task: self._rows(case.state for case in found) for task, found in self.by_task.items()}
        self._scale = np.abs(np.vstack([np.ones(len(phrases)), *self._states.values()])).max(axis=0)

    def __len__(self) -> int:
        return sum(map(len, self.by_task.values()))

    def similarities(self, task: Term, state: State) -> NDArray[np.float64]:
        """Return how like a state that of each of a task's cases is, from 0 to 1."""
        differences = np.abs(self._states[task] - self._rows([state])) / self._scale
        similarities: NDArray[np.float64] = 1 - np.minimum(differences, 1).mean(axis=1)
        return similarities

    def _rows(self, states: Iterable[State]) -> NDArray[np.float64]:
        return np.array([[state.get(phrase, 0.0) for phrase in self._phrases] for state in states])
