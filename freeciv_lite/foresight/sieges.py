"""Foreign cities as contests: how strongly each is held, and how a unit stands against it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import UNIT
from freeciv_lite.foresight.approaches import Approaches
from freeciv_lite.foresight.crossings import Ferries
from freeciv_lite.sim import combat, government, sampling, war
from freeciv_lite.sim.fog import Fog
from freeciv_lite.sim.simulation import Rows, rows
from freeciv_lite.sim.state import NOBODY
from reasoner.contests import Contests, Peace, Reach
from reasoner.sample import Action, Entity

POWER = 10  # the engine's attack and defence powers are so many times the ruleset's
WOUNDS = 0.45  # what the wounds dealt in a lost fight count for: defenders heal unless the city falls that turn
SALLY = 0.15  # the chance that a unit which waits beside a city is attacked there
NEARBY = 3  # moves from a city within which its owner's units in the field are counted as defending it
CITIZENS = 4  # for each further defender that a city is supposed to hold, up to three in all
EMPTY = 0.1  # of a defender: the resistance of a city that is seen to have none, while a unit of mine is nearby
STRAGGLER = 0.3  # of a defender: that of a unit which has outlived its cities, as most such are workers
OPEN_GROUND = 0.7  # speed grows with this power of the moves, since rough ground takes a whole turn of anybody
LAG = 15  # turns after I can build a defender, from which rivals are supposed to have it


def supposed_garrison(size: Any) -> Any:
    """Return how many defenders a foreign city of some size is taken to hide."""
    return 1 + np.minimum(size - 1, 2 * CITIZENS) / CITIZENS


@cache
def _share_destroyed(attack: int, defence: int, to_win: int, to_lose: int) -> float:
    """Return how much of a defender one attack is expected to destroy, given the hits that decide it."""
    hits = sum(combat.win_chance(attack, defence, count, to_lose) for count in range(1, to_win + 1))
    odds = combat.win_chance(attack, defence, to_win, to_lose)
    return odds + WOUNDS * (hits / to_win - odds)


class Sieges:
    """A contest's target and site are a tile: that of a city, or of a unit whose nation has lost all its known cities.

    A city hides its units, so by its size it is supposed to hold some of the best defender that I could build or have
    seen. A unit's strength is that defender's defence, times the share of it that one attack is expected to destroy.
    """

    def __init__(self, ferries: Ferries, fog: Fog, orders: Sequence[Order]) -> None:
        sim = ferries.sim
        self.ferries, self.sim, self.me, self.orders = ferries, sim, ferries.me, orders
        self._type_of = {order.verb: kind for kind, order in enumerate(orders)}
        types = self._types = sim.rules["unit_types"][: sim.tables.n_units]
        self._besieges = types["attacks"] & types["conquers"]
        self._toughness = sampling.strengths(sim, "defense")[: len(types)] * types["conquers"]
        speeds = (types["move_rate"] / max(types["move_rate"][self._besieges.argmax()], 1)).clip(0.1) ** OPEN_GROUND
        self.speeds = np.array([speeds[id] if verb is Verb.BUILD_UNIT else 1.0 for verb, id in orders])
        """By action type: how fast the unit that it builds goes, against the first type that can besiege."""
        self._own_best: dict[int, int] = {}  # by turn: the best defender that I could then build
        self._defender, self._turn = int(types["conquers"].argmax()), -1
        self._sally = 1  # the strongest attack that I know of
        self._defences: dict[tuple[int, int], int] = {}  # in this turn, by tile and type of attacker
        self._for_latecomers: dict[int, float] = {}
        """By empty city: the share of its strength that counts for a unit from afar, which will find it defended."""
        self.approaches = Approaches(sim, self.me, fog)
        self._going = (-1, NOBODY), self._besieges  # a turn and a tile, and the types that could then go there
        self._settled: set[int] = set()  # the nations of which I have ever known a city
        self.stragglers: dict[int, int] = {}  # by the tile where one was last seen: its owner

    def contests(self) -> Contests:
        if not ({Verb.CONQUER, Verb.ATTACK} <= self._type_of.keys() and self._besieges.any()):
            return Contests(rows([]), rows([]), rows([]), np.zeros(0))
        self.approaches.review(cities := self.approaches.foreign_cities())
        tiles = np.append(cities, stragglers := self._find_stragglers(cities))
        defences = np.array([self._defence(tile, int(self._besieges.argmax())) for tile in tiles.tolist()])
        types = np.repeat([self._type_of[Verb.CONQUER], self._type_of[Verb.ATTACK]], [len(cities), len(stragglers)])
        defenders = np.append(self._defenders(cities), np.full(len(stragglers), STRAGGLER))
        return Contests(types, tiles, tiles, defences / POWER * defenders)

    def _find_stragglers(self, cities: Rows) -> Rows:
        """Return where I last saw units on land whose nations have lost every city that I knew of."""
        sim = self.sim
        self._settled |= (holders := set(sim.cities["owner"][sim.tiles["city"][cities]].tolist()))
        if not (beaten := self._settled.intersection(government.rivals(sim, self.me)) - holders):
            self.stragglers = {}
            return rows([])
        is_seen = sim.tiles["seen"] >> self.me & 1
        known = [(tile, owner) for tile, owner in self.stragglers.items() if not is_seen[tile]]
        known += sim.units[sim.units_in_sight(self.me)][["tile", "owner"]].tolist()
        is_land = ~sim.rules["terrains"]["ocean"][sim.tiles["terrain"]]
        self.stragglers = {tile: owner for tile, owner in known if owner in beaten and is_land[tile]}
        return rows(sorted(self.stragglers))

    def _defenders(self, tiles: Rows) -> NDArray[np.floating]:
        """Return how many units are supposed to defend each of some cities."""
        sim = self.sim
        is_empty = (sim.tiles["seen"][tiles] >> self.me & 1 == 1) & (sim.tiles["occupant"][tiles] == NOBODY)
        is_empty &= sim.hostile(self.me, sim.cities["owner"][sim.tiles["city"][tiles]])  # worth a raid, but not a war
        mine = sim.units_of(self.me)
        mine = sim.units["tile"][mine[self._besieges[sim.units["type"][mine]]]]
        is_empty[is_empty] = [(sim.distances(tile, mine) <= NEARBY).any() for tile in tiles[is_empty].tolist()]
        abroad = sim.units["tile"][sim.attackers_in_sight(self.me)]
        nearby = [np.count_nonzero(sim.distances(tile, abroad) <= NEARBY) for tile in tiles.tolist()]
        sizes = sim.cities["size"][sim.tiles["city"][tiles]]
        defenders = supposed_garrison(sizes) + np.minimum(np.array(nearby) / 4, 1)
        self._for_latecomers = dict(zip(tiles[is_empty].tolist(), (EMPTY / defenders[is_empty]).tolist(), strict=True))
        return np.where(is_empty, EMPTY, defenders)

    def strengths(self, tile: int) -> dict[Entity, float]:
        mine = self.sim.units_of(self.me)
        mine = mine[self._besieges[self.sim.units["type"][mine]]]
        traits = self.sim.units[mine][["type", "veteran", "hp"]].tolist()
        known = {each: self._strength(tile, *each) for each in set(traits)}
        strengths = np.array([known[each] for each in traits])
        if tile in self._for_latecomers:
            strengths[self.sim.distances(tile, self.sim.units["tile"][mine]) > NEARBY] *= self._for_latecomers[tile]
        return {Entity(UNIT, unit): each for unit, each in zip(mine.tolist(), strengths.tolist(), strict=True)}

    def strengths_made(self, types: Sequence[int], tile: int) -> NDArray[np.floating]:
        strengths, rules, able = np.zeros(len(types)), self.sim.rules["unit_types"], self._able_to_go(tile)
        for row, (verb, kind) in enumerate(self.orders[each] for each in types):
            if verb is Verb.BUILD_UNIT and able[kind]:
                strengths[row] = self._strength(tile, kind, 0, rules["hp"][kind])
        return strengths * self._for_latecomers.get(tile, 1.0)

    def _able_to_go(self, tile: int) -> NDArray[np.bool_]:
        """Return the types of unit that could besiege a place: if it is overseas, those that my ships could carry."""
        sim, ferries = self.sim, self.ferries
        if self._going[0] != (key := (sim.turn, tile)):
            able = self._besieges
            if len(ports := ferries.ports()) and self._is_overseas(tile):
                able = able & ferries.holds[:, sim.buildable(ports[0])[: len(able)]].any(axis=1)
            self._going = key, able
        return self._going[1]

    def _is_overseas(self, tile: int) -> bool:
        """Tell whether I know no way by land to a place from most of my cities."""
        homes = self.sim.cities["tile"][self.sim.cities_of(self.me)]
        return bool(len(homes) and np.median(self.approaches.way(self.ferries.walker, tile)[homes]) == np.inf)

    def peace(self, tiles: list[int]) -> Peace:
        holds = [not self.sim.at_war(self.me, self._holder(tile)) for tile in tiles]
        return Peace(np.array(holds, bool), np.array([self._is_overseas(tile) for tile in tiles], bool))

    def reach(self, actor: Entity, tiles: Rows) -> Reach:
        """Return the turns to get beside each city, by ship if need be. Borders closed by a peace count as open."""
        if actor.type == UNIT:
            turns = self.approaches.of_unit(actor.id, tiles)
        else:
            turns = self.approaches.from_tile(int(self._besieges.argmax()), self.sim.cities["tile"][actor.id], tiles)
        if (turns == np.inf).any():
            with self.approaches.fog.drawn():
                turns = np.where(turns == np.inf, self.ferries.overseas(actor)[tiles], turns)
        return Reach(turns, np.ones(len(tiles)))

    def share_known(self) -> float:
        """Return the share of the map that I know, times that of my rivals of whom I know a city."""
        sim, rivals = self.sim, government.rivals(self.sim, self.me)
        found = self._settled.intersection(rivals)
        return float((sim.tiles["known"] >> self.me & 1).mean()) * max(len(found), 1) / max(len(rivals), 1)

    def next_step(self, unit: int, tile: int) -> Action | None:
        """Return the conquest or the attack if the unit is beside the city; else this turn's walk towards it."""
        sim, actor = self.sim, Entity(UNIT, unit)
        if sim.units["tile"][unit] not in self.approaches.beside(tile):
            stop = self.approaches.stop(unit, tile)
            return Action(self._type_of[Verb.GO_TO], actor, stop) if stop != NOBODY else None
        verb = Verb.CONQUER if tile in war.prizes(sim, unit) else Verb.ATTACK
        return Action(self._type_of[verb], actor, tile) if sim.at_war(self.me, self._holder(tile)) else None

    def _holder(self, tile: int) -> int:
        """Return the nation of a contest's city or unit."""
        town = self.sim.tiles["city"][tile]
        return self.stragglers.get(tile, NOBODY) if town == NOBODY else int(self.sim.cities["owner"][town])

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

    def _defence(self, tile: int, attacker: int) -> int:
        """Return the supposed defender's power against a type of unit, with the city's terrain and walls."""
        sim = self.sim
        if self._turn != sim.turn:
            self._turn, self._defences = sim.turn, {}
            known = [self._defender, *sim.units["type"][sim.enemies_in_sight(self.me)].tolist()]
            for city in sim.cities_of(self.me)[:1].tolist():
                mine = np.flatnonzero(sim.buildable(city)[: sim.tables.n_units]).tolist()
                self._own_best[sim.turn] = max(mine, key=lambda kind: self._toughness[kind], default=self._defender)
                self._sally = int(sim.rules["unit_types"]["attack"][mine].max(initial=self._sally))
            known += [self._own_best.pop(turn) for turn in list(self._own_best) if turn <= sim.turn - LAG]
            self._sally = max(self._sally, int(sim.rules["unit_types"]["attack"][known].max()))
            self._defender = max(known, key=lambda kind: self._toughness[kind])
        if (tile, attacker) not in self._defences:
            supposed = sim.stand_in(self._holder(tile), self._defender, tile)
            self._defences[tile, attacker] = max(combat.defense_power(sim, supposed, attacker), 1)
        return self._defences[tile, attacker]

    def _strength(self, tile: int, kind: int, veteran: int, hit_points: int) -> float:
        defence, usual = self._defence(tile, kind), self._defence(tile, int(self._besieges.argmax()))
        mine, theirs = self._types[kind], self._types[self._defender]
        attack = int(mine["attack"]) * POWER * int(mine["power"][veteran]) // 100
        to_win = -(-int(theirs["hp"]) // max(int(mine["firepower"]), 1))
        to_lose = -(-int(hit_points) // max(int(theirs["firepower"]), 1))
        share = _share_destroyed(attack, defence, to_win, to_lose)
        if mine["move_rate"] < 2 * self.sim.rules["single_move"]:  # it must spend a turn beside the city first
            falls = combat.win_chance(self._sally, max(int(mine["defense"]), 1), POWER, POWER)
            share *= 1 - SALLY * falls
        return float(share * usual / POWER)
