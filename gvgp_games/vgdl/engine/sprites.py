"""What each class of sprite does in its turn, the avatars apart."""

import math

from gvgp_games.vgdl.engine.chance import draw_below, draw_direction, draw_double, draw_float, draw_jump
from gvgp_games.vgdl.engine.layout import (
    DOWN,
    LEFT,
    NIL,
    RIGHT,
    UP,
    Kind,
    Pursuit,
    Sprite,
    World,
    oldest,
    pursuit_at,
)
from gvgp_games.vgdl.engine.life import census, create, kill, look_at_target
from gvgp_games.vgdl.engine.memory import routine
from gvgp_games.vgdl.engine.model import spawning_phase
from gvgp_games.vgdl.engine.paths import first_step
from gvgp_games.vgdl.engine.physics import arrow, drift, drive, jump, walk
from gvgp_games.vgdl.engine.space import remember
from gvgp_games.vgdl.ontology import Behaviour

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
        walk(world, sprite, _wander(world, kind, sprite))
    elif behaviour in (Behaviour.CHASER, Behaviour.SIGHT_CHASER, Behaviour.PATH_CHASER):
        walk(world, sprite, _chase(world, kind, sprite))
    elif behaviour == Behaviour.PURSUER:
        walk(world, sprite, _pursue(world, kind, sprite))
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


@routine
def _wander(world: World, kind: Kind, sprite: Sprite) -> int:
    """Return a random direction, kept for `cons` further turns."""
    if sprite.counter < kind.cons:
        sprite.counter += 1
    else:
        sprite.heading, sprite.counter = draw_direction(world.state), 0
    return sprite.heading


@routine
def _chase(world: World, kind: Kind, sprite: Sprite) -> int:
    """Return a direction toward, or away from, one of the nearest targets."""
    nearest, count = _find_nearest(world, kind, sprite)
    if nearest and kind.behaviour == Behaviour.PATH_CHASER:
        sprite.counter = kind.cons
        return first_step(world, sprite, nearest.x, nearest.y)
    return world.choices[draw_below(world.state, count)].value if count else _wander(world, kind, sprite)


@routine
def _find_nearest(world: World, kind: Kind, sprite: Sprite) -> tuple[Sprite, int]:
    """Return the first nearest target, and the number of `choices` that lead toward any target as near.

    The targets are the sprites of the exact kind if there are any, and else its family. A pursuer takes both.
    """
    family = world.kinds[kind.target].family
    exact = kind.behaviour != Behaviour.PURSUER and world.state.groups[kind.target].count > 0
    nearest, least, count = world.nobody, math.inf, 0
    for index in range(family.start - 1, family.start if exact else family.stop):
        target = oldest(world, world.state, kind.target if index < family.start else world.lists[index].value)
        while target:
            distance = _distance(kind, target.x - sprite.x, target.y - sprite.y)
            if distance <= least and (kind.behaviour != Behaviour.SIGHT_CHASER or _sees(sprite, target)):
                if distance < least:
                    nearest, least, count = target, distance, 0
                if kind.most_distance == -1 or distance <= kind.most_distance:
                    count = _add_choices(world, kind, target.x - sprite.x, target.y - sprite.y, count)
            target = target.next
    return nearest, count


@routine
def _distance(kind: Kind, x: int, y: int) -> float:
    return math.sqrt(x * x + y * y) if kind.continuous else float(abs(x) + abs(y))


@routine
def _add_choices(world: World, kind: Kind, x: int, y: int, count: int) -> int:
    """Add the directions in which one pixel brings a target at (x, y) nearer, or takes it farther if fleeing."""
    for action, nearer in ((UP, y < 0), (LEFT, x < 0), (DOWN, y > 0), (RIGHT, x > 0)):
        world.choices[count].value = action
        count += nearer != kind.fleeing
    return count


@routine
def _sees(sprite: Sprite, target: Sprite) -> bool:
    dx, dy = arrow(sprite.heading)
    x, y = target.x - sprite.x, target.y - sprite.y
    return sprite.heading != NIL and x * dy == y * dx and x * dx + y * dy >= 0


@routine
def _pursue(world: World, kind: Kind, sprite: Sprite) -> int:
    """Return the step along a path to one target, which is kept until it is reached."""
    if kind.prob >= 0 and draw_double(world.state) < kind.prob:
        return draw_direction(world.state)
    pursuit = pursuit_at(sprite, world.pursuit_offset)
    look_at_target(pursuit)
    if not pursuit.has_target or _has_reached(sprite, pursuit):
        target = _draw_target(world, kind) if kind.random_target else _find_nearest(world, kind, sprite)[0]
        if not target:
            return draw_direction(world.state)
        pursuit.target, pursuit.has_target = target, True
        look_at_target(pursuit)
    action = first_step(world, sprite, pursuit.x, pursuit.y)
    if action == NIL and pursuit.has_noted:
        return first_step(world, sprite, pursuit.noted_x, pursuit.noted_y)
    pursuit.noted_x, pursuit.noted_y, pursuit.has_noted = pursuit.x, pursuit.y, True
    return action


@routine
def _has_reached(sprite: Sprite, pursuit: Pursuit) -> bool:
    across = sprite.x <= pursuit.x <= sprite.x + sprite.width - pursuit.width
    return across and sprite.y <= pursuit.y <= sprite.y + sprite.height - pursuit.height


@routine
def _draw_target(world: World, kind: Kind) -> Sprite:
    """Draw from the sprites of the exact kind followed by its family."""
    family = world.kinds[kind.target].family
    total = world.state.groups[kind.target].count + census(world, family)
    if not total:
        return world.nobody
    number, place, index = kind.target, draw_below(world.state, total), family.start
    while place >= world.state.groups[number].count:
        place -= world.state.groups[number].count
        number, index = world.lists[index].value, index + 1
    return nth(world, number, place)


@routine
def nth(world: World, kind: int, place: int) -> Sprite:
    """Return a sprite of a kind by its place in order of age."""
    sprite = oldest(world, world.state, kind)
    for _ in range(place):
        sprite = sprite.next
    return sprite
