"""Carrying the simulator's orders to a real server, and noticing those that it ignores."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from freeciv_lite.domain.actions import Verb
from freeciv_lite.domain.terms import UNIT, Happening
from freeciv_lite.real.diplomacy import Envoy
from freeciv_lite.real.packets import BUILDING_KIND, UNIT_KIND, Packet
from freeciv_lite.real.position import Item
from freeciv_lite.real.replica import ME, Replica
from freeciv_lite.real.session import Session
from freeciv_lite.ruleset.model import NOTHING
from freeciv_lite.sim import geometry, government, orders, space, units
from freeciv_lite.sim.state import GOLD, NOBODY

CERTAIN = 200  # the server's chances of an action go from 0 to this
UNKNOWN_CHANCE = 254
MOST_ORDERS = 2000  # to one unit in a turn. Railways cost no moves, so nothing else ends a player's loop of orders
DIRECTIONS = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1))

ACTIONS_ON_CITIES = {
    Verb.JOIN_CITY: "join city",
    Verb.TRADE: "trade",
    Verb.HELP_BUILD: "help wonder",
    Verb.CONQUER: "conquer",
}
STRUCTURAL, FUEL, PROPULSION, HABITATION, LIFE_SUPPORT, SOLAR_PANELS = range(6)  # the places of a spaceship's parts
TO_CITIZENS = (Verb.FAVOUR, Verb.WORK, Verb.REST, Verb.EMPLOY)
ACTIVITY_OF_CAUSE = {"irrigation": "irrigate", "mine": "mine", "road": "road", "base": "base"}


class Messenger:
    """Sends each order, then updates the replica. An order that leaves its actor unchanged counts as rejected."""

    def __init__(self, session: Session, replica: Replica) -> None:
        self.connection, self.position, self.latest = session.connection, session.position, session.mirror.latest
        self.replica, self.sim, self.envoy = replica, replica.sim, Envoy(session)
        self.sent, self.rejected = 0, Counter[str]()
        self.version = self.connection.version
        self.sites = [extra.id for extra in self.sim.ruleset.extras if extra.causes & {"base", "hut"}]
        self.assembled: tuple[int, ...] = (0, 0, 0)  # the parts of my spaceship that have been placed
        self.orders_this_turn = Counter[int]()  # by unit
        self.steps = [(dx, dy) for _, dx, dy in geometry.offsets(self.sim.rules)]  # by column of `around`
        self.senders: dict[Verb, Callable[[int, int, int], bool]] = {
            Verb.RESEARCH: self._research,
            Verb.ADOPT: lambda _, id, __: self._as_player(Packet.CHANGE_GOVERNMENT, government=id),
            Verb.SHIFT: self._shift,
            Verb.DECLARE_WAR: self._declare_war,
            Verb.MAKE_PEACE: self._make_peace,
            Verb.LAUNCH: lambda *_: self._as_player(Packet.LAUNCH_SHIP),
            Verb.BUILD_UNIT: lambda city, id, _: self._produce(city, Item(True, id)),
            Verb.BUILD: lambda city, id, _: self._produce(city, Item(False, id)),
            Verb.BUY: lambda city, *_: self._as_city(city, Packet.BUY),
            Verb.GO_TO: lambda unit, _, tile: self._set_out(unit, tile),
            Verb.EXPLORE: lambda unit, *_: self._set_out(unit, NOBODY),
            Verb.SAIL: lambda unit, *_: self._set_out(unit, NOBODY),
            Verb.UPGRADE: self._upgrade,
            Verb.FOUND_CITY: self._found_city,
            Verb.MAKE: self._make,
            Verb.ATTACK: lambda unit, _, tile: self.do(unit, "attack", tile, tile),
            Verb.FORTIFY: lambda unit, *_: self._start(unit, "fortifying", NOTHING),
            Verb.DISBAND: self._disband,
        }

    def carry_out(self, verb: Verb, row: int, id: int, target: int) -> bool:
        """Give a legal order, and return whether it took effect. Those to citizens wait for `place_citizens`."""
        if verb in ACTIONS_ON_CITIES:
            return self.do(row, ACTIONS_ON_CITIES[verb], target, self._city_on(target))
        if verb in TO_CITIZENS:
            orders.RULES[verb].carry_out(self.sim, row, id, target)
            return True
        return self.senders[verb](row, id, target)

    def resume_orders(self) -> None:
        """Go on with journeys and peace talks, at the start of a turn."""
        self.orders_this_turn.clear()
        self._negotiate()
        self._assemble_ship()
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
                self.connection.send(kind, city=int(owners[tile]), tile=tile)
                self.sent += 1
        self.connection.settle()
        self.rejected["MAKE_WORKER"] += int(np.count_nonzero((worked[moved] != wanted[moved]) & (wanted[moved] != 0)))
        for row, ident in zip(mine, idents, strict=True):
            if city := self.position.cities.get(ident):
                excess = np.subtract(city.specialists, sim.cities[row]["specialists"][: len(city.specialists)])
                kinds = np.arange(len(excess))
                for old, new in zip(kinds.repeat(excess.clip(0)), kinds.repeat((-excess).clip(0)), strict=False):
                    self.connection.send(Packet.CHANGE_SPECIALIST, city=ident, old=int(old), new=int(new))
                    self.sent += 1
        self.connection.settle()

    def _request(self, actor: Callable[[], object], packet: Packet, /, **values: Any) -> bool:
        before = copy(actor())
        self.connection.request(packet, **values)
        self.replica.update(self.position)
        accepted = actor() != before
        self.sent += 1
        self.rejected[packet.name] += not accepted
        return accepted

    # The player

    def _as_player(self, packet: Packet, /, **values: int) -> bool:
        return self._request(lambda: self.position.nations[self.position.me], packet, **values)

    def _research(self, player: int, tech: int, _: int) -> bool:
        return self.sim.players[ME]["researching"] == tech or self._as_player(Packet.SET_RESEARCH, tech=tech + 1)

    def _shift(self, player: int, choice: int, _: int) -> bool:
        rates = self.sim.players[ME]["rates"][GOLD:].tolist()
        rates[choice // 3] -= government.RATE_STEP
        rates[choice % 3] += government.RATE_STEP
        return self._as_player(Packet.SET_RATES, tax=rates[0], luxury=rates[1], science=rates[2])

    def _assemble_ship(self) -> None:
        """Put a spaceship's new parts in their places. The server would, at the turn's end, but wastes structurals."""
        structurals, components, modules = parts = self.position.nations[self.position.me].ship_parts
        if parts != self.assembled:
            self.assembled = parts
            places = [(STRUCTURAL, strut) for strut in space.FRAME[:structurals]]
            places += [(FUEL + each % 2, 1 + each // 2) for each in range(components)]
            places += [(HABITATION + each % 3, 1 + each // 3) for each in range(modules)]
            for kind, number in places:  # it passes over those that are in place already
                self.connection.send(Packet.PLACE_SHIP_PART, kind=kind, number=number)

    def _make_peace(self, *_: int) -> bool:
        for enemy in government.enemies(self.sim, ME):
            self.sim.players[ME]["offers"] |= 1 << enemy
        self._negotiate()
        return True

    def _negotiate(self) -> None:
        offers = self.sim.players[ME]["offers"]
        self.envoy.negotiate({number for number, row in self.replica.players.items() if offers >> row & 1})
        self.replica.update(self.position)

    def _declare_war(self, me: int, _: int, tile: int) -> bool:
        wronged = government.wronged(self.sim, me, tile)
        self.sim.players[me]["offers"] &= ~sum(1 << row for row in wronged)
        self.envoy.break_treaties({number for number, row in self.replica.players.items() if row in wronged})
        self.replica.update(self.position)
        return not government.wronged(self.sim, me, tile)

    # Cities

    def _city_on(self, tile: int) -> int:
        return int(self.sim.cities[self.sim.tiles[tile]["city"]]["ident"])

    def _as_city(self, city: int, packet: Packet, /, **values: int) -> bool:
        ident = int(self.sim.cities[city]["ident"])
        return self._request(lambda: self.position.cities.get(ident), packet, city=ident, **values)

    def _produce(self, city: int, item: Item) -> bool:
        if self.position.cities[self.sim.cities[city]["ident"]].item == item:
            return True
        return self._as_city(
            city, Packet.CHANGE_PRODUCTION, kind=UNIT_KIND if item.is_unit else BUILDING_KIND, item=item.id
        )

    # Units

    def _as_unit(self, unit: int, packet: Packet, /, **values: Any) -> bool:
        ident = int(self.sim.units[unit]["ident"])
        accepted = self._request(lambda: self.position.units.get(ident), packet, unit=ident, **values)
        self.orders_this_turn[ident] += 1
        # If it is refused, something out of sight is in the way, so the unit waits for the next turn.
        if not accepted or self.orders_this_turn[ident] >= MOST_ORDERS:
            self.sim.units[unit]["moves"] = 0
        return accepted

    def _halt(self, unit: int) -> None:
        self.sim.units[unit]["goal"], self.sim.units[unit]["exploring"] = NOBODY, False

    def do(self, unit: int, action: str, tile: int, target: int, name: str = "") -> bool:
        """Have a unit do one of `Version.actions` to a target: the server's number for the tile or something on it."""
        self._halt(unit)
        variants = self.version.actions[action]
        number = (self._legal(unit, variants, tile) or variants)[0] if len(variants) > 1 else variants[0]
        return self._as_unit(unit, Packet.DO_ACTION, target=target, detail=NOTHING, name=name, action=number)

    def _legal(self, unit: int, actions: tuple[int, ...], tile: int) -> tuple[int, ...]:
        """Ask the server which of these actions a unit may try on a tile."""
        self.connection.request(Packet.ASK_ACTIONS, unit=self.sim.units[unit]["ident"], tile=tile, detail=NOTHING)
        chances = self.latest[Packet.LEGAL_ACTIONS]["chances"]  # the least and the most of each
        return tuple(each for each in actions if 0 < chances[each][1] <= CERTAIN or chances[each][0] == UNKNOWN_CHANCE)

    def _found_city(self, unit: int, _: int, tile: int) -> bool:
        self.connection.request(Packet.SUGGEST_NAME, unit=self.sim.units[unit]["ident"])
        return self.do(unit, "found city", tile, tile, self.latest.get(Packet.NAME_SUGGESTION, {}).get("name", ""))

    def _disband(self, unit: int, *_: int) -> bool:
        tile = self.sim.units[unit]["tile"]
        if units.can_recycle(self.sim, unit):
            return self.do(unit, "recycle", tile, self._city_on(tile))
        return self.do(unit, "disband", tile, self.sim.units[unit]["ident"])

    def _upgrade(self, unit: int, *_: int) -> bool:
        tile = self.sim.units[unit]["tile"]
        return self.do(unit, "upgrade", tile, self._city_on(tile))

    def _start(self, unit: int, activity: str, extra: int) -> bool:
        self._halt(unit)
        now = self.position.units[self.sim.units[unit]["ident"]]
        if (now.activity, now.target) == (activity, extra):
            return True
        return self._as_unit(
            unit, Packet.CHANGE_ACTIVITY, activity=self.version.activities.index(activity), target=extra
        )

    def _make(self, unit: int, extra: int, _: int) -> bool:
        if extra == self.sim.ruleset.cultivating:
            return self._start(unit, "cultivate" if "cultivate" in self.version.activities else "irrigate", NOTHING)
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
        """Move while the unit has moves. A path is planned anew only when something new is seen on the way.

        So a journey ends even on railways, where steps cost nothing and two goals can each seem the nearer in turn.
        """
        sim = self.sim
        met = set(self.position.units)
        while sim.units[unit]["alive"] and sim.units[unit]["moves"] > 0:
            goal = units.frontier(sim, unit) if sim.units[unit]["exploring"] else int(sim.units[unit]["goal"])
            going = units.can_reach(sim, unit, goal) and self._follow(unit, self._path(unit, goal), met)
            if not going or sim.units[unit]["tile"] == sim.units[unit]["goal"]:
                self._halt(unit)
                sim.report(ME, Happening.UNIT_IDLE, UNIT, unit)
                return

    def _path(self, unit: int, goal: int) -> list[int]:
        """Return the steps to a goal that the last search left on the tiles."""
        path = [goal]
        while (before := int(self.sim.tiles[path[-1]]["came_from"])) != self.sim.units[unit]["tile"]:
            path.append(before)
        return path[::-1]

    def _follow(self, unit: int, path: list[int], met: set[int]) -> bool:
        """Take steps until the moves run out, or new land or a new unit shows. Return False if a step fails."""
        unknown = np.count_nonzero(self.position.map.terrain == NOTHING)
        for tile in path:
            if not self._step(unit, tile):
                return False
            strangers = self.position.units.keys() - met
            met |= strangers
            discovered = np.count_nonzero(self.position.map.terrain == NOTHING) < unknown
            if strangers or discovered or self.sim.units[unit]["moves"] <= 0:
                break
        return True

    def _step(self, unit: int, there: int) -> bool:
        """Move to a neighbouring tile. The server makes that a boarding, a landing or a visit to a hut, as need be."""
        sim, here = self.sim, int(self.sim.units[unit]["tile"])
        has_site = self.position.map.extras[there, self.sites].any()
        if has_site and (entries := self._legal(unit, self.version.actions["enter"], there)):
            self._as_unit(unit, Packet.DO_ACTION, target=there, detail=NOTHING, name="", action=entries[0])
        else:
            direction = DIRECTIONS.index(self.steps[sim.around[here].tolist().index(there)])
            step = (0, 0, NOTHING, NOTHING, 0, direction)
            self._as_unit(unit, Packet.ORDERS, start=here, steps=1, direction=direction, step=step, end=there)
        return bool(sim.units[unit]["alive"] and sim.units[unit]["tile"] == there)
