"""The worth of a quantity that an action needs some of, such as known sites for a city, as it runs short."""

from collections import deque
from math import exp

from reasoner.domain import Term
from reasoner.goals.effects import Prediction
from reasoner.goals.prices import Use, Valuation
from reasoner.goals.values import Demand, settled

RECALLED = 20  # the latest choices of an action, the best of which shows what a new find might bring


class Shortages:
    """A link that only enables an action carries no worth, so the quantity gets a share of what the action brings."""

    def __init__(self, valuation: Valuation) -> None:
        self.valuation, actions, objective = valuation, valuation.actions, valuation.objective
        follows = {edge.effect for edge in valuation.network.edges if edge.kind == "indirect"}
        self._needs: dict[int, tuple[Term, Term]] = {  # by action: the quantity, and the goal that it is needed for
            action: (term, goal)
            for action in actions.approaches
            for need in actions.types[action].preconditions
            for term in need.terms
            if term.entity == actions.domain.me and term in follows and term not in actions.stocks and not need.negated
            for goal in actions.served[action][:1]
            if goal in objective.parents[term]
        }
        for term, _ in self._needs.values():
            if term not in objective.tops and not objective.goals[term].wish:
                valuation.network.ignore_drains(term)  # it is wanted in order to be used up, so that is no cost
        self._latest: dict[int, deque[Use]] = {}
        self.demands: list[Demand] = []

    def note(self, action: int, prediction: Prediction) -> None:
        """Remember what an action that has been chosen is to bring."""
        if action in self._needs:
            self._latest.setdefault(action, deque(maxlen=RECALLED)).append(Use(prediction))

    def review(self) -> None:
        """Work out the demands from the present values."""
        found = (self._demand(action) for action in self._latest if action in self._needs)
        self.demands = settled(self.demands, [each for each in found if each.worth > 0])

    def _demand(self, action: int) -> Demand:
        valuation, tuned, (term, goal) = self.valuation, self.valuation.parameters, self._needs[action]
        kinds = (kind for kind, able in valuation.actions.abilities.items() if able[action])
        takers = sum(valuation.state.column(kind).sum() for kind in kinds)
        share = tuned.shortage / (tuned.plenty + (valuation.state.mine(term) or 0) / (1 + takers))
        worth = float(share * max(valuation.worth(use, valuation.values()) for use in self._latest[action]))
        # It loses worth with time as the action does. If it kept it, it would drive up what it is a share of.
        growth, words = valuation.growth(), f"to {valuation.actions.phrases[action]}"
        return Demand(term, worth * exp(-growth * valuation.turns_left), goal, words, growth)
