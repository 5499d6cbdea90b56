"""Which atoms can ever hold, and which bindings of a schema can ever apply: joins over arrays, up to a fixed point."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gvgp_games.pddl.lifted import Effect, Formula, Literal, Parameters, Problem, Schema, conjuncts
from gvgp_games.pddl.reader import DomainReader
from kb.errors import InputError
from reasoner.search.planning.tables import spans

MAX_OPERATORS = 1_000_000
MAX_ROWS = 4_000_000  # of a join on the way, and of the effects
PATIENT_ROUNDS = 8  # after these, a schema with few bindings takes them all, and is not joined again
FEW_BINDINGS = 20_000
OWNER = "operator"  # the column of an effect's bindings that holds the row of its operator

Column = NDArray[np.int64]


class Bindings(NamedTuple):
    size: int
    columns: dict[str, Column]  # by variable: objects

    def only(self, rows: NDArray[np.integer]) -> "Bindings":
        return Bindings(len(rows), {name: column[rows] for name, column in self.columns.items()})


UNBOUND = Bindings(1, {})


class TooLarge(Exception):
    """A join has more rows than its limit: so many."""


class Relations:
    """The atoms of each predicate, as rows of objects in the order of their keys."""

    def __init__(self, reader: DomainReader, problem: Problem) -> None:
        self.reader, self.problem = reader, problem
        self.objects = list(problem.objects)
        self.numbers = {name: number for number, name in enumerate(self.objects)}
        self.rows = {name: np.empty((0, len(places)), np.int64) for name, places in reader.predicates.items()}
        self.keys = {name: np.empty(0, np.int64) for name in reader.predicates}
        self._members: dict[tuple[str, ...], NDArray[np.bool_]] = {}
        for name, atoms in problem.atoms.items():
            self._add(name, np.array([[self.numbers[each] for each in atom] for atom in atoms], np.int64))
        self.initial = dict(self.keys)

    def saturate(self) -> list[Bindings]:
        """Add what the actions can bring about if nothing is ever deleted, and return each schema's bindings."""
        schemas, found = self.reader.schemas, dict[int, Bindings]()
        sizes_seen: dict[int, list[int]] = {}
        closed: set[int] = set()
        read = [[each.name for each in _tests(schema) if each.name in self.reader.changing] for schema in schemas]
        rounds, is_growing = 0, True
        while is_growing:
            rounds, is_growing = rounds + 1, False
            for number, schema in enumerate(schemas):
                sizes = [len(self.keys[name]) for name in read[number]]
                if rounds == PATIENT_ROUNDS:
                    with suppress(TooLarge):
                        found[number] = self.bind(UNBOUND, schema.parameters, schema.precondition, True, FEW_BINDINGS)
                        self._take_effects(schema, found[number], True)
                        closed.add(number)
                        is_growing = True
                if number in closed or sizes_seen.get(number) == sizes:
                    continue
                sizes_seen[number], is_growing = sizes, True
                try:
                    found[number] = self.bind(UNBOUND, schema.parameters, schema.precondition)
                    if (total := sum(each.size for each in found.values())) > MAX_OPERATORS:
                        raise TooLarge(total)
                    self._take_effects(schema, found[number], False)
                except TooLarge as error:
                    raise self.refusal(f'"{schema.name}" (line {schema.line} of {self.reader.file})', error) from None
        return [self._sorted(found[number], schema) for number, schema in enumerate(schemas)]

    def refusal(self, what: str, error: TooLarge) -> InputError:
        limits = f"the limits are {MAX_OPERATORS:,} actions, and {MAX_ROWS:,} bindings on the way to them"
        cause = f"the problem is too large to ground: {what} takes it to {error.args[0]:,} bindings; {limits}"
        return InputError(cause, self.problem.file)

    def bind(
        self,
        start: Bindings,
        variables: Parameters,
        condition: Formula,
        only_static: bool = False,
        most: int = MAX_ROWS,
    ) -> Bindings:
        """Extend bindings to more variables, in every way that the atoms of a condition's conjuncts allow."""
        literals = [each for each in conjuncts(condition) if isinstance(each, Literal)]
        tests = [
            each for each in literals if each.name not in self.reader.changing or (each.is_positive and not only_static)
        ]
        bound, options = (
            start,
            {each: self._matches(each, variables) for each in tests if each.is_positive and each.name != "="},
        )
        while True:
            for test in [
                each for each in tests if all(a in bound.columns or a in self.numbers for a in each.arguments)
            ]:
                bound = bound.only(np.flatnonzero((self.find(test, bound) >= 0) == test.is_positive))
                tests.remove(test)
                options.pop(test, None)
            if not bound.size:
                return Bindings(0, dict.fromkeys([*start.columns, *variables], np.empty(0, np.int64)))
            if options:
                best = min(options, key=lambda each: _fan_out(options[each], bound))
                tests = [each for each in tests if each != best]
                bound = self._join(bound, options.pop(best)[0], most)
            elif free := [name for name in variables if name not in bound.columns]:
                members = np.flatnonzero(self.members(variables[free[0]]))
                bound = self._join(bound, Bindings(len(members), {free[0]: members}), most)
            else:
                return bound

    def effect_bindings(self, operators: Bindings, effect: Effect, only_static: bool = False) -> Bindings:
        start = Bindings(operators.size, operators.columns | {OWNER: np.arange(operators.size)})
        return self.bind(start, effect.variables, effect.condition, only_static)

    def find(self, literal: Literal, bound: Bindings, among: dict[str, Column] | None = None) -> Column:
        """Return for each binding the row of a literal's atom, or -1."""
        columns = self.columns(literal.arguments, bound)
        if literal.name == "=":
            return np.where(columns[0] == columns[1], 0, -1)
        keys, wanted = (among or self.keys)[literal.name], self.key(columns, bound.size)
        places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[places] == wanted, places, -1) if len(keys) else np.full(bound.size, -1)

    def columns(self, arguments: Sequence[str], bound: Bindings) -> list[Column]:
        return [bound.columns[a] if a in bound.columns else np.full(bound.size, self.numbers[a]) for a in arguments]

    def key(self, columns: Sequence[Column], size: int) -> Column:
        """Return a number for each row. It is exact unless that would overflow, and then a 64-bit hash."""
        radix = len(self.objects) if len(self.objects) ** len(columns) < 2**63 else 0x2545F4914F6CDD1D
        key = np.zeros(size, np.int64)
        for column in columns:
            key = key * radix + column
        return key

    def members(self, types: tuple[str, ...]) -> NDArray[np.bool_]:
        """Return which objects are of one of some types."""
        if types not in self._members:
            self._members[types] = np.array(
                [self.reader.is_a(own, types) for own in self.problem.objects.values()], bool
            )
        return self._members[types]

    def _matches(self, literal: Literal, variables: Parameters) -> tuple[Bindings, dict[str, int]]:
        """Return the bindings that make a literal an atom, and how many objects each variable takes in them."""
        rows, columns = self.rows[literal.name], dict[str, Column]()
        fits = np.ones(len(rows), bool)
        for column, name in zip(rows.T, literal.arguments, strict=True):
            if name in self.numbers or name in columns:
                fits &= column == columns.get(name, self.numbers.get(name))
            else:
                columns[name] = column
                fits &= self.members(variables[name])[column] if name in variables else True
        found = Bindings(len(rows), columns).only(np.flatnonzero(fits))
        return found, {name: int(np.count_nonzero(np.bincount(column))) for name, column in found.columns.items()}

    def _join(self, left: Bindings, right: Bindings, most: int) -> Bindings:
        shared = [name for name in right.columns if name in left.columns]
        mine, theirs = (self.key([side.columns[name] for name in shared], side.size) for side in (left, right))
        order = np.argsort(theirs, kind="stable")
        first, end = np.searchsorted(theirs[order], mine), np.searchsorted(theirs[order], mine, "right")
        if (size := int((end - first).sum())) > most:
            raise TooLarge(size)
        rows, places = spans(first, end)
        return Bindings(size, right.only(order[places]).columns | left.only(rows).columns)

    def _take_effects(self, schema: Schema, operators: Bindings, only_static: bool) -> None:
        for effect in schema.effects if operators.size else ():
            if added := [literal for literal in effect.literals if literal.is_positive]:
                bound = self.effect_bindings(operators, effect, only_static)
                for literal in added:
                    if len(new := np.flatnonzero(self.find(literal, bound) < 0)):
                        columns = [column[new] for column in self.columns(literal.arguments, bound)]
                        self._add(literal.name, np.array(columns, np.int64).reshape(len(columns), len(new)).T)

    def _add(self, name: str, rows: Column) -> None:
        rows = np.concatenate([self.rows[name], rows])
        self.keys[name], places = np.unique(self.key(list(rows.T), len(rows)), return_index=True)
        self.rows[name] = rows[places]

    def _sorted(self, bound: Bindings, schema: Schema) -> Bindings:
        """Order operators by their objects, so that their numbers do not depend on the order of the joins."""
        columns = [bound.columns[name] for name in schema.parameters]
        return bound.only(np.lexsort(columns[::-1])) if columns else bound


def _tests(schema: Schema) -> Iterator[Literal]:
    for condition in (schema.precondition, *(effect.condition for effect in schema.effects)):
        yield from (each for each in conjuncts(condition) if isinstance(each, Literal) and each.is_positive)


def _fan_out(option: tuple[Bindings, dict[str, int]], bound: Bindings) -> tuple[bool, float]:
    """Rank a join: those that share a variable first, then by the rows that each present one is likely to become."""
    matches, variety = option
    shared = [count for name, count in variety.items() if name in bound.columns]
    rows = matches.size / max(1.0, float(np.prod(shared, dtype=float)))
    return not shared and rows > 1, rows
