"""The wishes that a whole request makes, and the conditions that the same words state after "if".

A subject is the player, some of its entities, the foe, or the thing that the rest speaks of.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from reasoner.domain import IS, Condition, Source
from reasoner.instruction.amounts import Amount, above, together
from reasoner.instruction.demands import Context, Demands, Scope
from reasoner.instruction.lexicon import Fit, Lexicon
from reasoner.instruction.requests import NO_VERB, OWN, Noun, Request, Verb
from reasoner.instruction.things import is_foe
from reasoner.instruction.words import Misparse, Misreading, Phrase, Refusal, stemmed, stems
from reasoner.lattice.wish import Wish

_LINKING = ("", "BE", "FALL", "RAISE")  # verbs after which the rest is about the subject itself
_MADE = ("done", "finished", "complete", "ready", "up and running", "in place")
_SIZES = frozenset(["big", "large", "huge", "small", "strong", "bigger", "larger", "smaller", "biggest", "largest"])
_QUALITIES = _SIZES | {"little", "stronger", "strongest", "faster", "good", "better", "best", "high", "low"}


class Predication:
    """Gives requests their meaning. Each method raises `Misreading` if they have none in the game."""

    def __init__(self, lexicon: Lexicon, source: Source) -> None:
        self.lexicon, self.source, self.demands = lexicon, source, Demands(lexicon, source)
        self.things = self.demands.things

    def wishes(self, request: Request, context: Context, implied: Verb = NO_VERB) -> list[Wish]:
        """Return a wish for each thing that a request names. `implied` is the verb to assume if it has none."""
        frame = request.frame
        if frame.negated and context.negated:
            raise Misreading("two negations leave it unclear what is wanted", [*frame.words, *request.words])
        context = context._replace(negated=context.negated or frame.negated, is_rate="PER_TURN" in request.results)
        if not request.verb.kind:
            is_stopped = frame.last == "STOP" and frame.says("stop", "halt", "prevent")
            kind = "AVOID" if frame.last in ("AVOID", "OUT_OF") else "STOP" if is_stopped else ""
            kind = kind or ("BE" if frame.last == "IS" else "HAVE" if request.subjects else "")
            request = request._replace(verb=Verb(kind) if kind else implied)
        if request.is_passive and context.negated and request.verb.kind == "GET":  # by anybody
            request = request._replace(verb=request.verb._replace(kind="LOSE"))
        request = self._as_suffered(request, context)
        if not request.subjects:
            return self._of_objects(request, context)
        return [wish for subject in request.subjects for wish in self._of_subject(subject, request, context)]

    def _as_suffered(self, request: Request, context: Context) -> Request:
        """Read "do not let my ships be sunk" and "never let them sink my ships" as "do not lose ships"."""
        verb = request.verb
        if not (verb.is_harm and verb.kind in (OWN, "DESTROY")):
            return request
        is_by_foe = any(is_foe(noun.words) for noun in request.subjects)
        is_mine = any("my" in word.marks for noun in request.objects for word in noun.words)
        is_theirs = any(is_foe(noun.words[:1]) for noun in request.objects)
        is_passive = request.is_passive or (verb.form == "ed" and request.frame.last == "IS")
        if not (is_by_foe or is_mine or (is_passive and context.negated and not is_theirs)):
            return request
        things = [self.things.named(noun.words) for noun in request.objects if noun.words]
        if any(one and one.left for one in things):  # what lies about is anybody's to harm
            return request
        if not (context.negated and things) or stemmed(verb.words) == stems("attack"):
            raise Refusal('this would be done to my own: say what to keep, as in "do not lose"', request.words)
        return request._replace(verb=Verb("LOSE"), subjects=())

    def conditions(self, request: Request, context: Context, implied: Verb = NO_VERB) -> list[Condition]:
        """Return the conditions that a request states: all of them hold."""
        if not request.frame.is_neutral:
            raise Misreading("a condition is about what is so, and not about what is possible", request.frame.words)
        if request.frame.has("ONLY"):
            raise Misparse('this "only" belongs to what follows it', request.frame.words)
        if "AVAILABLE" in request.results and (needs := self._needs(request)):
            return needs
        wishes = self.wishes(request, context._replace(is_stated=True), implied)
        tests = (wish.occasion.where + self.fulfilment(wish, request.words) for wish in wishes)
        found = [one for some in tests for one in some]
        is_of_all = any(noun.amount.kind == "all" for noun in request.subjects + request.objects)
        several = self.lexicon.several
        if is_of_all and any(one.terms[0].entity in several and not (one.total and one.negated) for one in found):
            raise Refusal("a condition can be about one, or a number of them, but not about every one", request.words)
        return found

    def _needs(self, request: Request) -> list[Condition]:
        """Return what has to hold of the player for a thing to be "available": what making it needs."""
        (noun, *others), lexicon = request.subjects + request.objects or (Noun(),), self.lexicon
        thing = self.things.named(noun.words) if noun.words and not noun.amount.is_level else None
        if not (thing and thing.is_named and thing.makers):
            return []
        needs = [
            Condition(need.terms, need.least)
            for need in lexicon.actions[thing.makers[0]].preconditions
            if not need.negated and need.terms[0].entity == lexicon.me
        ]
        if others or thing.makers[1:] or request.frame.negated or not needs:
            raise Refusal("say what has to be known or built first", request.words)
        return needs

    def fulfilment(self, wish: Wish, words: Phrase) -> tuple[Condition, ...]:
        """Return the conditions under which a wish is fulfilled. What has happened so often is so for good."""
        is_loose = bool(self.things.left_of(wish.terms)) or all(map(self.things.is_left, wish.terms))
        is_total = is_loose or (wish.change < 0 and not wish.each)
        if wish.change and wish.terms and wish.least and wish.most is None and is_total:
            return (Condition(wish.terms, wish.least, change=wish.change),)
        is_tallied = wish.change < 0 or (wish.change and not wish.actions)
        if not wish.terms or wish.kind in ("more", "less") or is_tallied:
            raise Misreading("the game shows no state that tells when this is so", words)
        if wish.kind != "level":
            return (Condition(wish.terms, negated=wish.kind != "achieve", total=wish.total),)
        total = wish.total or (len(wish.terms) > 1 and not wish.each)
        floor = [Condition(wish.terms, wish.least, total=total)] if wish.least else []
        ceiling = [] if wish.most is None else [Condition(wish.terms, above(wish.most), True, total=total)]
        return (*floor, *ceiling)

    def scope(self, noun: Noun) -> Scope:
        """Return the entities that a noun means: "each ship", "laden ships", "ships with a crew of 3 or more"."""
        if noun.amount.kind not in ("", "all", "any", "a"):
            raise Misreading('this can be said of "every" one, or of those that meet a condition', noun.amount.words)
        scope = self._entities(noun.words)
        for qualifier in noun.qualifiers:
            if qualifier.extent.preposition in ("TO", "BY") and not qualifier.verb.kind:
                raise Misparse("this is a level to reach, and picks out nothing", qualifier.words)
            tests = self.conditions(qualifier, Context(Scope(scope.entity), is_passing=True))
            if any(test.terms[0].entity != scope.entity or test.total or test.change for test in tests):
                raise Misreading(f"this says nothing about a {scope.entity}", qualifier.words)
            scope = scope.within(Scope("", tuple(tests)))
        return scope

    def _entities(self, words: Phrase) -> Scope:
        lexicon = self.lexicon
        targets = {action.target for action in lexicon.actions.values()}
        if (entity := lexicon.entity(words)) in lexicon.several | lexicon.actors | targets - {""}:
            return Scope(entity)
        thing = self.things.named(words) if words else None
        named = [
            term
            for name in (lexicon.names(words) if thing and thing.is_named else ())
            for term in lexicon.by_name[name]
        ]
        if kinds := tuple(term for term in named if term.predicate == IS and term.entity in lexicon.actors):
            return Scope(kinds[0].entity, (Condition(kinds),))
        if (
            thing
            and thing.states
            and thing.states[0].entity in lexicon.several | targets
            and not (thing.is_named and thing.makers)
        ):
            state = thing.states[0]
            if state in lexicon.propositions or {*stems(state.entity)} < {*stemmed(words)}:
                return Scope(state.entity, (Condition(thing.states),))
        raise Misparse("this names no kind of entity", words)

    def _of_subject(self, subject: Noun, request: Request, context: Context) -> list[Wish]:
        if subject.amount.kind == "no":
            if context.negated:
                raise Misreading("two negations leave it unclear what is wanted", request.words)
            subject, context = subject._replace(amount=Amount()), context._replace(negated=True)
        if request.verb.kind == "BE" and any(
            one.pronoun == "-" and one.words == subject.words for one in request.objects
        ):
            raise Misparse("this amount is of the subject itself", request.words)
        rest, verb, faults = request._replace(subjects=()), request.verb, []
        if is_foe(subject.words) and verb.kind in ("HAVE", "GET", "MAKE") and request.objects:
            theirs = tuple(noun._replace(words=[*subject.words, *noun.words]) for noun in request.objects)
            return self._of_objects(rest._replace(verb=Verb("BE"), objects=theirs), context)
        if request.objects or verb.kind == OWN or request.extent.unit:
            try:
                scope = self.scope(subject)
                return self._of_objects(rest, context._replace(scope=scope.within(context.scope)))
            except Misreading as fault:
                faults.append(fault)
        is_graded = (
            subject.amount.kind in ("more", "fewer") and self.lexicon.entity(subject.words) in self.lexicon.several
        )
        if (
            subject.qualifiers
            or (is_graded and request.objects)
            or (subject.amount.is_level and (request.objects or request.extent.kind))
        ):
            raise faults[0] if faults else Misparse("this cannot be the subject here", subject.words)
        if verb.kind in (*_LINKING, "HAVE") and not request.objects and self.things.named(subject.words):
            is_moving = verb.kind != "BE" or stemmed(verb.words) in (stems("grow"), stems("rise"), stems("climb"))
            if is_moving and self.lexicon.entity(subject.words) in self.lexicon.several and not request.extent.is_level:
                raise Misreading("say what of theirs is to change", request.words)
            if not (request.extent.kind or request.results or is_moving):
                raise Misreading("this needs an ending", request.words)
            moved = verb if request.extent.kind or request.results or verb.kind != "BE" else verb._replace(kind="RAISE")
            if verb.kind == "FALL" and request.extent.kind == "number" and request.extent.preposition == "TO":
                rest = rest._replace(
                    extent=request.extent._replace(kind="bounds", least=None, most=request.extent.least)
                )
            moved = Verb("BE") if verb.kind == "HAVE" or (verb.kind == "FALL" and request.extent.kind) else moved
            return self._of_objects(rest._replace(verb=moved, objects=(subject,)), context)
        if (
            verb.kind == "BE"
            and len(request.objects) == 1
            and request.objects[0].amount.is_level
            and not request.extent.kind
        ):
            (noun,) = request.objects  # "the purse is 20 coins"
            return self._of_objects(
                rest._replace(objects=(subject,), extent=noun.amount._replace(unit=noun.words)), context
            )
        if verb.kind in (OWN, "BE", "HAVE") and not any(
            noun.qualifiers or noun.pronoun or noun.amount.kind not in ("", "a", "any") for noun in request.objects
        ):
            nouns = [
                noun._replace(words=[*subject.words, *noun.words], amount=subject.amount) for noun in request.objects
            ]
            with suppress(Misreading):  # "the rat touches the ore", "the ship is adrift"
                wishes = self._of_objects(rest._replace(objects=(*nouns,) or (subject,)), context)
                if all(wish.terms and self._speaks_of(subject.words, wish) for wish in wishes):
                    return wishes
        raise faults[0] if faults else Misparse("this cannot be the subject here", subject.words)

    def _speaks_of(self, subject: Phrase, wish: Wish) -> bool:
        """Tell whether a state is said of a subject, and does not merely have its name for an object."""
        lexicon, term = self.lexicon, wish.terms[0]
        names = (*lexicon.names(subject, may_be_part=False), lexicon.entity(subject))
        return term.entity in names or (term.argument in names and term.predicate != IS and not wish.actions)

    def _of_objects(self, request: Request, context: Context) -> list[Wish]:
        verb, objects = request.verb, request.objects or (Noun(),)
        kinds = [noun.amount.kind for noun in objects]
        is_mixed = len({*kinds} - {"", "a", "any"}) > (kinds[0] != "" and not context.negated)
        is_list = len(objects) > 1 and not all(noun.amount.is_level for noun in objects)
        if (context.negated or "no" in kinds) and is_mixed and is_list:  # "no ore and more salt"
            raise Misreading("these are separate requests", objects[-1].words)
        has_object = request.objects and not request.objects[0].pronoun and not request.subjects
        is_bound = objects[0].amount.words and "UNDER" in objects[0].amount.words[0].classes  # "drop below 5 ships"
        if verb.kind == "FALL" and has_object and not is_bound:
            raise Misreading("this verb takes no object", verb.words)
        shared = objects[0].amount if kinds[0] in ("no", "more", "fewer", "so many") else Amount()
        if len(objects) > 1 and context.negated and not request.is_choice:
            self._check_nouns(objects)
        nouns = (noun._replace(amount=noun.amount if noun.amount.kind else shared) for noun in objects)
        wishes = [wish for noun in nouns for wish in self._of_noun(noun, request, context)]
        is_choice = request.is_choice and all(wish.kind in ("achieve", "level") for wish in wishes)
        return [_either(wishes, request)] if is_choice and not context.negated else wishes

    def _check_nouns(self, objects: Sequence[Noun]) -> None:
        """Refuse "never load ore, sail" as a list: a verb there starts a clause of its own."""
        for noun in objects[1:]:
            if (
                noun.words
                and "ACT" in noun.words[0].classes
                and not noun.words[0].form
                and not self.things.named(noun.words)
            ):
                raise Misreading("this is a verb, where a noun is needed", noun.words)

    def _of_noun(self, noun: Noun, request: Request, context: Context) -> Iterator[Wish]:
        verb, words, amount = request.verb, noun.words, together(noun.amount, request.extent)
        if amount.words and amount.words[0].folded == "by" and not verb.can_be("RAISE", "LOWER", "FALL"):
            raise Misreading('say "turn" with the number', amount.words, [f"by turn {amount.least or 0:g}"])
        is_denied = context.negated != (amount.kind == "no") and not amount.is_level
        if len(noun.qualifiers) == 1 and is_denied and verb.kind in ("", "HAVE", "KEEP", "BE"):
            yield from self._none_such(noun, context)
            return
        if noun.qualifiers:
            if not (verb.kind == OWN or amount.unit):
                raise Misreading("it is unclear what is wanted of these", words)
            context = context._replace(scope=context.scope.within(self.scope(noun._replace(amount=Amount()))))
        is_described = words and words[-1].form == "s" and any(word.folded in _QUALITIES for word in noun.amount.words)
        if is_described and (thing := self.things.named(words)) and (thing.is_named or thing.left or thing.foes):
            raise Misreading("the game does not tell which these are", [*noun.amount.words, *words])
        if amount.unit:
            words, context = self._measured(noun._replace(qualifiers=()), amount.unit, context)
        elif self.lexicon.entity(words) in self.lexicon.several and (
            _is_of_size(request.extent) or (noun.amount.kind in ("a", "all", "any") and amount.is_level)
        ):
            raise Misreading("say what of theirs is to have this level", [*words, *amount.words])
        is_any = bool(request.objects) or context.negated or bool(amount.kind) or request.frame.last == "KEEP_ON"
        is_harm = verb.kind in ("DESTROY", "AVOID") or "ALONE" in request.results
        if not words and is_any and (is_harm or (context.negated and self._is_meeting(verb))):
            words = self.lexicon.foe
        if (
            verb.kind == "FREEZE"
            or "ALONE" in request.results
            or (verb.kind == "SET" and not amount.kind and context.negated)
        ):
            yield from self._untouched(words, request, context)
            return
        if request.results & {"PRESENT", "AVAILABLE"}:
            verb = self._presence(verb, amount, context, request.words)
        is_setting = amount.is_level or any("HIGH" in word.classes or "LOW" in word.classes for word in amount.words)
        if verb.kind == "SET" and amount.kind and not is_setting:
            raise Misreading("give a number for this", [*verb.words, *words])
        if (
            verb.kind in ("SET", "LIMIT")
            and not amount.kind
            and not (verb.kind == "LIMIT" and verb.words[0].folded in ("limit", "restrict"))
        ):
            raise Misreading("give a number for this", [*verb.words, *words])
        if verb.kind == "KEEP" and amount.kind in ("", "all") and not context.negated and self._is_kept(verb, noun):
            verb = verb._replace(kind="PROTECT")
        if not verb.kind and not words:
            raise Misparse("this needs a noun", request.words)
        wish = self.demands.wish(verb, words, amount, context)
        is_posted = wish.kind == "level" and wish.each and not wish.terms and verb.kind not in (OWN, "GET")
        yield from self._posts(wish) if is_posted else [wish]

    def _is_kept(self, verb: Verb, noun: Noun) -> bool:
        """Tell whether "keep" is about things that there are already, as in "hold on to my ships"."""
        thing = self.things.named(noun.words) if noun.words else None
        if not thing or not thing.states:
            return bool(thing and thing.left) and noun.pronoun != "-"
        is_held = any(root in stems("hold retain preserve") for root in stemmed(verb.words))
        is_owned = is_held or noun.amount.kind == "all" or ("my" in noun.words[0].marks and bool(thing.makers))
        return (
            is_owned
            and stemmed(verb.words) not in ((), stems("leave"))
            and thing.states[0].entity in self.lexicon.actors
        )

    def _posts(self, wish: Wish) -> list[Wish]:
        """To have "a sentry in each fort" is to make one for each, and to keep that many there. Any unit may be one."""
        lexicon = self.lexicon
        kinds = {lexicon.products.get(action) for action in wish.actions}
        counts = {relation.count for relation in lexicon.domain.relations if relation.subject == wish.each}
        for one in (one for one in lexicon.influences if one.effect in counts and one.sign > 0):
            for counted in ({*test.terms} for test in one.conditions if not kinds.isdisjoint(test.terms)):
                kept = replace(wish, terms=(one.effect,), actions=())
                return [kept] if len(kinds) >= len(counted) else [wish, *[replace(kept, most=None)] * bool(wish.least)]
        return [wish]

    def _is_meeting(self, verb: Verb) -> bool:
        contacts = (term for term in self.lexicon.propositions if self.things.left_of([term]))
        return verb.kind == OWN and any(stems(term.predicate) == stemmed(verb.words) for term in contacts)

    def _none_such(self, noun: Noun, context: Context) -> list[Wish]:
        """Read "no ship without a sail" as "every ship with a sail"."""
        (said,), scope = noun.qualifiers, self.scope(noun._replace(qualifiers=(), amount=Amount()))
        objects = tuple(
            one if one.amount.kind or said.extent.kind else one._replace(amount=Amount("a")) for one in said.objects
        )
        contrary = said._replace(frame=said.frame._replace(negated=not said.frame.negated), objects=objects)
        return self.wishes(contrary, context._replace(scope=scope.within(context.scope), negated=False))

    def _presence(self, verb: Verb, amount: Amount, context: Context, words: Phrase) -> Verb:
        """Return what "keep them alive" or "have 5 ready" asks."""
        if verb.kind not in ("", "HAVE", "KEEP", "BE", "GET") or (context.negated and not amount.is_level):
            raise Misreading("it is unclear what is wanted of these", words)
        if not (verb.kind or context.is_stated or amount.is_level) and any(word.folded in _MADE for word in words):
            return Verb("GET")
        if amount.is_level or amount.kind == "a" or context.is_stated or verb.kind in ("GET", "HAVE"):
            return verb if verb.kind == "GET" else Verb("KEEP", verb.words)
        return Verb("PROTECT", verb.words)

    def _untouched(self, words: Phrase, request: Request, context: Context) -> Iterator[Wish]:
        """Yield the wishes of "leave it alone" or "do not change it"."""
        verb, thing = request.verb, self.things.named(words) if words else None
        if (
            context.negated != (verb.kind == "SET")
            or request.extent.kind
            or verb.kind not in ("KEEP", "SET", "FREEZE", "PROTECT", "HAVE")
        ):
            raise Misreading("it is unclear what is wanted instead", request.words)
        is_mine = thing and thing.states and not (thing.left or thing.foes or thing.is_theirs)
        if (verb.kind == "SET" and not is_mine) or (
            is_mine and thing and thing.states[0] not in self.lexicon.quantities
        ):
            raise Misreading("it is unclear what is wanted of these", request.words)
        for kind in ("RAISE", "LOWER") if is_mine else ("DESTROY",):
            yield self.demands.wish(Verb(kind), words, Amount(), context._replace(negated=True))

    def _measured(self, noun: Noun, unit: Phrase, context: Context) -> tuple[Phrase, Context]:
        """Return the quantity of "the purse over 20 coins", "the fleet under 9 ships" or "each ship up to crew 5"."""
        lexicon = self.lexicon
        if not noun.words:
            return unit, context
        with suppress(Misreading):
            one, other = self.things.named(noun.words), self.things.named(unit)
            if one and other and (one[:4] == other[:4] or (one.makers and {*one.makers} <= {*other.makers})):
                return noun.words, context
        with suppress(Misreading):
            scope = self.scope(noun._replace(amount=Amount()))
            measure = self.things.named(unit, scope.entity)
            if measure and measure.states and measure.states[0].entity == scope.entity:
                return unit, context._replace(scope=context.scope.within(scope))
        if lexicon.find([*noun.words, *unit], lexicon.quantities).fit == Fit.PART and not is_foe(noun.words):
            raise lexicon.unknown([*noun.words, *unit], "quantity")
        return [*noun.words, *unit], context


def _either(wishes: Sequence[Wish], request: Request) -> Wish:
    """Return one wish that any of several fulfils."""
    if len({replace(wish, terms=(), actions=()) for wish in wishes}) > 1:
        raise Misreading("choose one of these", request.words)
    terms, actions = (sum((getattr(wish, field) for wish in wishes), ()) for field in ("terms", "actions"))
    return replace(wishes[0], terms=terms, actions=actions)


def _is_of_size(amount: Amount) -> bool:
    return any(word.folded.split()[-1] in _SIZES for word in amount.words)
