"""What only some games offer. A match has a capability if it has its members; it need not inherit from anything."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar, cast, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from kb.errors import InputError
from reasoner.domain import Term
from reasoner.game import Match, Options, Preview, Progress, Prospects
from reasoner.sample import Action, Entity

if TYPE_CHECKING:
    from reasoner.search.planning.tables import Ints, State
    from reasoner.search.planning.task import Task

Capability = TypeVar("Capability")


@runtime_checkable
class Previews(Protocol):
    """The measured change of an action before it is taken. No prices go in, and no judgement comes out."""

    @property
    def previewed(self) -> tuple[Term, ...]:
        """The quantities that a preview measures."""

    def preview(self, actor: Entity, options: Options) -> Preview:
        """Return the visible effects of actions, whether or not they are legal yet. The match stays as it is."""


@runtime_checkable
class Targets(Protocol):
    """Where an action would be legal, once its actor had got there."""

    def prospects(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects | None:
        """Return the nearest targets for some action types, but none that `taken` would rule out; None if none differ.

        For an actor that cannot do them itself, answer for one that it would make.
        """


@runtime_checkable
class Habitats(Protocol):
    """A match in which one maker makes actors for different ground, so that its prospects do not suit them all."""

    def suits(self, types: NDArray[np.integer], targets: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Return, by action type and then by target, whether the actor that the action makes could be there."""


@runtime_checkable
class LastingActions(Protocol):
    """Actions that keep their actor occupied. A new one interrupts."""

    def busy(self, actor: Entity) -> bool:
        """Return whether an actor is still occupied."""

    def progress(self, actor: Entity) -> Progress:
        """Return how an actor's latest action stands. One that repeats keeps its actor busy after it has succeeded."""


@runtime_checkable
class Copyable(Protocol):
    """A match that can be played on in private. From this alone the reasoner gets previews and search."""

    def fork(self, rng: np.random.Generator) -> Match:
        """Return an independent match that holds only what the player knows, and draws all its chance from `rng`."""


@runtime_checkable
class Reseedable(Protocol):
    """A match with chance in it, so that one position can be played on several times. It is not for players."""

    def reseed(self, seed: int) -> None:
        """Draw all further chance from another stream."""


@runtime_checkable
class Plannable(Protocol):
    """A deterministic game of one actor that states its actions as ground operators, and its goal as conditions."""

    task: "Task"
    now: "State"

    def action(self, operator: int) -> Action:
        """Return the action that applies an operator. Its target is the operator's number."""

    def look_up(self, text: str) -> tuple["Ints", Sequence[str]]:
        """Return the operators that some words may mean and, if they mean one step, its preconditions that fail."""

    def obstacles(self) -> Sequence[str]:
        """Return why parts of the goal can never hold, where the rules alone show that."""


def offered(match: Match, capability: type[Capability]) -> Capability | None:
    """Return a match as a capability, or None if it lacks that."""
    return cast(Capability, match) if isinstance(match, capability) else None


def required(match: Match, capability: type[Capability], player: str) -> Capability:
    """Return a match as a capability, or refuse the player by its name and that of what is missing."""
    if not isinstance(match, capability):
        raise InputError(f"{player} needs a game with the capability {capability.__name__}, which this one lacks")
    return match
