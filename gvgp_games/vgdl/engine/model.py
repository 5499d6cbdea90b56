"""The forward model that searches see: `reasoner.search`'s operations on slots, all but `advance`.

This module does not import the engine proper, so a search is not compiled with it, nor again after it changes.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.engine.chance import MASK, mix
from gvgp_games.vgdl.engine.layout import LEFT, NEVER, Kind, Sprite, State, World, oldest, state_at, world_at
from gvgp_games.vgdl.ontology import Behaviour
from reasoner.jit import inner, kernel
from reasoner.native.structs import copy_bytes, routine, within
from reasoner.search import model as core
from reasoner.search import spatial
from reasoner.search.spatial import NO_KIND, Records

WIZARD_PAUSE = 5  # ticks between spells


class Model(NamedTuple):
    """A level's tables, and a number of slots that each hold a state."""

    world: NDArray[np.uint8]
    slots: NDArray[np.uint8]
    advance_address: int = 0


@inner
def open_slot(model: Model, slot: int) -> tuple[World, State]:
    """Return the world, and the state in a slot."""
    world = world_at(model.world, 0)
    return world, within(state_at(model.slots, slot * world.slot_bytes), world.slot_bytes)


@kernel
def copy_state(model: Model, source: int, target: int) -> None:
    """Make one slot equal to another."""
    _, state = open_slot(model, source)
    if source != target:
        copy_bytes(open_slot(model, target)[1], state, state.size)


@kernel
def reseed(model: Model, slot: int, seed: int) -> None:
    """Give a slot a random stream. Seeds that are close give unrelated streams."""
    _, state = open_slot(model, slot)
    state.random, state.jumps = (mix(1, seed) >> 8) & MASK, (mix(2, seed) >> 8) & MASK


@inner
def _action_count(model: Model, _slot: int) -> int:
    actions = world_at(model.world, 0).actions
    return actions.stop - actions.start


@inner
def _score(model: Model, slot: int) -> float:
    return open_slot(model, slot)[1].score


@inner
def _outcome(model: Model, slot: int) -> int:
    return open_slot(model, slot)[1].outcome


@inner
def _estimate(_model: Model, _slot: int) -> float:
    return 0.0


@inner
def _count(model: Model, slot: int, kind: int) -> int:
    world, state = open_slot(model, slot)
    return 0 if world.kinds[kind].concealed else state.groups[kind].count - state.groups[kind].dead


@inner
def _locate(model: Model, slot: int, kind: int, things: Records) -> int:
    world, state = open_slot(model, slot)
    sprite, count, cells = oldest(world, state, kind), 0, 1 / world.block
    while sprite and count < len(things) and not world.kinds[kind].concealed:
        things[count].x, things[count].y = (sprite.x + sprite.width / 2) * cells, (sprite.y + sprite.height / 2) * cells
        count += not sprite.dead
        sprite = sprite.next
    return count


@inner
def _observe_avatar(model: Model, slot: int, avatars: Records) -> None:
    world, state = open_slot(model, slot)
    avatar, seen, cells = state.avatar, avatars[0], 1 / world.block
    kind = world.kinds[avatar.kind]
    seen.kind, seen.health = NO_KIND if avatar.dead else avatar.kind, avatar.health
    seen.x, seen.y = (avatar.x + avatar.width / 2) * cells, (avatar.y + avatar.height / 2) * cells
    speed = avatar.speed * cells * kind.continuous
    seen.vx, seen.vy = avatar.dx * speed, avatar.dy * speed
    seen.heading = _heading(state, kind, avatar)
    counter = avatar.counter
    if kind.behaviour == Behaviour.PLATFORM_AVATAR:
        counter = counter and max(counter + WIZARD_PAUSE - state.clock, 0)
    seen.phase = 0 if world.concealing else (_waiting(state, kind, avatar) << 8) + (counter << 1) + avatar.on_ground


@routine
def _heading(state: State, kind: Kind, avatar: Sprite) -> float:
    behaviour = kind.behaviour
    if behaviour in (Behaviour.SHIP_AVATAR, Behaviour.CAR_AVATAR):
        return state.rotation - 2 * math.pi * math.floor(state.rotation / (2 * math.pi) + 0.5)
    if behaviour == Behaviour.PLATFORM_AVATAR:
        return math.pi * (avatar.heading == LEFT and kind.makes.stop > kind.makes.start)
    if behaviour in (Behaviour.MOVING_AVATAR, Behaviour.FLAK_AVATAR) or kind.continuous:
        return 0.0
    if behaviour == Behaviour.ORIENTED_AVATAR and not kind.rotates_in_place and kind.makes.stop == kind.makes.start:
        return 0.0
    if avatar.dy == 0:
        return math.pi * (avatar.dx < 0)
    return math.copysign(math.pi / 2, avatar.dy) if avatar.dx == 0 else math.atan2(avatar.dy, avatar.dx)


@routine
def _waiting(state: State, kind: Kind, sprite: Sprite) -> int:
    """Return how many of the coming ticks a sprite must sit out."""
    return max(sprite.since + kind.cooldown - state.clock - 1, 0)


@inner
def _holding(model: Model, slot: int, resource: int) -> int:
    return open_slot(model, slot)[1].avatar.held[resource].value


@inner
def _collisions(model: Model, _slot: int, events: Records) -> int:
    world = world_at(model.world, 0)
    count, cells = 0, 1 / world.block
    for index in range(world.event_count):
        event = world.events[index]
        if count < len(events) and _is_reported(world, world.kinds[event.first], world.kinds[event.second]):
            seen, count = events[count], count + 1
            seen.first, seen.second, seen.x, seen.y = event.first, event.second, event.x * cells, event.y * cells
    return count


@routine
def _is_reported(world: World, one: Kind, other: Kind) -> bool:
    return not world.concealing or ((one.is_players or other.is_players) and not (one.concealed or other.concealed))


@kernel
def fingerprint(model: Model, slot: int) -> int:
    """Return a hash of everything but the avatar, the clock, the score, the random stream and what is concealed."""
    world, state = open_slot(model, slot)
    digest = state.still_hash
    for index in range(world.turns.start, world.turns.stop):
        kind, sprite = world.kinds[world.lists[index].value], state.groups[world.lists[index].value].first
        while sprite and not kind.concealed:
            digest += _hash_sprite(world, state, kind, sprite) >> 20
            sprite = sprite.next
    timer = state.timers
    while timer and not world.concealing:
        digest += mix(timer.rule + (timer.times << 16), timer.due - state.clock) >> 20
        timer = timer.next
    return mix(digest, 0)


@routine
def spawning_phase(world: World, kind: Kind, sprite: Sprite, clock: int) -> int:
    """Return 0 if a spawner is due in its turn at this clock. GVGAI adds the clock of its first turn to the clock."""
    return (clock + 1 if world.py_vgdl else 2 * clock - sprite.age) % kind.spawn_period


@routine
def _hash_sprite(world: World, state: State, kind: Kind, sprite: Sprite) -> int:
    if world.concealing:
        return mix(mix(sprite.kind, sprite.x), sprite.y)
    timing = _waiting(state, kind, sprite) if sprite.speed != 0 else 0
    if kind.lifespan < NEVER:
        timing += sprite.age << 16
    if kind.spawn_period > 1 and kind.makes.stop > kind.makes.start:
        timing += spawning_phase(world, kind, sprite, state.clock + 1) << 32
    if kind.total or kind.cons:
        timing += (sprite.counter * 8 + sprite.heading) << 44
    digest = mix(sprite.kind + (sprite.health << 16), sprite.x + (sprite.y << 32))
    return mix(digest + timing, int((sprite.dx + sprite.dy * 4099) * (sprite.speed * 1024 + 1)))


core.implement(
    Model,
    {
        core.copy_state: copy_state,
        core.reseed: reseed,
        core.action_count: _action_count,
        core.score: _score,
        core.outcome: _outcome,
        core.estimate: _estimate,
        spatial.count: _count,
        spatial.locate: _locate,
        spatial.observe_avatar: _observe_avatar,
        spatial.holding: _holding,
        spatial.collisions: _collisions,
        spatial.fingerprint: fingerprint,
    },
)
