"""A ruleset as plain values.

Objects refer to each other by `id`: the position in the ruleset's tuple of that kind, which is file order.
Every closed vocabulary (flags, roles, causes, effect types, ranges, actions) is in lower case, since Freeciv
matches them in any case. All formats are read into these same terms, which hold only what is simulated:
a key that no loader asks for is listed as left out.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from reasoner.domain import Fact

NOTHING = -1  # an id that refers to no object
OUTPUTS = ("food", "shield", "trade", "gold", "luxury", "science")
NUCLEAR_STRIKES = ("explode nuclear", "nuke city", "nuke units")

Scalar = int | float | bool | str


class Place(NamedTuple):
    """Where a rule is written."""

    file: Path
    line: int


class Slip(NamedTuple):
    """A mistake that Freeciv's server passes over, or a gap, and what is made of it."""

    place: Place
    text: str


class Unread(NamedTuple):
    """A key that the loader did not ask for or, if the key is empty, a whole section."""

    section: str  # the category of its thing, such as "unit"; if it has none, its heading, such as "[civstyle]"
    key: str
    place: Place


class Yield(NamedTuple):
    """An amount of each output that tiles give."""

    food: int = 0
    shield: int = 0
    trade: int = 0


class Upkeep(NamedTuple):
    """What a unit costs each turn, before effects."""

    food: int = 0
    shield: int = 0
    gold: int = 0
    happy: int = 0


@dataclass(frozen=True)
class Requirement:
    """One condition. A list of them holds when all do.

    `value` is an id for the kinds tech, gov, building, terrain, extra, unittype, unitclass and specialist; a position
    in `OUTPUTS` for outputtype; the number for kinds such as minsize, age and minyear; otherwise `NOTHING`.
    `name` is the object's rule name, or else the written word in lower case.
    """

    kind: str  # "tech", "gov", "building", "unitflag", "citytile", ...
    name: str
    value: int
    range: str  # "local", "cadjacent", "adjacent", "city", "traderoute", "continent", "player", "team", "world", ...
    present: bool
    survives: bool
    place: Place
    text: str = ""  # its kind and name, for people to read


Requirements = tuple[Requirement, ...]


@dataclass(frozen=True)
class Written:
    """What knows where it, and each of its keys, is written."""

    place: Place
    places: dict[str, Place] = field(compare=False, repr=False)

    def place_of(self, key: str) -> Place:
        """Return where a key of the rule file is written; if it is left out, where its section starts."""
        return self.places.get(key, self.place)


@dataclass(frozen=True)
class Named(Written):
    """What every object of a ruleset has."""

    id: int
    name: str  # the rule name, which references, savegames and the server use
    label: str  # the name that players see


@dataclass(frozen=True)
class Tech(Named):
    """An advance. The server numbers it `id + 1`, because its 0 is "None"."""

    reqs: tuple[int, ...]  # direct prerequisites, the root requirement included
    ancestors: frozenset[int]  # all prerequisites, direct or not
    researchable: bool  # false if it or an ancestor requires "Never", or it is its own root
    cost: float  # before Tech_Cost_Factor and sciencebox; truncate only after applying those
    flags: frozenset[str]
    research_reqs: Requirements


@dataclass(frozen=True)
class VeteranLevel:
    """One rank of a unit."""

    name: str
    power_pct: int
    move_bonus: int  # in move fragments
    raise_chance: int  # percent, after a fight


@dataclass(frozen=True)
class UnitClass(Named):
    """A way of moving, shared by unit types."""

    min_speed: int  # in whole moves
    hp_loss_pct: int
    non_native_def_pct: int
    hut_behavior: str  # "normal", "nothing" or "frighten"; from format 3.1 on, enablers say this
    flags: frozenset[str]


@dataclass(frozen=True)
class CombatBonus:
    """A unit's bonus against units that have a flag."""

    flag: str
    kind: str  # "defensemultiplier", "defensedivider", "lowfirepower", "defensemultiplierpct", ...
    value: int


@dataclass(frozen=True)
class UnitType(Named):
    """A kind of unit."""

    unit_class: int
    reqs: Requirements  # to build it: the tech, government and building that it needs
    buildable: bool  # false if it needs the tech "Never", or has the flag NoBuild or BarbarianOnly
    obsolete_by: int  # a unit type, or NOTHING
    build_cost: int
    pop_cost: int
    attack: int
    defense: int
    hitpoints: int
    firepower: int
    move_rate: int  # in whole moves
    vision_radius_sq: int
    transport_cap: int
    cargo: frozenset[int]  # unit classes
    targets: frozenset[int]  # unreachable unit classes that it can attack
    fuel: int
    bombard_rate: int
    city_size: int  # of a city that it founds
    upkeep: Upkeep
    flags: frozenset[str]
    roles: frozenset[str]
    bonuses: tuple[CombatBonus, ...]
    veteran_levels: tuple[VeteranLevel, ...]  # its own, or else the ruleset's


@dataclass(frozen=True)
class Building(Named):
    """A city improvement or a wonder."""

    genus: str  # "improvement", "smallwonder", "greatwonder" or "special"
    reqs: Requirements
    obsolete_by: Requirements  # obsolete when ANY of these holds
    build_cost: int
    upkeep: int
    flags: frozenset[str]


@dataclass(frozen=True)
class Terrain(Named):
    """A kind of tile. The result of a work is its own id if that adds an extra, and otherwise NOTHING."""

    identifier: str
    is_ocean: bool
    movement_cost: int  # in whole moves
    defense_bonus: int  # percent
    output: Yield
    resources: tuple[int, ...]  # extras
    road_incr_pct: Yield
    road_time: int
    base_time: int
    irrigation_result: int
    irrigation_food_incr: int
    irrigation_time: int
    mining_result: int
    mining_shield_incr: int
    mining_time: int
    cultivate_result: int  # the terrain that cultivating turns it into, or NOTHING
    cultivate_time: int
    native_to: frozenset[int]  # unit classes
    flags: frozenset[str]
    properties: dict[str, int]  # for map generation: "green", "mountainous", "ocean_depth", ...; absent means 0
    color: tuple[int, int, int]


@dataclass(frozen=True)
class Road:
    """What an extra does as a road. A river is a road."""

    move_cost: int  # in move fragments; -1 if it does not speed movement
    cardinal_only: bool
    incr_const: Yield
    incr: Yield  # scaled by the terrain's road_incr_pct
    bonus_pct: Yield


@dataclass(frozen=True)
class Extra(Named):
    """Something on a tile beside its terrain."""

    causes: frozenset[str]  # "irrigation", "mine", "road", "base", "resource", "hut", "pollution", ...
    reqs: Requirements
    buildable: bool
    build_time: int  # 0 means the terrain's time, times build_time_factor
    build_time_factor: int
    defense_bonus: int  # percent
    native_to: frozenset[int]  # unit classes
    conflicts: frozenset[int]  # extras, in both directions
    bridged_over: frozenset[int]  # the extras on which it takes a bridge to build this one
    peaceful_within: int  # a unit on it causes no unhappiness if a city is within so many moves; -1 if it always does
    flags: frozenset[str]  # with those of its road or base, since the formats move flags among the three
    identifier: str  # of a resource, in the maps of format 2.6
    resource: Yield | None
    road: Road | None
    base: bool


@dataclass(frozen=True)
class Government(Named):
    """A form of government."""

    reqs: Requirements


@dataclass(frozen=True)
class Specialist(Named):
    """A citizen who works no tile. The first one without requirements is the default."""

    reqs: Requirements


@dataclass(frozen=True)
class Multiplier(Named):
    """A policy that scales effects: each gives its value x (setting + offset) x factor / 100."""

    default: int
    offset: int
    factor: int


@dataclass(frozen=True)
class Effect:
    """An amount that is added to an effect type wherever the requirements hold."""

    name: str  # the section's
    type: str  # "output_bonus", "make_content", ...
    value: int
    reqs: Requirements
    multiplier: int  # or NOTHING
    place: Place
    implicit: bool = False  # the file's format says this without an effect section


@dataclass(frozen=True)
class ActionEnabler:
    """One set of conditions under which an action is allowed."""

    action: str  # "found city", "attack", "establish trade route", ...
    variant: str  # as it is written: "suicide attack", "conquer city 2", "disband unit recover"
    actor_reqs: Requirements
    target_reqs: Requirements
    place: Place
    implicit: bool = False  # the file's format allows this without an enabler


@dataclass(frozen=True)
class TradeRule:
    """What one kind of trade route gives."""

    pct: int
    bonus: str  # the one-time bonus: "none", "gold", "science" or "both"


@dataclass(frozen=True)
class Parameters(Written):
    """The numbers and switches that belong to no object, under their names in the files."""

    # game.ruleset
    init_techs: tuple[int, ...]
    init_buildings: tuple[int, ...]
    happy_cost: int
    food_cost: int
    granary_food_ini: tuple[int, ...]
    granary_food_inc: int
    min_city_center: Yield
    init_city_radius_sq: int
    init_vis_radius_sq: int
    output_granularity: int
    gold_upkeep_style: str  # "city", "mixed" or "nation"
    illness_on: bool
    illness_base_factor: int
    illness_min_size: int
    tired_attack: bool
    only_killing_makes_veteran: bool
    only_real_fight_makes_veteran: bool
    combat_odds_scaled_veterancy: bool
    low_firepower: dict[str, int]  # by "badwallattacker", "pearl_harbour", "combat_bonus" and "nonnat_bombard"
    attack_blocked_by: frozenset[str]  # the actions that a unit must take in place of an attack, where it can
    slow_invasions: bool
    history_interest_pml: int
    border_radius_sq: int
    border_size_effect: int
    border_radius_sq_permanent: int
    tech_cost_style: str
    base_tech_cost: int
    min_tech_cost: int
    tech_leakage: str  # "none", "embassies", "all players" or "normal players"
    tech_upkeep_style: str  # "none", "basic" or "cities"
    tech_upkeep_divider: int
    start_year: int
    trade: dict[str, TradeRule]  # by "national" and "in", with "ic" added between continents
    # cities.ruleset
    add_to_size_limit: int
    angry_citizens: bool
    celebrate_size_limit: int
    changable_tax: bool
    forced_rates: tuple[int, int, int]  # gold, luxury, science; used unless changable_tax
    # terrain.ruleset
    move_fragments: int
    igter_cost: int
    # governments.ruleset, and nations.ruleset where there is one
    government_during_revolution: int
    default_government: int


@dataclass(frozen=True, eq=False)
class Ruleset:
    """Everything that is built from a ruleset's facts."""

    facts: tuple[Fact, ...] = field(repr=False)
    name: str  # its folder's
    title: str
    folder: Path  # where it was read; it may have gone since
    format: str  # "2.6", "3.0", "3.1", "3.2" or "Freeciv21"
    files: tuple[Path, ...]  # every file that was read, includes too
    techs: tuple[Tech, ...]
    unit_classes: tuple[UnitClass, ...]
    units: tuple[UnitType, ...]
    buildings: tuple[Building, ...]
    terrains: tuple[Terrain, ...]
    extras: tuple[Extra, ...]
    governments: tuple[Government, ...]
    specialists: tuple[Specialist, ...]
    multipliers: tuple[Multiplier, ...]
    effects: tuple[Effect, ...]
    enablers: tuple[ActionEnabler, ...]
    parameters: Parameters
    settings: dict[str, Scalar]  # the server settings that the ruleset changes, such as "citymindist": 3
    setting_places: dict[str, Place]
    unread: tuple[Unread, ...]
    slips: tuple[Slip, ...]

    @property
    def cultivating(self) -> int:
        """The number of that job. A job that makes an extra has the extra's id, and this one comes after them."""
        return len(self.extras)

    def counts(self) -> dict[str, int]:
        """Return how many there are of each kind. Extras include resources."""
        kinds = ("techs", "units", "buildings", "terrains", "governments", "extras", "specialists")
        resources = sum(extra.resource is not None for extra in self.extras)
        effects = sum(not effect.implicit for effect in self.effects)
        return {kind: len(getattr(self, kind)) for kind in kinds} | {"effects": effects, "resources": resources}
