"""A game in progress, for Python: copy it, advance it, look at it."""

import math
import secrets
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.analysis import maker_line
from gvgp_games.vgdl.engine import layout
from gvgp_games.vgdl.engine.chance import MASK, MULTIPLIER
from gvgp_games.vgdl.engine.model import Model, reseed
from gvgp_games.vgdl.engine.slots import advance, header, list_sprites, new_model, world_fields
from gvgp_games.vgdl.engine.tables import MOST_PUSHES, Tables
from gvgp_games.vgdl.engine.watching import paint
from gvgp_games.vgdl.ontology import ACTIONS
from kb.errors import InputError, did_you_mean
from reasoner.native.structs import dtype
from reasoner.search.model import LOSS, TIE, WIN
from reasoner.trace import Outcome

_OUTCOMES: dict[int, Outcome] = {WIN: "win", LOSS: "loss"}


class Collision(NamedTuple):
    """Two sprite types that a rule answered, and the cell of the first sprite."""

    first: str
    second: str
    column: int
    row: int


class GameState:
    """One level being played. A seed gives the random numbers that it gives in GVGAI."""

    def __init__(self, tables: Tables, seed: int = 0) -> None:
        self.tables = tables
        self._adopt(new_model(tables, 1))
        self._events = b""
        self.seed(seed)
        self._check_limit()

    def _adopt(self, model: Model) -> None:
        self.model, self._header = model, header(model)
        self._world = world_fields(model.world)

    def seed(self, seed: int) -> None:
        """Start the random stream again, as `new java.util.Random(seed)`."""
        self._header["random"], self._header["jumps"] = (seed ^ MULTIPLIER) & MASK, (~seed * MULTIPLIER) & MASK

    def copy(self, seed: int | None = None) -> Self:
        """Return an independent copy with a random stream of its own: that of `seed`, or else an unforeseeable one."""
        twin = self.clone()
        reseed(twin.model, 0, secrets.randbits(62) if seed is None else seed % 2**62)
        return twin

    def clone(self) -> Self:
        """Return an independent copy that will also draw the same random numbers."""
        twin = object.__new__(type(self))
        twin.tables, twin._events = self.tables, self._events
        model = self.model._replace(slots=np.empty(self.tables.slot_bytes, np.uint8))
        self.write_to(model)
        twin._adopt(model)
        return twin

    __copy__ = clone

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tables,), (self.model.slots[: self.size].tobytes(), self._events)

    def __setstate__(self, saved: tuple[bytes, bytes]) -> None:
        self.model.slots[: len(saved[0])], self._events = np.frombuffer(saved[0], np.uint8), saved[1]

    def write_to(self, model: Model, slot: int = 0) -> None:
        """Copy this state into a slot of a model of the same tables."""
        start, size = slot and slot * int(world_fields(model.world)["slot_bytes"]), self.size
        model.slots[start : start + size] = self.model.slots[:size]

    def read_from(self, model: Model, slot: int) -> None:
        """Become the state in a slot of a model of the same tables."""
        start = slot * int(world_fields(model.world)["slot_bytes"])
        size = int(_view(model.slots, start, layout.State)["size"])
        self.model.slots[:size], self._events = model.slots[start : start + size], b""
        self._check_limit()

    def advance(self, action: str) -> None:
        """Play one tick, unless the game is over. An action that the avatar lacks does nothing."""
        if action not in ACTIONS:
            raise InputError(f'there is no action "{action}"{did_you_mean(str(action), ACTIONS)}')
        advance(self.model, 0, self.tables.keys.index(action))
        start = self._world["events"]
        self._events = self.model.world[
            start : start + self._world["event_count"] * dtype(layout.Event).itemsize
        ].tobytes()
        self._check_limit()

    def _check_limit(self) -> None:
        """Raise `InputError` if the engine has given up on a heap of sprites, and name the rule that makes them."""
        if self._header["outcome"] != TIE:
            return
        tables, counts = self.tables, np.bincount(self.rectangles()[:, 0], minlength=1)
        name = tables.names[counts.argmax()]
        limit = f"{tables.most_overlaps:,} overlaps" + f" or {MOST_PUSHES:,} pushes" * bool(self._world["push_count"])
        cause = (
            f'tick {self.tick} has more than the limit of {limit}: {counts.max():,} sprites of "{name}" lie in heaps'
        )
        raise InputError(cause, tables.rules.file, maker_line(tables.rules, name))

    @property
    def size(self) -> int:
        """The bytes that a copy takes."""
        return int(self._header["size"])

    @property
    def tick(self) -> int:
        """The ticks played."""
        return int(self._header["clock"]) + 1

    @property
    def score(self) -> float:
        """The running score; an int if it is whole."""
        score = float(self._header["score"])
        return int(score) if score.is_integer() else score

    @property
    def outcome(self) -> Outcome | None:
        """None while the game goes on."""
        return _OUTCOMES.get(int(self._header["outcome"]))

    @property
    def refused(self) -> int:
        """How many sprites were not made because the game had as many as GVGAI allows."""
        return int(self._header["refused"])

    @property
    def avatar(self) -> str:
        """The avatar's type."""
        return self.tables.names[self._avatar["kind"]]

    @property
    def actions(self) -> tuple[str, ...]:
        """The avatar's actions, ACTION_NIL first."""
        return tuple(dict.fromkeys((ACTIONS[0], *self.tables.rules.sprites[self.avatar].actions)))

    @property
    def position(self) -> tuple[int, int]:
        """The avatar's top left corner, in pixels."""
        return int(self._avatar["x"]), int(self._avatar["y"])

    @property
    def heading(self) -> float | None:
        """Where the avatar faces or aims, in radians from the right toward down; None if its class has no front."""
        avatar = self._avatar
        if self.tables.kinds["turning"][avatar["kind"]]:
            return float(self._header["rotation"])
        return math.atan2(avatar["dy"], avatar["dx"]) if avatar["oriented"] else None

    @property
    def health(self) -> int:
        """The avatar's health points."""
        return int(self._avatar["health"])

    @property
    def resources(self) -> dict[str, int]:
        """What the avatar holds, without the resources of which it has none."""
        names = self.tables.rules.resource_limits
        fields: Any = dtype(layout.Sprite).fields
        held = np.frombuffer(self.model.slots, np.int32, len(names), self._header["avatar"] + fields["held"][1])
        return {name: count for name, count in zip(names, held.tolist(), strict=True) if count}

    @property
    def _avatar(self) -> np.void:
        return _view(self.model.slots, int(self._header["avatar"]), layout.Sprite)

    def events(self) -> list[Collision]:
        """Return the last tick's collisions, one for each pair of types."""
        names, block = self.tables.names, self.tables.level.block_size
        events = np.frombuffer(self._events, dtype(layout.Event)).tolist()
        return [Collision(names[first], names[second], x // block, y // block) for first, second, x, y in events]

    def grid(self) -> NDArray[np.uint8]:
        """Return a plane for each of `tables.observed`, with a 1 in each cell that such a sprite overlaps."""
        tables = self.tables
        grid = np.empty(tables.background.shape, np.uint8)
        paint(self.model, 0, tables.planes, tables.background, grid)
        return grid

    def rectangles(self) -> NDArray[np.int32]:
        """Return a row for each living sprite that can change: its kind, and its x, y, width and height in pixels."""
        rows = np.empty((self._header["population"] - len(self.tables.fixed) + 1, 5), np.int32)
        return rows[: list_sprites(self.model, 0, rows)]

    def sprites(self, with_fixed: bool = True) -> dict[str, list[list[int]]]:
        """Return the top left corners, in pixels and sorted, of each type that has living sprites."""
        rows, block = self.rectangles()[:, :3], self.tables.level.block_size
        if with_fixed:
            rows = np.concatenate((rows, self.tables.fixed * [1, block, block]))
        rows = rows[np.lexsort(rows.T[::-1])]
        corners, ends = rows[:, 1:].tolist(), np.bincount(rows[:, 0]).cumsum().tolist()
        spans = zip(self.tables.names, [0, *ends], ends, strict=False)
        return {name: corners[start:end] for name, start, end in spans if start < end}


def _view(memory: NDArray[np.uint8], offset: int, struct: type) -> np.void:
    return np.frombuffer(memory, dtype(struct), 1, offset)[0]
