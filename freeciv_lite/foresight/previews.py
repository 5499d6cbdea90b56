"""How long each action would take, and what it would change: measurements, with no judgement of them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import FAVOURS, Order, Verb
from freeciv_lite.domain.terms import CITY, FORTIFY_BONUS, PLAYER, RIVAL_SHIP, City, Flag, Player
from freeciv_lite.foresight.lookouts import Lookouts
from freeciv_lite.foresight.sieges import supposed_garrison
from freeciv_lite.foresight.statecraft import Statecraft
from freeciv_lite.foresight.what_if import FIGURES, Array, WhatIf
from freeciv_lite.sim import cities, government, suppose, units, war
from freeciv_lite.sim.orders import RULES
from freeciv_lite.sim.sampling import strengths, threats
from freeciv_lite.sim.simulation import Rows, Simulation, about, rows
from freeciv_lite.sim.state import FOOD, GOLD, MAX_SIZE, NOBODY, SCIENCE, SHIELD, Effect
from reasoner.game import Options, Preview
from reasoner.sample import Entity

PREVIEWED = (
    *(
        City.SIZE,
        City.FOOD_SURPLUS,
        City.SHIELD_SURPLUS,
        Player.SCIENCE,
        Player.INCOME,
        Flag.CELEBRATING,
    ),  # the kernels'
    *(Player.CITIZENS, City.SHIELD_STOCK, Player.TREASURY, Player.UNITS, Player.UNITS_KILLED),
    *(City.DEFENSE, City.THREAT, Player.KNOWN_TILES, Player.ENEMY_CITIES, Player.RIVAL_SCORE, RIVAL_SHIP),
)
CITIZENS, SHIELD_STOCK, TREASURY, UNITS, KILLS, DEFENSE, THREAT, KNOWN, ENEMY_CITIES, RIVAL_SCORE, RIVAL_LAUNCH = range(
    suppose.N_FIGURES, len(PREVIEWED)
)
UPKEEP, PAID_FROM = [FOOD, SHIELD, GOLD], [suppose.FOOD_SURPLUS, suppose.SHIELD_SURPLUS, suppose.INCOME]

WONDER_MEMORY = 8  # turns for which a wonder's effect on the other cities is not worked out again
CARAVAN_TURNS = 12  # caravans are taken to begin to arrive after so long,
CARAVAN_SHARE = 0.5  # and to bring so much of all my shields
CELEBRATED = 0.6  # of the citizens that each city could gain by celebrating, since neighbours count on the same tiles
WARMING_UP = 2  # turns until a celebration adds its first citizen
UNCURED = 0.5  # of the unhappiness that comes with more cities: garrisons and buildings cure the rest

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

    def __init__(self, what_if: WhatIf, lookouts: Lookouts, orders: Sequence[Order]) -> None:
        sim, self.lookouts = what_if.sim, lookouts
        self._statecraft = Statecraft(what_if)
        self._caravans = -1, 0.0  # a turn, and the shields a turn that caravans could then bring
        self._crowding: tuple[int, Array] = (-1, np.zeros(0))  # a turn, and what one more city did to the others
        self.what_if, self.sim, self.me, self.orders = what_if, sim, what_if.me, orders
        self.verbs, self.ids = rows([order.verb for order in orders]), rows([order.id for order in orders])
        self.kinds = rows([_KINDS.get(order.verb, suppose.NOTHING) for order in orders])
        self._scouts = np.isin(self.verbs, (Verb.EXPLORE, Verb.SAIL))
        self._is_lasting = ~np.isin(self.kinds, (suppose.WEIGHTS, suppose.RATES))
        self.items = np.select(
            [self.verbs == Verb.BUILD_UNIT, self.verbs == Verb.BUILD], [self.ids, sim.tables.n_units + self.ids], NOBODY
        )
        first: dict[object, int] = {}  # of the action types that do the same to a city
        self._alike = rows([first.setdefault(_burden(sim, order), kind) for kind, order in enumerate(orders)])
        self._wonders: dict[tuple[int, int, int], Array] = {}
        economic = (each for each in sim.ruleset.effects if _ECONOMIC.search(each.type))
        needed = [need for each in economic for need in each.reqs if need.kind == "building"]
        self._far_reaching = {need.value for need in needed if need.range not in ("city", "local")}
        self._sheltering = _buildings_behind(sim, Effect.DEFEND_BONUS)
        self._enlarging = _buildings_behind(sim, Effect.SIZE_ADJ, Effect.SIZE_UNLIMIT)
        self._threats, self._work = threats(sim), _job_times(sim)
        types = sim.rules["unit_types"]
        self._guards = strengths(sim, "defense") * types["military"] * (1 + FORTIFY_BONUS * types["can_fortify"])
        # In a city, such a unit fights with a firepower of 1 against twice the attacker's.
        self._guards /= np.where(types["bad_city_defender"], 2 * types["firepower"].clip(1), 1)
        self._strengths = np.array([self._strength(id) if verb == Verb.BUILD_UNIT else 0 for verb, id in orders])
        inert = (self.kinds == suppose.BUILDING) & ~np.isin(self.ids, [need.value for need in needed])
        self.kinds[inert], self._upkeep = suppose.NOTHING, sim.rules["buildings"]["upkeep"][self.ids] * inert

    def preview(self, actor: Entity, options: Options, turns_left: int) -> Preview:
        """Preview an actor's options; for a city, a unit's actions are those of a worker that it would make."""
        types = options.types
        changes, affected = np.zeros((len(types), len(PREVIEWED))), np.full(len(types), NOBODY)
        preview = Preview(np.zeros(len(types)), changes, affected=affected)
        with self.what_if.looking(lasting=suppose.WEIGHTS not in self.kinds[types]):
            if actor.type == PLAYER:
                preview = self._statecraft.preview(self.verbs[types], self.ids[types], preview)
            elif RULES[self.orders[types[0]].verb].actor == CITY:
                preview = self._of_city(actor.id, types, preview)
            else:
                self._of_unit(self.what_if.unit_for(actor), options, preview, affected)
        if (is_lasting := self._is_lasting[types]).any():
            # A celebration soon ends, so what cannot be taken back is shown with the citizens that one would bring.
            in_time = ((turns_left - preview.turns - WARMING_UP) / suppose.LONGEST_CELEBRATION).clip(0, 1)
            citizens = CELEBRATED * in_time * preview.changes[:, suppose.RAPTURE]
            preview.changes[is_lasting, suppose.SIZE] += citizens[is_lasting]
            preview.changes[is_lasting, suppose.RAPTURE] = 0
        preview.changes[:, CITIZENS] += preview.changes[:, suppose.SIZE]
        return preview

    def _of_city(self, city: int, types: NDArray[np.integer], preview: Preview) -> Preview:
        """Fill in a city's own actions.

        A building outlasts the city's present size, so it is shown as the mean of what it does now and once the city
        has grown. One that the city cannot have yet is shown only as it would be by then.
        """
        record, alike = self.sim.cities[city], self._alike[types].tolist()
        distinct = rows(sorted(set(alike)))
        kinds, ids = self.kinds[distinct], self.ids[distinct]
        lasting = kinds == suppose.BUILDING
        later = lasting & ~self.sim.buildable(city)[self.items[distinct]]
        figures = self.what_if.to_city(city, np.where(later, suppose.NOTHING, kinds), ids)
        unchanged = self.what_if.unchanged
        if lasting.any():
            with self.what_if.grown(rows(city)):
                grown = self.what_if.to_city(city, kinds[lasting], ids[lasting])
            figures[lasting] = np.where(later[lasting, None], grown, (figures[lasting] + grown) / 2)
        preview.changes[:, FIGURES] = figures[np.searchsorted(distinct, alike)]
        preview.changes[:, suppose.INCOME] -= self._upkeep[types]
        food, shields = np.maximum(unchanged[PAID_FROM], record["surplus"][UPKEEP]).tolist()[:2]
        for row, (kind, item) in enumerate(zip(types.tolist(), self.items[types].tolist(), strict=True)):
            if item != NOBODY:
                preview.turns[row] = self._of_item(city, item, food, shields, preview.changes[row])
            elif self.orders[kind].verb is Verb.BUY:
                preview.changes[row, TREASURY] = -cities.buy_cost(self.sim, city)
                preview.changes[row, SHIELD_STOCK] = (
                    cities.cost(self.sim, city, record["item"]) - record["shield_stock"]
                )
        if (is_item := self.items[types] != NOBODY).any() and not self.sim.buildable(city)[record["item"]]:
            # Carrying on would waste all the shields, so an item loses only those that another would keep.
            preview.changes[is_item, SHIELD_STOCK] -= preview.changes[is_item, SHIELD_STOCK].max()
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
                with self.what_if.grown(others := mine[mine != city]):
                    (self._wonders[key],) = self.what_if.everywhere(city, others, suppose.BUILDING, building)
            changes[FIGURES] += self._wonders[key]
        if building >= 0 and sim.rules["buildings"]["wonder"][building]:
            turns = min(turns, self._with_caravans(city, cities.cost(sim, city, item) - stock))
        if building in self._enlarging and (share := self._share_spared(city, building)):
            more = self.what_if.to_city(city, suppose.WEIGHTS, FAVOURS.index("food"))[0, suppose.FOOD_SURPLUS]
            changes[suppose.FOOD_SURPLUS] += share * max(self.what_if.unchanged[suppose.FOOD_SURPLUS] + more, 0)
        if building in self._sheltering:
            changes[DEFENSE] = self._of_shelter(city, building)
        return float(turns)

    def _share_spared(self, city: int, building: int) -> float:
        """Return the share of a city's spare food that a building such as an aqueduct keeps from going to waste."""
        record, scope = self.sim.cities[city], self.sim.in_city(city)
        with self._supposing(city, building):
            limit, unlimited = (self.sim.effect(each, scope) for each in (Effect.SIZE_ADJ, Effect.SIZE_UNLIMIT))
        helps = record["size_limit"] < (MAX_SIZE if unlimited > 0 else limit)
        return float(helps * 0.5 ** max(record["size_limit"] - record["size"], 0))

    def _with_caravans(self, city: int, shields: int) -> float:
        """Return the turns in which caravans could bring some shields, once the other wonders have had theirs."""
        sim = self.sim
        if self._caravans[0] != sim.turn:
            able = (
                sim.buildable(city)[: sim.tables.n_units]
                & sim.rules["unit_types"]["helps_wonder"][: sim.tables.n_units]
            )
            self._caravans = (
                sim.turn,
                CARAVAN_SHARE * sim.cities["surplus"][sim.cities_of(self.me), SHIELD].sum() * able.any(),
            )
        if (pace := self._caravans[1]) <= 0:
            return np.inf
        lacks = self.what_if.wonders_under_way()
        return float(CARAVAN_TURNS + np.ceil((sum(lacks.values()) - lacks.get(city, 0) + shields) / pace))

    def _of_shelter(self, city: int, building: int) -> float:
        """Return what a building such as walls adds to the strength of a city's garrison."""
        sim = self.sim
        if not (
            garrison := sum(self._strength(sim.units["type"][each]) for each in sim.units_on(sim.cities["tile"][city]))
        ):
            return 0.0
        attacked = sim.in_city(city, int(sim.rules["unit_types"]["attacks"].argmax()))
        before = sim.effect(Effect.DEFEND_BONUS, attacked)
        with self._supposing(city, building):
            bonus = sim.effect(Effect.DEFEND_BONUS, attacked) - before
        return float(garrison * bonus / 100)

    @contextmanager
    def _supposing(self, city: int, building: int) -> Iterator[None]:
        """Give a city a building, for as long as its effects are read."""
        has = self.sim.cities["has"][city]
        had, has[building] = has[building], True
        try:
            yield
        finally:
            has[building] = had

    def _strength(self, kind: int) -> float:
        """Return the defence of a type of unit in a city."""
        return self._guards.item(kind)

    def _of_unit(self, unit: int, options: Options, preview: Preview, affected: Rows) -> None:
        sim, record, rule = self.sim, self.sim.units[unit], self.sim.type_of(unit)
        kinds, ids = self.kinds[options.types], self.ids[options.types]
        tiles = rows(np.where(options.targets == NOBODY, record["tile"], options.targets))
        work = self._work[sim.tiles["terrain"][tiles], ids]
        preview.turns[:] = np.ceil(
            work * (kinds == suppose.EXTRA) / max(1, rule["move_rate"] / sim.rules["single_move"])
        )
        founding = np.flatnonzero(kinds == suppose.SITE)
        ids[founding] = max(1, sim.ruleset.units[record["type"]].city_size)
        preview.changes[:, FIGURES] = self.what_if.on_tiles(unit, kinds, ids, tiles)
        preview.changes[founding, THREAT] = self.what_if.threat(tiles[founding])
        if len(founding):
            preview.changes[founding, FIGURES] += self._of_one_more_city()
        scouting = self._scouts[options.types]
        if len(looking := np.flatnonzero(scouting & (tiles != record["tile"]))):
            preview.changes[looking, KNOWN] = self.lookouts.sights(tiles[looking]) / 2
        if unit < sim.game["n_units"]:
            preview.changes[founding[:, None], PAID_FROM] += record["upkeep"][UPKEEP]
        for row in np.flatnonzero((kinds == suppose.GARRISON) & (sim.tiles["city"][tiles] != NOBODY)).tolist():
            preview.changes[row, DEFENSE], affected[row] = self._strength(record["type"]), sim.tiles["city"][tiles[row]]
        for row in np.flatnonzero((kinds == suppose.NOTHING) & ~scouting).tolist():
            verb = self.orders[options.types[row]].verb
            affected[row] = self._of_other(unit, verb, int(tiles[row]), preview.changes[row])

    def _of_one_more_city(self) -> Array:
        """Return a city's share of what the next step of unhappiness, which comes with so many, does to all."""
        sim = self.sim
        if self._crowding[0] != sim.turn // 2:
            mine, figures = sim.cities_of(self.me), np.zeros(suppose.N_FIGURES)
            base, step = (
                sim.effect(each, about(self.me)) for each in (Effect.EMPIRE_SIZE_BASE, Effect.EMPIRE_SIZE_STEP)
            )
            if 0 < step <= suppose.MOST_CITIES and len(mine) > max(base - step, 0):
                figures = self.what_if.everywhere(mine[0], mine, suppose.CITIES, step)[0] / step * UNCURED
            self._crowding = sim.turn // 2, figures
        return self._crowding[1]

    def _of_conquest(self, town: int, changes: Array) -> None:
        sim, owner = self.sim, int(self.sim.cities["owner"][town])
        changes[suppose.SIZE] = size = sim.cities["size"][town] - 1
        # Any rival may be the leading one by the end.
        changes[[ENEMY_CITIES, RIVAL_SCORE]] = -1, -(size + 1) / max(len(government.rivals(sim, self.me)), 1)
        tile = sim.tiles[sim.cities["tile"][town]]
        is_empty = tile["seen"] >> self.me & 1 and tile["occupant"] == NOBODY
        changes[KILLS] = 0 if is_empty else supposed_garrison(size + 1)
        if sim.players["launched"][owner] and sim.effect(Effect.CAPITAL_CITY, sim.in_city(town)) > 0:
            changes[RIVAL_LAUNCH] = -1
        if len(mine := sim.cities_of(self.me)):  # its yields are hidden, so it is taken to be like my own
            sizes, surplus = sim.cities["size"][mine], sim.cities["surplus"][mine].clip(0).mean(axis=0)
            like = min(size / sizes.mean(), 1)
            changes[PAID_FROM] += like * surplus[UPKEEP]
            changes[suppose.BULBS] += like * surplus[SCIENCE]

    def _of_route(self, home: int, town: int, changes: Array) -> None:
        rates, trade = self.sim.players["rates"][self.me], 2 * cities.route_value(self.sim, home, town)
        changes[[suppose.BULBS, suppose.INCOME]] = trade * rates[[SCIENCE, GOLD]] / 100
        changes[TREASURY] = cities.route_bonus(self.sim, home, town)[0]

    def _of_other(self, unit: int, verb: Verb, tile: int, changes: Array) -> int:
        """Fill in an action that changes no tile, a fight by its odds. Return the city that it leaves or helps."""
        sim, rule, town = self.sim, self.sim.type_of(unit), self.sim.tiles["city"][tile]
        here, strength = sim.units["tile"][unit], self._strength(sim.units["type"][unit])
        if verb is Verb.ATTACK and tile not in war.targets(sim, unit):
            changes[KILLS] = 1  # as the aim of a campaign, which answers for the odds
        elif verb is Verb.ATTACK:
            fight = war.foreseen_duel(sim, unit, tile)
            odds, fallen = fight.odds, war.fallen(sim, tile, fight.defender)
            changes[THREAT] = -odds * self._threats[sim.units["type"][fallen]].sum()
            changes[[KILLS, UNITS, DEFENSE]] = odds * len(fallen), odds - 1, (odds - 1) * strength
        elif verb is Verb.CONQUER:
            self._of_conquest(town, changes)
        elif verb is Verb.TRADE:
            self._of_route(self.what_if.home_of(unit), town, changes)
        elif verb is Verb.HELP_BUILD:
            types = sim.rules["unit_types"]
            changes[SHIELD_STOCK] = (rule if rule["helps_wonder"] else types[types["helps_wonder"].argmax()])["cost"]
            return int(town)
        elif verb is Verb.UPGRADE and (kind := units.successor(sim, unit)) != NOBODY:
            changes[[TREASURY, DEFENSE]] = -units.upgrade_price(sim, unit, kind), self._strength(kind) - strength
            return int(town)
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


def _job_times(sim: Simulation) -> Rows:
    """Return the work by terrain and job. Cultivating is shown with the irrigating that follows it."""
    terrains, jobs = sim.rules["terrains"], sim.rules["jobs"]
    times = terrains["job_time"].copy()
    times[:, sim.ruleset.cultivating] += times[terrains["cultivated"], jobs["irrigates"].argmax()]
    return np.asarray(times)


def _buildings_behind(sim: Simulation, *types: Effect) -> set[object]:
    """Return the buildings that the effects of some types require."""
    names = {each.name.lower() for each in types}
    needs = (need for each in sim.ruleset.effects if each.type in names for need in each.reqs)
    return {need.value for need in needs if need.kind == "building"}


def _burden(sim: Simulation, order: Order) -> object:
    """Return all that matters to a city of a unit that it builds; for any other order, that order."""
    if order.verb != Verb.BUILD_UNIT:
        return order
    rule = sim.rules["unit_types"][order.id]
    traits = ["military", "pop_cost", "homeless", "founds", "field_unit", "fanatic", "shield_to_gold"]
    return *(rule[trait] for trait in traits), *rule["upkeep"]
