"""Everyday words for a VGDL game: a fixed list, and phrases made from its sprites' names and categories."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from reasoner.arcade.vocabulary import TOUCHES, SpriteTypes
from reasoner.domain import Synonym, Term
from reasoner.instruction.words import read_synonyms
from reasoner.search.category import Category

_GROUPS = {
    Category.CHARACTER: ("enemies", "monsters", "creatures", "foes"),
    Category.RESOURCE: ("items", "resources", "collectibles", "pickups"),
}


def synonyms(types: SpriteTypes, propositions: Sequence[Term]) -> tuple[Synonym, ...]:
    return (*read_synonyms(Path(__file__).with_name("everyday.words")), *_from_rules(types, propositions))


def _from_rules(types: SpriteTypes, propositions: Sequence[Term]) -> Iterator[Synonym]:
    categories = types.categories
    for name, category in categories.items():
        if category == Category.FROM_AVATAR:
            yield from (Synonym(f"{verb} {name}", ("press USE",)) for verb in ("use", "swing", "fire", "throw"))
        elif category != Category.AVATAR:
            yield from (Synonym(f"{name} {word}", (f"the {name}",)) for word in ("alive", "standing", "remaining"))
            yield from (Synonym(f"{word} {name}", (f"the {name}",)) for word in ("falling", "moving"))
        if (spaced := re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name)) != name:  # "gate B" for "gateB"
            yield Synonym(spaced.casefold(), (f"the {name}",))
    for category, sayings in _GROUPS.items():
        if members := tuple(name for name in categories if categories[name] == category):
            taken = {spelling for name in categories for spelling in (f"{name}s", f"{name[:-1]}ies")}
            taken |= {f"{term.argument}s" for term in propositions}
            yield from (Synonym(said, members) for said in sayings if said not in taken)
    exits = tuple(name for name in categories if categories[name] == Category.PORTAL)
    yield from (Synonym(said, exits) for said in ("exit", "goal", "door") if len(exits) == 1 and said not in categories)
    for family, kinds in types.families.items():
        yield from (Synonym(f"{kind} {family}", (f"the {kind}",)) for kind in kinds if kind != family)
    for term in propositions:
        if term.predicate == TOUCHES and categories.get(term.entity) == Category.MOVABLE:
            yield from (
                Synonym(f"{term.entity} {word} {term.argument}", (str(term),)) for word in ("into", "onto", "to")
            )
