"""Compiling a ruleset into the record of tables that kernels read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from freeciv_lite.domain.prerequisites import ships
from freeciv_lite.ruleset import model
from freeciv_lite.ruleset.formats import ALL_MOVES, EFFECT_OF_WORK, FREECIV21, OLD
from freeciv_lite.ruleset.model import NOTHING, ActionEnabler, Extra, Requirement, Ruleset, Terrain, UnitType
from freeciv_lite.ruleset.spaceships import ship_part
from freeciv_lite.sim import flags, state
from freeciv_lite.sim.conditions import Conditions, Span, able_units, suits
from freeciv_lite.sim.geometry import shape_map, southness
from freeciv_lite.sim.setup import Setup
from freeciv_lite.sim.state import ACTIONS, ANY_OUTPUT, FOOD, GOLD, MAX_SIZE, RULES, SHIELD, Effect
from kb.errors import InputError

_HEALING = {"3.1": state.HEALING_OF_3_1, "3.2": state.HEALING_OF_3_1, FREECIV21: state.HEALING_OF_FREECIV21}


class Enabler(NamedTuple):
    """One way in which an action is allowed."""

    variant: int  # a position in ACTIONS
    actor: Span
    target: Span


class Tables:
    """A ruleset compiled for one set-up: `rules` and `around` for kernels, and what only Python asks for."""

    def __init__(self, ruleset: Ruleset, setup: Setup) -> None:
        _check_limits(ruleset)
        self.ruleset, self.setup = ruleset, setup
        self.rules: Any = np.zeros(1, RULES)[0]
        self.around = shape_map(self.rules, setup.xsize, setup.ysize, setup.shape)
        self.latitudes = np.interp(southness(self.rules), (0, 1), (setup.northlatitude, setup.southlatitude))
        self._conditions = Conditions(ruleset, self.rules, setup)
        span = self._conditions.span
        self._parameters()
        self._jobs()
        self._terrains()
        self._units()
        self._buildings()
        self._effects()
        self.effect_spans: list[Span] = self.rules["effect_spans"].tolist()
        for specialist in ruleset.specialists:
            self.rules["specialists"][specialist.id] = span(specialist.reqs)
        self.government_reqs = [span(government.reqs) for government in ruleset.governments]
        self.research_reqs = {tech.id: span(tech.research_reqs) for tech in ruleset.techs if tech.research_reqs}
        self.is_ship = np.isin(np.arange(len(ruleset.units)), [unit.id for unit in ships(ruleset)])
        self.enablers: dict[str, list[Enabler]] = defaultdict(list)
        for each in ruleset.enablers:
            if each.action in flags.ABILITIES.values():
                variant = ACTIONS.index(each.variant if each.variant in ACTIONS else each.action)
                self.enablers[each.action].append(Enabler(variant, span(each.actor_reqs), span(each.target_reqs)))
        self.prerequisites = np.zeros((len(ruleset.techs),) * 2, bool)  # [tech, what it needs]
        for tech in ruleset.techs:
            self.prerequisites[tech.id, list(tech.reqs) if tech.researchable else tech.id] = True
        self.n_units = len(ruleset.units)
        costs = [self.rules[kind]["cost"] for kind in ("unit_types", "buildings")]
        self.item_costs = np.concatenate([costs[0][: self.n_units], costs[1][: len(ruleset.buildings)]])
        self.workable_extras = [e.id for e in ruleset.extras if self.rules["terrains"]["job_time"][:, e.id].any()]
        self.default_specialist = next((each.id for each in ruleset.specialists if not each.reqs), 0)

    def has(self, effect: Effect) -> bool:
        """Tell whether an effect that concerns no output can ever apply."""
        return self.effect_spans[effect * (ANY_OUTPUT + 1) + ANY_OUTPUT][1] > 0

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
            happy_borders=self.setup.happyborders.upper() != "DISABLED",
            space_race="SPACERACE" in self.setup.victories.upper(),
            restrict_infra=self.setup.restrictinfra,
            no_trade_size=min(self.setup.notradesize, self.setup.fulltradesize),
            full_trade_size=max(self.setup.notradesize, self.setup.fulltradesize),
            history_interest=given.history_interest_pml,
            granularity=1 if ruleset.format == FREECIV21 else given.output_granularity,
            healing=_HEALING.get(ruleset.format, state.BUILT_IN_HEALING),
            penalty_spares_celebration=ruleset.format != "3.2",
            upkeep_by_unit_type=ruleset.format == "3.2",
            bonus_sees_centre=ruleset.format == FREECIV21,
            centre_minimum=given.min_city_center,
        )
        listed = given.granary_food_ini
        for size in range(1, MAX_SIZE + 2):
            food = listed[min(size, len(listed)) - 1] + given.granary_food_inc * max(0, size - len(listed))
            self.rules["granary"][size] = max(1, food * self.setup.foodbox // 100)
        for tech in ruleset.techs:
            _mark(self.rules["techs"][tech.id], flags.TECH_FLAGS, tech.flags)

    def _terrains(self) -> None:
        extras = self.ruleset.extras
        for terrain in self.ruleset.terrains:
            row = self.rules["terrains"][terrain.id]
            _fill(
                row,
                move_cost=terrain.movement_cost,
                defense_bonus=terrain.defense_bonus,
                irrigation_food=terrain.irrigation_food_incr,
                mining_shield=terrain.mining_shield_incr,
                cultivated=terrain.cultivate_result,
                ocean=terrain.is_ocean,
                output=terrain.output,
                road_pct=terrain.road_incr_pct,
            )
            _mark(row, flags.TERRAIN_FLAGS, terrain.flags)
            row["job_time"][: len(extras)] = [_build_time(terrain, extra) for extra in extras]
            row["job_time"][self.ruleset.cultivating] = terrain.cultivate_time
            row["keeps"][: len(extras)] = [_suits(terrain, extra) for extra in extras]
            row["keeps"] &= ~self.rules["jobs"]["goes_with_terrain"]

    def _jobs(self) -> None:
        extras, jobs = self.ruleset.extras, self.rules["jobs"]
        for extra in extras:
            row = jobs[extra.id]
            _mark(row, flags.EXTRA_FLAGS, extra.flags)
            _mark(row, flags.CAUSES, extra.causes)
            _fill(row, needs_bridge=bool(extra.bridged_over), peaceful_within=extra.peaceful_within)
            _fill(row, defense_bonus=extra.defense_bonus, reqs=self._conditions.span(extra.reqs))
            row["conflicts"][list(extra.conflicts)] = True
            row["bridged_over"][list(extra.bridged_over)] = True
            row["output"] = extra.resource or 0
            if cause := next((cause for cause in flags.WORK_CAUSES if cause in extra.causes), None):
                row["enabled_by"] = Effect[EFFECT_OF_WORK[f"build {cause}"].upper()]
            if road := extra.road:
                _fill(row, road_constant=road.incr_const, road_increment=road.incr, road_bonus=road.bonus_pct)
                _fill(row, move_cost=road.move_cost, cardinal_only=road.cardinal_only)
        jobs[self.ruleset.cultivating]["enabled_by"] = Effect.IRRIG_TF_POSSIBLE
        self._list_extras("roads", lambda extra: extra.road is not None)
        self._list_extras("native_extras", lambda extra: jobs[extra.id]["opens_tile"])
        self._list_extras("peaceful", lambda extra: extra.peaceful_within >= 0)
        self._list_extras("bases", lambda extra: extra.base)

    def _list_extras(self, field: str, belongs: Callable[[Extra], bool]) -> None:
        ids = [extra.id for extra in self.ruleset.extras if belongs(extra)]
        self.rules[field][: len(ids)], self.rules[f"n_{field}"] = ids, len(ids)

    def _units(self) -> None:
        ruleset = self.ruleset
        for each in ruleset.unit_classes:
            row = self.rules["classes"][each.id]
            _fill(row, min_speed=each.min_speed * self.rules["single_move"], hp_loss_pct=each.hp_loss_pct)
            _mark(row, flags.CLASS_FLAGS, each.flags)
            row["non_native_def_pct"] = each.non_native_def_pct
            row["missile"] &= ruleset.format in OLD  # later, enablers say which attacks are suicidal
            row["shelled_from_afar"] |= ruleset.format in (*OLD, FREECIV21)
            row["terrains"][[terrain.id for terrain in ruleset.terrains if each.id in terrain.native_to]] = True
            row["extras"][[extra.id for extra in ruleset.extras if each.id in extra.native_to]] = True
        for unit in ruleset.units:
            self._unit(unit)
        for field, action in flags.ABILITIES.items():
            self.rules["unit_types"][field][able_units(ruleset, action)] = True
        diggers = self.rules["unit_types"][self.rules["unit_types"]["can_fortify"]]
        self.rules["classes"]["can_fortify"][diggers["unit_class"]] = True
        types = self.rules["unit_types"]
        types["attacks"] = (types["attacks"] | types["bombards"]) & (types["attack"] > 0)
        for strike in ruleset.parameters.attack_blocked_by.intersection(model.NUCLEAR_STRIKES):
            types["attacks"][able_units(ruleset, strike)] = False  # it may do nothing else, and that is not simulated

    def _unit(self, unit: UnitType) -> None:
        row, single = self.rules["unit_types"][unit.id], self.rules["single_move"]
        levels = unit.veteran_levels[: state.MAX_LEVELS]
        _mark(row, flags.UNIT_FLAGS, unit.flags)
        _mark(row, flags.ROLES, unit.roles)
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
            bombard_rate=unit.bombard_rate,
            happy_cost=unit.upkeep.happy,
            reqs=self._conditions.span(unit.reqs),
            obsolete_by=unit.obsolete_by,
            levels=len(levels),
            landing_cost=self._landing_cost(unit),
            military=not row["civilian"],
            ignores_zoc=row["ignores_zoc"] or not self.rules["classes"][unit.unit_class]["zoc"],
            imposes_zoc=not row["has_no_zoc"],
            unbuildable=not unit.buildable,
        )
        row["upkeep"][[FOOD, SHIELD, GOLD]] = unit.upkeep[:3]
        row["cargo"][list(unit.cargo)] = True
        row["power"][: len(levels)] = [level.power_pct for level in levels]
        row["move_bonus"][: len(levels)] = [level.move_bonus for level in levels]
        row["raise_chance"][: len(levels)] = [level.raise_chance for level in levels]

    def _landing_cost(self, unit: UnitType) -> int:
        """Return the move fragments that it takes a type of unit to step ashore from a ship."""
        ruleset, row = self.ruleset, self.rules["unit_types"][unit.id]
        step = int(self.rules["igter_cost" if row["ignores_terrain"] else "single_move"])
        if ruleset.format in OLD:
            return ALL_MOVES if ruleset.parameters.slow_invasions and not row["beach_lander"] else step
        tolls = [
            sum(effect.value for effect in effects if suits(ruleset, unit, effect.reqs))
            for enabler, effects in self._landings
            if suits(ruleset, unit, enabler.actor_reqs)
        ]
        return step + max(0, min(tolls, default=0))

    @cached_property
    def _landings(self) -> list[tuple[ActionEnabler, list[model.Effect]]]:
        """Return each enabler of leaving a ship at sea, with the effects that add to its cost."""
        costs = [effect for effect in self.ruleset.effects if effect.type == "action_success_actor_move_cost"]
        return [
            (enabler, [effect for effect in costs if _asks_for(effect.reqs, enabler.variant)])
            for enabler in self.ruleset.enablers
            if enabler.action == "transport disembark" and not _asks_for(enabler.actor_reqs, "onnativetile")
        ]

    def _buildings(self) -> None:
        for building in self.ruleset.buildings:
            row = self.rules["buildings"][building.id]
            _mark(row, flags.BUILDING_FLAGS, building.flags)
            _fill(
                row,
                cost=max(1, building.build_cost * self.setup.shieldbox // 100),
                upkeep=building.upkeep * ("wonder" not in building.genus),
                great_wonder=building.genus == "greatwonder",
                wonder="wonder" in building.genus,
                special=building.genus == "special" and not row["coinage"],
                ship_part=ship_part(self.ruleset, building),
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
            if (
                kind is Effect.OUTPUT_PENALTY_TILE
            ):  # a tile of no city yet is taken to be of one that does not celebrate
                reqs = [replace(req, range="local") if req.kind == "citystatus" else req for req in reqs]
            value = entry.value
            if entry.multiplier != NOTHING:
                policy = self.ruleset.multipliers[entry.multiplier]
                value = int(value * (policy.default + policy.offset) * policy.factor / 100)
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


def _mark(row: Any, fields: Mapping[str, str], words: frozenset[str]) -> None:
    _fill(row, **{field: word in words for field, word in fields.items()})


def _asks_for(reqs: Iterable[Requirement], name: str) -> bool:
    return any(req.name == name and req.present for req in reqs)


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


def _suits(terrain: Terrain, extra: Extra) -> bool:
    """Tell whether an extra can lie on a terrain, where it is a resource, a mine or irrigation."""
    if extra.resource is not None:
        return extra.id in terrain.resources
    return extra.causes.isdisjoint({"irrigation", "mine"}) or _build_time(terrain, extra) > 0


def _check_limits(ruleset: Ruleset) -> None:
    limits = dict.fromkeys(("techs", "units", "buildings"), state.MAX_TYPES) | {
        "terrains": state.MAX_TERRAINS,
        "extras": state.MAX_EXTRAS - 1,
        "unit_classes": state.MAX_CLASSES,
        "specialists": state.MAX_SPECIALISTS,
    }
    for kind, most in limits.items():
        if len(objects := getattr(ruleset, kind)) > most:
            raise InputError(f"at most {most} {kind.replace('_', ' ')} can be simulated", *objects[most].place)
