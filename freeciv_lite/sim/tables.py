"""Compiling a ruleset into the record of tables that kernels read."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from freeciv_lite.ruleset.model import NOTHING, Extra, Requirement, Ruleset, Terrain, UnitType
from freeciv_lite.sim import state
from freeciv_lite.sim.conditions import Conditions, Span, able_units
from freeciv_lite.sim.geometry import shape_map
from freeciv_lite.sim.setup import Setup
from freeciv_lite.sim.state import ANY_OUTPUT, FOOD, GOLD, MAX_SIZE, NOBODY, RULES, SHIELD, Effect
from kb.errors import InputError

_CLASS_FLAGS = {
    "terrain_speed": "terrainspeed",
    "damage_slows": "damageslows",
    "zoc": "zoc",
    "can_fortify": "canfortify",
    "terrain_defense": "terraindefense",
    "kill_citizen": "killcitizen",
    "build_anywhere": "buildanywhere",
    "missile": "missile",
    "unreachable": "unreachable",
    "attacks_non_native": "attacknonnative",
}
_UNIT_FLAGS = {
    "worker": "settlers",
    "field_unit": "fieldunit",
    "ignores_terrain": "igter",
    "fanatic": "fanatic",
    "shield_to_gold": "shield2gold",
    "unique": "unique",
    "homeless": "nohome",
}
_EXTRA_FLAGS = {
    "needs_bridge": "requiresbridge",
    "blocks_roads": "preventsotherroads",
    "no_stack_death": "nostackdeath",
    "refuels": "refuel",
    "on_centre": "autooncitycenter",
    "always_on_centre": "alwaysoncitycenter",
}
_ABILITIES = {
    "founds": "found city",
    "joins": "join city",
    "trades": "establish trade route",
    "helps_wonder": "help wonder",
    "attacks": "attack",
    "conquers": "conquer city",
}


class Tables:
    """A ruleset compiled for one set-up: `rules` and `around` for kernels, and what only Python asks for."""

    def __init__(self, ruleset: Ruleset, setup: Setup) -> None:
        _check_limits(ruleset)
        self.ruleset, self.setup = ruleset, setup
        self.rules: Any = np.zeros(1, RULES)[0]
        topology = frozenset(setup.topology.upper().split("|"))
        self.around = shape_map(self.rules, setup.xsize, setup.ysize, topology)
        self._conditions = Conditions(ruleset, self.rules, topology)
        span = self._conditions.span
        self._parameters()
        self._terrains()
        self._jobs()
        self._units()
        self._buildings()
        self._effects()
        self.effect_spans: list[Span] = self.rules["effect_spans"].tolist()
        for specialist in ruleset.specialists:
            self.rules["specialists"][specialist.id] = span(specialist.reqs)
        self.government_reqs = [span(government.reqs) for government in ruleset.governments]
        self.research_reqs = {tech.id: span(tech.research_reqs) for tech in ruleset.techs if tech.research_reqs}
        self.enablers: dict[str, list[tuple[Span, Span]]] = defaultdict(list)
        for enabler in ruleset.enablers:
            if enabler.action in _ABILITIES.values():
                self.enablers[enabler.action].append((span(enabler.actor_reqs), span(enabler.target_reqs)))
        self.prerequisites = np.zeros((len(ruleset.techs),) * 2, bool)  # [tech, what it needs]
        for tech in ruleset.techs:
            self.prerequisites[tech.id, list(tech.reqs) if tech.researchable else tech.id] = True
        self.n_units = len(ruleset.units)
        costs = [self.rules[kind]["cost"] for kind in ("unit_types", "buildings")]
        self.item_costs = np.concatenate([costs[0][: self.n_units], costs[1][: len(ruleset.buildings)]])
        self.workable_extras = [e.id for e in ruleset.extras if self.rules["terrains"]["job_time"][:, e.id].any()]
        self.default_specialist = next((each.id for each in ruleset.specialists if not each.reqs), 0)

    def _parameters(self) -> None:
        ruleset, given = self.ruleset, self.ruleset.parameters
        _fill(
            self.rules,
            n_techs=len(ruleset.techs),
            n_unit_types=len(ruleset.units),
            n_buildings=len(ruleset.buildings),
            n_extras=len(ruleset.extras),
            n_specialists=len(ruleset.specialists),
            single_move=max(1, given.move_fragments),
            igter_cost=given.igter_cost,
            happy_cost=given.happy_cost,
            food_cost=given.food_cost,
            celebrate_size=given.celebrate_size_limit,
            anarchy=given.government_during_revolution,
            city_radius_sq=given.init_city_radius_sq,
            border_radius_sq=given.border_radius_sq,
            border_size_effect=given.border_size_effect,
            border_permanent_sq=given.border_radius_sq_permanent,
            borders=self.setup.borders.upper() != "DISABLED",
            angry_citizens=given.angry_citizens,
            city_pays_units=given.gold_upkeep_style == "city",
            slow_invasions=given.slow_invasions,
            centre_minimum=given.min_city_center,
        )
        listed = given.granary_food_ini
        for size in range(1, MAX_SIZE + 2):
            food = listed[min(size, len(listed)) - 1] + given.granary_food_inc * max(0, size - len(listed))
            self.rules["granary"][size] = max(1, food * self.setup.foodbox // 100)
        self.rules["bridge_techs"][[tech.id for tech in ruleset.techs if "bridge" in tech.flags]] = True

    def _terrains(self) -> None:
        for terrain in self.ruleset.terrains:
            row = self.rules["terrains"][terrain.id]
            _fill(
                row,
                move_cost=terrain.movement_cost,
                defense_bonus=terrain.defense_bonus,
                irrigation_food=terrain.irrigation_food_incr * (terrain.irrigation_result == terrain.id),
                mining_shield=terrain.mining_shield_incr * (terrain.mining_result == terrain.id),
                ocean=terrain.is_ocean,
                no_cities="nocities" in terrain.flags,
                no_zoc="nozoc" in terrain.flags,
                output=terrain.output,
                road_pct=terrain.road_incr_pct,
            )
            row["job_time"][: len(self.ruleset.extras)] = [_build_time(terrain, extra) for extra in self.ruleset.extras]

    def _jobs(self) -> None:
        extras, jobs = self.ruleset.extras, self.rules["jobs"]
        jobs["enabled_by"] = NOBODY
        for extra in extras:
            row = jobs[extra.id]
            _fill(row, **{field: flag in _all_flags(extra) for field, flag in _EXTRA_FLAGS.items()})
            _fill(row, defense_bonus=extra.defense_bonus, reqs=self._conditions.span(extra.reqs))
            row["conflicts"][list(extra.conflicts)] = True
            row["output"] = extra.resource or 0
            if extra.causes & {"irrigation", "mine"}:
                row["enabled_by"] = Effect.IRRIG_POSSIBLE if "irrigation" in extra.causes else Effect.MINING_POSSIBLE
            if road := extra.road:
                _fill(row, road_constant=road.incr_const, road_increment=road.incr, road_bonus=road.bonus_pct)
                _fill(row, move_cost=road.move_cost, cardinal_only=road.move_mode != "fastalways")
        self._list_extras("roads", lambda extra: extra.road is not None)
        self._list_extras("native_extras", lambda extra: "nativetile" in extra.flags)
        self._list_extras("peaceful", lambda extra: "noaggressive" in _all_flags(extra))

    def _list_extras(self, field: str, belongs: Callable[[Extra], bool]) -> None:
        ids = [extra.id for extra in self.ruleset.extras if belongs(extra)]
        self.rules[field][: len(ids)], self.rules[f"n_{field}"] = ids, len(ids)

    def _units(self) -> None:
        ruleset = self.ruleset
        for each in ruleset.unit_classes:
            row = self.rules["classes"][each.id]
            _fill(row, min_speed=each.min_speed * self.rules["single_move"], hp_loss_pct=each.hp_loss_pct)
            _fill(row, **{field: flag in each.flags for field, flag in _CLASS_FLAGS.items()})
            row["terrains"][[terrain.id for terrain in ruleset.terrains if each.id in terrain.native_to]] = True
            row["extras"][[extra.id for extra in ruleset.extras if each.id in extra.native_to]] = True
        for unit in ruleset.units:
            self._unit(unit)
        for field, action in _ABILITIES.items():
            self.rules["unit_types"][field][able_units(ruleset, action)] = True
        self.rules["unit_types"]["attacks"] &= self.rules["unit_types"]["attack"] > 0

    def _unit(self, unit: UnitType) -> None:
        row, single = self.rules["unit_types"][unit.id], self.rules["single_move"]
        class_flags, levels = self.ruleset.unit_classes[unit.unit_class].flags, unit.veteran_levels[: state.MAX_LEVELS]
        _fill(row, **{field: flag in unit.flags for field, flag in _UNIT_FLAGS.items()})
        _fill(
            row,
            unit_class=unit.unit_class,
            cost=max(1, unit.build_cost * self.setup.shieldbox // 100),
            pop_cost=unit.pop_cost,
            attack=unit.attack,
            defense=unit.defense,
            hp=max(1, unit.hitpoints),
            firepower=max(1, unit.firepower),
            move_rate=unit.move_rate * single,
            vision_sq=unit.vision_radius_sq,
            capacity=unit.transport_cap,
            fuel=unit.fuel,
            happy_cost=unit.upkeep.happy,
            reqs=self._conditions.span(unit.reqs),
            obsolete_by=unit.obsolete_by,
            levels=len(levels),
            military="nonmil" not in unit.flags,
            ignores_zoc="igzoc" in unit.flags or "zoc" not in class_flags,
            imposes_zoc="hasnozoc" not in unit.flags,
            unbuildable=not unit.buildable,
            can_fortify="canfortify" in class_flags and "cant_fortify" not in unit.flags,
        )
        row["upkeep"][[FOOD, SHIELD, GOLD]] = unit.upkeep[:3]
        row["cargo"][list(unit.cargo)] = True
        row["power"][: len(levels)] = [level.power_pct for level in levels]
        row["move_bonus"][: len(levels)] = [level.move_bonus for level in levels]
        row["raise_chance"][: len(levels)] = [level.raise_chance for level in levels]

    def _buildings(self) -> None:
        for building in self.ruleset.buildings:
            _fill(
                self.rules["buildings"][building.id],
                cost=max(1, building.build_cost * self.setup.shieldbox // 100),
                upkeep=building.upkeep,
                great_wonder=building.genus == "greatwonder",
                wonder="wonder" in building.genus,
                coinage="gold" in building.flags,
                special=building.genus == "special" and "gold" not in building.flags,  # spaceship parts
                reqs=self._conditions.span(building.reqs),
                obsolete_by=self._conditions.span(building.obsolete_by),
            )

    def _effects(self) -> None:
        """File each effect under its type and the outputs that it can apply to, so that kernels never ask which."""
        filed: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for entry in self.ruleset.effects:
            kind = Effect.__members__.get(entry.type.upper())
            reqs = [req for req in entry.reqs if req.kind != "outputtype"]
            if kind is None or any(map(self._conditions.never_met, reqs)):
                continue
            value = entry.value
            if entry.multiplier != NOTHING:
                policy = self.ruleset.multipliers[entry.multiplier]
                value = value * (policy.default + policy.offset) * policy.factor // 100
            for output in _outputs_meeting(entry.reqs):
                filed[kind * (ANY_OUTPUT + 1) + output].append((value, *self._conditions.span(tuple(reqs))))
        stop = 0
        for key, entries in filed.items():
            start, stop = stop, stop + len(entries)
            if stop > state.MAX_EFFECTS:
                raise InputError("the ruleset has more effects than can be simulated", self.ruleset.folder)
            self.rules["effects"][start:stop] = entries
            self.rules["effect_spans"][key] = start, stop


def _fill(row: Any, **values: Any) -> None:
    for field, value in values.items():
        row[field] = value


def _outputs_meeting(reqs: Iterable[Requirement]) -> list[int]:
    asked = [req for req in reqs if req.kind == "outputtype"]
    return [output for output in range(ANY_OUTPUT + 1) if all((req.value == output) == req.present for req in asked)]


def _all_flags(extra: Extra) -> frozenset[str]:
    return extra.flags.union(*(part.flags for part in (extra.road, extra.base) if part))


def _build_time(terrain: Terrain, extra: Extra) -> int:
    """Return the turns that an extra takes on a terrain; 0 if it cannot be built there."""
    times = {
        "irrigation": terrain.irrigation_time * (terrain.irrigation_result == terrain.id),
        "mine": terrain.mining_time * (terrain.mining_result == terrain.id),
        "road": terrain.road_time,
        "base": terrain.base_time,
    }
    time = max((times.get(cause, 0) for cause in extra.causes), default=0)
    return (extra.build_time or time * extra.build_time_factor) if time and extra.buildable else 0


def _check_limits(ruleset: Ruleset) -> None:
    limits = dict.fromkeys(("techs", "units", "buildings"), state.MAX_TYPES) | {
        "terrains": state.MAX_TERRAINS,
        "extras": state.MAX_EXTRAS,
        "unit_classes": state.MAX_CLASSES,
        "specialists": state.MAX_SPECIALISTS,
    }
    for kind, most in limits.items():
        if len(objects := getattr(ruleset, kind)) > most:
            raise InputError(f"at most {most} {kind.replace('_', ' ')} can be simulated", *objects[most].place)
