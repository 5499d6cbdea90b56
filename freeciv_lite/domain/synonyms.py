"""Everyday words for a ruleset: a fixed list, the names that players see, and the groups that the rules imply."""

from collections.abc import Iterator
from pathlib import Path

from freeciv_lite.domain.terms import Vocabulary
from reasoner.domain import Synonym
from reasoner.instruction.word_lists import read_synonyms


def synonyms(words: Vocabulary) -> tuple[Synonym, ...]:
    return (*read_synonyms(Path(__file__).with_name("everyday.words")), *_from_rules(words))


def _from_rules(words: Vocabulary) -> Iterator[Synonym]:
    ruleset = words.ruleset
    for thing in (*ruleset.techs, *ruleset.units, *ruleset.buildings, *ruleset.governments, *ruleset.extras):
        if thing.label != thing.name:
            yield Synonym(thing.label, (thing.name,))
    for name in (government.name for government in ruleset.governments):
        for word in ("in", "under"):
            yield Synonym(f"{word} {name.casefold()}", (f"while governed by {name}",))
            yield Synonym(f"are {word} {name.casefold()}", (f"are governed by {name}",))
    units = {words.unit_is[unit.id].argument: unit for unit in ruleset.units if unit.buildable}
    afloat = {kind for terrain in ruleset.terrains if terrain.is_ocean for kind in terrain.native_to}
    ashore = {kind for terrain in ruleset.terrains if not terrain.is_ocean for kind in terrain.native_to}
    groups = {
        "wonders, great wonders": [each.name for each in ruleset.buildings if each.genus == "greatwonder"],
        "buildings, improvements": [each.name for each in ruleset.buildings if each.genus == "improvement"],
        "units": list(units),
        "military units, soldiers, troops, army, armies, military, combat units, forces": [
            name for name, unit in units.items() if "nonmil" not in unit.flags
        ],
        "offensive units, attack units, attackers": [
            name for name, unit in units.items() if unit.attack > unit.defense
        ],
        "ships, boats, navy, naval units": [name for name, unit in units.items() if unit.unit_class in afloat - ashore],
        "terrain improvements, tile improvements": [each.name for each in ruleset.extras],
        "specialists": [each.name for each in ruleset.specialists],
    }
    for sayings, names in groups.items():
        yield from (Synonym(said, tuple(names)) for said in sayings.split(", ") if names)
