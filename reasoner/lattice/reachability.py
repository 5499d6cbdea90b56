"""What can never come to hold, and why: relaxed reachability over the actions and their preconditions.

Only what is certain is reported. A quantity, or a proposition with no known cause, is taken to be within reach.
"""

from collections.abc import Collection, Iterable

from reasoner.domain import Condition, Domain, Influence, Source, Term, by_effect
from reasoner.model import Model


def unreachable(domain: Domain, model: Model, told: Iterable[Influence] = ()) -> dict[Term, Source]:
    """Return the propositions that never hold and the actions that are never legal.

    Each comes with a source whose text is the chain of needs, and whose file and line are where that chain ends.
    """
    seen = {term for term, _ in model.averages}
    barred = {
        term: rule.source or Source("implicit") for rule in domain.never for term in rule.terms if term not in seen
    }
    ways = by_effect(
        each for each in (*model.influences, *told) if each.sign > 0 and each.kind not in ("rate", "enables")
    )
    needs = {kind.term: kind.preconditions for kind in domain.actions}
    # With no demonstration, nothing is known of the start, so anything that the rules do not bar may hold there.
    made = (term for term in domain.propositions if term in ways and term not in seen) if seen else ()
    out = {*barred, *made, *needs}

    def is_open(term: Term) -> bool:
        if term in needs:
            return _unmet(needs[term], out) is None
        return any(each.cause not in out and _unmet(each.conditions, out) is None for each in ways[term])

    while reached := {term for term in out - barred.keys() if is_open(term)}:
        out -= reached

    def why(term: Term, passed: tuple[Term, ...]) -> Source:
        if term in barred:
            return Source(
                barred[term].kind, f"{term} is impossible ({barred[term].text})", barred[term].file, barred[term].line
            )
        way = None if term in needs else ways[term][0]
        need = _unmet(way.conditions if way else needs[term], out)
        lacking, line = (need.terms[0], need.source) if need else (ways[term][0].cause, ways[term][0].source)
        line = line or Source("implicit")
        rest = (
            Source(line.kind, "it goes in a circle", line.file, line.line)
            if lacking in passed
            else why(lacking, (*passed, term))
        )
        return Source(rest.kind, f"{term} needs {lacking}; {rest.text}", rest.file, rest.line)

    return {term: why(term, (term,)) for term in (*domain.propositions, *needs) if term in out}


def is_dead(influence: Influence, out: Collection[Term]) -> bool:
    """Tell whether an influence can never act, given what is out of reach."""
    return influence.cause in out or _unmet(influence.conditions, out) is not None


def _unmet(conditions: Iterable[Condition], out: Collection[Term]) -> Condition | None:
    return next((c for c in conditions if c.terms and not c.negated and all(term in out for term in c.terms)), None)
