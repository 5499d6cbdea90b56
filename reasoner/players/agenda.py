"""Which decisions are due: those that an event has triggered, and the polling of actors (section 4.2)."""

from collections.abc import Iterable
from typing import NamedTuple

from reasoner.game import Match
from reasoner.goals.actions import ActionIndex, Mask
from reasoner.goals.parameters import Parameters
from reasoner.sample import Entity

POLLED = ""  # the decision among all verbs that no event triggers
ACTORS_PER_TURN_OF_REST = 4  # with many actors, one that found nothing to do is not asked again at once


class Occasion(NamedTuple):
    """A decision that is due."""

    verb: str
    among: Mask
    reason: str


class Agenda:
    """The decisions that wait for each actor.

    An actor that events direct chooses only among things to achieve or to buy, unless `polls_all`: shifting
    quantities back and forth is mere churn for a player that cannot weigh them.
    """

    def __init__(self, match: Match, index: ActionIndex, parameters: Parameters, polls_all: bool) -> None:
        self.match, self.parameters = match, parameters
        actions, me = match.domain.actions, match.domain.me
        self.assigned = {actions[action].term.entity for action in index.approaches}  # they do one thing at a time
        triggers = [trigger for trigger in index.model.triggers if trigger.entity not in self.assigned]
        if polls_all:  # it can tell when a change pays, so only what has a cost need wait for an event
            costly = {action.term[:2] for action in actions if action.costs}
            triggers = [each for each in triggers if each.entity == me or (each.entity, each.verb) in costly]
        self._triggered: dict[tuple[str, str], list[str]] = {}
        for trigger in triggers:
            self._triggered.setdefault((trigger.event, trigger.entity), []).append(trigger.verb)
        verbs = {(trigger.entity, trigger.verb) for trigger in triggers}
        reacting = {trigger.entity for trigger in triggers}
        achieving = {action for providers in index.providers.values() for action in providers}
        filling = {each.effect for each in index.model.influences if each.kind == "direct"}
        spending = {
            index.index.get(each.cause)
            for each in index.model.influences
            if each.sign < 0 and each.effect.entity == me and each.effect in filling
        }
        steps = {approach.step for approach in index.approaches.values()}
        self._among: dict[str, dict[str, Mask]] = {}
        for number, action in enumerate(actions):
            verb = action.term.predicate if action.term[:2] in verbs else POLLED
            lasting = action.costs or number in spending or (number in achieving and not action.target)
            churns = action.term.entity in reacting and not lasting and (verb == POLLED or action.term.entity != me)
            if index.allowed[number] and number not in steps and (polls_all or not churns):
                self._among.setdefault(action.term.entity, {}).setdefault(verb, index.mask([]))[number] = True
        self._pending: dict[Entity, dict[str, str]] = {}
        self._wakes: dict[Entity, int] = {}
        self._events_read = 0
        self._crowd = 0

    def decisions(self, entity: str) -> dict[str, Mask]:
        """Return the action types of each decision that an entity type has, by verb."""
        return self._among.get(entity, {})

    def begin_turn(self) -> None:
        self._events_read = 0

    def actors(self) -> list[Entity]:
        """Take in the new events, and return the actors for which something is due, the takers of jobs first."""
        events = self.match.events()
        actors = self.match.actors()
        for event in events[self._events_read :]:
            self.wake(event.entity)
            for entity in {event.entity.type, self.match.domain.me}:
                for verb in self._triggered.get((event.name, entity), ()):
                    for actor in [event.entity] if entity == event.entity.type else actors:
                        if actor.type == entity:
                            self._pending.setdefault(actor, {}).setdefault(verb, f"triggered by: {event.name}")
        self._events_read, self._crowd, turn = len(events), len(actors), self.match.turn
        due = [actor for actor in actors if self._wakes.get(actor, turn) <= turn or actor in self._pending]
        return sorted(due, key=lambda actor: actor.type not in self.assigned)

    def take(self, actor: Entity) -> list[Occasion]:
        """Return an actor's due decisions, and count them as made."""
        among, turn = self.decisions(actor.type), self.match.turn
        reasons = self._pending.pop(actor, {})
        if actor not in self._wakes:
            reasons = {verb: "its first decision" for verb in among if verb != POLLED} | reasons
        if self._wakes.get(actor, turn) <= turn:
            reasons.setdefault(POLLED, "")
            self._wakes[actor] = turn + 1
        return [Occasion(verb, among[verb], reason) for verb, reason in reasons.items() if verb in among]

    def rest(self, actor: Entity, times: int = 1) -> None:
        """Leave an actor unpolled for a while, or until an event concerns it."""
        turns = (
            min(self._crowd // ACTORS_PER_TURN_OF_REST, self.parameters.longest_rest) * times * self.parameters.period
        )
        self._wakes[actor] = self.match.turn + 1 + turns

    def wake(self, actor: Entity) -> None:
        """End an actor's rest."""
        if actor in self._wakes:
            self._wakes[actor] = min(self._wakes[actor], self.match.turn)

    def wake_all(self, actors: Iterable[Entity]) -> None:
        """End the rest of those that take no jobs, as what they chose has to suit the player's own choices."""
        for actor in actors:
            if actor.type not in self.assigned:
                self.wake(actor)

    def reopen(self, actor: Entity, reason: str, verb: str | None = None) -> None:
        """Make one of an actor's decisions due, or all of them."""
        for each in self.decisions(actor.type) if verb is None else (verb,):
            self._pending.setdefault(actor, {})[each if each in self.decisions(actor.type) else POLLED] = reason
