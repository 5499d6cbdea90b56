"""The wishes that a request makes, and the conditions that the same words state after "if"."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reasoner.domain import IS, Condition, Source
from reasoner.instruction.amounts import Amount, above, amount_of
from reasoner.instruction.demands import NO_VERB, Context, Demands, Scope, Verb
from reasoner.instruction.lexicon import Fit, Lexicon
from reasoner.instruction.syntax import Node
from reasoner.instruction.topics import OWN, Phrase
from reasoner.instruction.words import Misreading, stems
from reasoner.lattice.wish import Wish

NEGATIONS = ("NOT", "STOP", "AVOID", "PREVENT", "FORBIDDEN", "NO")
_PARTICIPLE = ("ed", "t", "en", "wn", "de", "nd", "won")
_ENDINGS = {
    "passive": _PARTICIPLE,
    "PERFECT": _PARTICIPLE,
    "KEEP_ON": ("ing",),
    "NO": ("ing",),
}  # of the verb that follows


class Requests:
    """Reads the `request` and `wanted` parts of one sentence. Each method raises `Misreading` if they mean nothing."""

    def __init__(self, lexicon: Lexicon, source: Source) -> None:
        self.lexicon, self.source, self.demands = lexicon, source, Demands(lexicon, source)
        self.topics = self.demands.topics

    def wishes(self, request: Node, context: Context, implied: Verb = NO_VERB) -> list[Wish]:
        """Return a wish for each thing that a request names. `implied` is the verb to assume if it has none."""
        moods = [mood.parts[0].name for mood in request.all("mood")] + [part.name for part in request.parts]
        negations = [mood for mood in moods if mood in NEGATIONS]
        if len(negations) + context.negated > 1:
            raise Misreading("two negations leave it unclear what is wanted", request.words)
        context = context._replace(negated=context.negated or bool(negations))
        if passive := request.one("passive"):  # "the ore is loaded" is "load the ore"
            thing = request.all("subject")[0]._replace(name="thing")
            request = request._replace(parts=(*passive.parts, Node("things", (thing,), thing.words)))
        if context.is_stated and "ALLOW" in moods:
            raise Misreading("a condition is about what is so, and not about what is possible", request.words)
        if "WASTE" in moods and not negations:
            raise Misreading("say what to have more of, and not what to pay with", request.words)
        said = request.one("verb")
        for mood, endings in _ENDINGS.items():
            if mood in moods and not (said and said.words[0].text.casefold().split()[0].endswith(endings)):
                raise Misreading("these verbs do not go together", request.words)
        verb = verb_of(request) if said else implied
        if not said and ({"AVOID", "PREVENT"} & {*moods}):
            verb = Verb("AVOID")
        if any(extent.has("ALONE") for extent in request.all("extent")):
            if verb.kind not in ("HAVE", "PROTECT") or context.negated:
                raise Misreading("it is unclear what is wanted instead", request.words)
            verb, context = verb._replace(kind="DESTROY"), context._replace(negated=True)
        if (
            verb.words
            and verb.words[0].text.casefold() in ("is", "are")
            and not request.has("subject", "YOU")
            and request.name != "qualifier"
        ):
            raise Misreading("this has no subject", request.words)
        if passive and context.negated and verb.kind == "GET":  # by anybody, and not only by the player
            verb = verb._replace(kind="LOSE")
        subject, extent = request.one("subject"), request.one("extent")
        things = listing.all("thing") if (listing := request.one("things")) else []
        if subject and (scope := self._actors(subject, verb, things)):
            context = context._replace(scope=scope.within(context.scope))
        elif subject:
            return list(self._about_subject(subject, verb, things, extent, context))
        self._check_list(things, context)
        if verb.kind == "FALL" and things:
            raise Misreading("this verb takes no object", verb.words)
        if things and all(thing.has("ANYTHING", "NOTHING") for thing in things):
            context = context._replace(negated=context.negated != things[0].has("NOTHING"))
            things = []
            if verb.kind == "DESTROY":
                return [
                    self.demands.wish(
                        verb, [verb.words[0]._replace(text="enemies")], amount_of(extent), extent, context
                    )
                ]
        if not things:
            return [self.demands.wish(verb, context.subject, amount_of(extent), extent, context)]
        shared = amount_of(things[0].one("amount"))
        shared = shared if shared.kind in ("no", "more", "fewer", "so many") else Amount()
        context = context._replace(
            is_in_run=context.negated and len(things) > 1 and not (listing and listing.has("OR"))
        )
        wishes = [self._of_thing(verb, thing, extent, context, shared) for thing in things]
        is_choice = listing and listing.has("OR") and all(wish.kind in ("achieve", "level") for wish in wishes)
        return [_either(wishes, request)] if is_choice and not context.negated else wishes

    def conditions(self, request: Node, context: Context, implied: Verb = NO_VERB) -> list[Condition]:
        """Return the conditions that a request states: all of them hold."""
        wishes = self.wishes(request, context._replace(is_stated=True), implied)
        return [one for wish in wishes for one in (*wish.occasion.where, *fulfilment(wish, request.words))]

    def scope(self, subject: Node) -> Scope:
        """Return the entities that a noun means: "each ship", "laden ships", "ships with a crew of 3 or more"."""
        lexicon, noun, extent = self.lexicon, subject.all("phrase")[0].words, subject.one("extent")
        if amount_of(subject.one("amount")).kind not in ("", "all", "any", "a"):
            raise Misreading('this can be said of "every" one, or of those that meet a condition', subject.words)
        if not extent and (entity := lexicon.entity(noun)) in self.lexicon.several | lexicon.actors:
            scope = Scope(entity)
        else:
            kinds = lexicon.find(noun, {term for term in lexicon.propositions if term.predicate == IS})
            if (
                kinds.fit == Fit.NAME
                and not extent
                and (mine := [one for one in kinds.senses if one.terms[0].entity in lexicon.actors])
            ):
                return Scope(mine[0].terms[0].entity, (Condition(mine[0].terms),)).within(
                    self._narrowed(subject, mine[0].terms[0].entity)
                )
            topic = self.topics.of("BE", (), noun)
            entity = topic.states[0].entity if topic.states else lexicon.me
            is_named = {*stems(entity)} <= {each for word in noun for each in stems(word.text)}
            is_named &= bool(extent) or any(one.is_everyday for one in lexicon.find(noun, lexicon.states).senses)
            if entity == lexicon.me or not (is_named or topic.states[0] in lexicon.propositions):
                raise Misreading("this names no kind of entity", noun)
            wish = self.demands.wish(
                Verb("BE"), noun, amount_of(extent), extent, Context(Scope(entity), is_stated=True)
            )
            scope = Scope(entity, fulfilment(wish, subject.words))
        return scope.within(self._narrowed(subject, scope.entity))

    def _narrowed(self, noun: Node, entity: str) -> Scope:
        qualifier = noun.one("qualifier")
        return Scope("", self._qualified(qualifier, entity) if qualifier else ())

    def _actors(self, subject: Node, verb: Verb, things: Sequence[Node]) -> Scope | None:
        """Return the entities that a subject names, if the rest is about them, and not about a state that it names."""
        try:
            scope = self.scope(subject)
        except Misreading:
            if subject.has("extent", "qualifier"):
                raise
            return None
        is_a_thing = self.lexicon.find(subject.all("phrase")[0].words, self.lexicon.states).fit == Fit.NAME
        if (
            is_a_thing
            and not any(test.terms[0].predicate == IS for test in scope.where)
            and not self.lexicon.entity(subject.words[-1:])
        ):
            return None  # "a sail" is no actor, although ships that have one are
        if verb.kind in ("BE", "FALL", "RAISE") and not things:
            return None
        return scope if verb.kind != "BE" or not scope.where or subject.has("extent", "qualifier") else None

    def _about_subject(
        self, subject: Node, verb: Verb, things: Sequence[Node], extent: Node | None, context: Context
    ) -> Iterator[Wish]:
        """Read "the crew falls below 2", "Rigging is known" or "the ship is adrift"."""
        noun, amount = subject.all("phrase")[0].words, amount_of(subject.one("amount"))
        if subject.has("extent", "qualifier") or amount.kind not in ("", "a", "all", "any", "no"):
            raise Misreading("this cannot be the subject here", subject.words)
        context = context._replace(negated=context.negated != (amount.kind == "no"))
        if verb.kind in ("BE", "FALL", "RAISE") and not things:
            moved = Verb("RAISE") if not extent and verb.kind == "BE" else verb
            if not extent and stems(verb.words[0].text)[0] not in stems("grow rise climb fall drop shrink increase"):
                raise Misreading("this needs an ending", verb.words)
            yield self.demands.wish(moved, noun, amount_of(extent), extent, context)
        elif verb.kind == OWN and len(things) <= 1 and not any(thing.has("amount", "qualifier") for thing in things):
            rest = [word for thing in things for word in thing.words]
            yield self.demands.wish(verb, [*noun, *rest], amount_of(extent), extent, context)
        elif verb.kind in ("BE", "HAVE", "FALL") and things:
            for thing in things:
                said = thing.all("phrase")[0].words if thing.has("phrase") else ()
                try:
                    yield self._of_thing(verb, thing, extent, context._replace(subject=noun), Amount())
                except Misreading:
                    if not said or verb.kind == "HAVE" or len(thing.parts) > 1:
                        raise
                    yield self.demands.wish(Verb(OWN, said), noun, amount_of(extent), extent, context)
        else:
            raise Misreading("this cannot be the subject here", subject.words)

    def _qualified(self, qualifier: Node, entity: str) -> tuple[Condition, ...]:
        context = Context(Scope(entity), qualifier.has("WITHOUT"), is_stated=True)
        if thing := qualifier.one("thing"):
            wish = self._of_thing(Verb("HAVE"), thing, qualifier.one("extent"), context, Amount())
            found = [*wish.occasion.where, *fulfilment(wish, qualifier.words)]
        else:
            found = self.conditions(qualifier.one("request") or qualifier, context)
        if any(one.terms[0].entity != entity for one in found):
            raise Misreading(f"this says nothing about a {entity}", qualifier.words)
        return tuple(found)

    def _check_list(self, things: Sequence[Node], context: Context) -> None:
        """Refuse to read "no Walls, more ships" as a list, in which "no" would reach the ships too."""
        kinds = [amount_of(thing.one("amount")).kind for thing in things]
        if (context.negated or "no" in kinds[:1]) and {"more", "fewer", "no"} & {*kinds[1:]}:
            raise Misreading("these are separate requests", things[-1].words)

    def _of_thing(self, verb: Verb, thing: Node, extent: Node | None, context: Context, shared: Amount) -> Wish:
        noun = thing.all("phrase")[0].words if thing.has("phrase") else ()
        if thing.has("ANYTHING", "NOTHING") or not (noun or verb.kind == OWN):
            raise Misreading("this needs a noun", thing.words)
        if qualifier := thing.one("qualifier"):
            entity = self.lexicon.entity(noun) or self.scope(Node("subject", thing.parts[-2:-1], noun)).entity
            context = context._replace(scope=context.scope.within(Scope("", self._qualified(qualifier, entity))))
            if not context.negated and verb.kind != OWN:
                raise Misreading("it is unclear what is wanted of these", thing.words)
        amount = amount_of(thing.one("amount"), extent)
        if amount_of(thing.one("amount")).kind == "all" and amount.kind != "all":
            context = context._replace(scope=context.scope.within(Scope(self.demands.entity_in(noun))))
        wish = self.demands.wish(
            verb, self.demands.joined(context.subject, noun), amount if amount.kind else shared, extent, context
        )
        if (
            wish.each
            and extent
            and amount.is_level
            and amount_of(thing.one("amount")).kind == "a"
            and not context.is_stated
            and not context.negated
        ):
            raise Misreading('a level is for each of them or for all together, so say "every"', thing.words)
        return wish


def verb_of(statement: Node) -> Verb:
    verb = statement.one("verb")
    return Verb(verb.parts[0].name, verb.words) if verb else Verb()


def fulfilment(wish: Wish, words: Phrase) -> tuple[Condition, ...]:
    """Return the conditions under which a wish is fulfilled."""
    if not wish.terms or wish.kind in ("more", "less") or wish.change < 0:
        raise Misreading("the game shows no state that tells when this is so", words)
    if wish.kind != "level":
        return (Condition(wish.terms, negated=wish.kind != "achieve", total=wish.total),)
    floor = [Condition(wish.terms, wish.least, total=wish.total)] if wish.least else []
    ceiling = [] if wish.most is None else [Condition(wish.terms, above(wish.most), True, total=wish.total)]
    return (*floor, *ceiling)


def _either(wishes: Sequence[Wish], request: Node) -> Wish:
    """Return one wish that any of several fulfils."""
    if len({replace(wish, terms=(), actions=()) for wish in wishes}) > 1:
        raise Misreading("choose one of these", request.words)
    terms, actions = (sum((getattr(wish, field) for wish in wishes), ()) for field in ("terms", "actions"))
    return replace(wishes[0], terms=terms, actions=actions)


class ClauseReader:
    """Turns clauses into edits. Each method raises `Misreading` if its clause means nothing."""

    def __init__(self, requests: Requests) -> None:
        self.requests, self.source = requests, requests.source
        self.lexicon, self.lattice = requests.lexicon, requests.lexicon.lattice
