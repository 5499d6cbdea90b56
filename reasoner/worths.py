"""What each goal was worth when a decision was made, as a player shows it to whoever is watching."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from reasoner.domain import Term


class GoalWorths(NamedTuple):
    """A view of the table that a decision was computed from. Reading it changes nothing in the player."""

    table: object  # within a turn, decisions that have the same table have the same worths
    meaning: str  # ends the sentence "A goal's worth is ..."
    worth: Callable[[Term], float | None]  # None for a goal that is not in the table
    given: Callable[[Term], Iterable[tuple[Term, float]]]  # each parent, with what it gave a goal
    priced: Collection[Term] = ()  # stocks that are worth what they buy, whatever their parents give
    unreachable: Callable[[], Collection[Term]] = tuple
