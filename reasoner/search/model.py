"""The forward model: what a search needs from an engine.

A model is a `NamedTuple` of arrays that holds the rules and a number of *slots*, each a whole game state. An engine
writes one compiled function for each operation below and registers them with `implement`. A kernel then calls
`advance(model, slot, action)`, and numba picks the engine's function by the class of the model.

numba compiles a copy of every callee into each of its callers. An engine with a large `advance` avoids that by making
it a `kernel`, giving its model the field `advance_address: int` and passing the model through `linked`.
"""

from collections.abc import Callable
from functools import singledispatch
from typing import Any, Protocol, TypeVar, cast, runtime_checkable

import numba

from reasoner.jit import inlined
from reasoner.native.linking import address_of, forward, run_at
from reasoner.search.integers import wide

Model = Any  # an engine's own NamedTuple
Function = TypeVar("Function", bound=Callable[..., Any])

ONGOING, WIN, LOSS, TIE = 0, 1, 2, 3  # TIE is also a simulation that cannot go on, such as one that outgrew its slot
PRESENT = 0  # the slot that holds the real game's state; searches only read it


@runtime_checkable
class Searchable(Protocol):
    """A running game that has a forward model."""

    def forward_model(self, slots: int) -> Model:
        """Return a model of at least `slots` slots, with the present state, but not its random stream, in `PRESENT`.

        While the same object comes back, its other slots keep what a search left in them.
        """


def operation(declaration: Function) -> Function:
    """Declare a function that each engine implements for its own class of model."""
    dispatcher = singledispatch(declaration)

    def choose(model: Any) -> Any:
        is_linked = dispatcher is advance and "advance_address" in model.fields
        return _advance_at if is_linked else dispatcher.registry[model.instance_class]

    forward(dispatcher, choose)
    return cast(Function, dispatcher)


@inlined
def _advance_at(model: Model, slot: int, action: int) -> None:
    run_at(model.advance_address, (model, wide(slot), wide(action)))


def implement(model_class: type, functions: dict[Any, Callable[..., Any]]) -> None:
    """Register an engine's compiled functions, keyed by the operation that each carries out."""
    for declared, function in functions.items():
        declared.register(model_class, function)


@operation
def copy_state(model: Model, source: int, target: int) -> None:
    """Make slot `target` equal to slot `source`, random stream included."""
    raise NotImplementedError


@operation
def advance(model: Model, slot: int, action: int) -> None:
    """Play one step in a slot whose game is not over."""
    raise NotImplementedError


@operation
def reseed(model: Model, slot: int, seed: int) -> None:
    """Give a slot the random stream of a non-negative seed."""
    raise NotImplementedError


@operation
def action_count(model: Model, slot: int) -> int:
    """Return n, where the actions are 0 to n - 1. An action's number means the same in every state of a game."""
    raise NotImplementedError


@operation
def score(model: Model, slot: int) -> float:
    """Return the running sum of rewards, undiscounted: a step's reward is the change in it."""
    raise NotImplementedError


@operation
def outcome(model: Model, slot: int) -> int:
    """Return ONGOING, WIN, LOSS or TIE."""
    raise NotImplementedError


@operation
def estimate(model: Model, slot: int) -> float:
    """Return the reward expected after an ongoing state, for the leaves of a search; 0.0 if the game has no guess."""
    raise NotImplementedError


def linked(model: Model, compiled: Callable[..., None] | None = None) -> Model:
    """Return the model with `advance_address` set to a kernel that returns nothing: by default, its `advance`."""
    if numba.config.DISABLE_JIT:
        return model
    return model._replace(advance_address=address_of(compiled or cast(Any, advance).registry[type(model)], model, 0, 0))
