"""What Freeciv's displays tell a player before it acts: where things can be done, and what they would change."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import CITY, PLAYER, UNIT, City, Player
from freeciv_lite.front import Front
from freeciv_lite.sim import cities, research, state, suppose, war
from freeciv_lite.sim.simulation import Rows, Simulation, rows
from freeciv_lite.sim.state import FOOD, GOLD, MAX_CITY_RADIUS_SQ, N_OUTPUTS, NOBODY, SHIELD, blank
from reasoner.game import Options, Preview, Prospects
from reasoner.sample import Action, Entity

PREVIEWED = (
    *(City.SIZE, City.FOOD_SURPLUS, City.SHIELD_SURPLUS, Player.SCIENCE, Player.INCOME),  # the kernels' figures
    *(Player.CITIZENS, City.SHIELD_STOCK, Player.TREASURY, Player.UNITS_KILLED, City.DEFENSE),
)
CITIZENS, SHIELD_STOCK, TREASURY, KILLS, DEFENSE = range(suppose.N_FIGURES, len(PREVIEWED))

NEAR, FAR = 50, 400  # how many of the nearest tiles are looked at: at first, and if they hold too few sites
SITES, JOBS, POSTS = 16, 3, 4  # how many are listed: places for a city, for each extra, and cities to stand in
POLLED_CITIES = 12  # an effect on all cities is estimated from so many
WONDER_MEMORY = 8  # turns for which a wonder's effect on the other cities is not worked out again

_KINDS = {
    Verb.BUILD: suppose.BUILDING,
    Verb.BUILD_UNIT: suppose.UNIT,
    Verb.FAVOUR: suppose.WEIGHTS,
    Verb.ADOPT: suppose.GOVERNMENT,
    Verb.SHIFT: suppose.RATES,
    Verb.FOUND_CITY: suppose.SITE,
    Verb.MAKE: suppose.EXTRA,
    Verb.FORTIFY: suppose.GARRISON,
}
_ECONOMIC = re.compile("output|content|happ|martial|upkeep|irrigation_pct|mining_pct|workable|city_radius|route_pct")
"""The types of effect that bear on what a city yields."""

Array = NDArray[np.float64]


class Foresight:
    """One player's prospects and previews. They rest on what that player knows, and leave the game as it is."""

    def __init__(self, sim: Simulation, orders: Sequence[Order], me: int) -> None:
        self.sim, self.me = sim, me
        self.verbs, self.ids = rows([order.verb for order in orders]), rows([order.id for order in orders])
        self.kinds = rows([_KINDS.get(order.verb, suppose.NOTHING) for order in orders])
        self.items = np.select(
            [self.verbs == Verb.BUILD_UNIT, self.verbs == Verb.BUILD], [self.ids, sim.tables.n_units + self.ids], NOBODY
        )
        self._verb_list = self.verbs.tolist()
        first: dict[object, int] = {}  # of the action types that do the same to a city
        self._alike = rows([first.setdefault(_burden(sim, order), kind) for kind, order in enumerate(orders)])
        self.spare = suppose.Spare(
            blank(state.CITY, 2),
            blank(state.TILE, 1),
            np.zeros((sim.rules["within"][MAX_CITY_RADIUS_SQ], 1 + N_OUTPUTS), np.int64),
            np.zeros((len(sim.units), N_OUTPUTS), np.int64),
            rows(0),
            np.zeros((2, N_OUTPUTS), np.int64),
            np.zeros(suppose.N_FIGURES, np.int64),
            rows(cities.FAVOURED_WEIGHTS),
        )
        middle = sim.setup.xsize * (sim.setup.ysize // 2) + sim.setup.xsize // 2
        self._too_near = np.flatnonzero(sim.distances(middle, sim.around[middle]) < sim.setup.citymindist)
        self.front = Front(sim, me)
        self._wonders: dict[tuple[int, int, int], Array] = {}
        needed = [
            need
            for each in sim.ruleset.effects
            if _ECONOMIC.search(each.type)
            for need in each.reqs
            if need.kind == "building"
        ]
        self._far_reaching = {need.value for need in needed if need.range not in ("city", "local")}
        inert = (self.kinds == suppose.BUILDING) & ~np.isin(self.ids, [need.value for need in needed])
        self.kinds[inert], self._upkeep = suppose.NOTHING, sim.rules["buildings"]["upkeep"][self.ids] * inert

    def prospects(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects:
        """Return the nearest sites for a city, worked tiles that an extra would improve, and cities to stand in."""
        self._catch_up()
        verbs, parts = self.verbs[types], [np.zeros((3, 0), np.int64)]
        if actor.type != PLAYER and len(types):
            unit = actor.id if actor.type == UNIT else self._stand_in(actor.id)
            tiles, turns = self.sim.reachable(unit, NEAR)
            for kind in types[verbs == Verb.FOUND_CITY]:
                parts.append(self._sites(kind, unit, tiles, turns, self._claimed(taken, Verb.FOUND_CITY)))
            if len(making := types[verbs == Verb.MAKE]):
                parts.append(self._jobs(making, unit, tiles, turns, self._claimed(taken, Verb.MAKE)))
            for kind in (
                types[verbs == Verb.FORTIFY] if actor.type == UNIT and self.sim.type_of(unit)["military"] else ()
            ):
                town = self.sim.tiles["city"][tiles]
                mine = (town != NOBODY) & (self.sim.cities["owner"][town] == self.me)
                free = mine & ~self._claimed(taken, Verb.FORTIFY)[tiles] | mine & (tiles == tiles[0])
                places = np.flatnonzero(free)
                wanted = (np.arange(len(places)) < POSTS) | (self.front.lack[tiles[places]] > 0)
                parts.append(_listed(kind, tiles, turns, places[wanted]))
        found = np.concatenate(parts, axis=1)
        here = self.sim.units["tile"][actor.id] if actor.type == UNIT else NOBODY
        return Prospects(found[0], found[1], np.where(found[1] == here, 0.0, np.maximum(found[2], 0.5)))

    def preview(self, actor: Entity, options: Options) -> Preview:
        """Return how long each action takes, and what it would change."""
        self._catch_up()
        types = options.types
        preview = Preview(np.zeros(len(types)), np.zeros((len(types), len(PREVIEWED))))
        if actor.type == PLAYER:
            self._of_player(types, preview)
        elif actor.type == CITY and self.kinds[types[0]] not in (suppose.SITE, suppose.EXTRA):
            self._of_city(actor.id, types, preview)
        else:
            self._of_unit(actor.id if actor.type == UNIT else self._stand_in(actor.id), options, preview)
        preview.changes[:, CITIZENS] = preview.changes[:, suppose.SIZE]
        return preview

    def _catch_up(self) -> None:
        if self.front.turn != self.sim.turn:
            self.front = Front(self.sim, self.me)
        if len(self.spare.upkeep) < len(self.sim.units):
            self.spare = self.spare._replace(upkeep=np.zeros((len(self.sim.units), N_OUTPUTS), np.int64))

    def _stand_in(self, city: int) -> int:
        """Return the first unused row of the units, filled in as a worker that the city has just made."""
        row, worker = int(self.sim.game["n_units"]), int(self.sim.rules["unit_types"]["worker"].argmax())
        record, rule = self.sim.units[row], self.sim.rules["unit_types"][worker]
        record["owner"], record["type"], record["tile"] = self.me, worker, self.sim.cities["tile"][city]
        record["hp"], record["moves"] = rule["hp"], rule["move_rate"]
        return row

    def _claimed(self, taken: Sequence[Action], verb: Verb) -> NDArray[np.bool_]:
        """Return, by tile, where actions of a verb rule out another."""
        claimed = np.zeros(len(self.sim.tiles) + 1, bool)
        if targets := [action.target for action in taken if self._verb_list[action.type] == verb]:
            claimed[self.sim.around[targets][:, self._too_near] if verb == Verb.FOUND_CITY else targets] = True
        return claimed

    def _sites(self, kind: int, unit: int, tiles: Rows, turns: Rows, claimed: NDArray[np.bool_]) -> Rows:
        places = np.flatnonzero(cities.sites(self.sim, self.me, tiles) & ~claimed[tiles])
        if len(places) < SITES // 4 and len(tiles) == NEAR:
            tiles, turns = self.sim.reachable(unit, FAR)
            places = np.flatnonzero(cities.sites(self.sim, self.me, tiles) & ~claimed[tiles])
        return _listed(kind, tiles, turns, places[:SITES])

    def _jobs(
        self, types: NDArray[np.integer], unit: int, tiles: Rows, turns: Rows, claimed: NDArray[np.bool_]
    ) -> Rows:
        free = ~claimed[tiles]
        tiles, turns, found = tiles[free], turns[free], np.full((len(types), JOBS), NOBODY)
        suppose.find_jobs(
            self.sim.world, self.spare, self.me, self.sim.units["type"][unit], self.ids[types], tiles, found
        )
        exists = found != NOBODY
        return _listed(types[exists.nonzero()[0]], tiles, turns, found[exists])

    def _suppose(self, city: int, affected: Rows, kinds: Rows, ids: Rows) -> Rows:
        figures = np.zeros((len(kinds), suppose.N_FIGURES), np.int64)
        if kinds.any():
            suppose.suppose(self.sim.world, self.spare, city, affected, kinds, ids, figures)
        return figures

    def _everywhere(self, city: int, others: Rows, kinds: Rows, ids: Rows) -> Array:
        """Return what changes would do to many cities, from an even sample of them."""
        polled = rows(others[:: 1 + (len(others) - 1) // POLLED_CITIES]) if len(others) else others
        return np.asarray(self._suppose(city, polled, kinds, ids) * (len(others) / max(len(polled), 1)))

    def _of_player(self, types: NDArray[np.integer], preview: Preview) -> None:
        sim, record, verbs = self.sim, self.sim.players[self.me], self.verbs[types]
        if len(mine := sim.cities_of(self.me)) and record["next_government"] == NOBODY:
            preview.changes[:, : suppose.N_FIGURES] = self._everywhere(
                mine[0], mine, self.kinds[types], self.ids[types]
            )
        anarchy = (sim.setup.revolen + 1) / 2  # turns, in which no taxes come in
        preview.turns[verbs == Verb.ADOPT] = anarchy
        preview.changes[verbs == Verb.ADOPT, TREASURY] = -anarchy * sim.cities["production"][mine, state.TRADE].sum()
        if (studying := verbs == Verb.RESEARCH).any():
            pace = max(1, sim.cities["production"][mine, state.SCIENCE].sum())
            left = rows([research.cost(sim, self.me, tech) for tech in self.ids[types[studying]]]) - record["bulbs"]
            preview.turns[studying] = np.maximum(1, np.ceil(left / pace))
            if record["researching"] != NOBODY and not record["got_tech"]:
                preview.turns[studying & (self.ids[types] != record["researching"])] += record["bulbs"] / pace

    def _of_city(self, city: int, types: NDArray[np.integer], preview: Preview) -> None:
        record, alike = self.sim.cities[city], self._alike[types].tolist()
        distinct = sorted(set(alike))
        figures = self._suppose(city, rows(city), self.kinds[distinct], self.ids[distinct])
        preview.changes[:, : suppose.N_FIGURES] = figures[np.searchsorted(distinct, alike)]
        preview.changes[:, suppose.INCOME] -= self._upkeep[types]
        for row, (kind, item) in enumerate(zip(types.tolist(), self.items[types].tolist(), strict=True)):
            if item != NOBODY:
                self._of_item(city, record, item, row, preview)
            elif self._verb_list[kind] == Verb.BUY:
                preview.changes[row, TREASURY] = -cities.buy_cost(self.sim, city)
                preview.changes[row, SHIELD_STOCK] = self.sim.tables.item_costs[record["item"]] - record["shield_stock"]

    def _of_item(self, city: int, record: Any, item: int, row: int, preview: Preview) -> None:
        """Add the time that an item takes, the shields lost by changing to it, and its effect on other cities."""
        sim, building = self.sim, item - self.sim.tables.n_units
        stock, pace = cities.stock_after_change(sim, city, item), int(record["surplus"][SHIELD])
        turns = max(1, -((stock - int(sim.tables.item_costs[item])) // pace)) if pace > 0 else np.inf
        preview.changes[row, SHIELD_STOCK] = min(0, stock - record["shield_stock"])
        if building < 0 and (lacking := sim.ruleset.units[item].pop_cost + 1 - int(record["size"])) > 0:
            food = sim.rules["granary"][record["size"] : record["size"] + lacking].sum() - record["food_stock"]
            turns = max(turns, 1 + np.ceil(food / record["surplus"][FOOD]) if record["surplus"][FOOD] > 0 else np.inf)
        elif building >= 0 and "gold" in sim.ruleset.buildings[building].flags:
            turns = 0  # its gold goes straight to the treasury, and is in none of the figures
        elif building in self._far_reaching:
            key = building, sim.turn // WONDER_MEMORY, int(sim.players[self.me]["government"])
            if key not in self._wonders:
                mine = sim.cities_of(self.me)
                self._wonders[key] = self._everywhere(city, mine[mine != city], rows(suppose.BUILDING), rows(building))[
                    0
                ]
            preview.changes[row, : suppose.N_FIGURES] += self._wonders[key]
        preview.turns[row] = turns
        if not self.front.is_quiet:
            preview.changes[row, DEFENSE] = self.front.of_item(city, item)

    def _of_unit(self, unit: int, options: Options, preview: Preview) -> None:
        sim, record, rule = self.sim, self.sim.units[unit], self.sim.type_of(unit)
        kinds, ids = self.kinds[options.types], self.ids[options.types]
        tiles = rows(np.where(options.targets == NOBODY, record["tile"], options.targets))
        work = sim.rules["terrains"]["job_time"][sim.tiles["terrain"][tiles], ids]
        preview.turns[:] = np.ceil(
            work * (kinds == suppose.EXTRA) / max(1, rule["move_rate"] / sim.rules["single_move"])
        )
        figures = np.zeros((len(kinds), suppose.N_FIGURES), np.int64)
        ids[kinds == suppose.SITE] = max(1, sim.ruleset.units[record["type"]].city_size)
        suppose.suppose_on_tiles(sim.world, self.spare, self.me, unit, kinds, ids, tiles, figures)
        preview.changes[:, : suppose.N_FIGURES] = figures
        for row in np.flatnonzero(kinds == suppose.GARRISON).tolist():
            preview.changes[row, DEFENSE] = self.front.of_post(unit, tiles[row])
        for row in np.flatnonzero(kinds == suppose.NOTHING).tolist():
            self._of_deed(unit, self._verb_list[options.types[row]], int(tiles[row]), preview.changes[row])

    def _of_deed(self, unit: int, verb: int, tile: int, changes: Array) -> None:
        """Fill in an action that changes no tile. A unit that may fall counts as the shields that it cost."""
        sim, rule, town = self.sim, self.sim.type_of(unit), self.sim.tiles["city"][tile]
        if verb == Verb.ATTACK:
            fight = war.foreseen_duel(sim, unit, tile)
            odds, posted = fight.odds, self.front.of_post(unit, sim.units["tile"][unit])
            changes[DEFENSE] = odds * sim.type_of(fight.defender)["attack"] - (1 - odds) * 2 * max(
                posted, rule["defense"]
            )
            changes[KILLS], changes[SHIELD_STOCK] = odds, (odds - 1) * rule["cost"]
        elif verb == Verb.CONQUER:
            changes[suppose.SIZE] = sim.cities["size"][town] - 1
        elif verb == Verb.HELP_BUILD:
            changes[SHIELD_STOCK] = rule["cost"]
        elif verb == Verb.JOIN_CITY:
            joined = self._suppose(town, rows(town), rows(suppose.CITIZENS), rows(max(1, rule["pop_cost"])))
            changes[: suppose.N_FIGURES] = joined[0]
        if verb in (Verb.JOIN_CITY, Verb.DISBAND):
            freed = sim.units["upkeep"][unit, [FOOD, SHIELD, GOLD]]
            changes[[suppose.FOOD_SURPLUS, suppose.SHIELD_SURPLUS, suppose.INCOME]] += freed


def _burden(sim: Simulation, order: Order) -> object:
    """Return all that matters to a city of a unit that it builds; for any other order, that order."""
    if order.verb != Verb.BUILD_UNIT:
        return order
    rule = sim.rules["unit_types"][order.id]
    traits = ["military", "pop_cost", "homeless", "founds", "field_unit", "fanatic", "shield_to_gold"]
    return *(rule[trait] for trait in traits), *rule["upkeep"]


def _listed(kinds: Any, tiles: Rows, turns: Rows, places: NDArray[np.integer]) -> Rows:
    """Return the action type, the tile and the turns of some places, as three rows."""
    listed = np.empty((3, len(places)), np.int64)
    listed[0], listed[1], listed[2] = kinds, tiles[places], turns[places]
    return listed
