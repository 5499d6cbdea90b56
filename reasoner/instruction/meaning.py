"""What a parse means for a lattice: the edits, and the sentence said back in the knowledge base's own terms."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any, NamedTuple

from lark import Token, Tree
from msgspec.structs import replace

from kb.errors import InputError
from reasoner.domain import Aim, Condition, GoalKind, Influence, InfluenceKind, Source, Term
from reasoner.instruction.nouns import Fit, Nouns, stems
from reasoner.instruction.syntax import Misreading, words_of
from reasoner.lattice.edits import Basis, Edit
from reasoner.lattice.naming import OF_PROPOSITIONS, OF_QUANTITIES, direction_of
from reasoner.lattice.structure import Goal, Lattice
from reasoner.model import Policy

HIGH_PRIORITY = 10.0  # of a goal that is called important, or of a quantity that is asked for
URGENT_PRIORITY = 100.0  # of a state that is asked for: it pays once, and perhaps only after many steps
STEP = 2.0  # the factor that "more important" and "less important" stand for
STRENGTHS = {"STRONGLY": 16.0, "SLIGHTLY": 2.0}
USUAL_STRENGTH = 4.0

_NEGATIONS = {"not", "no", "never"}


class Meaning(NamedTuple):
    """The edits that a sentence makes, and in words what was understood."""

    edits: list[Edit]
    understood: str


class Interpreter:
    """Gives the parses of one sentence their meaning. There is a method for each rule of the grammar's `start`."""

    def __init__(self, sentence: str, basis: Basis, lattice: Lattice) -> None:
        self.sentence, self.domain, self.lattice = sentence, basis.domain, lattice
        self.nouns, self.source = Nouns(basis, lattice), Source("instruction", sentence)

    def meaning(self, parse: Tree) -> Meaning:
        """Return what a parse means, or raise `Misreading`."""
        read: Callable[[Tree], Meaning] = getattr(self, "goal" if parse.data == "wish" else parse.data)
        return read(parse)

    def influence(self, parse: Tree) -> Meaning:
        cause, effect = _parts(parse, "phrase")
        told = self._influence(cause, effect, -1 if _token(parse, "LOWERS") else 1, self._where(parse))
        for amount in _parts(parse, "amount"):
            is_share = bool(_token(amount, "PERCENT"))
            told = replace(told, magnitude=_number(amount) / (100 if is_share else 1), proportional=is_share)
            size = f"{told.magnitude:.0%}" if is_share else f"{told.magnitude:g}"
            return Meaning([Edit("influence", influence=told)], f"the influence {_worded(told)}, by {size}")
        return self._confirming(told)

    def dependence(self, parse: Tree) -> Meaning:
        effect, cause = _parts(parse, "phrase")
        return self._confirming(self._influence(cause, effect, 1, None))

    def policy(self, parse: Tree) -> Meaning:
        phrases = _parts(parse, "phrase")[:: -1 if _token(parse, "LESS") else 1]
        prefer, over = _best_pair(*(self._wanted_terms(phrase) for phrase in phrases))
        (occasion,) = _parts(parse, "occasion")
        since = next((int(_number(part)) for part in _parts(occasion, "since")), 0)
        until = next((int(_number(part)) for part in _parts(occasion, "until")), None)
        if until is not None and until <= since:
            raise Misreading(f"the preference would end at turn {until}, before it begins", 0, len(self.sentence))
        strengths = [_number(part) for part in _parts(parse, "times")]
        strengths += [strength for kind, strength in STRENGTHS.items() if _token(parse, kind)]
        policy = Policy(prefer, over, self.source, (*strengths, USUAL_STRENGTH)[0], since, until)
        policy = replace(policy, pace="progressive" if _token(occasion, "FADING") else "abrupt")
        policy = replace(policy, where=self._where(occasion))
        unwanted = f'; "{over}" is not a goal at present' * (over not in self.lattice.by_term)
        return Meaning([*self._adding(prefer), Edit("policy", policy=policy)], f"the policy {policy}{unwanted}")

    ranking = policy

    def priority(self, parse: Tree) -> Meaning:
        (phrase,) = _parts(parse, "phrase")
        term = self._wanted_terms(phrase)[0]
        adding = [] if _token(parse, "LESS") else self._adding(term)
        name, present = (f"{adding[0].kind} {term}", 1.0) if adding else _name_and_priority(self._goal(phrase))
        if _token(parse, "NUMBER"):
            factor = _number(parse)
        elif _token(parse, "MORE", "LESS", "MULTIPLE"):
            is_more = _token(parse, "MORE") or _token(parse, "MULTIPLE").casefold() == "twice"
            factor = present * (STEP if is_more else 1 / STEP)
        else:
            factor = max(present, HIGH_PRIORITY)
        return Meaning([*adding, Edit("priority", (term,), number=factor)], f'"{name}" has priority {factor:g}')

    def switch(self, parse: Tree) -> Meaning:
        goal = self._goal(*_parts(parse, "phrase"))
        edit = Edit("disable" if _token(parse, "OFF") else "enable", (goal.term,))
        return Meaning([edit], f'{edit.verb} the goal "{goal.name}"')

    def prohibition(self, parse: Tree) -> Meaning:
        (phrase,) = _parts(parse, "phrase")
        try:
            terms = [self._forbiddable(item) for item in self._items(phrase)]
        except Misreading:
            if _token(parse, "AVOID") and (found := self._meanings(phrase, self.nouns.quantities, Fit.PHRASE)):
                return self._pursuing(Aim("minimize", found[0]), None)
            raise
        allows = bool(_token(parse, "ALLOW"))
        said = [f'{"take the action" if term in self.nouns.actions else "bring about"} "{term}"' for term in terms]
        edits = [Edit("allow" if allows else "forbid", (term,)) for term in dict.fromkeys(terms)]
        return Meaning(edits, ("it may " if allows else "never ") + " or ".join(said))

    def top(self, parse: Tree) -> Meaning:
        aim = self._aim(*_parts(parse, "wanted", "named"))
        return Meaning([Edit("top", (aim.term,), aim.kind)], f'the top goal is "{aim.kind} {aim.term}"')

    def goal(self, parse: Tree) -> Meaning:
        aim = self._aim(next(iter(_parts(parse, "wanted")), parse))
        for purpose in _parts(parse, "purpose"):
            (served,) = _parts(purpose, "wanted", "named")
            term = self._aim(served).term
            with self._about(served):
                return self._pursuing(aim, self._goal_for(term))
        return self._pursuing(aim, None)

    def _pursuing(self, aim: Aim, parent: Goal | None) -> Meaning:
        """Put a goal under `parent` or, with a high priority, under the top goal; only what is lacking is edited."""
        upper = parent or self.lattice.by_term[self.lattice.tops[0]]
        old = self.lattice.by_term.get(aim.term)
        if old and old.direction == direction_of(aim.kind):
            name, priority = _name_and_priority(old)
            edits = [] if old.enabled else [Edit("enable", (aim.term,))]
            is_placed = any(link.parent == upper.term for link in self.lattice.above[aim.term])
            if not (is_placed or (parent is None and aim.term in self.lattice.tops)):
                edits.append(Edit("link", (upper.term, aim.term)))
        else:
            name, priority = f"{aim.kind} {aim.term}", 1.0
            edits = [Edit("add", (aim.term, *([upper.term] if parent else [])), aim.kind)]
        said = f'the goal "{name}"' + (f', for "{upper.name}"' if aim.term not in self.lattice.tops else "")
        due = URGENT_PRIORITY if aim.kind == "achieve" else HIGH_PRIORITY
        if parent is None and priority < due:
            edits.append(Edit("priority", (aim.term,), number=due))
            said += f", with priority {due:g}"
        return Meaning(edits, said)

    def _aim(self, parse: Tree) -> Aim:
        """Return what a `wanted`, a `named` or a `wish` asks for."""
        (phrase,) = _parts(parse, "phrase")
        word = _token(parse, "KIND").casefold().replace("mise", "mize")
        for kinds, among, what in (
            (OF_QUANTITIES, self.nouns.quantities, "quantity"),
            (OF_PROPOSITIONS, self.nouns.propositions, "state"),
        ):
            for kind in kinds:
                if kind == word:
                    return Aim(kind, self._known(phrase, among, what)[0])
        if _token(parse, "REDUCE"):
            found = self._meanings(phrase, self.nouns.quantities, Fit.ENTITY)
            term = (found or self._known(phrase, self.nouns.states, "quantity or state"))[0]
            return Aim("prevent" if term in self.nouns.propositions else "minimize", term)
        term = self._states(phrase)[0]
        return Aim(self._wanting(term), term)

    def _wanting(self, term: Term) -> GoalKind:
        return "achieve" if term in self.nouns.propositions else "maximize"

    def _adding(self, term: Term) -> list[Edit]:
        """Return the edit that gives the lattice a goal for a term, if it lacks one."""
        return [] if term in self.lattice.by_term else [Edit("add", (term,), self._wanting(term))]

    def _states(self, phrase: Tree) -> list[Term]:
        """Return the quantities and propositions that a phrase means, or those that the action it names is for."""
        states = self._meanings(phrase, self.nouns.states, Fit.PHRASE)
        for action in self._meanings(phrase, self.nouns.actions, Fit.PHRASE)[:1]:
            effects = [one.effect for one in self.nouns.influences if one.cause == action and one.sign > 0]
            named = [effect for effect in effects if action.argument and effect.argument == action.argument]
            if (named or (effects and not states)) and self._text(phrase) not in map(str, states):
                return sorted(named or effects, key=lambda term: self._remoteness(term, action, states))
        return states or self._known(phrase, self.nouns.states, "quantity or state")

    def _remoteness(self, effect: Term, action: Term, namesakes: Sequence[Term]) -> tuple[bool, bool, int]:
        """Order an action's effects: not the doing of it, then the wanted ones, then those with its own words."""
        return effect in namesakes, effect not in self.lattice.by_term, len(stems(effect.phrase) - stems(action.phrase))

    def _wanted_terms(self, phrase: Tree) -> list[Term]:
        """Return the meanings of a phrase: only those that the lattice has goals for, if it has any."""
        terms = self._states(phrase)
        return [term for term in terms if term in self.lattice.by_term] or terms

    def _goal(self, phrase: Tree) -> Goal:
        term = self._wanted_terms(phrase)[0]
        with self._about(phrase):
            return self._goal_for(term)

    def _goal_for(self, term: Term) -> Goal:
        if term not in self.lattice.by_term:
            raise InputError(f'the lattice has no goal for "{term}"; "{self._wanting(term)} {term}" would add one')
        return self.lattice.by_term[term]

    def _influence(self, cause: Tree, effect: Tree, sign: int, where: Condition | None) -> Influence:
        causes = self._known(cause, self.nouns.states + self.nouns.actions, "quantity, state or action")
        effects = self._known(effect, self.nouns.states, "quantity or state")
        known = {(one.cause, one.effect) for one in self.nouns.influences}
        one, other = next((pair for pair in product(causes, effects) if pair in known), _best_pair(causes, effects))
        kind: InfluenceKind = "indirect" if other in self.nouns.quantities else "likelihood"
        kind = "action" if one in self.nouns.actions else "depends" if one in self.nouns.propositions else kind
        joined = {one.entity, other.entity}
        relation = next((link.name for link in self.domain.relations if {link.subject, link.object} == joined), "")
        return Influence(kind, one, other, sign, self.source, relation, conditions=(where,) if where else ())

    def _confirming(self, told: Influence) -> Meaning:
        """Keep an influence of no stated size. One that is known already gets size 0, so as not to count twice."""
        said = f"the influence {_worded(told)}"
        for old in self.nouns.influences:
            if (old.cause, old.effect, old.sign) == (told.cause, told.effect, told.sign) and not told.conditions:
                told = old if old.source == self.source else replace(told, magnitude=0.0)
                return Meaning([Edit("influence", influence=told)], f"{said}, which it knew already [{old.source}]")
        return Meaning([Edit("influence", influence=told)], said)

    def _where(self, parse: Tree) -> Condition | None:
        wheres = _parts(parse, "where")
        if len(wheres) > 1:
            raise Misreading("a sentence has one condition at most", 0, len(self.sentence))
        for where in wheres:
            words = words_of(where)
            kept = [word for word in words if word.casefold() not in _NEGATIONS]
            with self._about(where):
                found = self.nouns.known(" ".join(kept), self.nouns.states, "quantity or state")
            return Condition((found[0],), negated=len(kept) < len(words))
        return None

    def _forbiddable(self, phrase: Tree) -> Term:
        terms = self._known(phrase, self.nouns.actions + self.nouns.propositions, "action or state")
        return min(terms, key=lambda term: (term not in self.lattice.forbidden, term not in self.nouns.actions))

    def _items(self, phrase: Tree) -> list[Tree]:
        """Return a phrase as it is if it names something, and otherwise the items of "A, B or C"."""
        with suppress(Misreading):
            self._forbiddable(phrase)
            return [phrase]
        items: list[list[Any]] = [[]]
        for word in words_of(phrase):
            is_joint = word.casefold() in ("or", "and", "nor")
            items[-1] += [] if is_joint else [word]
            items += [[]] * (is_joint or self.sentence.startswith(",", word.end_pos))
        return [Tree("phrase", words) for words in items if words] or [phrase]

    def _known(self, phrase: Tree, among: Sequence[Term], what: str) -> list[Term]:
        with self._about(phrase):
            return self.nouns.known(self._text(phrase), among, what)

    def _meanings(self, phrase: Tree, among: Sequence[Term], worst: Fit) -> list[Term]:
        return self.nouns.meanings(self._text(phrase), among, worst)

    def _text(self, phrase: Tree) -> str:
        return self.sentence[slice(*_span(phrase))]

    @contextmanager
    def _about(self, part: Tree) -> Iterator[None]:
        """Give an error the place of a part of the sentence."""
        try:
            yield
        except InputError as error:
            raise Misreading(error.cause, *_span(part)) from error


def _name_and_priority(goal: Goal) -> tuple[str, float]:
    return goal.name, goal.priority


def _best_pair(ones: Sequence[Term], others: Sequence[Term]) -> tuple[Term, Term]:
    """Return the likeliest meanings of two phrases together: those of one entity, if there are such."""
    return min(product(ones, others), key=lambda pair: (pair[0] == pair[1], pair[0].entity != pair[1].entity))


def _worded(influence: Influence) -> str:
    return f'"{influence}' + "".join(f" where {condition}" for condition in influence.conditions) + '"'


def _parts(parse: Tree, *rules: str) -> list[Tree]:
    return [child for child in parse.children if isinstance(child, Tree) and child.data in rules]


def _token(parse: Tree, *kinds: str) -> str:
    return next((str(child) for child in parse.children if isinstance(child, Token) and child.type in kinds), "")


def _number(parse: Tree) -> float:
    return float(_token(parse, "NUMBER"))


def _span(part: Tree) -> tuple[int, int]:
    words = words_of(part)
    return words[0].start_pos or 0, words[-1].end_pos or 0
