"""One problem in play. A turn is one step, and a turn without a step gives up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gvgp_games.pddl.grounding import Grounding, filled
from gvgp_games.pddl.lifted import Fluent, Literal
from gvgp_games.pddl.obstacles import obstacles
from gvgp_games.pddl.vocabulary import COST, ME, SOLVED, USE, Vocabulary, verbs_of
from kb.errors import InputError, did_you_mean
from reasoner.board import Board, Look, Mark
from reasoner.domain import Domain, Term
from reasoner.game import Match, Options
from reasoner.lattice.structure import plain
from reasoner.sample import Action, Entity, Sample, Table
from reasoner.search.planning.tables import Ints, Rows, ints
from reasoner.search.planning.task import Task
from reasoner.trace import Outcome

PLANNER = Entity(ME, 0)
MOST_STEPS = 20_000
_GOAL_LOOKS = (Look("goal not met", "#b5533c", "-"), Look("goal met", "#4c9a5b", "+"))
_FACTS_SHOWN = 60


class PddlMatch(Match):
    """An action's target is the number of its operator. It has the capability `Plannable`."""

    def __init__(self, domain: Domain, vocabulary: Vocabulary, grounding: Grounding, turns: int | None) -> None:
        super().__init__(domain)
        self.grounding, self.last_turn = grounding, turns or MOST_STEPS
        self._kinds = vocabulary.kinds_in(grounding.problem)
        self._types = {action.term: number for number, action in enumerate(domain.actions)}
        self._keys = {slot: key for key, slot in grounding.variables.items()}
        self._entities, atoms, variables = self._instances(vocabulary)
        self.task = Task(
            grounding.formulas.copy(),
            grounding.operators,
            list(dict.fromkeys(each for _, conditions in grounding.goals for each in conditions)),
            grounding.metric,
            self._action_types(),
            atoms,
            variables,
            self._operator_name,
            lambda atom: f"({' '.join(grounding.atom(atom))})",
            lambda slot: f"({' '.join(self._keys[slot])})",
        )
        self.now = self._first = self.task.derived(grounding.start)
        self._steps, self._has_acted, self._gave_up = 0, False, False

    @property
    def turn(self) -> int:
        return self._steps

    @property
    def cost(self) -> float:
        """The problem's metric, to be made small; the number of steps if it has none."""
        return float(np.nan_to_num(self.now.values[self.task.metric]))

    @property
    def score(self) -> float:
        """The share of the goal that is met and, once all of it is, more for a cheaper plan."""
        if not all(met := self._goals_met()):
            return sum(met) / len(met)
        return 1 + (1 / (1 + self.cost) if self.cost >= 0 else 2 - 1 / (1 - self.cost))

    @property
    def outcome(self) -> Outcome | None:
        if self.now.truth[self.task.goals].all():
            return "win"
        return "loss" if self._gave_up or self._steps == self.last_turn else None

    def actors(self) -> list[Entity]:
        return [] if self._has_acted else [PLANNER]

    def options(self, actor: Entity) -> Options:
        operators = self.task.applicable(self.now)[: 0 if self._has_acted else None]
        return Options(np.searchsorted(self.grounding.first_operator, operators, "right") - 1, operators)

    def action(self, operator: int) -> Action:
        return Action(self.grounding.step(operator)[0], PLANNER, operator)

    def perform(self, action: Action) -> bool:
        if self._has_acted or not 0 <= action.target < self.task.size or action != self.action(action.target):
            return False
        if (after := self.task.after(self.now, action.target)) is None:
            return False
        self.now, self._has_acted = after, True
        return True

    def advance(self) -> None:
        self._steps, self._gave_up, self._has_acted = self._steps + 1, not self._has_acted, False

    def name(self, entity: Entity) -> str:
        return ME if entity.type == ME else self.grounding.relations.objects[entity.id]

    def describe(self, action: Action) -> str:
        return self._operator_name(action.target) if action.target >= 0 else super().describe(action)

    def types_of(self, action: Action) -> Sequence[int]:
        number, objects = self.grounding.step(action.target)
        schema = self.grounding.reader.schemas[number]
        pairs = zip(schema.parameters, objects, strict=True)
        groups = (Term(ME, verb, name) for place, name in pairs for verb in (USE, *verbs_of(schema.name, place)))
        return action.type, *(self._types[term] for term in dict.fromkeys(groups) if term in self._types)

    def written(self, action: Action) -> str:
        return f"({self.describe(action)})"

    def parse(self, text: str) -> Action:
        operators, unmet = self.look_up(text)
        if unmet or len(operators) != 1:
            cause = f"it needs {' and '.join(unmet)}" if unmet else "name all of its objects"
            raise InputError(f'"{text}" is not a legal action at turn {self.turn}: {cause}')
        return self.action(int(operators[0]))

    def look_up(self, text: str) -> tuple[Ints, Sequence[str]]:
        """Return the operators that a step's words may mean and, if they mean one step, its preconditions that fail."""
        words = text.partition(";")[0].rpartition(":")[2].partition("[")[0].lower().replace("(", " ").replace(")", " ")
        verb, *objects = words.split() or [""]
        reader, numbers = self.grounding.reader, self.grounding.relations.numbers
        schemas = {plain(schema.name): number for number, schema in enumerate(reader.schemas)}
        if plain(verb) not in schemas:
            if verb == USE and (used := Term(ME, USE, "".join(objects))) in self.task.actions:
                return self.task.actions[used], ()
            raise InputError(f'the domain has no action "{verb}"{did_you_mean(verb, (s.name for s in reader.schemas))}')
        schema = reader.schemas[number := schemas[plain(verb)]]
        for name in (name for name in objects if name not in numbers):
            raise InputError(f'the problem has no object "{name}"{did_you_mean(name, numbers)}')
        if len(objects) > len(schema.parameters):
            raise InputError(f'"{schema.name}" takes {len(schema.parameters)} objects, not {len(objects)}')
        operators = ints(self.grounding.operators_like(number, objects))
        if len(objects) < len(schema.parameters):
            return operators, ()
        unmet = self._unmet(number, dict(zip(schema.parameters, objects, strict=True)))
        is_defined = len(operators) and self.task.after(self.now, int(operators[0])) is not None
        return operators, unmet or ["a value for each function that its effects use"] * (not is_defined)

    def obstacles(self) -> list[str]:
        return [each.text for each in obstacles(self.grounding)]

    def sample(self) -> Sample:
        own = {COST: np.array([self.cost]), SOLVED: np.array([self.outcome == "win"])}
        for term, rows in self.task.atoms.items():
            own[term] = np.bincount(rows.owners(), self.now.truth[rows.items], len(rows.start) - 1) > 0
        for term, rows in self.task.variables.items():
            own[term] = np.bincount(rows.owners(), np.nan_to_num(self.now.values[rows.items]), len(rows.start) - 1)
        tables = {
            kind: Table(ids, np.array([own[term] for term in self.domain.terms_of(kind)], np.float32).T)
            for kind, ids in self._entities.items()
        }
        sizes = {relation.name: len(self._entities[relation.object]) for relation in self.domain.relations}
        return Sample(
            tables, {name: np.column_stack([np.zeros(n, np.int64), np.arange(n)]) for name, n in sizes.items()}
        )

    def board(self) -> Board:
        """Return a cell for each part of the goal, with the state in words."""
        met = self._goals_met()
        width = max(8, int(np.ceil((2 * len(met)) ** 0.5)))
        marks = tuple(Mark(int(is_met), place % width, place // width) for place, is_met in enumerate(met))
        gauges = (("goals met", float(sum(met))), ("cost", self.cost))
        open_goals = [
            f"to do: {goal.text}" for (goal, _), is_met in zip(self.grounding.goals, met, strict=True) if not is_met
        ]
        lines = (*_some(open_goals, _FACTS_SHOWN // 3), *_some(self._facts(), _FACTS_SHOWN))
        return Board(width, max(1, -(-len(met) // width)), _GOAL_LOOKS, marks=marks, gauges=gauges, lines=lines)

    def state(self) -> dict[str, Any]:
        return super().state() | {"cost": self.cost, "facts": self._facts()}

    def stats(self) -> dict[str, Any]:
        problem = self.grounding.problem
        cost = {"metric": -self.cost} if problem.is_maximized else {"cost": self.cost}
        return {"problem": problem.file, **cost, "length": len(self.history), "operators": self.task.size}

    def _facts(self) -> list[str]:
        """Return what holds of all that can change, with what differs from the start first."""
        task, now = self.task, self.now
        atoms = sorted(np.flatnonzero(now.truth[: task.logic.atoms]).tolist(), key=lambda atom: self._first.truth[atom])
        slots = sorted(self._keys, key=lambda slot: now.values[slot] == self._first.values[slot])
        values = (
            f"{task.variable_name(slot)} = {now.values[slot]:g}" for slot in slots if np.isfinite(now.values[slot])
        )
        return [*values, *map(task.atom_name, atoms)]

    def _goals_met(self) -> list[bool]:
        return [bool(self.now.truth[conditions].all()) for _, conditions in self.grounding.goals]

    def _operator_name(self, operator: int) -> str:
        number, objects = self.grounding.step(operator)
        return " ".join([self.grounding.reader.schemas[number].name, *objects])

    def _unmet(self, number: int, objects: dict[str, str]) -> list[str]:
        grounding = self.grounding
        schema, reader = grounding.reader.schemas[number], grounding.reader
        for name, types in schema.parameters.items():
            if not reader.is_a(grounding.problem.objects[objects[name]], types):
                return [f"a {' or '.join(types)} in place of {objects[name]} [rule {reader.file}:{schema.line}]"]
        tests = [(clause, grounding.conditions(clause.formula, objects)) for clause in schema.clauses]
        state = self.now
        if len(state.truth) < len(grounding.formulas.conditions):  # some were made only for this question
            state = replace(self.task, formulas=grounding.formulas).derived(state)
        failed = (clause for clause, conditions in tests if not state.truth[conditions].all())
        return [f"{filled(clause, objects)} [rule {reader.file}:{clause.line}]" for clause in failed]

    def _action_types(self) -> dict[Term, Ints]:
        grounding, types = self.grounding, {}
        filled: dict[str, list[tuple[np.ndarray, Ints]]] = {}  # by verb: objects, beside the operators that have them
        for schema, bound, first in zip(
            grounding.reader.schemas, grounding.bindings, grounding.first_operator, strict=False
        ):
            types[Term(ME, schema.name)] = operators = ints(first + np.arange(bound.size))
            for place in schema.parameters:
                for verb in (USE, *verbs_of(schema.name, place)):
                    filled.setdefault(verb, []).append((bound.columns[place], operators))
        for verb, pairs in filled.items():
            held, users = map(np.concatenate, zip(*pairs, strict=True))
            rows = Rows.paired(held, users, len(grounding.relations.objects))
            by_object = zip(grounding.relations.objects, np.split(rows.items, rows.start[1:-1]), strict=False)
            groups = ((Term(ME, verb, name), some) for name, some in by_object)
            types |= {term: some for term, some in groups if verb == USE or term in self._types}
        return types

    def _instances(self, vocabulary: Vocabulary) -> tuple[dict[str, np.ndarray], dict[Term, Rows], dict[Term, Rows]]:
        """Return the objects of each kind, and each term's atoms or variables by their first object."""
        relations, entities = self.grounding.relations, {ME: np.array([0])}
        for kind in (relation.object for relation in self.domain.relations):
            fitting = [any(vocabulary.is_within(own, kind) for own in kinds) for kinds in self._kinds.values()]
            entities[kind] = np.flatnonzero(fitting)
        found: dict[type, dict[Term, Rows]] = {Literal: {}, Fluent: {}}
        for (sort, name), terms in vocabulary.terms.items():
            if sort is Literal:
                rows = relations.rows[name]
                items = self.grounding.first_atom[name] + np.arange(len(rows))
                firsts = rows[:, 0] if rows.shape[1] else np.zeros(len(rows), np.int64)
            else:
                items = ints([slot for slot, key in self._keys.items() if key[0] == name])
                firsts = np.array([sum(relations.numbers[each] for each in self._keys[slot][1:2]) for slot in items])
            for term in terms:
                ids = entities[term.entity]
                is_own = np.isin(firsts, ids)
                found[sort][term] = Rows.paired(np.searchsorted(ids, firsts[is_own]), items[is_own], len(ids))
        return entities, found[Literal], found[Fluent]


def _some(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most} more"]
