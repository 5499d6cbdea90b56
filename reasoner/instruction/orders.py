"""The edits of a request with all its adjuncts: wishes, restrictions with "only", permissions, and what comes first."""

from collections.abc import Sequence
from itertools import pairwise, product

from msgspec.structs import replace

from reasoner.domain import IS, Condition, Term
from reasoner.instruction.amounts import Amount
from reasoner.instruction.clauses import Clause, timed
from reasoner.instruction.demands import Context
from reasoner.instruction.frames import Frame
from reasoner.instruction.occasions import EARLY, Adjuncts, other_occasions
from reasoner.instruction.predication import Predication
from reasoner.instruction.requests import Request, Verb
from reasoner.instruction.words import Misreading, Phrase, Refusal
from reasoner.lattice.edits import Edit, wishing
from reasoner.lattice.structure import Goal
from reasoner.lattice.wish import STRONG, Occasion, Wish


class Orders:
    """Turns requests into edits. Each method raises `Misreading` if its clause means nothing."""

    def __init__(self, predication: Predication) -> None:
        self.predication, self.source = predication, predication.source
        self.lexicon, self.lattice = predication.lexicon, predication.lexicon.lattice

    def request(self, clause: Clause) -> list[Edit]:
        (request,), adjuncts, frame = clause.requests, clause.adjuncts, clause.frame
        is_only = frame.has("ONLY") or any(noun.is_only for noun in request.objects + request.subjects)
        if request.extent.side == "OR_LESS" and request.extent.words[0].folded == "only" and request.is_uncounted:
            if not clause.is_introduced:
                raise Misreading('this "only" belongs to what follows it', request.words)
            request, is_only = request._replace(extent=Amount()), True  # "ships only"
            clause = clause._replace(requests=[request])
        is_emphasis = frame.says("just") and bool(request.verb.kind) and request.is_uncounted
        if (is_only and not is_emphasis) or adjuncts.is_only:
            return self._restriction(clause)
        if frame.is_permission or (adjuncts.is_again and not clause.is_negative):
            return self.permission(clause)
        if request.verb.kind == "HASTEN" and not clause.is_negative:
            adjuncts.due = adjuncts.due or 0
        return edits_of(self._wishes(clause))

    def _wishes(self, clause: Clause) -> list[Wish]:
        (request,), adjuncts, frame = clause.requests, clause.adjuncts, clause.frame
        is_taste = frame.has("DISLIKE") or (frame.negated and frame.has("LIKE") and not frame.says("would"))
        is_taste |= frame.negated and frame.says("have to", "need to")
        wishes = [timed(wish, adjuncts) for wish in self.predication.wishes(request, clause.context)]
        if is_taste:  # "I do not like them" and "you do not have to" forbid nothing
            wishes = [replace(wish, kind="less", strength=STRONG) if _is_ban(wish) else wish for wish in wishes]
        wishes = self._excepting(wishes, clause)
        if adjuncts.is_in_order:
            wishes = self._in_order(wishes, request.words)
        for later in adjuncts.first_of:
            wishes += self._held_back(later, wishes, clause)
        for purpose in adjuncts.purposes:
            if request.verb.kind == "USE":
                raise Misreading("say what these are to do", [*request.words, *purpose.words])
            is_gain = all(noun.amount.kind in ("", "more") for noun in purpose.objects) and not purpose.extent.kind
            if not (purpose.verb.kind or purpose.frame.words) and (clause.is_negative or not is_gain):
                raise Misreading("this names no purpose", purpose.words)
            if clause.is_negative and not request.verb.kind and not purpose.frame.words:  # "I do not want them to…"
                raise Misreading("it is unclear who is to do this", purpose.words)
            wishes += [timed(wish, adjuncts) for wish in self.predication.wishes(purpose, Context())]
        return wishes

    def _begun(self, wish: Wish, words: Phrase) -> tuple[Condition, ...]:
        """Return when a wish counts as done, for what has to wait for it. Of "more" of what is made, one is enough."""
        if wish.kind == "more" and (left := self.predication.things.left_of(wish.terms)):
            return (Condition(left, negated=True),)
        if foes := self._foes(wish):
            return (Condition(foes, negated=True, total=True),)
        if wish.kind == "more" and wish.terms[1:] and self.lexicon.is_kind(wish.terms[0]):
            raise Refusal("say how many have to come first", words)
        if wish.kind == "more" and wish.terms and wish.terms[0].argument:
            return (Condition(wish.terms, total=True),)
        if wish.kind == "less" and wish.terms and not wish.actions:
            return (Condition(wish.terms, negated=True),)
        return self.predication.fulfilment(wish, words)

    def _foes(self, wish: Wish) -> tuple[Term, ...]:
        """Return the kinds of somebody else's entities that a wish for more of an action is aimed at."""
        tests = wish.occasion.where if wish.kind == "more" and not wish.terms else ()
        kinds = (term for test in tests if not test.negated for term in test.terms if term.predicate == IS)
        return tuple(term for term in kinds if term.entity not in self.lexicon.actors)

    def _in_order(self, wishes: Sequence[Wish], words: Phrase) -> list[Wish]:
        ordered = [replace(wish, due=0) for wish in wishes[:1]]
        for earlier, later in pairwise(wishes):
            ordered.append(replace(later, due=0, occasion=replace(later.occasion, after=self._begun(earlier, words))))
        return ordered

    def _held_back(self, later: Request, earlier: Sequence[Wish], clause: Clause) -> list[Wish]:
        """Return the prohibitions that make what follows "before" wait."""
        if not later.verb.kind and all(wish.direction < 0 for wish in earlier):  # "rats before mice"
            later = later._replace(verb=Verb("DESTROY"))
        barred = self._barring(later, clause)
        if all(wish.terms and {*wish.terms} <= {aim.term for aim in self.lexicon.domain.tops} for wish in barred):
            return []  # a wish is to be met before the game is won in any case
        is_endless = all(wish.kind == "more" and not wish.terms for wish in earlier)
        if is_endless and all(wish.kind == "never" for wish in barred):  # it is never done, so the other yields
            return [replace(wish, kind="less") for wish in barred]
        done = tuple(test for wish in earlier for test in self._begun(wish, later.words))
        actor = next((action.entity for action in barred[0].actions), "")
        if len(done) == 1 and done[0].terms[0].entity == actor != self.lexicon.me and done[0].terms[0].predicate != IS:
            waiting = (replace(done[0], total=False, negated=True),)  # each entity keeps to the order by itself
            return [
                replace(wish, occasion=replace(wish.occasion, where=wish.occasion.where + waiting)) for wish in barred
            ]
        return [replace(wish, occasion=replace(wish.occasion, before=done)) for wish in barred]

    def put_first(self, earlier: list[Edit], later: Clause) -> list[Edit]:
        """Return the edits of what comes before "then", and make what comes after it wait for that."""
        wishes, occasion = [edit.wish for edit in earlier if edit.wish], later.adjuncts.occasion
        if not wishes:
            raise Misreading('only something to reach can come before "then"', later.statement.words)
        last = wishes[-1].occasion
        if last.until is not None or last.before:
            later.adjuncts.occasion = replace(occasion, since=last.until or occasion.since, after=last.before)
            return earlier
        is_endless = all(wish.kind == "more" and not (wish.terms and wish.terms[0].argument) for wish in wishes)
        if is_endless and not all(map(self._foes, wishes)):
            later.adjuncts.occasion = replace(
                occasion, since=occasion.since or EARLY
            )  # it is never done, so it goes early
            wishes = [replace(wish, occasion=replace(wish.occasion, until=occasion.since or EARLY)) for wish in wishes]
        else:
            done = tuple(test for wish in wishes for test in self._begun(wish, later.statement.words))
            later.adjuncts.occasion = replace(occasion, after=occasion.after + done)
        soon = [replace(wish, due=wish.due or 0) if wish.kind in ("achieve", "level") else wish for wish in wishes]
        return [edit for edit in earlier if not edit.wish] + edits_of(soon)

    def _barring(self, request: Request, clause: Clause) -> list[Wish]:
        """Return the prohibitions of what a request names, with the clause's verb if it has none of its own."""
        context = Context(clause.adjuncts.scope, negated=True)
        objects = tuple(
            noun._replace(amount=Amount()) if noun.amount.kind == "more" else noun for noun in request.objects
        )
        request = request._replace(frame=Frame(last=request.frame.last), objects=objects)
        try:
            wishes = self.predication.wishes(request, context, clause.requests[0].verb)
        except Misreading:
            wishes = self.predication.wishes(request, context)
        if not all(map(_is_ban, wishes)):
            raise Misreading("this is not something that can be held back", request.words)
        return wishes

    def _restriction(self, clause: Clause) -> list[Edit]:
        """Read "only": of an occasion, it forbids at all others; of a thing, it forbids the verb's other things."""
        (request,), adjuncts = clause.requests, clause.adjuncts
        if clause.is_negative or adjuncts.first_of or adjuncts.purposes or adjuncts.exceptions:
            raise Misreading('it is unclear what "only" leaves out here', request.words)
        wishes = self.predication.wishes(request, Context(adjuncts.scope))
        if adjuncts.is_only and not request.is_uncounted:
            raise Refusal('"only" could limit the number or the occasion: say each in a sentence', request.words)
        if not request.is_uncounted and all(wish.kind == "level" and wish.least for wish in wishes):
            ceilings = _as_ceilings(wishes, request)
            if clause.frame.says("just") and request.verb.kind and ceilings != wishes:
                raise Refusal('with "just", this could be "at least" or "at most" so many: say which', request.words)
            return edits_of([timed(wish, adjuncts) for wish in ceilings])
        barred = self._barring(request, clause._replace(adjuncts=Adjuncts()))
        occasion = replace(adjuncts.occasion, where=adjuncts.scope.where + adjuncts.occasion.where)
        is_of_subject = any(noun.is_only for noun in request.subjects) or (
            request.subjects and clause.frame.has("ONLY") and clause.frame.last != "ONLY"
        )
        if request.subjects:  # "only ships may load" and "ships should only load"
            named = replace(occasion, where=barred[0].occasion.where + occasion.where)
            barred = [replace(wish, occasion=Occasion()) for wish in barred]
            if not is_of_subject and occasion == Occasion():
                return wishing(Wish("never", self.source, actions=self._siblings(barred, request), occasion=named))
            occasion = named
        is_before_verb = clause.frame.has("ONLY") and bool(request.verb.kind)
        is_of_things = not (adjuncts.is_only or request.subjects or clause.frame.is_permission)
        is_of_things &= not is_before_verb or clause.is_introduced or self._goes_without_saying(occasion, barred)
        if (
            is_before_verb
            and not is_of_things
            and occasion.until is not None
            and any(one.argument for one in barred[0].actions)
        ):
            raise Refusal(
                '"only" could mean nothing else until then, or not afterwards: put the time first, or after "only"',
                request.words,
            )
        if occasion != Occasion() and not is_of_things:
            pairs = product(barred, other_occasions(occasion))
            return edits_of(
                [replace(one, occasion=replace(other, where=one.occasion.where + other.where)) for one, other in pairs]
            )
        if barred[0].occasion.where:
            where = tuple(replace(test, negated=True) for wish in barred for test in wish.occasion.where)
            return wishing(replace(barred[0], occasion=replace(occasion, where=occasion.where + where)))
        if kin := self._kin(barred):  # "only kill rats"
            return wishing(replace(barred[0], terms=kin, occasion=occasion))
        return wishing(Wish("never", self.source, actions=self._siblings(barred, request), occasion=occasion))

    def _goes_without_saying(self, occasion: Occasion, barred: Sequence[Wish]) -> bool:
        """Tell whether some actions are possible on no other occasion, as in "only build ships at a shipyard"."""
        actions = [self.lexicon.actions[action] for wish in barred for action in wish.actions]
        if not actions or occasion != Occasion(where=occasion.where):
            return False
        return all(test in action.preconditions for test in occasion.where for action in actions)

    def _kin(self, barred: Sequence[Wish]) -> tuple[Term, ...]:
        """Return the other kinds of a family, of which some are not to be killed."""
        is_spared = all(wish.change < 0 for wish in barred)
        return self.predication.things.kin([term for wish in barred for term in wish.terms]) if is_spared else ()

    def _siblings(self, barred: Sequence[Wish], request: Request) -> tuple[Term, ...]:
        """Return the other actions of the same verbs. The other objects to use are those of the same type."""
        named = [action for wish in barred for action in wish.actions]
        verbs = {action[:2] for action in named if action.argument}
        if not verbs:
            raise Misreading('it is unclear what "only" leaves out here', request.words)
        others = [action for action in self.lexicon.actions if action[:2] in verbs and action not in named]
        if self.lexicon.actions[named[0]].is_group:
            names = {action.argument for action in named}
            kin = min((one.means for one in self.lexicon.domain.synonyms if names < {*one.means}), key=len, default=())
            others = [action for action in others if action.argument in kin]
        if not others:
            raise Misreading("there is nothing else to leave out", request.words)
        return tuple(others)

    def _excepting(self, wishes: list[Wish], clause: Clause) -> list[Wish]:
        for noun in clause.adjuncts.exceptions:
            barred = self._barring(Request(noun.words, objects=(noun,)), clause)
            if (kin := self._kin(barred)) and len(wishes) == 1 and wishes[0].terms:  # "kill all but the rats"
                sparing = [timed(wish, clause.adjuncts) for wish in barred if not clause.is_negative]
                wishes = [replace(wishes[0], terms=kin), *sparing]
                continue
            spared = {action for wish in barred for action in wish.actions}
            if not spared or any(wish.kind != "never" or not spared < {*wish.actions} for wish in wishes):
                raise Misreading("this is not among the things that are forbidden", noun.words)
            wishes = [replace(wish, actions=tuple(one for one in wish.actions if one not in spared)) for wish in wishes]
        return wishes

    def permission(self, clause: Clause) -> list[Edit]:
        """Lift a prohibition. Leave for some occasion, or for some number, is a prohibition of all else."""
        request = clause.requests[0]
        if clause.is_negative:
            raise Misreading("two negations leave it unclear what is wanted", request.words)
        if clause.adjuncts.exceptions or request.subjects:
            raise Misreading("say what is forbidden instead", request.words)
        if not request.is_uncounted:
            wishes = self.predication.wishes(request, clause.context)
            return edits_of([timed(wish, clause.adjuncts) for wish in _as_ceilings(wishes, request)])
        wishes = self._barring(request, clause._replace(adjuncts=Adjuncts()))
        if not self.lifted(wishes) and any(wish.kind != "never" for wish in wishes):
            raise Misreading("no wish stands against this", request.words)
        lifted = self.lifted(wishes) or [Edit("allow", (term,)) for one in wishes for term in one.actions or one.terms]
        permitted = clause._replace(frame=clause.frame._replace(is_permission=True))
        return lifted if clause.is_plain else lifted + self._restriction(permitted)

    def lifted(self, prohibitions: Sequence[Wish]) -> list[Edit]:
        """Return the edits that take back the standing prohibitions of some things."""
        terms = [term for wish in prohibitions for term in wish.actions + wish.terms]
        about = [goal for goal in self.lattice.wishes if _bars_only(goal, terms)]
        allowed = [Edit("allow", (term,)) for term in terms if term in self.lattice.forbidden]
        return allowed + [Edit("remove", (goal.term,)) for goal in about]


def edits_of(wishes: Sequence[Wish]) -> list[Edit]:
    return [edit for wish in wishes for edit in wishing(wish)]


def _as_ceilings(wishes: Sequence[Wish], request: Request) -> list[Wish]:
    """Return the wishes of "only have 3" or "you may have 3". A floor that is said in so many words stays one."""
    amounts = (request.extent, *(noun.amount for noun in request.objects))
    if any(amount.side == "OR_MORE" or (amount.kind == "bounds" and amount.least) for amount in amounts):
        if request.frame.is_permission and any(wish.most is None for wish in wishes):
            raise Misreading("say how many at most", request.words)
        return list(wishes)
    return [replace(wish, least=None, most=wish.least or wish.most) for wish in wishes]


def _is_ban(wish: Wish) -> bool:
    return wish.kind == "never" or (wish.kind == "level" and wish.most is not None)


def _bars_only(goal: Goal, terms: Sequence[Term]) -> bool:
    wish = goal.wish
    is_ban = wish is not None and (wish.kind == "never" or bool(wish.change and wish.most == 0))
    return is_ban and wish is not None and {*wish.actions, *wish.terms} <= {*terms}
