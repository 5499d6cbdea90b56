"""A domain at the level of types: its terms, and the influences that its schemas state. It serves every problem."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from gvgp_games.pddl.lifted import (
    OBJECT,
    STEPS,
    Arithmetic,
    Effect,
    Fluent,
    Formula,
    Literal,
    Parameters,
    Problem,
    Schema,
    conjuncts,
    fluents,
    mentions,
)
from gvgp_games.pddl.reader import DomainReader
from reasoner.domain import (
    ActionType,
    Aim,
    Condition,
    Domain,
    Influence,
    InfluenceKind,
    Relation,
    Source,
    Synonym,
    Term,
)
from reasoner.lattice.structure import plain

ME = "planner"
SOLVED, COST = Term(ME, "reaches the goal"), Term(ME, "plan cost")
USE = "use"  # every step is also an instance of "use X", for each of its objects, so that objects can be ruled out
MOST_NAMED = 1000  # objects, from the first problems on; and pairs of an action and an object
_ROLES = {"to": r"to|dest|dst|target|next|new", "from": r"from|src|source|origin|start|cur|old"}  # by parameters' names

Kinds = dict[str, tuple[str, ...]]  # by variable or object: its types, and the fixed unary predicates that hold of it


class Vocabulary:
    """A term is a predicate or function of one kind of first argument, such as "truck at place"."""

    def __init__(self, reader: DomainReader) -> None:
        self.reader = reader
        self.unary = [name for name, places in reader.predicates.items() if len(places) == 1]
        self.unary = [name for name in self.unary if name not in reader.changing]
        self.terms: dict[tuple[type, str], list[Term]] = {}  # by (Literal or Fluent, name)
        changed: dict[tuple[type, str], list[list[str]]] = {}
        for schema in reader.schemas:
            for effect in schema.effects:
                kinds = self._kinds(schema, effect)
                for each, *_ in _changes(effect):
                    changed.setdefault((type(each), each.name), []).append([kinds[a][0] for a in each.arguments])
        changed.pop((Fluent, STEPS), None)
        taken = {str(SOLVED), str(COST), *(f"{ME} {schema.name}" for schema in reader.schemas)}
        for key, uses in changed.items():
            self.terms[key] = [self._term(key, kind, uses, taken) for kind in self._widest(uses)]
        self._trades = [(self._touched(schema, True), self._touched(schema, False)) for schema in reader.schemas]

    def of(self, mention: Literal | Fluent, kinds: Kinds) -> list[Term]:
        """Return the terms that an atom or fluent may be an instance of; none if nothing changes it."""
        terms = self.terms.get((type(mention), mention.name), [])
        own = kinds[mention.arguments[0]] if mention.arguments else ()
        return [term for term in terms if any(self._overlap(each, term.entity) for each in own)] or terms

    def kinds_in(self, problem: Problem) -> Kinds:
        kinds = dict(problem.objects)
        for name in self.unary:
            for (each,) in problem.atoms.get(name, ()):
                kinds[each] = (*(kind for kind in kinds[each] if kind != OBJECT), name)
        return kinds

    def is_within(self, kind: str, wider: str) -> bool:
        return wider in (kind, OBJECT) or wider in self.reader.supertypes.get(kind, ())

    def domain(self, problems: Sequence[Problem]) -> Domain:
        """Return the domain. The problems show what goals are usual, and give their objects' names."""
        quantities = [term for (kind, _), terms in self.terms.items() if kind is Fluent for term in terms]
        propositions = [term for (kind, _), terms in self.terms.items() if kind is Literal for term in terms]
        actions = [ActionType(Term(ME, each.name), tuple(self._needs(each)), "step") for each in self.reader.schemas]
        stated = [influence for schema in self.reader.schemas for influence in self._influences(schema)]
        stated += list(self._of_goals(problems, stated, actions, propositions))
        names = list(dict.fromkeys(name for problem in problems for name in problem.objects))[:MOST_NAMED]
        kinds = {name: some for problem in problems for name, some in self.kinds_in(problem).items() if name in names}
        groups = [*(Term(ME, USE, name) for name in names), *islice(dict.fromkeys(self._steps_with(kinds)), MOST_NAMED)]
        entities = dict.fromkeys(term.entity for term in quantities + propositions if term.entity != ME)
        return Domain(
            me=ME,
            tops=(Aim("achieve", SOLVED), Aim("minimize", COST)),
            quantities=(COST, *quantities),
            propositions=(SOLVED, *propositions),
            actions=(*actions, *(ActionType(term, is_group=True) for term in groups)),
            relations=tuple(Relation(f"has {entity}", ME, entity, "that {} plan for") for entity in entities),
            stated=tuple(dict.fromkeys(stated)),
            synonyms=tuple(_synonyms(kinds)),
        )

    def _steps_with(self, objects: Kinds) -> Iterator[Term]:
        """Yield the groups of one action's steps that have an object in some role: "drive to cedar", "drive truck1"."""
        places = [(schema, self._kinds(schema)) for schema in self.reader.schemas]
        for name, own in objects.items():
            for schema, kinds in places:
                for parameter in schema.parameters:
                    if any(self.is_within(kind, wanted) for kind in own for wanted in kinds[parameter]):
                        yield from (Term(ME, verb, name) for verb in verbs_of(schema.name, parameter))

    def _needs(self, schema: Schema) -> Iterator[Condition]:
        kinds = self._kinds(schema)
        for clause in schema.clauses:
            if isinstance(atom := clause.formula, Literal) and (terms := self.of(atom, kinds)) and atom.is_positive:
                yield Condition(tuple(terms), source=self._source(f"{schema.name} needs {clause.text}", clause.line))

    def _influences(self, schema: Schema) -> Iterator[Influence]:
        """Yield what a schema changes, and how what it tests bears on each of those changes."""
        action = Term(ME, schema.name)
        needs = [c.formula for c in schema.clauses if isinstance(c.formula, Literal) and c.formula.is_positive]
        yield Influence("action", action, COST, 1, self._source(f"{schema.name} is a step", schema.line))
        for effect in schema.effects:
            kinds = self._kinds(schema, effect)
            tested = [
                each for formula in (schema.precondition, effect.condition) for each in self._read(formula, kinds)
            ]
            for changed, sign, size, feeding in _changes(effect):
                verb = ("deletes", "adds") if isinstance(changed, Literal) else ("lowers", "raises")
                source = self._source(f"{schema.name} {verb[sign > 0]} {_text(changed)}", changed.line)
                fed = [(term, way * sign, each) for each, way in feeding for term in self.of(each, kinds)]
                for term in self.of(changed, kinds):
                    yield Influence("action", action, term, sign, source, magnitude=size)
                    for cause, way, mention in (*tested, *fed) if sign > 0 or isinstance(changed, Fluent) else ():
                        if cause != term and (mention not in needs or self._is_traded(cause, term)):
                            why = self._source(f"{schema.name} depends on {_text(mention)}", mention.line)
                            kind: InfluenceKind = "depends" if isinstance(mention, Literal) else "indirect"
                            yield Influence(kind, cause, term, way * sign, why, magnitude=0.1)

    def _is_traded(self, need: Term, effect: Term) -> bool:
        """Tell whether a need is got by giving up its effect, as "in a truck" is for "at a place".

        The lattice does not regress to such a need from a precondition alone, so the influence is stated.
        """
        return any(need in added and effect in deleted for added, deleted in self._trades)

    def _of_goals(
        self, problems: Sequence[Problem], stated: list[Influence], actions: list[ActionType], propositions: list[Term]
    ) -> Iterator[Influence]:
        """Yield how terms bear on the goal: those that the problems ask for, then any that serve none of these."""
        asked: dict[tuple[Term, int], Source] = {}
        for problem in problems:
            kinds = self.kinds_in(problem)
            for clause in problem.goal:
                for term, way, _ in self._read(clause.formula, kinds):
                    asked.setdefault(
                        (term, way), Source("rule", f"goals such as {clause.text[:80]}", problem.file, clause.line)
                    )
        edges = [(each.effect, each.cause) for each in stated if each.sign > 0 or each.effect not in propositions]
        edges += [(action.term, term) for action in actions for need in action.preconditions for term in need.terms]
        serving = {term for term, _ in asked}
        while more := {cause for effect, cause in edges if effect in serving} - serving:
            serving |= more
        for term in propositions:
            if term not in serving:
                asked[term, 1] = Source("implicit", "a problem may ask for it")
        for (term, way), source in asked.items():
            if way > 0 or (term, 1) not in asked:
                yield Influence("depends" if term in propositions else "indirect", term, SOLVED, way, source)

    def _read(self, formula: Formula, kinds: Kinds) -> Iterator[tuple[Term, int, Literal | Fluent]]:
        for mention, way, inner in mentions(formula, {}):
            yield from ((term, way, mention) for term in self.of(mention, kinds | inner if inner else kinds))

    def _kinds(self, schema: Schema, effect: Effect | None = None) -> Kinds:
        """Return the kinds of a schema's variables. An untyped one is of the kind that a unary predicate tests."""
        kinds: Parameters = self.reader.constants | schema.parameters | (effect.variables if effect else {})
        for test in conjuncts(schema.precondition):
            is_kind = isinstance(test, Literal) and test.is_positive and test.name in self.unary
            if is_kind and isinstance(test, Literal) and kinds[test.arguments[0]] == (OBJECT,):
                kinds[test.arguments[0]] = (test.name,)
        return kinds

    def _touched(self, schema: Schema, is_added: bool) -> set[Term]:
        literals = ((each, effect) for effect in schema.effects for each in effect.literals)
        chosen = ((each, self._kinds(schema, effect)) for each, effect in literals if each.is_positive == is_added)
        return {term for each, kinds in chosen for term in self.of(each, kinds)}

    def _overlap(self, one: str, other: str) -> bool:
        return self.is_within(one, other) or self.is_within(other, one)

    def _widest(self, uses: list[list[str]]) -> list[str]:
        firsts = list(dict.fromkeys(use[0] if use else ME for use in uses))
        return [
            one for one in firsts if not any(self.is_within(one, other) for other in firsts if other != one)
        ] or firsts

    def _term(self, key: tuple[type, str], kind: str, uses: list[list[str]], taken: set[str]) -> Term:
        others = [use[1:] for use in uses if use and self.is_within(use[0], kind)]
        places = [set(place) for place in zip(*others, strict=True)]
        common = [
            [one for one in sorted(place) if all(self.is_within(each, one) for each in place)] for place in places
        ]
        term = Term(kind, key[1], " ".join((found or [OBJECT])[0] for found in common))
        while str(term) in taken:  # a predicate, a function and an action may share a name
            term = term._replace(argument=f"{term.argument} {'holds' if key[0] is Literal else 'value'}".lstrip())
        taken.add(str(term))
        return term

    def _source(self, text: str, line: int) -> Source:
        return Source("rule", text, self.reader.file, line)


def verbs_of(action: str, parameter: str) -> list[str]:
    """Return the verbs whose object is what fills a parameter.

    >>> verbs_of("drive", "?loc-to"), verbs_of("drive", "?tool")
    (['drive', 'drive to'], ['drive'])
    """
    roles = (
        role
        for role, names in _ROLES.items()
        if re.search(rf"(?<![a-z])({names})(ination|rent|r)?(?![a-z])", parameter)
    )
    return [action, *(f"{action} {role}" for role in roles)]


def _synonyms(objects: Kinds) -> Iterator[Synonym]:
    """Yield "truck 2" for "truck2", "trucks" for all of them, and other words for using an object."""
    members: dict[str, list[str]] = {}
    for name, kinds in objects.items():
        spaced = plain(re.sub(r"(?<=[a-z])(?=\d)", " ", name))
        yield from [Synonym(spaced, (name,))] * (spaced != plain(name))
        for kind in kinds:
            members.setdefault(kind, []).append(name)
    yield from (Synonym(kind, tuple(names)) for kind, names in members.items() if kind not in objects)
    yield Synonym("cost", (str(COST),))
    yield from (Synonym(said, (USE,)) for said in ("go to", "go through", "pass through", "visit", "enter", "touch"))


def _changes(effect: Effect) -> Iterator[tuple[Literal | Fluent, int, float, list[tuple[Fluent, int]]]]:
    """Yield what an effect changes, with the way, the size where that is fixed, and the fluents that set the size."""
    yield from ((literal, 1 if literal.is_positive else -1, 1.0, []) for literal in effect.literals)
    for fluent, amount, assigns in effect.updates:
        is_fall = isinstance(amount, Arithmetic) and amount.operator == "-" and amount.operands[0] == 0.0
        size = amount.operands[1] if is_fall and isinstance(amount, Arithmetic) else amount
        if isinstance(size, float) and (size < 0 or (assigns and size == 0)):
            is_fall = not is_fall
        magnitude = abs(size) if isinstance(size, float) and not assigns else 1.0
        yield fluent, -1 if is_fall else 1, magnitude, list(fluents(amount))


def _text(mention: Literal | Fluent) -> str:
    return f"({' '.join((mention.name, *(each.partition(' ')[0] for each in mention.arguments)))})"
