"""What sprites do in their turns in RC_RL's dialect.

A sprite counts its turns, which is the clock less `since`. It can step only when its cooldown divides the count plus
one, and stepping does not reset the count.
"""

from gvgp_games.vgdl.engine.chance import draw_below, draw_direction, draw_double
from gvgp_games.vgdl.engine.chasing import add_choices
from gvgp_games.vgdl.engine.layout import NEVER, NIL, NO_KIND, RIGHT, UP, USE, Kind, Span, Sprite, World, oldest
from gvgp_games.vgdl.engine.life import create_anyway, kill
from gvgp_games.vgdl.engine.physics import arrow, course, cut, unit
from gvgp_games.vgdl.engine.space import move_to, remember
from gvgp_games.vgdl.ontology import Behaviour
from reasoner.native.structs import routine

SPREADING_TURN = 1  # a Spreader's second
SLOWEST_MISSILE = 0.1  # a RandomMissile has this speed, or twice or four times as much


@routine
def is_alive(sprite: Sprite) -> bool:
    """Whether nothing has killed a sprite."""
    return not (sprite.dying or sprite.dead)


@routine
def make(world: World, number: int, x: int, y: int) -> Sprite:
    """Return a new sprite, or nobody if it would be a second singleton. RC_RL's limit counts all ever made."""
    state, kind = world.state, world.kinds[number]
    if _any_alive(world, kind.singletons):
        return world.nobody
    if state.serial - (world.placements.stop - world.placements.start) // 3 > world.most_sprites:
        state.refused += 1
        return world.nobody
    sprite = create_anyway(world, number, x, y)
    if sprite and kind.turn >= world.turn:  # its turn in this tick is still to come
        sprite.since -= 1
    return sprite


@routine
def _any_alive(world: World, kinds: Span) -> bool:
    for index in range(kinds.start, kinds.stop):
        sprite = world.state.groups[world.lists[index].value].first
        while sprite:
            if is_alive(sprite):
                return True
            sprite = sprite.next
    return False


@routine
def _is_due(world: World, sprite: Sprite) -> bool:
    cooldown = world.kinds[sprite.kind].cooldown
    return cooldown == 1 or (world.state.clock - sprite.since + 1) % cooldown == 0


@routine
def step(world: World, sprite: Sprite, dx: float, dy: float, speed: float) -> None:
    """Move by whole pixels along a direction, if the sprite's cooldown allows."""
    if _is_due(world, sprite):
        length = speed * world.block
        move_to(world, sprite, sprite.x + cut(dx * length), sprite.y + cut(dy * length))


@routine
def direction(x: float, y: float) -> tuple[float, float]:
    """Return a vector's direction. That of no vector at all is right."""
    return unit(x, y) if x != 0 or y != 0 else (1.0, 0.0)


@routine
def take_turn(world: World, kind: Kind, sprite: Sprite) -> None:
    """Play the turn of a sprite that is not an avatar."""
    behaviour = kind.behaviour
    if behaviour != Behaviour.SPAWNER or kind.drifts:
        remember(sprite)
    if behaviour in (Behaviour.RANDOM_MISSILE, Behaviour.ERRATIC_MISSILE) and sprite.age == 0:
        sprite.dx, sprite.dy = arrow(draw_direction(world.state))
        if behaviour == Behaviour.RANDOM_MISSILE:
            sprite.speed = SLOWEST_MISSILE * (1 << draw_below(world.state, 3))
    if behaviour == Behaviour.WANDERER:
        sprite.dx, sprite.dy = arrow(draw_direction(world.state))
    late = behaviour in (Behaviour.WANDERER, Behaviour.SPAWNER)  # these step before they count the turn
    if kind.drifts or behaviour == Behaviour.WANDERER:
        sprite.since += late
        step(world, sprite, sprite.dx, sprite.dy, sprite.speed)
        sprite.since -= late
    if behaviour == Behaviour.CHASER:
        dx, dy = arrow(_chase(world, kind, sprite))
        step(world, sprite, dx, dy, sprite.speed)
    elif behaviour == Behaviour.SPAWNER:
        _produce(world, kind, sprite)
    elif behaviour == Behaviour.ERRATIC_MISSILE and draw_double(world.state) < kind.prob:
        sprite.dx, sprite.dy = arrow(draw_direction(world.state))
    elif behaviour == Behaviour.SPREADER and min(sprite.age, kind.lifespan - 2) == SPREADING_TURN:
        _spread(world, kind, sprite)
    _count_turn(world, kind, sprite)
    if sprite.age >= kind.lifespan:
        kill(world, sprite)


@routine
def _count_turn(world: World, kind: Kind, sprite: Sprite) -> None:
    """Keep the count of turns below the cooldown, so that states in the same phase have one fingerprint."""
    sprite.age += 1
    if world.state.clock - sprite.since >= kind.cooldown:
        sprite.since += kind.cooldown


@routine
def _chase(world: World, kind: Kind, sprite: Sprite) -> int:
    """Return a direction toward, or away from, one of the targets that are nearest in a straight line."""
    count, least = 0, NEVER * NEVER
    if kind.target != NO_KIND and _is_due(world, sprite):
        family = world.kinds[kind.target].family
        for index in range(family.start, family.stop):
            target = oldest(world, world.state, world.lists[index].value)
            while target:
                x, y = target.x - sprite.x, target.y - sprite.y
                if x * x + y * y <= least and is_alive(target):
                    count = add_choices(world, kind, x, y, count if x * x + y * y == least else 0)
                    least = x * x + y * y
                target = target.next
    return world.choices[draw_below(world.state, count)].value if count else draw_direction(world.state)


@routine
def _produce(world: World, kind: Kind, sprite: Sprite) -> None:
    if 0 < kind.total <= sprite.counter:
        kill(world, sprite)
    elif (world.state.clock + 1) % kind.spawn_period == kind.spawn_phase and draw_double(world.state) < kind.prob:
        make(world, world.lists[kind.makes.start].value, sprite.x, sprite.y)
        sprite.counter += 1


@routine
def _spread(world: World, kind: Kind, sprite: Sprite) -> None:
    for action in range(UP, RIGHT + 1):
        if draw_double(world.state) < kind.prob:
            dx, dy = arrow(action)
            make(world, sprite.kind, sprite.last_x + int(dx) * sprite.width, sprite.last_y + int(dy) * sprite.height)


@routine
def act(world: World, kind: Kind, avatar: Sprite, action: int) -> None:
    """Play an avatar's turn. With NIL it has none, so a `stepBack` then undoes the move before."""
    if action == NIL:
        avatar.since += 1
        return
    remember(avatar)
    faces = kind.behaviour == Behaviour.ORIENTED_AVATAR
    if kind.drifts and not faces:
        step(world, avatar, avatar.dx, avatar.dy, avatar.speed)
    if (kind.actions >> action) & 1:
        dx, dy = arrow(action)
        step(world, avatar, dx, dy, avatar.speed)
        if faces and (avatar.x != avatar.last_x or avatar.y != avatar.last_y):
            avatar.dx, avatar.dy = course(avatar)
        if action == USE and kind.makes.stop > kind.makes.start:
            _shoot(world, kind, avatar, faces)
    _count_turn(world, kind, avatar)


@routine
def _shoot(world: World, kind: Kind, avatar: Sprite, ahead: bool) -> None:
    """Make a shot ahead of the avatar or on it. Ammunition is spent even if a singleton stops the shot."""
    if kind.ammo.stop > kind.ammo.start:
        ammo = avatar.held[world.lists[kind.ammo.start].value]
        if ammo.value <= 0:
            return
        ammo.value -= 1
    dx, dy = direction(avatar.dx, avatar.dy)
    x, y = cut(avatar.x + dx * avatar.width * ahead), cut(avatar.y + dy * avatar.height * ahead)
    shot = make(world, world.lists[kind.makes.start].value, x, y)
    if shot and shot.oriented and ahead:
        shot.dx, shot.dy = dx, dy
