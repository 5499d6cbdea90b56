"""What the avatar does when it gets nowhere: it tires of the targets that it cannot reach, and explores."""

from dataclasses import dataclass, field

from reasoner.search.features import NOWHERE, SCORE_AT
from reasoner.search.model import Model
from reasoner.search.novelty.explorer import SearchState
from reasoner.search.novelty.probes import look
from reasoner.search.novelty.tree import ANCHOR

TIRING = 20  # steps without progress after which a target that comes no nearer grows wearisome
WANDERING = 60  # and after which the avatar also explores
WEARINESS = 2.0  # distance added to such a target a step


@dataclass
class Stagnation:
    """The record of the real game's progress."""

    content: bool = False  # whether waiting wins, so that there is no need to get anywhere
    _progressed: int = 0  # the step of the last progress
    _stirred: int = 0
    _lured: int = 0
    _standing: float | None = None
    _score: float = 0.0
    _stages: set[tuple[float, int]] = field(default_factory=set)
    _nearest: dict[int, float] = field(default_factory=dict)  # by target cell, since the last progress

    def stalled_for(self, turn: int) -> int:
        """Return the steps since the last progress."""
        return turn - self._progressed

    def restart(self, turn: int) -> None:
        """Count stalled_for from now."""
        self._progressed = turn

    def forget(self) -> None:
        """Drop what was measured by an evaluator that has been replaced."""
        self._standing = None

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
        self._standing, self._score = standing, score
        self._stages.add(stage)

    def stir(self, model: Model, state: SearchState, turn: int) -> None:
        """Before a search from `ANCHOR`, tire of its aim, and choose or drop a place to explore."""
        evaluation, cells, stalled = state.evaluator.evaluation[0], state.terrain.cells, self.stalled_for(turn)
        elapsed, fresh, self._stirred = turn - self._stirred, self._progressed >= self._stirred, turn
        if fresh:
            cells["penalty"] *= 0.5
            evaluation["waypoint"] = NOWHERE
        look(model, state, ANCHOR, False)
        aim = int(evaluation["aim"])
        if aim != NOWHERE and aim != evaluation["waypoint"]:
            distance = float(evaluation["distance"] - cells["penalty"][aim])
            if distance >= self._nearest.get(aim, distance + 1) and stalled > TIRING:
                cells["penalty"][aim] += WEARINESS * elapsed
            self._nearest[aim] = min(distance, self._nearest.get(aim, distance))
        due = evaluation["waypoint"] in (NOWHERE, state.features.summary[0]["cell"]) or turn - self._lured > WANDERING
        if (
            due
            and state.tree.search[0]["guided"]
            and not self.content
            and (stalled > WANDERING or (aim == NOWHERE and stalled > 2))
        ):
            look(model, state, ANCHOR, True)
            self._lured = turn
