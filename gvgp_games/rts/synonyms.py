"""Everyday words for a strategy game: a fixed list, and the groups that its rules imply."""

from pathlib import Path

from gvgp_games.rts.rules import Ruleset
from reasoner.domain import Synonym
from reasoner.instruction.word_lists import read_synonyms


def synonyms(rules: Ruleset) -> tuple[Synonym, ...]:
    groups = {
        "workers, harvesters": [kind.name for kind in rules.kinds if "harvest" in kind.can],
        "soldiers, troops, army, military, military units, combat units, fighters, forces": [
            kind.name for kind in rules.kinds if kind.soldier
        ],
        "ranged units": [kind.name for kind in rules.kinds if kind.soldier and kind.range > 1],
        "melee units": [kind.name for kind in rules.kinds if kind.soldier and kind.range == 1],
        "units": [kind.name for kind in rules.kinds if kind.mobile],
        "buildings, structures": [kind.name for kind in rules.kinds if kind.category == "building"],
    }
    named = (Synonym(said, tuple(names)) for sayings, names in groups.items() for said in sayings.split(", ") if names)
    return (*read_synonyms(Path(__file__).with_name("everyday.words")), *named)
