"""The edits that one parse of a sentence makes, clause by clause."""

from collections.abc import Sequence

from msgspec.structs import replace

from reasoner.domain import Source
from reasoner.instruction import judgements
from reasoner.instruction.amounts import Amount, amount_of
from reasoner.instruction.clauses import Clause
from reasoner.instruction.frames import NEGATIONS, Frame, frame_of
from reasoner.instruction.influences import influence
from reasoner.instruction.lexicon import Lexicon
from reasoner.instruction.occasions import AdjunctReader
from reasoner.instruction.orders import Orders
from reasoner.instruction.predication import Predication
from reasoner.instruction.priorities import Priorities
from reasoner.instruction.requests import NO_VERB, OWN, Adjunct, Discourse, Noun, Request, Verb
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misparse, Misreading, Refusal, text_of
from reasoner.lattice.edits import Edit

_OF_ONE_CLAUSE = ("FIRST", "SECOND", "SOON")  # other adjuncts that open a sentence hold for all its clauses


class Interpreter:
    """Gives one parse its meaning. `about` is what the text has spoken of before."""

    def __init__(self, lexicon: Lexicon, sentence: str, about: Sequence[Noun]) -> None:
        self.lexicon, self.predication = lexicon, Predication(lexicon, Source("instruction", sentence))
        self.orders = Orders(self.predication)
        self.priorities = Priorities(self.orders)
        self.discourse = Discourse(lexicon.foe, about, lambda noun: lexicon.entity(noun) in lexicon.actors)
        self.opening: list[Adjunct] = []
        self.previous: Clause | None = None

    def edits(self, parse: Node) -> list[Edit]:
        """Return what a parse means, or raise `Misreading`."""
        made: list[list[Edit]] = []
        for joint, part in zip((None, *parse.parts), parse.parts, strict=False):
            if part.name == "joint":
                continue
            joint = joint if joint and joint.name == "joint" else None
            clause = self._terse(part) if part.name == "terse" else self._clause(part, joint)
            seconds = [node.words[0].folded for node in part.walk() if node.name == "SECOND"]
            is_ranked = (
                seconds == ["second"] and bool(made) and all(map(_is_endless, made[-1]))
            )  # "ore first, salt second"
            is_later = (joint and joint.has("THEN")) or (seconds and not is_ranked)
            if seconds not in ([], ["second"]) and not made:
                raise Misreading("say in the same sentence what comes before this", part.words)
            is_put_off = any(node.name == "LATE" and node.words[0].folded == "later" for node in part.walk())
            if is_put_off and made and all(edit.wish and edit.wish.due == 0 for edit in made[-1]):
                is_later, clause.adjuncts.occasion = True, replace(clause.adjuncts.occasion, since=0)
            if is_later and made:
                made[-1] = self.orders.put_first(made[-1], clause)
            made.append(self._read(clause))
            self.previous = clause
        if len(parse.parts) == 1 and _only_names(clause):
            raise Misreading("say what you want of this", parse.words, [f"more {text_of(parse.words)}"])
        return list(dict.fromkeys(edit for edits in made for edit in edits))

    def _clause(self, part: Node, joint: Node | None) -> Clause:
        discourse, previous = self.discourse, self.previous
        opening, closing = part.one("opening"), part.one("closing")
        statement = next((one for one in part.parts if one.name not in ("opening", "frame", "closing")), part)
        frames = [*(opening.all("frame") if opening else ()), *part.all("frame")]
        if opening and any(one.parts[-1].name == "ONLY" for one in opening.all("frame", "adjunct")):
            raise Misparse('this "only" belongs to what follows it', opening.words)
        before = [discourse.adjunct(one) for one in (opening.all("adjunct") if opening else ())]
        lasting = [one for one in before if one.node.name not in _OF_ONE_CLAUSE]
        self.opening, before = lasting or self.opening, before if lasting else before + self.opening
        if statement.name == "focus" and (who := statement.one("subject")):  # "ships should focus on speed"
            if who.has("EXCEPT"):
                raise Misreading("put the exception at the end", who.words)
            before = [*before, Adjunct(who._replace(name="scope"), False, [], discourse.nouns(who.parts[0]))]
        frame, requests = self._statement(
            statement, frames, is_elided=statement is part, has_closing=bool(closing or opening)
        )
        if opening and requests and requests[0].verb.form == "s" and not (requests[0].subjects or frame.words):
            raise Misparse("this verb belongs to the condition before it", requests[0].verb.words)
        about, last = discourse.about, discourse.last
        after = [
            discourse.adjunct(one) for one in (*statement.all("adjunct"), *(closing.all("adjunct") if closing else ()))
        ]
        discourse.about, discourse.last = about, last
        is_parallel = bool(previous and not previous.is_introduced and after and not previous.is_negative)
        negated = self._shares_negation(joint, statement, frame, requests, is_parallel) or statement.name == "waiting"
        if statement is part or statement.name == "waiting":
            statement = statement._replace(name="request")
        if statement.name == "request":
            requests = [_as_asked(self._with_verb(requests[0], joint))]
            frame = requests[0].frame
            is_repeated = previous and [one.words for one in previous.requests[:1]] == [requests[0].words]
            if previous and is_repeated and not (before or after or frame.negated):
                return previous._replace(statement=statement, frame=frame, requests=requests)
        verb = requests[0].verb if requests else NO_VERB
        is_negative = (
            negated or frame.negated or any(noun.amount.kind == "no" for one in requests for noun in one.objects[:1])
        )
        adjuncts = AdjunctReader(self.predication, verb, is_negative).read(before + after)
        adjuncts.is_only |= part.parts[0].name == "frame" and statement.parts == part.parts and frame.last == "ONLY"
        return Clause(statement, frame, requests, adjuncts, negated, not after)

    def _statement(
        self, statement: Node, frames: list[Node], is_elided: bool, has_closing: bool
    ) -> tuple[Frame, list[Request]]:
        """Return the frame of a statement and its requests. "But not in port" repeats the one before."""
        discourse = self.discourse
        if is_elided:
            frame = frame_of(frames)
            is_whole = frame.last in ("STOP", "NOT") or (has_closing and frame.last == "ONLY")
            if not is_whole or not self.previous or not self.previous.requests:
                raise Misparse("the sentence stops short", statement.words[-1:])
            said = self.previous.requests[0]
            if not (said.is_uncounted or has_closing):  # "two ships, and stop there"
                ceiling = _no_more_than(said, Request((), objects=(Noun(amount=Amount("no"), pronoun="-"),)))
                if ceiling is None:
                    raise Misreading("it is unclear what is to stop", statement.words)
                return ceiling.frame, [ceiling]
            objects = tuple(noun._replace(amount=Amount()) for noun in said.objects)
            return frame, [said._replace(frame=frame, objects=objects, extent=Amount())]
        if statement.name in ("request", "waiting"):
            request = discourse.request(statement.one("said") or statement, frames, is_main=True)
            return request.frame, [request]
        inner, discourse.has_asked = statement.all("frame"), True
        binding = (*NEGATIONS, "IS", *["TO"] * (statement.name == "judgement"))
        if statement.parts[0].name == "wanted" and frames and frames[-1].parts[-1].name in binding:
            raise Misparse("this belongs to what follows it", frames[-1].words)
        if statement.parts[0].name == "grade" and inner and any(part.name in NEGATIONS for part in inner[0].parts):
            raise Misparse("this belongs to what follows it", inner[0].words)
        if statement.parts[0].name == "grade" and any("WORD" in word.classes for word in statement.parts[0].words[:1]):
            raise Misparse("this is one of the game's things", statement.words[:1])  # "key first"
        grade = statement.parts[-1]
        is_noun = grade.name == "grade" and (grade.has("GOAL") or "WORD" in grade.words[-1].classes)
        if statement.parts[0].name == "wanted" and is_noun and not inner:  # "score a goal", "get the key"
            raise Misreading('this needs an "is"', statement.words)
        if statement.name == "judgement" and inner and not inner[0].has("IS", "MUST", "NOT"):
            raise Misparse("these verbs do not go together", inner[0].words)
        return frame_of([*frames, *inner]), [discourse.request(wanted) for wanted in statement.all("wanted")]

    def _terse(self, part: Node) -> Clause:
        """Read the "more ore" of "less salt more ore", or the "not salt" of "load ore not salt"."""
        (how_much, phrase), previous = part.parts, self.previous
        assert previous
        frame = Frame(how_much.name == "NOT")
        noun = Noun(phrase.words, amount_of(part._replace(parts=(how_much,))))
        verb = previous.requests[0].verb if previous.requests else NO_VERB
        is_terse = any(one.amount.kind for said in previous.requests[:1] for one in said.objects)
        if not (frame.negated or is_terse):
            raise Misreading("this needs a comma before it", part.words)
        request = Request(part.words, frame, verb, (noun,))
        adjuncts = AdjunctReader(self.predication, verb, frame.negated).read(self.opening)
        return Clause(part._replace(name="request"), frame, [request], adjuncts, False)

    def _with_verb(self, request: Request, joint: Node | None) -> Request:
        """Give "then salt" or "but no more than 7" the verb of the clause before."""
        earlier = self.previous.requests[0] if self.previous and self.previous.requests else None
        if earlier and (ceiling := _no_more_than(earlier, request)):
            return ceiling
        is_lone_word = len(request.words) == 1 and not (request.verb.kind or request.is_bare)
        if earlier and not earlier.is_uncounted and is_lone_word:
            raise Misreading("put this beside its number", request.words)  # "two ships in port, minimum"
        if earlier and joint and joint.has("THEN") and self._is_name_and_verb(request):
            if earlier.verb.kind != OWN:
                raise Refusal("this is a name as well as a verb: say what to do with it", request.words)
            return request._replace(verb=earlier.verb, objects=(Noun(request.words),))
        is_gapped = not request.verb.kind and not request.subjects and request.frame.classes <= {"NOT"}
        if not (earlier and joint and is_gapped and self.previous) or earlier.is_passive or self.previous.is_negative:
            return request
        is_pronoun = any(noun.pronoun for noun in request.objects[:1])
        needs_verb = request.is_bare or request.frame.negated or earlier.verb.kind == "DESTROY" or is_pronoun
        return request._replace(verb=earlier.verb) if needs_verb else request

    def _is_name_and_verb(self, request: Request) -> bool:
        is_verb = request.verb.kind == OWN and len(request.words) == 1 and not request.frame.words
        return is_verb and text_of(request.words).casefold() in map(str.casefold, self.lexicon.by_name)

    def _shares_negation(
        self, joint: Node | None, statement: Node, frame: Frame, requests: Sequence[Request], is_parallel: bool
    ) -> bool:
        """Tell whether a clause is under the negation of the one before it. Otherwise each has its own polarity.

        A bare noun is a clause only after "then", or where it has a time of its own: "ore first, salt later".
        """
        if joint is None or self.previous is None:
            return False
        was_negated, request = self.previous.is_negative, requests[0] if statement.name == "request" else None
        if request and request.is_bare and not (is_parallel or joint.has("THEN", "WITHOUT", "SO")):
            raise Misparse("this belongs to the list before it", statement.words)
        if joint.has("SO") and frame.has("MAY") and not frame.negated:
            raise Misreading("this gives a purpose, and no leave", frame.words)
        if joint.has("OR") and not was_negated:
            raise Misreading("choose one of these", joint.words)
        is_gerund = bool(request and request.verb.form == "ing" and not frame.words)
        if joint.has("WITHOUT") and not is_gerund:
            raise Misreading("say without doing what", statement.words)
        if joint.has("BY") and (was_negated or not is_gerund):  # "gain speed by fitting sails" asks for both
            raise Misparse("this names no means", statement.words)
        return joint.has("WITHOUT") or ((joint.has("OR") or (was_negated and is_gerund)) and not frame.negated)

    def _read(self, clause: Clause) -> list[Edit]:
        statement, adjuncts, priorities = clause.statement, clause.adjuncts, self.priorities
        if statement.name == "request" and clause.is_negative and _is_goal_verb(clause.requests[0].verb):
            affirmed = clause.requests[0]._replace(frame=Frame())  # "stop maximizing speed" does not forbid it to rise
            return priorities.switched(clause._replace(requests=[affirmed]), is_on=False)
        if statement.name == "request":
            return priorities.linked(clause) or self.orders.request(clause)
        of_requests = adjuncts.is_only, adjuncts.first_of, adjuncts.purposes, adjuncts.exceptions, adjuncts.is_in_order
        if any(of_requests) and not any(node.name in ("ALLOWED", "FORBIDDEN") for node in statement.walk()):
            raise Misreading("this does not go with the rest of the clause", statement.words)
        if clause.is_negative and statement.name in ("influence", "weighting", "retraction"):
            raise Misreading("it is unclear what is wanted instead", clause.frame.words)
        match statement.name:
            case "influence":
                return influence(clause, self.lexicon, self.predication.source)
            case "weighting":
                return priorities.weighting(clause)
            case "retraction":
                return priorities.retraction(clause)
            case "switch":
                return priorities.switched(clause, statement.has("RESUME") != clause.is_negative)
        read = {"judgement": judgements.judgement, "focus": judgements.focus, "preference": judgements.preference}
        return read[statement.name](clause, priorities)


def _is_endless(edit: Edit) -> bool:
    return edit.wish is None or edit.wish.kind in ("more", "less")


def _only_names(clause: Clause) -> bool:
    """Tell whether a clause is nothing but nouns, which could be wanted or feared."""
    if clause.statement.name != "request" or clause.statement.words != tuple(clause.requests[0].words):
        return False
    (request,) = clause.requests
    is_marked = (
        any(noun.amount.kind or noun.is_only for noun in request.objects) or request.extent.side or request.results
    )
    return request.is_bare and not (is_marked or clause.is_negative) and not clause.adjuncts.is_given


def _is_goal_verb(verb: Verb) -> bool:
    return any(word.folded.startswith(("maximi", "minimi", "optimi")) for word in verb.words)


def _as_asked(request: Request) -> Request:
    """Return what a request asks for. A complaint of too much asks for less, and "we are at war" for nothing."""
    frame, amounts = request.frame, [request.extent, *(noun.amount for noun in request.objects + request.subjects)]
    said = " ".join(word.folded for amount in amounts for word in amount.words)
    if said.startswith("too") and frame.is_neutral and not frame.negated:
        is_excess = any(amount.kind == "so many" for amount in amounts)
        return request._replace(frame=frame._replace(negated=is_excess))
    if said == "enough" and frame.is_neutral and not frame.negated and (frame.has("YOU") or not request.verb.kind):
        objects = tuple(noun._replace(amount=Amount()) for noun in request.objects)
        return request._replace(frame=Frame(negated=True), verb=NO_VERB, objects=objects)
    is_label = not (request.verb.kind or frame.words or request.extent.is_percent)
    if request.extent.kind == "number" and is_label and len(request.extent.words) == 1:  # "ore 100"
        raise Misreading('say "at least" or "at most" with this', request.extent.words)
    has_subject = bool(request.subjects) or frame.has("YOU")
    is_having = request.verb.kind == "HAVE" and request.verb.words[0].folded.startswith("ha")
    is_stative = is_having or (frame.has("IS", "PERFECT") and not frame.says("be", "no "))
    if frame.is_neutral and is_stative and has_subject and "not enough" not in said:
        raise Misreading("this tells how things are, and not what you want", [*frame.words, *request.words])
    return request


def _no_more_than(earlier: Request, request: Request) -> Request | None:
    """Read the end of "two ships, and never more" as "at most two ships"."""
    amount = request.objects[0].amount if request.objects and request.objects[0].pronoun == "-" else None
    said = amount if amount and amount.kind else request.extent
    is_no_more = amount and not request.verb.kind and said.kind == ("more" if request.frame.negated else "no")
    if not is_no_more or len(earlier.objects) != 1 or not earlier.objects[0].amount.is_level:
        return None
    noun = earlier.objects[0]
    ceiling = noun.amount._replace(kind="bounds", least=None, most=noun.amount.most or noun.amount.least)
    return earlier._replace(objects=(noun._replace(amount=ceiling, is_only=False),), frame=Frame())
