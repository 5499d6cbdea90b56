"""The forward model: the one place where conditions are tested and operators applied, in play and in search."""

import numpy as np

from reasoner.jit import inlined, kernel
from reasoner.search.planning.tables import (
    ABOVE_ZERO,
    ALL,
    AT_LEAST_ZERO,
    NEGATION,
    PRODUCT,
    SUM,
    TOLERANCE,
    Flags,
    Ints,
    Logic,
    Operators,
    Rows,
    State,
)


@inlined
def all_hold(rows: Rows, row: int, truth: Flags) -> bool:
    for place in range(rows.start[row], rows.start[row + 1]):  # noqa: SIM110  # numba compiles no generator
        if not truth[rows.items[place]]:
            return False
    return True


@kernel
def derive(logic: Logic, state: State) -> None:
    """Work out every slot and condition from the variables and the atoms."""
    truth, values = state
    operands, parts = logic.operands, logic.parts
    for slot in logic.computed:
        first = operands.start[slot]
        if logic.slot_kind[slot] == SUM:
            total = logic.offset[slot]
            for place in range(first, operands.start[slot + 1]):
                total += logic.factor[place] * values[operands.items[place]]
            values[slot] = total
        else:
            left, right = values[operands.items[first]], values[operands.items[first + 1]]
            values[slot] = left * right if logic.slot_kind[slot] == PRODUCT else left / right if right else np.nan
    for condition in range(logic.atoms, len(logic.condition_kind)):
        kind, first = logic.condition_kind[condition], parts.start[condition]
        if kind == NEGATION:
            truth[condition] = not truth[parts.items[first]]
        elif kind == AT_LEAST_ZERO:
            truth[condition] = values[parts.items[first]] > -TOLERANCE
        elif kind == ABOVE_ZERO:
            truth[condition] = values[parts.items[first]] > TOLERANCE
        elif kind == ALL:
            truth[condition] = all_hold(parts, condition, truth)
        else:
            truth[condition] = False
            for place in range(first, parts.start[condition + 1]):
                truth[condition] |= truth[parts.items[place]]


@inlined
def copy_state(source: State, target: State) -> None:
    for condition in range(len(source.truth)):
        target.truth[condition] = source.truth[condition]
    for slot in range(len(source.values)):
        target.values[slot] = source.values[slot]


@kernel
def apply(logic: Logic, operators: Operators, operator: int, before: State, after: State) -> bool:
    """Write an operator's result to `after`. Return False if it is not applicable, or would compute with no number.

    Every effect reads the state before. An atom that is both deleted and added ends up true.
    """
    if not all_hold(operators.needs, operator, before.truth):
        return False
    copy_state(before, after)
    effects = range(operators.effects[operator], operators.effects[operator + 1])
    for effect in effects:
        if all_hold(operators.when, effect, before.truth):
            for place in range(operators.deletes.start[effect], operators.deletes.start[effect + 1]):
                after.truth[operators.deletes.items[place]] = False
    for effect in effects:
        if all_hold(operators.when, effect, before.truth):
            for place in range(operators.adds.start[effect], operators.adds.start[effect + 1]):
                after.truth[operators.adds.items[place]] = True
            for place in range(operators.updates.start[effect], operators.updates.start[effect + 1]):
                variable, value = operators.updates.items[place], before.values[operators.amount[place]]
                value += 0.0 if operators.assigns[place] else after.values[variable]
                if not np.isfinite(value):
                    return False
                rounded = np.rint(value * 1e6) / 1e6  # decimal amounts must add up to the same state in any order
                after.values[variable] = (rounded if abs(rounded - value) < TOLERANCE / 10 else value) + 0.0
    derive(logic, after)
    return True


@kernel
def applicable(operators: Operators, truth: Flags, found: Ints) -> int:
    """Write the operators whose needs hold to `found`, and return their number."""
    count = 0
    for operator in range(len(operators.effects) - 1):
        if all_hold(operators.needs, operator, truth):
            found[count] = operator
            count += 1
    return count
