"""What the edited lattice asks of the player: the influences to act on, the goals' weights, and what is forbidden."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reasoner.arcade.vocabulary import LOST, SCORE, TOUCHES, WON
from reasoner.domain import Influence, Term
from reasoner.lattice.structure import Lattice


@dataclass(frozen=True)
class Charter:
    """The default is that of a player whose lattice is switched off."""

    influences: Sequence[Influence] = ()
    directions: dict[Term, int] = field(default_factory=lambda: {WON: 1, LOST: -1, SCORE: 1})  # by active goal
    tops: Sequence[Term] = (WON, LOST, SCORE)
    weights: dict[Term, float] = field(default_factory=dict)
    forbidden: Sequence[Term] = ()

    def weight(self, term: Term) -> float:
        """Return the factor on a goal's worth: 0 for a top goal that is not active."""
        return 0.0 if term in (WON, LOST, SCORE) and term not in self.directions else self.weights.get(term, 1.0)


def charter_of(lattice: Lattice, turn: int, induced: Sequence[Influence], recalls: bool) -> Charter:
    """Read the active part of a lattice, with the influences that were induced, or revised, since it was stored.

    A player that `recalls` nothing takes only the user's word from the stored influences.
    """
    active = lattice.chains
    linked = [link.evidence for link in lattice.links if link.parent in active and link.child in active]
    acted = [goal.means + goal.harms for goal in lattice.goals if goal.term in active]
    inactive = lattice.by_term.keys() - active.keys()
    fresh = [influence for influence in induced if inactive.isdisjoint((influence.cause, influence.effect))]
    revised = {(influence.cause, influence.effect) for influence in fresh if influence.conditions}
    kept = [way for group in linked + acted for way in group if (way.cause, way.effect) not in revised]
    influences = dict.fromkeys([way for way in kept if recalls or way.source.kind == "instruction"] + fresh)
    directions = {term: lattice.by_term[term].direction for term in active}
    forbidden = (*lattice.forbidden, *_given_up(lattice), *_told_to_prevent(lattice))
    tops = [top for top in lattice.tops if top in active]
    return Charter(tuple(influences), directions, tops, lattice.weights(turn), forbidden)


def _given_up(lattice: Lattice) -> list[Term]:
    """Return the contacts that are disabled, or that directly serve a disabled goal other than a top goal."""
    disabled = [goal.term for goal in lattice.goals if not goal.enabled and goal.term not in lattice.tops]
    serving = [link.child for term in disabled if term.predicate != TOUCHES for link in lattice.below[term]]
    return [term for term in disabled + serving if term.predicate == TOUCHES and lattice.by_term[term].direction > 0]


def _told_to_prevent(lattice: Lattice) -> list[Term]:
    told = [link.child for link in lattice.links if link.evidence[0].source.kind == "instruction"]
    contacts = [term for term in (*told, *lattice.tops) if term.predicate == TOUCHES and term in lattice.chains]
    return [term for term in contacts if lattice.by_term[term].direction < 0]
