"""The layout of the compiled rules and of a game: a few arrays of records that kernels and Python share.

Kernels write `w.cities[c].size`; Python writes `w.cities["size"][c]`. An entity is known by its row, and rows are
never used again, so a row names the same city or unit for a whole game.
"""

from typing import Any, NamedTuple

import numpy as np

from freeciv_lite.ruleset.effect_types import Effect as Effect
from freeciv_lite.sim.flags import (
    ABILITIES,
    BUILDING_FLAGS,
    CAUSES,
    CLASS_FLAGS,
    EXTRA_FLAGS,
    ROLES,
    TECH_FLAGS,
    TERRAIN_FLAGS,
    UNIT_FLAGS,
)

NOBODY = -1
"""No row: no owner, no city, no unit, no tile, no choice made."""

FOOD, SHIELD, TRADE, GOLD, LUXURY, SCIENCE = range(6)
OUTPUTS = ("food", "shield", "trade", "gold", "luxury", "science")
N_OUTPUTS, N_TILE_OUTPUTS = 6, 3
ANY_OUTPUT = N_OUTPUTS
"""In place of an output, for an effect that concerns none."""

HAPPY, CONTENT, UNHAPPY, ANGRY = range(4)
IDLE, WORKING, FORTIFYING, FORTIFIED = range(4)

MAX_TYPES = 256  # techs, unit types and buildings, each
MAX_TERRAINS, MAX_CLASSES, MAX_SPECIALISTS, MAX_LEVELS = 96, 32, 20, 20
MAX_EXTRAS = 128 + 1  # the place after a ruleset's last extra is for the job of cultivating
MAX_REQUIREMENTS, MAX_TERMS, MAX_EFFECTS = 2048, 32768, 16384
MAX_PLAYERS, MAX_ROUTES, MAX_CENTRES, MAX_SIZE = 62, 5, 8, 255
MAX_RADIUS_SQ, MAX_CITY_RADIUS_SQ = 45, 26
MAX_AROUND = 145  # the tiles within MAX_RADIUS_SQ
MAX_SHIP_PARTS = (32, 16, 12)  # structurals, components and modules
MAX_KINDS = MAX_AROUND + MAX_SPECIALISTS


ACTIONS = (
    *ABILITIES.values(),
    *("attack 2", "suicide attack", "suicide attack 2", "conquer city 2", "conquer city 3", "conquer city 4"),
    *("bombard 2", "bombard 3", "bombard 4"),
)
"""The variants of the simulated actions, as rulesets name them. `Scope.action` is a position here."""

# What a compiled requirement asks. Many kinds in rulesets come down to "is it one of these members?".
(CONSTANT, TECH, GOVERNMENT, WONDER, MIN_YEAR, MIN_TECHS, PLAYER_AGE, CULTURE, SPECIALIST, ACTION) = range(10)
(UNIT_KIND, BUILDING_KIND, RELATION) = range(10, 13)  # asked of what a scope may lack
(HAS_BUILDING, BUILDING_ON_TILE, MIN_SIZE, CITY_AGE, CITY_CULTURE) = range(13, 18)  # of cities
(CELEBRATING, IN_DISORDER, OWNED_BY_FOUNDER) = range(18, 21)
(TERRAIN_KIND, EXTRA_KIND, CITY_CENTRE, CLAIMED, WORKED, MAX_UNITS, MIN_LATITUDE, MAX_LATITUDE) = range(21, 29)  # tiles
(MIN_MOVES, MIN_HP, MIN_VETERAN, UNIT_AGE, ACTIVITY, HAS_MOVED, HAS_HOME) = range(29, 36)  # of units
(TRANSPORTED, TRANSPORTING, ON_NATIVE, ON_LIVABLE, ON_DOMESTIC, IN_BASE) = range(36, 42)
LOCAL, CARDINAL, ADJACENT, CITY_RANGE, TRADE_ROUTE, CONTINENT, PLAYER_RANGE, WORLD_RANGE = range(8)
DOMESTIC, AT_WAR, AT_PEACE, STRANGERS = range(4)
THE_PLAYER, THE_OTHER, THE_LANDLORD, THE_OCCUPANT = range(4)  # a scope's two players; its tile's owner and occupant
BUILT_IN_HEALING, HEALING_OF_3_1, HEALING_OF_FREECIV21 = range(3)


def _record(ints: str = "", bools: str = "", **others: Any) -> np.dtype:
    """Return a record type: whole numbers and flags by name, other fields as (type, shape) or a type."""
    fields = [(name, np.int64) for name in ints.split()] + [(name, np.bool_) for name in bools.split()]
    shaped = [(name, *kind) if isinstance(kind, tuple) else (name, kind) for name, kind in others.items()]
    return np.dtype([*fields, *shaped], align=True)


def _ints(*shape: int) -> tuple[type, tuple[int, ...]]:
    return np.int64, shape


def _flags(count: int) -> tuple[type, int]:
    return np.bool_, count


SPAN = _record("start stop")
"""A stretch of `rules.terms` (a list of requirements) or of `rules.effects`."""

REQUIREMENT = _record("kind reach value first last party counterpart", "present survives", members=_flags(MAX_TYPES))
"""`value` is a number to compare with; `first` and `last` are the lowest and the highest member."""

EFFECT = _record("value start stop")
TERRAIN = _record(
    "move_cost defense_bonus irrigation_food mining_shield cultivated",  # cultivated: what it then becomes
    " ".join(["ocean", *TERRAIN_FLAGS]),
    output=_ints(N_TILE_OUTPUTS),
    road_pct=_ints(N_TILE_OUTPUTS),
    job_time=_ints(MAX_EXTRAS),  # turns of work for one move point a turn; 0 where the job cannot be done
    keeps=_flags(MAX_EXTRAS),  # the extras that stay on a tile which is turned into this terrain
)
JOB = _record(
    "enabled_by move_cost defense_bonus peaceful_within",  # enabled_by: the effect that must be positive
    " ".join(["needs_bridge cardinal_only", *EXTRA_FLAGS, *CAUSES]),
    reqs=SPAN,
    output=_ints(N_TILE_OUTPUTS),  # of a resource
    road_constant=_ints(N_TILE_OUTPUTS),
    road_increment=_ints(N_TILE_OUTPUTS),
    road_bonus=_ints(N_TILE_OUTPUTS),
    conflicts=_flags(MAX_EXTRAS),
    bridged_over=_flags(MAX_EXTRAS),
)
"""An extra and the job of building it."""

UNIT_CLASS = _record(
    "min_speed hp_loss_pct non_native_def_pct",
    " ".join(["can_fortify", *CLASS_FLAGS]),  # can_fortify: some unit of the class can
    terrains=_flags(MAX_TERRAINS),
    extras=_flags(MAX_EXTRAS),
)
UNIT_TYPE = _record(
    "unit_class cost pop_cost attack defense hp firepower move_rate vision_sq capacity fuel happy_cost bombard_rate "
    "obsolete_by levels landing_cost",  # landing_cost: the move fragments that leaving a ship takes
    " ".join(["military imposes_zoc unbuildable", *UNIT_FLAGS, *ROLES, *ABILITIES]),
    reqs=SPAN,
    upkeep=_ints(N_OUTPUTS),
    cargo=_flags(MAX_CLASSES),
    power=_ints(MAX_LEVELS),  # by veteran level, a percentage
    move_bonus=_ints(MAX_LEVELS),
    raise_chance=_ints(MAX_LEVELS),
)
BUILDING_TYPE = _record(
    "cost upkeep ship_part",  # ship_part: a position in MAX_SHIP_PARTS, or NOBODY
    " ".join(["great_wonder wonder special", *BUILDING_FLAGS]),
    reqs=SPAN,
    obsolete_by=SPAN,
)
TECH_TYPE = _record("", " ".join(TECH_FLAGS))
RULES = _record(
    "n_techs n_unit_types n_buildings n_extras n_specialists n_roads n_native_extras n_peaceful n_bases "
    "n_cardinal n_adjacent width height single_move igter_cost happy_cost food_cost celebrate_size anarchy "
    "city_radius_sq border_radius_sq border_size_effect border_permanent_sq granularity history_interest healing "
    "no_trade_size full_trade_size "
    "first_unmet sum_entries",  # the addresses of those kernels
    "wrap_x wrap_y isometric hexagonal hex_leans_right borders angry_citizens city_pays_units happy_borders "
    "restrict_infra penalty_spares_celebration upkeep_by_unit_type bonus_sees_centre space_race",
    centre_minimum=_ints(N_TILE_OUTPUTS),
    granary=_ints(MAX_SIZE + 2),  # by city size
    within=_ints(MAX_RADIUS_SQ + 1),  # by squared radius: how many of a row of `around` lie within it
    tiles_in_reach=_ints(WORLD_RANGE + 1),  # by range: how many of a row of `around` a requirement looks at
    ring_sq=_ints(MAX_AROUND),  # by column of `around`: its squared distance
    roads=_ints(MAX_EXTRAS),
    native_extras=_ints(MAX_EXTRAS),  # those that open a tile to the classes native to them
    peaceful=_ints(MAX_EXTRAS),  # those in which a unit near a city is not away
    bases=_ints(MAX_EXTRAS),
    techs=(TECH_TYPE, MAX_TYPES),
    terrains=(TERRAIN, MAX_TERRAINS),
    jobs=(JOB, MAX_EXTRAS),
    classes=(UNIT_CLASS, MAX_CLASSES),
    unit_types=(UNIT_TYPE, MAX_TYPES),
    buildings=(BUILDING_TYPE, MAX_TYPES),
    specialists=(SPAN, MAX_SPECIALISTS),
    requirements=(REQUIREMENT, MAX_REQUIREMENTS),
    terms=_ints(MAX_TERMS),
    effects=(EFFECT, MAX_EFFECTS),
    effect_spans=(SPAN, len(Effect) * (N_OUTPUTS + 1)),  # by effect type, then by output or ANY_OUTPUT
)

TILE = _record(
    "terrain resource continent latitude owner claimer city worked_by first_unit occupant "
    "crowded "  # how many cities are too near for another to be founded here
    "known seen "  # a bit a player
    "toll "  # fragments that a path search adds for entering it; 0 except while ways to a foreign city are measured
    "search time came_from goes_to",  # left by the last path search
    "hut",
    output=_ints(N_OUTPUTS),  # for the city that works it
    extras=_flags(MAX_EXTRAS),
)
CITY = _record(
    "ident owner founder tile size food_stock shield_stock history founded first_supported enemy_citizens known "
    "item "  # what it builds: a unit type, or n_unit_types + a building
    "changed_from before_change kept_shields caravan_shields last_shield_surplus last_built "
    "rapture disorder_turns "
    # The rest is derived by a refresh.
    "radius_sq vision_sq granary size_limit growth_food distance allowance make_content foreign_unrest martial_law "
    "military_unrest make_happy force_content route_trade tithes building_upkeep unit_gold history_gain "
    "performance health garrison n_supported n_specialists",
    "alive was_happy did_buy no_unhappy rapture_grows disorder happy threatened "
    "governed",  # its citizens are placed anew each turn, and whenever it falls into disorder or deficit
    has=_flags(MAX_TYPES),
    obsolete=_flags(MAX_TYPES),
    specialists=_ints(MAX_SPECIALISTS),
    weights=_ints(N_OUTPUTS),  # by which citizens are placed; all zero for the server's own
    partners=_ints(MAX_ROUTES),
    route_values=_ints(MAX_ROUTES),
    base=_ints(N_OUTPUTS),  # from tiles and specialists
    bonus=_ints(N_OUTPUTS),
    waste_level=_ints(N_OUTPUTS),
    waste_cut=_ints(N_OUTPUTS),
    bonus_added=_ints(N_OUTPUTS),
    surplus_waste=_ints(N_OUTPUTS),  # a percentage
    waste=_ints(N_OUTPUTS),
    production=_ints(N_OUTPUTS),  # after bonus, waste and disorder
    usage=_ints(N_OUTPUTS),
    surplus=_ints(N_OUTPUTS),
    moods=_ints(4),
)
UNIT = _record(
    "ident owner type tile home hp moves veteran fuel born carrier activity job progress goal next_here next_supported",
    "alive moved finished exploring",
    upkeep=_ints(N_OUTPUTS),
)
PLAYER = _record(
    "gold government next_government revolution_ends researching bulbs future_techs n_techs n_cities units_built "
    "units_killed units_lost max_rate n_centres history culture arrival_year ship_points "
    "peace offers met",  # a bit a player; those not at peace are at war
    "alive had_city got_tech bridges launched is_barbarian",
    rates=_ints(N_OUTPUTS),  # percentages of trade, under GOLD, LUXURY and SCIENCE
    knows=_flags(MAX_TYPES),
    obsolete=_flags(MAX_TYPES),
    ship_parts=_ints(len(MAX_SHIP_PARTS)),
    ever_had=_flags(MAX_TYPES),  # wonders
    wonders=_ints(MAX_TYPES),  # by building: the city that has it
    centres=_ints(MAX_CENTRES),  # the tiles of its government centres
)
KIND = _record("specialist supply taken", output=_ints(N_OUTPUTS))
"""While citizens are placed: a specialist, or all of a city's tiles that yield the same."""

GAME = _record(
    "turn year n_cities n_units n_discovered first_in_space searches n_kinds",
    discovered=_flags(MAX_TYPES),  # techs that anyone has known
    forgotten=_flags(MAX_TYPES),  # those of them that no living player knows
    ever_built=_flags(MAX_TYPES),  # great wonders
    standing=_flags(MAX_TYPES),
    kinds=(KIND, MAX_KINDS),
    spare=_ints(N_OUTPUTS),  # scratch
)


class World(NamedTuple):
    """Everything that a kernel reads. `rules` and `around` never change; copying the rest copies the game."""

    rules: Any  # one RULES record
    game: Any  # one GAME record
    around: Any  # [tile, k]: the tile itself, its cardinal neighbours, the others, and on outwards; NOBODY off the map
    tiles: Any
    cities: Any
    units: Any
    players: Any


class Scope(NamedTuple):
    """What a requirement is asked about. A requirement about something that is NOBODY does not hold either way."""

    player: int
    city: int
    tile: int
    unit_type: int
    unit: int
    subject: int  # the building or specialist in question
    other: int  # the other player
    action: int  # a position in ACTIONS


_NOBODY_AT_FIRST = {
    TILE: "resource owner claimer city worked_by first_unit occupant",
    CITY: "owner founder first_supported item changed_from partners",
    UNIT: "owner home carrier job goal next_here next_supported",
    GAME: "first_in_space",
    PLAYER: "next_government revolution_ends researching wonders",
}


def blank(kind: np.dtype, count: int) -> Any:
    """Return records that refer to nothing yet."""
    records = np.zeros(count, kind)
    for field in _NOBODY_AT_FIRST.get(kind, "").split():
        records[field] = NOBODY
    return records
