"""What the edited lattice asks of a whole plan: operators that are ruled out or dearer, and wishes as conditions.

Wishes are compiled into the task, with counters of their own, so that the search plans around them.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from reasoner.domain import Condition, Term
from reasoner.goals.objective import Objective
from reasoner.goals.plannable import objection_to_wish
from reasoner.lattice.wish import Occasion, Wish
from reasoner.search.planning.formulas import FALSE, TRUE, Linear
from reasoner.search.planning.tables import Ints, Operators, Rows, State, ints
from reasoner.search.planning.task import Task

ONE = Linear(1.0)


class Constraints:
    def __init__(self, given: Task, objective: Objective, start: State) -> None:
        self.given, self.objective, self._start = given, objective, start
        self.formulas = given.formulas.copy()
        self.reasons: dict[str, Ints] = {}  # the operators that are ruled out, by the reason
        self.factors = np.ones(given.size)  # on each operator's cost
        self.wished: dict[int, Term] = {}  # the conditions that wishes add to the goals, with the wish's goal
        self.guards: dict[int, str] = {}  # the conditions that wishes add to operators or to every state, by name
        self._always: list[int] = []
        self._needs: list[tuple[int, int]] = []  # operator, condition
        self._effects: list[tuple[int, int, int, int, bool]] = []  # operator, condition, variable, amount, assigns
        self._clocks: dict[float, int] = {}
        self._from_edits()
        for goal in objective.goals.values():
            if goal.wish and not objection_to_wish(goal.wish, objective.domain):
                self._from_wish(goal.wish, goal.term, goal.name)
        self.usable = np.ones(given.size, bool)
        for operators in self.reasons.values():
            self.usable[operators] = False
        self.always = self.formulas.real(self.formulas.gate(self._always))
        goals = list(dict.fromkeys([*given.goals, *self.wished]))
        self.task = replace(given, formulas=self.formulas, operators=self._operators(), goals=goals)
        self.task.variable_name = self._variable_name

    def reason(self, operator: int) -> str:
        return next((reason for reason, operators in self.reasons.items() if operator in operators), "")

    def _variable_name(self, slot: int) -> str:
        return self.given.variable_name(slot) if slot < len(self.given.formulas.slots) else "its count"

    def _from_edits(self) -> None:
        objective, weights = self.objective, self.objective.weights(0)
        for term, reason in (objective.idle | objective.unwanted).items():
            self._rule_out(self._doing([term]), reason)
        for term, weight in weights.items():
            if term in objective.tops and term in objective.propositions:  # every step serves it
                self.factors /= weight
            elif goal := objective.goals.get(term):
                serving = {means.cause for means in goal.means}
                spending = set() if term in objective.propositions else {harm.cause for harm in goal.harms}
                self.factors[self._doing(serving)] /= weight
                self.factors[self._doing(spending - serving)] *= max(weight, 1.0)

    def _from_wish(self, wish: Wish, term: Term, name: str) -> None:
        if wish.kind in ("more", "less"):
            operators = self._doing(wish.actions) if wish.actions else self._raising(wish.terms)
            self.factors[operators] *= wish.strength**-wish.direction
            return
        applies, lapsed = self._occasion(wish.occasion)
        if wish.kind == "never":
            operators = self._doing((*wish.actions, *wish.terms))
            if lapsed == FALSE:
                self._rule_out(operators, f'the wish "{name}" forbids it')
            else:
                self._guard(operators, lapsed, name)
            return
        least = 1.0 if wish.kind == "achieve" else wish.least
        most = 0.0 if wish.kind == "prevent" else wish.most
        if not wish.terms or wish.change:
            count = self._tally(wish, applies)
            bounds = [self._at_least(count, least)] if least else []
            if most is not None:
                self._always.append(self._named(self._at_least(count, most, -1), name))
                if not wish.terms:
                    room = self.formulas.gate([lapsed, self._at_least(count, most - 1, -1)], True)
                    self._guard(self._doing(wish.actions), room, name)
        else:
            bounds = [self._test(wish.terms, least, 1, wish.each)] if least is not None else []
            bounds += [self._test(wish.terms, most, -1, wish.each)] if most is not None else []
        for bound in bounds:
            kept = self.formulas.real(self.formulas.gate([lapsed, bound], True))
            self.wished[kept] = term
            if replace(self.given, formulas=self.formulas).derived(self._start).truth[kept]:
                self._always.append(self._named(kept, name))
                continue
            reached = self.formulas.variable(0.0)  # once the target is reached, it has to be kept
            self._count(range(self.given.size), self.formulas.gate([applies, bound]), reached, assigns=True)
            is_early = self._at_least(self.formulas.linear(reached), 0.5, -1)
            self._always.append(self._named(self.formulas.gate([is_early, kept], True), name))
            if wish.due:
                self._always.append(self._named(self.formulas.gate([self._before(wish.due), kept], True), name))

    def _occasion(self, occasion: Occasion) -> tuple[int, int]:
        """Return the condition that a wish is in force, and its opposite."""
        pairs = [self._condition(each) for each in occasion.where]
        pairs += [(self._before(occasion.since, -1), self._before(occasion.since))] if occasion.since else []
        pairs += (
            [(self._before(occasion.until), self._before(occasion.until, -1))] if occasion.until is not None else []
        )
        pairs += [self._once(occasion.after)] if occasion.after else []
        pairs += [self._once(occasion.before)[::-1]] if occasion.before else []
        return self._both(pairs)

    def _both(self, pairs: Sequence[tuple[int, int]]) -> tuple[int, int]:
        return self.formulas.gate(yes for yes, _ in pairs), self.formulas.gate((no for _, no in pairs), True)

    def _once(self, conditions: Sequence[Condition]) -> tuple[int, int]:
        """Return the condition that some conditions hold or have held, and its opposite."""
        (yes, no), latch = self._both([self._condition(each) for each in conditions]), self.formulas.variable(0.0)
        self._count(range(self.given.size), yes, latch, assigns=True)
        has_held, never_held = (self._at_least(self.formulas.linear(latch), 0.5, sign) for sign in (1, -1))
        return self.formulas.gate([yes, has_held], True), self.formulas.gate([no, never_held])

    def _before(self, turn: float, sign: int = 1) -> int:
        """Return the condition that it is before a turn or, with the sign -1, that it no longer is."""
        if is_new := turn not in self._clocks:
            self._clocks[turn] = self.formulas.variable(0.0)
        clock = self.formulas.linear(self._clocks[turn])
        if is_new:  # it stops at that turn, so that later states do not differ by it
            self._count(range(self.given.size), self._at_least(clock, turn - 0.5, -1), self._clocks[turn])
        return self._at_least(clock, turn - 0.5, -sign)

    def _condition(self, condition: Condition) -> tuple[int, int]:
        """Return a condition on any entity, or on their total, and its opposite."""
        if condition.terms[0] in self.given.atoms or condition.total:
            below = condition.least - 1 if condition.terms[0] in self.given.atoms else condition.least - 1e-6
            pair = self._test(condition.terms, condition.least, 1), self._test(condition.terms, below, -1)
        else:
            sums = self._sums(condition.terms, each=True)
            some = self.formulas.gate((self._at_least(each, condition.least) for each in sums), True)
            pair = some, self.formulas.gate(self._at_least(each, condition.least - 1e-6, -1) for each in sums)
        return (pair[1], pair[0]) if condition.negated else pair

    def _test(self, terms: Sequence[Term], bound: float, sign: int, each: str = "") -> int:
        """Return the condition that terms add up to at least a bound or, with the sign -1, at most."""
        formulas = self.formulas
        if not all(term in self.given.atoms for term in terms):
            return formulas.gate(self._at_least(total, bound, sign) for total in self._sums(terms, bool(each)))
        groups = self._by_entity([self.given.atoms[term] for term in terms], bool(each))
        if sign > 0:
            return formulas.gate(formulas.gate(atoms, True) for atoms in groups) if bound > 0 else TRUE
        return formulas.gate(formulas.negation(atom) for atoms in groups for atom in atoms)

    def _sums(self, terms: Sequence[Term], each: bool) -> list[Linear]:
        if all(term in self.objective.tops and term not in self.objective.propositions for term in terms):
            return [self.formulas.linear(self.given.metric)]
        groups = self._by_entity([self.given.variables[term] for term in terms], each)
        return [Linear(0.0, tuple((slot, 1.0) for slot in sorted(slots))) for slots in groups if slots]

    @staticmethod
    def _by_entity(tables: Sequence[Rows], each: bool) -> list[list[int]]:
        if not each:
            return [[item for rows in tables for item in rows.items.tolist()]]
        return [[item for rows in tables for item in rows.row(row)] for row in range(len(tables[0].start) - 1)]

    def _at_least(self, value: Linear, bound: float, sign: int = 1) -> int:
        return self.formulas.comparison(Linear(-sign * bound).plus(value, sign)) if math.isfinite(bound) else TRUE

    def _tally(self, wish: Wish, applies: int) -> Linear:
        """Return a new variable that adds up a wish's actions, or the rises or falls of its terms."""
        formulas, operators, counter = self.formulas, self.given.operators, self.formulas.variable(0.0)
        self._count(self._doing(wish.actions or wish.terms, wish.change or 1).tolist(), applies, counter)
        counted = [self.given.variables[term].items for term in wish.terms if term in self.given.variables]
        effects = operators.updates.owners()
        for update in np.flatnonzero(np.isin(operators.updates.items, np.concatenate([ints([]), *counted]))).tolist():
            before = formulas.linear(int(operators.updates.items[update]))
            rise = formulas.linear(int(operators.amount[update])).plus(before, -float(operators.assigns[update]))
            amount = Linear().plus(rise, wish.change)
            when = formulas.gate([applies, formulas.comparison(amount, True), *operators.when.row(effects[update])])
            self._count([int(self.given.effect_owners[effects[update]])], when, counter, amount)
        return formulas.linear(counter)

    def _count(
        self, operators: Iterable[int], when: int, variable: int, by: Linear = ONE, assigns: bool = False
    ) -> None:
        if when != FALSE:
            effect = (self.formulas.real(when), variable, self.formulas.slot(by), assigns)
            self._effects += [(operator, *effect) for operator in operators]

    def _doing(self, terms: Iterable[Term], sign: int = 1) -> Ints:
        """Return the operators of some actions, and those that make some propositions true or, with -1, false."""
        given, found = self.given, [ints([])]
        changes = given.operators.adds if sign > 0 else given.operators.deletes
        for term in terms:
            if term in given.actions:
                found.append(given.actions[term])
            elif term in given.atoms:
                found.append(given.effect_owners[changes.owners()[np.isin(changes.items, given.atoms[term].items)]])
        return np.unique(np.concatenate(found))

    def _raising(self, terms: Sequence[Term]) -> Ints:
        acts = (each for each in self.objective.model.influences if each.kind == "action" and each.sign > 0)
        return self._doing(each.cause for each in acts if each.effect in terms)

    def _rule_out(self, operators: Ints, reason: str) -> None:
        if len(operators):
            self.reasons[reason] = np.union1d(self.reasons.get(reason, operators), operators)

    def _guard(self, operators: Ints, condition: int, name: str) -> None:
        self._needs += [(operator, self._named(condition, name)) for operator in operators.tolist()]

    def _named(self, condition: int, name: str) -> int:
        self.guards[condition := self.formulas.real(condition)] = name
        return condition

    def _operators(self) -> Operators:
        """Return the operators with the needs and the effects that wishes add."""
        old, size = self.given.operators, self.given.size
        if not (self._needs or self._effects):
            return old
        guarded, guards = ints(self._needs).reshape(-1, 2).T
        owners, when, variables, amounts, assigns = ints(self._effects).reshape(-1, 5).T
        count = len(self.given.effect_owners) + len(owners)
        effects = Rows.paired(np.append(self.given.effect_owners, owners), np.arange(count), size)
        place, added = np.argsort(effects.items), np.arange(count - len(owners), count)

        def merged(rows: Rows, items: np.ndarray, new: np.ndarray) -> Rows:
            return Rows.paired(place[np.append(rows.owners(), added[: len(new)])], np.append(items, new), count)

        return Operators(
            Rows.paired(np.append(old.needs.owners(), guarded), np.append(old.needs.items, guards), size),
            effects.start,
            merged(old.when, old.when.items, when),
            merged(old.adds, old.adds.items, ints([])),
            merged(old.deletes, old.deletes.items, ints([])),
            merged(old.updates, old.updates.items, variables),
            merged(old.updates, old.amount, amounts).items,
            merged(old.updates, old.assigns, assigns).items.astype(bool),
        )
