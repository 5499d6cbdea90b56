"""What the scripted players think of a ruleset's governments, buildings and techs, judged by their effects."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.ruleset.model import Requirement, Ruleset

_GOVERNMENT_TASTES = {  # for each point of an effect
    "output_penalty_tile": -1.0,
    "output_inc_tile": 4.0,
    "output_inc_tile_celebrate": 0.3,
    "output_bonus": 0.03,
    "output_waste": -0.03,
    "revolution_unhappiness": -1.0,
    "unhappy_factor": -0.3,
    "max_rates": 0.02,
}


def _names(reqs: tuple[Requirement, ...], kind: str) -> list[int]:
    return [req.value for req in reqs if req.kind == kind and req.present and req.value >= 0]


def government_merits(ruleset: Ruleset) -> NDArray[np.float64]:
    """Return how good each government is for a peaceful economy."""
    merits = np.zeros(len(ruleset.governments))
    for effect in ruleset.effects:
        if not any(req.present and req.kind in ("tech", "building", "ai", "nationgroup") for req in effect.reqs):
            merits[_names(effect.reqs, "gov")] += effect.value * _GOVERNMENT_TASTES.get(effect.type, 0)
    return merits


def building_uses(ruleset: Ruleset) -> list[set[str]]:
    """Return the effect types that each building brings; for a bonus, the output."""
    uses: list[set[str]] = [set() for _ in ruleset.buildings]
    for effect in ruleset.effects:
        outputs = [req.name.lower() for req in effect.reqs if req.kind == "outputtype" and req.present]
        for building in _names(effect.reqs, "building") if effect.value > 0 else ():
            uses[building].update(outputs if effect.type.startswith("output_bonus") else [effect.type])
    return uses


def tech_merits(ruleset: Ruleset, unit_merits: Mapping[int, float]) -> NDArray[np.float64]:
    """Return how much each tech opens up, given what some unit types are worth."""
    merits, governments = np.ones(len(ruleset.techs)), government_merits(ruleset)
    for building in ruleset.buildings:
        merits[_names(building.reqs, "tech")] += 0.5 if "wonder" in building.genus else 1
    for unit, merit in unit_merits.items():
        merits[_names(ruleset.units[unit].reqs, "tech")] += merit
    for government in ruleset.governments:
        gain = governments[government.id] - governments[ruleset.parameters.default_government]
        merits[_names(government.reqs, "tech")] += 5 * max(0, gain)
    return merits
