"""The rational player (Hinrichs & Forbus, section 4.2)."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from reasoner.capabilities import LastingActions, Targets, offered
from reasoner.domain import IS, Term
from reasoner.game import Knowledge, Match, Player
from reasoner.goals.actions import ActionIndex, Candidates, Mask
from reasoner.goals.balances import Balances
from reasoner.goals.explanation import Explainer, Ranking
from reasoner.goals.network import Array
from reasoner.goals.objective import Objective
from reasoner.goals.ordinal import OrdinalValues
from reasoner.goals.parameters import Parameters
from reasoner.goals.prerequisites import Prerequisites
from reasoner.goals.state import StateView
from reasoner.players.agenda import POLLED, Agenda, Occasion
from reasoner.players.handover import pass_on_duties
from reasoner.players.obedience import Obedience
from reasoner.sample import Action, Entity
from reasoner.settings import Settings
from reasoner.trace import Alternative, Decision, Pass
from reasoner.worths import GoalWorths

ROUNDS = 3  # acting makes more decisions due within a turn: an actor arrives, or a new one appears
BALANCE = "balance"  # the decision that keeps shares in proportion
MOST_SHIFTS = 10  # in one turn
POSTED_REST = 4  # an actor that is best left where it stands rests this many times as long


class Assignment(NamedTuple):
    """An action that an actor is on its way to, or at work on."""

    action: Action
    decision: Decision | None  # the one that sent it; None once the action has begun


class Rational(Player):
    """Gives each due decision to the action that serves the highest goal. It projects no future."""

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        if knowledge is None:
            raise ValueError("this player needs a model and a lattice")
        self.parameters = Parameters.suited(match, knowledge.model)
        self.state, self.objective = StateView(match), Objective(match.domain, knowledge, match)
        self.actions, self.explainer = ActionIndex(self.objective), Explainer(self.objective)
        self.prerequisites = Prerequisites(self.actions, self.state)
        self.ordinal = OrdinalValues(self.prerequisites, self.explainer, self.parameters)
        self.balances = Balances(self.actions, self.state, self.explainer)
        self.agenda = Agenda(match, self.actions, self.parameters, self.weighs_changes())
        wishes = self.objective.wishes
        self.obedience = wishes and Obedience(wishes, self.prerequisites, self.explainer, self.agenda, self.parameters)
        self.assignments: dict[Entity, Assignment] = {}
        self._targets, self._lasting = offered(match, Targets), offered(match, LastingActions)
        self._ordered: dict[Entity, int] = {}  # the latest action of each actor that has a cost
        self._at_prospects = self.actions.planned.copy()  # the jobs that are chosen among prospects, never on the spot
        self._kinds: dict[Entity, Term | None] = {}
        self.idle: set[Entity] = set()  # the takers of jobs that found none when they were last asked

    def weighs_changes(self) -> bool:
        """Tell whether it can see when changing a standing choice would pay."""
        return False

    def play(self) -> Iterator[Decision]:
        self.begin_turn()
        yield from self.post_sentries()
        yield from self.decide_for_each()
        yield from self.post_sentries()

    def post_sentries(self) -> Iterator[Decision]:
        """Stop the actors that a wish needs where they are. At the end of a turn, that includes any who pass by."""
        if self.obedience and self.match.outcome is None:
            for sentry, progress in self.obedience.sentries.call_up().items():
                self.assignments.pop(sentry, None)
                yield from filter(None, [self.obedience.halt(sentry, progress)])

    def is_sentry(self, actor: Entity) -> bool:
        return bool(self.obedience and self.obedience.sentries.holds(actor))

    def is_free(self, actor: Entity) -> bool:
        """Tell whether an actor is to be decided for. One whose action lasts finishes it, or one round of it."""
        return not (self._lasting and self._lasting.busy(actor) and self._lasting.progress(actor) != "succeeded")

    def decide_for_each(self) -> Iterator[Decision]:
        yield from self._keep_balances()
        for _ in range(ROUNDS):
            acted = len(self.match.history)
            for actor in filter(self.is_free, self.agenda.actors()):
                for occasion in self.agenda.take(actor):
                    if self.match.outcome is not None:
                        return
                    if decision := self._finish_assignment(actor) or self._decide(actor, occasion):
                        yield decision
            if len(self.match.history) == acted:
                return

    def begin_turn(self) -> None:
        """Look at the new turn, and drop the assignments of actors that have gone."""
        self.state.forget()
        self.agenda.begin_turn()
        if self.obedience:
            self.obedience.look_ahead()
        self._notice_new_options()
        if self.obedience:
            self.obedience.begin_turn()
        self.assignments = {actor: job for actor, job in self.assignments.items() if self.state.row(actor) is not None}

    def rank(self, actor: Entity, candidates: Candidates) -> Ranking:
        """Value an actor's candidates. One whose role has jobs to go to is kept for those."""
        ranking = self.ordinal.rank(actor, candidates, self.taken(), self._ordered.values())
        ranking.values[self.actions.scraps[candidates.types]] = 0  # it cannot tell when an actor is of no more use
        if actor.type in self.agenda.assigned and (self._able(actor) & self.actions.special).any():
            ranking.values[~self.actions.special[candidates.types]] = 0
        return ranking

    def adopt(self, actor: Entity, action: int, row: int) -> None:
        """Note that an actor has taken, or set out for, one row of the latest ranking."""
        self.ordinal.note(action)
        if self.actions.types[action].costs:
            self._ordered[actor] = action
        if self.obedience:
            self.obedience.adopt(actor, action, row)

    def books_passage(self, action: Action, ranking: Ranking, row: int) -> bool:
        """Leave the way to a chosen prospect to a voyage, if its actor cannot go there by itself."""
        return False

    def measured_changes(self, term: Term) -> Array | None:
        """Return how each candidate of the latest ranking would change a term, if a preview has shown that."""
        return None

    def taken(self) -> list[Action]:
        """Return the actions that actors are on their way to, which no other should go for."""
        return [assignment.action for assignment in self.assignments.values()]

    def worths(self) -> GoalWorths | None:
        return self.ordinal.shown()

    def revised(self, knowledge: Knowledge) -> Self:
        pass_on_duties(self, heir := super().revised(knowledge))
        return heir

    def pursue(self, actor: Entity, action_type: int) -> Decision | None:
        self.assignments.pop(actor, None)
        if not any(among[action_type] for among in self.agenda.decisions(actor.type).values()):
            return None
        return self._decide(actor, Occasion(POLLED, self.actions.mask([action_type]), ""))

    def overruled(self, action: Action) -> None:
        self.assignments.pop(action.actor, None)

    def _keep_balances(self) -> Iterator[Decision]:
        """Shift the player's shares until they are as near the balances in force as the game allows."""
        for me in (
            (actor for actor in self.match.actors() if actor.type == self.match.domain.me) if self.balances else ()
        ):
            for _ in range(MOST_SHIFTS):
                if not (decision := self._decide(me, Occasion(BALANCE, self.balances.moving(1), ""))):
                    break
                self.state.forget()
                yield decision

    def _notice_new_options(self) -> None:
        """Reopen those of the player's own decisions that have gained a free option."""
        before, me = self.prerequisites.possible, self.match.domain.me
        if self.prerequisites.update():
            for action in np.flatnonzero(self.prerequisites.possible & ~before).tolist():
                kind = self.actions.types[action]
                for actor in self.match.actors() if kind.term.entity == me and not kind.costs else ():
                    if actor.type == me:
                        self.agenda.reopen(actor, f"{kind.term.phrase} has become possible", kind.term.predicate)

    def _decide(self, actor: Entity, occasion: Occasion) -> Decision | None:
        """Rank an actor's candidates, and take the first step towards the best if it is worth anything."""
        if self.obedience:
            self.obedience.count_orders(actor)
        candidates = self._candidates(actor, occasion.among)
        rank = self.balances.rank if occasion.verb == BALANCE else partial(self._obeyed, actor)
        ranking = rank(candidates) if len(candidates.types) else None
        self.idle.discard(actor)
        if ranking is None or ranking.values.max() <= 0:
            if actor.type in self.agenda.assigned:
                self.idle.add(actor)
            if occasion.verb == POLLED:
                self.agenda.rest(actor)
            if ranking:
                self._pass(actor, candidates, ranking, "nothing was worth more than carrying on")
            return None
        best = int(ranking.values.argmax())
        action = Action(int(candidates.types[best]), actor, int(candidates.targets[best]))
        approach = self.actions.approaches.get(action.type) if candidates.travel[best] > 0 else None
        if approach and self.books_passage(action, ranking, best):
            self._pass(actor, candidates, ranking, f"it waited for a carrier, to {self.match.describe(action)}")
            return None
        step: Action | None = action._replace(type=approach.step) if approach else action
        if not approach and actor.type in self.agenda.assigned:
            step = self._legal(action)
        if step is None:
            self.agenda.rest(actor, POSTED_REST)
            self._pass(actor, candidates, ranking, "it was best left where it stood")
            return None
        name, text, reason = self.match.name(actor), self.match.describe(step), ranking.reason(best)
        if not self.match.act(step):
            self._pass(actor, candidates, ranking, f'the game refused "{text}"')
            return None
        if occasion.verb != BALANCE:
            self.adopt(actor, action.type, best)
        others = (row for kind, row in self._best_of_each(candidates, ranking).items() if kind != action.type)
        decision = Decision(
            self.match.turn,
            name,
            f"{text} to {self.actions.phrases[action.type]}" if approach else text,
            reason.goals,
            tuple(self._alternative(candidates, ranking, row) for row in others),
            float(ranking.values[best]),
            reason.numbers,
            tuple(filter(None, (occasion.reason, approach and f"plan: {approach.name}", *reason.notes))),
            purpose=reason.purpose,
        )
        self._follow(action, decision if approach else None)
        return decision

    def _obeyed(self, actor: Entity, candidates: Candidates) -> Ranking:
        ranking = self.rank(actor, candidates)
        return self.obedience.obeyed(actor, candidates, ranking, self.measured_changes) if self.obedience else ranking

    def _pass(self, actor: Entity, candidates: Candidates, ranking: Ranking, why: str) -> None:
        """Record a ranking that led to no action, for `why-not`."""
        rows = self._best_of_each(candidates, ranking)
        values = ranking.values[list(rows.values())].tolist()
        refusals = {kind: cause for kind, row in rows.items() if (cause := self._against(ranking, row))}
        self.passes.append(Pass(self.match.turn, self.match.name(actor), list(rows), values, why, refusals))

    def _candidates(self, actor: Entity, among: Mask) -> Candidates:
        """Return the legal actions, and the prospects of those that a plan can make legal."""
        barred = self.objective.barred(self.match.turn, self.state.seen_by(actor))
        if barred is not self.objective.always_barred:
            kinds = np.flatnonzero(among & self._able(actor) & self.actions.named(barred)).tolist()
            if reasons := {kind: barred[self.actions.types[kind].term] for kind in kinds}:
                self.passes.append(Pass(self.match.turn, self.match.name(actor), kinds, [], "", reasons, True))
            among = among & ~self.actions.named(barred)
        prospects, among = None, among & self.prerequisites.possible
        if self.balances and actor.type == self.match.domain.me:
            self.state.forget()
            among &= ~self.balances.moving(-1)
        if actor.type in self.agenda.assigned:
            among &= self._able(actor)
            if self._targets:
                is_kept = (self._able(actor) & self.actions.special).any()  # for the jobs that few can do
                sought = among & (self.actions.special | self.actions.ends_actor) if is_kept else among
                prospects = self._targets.prospects(actor, np.flatnonzero(sought), self.taken())
        if prospects is not None:
            self._at_prospects[prospects.types] |= ~self.actions.ends_actor[prospects.types]
        options = self.match.options_among(actor, among if prospects is None else among & ~self._at_prospects)
        here = Candidates(options.types, options.targets, np.zeros(len(options.types)))
        return here if prospects is None else Candidates._make(map(np.concatenate, zip(here, prospects, strict=True)))

    def _kind(self, actor: Entity) -> Term | None:
        """Return what an actor is, if its type of entity has kinds."""
        if actor not in self._kinds:
            kinds = (kind for kind in self.actions.abilities if kind[:2] == (actor.type, IS))
            self._kinds[actor] = next((kind for kind in kinds if self.state.value(kind, actor)), None)
        return self._kinds[actor]

    def _able(self, actor: Entity) -> Mask:
        """Return the actions of an actor's roles."""
        return self.actions.abilities[kind] if (kind := self._kind(actor)) else self.actions.allowed

    def _legal(self, action: Action) -> Action | None:
        """Return a prospect as the game takes it, if it is legal now."""
        target = action.target if self.actions.types[action.type].target else -1
        legal = self.match.options_among(action.actor, self.actions.mask([action.type])).targets.tolist()
        return action._replace(target=target) if target in legal else None

    def _follow(self, action: Action, sent_by: Decision | None) -> None:
        """Keep an assignment's target for its actor, and look again at one that may have arrived already."""
        if sent_by:
            self.agenda.reopen(action.actor, "", POLLED)
        if action.type in self.actions.approaches:
            self.assignments[action.actor] = Assignment(action, sent_by)
        if not sent_by and self.actions.ends_actor[action.type]:
            self.assignments.pop(action.actor, None)
            self.agenda.rest(action.actor, POSTED_REST)

    def _finish_assignment(self, actor: Entity) -> Decision | None:
        """Take the action that an actor was sent for, if it has become legal and its reason still stands."""
        action, sent_by = self.assignments.pop(actor, (None, None))
        if not action or not sent_by or not (step := self._legal(action)):
            return None
        if self.actions.types[action.type].term in self.objective.barred(self.match.turn, self.state.seen_by(actor)):
            return None
        ranking = self._obeyed(actor, Candidates(np.array([action.type]), np.array([action.target]), np.zeros(1)))
        if ranking.values[0] <= 0:
            return None
        name, text, reason = self.match.name(actor), self.match.describe(action), ranking.reason(0)
        if not self.match.act(step):
            return None
        self._follow(action, None)
        plan = f"last step of the plan begun at turn {sent_by.turn}: {self.actions.approaches[action.type].name}"
        decision = Decision(self.match.turn, name, text, reason.goals, (), float(ranking.values[0]), reason.numbers)
        return replace(decision, notes=(plan, *reason.notes), purpose=reason.purpose)

    @staticmethod
    def _best_of_each(candidates: Candidates, ranking: Ranking) -> dict[int, int]:
        """Return the row of each action type's best candidate, best first."""
        order = np.argsort(-ranking.values, kind="stable")
        best: dict[int, int] = {}
        for action, row in zip(candidates.types[order].tolist(), order.tolist(), strict=True):
            best.setdefault(action, row)
        return best

    def _against(self, ranking: Ranking, row: int) -> str:
        """Return why a candidate was ruled out or would do harm, if so."""
        harm = ranking.harm(row) if ranking.values.item(row) < 0 else None
        return ranking.refusals.get(row, f'it would cost more than it brings, most in "{harm}"' if harm else "")

    def _alternative(self, candidates: Candidates, ranking: Ranking, row: int) -> Alternative:
        value, goal = ranking.values.item(row), ranking.goal(row)
        reason = self._against(ranking, row) or ("" if value > 0 else "it would gain nothing here")
        return Alternative(
            self.actions.phrases[candidates.types[row]], self.objective.name(goal) if goal else "", value, reason
        )
