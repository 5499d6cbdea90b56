"""Models: reserving their slots and starting games in them. One kernel holds a dialect's whole tick."""

import mmap
import sys

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.description import Dialect
from gvgp_games.vgdl.engine.layout import State, World
from gvgp_games.vgdl.engine.model import Model, open_slot
from gvgp_games.vgdl.engine.rc_rl.tick import tick as rc_rl_tick
from gvgp_games.vgdl.engine.tables import Bytes, Tables
from gvgp_games.vgdl.engine.tick import BUILD, tick
from kb.errors import InputError
from reasoner.jit import kernel
from reasoner.native.linking import run_at
from reasoner.native.structs import dtype, routine
from reasoner.search import model as core

_NO_RESERVE = 0x4000  # Linux's MAP_NORESERVE, which Python names only from 3.13
_HUGE = 2**22  # from this size NumPy asks for huge pages, and one write would take megabytes


@kernel
def advance(model: Model, slot: int, action: int) -> None:
    """Play one tick in a slot. The action is a place in `Tables.keys`."""
    run_at(model.advance_address, (model, slot, action))


@kernel
def _advance(model: Model, slot: int, action: int) -> None:
    world, state = open_slot(model, slot)
    tick(world, state, _key(world, action))


@kernel
def _advance_rc_rl(model: Model, slot: int, action: int) -> None:
    world, state = open_slot(model, slot)
    rc_rl_tick(world, state, _key(world, action))


@routine
def _key(world: World, action: int) -> int:
    return action if action == BUILD else world.lists[world.actions.start + action].value


@kernel
def list_sprites(model: Model, slot: int, rows: NDArray[np.int32]) -> int:
    """Write kind, x, y, width and height for each living sprite that is not fixed, and return how many."""
    world, state = open_slot(model, slot)
    count = 0
    for kind in range(world.kind_count):
        sprite = state.groups[kind].first
        while sprite:
            rows[count, 0], rows[count, 1], rows[count, 2] = kind, sprite.x, sprite.y
            rows[count, 3], rows[count, 4] = sprite.width, sprite.height
            count += not sprite.dead
            sprite = sprite.next
    return count


core.implement(Model, {core.advance: advance})


def new_model(tables: Tables, slots: int, room: int | None = None) -> Model:
    """Return a model with the level as built in slot 0. The other slots are for copies.

    A slot holds all the sprites that the game allows or, if less, a state of `room` bytes. One that outgrows it ties.
    """
    world = tables.new_world(room)
    model = Model(world, _reserve(slots * int(world_fields(world)["slot_bytes"])))
    model = core.linked(model, _advance_rc_rl if tables.rules.dialect is Dialect.RC_RL else _advance)
    model.slots[: len(tables.blank)] = tables.blank
    advance(model, 0, BUILD)
    return model


def header(model: Model) -> np.void:
    """Return the fields of the state in slot 0, to read and write."""
    return model.slots[: dtype(State).itemsize].view(dtype(State))[0]


def world_fields(world: Bytes) -> np.void:
    """Return the fields of a model's world."""
    return np.frombuffer(world, dtype(World), 1)[0]


def _reserve(size: int) -> Bytes:
    """Return address space that takes memory only where it is written: a slot has room for far more than it holds."""
    try:
        if sys.platform != "linux" or size < _HUGE:
            return np.zeros(size, np.uint8)
        pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _NO_RESERVE)
    except (OSError, MemoryError):
        raise InputError(f"this needs {size / 2**30:.1f} GB of address space, which the system refuses") from None
    pages.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(pages, np.uint8)
