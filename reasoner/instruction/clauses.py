"""A clause: a statement with its adjuncts and its polarity."""

from typing import NamedTuple

from msgspec.structs import replace

from reasoner.instruction.demands import Context
from reasoner.instruction.frames import Frame
from reasoner.instruction.occasions import Adjuncts
from reasoner.instruction.requests import Request
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading
from reasoner.lattice.wish import STRONG, Wish


class Clause(NamedTuple):
    """A statement, with all that the sentence says around it."""

    statement: Node
    frame: Frame
    requests: list[Request]  # the statement itself, or the things that it judges or compares
    adjuncts: Adjuncts
    negated: bool  # by the clause before it, as in "never explore or attack"
    is_introduced: bool = False  # all its adjuncts stand before it

    @property
    def is_negative(self) -> bool:
        return self.negated or self.frame.negated

    @property
    def context(self) -> Context:
        where = self.adjuncts.occasion.where
        about = where[0].terms[0].entity if where else ""
        return Context(self.adjuncts.scope, self.negated, about=about, is_repeated=self.adjuncts.is_repeated)

    @property
    def is_plain(self) -> bool:
        return self.adjuncts == Adjuncts(is_again=self.adjuncts.is_again)


def timed(wish: Wish, adjuncts: Adjuncts) -> Wish:
    """Return a wish with the time and the conditions of its clause."""
    occasion, due = adjuncts.occasion, adjuncts.due
    occasion = replace(occasion, where=tuple(dict.fromkeys(wish.occasion.where + occasion.where)))
    has_target = wish.kind == "achieve" or (wish.kind == "level" and bool(wish.least))
    is_clearing = adjuncts.is_clearing and wish.most == 0 and not wish.change
    if (has_target or is_clearing) and adjuncts.ends_in_deadline:
        occasion, due = replace(occasion, until=None), occasion.until
    elif has_target and (adjuncts.first_of or occasion.until is not None or adjuncts.occasion.where):
        due = due or 0
    if adjuncts.is_fading:
        raise Misreading("only a preference between two goals can fade")
    if wish.kind in ("more", "less") and (due is not None or (adjuncts.occasion.where and wish.actions)):
        occasion = replace(occasion, until=due) if due else occasion
        return replace(wish, strength=STRONG, occasion=occasion)
    if wish.kind == "never" and due:
        return replace(wish, occasion=replace(occasion, since=due))
    return replace(wish, due=wish.due if due is None or wish.kind == "never" else due, occasion=occasion)
