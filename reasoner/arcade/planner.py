"""Choosing each step's action with the explorer, in one of two ways.

While a game shows no chance, the planner *deliberates*: it commits to the start of its best line, and searches on from
where that will end; if the world stands still, it waits until the search has solved the level. Under chance it
*reacts*: it searches afresh at every step, from its last line, and samples the risk of what it is about to do.
"""

from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade.explorer import Mind, explore
from reasoner.arcade.probes import RISK, idle, look, weigh_risks
from reasoner.arcade.restlessness import Restlessness
from reasoner.arcade.senses import follow
from reasoner.arcade.tree import ANCHOR, CAPACITY, DEEPEST, DOOMED, IDLING, ROOT, SPARE, STEP, best_line
from reasoner.search.budget import Budget
from reasoner.search.model import ONGOING, PRESENT, Model
from reasoner.search.spatial import NO_KIND, Arena

VICTORY = 20.0  # the worth of a win, in contacts
AVERSION = 25.0  # the cost of a certain loss
PATIENCE = 0.45  # the share of the time left that solving a still world may take
LONGEST_STRETCH = 30  # steps committed to at once
SECOND_CHANCE = 25  # steps until a game that showed chance is tested again; this doubles each time


class Step(NamedTuple):
    """An action, with the figures that chose it."""

    action: int
    pursuit: int  # the operator that pulled hardest where it was chosen
    prospects: list[float]  # by action: -inf if fatal, NaN if untried
    note: str
    key: int | None = None  # of the state that it should lead to
    wins: bool = False
    risks: NDArray[np.record] | None = None  # by action, if they were sampled


class Planner:
    """Runs the explorer within a budget. The player keeps `mind`, `fear` and `ambition` in step with the lattice."""

    def __init__(self, mind: Mind, arena: Arena, budget: Budget, rng: np.random.Generator) -> None:
        self.mind, self.arena, self.budget, self.rng = mind, arena, budget, rng
        self.ambition = self.fear = 1.0  # the weights of winning and of not losing
        self.restlessness = Restlessness()
        self.solved = 0  # winning lines found in a world without chance
        self._search = mind.tree.search[0]
        self._steps = np.zeros(DEEPEST - 1, STEP)
        self._values = np.zeros((DEEPEST - 1, len(arena.actions)), np.float32)
        self._route: deque[Step] = deque()  # committed to, and checked under another random stream
        self._line = np.zeros(0, STEP)  # what is left of the best line after that
        self._line_values = self._values
        self._pursuits = np.zeros(0, np.int16)
        self._line_wins = self._line_is_final = self._searching = False
        self._expected: int | None = None
        self._hopeless: int | None = None  # the key of a state whose search was exhausted in vain
        self._chance_until, self._doubts = 0, 0
        self._waited = self._idled = self._turn = 0
        self._life = arena.last_step  # the step at which idling ends the game

    def prepare(self, model: Model) -> None:
        """Compile or load every kernel."""
        self._model = model
        self._follow(PRESENT, ANCHOR, 0)
        look(model, self.mind, PRESENT, False)
        idle(model, self.mind, 0, False)
        explore(model, self.mind, 0)
        weigh_risks(model, self.mind, np.zeros(0), np.zeros(0, RISK), 0.0, 0, 0)
        best_line(self.mind.tree.nodes, -1, self._steps[:0], self._values)

    @property
    def can_rethink(self) -> bool:
        """Whether the search is due to begin again, or is young enough that doing so loses little."""
        return not self._route and not self._line_is_final and self._waited & (self._waited - 1) == 0

    def rethink(self, mind: Mind) -> None:
        """Take a new agenda, and with it begin the search again."""
        if self._searching:
            self._read_line()
        self.mind, self._searching, self._hopeless = mind, False, None
        self.restlessness.forget()

    def step(self, model: Model, turn: int) -> Step:
        """Return this step's action. The model's present must have been looked at."""
        if model is not self._model:
            self._model, self._searching = model, False
        self._turn, key = turn, int(self.mind.senses.sight[0]["key"])
        if self._expected not in (None, key):
            self._doubt()
        step = (turn >= self._chance_until and self._deliberate(key)) or self._react()
        self._expected = step.key
        return step

    def _doubt(self) -> None:
        """Give up the belief that the game has no chance in it, for a while."""
        self._chance_until = self._turn + (SECOND_CHANCE << min(self._doubts, 5))
        self._doubts += 1
        self._route.clear()
        self._searching = self._line_wins = self._line_is_final = False
        self._waited = 0

    def _deliberate(self, key: int) -> Step | None:
        """Return the next step of a committed route, or one of waiting; None if the game turns out to have chance."""
        if not self._route and not self._line_is_final:
            if key == self._hopeless:
                return Step(0, -1, [], "no line that the search could find gains anything", key)
            if not self._searching and not (self._follow(PRESENT, ANCHOR, 0) is not None and self._begin_certain()):
                return None
            self._explore(until=0.7)
            if self._waits():
                self._explore(until=1.0)
                size = self._search["size"]
                return Step(0, -1, [], f"the world stands still while the search goes on: {size:,} states", key)
            self._conclude(key)
        if not self._route and not self._commit():
            return None
        if self._searching:
            self._explore(until=1.0)
        return self._route.popleft()

    def _waits(self) -> bool:
        """Tell whether to let the search of a still world go on. At times, begin it again with a better map."""
        if not self._search["timeless"] or self._is_over():
            return False
        self._waited += 1
        if self._idled < self._life:
            calls = self.budget.calls
            self._follow(IDLING if self._idled else PRESENT, IDLING, self.budget.afford(0.1, 32))
            self._idled = (self._idled or self._turn) + self.budget.calls - calls
            self._life = self._idled if self.mind.senses.sight[0]["outcome"] != ONGOING else self._life
        left = self._search["horizon"] = min(max(self._life - self._turn, 1), DEEPEST - 2)
        if self._waited in (1, 2, 4, 8, 32) and idle(self._model, self.mind, 0, True)[2]:
            self._read_line()
            self._begin()
        return self._waited < PATIENCE * (left + self._waited)

    def _is_over(self) -> bool:
        search = self._search
        return bool(search["won"] or search["size"] >= CAPACITY or (search["size"] > 0 and self._exhausted))

    def _conclude(self, key: int) -> None:
        """End the search and take its best line. One that wins, or that a still world yielded, is played to its end."""
        self._read_line()
        self._line_wins = bool(self._search["won"])
        self._line_is_final = self._line_wins or bool(self._search["timeless"])
        self.solved += self._line_wins
        if self._search["timeless"] and self._exhausted and self.mind.tree.nodes[ROOT]["prospect"] <= 0:
            self._hopeless = key
        self._searching, self._waited = False, 0

    def _commit(self) -> bool:
        """Put the start of the line on the route, and search on from its end. Return False if it does not repeat."""
        wanted = len(self._line) if self._line_is_final else (len(self._line) - self._search["margin"] // 2) // 2
        length = min(len(self._line), max(1, self.budget.afford(0.1, min(wanted, LONGEST_STRETCH))))
        if not length or not self.budget.afford(1.0, length):
            self._route.append(Step(self._any_allowed(), -1, [], "the search found no line"))
            self._line, self._line_is_final = self._line[:0], False
            return True
        if self._follow(PRESENT, ANCHOR, self._line["action"][:length].copy()) != self._line[length - 1]["key"]:
            self._doubt()
            return False
        what = "wins" if self._line_wins else "the search found best"
        rows = zip(
            self._line[:length].tolist(), self._pursuits.tolist(), self._line_values[:length].tolist(), strict=False
        )
        for done, ((key, _, action), pursuit, prospects) in enumerate(rows):
            note = f"on a line that {what}, with {len(self._line) - done} steps to go; it repeated under another seed"
            self._route.append(Step(action, pursuit, prospects, note, key, self._line_wins))
        self._skip(length)
        self._line_is_final &= len(self._line) > 0
        return self._line_is_final or self._line_wins or self._begin_certain()

    def _begin_certain(self) -> bool:
        """Begin a search from `ANCHOR`, unless idling from there depends on the random stream."""
        search, steps = self._search, self.budget.afford(0.08, 100)
        search["horizon"] = DEEPEST - 2
        self.restlessness.stir(self._model, self.mind, self._turn)
        lived, still = self._idle(steps, mapping=True)
        if lived and self._follow(ANCHOR, SPARE, lived := self.budget.afford(1.0, lived)) != self._follow(
            ANCHOR, SPARE, lived
        ):
            self._doubt()
            return False
        inert = not any(self.mind.senses.avatar[0][["vx", "vy"]].item())
        search["certain"], search["timeless"], search["mask"] = True, still and lived > 0, 2 * CAPACITY - 1
        search["horizon"] = min(self._life - self._turn, DEEPEST - 2) if still else 600
        search["margin"], search["discount"] = (3, 0.9995) if still else (12 if inert else 24, 0.995)
        self.mind.agenda.verdict["wary"] = False
        self._begin()
        return True

    def _react(self) -> Step:
        """Search under one random stream, then choose by prospect and by the risk sampled under others."""
        search, bored = self._search, self.restlessness.boredom(self._turn)
        search["certain"], search["timeless"], search["mask"], search["margin"] = False, False, (1 << 17) - 1, 6
        search["horizon"], search["discount"] = (40, 0.96) if bored < 50 else (100, 0.985)
        self.mind.agenda.verdict["wary"] = True
        self._follow(PRESENT, ANCHOR, 0)
        self.restlessness.stir(self._model, self.mind, self._turn)
        self._idle(self.budget.afford(0.06, 30), mapping=self._turn % 8 == 0 or self._turn < 8)
        self._begin()
        self._explore(until=0.8)
        self._searching = False
        self._read_line()
        prospects, risks = self._first_prospects(), np.zeros(len(self.arena.actions), RISK)
        risks["threat"] = NO_KIND
        aversion = AVERSION * self.fear * (1.0 if self.restlessness.content else max(0.1, 1 - bored / 300))
        enough = max(1, self.budget.afford(0.015, 48))
        self.budget.spend(partial(weigh_risks, self._model, self.mind, prospects, risks, aversion, enough), unit=16)
        unknown = 0.1 * risks["deaths"].any()
        values = prospects - (aversion * (risks["deaths"] + unknown) + risks["harm"]) / (risks["samples"] + 0.5)
        action = int(values.argmax())
        pursuit = int(self.mind.tree.nodes[ROOT]["pursuit"]) if search["size"] else -1
        self._read_line(action)
        self._skip(1)
        safer = "; a better prospect was passed over for its risk" if prospects[action] < prospects.max() else ""
        note = f"the game has chance: searched {search['size']:,} states under one seed{safer}"
        return Step(action, pursuit, values.tolist(), note, risks=risks)

    def _first_prospects(self) -> NDArray[np.float64]:
        """Return the prospect of each action. One with no surviving line under this seed counts as a large risk."""
        found = self._values[0].tolist() if self._search["size"] else [0.0] * len(self.arena.actions)
        floor = min((prospect for prospect in found if prospect > DOOMED / 2), default=0.0) - AVERSION / 4
        lived = [prospect - DOOMED if prospect > 2 * DOOMED else 0.0 for prospect in found]
        values = [steps + DOOMED if steps > -DOOMED / 2 else floor + 0.3 * steps for steps in lived]
        return np.array([value if self._search["allowed"] >> key & 1 else -np.inf for key, value in enumerate(values)])

    def _begin(self) -> None:
        """Empty the tree. The first dive will repeat what is left of the line."""
        dive, script = self.mind.dives.dive[0], self._line["action"][: max(self._search["horizon"] - 1, 0)]
        self.mind.dives.script[: len(script)], dive["script"] = script, len(script)
        dive["yields"] *= 0.7
        dive["costs"] *= 0.7
        self._search["size"], self._search["won"] = 0, False
        self._search["victory"], self._search["fears_loss"] = VICTORY * self.ambition, self.fear > 0
        self._searching, self._exhausted = True, False

    def _explore(self, until: float) -> None:
        def work(calls: int) -> int:
            made = explore(self._model, self.mind, calls)
            self._exhausted = made < calls
            return made

        self.budget.spend(work, until)

    def _read_line(self, first: int = -1) -> None:
        nodes = self.mind.tree.nodes
        length = best_line(nodes, first, self._steps, self._values) if self._search["size"] else 0
        self._line, self._line_values = self._steps[:length], self._values
        self._pursuits = nodes["pursuit"][nodes["parent"][self._line["node"]]]

    def _skip(self, steps: int) -> None:
        self._line, self._line_values, self._pursuits = (
            self._line[steps:],
            self._line_values[steps:],
            self._pursuits[steps:],
        )

    def _idle(self, steps: int, mapping: bool) -> tuple[int, bool]:
        lived, still, _ = idle(self._model, self.mind, steps, mapping)
        self.budget.calls += min(lived + 1, steps)
        return lived, still

    def _follow(self, source: int, target: int, actions: NDArray[np.int32] | int) -> int:
        """Play some actions, or so many steps of idling, under a new random stream; return the key of their end."""
        actions = np.zeros(actions, np.int32) if isinstance(actions, int) else actions
        seed = int(self.rng.integers(2**62))
        self.budget.calls += follow(self._model, self.mind.senses, source, target, actions, seed)
        return int(self.mind.senses.sight[0]["key"])

    def _any_allowed(self) -> int:
        allowed = int(self._search["allowed"])
        return (allowed & -allowed).bit_length() - 1
