"""The rational player's order of actions: breadth-first down the lattice, then by the options kept open."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Influence, Term
from reasoner.goals.state import StateView
from reasoner.lattice.structure import Goal
from reasoner.players.choice import Candidates, Ranking, Reason
from reasoner.players.repertoire import Repertoire
from reasoner.players.trellis import Trellis
from reasoner.sample import Action, Entity

NEARBY = 4  # turns from its maker within which a new actor must find a place for an action
SETTING_OUT = 5  # turns added to every journey, in comparing targets
TIE = 1e-6  # the weight of what only breaks ties: nearness, then cheapness


class Connection(NamedTuple):
    """How an action bears on a goal: at once, or by making legal the actions that do."""

    level: int  # of that goal; a top goal's is 0
    goals: tuple[str, ...]  # from the action's own effect up to the top
    means: Influence
    through: tuple[int, ...] = ()  # the actions that it makes legal on the way


class Levels:
    """Values an action by the highest goal that regression connects it to (Hinrichs & Forbus, section 4.2).

    Each level halves the value, the options that the action opens add less than a level, and we add the user's
    priorities and policies as factors.
    """

    def __init__(self, repertoire: Repertoire, scene: StateView, trellis: Trellis) -> None:
        self.repertoire, self.scene, self.trellis = repertoire, scene, trellis
        self.lattice, self.actions = repertoire.lattice, repertoire.domain.actions
        self._rivals = {
            term: total.terms
            for total in repertoire.model.totals
            for term in total.terms
            if term in repertoire.propositions and term not in repertoire.abilities
        }
        self._connections: dict[int, list[Connection]] = {}
        self._weights: dict[str, float] = {}
        self._nowhere = repertoire.mask([])
        self._effective = self._effective_goals()
        self._targets = np.array([action.target for action in self.actions])
        self._wanted = {entity: self._wanted_of(entity) for entity in set(self._targets.tolist()) - {""}}
        self._breadth = dict.fromkeys(self.lattice.chains, 0)
        for link in self.lattice.links:
            if link.child in self._breadth and link.parent in self._breadth:
                self._breadth[link.child] += -1 if link.kind == "conflict" else 1

        self._states = {  # the actions that put me in one of some exclusive states, with how many goals each serves
            action: max(self._breadth[term], 0)
            for term in self._rivals
            if term.entity == repertoire.domain.me
            for action in repertoire.providers.get(term, ())
        }

    def rank(self, actor: Entity, candidates: Candidates, taken: Sequence[Action]) -> Ranking:
        """Value each type's most appealing candidate that can have the effect."""
        self._weigh(actor)
        self._nowhere = self._without_prospects(actor, candidates, taken)
        values = np.zeros(len(candidates.types))
        found: dict[int, tuple[Connection, float, float]] = {}
        types, targets = candidates.types.tolist(), candidates.targets.tolist()
        for index in np.argsort(-self._appeal(candidates), kind="stable").tolist():
            action = types[index]
            if action not in found and (
                way := self._best(action, actor, Entity(self.actions[action].target, targets[index]))
            ):
                options, weight = self._options(action), self._weight(way)
                found[action] = way, options, weight
                cost = sum(amount for _, amount in self.actions[action].costs)
                tie = TIE / (1 + candidates.travel[index] + cost)
                values[index] = weight * 0.5**way.level * (1 + options / (options + 1) + tie)

        def adopt(index: int) -> Reason:
            way, options, weight = found[types[index]]
            numbers = [("level of the goal", float(way.level)), ("options opened", options)]
            return Reason(way.goals, tuple(numbers + [("priority", weight)] * (weight != 1)))

        return Ranking(values, adopt)

    def _appeal(self, candidates: Candidates) -> NDArray[np.floating]:
        """Return how much of what the goals want each target has, by their levels, against the time to get there."""
        appeal = np.ones(len(candidates.types))
        for entity in {self.actions[action].target for action in set(candidates.types.tolist())}:
            if entity in self._wanted and self.scene.count(entity):
                table, (columns, weights) = self.scene.sample.tables[entity], self._wanted[entity]
                rows = np.minimum(table.ids.searchsorted(candidates.targets), len(table.ids) - 1)
                aimed = (table.ids[rows] == candidates.targets) & (self._targets[candidates.types] == entity)
                appeal += aimed * np.maximum(table.values[rows][:, columns] @ weights, 0)
        return appeal / (candidates.travel + SETTING_OUT)

    def _effective_goals(self) -> set[Term]:
        """Return the goals that serve a top goal by themselves, with no further action between."""
        found = set(self.lattice.tops)
        for term in self.lattice.chains:
            links = (link for link in self.lattice.above[term] if link.parent in found)
            if any(each.kind not in ("enables", "rate") for link in links for each in link.evidence):
                found.add(term)
        return found & self.lattice.chains.keys()

    def _wanted_of(self, entity: str) -> tuple[list[int], NDArray[np.floating]]:
        """Return the columns of an entity type's quantities that are goals, weighted by level from 1 down."""
        terms = [
            term for term in self.repertoire.domain.quantities if term.entity == entity and term in self._effective
        ]
        weights = np.array([self.lattice.by_term[term].direction / len(self.lattice.chains[term]) for term in terms])
        return [self.scene.columns[term] for term in terms], weights / np.abs(weights).max(initial=TIE)

    def _without_prospects(self, actor: Entity, candidates: Candidates, taken: Sequence[Action]) -> NDArray[np.bool_]:
        """Return the actions for which an actor that a candidate makes would find no place."""
        nowhere = self.repertoire.planned & self.trellis.possible
        if not self.repertoire.makes.keys().isdisjoint(candidates.types.tolist()):
            prospects = self.scene.match.prospects(actor, np.flatnonzero(nowhere), taken)
            if prospects is not None:
                nowhere[prospects.types[prospects.turns <= NEARBY]] = False
                return nowhere
        return self.repertoire.mask([])

    def _weigh(self, actor: Entity) -> None:
        weights = self.lattice.weights(turn := self.scene.match.turn)
        for policy in self.lattice.policies:
            if policy.where and not self.scene.fails(policy.where, actor):
                factor = policy.factor(turn) ** 0.5
                weights[policy.prefer] = weights.get(policy.prefer, 1.0) * factor
                weights[policy.over] = weights.get(policy.over, 1.0) / factor
        self._weights = {
            self.lattice.by_term[term].name: weights[term] for term in weights if term in self.lattice.chains
        }

    def _weight(self, way: Connection) -> float:
        return prod(self._weights.get(name, 1.0) for name in way.goals) if self._weights else 1.0

    def _best(self, action: int, *entities: Entity) -> Connection | None:
        """Return an action's highest connection that holds here.

        An action that costs neither a stock nor an actor's time must not work against a higher goal.
        """
        ways = self._connect(action)
        is_free = not (action in self.repertoire.approaches or self.actions[action].costs)
        if self._weights:
            ways = sorted(ways, key=lambda way: -self._weight(way) * 0.5**way.level)
        for way in ways:
            if self._has_effect(way.means, entities) and all(map(self._is_operational, way.through)):
                harmed = (self._standing(goal) for goal, _ in self.repertoire.harms[action] if is_free)
                return way if max(harmed, default=0) <= self._weight(way) * 0.5**way.level else None
        return None

    def _standing(self, goal: Goal) -> float:
        chain = self.lattice.chains[goal.term]
        return prod(self._weights.get(name, 1.0) for name in chain) * 0.5 ** (len(chain) - 1)

    def _connect(self, action: int) -> list[Connection]:
        """Return the ways in which an action serves goals, highest first, and the more telling one of two as high."""
        if action not in self._connections:
            self._connections[action] = []  # an action does not serve a goal by enabling itself
            ways = []
            for goal, means in self.repertoire.serves[action]:
                chain = self.lattice.chains[goal.term]
                ways.append(Connection(len(chain) - 1, chain, means))
                if goal.term in self.repertoire.propositions:
                    ways += self._regress(goal, means)
            self._connections[action] = sorted(ways, key=lambda way: (way.level, -len(way.goals)))
        return self._connections[action]

    def _regress(self, goal: Goal, means: Influence) -> list[Connection]:
        ways = []
        for link in self.lattice.above[goal.term]:
            for need in link.evidence if link.parent in self.lattice.chains else ():
                enabled = self.repertoire.index.get(need.effect, -1) if need.kind == "enables" else -1
                if enabled >= 0 and self.repertoire.allowed[enabled]:
                    for way in self._connect(enabled):
                        if way.means.effect == link.parent:
                            ways.append(Connection(way.level, (goal.name, *way.goals), means, (enabled, *way.through)))
                            break
        return ways

    def _has_effect(self, means: Influence, entities: tuple[Entity, ...]) -> bool:
        """Tell whether an action would change anything; a state gives way only to one that serves more goals."""
        if any(self.scene.fails(condition, *entities) for condition in means.conditions):
            return False
        if means.effect in self._rivals:
            held = [term for term in self._rivals[means.effect] if self.scene.value(term, *entities)]
            return all(self._merit(means.effect) > self._merit(term) for term in held)
        if means.effect in self.repertoire.propositions and means.effect.entity == self.repertoire.domain.me:
            return self.scene.value(means.effect) != (means.sign > 0)
        return True

    def _merit(self, term: Term) -> tuple[float, float]:
        if term not in self.lattice.chains or self.lattice.by_term[term].direction < 0:
            return 0.0, 0.0
        return self._weights.get(self.lattice.by_term[term].name, 1.0), self._breadth[term]

    def _is_operational(self, action: int) -> bool:
        """Tell whether an action has a place, can still become legal, and my own quantities leave room for it."""
        if self._nowhere[action] or self.trellis.waits_for.get(action) is None:
            return False
        return not any(
            self.scene.fails(condition)
            for condition in self.actions[action].preconditions
            if condition.terms[0].entity == self.repertoire.domain.me
            and condition.terms[0] not in self.repertoire.propositions
        )

    def _options(self, action: int) -> float:
        """Count the actions that this one leads to, halved for each further step that they wait for."""
        options = float(self.trellis.opens[action]) + sum(
            0.5 ** (len(steps) - 1) * breadth
            for state, breadth in self._states.items()
            if action in (steps := self.trellis.waits_for.get(state) or ())
        )
        for goal, _ in self.repertoire.serves[action]:
            if goal.term in self.repertoire.abilities:
                able = np.flatnonzero(self.repertoire.abilities[goal.term] & self.trellis.possible).tolist()
                able = [each for each in able if self._is_operational(each)]
                options += len(able) + sum(self._offspring(each) for each in able if self.repertoire.planned[each])
            elif goal.term in self._rivals:
                options += max(self._breadth[goal.term], 0)
        return options + self._offspring(action) * (action not in self.repertoire.makes)

    def _offspring(self, action: int) -> float:
        """Count half of the actions of the entities that an action creates."""
        made = {
            self.repertoire.counted.get(goal.term) for goal, means in self.repertoire.serves[action] if means.sign > 0
        }
        made.discard(None)
        return (
            sum(0.5 for each in np.flatnonzero(self.trellis.possible) if self.actions[each].term.entity in made)
            if made
            else 0.0
        )
