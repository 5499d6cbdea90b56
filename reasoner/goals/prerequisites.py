"""The steps that each action still waits for, by regression through the player's own terms (section 4.2)."""

import numpy as np

from reasoner.domain import Term
from reasoner.goals.actions import ActionIndex
from reasoner.goals.operators import Need, Operator
from reasoner.goals.regression import Regression, RelaxedPlan
from reasoner.goals.state import StateView

Steps = frozenset[int]


class Prerequisites:
    """Regresses through the player's propositions, and through its quantities that only actions change."""

    def __init__(self, actions: ActionIndex, state: StateView) -> None:
        self.actions, self.state = actions, state
        model, domain = actions.model, actions.domain
        acted_on = {means.effect for served in actions.serves for means in served}
        derived = {each.effect for each in model.influences if each.kind != "action"} - actions.objective.counted.keys()
        shares = {term for total in model.totals for term in total.terms}
        plain = (acted_on - derived - shares) | actions.objective.propositions
        self.variables = {term for term in plain if term.entity == domain.me}
        self._operators = {action: self._operator(action) for action in np.flatnonzero(actions.allowed).tolist()}
        self._regression = Regression(self._operators.values())
        self._enough: dict[Term, float] = {}  # by variable: the level above which no need can tell a difference
        for need in (need for operator in self._operators.values() for need in operator.needs):
            self._enough |= {
                term: max(self._enough.get(term, 1), need.bound + (need.sign < 0)) for term in need.variables
            }
        self._columns = [state.columns[term] for term in self._enough]
        self._caps = np.array(list(self._enough.values()))
        self._barred = set(actions.objective.always_barred)
        self._levels: list[float] | None = None
        self._plans: dict[Operator, RelaxedPlan] = {}
        self.waits_for: dict[int, Steps] = {}  # only of the actions that can still become legal
        self.opens = np.zeros(len(actions.types))  # how many wait for it, halved for each other step that they need
        self.possible = actions.allowed.copy()  # waits for nothing

    def update(self) -> bool:
        """Regress again if a term that matters has changed; return whether one has."""
        mine = self.state.sample.tables[self.actions.domain.me].values[0] if self._columns else np.zeros(0)
        levels = np.minimum(mine[self._columns], self._caps).tolist()
        barred = self.actions.objective.barred(self.state.match.turn, self.state.mine)
        if levels == self._levels and barred.keys() == self._barred:
            return False
        if barred.keys() != self._barred:
            self._regression = Regression(each for each in self._operators.values() if each.cause not in barred)
        self._levels, self._barred, index = levels, set(barred), self.actions.index
        self._plans = self._regression.plans(dict(zip(self._enough, levels, strict=True)).get)
        self.waits_for = {
            action: frozenset(index[step.cause] for step in self._plans[operator])
            for action, operator in self._operators.items()
            if operator in self._plans
        }
        self.possible = self.actions.mask([action for action, steps in self.waits_for.items() if not steps])
        opens = [0.0] * len(self.opens)
        for steps in self.waits_for.values():
            for step in steps:
                opens[step] += 0.5 ** (len(steps) - 1)
        self.opens = np.array(opens)
        return True

    def uses(self, aim: int) -> dict[int, int]:
        """Return how often each step must be taken before an action."""
        plan = self._plans.get(self._operators.get(aim), {})  # type: ignore[arg-type]
        return {self.actions.index[operator.cause]: step.uses for operator, step in plan.items()}

    def causal_links(self, first: int, aim: int) -> list[Term]:
        """Return the terms by which one step of an action's plan leads to that action."""
        plan, operator, terms = self._plans[self._operators[aim]], self._operators[first], []
        while operator in plan:
            terms.append(plan[operator].provides)
            operator = plan[operator].enables
        return terms

    def out_of_reach(self) -> set[Term]:
        """Return the goals that only actions bring about, of which none can still become legal."""
        return {goal for goal, found in self.actions.providers.items() if self.waits_for.keys().isdisjoint(found)}

    def lacking(self) -> set[tuple[Term, Term]]:
        """Return each term that some plan lacks, paired with each goal that the action which needs it serves."""
        links = {(step.provides, step.enables.cause) for plan in self._plans.values() for step in plan.values()}
        return {(term, goal) for term, action in links for goal in self.actions.served[self.actions.index[action]]}

    def _operator(self, action: int) -> Operator:
        kind = self.actions.types[action]
        needs = [Need.of(each) for each in kind.preconditions if self.variables.issuperset(each.terms)]
        needs += [Need(((term, 1.0),), 1, amount) for term, amount in kind.costs if term in self.variables]
        effects = {
            means.effect: means.sign * (1.0 if means.effect in self.actions.objective.propositions else means.magnitude)
            for means in self.actions.serves[action]
            if means.effect in self.variables
        }
        objective = self.actions.objective
        effects |= {  # what one of my entities comes to have can count as mine
            parent: 1.0
            for goal in self.actions.served[action][:1]
            for parent, evidence in objective.parents[goal].items()
            if parent in self.variables and parent.argument == goal.argument != "" and evidence[0].kind == "depends"
        }
        return Operator(kind.term, needs, effects)
