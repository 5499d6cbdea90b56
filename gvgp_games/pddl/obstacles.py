"""Why a goal can never hold: the chain of preconditions that ends at one which nothing supplies."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from gvgp_games.pddl.grounding import Grounding, filled
from gvgp_games.pddl.joins import Bindings, TooLarge
from gvgp_games.pddl.lifted import Clause, Junction, Literal, Schema
from reasoner.domain import Source

LONGEST_CHAIN = 5


def obstacles(grounding: Grounding) -> Iterator[Source]:
    """Yield a sentence for each part of the goal that grounding has shown to be out of reach."""
    for clause, conditions in grounding.goals:
        if grounding.formulas.is_false(conditions):
            text = ": ".join([f"the goal {clause.text} can never hold", *_chain(grounding, clause, {}, ())])
            yield Source("rule", text, grounding.problem.file, clause.line)


def _chain(grounding: Grounding, clause: Clause, objects: dict[str, str], passed: tuple[str, ...]) -> Iterator[str]:
    wanted, text = clause.formula, filled(clause, objects)
    if not (isinstance(wanted, Literal) and wanted.is_positive) or text in passed or len(passed) == LONGEST_CHAIN:
        return
    arguments = [objects.get(each, each) for each in wanted.arguments]
    ways = [
        (schema, given)
        for schema in grounding.reader.schemas
        for given in _adding(grounding, schema, wanted.name, arguments)
    ]
    if not ways:
        yield "it does not hold at first, and no action adds it"
    lacks = [(schema, given, lack) for schema, given in ways if (lack := first_unmet(grounding, schema, given))]
    if lacks:
        schema, given, lack = lacks[0]
        others = f" (one of {len(ways)} ways)" * (len(ways) > 1)
        place = f"{grounding.reader.file}:{lack.line}"
        yield f'it takes "{schema.name}"{others}, which needs {filled(lack, given)} [{place}]'
        if _is_never(grounding, schema, given, [lack]):
            yield from _chain(grounding, lack, given, (*passed, text))


def _adding(grounding: Grounding, schema: Schema, name: str, arguments: list[str]) -> Iterator[dict[str, str]]:
    """Yield the objects that a schema's parameters must be for it to add an atom. A "?" argument may be any."""
    objects, reader = grounding.problem.objects, grounding.reader
    for literal in (each for effect in schema.effects for each in effect.literals):
        if literal.is_positive and literal.name == name:
            pairs = [(own, each) for own, each in zip(literal.arguments, arguments, strict=True) if each in objects]
            given = {own: each for own, each in pairs if own in schema.parameters}
            is_typed = all(reader.is_a(objects[each], schema.parameters[own]) for own, each in given.items())
            if is_typed and all(own == each for own, each in pairs if own in objects):
                yield given


def first_unmet(grounding: Grounding, schema: Schema, given: dict[str, str]) -> Clause | None:
    """Return a precondition that never holds or, failing that, the first that cannot hold with those before it."""
    clauses = schema.clauses
    alone = (each for each in clauses if _is_never(grounding, schema, given, [each]))
    together = (each for at, each in enumerate(clauses) if _is_never(grounding, schema, given, clauses[: at + 1]))
    return next(alone, None) or next(together, None)


def _is_never(grounding: Grounding, schema: Schema, given: dict[str, str], clauses: list[Clause]) -> bool:
    relations, literals = grounding.relations, [each.formula for each in clauses if isinstance(each.formula, Literal)]
    start = Bindings(1, {own: np.array([relations.numbers[each]]) for own, each in given.items()})
    named = {own: types for own, types in schema.parameters.items() if any(own in each.arguments for each in literals)}
    with suppress(TooLarge):
        return not relations.bind(start, named, Junction(tuple(literals))).size
    return False
