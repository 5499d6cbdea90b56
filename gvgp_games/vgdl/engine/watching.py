"""Observation grids, and stepping many games at once for reinforcement learning."""

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.engine.layout import state_at
from gvgp_games.vgdl.engine.model import Model, copy_state, open_slot, reseed
from reasoner.jit import kernel
from reasoner.native.structs import copy_bytes
from reasoner.search.model import advance

Planes = NDArray[np.uint8]  # by observed kind, row and column
KEEP = -2  # in place of an action


@kernel
def paint(model: Model, slot: int, planes: NDArray[np.int64], background: Planes, grid: Planes) -> None:
    """Write the background to a grid, and a 1 wherever a sprite overlaps a cell. `planes` is by kind; -1 hides one."""
    world, state = open_slot(model, slot)
    copy_bytes(state_at(grid, 0), state_at(background, 0), background.size)
    block = world.block
    for kind in range(world.kind_count):
        sprite = state.groups[kind].first
        while sprite and planes[kind] >= 0:
            right = 0 if sprite.dead else min((sprite.x + sprite.width - 1) // block + 1, world.columns)
            for row in range(max(sprite.y // block, 0), min((sprite.y + sprite.height - 1) // block + 1, world.rows)):
                for column in range(max(sprite.x // block, 0), right):
                    grid[planes[kind], row, column] = 1
            sprite = sprite.next


@kernel
def step_all(
    model: Model,
    actions: NDArray[np.int64],
    restarts: NDArray[np.bool_],
    planes: NDArray[np.int64],
    background: Planes,
    grids: Planes,
    rewards: NDArray[np.float64],
    readings: NDArray[np.int64],
) -> None:
    """Advance the game in each slot from 1, or start it again from the level in slot 0; an action of KEEP does neither.

    A game's column of `readings` gets its outcome, its tick, the avatar's health and then each of its resources.
    """
    for game in range(len(actions)):
        world, state = open_slot(model, game + 1)
        before = state.score
        if restarts[game]:
            seed, before = state.random, 0.0
            copy_state(model, 0, game + 1)
            reseed(model, game + 1, seed)
        elif actions[game] != KEEP:
            advance(model, game + 1, actions[game])
        rewards[game] = state.score - before
        readings[0, game], readings[1, game], readings[2, game] = state.outcome, state.clock + 1, state.avatar.health
        for resource in range(world.resource_count):
            readings[3 + resource, game] = state.avatar.held[resource].value
        paint(model, game + 1, planes, background, grids[game])
