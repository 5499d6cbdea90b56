"""Following the user's wishes with many actors: what a decision may not choose, and what it has to put first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from reasoner.domain import IS, Term
from reasoner.goals.actions import Candidates
from reasoner.goals.explanation import Explainer, Ranking, Reason
from reasoner.goals.network import Array
from reasoner.goals.parameters import Parameters
from reasoner.goals.prerequisites import Prerequisites
from reasoner.goals.progress import Progress, seen_at
from reasoner.goals.wishes import Wishes
from reasoner.players.agenda import Agenda
from reasoner.players.sentries import Sentries
from reasoner.sample import Action, Entity
from reasoner.trace import Decision

Changes = Callable[[Term], Array | None]
"""For a term that a preview measures, each candidate's change of it."""


class Urge(NamedTuple):
    """An action that a wish calls for now."""

    progress: Progress
    goals: tuple[Term, ...]  # those by which it serves the wish, its own first
    is_pressing: bool  # it cannot wait until the order in hand is done


class Obedience:
    """Puts wishes above the values of a ranking, and reopens the decisions that they bear on.

    An action that brings a target about, or is a step towards one that does, goes first once it is time. An action that
    is wanted more often goes first in a share of the decisions that offer it. Quantities that no action sets are
    pursued through the values alone.
    """

    def __init__(
        self, wishes: Wishes, prerequisites: Prerequisites, explainer: Explainer, agenda: Agenda, parameters: Parameters
    ) -> None:
        self.wishes, self.prerequisites, self.explainer, self.agenda = wishes, prerequisites, explainer, agenda
        self.actions, self.state, self.match = prerequisites.actions, wishes.state, wishes.match
        self.objective, self.parameters = explainer.objective, parameters
        self.sentries = Sentries(wishes, self.actions)
        self.orders: dict[Entity, int] = {}  # by actor: the action that it is filling a stock for
        self.means = {progress: self._means(progress) for progress in wishes.all}
        self.direct = [progress for progress, means in self.means.items() if means and progress.wish.each]
        self._since: dict[tuple[Progress, Entity], int] = {}  # the turn at which an entity first fell short
        self._credit: dict[Progress, float] = defaultdict(lambda: 0.5)  # towards its next turn to go first, or last
        self._done: dict[tuple[Entity, int], int] = {}  # when an actor last took an action for a wish
        self._delays = {
            each.cause: each.delay for each in self.actions.model.influences if each.kind == "action" and each.delay
        }
        self._bound_for: dict[Entity, int] = {}  # by actor: the action that it has set out for
        self._urged: dict[int, Urge] = {}  # by row of the latest ranking
        self._kept_for: dict[int, Progress] = {}  # by way to hasten an order: a wish whose order would be late

    def look_ahead(self) -> None:
        """Forget the orders of actors that have gone, and bar what there is no longer time for."""
        current = self.wishes.current()
        self.orders = {actor: action for actor, action in self.orders.items() if self.state.row(actor) is not None}
        self.wishes.too_late = {term: why for progress in current for term, why in self._too_late(progress)}
        self.wishes.ordered.clear()
        self._kept_for = {
            hastener: progress
            for progress in current
            for actor, action in self.orders.items()
            if progress.wish.each == actor.type and self.means[progress].get(action, 0) * self._gap(progress, actor) > 0
            for hastener in self._hasteners(progress, actor, np.inf)
        }

    def begin_turn(self) -> None:
        """Reopen the decisions whose standing choice a wish now bars, or has to give way."""
        for actor in self.match.actors():
            self.count_orders(actor)
            standing, urges = self.orders.get(actor), self.urges(actor)
            term = None if standing is None else self.actions.types[standing].term
            if term and (why := self.wishes.barred(self.state.seen_by(actor)).get(term)):
                self.agenda.reopen(actor, f"{term.phrase} is ruled out: {why}", term.predicate)
            for action, urge in urges.items():
                is_free = not self.actions.types[action].costs
                if is_free or (standing not in urges and (urge.is_pressing or standing is None)):
                    self.agenda.reopen(actor, "", self.actions.types[action].term.predicate)

    def count_orders(self, deciding: Entity | None) -> None:
        """Tell the wishes which actions the other actors have under way."""
        self.wishes.ordered.clear()
        self.wishes.ordered.update(
            self.actions.types[each].term for actor, each in self.orders.items() if actor != deciding
        )

    def obeyed(self, actor: Entity, candidates: Candidates, ranking: Ranking, changes: Changes) -> Ranking:
        """Return a ranking in which what would break a wish has no value, and what one calls for has the most."""
        values, refusals = ranking.values.astype(float), dict(self._refusals(actor, candidates, changes))
        values[list(refusals)] = np.minimum(values[list(refusals)], 0)
        refusals = {**ranking.refusals, **refusals}
        refusals |= self._held_back(actor, candidates, values)
        best, urges = max(float(values.max()), 0.0) or 1.0, self.urges(actor)
        self._urged = {
            row: urges[action]
            for row, action in enumerate(candidates.types.tolist())
            if action in urges and row not in refusals and self._is_for(urges[action].progress, actor, candidates, row)
        } or self._favoured(actor, candidates, refusals)
        urged, natural = dict(self._urged), values.copy()
        weights = self.objective.weights(self.match.turn, self.state.seen_by(actor)) if urged else {}
        for row, urge in urged.items():
            weight = np.prod([weights.get(goal, 1.0) for goal in (*urge.goals, urge.progress.goal.term)])
            values[row] = weight * best * (3 + np.tanh(natural[row] / best - candidates.travel[row] * 1e-3))
        if values.max() <= 0 and self._must_change(actor, candidates):
            self._replace_order(candidates, values, refusals)

        def reason(row: int) -> Reason:
            return (
                self._reason(urged[row], float(values[row]), float(natural[row]))
                if row in urged
                else ranking.reason(row)
            )

        def goal(row: int) -> Term | None:
            return urged[row].progress.goal.term if row in urged else ranking.goal(row)

        return Ranking(values, goal, reason, refusals)

    def adopt(self, actor: Entity, action: int, row: int) -> None:
        """Note that an actor has taken one row of the latest ranking."""
        if urge := self._urged.get(row):
            self._done[actor, action] = self.match.turn
            self._credit[urge.progress] = max(self._credit[urge.progress] - 1, 0)
            if not self.actions.types[action].costs and actor.type == self.actions.domain.me:
                self.agenda.reopen(actor, "a further step", self.actions.types[action].term.predicate)
        if self.actions.types[action].costs:
            self.orders[actor] = action

    def halt(self, sentry: Entity, progress: Progress) -> Decision | None:
        """Have a new sentry take up its post, if the game has an action for that which it can take now."""
        options = self.match.options_among(sentry, self.sentries.stays & self.actions.allowed)
        if not len(options.types):
            return None
        action = Action(int(options.types[0]), sentry, int(options.targets[0]))
        reason = self._reason(Urge(progress, self._way(progress, action.type), True), 1.0, None)
        words = self.match.name(sentry), self.match.describe(action)
        decision = Decision(
            self.match.turn, *words, reason.goals, (), 1.0, reason.numbers, reason.notes, None, reason.purpose
        )
        return decision if self.match.act(action) else None

    def urges(self, actor: Entity) -> dict[int, Urge]:
        """Return the actions of an actor's that some wish calls for now."""
        urges: dict[int, Urge] = {}
        levels = self.state.seen_by(actor)
        for progress in self.wishes.current():
            if progress.wish.kind in ("never", "less") or not self.means[progress]:
                continue
            gap, is_own = self._gap(progress, actor), progress.wish.each == actor.type
            means = [action for action, size in self.means[progress].items() if 0 < size * gap < 2 * gap * gap]
            if not means or not (progress.applies(levels) or (not progress.is_general() and not is_own)):
                continue
            ready = [action for action in means if self.prerequisites.possible[action]]
            is_pressing = progress.due < np.inf or bool(progress.wish.occasion.where and not progress.has_target)
            for action in ready:
                if self.actions.types[action].term.entity == actor.type and not self._is_pending(actor, action):
                    is_time, is_last_call = self._timing(progress, actor, action, gap)
                    if is_time and (is_own or not progress.wish.each):
                        urges.setdefault(
                            action, Urge(progress, self._way(progress, action), is_pressing or is_last_call)
                        )
            if is_own and self.orders.get(actor) in means:
                way = self._way(progress, self.orders[actor])
                hasteners = self._hasteners(progress, actor, self.parameters.turns(self.parameters.soon))
                urges |= {action: Urge(progress, way, True) for action in hasteners}
            if not ready:
                urges = dict(self._first_steps(progress, actor, means, is_pressing)) | urges
        return urges

    def _means(self, progress: Progress) -> dict[int, float]:
        """Return the actions that set what a wish is about, with their steps. A quantity with causes has none."""
        wish, index, model = progress.wish, self.actions.index, self.actions.model
        if wish.actions and (wish.kind == "more" or not wish.terms or wish.terms[0].argument):
            return {index[action]: 1.0 for action in wish.actions}
        causes = (each for each in model.influences if each.effect in wish.terms and each.kind != "action")
        is_set = not any(
            each.cause in self.actions.domain.quantities
            for each in causes
            if each.kind != "enables" and each.kind != "rate"
        )
        is_set |= any(term in total.terms for total in model.totals for term in wish.terms)
        is_set |= bool(wish.each) and not set(wish.terms).isdisjoint(self.objective.counted)
        sizes = progress.sizes if is_set and progress.has_target else {}
        return {index[term]: size * (wish.change or 1) for term, size in sizes.items() if term in index}

    def _gap(self, progress: Progress, actor: Entity) -> float:
        """Return how far a wish is from its target, once the orders in hand are done. One for more is always short."""
        if not progress.has_target:
            return 1.0
        if progress.wish.each and progress.wish.each != actor.type:
            return next(filter(None, map(progress.gap, progress.levels().values())), 0.0)
        level, index = progress.level(self.state.seen_by(actor), actor), self.actions.index
        ordered = () if progress.wish.each else self.wishes.ordered.items()
        coming = sum(self.means[progress].get(index[term], 0) * count for term, count in ordered)
        gap = 0.0 if level is None else progress.gap(level + coming)
        step = min(map(abs, self.means[progress].values()))
        return (
            gap
            if not gap or progress.least > -np.inf < progress.most < np.inf
            else float(np.sign(gap) * max(abs(gap), step))
        )

    def _timing(self, progress: Progress, actor: Entity, action: int, gap: float) -> tuple[bool, bool]:
        """Tell whether it is time for an action, and whether it is high time.

        A young entity's stock buys the most growth, so what is wanted of each without haste waits until it is older.
        """
        wish, tuned, turn = progress.wish, self.parameters, self.match.turn
        if not progress.has_target:
            is_free = not self.actions.types[action].costs and actor.type == self.actions.domain.me
            return is_free or bool(wish.occasion.where and wish.strength > 4), False
        deadline = min(progress.due or np.inf, progress.until, self.match.last_turn or np.inf)
        is_last_call = (
            turn + abs(gap) * self._turns_for(action, actor) * tuned.safety + tuned.grace * tuned.period >= deadline
        )
        age = turn - self._since.setdefault((progress, actor), turn)
        can_wait = wish.kind == "achieve" and bool(wish.each) and progress.due != 0
        return not can_wait or is_last_call or age >= tuned.turns(tuned.wish_patience), is_last_call

    def _hasteners(self, progress: Progress, actor: Entity, within: float) -> Iterator[int]:
        """Yield an actor's ways to fill the stock for its order at once, such as buying, if that would be too late.

        There are none until the wish is due `within` some turns.
        """
        tuned = self.parameters
        left = min(progress.due or np.inf, progress.until, self.match.last_turn or np.inf) - self.match.turn
        for stock, amount in self.actions.types[self.orders[actor]].costs if left < within else ():
            if inflow := self.actions.inflows.get(stock):
                held, pace = (self.state.value(term, actor) or 0.0 for term in (stock, inflow))
                if held + pace * (left - tuned.grace * tuned.period) < amount:
                    gifts = (each for each in self.actions.model.influences if each.effect == stock and each.sign > 0)
                    own = (each.cause for each in gifts if each.kind == "action" and each.cause.entity == actor.type)
                    yield from (self.actions.index[term] for term in own)

    def _turns_for(self, action: int, actor: Entity | None) -> float:
        """Return how long an actor, or one that is yet to be made, takes to pay for an action from nothing."""
        turns, newborn = [0.0], self.parameters.newborn_inflow / self.parameters.period
        for stock, amount in self.actions.types[action].costs:
            if inflow := self.actions.inflows.get(stock):
                turns.append(
                    amount / max((actor and self.state.value(inflow, actor)) or 0.0, newborn / (2 if actor else 1))
                )
        return max(turns)

    def _too_late(self, progress: Progress) -> Iterator[tuple[Term, str]]:
        """Yield the actions that would make an entity with too little time left to meet a target for each."""
        means, last = [action for action, size in self.means[progress].items() if size > 0], self.match.last_turn
        means = [action for action in means if self.actions.types[action].term.entity == progress.wish.each]
        if not (progress.wish.each and progress.least > 0 and means and last) or progress.wish.occasion.where:
            return
        needed = progress.least * min(self._turns_for(action, None) for action in means) * self.parameters.safety
        if self.match.turn + min(needed, self.parameters.turns(self.parameters.closing)) >= last:
            counts = {term for term, entity in self.objective.counted.items() if entity == progress.wish.each}
            for each in self.actions.model.influences:
                if each.kind == "action" and each.sign > 0 and each.effect in counts:
                    yield each.cause, f'a new {progress.wish.each} could not meet "{progress.goal.name}" in time'

    def _first_steps(
        self, progress: Progress, actor: Entity, means: list[int], is_pressing: bool
    ) -> Iterator[tuple[int, Urge]]:
        """Yield an actor's steps towards the nearest of some actions, none of which is possible yet."""
        waits = self.prerequisites.waits_for
        aim = min(
            (action for action in means if waits.get(action)), key=lambda action: len(waits[action]), default=None
        )
        for step in () if aim is None else waits[aim]:
            if (
                self.actions.types[step].term.entity == actor.type
                and self.prerequisites.possible[step]
                and aim is not None
            ):
                goals = (*self.prerequisites.causal_links(step, aim), *self._way(progress, aim))
                yield step, Urge(progress, goals, is_pressing)

    def _way(self, progress: Progress, action: int) -> tuple[Term, ...]:
        """Return the wish's subgoal that an action serves, if it has one."""
        subgoals = self.objective.children[progress.goal.term]
        served = (goal for goal in subgoals if goal in self.actions.served[action] or goal in progress.wish.terms[:1])
        return tuple(sorted(served, key=lambda goal: goal not in self.actions.served[action]))[:1]

    def _is_pending(self, actor: Entity, action: int) -> bool:
        """Tell whether an actor has taken a free action whose effect has not had the time to show."""
        kind = self.actions.types[action]
        waited = self.match.turn - self._done.get((actor, action), -np.inf)
        return not kind.costs and actor.type == self.actions.domain.me and waited < 2 * self._delays.get(kind.term, 0)

    def _is_for(self, progress: Progress, actor: Entity, candidates: Candidates, row: int) -> bool:
        action = Action(int(candidates.types[row]), actor, int(candidates.targets[row]))
        is_step = action.type not in self.means[progress]
        return is_step or progress.is_general() or progress.applies(seen_at(self.state, action))

    def _favoured(self, actor: Entity, candidates: Candidates, refusals: Mapping[int, str]) -> dict[int, Urge]:
        """Return the rows of a wish for more, if its turn has come among the decisions that could serve it."""
        for progress in self.wishes.current():
            rows = [row for row in self._rows(progress, "more", actor, candidates) if row not in refusals]
            if rows:
                self._credit[progress] += min(1.0, self.parameters.wish_share * progress.wish.strength**0.5)
                if self._credit[progress] >= 1:
                    return {row: Urge(progress, self._way(progress, int(candidates.types[row])), False) for row in rows}
        return {}

    def _held_back(self, actor: Entity, candidates: Candidates, values: Array) -> dict[int, str]:
        """Let an action that is wanted less often win only a share of the decisions that it would."""
        refusals: dict[int, str] = {}
        begun = self._bound_for.pop(actor, None)  # it has won already, when the actor set out
        for progress in self.wishes.current():
            rows = self._rows(progress, "less", actor, candidates)
            if int(values.argmax()) in rows and values.max() > 0 and candidates.types[values.argmax()] != begun:
                self._credit[progress] += 1 / max(progress.wish.strength * progress.goal.priority, 1)
                if self._credit[progress] < 1:
                    values[rows] = 0
                    refusals |= dict.fromkeys(rows, f'the wish "{progress.goal.name}" held it back')
                self._credit[progress] %= 1
        if candidates.travel[best := values.argmax()] > 0:
            self._bound_for[actor] = int(candidates.types[best])
        return refusals

    def _rows(self, progress: Progress, kind: str, actor: Entity, candidates: Candidates) -> list[int]:
        """Return the candidates that a wish of some kind names, where it applies."""
        types = candidates.types.tolist() if progress.wish.kind == kind else []
        named = [row for row, action in enumerate(types) if action in progress.types]
        return [
            row
            for row in named
            if progress.applies(seen_at(self.state, Action(types[row], actor, int(candidates.targets[row]))))
        ]

    def _refusals(self, actor: Entity, candidates: Candidates, changes: Changes) -> Iterator[tuple[int, str]]:
        """Yield the candidates that would break a wish by their targets, measured changes, leaving or spending."""
        types, levels = candidates.types, self.state.seen_by(actor)
        if why := self.sentries.holds(actor):
            stays = self.sentries.stays[types] & (candidates.travel == 0)
            yield from ((row, why) for row in np.flatnonzero(~stays).tolist())
        for row in np.flatnonzero(self.actions.wished[types]).tolist():
            naming = (one for one in self.wishes.current() if types[row] in one.types)
            if not any(
                one.applies(seen_at(self.state, Action(types.item(row), actor, candidates.targets.item(row))))
                for one in naming
            ):
                yield row, "it serves only a wish, which does not apply here"
        for progress in self.wishes.current():
            wish, name = progress.wish, progress.goal.name
            for row in self._rows(progress, "never", actor, candidates) if not progress.is_general() else ():
                yield row, f'the wish "{name}" forbids it'
            level = progress.level(levels, actor) if progress.has_target and progress.applies(levels) else None
            if level is None or not wish.terms:
                continue
            if (
                wish.terms[0][:2] == (actor.type, IS)
                and any(map(levels, wish.terms))
                and level <= progress.least
                and not wish.change
            ):
                yield from (
                    (row, f'it would break the wish "{name}"')
                    for row in np.flatnonzero(self.actions.uses_up[types]).tolist()
                )
            if (steps := changes(wish.terms[0])) is not None:
                after = level + (steps * wish.change).clip(0) if wish.change else level + steps
                is_worse = (
                    np.abs(np.clip(after, progress.least, progress.most) - after) > abs(progress.gap(level)) + 1e-6
                )
                yield from ((row, f'it would break the wish "{name}"') for row in np.flatnonzero(is_worse).tolist())
        for row, action in enumerate(types.tolist()):
            if (late := self._kept_for.get(action)) and self.orders.get(actor) not in self.means[late]:
                yield row, f'what it would spend is kept for "{late.goal.name}", which would be late'

    def _must_change(self, actor: Entity, candidates: Candidates) -> bool:
        """Tell whether an actor that chose nothing would go on with an order that a wish rules out."""
        is_paced = any(self.actions.types[action].costs for action in candidates.types.tolist())
        return is_paced and actor in self.orders and self.orders[actor] not in candidates.types

    def _replace_order(self, candidates: Candidates, values: Array, refusals: Mapping[int, str]) -> None:
        if allowed := [row for row in range(len(values)) if row not in refusals]:
            values[max(allowed, key=values.item)] = self.parameters.least_value

    def _reason(self, urge: Urge, value: float, natural: float | None) -> Reason:
        name = urge.progress.goal.name
        goals = self.explainer.linked([*urge.goals, urge.progress.goal.term])
        step = f"as a step towards {urge.goals[-1]}, " if len(urge.goals) > 1 else ""
        alone = () if natural is None else (f"by its effects alone it would have been worth {natural:.3g}",)
        notes = (f"wish: {name}", *alone)
        purpose = f'{step}because you said "{urge.progress.wish.source.text}"'
        return Reason(tuple(map(self.objective.name, goals)), ((name, value),), notes, purpose)
