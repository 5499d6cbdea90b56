"""The numbers and switches of a ruleset that belong to no object."""

import re
from collections.abc import Sequence

from freeciv_lite.ruleset.model import NOTHING, NUCLEAR_STRIKES, Parameters, TradeRule, Yield
from freeciv_lite.ruleset.names import Names
from freeciv_lite.ruleset.sections import Section, SectionFile

# In the order of their numbers, which format 2.6 writes in their place.
TECH_COST_STYLES = ("civ i|ii", "classic", "classic+", "experimental", "experimental+", "linear")
TECH_LEAKAGES = ("none", "embassies", "all players", "normal players")
TECH_UPKEEP_STYLES = ("none", "basic", "cities")
GOLD_UPKEEP_STYLES = ("city", "mixed", "nation")
LOW_FIREPOWERS = ("badwallattacker", "pearl_harbour", "combat_bonus", "nonnat_bombard")
BLOCKERS = ("capture units", "bombard", "explode nuclear")
TRADE_KINDS = ("national", "nationalic", "in", "inic")


def read_parameters(names: Names, files: dict[str, SectionFile]) -> Parameters:
    """Return the parameters, with Freeciv's defaults for those that are left out."""
    game, cities, terrain = files["game"], files["cities"]["parameters"], files["terrain"]["parameters"]
    style, research, borders = game["civstyle"], game["research"], game["borders"]
    combat, base_tech_cost = game["combat_rules"], research.number("base_tech_cost", 20, 0, 10_000)
    granary = style.numbers("granary_food_ini") or (20,)
    if min(granary) < 1:
        style.slip("granary_food_ini", "granary_food_ini must be at least 1", "a lower one is taken as 1")
    governments = files["governments"]["governments"]
    revolution = names["gov"].find(governments.text("during_revolution"), governments, "during_revolution")
    gold, luxury, science = (cities.number(f"forced_{rate}", 0, 0, 100) for rate in ("gold", "luxury", "science"))
    sections = (style, research, borders, cities, terrain, governments, *game.sections.values())
    return Parameters(
        place=game["civstyle"].place,
        places={key: section.place_of(key) for section in reversed(sections) for key in section.entries},
        init_techs=names["tech"].many(game["options"], "global_init_techs"),
        init_buildings=names["building"].many(game["options"], "global_init_buildings"),
        happy_cost=style.number("happy_cost", 2, 0, 10_000),
        food_cost=style.number("food_cost", 2, 0, 10_000),
        granary_food_ini=granary,
        granary_food_inc=style.number("granary_food_inc", 10, 0, 10_000),
        min_city_center=Yield(*(style.number(f"min_city_center_{output}", 0, 0, 10_000) for output in Yield._fields)),
        init_city_radius_sq=style.number("init_city_radius_sq", 5, 0, 26),
        init_vis_radius_sq=style.number("init_vis_radius_sq", 5, 0, 10_000),
        output_granularity=style.number("output_granularity", 1, 1, 10_000),
        gold_upkeep_style=_choice(style, "gold_upkeep_style", GOLD_UPKEEP_STYLES),
        illness_on=game["illness"].flag("illness_on", False),
        illness_base_factor=game["illness"].number("illness_base_factor", 25, 0, 10_000),
        illness_min_size=game["illness"].number("illness_min_size", 3, 0, 255),
        tired_attack=combat.flag("tired_attack", False),
        only_killing_makes_veteran=combat.flag("only_killing_makes_veteran", False),
        only_real_fight_makes_veteran=combat.flag("only_real_fight_makes_veteran", False),
        combat_odds_scaled_veterancy=combat.flag("combat_odds_scaled_veterancy", False),
        low_firepower={case: combat.number(f"low_firepower_{case}", 1, 1) for case in LOW_FIREPOWERS},
        history_interest_pml=game["culture"].number("history_interest_pml", 0, 0, 1000),
        attack_blocked_by=_attack_blockers(files.get("actions", game)["actions"]),
        slow_invasions=game["global_unit_options"].flag("slow_invasions", False),
        border_radius_sq=borders.number("radius_sq_city", 17, 0, 10_000),
        border_size_effect=borders.number("size_effect", 1, 0, 100),
        border_radius_sq_permanent=borders.number("radius_sq_city_permanent", 0),
        tech_cost_style=_choice(research, "tech_cost_style", TECH_COST_STYLES),
        base_tech_cost=base_tech_cost,
        min_tech_cost=research.number("min_tech_cost", 20 if names.format == "3.2" else base_tech_cost, 0, 10_000),
        tech_leakage=_choice(research, "tech_leakage", TECH_LEAKAGES),
        tech_upkeep_style=_choice(research, "tech_upkeep_style", TECH_UPKEEP_STYLES),
        tech_upkeep_divider=research.number("tech_upkeep_divider", 100, 1),
        start_year=game["calendar"].number("start_year", -4000),
        trade={
            row.word("type"): TradeRule(row.number("pct", 100), row.word("bonus", "none"))
            for row in game["trade"].rows("settings")
            if row.word("type") in TRADE_KINDS
        },
        add_to_size_limit=cities.number("add_to_size_limit", 8),
        angry_citizens=cities.flag("angry_citizens", True),
        celebrate_size_limit=cities.number("celebrate_size_limit", 3),
        changable_tax=cities.flag("changeable_budget" if "changeable_budget" in cities else "changable_tax", True),
        forced_rates=(gold, luxury, science if "forced_science" in cities else 100 - gold - luxury),
        move_fragments=terrain.number("move_fragments", 3, 1, 65_535),
        igter_cost=terrain.number("igter_cost", 1, 0, 65_535),
        government_during_revolution=revolution,
        default_government=_default_government(names, files, revolution),
    )


def _choice(section: Section, key: str, choices: Sequence[str]) -> str:
    """Return one of the choices, written by name or by number; the first is the default."""
    if key in section and type(section.value(key)) is int:
        return choices[section.number(key, None, 0, len(choices) - 1)]
    return section.choice(key, choices, choices[0])


def _attack_blockers(section: Section) -> frozenset[str]:
    """Return the actions that rule an attack out: by two switches up to format 3.0, and later by a list."""
    listed = frozenset(re.sub(r" \d$", "", word) for word in section.words("attack_blocked_by"))
    if not listed <= {*BLOCKERS, *NUCLEAR_STRIKES}:
        section.disregard("attack_blocked_by")
    return listed | {action for action in BLOCKERS if section.flag(f"force_{action.replace(' ', '_')}", False)}


def _default_government(names: Names, files: dict[str, SectionFile], revolution: int) -> int:
    """Return the government that nations start with; if none is named, the first that needs nothing."""
    governments = names["gov"]
    if (
        "nations" in files
        and (named := governments.one(files["nations"]["compatibility"], "default_government")) != NOTHING
    ):
        return named
    free = (id for id, section in enumerate(governments.sections) if id != revolution and not section.requirements)
    return next(free, revolution)
