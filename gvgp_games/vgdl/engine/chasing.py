"""How sprites choose a direction: at random, toward the nearest target, or along a path."""

import math

from gvgp_games.vgdl.engine.chance import draw_below, draw_direction, draw_double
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
from gvgp_games.vgdl.engine.life import look_at_target
from gvgp_games.vgdl.engine.paths import first_step
from gvgp_games.vgdl.engine.physics import arrow
from gvgp_games.vgdl.ontology import Behaviour
from reasoner.native.structs import routine

UNLISTED = -1  # in place of `World.target_count`
_FAR = 2**62


@routine
def wander(world: World, kind: Kind, sprite: Sprite) -> int:
    """Return a random direction, kept for `cons` further turns."""
    if sprite.counter < kind.cons:
        sprite.counter += 1
    else:
        sprite.heading, sprite.counter = draw_direction(world.state), 0
    return sprite.heading


@routine
def chase(world: World, kind: Kind, sprite: Sprite) -> int:
    """Return a direction toward, or away from, one of the nearest targets."""
    ties = _find_nearest(world, kind, sprite)
    if ties and kind.behaviour == Behaviour.PATH_CHASER:
        sprite.counter = kind.cons
        return first_step(world, sprite, world.seconds.sprite.x, world.seconds.sprite.y)
    count = 0
    for index in range(ties):
        target = world.seconds[index].sprite
        x, y = target.x - sprite.x, target.y - sprite.y
        distance = math.sqrt(x * x + y * y) if kind.continuous else abs(x) + abs(y)
        if kind.most_distance == -1 or distance <= kind.most_distance:
            count = add_choices(world, kind, x, y, count)
    return world.choices[draw_below(world.state, count)].value if count else wander(world, kind, sprite)


@routine
def _list_targets(world: World, kind: Kind, sprite: Sprite) -> int:
    """Fill `World.targets`, once for all the sprites of a kind unless they chase each other, and return how many.

    The targets are the sprites of the exact kind if there are any, and else its family. A pursuer takes both.
    """
    if world.target_count != UNLISTED:
        return world.target_count
    family, count = world.kinds[kind.target].family, 0
    exact = kind.behaviour != Behaviour.PURSUER and world.state.groups[kind.target].count > 0
    for index in range(family.start - 1, family.start if exact else family.stop):
        other = oldest(world, world.state, kind.target if index < family.start else world.lists[index].value)
        while other:
            target = world.targets[count]
            target.sprite, target.x, target.y = other, other.x, other.y
            other, count = other.next, count + 1
    if not world.pairs[kind.target * world.kind_count + sprite.kind].related:
        world.target_count = count
    return count


@routine
def _find_nearest(world: World, kind: Kind, sprite: Sprite) -> int:
    """List the nearest targets that a sprite sees in `World.seconds`, and return how many are as near."""
    count, least, ties = _list_targets(world, kind, sprite), _FAR, 0
    if kind.behaviour == Behaviour.SIGHT_CHASER:
        count = _keep_seen(world, sprite, count)
    targets, x, y, continuous = world.targets, sprite.x, sprite.y, kind.continuous
    for index in range(count):
        across = abs(targets[index].x - x)
        if across <= least:  # most fail this cheaper test
            down = abs(targets[index].y - y)
            remoteness = across * across + down * down if continuous else across + down
            if remoteness < least:
                least, ties = remoteness, 0
            if remoteness == least:
                world.seconds[ties].sprite = targets[index].sprite
                ties += 1
    return ties


@routine
def add_choices(world: World, kind: Kind, x: int, y: int, count: int) -> int:
    """Add the directions in which one pixel brings a target at (x, y) nearer, or takes it farther if fleeing."""
    for action, nearer in ((UP, y < 0), (LEFT, x < 0), (DOWN, y > 0), (RIGHT, x > 0)):
        world.choices[count].value = action
        count += nearer != kind.fleeing
    return count


@routine
def _keep_seen(world: World, sprite: Sprite, count: int) -> int:
    """Shorten the targets to those exactly in line along a sprite's drawn direction."""
    (dx, dy), kept = arrow(sprite.heading), 0
    for index in range(count):
        other = world.targets[index].sprite
        x, y = other.x - sprite.x, other.y - sprite.y
        if sprite.heading != NIL and x * dy == y * dx and x * dx + y * dy >= 0:
            target = world.targets[kept]
            target.sprite, target.x, target.y = other, other.x, other.y
            kept += 1
    world.target_count = UNLISTED
    return kept


@routine
def pursue(world: World, kind: Kind, sprite: Sprite) -> int:
    """Return the step along a path to one target, which is kept until it is reached."""
    if kind.prob >= 0 and draw_double(world.state) < kind.prob:
        return draw_direction(world.state)
    pursuit = pursuit_at(sprite, world.pursuit_offset)
    look_at_target(pursuit)
    if not pursuit.has_target or _has_reached(sprite, pursuit):
        count = _list_targets(world, kind, sprite) if kind.random_target else _find_nearest(world, kind, sprite)
        if not count:
            return draw_direction(world.state)
        target = world.targets[draw_below(world.state, count)].sprite if kind.random_target else world.seconds.sprite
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
