"""The scripted instructor: an ordinary, varied player that expands, improves, builds and keeps a guard."""

from collections.abc import Iterable

import numpy as np

from freeciv_lite.domain.actions import FAVOURS, Verb
from freeciv_lite.domain.terms import CITY, UNIT, Happening
from freeciv_lite.match import FreecivMatch
from freeciv_lite.scripts import land, tastes
from freeciv_lite.sim import cities, government, research, units, war
from freeciv_lite.sim.state import FOOD, GOLD, IDLE, LUXURY, NOBODY, SCIENCE, SHIELD, TRADE, UNHAPPY
from reasoner.game import Knowledge, Match, Player
from reasoner.settings import Settings
from reasoner.trace import Decision

_RESERVE = 40  # gold
_NEW_WORK = (Happening.CITY_FOUNDED, Happening.CITY_FINISHED, Happening.CITY_CAPTURED, Happening.ENEMY_APPROACHED)


class Instructor(Player):
    """Plays by rules of thumb, reading only what its seat can see. Its tastes vary a little from game to game."""

    match: FreecivMatch
    cities_wanted = (23, 30)  # the range that a game's aim is drawn from
    least_odds = 0.65  # for an attack

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        self.sim, self.me, self.order = self.match.sim, self.match.me, self.match.order
        ruleset = self.sim.ruleset
        self.types = self.sim.rules["unit_types"][: len(ruleset.units)]
        self.aim = int(rng.integers(*self.cities_wanted))
        self.luxury = int(rng.choice((10, 20, 30)))  # the rate that it keeps once its cities have grown
        self.government_merits = tastes.government_merits(ruleset)
        self.tech_merits = tastes.tech_merits(ruleset, self.unit_merits()) * rng.uniform(0.6, 1.4, len(ruleset.techs))
        self.uses = tastes.building_uses(ruleset)
        self.labourers = self.types["worker"] & ~self.types["founds"]
        self.has_labourers = any(self.labourers[u.id] and u.build_cost <= 30 for u in ruleset.units)  # early ones
        self.site_worths, self.surveyed = np.zeros(0), (NOBODY, NOBODY)
        self.census: dict[str, int] = {}
        self.take_census()

    def unit_merits(self) -> dict[int, float]:
        """Return what some unit types add to the worth of the techs that allow them."""
        return {int(each): 4.0 for each in np.flatnonzero(self.types["worker"] | self.types["trades"])}

    def play(self) -> Iterable[Decision]:
        for actor in self.match.actors():
            if actor.type == UNIT and self.match.can_act(actor):
                self.command(actor.id)
        self.take_census()
        for city in self.stalled() if self.match.turn % 10 == 0 else ():
            self.choose_item(city)
        happened = [event for event in self.match.events() if event.entity.type == CITY]
        due = {event.entity for event in happened if event.name in _NEW_WORK}
        for entity in filter(self.match.can_act, sorted({event.entity for event in happened})):
            if entity in due:
                self.choose_item(entity.id)
            self.govern(entity.id)
        self.spend()
        self.choose_research()
        self.choose_government()
        self.set_rates()
        self.negotiate()
        return ()

    # The nation

    def choose_research(self) -> None:
        """Take the cheapest step towards the tech that gives the most for all that it still costs."""
        sim, record = self.sim, self.sim.players[self.me]
        if record["researching"] != NOBODY or not (steps := set(research.available(sim, self.me).tolist())):
            return
        techs, knows = sim.ruleset.techs, record["knows"].tolist()
        paths = [[t for t in (tech.id, *tech.ancestors) if not knows[t]] for tech in techs if tech.researchable]
        paths = [path for path in paths if steps.intersection(path)]
        best = max(paths, key=lambda path: self.tech_merits[path].sum() / sum(techs[t].cost + 1 for t in path))
        self.order(Verb.RESEARCH, self.me, min(steps.intersection(best), key=lambda t: (techs[t].cost, t)))

    def choose_government(self) -> None:
        record, merits = self.sim.players[self.me], self.government_merits
        if record["next_government"] == NOBODY and (choices := government.available(self.sim, self.me)):
            best = max(choices, key=lambda each: merits[each])
            if merits[best] > merits[record["government"]] + 1 or record["government"] == self.sim.rules["anarchy"]:
                self.order(Verb.ADOPT, self.me, best)

    def set_rates(self) -> None:
        """Move one step: to tax when gold runs short, to luxury when many entertain, else to science."""
        towns, record, mine = self.sim.cities, self.sim.players[self.me], self.sim.cities_of(self.me)
        if not len(mine) or record["government"] == self.sim.rules["anarchy"]:
            return
        income = (towns["production"][mine, GOLD] - towns["building_upkeep"][mine] - towns["unit_gold"][mine]).sum()
        step = towns["surplus"][mine, TRADE].sum() / 10
        idle = towns["specialists"][mine, self.sim.tables.default_specialist].sum() / towns["size"][mine].sum()
        luxury = self.luxury * (towns["size"][mine].mean() >= 3)
        if record["gold"] + 5 * income < min(_RESERVE / 2, len(mine)):
            moves = [(SCIENCE, GOLD), (LUXURY, GOLD)]
        elif record["rates"][LUXURY] < min(30, luxury + 10 * (idle > 0.1)):
            moves = [(GOLD, LUXURY)] * bool(income > step) + [(SCIENCE, LUXURY)]
        elif record["gold"] + 10 * (income - step) > _RESERVE and record["rates"][GOLD] > 10:
            moves = [(GOLD, SCIENCE)]
        else:
            moves = [(LUXURY, SCIENCE)] * bool(idle < 0.02 and record["rates"][LUXURY] > luxury)
        for giver, taker in moves:
            if government.can_shift(self.sim, self.me, giver, taker):
                self.order(Verb.SHIFT, self.me, 3 * (giver - GOLD) + taker - GOLD)
                break

    def negotiate(self) -> None:
        """Offer peace sooner or later."""
        if self.rng.random() < 0.03 and government.can_offer_peace(self.sim, self.me):
            self.order(Verb.MAKE_PEACE, self.me)

    def spend(self) -> None:
        """Buy a guard for a threatened city, and with spare gold the cheapest thing: while expanding, a settler."""
        sim, mine = self.sim, self.sim.cities_of(self.me)
        for city in mine[sim.cities["threatened"][mine] & (sim.cities["garrison"][mine] == 0)].tolist():
            if cities.can_buy(sim, city):
                self.order(Verb.BUY, city)
        if (spare := sim.players[self.me]["gold"] - min(_RESERVE, 3 * len(mine))) > _RESERVE / 2:
            waits = sim.tables.item_costs[sim.cities["item"][mine]] - sim.cities["shield_stock"][mine]
            slow = mine[(waits > 2 * sim.cities["surplus"][mine, SHIELD]) & (sim.cities["shield_stock"][mine] > 0)]
            items = sim.cities["item"][slow].clip(max=len(self.types) - 1)
            settling = self.types["founds"][items] & (sim.cities["item"][slow] == items)
            if self.census["cities"] + 3 < self.aim:
                slow = slow[settling & (sim.cities["size"][slow] > self.types["pop_cost"][items])]
            price, city = min(((cities.buy_cost(sim, city), city) for city in slow.tolist()), default=(0, NOBODY))
            if 0 < price <= spare and cities.can_buy(sim, city):
                self.order(Verb.BUY, city)

    # Cities

    def take_census(self) -> None:
        """Count my units, and those being built, by what they are for."""
        sim = self.sim
        items = sim.cities["item"][sim.cities_of(self.me)]
        kinds = np.append(sim.units["type"][sim.units_of(self.me)], items[items < len(self.types)])
        wonders = sim.rules["buildings"]["great_wonder"][items[items >= len(self.types)] - len(self.types)]
        counts = {field: int(self.types[field][kinds].sum()) for field in ("founds", "worker", "trades", "attacks")}
        self.census = counts | {"wonders": int(wonders.sum()), "cities": len(items)}

    def stalled(self) -> list[int]:
        """Return the cities that will finish nothing: those that coin gold, or are too small for their settlers."""
        sim, mine = self.sim, self.sim.cities_of(self.me)
        items, coinage = sim.cities["item"][mine], np.flatnonzero(sim.rules["buildings"]["coinage"]) + len(self.types)
        waiting = sim.cities["shield_stock"][mine] >= sim.tables.item_costs[items]
        return list(mine[waiting | np.isin(items, coinage)].tolist())

    def choose_item(self, city: int) -> None:
        """Build the most wanted thing, unless a guarded city under threat would waste shields by changing."""
        sim, record = self.sim, self.sim.cities[city]
        if record["did_buy"]:
            return
        wants = self.wants(city)
        wants *= self.rng.uniform(0.7, 1.3, len(wants)) * sim.buildable(city)
        item, building = int(wants.argmax()), int(wants.argmax()) - len(self.types)
        if wants[item] <= 0 or (record["threatened"] and record["garrison"] and record["shield_stock"] > 10):
            return
        if item != record["item"]:
            self.order(*((Verb.BUILD_UNIT, city, item) if building < 0 else (Verb.BUILD, city, building)))
        self.take_census()

    def govern(self, city: int) -> None:
        """Favour shields for a settler that the city is big enough for, a wonder or a siege; else mostly a balance."""
        record = self.sim.cities[city]
        building = record["item"] - len(self.types)
        if building < 0:
            urgent = record["size"] - 1 > self.types[record["item"]]["pop_cost"] > 0
        else:
            urgent = self.sim.rules["buildings"][building]["great_wonder"]
        favoured = (
            "shields" if urgent or record["threatened"] else self.rng.choice(FAVOURS, p=(0.08, 0.02, 0.05, 0.85, 0))
        )
        if tuple(record["weights"]) != cities.FAVOURED_WEIGHTS[FAVOURS.index(favoured)]:
            self.order(Verb.FAVOUR, city, FAVOURS.index(favoured))

    def wants(self, city: int) -> np.ndarray:
        """Return how much a city wants each item."""
        return np.concatenate([self.unit_wants(city), self.building_wants(city)])

    def unit_wants(self, city: int) -> np.ndarray:
        record, types, census = self.sim.cities[city], self.types, self.census
        able, shields = self.sim.buildable(city)[: len(types)], record["surplus"][SHIELD]
        wants = np.zeros(len(types))

        def want(merit: np.ndarray, amount: float) -> None:
            best = (merit * able).argmax()
            wants[best] = max(wants[best], amount * (merit[best] * able[best] > 0))

        landed = self.sim.rules["classes"]["can_fortify"][types["unit_class"]]
        guards = (types["military"] & landed) * types["defense"] * types["hp"] / types["cost"] ** 0.8
        if record["garrison"] == 0:
            want(guards, 100 if record["threatened"] else 7 if census["cities"] > 9 else 2)
        elif record["threatened"]:
            want((types["attacks"] & landed) * types["attack"] / types["cost"] ** 0.5, 8 * (record["garrison"] < 3))
        food, pop_cost = record["surplus"][FOOD], types["pop_cost"][types["founds"].argmax()]
        in_time = food > 0 and record["food_stock"] + 40 / max(1, shields) * food + 20 * record["size"] > 34
        fed = in_time or (record["size"] > pop_cost and census["cities"] < 8)  # big enough by the time it is built
        if (
            fed
            and census["cities"] + census["founds"] < self.aim
            and census["founds"] < self.aim // 2
            and self.sites().any()
        ):
            want(types["founds"] / types["cost"], 14)
        if census["worker"] - census["founds"] < 0.6 * census["cities"] and shields > 1:
            want((self.labourers if (self.labourers & able).any() else types["worker"] * fed) / types["cost"], 5)
        want(types["trades"] / types["cost"], 6 * (census["trades"] < 3 and shields > 2))
        want((types["attacks"] & landed) * types["attack"], 2 * (census["attacks"] < census["cities"] + 2))
        return wants

    def building_wants(self, city: int) -> np.ndarray:
        record, buildings = self.sim.cities[city], self.sim.rules["buildings"][: len(self.uses)]
        made, shields = record["production"], record["surplus"][SHIELD]
        restless = record["moods"][UNHAPPY] + record["n_specialists"] + (record["size"] >= record["allowance"])
        by_use = {
            "make_content": 3.5 * min(restless, 3),
            "size_adj": 9 * (record["size"] + 1 >= record["size_limit"]),
            "growth_food": 2.5 * record["surplus"][FOOD],
            "science": 1.0 * made[SCIENCE],
            "gold": 0.7 * (made[GOLD] + made[LUXURY]),
            "shield": 0.5 * shields,
            "output_add_tile": 2,
            "output_waste_pct": 1.2 * record["waste"][TRADE:].sum(),
            "defend_bonus": 1 + 5 * record["threatened"],
            "veteran_build": 1,
        }
        wants = np.array([sum(by_use.get(use, 0.0) for use in sorted(uses)) for uses in self.uses], float)
        wants *= ~buildings["wonder"] * (60 / np.maximum(buildings["cost"], 40)) ** 0.5
        if shields >= 4 and self.census["wonders"] < 3 and self.census["cities"] > 5:
            others = self.sim.cities_of(self.me)
            begun = np.isin(len(self.types) + np.arange(len(wants)), self.sim.cities["item"][others[others != city]])
            wants += (buildings["great_wonder"] & ~begun) * shields * 400 / buildings["cost"]
        return np.asarray(wants + 0.8 * buildings["coinage"])

    # Units

    def sites(self) -> np.ndarray:
        """Return what each tile is worth as a city site, surveying anew each few turns and after a founding."""
        if (moment := (self.match.turn // 3, self.sim.players[self.me]["n_cities"])) != self.surveyed:
            with self.match.fog.drawn():
                self.site_worths, self.surveyed = land.site_worths(self.sim, self.me), moment
        return self.site_worths

    def command(self, unit: int) -> None:
        rule = self.sim.type_of(unit)
        if rule["founds"] and self.settle(unit):
            return
        if rule["worker"]:
            self.improve(unit)
        elif rule["trades"] or rule["helps_wonder"]:
            self.deliver(unit)
        elif rule["attacks"]:
            self.fight(unit)
        elif not self.order(Verb.EXPLORE, unit):
            self.order(Verb.DISBAND, unit)

    def arrive(self, unit: int, tile: int) -> bool:
        """Go to a tile, and return whether the unit is now on it with moves left."""
        if self.sim.units[unit]["tile"] != tile:
            self.order(Verb.GO_TO, unit, target=tile)
        return bool(self.sim.units[unit]["tile"] == tile and self.sim.units[unit]["moves"] > 0)

    def settle(self, unit: int) -> bool:
        """Head for the best site and found a city, or else scout or join one. Return whether there is a plan."""
        worths, here = self.sites(), self.sim.units[unit]["tile"]
        with self.match.fog.drawn():
            site = land.best_site(self.sim, unit, worths)
        if site == NOBODY:
            return self.scout(unit) or self.order(Verb.JOIN_CITY, unit, target=here)
        if self.sim.type_of(unit)["worker"] and not self.has_labourers and unit % 4 == 3:
            return False
        if self.arrive(unit, site):
            self.order(Verb.FOUND_CITY, unit, target=site)
        return True

    def scout(self, unit: int) -> bool:
        """Go as far as the edge of the known world; return whether there is one."""
        unknown = units.frontier(self.sim, unit)
        return unknown != NOBODY and self.order(Verb.GO_TO, unit, target=self.sim.tiles[unknown]["came_from"])

    def improve(self, unit: int) -> None:
        tile, extra = land.best_job(self.sim, unit)
        if tile != NOBODY and self.arrive(unit, tile):
            self.order(Verb.MAKE, unit, extra, tile)

    def deliver(self, unit: int) -> None:
        """Take a caravan to a wonder that is being built, or else to the nearest city that it can trade with."""
        sim, record = self.sim, self.sim.units[unit]
        if self.order(Verb.HELP_BUILD, unit, target=record["tile"]) or self.order(
            Verb.TRADE, unit, target=record["tile"]
        ):
            return
        mine = sim.cities_of(self.me)
        mine = mine[np.argsort(sim.distances(record["tile"], sim.cities["tile"][mine]), kind="stable")]
        buildings = sim.cities["item"][mine] - len(self.types)
        wonders = mine[(buildings >= 0) & sim.rules["buildings"]["great_wonder"][buildings]].tolist()
        partners = (city for city in mine.tolist() if cities.can_trade(sim, record["home"], city))
        goal = wonders[0] if wonders and unit % 2 else next(partners, wonders[0] if wonders else NOBODY)
        if goal == NOBODY or not self.order(Verb.GO_TO, unit, target=sim.cities[goal]["tile"]):
            self.order(Verb.DISBAND, unit)

    def strike(self, unit: int, least_odds: float) -> bool:
        """Take an empty neighbouring city, or attack at good odds; return whether it did."""
        if prizes := war.prizes(self.sim, unit):
            return self.order(Verb.CONQUER, unit, target=prizes[0])
        fights = [(war.foreseen_duel(self.sim, unit, tile).odds, tile) for tile in war.targets(self.sim, unit)]
        odds, tile = max(fights, default=(-1.0, NOBODY))
        return odds >= least_odds and self.order(Verb.ATTACK, unit, target=tile)

    def fight(self, unit: int) -> None:
        """Strike if the odds are good; else guard this city, or go to the nearest that has no guard."""
        sim, record = self.sim, self.sim.units[unit]
        city = sim.tiles[record["tile"]]["city"]
        alone = city != NOBODY and sim.cities[city]["garrison"] == 1
        if (city == NOBODY or sim.cities[city]["threatened"]) and self.strike(unit, 0.9 if alone else self.least_odds):
            return
        if self.census["cities"] < self.aim and not self.sites().any() and unit % 2 and self.scout(unit):
            return
        if not alone and (record["activity"] == IDLE or self.match.turn % 5 == 0) and self.reinforce(unit):
            return
        if record["activity"] == IDLE:
            self.order(Verb.FORTIFY, unit)

    def reinforce(self, unit: int) -> bool:
        """Send a spare unit to the nearest city that needs it, or any if it is in the field; return whether it went."""
        sim, here, mine = self.sim, self.sim.units[unit]["tile"], self.sim.cities_of(self.me)
        tiles, others = sim.cities["tile"][mine], sim.units_of(self.me)
        awaited = np.isin(tiles, sim.units["goal"][others])
        needy = (sim.cities["garrison"][mine] <= sim.cities["threatened"][mine]) & ~awaited & (tiles != here)
        choices = tiles[needy] if needy.any() or sim.tiles[here]["city"] != NOBODY else tiles
        return len(choices) > 0 and self.order(Verb.GO_TO, unit, target=choices[sim.distances(here, choices).argmin()])
