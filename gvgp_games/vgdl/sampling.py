"""The value of each term of a game's domain in one state."""

from collections.abc import Collection

import numpy as np

from gvgp_games.vgdl.domain import MOVING
from gvgp_games.vgdl.state import GameState
from reasoner.arcade import vocabulary as words
from reasoner.domain import IS, Domain, Term
from reasoner.sample import Sample, Table


def sample_of(state: GameState, domain: Domain, visible: Collection[str]) -> Sample:
    """Return one row for each entity type. A contact holds if a rule answered it in the last tick."""
    reading = _Reading(state, visible)
    rows: dict[str, list[float]] = {}
    for term in domain.quantities + domain.propositions:
        rows.setdefault(term.entity, []).append(reading.value(term))
    return Sample(
        {entity: Table(np.zeros(1, np.int64), np.array([row], np.float32)) for entity, row in rows.items()}, {}
    )


class _Reading:
    def __init__(self, state: GameState, visible: Collection[str]) -> None:
        self.state, self.rules = state, state.tables.rules
        self.counts = {name: len(corners) for name, corners in state.sprites().items() if name in visible}
        self.met = {
            (event.first, event.second) for event in state.events() if {event.first, event.second} <= {*visible}
        }
        self.plain = {
            words.WON: state.outcome == "win",
            words.LOST: state.outcome == "loss",
            words.SCORE: state.score,
            words.TIME: state.tick,
            words.ALIVE: state.avatar in self.counts,
            words.HEALTH: state.health,
        }

    def kinds(self, name: str) -> set[str]:
        if name == words.ME:
            return {kind for kind, sprite in self.rules.sprites.items() if sprite.is_avatar}
        return {kind for part in name.split(" and ") if part in self.rules.sprites for kind in self.rules.family(part)}

    def touch(self, one: str, other: str) -> bool:
        ones, others = self.kinds(one), self.kinds(other)
        return any(first in ones and second in others for first, second in self.met)

    def value(self, term: Term) -> float:
        if term in self.plain:
            return self.plain[term]
        if term == words.ROOM:
            return self.room()
        if term.predicate == words.NUMBER:
            return sum(self.counts.get(kind, 0) for kind in self.kinds(term.entity))
        if term.predicate == words.HOLDS:
            return self.state.resources.get(term.argument, 0)
        if term.predicate == words.PUSHED:
            pushes = (rule for rule in self.rules.interactions if rule.effect in MOVING)
            return any(
                self.touch(term.entity, rule.second)
                for rule in pushes
                if self.kinds(rule.first) & self.kinds(term.entity)
            )
        if term.predicate == words.TOUCHES:
            return self.touch(term.entity, term.argument) or self.touch(term.argument, term.entity)
        return term.predicate == IS and self.state.avatar == term.argument

    def room(self) -> int:
        """Return how many other places than that of waiting the avatar's actions lead to."""
        places = set()
        for action in self.state.actions:
            trial = self.state.copy(seed=0)
            trial.advance(action)
            places.add(trial.position)
        return len(places) - 1
