"""Finding the terms that a phrase means. The words come from the knowledge base."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from kb.errors import InputError, did_you_mean
from reasoner.domain import Term
from reasoner.lattice.edits import Basis
from reasoner.lattice.structure import Lattice, plain

_MEANINGLESS = (
    "a an the my our your its each every all any some of in at on by for that is are be being was get getting"
)
_VAGUE = "production output yield amount number level supply total quantity count more"  # may be left over
_IRREGULAR = {"has": "have", "had": "have", "won": "win", "winning": "win", "lost": "lose", "built": "build"}
_ENDING = re.compile(r"(?<=..)(?:ies?|iness|ys?)$|(?<=...)(?:ions?|ings?|ness|ed|es|e|(?<!s)s)$")
_CANDIDATES_SHOWN = 6


class Fit(IntEnum):
    """How much of a term a phrase gives, the best first."""

    EXACT = 0
    PHRASE = 1  # all but perhaps the entity
    ARGUMENT = 2  # the name from the rules
    ENTITY = 3
    PART = 4


class Spelling(NamedTuple):
    """A term's words, as stems."""

    entity: frozenset[str]
    predicate: frozenset[str]
    argument: frozenset[str]


@lru_cache(maxsize=2**16)
def stems(text: str) -> frozenset[str]:
    """Return the words of a text that carry meaning, without their endings.

    >>> stems("loading the ships") == stems("ship loads")
    True
    """
    words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", text.casefold()))
    meant = (word for word in words if word not in _MEANINGLESS.split())
    return frozenset(_ENDING.sub("", _IRREGULAR.get(word) or re.sub("men$", "man", word)) for word in meant)


class Nouns:
    """A game's terms, and the names of the goals of its lattice."""

    def __init__(self, basis: Basis, lattice: Lattice) -> None:
        domain = basis.domain
        self.lattice, self._me = lattice, domain.me
        self.quantities, self.propositions = domain.quantities, domain.propositions
        self.states = domain.quantities + domain.propositions
        self.actions = tuple(action.term for action in domain.actions)
        self.influences = basis.model.influences + lattice.told
        self._mentions = Counter(term for one in self.influences for term in (one.cause, one.effect))

    def meanings(self, phrase: str, among: Sequence[Term], worst: Fit = Fit.PART) -> list[Term]:
        """Return the terms that fit a phrase equally well, the likeliest first; none if none fits well enough."""
        phrase = phrase.strip("\"'“”")
        if named := [goal.term for goal in self.lattice.goals if plain(goal.name) == plain(phrase)]:
            return [term for term in named if term in among or term not in self.states]
        typed = stems(phrase)
        for words in dict.fromkeys((typed, typed - stems(_VAGUE))):
            fits = {term: fit for term in among if (fit := _fit(phrase, words, term)) is not None and fit <= worst}
            best = min(fits.values(), default=None)
            found = sorted((term for term in fits if fits[term] == best), key=lambda term: self._doubt(phrase, term))
            if best == Fit.PART and len(found) > 1:
                raise InputError(f'"{phrase}" could be {_choices(found)}')
            if found:
                return found
        return []

    def known(self, phrase: str, among: Sequence[Term], what: str) -> list[Term]:
        """Return the meanings of a phrase, or refuse it with the nearest names. `what` says what was looked for."""
        if found := self.meanings(phrase, among):
            return found
        raise InputError(f'the game has no {what} called "{phrase}"{_nearest(phrase, among)}')

    def _doubt(self, phrase: str, term: Term) -> tuple[bool, bool, bool, float, int]:
        """Order terms: the name as written, my own, the wanted, the nearest to the top, and the most talked of."""
        chain = self.lattice.chains.get(term)
        return (
            not (term.argument and plain(phrase).endswith(plain(term.argument))),
            term.entity != self._me,
            term not in self.lattice.by_term,
            len(chain) if chain else float("inf"),
            -self._mentions[term],
        )


def _fit(phrase: str, typed: frozenset[str], term: Term) -> Fit | None:
    entity, predicate, argument = Spelling(*map(stems, term))
    if phrase == str(term):
        return Fit.EXACT
    if not typed or not typed <= entity | predicate | argument:
        return None
    if predicate | argument and predicate | argument <= typed:
        return Fit.PHRASE
    if argument and argument <= typed:
        return Fit.ARGUMENT
    return Fit.ENTITY if typed == entity and not argument and predicate <= stems(_VAGUE) else Fit.PART


def _choices(terms: Sequence[Term]) -> str:
    more = len(terms) - _CANDIDATES_SHOWN
    return " or ".join(f'"{term}"' for term in terms[:_CANDIDATES_SHOWN]) + (f" or {more} more" if more > 0 else "")


def _nearest(phrase: str, terms: Iterable[Term]) -> str:
    """Return a clause with the names nearest to a phrase or, failing that, to one of its words."""
    names = list(dict.fromkeys(name for term in terms for name in (term.phrase, term.argument) if name))
    tries = (phrase, *sorted(phrase.split(), key=len, reverse=True)[:3])
    return next(filter(None, (did_you_mean(text, names) for text in tries if len(text) > 2)), "")
