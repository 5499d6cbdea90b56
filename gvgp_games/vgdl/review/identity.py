"""What tells two states of a level apart, for a search that must prove that it has seen them all.

The players' fingerprint leaves out what seldom matters, such as what a monster holds. This leaves out only what cannot:
the score, the random stream, the direction of a crate that nothing reads, and the order in which sprites were made.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.analysis import behaviour
from gvgp_games.vgdl.description import EOS, TIME
from gvgp_games.vgdl.engine.chance import mix
from gvgp_games.vgdl.engine.layout import NEVER, Kind, Pace, Sprite, State, World
from gvgp_games.vgdl.engine.model import Model, open_slot, spawning_phase
from gvgp_games.vgdl.ontology import MAX_TICKS, Behaviour
from gvgp_games.vgdl.review.relaxation import Relaxation, deed
from reasoner.jit import inner
from reasoner.native.structs import routine
from reasoner.review.exhaustion import identity
from reasoner.search.model import implement

_FINE = 2.0**30  # steps into which a unit of speed or direction is divided for the hash
_READS_FIRST = ("killIfSlow", "killIfFast", "slipForward", "wrapAround", "wallStop", "wallBounce", "wallReverse")
_READS_SECOND = ("bounceForward", "align", "killIfSlow", "killIfFast", "transformToSingleton", "conveySprite")


def hints(relaxed: Relaxation) -> NDArray[np.int64]:
    """Return, by kind, whether its direction can matter while it lies still; and last, the period of the clock."""
    rules = relaxed.rules
    facing = {name for name, sprite in rules.sprites.items() if sprite.parameters.get("is_oriented")}
    for rule in (rules.interactions[number] for number in relaxed.fired):
        if deed(rule) in _READS_FIRST or rule.parameters.get("forceOrientation"):
            facing.update(rules.family(rule.first))
        if deed(rule) in _READS_SECOND and rule.second not in (EOS, TIME):
            facing.update(rules.family(rule.second))
    made = (rules.sprites[name].parameters for name in relaxed.made)  # a new spawner's phase depends on the clock
    periods = [one.get("spawnCooldown", one["cooldown"]) or 1 for one in made if "spawnorientation" in one]
    waits = any(one.condition == "Timeout" and one.parameters["win"] for one in rules.terminations)
    casts = any(behaviour(one) == Behaviour.PLATFORM_AVATAR for one in rules.sprites.values())
    period = MAX_TICKS if waits or casts else min(math.lcm(*periods), MAX_TICKS)
    return np.array([*(name in facing for name in rules.sprites), period], np.int64)


@inner
def _identity(model: Model, slot: int, given: NDArray[np.int64]) -> int:
    world, state = open_slot(model, slot)
    digest = mix((state.clock + 1) % given[-1], int(state.rotation * _FINE)) >> 20
    for number in range(world.kind_count):
        sprite = state.groups[number].first
        while sprite:
            digest += _hash_sprite(world, state, world.kinds[number], sprite, given[number]) >> 20
            sprite = sprite.next
    timer = state.timers
    while timer:
        digest += mix(timer.rule + (timer.times << 16), timer.due - state.clock) >> 20
        timer = timer.next
    return mix(digest, 0)


@routine
def _hash_sprite(world: World, state: State, kind: Kind, sprite: Sprite, is_facing: int) -> int:
    digest = mix(sprite.kind + (sprite.width << 16) + (sprite.health << 32), sprite.x + (sprite.y << 32))
    for resource in range(world.resource_count):
        digest = mix(digest, sprite.held[resource].value)
    has_turn = kind.pace <= Pace.AVATAR
    if kind.cooldown > 1 and kind.pace != Pace.FROZEN and not sprite.dead:
        digest = mix(digest, max(sprite.since + kind.cooldown - state.clock - 1, 0))
    if has_turn or is_facing:
        digest = mix(mix(mix(digest, int(sprite.dx * _FINE)), int(sprite.dy * _FINE)), int(sprite.speed * _FINE))
    if not has_turn:
        return digest
    is_spawner = kind.pace == Pace.ACTIVE and kind.makes.stop > kind.makes.start
    phase = spawning_phase(world, kind, sprite, state.clock + 1) if is_spawner else 0
    age = sprite.age if kind.lifespan < NEVER else min(sprite.age, 1)  # nothing drifts in its first turn
    count = sprite.counter if kind.total or not is_spawner else 0
    flags = sprite.heading * 8 + sprite.oriented * 4 + sprite.on_ground * 2 + sprite.dead
    return mix(digest + flags, age + (phase << 16) + (count << 40))


implement(Model, {identity: _identity})
