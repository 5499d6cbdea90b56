"""The edits that one parse of a sentence makes, clause by clause."""

from collections.abc import Callable

from msgspec.structs import replace

from reasoner.domain import Source
from reasoner.instruction.clauses import Clause, begun, is_negated
from reasoner.instruction.influences import influence
from reasoner.instruction.lexicon import Lexicon
from reasoner.instruction.occasions import AdjunctReader, Adjuncts
from reasoner.instruction.orders import Orders
from reasoner.instruction.priorities import Priorities
from reasoner.instruction.requests import Requests
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading
from reasoner.lattice.edits import Edit, wishing


class Interpreter:
    """Gives the parses of one sentence their meaning."""

    def __init__(self, lexicon: Lexicon, sentence: str) -> None:
        self.requests = Requests(lexicon, Source("instruction", sentence))
        self.orders, self.priorities = Orders(self.requests), Priorities(self.requests)

    def edits(self, parse: Node) -> list[Edit]:
        """Return what a parse means, or raise `Misreading`. Adjuncts that open a sentence hold until others do."""
        made: list[list[Edit]] = []
        opening: list[Node] = []
        joint, was_negated, had_adjunct = None, False, False
        for part in parse.parts:
            if part.name == "opening":
                opening = part.all("adjunct")
                if opening[-1].parts[-1].name == "ONLY":
                    raise Misreading('this "only" belongs to what follows it', part.words)
            elif part.name == "joint":
                joint = part
            else:
                if part.name == "terse" and any(node.name == "verb" for node in parse.parts[0].walk()):
                    raise Misreading("this needs a comma before it", part.words)
                part = _as_clause(part)
                statement, is_parallel = part.parts[0], had_adjunct and part.has("adjunct") and not was_negated
                negated, had_adjunct = _shares_negation(joint, statement, was_negated, is_parallel), part.has("adjunct")
                if statement.name == "waiting":  # "wait until turn 9 to sail" is "do not sail until turn 9"
                    part, negated = (
                        part._replace(parts=(statement.parts[-1], statement.parts[1], *part.parts[1:])),
                        True,
                    )
                    statement = part.parts[0]
                was_negated = negated or is_negated(statement)
                adjuncts = AdjunctReader(self.requests, statement, was_negated)
                clause = Clause(
                    statement, adjuncts.read(opening + part.all("adjunct")), negated, not part.has("adjunct")
                )
                if joint and joint.has("THEN"):
                    made[-1] = self._put_first(made[-1], clause)
                if statement.name not in ("request", "focus", "opinion") and (
                    negated or _has_more_than_occasion(clause.adjuncts)
                ):
                    raise Misreading("this does not go with the rest of the clause", part.words)
                made.append(self._read(clause))
                opening = [one for one in opening if not one.has("FIRST")]
        return list(dict.fromkeys(edit for edits in made for edit in edits))

    def _read(self, clause: Clause) -> list[Edit]:
        match clause.statement.name:
            case "request":
                return self.priorities.linked(clause) or self.orders.request(clause)
            case "influence":
                return influence(clause, self.requests.lexicon, self.requests.source)
        read: Callable[[Clause], list[Edit]] = getattr(self.priorities, clause.statement.name)
        return read(clause)

    def _put_first(self, earlier: list[Edit], later: Clause) -> list[Edit]:
        """Return the edits of what comes before "then", and make what comes after it wait for that."""
        wishes = [edit.wish for edit in earlier if edit.wish]
        if not wishes:
            raise Misreading('only something to reach can come before "then"', later.statement.words)
        occasion, last = later.adjuncts.occasion, wishes[-1].occasion
        if last.until is not None or last.before:
            later.adjuncts.occasion = replace(occasion, since=last.until or occasion.since, after=last.before)
            return earlier
        done = tuple(test for wish in wishes for test in begun(wish, later.statement))
        later.adjuncts.occasion = replace(occasion, after=occasion.after + done)
        soon = [replace(wish, due=wish.due or 0) if wish.kind in ("achieve", "level") else wish for wish in wishes]
        return [edit for edit in earlier if not edit.wish] + [edit for wish in soon for edit in wishing(wish)]


def _as_clause(part: Node) -> Node:
    """Return a clause as it is, and the "more ore" of "less salt more ore" as one."""
    if part.name != "terse":
        return part
    (how_much, phrase), words = part.parts, part.words
    thing = Node("thing", (Node("amount", (how_much,), how_much.words), phrase), words)
    return Node("clause", (Node("request", (Node("things", (thing,), words),), words),), words)


def _shares_negation(joint: Node | None, statement: Node, was_negated: bool, is_parallel: bool) -> bool:
    """Tell whether a clause is under the negation of the one before it. Otherwise each has its own polarity.

    A bare noun is a clause only after "then", or where it has a time of its own: "ore first, salt later".
    """
    if joint is None:
        return False
    is_bare = statement.name == "request" and all(part.name == "things" for part in statement.parts)
    amount = next((node for node in statement.walk() if node.name == "amount"), None)
    if is_bare and not (is_parallel or joint.has("THEN", "WITHOUT") or (amount and not amount.has("A"))):
        raise Misreading("this belongs to the list before it", statement.words)
    if joint.has("OR") and not was_negated:
        raise Misreading("choose one of these", joint.words)
    inherits = joint.has("OR") or (was_negated and _is_gerund(statement) and not statement.has("mood"))
    return joint.has("WITHOUT") or (inherits and not is_negated(statement))


def _is_gerund(statement: Node) -> bool:
    verb = statement.one("verb")
    return verb is not None and verb.words[0].text.casefold().partition(" ")[0].endswith("ing")


def _has_more_than_occasion(adjuncts: Adjuncts) -> bool:
    return bool(adjuncts.is_only or adjuncts.first_of or adjuncts.purposes or adjuncts.exceptions or adjuncts.due)
