"""Voyages: the general plan for an actor whose target it can get to only aboard another.

A job or a campaign books a passage, and lends it its worth and its reason. The plan adds the coordination: wait for a
carrier, board, cross and land.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from reasoner.capabilities import Targets, required
from reasoner.crossings import Crossings
from reasoner.game import Match, Prospects
from reasoner.goals.prices import Use
from reasoner.plans import marking
from reasoner.sample import Action, Entity
from reasoner.trace import Decision

STEPS = ("wait", "board", "cross", "land")
TOGETHER = 0.5  # of the patience: passengers share a carrier if their targets are so many turns apart, or fewer
MAKING = 0.35  # of the patience: how long a new carrier is taken to be in the making
TRIPS = 2.0  # that a new carrier is expected to make
TRUST = 3.0  # of the patience: the game's estimates count as much as passages of so many turns that kept to them


class Passage(NamedTuple):
    """One actor's need to be carried."""

    target: int
    aim: str  # in words: "found city (3, 4)"
    use: Use  # what it will bring about there
    decision: Decision  # the one that booked it, whose reason each step shares
    turns: float = 0.0  # for a job: how long the game measured that it would take


@dataclass(eq=False)
class Voyage:
    """One carrier's trip, as it stands."""

    room: int
    target: int
    since: int  # the turn of its latest progress
    passengers: list[Entity] = field(default_factory=list)
    has_sailed: bool = False
    aboard: int = 0


class Voyages:
    """Matches passengers with carriers and gives both their orders. `permits` tells whether an action is allowed."""

    def __init__(self, match: Match, patience: float, permits: Callable[[Action], bool]) -> None:
        self.match, self.patience, self._permits = match, patience, permits
        self.sea, self._land = required(match, Crossings, "a voyage"), required(match, Targets, "a voyage")
        self.passages: dict[Entity, Passage] = {}
        self.running: dict[Entity, Voyage] = {}  # by carrier
        self.counts = {"passengers landed": 0}
        self._refused: dict[Entity, float] = {}  # by actor: the turn until which it books no passage again
        self._spent = self._expected = TRUST * patience  # the turns of all passages, and of those that landed

    @property
    def delay(self) -> float:
        """How many times as long as expected it has taken to land a passenger, the passages that failed included."""
        return max(self._spent / self._expected, 1.0)

    def prospects(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects | None:
        """Return an actor's prospects, those that it would have to be carried to among them."""
        own = self._land.prospects(actor, types, taken)
        if own is None or self._refused.get(actor, -1) >= self.match.turn:
            return own
        types, targets, turns = self.sea.prospects_across(actor, types, taken)
        return Prospects._make(map(np.concatenate, zip(own, (types, targets, turns * self.delay), strict=True)))

    def book(self, actor: Entity, passage: Passage) -> None:
        if self._refused.get(actor, -1) < self.match.turn:
            self.passages[actor] = passage

    def cancel(self, actor: Entity) -> None:
        """Drop a passage, unless its passenger is aboard."""
        if actor in self.passages and not self.sea.carrier_of(actor):
            self._release(actor, False)

    def engages(self, actor: Entity) -> bool:
        """Tell whether an actor is a passenger, or carries some."""
        return actor in self.passages or actor in self.running

    def review(self, exists: Callable[[Entity], bool]) -> None:
        """Drop what is over or hopeless, and find carriers for those who wait, the worthiest first."""
        turn, carriers = self.match.turn, self.sea.carriers() if self.passages or self.running else {}
        for actor, passage in list(self.passages.items()):
            if not exists(actor):
                self._release(actor, False)
            elif not self.sea.carrier_of(actor):
                is_late = turn > passage.decision.turn + 2 * self.patience
                if is_late or not self.sea.must_cross(actor, passage.target):
                    self._release(actor, is_late)
        for carrier, voyage in list(self.running.items()):
            # Where carriers stand together, a passenger may have boarded another's. It then goes with that one.
            aboard = {each: self.sea.carrier_of(each) for each in voyage.passengers if each in self.passages}
            mine = (each for each in aboard if aboard[each] in (None, carrier))
            voyage.passengers = sorted(mine, key=lambda each: not aboard[each])[: max(voyage.room, voyage.aboard)]
            if carrier not in carriers or not voyage.passengers:
                del self.running[carrier]
        free = {carrier: room for carrier, room in carriers.items() if carrier not in self.running}
        for actor in sorted(self.waiting(), key=lambda actor: -self.passages[actor].decision.value):
            self._assign(actor, free)

    def waiting(self) -> list[Entity]:
        """Return the passengers that have no carrier."""
        served = {actor for voyage in self.running.values() for actor in voyage.passengers}
        return [actor for actor in self.passages if actor not in served]

    def unserved(self, ordered: Sequence[int]) -> list[Entity]:
        """Return the waiting passengers for whom the carriers that are on order will have no room."""
        waiting = self.waiting()
        return waiting[int(self.sea.room_made(ordered).sum()) :] if waiting else []

    def play(self) -> Iterator[Decision]:
        """Move each voyage on, and send those who still wait to where a carrier can be made."""
        for carrier, voyage in list(self.running.items()):
            if not voyage.has_sailed:
                yield from self._board(carrier, voyage)
            if voyage.has_sailed:
                yield from self._cross(carrier, voyage)
        for actor in self.waiting():
            for yard in () if self.sea.carrier_of(actor) else self.sea.yards(actor)[:1]:
                yield from self._order(self.sea.step_to_meet(actor, yard), actor, "wait")

    def _assign(self, actor: Entity, free: dict[Entity, int]) -> None:
        """Give a passenger the carrier that would land it soonest: a free one, or one that loads for nearby."""
        target, sea = self.passages[actor].target, self.sea
        loading = [
            carrier
            for carrier, voyage in self.running.items()
            if not voyage.has_sailed and len(voyage.passengers) < voyage.room
            if sea.walk(voyage.target, target) <= TOGETHER * self.patience
        ]
        turns = {
            each: sea.passage(actor, each, target) + TOGETHER * self.patience * (each in free)
            for each in (*loading, *free)
        }
        carrier = sea.carrier_of(actor) or min(turns, key=turns.__getitem__, default=None)
        if carrier and (sea.carrier_of(actor) or turns[carrier] < self._by_a_new_one(actor, carrier in free)):
            voyage = self.running.setdefault(carrier, Voyage(free.pop(carrier, 1), target, self.match.turn))
            voyage.passengers.append(actor)

    def _by_a_new_one(self, actor: Entity, is_alone: bool) -> float:
        """Return the turns in which a carrier made for a passenger would land it, while there is hope of one."""
        passage, patience = self.passages[actor], self.patience
        if self.match.turn >= passage.decision.turn + MAKING * patience or not (yards := self.sea.yards(actor)):
            return np.inf
        return self.sea.passage(actor, yards[0], passage.target) + (MAKING + TOGETHER * is_alone) * patience

    def _board(self, carrier: Entity, voyage: Voyage) -> Iterator[Decision]:
        """Bring a carrier and its passengers together. It leaves when all are aboard, or will wait no longer."""
        ashore = [each for each in voyage.passengers if not self.sea.carrier_of(each)]
        for actor in ashore[:1]:
            yield from self._order(self.sea.step_to_meet(carrier, actor), actor, "board")
        for actor in ashore:
            yield from self._order(self.sea.step_to_meet(actor, carrier), actor, "board")
        aboard = [each for each in voyage.passengers if self.sea.carrier_of(each) == carrier]
        if len(aboard) > voyage.aboard:
            voyage.aboard, voyage.since = len(aboard), self.match.turn
        is_overdue = self.match.turn > voyage.since + self.patience / (4 if aboard else 1)
        if is_overdue or len(aboard) == len(voyage.passengers):
            voyage.passengers, voyage.has_sailed, voyage.since = aboard, bool(aboard), self.match.turn

    def _cross(self, carrier: Entity, voyage: Voyage) -> Iterator[Decision]:
        """Take the passengers to their landing and put them off. If that fails, each decides anew where it is."""
        first = voyage.passengers[0]
        yield from self._order(self.sea.step_across(carrier, voyage.target), first, "cross")
        is_lost = self.sea.passage(first, carrier, voyage.target) == np.inf
        for actor in list(voyage.passengers):
            yield from self._order(self.sea.step_across(actor, voyage.target), actor, "land")
            if (
                (has_landed := not self.sea.carrier_of(actor))
                or is_lost
                or self.match.turn > voyage.since + 3 * self.patience
            ):
                self.counts["passengers landed"] += has_landed
                self._expected += has_landed * self.passages[actor].turns
                voyage.passengers.remove(actor)
                self._release(actor, False)

    def _release(self, actor: Entity, has_failed: bool) -> None:
        if (passage := self.passages.pop(actor)).turns:
            self._spent += self.match.turn - passage.decision.turn
        if has_failed:
            self._refused[actor] = self.match.turn + self.patience / 2

    def _order(self, action: Action | None, passenger: Entity, step: str) -> Iterator[Decision]:
        if action and self.match.outcome is None and self._permits(action):
            passage, name, words = self.passages[passenger], self.match.name(action.actor), self.match.describe(action)
            if self.match.act(action):
                booked, title = passage.decision, f"voyage of {passage.decision.actor} to {passage.aim}"
                notes = (f"plan: {title}, booked at turn {booked.turn}, step {step}", *booked.notes)
                taken = replace(booked, turn=self.match.turn, actor=name, action=words, alternatives=(), notes=notes)
                yield replace(taken, plan=marking(title, STEPS, step), purpose=f"in the {title}, {booked.purpose}")
