"""The lattice's links as matrices, sized to the present state of a match."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Condition, Influence, Term
from reasoner.goals.actions import ActionIndex
from reasoner.goals.parameters import Parameters
from reasoner.goals.state import StateView

Array = NDArray[np.float64]


class Gradients(NamedTuple):
    """How much each cause changes each effect, summed over the entities that it reaches. By cause, then by effect."""

    at_once: Array
    per_turn: Array
    guarding: Array  # per turn too, but only for an entity in danger


class InfluenceNetwork:
    """The active goals' terms, those that others influence first, and the influences among them.

    `measured` are the quantities whose change a preview shows.
    """

    def __init__(
        self, actions: ActionIndex, state: StateView, parameters: Parameters, measured: tuple[Term, ...] = ()
    ) -> None:
        self.actions, self.state, self.parameters, self.measured = actions, state, parameters, measured
        self.objective = objective = actions.objective
        self.edges = [
            influence
            for link in objective.links
            for influence in link.evidence
            if influence.cause == link.child and influence.effect == link.parent and self._carries_worth(influence)
        ]
        self._sums: dict[Term, set[Term]] = {}
        for edge in self.edges:
            if edge.kind == "indirect" and edge.sign > 0:
                self._sums.setdefault(edge.cause, set()).add(edge.effect)
        chances = (edge for edge in self.edges if edge.kind == "likelihood" and edge.effect in actions.model.standing)
        self.hazards = [edge for edge in chances if edge.sign < 0]
        self.endangered = {hazard.effect for hazard in self.hazards}
        adds = (action for action in actions.approaches if actions.uses_up[action])
        self.founding = [action for action in adds if not objective.counted.keys().isdisjoint(actions.served[action])]
        """The jobs that turn their actor into a new entity."""
        effects = {edge.effect for edge in self.edges} | {*objective.tops, *actions.stocks, *measured}
        self.terms = sorted(objective.goals, key=lambda term: term not in effects)
        self.inner = sum(term in effects for term in self.terms)
        self.index = {term: number for number, term in enumerate(self.terms)}
        self._causes = np.array([self.index[edge.cause] for edge in self.edges], int)
        self._effects = np.array([self.index[edge.effect] for edge in self.edges], int)
        self._limits = [(number, edge.cause) for number, edge in enumerate(self.edges) if edge.kind == "limit"]
        self._sizes = np.array([edge.sign * edge.magnitude for edge in self.edges], float)
        self._gradual = np.array([self._is_gradual(edge) for edge in self.edges], int)  # which of the `Gradients`
        for number, edge in enumerate(self.edges):
            if self.guards(edge):  # the player counts a measured guard only as far as it meets a hazard
                self._sizes[number] = max(edge.magnitude, parameters.least_danger / parameters.period)
                self._gradual[number] += edge.cause not in measured
            elif edge.times in measured and edge.times in objective.propositions:
                self._sizes[number] = 0  # a preview shows what becomes of the entities for which that holds
        factors = [[] if self.guards(edge) else self._factors_of(edge) for edge in self.edges]
        self._factors = list(dict.fromkeys(factor for each in factors for factor in each))
        numbers, width = {factor: n for n, factor in enumerate(self._factors)}, max(map(len, factors), default=0)
        padded = [[numbers[factor] for factor in each] + [-1] * (width - len(each)) for each in factors]
        self._factor_numbers = np.array(padded, int).reshape(len(self.edges), width)

    def gradients(self, spread: float, priced: Collection[Term], kept: Mapping[Term, float]) -> Gradients:
        """Return the influences' magnitudes for an average entity of the present state.

        What reaches all my entities of some type will reach `spread` times as many as there are now. A stock that
        is `priced` is worth only what it buys, and one that keeps a share of its bound, by `kept`, fills again sooner.
        """
        means = self.state.means()
        factors = np.array([*(self._measure(factor, means, spread, kept) for factor in self._factors), 1.0])
        sizes = self._sizes * factors[self._factor_numbers].prod(axis=1)
        sizes[[number for number, stock in self._limits if stock in priced]] = 0
        matrices = np.zeros((3, len(self.terms), self.inner))
        np.add.at(matrices, (self._gradual, self._causes, self._effects), sizes)
        return Gradients(*matrices)

    def ignore_drains(self, term: Term) -> None:
        """Let no worth flow along what lowers a quantity."""
        self._sizes[(self._effects == self.index[term]) & (self._sizes < 0)] = 0

    def measured_sums(self, term: Term) -> list[Term]:
        """Return the measured quantities that a quantity is, or is a part of."""
        found, waiting = {term}, [term]
        while waiting and term not in self.objective.propositions:
            if (part := waiting.pop()) not in self.measured:
                sums = self._sums.get(part, set()) - found
                found |= sums
                waiting += sums
        return [each for each in self.measured if each in found]

    def guards(self, edge: Influence) -> bool:
        """Tell whether an influence protects something standing against a hazard."""
        return edge.kind == "likelihood" and edge.sign > 0 and edge.effect in self.endangered

    def _carries_worth(self, influence: Influence) -> bool:
        """Tell whether worth flows along an influence. What a stock buys is priced by the actions that spend it."""
        if influence.kind == "rate":
            providers = self.actions.providers.get(influence.effect, ())
            goal = self.objective.goals[influence.effect]
            by_process = bool(providers) or not (goal.means or goal.harms)
            return by_process and not any(self.actions.types[action].costs for action in providers)
        return influence.kind not in ("action", "enables", "wins")

    def _is_gradual(self, edge: Influence) -> bool:
        if edge.kind == "likelihood":
            return edge.effect in self.actions.model.standing or edge.effect in self.objective.tops
        return edge.kind in ("direct", "rate") or (edge.kind == "depends" and edge.effect in self.actions.inflows)

    def _factors_of(self, edge: Influence) -> list[tuple]:
        """Return what scales an influence's magnitude in a given state."""
        factors: list[tuple] = [("holds", need.terms, need.least, need.negated) for need in edge.conditions]
        if edge.relation:
            subject = next(each.subject for each in self.actions.domain.relations if each.name == edge.relation)
            factors.append(("reach", edge.relation, edge.cause.entity, int(subject != edge.cause.entity)))
        if edge.times and edge.typical:
            factors.append(("mean", edge.times, edge.typical))
        if edge.kind == "limit" and edge.cause.entity != self.actions.domain.me and edge.magnitude:
            limits = (limit for limit in self.actions.model.limits if limit.quantity == edge.cause and limit.bound)
            factors += [("bound", limit.bound, edge.magnitude) for limit in limits][:1]
        if edge.proportional:
            factors.append(("mean", edge.effect, 1.0))
        return factors

    def _measure(self, factor: tuple, means: dict[Term, float], spread: float, kept: Mapping[Term, float]) -> float:
        match factor:
            case ("reach", relation, entity, side):  # how many effects one cause is joined to, if to any
                pairs = np.asarray(self.state.sample.relations.get(relation, ()))
                ahead = spread if entity == self.actions.domain.me else 1.0
                return ahead * len(pairs) / len(set(pairs[:, side].tolist())) if len(pairs) else 1.0
            case ("bound", term, magnitude):  # a stock yields one unit each time that it fills
                return float(1 / (max(means.get(term, 1 / magnitude) * (1 - kept.get(term, 0)), 1) * magnitude))
            case ("mean", term, typical):
                return float(means.get(term, typical) / typical)
        return self._share(Condition(*factor[1:]), sum(means.get(term, 0.0) for term in factor[1]))

    def _share(self, condition: Condition, mean: float) -> float:
        """Return the share of entities that meet a condition, given the sum of its terms' means."""
        if condition.terms[0] not in self.objective.propositions:
            values = self.state.column(condition.terms[0])
            mean = np.count_nonzero(values >= condition.least) / max(len(values), 1)
        return 1 - min(mean, 1.0) if condition.negated else min(mean, 1.0)
