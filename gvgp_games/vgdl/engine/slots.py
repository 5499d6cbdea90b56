"""Models: reserving their slots, starting games in them, and the one kernel that holds the whole engine."""

import mmap
import sys

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.engine.layout import State
from gvgp_games.vgdl.engine.memory import dtype
from gvgp_games.vgdl.engine.model import Model, open_slot
from gvgp_games.vgdl.engine.tables import Bytes, Tables
from gvgp_games.vgdl.engine.tick import BUILD, tick
from reasoner.jit import kernel
from reasoner.search import model as core

_NO_RESERVE = 0x4000  # Linux's MAP_NORESERVE, which Python names only from 3.13
_HUGE = 2**22  # from this size NumPy asks for huge pages, and one write would take megabytes


@kernel
def advance(model: Model, slot: int, action: int) -> None:
    """Play one tick in a slot. The action is a place in `Tables.actions`."""
    world, state = open_slot(model, slot)
    tick(world, state, action if action == BUILD else world.lists[world.actions.start + action].value)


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


def new_model(tables: Tables, slots: int) -> Model:
    """Return a model with the level as built in slot 0. The other slots are for copies."""
    model = core.linked(Model(tables.new_world(), _reserve(slots * tables.slot_bytes)))
    model.slots[: len(tables.blank)] = tables.blank
    advance(model, 0, BUILD)
    return model


def header(model: Model) -> np.void:
    """Return the fields of the state in slot 0, to read and write."""
    return model.slots[: dtype(State).itemsize].view(dtype(State))[0]


def _reserve(size: int) -> Bytes:
    """Return address space that takes memory only where it is written: a slot has room for far more than it holds."""
    if sys.platform != "linux" or size < _HUGE:
        return np.zeros(size, np.uint8)
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _NO_RESERVE)
    pages.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(pages, np.uint8)
