"""The map as one player believes it to be: under fog, a tile is as that player last saw it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from freeciv_lite.sim.simulation import Rows, Simulation

_REMEMBERED = ("terrain", "resource", "extras", "owner", "worked_by", "crowded")


def remember(sim: Simulation) -> None:
    """Let every player note the tiles that it has seen this turn."""
    if not sim.memories:
        sim.memories = [sim.tiles.copy() for _ in sim.players]
    for player, memory in enumerate(sim.memories):
        seen = np.flatnonzero(sim.tiles["seen"] >> player & 1)
        memory.put(seen, sim.tiles.take(seen))


class Fog:
    """One player's fog. What has changed under it is worked out once a turn."""

    def __init__(self, sim: Simulation, me: int) -> None:
        self._sim, self._me, self._turn = sim, me, 0
        self._changed: Rows = np.zeros(0, np.int64)

    @contextmanager
    def drawn(self) -> Iterator[None]:
        """Put what is remembered in the place of the truth, for as long as nothing is done but looking."""
        sim = self._sim
        if sim.memories and self._turn != sim.turn:
            self._turn, self._changed = sim.turn, self._find_changes()
        hidden = self._changed[sim.tiles["seen"][self._changed] >> self._me & 1 == 0]
        if not len(hidden):
            yield
            return
        truth = sim.tiles.take(hidden)
        for field in _REMEMBERED:
            sim.tiles[field][hidden] = sim.memories[self._me][field][hidden]
        try:
            yield
        finally:
            for field in _REMEMBERED:
                sim.tiles[field][hidden] = truth[field]

    def _find_changes(self) -> Rows:
        """Return the known tiles that are not as remembered. A tile counts as crowded only by the known cities."""
        sim, memory, towns = self._sim, self._sim.memories[self._me], self._sim.cities_of()
        centres = sim.cities["tile"][towns[sim.cities["known"][towns] >> self._me & 1 == 1]]
        memory["crowded"] = np.bincount(sim.too_near(centres), minlength=len(memory))
        differs = np.zeros(len(memory), bool)
        for field in _REMEMBERED:
            differs |= (memory[field] != sim.tiles[field]).reshape(len(memory), -1).any(axis=1)
        return np.flatnonzero(differs & (sim.tiles["known"] >> self._me & 1 == 1))
