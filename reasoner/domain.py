"""What a game states about itself: its top goals, terms, actions and rules. It gives no subgoals, weights or advice."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, dataclass_transform

from msgspec import Struct

IS = "is"  # the predicate of a proposition that gives an entity's kind; roles are inferred from these

GoalKind = Literal["achieve", "maintain", "prevent", "maximize", "minimize", "balance", "learn"]
InfluenceKind = Literal["direct", "indirect", "limit", "depends", "rate", "likelihood", "action", "enables", "wins"]


@dataclass_transform(frozen_default=True)
class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """A plain value that the knowledge base stores as it is. A field added later needs a default."""


class Term(NamedTuple):
    """A quantity, proposition or action of every entity of one type. Its words should read as English.

    >>> str(Term("ship", "speed")), str(Term("ship", "carries", "Ore")), str(Term("ship", "load", "Ore"))
    ('ship speed', 'ship carries Ore', 'ship load Ore')
    """

    entity: str
    predicate: str
    argument: str = ""  # a name from the rules

    def __str__(self) -> str:
        return f"{self.entity} {self.phrase}".lstrip()

    @property
    def phrase(self) -> str:
        """The term's words without the entity."""
        return f"{self.predicate} {self.argument}" if self.argument else self.predicate


class Source(Record):
    """Where a piece of knowledge comes from."""

    kind: Literal["rule", "implicit", "demonstration", "experiment", "instruction"]
    text: str = ""  # the rule in brief, the evidence, or the sentence
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = f" {self.file}:{self.line}" if self.file else ""
        return f"{self.kind}{place}: {self.text}" if self.text else f"{self.kind}{place}"


class Aim(Record):
    """What is wanted of a term."""

    kind: GoalKind
    term: Term


class Relation(Record):
    """A link between entities, from one subject to many objects."""

    name: str
    subject: str
    object: str
    phrase: str  # describes the objects, with {} for the subject: "that {} own", "towed by {}"
    count: Term | None = None  # the subject's quantity that counts its objects, if there is one


class Condition(Record):
    """Holds when any of `terms` is at least `least` (a true proposition is 1) or, if `negated`, when none is."""

    terms: tuple[Term, ...]
    least: float = 1.0
    negated: bool = False
    source: Source | None = None
    total: bool = False  # it is the sum over all the terms and entities that is compared: "3 ships have a sail"
    passive: bool = False  # it only says where an influence acts, and is no reason to bring its terms about
    change: Literal[-1, 0, 1] = 0  # where a wish begins or ends: all the rises (1) or falls (-1) so far are compared

    def __str__(self) -> str:
        text = " or ".join(map(str, self.terms)) + (f" at least {self.least:g}" if self.least != 1 else "")
        return f"not ({text})" if self.negated else text


class ActionType(Record):
    """A primitive action. `term` is (the actor's entity type, the verb, a name from the rules or nothing)."""

    term: Term
    preconditions: tuple[Condition, ...] = ()
    target: str = ""  # the entity type that it is aimed at, if any
    costs: tuple[tuple[Term, float], ...] = ()  # how much of which stock the rules say that it takes
    is_group: bool = False  # it is never offered, but names other actions for the user: see `Match.types_of`


class Influence(Record):
    """A type-level edge from `cause` to `effect` (Hinrichs & Forbus, section 3.1).

    | kind | cause | effect | `magnitude`, never negative |
    |---|---|---|---|
    | direct | quantity | quantity | change of the effect a turn, per unit of the cause |
    | indirect | quantity | quantity | units of the effect per unit of the cause |
    | limit | a stock that fills or empties | quantity | units of the effect per unit of the stock |
    | depends | proposition | any | units of the effect (a proposition is 1) while the cause holds |
    | rate | quantity | proposition | share of the process done a turn, per unit of the cause |
    | likelihood | any | proposition | chance a turn, per unit of the cause |
    | action | action | any | change of the effect per action, after `delay` turns |
    | enables | any | action | 1; the lattice derives these from preconditions |
    | wins | a way to win or, with sign -1, a rival's | a top goal | 1; the player judges which way to pursue |
    """

    kind: InfluenceKind
    cause: Term
    effect: Term
    sign: int
    source: Source
    relation: str = ""  # joins the two entities, when they differ
    magnitude: float = 1.0
    delay: float = 0.0
    proportional: bool = False  # `magnitude` is a share of the effect's present value, not units
    conditions: tuple[Condition, ...] = ()  # it acts only where these hold
    times: Term | None = None  # `magnitude` is in proportion to this, and is given for when it equals `typical`
    typical: float = 1.0

    def __str__(self) -> str:
        return f"{self.cause} {_VERBS[self.kind][self.sign < 0]} {self.effect}"


_VERBS = {
    "direct": ("adds each turn to", "takes each turn from"),
    "indirect": ("raises", "lowers"),
    "limit": ("at its limit raises", "at its limit lowers"),
    "depends": ("raises", "lowers"),
    "rate": ("hastens", "delays"),
    "likelihood": ("raises the chance of", "lowers the chance of"),
    "action": ("leads to", "takes away from"),
    "enables": ("is needed for", "rules out"),
    "wins": ("is a way to", "stands in the way of"),
}


class Synonym(Record):
    """Everyday words for something in a game. They are read only in what the user says."""

    said: str
    means: tuple[str, ...]  # one term in full, other words to read in their place, or several names from the rules


class Domain(Record):
    """A game's vocabulary, and the influences that its rule text states."""

    me: str  # the entity type of the player itself, to which every goal is related
    tops: tuple[Aim, ...]  # most important first
    quantities: tuple[Term, ...]
    actions: tuple[ActionType, ...]
    propositions: tuple[Term, ...] = ()
    relations: tuple[Relation, ...] = ()
    events: tuple[str, ...] = ()
    stated: tuple[Influence, ...] = ()
    synonyms: tuple[Synonym, ...] = ()
    never: tuple[Condition, ...] = ()  # what the rules let nobody bring about, each with the line that says so

    def terms_of(self, entity: str) -> list[Term]:
        """Return what can be sampled of an entity type, in the order of a sample's columns."""
        return [term for term in self.quantities + self.propositions if term.entity == entity]


class Fact(Record):
    """One thing that a rule file says of a named thing of some category."""

    category: str
    subject: str
    predicate: str
    value: str | int | float | bool
    source: Source
    refers_to: str = ""  # if the value is the name of another thing, that thing's category


class Omission(Record):
    """Something that the rule files say and the engine leaves out, with every place where they say it."""

    kind: str  # "effect", "unit flag", "requirement"
    name: str
    sources: tuple[Source, ...]
    instead: str = ""  # what the engine does in its place
    matters: bool = True  # false if it changes no game, as a picture or a help text does not


class Rules(Record):
    """What was read from a game's files."""

    files: tuple[str, ...]  # every file that the facts depend on, as absolute paths
    facts: tuple[Fact, ...]
    counts: dict[str, int]
    not_simulated: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # assumptions and slips; `learn` and `play` repeat those that cite FILE:LINE
    omissions: tuple[Omission, ...] = ()  # all that is left out, where an engine can say; `not_simulated` is in brief


def by_effect(influences: Iterable[Influence]) -> dict[Term, list[Influence]]:
    """Index influences by what they affect."""
    index: dict[Term, list[Influence]] = {}
    for influence in influences:
        index.setdefault(influence.effect, []).append(influence)
    return index
