"""Grid physics and continuous physics: steps, pushes and passive movement."""

import math

from gvgp_games.vgdl.engine.layout import DOWN, LEFT, RIGHT, UP, Sprite, World
from gvgp_games.vgdl.engine.life import restart_wait
from gvgp_games.vgdl.engine.space import move_to
from reasoner.native.structs import routine

LIFT_OFF = 5  # the pixels that a jump rises at once


@routine
def cut(number: float) -> int:
    """Truncate toward zero. A number that has run away counts as 0."""
    return int(number) if abs(number) < 1e9 else 0


@routine
def arrow(action: int) -> tuple[float, float]:
    """Return the unit vector of an action, or (0, 0)."""
    return float(int(action == RIGHT) - int(action == LEFT)), float(int(action == DOWN) - int(action == UP))


@routine
def unit(x: float, y: float) -> tuple[float, float]:
    """Return a vector's direction, or (0, 0)."""
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length != 0 else (0.0, 0.0)


@routine
def course(sprite: Sprite) -> tuple[float, float]:
    """Return the direction of a sprite's displacement in this tick."""
    return unit(sprite.x - sprite.last_x, sprite.y - sprite.last_y)


@routine
def step(world: World, sprite: Sprite, dx: float, dy: float, length: int) -> bool:
    """Move by whole pixels along a direction if the sprite has waited long enough, and return whether it did."""
    if world.state.clock - sprite.since < world.kinds[sprite.kind].cooldown or (dx == 0 and dy == 0):
        return False
    length = length or cut(sprite.speed)
    if length == 0:
        return False
    move_to(world, sprite, sprite.x + cut(dx * length), sprite.y + cut(dy * length))
    restart_wait(world, sprite)
    return True


@routine
def skip_wait(world: World, sprite: Sprite) -> None:
    """Let a sprite step at once."""
    sprite.since = world.state.clock - world.kinds[sprite.kind].cooldown


@routine
def drift(world: World, sprite: Sprite) -> None:
    """Move passively. In GVGAI a sprite does not in its first turn."""
    kind = world.kinds[sprite.kind]
    if not kind.drifts or sprite.speed == 0 or (sprite.age == 0 and not world.py_vgdl):
        return
    if kind.continuous:
        step(world, sprite, sprite.dx, sprite.dy, cut(sprite.speed))
        if kind.gravity > 0 and not sprite.on_ground:
            push(world, sprite, 0.0, kind.gravity * kind.mass, sprite.speed)
        sprite.speed *= 1 - kind.friction
    elif sprite.oriented:
        step(world, sprite, sprite.dx, sprite.dy, cut((1.0 if sprite.speed == -1 else sprite.speed) * world.block))


@routine
def push(world: World, sprite: Sprite, force_x: float, force_y: float, speed: float) -> None:
    """Add a force to a velocity of `speed` along the sprite's orientation."""
    kind = world.kinds[sprite.kind]
    x, y = force_x / kind.single_mass + sprite.dx * speed, force_y / kind.single_mass + sprite.dy * speed
    length = math.sqrt(x * x + y * y)
    sprite.speed = length if kind.most_speed == -1 else min(length, kind.most_speed)
    sprite.dx, sprite.dy = unit(x, y)


@routine
def drive(world: World, sprite: Sprite, dx: float, dy: float, speed: float) -> bool:
    """Move actively: a push, a turn on the spot or a step. Return whether it was a step."""
    kind = world.kinds[sprite.kind]
    if kind.continuous:
        push(world, sprite, dx, dy, sprite.speed if speed == 0 or speed == -1 else speed)
        return False
    if kind.stationary or (dx == 0 and dy == 0):
        return False
    if kind.rotates_in_place and sprite.oriented and (dx != sprite.dx or dy != sprite.dy):
        sprite.dx, sprite.dy = dx, dy
        return False
    if speed == 0:
        speed = sprite.speed if sprite.speed > 0 else 1.0
    return step(world, sprite, dx, dy, cut(speed * world.block))


@routine
def walk(world: World, sprite: Sprite, action: int) -> bool:
    """Move actively along an action's arrow, at the sprite's own speed."""
    dx, dy = arrow(action)
    return drive(world, sprite, dx, dy, sprite.speed)


@routine
def leap(world: World, sprite: Sprite) -> None:
    """Push a sprite upward, forgetting how fast it was falling."""
    sprite.dy = 0.0
    drive(world, sprite, 0.0, -world.kinds[sprite.kind].strength, sprite.speed)


@routine
def jump(world: World, sprite: Sprite) -> None:
    """Leap from the ground."""
    leap(world, sprite)
    skip_wait(world, sprite)
    step(world, sprite, 0.0, -1.0, LIFT_OFF)
