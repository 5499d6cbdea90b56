"""What a verb and its object are about: which of the game's states, and which of its actions."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from reasoner.domain import IS, Condition, Term
from reasoner.instruction.lexicon import Fit, Found, Lexicon
from reasoner.instruction.requests import OWN, Verb
from reasoner.instruction.things import Terms, Thing, Things, is_foe
from reasoner.instruction.words import GLUE, Misreading, Phrase, Refusal, stemmed, stems

LOWERING = ("LOWER", "FALL", "LIMIT", "DESTROY", "LOSE")


class Topic(NamedTuple):
    states: Terms = ()
    actions: Terms = ()  # those that were named, or that make the thing that was
    where: tuple[Condition, ...] = ()  # what an action's object says of its actor or target
    change: Literal[-1, 0, 1] = 0  # the verb speaks of making or meeting things (1), or of killing or losing them (-1)
    is_lowered: bool = False  # the verb asks for less of it


class Asking(NamedTuple):
    """What else is known of the request in which a topic is looked for."""

    entity: str = ""  # whose states are meant, where several fit
    shunned: bool = False  # it is a prohibition
    is_counted: bool = False  # it has a number


class Topics:
    """Finds topics in one game. Each method raises `Misreading` if the words name nothing."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.things = lexicon, Things(lexicon)

    def of(self, verb: Verb, noun: Phrase, asking: Asking) -> Topic:
        if verb.kind == OWN:
            return self._of_own_verb(verb, noun, asking)
        if not noun:
            raise Misreading("this needs an object", verb.words)
        thing, words = self.things.named(noun, asking.entity, asking.shunned), [*verb.words, *noun]
        if thing is None:
            return self._of_action_noun(verb, noun, asking)
        is_foreign = thing.is_theirs and thing.foes
        if (
            verb.kind == "DESTROY"
            or (thing.is_theirs and verb.kind == "GET" and verb.can_be("DESTROY"))
            or (is_foreign and verb.kind in ("", "GET", "HASTEN") and not asking.is_counted)
        ):
            topic = self._of_destroying(thing, verb, noun)
            if asking.is_counted and not topic.states:
                raise Refusal("the game does not count these", words)
            return topic
        is_sought = any(root in stems("find discover") for root in stemmed(verb.words))
        if thing.is_theirs and verb.kind in ("GET", "HASTEN") and not (is_sought or thing.left or asking.shunned):
            raise Misreading("say what to do to these, such as attack them", words)
        if is_foreign and verb.kind != "AVOID":
            return Topic(thing.foes, is_lowered=verb.kind in LOWERING)
        is_measured = not thing.left and thing.states and thing.states[0] in self.lexicon.quantities
        if verb.kind in ("RAISE", "LOWER") and verb.can_be("HANDLE") and not (is_measured or asking.is_counted):
            raise Misreading("this verb means more or less only of an amount", words)
        if thing.left:
            return self._of_loose_thing(thing, verb, asking, words)
        if not thing.states:
            raise self.lexicon.unknown(words, "action or state")
        is_barred = asking.shunned and verb.kind not in ("RAISE", "BE", *LOWERING)
        is_made = verb.kind in ("MAKE", "USE") or (is_barred and thing.states[0] in self.lexicon.quantities)
        actions = thing.makers if thing.is_named or is_made or thing.states[0].argument else ()
        if verb.kind == "USE" and not actions:
            raise Misreading("say what to have more of, or what to do", words)
        change = -1 if verb.kind == "LOSE" else int(verb.kind == "MAKE" and bool(actions))
        return Topic(thing.states, actions, (), change, verb.kind in LOWERING)  # type: ignore[arg-type]

    def _of_loose_thing(self, thing: Thing, verb: Verb, asking: Asking, words: Phrase) -> Topic:
        """Return what a verb does to a thing that lies or moves about: hold it, meet it, or leave more or fewer."""
        kind, held, is_lowered = verb.kind, thing.states, verb.kind in LOWERING
        if kind == "LOSE" or stemmed(verb.words) in (stems("leave"), stems("preserve")):
            states = held if held and stemmed(verb.words) == stems("spend") else thing.left
            return Topic(states, change=-1 if kind == "LOSE" else 0, is_lowered=is_lowered)
        if kind == "GET" and verb.can_be("DESTROY") and not any(map(self.lexicon.mentions.get, thing.contacts)):
            raise Misreading("meeting these does nothing", words)
        is_idle = kind == "BE" and bool(verb.words) and not asking.is_counted
        if is_idle or kind in ("MAKE", "SET", "FREEZE", "STOP") or (stemmed(verb.words) == stems("save") and not held):
            raise Misreading("say what to do with these, such as get, avoid or kill them", words)
        is_met = kind in ("GET", "HASTEN", "USE", "AVOID") or (kind in ("", "HAVE") and not asking.is_counted)
        if not is_met or not thing.contacts or (held and not asking.shunned):
            return Topic(held or thing.left, is_lowered=is_lowered)
        wanted, wanted_left = self.things.wanted(thing.contacts), self.things.wanted(thing.left)
        is_harmful = wanted < 0 or (not wanted and wanted_left < 0 and self._are_kin_harmful(thing))
        if is_harmful and kind == "GET" and verb.can_be("DESTROY") and stemmed(verb.words) != stems("hit"):
            raise Misreading("these are chased to kill them, and not to meet them", words)
        if not (kind or wanted or is_harmful):  # no verb says to meet them, and the lattice has no view of it
            if not wanted_left or asking.shunned:
                raise Misreading("say what to do with these, such as get, avoid or kill them", words)
            return Topic(thing.left, is_lowered=wanted_left < 0)
        if is_harmful and not asking.shunned and not kind and wanted_left < 0:
            return Topic(thing.left, is_lowered=True)  # "rats first"
        if is_harmful and not asking.shunned:
            raise Misreading(
                'this could mean to touch them, which does harm, or to kill them: say "touch" or "kill"', words
            )
        return Topic(thing.contacts, change=1)

    def _are_kin_harmful(self, thing: Thing) -> bool:
        """Tell whether the lattice prevents meeting some things, which may be a family that these belong to."""
        contact = thing.contacts[0]
        return any(goal.kind == "prevent" and goal.term[:2] == contact[:2] for goal in self.lexicon.lattice.goals)

    def _of_action_noun(self, verb: Verb, noun: Phrase, asking: Asking) -> Topic:
        """Return the actions that a noun names: "fewer attacks", "exploring", or the "cedar" of a step that uses it."""
        lexicon = self.lexicon
        found = lexicon.find(noun, lexicon.actions)
        if found.fit == Fit.PHRASE and asking.is_counted and noun[0].form == "ing":  # "2 loading ore" counts who does
            action = found.senses[0].terms[0]
            counts = [term for term in lexicon.by_name[action.argument] if term in lexicon.quantities and term.argument]
            if len(counts) != 1:
                raise Misreading("the game does not count how many do this", noun)
            return Topic((counts[0],))
        is_noun = noun[0].form in ("ing", "s") or len(stemmed(noun)) == 1 or (found and found.senses[0].is_everyday)
        if (
            found.fit == Fit.PHRASE
            and (is_noun or verb.kind == "USE")
            and verb.kind not in ("BE", "LOSE", "DESTROY", "HAVE")
        ):
            return self._of_actions(found.senses[0].terms)._replace(is_lowered=verb.kind in LOWERING)
        actions = [
            term
            for name in lexicon.names(noun, may_be_part=False)
            for term in lexicon.by_name[name]
            if term in lexicon.actions
        ]
        using = [term for term in actions if stems(term.predicate) == stems("use")] or actions
        if len({term.predicate for term in using}) == 1 and verb.kind in ("", "AVOID", "USE", "BE"):
            return self._of_actions(using)
        raise lexicon.unknown(noun, "quantity, state or action")

    def _of_destroying(self, thing: Thing, verb: Verb, noun: Phrase) -> Topic:
        """Return what to have less of. It is somebody else's, unless it is mine and unwanted anyway, such as waste."""
        lexicon, is_mine = self.lexicon, "my" in noun[0].marks
        if thing.left and verb.can_be("GET") and not any(map(lexicon.mentions.get, thing.left)):
            raise Misreading("nothing happens to these", noun)
        if thing.left:
            return Topic(thing.left, change=-1, is_lowered=True)
        foes = thing.foes or tuple(
            one for one in thing.states if one in lexicon.propositions and stems(one.entity) == stems("enemy")
        )
        aimed = tuple(one.term for one in lexicon.actions.values() if foes and one.target == foes[0].entity)
        if aimed and not is_mine:
            return Topic(actions=aimed, where=(Condition(foes),), change=1)
        counts = {one.count for one in lexicon.domain.relations if one.object not in lexicon.actors}
        is_theirs = thing.is_theirs or not counts.isdisjoint(thing.states)
        if thing.states and (is_theirs or (self.things.wanted(thing.states) < 0 and not thing.makers)):
            return Topic(thing.states, change=-is_theirs, is_lowered=True)  # type: ignore[arg-type]
        raise lexicon.unknown(noun, "thing of anybody else's")

    def _of_own_verb(self, verb: Verb, noun: Phrase, asking: Asking) -> Topic:
        lexicon, both = self.lexicon, [*verb.words, *noun]
        alone = self._headed(verb, verb.words, lexicon.actions, asking.entity)
        nouns = [one.terms for one in lexicon.find(noun, lexicon.actions).senses if one.is_everyday]
        if alone and nouns[:1] == [alone.senses[0].terms]:
            return self._of_actions(alone.senses[0].terms)  # "fire 5 shots"
        if stemmed(verb.words)[0] in stemmed(noun) and stemmed(verb.words) != stemmed(noun):
            raise lexicon.unknown(both, "action")
        found = self._headed(verb, both, lexicon.actions, asking.entity)
        if found and (found.fit == Fit.PHRASE or not noun) and stemmed(verb.words) != stemmed(noun):
            return self._of_actions(lexicon.only(found, both))
        named = [term for name in lexicon.names(noun, may_be_part=False) for term in lexicon.by_name[name]]
        headed = [term for term in named if stems(term.predicate)[0] == stemmed(verb.words)[0]]
        if actions := [term for term in headed if term in lexicon.actions]:
            return self._of_actions(actions)
        if headed and self.things.left_of(headed):
            names = dict.fromkeys(term.argument for term in headed)
            each = (
                [term for term in headed if term.argument == name and self.things.left_of([term])] for name in names
            )
            return Topic(tuple(self.things.meeting(some, asking.shunned) for some in each if some), change=1)
        if (states := self._headed(verb, both, lexicon.results, asking.entity)) and states.fit == Fit.PHRASE:
            terms = lexicon.only(states, both)
            return Topic(terms, lexicon.makers(terms) if terms[0].argument else ())
        for cut in range(1, len(both)):  # the rest is what it is aimed at, or done to
            if (head := self._headed(verb, both[:cut], lexicon.actions, asking.entity)) and head.fit == Fit.PHRASE:
                with suppress(Misreading):
                    topic = self._of_actions(lexicon.only(head, both[:cut]))
                    if topic.actions[1:]:  # the verb needs one of its own objects first
                        continue
                    return topic._replace(where=self._object_of(topic.actions, both[cut:], both))
        if actions := [one.terms[0] for one in found.senses if one.terms[0].argument in lexicon.names(noun)]:
            return self._of_actions(actions[:1])  # by part of its name
        raise lexicon.unknown(both, "action or state")

    def _headed(self, verb: Verb, words: Phrase, among: dict | set, entity: str) -> Found:
        """Return the senses of some words that begin with the verb."""
        found = self.lexicon.find(words, among, entity)
        return Found([one for one in found.senses if one.verb == stemmed(verb.words)[0]], found.fit)

    def _of_actions(self, actions: Sequence[Term]) -> Topic:
        products = self.lexicon.products
        is_whole_verb = len(actions) == sum(other[:2] == actions[0][:2] for other in self.lexicon.actions) > 1
        states = () if is_whole_verb else tuple(dict.fromkeys(products[one] for one in actions if one in products))
        return Topic(states, tuple(actions), change=1)

    def _object_of(self, actions: Sequence[Term], noun: Phrase, words: Phrase) -> tuple[Condition, ...]:
        """Return what the object of "attack" or "disband" says of the action's target or, failing that, its actor."""
        lexicon, action = self.lexicon, self.lexicon.actions[actions[0]]
        needed = {need.terms[0] for need in action.preconditions if not need.negated and len(need.terms) == 1}
        implied = {each for term in needed if term.entity == action.target for each in stems(term.phrase)}
        is_theirs = is_foe(noun[:1])
        if lexicon.entity(noun) == action.target != "" or ({*stemmed(noun)} <= implied and lexicon.could_mean(noun)):
            return ()
        rest = noun[1:] if is_theirs and noun[1:] else noun
        named = [
            term
            for name in lexicon.names(rest, may_be_part=not action.target)
            for term in lexicon.by_name[name]
            if term in lexicon.propositions
        ]
        if on_target := [term for term in named if term.entity == action.target]:
            return (Condition(tuple([term for term in on_target if term.predicate == IS] or on_target)),)
        targets = {term for term in lexicon.propositions if term.entity == action.target and not term.argument}
        for sense in lexicon.find(noun, targets).senses:
            if {*sense.predicate} - {*stems("have")} - GLUE <= {*stemmed(noun)}:
                return (Condition(sense.terms),)
        # Only an action that is aimed at nothing can be done to the actor itself.
        if not (action.target or action.term.argument or is_theirs):
            if lexicon.entity(noun) == action.term.entity:
                return ()
            mine = (term for term in named if term.entity == action.term.entity)
            if own := tuple(term for term in mine if term.predicate == IS or term not in lexicon.results):
                return (Condition(own),)
        raise lexicon.unknown(words, "action")
