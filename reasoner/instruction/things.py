"""What a noun names in a game: the states of having it, the actions that make it, and how else one can deal with it."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoner.domain import IS, Term
from reasoner.instruction.lexicon import Fit, Lexicon
from reasoner.instruction.words import Phrase, stem, stemmed

Terms = tuple[Term, ...]

_FOE = stem("enemy")


class Thing(NamedTuple):
    """The terms about one thing, or about each of a group."""

    states: Terms = ()  # how much of it I have, or that I have it
    makers: Terms = ()  # the actions that make it
    contacts: Terms = ()  # that I meet it, for a thing that lies about
    left: Terms = ()  # how many of those there are
    foes: Terms = ()  # that somebody else's entity is one
    is_named: bool = False  # by a name from the rules, and not by the words of a quantity or a state
    is_theirs: bool = False


class Things:
    """Finds things in one game."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        entities = lexicon.actors | lexicon.several
        counts = (term for term in lexicon.domain.quantities if not term.argument and term.entity not in entities)
        self._counts = {term.entity: term for term in counts if term.entity in lexicon.by_name}
        self._forms = {term.argument for term in lexicon.propositions if term[:2] == (lexicon.me, IS)}

    def named(self, noun: Phrase, entity: str = "", shunned: bool = False) -> Thing | None:
        """Return what a noun names. Of several states, those of `entity` are meant. `shunned` is for a prohibition."""
        lexicon = self.lexicon
        found = lexicon.find(noun, lexicon.results, entity)
        is_whole = found.fit == Fit.PHRASE or (
            found.fit == Fit.ENTITY and found.senses[0].terms[0] not in self._counts.values()
        )
        is_quantity = is_whole and found.senses[0].terms[0] in lexicon.quantities
        named_action = next(iter(lexicon.find(noun, lexicon.actions).senses), None)
        if (lexicon.is_order(noun) and not is_quantity) or (
            named_action and named_action.is_everyday and not named_action.name and noun[1:]
        ):
            return None
        if not is_whole and len(noun) > 1 and is_foe(noun[:1]) and (names := lexicon.names(noun[1:])):
            return self._of_names(names, entity, shunned)._replace(states=(), makers=(), is_theirs=True)
        names = lexicon.names(noun, may_be_part=not is_whole)
        if names and not is_whole:
            thing = self._of_names(names, entity, shunned)
            return thing._replace(is_named=True) if any(thing) else None
        if not found or (found.fit == Fit.PART and lexicon.find(noun, lexicon.actions).fit == Fit.PHRASE):
            return None
        states = lexicon.only(found, noun)
        if states[0] in self._counts.values():
            return Thing(left=states)
        makers = lexicon.makers(states) or self._of_names(names, entity, shunned).makers
        return Thing(states, makers, is_named=len(names) > 1 and bool(makers), is_theirs=_FOE in stemmed(noun))

    def left_of(self, contacts: Sequence[Term]) -> Terms:
        """Return the counts of the things that I meet in some states."""
        mine = (term for term in contacts if term.entity == self.lexicon.me or term.entity in self._forms)
        return tuple(
            self._counts[term.argument] for term in mine if term.argument in self._counts and term.predicate != IS
        )

    def is_left(self, term: Term) -> bool:
        """Tell whether a term counts the things of one kind that lie or move about."""
        return term in self._counts.values()

    def kin(self, counts: Sequence[Term]) -> Terms:
        """Return the counts of the other kinds in the smallest family that has some kinds and more."""
        families: dict[Term, list[Term]] = {}
        for one in self.lexicon.influences:
            if self.is_left(one.cause) and self.is_left(one.effect) and one.sign > 0 and one.kind == "indirect":
                families.setdefault(one.effect, []).append(one.cause)
        groups = [self.left_named(one.means) for one in self.lexicon.domain.synonyms if one.means[1:]]
        family = min((kinds for kinds in (*families.values(), *groups) if {*counts} < {*kinds}), key=len, default=())
        return tuple(dict.fromkeys(term for term in family if term not in counts))

    def left_named(self, names: Sequence[str]) -> list[Term]:
        return [self._counts[name] for name in names if name in self._counts]

    def wanted(self, terms: Sequence[Term]) -> int:
        """Return the direction in which the lattice wants the first of some terms that it has a goal for."""
        goals = self.lexicon.lattice.by_term
        return next((goals[term].direction for term in terms if term in goals), 0)

    def meeting(self, contacts: Sequence[Term], shunned: bool) -> Term:
        """Return the likeliest contact with a thing. To shun it is for all my forms; to seek it, for one that gains."""
        lexicon = self.lexicon
        return min(contacts, key=lambda term: (not shunned and self.wanted([term]) <= 0, term.entity != lexicon.me))

    def _of_names(self, names: Sequence[str], entity: str, shunned: bool) -> Thing:
        lexicon, each = self.lexicon, [self._of_name(name, entity, shunned) for name in names]
        fields = ("states", "makers", "contacts", "left", "foes")
        states, makers, contacts, left, foes = (sum((getattr(one, field) for one in each), ()) for field in fields)
        if makers:  # a group may have members that the rules let nobody make
            states = tuple(term for term in states if lexicon.makers([term]))
        return Thing(states, makers, contacts, left, foes)

    def _of_name(self, name: str, entity: str, shunned: bool) -> Thing:
        lexicon = self.lexicon
        terms = [term for term in lexicon.by_name[name] if term in lexicon.results]
        foes = tuple(term for term in terms if term.predicate == IS and term.entity not in lexicon.actors)
        if name in self._counts and name not in self._forms:
            contacts = [term for term in terms if term in lexicon.propositions and self.left_of([term])]
            held = tuple(term for term in terms if term in lexicon.quantities)
            return Thing(held, (), (self.meeting(contacts, shunned),) if contacts else (), (self._counts[name],))
        made = [term for term in terms if lexicon.makers([term])]
        makers = (lexicon.actions[action] for action in lexicon.makers(made))
        needed = {term for action in makers for need in action.preconditions if not need.negated for term in need.terms}
        # Of a technology and a government of one name, the one is meant which needs the other.
        having = [term for term in made if term not in needed] or made or [term for term in terms if term not in foes]
        having.sort(key=lambda term: (term.entity != entity, term.entity != lexicon.me, term.predicate != IS))
        if name in self._forms:
            having = [Term(lexicon.me, IS, name)]
        return Thing(tuple(having[:1]), lexicon.makers(having[:1]), foes=foes)


def is_foe(noun: Phrase) -> bool:
    return stemmed(noun) == (_FOE,)
