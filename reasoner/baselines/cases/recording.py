"""Demonstrations as the paper has them: time, state and action, with when each action succeeded."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from reasoner.baselines.cases.situation import Situation, State, Vocabulary
from reasoner.capabilities import LastingActions, required
from reasoner.episode import History, retrace
from reasoner.game import Match
from reasoner.model import Model
from reasoner.sample import Action, Entity
from reasoner.trace import Outcome

SHOWN, PRACTISED = "demonstrations", "practice games"  # topics of `Model.memory`

Whole = Annotated[int, Meta(ge=0, le=10**9)]
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]


class Entry(Struct, omit_defaults=True, forbid_unknown_fields=True):
    turn: Whole
    action: str  # the text of its type's term
    actor: Whole
    kind: str  # the actor's
    state: dict[str, Number]  # the player's, just before
    target: dict[str, Number] = {}
    distance: Annotated[float, Meta(ge=0, le=1e12)] = 0.0  # turns from the actor to the target
    finished: Whole | None = None  # the turn by which its success conditions held, if they ever did
    made: Whole | None = None  # the actor that it brought into being


class Ending(Struct, forbid_unknown_fields=True):
    turn: Whole
    outcome: Outcome
    state: dict[str, Number]


class Recording(Struct):
    name: str
    entries: list[Entry]
    ending: Ending | None  # None if it was cut short

    def states(self) -> Sequence[State]:
        """Return the state before each action, then the last one if it is known."""
        return [entry.state for entry in self.entries] + ([self.ending.state] if self.ending else [])


def recordings_in(model: Model, topic: str = SHOWN) -> list[Recording]:
    return msgspec.convert(model.memory.get(topic, []), list[Recording])


def record(name: str, match: Match, histories: Sequence[History]) -> Recording:
    """Return the first seat's part in a game, by playing every seat's actions again in a fresh match."""
    recorder = _Recorder(match)
    mine: dict[int, list[Action]] = {}
    for turn, action in histories[0]:
        mine.setdefault(turn, []).append(action)
    for _ in retrace(match, [(), *histories[1:]]):
        recorder.follow_up()
        for action in mine.get(match.turn, ()):
            recorder.give(action)
    state = Situation(match, recorder.vocabulary).state
    return Recording(name, recorder.entries, Ending(match.turn, match.outcome or "tie", _brief(state.items())))


class _Recorder:
    def __init__(self, match: Match) -> None:
        self.match, self.vocabulary = match, Vocabulary(match.domain)
        self._lasting = required(match, LastingActions, "a recording")
        self.entries: list[Entry] = []
        self._open: dict[Entity, Entry] = {}
        self._known = set(match.actors())

    def give(self, action: Action) -> None:
        now, operator = Situation(self.match, self.vocabulary), self.vocabulary.operators[action.type]
        kind = now.actors[action.actor]
        entry = Entry(self.match.turn, str(operator.term), action.actor.id, kind, _brief(now.state.items()))
        if operator.target:
            targets, turns = now.targets(action.type, action.actor)
            entry.distance = float(turns[targets == action.target].sum())
            features = now.features(operator.target, np.array([action.target]))[0].tolist()
            entry.target = _brief(zip(self.vocabulary.phrases.get(operator.target, ()), features, strict=True))
        if self.match.act(action):
            self.entries.append(entry)
            self._open[action.actor] = entry

    def follow_up(self) -> None:
        """Note which actions have ended, and what they made."""
        for actor, entry in list(self._open.items()):
            progress = self._lasting.progress(actor)
            if progress != "running":
                del self._open[actor]
            if progress == "succeeded":
                entry.finished = self.match.turn
                if product := self.vocabulary.by_text[entry.action].term.argument:
                    self._credit(entry, product)

    def _credit(self, entry: Entry, product: str) -> None:
        for actor, kind in Situation(self.match, self.vocabulary).actors.items():
            if kind == product and actor not in self._known:
                self._known.add(actor)
                entry.made = actor.id
                return


def _brief(values: Iterable[tuple[str, float]]) -> dict[str, float]:
    return {phrase: round(value, 2) for phrase, value in values if value}
