"""The flags, roles, causes and actions that the simulator acts on.

It learns of them only through these tables, each of which maps a field of the compiled rules to a ruleset's word.
So whatever is not here is not simulated, and `omissions` lists it.
"""

CLASS_FLAGS = {
    "terrain_speed": "terrainspeed",
    "damage_slows": "damageslows",
    "zoc": "zoc",
    "terrain_defense": "terraindefense",
    "kill_citizen": "killcitizen",
    "build_anywhere": "buildanywhere",
    "unreachable": "unreachable",
    "attacks_non_native": "attacknonnative",
    "leaves_tile_free": "doesntoccupytile",
    "shelled_from_afar": "nonnatbombardtgt",
    "missile": "missile",
}
CLASS_LABELS = ("canoccupycity", "hutfrighten")  # Freeciv's own, but they mean only what enablers make of them
UNIT_FLAGS = {
    "worker": "settlers",
    "civilian": "nonmil",
    "field_unit": "fieldunit",
    "ignores_terrain": "igter",
    "ignores_zoc": "igzoc",
    "has_no_zoc": "hasnozoc",
    "fanatic": "fanatic",
    "shield_to_gold": "shield2gold",
    "unique": "unique",
    "homeless": "nohome",
    "never_built": "nobuild",
    "barbarian_only": "barbarianonly",
    "never_promoted": "noveteran",
    "city_buster": "citybuster",
    "bad_city_defender": "badcitydefender",
    "bad_wall_attacker": "badwallattacker",
    "attacks_native_only": "only_native_attack",
    "never_protects": "neverprotects",
    "hugs_coast": "coaststrict",
    "refuels_at_coast": "coast",
    "beach_lander": "beachlander",
}
TERRAIN_FLAGS = {
    "no_cities": "nocities",
    "no_zoc": "nozoc",
    "unsafe_coast": "unsafecoast",
    "no_barbarians": "nobarbs",
    "starter": "starter",
    "has_rivers": "canhaveriver",
    "not_generated": "notgenerated",
    "fresh_water": "freshwater",
}
EXTRA_FLAGS = {
    "no_stack_death": "nostackdeath",
    "refuels": "refuel",
    "on_centre": "autooncitycenter",
    "always_on_centre": "alwaysoncitycenter",
    "opens_tile": "nativetile",
    "river": "river",
    "open_to_enemies": "unrestrictedinfra",
    "goes_with_terrain": "terrchangeremoves",
}
RESTATED_EXTRA_FLAGS = ("noaggressive", "preventsotherroads", "requiresbridge")  # the loader makes keys of these
TECH_FLAGS = {"bridges": "bridge", "brings_another": "bonus_tech"}
BUILDING_FLAGS = {"coinage": "gold", "replaced_when_lost": "savesmallwonder"}

START_ROLES = {  # by a letter of the setting startunits
    "c": "citiesstartunit",
    "w": "workerstartunit",
    "x": "explorerstartunit",
    "k": "kingstartunit",
    "s": "diplomatstartunit",
    "f": "ferrystartunit",
    "d": "defendokstartunit",
    "D": "defendgoodstartunit",
    "a": "attackfaststartunit",
    "A": "attackstrongstartunit",
}
ROLES = {
    "first_build": "firstbuild",
    "mercenary": "hut",
    "later_mercenary": "huttech",
    "barbarian": "barbarian",
    "later_barbarian": "barbariantech",
}
WORK_CAUSES = ("irrigation", "mine", "road", "base")
CAUSES = {"is_hut": "hut", "irrigates": "irrigation"}

ABILITIES = {  # the actions that enablers allow
    "founds": "found city",
    "joins": "join city",
    "trades": "establish trade route",
    "helps_wonder": "help wonder",
    "attacks": "attack",
    "captures": "capture units",
    "bombards": "bombard",
    "enters_huts": "enter hut",
    "frightens_huts": "frighten hut",
    "conquers": "conquer city",
    "can_fortify": "fortify",
    "recycles": "recycle unit",
    "disbands": "disband unit",
    "upgrades": "upgrade unit",
}
