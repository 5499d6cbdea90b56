"""Inferring the orders that lead from one watched position to the next, and giving them on the replica."""

import numpy as np

from freeciv_lite.domain.actions import Verb
from freeciv_lite.domain.terms import Happening
from freeciv_lite.real.match import WatchedMatch
from freeciv_lite.real.position import City, Position, Unit
from freeciv_lite.real.replica import ME
from freeciv_lite.ruleset.model import NOTHING
from freeciv_lite.sim import war
from freeciv_lite.sim.government import RATE_STEP
from freeciv_lite.sim.state import GOLD, NOBODY, SHIELD

PROMPTS = (Happening.CITY_FINISHED, Happening.CITY_FOUNDED)
SIGHT_SQ = 2


class Rerun:
    """An inferred order that is not legal on the replica is passed over."""

    def __init__(self, match: WatchedMatch) -> None:
        self.match, self.order, self.sim, self.replica = match, match.order, match.sim, match.replica

    def give_orders(self, before: Position, after: Position) -> None:
        """Give the orders of one turn. What was chosen on finishing something already shows as the turn begins."""
        self._of_player(before, after)
        self.match.rest_units()
        for id, unit in before.units.items():
            if unit.owner == before.me and id in after.units:
                self._of_survivor(self.replica.units[id], unit, after.units[id], before, after)
            elif unit.owner == before.me:
                self._of_vanished(self.replica.units[id], unit, before, after)
        prompted = {event.entity.id for event in self.match.events() if event.name in PROMPTS}
        for id, city in after.cities.items():
            row = int(self.sim.tiles[city.tile]["city"])
            if city.owner == after.me and row != NOBODY:
                self._of_city(row, before.cities.get(id, city), city, row in prompted)

    def _of_player(self, before: Position, after: Position) -> None:
        old, new, record = before.nations[before.me], after.nations[after.me], self.sim.players[ME]
        tech = new.researching if new.techs == old.techs else old.researching
        if tech not in (NOTHING, record["researching"]):
            self.order(Verb.RESEARCH, ME, tech)
        if new.next_government not in (old.next_government, NOTHING):
            self.order(Verb.ADOPT, ME, new.next_government)
        while (gap := new.rates - record["rates"][GOLD:]).max() >= RATE_STEP:
            if not self.order(Verb.SHIFT, ME, 3 * int(gap.argmin()) + int(gap.argmax())):
                break

    def _of_city(self, row: int, old: City, new: City, prompted: bool) -> None:
        """Choose the item, and buy it if it was finished without the shields for it."""
        finished = new.last_built != old.last_built
        item = old.item if finished else new.item
        if item and (prompted or item != old.item):
            self.order(Verb.BUILD_UNIT if item.is_unit else Verb.BUILD, row, item.id)
        record = self.sim.cities[row]
        if finished and record["shield_stock"] + record["surplus"][SHIELD] < self.sim.tables.item_costs[record["item"]]:
            self.order(Verb.BUY, row)

    def _of_survivor(self, row: int, old: Unit, new: Unit, before: Position, after: Position) -> None:
        if new.hp < old.hp:
            self._attack(row, after)
        if new.tile != old.tile:
            rule, near = self.sim.type_of(row), self.sim.near(new.tile, SIGHT_SQ)
            discovers = (before.map.terrain[near] == NOTHING).any() and not (rule["founds"] or rule["worker"])
            self.order(Verb.EXPLORE if discovers else Verb.GO_TO, row, target=NOBODY if discovers else new.tile)
        if (new.activity, new.target, new.tile) != (old.activity, old.target, old.tile):
            if new.target == NOTHING and new.activity in ("irrigate", "cultivate"):
                self.order(Verb.MAKE, row, self.sim.ruleset.cultivating, new.tile)
            elif new.target != NOTHING:
                self.order(Verb.MAKE, row, new.target, new.tile)
            elif new.activity in ("fortifying", "fortified"):
                self.order(Verb.FORTIFY, row)

    def _of_vanished(self, row: int, unit: Unit, before: Position, after: Position) -> None:
        """Find what used a unit up, where it stood or one step on. If nothing did, it was killed."""
        mine = {city.tile: id for id, city in after.cities.items() if city.owner == after.me}
        for tile in self.sim.near(unit.tile, SIGHT_SQ).tolist():
            if tile in mine and (verb := self._last_deed(row, before.cities.get(mine[tile]), after.cities[mine[tile]])):
                if tile != unit.tile:
                    self.order(Verb.GO_TO, row, target=tile)
                if self.order(verb, row, target=NOBODY if verb is Verb.DISBAND else tile):
                    return

    def _last_deed(self, row: int, old: City | None, new: City) -> Verb | None:
        rule = self.sim.type_of(row)
        if old is None:
            return Verb.FOUND_CITY if rule["founds"] else None
        if rule["trades"] and len(new.routes) > len(old.routes):
            return Verb.TRADE
        if rule["helps_wonder"]:
            return Verb.HELP_BUILD
        if rule["joins"] and new.size > old.size:
            return Verb.JOIN_CITY
        return Verb.DISBAND if self.sim.units[row]["tile"] == new.tile else None

    def _attack(self, row: int, after: Position) -> None:
        """Attack a neighbour that is gone by the next turn."""
        if self.sim.units[row]["alive"]:
            for tile in war.targets(self.sim, row):
                defenders = self.sim.units["ident"][self.sim.units_on(tile)]
                if (defenders > 0).all() and not np.isin(defenders, list(after.units)).any():
                    self.order(Verb.ATTACK, row, target=tile)
                    return
