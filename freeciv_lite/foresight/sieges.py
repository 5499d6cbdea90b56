"""Foreign cities as contests: how strongly each is held, and how a unit stands against it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import UNIT
from freeciv_lite.foresight.crossings import Ferries
from freeciv_lite.sim import combat, government, war
from freeciv_lite.sim.simulation import Rows
from freeciv_lite.sim.state import NOBODY
from reasoner.contests import Contests, Reach
from reasoner.sample import Action, Entity

POWER = 10  # the engine's attack and defence powers are so many times the ruleset's
WOUNDS = 0.45  # what the wounds dealt in a lost fight count for: defenders heal unless the city falls that turn
SALLY = 0.15  # the chance that a unit which waits beside a city is attacked there
NEARBY = 3  # moves from a city within which its owner's units in the field are counted as defending it
CITIZENS = 4  # for each further defender that a city is supposed to hold, up to three in all
EMPTY = 0.1  # of a defender: the resistance of a city that is seen to have none, while a unit of mine is nearby
STACKING = 0.7  # turns of delay that are worth taking to stand with one unit fewer, within an enemy's reach
REACH, SAFE = 4, 0.1  # that reach in moves; and the share of the risk that remains beyond it
CLOSE = 150  # tiles that are searched for the last steps to a city


def supposed_garrison(size: Any) -> Any:
    """Return how many defenders a foreign city of some size is taken to hide."""
    return 1 + np.minimum(size - 1, 2 * CITIZENS) / CITIZENS


class Sieges:
    """A contest's target and site are the city's tile.

    A city hides its units, so by its size it is supposed to hold some of the best defender that I could build or have
    seen. A unit's strength is that defender's defence, times the share of it that one attack is expected to destroy.
    """

    def __init__(self, ferries: Ferries, orders: Sequence[Order]) -> None:
        sim = ferries.sim
        self.ferries, self.sim, self.me, self.orders = ferries, sim, ferries.me, orders
        self._type_of = {order.verb: kind for kind, order in enumerate(orders)}
        types = sim.rules["unit_types"][: sim.tables.n_units]
        self._besieges = types["attacks"] & types["conquers"]
        self._toughness = types["defense"] * types["hp"] * types["firepower"] * types["conquers"]
        self._defender, self._turn = int(types["conquers"].argmax()), -1
        self._sally = 1  # the strongest attack that I know of
        self._defences: dict[tuple[int, int], int] = {}  # in this turn, by tile and type of attacker
        self._ways: tuple[int, dict[tuple, NDArray[np.float64]]] = -1, {}  # a turn, and by a unit's type and place

    def contests(self) -> Contests:
        sim, is_possible = self.sim, Verb.CONQUER in self._type_of and self._besieges.any()
        tiles = self._foreign_cities()[: None if is_possible else 0]
        is_empty = (sim.tiles["seen"][tiles] >> self.me & 1 == 1) & (sim.tiles["occupant"][tiles] == NOBODY)
        mine = sim.units_of(self.me)
        mine = sim.units["tile"][mine[self._besieges[sim.units["type"][mine]]]]
        is_empty[is_empty] = [(sim.distances(tile, mine) <= NEARBY).any() for tile in tiles[is_empty].tolist()]
        defences = np.array([self._defence(tile, int(self._besieges.argmax())) for tile in tiles.tolist()])
        abroad = sim.units["tile"][sim.attackers_in_sight(self.me)]
        nearby = [np.count_nonzero(sim.distances(tile, abroad) <= NEARBY) for tile in tiles.tolist()]
        sizes = sim.cities["size"][sim.tiles["city"][tiles]]
        defenders = supposed_garrison(sizes) + np.minimum(np.array(nearby) / 4, 1)
        resistance = defences / POWER * np.where(is_empty, EMPTY, defenders)
        return Contests(np.full(len(tiles), self._type_of.get(Verb.CONQUER, 0)), tiles, tiles, resistance)

    def strengths(self, tile: int) -> dict[Entity, float]:
        mine = self.sim.units_of(self.me)
        mine = mine[self._besieges[self.sim.units["type"][mine]]]
        traits = self.sim.units[mine][["type", "veteran", "hp"]].tolist()
        known = {each: self._strength(tile, *each) for each in set(traits)}
        return {Entity(UNIT, unit): known[each] for unit, each in zip(mine.tolist(), traits, strict=True)}

    def strengths_made(self, types: Sequence[int], tile: int) -> NDArray[np.floating]:
        strengths, rules = np.zeros(len(types)), self.sim.rules["unit_types"]
        for row, (verb, kind) in enumerate(self.orders[each] for each in types):
            if verb is Verb.BUILD_UNIT and self._besieges[kind]:
                strengths[row] = self._strength(tile, kind, 0, rules["hp"][kind])
        return strengths

    def reach(self, actor: Entity, tiles: Rows) -> Reach:
        """Return the turns to get beside each city, by ship if need be. Borders closed by a peace count as open."""
        sim, record, unit = self.sim, self.sim.players[self.me], actor.id
        if actor.type != UNIT:
            unit = sim.stand_in(self.me, int(self._besieges.argmax()), sim.cities["tile"][actor.id])
        if self._ways[0] != sim.turn:
            self._ways = sim.turn, {}
        if (key := sim.units[unit][["type", "tile", "moves"]].tolist()) not in (ways := self._ways[1]):
            peace, record["peace"] = int(record["peace"]), 0
            try:
                ways[key] = self._turns(unit)
            finally:
                record["peace"] = peace
        turns = ways[key][self._beside(tiles)].min(axis=1)
        if (turns == np.inf).any():
            turns = np.where(turns == np.inf, self.ferries.overseas(actor)[tiles], turns)
        return Reach(turns, np.ones(len(tiles)))

    def share_known(self) -> float:
        """Return the share of the map that I know, times that of my rivals of whom I know a city."""
        sim, rivals = self.sim, government.rivals(self.sim, self.me)
        found = set(sim.cities["owner"][sim.tiles["city"][self._foreign_cities()]].tolist()).intersection(rivals)
        return float((sim.tiles["known"] >> self.me & 1).mean()) * max(len(found), 1) / max(len(rivals), 1)

    def next_step(self, unit: int, tile: int) -> Action | None:
        """Return the conquest or the attack if the unit is beside the city; else this turn's walk towards it."""
        sim, actor, town = self.sim, Entity(UNIT, unit), self.sim.tiles["city"][tile]
        if town == NOBODY or not sim.at_war(self.me, sim.cities["owner"][town]):
            return None
        if (here := sim.units["tile"][unit]) in (beside := self._beside(tile)):
            verb = Verb.CONQUER if tile in war.prizes(sim, unit) else Verb.ATTACK
            return Action(self._type_of[verb], actor, tile) if verb in self._type_of else None
        turns = self._turns(unit)
        costs = turns[beside] + self._exposure(beside) * (turns[beside] > 0)
        if costs.min() == np.inf:
            return None
        path = [int(beside[costs.argmin()])]
        while (before := int(sim.tiles["came_from"][path[0]])) != here:
            path.insert(0, before)
        keeps_distance = bool(turns[path[-1]] and len(path) > 1)  # it would get there with no move left to strike
        last = len(path) - 1 - keeps_distance
        place = next((place for place in range(last) if turns[path[place]]), last)
        stop = path[place]
        if stop not in beside:
            stop = self._least_exposed(stop, here, turns, path[place + 1])
        return Action(self._type_of[Verb.GO_TO], actor, stop) if stop != here else None

    def rally(self, unit: int, tile: int) -> Action | None:
        """Return the walk to my city that is nearest to a tile, unless the unit is about as near already."""
        sim, record = self.sim, self.sim.units[unit]
        mine = sim.cities["tile"][sim.cities_of(self.me)]
        if not len(mine) or record["goal"] != NOBODY:
            return None
        moves = sim.distances(tile, mine)
        if record["tile"] in mine[moves <= moves.min() + 1]:
            return None
        return Action(self._type_of[Verb.GO_TO], Entity(UNIT, unit), int(mine[moves.argmin()]))

    def _least_exposed(self, stop: int, here: int, turns: NDArray[np.float64], following: int) -> int:
        """Return the best tile to end a move on: a stop on the way, one as far along, or else one beside the unit."""
        sim, cities = self.sim, self._foreign_cities()
        abreast, aside = self._beside(following), self._beside(here)
        tiles = np.concatenate([[stop], abreast, aside])
        detours = np.concatenate([[0], np.zeros(len(abreast)), np.ones(len(aside))])
        is_open = (turns[tiles] <= turns[stop]) & (tiles != here) & ~np.isin(tiles, self._beside(cities))
        is_open[0] = True
        is_risky = sim.distances(stop, np.append(cities, sim.units["tile"][sim.attackers_in_sight(self.me)])) <= REACH
        tiles, detours = tiles[is_open], detours[is_open]
        return int(tiles[np.argmin(detours + self._exposure(tiles) * (1 if is_risky.any() else SAFE))])

    def _exposure(self, tiles: Rows) -> NDArray[np.float64]:
        """Return, in turns of delay, the risk of standing on each tile: a stack dies together, and cover helps."""
        sim = self.sim
        is_stacked = (sim.tiles["occupant"][tiles] == self.me) & (sim.tiles["city"][tiles] == NOBODY)
        stacks = [len(sim.units_on(tile)) if has else 0 for tile, has in zip(tiles.tolist(), is_stacked, strict=True)]
        cover = sim.rules["terrains"]["defense_bonus"][sim.tiles["terrain"][tiles]] / 100
        return np.asarray(STACKING * (np.array(stacks) + 0.5) / (1 + cover))

    def _foreign_cities(self) -> Rows:
        """Return the tiles of those that I know of."""
        towns = self.sim.cities_of()
        foreign = (self.sim.cities["known"][towns] >> self.me & 1 == 1) & (self.sim.cities["owner"][towns] != self.me)
        return self.sim.cities["tile"][towns[foreign]].astype(np.int64)

    def _beside(self, tiles: Any) -> Rows:
        return np.asarray(self.sim.around[tiles, 1 : 1 + self.sim.rules["n_adjacent"]])

    def _turns(self, unit: int) -> NDArray[np.float64]:
        """Return by tile when a unit could act there, by a way that passes beside no foreign city.

        The last entry, for what lies off the map, is infinite. The tiles are left with that way in `came_from`.
        """
        sim, known = self.sim, self.sim.tiles["known"]
        direct, safe = np.full((2, len(sim.tiles) + 1), np.inf)
        reached, when = sim.reachable(unit, CLOSE)
        if len(reached) == CLOSE:  # the others are no nearer than the last of these
            direct[:-1][~sim.rules["terrains"]["ocean"][sim.tiles["terrain"]]] = when[-1]
        direct[reached] = when
        exposed = self._beside(self._foreign_cities()).ravel()
        exposed = exposed[(exposed != NOBODY) & (exposed != sim.units["tile"][unit]) & (direct[exposed] < np.inf)]
        before = known[exposed]
        known[exposed] = before ^ (before & 1 << self.me)  # a path can end on an unknown tile, but not cross it
        try:
            reached, when = sim.reachable(unit, len(sim.tiles))
        finally:
            known[exposed] = before
        safe[reached] = when
        return np.asarray(np.maximum(direct, safe))

    def _defence(self, tile: int, attacker: int) -> int:
        """Return the supposed defender's power against a type of unit, with the city's terrain and walls."""
        sim = self.sim
        if self._turn != sim.turn:
            self._turn, self._defences = sim.turn, {}
            known = [self._defender, *sim.units["type"][sim.enemies_in_sight(self.me)].tolist()]
            for city in sim.cities_of(self.me)[:1].tolist():
                known += np.flatnonzero(sim.buildable(city)[: sim.tables.n_units]).tolist()
            self._sally = max(self._sally, int(sim.rules["unit_types"]["attack"][known].max()))
            self._defender = max(known, key=lambda kind: self._toughness[kind])
        if (tile, attacker) not in self._defences:
            supposed = sim.stand_in(sim.cities["owner"][sim.tiles["city"][tile]], self._defender, tile)
            self._defences[tile, attacker] = max(combat.defense_power(sim, supposed, attacker), 1)
        return self._defences[tile, attacker]

    def _strength(self, tile: int, kind: int, veteran: int, hit_points: int) -> float:
        defence, usual = self._defence(tile, kind), self._defence(tile, int(self._besieges.argmax()))
        mine, theirs = self.sim.rules["unit_types"][[kind, self._defender]]
        attack = int(mine["attack"]) * POWER * int(mine["power"][veteran]) // 100
        to_win = -(-int(theirs["hp"]) // max(int(mine["firepower"]), 1))
        to_lose = -(-int(hit_points) // max(int(theirs["firepower"]), 1))
        hits = sum(combat.win_chance(attack, defence, count, to_lose) for count in range(1, to_win + 1))
        odds = combat.win_chance(attack, defence, to_win, to_lose)
        share = odds + WOUNDS * (hits / to_win - odds)
        if mine["move_rate"] < 2 * self.sim.rules["single_move"]:  # it must spend a turn beside the city first
            falls = combat.win_chance(self._sally, max(int(mine["defense"]), 1), POWER, POWER)
            share *= 1 - SALLY * falls
        return float(share * usual / POWER)
