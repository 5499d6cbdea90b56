"""What a clause's adjuncts say: when it holds, for which entities, how soon, and with what exceptions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from reasoner.domain import IS, Condition
from reasoner.instruction.demands import EVERYWHERE, Context, Scope
from reasoner.instruction.predication import Predication
from reasoner.instruction.requests import OWN, Adjunct, Noun, Request, Verb
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misparse, Misreading, Refusal
from reasoner.lattice.wish import Occasion

EARLY, LATE = 0.3, 0.7  # the shares of a game's length at which its early part ends, and its late part begins


@dataclass
class Adjuncts:
    occasion: Occasion = field(default_factory=Occasion)
    scope: Scope = field(default_factory=Scope)
    due: float | None = None
    ends_in_deadline: bool = False  # "before turn 30" is a deadline for a target, and an end for anything else
    is_clearing: bool = field(default=False, compare=False)  # the verb makes "none left" a target, and no ban
    is_only: bool = False  # "only after turn 30": not at any other time
    is_repeated: bool = field(default=False, compare=False)  # "whenever": one is wanted each time
    is_fading: bool = False
    is_again: bool = False
    is_in_order: bool = False
    is_given: bool = field(default=False, compare=False)  # there is any adjunct at all
    first_of: list[Request] = field(default_factory=list)  # the requests after "before", which have to wait
    purposes: list[Request] = field(default_factory=list)
    exceptions: list[Noun] = field(default_factory=list)


class AdjunctReader:
    """Gathers the adjuncts of one clause. A condition without a verb has that of the clause."""

    def __init__(self, predication: Predication, verb: Verb, is_negated: bool) -> None:
        self.predication, self.verb, self.is_negated, self.found = predication, verb, is_negated, Adjuncts()

    def read(self, adjuncts: Sequence[Adjunct]) -> Adjuncts:
        self.found.is_given = bool(adjuncts)
        self.found.is_clearing = self.verb.kind in ("DESTROY", "GET", OWN) and not self.is_negated
        for part, is_only, requests, nouns in adjuncts:
            self.found.is_only |= is_only
            match part.name:
                case "time":
                    self._time(part)
                case "condition":
                    self._condition(part, requests)
                case "scope" if part.has("WITH") and nouns[0].amount.is_level and self.verb.kind == OWN:
                    # "attack with at least 5 ships"
                    self._narrow(where=tuple(self._tests(Request(part.words, verb=Verb("HAVE"), objects=nouns), True)))
                case "scope" if not any(noun.words for noun in nouns):  # "on anybody"
                    pass
                case "lack" if self.is_negated:
                    having = Request(part.words, verb=Verb("HAVE"), objects=nouns)
                    self._condition(Node("condition", (Node("UNLESS", (), part.words),), part.words), [having])
                case "lack":
                    raise Misreading("say what to avoid", part.words)
                case "scope":
                    self.found.scope = self.found.scope.within(self._scope(part, nouns))
                case "EVERYWHERE":
                    self.found.scope = self.found.scope.within(Scope(EVERYWHERE))
                case "exception" if scope := part.one("scope"):
                    self._narrow(where=(_opposite(self._scope(scope, nouns).where, part),))
                case "exception" if self.found.scope.entity and not self.is_negated:  # "in every port but this"
                    others = Scope("", (_opposite(self._scope(part, nouns).where, part),))
                    self.found.scope = self.found.scope.within(others)
                case "exception":
                    self.found.exceptions += nouns
                case "purpose":
                    is_noun = not (requests[0].verb.kind or requests[0].frame.words)
                    if (part.words[0].folded == "for") != is_noun and requests[0].verb.form != "ing":
                        raise Misreading("this names no purpose", part.words)
                    self.found.purposes += requests
                case "FIRST" | "SOON":
                    if self.is_negated and not any(word.folded in ("immediately", "at once") for word in part.words):
                        raise Misreading("say until when this is forbidden", part.words)
                    self.found.due = 0
                case "AGAIN":
                    self.found.is_again = True
                case "IN_ORDER":
                    self.found.is_in_order = True
        occasion = self.found.occasion
        if occasion.until is not None and 1 <= occasion.since >= occasion.until >= 0:
            words = [word for adjunct in adjuncts for word in adjunct.node.words]
            raise Refusal("this would end before it begins", words)
        return self.found

    def _scope(self, part: Node, nouns: Sequence[Noun]) -> Scope:
        scope, *others = scopes = [self.predication.scope(noun) for noun in nouns]
        if others:  # "with ships or rafts"
            tests = [test for one in scopes for test in one.where]
            is_alike = len({(one.entity, len(one.where)) for one in scopes}) == 1 and len(scope.where) == 1
            if not is_alike or any(test != Condition(test.terms) for test in tests):
                raise Misreading("give each of these a sentence of its own", part.words)
            scope = Scope(scope.entity, (Condition(tuple(term for test in tests for term in test.terms)),))
        if part.has("WITH") and not scope.where:
            raise Misreading("this names no kind of actor", part.words)
        return scope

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
        elif first.name in ("AFTER", "FROM", "AT"):
            self._span(time, since=numbers[0])
        else:
            is_lasting = first.name in ("UNTIL", "DURING", "NUMBER") or first.words[0].folded == "for"
            self.found.ends_in_deadline = not is_lasting
            self._span(time, until=numbers[0])

    def _condition(self, condition: Node, requests: Sequence[Request]) -> None:
        word = condition.parts[0].name.replace("DURING", "IF")
        is_of_time = condition.words[0].folded in ("through", "over", "up to")
        if is_of_time or (condition.has("DURING") and not requests[0].is_bare):
            raise Misparse("this needs a time", condition.words)
        if word == "BEFORE" and not self.is_negated:
            self.found.first_of += requests
            return
        tests = [test for request in requests for test in self._tests(request, word in ("IF", "UNLESS"))]
        if condition.words[0].folded in ("where", "wherever", "without", "with no"):  # there, and not just anywhere
            tests = [replace(test, total=False) if self._is_fixture(test) else test for test in tests]
        self.found.is_repeated |= condition.words[0].folded in ("whenever", "every time", "each time", "any time")
        is_tallied = any(test.change for test in tests)
        if is_tallied and word in ("IF", "UNLESS"):  # what has happened so often is so for good
            if word == "UNLESS" and tests[1:]:
                raise Misreading("an exception has one condition", condition.words)
            word = "AFTER" if word == "IF" else "UNTIL"
        if condition.has("OR"):
            if len({replace(test, terms=()) for test in tests}) > 1 or tests[0].negated or tests[0].total:
                raise Misreading("give each of these conditions a sentence of its own", condition.words)
            tests = [replace(tests[0], terms=tuple(term for test in tests for term in test.terms))]
        several = self.predication.lexicon.several
        is_for_each = len(tests) == 1 and tests[0].terms[0].entity in several and not (tests[0].total or is_tallied)
        if is_for_each:  # each entity has its own time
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

    def _tests(self, request: Request, is_passing: bool = False) -> list[Condition]:
        if request.is_bare and any(noun.pronoun for noun in request.objects):
            raise Misreading("this is no condition", request.words)
        context = Context(about=self.found.scope.entity, is_passing=is_passing)
        if not request.verb.kind and not request.frame.words and self.verb.can_be("GET", "MAKE"):
            with suppress(Misreading):
                return self.predication.conditions(request, context, self.verb)
        return self.predication.conditions(request, context)

    def _is_fixture(self, test: Condition) -> bool:
        """Tell whether a condition asks if there is a thing of the sort that one entity has, such as a ship's sail."""
        term, lexicon = test.terms[0], self.predication.lexicon
        return (
            test.least == 1 and term in lexicon.propositions and term.entity in lexicon.several and term.predicate != IS
        )

    def _is_event(self, test: Condition) -> bool:
        """Tell whether a condition is about meeting a thing, which is true only for a moment."""
        term = test.terms[0]
        return term in self.predication.lexicon.propositions and bool(self.predication.things.left_of([term]))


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
