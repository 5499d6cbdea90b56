"""Action elimination (Nakhost and Müller, 2010): drop a step and all that then fail, if the goal is still reached."""

from reasoner.jit import kernel
from reasoner.search.planning.model import apply, copy_state
from reasoner.search.planning.tables import Flags, Ints, Logic, Operators, State


@kernel
def eliminate(
    logic: Logic,
    operators: Operators,
    goals: Ints,
    always: int,
    plan: Ints,
    kept: Flags,
    states: tuple[State, State, State],
    most_steps: int,
) -> None:
    """Clear `kept` for the steps that the plan can do without. The first of `states` holds its start."""
    prefix, now, after = states
    for dropped in range(len(plan)):
        if not kept[dropped]:
            continue
        for is_final in (False, True):  # a trial, and if that reaches the goal, the same again for good
            copy_state(prefix, now)
            is_valid = most_steps > 0
            most_steps -= len(plan) - dropped
            for step in range(dropped + 1, len(plan) if is_valid else 0):
                if kept[step] and apply(logic, operators, int(plan[step]), now, after):
                    now, after = after, now
                    is_valid &= now.truth[always]
                elif is_final:
                    kept[step] = False
            for goal in goals:
                is_valid &= now.truth[goal]
            if not is_valid:
                break
            kept[dropped] = False
        if kept[dropped]:
            apply(logic, operators, int(plan[dropped]), prefix, now)
            copy_state(now, prefix)
