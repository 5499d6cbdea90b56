"""A step of the search as a decision: its value by goal, from the accounts that the search kept along its line."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from reasoner.arcade.cost_to_go import APPROACH, HERD, regress
from reasoner.arcade.operators import WINNING
from reasoner.arcade.tables import Row, Tables, Want
from reasoner.arcade.vocabulary import ALIVE, HEALTH, LOST, ROOM, SCORE, TIME, TOUCHES, WON
from reasoner.arcade.worth import Given
from reasoner.domain import Term
from reasoner.goals.depths import DepthValues
from reasoner.goals.explanation import Contribution, Explainer, Reason
from reasoner.goals.operators import Levels
from reasoner.search.features import NOWHERE
from reasoner.search.novelty.driver import VICTORY, Step
from reasoner.search.novelty.evaluation import EXPLORING, FIRST_ACCOUNT, KEEPING_CLEAR, NOTHING, RETRACING
from reasoner.search.novelty.lines import FORBIDDEN, LOSES, REPEATS, SURVIVES, UNTRIED
from reasoner.search.novelty.tree import DOOMED
from reasoner.search.spatial import NO_KIND, Arena
from reasoner.trace import Alternative, Decision
from reasoner.worths import GoalWorths

LEAST_LEAD = 1e-3  # of its goal's worth: that of an action that ties with the others, or is the only one to survive
REST = "the rest of its line"  # the label of the value that lies beyond the first goal
_AIMS: dict[Term | None, str] = {
    WON: "on the way to the win",
    LOST: "so as not to lose",
    SCORE: "for points",
    ROOM: "to open the way",
}
_WALKS = ("to reach", "to get nearer", "to push", "to drive", "to explore")  # how the words for a walk begin
_NEEDED = "which it needs for"
_WITHOUT_A_LINE = {
    UNTRIED: "the search did not get to try it",
    REPEATS: "it leads to a state that the search had already reached",
    FORBIDDEN: "it breaks a prohibition",
}


class Branch(NamedTuple):
    """A `BRANCH` record."""

    prospect: float
    status: int
    threat: int
    accounts: NDArray[np.int32]
    gains: NDArray[np.float64]
    steps: int
    place: int


class Tracer:
    """Traces the steps that one evaluator chose. Call `look` on each turn's state while it is the last evaluated."""

    def __init__(self, tables: Tables, arena: Arena, actor: str, phrases: Sequence[str], barred: Sequence[str]) -> None:
        """`phrases` and `barred` are by action: its words, and why it must not be taken, if so."""
        self.tables, self.worth = tables, tables.worth
        self.objective, self.amounts = tables.worth.objective, tables.amounts
        self._arena, self._actor, self._phrases, self._barred = arena, actor, phrases, barred
        self._explainer = Explainer(self.objective)
        self._missing, self._threat, self._pursuit, self._aim = b"", NO_KIND, NOTHING, NOWHERE
        self._given: Given = {}
        self._plan: dict[Row, Row | None] = {}  # each operator on the way to the win, with the one that it is for

    def look(self) -> bool:
        """Note the way to the win from the present state, and what each step is for; return whether it has changed."""
        graph, worth, tables = self.tables.evaluator.graph, self.worth, self.tables
        self._threat, self._pursuit, self._aim = tables.evaluator.evaluation[["threat", "pursuit", "aim"]].item()
        if (missing := (graph.needs["missing"] > 0).tobytes()) == self._missing:
            return False
        regress(graph)
        self._missing, self._given, self._plan = missing, {}, {}
        costs = dict(zip(tables.rows, graph.operators[["helpful", "cost"]].tolist(), strict=False))
        waiting: list[tuple[Want, Row | None, list[Term]]] = [(Want(WINNING), None, [])]
        for want, wanting, parents in waiting:
            servers = [row for row in tables.servers[want] if costs[row][0]]
            for row in sorted(servers, key=lambda row: costs[row][1]):
                changed = [amount for amount in want.need.variables if amount in row.operator.effects]
                goals = [goal for amount in changed for goal in worth.goals_over[amount]]
                stake = VICTORY * tables.stakes[row] / len(waiting)  # the shortest way up counts most
                for amount in changed:
                    above = want.gate.obstacle.goals if want.gate else parents
                    worth.credit_amount(self._given, amount, above, stake * want.need.sign)
                worth.credit(self._given, [row.operator.cause], goals, stake)
                if row not in self._plan:
                    self._plan[row] = wanting
                    unmet = (further for further in row.wants if missing[tables.wants[further]])
                    waiting += [(further, row, [row.operator.cause, *goals, ALIVE]) for further in unmet]
        return True

    def decision(self, step: Step, turn: int, levels: Levels) -> Decision:
        """Return a step's trace. Its numbers add up to its value."""
        branches = [] if step.branches is None else list(map(Branch._make, step.branches.tolist()))
        values = self._values(step)
        parts, notes = self._parts(step, branches, values), [step.note]
        reason = self._explainer.reason(parts, self._contributions, turn, levels)
        value = values[step.action] if values else 0.0
        rest = value - sum(number for _, number in reason.numbers)
        if step.risks is not None and (risk := self._risk(step, step.action)):
            notes.append(risk)
        if self._plan and self._is_planned(reason) and (gates := self._gates()):
            notes.append(f"its plan opens {gates}")
        others = [
            Alternative(
                self._phrases[key],
                self._goal(branches, key),
                other,
                self._lost_for(step, branches, key),
                other > DOOMED / 2,
            )
            for key, other in enumerate(values)
            if key != step.action and not step.waits
        ]
        goals, purpose = (reason.goals, self._purpose(step, reason)) if reason.goals else self._without_gain(step)
        return Decision(
            turn,
            self._actor,
            self._phrases[step.action],
            goals,
            tuple(sorted(others, key=lambda other: -other.value)),
            value,
            (*reason.numbers, *[(REST, rest)] * (abs(rest) > 1e-5)),
            (*notes, *reason.notes),
            purpose=purpose,
        )

    def worths(self) -> GoalWorths:
        """Return what the evaluator's tables and the present way to the win pass down to each goal."""

        def given(goal: Term) -> list[tuple[Term, float]]:
            parents = self._given.get(goal, {}) | self.worth.given.get(goal, {})
            return [(parent, self._share(goal, parent)) for parent in parents]

        def worth(goal: Term) -> float | None:
            return max(
                (share * self.objective.goals[goal].direction for _, share in given(goal)), key=abs, default=None
            )

        return GoalWorths(self, "the most that a goal above it passes down to a unit of it", worth, given)

    def _values(self, step: Step) -> list[float]:
        """Return each action's value. Waiting for a search is worth the best line that it has found so far."""
        if step.waits and step.branches is not None:
            best = max(_finite(prospect) for prospect in step.branches["prospect"].tolist())
            return [max(best, 0.0)] * len(self._phrases)
        values = step.branches["prospect"] if step.values is None and step.branches is not None else step.values
        return [] if values is None else list(map(_finite, values.tolist()))

    def _parts(self, step: Step, branches: list[Branch], values: list[float]) -> list[Contribution]:
        """Return what chose an action: a risk avoided, else the gains of its line, else what the others lose.

        That last is an advantage which `values` do not show as a gain, so it is added to those that have it.
        """
        if step.passed_over is not None and step.risks is not None:
            risk = step.risks[step.passed_over]
            return self._safety(step.safety, int(risk["threat"]), wounded=risk["wounds"] and not risk["losses"])
        if not branches:
            return []
        action = int(np.argmax([_finite(branch.prospect) for branch in branches])) if step.waits else step.action
        if (parts := self._gains(branches[action])) or step.waits:
            return parts
        stakes, prospects = self.tables.for_search, [one.prospect for one in branches if one.prospect > DOOMED / 2]
        if fatal := [branch.threat for branch in branches if branch.status == LOSES]:
            parts = self._safety(VICTORY * stakes.living * len(fatal) / len(branches), fatal[0]) if prospects else []
        elif stakes.waiting_wins:
            parts = self._first([TIME, WON], VICTORY * stakes.winning / self._arena.last_step, "to outlast the clock")
        elif branches[action].prospect in prospects:
            lead, parts = branches[action].prospect - min(prospects), self._booked(self._pursuit, 0, 0, self._aim)
            how = "as the best way it found" if lead > 0 else "as no worse than any other way it found"
            lead = max([lead, *(LEAST_LEAD * self._by_depth.worth.get(one.goal, 1.0) for one in parts)])
            parts = [one._replace(worth=lead, words=f"{how} {one.words}") for one in parts]
            values[:] = [value + (lead - branches[action].prospect) * (value > DOOMED / 2) for value in values]
            return parts
        values[:] = [value + sum(part.worth for part in parts) * (value > DOOMED / 2) for value in values]
        return parts

    def _gains(self, branch: Branch) -> list[Contribution]:
        prospect, _, _, accounts, gains, steps, place = branch
        parts: dict[Term, Contribution] = {}
        for account, gain in zip(accounts.tolist(), gains.tolist(), strict=True):
            for part in self._booked(account, gain, steps, place) if gain > 1e-6 and prospect > DOOMED / 2 else ():
                before = parts.get(part.goal)
                parts[part.goal] = before._replace(worth=before.worth + gain) if before else part
            steps, place = 0, NOWHERE
        return list(parts.values())

    def _booked(self, account: int, gain: float, steps: int, place: int) -> list[Contribution]:
        """Return the gain of an account as the contribution of its goal, if that is active."""
        where = self._at(place)
        when = "" if not steps else " now" if steps == 1 else f" in {steps} steps"
        if account == NOTHING:
            return []
        if account == EXPLORING:
            return self._first(self.objective.tops, gain, f"to explore the place{where}, for want of progress")
        if account == RETRACING:
            return self._first([WON], gain, "to get further along a way to win that it has found")
        if account == KEEPING_CLEAR:
            return self._safety(gain, self._threat, "to get further from") if self._threat != NO_KIND else []
        term = self.tables.accounts[account - FIRST_ACCOUNT]
        if term.predicate != TOUCHES:
            goals = self.worth.goals_over[account - FIRST_ACCOUNT]
            return self._first(goals, gain, f"to {self.objective.name(goals[0])}{when}" if goals else "")
        row = next(row for row in (*self._plan, *self.tables.rows) if row.operator.cause == term)
        return self._first(list(self._served_by(row)), gain, self._contact_words(row, where, when))

    def _served_by(self, row: Row | None) -> Iterator[Term]:
        """Yield the goals that an operator serves, nearest first. Where the lattice has none, those that it is for."""
        goals = self.objective.goals
        while row:
            cause, effects = row.operator.cause, row.operator.effects
            changed = [
                goal for at in effects for goal in self.worth.goals_over[at] if goals[goal].direction * effects[at] > 0
            ]
            yield from [cause] * (cause in goals and goals[cause].direction > 0)
            changed = [goal for goal in changed if goal in self._given or row not in self._plan]
            yield from sorted(changed, key=lambda goal: -self._share(cause, goal))
            row = self._plan.get(row)

    def _contact_words(self, row: Row, where: str, when: str) -> str:
        mode, movers, _ = self.tables.operators.roles(row.operator)
        mover, target = row.operator.cause.entity, row.operator.cause.argument
        if movers != self.tables.operators.presence(mover):
            mover, target = target, mover
        if mode != APPROACH:
            verb = "drive" if mode == HERD else "push"
            return f"to {verb} the {mover} {'to' if when else 'toward'} the {target}{when}"
        if not when:
            return f"to get nearer to the {target}{where}"
        if self.amounts.types.is_avatar(mover):
            return f"to reach the {target}{where}{when}"
        return f"to hit the {target}{where} with the {mover}{when}"

    def _safety(
        self, worth: float, threat: int, verb: str = "to keep clear of", wounded: bool = False
    ) -> list[Contribution]:
        """Return worth as the contribution of the goal that prevents touching a kind, or else any loss."""
        goals = self.objective.goals
        contacts = [
            contact
            for contact, goal in goals.items()
            if contact.predicate == TOUCHES and goal.direction < 0 and self.amounts.types.is_avatar(contact.entity)
            if threat in self.amounts.named(contact.argument)
        ]
        words = f"{verb} the {self._arena.kinds[threat]}" if threat != NO_KIND else "to run less risk"
        return self._first([*contacts, *[HEALTH] * bool(wounded), *[ALIVE] * (threat != NO_KIND), LOST], worth, words)

    def _first(self, goals: Sequence[Term], worth: float, words: str) -> list[Contribution]:
        return [Contribution(goal, worth, words) for goal in goals if goal in self.objective.goals][:1]

    def _share(self, goal: Term, parent: Term) -> float:
        return self._given.get(goal, {}).get(parent, 0.0) + self.worth.given.get(goal, {}).get(parent, 0.0)

    def _contributions(self, goal: Term) -> Iterator[Contribution]:
        """Yield what each parent gave a goal. One that has only the user's priority owes it to all that it serves."""
        parents = self._given.get(goal, {}) | self.worth.given.get(goal, {})
        if not parents:
            yield from self._by_depth.contributions(goal)
        for parent in parents:
            yield Contribution(parent, self._share(goal, parent), self._onward_words(goal, parent))

    @cached_property
    def _by_depth(self) -> DepthValues:
        return DepthValues(self.objective, self.worth.weights)

    def _onward_words(self, goal: Term, parent: Term) -> str:
        """Name the thing that a need is for, where the plan has the one lead to the other."""
        over, direction = self.worth.goals_over, self.objective.goals[goal].direction
        for row in self._plan:
            cause, needs = row.operator.cause, (want.need for want in row.wants if not want.gate)
            is_wanted = any(goal in over[at] for need in needs if need.sign == direction for at in need.variables)
            is_target = any(goal in over[kind] for kind in self.amounts.named(cause.argument))
            leads = parent == cause or any(parent in over[at] for at in row.operator.effects)
            if cause.predicate == TOUCHES and is_wanted and leads and not is_target:
                return f"{_NEEDED} the {cause.argument}{self._at(row.place)}"
        return ""

    def _at(self, cell: int) -> str:
        return "" if cell == NOWHERE else " at ({1}, {0})".format(*divmod(cell, self._arena.width))

    def _is_planned(self, reason: Reason) -> bool:
        return any(self.objective.name(goal) in reason.goals[:1] for goal in self._given)

    def _gates(self) -> str:
        """Return the gates of the plan in their order, and the target behind them."""
        gates = {want.gate: row for row in reversed(self._plan) for want in row.wants if want.gate}
        shut = [gate for gate in gates if any(row.place == gate.cell for row in self._plan)]
        names = ", then ".join(f"the {self._arena.kinds[gate.kind]}{self._at(gate.cell)}" for gate in shut)
        return names and f"{names}, on the way to the {gates[shut[-1]].operator.cause.argument}"

    def _without_gain(self, step: Step) -> tuple[tuple[str, ...], str]:
        """Return the goal, if any, and the purpose of a step for which no goal has gained anything."""
        if step.waits or step.wins:
            top, words = WON, "to give its search time" if step.waits else "on its way to the win"
        elif step.branches is not None and not (step.branches["prospect"] > DOOMED / 2).any():
            top, words = LOST, "to last as long as it can, as no line that it found survives"
        else:
            return (), "as nothing that it found gains more"
        return tuple(self.objective.name(goal) for goal in [top] if goal in self.objective.goals), words

    def _purpose(self, step: Step, reason: Reason) -> str:
        """Say what the step is for, each further thing that this is needed for, and what it all comes to."""
        first, need, later = reason.purpose.partition(", and so to ")[0].partition(_NEEDED)
        top = {self.objective.name(top): top for top in self.objective.tops}.get(reason.goals[-1])
        aim = _AIMS.get(WON if self._is_planned(reason) else top, f'for the goal "{reason.goals[-1]}"')
        purpose = first + need + later.replace(_NEEDED, "and that for")
        is_healing = HEALTH in self.objective.goals and self.objective.name(HEALTH) in reason.goals[1:]
        aim = f"for health, {aim}" if is_healing and reason.goals[0].startswith("achieve") else aim
        purpose += f", {aim}" if reason.goals[1:] and not need else ""
        is_still = self._arena.directions[step.action] == (0, 0) and any(map(any, self._arena.directions))
        if is_still and not step.waits and first.startswith(_WALKS) and not first.rstrip(", ").endswith(" now"):
            return f"for now, and then {purpose}"
        return f"to give its search time; the best line so far is {purpose}" if step.waits else purpose

    def _goal(self, branches: list[Branch], action: int) -> str:
        parts = self._gains(branches[action]) if branches else []
        return self.objective.name(max(parts, key=lambda part: part.worth).goal) if parts else ""

    def _lost_for(self, step: Step, branches: list[Branch], action: int) -> str:
        if self._barred[action]:
            return self._barred[action]
        prospect, status, threat, *_ = branches[action] if branches else (0.0, SURVIVES, NO_KIND)
        if status == LOSES:
            return "it loses at once" + (f", to the {self._arena.kinds[threat]}" if threat != NO_KIND else "")
        risk = "" if step.risks is None else self._risk(step, action)
        doomed = "no line that it tried after this was shown to be safe" if prospect < DOOMED / 2 else ""
        return _WITHOUT_A_LINE[status] if status == FORBIDDEN else risk or _WITHOUT_A_LINE.get(status, doomed)

    def _risk(self, step: Step, action: int) -> str:
        assert step.risks is not None
        samples, tries, deaths, cornered, _, wounds, threat = step.risks[action].item()
        thing = f"the {self._arena.kinds[threat]}" if threat != NO_KIND else ""
        outcomes = (
            (deaths, tries, f"met {thing}" if thing else "lost"),
            (cornered, samples, f"left no sure escape{f' from {thing}' * bool(thing)}"),
            (wounds, tries, "cost health"),
        )
        said = " and ".join(f"{words} under {count} of {seeds} seeds" for count, seeds, words in outcomes if count)
        return said and f"it {said}"


def without_goals(decision: Decision) -> Decision:
    """Return the trace of a search that had no lattice."""
    others = tuple(replace(other, goal="") for other in decision.alternatives)
    return replace(decision, goals=(), alternatives=others, numbers=())


def _finite(value: float) -> float:
    return float(value) if math.isfinite(value) else DOOMED
