"""What the actions of plans are worth, and why: their predicted changes times the goals' marginal values."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import Targets, offered
from reasoner.domain import Term
from reasoner.goals.actions import Candidates
from reasoner.goals.attribution import Attribution
from reasoner.goals.effects import Effects, Prediction
from reasoner.goals.explanation import Contribution, Reason
from reasoner.goals.network import Array
from reasoner.goals.operators import holds
from reasoner.goals.prices import Valuation
from reasoner.goals.progress import Progress, seen_at
from reasoner.lattice.wish import STRONG
from reasoner.sample import Action, Entity


class Worths(NamedTuple):
    """Some actions, each at one target, as if they took effect now."""

    prediction: Prediction
    parts: Array  # by action, then by effect
    attribution: Attribution
    urges: dict[int, tuple[float, tuple[str, ...]]]  # by action: the factor that wishes put on it, and their names

    @property
    def totals(self) -> Array:
        totals: Array = self.parts.sum(axis=1)
        return totals

    def contributions(self, row: int) -> list[Contribution]:
        """Return one action's parts. A change to its target is said to be that: "for -60 enemy hit points"."""
        attribution, prediction = self.attribution, self.prediction.only([row])
        target = attribution.actions.types[prediction.types[0]].target
        return [
            part._replace(words=part.words.replace(part.goal.phrase, str(part.goal)))
            if part.goal.entity == target
            else part
            for part in attribution.parts(prediction, self.parts[row], attribution.valuation.now)
        ]


class PlanValues:
    """The player's values, as its plans ask for them."""

    def __init__(self, effects: Effects, valuation: Valuation) -> None:
        self.effects, self.valuation, self.explainer = effects, valuation, valuation.explainer
        self.state, self.actions, self.objective = effects.state, effects.actions, valuation.objective
        self.match = self.state.match
        self.me = Entity(self.match.domain.me, 0)
        self._targets = offered(self.match, Targets)

    def wishes(self) -> list[Progress]:
        """Return the user's wishes that bear on anything now."""
        return [each for each in self.objective.wishes.current() if each.applies()] if self.objective.wishes else []

    def is_barred(self, action: int, saved: Collection[Term] = ()) -> bool:
        """Tell whether an action is barred for all actors, other than by a bound on a stock that can be `saved` up."""
        term, wishes, levels = self.actions.types[action].term, self.objective.wishes, self.state.mine
        if term not in self.objective.barred(self.match.turn, levels):
            return False
        if not wishes or term in self.objective.always_barred:
            return True
        return any(
            term in wishes.breaking(each, levels) for each in self.wishes() if set(saved).isdisjoint(each.wish.terms)
        )

    def permits(self, action: Action) -> bool:
        barred = self.objective.barred(self.match.turn, self.state.seen_by(action.actor))
        return self.actions.types[action.type].term not in barred and self.urge(action)[0] > 0

    def urge(self, action: Action) -> tuple[float, tuple[str, ...]]:
        """Return the factor that the wishes which name an action put on its worth at its target, and their names."""
        factor, names = 1.0, []
        for progress in self.wishes():
            if action.type in progress.types and progress.applies(seen_at(self.state, action)):
                wish, is_short = progress.wish, progress.gap(progress.level(self.state.mine) or 0) > 0
                strength = wish.strength ** (1 if progress.is_general() else 2)  # a target must outweigh nearer ones
                factors = {"never": 0, "less": 1 / strength, "more": strength * progress.goal.priority}
                factor *= factors.get(wish.kind, STRONG if is_short else 1)
                names.append(progress.goal.name)
        return factor, tuple(names)

    def usual(self, actions: list[int], actor: Entity | None = None) -> Worths:
        """Return the worth of action types by their learned effects, whatever the target."""
        return self._worths(self.effects.typical(np.array(actions)), actor)

    def at(self, actor: Entity, types: NDArray[np.integer], targets: NDArray[np.integer], own: bool = True) -> Worths:
        """Return the worth of actions at their targets, once the player's own states allow them.

        The weights are those that hold for the actor only if it is its `own` decision.
        """
        assumed = {term for action in set(types.tolist()) for term in self.states_needed(action)}
        candidates = Candidates(types, targets, np.zeros(len(types)))
        prediction, _ = self.effects.predict(actor, candidates, self.valuation.turns_left, assumed)
        worths = self._worths(prediction, actor if own else None)
        for row, (action, target) in enumerate(
            zip(types.tolist(), targets.tolist(), strict=True) if self.wishes() else ()
        ):
            worths.urges[row] = self.urge(Action(action, actor, target))
            worths.parts[row] *= worths.urges[row][0]
        return worths

    def states_needed(self, action: int) -> list[Term]:
        """Return the propositions of the player's that an action or its effects need, and that are goals."""
        conditions = [need for each in self.actions.serves[action] for need in each.conditions]
        needed = (
            need.terms[0] for need in (*conditions, *self.actions.types[action].preconditions) if not need.negated
        )
        states = (term for term in needed if term.entity == self.me.type and term in self.objective.propositions)
        return [term for term in dict.fromkeys(states) if term in self.objective.goals]

    def may_pay(self, action: int, apart_from: Collection[Term]) -> bool:
        """Tell whether an action has an effect that is worth something now, apart from those on some goals."""
        values, index = self.valuation.values(), self.effects.network.index
        return any(
            values.full[values.rows(self.valuation.now), index[each.effect]] * each.sign > 0
            and (each.sign > 0 or self.state.mine(each.effect) != 0)
            and all(holds(need, self.state.mine) is not False for need in each.conditions)
            for each in self.actions.serves[action]
            if each.effect not in apart_from
        )

    def targets(self, action: int, actor: Entity) -> tuple[NDArray[np.integer], NDArray[np.floating]]:
        """Return an actor's targets for an action type, and how many turns away each is."""
        if self._targets and (prospects := self._targets.prospects(actor, np.array([action]), ())):
            return prospects.targets, prospects.turns
        targets = self.match.options_among(actor, self.actions.mask([action])).targets
        return targets, np.zeros(len(targets))

    def nearest(self, action: int, actor: Entity) -> Action | None:
        targets, turns = self.targets(action, actor)
        return Action(action, actor, int(targets[turns.argmin()])) if len(targets) else None

    def passed_down(
        self, above: Contribution, goal: Term, worth: float, words: str = "", is_price: bool = False
    ) -> Contribution | None:
        """Return the worth that a goal has for being needed by another; None unless the lattice links the two."""
        if above.goal not in self.objective.parents.get(goal, ()):
            return None
        parent = above._replace(worth=worth, words="", is_price=is_price)
        weight = self.objective.weights(self.match.turn, self.state.mine).get(goal, 1.0)
        return Contribution(goal, worth * weight, words, lambda: [parent])

    def reason(self, action: int, parts: Iterable[Contribution]) -> Reason:
        usual = Attribution(self.valuation, self.valuation.values(), self.me, {}).usual
        return self.explainer.reason(parts, usual, self.match.turn, self.state.mine, None, self.actions.served[action])

    def _worths(self, prediction: Prediction, actor: Entity | None) -> Worths:
        values, prediction = self.valuation.values(actor), prediction._replace(turns=np.zeros(len(prediction.types)))
        attribution = Attribution(self.valuation, values, actor or self.me, {})
        attribution.is_deciding = False
        return Worths(prediction, prediction.parts(values, self.valuation.now), attribution, {})
