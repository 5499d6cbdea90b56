"""How long each action would take, and what it would change: measurements, with no judgement of them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import CITY, FORTIFY_BONUS, PLAYER, City, Player
from freeciv_lite.foresight.what_if import Array, WhatIf
from freeciv_lite.sim import cities, research, suppose, units, war
from freeciv_lite.sim.orders import RULES
from freeciv_lite.sim.simulation import Rows, Simulation, rows
from freeciv_lite.sim.state import FOOD, GOLD, NOBODY, SCIENCE, SHIELD, Effect
from reasoner.game import Options, Preview
from reasoner.sample import Entity

PREVIEWED = (
    *(City.SIZE, City.FOOD_SURPLUS, City.SHIELD_SURPLUS, Player.SCIENCE, Player.INCOME),  # the kernels' figures
    *(Player.CITIZENS, City.SHIELD_STOCK, Player.TREASURY, Player.UNITS, Player.UNITS_KILLED),
    *(City.DEFENSE, City.THREAT),
)
CITIZENS, SHIELD_STOCK, TREASURY, UNITS, KILLS, DEFENSE, THREAT = range(suppose.N_FIGURES, len(PREVIEWED))
FIGURES = slice(suppose.N_FIGURES)
UPKEEP, PAID_FROM = [FOOD, SHIELD, GOLD], [suppose.FOOD_SURPLUS, suppose.SHIELD_SURPLUS, suppose.INCOME]

WONDER_MEMORY = 8  # turns for which a wonder's effect on the other cities is not worked out again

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

    def __init__(self, what_if: WhatIf, orders: Sequence[Order]) -> None:
        sim = what_if.sim
        self.what_if, self.sim, self.me, self.orders = what_if, sim, what_if.me, orders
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
        defensive = (each for each in sim.ruleset.effects if each.type == Effect.DEFEND_BONUS.name.lower())
        self._sheltering = {need.value for each in defensive for need in each.reqs if need.kind == "building"}
        self._strengths = np.array([self._strength(id) if verb == Verb.BUILD_UNIT else 0 for verb, id in orders])
        inert = (self.kinds == suppose.BUILDING) & ~np.isin(self.ids, [need.value for need in needed])
        self.kinds[inert], self._upkeep = suppose.NOTHING, sim.rules["buildings"]["upkeep"][self.ids] * inert

    def preview(self, actor: Entity, options: Options) -> Preview:
        """Preview an actor's options; for a city, a unit's actions are those of a worker that it would make."""
        types = options.types
        changes, affected = np.zeros((len(types), len(PREVIEWED))), np.full(len(types), NOBODY)
        preview = Preview(np.zeros(len(types)), changes, affected=affected)
        with self.what_if.looking(lasting=suppose.WEIGHTS not in self.kinds[types]):
            if actor.type == PLAYER:
                preview = self._of_player(types, preview)
            elif RULES[self.orders[types[0]].verb].actor == CITY:
                preview = self._of_city(actor.id, types, preview)
            else:
                self._of_unit(self.what_if.unit_for(actor), options, preview, affected)
        preview.changes[:, CITIZENS] += preview.changes[:, suppose.SIZE]
        return preview

    def _of_player(self, types: NDArray[np.integer], preview: Preview) -> Preview:
        sim, record, verbs = self.sim, self.sim.players[self.me], self.verbs[types]
        if len(mine := sim.cities_of(self.me)) and record["next_government"] == NOBODY:
            if self.kinds[types].any():
                preview.changes[:, FIGURES] = self.what_if.everywhere(mine[0], mine, self.kinds[types], self.ids[types])
            if (adopting := verbs == Verb.ADOPT).any():
                preview = self._of_revolutions(mine, self.ids[types[adopting]], adopting, preview)
        if (studying := verbs == Verb.RESEARCH).any():
            pace = max(1, sim.cities["production"][mine, SCIENCE].sum())
            left = rows([research.cost(sim, self.me, tech) for tech in self.ids[types[studying]]]) - record["bulbs"]
            preview.turns[studying] = np.maximum(1, np.ceil(left / pace))
            if record["researching"] != NOBODY and not record["got_tech"]:
                preview.turns[studying & (self.ids[types] != record["researching"])] += record["bulbs"] / pace
        return preview

    def _of_revolutions(self, mine: Rows, governments: Rows, adopting: NDArray[np.bool_], preview: Preview) -> Preview:
        """Fill in what governments change, and what the anarchy before them does."""
        ids, meanwhile = np.append(governments, self.sim.rules["anarchy"]), np.zeros_like(preview.changes)
        figures = self.what_if.everywhere(mine[0], mine, np.full(len(ids), suppose.GOVERNMENT), ids)
        preview.changes[adopting, FIGURES], meanwhile[adopting, FIGURES] = figures[:-1], figures[-1]
        preview.turns[adopting] = (self.sim.setup.revolen + 1) / 2
        return preview._replace(meanwhile=meanwhile)

    def _of_city(self, city: int, types: NDArray[np.integer], preview: Preview) -> Preview:
        record, alike = self.sim.cities[city], self._alike[types].tolist()
        distinct = sorted(set(alike))
        figures = self.what_if.to_city(city, self.kinds[distinct], self.ids[distinct])
        preview.changes[:, FIGURES] = figures[np.searchsorted(distinct, alike)]
        preview.changes[:, suppose.INCOME] -= self._upkeep[types]
        food, shields = np.maximum(self.what_if.unchanged[PAID_FROM], record["surplus"][UPKEEP]).tolist()[:2]
        for row, (kind, item) in enumerate(zip(types.tolist(), self.items[types].tolist(), strict=True)):
            if item != NOBODY:
                preview.turns[row] = self._of_item(city, item, food, shields, preview.changes[row])
            elif self.orders[kind].verb is Verb.BUY:
                preview.changes[row, TREASURY] = -cities.buy_cost(self.sim, city)
                preview.changes[row, SHIELD_STOCK] = (
                    cities.cost(self.sim, city, record["item"]) - record["shield_stock"]
                )
        preview.changes[:, DEFENSE] += self._strengths[types]
        return preview._replace(pace=shields, affected=np.full(len(types), city))

    def _of_item(self, city: int, item: int, food: float, shields: float, changes: Array) -> float:
        """Add the shields lost by changing to an item and its far effects; return its turns at these surpluses."""
        sim, record, building = self.sim, self.sim.cities[city], item - self.sim.tables.n_units
        stock = cities.stock_after_change(sim, city, item)
        turns = max(1, -((stock - cities.cost(sim, city, item)) // shields)) if shields > 0 else np.inf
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
                (self._wonders[key],) = self.what_if.everywhere(city, mine[mine != city], suppose.BUILDING, building)
            changes[FIGURES] += self._wonders[key]
        if building in self._sheltering:
            changes[DEFENSE] = self._of_shelter(city, building)
        return float(turns)

    def _of_shelter(self, city: int, building: int) -> float:
        """Return what a building such as walls adds to the strength of a city's garrison."""
        sim, has = self.sim, self.sim.cities["has"][city]
        if not (
            garrison := sum(self._strength(sim.units["type"][each]) for each in sim.units_on(sim.cities["tile"][city]))
        ):
            return 0.0
        attacked = sim.in_city(city, int(sim.rules["unit_types"]["attacks"].argmax()))
        had, before = has[building], sim.effect(Effect.DEFEND_BONUS, attacked)
        has[building] = True
        bonus, has[building] = sim.effect(Effect.DEFEND_BONUS, attacked) - before, had
        return float(garrison * bonus / 100)

    def _strength(self, kind: int) -> float:
        """Return the defence of a type of unit in a city."""
        rule = self.sim.rules["unit_types"][kind]
        return float(rule["defense"] * rule["military"] * (1 + FORTIFY_BONUS))

    def _of_unit(self, unit: int, options: Options, preview: Preview, affected: Rows) -> None:
        sim, record, rule = self.sim, self.sim.units[unit], self.sim.type_of(unit)
        kinds, ids = self.kinds[options.types], self.ids[options.types]
        tiles = rows(np.where(options.targets == NOBODY, record["tile"], options.targets))
        work = sim.rules["terrains"]["job_time"][sim.tiles["terrain"][tiles], ids]
        preview.turns[:] = np.ceil(
            work * (kinds == suppose.EXTRA) / max(1, rule["move_rate"] / sim.rules["single_move"])
        )
        founding = np.flatnonzero(kinds == suppose.SITE)
        ids[founding] = max(1, sim.ruleset.units[record["type"]].city_size)
        preview.changes[:, FIGURES] = self.what_if.on_tiles(unit, kinds, ids, tiles)
        preview.changes[founding, THREAT] = self.what_if.threat(tiles[founding])
        if unit < sim.game["n_units"]:
            preview.changes[founding[:, None], PAID_FROM] += record["upkeep"][UPKEEP]
        for row in np.flatnonzero((kinds == suppose.GARRISON) & (sim.tiles["city"][tiles] != NOBODY)).tolist():
            preview.changes[row, DEFENSE], affected[row] = self._strength(record["type"]), sim.tiles["city"][tiles[row]]
        for row in np.flatnonzero(kinds == suppose.NOTHING).tolist():
            verb = self.orders[options.types[row]].verb
            affected[row] = self._of_other(unit, verb, int(tiles[row]), preview.changes[row])

    def _of_other(self, unit: int, verb: Verb, tile: int, changes: Array) -> int:
        """Fill in an action that changes no tile, a fight by its odds. Return the city that it leaves, if it does."""
        sim, rule, town = self.sim, self.sim.type_of(unit), self.sim.tiles["city"][tile]
        here, strength = sim.units["tile"][unit], self._strength(sim.units["type"][unit])
        if verb is Verb.ATTACK:
            fight = war.foreseen_duel(sim, unit, tile)
            odds, fallen = fight.odds, war.fallen(sim, tile, fight.defender)
            changes[THREAT] = -odds * sum(sim.type_of(each)["attack"] for each in fallen)
            changes[[KILLS, UNITS, DEFENSE]] = odds * len(fallen), odds - 1, (odds - 1) * strength
        elif verb is Verb.CONQUER:
            changes[suppose.SIZE] = size = sim.cities["size"][town] - 1
            if len(mine := sim.cities_of(self.me)):  # its yields are hidden, so it is taken to be like my own
                sizes, surplus = sim.cities["size"][mine], sim.cities["surplus"][mine].clip(0).mean(axis=0)
                like = min(size / sizes.mean(), 1)
                changes[PAID_FROM] += like * surplus[UPKEEP]
                changes[suppose.BULBS] += like * surplus[SCIENCE]
        elif verb is Verb.HELP_BUILD:
            changes[SHIELD_STOCK] = rule["cost"]
        elif verb is Verb.JOIN_CITY:
            (changes[FIGURES],) = self.what_if.to_city(town, suppose.CITIZENS, max(1, rule["pop_cost"]))
        if verb in (Verb.JOIN_CITY, Verb.DISBAND):
            changes[PAID_FROM] += sim.units["upkeep"][unit, UPKEEP]
        if verb is Verb.DISBAND:
            changes[SHIELD_STOCK] = (
                rule["cost"] // 2 * (town != NOBODY) if tile != here else units.recovered_shields(sim, unit)
            )
            if rule["military"] and sim.tiles["city"][here] != NOBODY:
                changes[FIGURES] -= self.what_if.on_tiles(unit, rows(suppose.GARRISON), rows(0), rows(here))[0]
                changes[DEFENSE] = -strength
                return int(sim.tiles["city"][here])
        return NOBODY


def _burden(sim: Simulation, order: Order) -> object:
    """Return all that matters to a city of a unit that it builds; for any other order, that order."""
    if order.verb != Verb.BUILD_UNIT:
        return order
    rule = sim.rules["unit_types"][order.id]
    traits = ["military", "pop_cost", "homeless", "founds", "field_unit", "fanatic", "shield_to_gold"]
    return *(rule[trait] for trait in traits), *rule["upkeep"]
