"""A ruleset as the reasoner's `Domain` and `Rules`."""

from collections.abc import Container

from freeciv_lite.domain.actions import actions
from freeciv_lite.domain.stated import stated_influences
from freeciv_lite.domain.terms import PLAYER, RELATIONS, Happening, Player, Vocabulary
from freeciv_lite.ruleset.model import Ruleset
from reasoner.domain import Aim, Domain, Rules


def domain_of(ruleset: Ruleset) -> Domain:
    """Return the game's vocabulary, with the influences that the ruleset states."""
    words = Vocabulary(ruleset)
    return Domain(
        me=PLAYER,
        tops=(Aim("maximize", Player.SCORE),),
        quantities=words.quantities,
        actions=tuple(kind for _, kind in actions(words)),
        propositions=words.propositions,
        relations=RELATIONS,
        events=tuple(happening.value for happening in Happening),
        stated=stated_influences(words),
    )


def rules_of(ruleset: Ruleset, simulated: Container[str]) -> Rules:
    """Return what was read, given the effect types that the engine applies."""
    return Rules(
        files=tuple(str(file.resolve()) for file in ruleset.files),
        facts=ruleset.facts,
        counts=ruleset.counts(),
        not_simulated=tuple(sorted({each.type.title() for each in ruleset.effects if each.type not in simulated})),
    )
