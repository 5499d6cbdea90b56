"""The scripted warlike opponent: it settles a little, arms, and marches on the nearest enemy city."""

import numpy as np

from freeciv_lite.domain.actions import Verb
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim import government, units, war
from freeciv_lite.sim.state import NOBODY, SHIELD

_LEAST_CITIES = 5  # before it arms
_ASSAULT = 1.2  # the kills that the units at a city's gates must expect before they attack at poor odds


class Warlike(Instructor):
    """Never makes peace, and puts most shields into its best attacker."""

    cities_wanted = (12, 17)
    least_odds = 0.45

    def unit_merits(self) -> dict[int, float]:
        landed = self.sim.rules["classes"]["can_fortify"][self.types["unit_class"]] & self.types["attacks"]
        return super().unit_merits() | {int(t): 2.0 * self.types[t]["attack"] for t in np.flatnonzero(landed)}

    def negotiate(self) -> None:
        if government.can_declare_war(self.sim, self.me):
            self.order(Verb.DECLARE_WAR, self.me)

    def choose_government(self) -> None:
        """Keep to governments under which an army abroad upsets nobody."""
        for effect in self.sim.ruleset.effects if self.match.turn == 0 else ():
            for req in effect.reqs if effect.type == "unhappy_factor" and effect.value > 0 else ():
                if req.kind == "gov" and req.present:
                    self.government_merits[req.value] -= 4
        super().choose_government()

    def unit_wants(self, city: int) -> np.ndarray:
        wants, types = super().unit_wants(city), self.types
        landed = self.sim.rules["classes"]["can_fortify"][types["unit_class"]] & types["attacks"] & types["conquers"]
        punch = (
            types["attack"]
            * types["hp"]
            * types["firepower"]
            * (3 + types["move_rate"] / self.sim.rules["single_move"])
        )
        merit = punch / types["cost"] ** 0.5 * landed * self.sim.buildable(city)[: len(types)]
        if self.census["cities"] >= _LEAST_CITIES and self.sim.cities[city]["surplus"][SHIELD] > 1 and merit.any():
            wants[merit.argmax()] = max(wants[merit.argmax()], 10)
        return wants

    def fight(self, unit: int) -> None:
        """Leave one guard in each city; everything else goes to the front."""
        sim, record = self.sim, self.sim.units[unit]
        city = sim.tiles[record["tile"]]["city"]
        if city != NOBODY and unit == max(sim.units_on(record["tile"]), key=self._guard_merit):
            if not self.strike(unit, 0.9) and not record["activity"]:
                self.order(Verb.FORTIFY, unit)
            return
        while record["alive"] and record["moves"] > 0 and self.strike(unit, self._odds_needed(unit)):
            pass
        wounded = city != NOBODY and record["hp"] < sim.type_of(unit)["hp"]
        if record["alive"] and record["moves"] > 0 and not wounded and not self._advance(unit):
            super().fight(unit)

    def _guard_merit(self, unit: int) -> tuple[bool, int, int]:
        rule = self.sim.type_of(unit)
        return bool(rule["military"]), rule["defense"] - rule["attack"], -unit

    def _odds_needed(self, unit: int) -> float:
        """Return the least odds to attack at: next to none if enough others can follow up."""
        sim = self.sim
        for tile in war.targets(sim, unit):
            around = [each for near in sim.near(tile, 2)[1:].tolist() for each in sim.units_on(near)]
            ready = [u for u in around if sim.units[u]["owner"] == self.me and sim.units[u]["moves"] > 0]
            fights = [war.foreseen_duel(sim, each, tile) for each in ready if sim.type_of(each)["attacks"]]
            if sum(max(fight.odds, 0.4 * min(1, fight.attack / max(1, fight.defense))) for fight in fights) >= _ASSAULT:
                return 0.0
        return self.least_odds

    def _advance(self, unit: int) -> bool:
        """Move a turn's way towards the nearest enemy city, or scout for one; return whether there is a front."""
        sim, here = self.sim, self.sim.units[unit]["tile"]
        towns = sim.cities[sim.cities_of()]
        hostile = (towns["known"] >> self.me & 1 == 1) & np.isin(towns["owner"], government.enemies(sim, self.me))
        if not hostile.any():
            return unit % 3 == 0 and units.frontier(sim, unit) != NOBODY and self.order(Verb.EXPLORE, unit)
        targets = towns["tile"][hostile]
        target = targets[sim.distances(here, targets).argmin()]
        tiles, turns = sim.reachable(unit, len(sim.tiles))
        goal = tiles[(sim.distances(target, tiles) * len(tiles) + turns).argmin()]
        while sim.tiles[goal]["time"] - sim.tiles[here]["time"] > 3 * sim.rules["single_move"] and (
            sim.tiles[goal]["came_from"] != here
        ):
            goal = sim.tiles[goal]["came_from"]
        if goal != here and self.arrive(unit, goal):
            self.strike(unit, self._odds_needed(unit))
        return True
