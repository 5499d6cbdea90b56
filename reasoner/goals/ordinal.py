"""The rational player's order of actions: by the depth of the goal served, then by the options opened."""

from collections.abc import Callable, Collection, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import Targets, offered
from reasoner.domain import Influence, Term
from reasoner.goals.actions import Candidates, Mask
from reasoner.goals.depths import DepthValues
from reasoner.goals.explanation import Explainer, Ranking, Reason, along
from reasoner.goals.objective import Weights, names_effect
from reasoner.goals.parameters import Parameters
from reasoner.goals.prerequisites import Prerequisites
from reasoner.sample import Action, Entity
from reasoner.wording import some_of
from reasoner.worths import GoalWorths

TIE = 1e-6  # the weight of what only breaks ties: nearness, then cheapness


class Connection(NamedTuple):
    """How an action bears on a goal: at once, or by making legal the actions that do."""

    goals: tuple[Term, ...]  # from the action's own effect up to that goal
    means: Influence
    through: tuple[int, ...] = ()  # the actions that it makes legal on the way


class OrdinalValues:
    """Values an action by the highest goal that regression connects it to (Hinrichs & Forbus, section 4.2).

    Each level halves the value, the options that the action opens add less than a level, and we add the user's
    priorities and policies as factors.
    """

    def __init__(self, prerequisites: Prerequisites, explainer: Explainer, parameters: Parameters) -> None:
        self.prerequisites, self.explainer, self.parameters = prerequisites, explainer, parameters
        self.actions, self.state, self.objective = prerequisites.actions, prerequisites.state, explainer.objective
        self._targets_of = offered(self.state.match, Targets)
        self._rivals = {  # by state: all those that exclude each other, as governments do
            term: total.terms
            for total in self.actions.model.totals
            for term in total.terms
            if term in self.objective.propositions and term not in self.actions.abilities
        }
        self._breadth = dict.fromkeys(self.objective.goals, 0)  # how many goals each serves, less those that it harms
        for link in self.objective.links:
            self._breadth[link.child] += -1 if link.kind == "conflict" else 1
        self._states = {
            action: max(self._breadth[term], 0)
            for term in self._rivals
            if term.entity == self.actions.domain.me
            for action in self.actions.providers.get(term, ())
        }
        self.chosen: set[Term] = set()  # the player's latest states, which a transition may still be leading to
        self._connections: dict[int, list[Connection]] = {}
        self._target_types = np.array([action.target for action in self.actions.types])
        self._unconditional = DepthValues(self.objective, {})
        self._by_themselves = DepthValues(self.objective, {}, lambda *link: not self._is_through_action(*link)).depth
        self._wanted = {entity: self._wanted_of(entity) for entity in set(self._target_types.tolist()) - {""}}
        mine = {stock for stock in self.actions.inflows if stock.entity == self.actions.domain.me}
        self._prices = [  # what an action takes at once of a stock of mine that something fills
            (action, need)
            for action, kind in enumerate(self.actions.types)
            for need in kind.preconditions
            if need.terms[0] in mine.intersection(dict(kind.costs))
        ]
        counted = self.objective.counted
        self._crowds = [  # an action, and what each entity of the type that it creates has less of, the more there are
            (action, link.parent)
            for link in self.objective.links
            if link.kind == "conflict" and counted.get(link.child) == link.parent.entity
            if self.objective.goals[link.parent].kind == "maximize"
            for action, served in enumerate(self.actions.served)
            if link.child in served
        ]
        self._peaks: dict[Term, float] = {}  # the highest mean that each of those has had
        self._kinds = {goal.name: goal.kind for goal in self.objective.goals.values()}
        self._weights: Weights = {}
        self._depths, self._situation = self._unconditional, object()
        self._nowhere = self.actions.mask([])

    def rank(self, actor: Entity, candidates: Candidates, taken: Sequence[Action], ordered: Collection[int]) -> Ranking:
        """Value each type's most appealing candidate that can have the effect. `ordered` is what is being paid for."""
        self._value_goals(actor, ordered)
        self._nowhere = self._without_prospects(actor, candidates, taken)
        values = np.zeros(len(candidates.types))
        found: dict[int, Connection] = {}
        types, targets = candidates.types.tolist(), candidates.targets.tolist()
        for row in np.argsort(-self._appeal(candidates), kind="stable").tolist():
            action, kind = types[row], self.actions.types[types[row]]
            if action not in found and (way := self._best(action, actor, Entity(kind.target, targets[row]))):
                found[action], options = way, self._options(action)
                tie = TIE / (1 + candidates.travel[row] + sum(amount for _, amount in kind.costs))
                values[row] = self._worth(way) * (1 + options / (options + 1) + tie)

        def reason(row: int) -> Reason:
            way, turn, levels = found[types[row]], self.state.match.turn, self.state.seen_by(actor)
            first = along(way.goals, self._worth(way))
            given = self.explainer.reason([first], self._depths.contributions, turn, levels, self.state.mine)
            numbers = (*given.numbers, ("options opened", float(values[row] - first.worth)))
            return given._replace(numbers=numbers, purpose=self._purpose(types[row], way, given.goals))

        return Ranking(values, lambda row: found[types[row]].goals[0] if types[row] in found else None, reason)

    def note(self, action: int) -> None:
        """Remember the state that an action of the player's leads to."""
        for term in self._rivals.keys() & self.actions.served[action] if action in self._states else ():
            self.chosen = self.chosen.difference(self._rivals[term]) | {term}

    def shown(self) -> GoalWorths:
        """Return the worths of the latest ranking."""
        shown = self._depths.shown("half that of the best goal that it serves, times its weight")
        return shown._replace(unreachable=self.prerequisites.out_of_reach)

    def _purpose(self, action: int, way: Connection, chain: tuple[str, ...]) -> str:
        """Name the goal whose level gave the value, the one below the top, and the options that broke the tie."""
        goal, opened, kinds = self.objective.name(way.goals[-1]), self._opened(action), self._kinds
        named = [self.actions.phrases[each] for each in opened]
        is_obvious = len(way.goals) == 1 and names_effect(way.means)  # as that "make Road" is for a road
        if is_obvious and chain[1:]:
            if named and way.goals[0] not in self._by_themselves:
                return f"to open the way to {some_of(named)}"
            goal = chain[1]
        end = next((name for name in chain if kinds[name] == "maintain"), chain[max(len(chain) - 2, 0)])
        serves = f"to {goal}" if opened or goal in (end, *chain[-2:]) else f"to {goal}, and so to {end}"
        return f"{serves}, and to open the way to {some_of(named)}" if named else serves

    def _opened(self, action: int) -> list[int]:
        """Return the actions that count among its options, the nearest first."""
        waits, made = self.prerequisites.waits_for, self.actions.makes.get(action)
        able = self._usable(made) if made else []
        able.sort(key=lambda each: (not self.actions.special[each], -self._offspring(each)))
        waiting = (each for each, steps in waits.items() if action in steps and each != action)
        return able + sorted(waiting, key=lambda each: len(waits[each]) - self._states.get(each, 0))

    def _value_goals(self, actor: Entity, ordered: Collection[int]) -> None:
        """Work out the goals' depths again, if the weights, the prerequisites or the things on order have changed."""
        self._weights = self.objective.weights(self.state.match.turn, self.state.seen_by(actor))
        short = self._shortages()
        situation = self._weights, self.prerequisites.waits_for, set(ordered), short
        if situation != self._situation:
            self._situation = situation
            self._depths = DepthValues(self.objective, self._weights, self._liveness(ordered, short))

    def _shortages(self) -> set[tuple[Term, Term]]:
        """Return each of my stocks that is too small to pay at once for a possible action, with that action's goal."""
        unpaid = (pair for pair in self._prices if self.prerequisites.possible[pair[0]] and self.state.fails(pair[1]))
        return {(price.terms[0], self.actions.served[action][0]) for action, price in unpaid}

    def _liveness(self, ordered: Collection[int], short: set[tuple[Term, Term]]) -> Callable[[Term, Term], bool]:
        """Return the test of whether a link counts now.

        It does not if its goals are achieved or out of reach, or if it is a condition of an action that is not
        in view: a prerequisite that is met, or a stock that is neither spent on the parent nor too small for it.
        """
        actions, waits = self.actions, self.prerequisites.waits_for
        paid_for = {actions.served[action][0] for action in ordered}
        at_hand = {goal for action, steps in waits.items() if not steps for goal in actions.served[action]}
        lacking, filling = self.prerequisites.lacking(), {*actions.stocks, *actions.inflows.values()}
        closed = {goal for goal in self.objective.goals if self.objective.is_achieved(goal, self.state.mine)}
        closed |= self.prerequisites.out_of_reach()
        closed -= set(self.objective.tops)

        def is_live(child: Term, parent: Term) -> bool:
            if child in closed:
                return False
            if not self._is_through_action(child, parent) or (child, parent) in short:
                return True
            if child in self.prerequisites.variables:
                return (child, parent) in lacking
            return parent in (paid_for if child in filling else at_hand) or not self.objective.goals[parent].means

        return is_live

    def _is_through_action(self, child: Term, parent: Term) -> bool:
        return all(each.kind in ("enables", "rate") for each in self.objective.parents[child][parent])

    def _appeal(self, candidates: Candidates) -> NDArray[np.floating]:
        """Return how much of what the goals want each target has, by their levels, against the time to get there."""
        appeal = np.ones(len(candidates.types))
        for entity in {self.actions.types[action].target for action in set(candidates.types.tolist())}:
            if entity in self._wanted and self.state.count(entity):
                table, (columns, weights) = self.state.sample.tables[entity], self._wanted[entity]
                rows = np.minimum(table.ids.searchsorted(candidates.targets), len(table.ids) - 1)
                aimed = (table.ids[rows] == candidates.targets) & (self._target_types[candidates.types] == entity)
                appeal += aimed * np.maximum(table.values[rows][:, columns] @ weights, 0)
        return appeal / (candidates.travel + self.parameters.setting_out * self.parameters.period)

    def _wanted_of(self, entity: str) -> tuple[list[int], NDArray[np.floating]]:
        """Return the columns of an entity type's quantities that are goals, weighted by level from 1 down."""
        terms = [term for term in self.actions.domain.quantities if term.entity == entity]
        terms = [term for term in terms if term in self._by_themselves]
        depths, goals = self._unconditional.depth, self.objective.goals
        weights = np.array([goals[term].direction / (1 + depths[term]) for term in terms])
        return [self.state.columns[term] for term in terms], weights / np.abs(weights).max(initial=TIE)

    def _without_prospects(self, actor: Entity, candidates: Candidates, taken: Sequence[Action]) -> Mask:
        """Return the actions for which an actor that a candidate makes would find no place."""
        nowhere = self.actions.planned & self.prerequisites.possible
        if self._targets_of and not self.actions.makes.keys().isdisjoint(candidates.types.tolist()):
            prospects = self._targets_of.prospects(actor, np.flatnonzero(nowhere), taken)
            if prospects is not None:
                nowhere[prospects.types[prospects.turns <= self.parameters.nearby * self.parameters.period]] = False
                return nowhere | self._overcrowding()
        return self.actions.mask([])

    def _overcrowding(self) -> Mask:
        """Return the actions that would create more entities, when their number has cost each much of some goal."""
        means = {
            term: float(self.state.column(term).mean()) for _, term in self._crowds if self.state.count(term.entity)
        }
        self._peaks = {term: max(mean, self._peaks.get(term, 0)) for term, mean in means.items()}
        spent = {term for term, mean in means.items() if mean < self.parameters.crowded * self._peaks[term]}
        return self.actions.mask([action for action, term in self._crowds if term in spent])

    def _worth(self, way: Connection) -> float:
        *steps, goal = way.goals
        return self._depths.worth.get(goal, 0.0) * prod(self._weights.get(step, 1.0) for step in steps)

    def _best(self, action: int, *entities: Entity) -> Connection | None:
        """Return an action's highest connection that holds here, and the more telling one of two as high.

        An action that costs neither a stock nor an actor's time must not work against a higher goal.
        """
        is_free = not (action in self.actions.approaches or self.actions.types[action].costs)
        for way in sorted(self._connect(action), key=lambda way: (-round(self._worth(way), 12), -len(way.goals))):
            is_open = self._worth(way) > 0 and all(goal in self._depths.worth for goal in way.goals)
            if (
                is_open
                and self._has_effect(way.means, entities)
                and all(self._is_next(each, action) for each in way.through)
            ):
                harmed = (self._depths.worth.get(harm.effect, 0.0) for harm in self.actions.harms[action] if is_free)
                return way if max(harmed, default=0) <= 1.01 * self._worth(way) else None
        return None

    def _connect(self, action: int) -> list[Connection]:
        """Return the ways in which an action serves goals."""
        if action not in self._connections:
            self._connections[action] = []  # an action does not serve a goal by enabling itself
            ways = []
            for means in self.actions.serves[action]:
                ways.append(Connection((means.effect,), means))
                is_end = means.effect in self._by_themselves and means.effect in self.prerequisites.variables
                if means.effect in self.objective.propositions and not is_end:
                    ways += self._enabled(means)
            depth = self._unconditional.depth
            self._connections[action] = sorted(ways, key=lambda way: depth.get(way.goals[-1], np.inf))
        return self._connections[action]

    def _enabled(self, means: Influence) -> list[Connection]:
        """Return the highest connection through each action that an effect makes legal."""
        ways = []
        for parent, evidence in self.objective.parents[means.effect].items():
            for need in evidence:
                enabled = self.actions.index.get(need.effect, -1) if need.kind == "enables" else -1
                if enabled >= 0 and self.actions.allowed[enabled]:
                    onward = (way for way in self._connect(enabled) if way.goals[0] == parent)
                    if way := next((way for way in onward if means.effect not in way.goals), None):
                        ways.append(Connection((means.effect, *way.goals), means, (enabled, *way.through)))
        return ways

    def _has_effect(self, means: Influence, entities: tuple[Entity, ...]) -> bool:
        """Tell whether an action would change anything; a state gives way only to one that serves more goals."""
        if any(self.state.fails(condition, *entities) for condition in means.conditions):
            return False
        if means.effect in self._rivals:
            held = [term for term in self._rivals[means.effect] if self.state.value(term, *entities)]
            held += [term for term in self._rivals[means.effect] if term in self.chosen and term != means.effect]
            return all(self._merit(means.effect) > self._merit(term) for term in held)
        return means.effect not in self.objective.propositions or self.state.mine(means.effect) != (means.sign > 0)

    def _merit(self, term: Term) -> tuple[float, float]:
        if term not in self.objective.goals or self.objective.goals[term].direction < 0:
            return 0.0, 0.0
        return self._weights.get(term, 1.0), self._breadth[term]

    def _is_next(self, enabled: int, action: int) -> bool:
        """Tell whether an action is all that another still waits for."""
        return self._is_operational(enabled) and self.prerequisites.waits_for[enabled] <= {action}

    def _is_operational(self, action: int) -> bool:
        """Tell whether an action has a place, can still become legal, and my own quantities leave room for it."""
        if self._nowhere[action] or action not in self.prerequisites.waits_for:
            return False
        return not any(
            self.state.fails(condition)
            for condition in self.actions.types[action].preconditions
            if condition.terms[0].entity == self.actions.domain.me
            and condition.terms[0] not in self.prerequisites.variables
        )

    def _usable(self, kind: Term) -> list[int]:
        """Return what a new actor of some kind could do."""
        able = np.flatnonzero(self.actions.abilities[kind] & self.prerequisites.possible).tolist()
        return [action for action in able if self._is_operational(action)]

    def _options(self, action: int) -> float:
        """Count the actions that this one leads to, halved for each further step that they wait for."""
        options = float(self.prerequisites.opens[action]) + sum(
            0.5 ** (len(steps) - 1) * breadth
            for state, breadth in self._states.items()
            if action in (steps := self.prerequisites.waits_for.get(state, ()))
        )
        if self.prerequisites.opens[action]:  # a new kind of actor counts for the entities that only it could create
            waits, makes = self.prerequisites.waits_for, self.actions.makes
            at_hand = {
                each for maker, kind in makes.items() if waits.get(maker) == set() for each in self._usable(kind)
            }
            opened = (kind for maker, kind in makes.items() if waits.get(maker) == {action})
            new = {each for kind in opened for each in self._usable(kind)} - at_hand
            options += sum(self._offspring(each) for each in new if self.actions.planned[each])
        for goal in self.actions.served[action]:
            if goal in self.actions.abilities:
                able = self._usable(goal)
                options += len(able) + sum(self._offspring(each) for each in able if self.actions.planned[each])
            elif goal in self._rivals:
                options += max(self._breadth[goal], 0)
        return options + self._offspring(action) * (action not in self.actions.makes)

    def _offspring(self, action: int) -> float:
        """Count half of the actions of the entities that an action creates."""
        counted = self.objective.counted
        made = {
            counted[each.effect] for each in self.actions.serves[action] if each.effect in counted and each.sign > 0
        }
        possible = np.flatnonzero(self.prerequisites.possible).tolist() if made else ()
        return sum(0.5 for each in possible if self.actions.types[each].term.entity in made)
