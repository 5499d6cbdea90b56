"""Carrying the simulator's orders to a real server, and noticing those that it ignores."""

from collections import Counter
from collections.abc import Callable
from copy import copy

import numpy as np

from freeciv_lite.domain.actions import Verb
from freeciv_lite.domain.terms import UNIT, Happening
from freeciv_lite.real.diplomacy import Envoy
from freeciv_lite.real.packets import ACTIVITIES, BUILDING_KIND, UNIT_KIND, Packet
from freeciv_lite.real.position import Item
from freeciv_lite.real.replica import ME, Replica
from freeciv_lite.real.session import Session
from freeciv_lite.ruleset.model import NOTHING
from freeciv_lite.sim import cities, geometry, government, orders, units
from freeciv_lite.sim.state import GOLD, NOBODY

# The server's numbers.
TRADE, HELP_WONDER, FOUND_CITY, JOIN_CITY, RECYCLE, DISBAND, ATTACK, CONQUER, NO_ACTION = (
    18,
    20,
    25,
    26,
    35,
    36,
    41,
    42,
    44,
)
MOVE, NO_ACTIVITY = 0, 21
DIRECTIONS = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1))

ACTIONS_ON_CITIES = {Verb.JOIN_CITY: JOIN_CITY, Verb.TRADE: TRADE, Verb.HELP_BUILD: HELP_WONDER, Verb.CONQUER: CONQUER}
ACTIVITY_OF_CAUSE = {"irrigation": "irrigate", "mine": "mine", "road": "road", "base": "base"}


class Messenger:
    """Sends each order, then updates the replica. An order that leaves its actor unchanged counts as rejected."""

    def __init__(self, session: Session, replica: Replica) -> None:
        self.connection, self.position, self.latest = session.connection, session.position, session.mirror.latest
        self.replica, self.sim, self.envoy = replica, replica.sim, Envoy(session)
        self.sent, self.rejected = 0, Counter[str]()
        self.steps = [(dx, dy) for _, dx, dy in geometry.offsets(self.sim.rules)]  # by column of `around`
        self.senders: dict[Verb, Callable[[int, int, int], bool]] = {
            Verb.RESEARCH: self._research,
            Verb.ADOPT: lambda _, id, __: self._as_player(Packet.CHANGE_GOVERNMENT, id),
            Verb.SHIFT: self._shift,
            Verb.DECLARE_WAR: self._declare_war,
            Verb.MAKE_PEACE: self._make_peace,
            Verb.BUILD_UNIT: lambda city, id, _: self._produce(city, Item(True, id)),
            Verb.BUILD: lambda city, id, _: self._produce(city, Item(False, id)),
            Verb.BUY: lambda city, *_: self._as_city(city, Packet.BUY),
            Verb.GO_TO: lambda unit, _, tile: self._set_out(unit, tile),
            Verb.EXPLORE: lambda unit, *_: self._set_out(unit, NOBODY),
            Verb.FOUND_CITY: self._found_city,
            Verb.MAKE: self._make,
            Verb.ATTACK: lambda unit, _, tile: self._do(unit, ATTACK, tile),
            Verb.FORTIFY: lambda unit, *_: self._start(unit, "fortifying", NOTHING),
            Verb.DISBAND: self._disband,
        }

    def carry_out(self, verb: Verb, row: int, id: int, target: int) -> bool:
        """Give a legal order, and return whether it took effect. Those to citizens wait for `place_citizens`."""
        if verb in ACTIONS_ON_CITIES:
            return self._do(row, ACTIONS_ON_CITIES[verb], self._city_on(target))
        if verb in self.senders:
            return self.senders[verb](row, id, target)
        orders.RULES[verb].carry_out(self.sim, row, id, target)
        return True

    def resume_orders(self) -> None:
        """Go on with journeys and peace talks, at the start of a turn."""
        self._negotiate()
        for unit in self.sim.units_of(ME).tolist():
            record = self.sim.units[unit]
            if record["alive"] and (record["goal"] != NOBODY or record["exploring"]):
                self._travel(unit)

    def place_citizens(self) -> None:
        """Make the server's citizens work where the replica's do: first leave tiles, since cities may swap them."""
        sim, worked = self.sim, self.position.map.worked
        mine = sim.cities_of(ME)
        idents = sim.cities["ident"][mine].tolist()
        wanted = np.where(np.isin(sim.tiles["worked_by"], mine), sim.cities["ident"][sim.tiles["worked_by"]], 0)
        actual = np.where(np.isin(worked, idents), worked, 0)
        moved = np.flatnonzero(wanted != actual)
        for kind, owners in ((Packet.MAKE_SPECIALIST, actual), (Packet.MAKE_WORKER, wanted)):
            for tile in moved[owners[moved] != 0].tolist():
                self.connection.send(kind, int(owners[tile]), tile)
                self.sent += 1
        self.connection.settle()
        self.rejected["MAKE_WORKER"] += int(np.count_nonzero((worked[moved] != wanted[moved]) & (wanted[moved] != 0)))
        for row, ident in zip(mine, idents, strict=True):
            if city := self.position.cities.get(ident):
                excess = np.subtract(city.specialists, sim.cities[row]["specialists"][: len(city.specialists)])
                kinds = np.arange(len(excess))
                for old, new in zip(kinds.repeat(excess.clip(0)), kinds.repeat((-excess).clip(0)), strict=False):
                    self.connection.send(Packet.CHANGE_SPECIALIST, ident, int(old), int(new))
                    self.sent += 1
        self.connection.settle()

    def _request(self, actor: Callable[[], object], kind: Packet, *values: int | str) -> bool:
        before = copy(actor())
        self.connection.request(kind, *values)
        self.replica.update(self.position)
        accepted = actor() != before
        self.sent += 1
        self.rejected[kind.name] += not accepted
        return accepted

    # The player

    def _as_player(self, kind: Packet, *values: int) -> bool:
        return self._request(lambda: self.position.nations[self.position.me], kind, *values)

    def _research(self, player: int, tech: int, _: int) -> bool:
        return self.sim.players[ME]["researching"] == tech or self._as_player(Packet.SET_RESEARCH, tech + 1)

    def _shift(self, player: int, choice: int, _: int) -> bool:
        rates = self.sim.players[ME]["rates"][GOLD:].tolist()
        rates[choice // 3] -= government.RATE_STEP
        rates[choice % 3] += government.RATE_STEP
        return self._as_player(Packet.SET_RATES, *rates)

    def _make_peace(self, *_: int) -> bool:
        for enemy in government.enemies(self.sim, ME):
            self.sim.players[ME]["offers"] |= 1 << enemy
        self._negotiate()
        return True

    def _negotiate(self) -> None:
        offers = self.sim.players[ME]["offers"]
        self.envoy.negotiate({number for number, row in self.replica.players.items() if offers >> row & 1})
        self.replica.update(self.position)

    def _declare_war(self, *_: int) -> bool:
        self.sim.players[ME]["offers"] = 0
        self.envoy.break_treaties()
        self.replica.update(self.position)
        return not self.sim.players[ME]["peace"]

    # Cities

    def _city_on(self, tile: int) -> int:
        return int(self.sim.cities[self.sim.tiles[tile]["city"]]["ident"])

    def _as_city(self, city: int, kind: Packet, *values: int) -> bool:
        ident = int(self.sim.cities[city]["ident"])
        return self._request(lambda: self.position.cities.get(ident), kind, ident, *values)

    def _produce(self, city: int, item: Item) -> bool:
        if self.position.cities[self.sim.cities[city]["ident"]].item == item:
            return True
        return self._as_city(city, Packet.CHANGE_PRODUCTION, UNIT_KIND if item.is_unit else BUILDING_KIND, item.id)

    # Units

    def _as_unit(self, unit: int, kind: Packet, *values: int | str) -> bool:
        ident = int(self.sim.units[unit]["ident"])
        accepted = self._request(lambda: self.position.units.get(ident), kind, ident, *values)
        if not accepted:  # something out of sight is in the way, so the unit waits for the next turn
            self.sim.units[unit]["moves"] = 0
        return accepted

    def _halt(self, unit: int) -> None:
        self.sim.units[unit]["goal"], self.sim.units[unit]["exploring"] = NOBODY, False

    def _do(self, unit: int, action: int, target: int, name: str = "") -> bool:
        self._halt(unit)
        return self._as_unit(unit, Packet.DO_ACTION, target, NOTHING, name, action)

    def _found_city(self, unit: int, _: int, tile: int) -> bool:
        self.connection.request(Packet.SUGGEST_NAME, self.sim.units[unit]["ident"])
        return self._do(unit, FOUND_CITY, tile, self.latest.get(Packet.NAME_SUGGESTION, {}).get("name", ""))

    def _disband(self, unit: int, *_: int) -> bool:
        """Disband a unit. The server recycles none in a city that has all the shields for its item, so it waits."""
        record = self.sim.units[unit]
        recycles = any(enabler.action == "recycle unit" for enabler in self.sim.ruleset.enablers)
        if recycles and (city := self.sim.tiles[record["tile"]]["city"]) != NOBODY:
            return cities.lacks_shields(self.sim, city) and self._do(unit, RECYCLE, self._city_on(record["tile"]))
        return self._do(unit, DISBAND, record["ident"])

    def _start(self, unit: int, activity: str, extra: int) -> bool:
        self._halt(unit)
        now = self.position.units[self.sim.units[unit]["ident"]]
        if (now.activity, now.target) == (activity, extra):
            return True
        return self._as_unit(unit, Packet.CHANGE_ACTIVITY, ACTIVITIES.index(activity), extra)

    def _make(self, unit: int, extra: int, _: int) -> bool:
        causes = self.sim.ruleset.extras[extra].causes
        return self._start(
            unit, next(ACTIVITY_OF_CAUSE[cause] for cause in ACTIVITY_OF_CAUSE if cause in causes), extra
        )

    def _set_out(self, unit: int, goal: int) -> bool:
        """Send a unit to a tile, or without one to explore."""
        self.sim.units[unit]["goal"], self.sim.units[unit]["exploring"] = goal, goal == NOBODY
        self._travel(unit)
        return True

    def _travel(self, unit: int) -> None:
        """Step while the unit has moves, planning anew after each step, since each may show something."""
        sim = self.sim
        while sim.units[unit]["alive"] and sim.units[unit]["moves"] > 0:
            goal = units.frontier(sim, unit) if sim.units[unit]["exploring"] else int(sim.units[unit]["goal"])
            if not (units.can_reach(sim, unit, goal) and self._step(unit, goal)) or (
                sim.units[unit]["tile"] == sim.units[unit]["goal"]
            ):
                self._halt(unit)
                sim.report(ME, Happening.UNIT_IDLE, UNIT, unit)
                return

    def _step(self, unit: int, goal: int) -> bool:
        """Take the first step of the path that the last search left on the tiles."""
        here, there = int(self.sim.units[unit]["tile"]), goal
        while (before := int(self.sim.tiles[there]["came_from"])) != here:
            there = before
        direction = DIRECTIONS.index(self.steps[self.sim.around[here].tolist().index(there)])
        self._as_unit(
            unit, Packet.ORDERS, here, 1, False, False, MOVE, direction, NO_ACTIVITY, NOTHING, NO_ACTION, there
        )
        return bool(self.sim.units[unit]["tile"] == there)
