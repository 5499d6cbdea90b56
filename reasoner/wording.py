"""Influences as sentences. A lattice's goals tell which terms are amounts and which are states, true or false."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from reasoner.domain import Condition, Influence, Term
from reasoner.lattice.structure import Lattice
from reasoner.lattice.wish import listed

_OF_AMOUNTS = ("maximize", "minimize", "balance")
_OF_STATES = ("achieve", "maintain", "prevent")
_BY_DEGREES = ("direct", "indirect", "limit", "depends")  # the kinds whose own verbs, such as "raises", suit no state


def cited(influence: Influence, lattice: Lattice) -> str:
    """Return an influence with its conditions and its source."""
    return f"{in_words(influence, lattice)} [{influence.source}]"


def in_words(influence: Influence, lattice: Lattice) -> str:
    """Return an influence with its conditions."""
    cause, effect, conditions = influence.cause, influence.effect, influence.conditions
    if influence.kind == "enables" and influence.sign > 0:
        wanted = f'for "{effect.phrase}"'
        if effect in lattice.by_term:  # it is a condition of something that changes a goal's term
            wanted = f'for "{effect}"' if _is(effect, _OF_STATES, lattice) else f"to change {effect}"
        return f"{_named(cause, lattice)} is needed {wanted}{_where(conditions, lattice)}"
    if influence.kind == "enables" or not _is(effect, _OF_STATES, lattice):
        named = replace(influence, cause=Term("", _named(cause, lattice)))
        return f"{named}{_where(conditions, lattice)}"
    if influence.kind == "limit" and any(cause in condition.terms for condition in conditions):
        verb = "holds while" if _is(effect, ("maintain",), lattice) else "becomes true when"
        return f'"{effect}" {verb} ' + " and ".join(_holding(each, lattice) for each in conditions)
    if influence.kind in _BY_DEGREES:
        words = f'{_named(cause, lattice)} {"works against" if influence.sign < 0 else "helps bring about"} "{effect}"'
    else:
        words = str(replace(influence, effect=Term("", f'"{effect}"')))
    return words + _where(conditions, lattice)


def _is(term: Term, kinds: tuple[str, ...], lattice: Lattice) -> bool:
    return term in lattice.by_term and lattice.by_term[term].kind in kinds


def _named(term: Term, lattice: Lattice) -> str:
    return f'"{term}"' if _is(term, _OF_STATES, lattice) else str(term)


def _is_of_amounts(condition: Condition, lattice: Lattice) -> bool:
    return condition.least != 1 or all(_is(term, _OF_AMOUNTS, lattice) for term in condition.terms)


def _where(conditions: tuple[Condition, ...], lattice: Lattice) -> str:
    exceptions = [each for each in conditions if each.negated and not _is_of_amounts(each, lattice)]
    where = " and ".join(_holding(each, lattice) for each in conditions if each not in exceptions)
    unless = listed([term for each in exceptions for term in each.terms])
    return (f" where {where}" if where else "") + (f", unless {unless}" if unless else "")


def _holding(condition: Condition, lattice: Lattice) -> str:
    if not _is_of_amounts(condition, lattice):
        return (
            " and ".join(f'"{term}" is false' for term in condition.terms)
            if condition.negated
            else listed(condition.terms)
        )
    if not condition.negated:
        return " or ".join(map(str, condition.terms)) + f" is at least {condition.least:g}"
    bound = "0" if condition.least == 1 else f"under {condition.least:g}"
    return " and ".join(f"{term} is {bound}" for term in condition.terms)


def for_change(change: float, name: str) -> str:
    """Return the part of a trace's sentence that gives an action's change to a quantity.

    >>> for_change(2.04, "food"), for_change(-2314, "enemy hit points")
    ('for +2 food', 'for 2300 less enemy hit points')
    """
    size = float(f"{abs(change):.2g}")
    return f"for +{size:g} {name}" if change > 0 else f"for {size:g} less {name}"


def some_of(names: Sequence[str], shown: int = 3) -> str:
    """Return the first few names, and how many more there are.

    >>> some_of(["a"]), some_of(["a", "b", "c"]), some_of(["a", "b", "c", "d", "e"])
    ('a', 'a, b and c', 'a, b, c and 2 more')
    """
    *first, last = [*names[:shown], f"{len(names) - shown} more"] if len(names) > shown + 1 else names
    return f"{', '.join(first)} and {last}" if first else last


def ongoing(verb: str) -> str:
    """Return the form of a verb that follows "is".

    >>> [ongoing(verb) for verb in ("build", "make", "get", "study", "set up")]
    ['building', 'making', 'getting', 'studying', 'setting up']
    """
    head, space, rest = verb.partition(" ")
    stem = re.sub(r"(?<=[^e])e$", "", re.sub(r"^([^aeiou]*[aeiou])([^aeiouwxy])$", r"\1\2\2", head))
    return f"{stem}ing{space}{rest}"
