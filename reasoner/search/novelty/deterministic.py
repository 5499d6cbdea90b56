"""Planning while a game shows no chance: commit to the start of the best line, and search on from where that ends.

If the world stands still, the avatar instead waits until the search has solved the level.
"""

from collections import deque

from reasoner.search.model import ONGOING, PRESENT
from reasoner.search.novelty.driver import LONGEST_LINE, SearchDriver, Step
from reasoner.search.novelty.tree import ANCHOR, IDLING, QUEUES, ROOT, SPARE

PATIENCE = 0.45  # the share of the time left that solving a still world may take
SPARE_STEPS = 200  # it goes on beyond that share while these are left, and three times the best line's
LONGEST_STRETCH = 30  # steps committed to at once
REDRAWS = (1, 2, 4, 8, 32)  # steps of waiting after which the search begins again if the map has changed
RESTARTS = (
    10,
    40,
    100,
    220,
)  # and after which it begins afresh: how long a puzzle takes is largely luck in the first lines
SECOND_CHANCE = 25  # steps until a game that showed chance is tested again; this doubles each time


class DeterministicPlanner:
    """Every stretch is checked under another random stream before it is played, and against the game as it is."""

    def __init__(self, driver: SearchDriver, last_step: int, hidden: bool) -> None:
        self.driver = driver
        self._may_hide_timers = hidden  # so that a world that looks still need not be
        self._trusts_stillness = True
        self._route: deque[Step] = deque()  # committed to; the driver's line is what follows
        self._wins = self._is_final = False  # of that line: a final one is played to its end with no more search
        self._expected: int | None = None
        self._hopeless: int | None = None  # the key of a state whose search was exhausted in vain
        self._chance_until = self._doubts = self._idled = self._turn = 0
        self.waited = 0  # steps that it has stood still for the search of a still world
        self._put_off = -2  # the last step in which a search was not begun for want of time
        self._life = last_step  # the step at which idling ends the game

    @property
    def can_rethink(self) -> bool:
        """Whether the search is due to begin again, or is young enough that doing so loses little."""
        return not self._route and not self._is_final and self.waited & (self.waited - 1) == 0

    def rethink(self) -> None:
        """End the search, since its evaluator or its model is about to be replaced."""
        if self.driver.searching:
            self.driver.read_line()
        self.driver.searching, self._hopeless = False, None

    def abandon(self) -> None:
        """Give up the route too, since the goals that it was planned for have changed."""
        self._route.clear()
        self.driver.drop_line()
        self.driver.searching = self._wins = self._is_final = False
        self._hopeless, self.waited = None, 0

    def step(self, turn: int, key: int) -> Step | None:
        """Return the action for the present state, which has this key; None while the game seems to have chance."""
        self._turn = turn
        if self._expected not in (None, key):
            self._doubt()
        pondering = self.driver.searching and not self.driver.search["certain"]
        step = None if turn < self._chance_until or pondering else self._next(key)
        self._expected = step.key if step else None
        return step

    def _doubt(self) -> None:
        """Give up the belief that the game has no chance in it, for a while."""
        self._chance_until = self._turn + (SECOND_CHANCE << min(self._doubts, 5))
        self._doubts += 1
        self._route.clear()
        self.driver.searching = self._wins = self._is_final = False
        self.waited = 0

    def _next(self, key: int) -> Step | None:
        driver = self.driver
        if not (self._route or self._is_final or driver.searching):
            if key == self._hopeless:
                return driver.resting("no line that the search could find gains anything", key)
            if self._puts_off():
                return driver.resting("its plan has changed, and too little of this step is left to look around")
            driver.follow(PRESENT, ANCHOR)
            if not self._begin():
                return None
        if not (self._route or self._is_final):
            driver.explore(until=0.7)
            if self.waited + 1 in RESTARTS and self._meets_chance():
                self._doubt()
                return None
            if self._waits():
                driver.explore(until=1.0)
                note = f"the world stands still, so it searches on: {driver.search['size']:,} states so far"
                return driver.resting(note, key)._replace(branches=driver.first_branches(), waits=True)
            if self._may_hide_timers and driver.search["timeless"] and not driver.search["won"] and driver.exhausted:
                driver.searching = self._trusts_stillness = False
                self.waited = 0
                return driver.resting("no way was found through a still world: it may have timers that do not show")
            self._conclude(key)
        if not self._route and not self._commit():
            return None
        if driver.searching:
            driver.explore(until=1.0)
        return self._route.popleft()

    def _puts_off(self) -> bool:
        """Tell whether to begin a step later. With no time to idle, a still world would be taken for a moving one."""
        may_be_still = self.driver.search["timeless"] or not self._turn
        if is_late := may_be_still and self._put_off < self._turn - 1 and self.driver.budget.used() > 0.5:
            self._put_off = self._turn
        return bool(is_late)

    def _begin(self) -> bool:
        """Begin a search from `ANCHOR`, unless idling from there depends on the random stream."""
        driver = self.driver
        driver.search["horizon"] = LONGEST_LINE
        driver.stir(self._turn)
        lived, still, _ = driver.idle(driver.budget.afford(0.07, 100), mapping=True)
        inert = not any(driver.state.features.avatar[0][["vx", "vy"]].item())
        steps = min(lived, driver.budget.afford(1.0, 3 * lived) // 3)
        rest = driver.follow(ANCHOR, SPARE, steps)
        if rest != driver.follow(ANCHOR, SPARE, steps):
            self._doubt()
            return False
        may_idle = (
            self._trusts_stillness and not driver.stakes.waiting_wins and lived > 0 and driver.search["allowed"] & 1
        )
        if may_idle and (still or (steps > 6 and self._comes_to_rest(steps // 3, rest))):
            horizon = self._life - self._turn
            discount = 0.99 if driver.stakes.is_ranked else 0.9995
            driver.aim(certain=True, timeless=True, horizon=horizon, margin=3, discount=discount, small=False)
        else:
            driver.aim(
                certain=True, timeless=False, horizon=600, margin=12 if inert else 24, discount=0.995, small=False
            )
        driver.begin()
        return True

    def _comes_to_rest(self, steps: int, rest: int) -> bool:
        """If so many steps of idling reach the state with the key `rest`, which lasts, commit to them."""
        driver = self.driver
        if driver.follow(ANCHOR, SPARE, steps) != rest or driver.follow(SPARE, SPARE, 1) != rest:
            return False
        driver.follow(SPARE, ANCHOR)
        driver.idle(0, mapping=True)
        driver.drop_line()
        self._route += [driver.resting("waits for the world to come to rest")] * (steps + 1)
        return True

    def _waits(self) -> bool:
        """Tell whether to let the search of a still world go on."""
        driver = self.driver
        if not driver.search["timeless"] or driver.exhausted:
            return False
        self.waited += 1
        self._idle_ahead()
        left = driver.search["horizon"] = min(max(self._life - self._turn, 1), LONGEST_LINE)
        if self.waited >= RESTARTS[0]:  # the last queue finds roundabout lines, so an easy puzzle does without it
            driver.search["queues"] = QUEUES
        if self.waited in REDRAWS and driver.idle(0, mapping=True)[2]:
            driver.read_line()
            driver.begin()
        elif self.waited in RESTARTS and left > 3 * self.waited:
            driver.drop_line()
            driver.begin()
        if self.waited < PATIENCE * (left + self.waited):
            return True
        driver.read_line()
        return left > SPARE_STEPS + 3 * len(driver.line.steps)

    def _meets_chance(self) -> bool:
        """Tell whether the best line so far depends on the random stream: a world may be still only until stirred."""
        driver = self.driver
        driver.read_line()
        actions = driver.line.steps["action"][: driver.budget.afford(0.25, LONGEST_LINE) // 2].copy()
        return driver.follow(ANCHOR, SPARE, actions) != driver.follow(ANCHOR, SPARE, actions)

    def _idle_ahead(self) -> None:
        """Let a copy of the game idle on, far faster than the game itself, to learn when time runs out."""
        if self._idled < self._life:
            driver, calls = self.driver, self.driver.budget.calls
            driver.follow(IDLING if self._idled else PRESENT, IDLING, driver.budget.afford(0.1, 32))
            self._idled = (self._idled or self._turn) + driver.budget.calls - calls
            self._life = self._life if driver.state.features.summary[0]["outcome"] == ONGOING else self._idled

    def _conclude(self, key: int) -> None:
        """End the search and take its best line. One that wins, or that a still world yielded, is final."""
        driver, timeless = self.driver, bool(self.driver.search["timeless"])
        self._wins = bool(driver.search["won"])
        self._is_final = self._wins or timeless
        driver.read_line(detailed=LONGEST_LINE if self._is_final else LONGEST_STRETCH)
        if timeless and driver.exhausted and driver.state.tree.nodes[ROOT]["prospect"] <= 0:
            self._hopeless = key
        driver.searching, self.waited = False, 0

    def _commit(self) -> bool:
        """Put the start of the line on the route, and search on from its end. Return False if it does not repeat."""
        driver, (steps, branches) = self.driver, self.driver.line
        wanted = len(steps) if self._is_final else (len(steps) - driver.search["margin"] // 2) // 2
        length = min(len(steps), max(1, driver.budget.afford(0.1, min(wanted, LONGEST_STRETCH))))
        if not length or (driver.budget.step_calls and not driver.budget.afford(1.0, length)):
            self._route.append(driver.resting("the search found no line"))
            self._is_final = False
            driver.drop_line()
            return True
        if driver.follow(PRESENT, ANCHOR, steps["action"][:length].copy()) != steps[length - 1]["key"]:
            self._doubt()
            return False
        line = "a winning line" if self._wins else "the best line found"
        is_searched = driver.search["size"] > 0  # or the line is an earlier search's, perhaps by another evaluator
        for done, (key, action, _) in enumerate(steps[:length].tolist()):
            note = f"on {line}, at step {done + 1} of {len(steps)}; it repeated under another seed"
            found = branches[done].copy() if is_searched else None
            self._route.append(Step(action, note, key, found, wins=self._wins))
        driver.line = driver.line.after(length)
        self._is_final &= length < len(steps)
        return self._is_final or self._wins or self._begin()
