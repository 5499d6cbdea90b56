"""What can be seen of a game at one moment, and a demonstration as a series of such moments."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Entity(NamedTuple):
    type: str
    id: int  # unique within its type, and never used again in the episode


class Action(NamedTuple):
    type: int  # an index of `Domain.actions`
    actor: Entity
    target: int = -1  # the id of an entity of the action type's `target`


class Event(NamedTuple):
    name: str  # one of `Domain.events`
    entity: Entity


class Table(NamedTuple):
    """The visible entities of one type."""

    ids: NDArray[np.int64]  # by row, ascending
    values: NDArray[np.float32]  # by row, then by `Domain.terms_of`; a proposition is 0 or 1


class Sample(NamedTuple):
    tables: dict[str, Table]  # by entity type
    relations: dict[str, NDArray[np.int64]]  # by name: a (subject's row, object's row) for each pair


class Moment(NamedTuple):
    """A sample, with what happened since the one before: actions, the end of one or more turns, or both."""

    turn: int
    sample: Sample
    actions: tuple[Action, ...] = ()
    events: tuple[Event, ...] = ()
    tried: bool = False  # the actions were the learner's own experiment, not the demonstrator's choice


class Replay(NamedTuple):
    """What it takes to play a demonstration again, and so to experiment in it."""

    start: Callable[[], Any]  # returns the `Match` as it began
    histories: list[list[tuple[int, Action]]]  # by seat: its actions, with their turns; filled by the last moment
    game: Any = None  # the `Game`, whose rules the copies of a match share


class Demonstration(NamedTuple):
    name: str
    moments: Iterable[Moment]
    replay: Replay | None = None
