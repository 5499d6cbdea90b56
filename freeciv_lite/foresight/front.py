"""How a player's cities stand against the enemies in sight, for previews of what a defender would be good for."""

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.terms import FORTIFY_BONUS
from freeciv_lite.sim import government
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import MAX_RADIUS_SQ, NOBODY, Effect

NEIGHBOURLY = 0.5  # of a defender's use to another city nearby, against its use at home
FADING, FORGOTTEN = 0.93, 0.5  # what is left of a threat after a turn out of sight, and the least that is remembered
COVER = 1.5  # what terrain multiplies an attacker's defence by, where it can be struck
SALLY = 0.3  # the chance that a unit in a city gets to strike an attacker first
EXPOSED = 0.3  # of the strongest attack, the most that counts against founding a city


class Front:
    """The threats in sight or lately seen. Defence counts only as far as it meets one."""

    def __init__(self, sim: Simulation, me: int) -> None:
        self.sim, self.me, self.turn = sim, me, 0
        self.is_quiet = True
        self.lack = np.zeros(len(sim.tiles))  # by tile: the threat there, less the defence of my city
        self._threat, self._defence = np.zeros((2, len(sim.tiles)))
        self._attack = self._softness = 1.0  # of the strongest enemy last seen: its attack, and its defence

    def update(self) -> None:
        """Take in the enemies in sight, once a turn. The memory of those seen before fades, and ends with the war."""
        sim, me, types = self.sim, self.me, self.sim.rules["unit_types"]
        if self.turn == sim.turn:
            return
        self._threat *= FADING ** (sim.turn - self.turn) * bool(government.enemies(sim, me))
        self._threat[self._threat < FORGOTTEN] = 0
        self.turn, attackers = sim.turn, sim.attackers_in_sight(me)
        places, kinds = sim.units["tile"], sim.units["type"]
        if len(attacks := types["attack"][kinds[attackers]]):
            self._attack, self._softness = attacks.max(), max(1, types["defense"][kinds[attackers[attacks.argmax()]]])
            near = sim.around[places[attackers], : sim.rules["within"][MAX_RADIUS_SQ]]
            seen = np.bincount(near.ravel() + 1, np.repeat(attacks, near.shape[1]), len(sim.tiles) + 1)[1:]
            self._threat = np.maximum(self._threat, seen)
        self.is_quiet, mine = not self._threat.any(), sim.units_of(me)
        mine = mine[types["military"][kinds[mine]]]
        self._defence[:] = np.bincount(places[mine], self.strength(kinds[mine]), len(sim.tiles))
        self.lack = (self._threat - self._defence) * (self._threat > 0)

    def strength(self, kinds: NDArray[np.integer] | int) -> NDArray[np.float64]:
        """Return the threat that types of unit meet in a city, by holding it or by striking first.

        A defender weaker than the attackers counts for less than its defence.
        """
        types = self.sim.rules["unit_types"]
        defence = types["defense"][kinds] * types["military"][kinds] * (1 + FORTIFY_BONUS)
        edge = (types["attack"][kinds] * types["conquers"][kinds] / (COVER * self._softness)) ** 3
        return np.asarray(
            np.maximum(defence * np.minimum(1, defence / self._attack), SALLY * self._attack * edge / (1 + edge))
        )

    def of_site(self, tile: int) -> float:
        """Return the threat that a new city would face."""
        return float(np.clip(self.lack[tile], 0, EXPOSED * self._attack))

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
            strength, nearby = float(self.strength(item)), self._nearby_lack(tile)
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

    def _nearby_lack(self, tile: int) -> float:
        near = self.sim.near(tile, MAX_RADIUS_SQ)
        towns = near[self.sim.tiles["city"][near] != NOBODY]
        return float(self.lack[towns[self.sim.cities["owner"][self.sim.tiles["city"][towns]] == self.me]].max())
