"""Planning under chance: search afresh at every step, from the last line, and sample the risk of the next action."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade.pilot import Pilot, Step
from reasoner.arcade.probes import RISK, TRIAL, weigh_risks
from reasoner.arcade.tree import ANCHOR, DOOMED, ESCAPE, ROOT
from reasoner.search.model import PRESENT
from reasoner.search.spatial import NO_KIND, Records

AVERSION = 25.0  # the cost of a certain loss, in contacts
WIDEST_GAP = 0.5  # between the prospects of two actions that both survive
UNPROVEN = 2.0  # the further cost of an action after which no surviving line was found
MARGIN = 9  # steps that a line must live on for its gain to count
SEARCH_SHARE = 0.75  # of a step's budget; the rest samples risk
DREAD = 0.4  # the share of a loss that it costs to be left with no sure escape
STREAMS = 3  # random streams that each of those steps must survive, at most
DETOURS = 6  # times the calls of a straight escape, after which none counts as found
STUCK = 100  # steps without progress after which the avatar stops to ponder, and between two such stops
PONDERING = 80  # steps that it then gives to one search
STUCK_NOTE = "stuck by chance or by a puzzle, it ponders: {:,} states"


class Reaction:
    """An avatar that is stuck but safe also *ponders*: it stands still while one deep search goes on for many steps."""

    def __init__(self, pilot: Pilot) -> None:
        self.pilot = pilot
        self._ponder_until = 0

    def study(self, turn: int) -> Step:
        """Stand still, as far as that is safe, and search for any win, so as to learn what one takes."""
        pilot = self.pilot
        if not pilot.searching or pilot.exhausted:
            pilot.follow(PRESENT, ANCHOR)
            pilot.aim(certain=False, timeless=False, horizon=1000, margin=MARGIN, discount=0.9995, small=False)
            pilot.idle(pilot.budget.afford(0.06, 12), mapping=True)
            pilot.begin()
        return self._ponder(turn, "no win is known yet and nothing is pressing, so it looks for one: {:,} states")

    def step(self, turn: int) -> Step:
        """Return the action whose prospect is best after its risk."""
        pilot = self.pilot
        if pilot.searching and turn < self._ponder_until and not pilot.search["won"] and not pilot.exhausted:
            return self._ponder(turn)
        if pilot.searching:
            pilot.read_line()
        self._ponder_until = min(self._ponder_until, turn)
        bored, planned = pilot.restlessness.boredom(turn), len(pilot.line.steps)
        horizon, discount = (planned + 10, 0.995) if planned > 100 else (40, 0.96) if bored < 50 else (100, 0.985)
        pilot.aim(
            certain=False, timeless=False, horizon=max(horizon, planned), margin=MARGIN, discount=discount, small=True
        )
        pilot.follow(PRESENT, ANCHOR)
        pilot.restlessness.stir(pilot.model, pilot.mind, turn)
        steps = pilot.budget.afford(0.06, 30)
        safe = pilot.idle(steps, mapping=turn % 8 == 0 or turn < 8)[0] == steps > 5
        if safe and min(bored, turn - self._ponder_until) > STUCK and not pilot.restlessness.content:
            self._ponder_until = turn + PONDERING
            pilot.aim(certain=False, timeless=False, horizon=300, margin=MARGIN, discount=0.998, small=False)
            pilot.begin()
            return self._ponder(turn)
        pilot.begin()
        pilot.explore(until=SEARCH_SHARE)
        pilot.searching = False
        pilot.read_line()
        step = self._weighed(self._first_prospects(), turn, "the game has chance: searched {:,} states under one seed")
        pilot.read_line(step.action)
        pilot.line = pilot.line.after(1)
        return step._replace(fatal=int(pilot.mind.tree.nodes[ROOT]["fatal"]) if pilot.search["size"] else 0)

    def _ponder(self, turn: int, note: str = STUCK_NOTE) -> Step:
        self.pilot.explore(until=SEARCH_SHARE)
        prospects = self._allowed([0.0] + [-0.1] * (len(self.pilot.mind.dives.ways) - 1))
        step = self._weighed(prospects, turn, note)
        if step.action:
            self.pilot.searching = False
            self.pilot.drop_line()
        return step

    def _weighed(self, prospects: NDArray[np.float64], turn: int, note: str) -> Step:
        """Sample the best actions under other seeds, and choose. The longer it is stuck, the more it dares."""
        pilot, risks = self.pilot, np.zeros(len(prospects), RISK)
        risks["threat"] = NO_KIND
        daring = 0 if pilot.restlessness.content else min(0.9, pilot.restlessness.boredom(turn) / 300)
        aversion = AVERSION * pilot.fear * (1.0 - daring)
        pilot.budget.spend(partial(weigh_risks, pilot.model, pilot.mind, prospects, risks, self._trial(aversion)))
        losses = risks["deaths"] + DREAD * risks["cornered"]
        unseen = 0.1 * min(1, losses.max())  # where there is danger, an action that was hardly sampled is suspect
        values = prospects - (aversion * (losses + unseen) + risks["harm"]) / (risks["samples"] + 0.5)
        action, size = int(values.argmax()), int(pilot.search["size"])
        pursuit = int(pilot.mind.tree.nodes[ROOT]["pursuit"]) if size else -1
        cautious = bool(prospects[action] < prospects.max())
        return Step(action, note.format(size), pursuit, tuple(values.tolist()), risks=risks, cautious=cautious)

    def _trial(self, aversion: float) -> Records:
        """Return how risk is to be sampled: the more calls there are, the longer and the surer must an escape be."""
        room, trial = self.pilot.budget.afford(1 - SEARCH_SHARE, 10_000), np.zeros(1, TRIAL)
        escape, streams = min(max(room // 40, 4), ESCAPE), min(1 + room // 150, STREAMS)
        trial["aversion"], trial["dread"], trial["escape"], trial["streams"] = aversion, DREAD, escape, streams
        trial["enough"] = min(max(room // (2 * escape * streams), 1), 48)
        trial["most_calls"] = DETOURS * escape * streams
        return trial

    def _first_prospects(self) -> NDArray[np.float64]:
        """Return the prospect of each action. One with no surviving line under this seed counts as a risk."""
        pilot = self.pilot
        found = pilot.line.prospects[0].tolist() if pilot.search["size"] else [0.0] * len(pilot.mind.dives.ways)
        best = max((prospect for prospect in found if prospect > DOOMED / 2), default=0.0)
        return self._allowed([_tempered(prospect, best) for prospect in found])

    def _allowed(self, prospects: list[float]) -> NDArray[np.float64]:
        allowed = int(self.pilot.search["allowed"])
        return np.array([prospect if allowed >> action & 1 else -np.inf for action, prospect in enumerate(prospects)])


def _tempered(prospect: float, best: float) -> float:
    """Shrink a prospect's gap to the best: under one seed a wide gap is mostly luck, and is not worth a risk."""
    if prospect > DOOMED / 2:
        return best - WIDEST_GAP * (best - prospect) / (WIDEST_GAP + best - prospect)
    lived = prospect - DOOMED if prospect > 2 * DOOMED else 0.0
    return best - WIDEST_GAP - UNPROVEN / (1 + lived)
