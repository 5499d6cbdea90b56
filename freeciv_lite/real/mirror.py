"""Keeping a position up to date from the server's packets."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from freeciv_lite.real.packets import UNIT_KIND, Packet
from freeciv_lite.real.position import (
    DIPLOMATIC_STATES,
    LAUNCHED,
    SETTINGS,
    SHIP_PARTS,
    City,
    Item,
    Map,
    Nation,
    Position,
    Unit,
)
from freeciv_lite.real.rules_check import RULE_PACKETS
from freeciv_lite.real.verdict import Ending
from freeciv_lite.real.versions import V3_0
from freeciv_lite.real.wire import Values
from freeciv_lite.ruleset.model import NOTHING, Ruleset

WRAPS = ("WRAPX", "WRAPY")  # by bit
UNKNOWN, FOGGED, SEEN = range(3)
NO_OWNER = 255  # or more
TECH_KNOWN = "2"


def bits(number: int) -> tuple[int, ...]:
    """Return the positions of the bits that are set.

    >>> bits(0b1010)
    (1, 3)
    """
    return tuple(position for position in range(number.bit_length()) if number >> position & 1)


class Mirror:
    """The position as the server has told it. A city or unit that changes is replaced by a new object."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.version = ruleset, V3_0  # until the server has said
        self.position = Position(Map.unknown(0, 0, frozenset(), 0), me=NOTHING)
        self.latest: dict[Packet, Values] = {}  # the last packet of each type
        self.city_reports: dict[int, Values] = {}  # with the server's own figures
        self.rules: dict[Packet, list[Values]] = {}  # the ruleset, as the server has it
        self.setting_names: dict[int, str] = {}
        self.routes: dict[int, dict[int, tuple[int, int]]] = {}
        self.ending = Ending()
        self.handlers: dict[Packet, Callable[[Values], object]] = {
            Packet.RULESET: lambda packet: self.rules.clear(),
            Packet.GAME: self._game,
            Packet.MESSAGE: self.ending.hear,
            Packet.SETTING_NAME: lambda packet: self.setting_names.update({packet["id"]: packet["name"]}),
            **dict.fromkeys((Packet.SETTING_SWITCH, Packet.SETTING_NUMBER, Packet.SETTING_CHOICE), self._setting),
            Packet.MAP: self._map,
            Packet.TILE: self._tile,
            Packet.CITY: self._city,
            Packet.CITIZENS: self._citizens,
            Packet.FOREIGN_CITY: self._foreign_city,
            Packet.CITY_REMOVE: lambda packet: self.position.cities.pop(packet["id"], None),
            Packet.TRADE_ROUTE: self._route,
            Packet.UNIT: self._unit,
            Packet.FOREIGN_UNIT: self._unit,
            Packet.UNIT_REMOVE: lambda packet: self.position.units.pop(packet["id"], None),
            Packet.PLAYER: self._player,
            Packet.PLAYER_REMOVE: lambda packet: self.position.nations.pop(packet["id"], None),
            Packet.DIPLOMATIC_STATE: self._relation,
            Packet.RESEARCH: self._research,
            Packet.SHIP: self._ship,
            Packet.COMBAT: self._combat,
            Packet.ENDGAME_PLAYER: self.ending.score,
        }

    def take(self, kind: Packet, packet: Values) -> None:
        """Apply one packet."""
        self.latest[kind] = packet
        if kind in self.handlers:
            self.handlers[kind](packet)
        elif kind in RULE_PACKETS:
            self.rules.setdefault(kind, []).append(packet)

    def _game(self, packet: Values) -> None:
        position = self.position
        position.turn, position.year = packet["turn"], packet["year"]
        known, owners = packet["world_techs"][1:], packet["wonder_owners"]
        position.world_techs = frozenset(
            tech.id for tech, is_known in zip(self.ruleset.techs, known, strict=False) if is_known
        )
        not_built = self.version.no_player + 2
        position.wonders_built = frozenset(
            building.id
            for building, owner in zip(self.ruleset.buildings, owners, strict=False)
            if building.genus == "greatwonder" and owner != not_built
        )

    def _setting(self, packet: Values) -> None:
        if (name := self.setting_names.get(packet["id"])) in SETTINGS and packet["visible"]:
            self.position.settings[name] = (
                packet["choices"][packet["value"]] if "choices" in packet else packet["value"]
            )

    def _map(self, packet: Values) -> None:
        topology = frozenset(self.version.topology[bit] for bit in bits(packet["topology"]))
        topology |= {WRAPS[bit] for bit in bits(packet.get("wrap", 0))}
        width, height, old = packet["width"], packet["height"], self.position.map
        if (width, height, topology) != (old.width, old.height, old.topology):
            self.position.map = Map.unknown(width, height, topology, len(self.ruleset.extras))
            self.position.map.seen = np.zeros(width * height, bool)

    def _tile(self, packet: Values) -> None:
        tiles, tile = self.position.map, packet["id"]
        tiles.terrain[tile] = NOTHING if packet["known"] == UNKNOWN else packet["terrain"]
        tiles.seen[tile] = packet["known"] == SEEN  # type: ignore[index]
        tiles.owner[tile] = NOTHING if packet["owner"] >= NO_OWNER else packet["owner"]
        tiles.worked[tile] = packet["worked"]
        tiles.extras[tile] = False
        tiles.extras[tile, bits(packet["extras"] % 2 ** len(self.ruleset.extras))] = True  # 3.2 leaves litter beyond

    def _foreign_city(self, packet: Values) -> City:
        city = City(packet["name"], packet["owner"], packet["tile"], packet["size"], bits(packet["buildings"]))
        city.occupied = packet.get("occupied", False)
        self.position.cities[packet["id"]] = city
        return city

    def _city(self, packet: Values) -> None:
        old, city = self.position.cities.get(packet["id"]), self._foreign_city(packet)
        self.city_reports[packet["id"]] = packet
        city.specialists = packet["specialists"]
        city.food_stock, city.shield_stock = packet["food_stock"], packet["shield_stock"]
        city.item = Item(packet["building_kind"] == UNIT_KIND, packet["building"])
        city.changed_from = Item(packet["changed_from_kind"] == UNIT_KIND, packet["changed_from"])
        city.shields_before_change = packet["shields_before_change"]
        city.founded, city.last_built, city.history = packet["founded"], packet["last_built"], packet["history"]
        city.bought, city.was_happy = packet["bought"], packet["was_happy"]
        city.shield_accounts = packet["disbanded"], packet["caravans"], packet["last_surplus"]
        city.citizens = old.citizens if old else {}
        if "nations" in packet:
            self._citizens(packet)
        self._list_routes(packet["id"])

    def _citizens(self, packet: Values) -> None:
        if city := self.position.cities.get(packet["id"]):
            citizens = dict(zip(packet["nation_ids"], packet["nation_citizens"], strict=False))
            self.position.cities[packet["id"]] = replace(city, citizens=citizens)

    def _route(self, packet: Values) -> None:
        self.routes.setdefault(packet["city"], {})[packet["index"]] = packet["partner"], packet["value"]
        self._list_routes(packet["city"])

    def _list_routes(self, city: int) -> None:
        if city in self.city_reports and city in self.position.cities:
            routes = sorted(self.routes.get(city, {}).items())[: self.city_reports[city]["routes"]]
            self.position.cities[city] = replace(self.position.cities[city], routes=tuple(route for _, route in routes))

    def _unit(self, packet: Values) -> None:
        position = self.position
        unit = Unit(
            *(packet[key] for key in ("owner", "type", "tile", "hp", "veteran")),
            self.version.activities[packet["activity"]],
            packet["target"],
            packet["carrier"],
            *(packet.get(key, 0) for key in ("home", "moves", "progress")),
        )  # type: ignore[call-arg]
        if unit.owner == position.me and unit.home and packet["id"] not in position.units:
            position.nations[unit.owner].units_built += 1
        position.units[packet["id"]] = unit

    def _combat(self, packet: Values) -> None:
        for side, other in (("attacker", "defender"), ("defender", "attacker")):
            if unit := self.position.units.get(packet[side]):
                self.position.units[packet[side]] = replace(unit, hp=packet[f"{side}_hp"])
                if unit.owner == self.position.me and not packet[f"{other}_hp"]:
                    self.position.nations[unit.owner].units_killed += 1

    def _player(self, packet: Values) -> None:
        nation = self.position.nations.setdefault(packet["id"], Nation())
        nation.name, nation.alive, nation.score = packet["name"], packet["alive"], packet["score"]
        nation.gold, nation.rates = packet["gold"], (packet["tax"], packet["luxury"], packet["science"])
        governments = range(len(self.ruleset.governments))
        nation.government = packet["government"] if packet["government"] in governments else 0
        nation.next_government = packet["target_government"] if packet["target_government"] in governments else NOTHING
        nation.revolution_ends = packet["revolution_ends"]
        nation.is_ai = bool(packet["flags"] & 1)
        nation.is_barbarian, nation.team = bool(packet["barbarian"]), packet["team"]

    def _ship(self, packet: Values) -> None:
        if nation := self.position.nations.get(packet["id"]):
            nation.ship_parts = tuple(packet[part] for part in SHIP_PARTS)
            nation.ship_launched = packet["state"] >= LAUNCHED

    def _relation(self, packet: Values) -> None:
        if packet["player"] == self.position.me and packet["other"] in self.position.nations:
            self.position.nations[packet["other"]].relation = DIPLOMATIC_STATES[packet["state"]]

    def _research(self, packet: Values) -> None:
        pooled = self.latest[Packet.GAME]["pooled_research"]
        for number, nation in self.position.nations.items():
            if packet["id"] == (nation.team if pooled else number):
                nation.techs = frozenset(id for id, mark in enumerate(packet["inventions"][1:]) if mark == TECH_KNOWN)
                nation.researching = (
                    packet["researching"] - 1 if packet["researching"] <= len(self.ruleset.techs) else NOTHING
                )
                nation.bulbs, nation.future_techs = packet["bulbs"], packet["future"]
