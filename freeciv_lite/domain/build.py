"""A ruleset as the reasoner's `Domain`."""

from freeciv_lite.domain.actions import actions
from freeciv_lite.domain.prerequisites import never
from freeciv_lite.domain.stated import stated_influences
from freeciv_lite.domain.synonyms import synonyms
from freeciv_lite.domain.terms import PLAYER, RELATIONS, Flag, Happening, Vocabulary
from freeciv_lite.ruleset.model import Ruleset
from reasoner.domain import Aim, Domain


def domain_of(ruleset: Ruleset) -> Domain:
    """Return the game's vocabulary, with the influences that the ruleset states."""
    words = Vocabulary(ruleset)
    kinds = tuple(kind for _, kind in actions(words))
    stated = stated_influences(words, kinds)
    named = {*words.quantities, *words.propositions, *(kind.term for kind in kinds)}
    effect_sums = dict.fromkeys(each.effect for each in stated if each.effect not in named)
    return Domain(
        me=PLAYER,
        tops=(Aim("achieve", Flag.WINS),),
        quantities=(*words.quantities, *effect_sums),
        actions=kinds,
        propositions=words.propositions,
        relations=RELATIONS,
        synonyms=synonyms(words),
        events=tuple(happening.value for happening in Happening),
        stated=stated,
        never=tuple(never(words)),
    )
