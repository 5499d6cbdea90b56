"""The wish that one verb, one noun and one amount make: a level, a prohibition or a pursuit."""

from typing import NamedTuple

from msgspec.structs import replace

from reasoner.domain import IS, Condition, Source, Term
from reasoner.instruction.amounts import Amount
from reasoner.instruction.lexicon import Lexicon
from reasoner.instruction.requests import OWN, Verb
from reasoner.instruction.things import is_foe
from reasoner.instruction.topics import Asking, Topic, Topics
from reasoner.instruction.words import Misreading, Phrase, Refusal, form_of, stemmed, stems
from reasoner.lattice.wish import Occasion, Wish

EVERYWHERE = "*"  # as the entity type of a scope: that of whatever is wished for
_EXACTLY_MET = 10  # "if the crew is 2" means just so many, but "if the purse is 500" at least so much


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
    about: str = ""  # the entity type that the clause's condition speaks of
    is_repeated: bool = False  # "whenever"
    is_rate: bool = False  # "a turn"
    is_passing: bool = False  # it holds only while it is so, as after "if" and unlike after "once"


class Demands:
    """Each method raises `Misreading` if its words ask for nothing that the game has."""

    def __init__(self, lexicon: Lexicon, source: Source) -> None:
        self.lexicon, self.source, self.topics = lexicon, source, Topics(lexicon)
        self.things = self.topics.things

    def wish(self, verb: Verb, noun: Phrase, amount: Amount, context: Context) -> Wish:
        words = [*verb.words, *noun]
        if amount.kind == "no":
            if context.negated:
                raise Misreading("two negations leave it unclear what is wanted", [*amount.words, *noun])
            context, amount = context._replace(negated=True), amount._replace(kind="")
        if context.negated and not amount.kind and stemmed(verb.words) == stems("waste"):
            amount = amount._replace(kind="so many")
        if context.negated and not amount.is_level and verb.kind == "GET" and verb.can_be("HOARD"):
            verb, amount, context = verb._replace(kind="LOWER"), Amount(), context._replace(negated=False)
        is_spared = amount.kind == "fewer" or (amount.kind == "so many" and context.negated)
        if verb.kind == "PROTECT" and is_foe(noun[:1]) and noun[1:] and not (amount.kind or context.negated):
            verb, context = verb._replace(kind="DESTROY"), context._replace(negated=True)
        elif verb.kind == "PROTECT" and amount.is_level and not context.negated:
            verb = Verb("KEEP", [word._replace(text="leave") for word in verb.words])
        elif verb.kind == "PROTECT" or (verb.kind == "LOSE" and is_spared and not verb.can_be("WASTE")):
            if verb.kind == "PROTECT" and (context.negated or amount.kind not in ("", "all", "more")):
                raise Misreading("it is unclear what is wanted instead", words)
            verb, amount, context = verb._replace(kind="LOSE"), Amount(), context._replace(negated=True)
        asking = Asking(
            context.scope.entity or context.about * context.is_stated,
            context.negated and not amount.is_level,
            amount.is_level,
        )
        topic = self._adjusted(self.topics.of(verb, noun, asking), verb, amount, context, words)
        if len(words) == 1 and {"MAKE", "ACT"} <= words[0].classes and topic.actions[1:] and not context.negated:
            raise Misreading("this needs an object", words)
        if self._only_picks_out(topic) and not (context.is_stated or context.scope.entity or topic.change):
            raise Misreading("say what is wanted of this", words)
        if context.is_stated and topic.change < 0 and amount.kind in ("a", "any") and not context.negated:
            amount = Amount("bounds", 1.0, words=amount.words)  # "if we lose a ship"
        if self._names_alternatives(topic) and not (context.negated or context.is_stated or amount.kind):
            raise Refusal("say which one", words)
        wish = Wish("more", self.source, topic.states, topic.actions)
        if amount.is_level:
            wish = self._level(wish, topic, verb, amount, context)
        elif context.is_stated:
            wish = self._statement(wish, topic, amount, context, words)
        elif context.negated:
            wish = self._prohibition(wish, topic, verb, amount, words)
        elif (topic.is_lowered != (amount.kind == "fewer")) if topic.change < 0 else topic.is_lowered or is_spared:
            wish = self._reduction(wish, topic, verb, amount)
        else:
            wish = self._pursuit(wish, topic, verb, amount, context, words)
        is_count = wish.kind == "less" and wish.terms and wish.terms[0] in self.lexicon.counts
        if is_count and (makers := wish.actions or self.lexicon.makers(wish.terms)):
            wish = replace(wish, terms=(), actions=makers)  # "fewer ships" is to launch fewer, not to be rid of all
        wish = replace(wish, occasion=Occasion(context.scope.where + topic.where))
        return self._scoped(wish, context, words)

    def _adjusted(self, topic: Topic, verb: Verb, amount: Amount, context: Context, words: Phrase) -> Topic:
        """Return a topic as the rest of its request means it."""
        lexicon, states = self.lexicon, topic.states
        if stemmed(verb.words) == stems("leave") and not amount.is_level and not context.negated:
            raise Misreading('say how many to leave, or to leave it "alone"', words)
        every = [action.term for action in lexicon.actions.values() if not action.is_group]
        if len(topic.actions) == len(every) > 1 and not (context.negated or amount.kind):
            raise Misreading("this names every action that there is", words)
        is_set = amount.preposition == "AT" or verb.kind == "SET" or (amount.preposition == "TO" and not verb.kind)
        if amount.is_percent or (amount.is_level and is_set):
            topic = self._as_share(topic, amount, words)
        if context.is_rate:
            return self._as_rate(topic, words)
        if amount.is_times and topic.actions:
            return topic._replace(states=())
        if amount.is_times and not topic.change:
            raise Misreading("this is not something that is done a number of times", words)
        if topic.change < 0 and verb.can_be("WASTE") and amount.kind in ("fewer", "so many"):  # "spend less"
            costs = (
                one for one in lexicon.influences if one.kind == "action" and one.sign < 0 and one.effect in states
            )
            if spending := tuple(dict.fromkeys(one.cause for one in costs)):
                return Topic(actions=spending)
            raise Misreading("no action spends this", words)
        twins = tuple(term._replace(entity=context.scope.entity) for term in states)
        return topic._replace(states=twins) if twins and lexicon.states.issuperset(twins) else topic  # a city's wonder

    def _as_share(self, topic: Topic, amount: Amount, words: Phrase) -> Topic:
        """Return the share of a fixed total that "science at 60%" means, if there is one."""
        lexicon, named = self.lexicon, {each for term in topic.states for each in stems(term.phrase)}
        shares = (term for total in lexicon.totals for term in total.terms if term in lexicon.quantities)
        share = next((term for term in shares if named and named <= {*stems(term.phrase)}), None)
        if share and (amount.preposition != "BY" or topic.states == (share,)):
            return topic._replace(states=(share,)) if (amount.least or amount.most or 0) <= 100 else topic
        if amount.is_percent and named.isdisjoint(stems("rate percent pct share chance")):
            raise Misreading("give the level to reach, and not a share", [*words, *amount.words])
        return topic

    def _as_rate(self, topic: Topic, words: Phrase) -> Topic:
        """Return what a stock gains in a turn. A quantity that is no stock is a yield already."""
        flows = [one for one in self.lexicon.influences if one.kind == "direct" and one.sign > 0]
        inflows = [one.cause for one in flows if (one.effect,) == topic.states]
        is_yield = any(one.kind == "indirect" and (one.effect,) == topic.states for one in self.lexicon.influences)
        if len(inflows) > 1 or not (inflows or is_yield):
            raise Misreading("the game does not measure this by the turn", words)
        return Topic(tuple(inflows) or topic.states, is_lowered=topic.is_lowered)

    def _only_picks_out(self, topic: Topic) -> bool:
        """Tell whether a word names an entity by a thing that it was given, as "flagship" does the ship with a flag."""
        if len(topic.states) != 1 or topic.actions or not self._is_proposition(topic):
            return False
        state, lexicon = topic.states[0], self.lexicon
        is_made = any(
            term in lexicon.actions and term.entity == state.entity for term in lexicon.by_name[state.argument]
        )
        return bool(state.argument) and is_made and state.entity in lexicon.several

    def _names_alternatives(self, topic: Topic) -> bool:
        """Tell whether some actions are all the ways to set one state of the player's, of which one holds at a time."""
        lexicon = self.lexicon
        results = {lexicon.products.get(action) for action in topic.actions if action.entity == lexicon.me}
        is_whole = not topic.states and not topic.is_lowered and len(results) > 1
        return is_whole and any(results <= {*total.terms} for total in lexicon.totals)

    def _is_proposition(self, topic: Topic) -> bool:
        return bool(topic.states) and topic.states[0] in self.lexicon.propositions

    def _level(self, wish: Wish, topic: Topic, verb: Verb, amount: Amount, context: Context) -> Wish:
        """Return a wish for a floor, a ceiling or both."""
        lexicon, number, states = self.lexicon, amount.least, topic.states
        is_mine = bool(states) and states[0].entity == lexicon.me
        is_change = amount.preposition == "BY" or (topic.change < 0 and not amount.preposition)
        if is_change and verb.can_be("WASTE") and "UNDER" in amount.words[0].classes and context.negated:
            raise Misreading("say how much to keep", amount.words)
        if amount.kind == "number" and not is_change:
            is_set = (
                amount.preposition == "AT"
                or amount.is_percent
                or (amount.preposition == "TO" and verb.kind in ("SET", ""))
            )
            is_described = context.is_passing and (verb.kind == "" or stemmed(verb.words) in ((), stems("be")))
            if is_described and not topic.actions and 0 < (number or 0) <= _EXACTLY_MET and not context.negated:
                amount = amount._replace(most=number)
            elif topic.is_lowered or number == 0 or (amount.preposition == "TO" and verb.kind == "KEEP"):
                amount = amount._replace(least=None, most=number)
            elif is_set and not (
                context.is_stated or (verb.kind in ("RAISE", "GET", "BE") and amount.preposition == "TO")
            ):
                amount = amount._replace(most=number)
        if (
            context.negated
            and amount.kind == "number"
            and not (topic.actions or is_change or context.is_stated)
            and (verb.kind in ("", "AVOID", "HAVE") or (verb.kind == "BE" and (number or 0) <= 2))
            and number
        ):
            raise Misreading('say "more than" or "less than" with this', amount.words)
        if context.negated:
            amount = amount.negated()
        change = 0
        if states and is_change:
            change = -1 if topic.is_lowered else 1
        elif states and topic.change > 0 and not (amount.is_ordinal or amount.preposition or context.is_stated):
            is_counted = states[0] in lexicon.counts
            is_kept = self._is_proposition(topic) and topic.actions and not lexicon.is_kind(states[0])
            change = int(not (is_counted or is_kept))
        elif self._is_proposition(topic) and not topic.actions and states[0].argument and states[0].predicate != IS:
            change = int(states[0].entity not in lexicon.several)  # it is true only for a moment, as a contact is
        total = not states or (
            self._is_proposition(topic)
            and (not is_mine or bool(topic.actions and states[1:]))
            and not (change and not topic.actions)
        )
        wish = replace(wish, actions=()) if change < 0 else wish
        return replace(wish, kind="level", least=amount.least, most=amount.most, change=change, total=total)

    def _statement(self, wish: Wish, topic: Topic, amount: Amount, context: Context, words: Phrase) -> Wish:
        """Return as a wish what a condition says is so."""
        if amount.kind in ("more", "fewer", "so many"):
            raise Misreading("give a number for this", [*words, *amount.words])
        is_under_way = any(word.form == "ing" and "ACT" in word.classes for word in words)  # loading is not laden
        is_event = topic.change > 0 and not self.lexicon.counts.isdisjoint(topic.states)
        is_doing = context.is_passing and bool(topic.actions) and (is_under_way or is_event)
        if is_doing or not topic.states or (topic.change < 0 and amount.kind in ("a", "any")):
            raise Misreading("the game shows no state that tells when this is so", words)
        if amount.kind == "all" and (left := self.things.left_of(topic.states)):
            topic, wish = Topic(left, is_lowered=True), replace(wish, terms=left)
        state = topic.states[0]
        is_counted = self._is_proposition(topic) and state.entity in self.lexicon.several and bool(topic.actions)
        total = is_counted and context.scope.entity != state.entity != context.about
        return replace(wish, kind="prevent" if topic.is_lowered != context.negated else "achieve", total=total)

    def _prohibition(self, wish: Wish, topic: Topic, verb: Verb, amount: Amount, words: Phrase) -> Wish:
        lexicon, is_proposition = self.lexicon, self._is_proposition(topic)
        is_much = amount.kind == "more" and "MORE" not in amount.words[-1].classes  # "do not load much ore"
        if amount.kind == "so many" or is_much:
            return replace(wish, kind="more" if topic.is_lowered else "less")
        if (
            amount.kind == "fewer"
            or (amount.kind == "all" and verb.kind != "AVOID")
            or verb.kind in ("LIMIT", "HASTEN")
        ):
            raise Misreading("it is unclear what is wanted instead", [*verb.words, *amount.words])
        if topic.is_lowered and topic.states:
            if is_proposition and topic.states[0].entity == lexicon.me:
                return replace(wish, kind="achieve")
            return replace(wish, kind="level", actions=(), most=0.0, change=-1, total=is_proposition)
        if topic.actions:
            return replace(wish, kind="never", terms=())
        places = {action.target for action in lexicon.actions.values()} - lexicon.actors
        if is_proposition and verb.kind == "AVOID" and topic.states[0].entity in places:
            raise Misreading("say what not to do there", words)
        if is_proposition:
            return replace(wish, kind="never")
        is_growth = verb.kind not in ("", "AVOID", "STOP", "BE", "HAVE") or any(
            "more" in word.folded for word in amount.words
        )
        if not is_growth and any(topic.states[0] in total.terms for total in lexicon.totals):
            return replace(wish, kind="level", most=0.0)
        if not is_growth and (verb.kind == "AVOID" or self.things.wanted(topic.states) <= 0):
            return replace(wish, kind="less")
        return replace(wish, kind="level", most=0.0, change=1)

    def _reduction(self, wish: Wish, topic: Topic, verb: Verb, amount: Amount) -> Wish:
        """Return a wish for less of something, or for none."""
        if topic.change < 0 and amount.kind == "a":
            return replace(wish, kind="level", least=1.0, change=-1, total=self._is_proposition(topic))
        if amount.kind == "all" and topic.states:
            return replace(wish, kind="level", most=0.0, total=self._is_proposition(topic))
        is_state = not topic.actions or [term.entity for term in topic.states] == [self.lexicon.me]
        if self._is_proposition(topic) and is_state and not topic.change and verb.kind != OWN:
            return replace(wish, kind="prevent", actions=())
        return replace(wish, kind="less")

    def _pursuit(self, wish: Wish, topic: Topic, verb: Verb, amount: Amount, context: Context, words: Phrase) -> Wish:
        """Return a wish for more of something, for one, or for a state."""
        lexicon, states = self.lexicon, topic.states
        if amount.kind == "so many":
            raise Misreading("give a number for this", amount.words)
        if amount.kind == "all" and (left := self.things.left_of(states)):
            return replace(wish, kind="level", terms=left, most=0.0)
        if (
            verb.kind == "RAISE"
            and len(states) == 1
            and self._is_proposition(topic)
            and not lexicon.is_kind(states[0])
            and words[-1].form != "s"
        ):
            raise Misreading("this is either so or not, and cannot be raised", words)
        is_many = amount.kind in ("more", "all", "fewer") or verb.kind == "RAISE" or _is_plural(words, states)
        is_one = amount.kind == "a" or (amount.kind == "any" and not is_many)
        is_each_time = any(action.entity == context.about != lexicon.me for action in topic.actions)
        is_each_time |= context.is_repeated and bool(topic.actions)
        is_one &= not is_each_time  # "if a port is raided, build a ship" asks for more than one in all
        if (
            not (is_one or topic.where or context.scope.where)
            and states
            and states[0] in lexicon.counts
            and not topic.actions[1:]
        ):
            return replace(wish, actions=())  # more ships call for all that they need, and not just for launching
        if not self._is_proposition(topic):
            is_one &= bool(topic.actions) or not states or lexicon.is_countable(states[0])  # not "a good defence"
            is_single = bool(topic.actions and states) and lexicon.is_kind(states[0]) and not (states[1:] or is_many)
            if amount.kind == "any" and is_one and states:  # "another"
                return self._level(wish, topic, verb, Amount("bounds", 1.0, preposition="BY"), context)
            is_single &= not is_each_time
            return self._level(wish, topic, verb, Amount("bounds", 1.0), context) if is_one or is_single else wish
        if not topic.actions or states[0].entity == lexicon.me:
            is_contact = bool(states[0].argument) and not topic.actions and states[0].entity not in lexicon.several
            is_repeated = is_many and (amount.kind == "more" or (is_contact and states[0].predicate != IS))
            return wish if is_repeated or (len(states) > 1 and amount.kind != "a") else replace(wish, kind="achieve")
        is_fixture = states[0].entity == topic.actions[0].entity and states[0].predicate != IS
        is_for_each = bool({states[0].entity, EVERYWHERE} & {context.scope.entity, context.about})
        is_for_each |= amount.kind == "all" and stems(states[0].entity)[0] in stemmed(words)  # "every ship has sails"
        if is_fixture and is_for_each and amount.kind != "more":
            return replace(wish, kind="achieve") if not states[1:] or amount.kind == "a" else wish
        one = Amount("bounds", 1.0, preposition="BY" * (amount.kind == "any"))  # "another" is one more
        return self._level(wish, topic, verb, one, context) if is_one else wish

    def _scoped(self, wish: Wish, context: Context, words: Phrase) -> Wish:
        """Return a wish as it is for each entity of its scope, which must be the ones that it is about."""
        lexicon, entity = self.lexicon, context.scope.entity
        actions, own = [lexicon.actions[action] for action in wish.actions], (wish.terms or wish.actions)[0].entity
        if entity in (own, EVERYWHERE) and wish.terms:
            wish = replace(wish, total=wish.total and wish.terms[0].predicate == IS)
        elif entity not in ("", EVERYWHERE, lexicon.me):
            able = [{*need.terms} for one in actions for need in one.preconditions if need.terms[0][:2] == (entity, IS)]
            named = {term for test in context.scope.where for term in test.terms if term.predicate == IS}
            if named and able and all(named.isdisjoint(some) for some in able):
                raise Misreading("these cannot do that anyway", words)
            roles = (actions[0].term.entity, *[actions[0].target] * (wish.kind != "level")) if actions else ()
            if context.is_stated or entity not in roles:
                raise Misreading(f"the game does not measure this for each {entity}", words)
            if wish.kind == "level":  # each of them is to do it so often
                wish, own = replace(wish, terms=(), change=0, total=False), entity
        if wish.kind == "level" and any("total" in word.marks for word in words) and own in lexicon.several:
            return replace(wish, total=True)
        is_each = wish.kind in ("level", "achieve", "prevent") and not wish.total and own in lexicon.several
        return replace(wish, each=own) if is_each else wish


def _is_plural(words: Phrase, states: tuple[Term, ...]) -> bool:
    """Tell whether a thing's name was given in a longer form than the rules have, as "keys" for "key"."""
    return bool(states) and words[-1].form == "s" and form_of(states[0].argument.casefold()) != "s"
