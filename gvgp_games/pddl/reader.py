"""From facts to lifted formulas, checking every name. An error has its file, line and cause."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import count
from typing import Any

from gvgp_games.pddl.lifted import (
    OBJECT,
    STEPS,
    Arithmetic,
    Clause,
    Comparison,
    Effect,
    Expression,
    Fluent,
    Formula,
    Junction,
    Literal,
    Parameters,
    Problem,
    Schema,
    Update,
)
from gvgp_games.pddl.syntax import Form, parse_forms, written
from kb.errors import InputError, did_you_mean
from reasoner.domain import Fact

Scope = dict[str, str]  # what each variable and object that may be named stands for

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_UPDATES = ("increase", "decrease", "assign", "scale-up", "scale-down")
_REFUSED = {
    "preference": "preferences",
    "is-violated": "preferences",
    "probabilistic": "probabilistic effects",
    "oneof": "non-deterministic effects",
    "unknown": "unknown facts",
}


class DomainReader:
    """A domain, and the reading of its problems."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.file = self._file = next(fact.source.file for fact in facts if fact.category == "domain")
        self.supertypes: dict[str, set[str]] = {OBJECT: {OBJECT}}  # each type's own name is among them
        self.constants: Parameters = {}
        self.predicates: dict[str, Parameters] = {}
        self.functions: dict[str, Parameters] = {}
        self._derived: dict[str, list[Form]] = {}
        self._expanding: list[str] = []
        self._fresh = count()
        self._declare([fact for fact in facts if fact.category in ("domain", "predicate", "function")])
        actions: dict[str, dict[str, Fact]] = {}
        for fact in (fact for fact in facts if fact.category == "action"):
            if actions.setdefault(fact.subject, {}).setdefault(fact.predicate, fact) is not fact:
                raise InputError(f'there is already an action "{fact.subject}"', self.file, fact.source.line)
        self.schemas = [self._schema(name, parts) for name, parts in actions.items()]
        effects = [effect for schema in self.schemas for effect in schema.effects]
        self.changing = {literal.name for effect in effects for literal in effect.literals}
        self.updated = {update.fluent.name for effect in effects for update in effect.updates} | {STEPS}

    def is_a(self, types: Iterable[str], wanted: Iterable[str]) -> bool:
        return any(not self.supertypes[each].isdisjoint(wanted) for each in types)

    def problem(self, facts: Iterable[Fact], has_init: bool = True) -> Problem:
        sections = {fact.predicate: self._form(fact) for fact in facts if has_init or fact.predicate != "init"}
        objects = dict(self.constants)
        for name, types in self._typed(sections.get("objects", Form()), 1):
            objects[name] = tuple(dict.fromkeys((*objects.get(name, ()), *types)))
        scope, goal = {name: name for name in objects}, sections["goal"]
        self._count(goal, 1)
        clauses = list(self._clauses(goal[1], scope, goal))
        metric, is_maximized = self._metric(sections.get("metric"), scope)
        problem = Problem(self._file, objects, {}, {}, clauses, metric, is_maximized)
        for each in sections.get("init", Form())[1:]:
            self._initial(self._list(each, sections["init"]), scope, problem)
        return problem

    def _declare(self, facts: list[Fact]) -> None:
        forms = [(fact, self._form(fact)) for fact in facts if fact.predicate != "name"]
        for form in (form for fact, form in forms if fact.predicate == "types"):
            for name, parents in self._typed(form, 1, declares=True):
                for each in (name, *parents):
                    self.supertypes.setdefault(each, {each, OBJECT})
                self.supertypes[name].update(parents)
        for _ in range(len(self.supertypes).bit_length()):
            for above in self.supertypes.values():
                above.update(*[self.supertypes[each] for each in above])
        for fact, form in forms:
            if fact.predicate == "constants":
                self.constants |= self._typed(form, 1)
            elif fact.predicate == "derived":
                self._count(form, 2)
                self._derived.setdefault(self._list(form[1], form).head, []).append(form)
            elif fact.predicate == "declaration":
                declared = self.predicates if fact.category == "predicate" else self.functions
                declared[fact.subject] = {f"?{place}": types for place, (_, types) in enumerate(self._typed(form, 1))}
        self.functions.setdefault("total-cost", {})
        self.functions.setdefault(STEPS, {})

    def _schema(self, name: str, facts: dict[str, Fact]) -> Schema:
        parts = {key: self._form(fact) for key, fact in facts.items() if key != "name"}
        parameters = self._variables(parts.get("parameters", Form()))
        scope = {each: each for each in (*self.constants, *parameters)}
        precondition, effects = parts.get("precondition", Form()), [Effect({}, Junction(), [], [])]
        self._effect(parts.get("effect", Form()), scope, effects[0], effects)
        effects[0].updates.append(Update(Fluent(STEPS, ()), 1.0))
        clauses = list(self._clauses(precondition, scope, precondition))
        line = min(fact.source.line for fact in facts.values())
        return Schema(name, parameters, clauses, [each for each in effects if each.literals or each.updates], line)

    def _clauses(self, item: Any, scope: Scope, around: Form) -> Iterator[Clause]:
        form = self._list(item, around)
        if form.head == "and" or not form:
            for part in form[1:]:
                yield from self._clauses(part, scope, form)
        else:
            yield Clause(self._formula(form, scope, True), written(form), form.line)

    def _formula(self, form: Form, scope: Scope, is_positive: bool) -> Formula:
        def part(item: Any, is_positive: bool = is_positive, scope: Scope = scope) -> Formula:
            return self._formula(self._list(item, form), scope, is_positive)

        head = form.head if form else "and"
        if head in ("and", "or"):
            return Junction(tuple(map(part, form[1:])), (head == "or") == is_positive)
        if head == "not":
            self._count(form, 1)
            return part(form[1], not is_positive)
        if head == "imply":
            self._count(form, 2)
            return Junction((part(form[1], not is_positive), part(form[2])), is_positive)
        if head in ("forall", "exists"):
            self._count(form, 2)
            variables, inner = self._bound(form, scope)
            return Junction((part(form[2], scope=inner),), (head == "exists") == is_positive, variables)
        if head in ("<", "<=", "=", ">=", ">"):
            self._count(form, 2)
            return self._comparison(form, scope, is_positive)
        literal = self._literal(form, scope, is_positive)
        return self._definition(literal, form) if head in self._derived else literal

    def _comparison(self, form: Form, scope: Scope, is_positive: bool) -> Formula:
        are_words = all(isinstance(each, str) and not _NUMBER.fullmatch(each) for each in form[1:])
        if form.head == "=" and are_words and (form[1] in scope or form[1] not in self.functions):
            return Literal("=", self._arguments(form, scope), form.line, is_positive)
        left, right = (self._expression(each, scope, form) for each in form[1:])
        if form.head == "=":
            both = (Comparison(left, right, not is_positive), Comparison(right, left, not is_positive))
            return Junction(both, not is_positive)
        left, right = (left, right) if (form.head[0] == ">") == is_positive else (right, left)
        return Comparison(left, right, (len(form.head) == 1) == is_positive)

    def _definition(self, literal: Literal, form: Form) -> Formula:
        """Return what a derived predicate stands for."""
        if literal.name in self._expanding:
            raise self._error(f'recursive derived predicates are not supported ("{literal.name}")', form)
        self._expanding.append(literal.name)
        ways = []
        for rule in self._derived[literal.name]:
            names = (name for name, _ in self._typed(rule[1], 1))
            scope = {each: each for each in self.constants} | dict(zip(names, literal.arguments, strict=False))
            ways.append(self._formula(self._list(rule[2], rule), scope, literal.is_positive))
        self._expanding.pop()
        return Junction(tuple(ways), literal.is_positive)

    def _effect(self, form: Form, scope: Scope, into: Effect, effects: list[Effect]) -> None:
        if form.head == "and" or not form:
            for part in form[1:]:
                self._effect(self._list(part, form), scope, into, effects)
        elif form.head in ("forall", "when"):
            self._count(form, 2)
            variables, scope = self._bound(form, scope) if form.head == "forall" else ({}, scope)
            tests = (self._formula(self._list(form[1], form), scope, True),) if form.head == "when" else ()
            effects.append(Effect(into.variables | variables, Junction((*into.condition.parts, *tests)), [], []))
            self._effect(self._list(form[2], form), scope, effects[-1], effects)
        elif form.head in _UPDATES and form.head not in self.predicates:
            self._count(form, 2)
            fluent, amount = (self._expression(each, scope, form) for each in form[1:])
            if not isinstance(fluent, Fluent):
                raise self._error(f"{form.head} needs a function to change", form)
            if form.head.startswith("scale"):
                amount = Arithmetic("*" if form.head == "scale-up" else "/", (fluent, amount))
            amount = Arithmetic("-", (0.0, amount)) if form.head == "decrease" else amount
            into.updates.append(Update(fluent, amount, form.head not in ("increase", "decrease")))
        else:
            if is_deleted := form.head == "not":
                self._count(form, 1)
            atom = self._list(form[1], form) if is_deleted else form
            if atom.head in self._derived:
                raise self._error(f'"{atom.head}" is derived, so no effect can change it', atom)
            into.literals.append(self._literal(atom, scope, not is_deleted))

    def _expression(self, item: Any, scope: Scope, around: Form) -> Expression:
        if isinstance(item, str):
            if _NUMBER.fullmatch(item) and math.isfinite(float(item)):
                return float(item)
            if item not in self.functions or self.functions[item]:
                raise self._error(f'expected a number or a function in parentheses, but found "{item}"', around)
            return Fluent(str(item), (), around.line)
        if item.head not in ("+", "-", "*", "/"):
            self._check(item, self.functions, "function")
            return Fluent(str(item.head), self._arguments(item, scope), item.line)
        operands = tuple(self._expression(each, scope, item) for each in item[1:])
        if len(operands) < 2 and not (operands and item.head == "-"):
            self._count(item, 2)
        return Arithmetic(str(item.head), operands if len(operands) > 1 else (0.0, *operands))

    def _metric(self, form: Form | None, scope: Scope) -> tuple[Expression, bool]:
        if form is None:
            return Fluent(STEPS, ()), False
        if len(form) != 3 or form[1] not in ("minimize", "maximize"):
            raise self._error("expected (:metric minimize EXPRESSION), or maximize", form)
        metric = self._expression(form[2], scope, form)
        return (Arithmetic("-", (0.0, metric)), True) if form[1] == "maximize" else (metric, False)

    def _initial(self, form: Form, scope: Scope, problem: Problem) -> None:
        if form.head == "=":
            self._count(form, 2)
            name = getattr(form[1], "head", form[1])
            if name not in self.functions and not get_close_matches(name, self.functions, cutoff=0.8):
                return  # nothing can read it, and some of the competitions' problems have such leftovers
            fluent, value = (self._expression(each, scope, form) for each in form[1:])
            if not (isinstance(fluent, Fluent) and isinstance(value, float)):
                raise self._error("expected (= (function objects) number)", form)
            if problem.values.setdefault((fluent.name, *fluent.arguments), value) != value:
                raise self._error(f"{written(form[1])} already has another value", form)
        elif form.head == "at" and len(form) == 3 and isinstance(form[2], Form):
            raise self._error("timed initial literals are not supported", form)
        elif form.head != "not":  # what is not listed is false anyway
            problem.atoms.setdefault(form.head, []).append(self._literal(form, scope, True).arguments)
            self._check_types(form, problem.objects)

    def _check_types(self, atom: Form, objects: Parameters) -> None:
        """Refuse an object of a type that is unrelated to the one declared, as when two arguments are swapped."""
        for name, wanted in zip(atom[1:], self.predicates[atom.head].values(), strict=True):
            if not (self.is_a(objects[name], wanted) or self.is_a(wanted, objects[name])):
                raise self._error(f'in {written(atom)}, "{name}" is no {" or ".join(wanted)}', atom)

    def _literal(self, form: Form, scope: Scope, is_positive: bool) -> Literal:
        self._check(form, self.predicates, "predicate")
        return Literal(str(form.head), self._arguments(form, scope), form.line, is_positive)

    def _check(self, form: Form, declared: dict[str, Parameters], what: str) -> None:
        if form.head not in declared:
            if form.head in _REFUSED:
                raise self._error(f"{_REFUSED[form.head]} are not supported ({form.head})", form)
            name = form.head or written(form)[:40]
            raise self._error(f'no {what} is named "{name}"{did_you_mean(name, declared)}', form)
        self._count(form, len(declared[form.head]))

    def _arguments(self, form: Form, scope: Scope) -> tuple[str, ...]:
        try:
            return tuple([scope[each] for each in form[1:]])
        except (KeyError, TypeError):
            name = next(written(each) for each in form[1:] if not (isinstance(each, str) and each in scope))
            what = "parameter" if name.startswith("?") else "object"
            raise self._error(f'no {what} is named "{name[:40]}"{did_you_mean(name, scope)}', form) from None

    def _bound(self, form: Form, scope: Scope) -> tuple[Parameters, Scope]:
        """Return a quantifier's variables under names of their own, and the scope inside it."""
        variables = self._variables(self._list(form[1], form))
        names = {name: f"{name} {next(self._fresh)}" for name in variables}
        return {names[name]: types for name, types in variables.items()}, scope | names

    def _variables(self, form: Form) -> Parameters:
        variables: Parameters = {}
        for name, types in self._typed(form, 0):
            if not name.startswith("?") or name in variables:
                cause = "is listed twice" if name in variables else 'is no variable: those begin with "?"'
                raise self._error(f'"{name}" {cause}', form)
            variables[name] = types
        return variables

    def _typed(self, form: Form, first: int, declares: bool = False) -> list[tuple[str, tuple[str, ...]]]:
        """Return the names of a list such as `a b - t c`, each with its types."""
        typed, waiting, items = [], list[str](), iter(form[first:])
        for item in items:
            if not isinstance(item, str):
                raise self._error(f'expected a name, but found "{written(item)[:40]}"', item)
            if not item.startswith("-"):
                waiting.append(str(item))
                continue
            named = item[1:] or next(items, "")
            types = named[1:] if isinstance(named, Form) and named.head == "either" else [named]
            for each in types or [""]:
                line = getattr(item, "line", form.line)
                if not (each and isinstance(each, str)):
                    raise InputError('expected a type after "-"', self._file, line)
                if not declares and each not in self.supertypes:
                    raise InputError(
                        f'no type is named "{each}"{did_you_mean(each, self.supertypes)}', self._file, line
                    )
            typed += [(name, tuple(map(str, types))) for name in waiting]
            waiting = []
        return typed + [(name, (OBJECT,)) for name in waiting]

    def _form(self, fact: Fact) -> Form:
        self._file = fact.source.file
        forms = parse_forms(str(fact.value), fact.source.file, max(fact.source.line, 1))
        if len(forms) != 1 or not isinstance(forms[0], Form):
            raise InputError(f"the {fact.predicate} of {fact.subject} is not one list", self._file, fact.source.line)
        return forms[0]

    def _list(self, item: Any, around: Form) -> Form:
        if not isinstance(item, Form):
            line = getattr(item, "line", around.line)
            raise InputError(f'expected a list in parentheses, but found "{item}"', self._file, line)
        return item

    def _count(self, form: Form, wanted: int) -> None:
        if len(form) - 1 != wanted:
            raise self._error(f'"{form.head}" takes {wanted} argument{"s" * (wanted != 1)}, not {len(form) - 1}', form)

    def _error(self, cause: str, form: Form) -> InputError:
        return InputError(cause, self._file, form.line)
