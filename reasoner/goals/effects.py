"""What actions are predicted to change, and how long they take."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import Previews
from reasoner.domain import Influence, Term
from reasoner.game import Options, Preview
from reasoner.goals.actions import Candidates
from reasoner.goals.network import Array, InfluenceNetwork
from reasoner.goals.values import Values
from reasoner.sample import Entity

NEVER = 1e9  # turns
TRICKLE = 0.5  # a period: the least inflow that is reckoned with


class Prediction(NamedTuple):
    """What some actions would do. Each array is by action."""

    types: NDArray[np.integer]
    turns: Array  # until the effect, the way there included
    terms: NDArray[np.integer]  # then by effect: an index of `InfluenceNetwork.terms`
    changes: Array  # then by effect
    is_measured: bool  # the first effects are a preview's, so the others count only for what that leaves out

    def only(self, rows: list[int] | NDArray[np.bool_]) -> "Prediction":
        return Prediction(self.types[rows], self.turns[rows], self.terms[rows], self.changes[rows], self.is_measured)

    def without(self, term: int) -> "Prediction":
        return self._replace(changes=np.where(self.terms == term, 0.0, self.changes))

    def times(self, factor: float) -> "Prediction":
        return self._replace(changes=self.changes * factor)

    def parts(self, values: Values, start: float) -> Array:
        """Return the worth of each effect of each action, if begun `start` turns after the values were made."""
        table = values.own if self.is_measured else values.full
        parts: Array = table[values.rows(start + self.turns)[:, None], self.terms] * self.changes
        return parts * values.solver.emphasis[self.types, None]

    def curves(self, values: Values) -> Array:
        """Return each action's worth by the row at which it takes effect."""
        table = values.own if self.is_measured else values.full
        changes = self.changes * values.solver.emphasis[self.types, None]
        curves: Array = (changes[:, None, :] @ table.T[self.terms])[:, 0]
        return curves


class Effects:
    """Predicts from the learned effects and, given `previews`, from the game's measurements where it has them."""

    def __init__(self, network: InfluenceNetwork, previews: Previews | None = None) -> None:
        self.network, self.previews = network, previews
        self.state, self.actions, self.parameters = network.state, network.actions, network.parameters
        self.measured = previews.previewed if previews else ()
        self._columns = [column for column, term in enumerate(self.measured) if term in network.index]
        self.shown = [self.measured[column] for column in self._columns]  # the first effects of a prediction
        self._learned = [
            [influence for influence in served + harmed if self._counts(influence)]
            for served, harmed in zip(self.actions.serves, self.actions.harms, strict=True)
        ]
        types = range(len(self.actions.types))
        self.delays = np.array([max((each.delay for each in learned), default=0.0) for learned in self._learned])
        self.paced = {action: cost for action in types if (cost := self._pacing_cost(action))}
        """By action: the cost that it waits for as a stock fills, instead of paying it at once."""
        self.costs = np.array([self.paced[action][1] if action in self.paced else 0.0 for action in types])
        self._newborn: list[tuple[int, int, Term]] = []  # an action, a column, and the inflow of what it creates
        rows = [[(term, 0.0) for term in self.shown] + self._sizes(action) for action in types]
        self._terms = np.zeros((len(rows), max([1, *map(len, rows)])), int)
        self._changes = np.zeros(self._terms.shape)
        for action, row in enumerate(rows):
            self._terms[action, : len(row)] = [network.index[term] for term, _ in row]
            self._changes[action, : len(row)] = [size for _, size in row]
        self._paces: dict[Entity, float] = {}  # by actor: the latest that a preview has shown
        self._least_turns = self.actions.mask(list(self.actions.approaches)) * 1.0  # a job takes its last turn

    def typical(self, types: NDArray[np.integer]) -> Prediction:
        """Return what actions have been seen to do on average, apart from what a preview shows."""
        return Prediction(types, self.delays[types], self._terms[types], self._changes[types], bool(self.measured))

    def update(self) -> None:
        """Take a new entity to yield what mine yield now on average."""
        for action, column, inflow in self._newborn:
            self._changes[action, column] = self.usual(inflow)

    def usual(self, inflow: Term) -> float:
        """Return an inflow's mean over my entities, or a guess if there are none yet."""
        seen, tuned = self.state.column(inflow), self.parameters
        return max(float(seen.mean()), TRICKLE / tuned.period) if seen.any() else tuned.newborn_inflow / tuned.period

    def predict(
        self, actor: Entity, candidates: Candidates, turns_left: int, assumed: Collection[Term] = ()
    ) -> tuple[Prediction, Preview | None]:
        """Return what an actor's candidates would do, and the preview behind that if there is one.

        The `assumed` propositions are taken to hold, as a plan will see to them first.
        """
        prediction = self.typical(candidates.types)
        if not self.previews:
            return self._by_learned_effects(actor, candidates, prediction, assumed), None
        preview, tuned = self.previews.preview(actor, Options(candidates.types, candidates.targets)), self.parameters
        if preview.pace:
            self._paces[actor] = preview.pace
        changes = preview.changes
        if preview.meanwhile is not None:
            payback = np.clip(turns_left - preview.turns, 1, tuned.turns(tuned.payback))
            changes = changes + preview.meanwhile.clip(max=0) * (np.minimum(preview.turns, NEVER) / payback)[:, None]
        prediction.changes[:, : len(self.shown)] = changes[:, self._columns]
        turns = np.maximum(preview.turns, self._least_turns[candidates.types])
        return prediction._replace(turns=np.minimum(candidates.travel + turns, NEVER)), preview

    def inflow(self, actor: Entity, action: int) -> float:
        """Return how fast the stock that an action waits for is filling, or is previewed to fill."""
        present = self.state.value(self.actions.inflows[self.paced[action][0]], actor) or 0.0
        return max(present, self._paces.get(actor, 0.0), TRICKLE / self.parameters.period)

    def _by_learned_effects(
        self, actor: Entity, candidates: Candidates, prediction: Prediction, assumed: Collection[Term]
    ) -> Prediction:
        pairs = zip(candidates.types.tolist(), candidates.targets.tolist(), strict=True)
        for row, (action, target) in enumerate(pairs):
            entities = actor, Entity(self.actions.types[action].target, target)
            for column, influence in enumerate(self._learned[action]):
                prediction.changes[row, column] *= self._scale(influence, entities, assumed)
            if action in self.paced and (held := self.state.value(self.paced[action][0], actor)) is not None:
                prediction.turns[row] = max(1, (self.paced[action][1] - held) / self.inflow(actor, action))
        turns = np.maximum(prediction.turns, self._least_turns[candidates.types])
        return prediction._replace(turns=turns + candidates.travel)

    def _counts(self, influence: Influence) -> bool:
        """Tell whether a learned effect adds to a preview. Of a free, instant action's workings that says all."""
        action = self.actions.index[influence.cause]
        free = not (self.actions.types[action].costs or action in self.actions.approaches or influence.delay)
        is_state = influence.effect in self.network.objective.propositions
        is_hazard = any(hazard.cause == influence.effect for hazard in self.network.hazards)
        return (
            not (self.measured and free)
            or is_hazard
            or (is_state and influence.effect.entity == influence.cause.entity)
        )

    def _pacing_cost(self, action: int) -> tuple[Term, float] | None:
        paced = (cost for cost in self.actions.types[action].costs if cost[0] in self.actions.inflows and cost[1] > 0)
        return next(paced, None) if self.delays[action] > 0 else None

    def _sizes(self, action: int) -> list[tuple[Term, float]]:
        """Return an action's learned effects, the costs that they leave out, and the inflows of what it creates."""
        index, counted = self.network.index, self.network.objective.counted
        sizes = [(each.effect, each.sign * each.magnitude) for each in self._learned[action]]
        known = {term for term, _ in sizes} | {self.paced.get(action, (None,))[0]}
        created = {counted.get(term) for term, size in sizes if size > 0}
        sizes += [(term, -amount) for term, amount in self.actions.types[action].costs if term not in known]
        covered = {*self.measured} - {hazard.cause for hazard in self.network.hazards}  # only those in sight are shown
        sizes = [(term, size) for term, size in sizes if term in index and term not in covered]
        for inflow in () if self.measured else self.actions.inflows.values():
            if inflow.entity in created and inflow in index and inflow not in known:
                self._newborn.append((action, len(sizes), inflow))
                sizes.append((inflow, 0.0))
        return sizes

    def _scale(self, influence: Influence, entities: tuple[Entity, ...], assumed: Collection[Term]) -> float:
        """Return how an effect here compares with its magnitude."""
        if any(
            self.state.fails(condition, *entities)
            for condition in influence.conditions
            if condition.terms[0] not in assumed
        ):
            return 0.0
        present, scale = self.state.value(influence.effect, *entities), 1.0
        if present is not None and influence.effect in self.network.objective.propositions:
            scale = float(influence.effect in self.actions.abilities or present != (influence.sign > 0))
        elif present is not None and influence.proportional:
            scale = present
        times = self.state.value(influence.times, *entities) if influence.times and influence.typical else None
        return scale if times is None else scale * times / influence.typical
