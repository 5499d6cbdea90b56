"""A domain's actions as planning operators, and a moment of a match in the planner's terms."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import Targets, offered
from reasoner.domain import IS, ActionType, Condition, Domain, Term
from reasoner.game import Match
from reasoner.sample import Entity, Sample

State = Mapping[str, float]  # an entity's terms by their phrases; those that are 0 may be left out


class Operator(NamedTuple):
    """An action type with its preconditions and postconditions on the player's own terms."""

    term: Term
    target: str
    kinds: frozenset[str]  # of actor; any, if empty
    needs: tuple[Condition, ...]
    costs: dict[Term, float]
    gives: dict[Term, float]

    def suits(self, kind: str) -> bool:
        return not self.kinds or kind in self.kinds

    def is_actor(self, need: Condition) -> bool:
        """Tell whether a precondition only says that an actor must exist."""
        return all(term.argument in self.kinds for term in need.terms)


class Vocabulary:
    """A domain, indexed for planning."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        entities = {term.entity for term in domain.quantities + domain.propositions} | {domain.me}
        self.phrases = {entity: [term.phrase for term in domain.terms_of(entity)] for entity in entities}
        self.operators = [self._operator(action) for action in domain.actions]
        self.numbers = {operator.term: number for number, operator in enumerate(self.operators)}
        self.by_text = {str(operator.term): operator for operator in self.operators}
        self.stocks = list(dict.fromkeys(stock for operator in self.operators for stock in operator.costs))
        self.counts = {term.argument: term for one in self.operators if one.costs for term in one.gives}  # by kind
        self.kinds = {
            entity: {
                column: term.argument for column, term in enumerate(domain.terms_of(entity)) if term.predicate == IS
            }
            for entity in {operator.term.entity for operator in self.operators}
        }

    def _operator(self, action: ActionType) -> Operator:
        me, terms = self.domain.me, [t for need in action.preconditions if not need.negated for t in need.terms]
        return Operator(
            action.term,
            action.target,
            frozenset(term.argument for term in terms if term.predicate == IS and term.entity == action.term.entity),
            tuple(need for need in action.preconditions if all(term.entity == me for term in need.terms)),
            dict(action.costs),
            {
                influence.effect: influence.magnitude
                for influence in self.domain.stated
                if influence.cause == action.term and influence.sign > 0 and influence.effect.entity == me
                if not influence.conditions
            },
        )


def holds(condition: Condition, state: State) -> bool:
    return any(state.get(term.phrase, 0.0) >= condition.least for term in condition.terms) != condition.negated


class Situation:
    """What the player sees now. Nothing is sampled until it is asked for."""

    def __init__(self, match: Match, vocabulary: Vocabulary) -> None:
        self.match, self.vocabulary = match, vocabulary

    @cached_property
    def sample(self) -> Sample:
        return self.match.sample()

    @cached_property
    def state(self) -> dict[str, float]:
        """The player's own terms."""
        me = self.vocabulary.domain.me
        return dict(zip(self.vocabulary.phrases[me], self.sample.tables[me].values[0].tolist(), strict=True))

    @cached_property
    def actors(self) -> dict[Entity, str]:
        """Each actor's kind, or nothing if its type has no kinds."""
        kinds: dict[Entity, str] = {}
        for entity, columns in self.vocabulary.kinds.items():
            if columns:
                table, names = self.sample.tables[entity], list(columns.values())
                found = table.values[:, list(columns)].argmax(axis=1).tolist()
                kinds.update((Entity(entity, id_), names[n]) for id_, n in zip(table.ids.tolist(), found, strict=True))
        return {actor: kinds.get(actor, "") for actor in self.match.actors()}

    def targets(self, number: int, actor: Entity) -> tuple[NDArray[np.integer], NDArray[np.floating]]:
        """Return an actor's targets for an action type, and how many turns away each is."""
        if (places := offered(self.match, Targets)) and (prospects := places.prospects(actor, np.array([number]), ())):
            return prospects.targets, prospects.turns
        options = self.match.options(actor)
        targets = options.targets[options.types == number]
        return targets, np.zeros(len(targets))

    def features(self, entity: str, ids: NDArray[np.integer]) -> NDArray[np.float32]:
        """Return the terms of some entities of a type, by row."""
        if entity not in self.sample.tables:
            return np.zeros((len(ids), 0), np.float32)
        table = self.sample.tables[entity]
        return table.values[np.searchsorted(table.ids, ids)]

    def after_spending(self, operator: Operator) -> None:
        """Take the costs of an action just given off the state."""
        for stock, amount in operator.costs.items():
            self.state[stock.phrase] -= amount
