"""How the user's wishes stand in a match: which are in force, for whom, and how far each is from its target."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from reasoner.domain import IS, Condition, Domain, Term
from reasoner.goals.operators import Levels, holds, unknown
from reasoner.goals.state import StateView
from reasoner.lattice.structure import Goal
from reasoner.lattice.wish import Wish
from reasoner.model import Model
from reasoner.sample import Action, Entity

USUAL_LENGTH = 100  # turns, for "early" and "late" in a game that does not tell when it ends
CERTAIN = 0.5  # a smaller effect of an action is an average over times when it had none
ALL = Entity("", 0)  # stands for everything that a target is about, where it is not for each entity


class Progress:
    """One wish in one match. `update` is called whenever the state has changed."""

    def __init__(self, goal: Goal, wish: Wish, state: StateView, model: Model) -> None:
        self.goal, self.wish, self.state, self.match = goal, wish, state, state.match
        occasion, actions = wish.occasion, self.match.domain.actions
        self.types = {number for number, action in enumerate(actions) if action.term in wish.actions}
        self.since, self.until = self._turn(occasion.since), self._turn(occasion.until)
        self.due = self._turn(wish.due)
        self.least = 1.0 if wish.kind == "achieve" else -np.inf if wish.least is None else wish.least
        self.most = 0.0 if wish.kind == "prevent" else np.inf if wish.most is None else wish.most
        self.has_target = wish.kind in ("achieve", "prevent", "level")
        acted = {each.effect for each in model.influences if each.kind == "action"}
        self.is_event = wish.kind == "achieve" and not wish.each and {*model.standing, *acted}.isdisjoint(wish.terms)
        """Its proposition is true only for a moment, as touching a key is, so once is enough."""
        self.sizes = (
            influence_on(wish.terms, self.match.domain, model) if wish.terms else dict.fromkeys(wish.actions, 1.0)
        )
        """By action or proposition: how much it adds to what the wish is about."""
        self.counted = next((one for one in self.match.domain.relations if (one.count,) == wish.terms), None)
        """The relation whose objects it counts, if it does."""
        self._spending = self._spending_actions(model)
        self.sizes = {term: size for term, size in self.sizes.items() if term not in self._spending}
        self._spent: set[int] = set()  # the actors that have been used up for a job since the last update
        tallied = (test for test in occasion.after + occasion.before if test.change)
        self._tallies = {
            test: Progress(
                goal, Wish("level", wish.source, test.terms, (), test.least, np.inf, change=test.change), state, model
            )
            for test in tallied
        }
        self._has_begun, self._has_ended = not occasion.after, False
        self._tally: dict[Entity, float] = defaultdict(float)
        self._values: dict[int, float] | None = None  # by entity's id, at the last update
        self._actions_read = 0

    @property
    def in_force(self) -> bool:
        """Whether its time has come and is not over. Its conditions may still hold for some entities only."""
        return self._has_begun and not self._has_ended and self.since <= self.match.turn < self.until

    def applies(self, levels: Levels = unknown) -> bool:
        """Tell whether it is in force in the state as one actor meets it or, by default, for anything at all."""
        return self.in_force and all(self.holds(condition, levels) for condition in self.wish.occasion.where)

    def is_general(self) -> bool:
        """Tell whether its conditions are the same for every actor and target."""
        several = {relation.object for relation in self.match.domain.relations}
        several |= {action.target for action in self.match.domain.actions}
        return all(each.total or each.terms[0].entity not in several for each in self.wish.occasion.where)

    def holds(self, condition: Condition, levels: Levels = unknown) -> bool:
        """Test a condition in the state as an actor meets it or, where that does not tell, on any entity."""
        if condition.change:
            return (self._tallies[condition].level(unknown) or 0) >= condition.least
        if not condition.total and (found := holds(condition, levels)) is not None:
            return found
        values = np.concatenate([self.state.column(term) for term in condition.terms])
        return (
            bool((values.sum() if condition.total else values.max(initial=-np.inf)) >= condition.least)
            != condition.negated
        )

    def update(self) -> None:
        wish, history = self.wish, self.match.history
        for _, action in history[self._actions_read :]:
            if not (wish.terms or self.types.isdisjoint(self.match.types_of(action))) and self.in_force:
                self._tally[action.actor if wish.each else ALL] += 1
            if self.match.domain.actions[action.type].term in self._spending:
                self._spent.add(action.actor.id)
        self._actions_read = len(history)
        if wish.change or self.is_event:
            self._count_changes()
        for tally in self._tallies.values():
            tally.update()
        self._has_begun |= all(map(self.holds, wish.occasion.after))
        self._has_ended |= bool(wish.occasion.before) and all(map(self.holds, wish.occasion.before))

    def levels(self) -> dict[Entity, float]:
        """Return what is compared with the target, for each entity that the wish is for now."""
        wish = self.wish
        if not wish.each:
            return {ALL: self.level(unknown) or 0.0} if self.applies() else {}
        if not self.in_force or not self.state.count(wish.each):
            return {}
        entities = [Entity(wish.each, id) for id in self.state.sample.tables[wish.each].ids.tolist()]
        is_tallied = wish.change or not wish.terms
        values = [self._tally[each] for each in entities] if is_tallied else self._summed().tolist()
        return {each: value for each, value in zip(entities, values, strict=True) if self._is_for(each)}

    def level(self, levels: Levels, actor: Entity | None = None) -> float | None:
        """Return what is compared with the target, for an actor or for all; None if that cannot be told."""
        wish = self.wish
        if wish.change or self.is_event or not wish.terms:
            return self._tally[ALL] if not wish.each else self._tally[actor] if actor else None
        if not wish.each:
            return self.amount()
        values = [levels(term) for term in wish.terms]
        return None if None in values else sum(filter(None, values))

    def gap(self, level: float) -> float:
        """Return by how much a level has to rise, or if negative to fall, to meet the target."""
        return float(np.clip(level, self.least, self.most) - level)

    def amount(self) -> float:
        """Return the sum of its terms over all entities."""
        return float(sum(self.state.column(term).sum() for term in self.wish.terms))

    def _is_for(self, entity: Entity) -> bool:
        return not self.wish.occasion.where or self.applies(self.state.seen_by(entity))

    def _summed(self) -> np.ndarray:
        """Return the sum of its terms, by entity."""
        return np.sum([self.state.column(term) for term in self.wish.terms], axis=0)

    def _count_changes(self) -> None:
        """Add up the rises, or the falls, since the last update. An entity that appears or goes is one too."""
        wish, entity = self.wish, self.wish.terms[0].entity
        if self.counted and wish.change < 0 and entity == self.match.domain.me:  # so that a new one hides no loss
            values = {one.id: 1.0 for some in self.state.by_subject(self.counted).values() for one in some}
        elif len({term.entity for term in wish.terms}) > 1 or not self.state.count(entity):
            values = {0: self.amount()}
        else:
            values = dict(zip(self.state.sample.tables[entity].ids.tolist(), self._summed().tolist(), strict=True))
        before = self._values if self._values is not None else {} if self.is_event else values
        for id in values.keys() | before.keys() if self.in_force else ():
            moved = (wish.change or 1) * (values.get(id, 0.0) - before.get(id, 0.0))
            if moved > 0 and id not in self._spent and ((id in values and id in before) or not wish.each):
                self._tally[Entity(entity, id) if wish.each else ALL] += moved
        self._values, self._spent = values, set()

    def _spending_actions(self, model: Model) -> set[Term]:
        """Return, for a limit on losses of actors, the jobs that use one up. Those are what it was made for."""
        wish, planned = self.wish, {plan.achieves for plan in model.plans}
        if wish.change >= 0 or wish.most is None:
            return set()
        kinds = {term.entity for term in wish.terms if term.predicate == IS}
        relations = (one for one in self.match.domain.relations if one.count in wish.terms or one.object in kinds)
        counted = {(one.object, one.count) for one in relations}
        ending = (each for each in model.influences if each.kind == "action" and each.sign < 0)
        return {each.cause for each in ending if (each.cause.entity, each.effect) in counted} & planned

    def _turn(self, moment: float | None) -> float:
        last = self.match.last_turn or USUAL_LENGTH
        return (
            np.inf
            if moment is None
            else last + moment
            if moment < 0
            else round(last * moment)
            if moment < 1
            else moment
        )


def progress_of(goals: Iterable[Goal], state: StateView, model: Model) -> list[Progress]:
    """Return a record for each wish among some goals."""
    return [Progress(goal, goal.wish, state, model) for goal in goals if goal.wish]


def seen_at(state: StateView, action: Action) -> Levels:
    """Return a reader of an action's target, and of all else as its actor meets it.

    If both are of one type, as when a unit repairs another, a kind is that of either.
    """
    target, own = Entity(state.match.domain.actions[action.type].target, action.target), state.seen_by(action.actor)

    def level(term: Term) -> float | None:
        if action.target < 0 or term.entity != target.type:
            return own(term)
        if target.type != action.actor.type:
            return state.value(term, target)
        return (term.predicate == IS and state.value(term, target)) or own(term)

    return level


def influence_on(terms: tuple[Term, ...], domain: Domain, model: Model) -> dict[Term, float]:
    """Return how much one of each action, or each proposition's coming true, changes the sum of some terms.

    That is its cost or its own effect or, failing those, the effect of the state that it brings about: an action that
    makes a sentry adds to the garrison, and one that makes another of two exclusive states true ends the first.
    """
    propositions = set(domain.propositions)
    sizes: dict[Term, float] = dict.fromkeys(propositions.intersection(terms), 1.0)
    for total in model.totals:
        if propositions.issuperset(total.terms) and not set(terms).isdisjoint(total.terms):
            sizes = dict.fromkeys(total.terms, -1.0) | sizes
    certain = [each for each in model.influences if each.magnitude >= CERTAIN and not each.proportional]
    for each in certain:
        if each.effect in terms and each.kind in ("action", "depends") and each.cause not in terms:
            sizes[each.cause] = each.sign * each.magnitude
            for condition in each.conditions if each.relation and each.sign > 0 else ():  # the kinds that count
                sizes |= {
                    term: each.magnitude for term in condition.terms if term.predicate == IS and not condition.negated
                }
    states = dict(sizes)
    for each in certain:
        if each.kind == "action" and each.sign > 0 and each.effect in states and each.cause not in sizes:
            sizes[each.cause] = each.magnitude * states[each.effect]
    return sizes | {action.term: -amount for action in domain.actions for term, amount in action.costs if term in terms}
