"""What the novelty search asks of an evaluator.

An evaluator is a `NamedTuple` of arrays with a field `evaluation`, one `EVALUATION` record. It registers a compiled
function for each operation below with `reasoner.search.model.implement`. Each operation is about the state that was
last read into `features`.

An *account* is a small number that stands for a reason, such as one kind of contact. Every change in value along a
line is booked to one, so that a trace can say what an action's value is made of.
"""

from typing import Any

import numpy as np

from reasoner.search.features import StateFeatures
from reasoner.search.model import Model, operation
from reasoner.search.novelty.terrain import Terrain

Evaluator = Any  # its own NamedTuple

NOTHING, EXPLORING, KEEPING_CLEAR, RETRACING, FIRST_ACCOUNT = range(5)  # accounts; the evaluator numbers the rest

EVALUATION = np.dtype(
    [
        ("remaining", "f8"),  # the estimated cost of winning
        ("held", "f8"),  # the worth of what the state has, such as points
        ("pull", "f8"),  # the worth of being near the targets
        ("repulsion", "f8"),  # the cost of being near the threats
        ("threat", "i4"),  # the kind of the nearest threat
        ("pursuit", "i4"),  # the account of the target that pulls hardest
        ("aim", "i4"),  # that target's cell
        ("distance", "f8"),
        ("slope", "f8"),  # what a step toward it gains
        ("layout", "i8"),  # a hash of where the things to be moved are; 0 if there are none
        ("premature", "?"),  # whether a win in this state would come too soon
        ("errand", "i4"),  # the account of the waypoint or else of the next target on the way to the win, or NOTHING
        ("way", "f8"),  # the distance to that, times its weight
        ("waypoint", "i4"),  # set by the search: a cell to explore, or NOWHERE
        ("haste", "f8"),  # set by the search: what a step gains by shortening `way`, however long that is
        ("wary", "?"),  # set by the search: whether threats repel
    ],
    align=True,
)


@operation
def evaluate(evaluator: Evaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain) -> float:
    """Return `held - remaining + pull - repulsion`, and leave the parts in `evaluation`."""
    raise NotImplementedError


@operation
def evaluate_counts(evaluator: Evaluator, model: Model, slot: int, features: StateFeatures) -> float:
    """Return `held - remaining` alone, which does not depend on where the avatar is."""
    raise NotImplementedError


@operation
def step_reward(evaluator: Evaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain) -> float:
    """Return what the step just made is worth apart from the state that it reached; -inf if it is forbidden."""
    raise NotImplementedError


@operation
def step_account(evaluator: Evaluator, features: StateFeatures) -> int:
    """Return the account of what happened in the step just made, or NOTHING."""
    raise NotImplementedError


@operation
def follow_map(evaluator: Evaluator, model: Model, slot: int, features: StateFeatures, terrain: Terrain) -> None:
    """Recompute whatever depends on the terrain, which has just been redrawn."""
    raise NotImplementedError
