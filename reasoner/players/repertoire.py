"""What the lattice says of each action type, indexed once before a match."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import IS, Domain, Influence, Term
from reasoner.game import Knowledge
from reasoner.lattice.structure import Goal
from reasoner.plans import Plan


class Approach(NamedTuple):
    """A learned plan that gets an actor to where an action is legal."""

    name: str
    step: int  # the action type that does the getting there


class Repertoire:
    """By action type: the active goals that it serves and harms, what it makes and uses up, and its plan."""

    def __init__(self, domain: Domain, knowledge: Knowledge) -> None:
        self.domain, self.model, self.lattice = domain, knowledge.model, knowledge.lattice
        self.index = {action.term: number for number, action in enumerate(domain.actions)}
        self.phrases = [action.term.phrase for action in domain.actions]
        self.propositions = set(domain.propositions)
        self.counted = {relation.count: relation.object for relation in domain.relations if relation.count}
        self.serves: list[list[tuple[Goal, Influence]]] = [[] for _ in domain.actions]
        self.harms: list[list[tuple[Goal, Influence]]] = [[] for _ in domain.actions]
        acts = [each for each in self.model.influences if each.kind == "action" and each.sign > 0]
        self._making = {each.cause for each in acts if _names(each) or each.effect in self.counted}
        self._index_goals()
        self.allowed = np.array([bool(served) for served in self.serves], bool)
        self.allowed[self._barred()] = False
        self.purposes = [max(served, key=self._specificity)[0].name if served else "" for served in self.serves]
        self.providers = self._providers()
        self.makes = {
            action: term for term, actions in self.providers.items() if term.predicate == IS for action in actions
        }
        self.approaches = self._approaches()
        self.planned = self.mask([self.index[plan.achieves] for plan in self.model.plans if self._is_approach(plan)])
        self.uses_up, posts = self._ending()
        self.ends_actor = self.uses_up | posts
        self.unique = self.mask([action for action in self.index.values() if self._is_unique(action)])
        self.abilities = self._abilities()
        common = np.logical_and.reduce(list(self.abilities.values())) if self.abilities else False
        self.special = self.planned & ~np.asarray(common)  # the planned actions that only some kinds can do
        self.scraps = self.uses_up & ~self.planned & np.asarray(common)  # any actor can end itself so, anywhere

    def mask(self, actions: list[int]) -> NDArray[np.bool_]:
        """Return a set of action types as a mask."""
        mask = np.zeros(len(self.phrases), bool)
        mask[actions] = True
        return mask

    def excludes(self, action: int) -> list[Term]:
        """Return the propositions that must be false for an action to be legal."""
        return [term for need in self.domain.actions[action].preconditions if need.negated for term in need.terms]

    def _is_unique(self, action: int) -> bool:
        """Tell whether only one of my actors can do an action: it is barred once I have what it names."""
        term = self.domain.actions[action].term
        named = [each for each in self.excludes(action) if each.argument and each.argument == term.argument]
        return term.entity != self.domain.me and any(each.entity == self.domain.me for each in named)

    def _specificity(self, served: tuple[Goal, Influence]) -> tuple[bool, bool, bool]:
        goal, means = served
        return _names(means), goal.term in self.counted, goal.term in self.propositions

    def _is_incidental(self, influence: Influence) -> bool:
        """Tell whether an effect is a side effect on some state, of an action that is for making something else."""
        told = influence.source.kind == "instruction"
        return (
            influence.cause in self._making
            and influence.effect in self.propositions
            and not (_names(influence) or told)
        )

    def _index_goals(self) -> None:
        for term in self.lattice.chains:
            goal = self.lattice.by_term[term]
            for index, influences in ((self.serves, goal.means), (self.harms, goal.harms)):
                for influence in influences:
                    if influence.cause in self.index and not self._is_incidental(influence):
                        index[self.index[influence.cause]].append((goal, influence))

    def _barred(self) -> list[int]:
        """Return the actions that are forbidden, or that would bring about something whose goal is disabled."""
        disabled = (goal.term for goal in self.lattice.goals if not goal.enabled and goal.direction > 0)
        unwanted = {
            *self.lattice.forbidden,
            *(term for term in disabled if term in self.propositions or term in self.counted),
        }
        barred = set(self.lattice.forbidden)
        for influence in self.model.influences + self.lattice.told:
            if influence.effect in unwanted and influence.sign > 0 and not self._is_incidental(influence):
                barred.add(influence.cause)
        return [self.index[term] for term in barred if term in self.index]

    def _providers(self) -> dict[Term, list[int]]:
        """Return the allowed actions that make each proposition true."""
        providers: dict[Term, list[int]] = {}
        for action in np.flatnonzero(self.allowed).tolist():
            for goal, means in self.serves[action]:
                if goal.term in self.propositions and means.sign > 0:
                    providers.setdefault(goal.term, []).append(action)
        return providers

    def _approaches(self) -> dict[int, Approach]:
        """Return a plan for each action. The first step that an actor learned for one action serves for the others."""
        plans = [plan for plan in self.model.plans if self._is_approach(plan)]
        steps = {plan.achieves.entity: plan.steps[0].term for plan in plans}
        names = {plan.achieves: plan.name for plan in plans}
        return {
            action: Approach(names.get(term, f"{step.phrase}, then {term.phrase}"), self.index[step])
            for term, action in self.index.items()
            if (step := steps.get(term.entity))
        }

    def _is_approach(self, plan: Plan) -> bool:
        first, *rest = (step.term for step in plan.steps)
        aimed = first in self.index and self.domain.actions[self.index[first]].target
        return bool(aimed) and rest == [plan.achieves] and rest[0] in self.index and first not in self.lattice.forbidden

    def _ending(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Return the actions that use up their actor, and those that leave it in a state that it has to keep."""
        uses_up, posts = self.mask([]), self.mask([])
        for influence in self.model.influences:
            if influence.kind == "action" and (action := self.index.get(influence.cause)) is not None:
                actor, effect = influence.cause.entity, influence.effect
                uses_up[action] |= influence.sign < 0 and self.counted.get(effect) == actor
                posts[action] |= (
                    action in self.approaches and effect.entity == actor and effect in self.excludes(action)
                )
        return uses_up, posts

    def _abilities(self) -> dict[Term, NDArray[np.bool_]]:
        """Return, for each kind of actor, the allowed actions of its roles (Hinrichs & Forbus, section 3.7)."""
        abilities = {term: self.mask([]) for term in self.domain.propositions if term.predicate == IS}
        for role in self.lattice.roles:
            entity = role.actions[0].entity
            actions = self.mask([self.index[action] for action in role.actions]) & self.allowed
            for kind, able in abilities.items():
                if kind.entity == entity and (kind.argument in role.actors or role.actors == (entity,)):
                    able |= actions
        return abilities


def _names(influence: Influence) -> bool:
    """Tell whether an action's effect is on the very thing that the action names."""
    return influence.cause.argument == influence.effect.argument != ""
