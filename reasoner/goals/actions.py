"""What the lattice says of each action type, indexed once before a match."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import IS, Influence, Term
from reasoner.goals.objective import Objective, names_effect
from reasoner.plans import Plan

Mask = NDArray[np.bool_]  # by action type


class Candidates(NamedTuple):
    """Actions that an actor could take now, or after getting to their targets."""

    types: NDArray[np.integer]
    targets: NDArray[np.integer]
    travel: NDArray[np.floating]  # turns

    def only(self, chosen: NDArray[np.bool_] | NDArray[np.integer]) -> "Candidates":
        return Candidates(self.types[chosen], self.targets[chosen], self.travel[chosen])


class Approach(NamedTuple):
    """A learned plan that gets an actor to where an action is legal."""

    name: str
    step: int  # the action type that does the getting there


class ActionIndex:
    """By action type: the active goals that it serves and harms, what it makes and uses up, and its plan."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.domain, self.model = objective, objective.domain, objective.model
        self.types = self.domain.actions
        self.index = {action.term: number for number, action in enumerate(self.types)}
        self.phrases = [action.term.phrase for action in self.types]
        self.serves: list[list[Influence]] = [[] for _ in self.types]
        self.harms: list[list[Influence]] = [[] for _ in self.types]
        for goal in objective.goals.values():
            for index, influences in ((self.serves, goal.means), (self.harms, goal.harms)):
                for influence in influences:
                    if influence.cause in self.index and not objective.is_incidental(influence):
                        index[self.index[influence.cause]].append(influence)
        wanted = ((goal, goal.wish) for goal in objective.goals.values() if goal.wish and goal.wish.direction > 0)
        self.wished = self.mask([])  # the actions that only a wish has a use for
        for goal, wish in wanted:
            for action in (self.index[term] for term in wish.actions if not self.serves[self.index[term]]):
                self.serves[action] = [
                    Influence("action", self.types[action].term, goal.term, 1, wish.source, magnitude=0.0)
                ]
                self.wished[action] = True
        self.allowed = np.array([bool(served) for served in self.serves], bool) & ~self.named(objective.always_barred)
        self.served = [
            [means.effect for means in sorted(served, key=self._specificity, reverse=True)] for served in self.serves
        ]
        """The goals that it serves. The first is the thing that it is for, as "has Granary" for "build Granary"."""
        self.providers: dict[Term, list[int]] = {}  # by proposition: the allowed actions that make it true
        for action in np.flatnonzero(self.allowed).tolist():
            for means in self.serves[action]:
                if means.effect in objective.propositions and means.sign > 0:
                    self.providers.setdefault(means.effect, []).append(action)
        self.makes = {
            action: term for term, found in self.providers.items() if term.predicate == IS for action in found
        }
        plans = [plan for plan in self.model.plans if self._is_approach(plan)]
        self.approaches = self._approaches(plans)
        self.planned = self.named(plan.achieves for plan in plans)
        self.uses_up, posts = self._ending()
        self.ends_actor = self.uses_up | posts
        self.unique = self.mask([action for action in self.index.values() if self._is_unique(action)])
        self.abilities = self._abilities()
        common = np.logical_and.reduce(list(self.abilities.values())) if self.abilities else False
        self.special = self.planned & ~np.asarray(common)  # the planned actions that only some kinds can do
        self.scraps = self.uses_up & ~self.planned & np.asarray(common)  # any actor can end itself so, anywhere
        direct = (each for each in self.model.influences if each.kind == "direct" and each.sign > 0)
        self.inflows = {each.effect: each.cause for each in direct}  # by stock: what fills it
        self.stocks = set(self.inflows) | {term for action in self.types for term, _ in action.costs}

    def mask(self, actions: list[int]) -> Mask:
        """Return a set of action types as a mask."""
        mask = np.zeros(len(self.phrases), bool)
        mask[actions] = True
        return mask

    def named(self, terms: Iterable[Term]) -> Mask:
        return self.mask([self.index[term] for term in terms if term in self.index])

    def excludes(self, action: int) -> list[Term]:
        """Return the propositions that must be false for an action to be legal."""
        return [term for need in self.types[action].preconditions if need.negated for term in need.terms]

    def _is_unique(self, action: int) -> bool:
        """Tell whether only one of my actors can do an action: it is barred once I have what it names."""
        term = self.types[action].term
        named = [each for each in self.excludes(action) if each.argument and each.argument == term.argument]
        return term.entity != self.domain.me and any(each.entity == self.domain.me for each in named)

    def _specificity(self, means: Influence) -> tuple[bool, ...]:
        goal, is_stated = means.effect, means.source.kind != "demonstration"
        return names_effect(means), goal in self.objective.counted, goal in self.objective.propositions, is_stated

    def _approaches(self, plans: list[Plan]) -> dict[int, Approach]:
        """Return a plan for each action. The first step that an actor learned for one action serves for the others."""
        steps = {plan.achieves.entity: plan.steps[0].term for plan in plans}
        names = {plan.achieves: plan.name for plan in plans}
        return {
            action: Approach(names.get(term, f"{step.phrase}, then {term.phrase}"), self.index[step])
            for term, action in self.index.items()
            if (step := steps.get(term.entity))
        }

    def _is_approach(self, plan: Plan) -> bool:
        first, *rest = (step.term for step in plan.steps)
        aimed = first in self.index and self.types[self.index[first]].target and first not in self.objective.unwanted
        return bool(aimed) and rest == [plan.achieves] and rest[0] in self.index

    def _ending(self) -> tuple[Mask, Mask]:
        """Return the actions that use up their actor, and those that leave it in a state that it has to keep."""
        uses_up, posts = self.mask([]), self.mask([])
        for influence in self.model.influences:
            if influence.kind == "action" and (action := self.index.get(influence.cause)) is not None:
                actor, effect = influence.cause.entity, influence.effect
                uses_up[action] |= influence.sign < 0 and self.objective.counted.get(effect) == actor
                posts[action] |= (
                    action in self.approaches and effect.entity == actor and effect in self.excludes(action)
                )
        return uses_up, posts

    def _abilities(self) -> dict[Term, Mask]:
        """Return, for each kind of actor, the allowed actions of its roles (Hinrichs & Forbus, section 3.7)."""
        abilities = {term: self.mask([]) for term in self.domain.propositions if term.predicate == IS}
        for role in self.objective.roles:
            entity, actions = role.actions[0].entity, self.named(role.actions) & self.allowed
            for kind, able in abilities.items():
                if kind.entity == entity and (kind.argument in role.actors or role.actors == (entity,)):
                    able |= actions
        for kind, able in abilities.items():
            able |= self.wished & self.allowed & [action.term.entity == kind.entity for action in self.types]
        return abilities
