"""Planning under chance: search afresh at every step, from the last line, and sample the risk of the next action."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from reasoner.search.features import ALIVE_AT
from reasoner.search.model import LOSS, ONGOING, PRESENT
from reasoner.search.novelty.driver import SearchDriver, Step
from reasoner.search.novelty.precedent import remember
from reasoner.search.novelty.probes import REPEATS, RISK, TRIAL, weigh_risks
from reasoner.search.novelty.tree import ANCHOR, DOOMED, ESCAPE, QUEUES, ROOT, SPARE
from reasoner.search.spatial import NO_KIND, Records

AVERSION = 25.0  # the cost of a certain loss, in contacts
WIDEST_GAP = 0.5  # between the prospects of two actions that both survive
UNPROVEN = 2.0  # the further cost of an action after which no surviving line was found
MARGIN = 9  # steps that a line must live on for its gain to count
FORESIGHT = 60  # steps of idling in which it looks for a loss that must be prevented from afar
SEARCH_SHARE = 0.75  # of a step's budget; the rest samples risk
DREAD = 0.4  # the share of a loss that it costs to be left with no sure escape
STREAMS = 3  # random streams that each of those steps must survive, at most
DETOURS = 6  # times the calls of a straight escape, after which none counts as found
STUCK = 100  # steps without progress after which the avatar stops to ponder, and between two such stops
PONDERING = 80  # steps that it then gives to one search
RECHECK = 4  # steps between its tests of whether standing still is still safe
FORETHOUGHT = 200  # steps of idling that must cost nothing, if it is to give them to a search for a win at the outset
RETRACING = 0.1  # the worth of each milestone of a win that it has found
ASTRAY = 80  # steps without a further milestone after which it gives that win up
FIRST_NOTE = "some steps cannot be taken back and nothing is pressing, so it first looks for a win: {:,} states so far"
STUCK_NOTE = "it is stuck but safe, so it stands still for one deep search: {:,} states so far"


class StochasticPlanner:
    """An avatar that is stuck but safe also *ponders*: it stands still while one deep search goes on for many steps."""

    def __init__(self, driver: SearchDriver) -> None:
        self.driver = driver
        self._ponder_until, self._note = 0, STUCK_NOTE
        self._may_look_ahead = True  # once, before any trap is sprung
        self._furthest = self._advanced = 0  # the best progress along the precedent, and the step that made it

    def abandon(self) -> None:
        """Forget the win that it is retracing."""
        self.driver.search["retracing"] = self.driver.search["progress"] = self._furthest = 0
        self.driver.state.tree.precedent["progress"] = 0

    def study(self, turn: int) -> Step:
        """Stand still, as far as that is safe, and search for any win, so as to learn what one takes."""
        driver = self.driver
        if not driver.searching or driver.exhausted:
            driver.follow(PRESENT, ANCHOR)
            driver.aim(certain=False, timeless=False, horizon=1000, margin=MARGIN, discount=0.9995, small=False)
            driver.idle(driver.budget.afford(0.06, 12), mapping=True)
            self._begin_deep_search()
        return self._ponder(turn, "no win is known yet and nothing is pressing, so it looks for one: {:,} states")

    def step(self, turn: int) -> Step:
        """Return the action whose prospect is best after its risk."""
        driver = self.driver
        pondering = driver.searching and turn < self._ponder_until and not (driver.search["won"] or driver.exhausted)
        if pondering and (turn % RECHECK or self._may_idle()):
            return self._ponder(turn, self._note)
        self.conclude(turn)
        self._ponder_until = min(self._ponder_until, turn)
        stalled, planned = driver.stagnation.stalled_for(turn), len(driver.line.steps)
        horizon, discount = (planned + 10, 0.995) if planned > 100 else (40, 0.96) if stalled < 50 else (100, 0.985)
        margin = max(MARGIN, self._deadline())
        horizon = max(horizon, planned, margin + MARGIN)
        driver.aim(certain=False, timeless=False, horizon=horizon, margin=margin, discount=discount, small=True)
        driver.follow(PRESENT, ANCHOR)
        driver.stir(turn)
        steps = driver.budget.afford(0.06, 30)
        safe = driver.idle(steps, mapping=turn % 8 == 0 or turn < 8)[0] == steps > 5
        if safe and not (driver.stakes.waiting_wins or driver.search["retracing"]):
            if steps := self._time_to_look_ahead():
                return self._begin_pondering(turn, steps, FIRST_NOTE)
            if min(stalled, turn - self._ponder_until) > STUCK:
                return self._begin_pondering(turn, PONDERING, STUCK_NOTE)
        driver.begin()
        driver.explore(until=SEARCH_SHARE)
        driver.searching = False
        self._note_progress(turn)
        note = "the game has chance: it searched {:,} states under one seed, and sampled risk under others"
        branches = driver.first_branches()
        step = self._weighed(self._tempered(branches), turn, note)
        if driver.search["won"] and driver.stakes.has_traps and not driver.search["retracing"]:
            driver.read_line()
            self._keep_win(turn)
        driver.read_line(step.action)
        driver.line = driver.line.after(1)
        return step._replace(branches=branches, wins=bool(driver.search["won"]) and step.passed_over is None)

    def _deadline(self) -> int:
        """Return in how many steps the game is lost, with the avatar unharmed, if it does nothing; 0 if it is not.

        Such a loss cannot be dodged at the last moment, so a line counts only if it lives longer than that.
        """
        driver = self.driver
        if not driver.stakes.has_charges:
            return 0
        calls = driver.budget.calls
        driver.follow(PRESENT, SPARE, driver.budget.afford(0.05, FORESIGHT))
        features = driver.state.features
        is_lost = features.summary[0]["outcome"] == LOSS and features.amounts[ALIVE_AT]
        return driver.budget.calls - calls if is_lost else 0

    def _time_to_look_ahead(self) -> int:
        """Return the steps to give to a first search for a win: none unless there are traps, and idling is free."""
        driver = self.driver
        if not (self._may_look_ahead and driver.stakes.has_traps):
            return 0
        self._may_look_ahead = False
        driver.search["horizon"], horizon = FORETHOUGHT, int(driver.search["horizon"])
        steps = driver.budget.afford(0.4, FORETHOUGHT)
        is_free = driver.idle(steps, mapping=False)[0] == steps and driver.state.rollouts.drift[:steps].sum() >= 0
        driver.search["horizon"] = horizon
        return steps * bool(is_free)

    def _begin_pondering(self, turn: int, steps: int, note: str) -> Step:
        driver = self.driver
        self._ponder_until, self._note = turn + steps, note
        driver.aim(certain=False, timeless=False, horizon=400, margin=MARGIN, discount=0.998, small=False)
        self._begin_deep_search()
        return self._ponder(turn, note)

    def _begin_deep_search(self) -> None:
        """Where there are things to push, search it as a puzzle: what wanders about makes no state a new one."""
        driver = self.driver
        if driver.state.terrain.stands[driver.state.terrain.passage["pushed"]].any():
            driver.search["merging"], driver.search["queues"] = True, QUEUES
        driver.begin()

    def conclude(self, turn: int) -> None:
        """Take the line of a deep search, if one is under way, and keep it as the precedent if it wins."""
        if self.driver.searching:
            self.driver.read_line()
            self._keep_win(turn)

    def _keep_win(self, turn: int) -> None:
        driver, search = self.driver, self.driver.search
        if search["won"] and not (search["certain"] or driver.stakes.waiting_wins):
            remember(driver.state.tree.precedent, driver.line.steps)
            search["retracing"], search["progress"] = RETRACING * min(driver.stakes.winning, 1), 0
            self._furthest, self._advanced = 0, turn

    def _note_progress(self, turn: int) -> None:
        search = self.driver.search
        if search["retracing"] and search["size"]:
            search["progress"] = progress = int(self.driver.state.tree.nodes[ROOT]["progress"])
            if progress > self._furthest:
                self._furthest, self._advanced = progress, turn
                self.driver.stagnation.restart(turn)
            elif turn - self._advanced > ASTRAY:
                self.abandon()

    def _may_idle(self) -> bool:
        """Tell whether the avatar would outlive a while of doing nothing."""
        driver = self.driver
        driver.follow(PRESENT, SPARE, driver.budget.afford(0.06, 30))
        return bool(driver.state.features.summary[0]["outcome"] == ONGOING)

    def _ponder(self, turn: int, note: str) -> Step:
        self.driver.explore(until=SEARCH_SHARE)
        prospects = self._allowed([0.0] + [-0.1] * (len(self.driver.state.rollouts.ways) - 1))
        step = self._weighed(prospects, turn, note)
        if not step.action:
            return step._replace(branches=self.driver.first_branches(), waits=True)
        self.driver.searching = False
        self.driver.drop_line()
        return step._replace(note="it breaks off its search")

    def _weighed(self, prospects: NDArray[np.float64], turn: int, note: str) -> Step:
        """Sample the best actions under other seeds, and choose. The longer it is stuck, the more it dares.

        Risk is counted against that of the action with the best prospect, so avoiding it is a gain.
        """
        driver, stakes, risks = self.driver, self.driver.stakes, np.zeros(len(prospects), RISK)
        risks["threat"] = NO_KIND
        daring = 0 if stakes.waiting_wins else min(0.9, driver.stagnation.stalled_for(turn) / 300)
        aversion = AVERSION * max(stakes.living, 0) * (1.0 - daring)
        driver.budget.spend(partial(weigh_risks, driver.model, driver.state, prospects, risks, self._trial(aversion)))
        unseen = 0.1 * min(1, risks["losses"].max())  # where there is danger, an action hardly sampled is suspect
        harm = aversion * (risks["losses"] + unseen) + stakes.wound * risks["wounds"] / REPEATS
        costs = harm / (risks["tries"] / REPEATS + 0.5)
        action = int((prospects - costs).argmax())
        boldest = action if prospects[action] == prospects.max() else int(prospects.argmax())
        return Step(
            action,
            note.format(driver.search["size"]),
            values=prospects + costs[boldest] - costs,
            risks=risks,
            passed_over=None if boldest == action else boldest,
            safety=float(costs[boldest] - costs[action]),
        )

    def _trial(self, aversion: float) -> Records:
        """Return how risk is to be sampled: the more calls there are, the longer and the surer must an escape be."""
        room, trial = self.driver.budget.afford(1 - SEARCH_SHARE, 10_000), np.zeros(1, TRIAL)
        escape, streams = min(max(room // 40, 4), ESCAPE), min(1 + room // 150, STREAMS)
        trial["aversion"], trial["dread"], trial["escape"], trial["streams"] = aversion, DREAD, escape, streams
        trial["enough"] = min(max(self.driver.budget.afford(1.0, 10_000) // (2 * escape * streams), 1), 48)
        trial["most_calls"], trial["wound"] = REPEATS + DETOURS * escape * streams, self.driver.stakes.wound
        return trial

    def _tempered(self, branches: Records | None) -> NDArray[np.float64]:
        """Return the prospect of each action. One with no surviving line under this seed counts as a risk."""
        found = [0.0] * len(self.driver.state.rollouts.ways) if branches is None else branches["prospect"].tolist()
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
