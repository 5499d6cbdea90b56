"""Expanding the lattice's goals into plans: which actions are wanted now, and what each is worth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from reasoner.baselines.cases.adaptation import Choice, Library
from reasoner.baselines.cases.hierarchy import LEAST, End, Path, Way
from reasoner.baselines.cases.situation import Situation, State
from reasoner.domain import Term
from reasoner.plans import Marking, Stage
from reasoner.settings import Settings

URGENCY = 4.0  # how much more a goal is worth while a harm is under way
BATCH = 6  # uses of an action that an open-ended goal plans ahead for


@dataclass(eq=False)
class Pursuit:
    """A goal with the plan chosen for it, as a task in the plan of its `parent`."""

    path: Path  # from the leaf that its action serves up to a top goal
    choice: Choice
    value: float
    parent: "Pursuit | None" = None
    uses: float = 1.0  # how often its action is wanted
    urgent: bool = False
    levels: dict[Term, float] = field(default_factory=dict)  # what each task in its plan is to reach
    numbers: dict[str, float] = field(default_factory=dict)

    @property
    def task(self) -> Term:
        return self.choice.plan.achieves

    @property
    def way(self) -> Way:
        return self.choice.way

    def lineage(self) -> list["Pursuit"]:
        return [self, *(self.parent.lineage() if self.parent else ())]

    def marking(self, state: State) -> Marking:
        """Return its plan as it stands, followed by the plans that wait on it."""
        steps: list[tuple[str, Stage]] = []
        order: list[tuple[int, int]] = []
        below: tuple[Path, int] = ((), 0)
        for pursuit in self.lineage()[:4]:
            first = len(steps)
            for term, least in pursuit.levels.items():
                served = term in below[0]
                order += [(below[1], len(steps))] if served else []
                stage: Stage = "running" if served else "done" if state[term.phrase] >= least else "waiting"
                steps.append((f"{term.phrase} ≥ {least:.4g}", stage))
            order += [(step, len(steps)) for step in range(first, len(steps))]
            below = (pursuit.path, len(steps))
            steps.append((pursuit.way.operator.term.phrase, "running" if pursuit is self else "waiting"))
        return Marking(self.lineage()[-1].choice.plan.name, tuple(steps), tuple(order))


class Agenda:
    """Walks down from the ends at each decision. A chosen plan stands until it is used, fails or is overtaken."""

    def __init__(self, library: Library, settings: Settings) -> None:
        self.library, self.hierarchy, self.settings = library, library.hierarchy, settings
        self.ready: list[Pursuit] = []  # whose action waits for nothing but an actor and its costs
        self.supplies: dict[Term, Pursuit] = {}  # by stock
        self.lacking: dict[Term, float] = {}  # by stock: what the plans need, less what there is
        self.departures: dict[Term, str] = {}  # by task: how the game last left its plan
        self._choices: dict[Term, Choice | None] = {}
        self._launched: set[Term] = set()
        self._rises: dict[Term, tuple[float, int]] = {}  # by driver: its last level, and when it last rose
        self._widening: dict[Term, float] = {}  # by count of actors: the number being asked for
        self._outline: object = None
        self._state: State = {}
        self._coming: dict[Term, float] = {}
        self._pursued: dict[Term, Pursuit] = {}
        self._turn = 0

    def expand(self, now: Situation, coming: dict[Term, float]) -> None:
        """Find what is wanted now. `coming` is what the running actions will add to each goal."""
        self._state, self._coming, self._turn = now.state, coming, now.match.turn
        self.library.weights = self.hierarchy.lattice.weights(self._turn)
        outline = ([bool(level) for level in now.state.values()], self.library.weights)
        if outline != self._outline:
            self._outline, self._choices = outline, {}
        self.ready, self.supplies, self._pursued = [], {}, {}
        stocks = {term: stock for stock, flow in self.library.yields.items() for term in (stock, flow.cause)}
        hoarded: dict[Term, Path] = {}
        for value, end in sorted(self._open_ends(), key=lambda pair: -pair[0]):
            if end.path[0] in stocks:
                hoarded.setdefault(stocks[end.path[0]], end.path)
            else:
                self._serve(end, value)
        self._provision(hoarded)
        self.ready.sort(key=lambda pursuit: -pursuit.value)

    def reconsider(self, task: Term, departure: str = "") -> None:
        """Drop a goal's plan, so that a case is retrieved afresh."""
        self._choices.pop(task, None)
        if departure:
            self.departures[task] = departure

    def wait(self, stock: Term, change: int = 0) -> float:
        """Return the turns until a stock covers the plans, with so many suppliers more."""
        flow = self.library.yields[stock]
        return max(self.lacking[stock], 0) / (flow.rate * max(self._state[flow.cause.phrase] + change, 0.25))

    def _level(self, goal: Term) -> float:
        return self._state[goal.phrase] if goal.entity == self.hierarchy.vocabulary.domain.me else math.inf

    def _open_ends(self) -> Iterator[tuple[float, End]]:
        for end in self.hierarchy.ends:
            goal, value = self.hierarchy.lattice.by_term[end.path[0]], self.library.weight(end.path)
            level = self._level(goal.term)
            met = level <= 0 if goal.direction < 0 else goal.kind in ("achieve", "maintain") and 1 <= level < math.inf
            if value > 0 and not met:
                yield value * (URGENCY if end.urgent else 1), end

    def _choose(self, task: Term, amount: float) -> Choice | None:
        if task not in self._choices:
            self._choices[task] = self.library.choose(task, self._state, amount)
        return self._choices[task]

    def _serve(self, end: End, value: float) -> None:
        """Pursue an end, and keep raising the driver that does most for it."""
        goal = end.path[0]
        pursuit = self._pursue(end.path, value, None, urgent=end.urgent)
        wanted = (
            max((pursuit.levels.get(driver, 0) for driver in self.hierarchy.drivers[goal]), default=0) if pursuit else 0
        )
        options = []
        for driver, influence in self.hierarchy.drivers[goal].items():
            batch = BATCH * max((way.gain for way in self.hierarchy.ways[driver]), default=0)
            if choice := self._choose(driver, max(batch, wanted - self._level(driver))):
                options.append((choice.merit * influence.magnitude * self.library.weight([driver]), driver, choice))
        if options:
            _, driver, choice = max(options, key=lambda option: option[0])
            short = (wanted - self._level(driver) - self._coming.get(driver, 0)) / choice.way.gain
            uses = max(short, 1 if end.urgent else BATCH)
            if growth := self._pursue((driver, *end.path), value * self.library.weight([driver]), pursuit, uses):
                self._widen(growth)

    def _pursue(
        self, path: Path, value: float, parent: Pursuit | None, uses: float = 1, urgent: bool = False
    ) -> Pursuit | None:
        """Take up the goal at the head of a path: its action if the plan's tasks are done, else those tasks."""
        task = path[0]
        if task in self._pursued or value <= 0 or not (choice := self._choose(task, 1)):
            return None
        value *= self.library.weight(choice.way.path[:-1])
        pursuit = self._pursued[task] = Pursuit((*choice.way.path, *path[1:]), choice, value, parent, uses, urgent)
        ready = True
        for step in choice.plan.steps[:-1]:
            term, least = step.term, float(dict(step.arguments)[LEAST])
            pursuit.levels[term] = least
            if term in self.hierarchy.drivers[task]:
                ready &= self._suffices(pursuit, term, least)
            elif term not in choice.way.operator.costs and self._level(term) < least:
                ready = False
                if self._level(term) + self._coming.get(term, 0) < least:
                    self._subtask(pursuit, term, value)
        if ready:
            self.ready.append(pursuit)
        return pursuit

    def _subtask(self, pursuit: Pursuit, term: Term, value: float) -> Pursuit | None:
        if (term, pursuit.path[0]) not in self.hierarchy.linked:
            return None
        return self._pursue((term, *pursuit.path), value * self.library.weight([term]), pursuit)

    def _suffices(self, pursuit: Pursuit, driver: Term, shown: float) -> bool:
        """Tell whether a goal's driver is high enough for its action to begin, or to go on.

        It must reach what it had in the case, and a margin over what wears it away; or just match that, once the action
        has begun or the driver has stopped rising. Against a harm under way, nothing waits.
        """
        level, task = self._level(driver), pursuit.task
        if pursuit.urgent:
            pursuit.levels[driver] = self._level(task)
            return True
        last, rose = self._rises.get(driver, (level, self._turn))
        self._rises[driver] = (level, rose := self._turn if level > last or not level else rose)
        against = sum(map(self._level, self.hierarchy.drains[driver]))
        stalled = self._turn - rose > self.settings["patience"]
        least = against if stalled or task in self._launched else max(shown, self.settings["margin"] * against)
        pursuit.levels[driver] = least
        pursuit.numbers |= {driver.phrase: level, f"{driver.phrase} wanted": least}
        if level > 0 and level >= least:
            self._launched.add(task)
        elif task in self._launched:
            self._launched.remove(task)
            self.reconsider(task, f"{driver.phrase} fell to {level:.3g}, below {against:.3g}")
        return task in self._launched

    def _widen(self, pursuit: Pursuit) -> None:
        """Ask for one more actor for a repeated action, if the stocks come in faster than the present ones use them."""
        way = pursuit.way
        actors = next((need.terms[0] for need in way.needs if way.operator.is_actor(need)), None)
        if not (actors and way.delay and pursuit in self.ready) or self._coming.get(actors):
            return
        busy = self._level(actors) + (-0.25 if self._widening.pop(actors, 0) > self._level(actors) else 0.5)
        for stock, amount in way.operator.costs.items():
            flow = self.library.yields.get(stock)
            income = flow.rate * self._level(flow.cause) if flow else 0
            if income * way.delay + self._level(stock) / BATCH < busy * amount:
                return
        pursuit.levels[actors] = self._widening[actors] = self._level(actors) + 1
        self._subtask(pursuit, actors, 0.9 * pursuit.value)

    def _provision(self, hoarded: dict[Term, Path]) -> None:
        """Pursue each stock that the plans spend or that is an end itself, and more suppliers while those would pay."""
        spenders = sorted(self._pursued.values(), key=lambda pursuit: -pursuit.value)
        for stock, flow in self.library.yields.items():
            linked = self.hierarchy.linked
            users = [one for one in spenders if stock in one.way.operator.costs and (stock, one.path[0]) in linked]
            lacking = sum(user.way.operator.costs[stock] * user.uses for user in users) - self._level(stock)
            if stock in hoarded:
                path = hoarded[stock] if hoarded[stock][0] == flow.cause else (flow.cause, *hoarded[stock])
                supply = self._pursue(path, self.library.weight(path), None)
                lacking = max(lacking, flow.rate * self.settings["patience"])
            elif users:
                value = users[0].value * self.library.weight([stock, flow.cause])
                supply = self._pursue((flow.cause, stock, *users[0].path), value, users[0])
            else:
                continue
            if supply and supply in self.ready:
                self.ready.remove(supply)
                self.supplies[stock], self.lacking[stock] = supply, lacking
                supply.numbers |= {f"{stock.phrase} lacking": max(lacking, 0), "yield a turn": flow.rate}
        for stock, supply in self.supplies.items():
            self._invest(stock, supply)

    def _invest(self, stock: Term, supply: Pursuit) -> None:
        actors = next((need.terms[0] for need in supply.way.needs if supply.way.operator.is_actor(need)), None)
        flow = self.library.yields[stock]
        if actors in self.hierarchy.ways and (choice := self._choose(actors, 1)):
            more = round(self._coming.get(actors, 0)) + (not self._level(flow.cause))
            wait = self.wait(stock, more) - choice.way.delay
            payback = flow.rate * wait / sum(choice.way.operator.costs.values(), 1e-9)
            if payback * self.library.weight([actors]) > 1:
                supply.levels[actors] = self._level(actors) + 1
                if investment := self._subtask(supply, actors, supply.value * payback):
                    investment.numbers["times repaid before the plans are paid for"] = payback
