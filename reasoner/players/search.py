"""The lattice player: the goal lattice ranks targets and threats, and the explorer searches by that ranking."""

import math
import mmap
from collections.abc import Sequence
from typing import Any

import numpy as np

from reasoner.arcade.charter import Charter, charter_of
from reasoner.arcade.player import ArcadePlayer
from reasoner.arcade.regression import Levels
from reasoner.arcade.tables import Ranking, Tables
from reasoner.arcade.vocabulary import LOST, ME, TOUCHES, WON, SpriteTypes
from reasoner.domain import Influence, Term
from reasoner.learning.collisions.evidence import new_evidence
from reasoner.learning.collisions.induction import Induction
from reasoner.search.budget import Budget
from reasoner.search.features import NOWHERE, follow, new_features
from reasoner.search.model import ONGOING, PRESENT
from reasoner.search.novelty.deterministic import DeterministicPlanner
from reasoner.search.novelty.driver import SearchDriver, Step
from reasoner.search.novelty.explorer import SearchState
from reasoner.search.novelty.probes import look
from reasoner.search.novelty.rollouts import new_rollouts
from reasoner.search.novelty.stochastic import StochasticPlanner
from reasoner.search.novelty.terrain import new_terrain
from reasoner.search.novelty.tree import ANCHOR, DEEPEST, DOOMED, FIRST_KEPT, RECENT, new_tree
from reasoner.search.spatial import NO_KIND
from reasoner.trace import Alternative, Decision

STATE_MEMORY = 128 << 20  # bytes for the states that the search keeps
MOST_SLOTS = 16_384
PRACTISED = "practised"  # in a model's memory: with the rules hidden, the user has asked for play to build on it
START_STEPS = 20  # steps' budgets to try things out with before the first step. The competition gives 25
STUDY = 200  # steps that a calm game may be given to find a first win
START_MS = 800  # and no more than this: it gives a second


class LatticePlayer(ArcadePlayer):
    """With the rules hidden it induces them from this level, before and as it plays, and stores nothing."""

    def prepare(self, seed: int) -> None:
        assert self.knowledge
        arena, self.lattice = self.arena, self.knowledge.lattice
        self.uses_lattice = self.settings["lattice"]
        hidden = self.settings.get("rules") == "hidden"
        self.slots = FIRST_KEPT + RECENT + min(max(STATE_MEMORY // max(arena.state_bytes, 4096), 8), MOST_SLOTS)
        families = self.knowledge.model.memory.get("families", {})
        categories = dict(zip(arena.kinds, arena.categories, strict=True))
        self.levels = Levels(SpriteTypes(categories, families, arena.resources), arena.kinds)
        model, features = self.game.forward_model(self.slots), new_features(arena)
        follow(model, features, PRESENT, ANCHOR, np.zeros(0, np.int32), 0)
        self.start = features.amounts.copy()
        self.inducing = hidden and self.uses_lattice
        self.recalls = not hidden or bool(self.knowledge.model.memory.get(PRACTISED))
        recalled = self.knowledge.model.influences if self.recalls else ()
        self.stored = {_claim(way) for way in recalled if way.effect in self.lattice.by_term}
        self.induced: Sequence[Influence] = ()
        self._induced_at, self._stale, self._findings = 0, False, (0, 0)
        self.starting_calls = self._study_until = 0
        self._chains: dict[tuple[Term, Term], tuple[str, ...]] = {}
        self.tables = self._tabulate()
        evidence = new_evidence(arena, len(self.start), self.inducing)
        tree, rollouts = new_tree(self.slots, seed), new_rollouts(arena, DEEPEST)
        if self.budget.step_calls is None:  # the first write to a huge page can take milliseconds
            for table in (tree.nodes, tree.queues):
                table.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE] = 0
        state = SearchState(features, new_terrain(arena), self.tables.evaluator, evidence, tree, rollouts)
        self.driver = SearchDriver(model, state, self.budget, self.rng)
        self.deterministic, self.stochastic = (
            DeterministicPlanner(self.driver, arena.last_step, hidden),
            StochasticPlanner(self.driver),
        )
        self.driver.search["guided"] = self.settings["fields"]
        self._configure_search()
        if hidden:
            self._try_things_out()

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
            if self.inducing:
                self._take_stock(0)
                self._revise()
        self.starting_calls = driver.budget.calls
        driver.budget, driver.searching = self.budget, False

    def _is_calm(self, steps: int) -> bool:
        """Tell whether things move while the avatar idles, yet nothing is gained, lost, made or destroyed."""
        first, features = self.driver.follow(PRESENT, ANCHOR), self.driver.state.features
        moves = self.driver.follow(PRESENT, ANCHOR, steps) != first
        return moves and features.summary[0]["outcome"] == ONGOING and np.array_equal(features.amounts, self.start)

    def decide(self) -> tuple[int, Decision]:
        model, turn = self.game.forward_model(self.slots), self.match.turn
        if model is not self.driver.model:  # the engine has moved its slots, and what the search kept in them is gone
            self.deterministic.rethink()
            self.driver.model = model
        if self.deterministic.can_rethink:
            self._review(turn)
        look(model, self.driver.state, PRESENT, False)
        evaluation, key = (
            self.driver.state.evaluator.evaluation[0].copy(),
            int(self.driver.state.features.summary[0]["key"]),
        )
        self.driver.stagnation.notice(self.driver.state, turn)
        step = self._study(turn) or self.deterministic.step(turn, key) or self.stochastic.step(turn)
        return step.action, self._trace(step, evaluation)

    def _study(self, turn: int) -> Step | None:
        """Touch nothing while it is still worth looking for a first win, since points may spoil the way to it."""
        if turn < self._study_until and not self.driver.search["won"]:
            return self.stochastic.study(turn)
        if self._study_until:
            self._study_until = 0
            self.deterministic.rethink()
            self.driver.stagnation.restart(turn)
        return None

    def induce(self) -> list[Influence]:
        """Return the influences that this episode's simulations support."""
        state = self.driver.state
        keys = zip(self.presses[1:], self.arena.directions[1:], strict=True)
        trigger = next((press for press, direction in keys if direction == (0, 0)), self.presses[0])
        key = self.match.domain.actions[trigger.type].term.argument
        return Induction(state.evidence, state.terrain, self.levels, key).influences()

    def stats(self) -> dict[str, Any]:
        own = {"solved": self.deterministic.solved, "induced": len(self.induced), "starting_calls": self.starting_calls}
        return super().stats() | own

    def _review(self, turn: int) -> None:
        """Bring the evaluator up to date with the policies in force and the evidence, one piece of work a step."""
        if self._stale or (self.uses_lattice and self.lattice.policies and self._has_new_weights(turn)):
            self._revise()
        elif self.inducing and turn > self._induced_at + 2 and self._has_new_evidence(turn):
            self._take_stock(turn)

    def _has_new_evidence(self, turn: int) -> bool:
        return self._count_findings() != self._findings or turn > 1.5 * self._induced_at + 20

    def _count_findings(self) -> tuple[int, int]:
        evidence = self.driver.state.evidence
        return int(evidence.pairs["worked"].clip(0, 2).sum()), int(np.count_nonzero(evidence.totals))

    def _take_stock(self, turn: int) -> None:
        """Induce, and mark the evaluator as stale if that finds anything new."""
        fresh = [influence for influence in self.induce() if _claim(influence) not in self.stored]
        self._stale = not {*map(_claim, fresh)} <= {*map(_claim, self.induced)}
        self._findings, self._induced_at = self._count_findings(), turn
        self.induced = fresh if self._stale else self.induced

    def _revise(self) -> None:
        """Replace the evaluator."""
        self.tables, self._stale = self._tabulate(), False
        self.deterministic.rethink()
        self.driver.state = self.driver.state._replace(evaluator=self.tables.evaluator)
        self.driver.stagnation.forget()
        self._configure_search()

    def _has_new_weights(self, turn: int) -> bool:
        now, then = self.lattice.weights(turn), self.charter.weights
        return any(abs(now.get(term, 1) - then.get(term, 1)) > 0.1 * then.get(term, 1) for term in now | then)

    def _tabulate(self) -> Tables:
        turn = self.match.turn
        self.charter = charter_of(self.lattice, turn, self.induced, self.recalls) if self.uses_lattice else Charter()
        ranking = Ranking(self.charter, self.levels, self.start)
        return Tables(ranking, len(self.arena.kinds), self.arena.width * self.arena.height)

    def _configure_search(self) -> None:
        """Hand the driver the parts of the charter that are not in the evaluator."""
        driver, passage = self.driver, self.driver.state.terrain.passage
        driver.win_weight, driver.loss_weight = self.charter.weight(WON), self.charter.weight(LOST)
        driver.stagnation.content = self.tables.wins_by_waiting
        passage["removable"][self.tables.removable] = True
        for term in self.charter.forbidden:
            if (term.entity, term.predicate) == (ME, TOUCHES):
                passage["forbidden"][self.levels.named(term.argument)] = True
        keys = [self.match.domain.actions[press.type].term for press in self.presses]
        allowed = sum(1 << number for number, key in enumerate(keys) if key not in self.charter.forbidden)
        driver.state.tree.search["allowed"] = allowed or 1

    def _trace(self, step: Step, evaluation: np.record) -> Decision:
        """Return a step's trace: the goal of the target that pulled hardest, or of the threat that overruled it."""
        pursuit = step.pursuit if step.prospects else int(evaluation["pursuit"])
        goals, notes = self._goals(pursuit, step.wins), [step.note]
        if pursuit >= 0 and self.tables.causes[pursuit] not in self.lattice.by_term:
            notes.append(f"heads for {self.tables.causes[pursuit]}, whose use was induced in this episode")
        if pursuit < 0 and evaluation["waypoint"] != NOWHERE:
            notes.append("explores, for want of progress")
        others = [self._alternative(step, key, goals) for key in range(len(step.prospects)) if key != step.action]
        numbers = [("contacts still needed to win", evaluation["remaining"])] * bool(
            len(self.tables.evaluator.services)
        )
        numbers += [("worth of what is held", evaluation["held"]), ("pull of the targets", evaluation["pull"])]
        if step.risks is not None:
            samples, deaths, cornered, *_ = step.risks[step.action].item()
            numbers += [("seeds sampled for risk", samples), ("of which lost", deaths), ("or cornered", cornered)]
            if step.cautious:
                goals = self._threat_goals(step) or goals
                notes.append("a better prospect was passed over for its risk")
        return Decision(
            self.match.turn,
            self.actor,
            self.phrases[step.action],
            goals,
            tuple(sorted(others, key=lambda other: -other.value)),
            _finite(step.prospects[step.action]) if step.prospects else 0.0,
            tuple((label, float(figure)) for label, figure in numbers),
            tuple(notes),
        )

    def _alternative(self, step: Step, action: int, goals: tuple[str, ...]) -> Alternative:
        value, reason = step.prospects[action], ""
        if not self.driver.state.tree.search[0]["allowed"] >> action & 1:
            reason = "it is forbidden"
        elif step.risks is not None and any(step.risks[action][["deaths", "cornered"]].item()):
            samples, deaths, cornered, _, threat = step.risks[action].item()
            touching = f", touching {self.arena.kinds[threat]}," if threat != NO_KIND else ""
            reason = f"it lost or broke a prohibition{touching} under {deaths} of {samples} seeds"
            reason += f", and left no sure escape under {cornered}" * bool(cornered)
        elif value == -math.inf or step.fatal >> action & 1:
            reason = "it loses or breaks a prohibition"
        elif math.isnan(value):
            reason = "it was not tried, or leads to a state reached another way"
        elif value < DOOMED / 2:
            reason = "no line after it was found to survive"
        return Alternative(self.phrases[action], goals[0] if goals and not reason else "", _finite(value), reason)

    def _goals(self, pursuit: int, wins: bool) -> tuple[str, ...]:
        if pursuit >= 0 and (chain := self._chain(self.tables.causes[pursuit], WON)):
            return chain
        return self._chain(WON, WON) if wins or pursuit >= 0 or self.tables.wins_by_waiting else ()

    def _threat_goals(self, step: Step) -> tuple[str, ...]:
        """Return the chain of the goal that prevents the contact which the sampled losses ended in most often."""
        assert step.risks is not None
        threat = int(step.risks["threat"][(step.risks["deaths"] + step.risks["cornered"]).argmax()])
        for term, direction in self.charter.directions.items():
            if direction < 0 and term.predicate == TOUCHES and threat in self.levels.named(term.argument):
                return self._chain(term, LOST)
        return self._chain(LOST, LOST)

    def _chain(self, term: Term, top: Term) -> tuple[str, ...]:
        """Return the names from an active goal up to `top` if active goals lead there, or else to any top goal."""
        if (term, top) not in self._chains:
            active = self.lattice.chains if self.uses_lattice else {}
            way = self.lattice.way_up(term, top) if term in active else ()
            is_active = way and all(self.lattice.by_name[name].term in active for name in way)
            self._chains[term, top] = way if is_active else active.get(term, ())
        return self._chains[term, top]


def _claim(influence: Influence) -> object:
    """Return what an influence says, without its evidence or size."""
    return influence.cause, influence.effect, influence.sign, influence.kind, influence.conditions


def _finite(value: float) -> float:
    return float(value) if math.isfinite(value) else DOOMED
