"""The influence model: all that has been read or learned about what affects what in a game."""

from typing import Any, Literal

from reasoner.domain import Condition, Influence, Record, Source, Term
from reasoner.plans import Plan

Extent = Literal["partial", "total"]
Pace = Literal["progressive", "abrupt"]


class Limit(Record):
    """A process limit: the event that ends a monotonic trend in a quantity (Hinrichs & Forbus, section 3.1)."""

    quantity: Term
    direction: int
    event: str
    source: Source
    bound: Term | None = None  # the quantity that it has reached by then, if one was found


class Trigger(Record):
    """An event after which a decision among the actions of one verb is due (section 4.2)."""

    event: str
    entity: str
    verb: str
    source: Source


class Total(Record):
    """Quantities that are shares of one fixed total, or propositions of which only one holds at a time."""

    terms: tuple[Term, ...]
    source: Source


class Policy(Record):
    """A way through a tradeoff: `prefer` counts `strength` times as much against `over` (section 3.6)."""

    prefer: Term
    over: Term
    source: Source
    strength: float = 4.0
    since: int = 0
    until: int | None = None
    pace: Pace = "abrupt"  # a progressive preference fades between `since` and `until`
    where: Condition | None = None  # makes it partial: it holds only for the entities that meet this

    def __str__(self) -> str:
        fading = ", fading" if self.pace == "progressive" else ""
        since = f" from turn {self.since}" if self.since else ""
        until = "" if self.until is None else f"{fading} until turn {self.until}"
        where = f" where {self.where}" if self.where else ""
        return f"prefer {self.prefer} to {self.over} (×{self.strength:.4g}){since}{until}{where}"

    def factor(self, turn: int) -> float:
        """Return how strong the preference is at a turn; 1 is no preference."""
        if turn < self.since or (self.until is not None and turn >= self.until):
            return 1.0
        if self.pace == "progressive" and self.until is not None:
            return float(self.strength ** ((self.until - turn) / (self.until - self.since)))
        return self.strength


class Unexplained(Record):
    """A quantity that the model failed to predict on held-out turns, or an action with no known effect."""

    term: Term
    evidence: str


class Model(Record):
    """What a game's learner returns. The lattice is compiled from this."""

    influences: tuple[Influence, ...]  # the stated ones too
    limits: tuple[Limit, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    totals: tuple[Total, ...] = ()
    standing: tuple[Term, ...] = ()  # propositions that hold from the start: to be maintained, not achieved
    plans: tuple[Plan, ...] = ()
    policies: tuple[Policy, ...] = ()
    questions: tuple[Influence, ...] = ()  # suspected but unsure; each becomes a learning goal
    unexplained: tuple[Unexplained, ...] = ()  # what is left after the experiments; learning goals too
    averages: tuple[tuple[Term, float], ...] = ()  # of each term that was ever other than 0; of objects per relation
    exogenous: tuple[Term, ...] = ()  # what comes about though no influence leads to it, such as the passing of time
    curve: tuple[float, ...] = ()  # the score of each practice game
    notes: tuple[str, ...] = ()  # what the user should be told of the learning, such as a file cut short
    memory: dict[str, Any] = {}  # noqa: RUF012  # by topic: what else a learner keeps for its players, as JSON values
