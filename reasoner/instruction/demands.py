"""The wish that one verb, one noun and one amount make: a level, a prohibition or a pursuit."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from reasoner.domain import IS, Condition, Source, Term
from reasoner.instruction.amounts import Amount
from reasoner.instruction.lexicon import Lexicon
from reasoner.instruction.syntax import Node
from reasoner.instruction.topics import OWN, Phrase, Topic, Topics
from reasoner.instruction.words import Misreading, TwoReadings, stemmed, stems
from reasoner.lattice.wish import Occasion, Wish

_LOWERING = ("LOWER", "FALL", "DESTROY", "LOSE", "LIMIT")


class Scope(NamedTuple):
    """The entities that a request is for: each one of a type, or those that meet some conditions."""

    entity: str = ""
    where: tuple[Condition, ...] = ()

    def within(self, other: "Scope") -> "Scope":
        return Scope(self.entity or other.entity, self.where + other.where)


class Context(NamedTuple):
    """What the rest of a sentence says of a request."""

    scope: Scope = Scope()
    negated: bool = False  # by a word outside it, as "attack" is in "never explore or attack"
    is_stated: bool = False  # it tells how things stand, after "if", and asks for nothing
    subject: Phrase = ()  # the noun that "that" or "with" is about
    about: str = ""  # the entity type that the clause's condition speaks of
    is_mentioned: bool = False  # it is only named, as in "ore matters", and not asked for
    is_in_run: bool = False  # it is listed after a negation, without "or": a verb there starts a clause of its own


class Verb(NamedTuple):
    kind: str = ""  # a class of english.words, or `OWN`
    words: Phrase = ()


NO_VERB = Verb()


class Demands:
    """Each method raises `Misreading` if its words ask for nothing that the game has."""

    def __init__(self, lexicon: Lexicon, source: Source) -> None:
        self.lexicon, self.source, self.topics = lexicon, source, Topics(lexicon)

    def joined(self, one: Phrase, other: Phrase) -> Phrase:
        """Return two phrases as one, or the first if the second only gives its unit: "the purse is over 20 coins"."""
        found = [self.lexicon.find(phrase, self.lexicon.quantities).senses[:1] for phrase in (one, other)]
        return one if found[0] and found[1] and found[0][0].terms == found[1][0].terms else [*one, *other]

    def entity_in(self, noun: Phrase) -> str:
        return next(filter(None, (self.lexicon.entity([word]) for word in noun)), "")

    def wish(self, verb: Verb, noun: Phrase, amount: Amount, extent: Node | None, context: Context) -> Wish:
        if unit := extent and extent.one("phrase"):  # as in "grow ships to crew 8"
            noun = self.joined(noun, unit.words)
        if amount.kind == "no":
            if context.negated:
                raise Misreading("two negations leave it unclear what is wanted", amount.words)
            context, amount = context._replace(negated=True), Amount()
        if not verb.kind and not noun:
            raise Misreading("this needs a noun", amount.words)
        entity = context.scope.entity or self.entity_in(noun[:1] if len(noun) > 1 else ())
        if verb.kind == "PROTECT" or (verb.kind == "LOSE" and amount.kind == "fewer"):
            if context.negated or amount.kind not in ("", "all", "fewer" if verb.kind == "LOSE" else "more"):
                raise Misreading("it is unclear what is wanted instead", verb.words)
            verb, amount, context = verb._replace(kind="LOSE"), Amount(), context._replace(negated=True)
        if amount.is_percent:
            noun = self._as_share(noun)
        topic = self.topics.of(verb.kind, verb.words, noun, entity, context.negated and not amount.is_level)
        topic = self._checked(topic, verb, amount, context, [*verb.words, *noun])
        if topic.where and not topic.states and verb.kind == "AVOID":
            verb = verb._replace(kind=OWN)
        twins = tuple(term._replace(entity=context.scope.entity) for term in topic.states)
        if twins and self.lexicon.states.issuperset(twins):  # a wonder is the player's, and also one city's
            topic = topic._replace(states=twins)
        if (
            topic.is_verb
            and (context.is_in_run or verb.kind in ("MAKE", "BE", "HAVE", "LOSE"))
            and not noun[0].text.endswith("ing")
        ):
            raise Misreading("this is a verb, where a noun is needed", noun)
        is_kept = not context.negated and {*stemmed(verb.words)} & {*stems("keep leave preserve")}
        if (
            (is_kept or verb.kind == "LOSE")
            and self._is_proposition(topic)
            and (left := self.topics.count_of(topic.states))
        ):
            topic = Topic((left,))  # keeping and losing things is about how many are left, not about touching them
        if verb.kind == "GET" and stemmed(verb.words) == stems("save") and self._is_proposition(topic):
            raise Misreading("only an amount can be saved up", verb.words)
        if verb.kind == "USE" and not topic.actions and not self._is_proposition(topic):
            raise Misreading("say what to have more of, or what to do", [*verb.words, *noun])
        if verb.kind == "DESTROY" and topic.actions:  # it stands for the action that does it
            verb = verb._replace(kind=OWN)
        if extent and extent.has("TIMES") and topic.actions:
            topic = topic._replace(states=())
        wish = Wish("more", self.source, topic.states, topic.actions)
        words = [*verb.words, *noun]
        if amount.is_level:
            wish = self._level(wish, topic, verb, amount, context)
        elif context.negated:
            wish = self._prohibition(wish, topic, verb, amount, context)
        else:
            wish = self._pursuit(wish, topic, verb, amount, context, words)
        wish = replace(wish, occasion=Occasion(context.scope.where + topic.where))
        wish = self._scoped(wish, context, words) if context.scope.entity else wish
        entity = (wish.terms or wish.actions)[0].entity
        is_each = wish.kind in ("level", "achieve", "prevent") and not wish.total and entity in self.lexicon.several
        return replace(wish, each=entity) if is_each else wish

    def _checked(self, topic: Topic, verb: Verb, amount: Amount, context: Context, words: Phrase) -> Topic:
        """Return a topic as a request means it, or refuse one whose words would be taken for something else."""
        lexicon, state = self.lexicon, next(iter(topic.states), None)
        if stemmed(verb.words) == stems("leave") and verb.kind == "HAVE" and not amount.is_level:
            raise Misreading('say how many to leave, or to leave it "alone"', words)
        if len(topic.actions) == len(lexicon.actions) > 1 and not context.negated:
            raise Misreading("this names every action that there is", words)
        if state is None or state not in lexicon.propositions:
            return topic
        if state not in lexicon.results and not context.is_stated:  # "be loading ore" is "load ore"
            doings = {(stems(term.predicate), term.argument) for term in topic.states}
            return Topic(
                actions=tuple(one for one in lexicon.actions if (stems(one.predicate), one.argument) in doings)
            )
        if state.predicate == IS and state.entity not in lexicon.actors and not context.is_stated:
            return self.topics.of("DESTROY", verb.words, words[len(verb.words) :]) if verb.kind == "AVOID" else topic
        left, goal = self.topics.count_of(topic.states), lexicon.lattice.by_term.get(state)
        if left and stemmed(verb.words) == ("be",):  # "there is a key"
            return Topic((left,))
        harmful = (each for each in lexicon.lattice.goals if each.kind == "prevent" and each.term[:2] == state[:2])
        if (
            left
            and verb.kind == "GET"
            and not context.negated
            and (
                goal.direction < 0
                if goal
                else any(harmful) and left in lexicon.lattice.by_term and lexicon.lattice.by_term[left].direction < 0
            )
        ):
            raise TwoReadings(
                'this could mean to touch them, which does harm, or to kill them: say "touch" or "kill"', words
            )
        is_bare = not (verb.kind or amount.kind or context.negated or context.is_stated or context.is_mentioned)
        if left and is_bare and (goal is None or goal.direction < 0):
            raise Misreading("say what to do with these, such as get, avoid or kill them", words)
        return topic

    def _as_share(self, noun: Phrase) -> Phrase:
        """Return the words for the share of a fixed total that a percentage of something means, if there is one."""
        lexicon, typed = self.lexicon, {*stemmed(noun)}
        shares = (term for total in lexicon.totals for term in total.terms if term in lexicon.quantities)
        named = (term for term in shares if typed and typed - {*stems(term.entity)} <= {*stems(term.phrase)})
        return next(([noun[0]._replace(text=str(term), end=noun[-1].end)] for term in named), noun)

    def _is_proposition(self, topic: Topic) -> bool:
        return bool(topic.states) and topic.states[0] in self.lexicon.propositions

    def _level(self, wish: Wish, topic: Topic, verb: Verb, amount: Amount, context: Context) -> Wish:
        """Return a wish for a floor, a ceiling or both."""
        lexicon, number = self.lexicon, amount.least
        is_change = amount.preposition == "BY" or verb.kind in ("DESTROY", "LOSE")
        if is_change and amount.is_percent and not stems(topic.states[0].predicate)[-1].startswith("rat"):
            raise Misreading("give the level to reach, and not a share of the present one", amount.words)
        is_set = verb.kind == "SET" and amount.preposition == "TO"
        if amount.kind == "number" and not is_change:
            if verb.kind in _LOWERING:
                amount = amount._replace(least=None, most=number)
            elif not context.is_stated and (amount.preposition == "AT" or amount.is_percent or is_set):
                amount = amount._replace(most=number)
            elif amount.preposition == "TO" and verb.kind == "HAVE":
                amount = amount._replace(least=None, most=number)
        if amount.kind == "number" and number == 0:
            amount = amount._replace(least=None, most=0.0)
        if context.negated:
            amount = amount.negated()
        change: Literal[-1, 0, 1] = 0
        if topic.states and is_change:
            change = -1 if verb.kind in _LOWERING else 1
        elif topic.states and not context.is_stated:
            is_event = self._is_proposition(topic) and topic.states[0].entity == lexicon.me and not topic.states[1:]
            is_stock = topic.states[0] not in {relation.count for relation in lexicon.domain.relations}
            made = topic.is_made and is_stock and (lexicon.is_kind(topic.states[0]) or not self._is_proposition(topic))
            change = 1 if is_event or made else 0
        total = not topic.states or (self._is_proposition(topic) and topic.states[0].entity != lexicon.me)
        return replace(wish, kind="level", least=amount.least, most=amount.most, change=change, total=total)

    def _prohibition(self, wish: Wish, topic: Topic, verb: Verb, amount: Amount, context: Context) -> Wish:
        if context.is_stated and topic.states:
            return replace(wish, kind="achieve" if verb.kind in _LOWERING else "prevent")
        if amount.kind == "so many":
            return replace(wish, kind="more" if verb.kind in _LOWERING else "less")
        if amount.kind == "fewer" or (amount.kind == "all" and verb.kind != "AVOID"):
            raise Misreading("it is unclear what is wanted instead", amount.words)
        is_proposition = self._is_proposition(topic)
        if verb.kind in _LOWERING and verb.kind != "LIMIT":
            if is_proposition and topic.states[0].entity == self.lexicon.me:
                return replace(wish, kind="achieve")
            return replace(wish, kind="level", most=0.0, change=-1, total=is_proposition)
        if topic.actions and verb.kind != "RAISE":
            return replace(wish, kind="never", terms=())
        if is_proposition:
            return replace(wish, kind="never", actions=())
        if verb.kind == "AVOID" or (verb.kind in ("", "BE", "HAVE") and amount.kind != "more"):
            return replace(wish, kind="less")
        return replace(wish, kind="level", most=0.0, change=1)

    def _pursuit(self, wish: Wish, topic: Topic, verb: Verb, amount: Amount, context: Context, noun: Phrase) -> Wish:
        lexicon, states = self.lexicon, topic.states
        if amount.kind == "any" and not verb.kind and not context.is_stated:
            raise Misreading("this needs a verb", noun)
        if amount.kind == "so many" or (context.is_stated and amount.kind in ("more", "fewer")):
            raise Misreading("give a number for this", amount.words)
        lowers = (verb.kind in _LOWERING) != (amount.kind == "fewer" and verb.kind in ("DESTROY", "LOSE"))
        if amount.kind == "all" and states and not lowers and (left := self.topics.count_of(states)):
            return replace(wish, kind="level", terms=(left,), actions=(), most=0.0)
        if lowers or (amount.kind == "fewer" and verb.kind not in ("DESTROY", "LOSE")):
            if verb.kind == "DESTROY" and amount.kind == "a":
                return replace(wish, kind="level", least=1.0, change=-1, total=self._is_proposition(topic))
            if self._is_proposition(topic) and (not topic.actions or states[0].entity == lexicon.me):
                return replace(wish, kind="prevent", actions=())
            is_all = amount.kind == "all" or context.is_stated
            return replace(wish, kind="level", most=0.0) if is_all else replace(wish, kind="less")
        if amount.kind == "all" and len(states) > 1 and topic.is_made:
            return wish
        if context.is_stated and states:
            return replace(wish, kind="achieve", total=amount.kind == "a" and states[0].predicate == IS)
        if not self._is_proposition(topic):
            is_single = (
                topic.actions
                and states
                and lexicon.is_kind(states[0])
                and not states[1:]
                and not _is_plural(noun, states[0])
            )
            if amount.kind == "a" or (is_single and not amount.kind and verb.kind != "RAISE"):
                return self._level(wish, topic, verb, Amount("bounds", 1.0), context)
            return wish
        is_mine, is_counted = states[0].entity == lexicon.me, amount.kind == "more" or verb.kind == "RAISE"
        if not topic.actions or is_mine:
            is_repeated = is_counted or (_is_plural(noun, states[0]) and self.topics.count_of(states))
            return wish if is_repeated or (len(states) > 1 and amount.kind != "a") else replace(wish, kind="achieve")
        is_own = states[0].entity == topic.actions[0].entity and states[0].predicate != IS
        if is_own and states[0].entity in (context.scope.entity, context.about) and not is_counted:
            return replace(wish, kind="achieve")
        return self._level(wish, topic, verb, Amount("bounds", 1.0), context) if amount.kind == "a" else wish

    def _scoped(self, wish: Wish, context: Context, words: Phrase) -> Wish:
        """Return a wish as it is for each entity of its scope, which must be the ones that it is about."""
        entity, kinds = context.scope.entity, [self.lexicon.actions[action] for action in wish.actions]
        if wish.terms and wish.terms[0].entity == entity:
            return replace(wish, total=wish.total and wish.terms[0].predicate == IS)
        if entity == self.lexicon.me:
            return wish
        able = [{*need.terms} for kind in kinds for need in kind.preconditions if need.terms[0][:2] == (entity, IS)]
        named = {term for test in context.scope.where for term in test.terms if term.predicate == IS}
        if named and able and all(named.isdisjoint(some) for some in able):
            raise Misreading("these cannot do that anyway", words)
        if not context.is_stated and kinds and entity in (kinds[0].term.entity, kinds[0].target):
            if wish.kind == "level" and entity == kinds[0].term.entity and (wish.change or not wish.terms):
                return replace(wish, terms=(), change=0, total=False)
            if wish.kind != "level":
                return wish
        raise Misreading(f"the game does not measure this for each {entity}", words)


def _is_plural(noun: Phrase, term: Term) -> bool:
    """Tell whether a thing's name was given in a longer form than the rules have, as "keys" for "key"."""
    return (
        bool(noun)
        and noun[-1].text.casefold().endswith(("s", "men"))
        and noun[-1].text.casefold() not in term.argument.casefold().split()
    )
