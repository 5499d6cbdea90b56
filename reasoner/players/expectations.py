"""Noticing that an expectation has failed, and saying why."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reasoner.domain import Influence, Source, Term, by_effect
from reasoner.model import Policy
from reasoner.players.network import Network
from reasoner.sample import Entity, Table

ALARM = 4.0  # the strength of the preference for a goal whose expectation has failed
PATIENCE = 8  # turns for which that preference lasts at most
THE_REST = Term("", "other goals")


class Expectation(NamedTuple):
    """That a term stays above zero (`sign` 1) or does not rise above it (`sign` -1), for each entity of its type."""

    term: Term
    sign: int
    text: str
    response: Policy


class Failure(NamedTuple):
    """An expectation that failed for one entity."""

    entity: Entity
    expectation: Expectation
    turn: int
    text: str


class Expectations:
    """Watches the processes that should reach their limits, and the hazards to what should be maintained."""

    def __init__(self, network: Network) -> None:
        self.scene, self.network = network.scene, network
        self._into = by_effect(edge for edge in network.edges if edge.cause.entity == edge.effect.entity)
        self.watched = list({each.term: each for each in (*self._processes(), *self._hazards())}.values())
        self.standing: dict[tuple[Entity, Term], Failure] = {}  # the failures that have not been made good
        self._before: dict[str, Table] = {}

    def check(self) -> list[Failure]:
        """Return the expectations that have failed since the last turn."""
        turn, tables = self.scene.match.turn, self.scene.sample.tables
        self.standing = {key: failure for key, failure in self.standing.items() if self._persists(failure, turn)}
        failures = [failure for expectation in self.watched for failure in self._failures(expectation)]
        self.standing |= {(failure.entity, failure.expectation.term): failure for failure in failures}
        self._before = tables
        return failures

    def concerning(self, actor: Entity) -> list[Failure]:
        """Return an actor's standing failures."""
        return [failure for each in self.watched if (failure := self.standing.get((actor, each.term)))]

    def _processes(self) -> Iterator[Expectation]:
        for limit in self.network.repertoire.model.limits:
            inflow = self.network.inflows.get(limit.quantity)
            if limit.direction > 0 and inflow and inflow in self.network.index:
                text = f"expected {limit.quantity} to rise until: {limit.event}"
                yield Expectation(inflow, 1, text, _response(inflow, text))

    def _hazards(self) -> Iterator[Expectation]:
        for edge in self.network.edges:
            if edge.kind == "likelihood" and edge.sign < 0 and edge.effect in self.network.repertoire.model.standing:
                text = f"expected no danger to {edge.effect}"
                yield Expectation(edge.cause, -1, text, _response(edge.effect, text))

    def _persists(self, failure: Failure, turn: int) -> bool:
        ids = self.scene.sample.tables[failure.entity.type].ids
        if turn >= failure.turn + PATIENCE or failure.entity.id not in ids:
            return False
        return ((self.scene.value(failure.expectation.term, failure.entity) or 0) > 0) != (failure.expectation.sign > 0)

    def _failures(self, expectation: Expectation) -> Iterator[Failure]:
        term = expectation.term
        before, now = self._before.get(term.entity), self.scene.sample.tables.get(term.entity)
        if before is None or now is None or not len(before.ids):
            return
        rows = np.minimum(before.ids.searchsorted(now.ids), len(before.ids) - 1)
        column, wanted = self.scene.columns[term], expectation.sign > 0
        held = (before.ids[rows] == now.ids) & ((before.values[rows, column] > 0) == wanted)
        for row in np.flatnonzero(held & ((now.values[:, column] > 0) != wanted)).tolist():
            why = ", as ".join(self._causes(term, before.values[rows[row]].tolist(), now.values[row].tolist()))
            entity = Entity(term.entity, int(now.ids[row]))
            yield Failure(entity, expectation, self.scene.match.turn, f"{expectation.text}, but {why}")

    def _causes(self, term: Term, before: list[float], now: list[float]) -> Iterator[str]:
        """Yield a term's change, then the change that did most to bring it about, and so on down the links."""

        def change(term: Term) -> float:
            return now[self.scene.columns[term]] - before[self.scene.columns[term]]

        def share(edge: Influence) -> float:
            return edge.sign * edge.magnitude * change(edge.cause) * change(edge.effect)

        seen = set()
        while term not in seen:
            seen.add(term)
            column = self.scene.columns[term]
            yield f"{term} {'rose' if change(term) > 0 else 'fell'} from {before[column]:g} to {now[column]:g}"
            edges = [
                edge for edge in self._into.get(term, ()) if edge.kind in ("indirect", "depends") and share(edge) > 0
            ]
            term = max(edges, key=share).cause if edges else term


def _response(goal: Term, text: str) -> Policy:
    return Policy(goal, THE_REST, Source("implicit", text), ALARM)
