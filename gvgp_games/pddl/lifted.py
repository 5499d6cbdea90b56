"""A domain and a problem as they are written, with variables. Negation stands only before an atom."""

from collections.abc import Iterator
from typing import NamedTuple

OBJECT = "object"
STEPS = "total-time"  # PDDL's name for the length of a sequential plan

Parameters = dict[str, tuple[str, ...]]  # each name with its type, or several for `either`


class Literal(NamedTuple):
    name: str  # a predicate, or "="
    arguments: tuple[str, ...]
    line: int = 0
    is_positive: bool = True


class Fluent(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    line: int = 0


class Arithmetic(NamedTuple):
    operator: str
    operands: tuple["Expression", ...]


Expression = float | Fluent | Arithmetic


class Comparison(NamedTuple):
    """`larger` is at least `smaller`, or above it."""

    larger: Expression
    smaller: Expression
    is_strict: bool


class Junction(NamedTuple):
    """All of the parts hold, or any; with `variables`, for all objects in their place, or any."""

    parts: tuple["Formula", ...] = ()
    is_any: bool = False
    variables: Parameters = {}  # noqa: RUF012


Formula = Literal | Comparison | Junction


class Update(NamedTuple):
    fluent: Fluent
    amount: Expression
    assigns: bool = False


class Effect(NamedTuple):
    variables: Parameters
    condition: Junction
    literals: list[Literal]
    updates: list[Update]


class Clause(NamedTuple):
    """One conjunct of a precondition or a goal, with its text."""

    formula: Formula
    text: str
    line: int


class Schema(NamedTuple):
    name: str
    parameters: Parameters
    clauses: list[Clause]
    effects: list[Effect]
    line: int

    @property
    def precondition(self) -> Junction:
        return Junction(tuple(clause.formula for clause in self.clauses))


class Problem(NamedTuple):
    file: str
    objects: Parameters  # the domain's constants too
    atoms: dict[str, list[tuple[str, ...]]]  # by predicate: those that hold at first
    values: dict[tuple[str, ...], float]  # by function and arguments
    goal: list[Clause]
    metric: Expression  # to be made small
    is_maximized: bool  # the file has its negative


def conjuncts(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, Junction) and not (formula.is_any or formula.variables):
        for part in formula.parts:
            yield from conjuncts(part)
    else:
        yield formula


def fluents(expression: Expression, sign: int = 1) -> Iterator[tuple[Fluent, int]]:
    """Yield the fluents of an expression, each with the way that it moves it if all are positive."""
    if isinstance(expression, Fluent):
        yield expression, sign
    elif isinstance(expression, Arithmetic):
        is_negated = any(isinstance(each, float) and each < 0 for each in expression.operands)
        sign *= -1 if is_negated and expression.operator in "*/" else 1
        for place, operand in enumerate(expression.operands):
            yield from fluents(operand, -sign if place and expression.operator in "-/" else sign)


def mentions(formula: Formula, scope: Parameters) -> Iterator[tuple[Literal | Fluent, int, Parameters]]:
    """Yield the atoms and fluents of a formula, each with the way that helps it hold and the variables in scope."""
    if isinstance(formula, Literal):
        yield formula, 1 if formula.is_positive else -1, scope
    elif isinstance(formula, Comparison):
        yield from ((*each, scope) for each in (*fluents(formula.larger), *fluents(formula.smaller, -1)))
    else:
        for part in formula.parts:
            yield from mentions(part, scope | formula.variables)
