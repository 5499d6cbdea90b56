"""What the avatar does when it gets nowhere: it tires of the targets that it cannot reach, and explores."""

from dataclasses import dataclass, field

from reasoner.arcade.explorer import Mind
from reasoner.arcade.probes import look
from reasoner.arcade.senses import NOWHERE, SCORE_LEVEL
from reasoner.arcade.tree import ANCHOR
from reasoner.search.model import Model

TIRING = 20  # steps without progress after which a target that comes no nearer grows wearisome
WANDERING = 60  # and after which the avatar also explores
WEARINESS = 2.0  # distance added to such a target a step


@dataclass
class Restlessness:
    """The record of the real game's progress."""

    content: bool = False  # whether waiting wins, so that there is no need to get anywhere
    _progressed: int = 0  # the step of the last progress
    _stirred: int = 0
    _lured: int = 0
    _standing: float | None = None
    _score: float = 0.0
    _stages: set[tuple[float, int]] = field(default_factory=set)
    _nearest: dict[int, float] = field(default_factory=dict)  # by target cell, since the last progress

    def boredom(self, turn: int) -> int:
        """Return the steps since the last progress."""
        return turn - self._progressed

    def restart(self, turn: int) -> None:
        """Count boredom from now."""
        self._progressed = turn

    def forget(self) -> None:
        """Drop what was measured by an agenda that has been replaced."""
        self._standing = None

    def notice(self, mind: Mind, turn: int) -> None:
        """Take note of the present, which was just appraised. A better standing is progress if it is new, or scores."""
        verdict, score = mind.agenda.verdict[0], float(mind.senses.levels[SCORE_LEVEL])
        standing = round(float(verdict["held"] - verdict["remaining"]), 3)
        stage = standing, int(mind.senses.sight[0]["stock"])
        if (
            self._standing is not None
            and standing > self._standing
            and (stage not in self._stages or score > self._score)
        ):
            self._progressed = turn
            self._nearest.clear()
        self._standing, self._score = standing, score
        self._stages.add(stage)

    def stir(self, model: Model, mind: Mind, turn: int) -> None:
        """Before a search from `ANCHOR`, tire of its aim, and choose or drop a place to explore."""
        verdict, cells, bored = mind.agenda.verdict[0], mind.terrain.cells, self.boredom(turn)
        elapsed, fresh, self._stirred = turn - self._stirred, self._progressed >= self._stirred, turn
        if fresh:
            cells["weariness"] *= 0.5
            verdict["lure"] = NOWHERE
        look(model, mind, ANCHOR, False)
        aim = int(verdict["aim"])
        if aim != NOWHERE and aim != verdict["lure"]:
            distance = float(verdict["distance"] - cells["weariness"][aim])
            if distance >= self._nearest.get(aim, distance + 1) and bored > TIRING:
                cells["weariness"][aim] += WEARINESS * elapsed
            self._nearest[aim] = min(distance, self._nearest.get(aim, distance))
        due = verdict["lure"] in (NOWHERE, mind.senses.sight[0]["cell"]) or turn - self._lured > WANDERING
        if (
            due
            and mind.tree.search[0]["guided"]
            and not self.content
            and (bored > WANDERING or (aim == NOWHERE and bored > 2))
        ):
            look(model, mind, ANCHOR, True)
            self._lured = turn
