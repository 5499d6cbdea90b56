"""Wishes: goals with a target, a scope and a time, such as the maintain goals of Hinrichs & Forbus (section 3.6)."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec.structs import replace

from reasoner.domain import Condition, Record, Source, Term

WishKind = Literal["achieve", "prevent", "level", "more", "less", "never"]

USUAL_STRENGTH, STRONG = 4.0, 16.0
_NAMES_SHOWN = 4


class Occasion(Record):
    """When a wish is in force, and for which entities.

    A turn between 0 and 1 is a share of the game's length, and a negative one counts back from its end.
    """

    where: tuple[Condition, ...] = ()  # only while, and for the entities for which, all of these hold
    since: float = 0
    until: float | None = None  # the first turn at which it no longer is
    after: tuple[Condition, ...] = ()  # it begins, for good, when all of these first hold
    before: tuple[Condition, ...] = ()  # and ends, for good, when all of these do

    def __str__(self) -> str:
        parts = [
            *(f"{word} {_all_of(tests)}" for word, tests in (("where", self.where), ("once", self.after)) if tests),
            *[f"from {_moment(self.since)}"] * bool(self.since),
            *([] if self.until is None else [f"until {_moment(self.until)}"]),
            *[f"until {_all_of(self.before)}"] * bool(self.before),
        ]
        return "".join(f", {part}" for part in parts)


class Wish(Record):
    """Something that the user has asked for.

    | kind | asks that |
    |---|---|
    | achieve, prevent | a proposition of `terms` be made true (false) for each entity, and be kept so |
    | level | the sum of `terms`, or without terms the number of `actions` taken, be brought within bounds and kept |
    | more, less | `terms` count `strength` times as much (as little), and `actions` be taken more (less) often |
    | never | none of `actions` be taken, and none of the propositions of `terms` be brought about |
    """

    kind: WishKind
    source: Source
    terms: tuple[Term, ...] = ()
    actions: tuple[Term, ...] = ()  # those that the user named
    least: float | None = None
    most: float | None = None
    total: bool = False  # the level is of all entities together, not of each
    each: str = ""  # the entity type, if the target is for each one of several
    change: Literal[-1, 0, 1] = 0  # the level is not of the value, but of all its rises (1) or falls (-1) added up
    due: float | None = None  # the turn by which to have it; 0 is as soon as possible
    strength: float = USUAL_STRENGTH
    occasion: Occasion = Occasion()

    @property
    def direction(self) -> int:
        """The way in which it pushes its terms: 1 up, -1 down, and 0 if it only holds them back or in a range."""
        if self.kind == "level":
            if self.least:
                return self.change or int(self.most is None)
            return -(self.most == 0 and not self.change)
        return {"achieve": 1, "more": 1, "never": 0}.get(self.kind, -1)

    def __str__(self) -> str:
        """
        >>> print(Wish("level", Source("instruction"), (Term("ship", "crew"),), least=2, occasion=Occasion(since=30)))
        keep ship crew at least 2, from turn 30
        """
        due = "" if self.due is None else f", by {_moment(self.due)}" if self.due else ", as soon as possible"
        return f"{self._demand()}{due}{self.occasion}"

    def _demand(self) -> str:
        states, actions = listed(self.terms), listed([term._replace(entity="") for term in self.actions])
        each = f" for each {self.each}" * bool(self.each)
        match self.kind:
            case "achieve" if len(self.terms) == 1 and self.terms[0].predicate.partition(" ")[0] == "wins":
                return self.terms[0].phrase.replace("wins", "win", 1)  # there is nothing to keep after that
            case "achieve" | "prevent":
                return f"{'achieve and keep' if self.kind == 'achieve' else 'end and prevent'} {states}{each}"
            case "more" | "less":
                strength = f" (×{self.strength:g})" * (self.strength not in (1, USUAL_STRENGTH))
                return f"{actions} {self.kind} often{strength}" if actions else f"have {self.kind} {states}{strength}"
            case "never":
                return f"never {actions}" if actions else f"never bring about {states}"
        bounds, verb = _bounds(self.least, self.most), "raise" if self.change > 0 else "lower"
        if not self.terms:
            return f"{actions} {bounds} time{'s' * (not bounds.endswith(' 1'))}{each}"
        if self.change and self.most == 0:
            return f"never {verb} {'the count of ' * self.total}{states}"
        if self.change:
            return (
                f"{actions}: {bounds} in all"
                if actions
                else f"{verb} {'the count of ' * self.total}{states} by {bounds}"
            )
        return f"keep {'the count of ' * self.total}{states} {bounds if self.most != 0 else 'at 0'}{each}"


def listed(terms: Sequence[Term]) -> str:
    """Return terms as alternatives, without repeating what they share.

    >>> listed([Term("ship", "load", "Ore"), Term("ship", "load", "Salt")])
    'ship load Ore or Salt'
    """

    def runs() -> Iterator[str]:
        for _, run in groupby(terms, key=lambda term: term[:2]):
            first, *others = run
            names = [str(first), *(term.argument for term in others)]
            hidden = len(names) - _NAMES_SHOWN
            yield " or ".join([*names[:_NAMES_SHOWN], f"{hidden} others"] if hidden > 1 else names)

    return " or ".join(runs())


def _bounds(least: float | None, most: float | None) -> str:
    if least is None or most is None:
        return f"at most {most:.10g}" if least is None else f"at least {least:.10g}"
    return f"exactly {least:.10g}" if least == most else f"between {least:.10g} and {most:.10g}"


def _moment(turn: float) -> str:
    if 0 < turn < 1:
        return f"{turn:.0%} of the game"
    return f"{-turn:.0f} turns before the end" if turn < 0 else f"turn {turn:.0f}"


def _all_of(conditions: Sequence[Condition]) -> str:
    match conditions:
        case [floor, ceiling] if replace(floor, least=floor.least + 1, negated=True) == ceiling and not floor.total:
            return f"{listed(floor.terms)} is {floor.least:.10g}"
    return " and ".join(map(_tested, conditions))


def _tested(condition: Condition) -> str:
    if condition.change:
        return (
            f"{listed(condition.terms)} has {'risen' if condition.change > 0 else 'fallen'} by {condition.least:.10g}"
        )
    is_count = "count" in condition.terms[0].predicate.split()
    named = "the count of " * (condition.total and not is_count) + listed(condition.terms)
    if condition.least == 1 and not (is_count or condition.total):
        return f"not ({named})" if condition.negated else named
    if condition.least == 1 and condition.negated:
        return f"{named} is 0"
    return f"{named} is {'under' if condition.negated else 'at least'} {condition.least:.10g}"
