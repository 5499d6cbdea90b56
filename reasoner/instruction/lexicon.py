"""Finding the terms that a phrase means. The words come from the game's terms, its synonyms and the goals' names."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import product
from typing import NamedTuple

from reasoner.domain import IS, GoalKind, Influence, Term
from reasoner.instruction.tagging import GameWords, bare, wordings
from reasoner.instruction.word_lists import HARMING, english
from reasoner.instruction.words import GLUE, Misreading, Phrase, Stems, Word, form_of, stem, stemmed, stems, text_of
from reasoner.lattice.edits import Basis
from reasoner.lattice.structure import Lattice, plain
from reasoner.lattice.wish import listed

# Words that may be added to a quantity's name, as in "number of ships".
_VAGUE = frozenset(
    stems("production output yield amount number level supply quantity count size stock reserve cushion of")
)
_TRANSITIVE = frozenset({"ACT", "MAKE", "HAVE", "DESTROY"})  # before "a" or "my", such a word is a verb
_PARTICLES = frozenset({"out", "off"})  # by itself, such a part of a phrase names nothing
_MOST_CHOICES = 6


class Fit(IntEnum):
    """How much of a term a phrase gives, the best first."""

    PHRASE = 0  # all but perhaps the entity
    NAME = 1  # the name from the rules
    ENTITY = 2  # "ships" for "ship count"
    PART = 3


class Sense(NamedTuple):
    """One way to say a term, or a group of terms, as stems."""

    terms: tuple[Term, ...]
    entity: frozenset[str]
    predicate: Stems
    name: frozenset[str]
    participle: str = ""  # its predicate, if that is a single word such as "fortified"
    is_everyday: bool = False  # it comes from a word list, and not from the term itself

    @property
    def verb(self) -> str:
        return next((each for each in self.predicate if each not in GLUE), "")

    def fit(self, typed: frozenset[str]) -> Fit | None:
        if not typed - GLUE or not typed <= self.entity | {*self.predicate} | self.name:
            return None
        predicate, name = {*self.predicate} - GLUE, self.name - GLUE
        if predicate and predicate | name <= typed:
            return Fit.PHRASE
        if name and name <= typed:
            return Fit.NAME
        if typed == self.entity:
            return Fit.ENTITY if not name and predicate <= _VAGUE and not self.is_everyday else None
        is_named = bool((name or predicate) & (typed - self.entity - _PARTICLES))
        return Fit.PART if is_named and not self.is_everyday and len(self.terms) == 1 else None


class Found(NamedTuple):
    """The senses that fit a phrase equally well, the likeliest first."""

    senses: list[Sense]
    fit: Fit

    def __bool__(self) -> bool:
        return bool(self.senses)


class Lexicon:
    """A game's terms, with all the words for them."""

    def __init__(self, basis: Basis, lattice: Lattice) -> None:
        self.domain, self.lattice, self.me = basis.domain, lattice, basis.domain.me
        self.influences: tuple[Influence, ...] = basis.model.influences + lattice.told
        self.totals = basis.model.totals
        self.quantities, self.propositions = set(self.domain.quantities), set(self.domain.propositions)
        self.states = self.quantities | self.propositions
        self.actions = {action.term: action for action in self.domain.actions}
        self.actors = {action.entity for action in self.actions} | {self.me}  # the entity types that are mine
        self.several = {relation.object for relation in self.domain.relations}  # the types that have many entities
        self.counts = {relation.count for relation in self.domain.relations}  # the quantities that count entities
        self.terms = [*self.domain.quantities, *self.domain.propositions, *self.actions]
        self.entities = {frozenset(stems(term.entity)): term.entity for term in self.terms}
        self.idioms: dict[Stems, str] = {}
        self.templates: dict[Stems, str] = {}
        self._spellings = {name.casefold() for term in self.terms for name in (term.argument, term.entity)}
        self._names = {stems(name) for term in self.terms for name in (term.argument, term.entity) if name}
        self.senses = list(self._senses())
        self._by_stem: dict[str, list[Sense]] = {}
        for sense in self.senses:
            for each in sense.entity | {*sense.predicate} | sense.name:
                self._by_stem.setdefault(each, []).append(sense)
        self._names |= {stems(name) for name in self.renamed}
        self._names |= {stems(term.predicate) for term in self.quantities if "total" in stems(term.predicate)}

    @cached_property
    def renamed(self) -> dict[str, Term]:
        """The goals that the user has named."""
        goals = (goal for goal in self.lattice.goals if goal.term in self.states)
        return {goal.name: goal.term for goal in goals if goal.name != f"{goal.kind} {goal.term}"}

    @cached_property
    def game_words(self) -> GameWords:
        heads = (one for one in self.senses if one.terms[0] in self.actions or self._is_event(one))
        own = self._by_stem.keys() | _VAGUE | {"a", "an"}
        verbs = {one.verb for one in heads} - {stem("have")}
        return GameWords(own, verbs, self._names, self._spellings, self.idioms, self.templates)

    @cached_property
    def foe(self) -> Phrase:
        """The game's word for the other side, which "them" and "anyone" can stand for."""
        return next(wordings("enemy", self.game_words))

    def _is_event(self, sense: Sense) -> bool:
        """Tell whether a state is named by a verb, as "touches" and "is caught" are."""
        term = sense.terms[0]
        verbs = (word for word in term.predicate.split() if stem(word) == sense.verb and form_of(word))
        return (term in self.propositions or bool(term.argument)) and any(verbs)

    def could_mean(self, phrase: Phrase) -> bool:
        """Tell whether some term has all the words of a phrase, or of each of its two parts: "red ship"."""
        is_glue = [stem(word.text) in GLUE for word in phrase]
        is_open = is_glue[-1] or not phrase[-1].classes.isdisjoint(("UNDER", "OVER"))
        if (is_open and phrase[1:]) or phrase[0].folded in ("a", "an", "of"):
            return False
        if (
            phrase[1:]
            and phrase[0].classes & _TRANSITIVE
            and phrase[0].form in ("", "ing")
            and _has_determiner(phrase[1])
        ):
            return False
        if phrase[1:] and "my" in phrase[0].marks and phrase[-1].form == "ed" and phrase[-1].classes & HARMING:
            return False  # "get my ships sunk" is not about the ships that I have sunk
        cuts = (at for at in range(1, len(phrase)) if not (is_glue[at - 1] or is_glue[at]))
        return self._has_all(phrase) or any(self._has_all(phrase[:at]) and self._has_all(phrase[at:]) for at in cuts)

    def _has_all(self, phrase: Phrase) -> bool:
        typed = _typed(phrase) - _VAGUE
        return any(typed <= one.entity | {*one.predicate} | one.name for one in self._sharing(typed)) or not typed

    def is_order(self, phrase: Phrase) -> bool:
        """Tell whether a phrase begins with a verb of the game's, as "load Ore" does, and so is no noun."""
        is_verb = len(phrase) > 1 and "ACT" in phrase[0].classes and not phrase[0].form
        return is_verb and stemmed(phrase[:1]) not in self._names

    def names(self, phrase: Phrase, may_be_part: bool = True) -> tuple[str, ...]:
        """Return the rules' names that a noun stands for: one, a group, or the part of a group that it picks."""
        found = self.find(phrase, self._named)
        if self.is_order(phrase) or (found.fit == Fit.PHRASE and found.senses[0].terms[0] in self.actions):
            return ()
        senses = [one for one in found.senses if one.name]
        if found.fit == Fit.PART:  # "walls" is rather "City Walls" than "Great Wall"
            may_be_part = may_be_part and self.find(phrase, self.results).fit != Fit.PHRASE
            senses = [one for one in senses if may_be_part and one.name & (_typed(phrase) - GLUE)]
            senses = [one for one in senses if plain(one.terms[0].argument).endswith(phrase[-1].folded)] or senses
            if len(names := dict.fromkeys(one.terms[0].argument for one in senses)) > 1:
                raise self.ambiguous([[Term("", name)] for name in names], phrase)
        if own := [one for one in senses if not one.is_everyday]:
            return (own[0].terms[0].argument,)
        if senses:
            return tuple(dict.fromkeys(term.argument for one in senses for term in one.terms))
        pairs = ((self.names(phrase[:at], False), self.names(phrase[at:], False)) for at in range(1, len(phrase)))
        return next(filter(None, (tuple(name for name in one if name in other) for one, other in pairs)), ())

    @cached_property
    def _named(self) -> set[Term]:
        return {term for term in self.terms if term.argument}

    @cached_property
    def by_name(self) -> dict[str, list[Term]]:
        """The terms that carry each name from the rules."""
        index: dict[str, list[Term]] = {}
        for term in self.terms:
            index.setdefault(term.argument, []).append(term)
        return index

    def find(self, phrase: Phrase, among: Container[Term], entity: str = "") -> Found:
        """Return the senses of a phrase among some terms. Those of `entity` are the likeliest."""
        typed, written = _typed(phrase), plain(text_of(phrase))
        for words in dict.fromkeys((typed, typed - {"of"}, typed - _VAGUE)):
            senses = [one for one in self._sharing(words) if one.terms[0] in among and self._suits(one, phrase)]
            fits = {one: one.fit(words) for one in senses}
            if (best := min((fit for fit in fits.values() if fit is not None), default=None)) is not None:
                senses = sorted((one for one in fits if fits[one] == best), key=self._doubt(written, entity))
                return Found(senses, best)
        return Found([], Fit.PART)

    def entity(self, phrase: Phrase) -> str:
        """Return the entity type that a phrase names, if it names one."""
        return self.entities.get(_typed(phrase), "")

    def unknown(self, phrase: Phrase, what: str) -> Misreading:
        return Misreading(f'the game has no {what} called "{text_of(phrase)}"', phrase)

    def only(self, found: Found, phrase: Phrase) -> tuple[Term, ...]:
        """Return the likeliest sense's terms, unless the phrase is only a part of several things."""
        different = {one.name or one.terms: one for one in found.senses}
        if found.fit == Fit.PART and len(different) > 1:
            raise self.ambiguous([one.terms for one in different.values()], phrase)
        return found.senses[0].terms

    def ambiguous(self, choices: Sequence[Sequence[Term]], phrase: Phrase) -> Misreading:
        shown, hidden = [listed(terms) for terms in choices[:_MOST_CHOICES]], len(choices) - _MOST_CHOICES
        options = " or ".join(f'"{each}"' for each in shown) + (f" or {hidden} more" if hidden > 0 else "")
        return Misreading(f'"{text_of(phrase)}" could be {options}', phrase, shown)

    @cached_property
    def products(self) -> dict[Term, Term]:
        """By action: the state that it is named for.

        "fit Sail" is for "has Sail", and not for "fitting Sail", which is only the doing of it. "mine ore" is for my
        stock of ore, and "launch ship" for my count of ships.
        """
        products: dict[Term, Term] = {}
        effects = (one for one in self.influences if one.kind == "action" and one.sign > 0)
        for one in sorted(effects, key=lambda one: one.effect not in self.lattice.by_term):
            action, effect = one.cause, one.effect
            rest = stems(action.predicate)[1:]
            if action.argument and effect.argument == action.argument and effect in self.results:
                mine = (
                    term for term in self._mine(action.argument) if term.predicate in (effect.predicate, term.phrase)
                )
                products.setdefault(action, next(mine, effect))
            elif rest and effect.entity == self.me and {*stems(effect.phrase)} - GLUE == {*rest}:
                products.setdefault(action, effect)
        return {action: state for action, state in products.items() if action in self.actions}

    @cached_property
    def results(self) -> set[Term]:
        """The states other than the mere doing of an action, such as "fitting Sail"."""
        doings = {(stems(action.predicate), action.argument) for action in self.actions if action.argument}
        return self.states - {term for term in self.propositions if (stems(term.predicate), term.argument) in doings}

    def makers(self, states: Sequence[Term]) -> tuple[Term, ...]:
        """Return the actions that are named for some states."""
        return tuple(action for state in states for action in self._makers.get(state, ()))

    @cached_property
    def _makers(self) -> dict[Term, list[Term]]:
        index: dict[Term, list[Term]] = {}
        for action, state in self.products.items():
            index.setdefault(state, []).append(action)
        return index

    def goal_kind(self, term: Term, direction: int) -> GoalKind:
        if term in self.propositions:
            return "achieve" if direction > 0 else "prevent"
        return "maximize" if direction > 0 else "minimize"

    def is_kind(self, term: Term) -> bool:
        """Tell whether a term is about which kinds of entity there are, so that making one adds to it."""
        return term.predicate == IS or (term in self.quantities and bool(term.argument and self.makers([term])))

    def is_countable(self, quantity: Term) -> bool:
        is_plural = any(form_of(word) == "s" or word == "count" for word in quantity.predicate.split())
        return is_plural or bool(quantity.argument) or quantity in self.counts

    def _mine(self, name: str) -> list[Term]:
        return self._my_states.get(name, [])

    @cached_property
    def _my_states(self) -> dict[str, list[Term]]:
        index: dict[str, list[Term]] = {}
        for term in self.terms:
            if term.entity == self.me and term in self.states:
                index.setdefault(term.argument or term.predicate, []).append(term)
        return index

    def _suits(self, sense: Sense, phrase: Phrase) -> bool:
        """Tell "attack" from "attacked", and an action's actor from its object: "build ships" is not "ship build"."""
        texts = [text for word in phrase for text in word.folded.split()]
        if any(stem(text) == stem(sense.participle) and text[-2:] != sense.participle[-2:] for text in texts):
            return False
        if len(sense.name) == 1 and not sense.is_everyday:  # "blasting" is no thing called "blast", nor the reverse
            forms = (form_of(text) for text in texts if stem(text) in sense.name - {*sense.predicate})
            if any((form == "ing") != sense.terms[0].argument.endswith("ing") for form in forms):
                return False
        actor = sense.entity - {*sense.predicate} - sense.name
        return sense.terms[0] not in self.actions or actor.isdisjoint(map(stem, texts[1:]))

    def _sharing(self, typed: frozenset[str]) -> list[Sense]:
        return min((self._by_stem.get(each, []) for each in typed), key=len, default=[])

    def _doubt(self, written: str, entity: str) -> Callable[[Sense], tuple]:
        """Order senses: the term as written, the entity meant, my own, the wanted, the nearest to the top."""

        def doubt(sense: Sense) -> tuple:
            term = sense.terms[0]
            chain = self.lattice.chains.get(term)
            return (
                written != plain(str(term)),
                term.entity != entity,
                not (term.argument and written.endswith(plain(term.argument))),
                term.entity != self.me,
                len(chain) if chain else float("inf"),
                -self.mentions[term],
            )

        return doubt

    @cached_property
    def mentions(self) -> Counter[Term]:
        return Counter(term for one in self.influences for term in (one.cause, one.effect))

    def _senses(self) -> Iterator[Sense]:
        """Yield each term's own sense, each verb's with all its actions, then the everyday ones; keep the idioms."""
        by_verb: dict[tuple[str, str], list[Term]] = {}
        for term in self.terms:
            yield _sense([term], term.predicate, term.argument)
            by_verb.setdefault(term[:2], []).append(term)
        for (_, verb), terms in by_verb.items():
            if terms[0] in self.actions and terms[0].argument:
                yield _sense(terms, verb)
        for name, term in self.renamed.items():
            yield _sense([term], name)._replace(is_everyday=True)
        in_full, names = {str(term): term for term in self.terms}, {term.argument for term in self.terms} - {""}
        for name in (name for name in names if " " in name):  # "longboat" for "long boat"
            if (joined := (stem(name.replace(" ", "")),)) not in self._names:
                self.idioms[joined] = name
        for synonym in self.domain.synonyms:
            if term_meant := in_full.get(synonym.means[0]):
                self._spellings.add(synonym.said)
                yield _sense([term_meant], text_of(bare(synonym.said)))._replace(is_everyday=True)
            elif synonym.means[1:] or synonym.means[0] in names:
                self._names.add(stems(synonym.said))
                for (_, verb), terms in by_verb.items():
                    if group := [term for term in terms if term.argument in synonym.means]:
                        yield _sense(group, verb, synonym.said)._replace(is_everyday=True)
            elif "{" in synonym.said:
                self.templates[tuple(synonym.said.split())] = synonym.means[0]
            else:
                said = tuple(word for word in synonym.said.split() if word not in ("the", "my", "our", "your"))
                self.idioms[said] = synonym.means[0]
                self.idioms.setdefault(tuple(map(stem, said)), synonym.means[0])

    def vocabulary(self) -> list[str]:
        """Return all that can be typed, as it is written: the game's names and phrases, then everyday words."""
        nearness = {term: place for place, term in enumerate(self.lattice.chains)}
        terms = sorted(self.terms, key=lambda term: nearness.get(term, len(nearness)))
        own = (text for term in terms for text in (term.argument or term.phrase, term.predicate, term.entity))
        everyday = (synonym.said for synonym in self.domain.synonyms if "{" not in synonym.said)
        return list(dict.fromkeys(filter(None, (*own, *self.renamed, *everyday, *english().written))))


def best_pair(ones: Sequence[Term], others: Sequence[Term], me: str = "") -> tuple[Term, Term]:
    """Return the likeliest meanings of two phrases together: those of one entity, and one that can differ in it."""
    return min(product(ones, others), key=lambda pair: (pair[0] == pair[1], pair[0][0] != pair[1][0], pair[0][0] == me))


def _sense(terms: Sequence[Term], predicate: str, name: str = "") -> Sense:
    participle = predicate if re.fullmatch(r"\w+[^e]ed|\w\w\w+ing", predicate) else ""
    return Sense(
        tuple(terms), frozenset(stems(terms[0].entity)), stems(predicate), frozenset(stems(name)) - {"the"}, participle
    )


def _has_determiner(word: Word) -> bool:
    return "A" in word.classes or "my" in word.marks


def _typed(phrase: Phrase) -> frozenset[str]:
    return frozenset(stemmed(phrase)) - {"the", "a", "an"}
