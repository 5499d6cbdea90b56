"""Remembering the hazards that each entity has faced, so that a guard counts only as far as it meets one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Term
from reasoner.game import Preview
from reasoner.goals.effects import Effects, Prediction
from reasoner.sample import Entity


class Hazard(NamedTuple):
    """What endangers a goal that is to be maintained, and what guards against it: a city's threat and its defence."""

    endangered: Term
    cause: Term
    guard: Term | None


class Hazards:
    """The hazards in sight or lately seen."""

    def __init__(self, effects: Effects) -> None:
        self.effects, self.state, self.parameters = effects, effects.state, effects.parameters
        network = effects.network
        guards = {edge.effect: edge.cause for edge in reversed(network.edges) if network.guards(edge)}
        self.kinds = [Hazard(edge.effect, edge.cause, guards.get(edge.effect)) for edge in network.hazards]
        self._remembered: dict[Hazard, dict[int, float]] = {hazard: {} for hazard in self.kinds}  # then by entity's id
        self._turn = self.state.match.turn

    def watch(self) -> None:
        """Take in the hazards in sight. The memory of those seen before fades."""
        tuned, turn = self.parameters, self.state.match.turn
        fading, self._turn = tuned.fading ** ((turn - self._turn) / tuned.period), turn
        for hazard, before in self._remembered.items():
            now = {id: level * fading for id, level in before.items() if level * fading >= tuned.forgotten}
            levels = self.state.column(hazard.cause)
            for row in np.flatnonzero(levels > 0).tolist():
                id = int(self.state.sample.tables[hazard.cause.entity].ids[row])
                now[id] = max(now.get(id, 0.0), float(levels[row]))
            self._remembered[hazard] = now

    def count_what_is_met(self, prediction: Prediction, preview: Preview, is_posted: NDArray[np.bool_]) -> None:
        """Replace the measured changes of each hazard and its guard by how much less of the hazard is left unmet.

        Where an actor `is_posted` already, the entity's present guard includes what it gives. A guard that is small
        beside the hazard is likely to be swept away, so it counts for less than its size.
        """
        shown, changes = self.effects.shown, prediction.changes
        for hazard in self.kinds:
            if hazard.guard is None or hazard.guard not in shown:
                continue
            met = changes[:, shown.index(hazard.guard)]
            if hazard.cause in shown:
                raised = changes[:, shown.index(hazard.cause)]
                met -= np.where(raised > 0, self.parameters.exposure * raised, raised)
                raised[:] = 0
            if preview.affected is not None and met.any():
                for row, id in enumerate(preview.affected.tolist()):
                    if id >= 0 and met[row]:
                        guarded = Entity(hazard.cause.entity, id)
                        lack = self._lack(hazard, guarded) + met[row] * (met[row] > 0 and is_posted[row])
                        level = self._remembered[hazard].get(id)
                        stands = min(abs(met[row]) / level, 1) ** 0.5 if level else 0
                        met[row] = stands * (max(lack, 0) - max(lack - met[row], 0))

    def exposed(self) -> list[Entity]:
        """Return my entities whose hazards are not met, the worst first."""
        faced = ((hazard, Entity(hazard.cause.entity, id)) for hazard, ids in self._remembered.items() for id in ids)
        lacks = {entity: self._lack(hazard, entity) for hazard, entity in faced if self.state.row(entity) is not None}
        return sorted((entity for entity in lacks if lacks[entity] > 0), key=lambda entity: -lacks[entity])

    def notes(self, actor: Entity) -> list[str]:
        """Say, for a trace, what an actor remembers that is no longer in sight."""
        return [
            f"it remembers a {hazard.cause.phrase} of {level:.2g}, which is out of sight now"
            for hazard, levels in self._remembered.items()
            if hazard.cause.entity == actor.type and (level := levels.get(actor.id, 0))
            if level > (self.state.value(hazard.cause, actor) or 0)
        ]

    def _lack(self, hazard: Hazard, entity: Entity) -> float:
        if entity.id not in self._remembered[hazard]:
            return 0.0
        guard = self.state.value(hazard.guard, entity) if hazard.guard else None
        return self.parameters.margin * self._remembered[hazard][entity.id] - (guard or 0.0)
