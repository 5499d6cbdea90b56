"""The lattice player of arcade games: one avatar, and a search whose evaluator is compiled from the objective."""

import mmap
from typing import Any

import numpy as np

from reasoner.arcade.landmarks import NO_LANDMARKS, Landmarks, find_landmarks, obstacles_of
from reasoner.arcade.operators import Amounts, Operators
from reasoner.arcade.player import ArcadePlayer
from reasoner.arcade.tables import Orders, Tables
from reasoner.arcade.traces import Tracer, without_goals
from reasoner.arcade.vocabulary import PRESS, TIME, TOUCHES, SpriteTypes
from reasoner.arcade.wishes import Asked, WishKeeper
from reasoner.arcade.worth import Worth
from reasoner.domain import Influence, Term
from reasoner.game import Knowledge
from reasoner.goals.acts import shunned_acts
from reasoner.goals.objective import Objective
from reasoner.goals.state import StateView
from reasoner.learning.collisions.evidence import new_evidence
from reasoner.learning.collisions.growth import GrowingLattice, blank
from reasoner.learning.collisions.induction import Induction
from reasoner.search.budget import Budget
from reasoner.search.features import follow, mark_things, new_features
from reasoner.search.model import ONGOING, PRESENT
from reasoner.search.novelty.deterministic import DeterministicPlanner
from reasoner.search.novelty.driver import SearchDriver, Step
from reasoner.search.novelty.explorer import SearchState
from reasoner.search.novelty.probes import look
from reasoner.search.novelty.rollouts import new_rollouts
from reasoner.search.novelty.stochastic import StochasticPlanner
from reasoner.search.novelty.terrain import SOLID, new_terrain
from reasoner.search.novelty.tree import ANCHOR, DEEPEST, FIRST_KEPT, RECENT, SPARE, new_tree
from reasoner.trace import Decision
from reasoner.worths import GoalWorths

STATE_MEMORY = 128 << 20  # bytes for the states that the search keeps
MOST_SLOTS = 16_384
START_STEPS = 20  # steps' budgets to try things out with before the first step. The competition gives 25
START_MS = 800  # and no more than this: it gives a second
FIRST_TURN = 16  # steps of searching in vain after which it first narrows its aims
STUDY = 200  # steps that a calm game may be given to find a first win


class LatticePlayer(ArcadePlayer):
    """With the rules hidden it grows its lattice from this level, before and as it plays, and `knowledge` follows."""

    def prepare(self, seed: int) -> None:
        assert self.knowledge
        arena, domain, hidden = self.arena, self.match.domain, self.settings.get("rules") == "hidden"
        categories = dict(zip(arena.kinds, arena.categories, strict=True))
        self.amounts = Amounts(
            SpriteTypes(categories, self.knowledge.model.memory.get("families", {}), arena.resources)
        )
        self.slots = FIRST_KEPT + RECENT + min(max(STATE_MEMORY // max(arena.state_bytes, 4096), 8), MOST_SLOTS)
        model, features = self.game.forward_model(self.slots), new_features(arena)
        follow(model, features, PRESENT, ANCHOR, np.zeros(0, np.int32), 0)
        self._start = self._present = features.amounts.tolist()
        self._view, self._uses_lattice = StateView(self.match), self.settings["lattice"]
        stored = self.knowledge if self._uses_lattice else blank(domain)
        self._growing = GrowingLattice(domain, stored, self.amounts.types) if hidden and self._uses_lattice else None
        self._told = Objective(
            domain, stored, self.match
        )  # its prohibitions and wishes hold before their goals are found
        self._always_shunned = shunned_acts(self._told, stored, _is_act)
        self._keeper = self._told.wishes and WishKeeper(self._told.wishes, self._keys(), arena.last_step)
        self._has_grown = self._has_advanced = self._wins = self._is_narrow = False
        self._starting_calls = self._study_until = 0
        self._adopt(self._growing.knowledge() if self._growing else stored)
        tree, evidence = new_tree(self.slots, seed), new_evidence(arena, len(self._start), bool(self._growing))
        if self.budget.step_calls is None:  # the first write to a huge page can take milliseconds
            for table in (tree.nodes, tree.queues):
                table.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE] = 0
        evaluator, rollouts = self._tracer.tables.evaluator, new_rollouts(arena, DEEPEST)
        state = SearchState(features, new_terrain(arena), evaluator, evidence, tree, rollouts)
        self.driver = SearchDriver(model, state, self.budget, self.rng)
        self.driver.search["guided"] = self.settings["fields"]
        self._deterministic = DeterministicPlanner(self.driver, arena.last_step, hidden)
        self._stochastic = StochasticPlanner(self.driver)
        self._hand_over()
        self._things(model)
        self._look()
        if hidden:
            self._try_things_out()

    def decide(self) -> tuple[int, Decision]:
        self.catch_up()
        turn, key = self.match.turn, int(self.driver.state.features.summary[0]["key"])
        step = self._study(turn) or self._deterministic.step(turn, key) or self._stochastic.step(turn)
        self._wins = step.wins
        if not self.explains:
            return step.action, Decision(turn, self.actor, self.phrases[step.action], ())
        decision = self._tracer.decision(step, turn, self._shown)
        return step.action, decision if self._uses_lattice else without_goals(decision)

    def catch_up(self) -> None:
        """Read the present state, and bring the driver's model and evaluator up to date with it."""
        model, turn = self.game.forward_model(self.slots), self.match.turn
        if model is not self.driver.model:  # the engine has moved its slots, and what the search kept in them is gone
            self._deterministic.rethink()
            self.driver.model = model
        self._look()
        if self._review(turn):
            self._hand_over()
            self._look()
            self._has_advanced = False
        self.driver.stagnation.notice(self.driver.state, turn)

    def worths(self) -> GoalWorths | None:
        return self._tracer.worths() if self._uses_lattice else None

    def induce(self) -> list[Influence]:
        """Return the influences that this episode's simulations support."""
        keys = zip(self._keys()[1:], self.arena.directions[1:], strict=True)
        trigger = next((key for key, direction in keys if direction == (0, 0)), self._keys()[0])
        return Induction(self.driver.state.evidence, self.driver.state.terrain, self.amounts, trigger).influences()

    def stats(self) -> dict[str, Any]:
        return super().stats() | {
            "solved": int(self._wins and self.match.outcome == "win"),
            "induced": len(self._growing.influences) if self._growing else 0,
            "starting_calls": self._starting_calls,
        }

    def _keys(self) -> list[Term]:
        return [self.match.domain.actions[press.type].term for press in self.presses]

    def _look(self) -> None:
        look(self.driver.model, self.driver.state, PRESENT, False)
        self._present = self.driver.state.features.amounts.tolist()
        self._view.forget()
        self._has_advanced |= self._tracer.look()

    def _shown(self, term: Term) -> float | None:
        """Read a term from the present state's amounts."""
        amounts = self.amounts.of(term)
        return sum(self._present[at] for at in amounts) if amounts else self.match.turn if term == TIME else None

    def _level(self, term: Term) -> float | None:
        """Read any term, by a sample where need be, which is slow."""
        return self._view.value(term) if (shown := self._shown(term)) is None else shown

    def _review(self, turn: int) -> bool:
        """Keep up with the objective at once, and with the evidence and the level by one piece of work a step.

        Return whether there is a new evaluator.
        """
        if (orders := self._asked()).differ(self._orders):
            self._deterministic.abandon()
            self._stochastic.abandon()
            self._weigh(orders)
            return True
        if not self._deterministic.can_rethink:
            return False
        waited = turn if self._study_until else self._deterministic.waited
        if self._reconsider(waited) or self._has_grown:
            if self._growing:
                self._adopt(self._growing.knowledge(self._is_narrow))
            else:
                self._weigh(self._orders, self._landmarks)
            return True
        if self._growing and self._growing.is_due(self.driver.state.evidence, turn):
            self._has_grown = self._absorb(self._growing, turn)
            return False
        if self._has_advanced and min(self._worth.weights.values(), default=1) < 1:  # see `Tables._stakes`
            self._tabulate(self._landmarks)
            return True
        return self._ground()

    def _reconsider(self, waited: int) -> bool:
        """Choose the aims for a search that has found no win in so many steps; return whether they are others.

        Points, or a wrong guess, can take up a whole search. So each time that the wait doubles, a narrow search for
        the win alone takes turns with one for everything.
        """
        was_narrow, is_due = self._is_narrow, (waited // FIRST_TURN).bit_length() % 2 == 1
        self._is_narrow = is_due and (
            was_narrow or self._tracer.tables.has_mere_points or bool(self._growing and self._growing.has_sidelines)
        )
        return self._is_narrow != was_narrow

    def _absorb(self, growing: GrowingLattice, turn: int) -> bool:
        growing.refute(self._shown)
        return growing.absorb(self.induce, self.driver.state.evidence, turn)

    def _asked(self) -> Orders:
        turn, objective = self.match.turn, self._objective
        barred = self._shunned | objective.barred(turn, self._level)
        wished = self._keeper.asked(self._operators, self._level, turn) if self._keeper else Asked()
        return Orders(
            objective.weights(turn, self._level), {act: barred[act] for act in filter(_is_act, barred)}, wished
        )

    def _adopt(self, knowledge: Knowledge) -> None:
        """Play by another lattice."""
        self.knowledge, self._has_grown = knowledge, False
        self._objective = Objective(self.match.domain, knowledge)
        self._objective.wishes = self._told.wishes
        self._shunned = self._always_shunned | shunned_acts(self._objective, knowledge, _is_act)
        self._operators = Operators(self._objective, self.amounts)
        self._obstacles = obstacles_of(self._objective, self._operators)
        self._weigh(self._asked())

    def _weigh(self, orders: Orders, landmarks: Landmarks = NO_LANDMARKS) -> None:
        self._orders = orders
        self._worth = Worth(self._objective, orders.weights, self._operators, self._start, self._is_narrow)
        self._grounded_in: object = None
        self._tabulate(landmarks)

    def _ground(self) -> bool:
        """Find the landmarks again if the obstacles, the walls or what the avatar holds have changed."""
        state = self.driver.state
        if not any(self._present[kind] for kind in self._obstacles):
            return False
        walls = np.count_nonzero((state.terrain.cells["ground"] == SOLID) & ~state.terrain.cells["closed"])
        situation = int(state.features.summary[0]["stock"]), [self._present[kind] for kind in self._obstacles], walls
        if situation == self._grounded_in:
            return False
        self._grounded_in, avatar = situation, int(state.features.summary[0]["cell"])
        things, level = self._things(self.driver.model), self._present.__getitem__
        landmarks = find_landmarks(self._operators, self._obstacles, things, level, state.terrain, avatar)
        if is_new := landmarks != self._landmarks:
            self._tabulate(landmarks)
        return is_new

    def _things(self, model: Any) -> Any:
        things = np.zeros_like(self.driver.state.terrain.stands)
        mark_things(model, self.driver.state.features, things)
        return things

    def _tabulate(self, landmarks: Landmarks) -> None:
        self._landmarks, cells = landmarks, self.arena.width * self.arena.height
        tables = Tables(self._worth, landmarks, self._orders, self._present.__getitem__, cells)
        reasons = [self._orders.barred.get(key, "") for key in self._keys()]
        self._tracer = Tracer(tables, self.arena, self.actor, self.phrases, reasons)

    def _hand_over(self) -> None:
        """Give the search the latest evaluator, and the parts of the objective that are not in it."""
        driver, tables = self.driver, self._tracer.tables
        self._deterministic.rethink()
        driver.state, driver.stakes = driver.state._replace(evaluator=tables.evaluator), tables.for_search
        driver.stagnation.forget()
        in_milestones = driver.state.terrain.passage[["pushed", "steady"]]
        before = in_milestones.tolist()
        tables.mark(driver.state.terrain)
        if in_milestones.tolist() != before:  # those of a win that it has found would no longer be recognised
            self._stochastic.abandon()
        allowed = sum(1 << number for number, key in enumerate(self._keys()) if key not in self._orders.barred)
        driver.search["allowed"] = allowed or 1  # a step has to be made
        driver.redraw()

    def _try_things_out(self) -> None:
        """Search from the start within the time that the competition gives for that, and induce as it goes."""
        driver, rounds = self.driver, 5
        calls, ms = self.budget.step_calls, min(START_STEPS * self.budget.step_ms, START_MS)
        driver.budget = Budget(ms / (rounds + 1), calls and calls * START_STEPS // (rounds + 1))
        driver.budget.begin()
        steps = driver.budget.afford(1.0, min(3 * STUDY, self.arena.last_step // 2))
        self._study_until = steps // 3 if self._is_calm(steps) else 0
        for _ in range(rounds):
            driver.budget.begin()
            driver.aim(certain=True, timeless=False, horizon=600, margin=12, discount=0.995, small=False)
            driver.follow(PRESENT, ANCHOR)
            driver.idle(driver.budget.afford(0.05, 100), mapping=True)
            driver.begin()
            driver.explore(until=0.9)
            driver.read_line()
            if self._growing and self._absorb(self._growing, 0):
                self._adopt(self._growing.knowledge())
                self._hand_over()
        self._starting_calls = driver.budget.calls
        driver.budget, driver.searching = self.budget, False

    def _is_calm(self, steps: int) -> bool:
        """Tell whether things move while the avatar idles, yet nothing is gained, lost, made or destroyed."""
        first, features = self.driver.follow(PRESENT, SPARE), self.driver.state.features
        moves = self.driver.follow(PRESENT, SPARE, steps) != first
        return moves and features.summary[0]["outcome"] == ONGOING and features.amounts.tolist() == self._start

    def _study(self, turn: int) -> Step | None:
        """Touch nothing while it is still worth looking for a first win, since points may spoil the way to it."""
        if turn < self._study_until and not self.driver.search["won"]:
            return self._stochastic.study(turn)
        if self._study_until:
            self._study_until = 0
            self._stochastic.conclude(turn)
            self._deterministic.rethink()
            self.driver.stagnation.restart(turn)
        return None


def _is_act(term: Term) -> bool:
    return term.predicate in (TOUCHES, PRESS)
