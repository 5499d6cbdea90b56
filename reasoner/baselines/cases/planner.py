"""On-line case-based planning in the manner of Darmok 2: retrieve, adapt, execute, monitor, and retrieve on failure."""

from typing import Literal

import numpy as np

from reasoner.baselines.cases.acquisition import ACTOR, DISTANCE, HAD, KIND, TARGET, Strategy, acquire
from reasoner.baselines.cases.case import Case, CaseBase
from reasoner.baselines.cases.recording import recordings_in
from reasoner.baselines.cases.situation import Operator, Situation, Vocabulary, holds
from reasoner.capabilities import LastingActions, required
from reasoner.domain import Term
from reasoner.game import Knowledge, Match, Player, Progress
from reasoner.plans import Marking, Stage
from reasoner.sample import Action, Entity
from reasoner.settings import Settings
from reasoner.trace import Alternative, Decision

SHOWN_STEPS = 12
GLANCE = 4  # with no event, the planner thinks once in so many of its turns
RETRY_PENALTY = 0.05  # similarity that a case loses each time that it is used in vain

Attempt = Literal["started", "needless", "occupied", "waiting", "stuck"]  # occupied: only its own actor is


class Run:
    """A case's plan in execution: the marking of its Petri net, and which actor plays which of the demonstration's."""

    def __init__(self, case: Case, index: int, parent: "Run | None", turn: int) -> None:
        self.case, self.plan, self.index, self.parent = case, case.plan, index, parent
        self.similarity, self.rivals = 0.0, tuple[Alternative, ...]()
        self.parts = [dict(step.arguments).get(ACTOR, "") for step in self.plan.steps]
        self.done: set[int] = set()
        self.ready = self.plan.ready(self.done)
        self.acting: dict[int, Entity] = {}
        self.subruns: dict[int, Run] = {}
        self.cast: dict[str | float, Entity] = {}
        self.moved = turn  # when it last came nearer to its end
        self.savings = 0.0
        self.useful = False

    def finish(self, steps: list[int], turn: int) -> None:
        if steps:
            self.done.update(steps)
            self.ready, self.moved = self.plan.ready(self.done), turn

    def lineage(self) -> list["Run"]:
        return [self, *(self.parent.lineage() if self.parent else ())]

    def holding(self) -> set[Entity]:
        return set(self.acting.values()).union(*(run.holding() for run in self.subruns.values()))

    def marking(self, current: int) -> Marking:
        def stage(step: int) -> Stage:
            return "done" if step in self.done else "running" if step in (*self.acting, *self.subruns) else "waiting"

        first = max(0, min(current - SHOWN_STEPS // 2, len(self.plan.steps) - SHOWN_STEPS))
        shown = range(first, min(first + SHOWN_STEPS, len(self.plan.steps)))
        order = tuple((a - first, b - first) for a, b in self.plan.order if a in shown and b in shown)
        return Marking(self.plan.name, tuple((self.plan.steps[n].term.phrase, stage(n)) for n in shown), order)


class Planner(Player):
    """Plays from the cases that its `strategy` cuts from the stored demonstrations. It does not consult the goals."""

    strategy: Strategy

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        assert knowledge
        self.vocabulary = vocabulary = Vocabulary(match.domain)
        self.now, self.lasting = Situation(match, vocabulary), required(match, LastingActions, "a case-based planner")
        cases = [case for shown in recordings_in(knowledge.model) for case in acquire(shown, self.strategy, vocabulary)]
        self.cases = CaseBase(cases, vocabulary.phrases[match.domain.me])
        self.in_vain = {task: np.zeros(len(found)) for task, found in self.cases.by_task.items()}
        self.forbidden = set(knowledge.lattice.forbidden)
        self.root: Run | None = None
        self.decisions: list[Decision] = []
        self.failure = ""
        self.plays = self.retrievals = self.failures = 0

    def play(self) -> list[Decision]:
        self.plays += 1
        if self.plays % GLANCE != 1 and self.match.domain.events and not self.match.events():
            return []
        self.now, self.decisions = Situation(self.match, self.vocabulary), []
        if self.root and self._execute(self.root) != "running":
            self.root = None
        if not self.root:
            self.root = self._retrieve(self.match.domain.tops[0].term, None)
            if self.root and self._execute(self.root) != "running":
                self.root = None
        return self.decisions

    def stats(self) -> dict[str, int]:
        return {"cases": len(self.cases), "retrievals": self.retrievals, "failed plans": self.failures}

    def _retrieve(self, task: Term, parent: Run | None) -> Run | None:
        """Start the case whose state is most like the present, unless the task is already being pursued above."""
        if task not in self.cases.by_task or (parent and any(run.case.task == task for run in parent.lineage())):
            return None
        cases, similarities = self.cases.by_task[task], self.cases.similarities(task, self.now.state)
        scores = similarities - RETRY_PENALTY * self.in_vain[task]
        best, *others = np.argsort(-scores, kind="stable")[:3].tolist()
        run = Run(cases[best], best, parent, self.match.turn)
        run.similarity = float(scores[best])
        run.rivals = tuple(
            Alternative(cases[n].plan.steps[0].term.phrase, "", float(scores[n]), f"its case, {source}, is less alike")
            for n in others
            for source in [cases[n].plan.source.text]
        )
        self.retrievals += 1
        return run

    def _execute(self, run: Run) -> Progress:
        """Fire what can be fired of a plan, and return how it stands."""
        cause = self._monitor(run) or self._fire(run)
        if not cause and len(run.done) < len(run.plan.steps):
            return "running"
        if cause or not run.useful:
            self.in_vain[run.case.task][run.index] += 1
        if not cause:
            return "succeeded"
        self.failures += 1
        self.failure = f"retrieved after a plan for {run.plan.name} failed: {cause}"
        return "failed"

    def _monitor(self, run: Run) -> str:
        """Move the tokens of the actions that have succeeded; return why the plan has failed, if it has."""
        progress = {step: self.lasting.progress(actor) for step, actor in run.acting.items()}
        ended = [step for step in progress if progress[step] == "succeeded"]
        for step in ended:
            del run.acting[step]
        run.finish(ended, self.match.turn)
        for step in progress:
            if progress[step] == "failed":
                return f"{run.plan.steps[step].term.phrase} failed"
        patience = self.settings["patience"] * (5 if run.acting or run.subruns else 1)
        return "it made no progress" if self.match.turn - run.moved > patience else ""

    def _fire(self, run: Run) -> str:
        """Attempt each ready step; return why the plan has failed, if none of it can go on."""
        attempts: dict[int, Attempt] = {}
        barred: dict[Term, Attempt] = {}  # of steps alike, only the first that cannot start is attempted
        while fresh := [step for step in run.ready if step not in run.acting and step not in attempts]:
            for step in fresh:
                term, is_task = run.plan.steps[step].term, run.plan.steps[step].task
                if term in barred and step not in run.subruns:
                    attempts[step] = barred[term]
                    continue
                if run.cast.get(run.parts[step]) in run.acting.values():
                    attempts[step] = "occupied"
                    continue
                attempts[step] = self._subtask(run, step, term) if is_task else self._start(run, step)
                if attempts[step] in ("waiting", "stuck"):
                    barred[term] = attempts[step]
            run.finish([step for step in fresh if attempts[step] == "needless"], self.match.turn)
        left = [step for step in attempts if attempts[step] != "needless"]
        if left and not run.acting and all(attempts[step] == "stuck" for step in left):
            return f"nothing provides for {run.plan.steps[left[0]].term.phrase}"
        return ""

    def _subtask(self, run: Run, step: int, task: Term) -> Attempt:
        """Pursue a task on behalf of a step with a case of its own, and with another if that one fails."""
        subrun = run.subruns.pop(step, None)
        if self.now.state[task.phrase] >= 1:
            return "needless"
        if not (subrun := subrun or self._retrieve(task, run)):
            return "stuck"
        if self._execute(subrun) == "running":
            run.subruns[step] = subrun
            run.moved = max(run.moved, subrun.moved) if subrun.useful else run.moved
        return "waiting"

    def _start(self, run: Run, step: int) -> Attempt:
        """Adapt a step and give its action: drop it if its effect is there, and add a task for what it lacks."""
        number, arguments = self.vocabulary.numbers[run.plan.steps[step].term], dict(run.plan.steps[step].arguments)
        operator, state = self.vocabulary.operators[number], self.now.state
        had = [state[term.phrase] > float(arguments[HAD + term.phrase]) for term in operator.gives]
        if (had and all(had)) or not self.forbidden.isdisjoint((operator.term, *operator.gives)):
            run.subruns.pop(step, None)
            return "needless"
        for need in operator.needs:
            if holds(need, state):
                continue
            if need.terms[0] not in operator.costs:
                return "stuck" if need.negated or need.least != 1 else self._subtask(run, step, need.terms[0])
            savings = sum(
                state[stock.phrase] for stock in operator.costs if state[stock.phrase] < operator.costs[stock]
            )
            if step == run.ready[0] and savings != run.savings:
                run.savings, run.moved = savings, self.match.turn
            return "waiting"
        run.subruns.pop(step, None)
        alike = [actor for actor, kind in self.now.actors.items() if kind == arguments[KIND]]
        if not alike:
            count = self.vocabulary.counts.get(str(arguments[KIND]))
            return self._subtask(run, step, count) if count and not state[count.phrase] else "stuck"
        if not (actor := self._cast(run, arguments[ACTOR], alike)):
            return "occupied" if self._cast(run, "", alike) else "waiting"
        return self._give(run, step, number, actor, arguments)

    def _cast(self, run: Run, part: str | float, alike: list[Entity]) -> Entity | None:
        """Return the actor for one of the demonstration's, if it is free: the same as before, else an idle newcomer."""
        held = run.lineage()[-1].holding().union(*(above.acting.values() for above in run.lineage()))
        if run.cast.get(part) in alike:
            alike = [run.cast[part]]
        free = [actor for actor in alike if actor not in held and self.lasting.progress(actor) != "running"]
        return min(free, key=lambda actor: (self.lasting.busy(actor), actor in run.cast.values()), default=None)

    def _give(self, run: Run, step: int, number: int, actor: Entity, arguments: dict[str, str | float]) -> Attempt:
        operator = self.vocabulary.operators[number]
        target = self._aim(operator, number, actor, arguments) if operator.target else -1
        if target is None or not self.match.act(action := Action(number, actor, target)):
            return "stuck"
        self.now.after_spending(operator)
        run.acting[step], run.cast[arguments[ACTOR]], run.moved, run.useful = actor, actor, self.match.turn, True
        notes = [f"step {step + 1} of {len(run.plan.steps)} in the plan for {run.plan.name}"]
        notes += [f"case for {above.plan.name}: {above.plan.source.text}" for above in run.lineage()]
        notes += filter(None, [self.failure])
        self.failure = ""
        words = (self.match.name(actor), self.match.describe(action))
        numbers, marking = (("similarity", run.similarity),), run.marking(step)
        decision = Decision(self.match.turn, *words, (), run.rivals, run.similarity, numbers, tuple(notes), marking)
        self.decisions.append(decision)
        return "started"

    def _aim(self, operator: Operator, number: int, actor: Entity, arguments: dict[str, str | float]) -> int | None:
        """Return the target most like the demonstration's, in its terms and in its distance."""
        targets, turns = self.now.targets(number, actor)
        if not len(targets):
            return None
        phrases = self.vocabulary.phrases.get(operator.target, [])
        shown = np.array([*(arguments.get(TARGET + phrase, 0.0) for phrase in phrases), arguments[DISTANCE]])
        present = np.column_stack((self.now.features(operator.target, targets), turns))
        differences = (np.abs(present - shown) / np.maximum(np.abs(present) + np.abs(shown), 1)).sum(axis=1)
        return int(self.rng.choice(targets[differences == differences.min()]))


class Reactive(Planner):
    strategy = Strategy("none")


class SequentialMonolithic(Planner):
    strategy = Strategy("sequence")


class SequentialHierarchical(Planner):
    strategy = Strategy("sequence", hierarchical=True)


class DependencyMonolithic(Planner):
    strategy = Strategy("dependencies")


class DependencyHierarchical(Planner):
    strategy = Strategy("dependencies", hierarchical=True)


class TimespanMonolithic(Planner):
    strategy = Strategy("timespans")


class TimespanHierarchical(Planner):
    strategy = Strategy("timespans", hierarchical=True)
