"""The edits of a request with all its adjuncts: wishes, restrictions with "only", and permissions."""

from collections.abc import Sequence
from itertools import product

from msgspec.structs import replace

from reasoner.domain import Term
from reasoner.instruction.clauses import Clause, begun, is_negated, timed
from reasoner.instruction.demands import Context, Verb
from reasoner.instruction.occasions import Adjuncts, other_occasions
from reasoner.instruction.requests import ClauseReader, verb_of
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading, TwoReadings
from reasoner.lattice.edits import Edit, wishing
from reasoner.lattice.structure import Goal
from reasoner.lattice.wish import Occasion, Wish


class Orders(ClauseReader):
    """Reads requests, restrictions and permissions."""

    def request(self, clause: Clause) -> list[Edit]:
        request, adjuncts = clause.statement, clause.adjuncts
        moods = {mood.parts[0].name for mood in request.all("mood")} | {part.name for part in request.parts}
        negated = clause.negated or is_negated(request)
        things = [node for listing in request.all("things") for node in listing.all("thing")]
        is_only = (
            any(subject.parts[0].has("ONLY") for subject in request.all("subject"))
            or "ONLY" in moods
            or any(amount.has("ONLY") for thing in things for amount in thing.all("amount"))
        )
        if request.parts[-1].name == "ONLY" and not clause.is_introduced:
            raise Misreading('this "only" belongs to what follows it', request.words)
        if is_only or adjuncts.is_only or request.has("ONLY"):
            try:
                return self._restriction(clause)
            except Misreading:  # "just" is mere emphasis where there is nothing for it to leave out
                if adjuncts.is_only or not any(word.text.casefold() == "just" for word in request.words):
                    raise
        if {"ALLOW", "ALLOWED"} & moods or (
            not negated and (adjuncts.is_again or ("LET" in moods and request.has("YOU")))
        ):
            return self._permission(clause)
        if {"FIRST", "SOON"} & moods:
            adjuncts.due = 0
        wishes = [timed(wish, adjuncts) for wish in self.requests.wishes(request, clause.context)]
        wishes = self._excepting(wishes, clause)
        for later in adjuncts.first_of:
            done = tuple(test for wish in wishes for test in begun(wish, request))
            wishes += [
                replace(one, occasion=replace(one.occasion, before=done)) for one in self._barring(later, clause)
            ]
        for purpose in adjuncts.purposes:
            if not purpose.has("verb") and not any(thing.has("amount") for thing in purpose.walk()) and negated:
                raise Misreading("it is unclear what this adds", purpose.words)
            wishes += [timed(wish, adjuncts) for wish in self.requests.wishes(purpose, Context())]
        return [edit for wish in wishes for edit in wishing(wish)]

    def _barring(self, request: Node, clause: Clause) -> list[Wish]:
        """Return the prohibitions of what a request names, with the clause's verb if it has none of its own."""
        context, verb = Context(clause.adjuncts.scope, negated=True), verb_of(clause.statement)
        try:
            wishes = self.requests.wishes(request, context, Verb() if request.has("verb") else verb)
        except Misreading:
            wishes = self.requests.wishes(request, context)
        if any(wish.kind != "never" and not (wish.kind == "level" and wish.most is not None) for wish in wishes):
            raise Misreading("this is not something that can be held back", request.words)
        return wishes

    def _restriction(self, clause: Clause) -> list[Edit]:
        """Read "only": of an occasion, it forbids at all others; of a thing, it forbids the verb's other things."""
        request, adjuncts = clause.statement, clause.adjuncts
        if clause.negated or is_negated(request) or adjuncts.first_of or adjuncts.purposes or adjuncts.exceptions:
            raise Misreading('it is unclear what "only" leaves out here', request.words)
        occasion = replace(adjuncts.occasion, where=adjuncts.scope.where + adjuncts.occasion.where)
        if request.has("subject") and occasion == Occasion() and any(mood.has("ONLY") for mood in request.all("mood")):
            raise Misreading("say what these should never do", request.words)
        wishes = self.requests.wishes(request, Context())
        if all(wish.kind == "level" and wish.least and request.numbers for wish in wishes):
            ceilings = (replace(wish, least=None, most=wish.least) for wish in wishes)
            return [edit for wish in ceilings for edit in wishing(timed(wish, adjuncts))]
        barred = self._barring(request, clause._replace(adjuncts=Adjuncts()))
        if request.has("subject") and barred[0].occasion.where:
            occasion = replace(occasion, where=barred[0].occasion.where + occasion.where)
            barred = [replace(wish, occasion=Occasion()) for wish in barred]
        is_before_verb = any(mood.has("ONLY") for mood in request.all("mood"))
        is_of_things = (
            not adjuncts.is_only and (not is_before_verb or clause.is_introduced) and not request.has("subject")
        )
        is_of_things &= not any(mood.has("ALLOW") for mood in request.all("mood")) and not request.has("ALLOWED")
        if (
            is_before_verb
            and not is_of_things
            and occasion.until is not None
            and barred[0].actions[:1]
            and barred[0].actions[0].argument
        ):
            raise TwoReadings(
                '"only" could mean nothing else until then, or not afterwards: put the time first, or after "only"',
                request.words,
            )
        if occasion == Occasion() or is_of_things:
            named = [action for wish in barred for action in wish.actions]
            others = self._siblings(named, request) if not barred[0].occasion.where else ()
            if barred[0].occasion.where:
                where = tuple(replace(test, negated=True) for wish in barred for test in wish.occasion.where)
                return wishing(replace(barred[0], occasion=replace(occasion, where=occasion.where + where)))
            return wishing(Wish("never", self.source, actions=others, occasion=occasion))
        pairs = product(barred, other_occasions(occasion))
        wishes = [replace(one, occasion=replace(other, where=one.occasion.where + other.where)) for one, other in pairs]
        return [edit for wish in wishes for edit in wishing(wish)]

    def _siblings(self, named: Sequence[Term], request: Node) -> tuple[Term, ...]:
        verbs = {action[:2] for action in named if action.argument}
        if not verbs:
            raise Misreading('it is unclear what "only" leaves out here', request.words)
        return tuple(action for action in self.lexicon.actions if action[:2] in verbs and action not in named)

    def _excepting(self, wishes: list[Wish], clause: Clause) -> list[Wish]:
        for exception in clause.adjuncts.exceptions:
            spared = {action for wish in self._barring(exception, clause) for action in wish.actions}
            if not spared or any(wish.kind != "never" or not spared < {*wish.actions} for wish in wishes):
                raise Misreading("this is not among the things that are forbidden", exception.words)
            wishes = [replace(wish, actions=tuple(one for one in wish.actions if one not in spared)) for wish in wishes]
        return wishes

    def _permission(self, clause: Clause) -> list[Edit]:
        """Lift a prohibition. Leave for some occasion only is a prohibition at all others."""
        wishes = self._barring(clause.statement, clause._replace(adjuncts=Adjuncts()))
        if is_negated(clause.statement) or clause.negated:
            raise Misreading("two negations leave it unclear what is wanted", clause.statement.words)
        lifted = self.lifted(wishes) or [Edit("allow", (term,)) for one in wishes for term in one.actions or one.terms]
        if clause.adjuncts.exceptions or clause.statement.has("subject"):
            raise Misreading("say what is forbidden instead", clause.statement.words)
        return lifted if clause.is_plain else lifted + self._restriction(clause)

    def lifted(self, prohibitions: Sequence[Wish]) -> list[Edit]:
        """Return the edits that take back the standing prohibitions of some things."""
        terms = [term for wish in prohibitions for term in wish.actions + wish.terms]
        barring = (goal for goal in self.lattice.wishes if (goal.wish and goal.wish.kind == "never") or _is_cap(goal))
        about = [goal for goal in barring if goal.wish and {*goal.wish.actions, *goal.wish.terms} <= {*terms}]
        allowed = [Edit("allow", (term,)) for term in terms if term in self.lattice.forbidden]
        return allowed + [Edit("remove", (goal.term,)) for goal in about]


def _is_cap(goal: Goal) -> bool:
    return bool(goal.wish and goal.wish.change and goal.wish.most == 0)
