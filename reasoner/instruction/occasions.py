"""What a clause's adjuncts say: when it holds, for which entities, how soon, and with what exceptions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from reasoner.domain import Condition
from reasoner.instruction.demands import Context, Scope
from reasoner.instruction.requests import Requests, verb_of
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading
from reasoner.lattice.wish import Occasion

EARLY, LATE = 0.3, 0.7  # the shares of a game's length at which its early part ends, and its late part begins


@dataclass
class Adjuncts:
    occasion: Occasion = field(default_factory=Occasion)
    scope: Scope = field(default_factory=Scope)
    due: float | None = None
    ends_in_deadline: bool = False  # "before turn 30" is a deadline for a target, and an end for anything else
    is_only: bool = False  # "only after turn 30": not at any other time
    is_fading: bool = False
    is_again: bool = False
    first_of: list[Node] = field(default_factory=list)  # the requests after "before", which have to wait
    purposes: list[Node] = field(default_factory=list)
    exceptions: list[Node] = field(default_factory=list)


class AdjunctReader:
    """Gathers the adjuncts of one clause."""

    def __init__(self, requests: Requests, statement: Node, is_negated: bool) -> None:
        self.requests, self.statement, self.is_negated, self.found = requests, statement, is_negated, Adjuncts()

    def read(self, adjuncts: Sequence[Node]) -> Adjuncts:
        for adjunct in adjuncts:
            part = next(part for part in adjunct.parts if part.name != "ONLY")
            self.found.is_only |= adjunct.has("ONLY")
            match part.name:
                case "time":
                    self._time(part)
                case "condition":
                    self._condition(part)
                case "scope":
                    self.found.scope = self.found.scope.within(self.requests.scope(part.parts[-1]))
                case "exception" if scope := part.one("scope"):
                    self._narrow(where=(_opposite(self.requests.scope(scope.parts[-1]).where, part),))
                case "exception":
                    self.found.exceptions.append(part)
                case "purpose":
                    self.found.purposes.append(part.parts[-1])
                case "FIRST" | "SOON":
                    self.found.due = 0
                case "AGAIN":
                    self.found.is_again = True
        occasion = self.found.occasion
        if occasion.until is not None and 1 <= occasion.since >= occasion.until >= 0:
            words = [word for adjunct in adjuncts for word in adjunct.words]
            raise Misreading(f"this would end at turn {occasion.until:g}, before it begins", words)
        return self.found

    def _narrow(self, **more: tuple[Condition, ...]) -> None:
        old = self.found.occasion
        self.found.occasion = replace(old, **{name: getattr(old, name) + added for name, added in more.items()})

    def _span(self, time: Node, since: float = 0, until: float | None = None) -> None:
        old = self.found.occasion
        if (since and old.since) or (until is not None and old.until is not None):
            raise Misreading("the time is given twice", time.words)
        self.found.occasion = replace(old, since=since or old.since, until=old.until if until is None else until)

    def _time(self, time: Node) -> None:
        first, numbers = next(part for part in time.parts if part.name != "FADING"), time.numbers
        if not all(number.is_integer() for number in numbers):
            raise Misreading("a turn is a whole number", time.words)
        if numbers and not any(node.name == "TURN" for node in time.walk()):
            raise Misreading('say "turn" with the number', time.words, [f"{first.words[0].text} turn {numbers[0]:g}"])
        self.found.is_fading |= time.has("FADING")
        if len(numbers) == 2:
            self._span(time, numbers[0], numbers[1] + 1)
        elif time.has("LAST"):
            self._span(time, *((0, -numbers[0]) if first.name == "UNTIL" else (-numbers[0], None)))
        elif time.has("EARLY"):
            self.found.ends_in_deadline = True
            self._span(time, until=EARLY)
        elif time.has("LATE"):
            self._span(time, *((LATE, None) if first.name == "LATE" else (0, LATE)))
        elif time.has("END"):
            return
        elif first.name == "BY":
            self.found.due = numbers[0]
        elif first.name in ("AFTER", "FROM", "AT", "ON"):
            self._span(time, since=numbers[0])
        else:
            is_lasting = first.name == "UNTIL" or first.words[0].text.casefold() in ("for", "during")
            self.found.ends_in_deadline = not is_lasting
            self._span(time, until=numbers[0])

    def _condition(self, condition: Node) -> None:
        word, requests = condition.parts[0].name, condition.all("request")
        if word == "BEFORE" and not self.is_negated:
            self.found.first_of += requests
            return
        tests = [test for request in requests for test in self._tests(request)]
        if condition.has("OR"):
            if len({replace(test, terms=()) for test in tests}) > 1 or tests[0].negated or tests[0].total:
                raise Misreading("give each of these conditions a sentence of its own", condition.words)
            tests = [replace(tests[0], terms=tuple(term for test in tests for term in test.terms))]
        several = self.requests.lexicon.several
        if (
            len(tests) == 1 and tests[0].terms[0].entity in several and not tests[0].total
        ):  # each entity has its own time
            self._narrow(where=tuple(tests) if word in ("IF", "AFTER") else (_opposite(tests, condition),))
        elif word in ("UNTIL", "BEFORE"):
            self._narrow(before=tuple(tests))
        elif word == "AFTER":
            self._narrow(after=tuple(tests))
        elif len(tests) == 1 and self._is_event(tests[0]):  # "if you have the key" is true from the touch on
            is_so = tests[0].negated == (word == "UNLESS")
            self._narrow(**{"after" if is_so else "before": (replace(tests[0], negated=False),)})
        else:
            self._narrow(where=(_opposite(tests, condition),) if word == "UNLESS" else tuple(tests))

    def _tests(self, request: Node) -> list[Condition]:
        """Return a request as conditions. One that leaves out its verb or its noun has that of the clause."""
        if not request.has("verb"):
            with suppress(Misreading):
                return self.requests.conditions(request, Context(), verb_of(self.statement))
        elif (
            verb_of(request).kind in ("HAVE", "GET") and request.has("extent") and not request.has("things", "subject")
        ):
            return self.requests.conditions(request, Context(subject=self.statement.words[-1:]))
        return self.requests.conditions(request, Context())

    def _is_event(self, test: Condition) -> bool:
        """Tell whether a condition is about meeting a thing that the game counts, which is true only for a moment."""
        lexicon, term = self.requests.lexicon, test.terms[0]
        is_meeting = term in lexicon.propositions and term.predicate != "is" and not lexicon.makers([term])
        return is_meeting and self.requests.topics.count_of([term]) is not None


def _opposite(conditions: Sequence[Condition], part: Node) -> Condition:
    if len(conditions) != 1:
        raise Misreading("an exception has one condition", part.words)
    return replace(conditions[0], negated=not conditions[0].negated)


def other_occasions(occasion: Occasion) -> Iterator[Occasion]:
    """Yield occasions that together cover all that one leaves out."""
    yield from (Occasion((replace(test, negated=not test.negated),)) for test in occasion.where)
    if occasion.since:
        yield Occasion(until=occasion.since)
    if occasion.until is not None:
        yield Occasion(since=occasion.until)
    if occasion.after:
        yield Occasion(before=occasion.after)
    if occasion.before:
        yield Occasion(after=occasion.before)
