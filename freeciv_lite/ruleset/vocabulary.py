"""The closed vocabularies of Freeciv's ruleset formats, 2.6 to 3.2 and Freeciv21's together, in lower case."""

from freeciv_lite.ruleset.model import OUTPUTS


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("+", " ") for word in text.split())


RANGES = _words("local tile cadjacent adjacent city traderoute continent player team alliance world")

SPELLINGS = {  # of the kinds of requirement that are shown to people and are more than one word
    kind.lower(): kind
    for kind in """AI BuildingFlag CityStatus CityTile DiplRel DiplRelTile DiplRelTileOther DiplRelUnitAny
    DiplRelUnitAnyOther FormAge MinCalFrag MinForeignPct NationGroup NationalIntelligence OriginalOwner PlayerFlag
    PlayerState TerrainAlter""".split()  # noqa: SIM905
}

NUMERIC_KINDS = _words("""
    minsize minyear minculture mintechs maxunitsontile minveteran minmovefrags minhitpoints age mincalfrag
    minforeignpct minlatitude maxlatitude formage""")

# Kinds whose names are defined in sections that are not simulated.
OPEN_KINDS = _words("""
    nation nationgroup nationality originalowner style achievement good counter site""")
RELATION_KINDS = _words("diplrel diplreltile diplreltileother diplrelunitany diplrelunitanyother")

# The server's settings that are true or false, with their defaults.
SWITCHES = dict.fromkeys(
    _words("""
    alltemperate autoattack autotoggle ec_info fixedlength foggedborders iphide migration multiresearch restrictinfra
    scorelog singlepole startcity threaded_save tinyisles"""),
    False,
) | dict.fromkeys(
    _words("""
    ec_chat endspaceship fogofwar globalwarming homecaughtunits killcitizen killstack mgr_foodneeded naturalcitynames
    nuclearwinter savepalace separatepoles team_pooled_research trading_city trading_gold trading_tech turnblock
    unreachableprotects"""),
    True,
)

BONUS_KINDS = _words("""
    citydefensepct defensedivider defensedividerpct defensemultiplier defensemultiplierpct firepower1 lowfirepower""")

# An action can have numbered variants, such as "Conquer City 2".
ACTIONS = _words("""
    airlift+unit attack bombard bombard+lethal bribe+unit build+base build+irrigation build+mine build+road
    capture+units clean clean+fallout clean+pollution collect+ransom conquer+city conquer+extras convert+unit
    cultivate destroy+city disband+unit disband+unit+recover enter+hut enter+marketplace establish+embassy
    establish+embassy+stay establish+trade+route expel+unit explode+nuclear fortify found+city frighten+hut
    heal+unit help+wonder home+city incite+city incite+city+escape investigate+city investigate+city+spend+unit
    join+city nuke+city nuke+units paradrop+unit paradrop+unit+conquer paradrop+unit+enter
    paradrop+unit+enter+conquer paradrop+unit+frighten paradrop+unit+frighten+conquer pillage plant poison+city
    poison+city+escape recycle+unit sabotage+city sabotage+city+escape sabotage+city+production
    sabotage+city+production+escape sabotage+unit sabotage+unit+escape spread+plague spy+attack spy+escape
    steal+gold steal+gold+escape steal+maps steal+maps+escape steal+tech steal+tech+escape+expected suicide+attack
    suitcase+nuke suitcase+nuke+escape surgical+strike+building surgical+strike+production targeted+sabotage+city
    targeted+sabotage+city+escape targeted+steal+tech targeted+steal+tech+escape+expected teleport teleport+conquer
    teleport+enter teleport+enter+conquer teleport+frighten teleport+frighten+conquer transform+terrain
    transport+alight transport+board transport+deboard transport+disembark transport+embark transport+load
    transport+unload unit+make+homeless unit+move upgrade+unit user+action wipe+units""")
_RELATIONS = _words("""
    alliance armistice cease-fire foreign gives+shared+vision has+casus+belli has+contact has+embassy
    has+real+embassy has+team+embassy hosts+embassy hosts+real+embassy hosts+team+embassy is+foreign never+met peace
    provided+casus+belli receives+shared+vision team war""")
_ACTIVITIES = _words("""
    base clean convert cultivate explore fallout fortified fortifying fortress goto idle irrigate mine pillage plant
    pollution road sentry transform""")
_INTELLIGENCE = _words("""
    culture diplomacy gold government history mood multipliers score tax+rates techs wonders""")

_UNIT_FLAGS = _words("""
    addtocity badcitydefender badwallattacker barbarianonly beachlander bombarder canescape cankillescaping
    cant_fortify capturable capturer cities citybuster coast coaststrict diplomat evacuatefirst fanatic fieldunit
    gameloss hasnozoc helpwonder igter igzoc marines neverprotects newcitygamesonly nobuild nohome nonmil noveteran
    nuclear oneattack only_native_attack paratroopers partial_invis provoking randommovement settlers shield2gold spy
    superspy traderoute unbribable trireme undisbandable unique""")
_CLASS_FLAGS = _words("""
    airliftable attacknonnative attfromnonnative buildanywhere canfortify canoccupycity canpillage collectransom
    damageslows doesntoccupytile hutfrighten killcitizen missile nonnatbombardtgt terraindefense terrainspeed
    unreachable zoc""")
_TERRAIN_FLAGS = _words("""
    canhaveriver enterborders freshwater frozen nobarbs nocities nofortify notgenerated nozoc starter unsafecoast""")
_EXTRA_FLAGS = _words("""
    alwaysoncitycenter autooncitycenter causezoc connectland globalwarming nativetile naturaldefense noaggressive
    nostackdeath nuclearwinter refuel showflag terrchangeremoves""")
_ROAD_FLAGS = _words("""
    jumpfrom jumpto preventsotherroads requiresbridge river unrestrictedinfra""")
_BASE_FLAGS = _words("""
    diplomatdefense noaggressive nostackdeath paradropfrom""")
_TECH_FLAGS = _words("""
    bonus_tech bridge build_airborne claim_ocean claim_ocean_limited""")
_BUILDING_FLAGS = _words("""
    disasterproof gold savesmallwonder visiblebyothers""")
_UNIT_STATES = _words("""
    hashomecity innativeextra movedthisturn ondomestictile onlivabletile onnativetile transported transporting""")
_CITY_TILES = _words("""
    bordering+tclass+region center claimed extras+owned same+continent worked""")
_TERRAIN_ALTERATIONS = _words("""
    canbase canirrigate canmine canplace canroad""")

# The names that each kind of requirement can have. A ruleset adds flags of its own.
WORDS = dict.fromkeys(RELATION_KINDS, _RELATIONS) | {
    "activity": _ACTIVITIES,
    "ai": _words("away cheating easy experimental handicapped hard normal novice restricted"),
    "citystatus": _words("celebration disorder ownedbyoriginal starved transferred"),
    "nationalintelligence": _INTELLIGENCE,
    "playerflag": _words("ai firstcity scenarioreserved"),
    "playerstate": _words("barbarian hascapital"),
    "serversetting": frozenset(SWITCHES),
    "topology": _words("hex iso wrapx wrapy"),
    "visionlayer": _words("main stealth subsurface"),
    "wrap": _words("wrapx wrapy"),
    "outputtype": frozenset(OUTPUTS),
    "terrainclass": _words("land oceanic"),
    "buildinggenus": _words("greatwonder smallwonder improvement special convert"),
    "terrainalter": _TERRAIN_ALTERATIONS,
    "citytile": _CITY_TILES,
    "unitstate": _UNIT_STATES,
    "unitflag": _UNIT_FLAGS,
    "unitclassflag": _CLASS_FLAGS,
    "terrainflag": _TERRAIN_FLAGS,
    "extraflag": _EXTRA_FLAGS | _BASE_FLAGS,
    "roadflag": _ROAD_FLAGS,
    "baseflag": _BASE_FLAGS,
    "techflag": _TECH_FLAGS,
    "buildingflag": _BUILDING_FLAGS,
}

EFFECT_TYPES = _words("""
    action_odds_pct action_resist_pct action_success_actor_move_cost action_success_target_move_cost activity_time
    airlift any_government attack_bonus bombard_limit_pct border_strength_pct border_vision building_build_cost_pct
    building_buy_cost_pct building_saboteur_resistant capital_city casus_belli_caught casus_belli_complete
    casus_belli_success city_build_slots city_image city_radius_sq city_unhappy_size city_vision_radius_sq
    civil_war_chance combat_rounds conquest_tech_pct defend_bonus empire_size_base empire_size_step enable_nuke
    enable_space enemy_citizen_unhappy_pct fanatics force_content fortify_defense_bonus gain_ai_love give_imm_tech
    gov_center growth_food growth_surplus_pct happiness_to_gold has_senate have_contacts have_embassies
    heal_unit_pct health_pct history hp_regen hp_regen_2 hp_regen_min illegal_action_hp_cost
    illegal_action_move_cost impr_upkeep_reduction incite_cost_pct infra_points inspire_partisans irrig_possible
    irrig_tf_possible irrigation_pct make_content make_content_mil make_content_mil_per make_happy maps_stolen_pct
    martial_law_each martial_law_max max_rates max_stolen_gold_pm max_trade_routes migration_pct min_hp_pct
    mining_pct mining_possible mining_tf_possible move_bonus nation_intelligence national_history
    national_performance no_anarchy no_diplomacy no_unhappy not_tech_source nuke_blast_radius_1_sq
    nuke_improvement_pct nuke_infrastructure_pct nuke_proof output_add_tile output_bonus output_bonus_2
    output_bonus_absolute output_inc_tile output_inc_tile_celebrate output_penalty_tile output_per_tile
    output_tile_punish_pct output_waste output_waste_by_distance output_waste_by_rel_distance output_waste_pct
    per_citizen_unhappy_pct performance pollu_pop_pct pollu_pop_pct_2 pollu_prod_pct pollu_trade_pct popcost_free
    rapture_grow retire_pct reveal_cities reveal_map revolution_unhappiness shield2gold_factor shrink_food size_adj
    size_unlimit slow_down_timeline specialist_output spy_resistant ss_component ss_module ss_structural
    stealings_ignore surplus_waste_pct surplus_waste_pct_by_rel_distance tech_cost_factor tech_parasite
    tech_parasite_pct_max tech_upkeep_free thiefs_share_pm tile_workable trade_revenue_bonus trade_revenue_exponent
    traderoute_pct transform_possible turn_fragments turn_years unhappy_factor unit_bribe_cost_pct
    unit_build_cost_pct unit_buy_cost_pct unit_no_lose_pop unit_reachable unit_recover unit_shield_value_pct
    unit_slots unit_upkeep_free_per_city unit_vision_radius_sq upgrade_price_pct upgrade_unit upkeep_factor
    upkeep_free user_effect_1 user_effect_2 user_effect_3 user_effect_4 veteran_build veteran_combat victory
    visible_walls wonder_visible""")
