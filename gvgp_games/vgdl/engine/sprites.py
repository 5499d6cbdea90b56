"""What each class of sprite does in its turn, the avatars apart."""

import math

from gvgp_games.vgdl.engine.chance import draw_below, draw_direction, draw_double, draw_float, draw_jump
from gvgp_games.vgdl.engine.chasing import chase, pursue, wander
from gvgp_games.vgdl.engine.layout import (
    RIGHT,
    UP,
    Kind,
    Sprite,
    World,
)
from gvgp_games.vgdl.engine.life import create, kill
from gvgp_games.vgdl.engine.model import spawning_phase
from gvgp_games.vgdl.engine.physics import arrow, drift, drive, jump, walk
from gvgp_games.vgdl.engine.space import remember
from gvgp_games.vgdl.ontology import Behaviour
from reasoner.native.structs import routine

SPREADING_TURN = 1  # a Spreader's second


@routine
def take_turn(world: World, kind: Kind, sprite: Sprite) -> None:
    """Play one sprite's turn."""
    remember(sprite)
    if kind.behaviour != Behaviour.PLAIN:
        _before_drifting(world, kind, sprite)
    drift(world, sprite)
    if kind.behaviour != Behaviour.PLAIN:
        _after_drifting(world, kind, sprite)
    sprite.age += 1
    if sprite.age >= kind.lifespan:
        kill(world, sprite)


@routine
def _before_drifting(world: World, kind: Kind, sprite: Sprite) -> None:
    behaviour = kind.behaviour
    if behaviour in (Behaviour.RANDOM_MISSILE, Behaviour.ERRATIC_MISSILE):
        if sprite.dx == -1 and sprite.dy == -1:
            sprite.dx, sprite.dy = arrow(draw_direction(world.state))
    elif behaviour == Behaviour.SPAWNER and not world.py_vgdl:
        _produce(world, kind, sprite, kind.makes.start, kind.makes.stop)
    elif behaviour == Behaviour.RANDOM_BOMBER:
        walk(world, sprite, draw_direction(world.state))
        _produce(world, kind, sprite, kind.makes.start, kind.makes.stop)
    elif behaviour == Behaviour.RANDOM_SPAWNER:
        drawn = kind.makes.start + draw_below(world.state, kind.makes.stop - kind.makes.start)
        _produce(world, kind, sprite, drawn, drawn + 1)


@routine
def _produce(world: World, kind: Kind, sprite: Sprite, start: int, stop: int) -> None:
    """Spawn the kinds in a run of the lists, if a spawner is due and lucky."""
    if draw_float(world.state) < kind.prob and spawning_phase(world, kind, sprite, world.state.clock) == 0:
        for index in range(start, stop):
            _spawn(world, kind, sprite, world.lists[index].value)
    if 0 < kind.total <= sprite.counter:
        kill(world, sprite)


@routine
def _spawn(world: World, kind: Kind, sprite: Sprite, made: int) -> None:
    child = create(world, made, sprite.x, sprite.y)
    if not child:
        return
    sprite.counter += 1
    if kind.spawn_dx != 0 or kind.spawn_dy != 0:
        child.dx, child.dy = kind.spawn_dx, kind.spawn_dy
    elif child.dx == 0 and child.dy == 0:
        child.dx, child.dy = sprite.dx, sprite.dy


@routine
def _after_drifting(world: World, kind: Kind, sprite: Sprite) -> None:
    behaviour = kind.behaviour
    if behaviour == Behaviour.WANDERER:
        walk(world, sprite, wander(world, kind, sprite))
    elif behaviour in (Behaviour.CHASER, Behaviour.SIGHT_CHASER, Behaviour.PATH_CHASER):
        walk(world, sprite, chase(world, kind, sprite))
    elif behaviour == Behaviour.PURSUER:
        walk(world, sprite, pursue(world, kind, sprite))
    elif behaviour == Behaviour.SPREADER and sprite.age == SPREADING_TURN:
        _spread(world, kind, sprite)
    elif behaviour == Behaviour.ERRATIC_MISSILE and draw_double(world.state) < kind.prob:
        sprite.dx, sprite.dy = arrow(draw_direction(world.state))
    elif behaviour == Behaviour.SPAWNER and world.py_vgdl:
        _produce(world, kind, sprite, kind.makes.start, kind.makes.stop)
    elif behaviour == Behaviour.WALKER:
        _patrol(world, kind, sprite)
    elif behaviour == Behaviour.JUMPER:
        if sprite.on_ground and draw_jump(world.state) < kind.prob:
            jump(world, sprite)
        else:
            drive(world, sprite, sprite.dx, sprite.dy, sprite.speed)
        sprite.on_ground = False


@routine
def _spread(world: World, kind: Kind, sprite: Sprite) -> None:
    for action in range(UP, RIGHT + 1):
        if draw_double(world.state) < kind.prob:
            dx, dy = arrow(action)
            x, y = sprite.last_x + int(dx) * sprite.width, sprite.last_y + int(dy) * sprite.height
            create(world, world.lists[kind.makes.start].value, x, y)


@routine
def _patrol(world: World, kind: Kind, sprite: Sprite) -> None:
    if kind.air_steering or sprite.x == sprite.last_x:
        side = math.copysign(1.0, sprite.dx) if sprite.dx != 0 else 2.0 * draw_below(world.state, 2) - 1
        sprite.dx, sprite.dy = side, 0.0
        drive(world, sprite, side, 0.0, kind.most_speed)
    sprite.speed, sprite.on_ground = kind.most_speed, False
