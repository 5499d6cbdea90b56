"""The terms of every arcade game, and how what collisions do becomes influences, whether it was read or induced."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reasoner.domain import IS, ActionType, Aim, Condition, Domain, Influence, InfluenceKind, Source, Term
from reasoner.search.category import Category

ME = "avatar"
NUMBER, HOLDS, TOUCHES, PUSHED, PRESS = "count", "holds", "touches", "is pushed", "press"
EDGE = "the edge"  # as what is touched

WON, LOST = Term("game", "is won"), Term("game", "is lost")
SCORE, TIME = Term("game", "score"), Term("game", "time")
ALIVE, HEALTH, ROOM = Term(ME, "is alive"), Term(ME, "health"), Term(ME, "room to move")

_BY_AGENCY = (
    Category.AVATAR,
    Category.FROM_AVATAR,
    Category.MOVABLE,
    Category.CHARACTER,
    Category.RESOURCE,
    Category.PORTAL,
    Category.STATIC,
)


def number(name: str) -> Term:
    """Return the count of a kind or of a family of kinds."""
    return Term(name, NUMBER)


def holds(resource: str) -> Term:
    """Return the avatar's stock of a resource."""
    return Term(ME, HOLDS, resource)


def pushed(name: str) -> Term:
    """Return the proposition that a thing is being pushed."""
    return Term(name, PUSHED)


def at_least(term: Term, bound: float) -> Condition:
    """Return the condition that a quantity is `bound` or more."""
    return Condition((term,), bound)


def at_most(term: Term, bound: float) -> Condition:
    """Return the condition that a whole quantity is `bound` or less."""
    return Condition((term,), bound + 1, negated=True)


def is_none_left(condition: Condition) -> bool:
    """Tell whether a condition is that a quantity has run out."""
    return condition.negated and condition.least == 1


class Change(NamedTuple):
    """One thing that a contact, an action or a process does to a term."""

    term: Term
    amount: float
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class SpriteTypes:
    """A game's kinds of thing, and the names that stand for several of them."""

    categories: Mapping[str, Category]  # by kind
    families: Mapping[str, Sequence[str]]  # by name: its kinds
    resources: Sequence[str]

    @property
    def avatars(self) -> list[str]:
        """The kinds that the player steers."""
        return [kind for kind, category in self.categories.items() if category == Category.AVATAR]

    def kinds(self, name: str) -> Sequence[str]:
        """Return the kinds that a name stands for."""
        return self.avatars if name == ME else self.families.get(name, [name] if name in self.categories else [])

    def is_avatar(self, name: str) -> bool:
        """Tell whether a name can mean the avatar."""
        return any(self.categories[kind] == Category.AVATAR for kind in self.kinds(name))

    def touches(self, one: str, other: str) -> Term:
        """Return the contact of two names, with the one that the player has more hold on first."""
        first, second = sorted((one, other), key=self._agency)
        return Term(first, TOUCHES, second)

    def _agency(self, name: str) -> tuple[int, str]:
        ranks = (_BY_AGENCY.index(self.categories[kind]) for kind in self.kinds(name))
        return min(ranks, default=len(_BY_AGENCY)), name

    def presence(self, name: str) -> list[Term]:
        """Return terms of which one holds when a thing of this name is there; none if one always is."""
        if not self.is_avatar(name):
            return [number(name)] if self.kinds(name) else []
        mine = [kind for kind in self.kinds(name) if kind in self.avatars]
        return [Term(ME, IS, kind) for kind in mine] if len(mine) < len(self.avatars) else []

    def removing(self, name: str) -> list[Change]:
        """Return what destroying a thing changes."""
        death = [Change(ALIVE, -1)] if self.is_avatar(name) else []
        return [Change(number(kind), -1) for kind in self.kinds(name)] + death

    def making(self, kind: str) -> list[Change]:
        """Return what making a thing changes."""
        return [Change(term, 1) for term in dict.fromkeys([number(kind), *self.presence(kind)])]

    def transforming(self, name: str, kind: str) -> list[Change]:
        """Return what turning a thing into another kind changes."""
        spared = {number(kind), ALIVE} if self.is_avatar(kind) else {number(kind)}
        return [change for change in self.removing(name) if change.term not in spared] + self.making(kind)

    def completed(self, influences: Iterable[Influence]) -> tuple[Influence, ...]:
        """Add what goes without saying: a family is its kinds, a contact has needs, and a stock may protect."""
        stated = list(dict.fromkeys(influences))
        implied = [*self._contact_needs(stated), *_protections(stated)]
        counted = {
            influence.cause.entity: None for influence in stated + implied if influence.cause.predicate == NUMBER
        }
        for name in counted:
            for kind in self.kinds(name):
                if kind != name:
                    source = Source("implicit", f"every {kind} counts as {name}")
                    implied.append(Influence("indirect", number(kind), number(name), 1, source))
        return (*stated, *implied)

    def _contact_needs(self, stated: Sequence[Influence]) -> Iterator[Influence]:
        causes: dict[Term, set[Term]] = {}
        effects: dict[Term, set[Term]] = {}
        for influence in stated:
            causes.setdefault(influence.effect, set()).add(influence.cause)
            effects.setdefault(influence.cause, set()).add(influence.effect)
        pushes = {term: set(self.kinds(term.entity)) for term in causes if term.predicate == PUSHED}
        shots = {number(kind) for kind, category in self.categories.items() if category == Category.FROM_AVATAR}
        for contact in [term for term in effects if term.predicate == TOUCHES]:
            for name in dict.fromkeys((contact.entity, contact.argument)):
                source = Source("implicit", f"it takes {name} for {contact}")
                own = {number(kind) for kind in self.kinds(name)}
                changes_more = effects[contact] - own - shots - {SCORE, pushed(name)}
                if self.is_avatar(name):
                    needed = [term for term in self.presence(name) if term in causes]
                else:
                    varies = any(causes.get(term, set()) - {contact} for term in own)
                    needed = self.presence(name) if varies and (changes_more or own <= shots) else []
                yield from (Influence("depends", term, contact, 1, source) for term in needed)
                for push, kinds in pushes.items():
                    if (
                        not self.is_avatar(contact.entity)
                        and contact not in causes[push]
                        and kinds & {*self.kinds(name)}
                    ):
                        yield Influence("depends", push, contact, 1, Source("implicit", f"a push moves {name}"))

    def domain(self, keys: Sequence[str], stated: tuple[Influence, ...], contacts: Iterable[Term] = ()) -> Domain:
        """Return the domain of a game with these keys, whose rules state these influences.

        Room to move is a top goal where something can give it. With no rule stated, that may yet be found.
        """
        names = list(dict.fromkeys([*self.categories, *self.families]))
        mentioned = [term for influence in stated for term in (influence.cause, influence.effect)]
        propositions = [WON, LOST, ALIVE, *(term for kind in self.avatars for term in self.presence(kind))]
        propositions += [Term(ME, TOUCHES, name) for name in names if not self.is_avatar(name)]
        propositions += [term for term in (*mentioned, *contacts) if term.predicate in (TOUCHES, PUSHED)]
        tops = [Aim("achieve", WON), Aim("prevent", LOST), Aim("maximize", SCORE)]
        return Domain(
            me=ME,
            tops=(*tops, Aim("maximize", ROOM)) if ROOM in mentioned or not stated else tuple(tops),
            quantities=(SCORE, TIME, HEALTH, ROOM, *map(holds, self.resources), *map(number, names)),
            actions=tuple(ActionType(Term(ME, PRESS, key)) for key in keys),
            propositions=tuple(dict.fromkeys(propositions)),
            stated=stated,
        )


def _protections(stated: Sequence[Influence]) -> Iterator[Influence]:
    """Yield that a stock keeps the avatar alive, where a contact kills it only while it has too little."""
    for way in stated:
        if way.effect == ALIVE and way.sign < 0 and len(way.conditions) == 1 and way.conditions[0].negated:
            source = Source("implicit", f"{way.cause} kills only without it")
            stocks = (term for term in way.conditions[0].terms if term.predicate == HOLDS)
            yield from (Influence("likelihood", stock, ALIVE, 1, source) for stock in stocks)


def caused(cause: Term, changes: Iterable[Change], source: Source) -> Iterator[Influence]:
    """Return an influence for each change that a contact, a key or the passing of time brings about."""
    kinds: dict[str, InfluenceKind] = {TOUCHES: "depends", PRESS: "action"}
    for term, amount, conditions in changes:
        if amount:
            kind, sign = kinds.get(cause.predicate, "direct"), 1 if amount > 0 else -1
            yield Influence(kind, cause, term, sign, source, magnitude=abs(amount), conditions=conditions)


def ending(win: bool, condition: Condition, source: Source, together: tuple[Condition, ...] = ()) -> Influence:
    """Return the influence of a term that ends the game once it meets a condition, perhaps one of several together."""
    sign = -1 if condition.negated else 1
    return Influence(
        "limit", condition.terms[0], WON if win else LOST, sign, source, conditions=together or (condition,)
    )
