"""How a player's cities stand against the enemies in sight, for previews of what a defender would be good for."""

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.terms import FORTIFY_BONUS
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import MAX_RADIUS_SQ, NOBODY, Effect

NEIGHBOURLY = 0.5  # of a defender's use to another city nearby, against its use at home


class Front:
    """One turn's threats. Defence counts only as far as it meets one."""

    def __init__(self, sim: Simulation, me: int) -> None:
        self.sim, self.turn, types = sim, sim.turn, sim.rules["unit_types"]
        everyone = sim.units_of()
        owners, places, kinds = (sim.units[field][everyone] for field in ("owner", "tile", "type"))
        hostile = (owners != me) & (sim.players[me]["peace"] >> owners & 1 == 0) & types["attacks"][kinds]
        hostile &= (sim.tiles["seen"][places] >> me & 1 == 1) & (sim.tiles["city"][places] == NOBODY)
        attacks = types["attack"][kinds[hostile]]
        self._strongest = int(attacks.max(initial=1))
        self.lack = np.zeros(len(sim.tiles))  # by tile: the threat to my city there, less its defence
        self.is_quiet = not hostile.any()
        if not self.is_quiet:
            near = sim.around[places[hostile], : sim.rules["within"][MAX_RADIUS_SQ]]
            threat = np.bincount(near.ravel() + 1, np.repeat(attacks, near.shape[1]), len(sim.tiles) + 1)[1:]
            mine = (owners == me) & types["military"][kinds]
            towns = sim.cities["tile"][sim.cities_of(me)]
            self._defence = np.bincount(places[mine], self.strength(kinds[mine]), len(sim.tiles))
            self.lack[towns] = (threat - self._defence)[towns]

    def strength(self, kinds: NDArray[np.integer] | int) -> NDArray[np.float64]:
        """Return the defence of types of unit in a city. One weaker than the attackers counts for less than that."""
        types = self.sim.rules["unit_types"]
        defence = types["defense"][kinds] * types["military"][kinds] * (1 + FORTIFY_BONUS)
        return np.asarray(defence * np.minimum(1, defence / self._strongest))

    def of_post(self, unit: int, tile: int) -> float:
        """Return the threat that a unit meets by standing in the city on a tile."""
        if self.is_quiet or self.sim.tiles["city"][tile] == NOBODY:
            return 0.0
        strength = float(self.strength(self.sim.units["type"][unit]))
        return float(np.clip(self.lack[tile] + strength * (self.sim.units["tile"][unit] == tile), 0, strength))

    def of_item(self, city: int, item: int) -> float:
        """Return the threat that a new unit would meet, here or nearby, or a building that shelters the garrison."""
        tile, building = self.sim.cities["tile"][city], item - self.sim.tables.n_units
        if building < 0:
            strength, nearby = float(self.strength(item)), self.lack[self.sim.near(tile, MAX_RADIUS_SQ)].max()
            return float(max(0, min(strength, self.lack[tile]), NEIGHBOURLY * min(strength, nearby)))
        if self.lack[tile] <= 0:
            return 0.0
        has, at = (
            self.sim.cities["has"][city],
            self.sim.in_city(city, int(self.sim.rules["unit_types"]["attacks"].argmax())),
        )
        had, before = has[building], self.sim.effect(Effect.DEFEND_BONUS, at)
        has[building] = True
        bonus, has[building] = self.sim.effect(Effect.DEFEND_BONUS, at) - before, had
        return float(min(self.lack[tile], self._defence[tile] * bonus / 100))
