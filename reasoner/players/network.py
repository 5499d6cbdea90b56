"""The lattice's links as arrays, sized to the present state of a match."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Condition, Influence, Term
from reasoner.goals.state import StateView
from reasoner.players.repertoire import Repertoire

Array = NDArray[np.float64]

LEAST_DANGER = 0.03  # the chance a turn that a unit of a guard averts, where it is outmatched; averages understate it


class Gradients(NamedTuple):
    """How much each cause changes each effect, summed over the entities that it reaches. By cause, then by effect."""

    at_once: Array
    per_turn: Array
    guarding: Array  # per turn too, but only for an entity in danger


class Network:
    """The active goals' terms, those that others influence first, and the influences among them."""

    def __init__(self, repertoire: Repertoire, scene: StateView) -> None:
        self.scene, self.repertoire = scene, repertoire
        lattice, model = repertoire.lattice, repertoire.model
        self.inflows = {each.effect: each.cause for each in model.influences if each.kind == "direct" and each.sign > 0}
        self.stocks = set(self.inflows) | {term for action in repertoire.domain.actions for term, _ in action.costs}
        self.edges = [
            influence
            for link in lattice.links
            if link.parent in lattice.chains and link.child in lattice.chains
            for influence in link.evidence
            if influence.cause == link.child and self._carries_worth(influence)
        ]
        self._sums: dict[Term, set[Term]] = {}
        for edge in self.edges:
            if edge.kind == "indirect" and edge.sign > 0:
                self._sums.setdefault(edge.cause, set()).add(edge.effect)
        self.hazards = [
            edge for edge in self.edges if edge.kind == "likelihood" and edge.sign < 0 and edge.effect in model.standing
        ]
        self.endangered = {hazard.effect for hazard in self.hazards}
        effects = {edge.effect for edge in self.edges} | set(lattice.tops) | self.stocks | set(scene.match.previewed)
        self.terms = sorted(lattice.chains, key=lambda term: term not in effects)
        self.inner = sum(term in effects for term in self.terms)
        self.index = {term: number for number, term in enumerate(self.terms)}
        self.made_by = {  # the things that only actions bring about
            term: [
                repertoire.index[means.cause]
                for means in lattice.by_term[term].means
                if means.cause in repertoire.index
            ]
            for term in self.terms
            if term not in effects and (term in repertoire.providers or term in repertoire.counted)
        }
        self._causes = np.array([self.index[edge.cause] for edge in self.edges], int)
        self._effects = np.array([self.index[edge.effect] for edge in self.edges], int)
        self._limits = [(number, edge.cause) for number, edge in enumerate(self.edges) if edge.kind == "limit"]
        self._sizes = np.array([edge.sign * edge.magnitude for edge in self.edges], float)
        self._gradual = np.array([self._is_gradual(edge) for edge in self.edges], int)  # which of the `Gradients`
        for number, edge in enumerate(self.edges):
            if self._guards(edge):  # a preview shows a guard only where it meets a hazard
                self._sizes[number] = max(edge.magnitude, LEAST_DANGER)
                self._gradual[number] += edge.cause not in scene.match.previewed
        self._factors = [[] if self._guards(edge) else self._factors_of(edge) for edge in self.edges]
        self._distinct = {factor: 0.0 for factors in self._factors for factor in factors}
        numbers = {factor: number for number, factor in enumerate(self._distinct)}
        width = max(map(len, self._factors), default=0)
        padded = [[numbers[factor] for factor in factors] + [-1] * (width - len(factors)) for factors in self._factors]
        self._factor_numbers = np.array(padded, int).reshape(len(self.edges), width)

    def gradients(self, spread: float, priced: Collection[Term], kept: Mapping[Term, float]) -> Gradients:
        """Return the influences' magnitudes for an average entity of the present state.

        What reaches all my entities of some type will reach `spread` times as many as there are now. A stock that
        is `priced` is worth only what it buys, and one that keeps a share of its bound, by `kept`, fills again sooner.
        """
        tables = self.scene.sample.tables
        means = {entity: table.values.mean(axis=0).tolist() for entity, table in tables.items() if len(table.ids)}
        factors = np.array([*(self._measure(factor, means, spread, kept) for factor in self._distinct), 1.0])
        sizes = self._sizes * factors[self._factor_numbers].prod(axis=1)
        sizes[[number for number, stock in self._limits if stock in priced]] = 0
        matrices = np.zeros((3, len(self.terms), self.inner))
        np.add.at(matrices, (self._gradual, self._causes, self._effects), sizes)
        return Gradients(*matrices)

    def weighed_at(self, term: Term) -> list[int]:
        """Return where a goal's priority counts: at the previewed quantities that it adds to, or else at itself.

        A preview shows a sum and not its parts, so a priority on a part would otherwise go unheeded.
        """
        previewed, found, waiting = self.scene.match.previewed, {term}, [term]
        while waiting and term not in self.repertoire.propositions:
            if (part := waiting.pop()) not in previewed:
                sums = self._sums.get(part, set()) - found
                found |= sums
                waiting += sums
        return [self.index[each] for each in previewed if each in found] or [self.index[term]]

    def _carries_worth(self, influence: Influence) -> bool:
        """Tell whether worth flows along an influence. What a stock buys is priced by the actions that spend it."""
        if influence.kind == "rate":
            providers = self.repertoire.providers.get(influence.effect, ())
            return not any(self.repertoire.domain.actions[action].costs for action in providers)
        return influence.kind not in ("action", "enables")

    def _guards(self, edge: Influence) -> bool:
        """Tell whether an influence protects something standing against a hazard."""
        return edge.kind == "likelihood" and edge.sign > 0 and edge.effect in self.endangered

    def _is_gradual(self, edge: Influence) -> bool:
        if edge.kind == "likelihood":
            return edge.effect in self.repertoire.model.standing or edge.effect in self.repertoire.lattice.tops
        return edge.kind in ("direct", "rate") or (edge.kind == "depends" and edge.effect in self.inflows)

    def _factors_of(self, edge: Influence) -> list[tuple]:
        """Return what scales an influence's magnitude in a given state."""
        factors: list[tuple] = [("holds", need.terms, need.least, need.negated) for need in edge.conditions]
        if edge.relation:
            factors.append(("reach", edge.relation, edge.cause.entity))
        if edge.times and edge.typical:
            factors.append(("mean", edge.times, edge.typical))
        if edge.kind == "limit" and edge.cause.entity != self.repertoire.domain.me and edge.magnitude:
            limits = (limit for limit in self.repertoire.model.limits if limit.quantity == edge.cause and limit.bound)
            factors += [("bound", limit.bound, edge.magnitude) for limit in limits][:1]
        if edge.proportional:
            factors.append(("mean", edge.effect, 1.0))
        return factors

    def _measure(
        self, factor: tuple, means: dict[str, list[float]], spread: float, kept: Mapping[Term, float]
    ) -> float:
        def mean(term: Term, default: float) -> float:
            known = term.entity in means and term in self.scene.columns
            return means[term.entity][self.scene.columns[term]] if known else default

        match factor:
            case ("reach", relation, entity):
                pairs = len(self.scene.sample.relations.get(relation, ()))
                ahead = spread if entity == self.repertoire.domain.me else 1.0
                return ahead * pairs / self.scene.count(entity) if pairs else 1.0
            case ("bound", term, magnitude):  # a stock yields one unit each time that it fills
                return float(1 / (max(mean(term, 1 / magnitude) * (1 - kept.get(term, 0)), 1) * magnitude))
            case ("mean", term, typical):
                return float(mean(term, typical) / typical)
        return self._share(Condition(*factor[1:]), sum(mean(term, 0.0) for term in factor[1]))

    def _share(self, condition: Condition, mean: float) -> float:
        """Return the share of entities that meet a condition, given the sum of its terms' means."""
        if condition.terms[0] not in self.repertoire.propositions:
            values = self.scene.column(condition.terms[0])
            mean = np.count_nonzero(values >= condition.least) / max(len(values), 1)
        return 1 - min(mean, 1.0) if condition.negated else min(mean, 1.0)
