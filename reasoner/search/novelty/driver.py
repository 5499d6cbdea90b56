"""The explorer's controls: beginning a search, running it within the budget, and reading its best line."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.search.budget import Budget
from reasoner.search.features import follow
from reasoner.search.model import PRESENT, Model
from reasoner.search.novelty.evaluation import FIRST_ACCOUNT
from reasoner.search.novelty.explorer import SearchState, explore
from reasoner.search.novelty.lines import BRANCH, STEP, Line, best_line
from reasoner.search.novelty.probes import RISK, TRIAL, idle, look, weigh_risks
from reasoner.search.novelty.stagnation import Stagnation, bearings
from reasoner.search.novelty.terrain import flood
from reasoner.search.novelty.tree import ANCHOR, BY_STAGE, CAPACITY, DEEPEST, FIRST_KEPT, RECENT
from reasoner.search.spatial import Records

VICTORY = 20.0  # the worth of a win, in contacts
DOUBT = 0.5  # under chance, the cost of a line that is not known to live for any part of the horizon
HASTE = 0.008  # the worth of a step toward the next target on the way to the win, where the world does not wait
SLICE = 0.06  # of a time budget: the longest that the search runs without the budget being looked at
CROWD = 100  # things that may be added to the level before a line that makes them swarm is shunned
LONGEST_LINE = DEEPEST - 2


class Stakes(NamedTuple):
    """What the search must know of the goals besides a state's value."""

    winning: float = 1.0  # the factor on the worth of a win
    living: float = 1.0  # and on the cost of a loss; below 0 a loss is wanted
    wound: float = 0.0  # the cost of losing health
    waiting_wins: bool = False  # so that there is no need to get anywhere
    is_ranked: bool = False  # the user has ranked the goals, so the order in which they are met matters
    has_traps: bool = False  # a step that gains nothing may be one that cannot be taken back, such as a push
    has_charges: bool = False  # the game can be lost by what befalls things other than the avatar
    key_rewards: tuple[float, ...] = ()  # by action, if any has one
    accounts: int = FIRST_ACCOUNT  # how many the evaluator has


class Step(NamedTuple):
    """An action, with the figures that chose it."""

    action: int
    note: str
    key: int | None = None  # of the state that it should lead to
    branches: Records | None = None  # by action: what the search found
    values: NDArray[np.float64] | None = None  # by action, if they are not the branches' prospects
    wins: bool = False  # whether its line does
    waits: bool = False  # it does nothing while a search goes on, and `branches` are that search's so far
    risks: Records | None = None  # by action, if they were sampled
    passed_over: int | None = None  # the action that had a better prospect, and too much risk
    safety: float = 0.0  # the part of its value that is the risk avoided by that


class SearchDriver:
    """What both ways of planning share. The player keeps the evaluator and the stakes up to date."""

    def __init__(self, model: Model, state: SearchState, budget: Budget, rng: np.random.Generator) -> None:
        """Take the controls, and compile or load every kernel."""
        self.model, self.state, self.budget, self._rng = model, state, budget, rng
        self.stakes = Stakes()
        self.stagnation = Stagnation()
        self.search = state.tree.search[0]
        self.search["slice"] = 0 if budget.step_calls else max(SLICE * budget.step_ms * 1000, 200)
        self.searching = False
        self._room = Line(np.zeros(LONGEST_LINE, STEP), np.zeros((LONGEST_LINE, len(state.rollouts.ways)), BRANCH))
        self.line = self._room.after(LONGEST_LINE)
        self.follow(PRESENT, ANCHOR)
        self._first_things = int(state.features.summary[0]["things"])
        look(model, state, PRESENT, False)
        idle(model, state, 0, False)
        explore(model, state, 0)
        weigh_risks(model, state, np.zeros(0), np.zeros(0, RISK), np.zeros(1, TRIAL), 0)
        best_line(state.tree, -1, self.line, 0, np.zeros(0))
        flood(state.terrain._replace(fields=state.terrain.fields[:1].copy()), 0, 0)

    def aim(self, *, certain: bool, timeless: bool, horizon: int, margin: int, discount: float, small: bool) -> None:
        """Set what kind of search the next ones are. A `small` one lasts a step, and its tables stay in cache."""
        search = self.search
        search["certain"], search["timeless"] = certain, timeless
        search["queues"], search["merging"] = BY_STAGE, False
        self.state.evaluator.evaluation["haste"] = 0.0 if timeless else HASTE
        if certain:
            search["retracing"] = 0.0
        search["mask"] = (1 << 17 if small else 2 * CAPACITY) - 1
        search["horizon"], search["discount"] = min(max(horizon, 1), LONGEST_LINE), discount
        search["margin"] = min(margin, search["horizon"] - 1)
        self.state.evaluator.evaluation["wary"] = not certain
        search["doubt"] = DOUBT / search["horizon"] if small else 0.0

    def begin(self) -> None:
        """Empty the tree, for a search from `ANCHOR`. The first rollout will repeat what is left of the line."""
        search, rollout = self.search, self.state.rollouts.rollout[0]
        script = self.line.steps["action"][: search["horizon"] - 1]
        self.state.rollouts.script[: len(script)], rollout["script"] = script, len(script)
        rollout["yields"] *= 0.7
        rollout["costs"] *= 0.7
        added = max(int(self.state.features.summary[0]["things"]) - self._first_things, 0)
        slots = len(self.state.tree.owners) - FIRST_KEPT - RECENT
        search["checkpoints"] = max(1, slots * 25 // (25 + added))  # larger states must not take more memory
        search["size"], search["won"], search["crowd"] = 0, False, self._first_things + CROWD
        search["victory"], search["defeat"] = VICTORY * self.stakes.winning, VICTORY * max(-self.stakes.living, 0)
        search["key_rewards"][: len(self.stakes.key_rewards)] = self.stakes.key_rewards
        search["fears_loss"] = self.stakes.living > 0
        self.searching, search["over"] = True, False

    def explore(self, until: float) -> None:
        """Search on until this share of the step's budget is gone."""
        self.budget.spend(partial(explore, self.model, self.state), until)

    @property
    def exhausted(self) -> bool:
        """Whether the search has nothing left to do."""
        return bool(self.search["over"])

    def read_line(self, first: int = -1, detailed: int = 0) -> None:
        """Take the search's best line, or the best that begins with `first`, with the branches of its first steps."""
        if self.search["size"]:
            length = best_line(self.state.tree, first, self._room, detailed, np.zeros(self.stakes.accounts))
            self.line = Line(self._room.steps[:length], self._room.branches)

    def first_branches(self) -> Records | None:
        """Return what the search has found of each action at its root, and leave the line as it is."""
        if not self.search["size"]:
            return None
        first = Line(np.zeros(1, STEP), np.zeros((1, len(self.state.rollouts.ways)), BRANCH))
        best_line(self.state.tree, -1, first, 1, np.zeros(self.stakes.accounts))
        branches: Records = first.branches[0]
        return branches

    def drop_line(self) -> None:
        """Forget the line."""
        self.line = self.line.after(len(self.line.steps))

    def redraw(self) -> None:
        """Bring the map and its fields up to date with the present, for a new evaluator."""
        self.follow(PRESENT, ANCHOR)
        self.idle(0, mapping=True)

    def stir(self, turn: int) -> None:
        """Before a search from `ANCHOR`, answer any stagnation."""
        self.stagnation.stir(self.model, self.state, turn, may_explore=not self.stakes.waiting_wins)

    def idle(self, steps: int, mapping: bool) -> tuple[int, bool, bool]:
        """Idle from `ANCHOR`; return the steps lived, whether the world stood still, and whether the map changed."""
        before = bearings(self.model, self.state) if mapping else None
        lived, still, redrawn = idle(self.model, self.state, steps, mapping)
        if before and redrawn:
            self.stagnation.remeasure(before, bearings(self.model, self.state))
        self.budget.calls += min(lived + 1, steps)
        return lived, still, redrawn

    def follow(self, source: int, target: int, actions: NDArray[np.int32] | int = 0) -> int:
        """Play some actions, or so many steps of idling, under a new random stream; return the key of their end."""
        actions = np.zeros(actions, np.int32) if isinstance(actions, int) else actions
        seed = int(self._rng.integers(2**62))
        self.budget.calls += follow(self.model, self.state.features, source, target, actions, seed)
        return int(self.state.features.summary[0]["key"])

    def resting(self, note: str, key: int | None = None) -> Step:
        """Return the step that does nothing or, if that is forbidden, the first that is not."""
        allowed = int(self.search["allowed"])
        return Step((allowed & -allowed).bit_length() - 1, note, key=key if allowed & 1 else None)
