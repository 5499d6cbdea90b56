"""Finding the goals that compete (Hinrichs & Forbus, section 3.6)."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from reasoner.domain import IS, Domain, Source, Term
from reasoner.lattice.structure import Lattice, Tradeoff
from reasoner.model import Model

Rivals = Iterator[tuple[Term, Term, Source]]


def infer_tradeoffs(domain: Domain, model: Model, lattice: Lattice) -> tuple[Tradeoff, ...]:
    """Return the tradeoffs of the paper's three patterns, one for each pair of goals.

    A tradeoff is total when both goals are the player's own, so that there is only one instance to affect, and
    abrupt when one of them is a proposition, which cannot be had by degrees.
    """
    patterns: dict[Literal["shares", "build-grow", "inverse"], Rivals] = {
        "shares": _shares(model, lattice),
        "build-grow": _build_grow(domain, lattice),
        "inverse": _inverse(lattice),
    }
    propositions = set(domain.propositions)
    found: dict[frozenset[Term], Tradeoff] = {}
    for pattern, rivals in patterns.items():
        for one, other, source in rivals:
            if one != other and (pair := frozenset((one, other))) not in found:
                total = one.entity == other.entity == domain.me
                abrupt = not pair.isdisjoint(propositions)
                found[pair] = Tradeoff(
                    (one, other),
                    pattern,
                    "total" if total else "partial",
                    "abrupt" if abrupt else "progressive",
                    source,
                )
    return tuple(found.values())


def _shares(model: Model, lattice: Lattice) -> Rivals:
    """Wanted shares of one total, and wanted propositions that exclude each other."""
    for total in model.totals:
        goals = [lattice.by_term[term] for term in total.terms if term in lattice.by_term and term.predicate != IS]
        for one, other in combinations([goal.term for goal in goals if goal.direction > 0], 2):
            yield one, other, total.source


def _build_grow(domain: Domain, lattice: Lattice) -> Rivals:
    """The number of some entities against what each of them adds to a sum."""
    relations = {relation.name: relation for relation in domain.relations if relation.count in lattice.by_term}
    for link in lattice.links:
        for influence in link.evidence if link.kind == "subgoal" else ():
            relation = relations.get(influence.relation)
            summed = influence.kind == "indirect" and influence.sign > 0 and lattice.by_term[link.child].direction > 0
            if relation and relation.count and summed and relation.object == link.child.entity:
                yield relation.count, link.child, influence.source


def _inverse(lattice: Lattice) -> Rivals:
    """A goal that works against another, by an influence or through an action that serves it."""
    for link in lattice.links:
        if link.kind == "conflict":
            yield link.parent, link.child, link.evidence[0].source
    served: dict[Term, list[Term]] = {}
    for goal in lattice.goals:
        for means in goal.means:
            served.setdefault(means.cause, []).append(goal.term)
    for goal in lattice.goals:
        for harm in goal.harms if goal.term.predicate != IS else ():
            yield from ((goal.term, other, harm.source) for other in served.get(harm.cause, ()))
