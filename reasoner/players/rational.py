"""The rational player (Hinrichs & Forbus, section 4.2)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import IS
from reasoner.game import Knowledge, Match, Player
from reasoner.goals.state import StateView
from reasoner.players.agenda import POLLED, Agenda, Occasion
from reasoner.players.choice import Candidates, Ranking
from reasoner.players.levels import Levels
from reasoner.players.repertoire import Repertoire
from reasoner.players.trellis import Trellis
from reasoner.sample import Action, Entity
from reasoner.settings import Settings
from reasoner.trace import Alternative, Decision

ROUNDS = 3  # acting makes more decisions due within a turn: an actor arrives, or a new one appears
MOST_ALTERNATIVES = 12
POSTED_REST = 4  # an actor that is best left where it stands rests this many times as long


class Errand(NamedTuple):
    """An action that an actor is on its way to, or at work on."""

    action: Action
    decision: Decision | None  # the one that sent it; None once the action has begun


class Rational(Player):
    """Gives each due decision to the action that serves the highest goal. It projects no future."""

    weighs = False  # whether it knows magnitudes

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        if knowledge is None:
            raise ValueError("this player needs a model and a lattice")
        self.scene = StateView(match)
        self.repertoire = Repertoire(match.domain, knowledge)
        self.trellis = Trellis(self.repertoire, self.scene)
        self.levels = Levels(self.repertoire, self.scene, self.trellis)
        self.agenda = Agenda(match, self.repertoire, self.weighs)
        self.errands: dict[Entity, Errand] = {}
        self._abilities: dict[Entity, NDArray[np.bool_]] = {}

    def play(self) -> Iterator[Decision]:
        self.begin_turn()
        for _ in range(ROUNDS):
            acted = len(self.match.history)
            for actor in self.agenda.actors():
                for occasion in self.agenda.take(actor):
                    if self.match.outcome is not None:
                        return
                    if decision := self._finish_errand(actor) or self._decide(actor, occasion):
                        yield decision
            if len(self.match.history) == acted:
                return

    def begin_turn(self) -> None:
        """Look at the new turn, and drop the errands of actors that have gone."""
        self.scene.forget()
        self.agenda.begin_turn()
        self._notice_new_options()
        if self.errands:
            alive = {entity: set(self.scene.sample.tables[entity].ids.tolist()) for entity in self.agenda.assigned}
            self.errands = {actor: errand for actor, errand in self.errands.items() if actor.id in alive[actor.type]}

    def rank(self, actor: Entity, candidates: Candidates) -> Ranking:
        """Value an actor's candidates. One whose role has jobs to go to is kept for those."""
        ranking = self.levels.rank(actor, candidates, self.taken())
        ranking.values[self.repertoire.scraps[candidates.types]] = 0  # it cannot tell when an actor is of no more use
        if actor.type in self.agenda.assigned and (self._able(actor) & self.repertoire.special).any():
            ranking.values[~self.repertoire.special[candidates.types]] = 0
        return ranking

    def taken(self) -> list[Action]:
        """Return the actions that actors are on their way to, which no other should go for."""
        return [errand.action for errand in self.errands.values()]

    def _notice_new_options(self) -> None:
        """Reopen those of the player's own decisions that have gained a free option."""
        before = self.trellis.possible.copy()
        if self.trellis.update():
            domain = self.match.domain
            for action in np.flatnonzero(self.trellis.possible & ~before).tolist():
                term, costs = domain.actions[action].term, domain.actions[action].costs
                for actor in self.match.actors() if term.entity == domain.me and not costs else ():
                    if actor.type == domain.me:
                        self.agenda.reopen(actor, f"{term.phrase} has become possible", term.predicate)

    def _decide(self, actor: Entity, occasion: Occasion) -> Decision | None:
        """Rank an actor's candidates, and take the first step towards the best if it is worth anything."""
        candidates = self._candidates(actor, occasion.among)
        ranking = self.rank(actor, candidates) if len(candidates.types) else None
        if ranking is None or ranking.values.max() <= 0:
            if occasion.verb == POLLED:
                self.agenda.rest(actor)
            return None
        best = int(ranking.values.argmax())
        action = Action(int(candidates.types[best]), actor, int(candidates.targets[best]))
        approach = self.repertoire.approaches[action.type] if candidates.travel[best] > 0 else None
        step = action._replace(type=approach.step) if approach else self._first_step(action)
        if step is None:
            return None
        name, text = self.match.name(actor), self.match.describe(step)
        if not self.match.act(step):
            return None
        reason = ranking.adopt(best)
        decision = Decision(
            self.match.turn,
            name,
            f"{text} to {self.repertoire.phrases[action.type]}" if approach else text,
            reason.goals,
            self._alternatives(candidates, ranking, action.type),
            float(ranking.values[best]),
            reason.numbers,
            tuple(filter(None, (occasion.reason, approach and f"plan: {approach.name}", *reason.notes))),
        )
        self._follow(action, decision if approach else None)
        return decision

    def _first_step(self, action: Action) -> Action | None:
        """Return an action that needs no journey, or None if the actor is already where it is best left."""
        step = self._legal(action) if action.actor.type in self.agenda.assigned else action
        if step is None:
            self.agenda.rest(action.actor, POSTED_REST)
        return step

    def _candidates(self, actor: Entity, among: NDArray[np.bool_]) -> Candidates:
        """Return the legal actions, and the prospects of those that a plan can make legal."""
        prospects, among = None, among & self.trellis.possible
        if actor.type in self.agenda.assigned:
            among &= self._able(actor)
            prospects = self.match.prospects(actor, np.flatnonzero(among), self.taken())
        options = self.match.options_among(actor, among if prospects is None else among & ~self.repertoire.planned)
        here = Candidates(options.types, options.targets, np.zeros(len(options.types)))
        return here if prospects is None else Candidates._make(map(np.concatenate, zip(here, prospects, strict=True)))

    def _able(self, actor: Entity) -> NDArray[np.bool_]:
        """Return the actions of an actor's roles."""
        if actor not in self._abilities:
            kinds = (kind for kind in self.repertoire.abilities if kind[:2] == (actor.type, IS))
            kind = next((kind for kind in kinds if self.scene.value(kind, actor)), None)
            self._abilities[actor] = self.repertoire.abilities[kind] if kind else self.repertoire.allowed
        return self._abilities[actor]

    def _legal(self, action: Action) -> Action | None:
        """Return a prospect as the game takes it, if it is legal now."""
        target = action.target if self.match.domain.actions[action.type].target else -1
        legal = self.match.options_among(action.actor, self.repertoire.mask([action.type])).targets.tolist()
        return action._replace(target=target) if target in legal else None

    def _follow(self, action: Action, sent_by: Decision | None) -> None:
        """Keep an errand's target for its actor, and look again at one that may have arrived already."""
        if sent_by:
            self.agenda.reopen(action.actor, "", POLLED)
        if action.type in self.repertoire.approaches:
            self.errands[action.actor] = Errand(action, sent_by)
        if not sent_by and self.repertoire.ends_actor[action.type]:
            self.errands.pop(action.actor, None)
            self.agenda.rest(action.actor, POSTED_REST)

    def _finish_errand(self, actor: Entity) -> Decision | None:
        """Take the action that an actor was sent for, if it has become legal."""
        action, sent_by = self.errands.pop(actor, (None, None))
        if not action or not sent_by:
            return None
        name, text = self.match.name(actor), self.match.describe(action)
        step = self._legal(action)
        if not step or not self.match.act(step):
            return None
        self._follow(action, None)
        notes = (f"last step of the plan begun at turn {sent_by.turn}: {self.repertoire.approaches[action.type].name}",)
        return Decision(
            self.match.turn, name, text, sent_by.goals, sent_by.alternatives, sent_by.value, sent_by.numbers, notes
        )

    def _alternatives(self, candidates: Candidates, ranking: Ranking, chosen: int) -> tuple[Alternative, ...]:
        """Return the best candidate of each other action type."""
        order = np.argsort(-ranking.values, kind="stable")
        best: dict[int, float] = {}
        for action, value in zip(candidates.types[order].tolist(), ranking.values[order].tolist(), strict=True):
            best.setdefault(action, value)
        del best[chosen]
        phrases, purposes = self.repertoire.phrases, self.repertoire.purposes
        return tuple(
            Alternative(phrases[action], purposes[action], value, "" if value > 0 else "it would gain nothing here")
            for action, value in list(best.items())[:MOST_ALTERNATIVES]
        )
