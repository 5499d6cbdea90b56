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
                        guarded, turns = Entity(hazard.cause.entity, id), prediction.turns.item(row)
                        met[row] = self._met(hazard, guarded, met.item(row), is_posted.item(row), turns)

    def _met(self, hazard: Hazard, entity: Entity, guard: float, is_posted: bool, turns: float) -> float:
        """Return how much of an entity's hazard a change of its guard meets, if that comes after some turns.

        A small hazard is a small chance of a usual one. An entity that has faced none may yet, as the others have.
        """
        tuned, faced = self.parameters, self._remembered[hazard]
        if not faced:
            return 0.0
        usual, level = sum(each**2 for each in faced.values()) / sum(faced.values()), faced.get(entity.id, 0.0)
        spread = sum(faced.values()) / usual / max(len(self.state.column(hazard.cause)), len(faced))
        chance = max(min(level / usual, 1) * tuned.fading ** (turns / tuned.period), tuned.surprise * spread)
        level = max(level, usual)
        lack = self._lack(hazard, entity, level) + guard * (guard > 0 and is_posted)
        return float(chance * min(abs(guard) / level, 1) ** 0.5 * (max(lack, 0) - max(lack - guard, 0)))

    def exposed(self) -> list[Entity]:
        """Return my entities whose hazards are not met, the worst first."""
        lacks = {
            entity: self._lack(hazard, entity, level)
            for hazard, levels in self._remembered.items()
            for id, level in levels.items()
            if self.state.row(entity := Entity(hazard.cause.entity, id)) is not None
        }
        return sorted((entity for entity in lacks if lacks[entity] > 0), key=lambda entity: -lacks[entity])

    def notes(self, actor: Entity) -> list[str]:
        """Say, for a trace, what an actor remembers that is no longer in sight."""
        return [
            f"it remembers a {hazard.cause.phrase} of {level:.2g}, which is out of sight now"
            for hazard, levels in self._remembered.items()
            if hazard.cause.entity == actor.type and (level := levels.get(actor.id, 0))
            if level > (self.state.value(hazard.cause, actor) or 0)
        ]

    def _lack(self, hazard: Hazard, entity: Entity, level: float) -> float:
        guard = self.state.value(hazard.guard, entity) if hazard.guard else None
        return self.parameters.margin * level - (guard or 0.0)
