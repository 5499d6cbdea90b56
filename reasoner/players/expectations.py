"""Noticing that an expectation has failed, and saying why."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Influence, Source, Term, by_effect
from reasoner.model import Policy
from reasoner.players.network import Network
from reasoner.sample import Entity, Table

ALARM = 4.0  # the strength of the preference for a goal whose expectation has failed
PATIENCE = 8  # turns for which that preference lasts at most, where a process has stalled
THE_REST = Term("", "other goals")


class Expectation(NamedTuple):
    """That a term stays above zero, for each entity of its type; or, for a hazard, no higher than its guard."""

    term: Term
    text: str
    response: Policy
    is_hazard: bool = False
    guard: Term | None = None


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
        failures = [failure for expectation in self.watched for failure in self._failures(expectation)]
        self.standing = {(failure.entity, failure.expectation.term): failure for failure in failures}
        self._before = self.scene.sample.tables
        return [failure for failure in failures if failure.turn == self.scene.match.turn]

    def concerning(self, actor: Entity) -> list[Failure]:
        """Return an actor's standing failures."""
        return [failure for each in self.watched if (failure := self.standing.get((actor, each.term)))]

    def bystanders(self) -> Iterator[Entity]:
        """Yield the entities that are in danger, and those related to them."""
        sample = self.scene.sample
        for failure in self.standing.values():
            if failure.expectation.is_hazard:
                yield (entity := failure.entity)
                row = sample.tables[entity.type].ids.searchsorted(entity.id)
                for relation in self.scene.match.domain.relations:
                    if relation.subject == entity.type and len(pairs := sample.relations.get(relation.name, ())):
                        others = sample.tables[relation.object].ids[
                            np.asarray(pairs)[np.asarray(pairs)[:, 0] == row, 1]
                        ]
                        yield from (Entity(relation.object, other) for other in others.tolist())

    def _processes(self) -> Iterator[Expectation]:
        for limit in self.network.repertoire.model.limits:
            inflow = self.network.inflows.get(limit.quantity)
            if limit.direction > 0 and inflow and inflow in self.network.index:
                text = f"expected {limit.quantity} to rise until: {limit.event}"
                yield Expectation(inflow, text, _response(inflow, text))

    def _hazards(self) -> Iterator[Expectation]:
        for hazard in self.network.hazards:
            guards = (
                edge.cause for edge in self._into.get(hazard.effect, ()) if edge.kind == "likelihood" and edge.sign > 0
            )
            text = f"expected no danger to {hazard.effect}"
            yield Expectation(hazard.cause, text, _response(hazard.effect, text), True, next(guards, None))

    def _holds(self, expectation: Expectation, table: Table) -> NDArray[np.bool_]:
        values, guard = table.values[:, self.scene.columns[expectation.term]], expectation.guard
        if not expectation.is_hazard:
            return values > 0
        holds: NDArray[np.bool_] = values <= (table.values[:, self.scene.columns[guard]] if guard else 0)
        return holds

    def _failures(self, expectation: Expectation) -> Iterator[Failure]:
        """Yield the failures of an expectation: those that still stand, and those of this turn."""
        term, turn = expectation.term, self.scene.match.turn
        before, now = self._before.get(term.entity), self.scene.sample.tables.get(term.entity)
        if before is None or now is None or not len(before.ids):
            return
        rows = np.minimum(before.ids.searchsorted(now.ids), len(before.ids) - 1)
        known, held = before.ids[rows] == now.ids, self._holds(expectation, before)[rows]
        for row in np.flatnonzero(~self._holds(expectation, now)).tolist():
            entity = Entity(term.entity, int(now.ids[row]))
            old = self.standing.get((entity, term))
            if old and (expectation.is_hazard or turn < old.turn + PATIENCE):
                yield old
            elif (held[row] and known[row]) or (expectation.is_hazard and not known[row]):
                earlier = before.values[rows[row]] * known[row]
                why = ", as ".join(self._causes(term, earlier.tolist(), now.values[row].tolist()))
                yield Failure(entity, expectation, turn, f"{expectation.text}, but {why}")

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
            how = f"{'rose' if change(term) > 0 else 'fell'} from {before[column]:g} to" if change(term) else "is"
            yield f"{term} {how} {now[column]:g}"
            edges = [
                edge for edge in self._into.get(term, ()) if edge.kind in ("indirect", "depends") and share(edge) > 0
            ]
            term = max(edges, key=share).cause if edges else term


def _response(goal: Term, text: str) -> Policy:
    return Policy(goal, THE_REST, Source("implicit", text), ALARM)
