"""How long each action would take, and what it would change."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import CITY, PLAYER, City, Player
from freeciv_lite.foresight.supposer import Array, Supposer
from freeciv_lite.sim import cities, research, suppose, war
from freeciv_lite.sim.orders import RULES
from freeciv_lite.sim.simulation import Rows, Simulation, rows
from freeciv_lite.sim.state import FOOD, GOLD, NOBODY, SCIENCE, SHIELD
from reasoner.game import Options, Preview
from reasoner.sample import Entity

PREVIEWED = (
    *(City.SIZE, City.FOOD_SURPLUS, City.SHIELD_SURPLUS, Player.SCIENCE, Player.INCOME),  # the kernels' figures
    *(Player.CITIZENS, City.SHIELD_STOCK, Player.TREASURY, Player.UNITS_KILLED, City.DEFENSE),
)
CITIZENS, SHIELD_STOCK, TREASURY, KILLS, DEFENSE = range(suppose.N_FIGURES, len(PREVIEWED))
FIGURES = slice(suppose.N_FIGURES)
UPKEEP, PAID_FROM = [FOOD, SHIELD, GOLD], [suppose.FOOD_SURPLUS, suppose.SHIELD_SURPLUS, suppose.INCOME]

WONDER_MEMORY = 8  # turns for which a wonder's effect on the other cities is not worked out again
REIGN = 12  # turns over which the losses of a revolution are spread

_KINDS = {
    Verb.BUILD: suppose.BUILDING,
    Verb.BUILD_UNIT: suppose.UNIT,
    Verb.FAVOUR: suppose.WEIGHTS,
    Verb.SHIFT: suppose.RATES,
    Verb.FOUND_CITY: suppose.SITE,
    Verb.MAKE: suppose.EXTRA,
    Verb.FORTIFY: suppose.GARRISON,
}
_ECONOMIC = re.compile("output|content|happ|martial|upkeep|irrigation_pct|mining_pct|workable|city_radius|route_pct")
"""The types of effect that bear on what a city yields."""


class Previewer:
    """Previews one player's actions."""

    def __init__(self, supposer: Supposer, orders: Sequence[Order]) -> None:
        sim = supposer.sim
        self.supposer, self.sim, self.me, self.orders = supposer, sim, supposer.me, orders
        self.verbs, self.ids = rows([order.verb for order in orders]), rows([order.id for order in orders])
        self.kinds = rows([_KINDS.get(order.verb, suppose.NOTHING) for order in orders])
        self.items = np.select(
            [self.verbs == Verb.BUILD_UNIT, self.verbs == Verb.BUILD], [self.ids, sim.tables.n_units + self.ids], NOBODY
        )
        first: dict[object, int] = {}  # of the action types that do the same to a city
        self._alike = rows([first.setdefault(_burden(sim, order), kind) for kind, order in enumerate(orders)])
        self._wonders: dict[tuple[int, int, int], Array] = {}
        economic = (each for each in sim.ruleset.effects if _ECONOMIC.search(each.type))
        needed = [need for each in economic for need in each.reqs if need.kind == "building"]
        self._far_reaching = {need.value for need in needed if need.range not in ("city", "local")}
        inert = (self.kinds == suppose.BUILDING) & ~np.isin(self.ids, [need.value for need in needed])
        self.kinds[inert], self._upkeep = suppose.NOTHING, sim.rules["buildings"]["upkeep"][self.ids] * inert

    def preview(self, actor: Entity, options: Options) -> Preview:
        """Preview an actor's options; for a city, a unit's actions are those of a worker that it would make."""
        types = options.types
        preview = Preview(np.zeros(len(types)), np.zeros((len(types), len(PREVIEWED))))
        with self.supposer.looking(ahead=suppose.WEIGHTS not in self.kinds[types]):
            if actor.type == PLAYER:
                self._of_player(types, preview)
            elif RULES[self.orders[types[0]].verb].actor == CITY:
                preview = self._of_city(actor.id, types, preview)
            else:
                self._of_unit(self.supposer.unit_for(actor), options, preview)
        preview.changes[:, CITIZENS] += preview.changes[:, suppose.SIZE]
        return preview

    def _of_player(self, types: NDArray[np.integer], preview: Preview) -> None:
        sim, record, verbs = self.sim, self.sim.players[self.me], self.verbs[types]
        if len(mine := sim.cities_of(self.me)) and record["next_government"] == NOBODY:
            if self.kinds[types].any():
                preview.changes[:, FIGURES] = self.supposer.everywhere(
                    mine[0], mine, self.kinds[types], self.ids[types]
                )
            if (adopting := verbs == Verb.ADOPT).any():
                self._of_revolutions(mine, self.ids[types[adopting]], adopting, preview)
        if (studying := verbs == Verb.RESEARCH).any():
            pace = max(1, sim.cities["production"][mine, SCIENCE].sum())
            left = rows([research.cost(sim, self.me, tech) for tech in self.ids[types[studying]]]) - record["bulbs"]
            preview.turns[studying] = np.maximum(1, np.ceil(left / pace))
            if record["researching"] != NOBODY and not record["got_tech"]:
                preview.turns[studying & (self.ids[types] != record["researching"])] += record["bulbs"] / pace

    def _of_revolutions(self, mine: Rows, governments: Rows, adopting: NDArray[np.bool_], preview: Preview) -> None:
        """Fill in what governments change, less what the anarchy before them loses."""
        sim, anarchy = self.sim, (self.sim.setup.revolen + 1) / 2
        (lost,) = self.supposer.everywhere(mine[0], mine, suppose.GOVERNMENT, sim.rules["anarchy"]).clip(max=0)
        reign = np.clip(self.supposer.last_turn - sim.turn - anarchy, 1, REIGN)
        preview.changes[adopting, FIGURES] = self.supposer.under(mine, governments) + lost * anarchy / reign
        preview.turns[adopting] = anarchy

    def _of_city(self, city: int, types: NDArray[np.integer], preview: Preview) -> Preview:
        record, alike = self.sim.cities[city], self._alike[types].tolist()
        distinct = sorted(set(alike))
        figures = self.supposer.to_city(city, self.kinds[distinct], self.ids[distinct])
        preview.changes[:, FIGURES] = figures[np.searchsorted(distinct, alike)]
        preview.changes[:, suppose.INCOME] -= self._upkeep[types]
        food, shields = np.maximum(self.supposer.unchanged[PAID_FROM], record["surplus"][UPKEEP]).tolist()[:2]
        for row, (kind, item) in enumerate(zip(types.tolist(), self.items[types].tolist(), strict=True)):
            if item != NOBODY:
                preview.turns[row] = self._of_item(city, item, food, shields, preview.changes[row])
            elif self.orders[kind].verb is Verb.BUY:
                preview.turns[row] = self._of_purchase(city, preview.changes[row])
        return preview._replace(pace=shields)

    def _of_purchase(self, city: int, changes: Array) -> float:
        """Fill in a purchase. It never pays if it leaves too little for the upkeep: the server then sells buildings."""
        sim, record, cost = self.sim, self.sim.cities[city], cities.buy_cost(self.sim, city)
        changes[TREASURY] = -cost
        changes[SHIELD_STOCK] = sim.tables.item_costs[record["item"]] - record["shield_stock"]
        owing = -sim.cities["surplus"][sim.cities_of(self.me), GOLD].clip(max=0).sum()
        return 0.0 if sim.players[self.me]["gold"] - cost >= owing else np.inf

    def _of_item(self, city: int, item: int, food: float, shields: float, changes: Array) -> float:
        """Add the shields lost by changing to an item and its far effects; return its turns at these surpluses."""
        sim, record, building = self.sim, self.sim.cities[city], item - self.sim.tables.n_units
        stock = cities.stock_after_change(sim, city, item)
        turns = max(1, -((stock - int(sim.tables.item_costs[item])) // shields)) if shields > 0 else np.inf
        changes[SHIELD_STOCK] = min(0, stock - record["shield_stock"])
        if building < 0 and (lacking := sim.ruleset.units[item].pop_cost + 1 - int(record["size"])) > 0:
            granaries = sim.rules["granary"][record["size"] : record["size"] + lacking]
            needed = granaries.sum() - granaries[1:].sum() * record["growth_food"] // 100 - record["food_stock"]
            turns = max(turns, 1 + np.ceil(needed / food) if food > 0 else np.inf)
        elif building >= 0 and "gold" in sim.ruleset.buildings[building].flags:
            turns = 0  # its gold goes straight to the treasury, and is in none of the figures
        elif building in self._far_reaching:
            key = building, sim.turn // WONDER_MEMORY, int(sim.players[self.me]["government"])
            if key not in self._wonders:
                mine = sim.cities_of(self.me)
                (self._wonders[key],) = self.supposer.everywhere(city, mine[mine != city], suppose.BUILDING, building)
            changes[FIGURES] += self._wonders[key]
        if not self.supposer.front.is_quiet:
            changes[DEFENSE] = self.supposer.front.of_item(city, item)
        return float(turns)

    def _of_unit(self, unit: int, options: Options, preview: Preview) -> None:
        sim, record, rule = self.sim, self.sim.units[unit], self.sim.type_of(unit)
        kinds, ids = self.kinds[options.types], self.ids[options.types]
        tiles = rows(np.where(options.targets == NOBODY, record["tile"], options.targets))
        work = sim.rules["terrains"]["job_time"][sim.tiles["terrain"][tiles], ids]
        preview.turns[:] = np.ceil(
            work * (kinds == suppose.EXTRA) / max(1, rule["move_rate"] / sim.rules["single_move"])
        )
        founding = np.flatnonzero(kinds == suppose.SITE)
        ids[founding] = max(1, sim.ruleset.units[record["type"]].city_size)
        preview.changes[:, FIGURES] = self.supposer.on_tiles(unit, kinds, ids, tiles)
        preview.changes[founding[:, None], [suppose.SIZE, CITIZENS]] += -1, 1  # a city cannot spend its last citizen
        if not self.supposer.front.is_quiet:
            preview.changes[founding, DEFENSE] = [-self.supposer.front.of_site(tile) for tile in tiles[founding]]
        if unit < sim.game["n_units"]:
            preview.changes[founding[:, None], PAID_FROM] += record["upkeep"][UPKEEP]
        for row in np.flatnonzero(kinds == suppose.GARRISON).tolist():
            preview.changes[row, DEFENSE] = self.supposer.front.of_post(unit, tiles[row])
        for row in np.flatnonzero(kinds == suppose.NOTHING).tolist():
            self._of_deed(unit, self.orders[options.types[row]].verb, int(tiles[row]), preview.changes[row])

    def _of_deed(self, unit: int, verb: Verb, tile: int, changes: Array) -> None:
        """Fill in an action that changes no tile. A unit that may fall counts as the shields that it cost."""
        sim, rule, town, front = self.sim, self.sim.type_of(unit), self.sim.tiles["city"][tile], self.supposer.front
        here = sim.units["tile"][unit]
        if verb is Verb.ATTACK:
            fight = war.foreseen_duel(sim, unit, tile)
            odds, exposed = fight.odds, 2 * max(front.of_post(unit, here), rule["defense"])
            fallen = sim.units_on(tile) if town == NOBODY else [fight.defender]  # in the field, a stack dies together
            changes[DEFENSE] = odds * sum(sim.type_of(each)["attack"] for each in fallen) - (1 - odds) * exposed
            changes[KILLS], changes[SHIELD_STOCK] = odds * len(fallen), (odds - 1) * rule["cost"]
        elif verb is Verb.CONQUER:
            changes[suppose.SIZE] = sim.cities["size"][town] - 1
        elif verb is Verb.HELP_BUILD:
            changes[SHIELD_STOCK] = rule["cost"]
        elif verb is Verb.JOIN_CITY:  # citizens who are only moved are no fresh supply for more settlers
            (changes[FIGURES],) = self.supposer.to_city(town, suppose.CITIZENS, max(1, rule["pop_cost"]))
            changes[CITIZENS], changes[suppose.SIZE] = changes[suppose.SIZE], 0
        elif verb is Verb.DISBAND:
            changes[SHIELD_STOCK] = rule["cost"] // 2 * (town != NOBODY)
            if rule["military"] and sim.tiles["city"][here] != NOBODY:
                changes[FIGURES] -= self.supposer.on_tiles(unit, rows(suppose.GARRISON), rows(0), rows(here))[0]
                changes[DEFENSE] = -front.of_post(unit, here)
        if verb in (Verb.JOIN_CITY, Verb.DISBAND):
            changes[PAID_FROM] += sim.units["upkeep"][unit, UPKEEP]


def _burden(sim: Simulation, order: Order) -> object:
    """Return all that matters to a city of a unit that it builds; for any other order, that order."""
    if order.verb != Verb.BUILD_UNIT:
        return order
    rule = sim.rules["unit_types"][order.id]
    traits = ["military", "pop_cost", "homeless", "founds", "field_unit", "fanatic", "shield_to_gold"]
    return *(rule[trait] for trait in traits), *rule["upkeep"]
