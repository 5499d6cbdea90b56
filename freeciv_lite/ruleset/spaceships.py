"""Which buildings are parts of a spaceship."""

from freeciv_lite.ruleset.model import NOTHING, Building, Ruleset

PART_EFFECTS = ("ss_structural", "ss_component", "ss_module")


def ship_part(ruleset: Ruleset, building: Building) -> int:
    """Return which kind of spaceship part a building is, as a position in `PART_EFFECTS`; or NOTHING."""
    kinds = (
        PART_EFFECTS.index(effect.type)
        for effect in (ruleset.effects if building.genus == "special" else ())
        if effect.type in PART_EFFECTS and any(r.kind == "building" and r.value == building.id for r in effect.reqs)
    )
    return next(kinds, NOTHING)
