"""What a verb and its object are about: which of the game's states, and which of its actions."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoner.domain import IS, Condition, Term
from reasoner.instruction.lexicon import Fit, Found, Lexicon, Sense
from reasoner.instruction.words import GLUE, Misreading, Word, stems

OWN = "phrase"  # the class of a verb that is the game's own

Phrase = Sequence[Word]


class Topic(NamedTuple):
    states: tuple[Term, ...] = ()
    actions: tuple[Term, ...] = ()  # those that were named, or that make the thing that was
    where: tuple[Condition, ...] = ()  # what an action's object says of its actor or target
    is_made: bool = False  # the verb was one of making, so a number counts what is made and not what there is
    is_verb: bool = False  # the object was itself an action


class Topics:
    """Finds topics in one game. Each method raises `Misreading` if the words name nothing."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def of(self, verb: str, said: Phrase, noun: Phrase, entity: str = "", shunned: bool = False) -> Topic:
        """Return the topic of a verb of some class, its words and its object. `shunned` is for a prohibition."""
        if verb == OWN:
            return self._of_own_verb(said, noun, entity, shunned)
        if not noun:
            raise Misreading("this needs an object", said)
        if verb == "DESTROY":
            return self._of_destroying(noun)
        if (verb == "MAKE" or (shunned and verb in ("", "AVOID", "HAVE"))) and (made := self._made(noun, shunned)):
            return made
        actions = self.lexicon.find(noun, self.lexicon.actions)
        among = self.lexicon.states if verb == "BE" else self.lexicon.results
        if (states := self.lexicon.find(noun, among, entity)) and (states.fit, actions.fit) != (Fit.PART, Fit.PHRASE):
            topic = self._of_states(states, noun, entity, shunned)
            return topic._replace(is_made=verb == "MAKE" and bool(topic.actions))
        if actions.fit == Fit.PHRASE:
            return self._of_actions(actions, noun)._replace(is_verb=True)
        raise self.lexicon.unknown(noun, "quantity, state or action")

    def count_of(self, states: Sequence[Term]) -> Term | None:
        """Return how many are left of the thing that some states name, if the game counts that."""
        if (
            states[0].entity != self.lexicon.me
            and Term(self.lexicon.me, IS, states[0].entity) not in self.lexicon.states
        ):
            return None
        counts = (term for term in self.lexicon.domain.quantities if term.entity == states[0].argument)
        return next((term for term in counts if not term.argument and term.entity not in self.lexicon.actors), None)

    def _of_own_verb(self, verb: Phrase, noun: Phrase, entity: str, shunned: bool) -> Topic:
        lexicon, both = self.lexicon, [*verb, *noun]
        if any(stems(word.text) == stems(verb[0].text) for word in noun):
            raise lexicon.unknown(both, "action")
        if found := self._headed(verb, both, lexicon.actions, entity):
            return self._of_actions(found, both)
        if (found := self._headed(verb, both, lexicon.results, entity)) and found.fit == Fit.PHRASE:
            states = lexicon.only(self._in_play(found, shunned), both)
            return Topic(states, lexicon.makers(states) if states[0].argument else ())
        if noun and (found := self._headed(verb, verb, lexicon.actions, entity)):
            topic = self._of_actions(found, verb)
            return topic._replace(where=self._object_of(topic.actions, noun, both))
        raise lexicon.unknown(both, "action or state")

    def _headed(self, verb: Phrase, words: Phrase, among: dict | set, entity: str) -> Found:
        """Return the senses of some words that begin with the verb."""
        found, first = self.lexicon.find(words, among, entity), stems(verb[0].text)[0]
        heads = {one: next((each for each in one.predicate if each not in GLUE), "") for one in found.senses}
        return Found([one for one in found.senses if first in (heads[one], *one.predicate[:1])], found.fit)

    def _of_actions(self, found: Found, words: Phrase) -> Topic:
        actions, products = self.lexicon.only(found, words), self.lexicon.products
        is_whole_verb = len(actions) > 1 and not found.senses[0].name
        states = () if is_whole_verb else tuple(dict.fromkeys(products[one] for one in actions if one in products))
        return Topic(states, actions, is_made=True)

    def _object_of(self, actions: Sequence[Term], noun: Phrase, words: Phrase) -> tuple[Condition, ...]:
        """Return what the object of "attack" or "disband" says of the action's target or, failing that, its actor."""
        lexicon, action = self.lexicon, self.lexicon.actions[actions[0]]
        needed = {need.terms[0] for need in action.preconditions if not need.negated and len(need.terms) == 1}
        for entity in filter(None, (action.target, "" if action.term.argument else action.term.entity)):
            own = {term for term in lexicon.propositions if term.entity == entity}
            if lexicon.entity(noun) == entity or (entity == action.target and self._is_implied(noun, own, needed)):
                return ()
            if found := lexicon.find(noun, own - set(lexicon.products.values())) or lexicon.find(noun, own):
                kinds = [one for one in found.senses if one.terms[0].predicate == IS]
                return (Condition(lexicon.only(Found(kinds or found.senses, found.fit), noun)),)
        raise lexicon.unknown(words, "action")

    def _is_implied(self, noun: Phrase, among: set[Term], needed: set[Term]) -> bool:
        """Tell whether an object only says what the action's preconditions say anyway."""
        if noun and self.lexicon.entity(noun):
            return any(stems(noun[-1].text)[-1] in stems(term.phrase) for term in among & needed)
        return any(one.terms[0] in needed for one in self.lexicon.find(noun, among).senses)

    def _made(self, noun: Phrase, shunned: bool) -> Topic | None:
        """Return the topic of making a thing: the action that gives an actor one, or that makes one."""
        lexicon = self.lexicon
        making = {action for action, state in lexicon.products.items() if state.entity != lexicon.me}
        making |= {action for action, state in lexicon.products.items() if lexicon.is_kind(state)}
        making |= {
            action
            for action in lexicon.products
            if action.entity != lexicon.me and lexicon.products[action] in lexicon.propositions
        }
        found = lexicon.find(noun, making)
        if found and all(one.name for one in found.senses) and found.fit != Fit.PHRASE:
            is_quantity = lexicon.find(noun, lexicon.quantities).fit == Fit.PHRASE and not shunned
            return (
                None
                if is_quantity
                or (shunned and found.fit == Fit.PART and lexicon.find(noun, lexicon.states).fit < Fit.PART)
                else self._of_actions(found, noun)
            )
        return None

    def _of_states(self, found: Found, noun: Phrase, entity: str, shunned: bool) -> Topic:
        lexicon = self.lexicon
        if all(one.name for one in found.senses) and found.fit != Fit.PHRASE:
            found = self._having(found, noun, entity, shunned)
        states = lexicon.only(found, noun)
        return Topic(states, lexicon.makers(states) if states[0].argument else ())

    def _having(self, found: Found, noun: Phrase, entity: str, shunned: bool) -> Found:
        """Of the states that carry a thing's name, return those that mean having it.

        Of a technology and a government of one name, that is the one which needs the other.
        """
        lexicon = self.lexicon
        senses = [one for one in found.senses if one.terms[0].entity == entity] or found.senses
        made = [one for one in senses if lexicon.makers(one.terms)]
        if not made:
            senses = self._in_play(Found(senses, found.fit), shunned).senses
            return Found(sorted(senses, key=lambda one: shunned or one.terms[0] not in lexicon.quantities), found.fit)
        written = " ".join(word.text for word in noun).casefold()
        made = [one for one in made if one.terms[0].argument.casefold() == written] or made
        makers = (lexicon.actions[action] for one in made for action in lexicon.makers(one.terms))
        needed = {term for action in makers for need in action.preconditions if not need.negated for term in need.terms}
        made = [one for one in made if len(one.terms) > 1 or one.terms[0] not in needed] or made
        if len(made) > 1 and found.fit == Fit.NAME and not made[0].is_everyday:
            raise lexicon.ambiguous([one.terms for one in made], noun)
        if made[0].is_everyday:  # a group can have members of several sorts, such as buildings and wonders
            return Found([made[0]._replace(terms=tuple(term for one in made for term in one.terms))], found.fit)
        return Found(made, found.fit)

    def _in_play(self, found: Found, shunned: bool) -> Found:
        """Put first the senses that are mine and, for a pursuit, that the model knows: those of a form that I take."""
        lexicon = self.lexicon
        forms = {term.argument for term in lexicon.propositions if term[:2] == (lexicon.me, IS)}

        def doubt(sense: Sense) -> tuple[bool, ...]:
            term = sense.terms[0]
            is_mine = term.entity == lexicon.me or (term.entity in forms and not shunned)
            return not is_mine, shunned and term in lexicon.quantities, not (shunned or lexicon.mentions[term])

        return Found(sorted(found.senses, key=doubt), found.fit)

    def _of_destroying(self, noun: Phrase) -> Topic:
        """Return what to have less of. It is somebody else's, unless the user said "my"."""
        lexicon, is_mine = self.lexicon, noun[0].is_mine
        others = {relation.count for relation in lexicon.domain.relations if relation.object not in lexicon.actors}
        among = {term for term in lexicon.states if (term.entity in lexicon.actors and term not in others) == is_mine}
        found = lexicon.find(noun, among & lexicon.quantities)
        targets = {action.target for action in lexicon.actions.values()} & {
            relation.object for relation in lexicon.domain.relations if relation.count
        }
        among &= lexicon.propositions
        if found.fit != Fit.PART:
            return Topic(lexicon.only(found, noun))
        if found := lexicon.find(noun, {term for term in among if term.predicate == IS or term.entity in targets}):
            kinds = lexicon.only(found, noun)
            aimed = tuple(action.term for action in lexicon.actions.values() if action.target == kinds[0].entity)
            return Topic(actions=aimed, where=(Condition(kinds),)) if aimed and not is_mine else Topic(kinds)
        if is_mine:  # the game may count them as nobody's
            return self._of_destroying([word._replace(is_mine=False) for word in noun])
        mine = lexicon.find(noun, lexicon.quantities)
        goal = lexicon.lattice.by_term.get(mine.senses[0].terms[0]) if mine.fit == Fit.PHRASE else None
        if goal and goal.direction < 0:  # it is mine, but unwanted anyway, such as waste
            return Topic((goal.term,))
        raise lexicon.unknown(noun, "thing of anybody else's")
