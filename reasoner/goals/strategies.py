"""General strategies, and their fitting to a lattice's tradeoffs (Hinrichs & Forbus, sections 3.6 and 4.3)."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

from msgspec.structs import replace

from reasoner.domain import Condition, Source, Term
from reasoner.lattice.structure import Goal, Lattice, Tradeoff
from reasoner.model import Model, Policy

STRENGTH = 3.0
POWERS = (1, 0.5, 2)  # once all have been tried at that strength, they are tried weaker, then stronger
TURNING_POINT = 0.6  # the share of the game after which a strategy of two phases is in its second


def strategies(model: Model, lattice: Lattice, use: Mapping[str, int], turns: int) -> list[Policy]:
    """Return policies to try: each kind and pattern of tradeoff in turn, first for the goals in most `use`."""

    def in_play(tradeoff: Tradeoff) -> int:
        counts = [use.get(lattice.by_term[goal].name, 0) for goal in tradeoff.goals]
        return max(counts) + 4 * min(counts)

    kinds: dict[tuple[bool, str, str], list[Policy]] = {(True, "partial", ""): list(_footings(model, lattice))}
    for tradeoff in sorted(lattice.tradeoffs, key=lambda each: -in_play(each)):
        wanted = all(goal in lattice.chains and _is_wanted(lattice.by_term[goal]) for goal in tradeoff.goals)
        if wanted and in_play(tradeoff) and (tradeoff.extent, tradeoff.pace) != ("partial", "abrupt"):
            kind = tradeoff.pace == "abrupt", tradeoff.extent, tradeoff.pattern
            kinds.setdefault(kind, []).extend(_fit(tradeoff, turns))
    by_kind = [kinds[kind] for kind in sorted(kinds)]
    policies = [policy for round in zip_longest(*by_kind) for policy in round if policy]
    return [replace(policy, strength=policy.strength**power) for power in POWERS for policy in policies]


def _is_wanted(goal: Goal) -> bool:
    """Tell whether a goal is for more of something, or for a state that can be chosen."""
    chosen = any(means.cause.argument == goal.term.argument for means in goal.means)
    return goal.direction > 0 and (chosen or not goal.term.argument)


def _fit(tradeoff: Tradeoff, turns: int) -> Iterator[Policy]:
    """Yield the ways through one tradeoff."""
    first, second = tradeoff.goals
    turning = round(TURNING_POINT * turns)
    if tradeoff.pattern == "build-grow":
        yield Policy(first, second, _idea("expand first"), STRENGTH, until=turning, pace="progressive")
        yield Policy(second, first, _idea("grow last"), STRENGTH**0.5, since=turning)
        return
    for prefer, over in (first, second), (second, first):
        if (tradeoff.extent, tradeoff.pace) == ("partial", "progressive"):
            yield Policy(prefer, over, _idea("lean one way"), STRENGTH**0.5)
        elif tradeoff.pace == "progressive":
            yield Policy(prefer, over, _idea("shift the balance"), STRENGTH, until=turns, pace="progressive")
        else:
            yield Policy(prefer, over, _idea("commit to one"), STRENGTH)


def _footings(model: Model, lattice: Lattice) -> Iterator[Policy]:
    """Yield policies that put what protects an entity before its growth, only where it is in danger."""
    chances = [each for each in model.influences if each.kind == "likelihood" and each.effect in model.standing]
    grown = [tradeoff.goals[1] for tradeoff in lattice.tradeoffs if tradeoff.pattern == "build-grow"]
    for hazard in (each for each in chances if each.sign < 0):
        guards = [each.cause for each in chances if each.sign > 0 and each.effect == hazard.effect]
        over: Term | None = next((term for term in grown if term.entity == hazard.cause.entity), None)
        for guard in guards if over else ():
            if over and guard in lattice.chains:
                yield Policy(guard, over, _idea("guard the threatened"), STRENGTH**2, where=Condition((hazard.cause,)))


def _idea(name: str) -> Source:
    return Source("experiment", name)
