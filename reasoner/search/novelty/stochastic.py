"""Planning under chance: search afresh at every step, from the last line, and sample the risk of the next action."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from reasoner.search.model import PRESENT
from reasoner.search.novelty.driver import SearchDriver, Step
from reasoner.search.novelty.probes import RISK, TRIAL, weigh_risks
from reasoner.search.novelty.tree import ANCHOR, DOOMED, ESCAPE, ROOT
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


class StochasticPlanner:
    """An avatar that is stuck but safe also *ponders*: it stands still while one deep search goes on for many steps."""

    def __init__(self, driver: SearchDriver) -> None:
        self.driver = driver
        self._ponder_until = 0

    def study(self, turn: int) -> Step:
        """Stand still, as far as that is safe, and search for any win, so as to learn what one takes."""
        driver = self.driver
        if not driver.searching or driver.exhausted:
            driver.follow(PRESENT, ANCHOR)
            driver.aim(certain=False, timeless=False, horizon=1000, margin=MARGIN, discount=0.9995, small=False)
            driver.idle(driver.budget.afford(0.06, 12), mapping=True)
            driver.begin()
        return self._ponder(turn, "no win is known yet and nothing is pressing, so it looks for one: {:,} states")

    def step(self, turn: int) -> Step:
        """Return the action whose prospect is best after its risk."""
        driver = self.driver
        if driver.searching and turn < self._ponder_until and not driver.search["won"] and not driver.exhausted:
            return self._ponder(turn)
        if driver.searching:
            driver.read_line()
        self._ponder_until = min(self._ponder_until, turn)
        stalled, planned = driver.stagnation.stalled_for(turn), len(driver.line.steps)
        horizon, discount = (planned + 10, 0.995) if planned > 100 else (40, 0.96) if stalled < 50 else (100, 0.985)
        driver.aim(
            certain=False, timeless=False, horizon=max(horizon, planned), margin=MARGIN, discount=discount, small=True
        )
        driver.follow(PRESENT, ANCHOR)
        driver.stagnation.stir(driver.model, driver.state, turn)
        steps = driver.budget.afford(0.06, 30)
        safe = driver.idle(steps, mapping=turn % 8 == 0 or turn < 8)[0] == steps > 5
        if safe and min(stalled, turn - self._ponder_until) > STUCK and not driver.stagnation.content:
            self._ponder_until = turn + PONDERING
            driver.aim(certain=False, timeless=False, horizon=300, margin=MARGIN, discount=0.998, small=False)
            driver.begin()
            return self._ponder(turn)
        driver.begin()
        driver.explore(until=SEARCH_SHARE)
        driver.searching = False
        driver.read_line()
        step = self._weighed(self._first_prospects(), turn, "the game has chance: searched {:,} states under one seed")
        driver.read_line(step.action)
        driver.line = driver.line.after(1)
        return step._replace(fatal=int(driver.state.tree.nodes[ROOT]["fatal"]) if driver.search["size"] else 0)

    def _ponder(self, turn: int, note: str = STUCK_NOTE) -> Step:
        self.driver.explore(until=SEARCH_SHARE)
        prospects = self._allowed([0.0] + [-0.1] * (len(self.driver.state.rollouts.ways) - 1))
        step = self._weighed(prospects, turn, note)
        if step.action:
            self.driver.searching = False
            self.driver.drop_line()
        return step

    def _weighed(self, prospects: NDArray[np.float64], turn: int, note: str) -> Step:
        """Sample the best actions under other seeds, and choose. The longer it is stuck, the more it dares."""
        driver, risks = self.driver, np.zeros(len(prospects), RISK)
        risks["threat"] = NO_KIND
        daring = 0 if driver.stagnation.content else min(0.9, driver.stagnation.stalled_for(turn) / 300)
        aversion = AVERSION * driver.loss_weight * (1.0 - daring)
        driver.budget.spend(partial(weigh_risks, driver.model, driver.state, prospects, risks, self._trial(aversion)))
        losses = risks["deaths"] + DREAD * risks["cornered"]
        unseen = 0.1 * min(1, losses.max())  # where there is danger, an action that was hardly sampled is suspect
        values = prospects - (aversion * (losses + unseen) + risks["harm"]) / (risks["samples"] + 0.5)
        action, size = int(values.argmax()), int(driver.search["size"])
        pursuit = int(driver.state.tree.nodes[ROOT]["pursuit"]) if size else -1
        cautious = bool(prospects[action] < prospects.max())
        return Step(action, note.format(size), pursuit, tuple(values.tolist()), risks=risks, cautious=cautious)

    def _trial(self, aversion: float) -> Records:
        """Return how risk is to be sampled: the more calls there are, the longer and the surer must an escape be."""
        room, trial = self.driver.budget.afford(1 - SEARCH_SHARE, 10_000), np.zeros(1, TRIAL)
        escape, streams = min(max(room // 40, 4), ESCAPE), min(1 + room // 150, STREAMS)
        trial["aversion"], trial["dread"], trial["escape"], trial["streams"] = aversion, DREAD, escape, streams
        trial["enough"] = min(max(room // (2 * escape * streams), 1), 48)
        trial["most_calls"] = DETOURS * escape * streams
        return trial

    def _first_prospects(self) -> NDArray[np.float64]:
        """Return the prospect of each action. One with no surviving line under this seed counts as a risk."""
        driver = self.driver
        found = driver.line.prospects[0].tolist() if driver.search["size"] else [0.0] * len(driver.state.rollouts.ways)
        best = max((prospect for prospect in found if prospect > DOOMED / 2), default=0.0)
        return self._allowed([_tempered(prospect, best) for prospect in found])

    def _allowed(self, prospects: list[float]) -> NDArray[np.float64]:
        allowed = int(self.driver.search["allowed"])
        return np.array([prospect if allowed >> action & 1 else -np.inf for action, prospect in enumerate(prospects)])


def _tempered(prospect: float, best: float) -> float:
    """Shrink a prospect's gap to the best: under one seed a wide gap is mostly luck, and is not worth a risk."""
    if prospect > DOOMED / 2:
        return best - WIDEST_GAP * (best - prospect) / (WIDEST_GAP + best - prospect)
    lived = prospect - DOOMED if prospect > 2 * DOOMED else 0.0
    return best - WIDEST_GAP - UNPROVEN / (1 + lived)
