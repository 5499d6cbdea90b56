"""The words in which the reasoner sees Freeciv."""

from enum import StrEnum

from freeciv_lite.ruleset.model import Named, Place, Ruleset
from freeciv_lite.ruleset.spaceships import ship_part
from reasoner.domain import IS, Relation, Source, Term

PLAYER, CITY, UNIT, TILE = "player", "city", "unit", "tile"
STAMINA = 10  # hit points times firepower: a unit's strengths are its attack and defense, scaled by its own over this
FORTIFY_BONUS = 0.5  # to the defense of a unit that is fortified, or that could be and is in a city


class Player:
    SCORE = Term(PLAYER, "score")
    CITIZENS = Term(PLAYER, "citizens")
    CITIES = Term(PLAYER, "cities")
    UNITS = Term(PLAYER, "units")
    TECHS = Term(PLAYER, "techs")
    WONDERS = Term(PLAYER, "wonders")
    UNITS_BUILT = Term(PLAYER, "units built")
    UNITS_KILLED = Term(PLAYER, "units killed")
    CULTURE = Term(PLAYER, "culture")
    TREASURY = Term(PLAYER, "treasury")
    INCOME = Term(PLAYER, "income")
    BULBS = Term(PLAYER, "bulbs")
    TECH_COST = Term(PLAYER, "tech cost")
    SCIENCE = Term(PLAYER, "science")
    TECH_UPKEEP = Term(PLAYER, "tech upkeep")
    SCIENCE_RATE = Term(PLAYER, "science rate")
    TAX_RATE = Term(PLAYER, "tax rate")
    LUXURY_RATE = Term(PLAYER, "luxury rate")
    RATE_LIMIT = Term(PLAYER, "rate limit")
    KNOWN_TILES = Term(PLAYER, "known tiles")
    CITY_SITES = Term(PLAYER, "city sites")  # the known ones near my cities, or anywhere before the first
    ENEMY_CITIES = Term(PLAYER, "enemy cities")  # the foreign ones that I know of
    RIVAL_SCORE = Term(PLAYER, "rival score")  # the highest among the nations that I have met


class City:
    SIZE = Term(CITY, "size")
    SIZE_LIMIT = Term(CITY, "size limit")
    FOOD = Term(CITY, "food")
    FOOD_WASTE = Term(CITY, "food waste")
    FOOD_UPKEEP = Term(CITY, "food upkeep")
    FOOD_SURPLUS = Term(CITY, "food surplus")
    FOOD_STOCK = Term(CITY, "food stock")
    FOOD_LIMIT = Term(CITY, "food limit")
    SHIELDS = Term(CITY, "shields")
    SHIELD_WASTE = Term(CITY, "shield waste")
    SHIELD_UPKEEP = Term(CITY, "shield upkeep")
    SHIELD_SURPLUS = Term(CITY, "shield surplus")
    SHIELD_STOCK = Term(CITY, "shield stock")
    SHIELD_COST = Term(CITY, "shield cost")
    TRADE = Term(CITY, "trade")
    ROUTE_TRADE = Term(CITY, "route trade")
    CORRUPTION = Term(CITY, "corruption")
    NET_TRADE = Term(CITY, "net trade")
    GOLD = Term(CITY, "gold")
    GOLD_UPKEEP = Term(CITY, "gold upkeep")
    LUXURY = Term(CITY, "luxury")
    SCIENCE = Term(CITY, "science")
    CONTENTMENT = Term(CITY, "contentment")  # how many citizens it keeps content without luxury
    HAPPY = Term(CITY, "happy")
    UNHAPPY = Term(CITY, "unhappy")  # an angry citizen counts twice
    SUPPORTED = Term(CITY, "supported units")
    GARRISON = Term(CITY, "garrison")  # military units in it
    DEFENSE = Term(CITY, "defense")
    THREAT = Term(CITY, "threat")  # the attack strength of the enemies in sight nearby, and 1 for each of their cities
    DISTANCE = Term(CITY, "distance")  # to the nearest centre of government


class Unit:
    ATTACK = Term(UNIT, "attack strength")
    DEFENSE = Term(UNIT, "defense strength")
    RANK = Term(UNIT, "veteran level")
    HEALTH = Term(UNIT, "health")  # percent
    FOOD_UPKEEP = Term(UNIT, "food upkeep")  # these three are its type's, before the government's factor
    SHIELD_UPKEEP = Term(UNIT, "shield upkeep")
    GOLD_UPKEEP = Term(UNIT, "gold upkeep")


class Tile:
    FOOD = Term(TILE, "food")
    SHIELDS = Term(TILE, "shields")
    TRADE = Term(TILE, "trade")
    SITE_FOOD = Term(TILE, "site food")  # these three are what a small new city there would gather
    SITE_SHIELDS = Term(TILE, "site shields")
    SITE_TRADE = Term(TILE, "site trade")
    ENEMY_DEFENSE = Term(TILE, "enemy defense")


class Flag:
    """The propositions that name nothing in the ruleset."""

    WINS = Term(PLAYER, "wins")
    WINS_BY_CONQUEST = Term(PLAYER, "wins by conquest")
    HAS_RIVALS = Term(PLAYER, "has rivals")
    AT_WAR = Term(PLAYER, "at war")
    AT_PEACE = Term(PLAYER, "at peace")  # with some nation that I have met
    HELD = Term(CITY, "held")
    DISORDER = Term(CITY, "in disorder")
    COASTAL = Term(CITY, "is coastal")
    ON_BORDER = Term(CITY, "on the border")  # a foreign city is known nearby
    CELEBRATING = Term(CITY, "celebrating")
    AT_SIZE_LIMIT = Term(CITY, "at size limit")
    FORTIFIED = Term(UNIT, "fortified")
    BUSY = Term(UNIT, "busy")
    WORKED = Term(TILE, "worked")
    CENTRE = Term(TILE, "under city")
    REACHED = Term(TILE, "reached")  # a unit of mine stands on it
    ALLOWS_CITY = Term(TILE, "allows city")
    ENEMY = Term(TILE, "has enemy")
    ENEMY_CITY = Term(TILE, "has enemy city")


# Only a ruleset that has all three kinds of part has these.
SHIP_PARTS = tuple(Term(PLAYER, f"spaceship {part}") for part in ("structurals", "components", "modules"))
SHIP_LAUNCHED = Term(PLAYER, "spaceship launched")
WINS_BY_SPACESHIP = Term(PLAYER, "wins by spaceship")
SPACE_RACE = Term(PLAYER, "in a space race")  # the game's settings allow that victory
RIVAL_SHIP = Term(PLAYER, "rival spaceship launched")
OF_SPACE = (SHIP_LAUNCHED, WINS_BY_SPACESHIP, SPACE_RACE, RIVAL_SHIP)
LAUNCH = Term(PLAYER, "launch spaceship")
SAIL = Term(UNIT, "sail")  # a ship's exploring
UPGRADE = Term(UNIT, "upgrade")
CULTIVATE = Term(UNIT, "cultivate")  # turning a terrain into another, as a swamp into grassland


class Happening(StrEnum):
    """The events."""

    GAME_BEGAN = "game began"
    TECH_LEARNED = "tech learned"
    GOVERNMENT_CHANGED = "government changed"
    CITY_FOUNDED = "city founded"
    CITY_GREW = "city grew"
    CITY_SHRANK = "city shrank"
    CITY_FINISHED = "city finished building"
    DISORDER_BEGAN = "disorder began"
    CITY_CAPTURED = "city captured"
    CITY_LOST = "city lost"
    ENEMY_APPROACHED = "enemy approached"
    UNIT_BUILT = "unit built"
    UNIT_IDLE = "unit idle"
    UNIT_LOST = "unit lost"


OWNS = Relation("owns", PLAYER, CITY, "that {} own", Player.CITIES)
COMMANDS = Relation("commands", PLAYER, UNIT, "that {} command", Player.UNITS)
WORKS = Relation("works", CITY, TILE, "worked by {}")
HARVESTS = Relation("harvests", PLAYER, TILE, "that {} harvest")
SUPPORTS = Relation("supports", CITY, UNIT, "supported by {}", City.SUPPORTED)
SHELTERS = Relation("shelters", CITY, UNIT, "guarding {}", City.GARRISON)
OCCUPIES = Relation("occupies", UNIT, TILE, "under {}")
RELATIONS = (OWNS, COMMANDS, WORKS, HARVESTS, SUPPORTS, SHELTERS, OCCUPIES)

# These are by output, in the order of the ruleset's `OUTPUTS`.
CITY_OUTPUT = (City.FOOD, City.SHIELDS, City.TRADE, City.GOLD, City.LUXURY, City.SCIENCE)
TILE_OUTPUT = (Tile.FOOD, Tile.SHIELDS, Tile.TRADE, None, None, None)
CITY_WASTE = (City.FOOD_WASTE, City.SHIELD_WASTE, City.CORRUPTION, None, None, None)
CITY_UPKEEP = (City.FOOD_UPKEEP, City.SHIELD_UPKEEP, None, City.GOLD_UPKEEP, None, None)
UNIT_UPKEEP = (Unit.FOOD_UPKEEP, Unit.SHIELD_UPKEEP, None, Unit.GOLD_UPKEEP, None, None)
RATES = (Player.TAX_RATE, Player.LUXURY_RATE, Player.SCIENCE_RATE)


def _listed(*groups: type) -> tuple[Term, ...]:
    return tuple(term for group in groups for term in vars(group).values() if isinstance(term, Term))


class Vocabulary:
    """A ruleset's terms. Each list or dictionary is by the id of the object that its terms name."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        buildings = {building.name for building in ruleset.buildings}
        units = [f"{unit.name} unit" if unit.name in buildings else unit.name for unit in ruleset.units]
        self.knows = _naming(PLAYER, "knows", ruleset.techs)
        self.researching = _naming(PLAYER, "researching", ruleset.techs)
        self.governed = _naming(PLAYER, "governed by", ruleset.governments)
        self.has_wonder = {b.id: Term(PLAYER, "has", b.name) for b in ruleset.buildings if "wonder" in b.genus}
        self.employs = _naming(CITY, "employs", ruleset.specialists)
        self.has = {b.id: Term(CITY, "has", b.name) for b in ruleset.buildings if b.genus != "special"}
        self.building = _naming(CITY, "building", ruleset.buildings)
        self.building_unit = [Term(CITY, "building", name) for name in units]
        self.unit_is = [Term(UNIT, IS, name) for name in units]
        self.terrain = _naming(TILE, "terrain", ruleset.terrains)
        self.has_extra = {e.id: Term(TILE, "has", e.name) for e in ruleset.extras if e.resource is None}
        worked = [e for e in ruleset.extras if e.buildable and e.causes & {"irrigation", "mine", "road", "base"}]
        self.allows = {extra.id: Term(TILE, "allows", extra.name) for extra in worked if extra.resource is None}
        parts = {b.id: part for b in ruleset.buildings if (part := ship_part(ruleset, b)) >= 0}
        self.ship_part = {id: SHIP_PARTS[part] for id, part in parts.items()} if len(set(parts.values())) == 3 else {}
        self.quantities = (*_listed(Player, City, Unit, Tile), *self.employs, *SHIP_PARTS * bool(self.ship_part))
        self.propositions = (
            *_listed(Flag),
            *OF_SPACE * bool(self.ship_part),
            *self.knows,
            *self.researching,
            *self.governed,
            *self.has_wonder.values(),
            *self.has.values(),
            *self.building,
            *self.building_unit,
            *self.unit_is,
            *self.terrain,
            *self.has_extra.values(),
            *self.allows.values(),
        )


def _naming(entity: str, predicate: str, objects: tuple[Named, ...]) -> list[Term]:
    return [Term(entity, predicate, each.name) for each in objects]


def rule(place: Place, text: str = "") -> Source:
    """Return a place in a rule file as the source of some knowledge."""
    return Source("rule", text, place.file.name, place.line)
