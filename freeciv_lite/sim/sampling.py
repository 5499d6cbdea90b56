"""Sampling a game: the value of every term, as far as one player can see."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freeciv_lite.domain import terms
from freeciv_lite.domain.terms import (
    CITY,
    PLAYER,
    SHIP_LAUNCHED,
    SHIP_PARTS,
    TILE,
    UNIT,
    City,
    Flag,
    Player,
    Tile,
    Unit,
    Vocabulary,
)
from freeciv_lite.sim import cities, government, research
from freeciv_lite.sim.simulation import Rows, Simulation, about
from freeciv_lite.sim.state import (
    ANGRY,
    FOOD,
    FORTIFYING,
    GOLD,
    HAPPY,
    LUXURY,
    NOBODY,
    SCIENCE,
    SHIELD,
    TRADE,
    UNHAPPY,
    WORKING,
    Effect,
)
from reasoner.domain import Domain, Term
from reasoner.sample import Sample, Table

UNIT_REACH_SQ, CITY_REACH_SQ = 18, 36  # the squared distances within which an enemy's unit and city are a threat
BEHIND = 0.4  # the share of a threat that is left a tile beyond the city which is nearest to it
_SUMMED = {f"{kind.name.lower().replace('_', ' ')} effect": kind for kind in Effect}
_CONTENTING = ("allowance", "make_content", "force_content", "make_happy", "martial_law")


class Sheet:
    """A table being filled in, a term or a run of terms at a time."""

    def __init__(self, columns: dict[Term, int], values: NDArray[np.float32]) -> None:
        self._columns, self.values = columns, values

    def __getitem__(self, term: Term) -> NDArray[np.float32]:
        return self.values[:, self._columns[term]]

    def __setitem__(self, term: Term, values: ArrayLike) -> None:
        self.values[:, self._columns[term]] = values

    def run(self, consecutive: Iterable[Term], values: Any) -> None:
        """Fill the columns of terms that follow one another."""
        if listed := list(consecutive):
            first = self._columns[listed[0]]
            self.values[:, first : first + len(listed)] = values[..., : len(listed)]

    def mark(self, consecutive: list[Term], choices: Any) -> None:
        """Make one of some consecutive propositions true in each row; none where the choice is out of range."""
        self.run(consecutive, np.asarray(choices)[..., None] == np.arange(len(consecutive)))


def strengths(sim: Simulation, field: str) -> NDArray[np.float64]:
    """Return the strength in "attack" or "defense" of a green unit of each type."""
    types = sim.rules["unit_types"]
    return np.asarray(types[field] * types["hp"] * types["firepower"] / terms.STAMINA)


def threats(sim: Simulation) -> NDArray[np.float64]:
    """Return how much a green unit of each type threatens a city.

    A ship does not, as it takes no city, and more defenders would only be more for it to kill.
    """
    attacks = strengths(sim, "attack")
    attacks[np.flatnonzero(sim.tables.is_ship)] = 0
    return attacks


class Sampler:
    """Samples one seat of one game. It keeps the land's figures, and works them out again only where they change."""

    def __init__(self, sim: Simulation, domain: Domain, me: int) -> None:
        self.sim, self.me, self.words = sim, me, Vocabulary(sim.ruleset)
        entities = (PLAYER, CITY, UNIT, TILE)
        self._columns = {each: {term: i for i, term in enumerate(domain.terms_of(each))} for each in entities}
        self._land = self._sheet(TILE, len(sim.tiles))
        self._surveyed = np.full((len(sim.tiles), len(sim.ruleset.extras) + 1), -1, np.int8)  # terrain, then extras
        self._era = b""  # the state of the player for which `_land` and `_measured` hold
        self._measured: dict[tuple, list[int]] = {}  # sums of effects, by whatever else they depend on
        self._sums = {  # the quantities that are nothing but the sum of one type's effects
            entity: {term: kind for term in columns if (kind := _SUMMED.get(term.predicate)) is not None}
            for entity, columns in self._columns.items()
        }
        types = sim.rules["unit_types"]
        self._worker = int((types["worker"] & ~types["unbuildable"]).argmax())
        self._attacker = int(((types["attack"] > 0) & ~types["unbuildable"]).argmax())

    def __call__(self, victory: str | None = None, rival_score: int = 0) -> Sample:
        """Return a sample, given how I have won if I have, and the best score that a rival shows me."""
        sim, me = self.sim, self.me
        towns, mine = sim.cities_of(me), sim.units_of(me)
        known = np.flatnonzero(sim.tiles["known"] >> me & 1)
        self._survey(known)
        pairs, enemies = self._pairs(towns, mine, known), sim.enemies_in_sight(me)
        units = self._units(mine)
        tiles = self._tiles(known, pairs, enemies)
        city = self._cities(towns, units, pairs[terms.SHELTERS.name], enemies)
        player = self._player(towns, len(mine), city, tiles)
        self._note_race(player, victory, rival_score)
        tables = {PLAYER: (np.array([me]), player), CITY: (towns, city), UNIT: (mine, units), TILE: (known, tiles)}
        return Sample({entity: Table(ids, sheet.values) for entity, (ids, sheet) in tables.items()}, pairs)

    def _note_race(self, sheet: Sheet, victory: str | None, rival_score: int) -> None:
        sim, rivals = self.sim, government.rivals(self.sim, self.me)
        sheet[Flag.WINS], sheet[Flag.WINS_BY_CONQUEST] = victory is not None, victory == "conquest"
        sheet[Flag.HAS_RIVALS], sheet[Player.RIVAL_SCORE] = bool(rivals), rival_score
        if self.words.ship_part:
            sheet[terms.WINS_BY_SPACESHIP], sheet[terms.SPACE_RACE] = victory == "space", sim.rules["space_race"]
            sheet[terms.RIVAL_SHIP] = sim.players["launched"][rivals].any()

    def _sheet(self, entity: str, rows: int) -> Sheet:
        return Sheet(self._columns[entity], np.zeros((rows, len(self._columns[entity])), np.float32))

    def _pairs(self, towns: Rows, mine: Rows, known: Rows) -> dict[str, Rows]:
        sim = self.sim
        row_of = np.full(len(sim.cities) + 1, NOBODY)  # its last entry stands for NOBODY
        row_of[towns] = np.arange(len(towns))
        places = sim.units["tile"][mine]
        armed = sim.rules["unit_types"]["military"][sim.units["type"][mine]]
        works = _paired(row_of[sim.tiles["worked_by"][known]])
        return {
            terms.OWNS.name: _paired(np.zeros_like(towns)),
            terms.COMMANDS.name: _paired(np.zeros_like(mine)),
            terms.WORKS.name: works,
            terms.HARVESTS.name: works * (0, 1),
            terms.SUPPORTS.name: _paired(row_of[sim.units["home"][mine]]),
            terms.SHELTERS.name: _paired(np.where(armed, row_of[sim.tiles["city"][places]], NOBODY)),
            terms.OCCUPIES.name: _paired(known.searchsorted(places))[:, ::-1],
        }

    def _strength(self, units: Rows, when_green: NDArray[np.float64]) -> Any:
        types, kinds = self.sim.rules["unit_types"], self.sim.units["type"][units]
        return when_green[kinds] * types["power"][kinds, self.sim.units["veteran"][units]] / 100

    def _survey(self, known: Rows) -> None:
        """Bring the land's figures up to date on and beside the tiles that changed, or everywhere in a new era."""
        sim, words, record = self.sim, self.words, self.sim.players[self.me]
        era = b"".join(record[field].tobytes() for field in ("government", "n_techs", "wonders"))
        if era != self._era:
            self._era, self._measured = era, {}
            self._surveyed.fill(-1)
        terrain, extras = sim.tiles["terrain"][known], sim.tiles["extras"][:, : len(sim.ruleset.extras)][known]
        now = np.column_stack([terrain.astype(np.int8), extras])
        changed = known[(now != self._surveyed[known]).any(axis=1)]
        if not len(changed):
            return
        self._surveyed[known] = now
        stale = np.intersect1d(sim.around[changed, : 1 + sim.rules["n_adjacent"]], known)
        sheet = self._sheet(TILE, len(stale))
        sheet.run((Tile.FOOD, Tile.SHIELDS, Tile.TRADE), sim.tile_outputs(self.me, stale))
        sheet.mark(words.terrain, self._surveyed[stale, 0])
        sheet.run(words.has_extra.values(), self._surveyed[stale, 1:][:, list(words.has_extra)])
        for extra, allows in words.allows.items():
            sheet[allows] = sim.job_times(self.me, self._worker, extra, stale) > 0
        self._land.values[stale] = sheet.values

    def _tiles(self, known: Rows, pairs: dict[str, Rows], enemies: Rows) -> Sheet:
        sim, sheet = self.sim, Sheet(self._columns[TILE], self._land.values[known])
        worked = pairs[terms.WORKS.name][:, 1]
        for output, term in enumerate((Tile.FOOD, Tile.SHIELDS, Tile.TRADE)):
            sheet[term][worked] = sim.tiles["output"][known[worked], output]
        sheet[Flag.WORKED][worked] = 1
        sheet[Flag.REACHED][pairs[terms.OCCUPIES.name][:, 1]] = 1
        sheet[Flag.ALLOWS_CITY] = cities.sites(sim, self.me, known)
        spotted = self._spotted()
        sites = known.searchsorted(sim.cities["tile"][spotted])
        sheet[Flag.CENTRE][sites] = 1
        sheet[Flag.ENEMY_CITY][sites] = sim.hostile(self.me, sim.cities["owner"][spotted])
        places = known.searchsorted(sim.units["tile"][enemies])
        sheet[Flag.ENEMY][places] = 1
        np.maximum.at(sheet[Tile.ENEMY_DEFENSE], places, self._strength(enemies, strengths(self.sim, "defense")))
        return sheet

    def _units(self, mine: Rows) -> Sheet:
        field, types, sheet = self.sim.units, self.sim.rules["unit_types"], self._sheet(UNIT, len(mine))
        kinds, activity = field["type"][mine], field["activity"][mine]
        housed = types["can_fortify"][kinds] & (self.sim.tiles["city"][field["tile"][mine]] != NOBODY)
        sheet[Flag.FORTIFIED] = fortified = activity >= FORTIFYING
        sheet[Unit.ATTACK] = self._strength(mine, strengths(self.sim, "attack"))
        sheet[Unit.DEFENSE] = self._strength(mine, strengths(self.sim, "defense")) * (
            1 + terms.FORTIFY_BONUS * (fortified | housed)
        )
        sheet[Unit.RANK] = field["veteran"][mine]
        if len(mine):
            sheet.run(self._sums[UNIT], np.array([self._of_unit_type(kind) for kind in kinds.tolist()]))
        sheet[Unit.HEALTH] = 100 * field["hp"][mine] // types["hp"][kinds]
        sheet.run((Unit.FOOD_UPKEEP, Unit.SHIELD_UPKEEP), types["upkeep"][kinds])
        sheet[Unit.GOLD_UPKEEP] = types["upkeep"][kinds, GOLD]
        sheet[Flag.BUSY] = (activity == WORKING) | (field["goal"][mine] != NOBODY) | field["exploring"][mine]
        sheet.mark(self.words.unit_is, kinds)
        return sheet

    def _cities(self, towns: Rows, units: Sheet, shelters: Rows, enemies: Rows) -> Sheet:
        sim, words, sheet = self.sim, self.words, self._sheet(CITY, len(towns))
        town = sim.cities.take(towns)
        _fill_economy(sheet, town)
        sheet[City.SHIELD_COST] = cities.costs(sim, towns)
        sheet.run(words.employs, town["specialists"])
        sheet.run(words.has.values(), town["has"][:, list(words.has)])
        sheet.mark(words.building_unit, town["item"])
        sheet.mark(words.building, town["item"] - sim.tables.n_units)
        built = town["has"].sum(axis=1).tolist()
        keys = zip(towns.tolist(), built, town["size"].tolist(), strict=True)
        measured = np.reshape([self._of_city(*key) for key in keys], (len(towns), 1 + len(self._sums[CITY])))
        walls = 100 + measured[:, 0]
        sheet.run(self._sums[CITY], measured[:, 1:])
        sheet[Flag.CELEBRATING] = town["was_happy"] & (town["size"] >= sim.rules["celebrate_size"])
        sheet[City.DEFENSE] = np.bincount(shelters[:, 0], units[Unit.DEFENSE][shelters[:, 1]], len(towns)) * walls / 100
        beside = sim.around[town["tile"], 1 : 1 + sim.rules["n_adjacent"]]
        sheet[Flag.COASTAL] = (sim.rules["terrains"]["ocean"][sim.tiles["terrain"][beside]] & (beside != NOBODY)).any(1)
        strongholds = self._spotted()
        foreign = sim.cities["tile"][strongholds[sim.cities["owner"][strongholds] != self.me]]
        sheet[Flag.ON_BORDER] = self._felt(town["tile"], foreign, np.ones(len(foreign)), CITY_REACH_SQ) > 0
        strongholds = sim.cities["tile"][strongholds[sim.hostile(self.me, sim.cities["owner"][strongholds])]]
        sheet[City.THREAT] = self._felt(
            town["tile"], sim.units["tile"][enemies], self._strength(enemies, threats(sim)), UNIT_REACH_SQ
        )
        sheet[City.THREAT] += self._felt(town["tile"], strongholds, np.ones(len(strongholds)), CITY_REACH_SQ)
        return sheet

    def _felt(self, tiles: Rows, sources: Rows, strengths: Any, radius_sq: int) -> Any:
        """Return for each of my cities' tiles the sum of the strengths within a squared distance of it.

        A source can be in one place only, so it counts in full for the nearest, and less for each tile further off.
        """
        if not len(sources):
            return 0
        rules, rows = self.sim.rules, np.full(len(self.sim.tiles) + 1, NOBODY)  # its last entry is for off the map
        rows[tiles] = np.arange(len(tiles))
        near = rows[self.sim.around[sources, : rules["within"][radius_sq]]]
        distances = np.sqrt(rules["ring_sq"][: near.shape[1]])
        beyond = (distances - distances[(near != NOBODY).argmax(axis=1), None]).clip(0)
        felt = strengths[:, None] * BEHIND**beyond
        return np.bincount(near.ravel() + 1, felt.ravel(), len(tiles) + 1)[1:]

    def _sites_nearby(self, towns: Rows) -> int:
        """Count the known sites for a city within a few turns' walk or sail of one of mine."""
        sim = self.sim
        near = np.unique(sim.around[sim.cities["tile"][towns]])
        return int(np.count_nonzero(cities.sites(sim, self.me, near[near != NOBODY])))

    def _spotted(self) -> Rows:
        """Return the cities that I know of, mine included."""
        everywhere = self.sim.cities_of()
        return everywhere[self.sim.cities["known"][everywhere] >> self.me & 1 == 1]

    def _of_city(self, city: int, buildings: int, size: int) -> list[int]:
        """Return a city's bonus to defense, then its sums of effects."""
        if (key := (city, buildings, size)) not in self._measured:
            at = self.sim.in_city(city, self._attacker)
            kinds = (Effect.DEFEND_BONUS, *self._sums[CITY].values())
            self._measured[key] = [self.sim.effect(kind, at) for kind in kinds]
        return self._measured[key]

    def _of_unit_type(self, unit_type: int) -> list[int]:
        if (key := (unit_type,)) not in self._measured:
            at = about(self.me, unit_type=unit_type)
            self._measured[key] = [self.sim.effect(kind, at) for kind in self._sums[UNIT].values()]
        return self._measured[key]

    def _player(self, towns: Rows, units: int, city: Sheet, tiles: Sheet) -> Sheet:
        sim, me, words, sheet = self.sim, self.me, self.words, self._sheet(PLAYER, 1)
        record = sim.players[me]
        built = record["wonders"] != NOBODY
        figures = {
            Player.SCORE: sim.score(me),
            Player.CITIZENS: city[City.SIZE].sum(),
            Player.CITIES: len(towns),
            Player.UNITS: units,
            Player.TECHS: record["n_techs"],
            Player.WONDERS: np.count_nonzero(built & sim.rules["buildings"]["great_wonder"]),
            Player.UNITS_BUILT: record["units_built"],
            Player.UNITS_KILLED: record["units_killed"],
            Player.CULTURE: sim.culture(me),
            Player.TREASURY: record["gold"],
            Player.INCOME: (city[City.GOLD] - city[City.GOLD_UPKEEP]).sum(),
            Player.BULBS: record["bulbs"],
            Player.TECH_COST: research.cost(sim, me, record["researching"]),
            Player.SCIENCE: city[City.SCIENCE].sum(),
            Player.TECH_UPKEEP: research.upkeep(sim, me),
            Player.SCIENCE_RATE: record["rates"][SCIENCE],
            Player.TAX_RATE: record["rates"][GOLD],
            Player.LUXURY_RATE: record["rates"][LUXURY],
            Player.RATE_LIMIT: record["max_rate"],
            Player.KNOWN_TILES: len(tiles.values),
            Player.CITY_SITES: self._sites_nearby(towns) if len(towns) else np.count_nonzero(tiles[Flag.ALLOWS_CITY]),
            Player.ENEMY_CITIES: len(self._spotted()) - len(towns),
            Flag.AT_PEACE: bool(record["peace"] & record["met"] & ~(1 << me)),
            Flag.AT_WAR: bool(government.enemies(sim, me)),
        }
        if words.ship_part:
            figures |= {SHIP_LAUNCHED: record["launched"], **dict(zip(SHIP_PARTS, record["ship_parts"], strict=True))}
        figures |= {term: sim.effect(kind, about(me)) for term, kind in self._sums[PLAYER].items()}
        for term, figure in figures.items():
            sheet[term] = figure
        sheet.run(words.knows, record["knows"])
        sheet.mark(words.researching, record["researching"])
        sheet.mark(words.governed, record["government"])
        sheet.run(words.has_wonder.values(), built[list(words.has_wonder)])
        return sheet


def _fill_economy(sheet: Sheet, town: Any) -> None:
    """Fill in what cities' own records tell."""
    base, waste, usage, surplus, moods = (town[field] for field in ("base", "waste", "usage", "surplus", "moods"))
    gross = base * town["bonus"] // 100
    figures = {
        City.SIZE: town["size"],
        City.SIZE_LIMIT: town["size_limit"],
        City.FOOD: gross[:, FOOD],
        City.FOOD_WASTE: waste[:, FOOD],
        City.FOOD_UPKEEP: usage[:, FOOD],
        City.FOOD_SURPLUS: surplus[:, FOOD],
        City.FOOD_STOCK: town["food_stock"],
        City.FOOD_LIMIT: town["granary"],
        City.SHIELDS: gross[:, SHIELD],
        City.SHIELD_WASTE: waste[:, SHIELD],
        City.SHIELD_UPKEEP: usage[:, SHIELD],
        City.SHIELD_SURPLUS: surplus[:, SHIELD],
        City.SHIELD_STOCK: town["shield_stock"],
        City.TRADE: town["production"][:, TRADE] + waste[:, TRADE],
        City.ROUTE_TRADE: town["route_trade"],
        City.CORRUPTION: waste[:, TRADE],
        City.NET_TRADE: town["production"][:, TRADE],
        City.GOLD: town["production"][:, GOLD],
        City.GOLD_UPKEEP: town["building_upkeep"] + town["unit_gold"],
        City.LUXURY: town["production"][:, LUXURY],
        City.SCIENCE: town["production"][:, SCIENCE],
        City.CONTENTMENT: sum(town[field] for field in _CONTENTING) - town["military_unrest"] - town["foreign_unrest"],
        City.HAPPY: moods[:, HAPPY],
        City.UNHAPPY: moods[:, UNHAPPY] + 2 * moods[:, ANGRY],
        City.SUPPORTED: town["n_supported"],
        City.GARRISON: town["garrison"],
        City.DISTANCE: town["distance"].clip(0),
        Flag.HELD: 1,
        Flag.DISORDER: town["disorder"],
        Flag.AT_SIZE_LIMIT: town["size"] >= town["size_limit"],
    }
    for term, values in figures.items():
        sheet[term] = values


def _paired(subjects: Rows) -> Rows:
    """Return (subject's row, object's row) for each object that has a subject."""
    objects = np.flatnonzero(subjects != NOBODY)
    return np.array([subjects[objects], objects]).T
