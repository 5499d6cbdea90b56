"""The net effect of each term on a top goal, which decides whether more or less of it is wanted.

    net(term) = Σ over what it influences: sign × typical size × net(effect)  +  the best that it makes possible

Only the sign is kept: what a goal is worth in a given position is for `reasoner.goals` to say.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from reasoner.domain import Condition, Domain, Influence, Term
from reasoner.model import Model

HORIZON = 20  # turns for which a rate is taken to act
OPTIMISM = 4.0  # what I choose to have, I choose where it pays, so its losses count this much less than on average
STEP = 0.1  # the share of an event's effect that goes to something without which it cannot happen
RARE = 0.05  # the least share of cases in which a condition is taken to hold
SWEEPS = 4
TIE = 1e-6


class Edge(NamedTuple):
    """What a term does to one other. A `part` adds to it. A `need` only makes it possible, as a tech does a building.

    A `step` makes an event possible, whether that is welcome or not.
    """

    effect: Term
    sizes: tuple[float, float]  # signed: where it does most to raise the effect, and where most to lower it
    role: Literal["part", "need", "step"] = "part"


class Sizes:
    """The sizes of influences, for an average entity of the demonstrations."""

    def __init__(self, domain: Domain, model: Model) -> None:
        self._averages = dict(model.averages)
        self._subjects = {relation.name: relation.subject for relation in domain.relations}
        self._stocks = {each.effect for each in model.influences if each.kind == "direct"}
        self._horizon = HORIZON if model.averages else 1  # rules alone do not say how often things happen
        self._lasting = {*model.standing, *(top.term for top in domain.tops)}

    def average(self, term: Term) -> float:
        return abs(self._averages.get(term, 1.0))

    def __call__(self, influence: Influence) -> float:
        """Return the signed change in an influence's effect, over the horizon, for one more of its cause."""
        size = influence.sign * influence.magnitude
        if influence.proportional:
            size *= self.average(influence.effect)
        if influence.times and influence.typical:
            size *= self.average(influence.times) / abs(influence.typical)
        if self._subjects.get(influence.relation) == influence.cause.entity and influence.kind != "action":
            size *= self.average(Term(influence.cause.entity, influence.relation))  # a government rules every city
        for given in (each for each in influence.conditions if each.passive and not each.negated):
            size *= min(1, max(RARE, sum(self._averages.get(term, 0) for term in given.terms) / max(given.least, 1)))
        gradual = {"depends": self._stocks, "likelihood": self._lasting}.get(influence.kind, ())
        return size * self._horizon if influence.kind in ("direct", "rate") or influence.effect in gradual else size

    def together(self, influences: Sequence[Influence], direction: int) -> float:
        """Return the signed sum of one cause's influences on one effect, where they best serve a direction.

        A power plant that adds nothing beside another plant still counts for what it adds without one.
        """
        sizes = [(self(each), {(c.terms, c.least, c.negated) for c in each.conditions}) for each in influences]
        best = max(direction * sum(size for size, needs in sizes if needs <= given) for _, given in sizes)
        return direction * best if best > 0 else sum(size for size, _ in sizes)


def net_directions(
    seeds: Mapping[Term, int],
    into: Mapping[Term, list[Influence]],
    settled: Container[Term],
    domain: Domain,
    sizes: Sizes,
) -> dict[Term, int]:
    """Return +1 or -1 for each term that leads to a seed, other than through the `settled` ones.

    Influences form loops, and a term is no reason for itself: it gets nothing from what is wanted chiefly for its
    sake. A proposition that something wanted needs is wanted; so is one whose effects cancel, as it may be a step.
    """
    propositions, actions = set(domain.propositions), {kind.term for kind in domain.actions}
    edges = _edges(seeds, into, settled, domain, sizes)
    net: dict[Term, float] = dict(seeds)
    reasons = {seed: frozenset([seed]) for seed in seeds}  # by term: its chief way up to a seed
    uses: dict[Term, tuple[float, Term]] = {}
    for _ in range(SWEEPS):
        for term, leaving in edges.items():
            parts: dict[Term, float] = {}
            best, worst = (0.0, term), (0.0, term)  # of what it makes possible
            for effect, (raising, lowering), role in leaving:
                if effect in net and term not in reasons[effect]:
                    value = net[effect] * (raising if net[effect] > 0 else lowering)
                    if role == "part":
                        parts[effect] = value
                    else:
                        best, worst = max(best, (value, effect)), min(worst, (value * (role == "step"), effect))
            if best[0]:  # the first use that is found stands: later ones would compound around every loop
                best = uses.setdefault(term, best)
            for value, effect in (each for each in (best, worst) if each[0]):
                parts[effect] = parts.get(effect, 0.0) + value
            gains, losses = (sum(max(sign * part, 0.0) for part in parts.values()) for sign in (1, -1))
            provided = any(each.kind == "action" and each.sign > 0 for each in into.get(term, ()))
            if term in actions or (best[0] and (provided or term in propositions)):
                losses *= not gains
            elif provided:
                losses /= OPTIMISM
            if gains or losses:
                tie = TIE * (gains if term in propositions else next(filter(None, parts.values())))
                net[term] = gains - losses if abs(gains - losses) > TIE * gains else tie
                reasons[term] = reasons[max(parts, key=lambda effect: parts[effect] * net[term])] | {term}
    return {term: 1 if value > 0 else -1 for term, value in net.items()}


def _edges(
    seeds: Iterable[Term], into: Mapping[Term, list[Influence]], settled: Container[Term], domain: Domain, sizes: Sizes
) -> dict[Term, list[Edge]]:
    """Return what leaves each term or action that leads to a seed, the nearest first."""
    actions = {kind.term: kind for kind in domain.actions}
    events = set(domain.propositions) - {top.term for top in domain.tops}

    def needs(conditions: Iterable[Condition], effect: Term, size: float) -> Iterator[tuple[Term, Edge]]:
        for condition in (each for each in conditions if not (each.negated or each.passive)):
            for term in condition.terms:
                yield term, Edge(effect, (size / max(1, condition.least, sizes.average(term)),) * 2, "need")

    def entering(effect: Term) -> Iterator[tuple[Term, Edge]]:
        if action := actions.get(effect):
            yield from needs(action.preconditions, effect, 1.0)
            yield from ((stock, Edge(effect, (1 / cost,) * 2, "need")) for stock, cost in action.costs if cost > 0)
            return
        by_cause: dict[tuple[Term, bool], list[Influence]] = {}
        for each in into.get(effect, ()):
            by_cause.setdefault((each.cause, each.kind == "rate"), []).append(each)
            yield from needs(each.conditions, effect, STEP * sizes(each))
        for (cause, is_rate), alike in by_cause.items():
            raising, lowering = (sizes.together(alike, direction) for direction in (1, -1))
            if alike[0].kind == "depends" and effect in events and lowering > 0:
                yield cause, Edge(effect, (STEP * raising, STEP * lowering), "step")
            else:
                yield cause, Edge(effect, (raising, lowering), "need" if is_rate else "part")

    edges: dict[Term, list[Edge]] = {}
    waiting = list(seeds)
    for effect in waiting:
        for cause, edge in entering(effect):
            if cause not in settled and cause != effect:
                if cause not in edges:
                    waiting.append(cause)
                edges.setdefault(cause, []).append(edge)
    return edges
