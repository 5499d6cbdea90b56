"""Noticing that an expectation has failed, and saying why."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Influence, Term, by_effect
from reasoner.goals.network import InfluenceNetwork
from reasoner.players.hazards import Hazard
from reasoner.sample import Entity, Table


class Expectation(NamedTuple):
    """That a term stays above zero, for each entity of its type; or, for a hazard, no higher than its guard."""

    term: Term
    text: str
    goal: Term  # which counts more for an entity while this fails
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

    def __init__(self, network: InfluenceNetwork, hazards: list[Hazard]) -> None:
        self.state, self.network = network.state, network
        self._into = by_effect(edge for edge in network.edges if edge.cause.entity == edge.effect.entity)
        dangers = (
            Expectation(cause, f"expected no danger to {goal}", goal, True, guard) for goal, cause, guard in hazards
        )
        self.watched = list({each.term: each for each in (*self._processes(), *dangers)}.values())
        self._patience = network.parameters.turns(network.parameters.patience)
        self.standing: dict[tuple[Entity, Term], Failure] = {}  # the failures that have not been made good
        self._before: dict[str, Table] = {}

    def check(self) -> list[Failure]:
        """Return the expectations that have failed since the last turn."""
        failures = [failure for expectation in self.watched for failure in self._failures(expectation)]
        self.standing = {(failure.entity, failure.expectation.term): failure for failure in failures}
        self._before = self.state.sample.tables
        return [failure for failure in failures if failure.turn == self.state.match.turn]

    def alarms(self, actor: Entity) -> list[Term]:
        """Return the goals that count more for an actor, because of its standing failures."""
        return [each.goal for each in self.watched if (actor, each.term) in self.standing]

    def bystanders(self) -> Iterator[Entity]:
        """Yield the entities that are in danger, and those that belong to them."""
        for entity, expectation, *_ in self.standing.values():
            if expectation.is_hazard:
                yield entity
                for other in {each.object for each in self.state.match.domain.relations if each.subject == entity.type}:
                    yield from (each for found in self.state.related(entity, other) for each in found)

    def _processes(self) -> Iterator[Expectation]:
        for limit in self.network.actions.model.limits:
            inflow = self.network.actions.inflows.get(limit.quantity)
            if limit.direction > 0 and inflow and inflow in self.network.index:
                text = f"expected {limit.quantity} to rise until: {limit.event}"
                yield Expectation(inflow, text, inflow)

    def _holds(self, expectation: Expectation, table: Table) -> NDArray[np.bool_]:
        values, guard = table.values[:, self.state.columns[expectation.term]], expectation.guard
        if not expectation.is_hazard:
            return values > 0
        holds: NDArray[np.bool_] = values <= (table.values[:, self.state.columns[guard]] if guard else 0)
        return holds

    def _failures(self, expectation: Expectation) -> Iterator[Failure]:
        """Yield the failures of an expectation: those that still stand, and those of this turn."""
        term, turn = expectation.term, self.state.match.turn
        before, now = self._before.get(term.entity), self.state.sample.tables.get(term.entity)
        if before is None or now is None or not len(before.ids):
            return
        rows = np.minimum(before.ids.searchsorted(now.ids), len(before.ids) - 1)
        known, held = before.ids[rows] == now.ids, self._holds(expectation, before)[rows]
        for row in np.flatnonzero(~self._holds(expectation, now)).tolist():
            entity = Entity(term.entity, int(now.ids[row]))
            old = self.standing.get((entity, term))
            if old and (expectation.is_hazard or turn < old.turn + self._patience):
                yield old
            elif (held[row] and known[row]) or (expectation.is_hazard and not known[row]):
                earlier = before.values[rows[row]] * known[row]
                why = ", as ".join(self._causes(term, earlier.tolist(), now.values[row].tolist()))
                yield Failure(entity, expectation, turn, f"{expectation.text}, but {why}")

    def _causes(self, term: Term, before: list[float], now: list[float]) -> Iterator[str]:
        """Yield a term's change, then the change that did most to bring it about, and so on down the links."""

        def change(term: Term) -> float:
            return now[self.state.columns[term]] - before[self.state.columns[term]]

        def share(edge: Influence) -> float:
            return edge.sign * edge.magnitude * change(edge.cause) * change(edge.effect)

        seen = set()
        while term not in seen:
            seen.add(term)
            column = self.state.columns[term]
            how = f"{'rose' if change(term) > 0 else 'fell'} from {before[column]:g} to" if change(term) else "is"
            yield f"{term} {how} {now[column]:g}"
            edges = [
                edge for edge in self._into.get(term, ()) if edge.kind in ("indirect", "depends") and share(edge) > 0
            ]
            term = max(edges, key=share).cause if edges else term
