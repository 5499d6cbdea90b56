"""Stagnation: after 20 steps without progress, penalise targets that come no nearer; after 60, explore."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reasoner.search.features import NOWHERE, SCORE_AT
from reasoner.search.model import Model
from reasoner.search.novelty.evaluation import FIRST_ACCOUNT
from reasoner.search.novelty.explorer import SearchState
from reasoner.search.novelty.probes import look
from reasoner.search.novelty.tree import ANCHOR

PENALISE_AFTER, EXPLORE_AFTER = 20, 60  # steps without progress
RETRY_AFTER = 120  # steps without progress after which the targets get a fresh start, again and again
PENALTY = 2.0  # distance added a step to a target that comes no nearer


class Bearings(NamedTuple):
    """Where the avatar is headed, as in `EVALUATION`."""

    aim: int
    distance: float  # without the aim's penalty
    errand: int
    way: float


def bearings(model: Model, state: SearchState) -> Bearings:
    """Evaluate the state in `ANCHOR`."""
    look(model, state, ANCHOR, False)
    aim, distance, errand, way = state.evaluator.evaluation[0][["aim", "distance", "errand", "way"]].item()
    return Bearings(aim, distance - float(state.terrain.cells["penalty"][aim]), errand, way)


@dataclass
class Stagnation:
    """The record of the real game's progress."""

    _progressed: int = 0  # the step of the last progress
    _stirred: int = 0
    _retried: int = 0  # the step of the last fresh start
    _aim: int = NOWHERE
    _set_out: int = 0
    _standing: float | None = None
    _score: float = 0.0
    _stages: set[tuple[float, int]] = field(default_factory=set)
    _nearest: dict[int, float] = field(default_factory=dict)  # by target cell, since the last progress
    _shortest: dict[int, float] = field(default_factory=dict)  # by errand, likewise

    def stalled_for(self, turn: int) -> int:
        """Return the steps since the last progress."""
        return turn - self._progressed

    def restart(self, turn: int) -> None:
        """Count the steps without progress from now."""
        self._progressed = turn

    def forget(self) -> None:
        """Drop what was measured by an evaluator that has been replaced."""
        self._standing = None

    def remeasure(self, before: Bearings, after: Bearings) -> None:
        """Carry the records over to a new map. One set before the walls were known could never be beaten."""
        if before.aim in self._nearest and after.aim == before.aim:
            self._nearest[before.aim] += after.distance - before.distance
        if before.errand in self._shortest and after.errand == before.errand:
            self._shortest[before.errand] += after.way - before.way

    def notice(self, state: SearchState, turn: int) -> None:
        """Take note of the present, which was just evaluated. A better standing is progress if it is new, or scores."""
        evaluation, score = state.evaluator.evaluation[0], float(state.features.amounts[SCORE_AT])
        standing = round(float(evaluation["held"] - evaluation["remaining"]), 3)
        stage = standing, int(state.features.summary[0]["stock"])
        if (
            self._standing is not None
            and standing > self._standing
            and (stage not in self._stages or score > self._score)
        ):
            self._progressed = turn
            self._nearest.clear()
            self._shortest.clear()
        self._standing, self._score = standing, score
        self._stages.add(stage)

    def stir(self, model: Model, state: SearchState, turn: int, may_explore: bool) -> None:
        """Before a search from `ANCHOR`, penalise its aim, and choose or drop a place to explore."""
        evaluation, cells = state.evaluator.evaluation[0], state.terrain.cells
        if turn - max(self._progressed, self._retried) > RETRY_AFTER:
            self._retried, cells["penalty"], evaluation["waypoint"] = turn, 0, NOWHERE
            self._nearest.clear()
        stalled = turn - max(self._progressed, self._retried)
        elapsed, fresh, self._stirred = turn - self._stirred, self._progressed >= self._stirred, turn
        if fresh:
            cells["penalty"] *= 0.5
            evaluation["waypoint"] = NOWHERE
        aim, distance, errand, way = bearings(model, state)
        if errand >= FIRST_ACCOUNT and way < self._shortest.setdefault(errand, way):  # whatever it aims at in passing
            self._shortest[errand], self._progressed = way, max(self._progressed, turn - 1)
        if aim != NOWHERE and aim != evaluation["waypoint"]:
            if distance >= self._nearest.get(aim, distance + 1) and stalled > PENALISE_AFTER:
                cells["penalty"][aim] += PENALTY * elapsed
            elif distance < self._nearest.get(aim, distance) and aim == self._aim:  # a long way is no stagnation
                if self._retried > self._progressed:
                    self._retried = turn
                else:
                    self._progressed = turn - 1
            self._aim, self._nearest[aim] = aim, min(distance, self._nearest.get(aim, distance))
        due = (
            evaluation["waypoint"] in (NOWHERE, state.features.summary[0]["cell"])
            or turn - self._set_out > EXPLORE_AFTER
        )
        if (
            due
            and state.tree.search[0]["guided"]
            and may_explore
            and (stalled > EXPLORE_AFTER or (aim == NOWHERE and stalled > 2))
        ):
            look(model, state, ANCHOR, True)
            self._set_out = turn
