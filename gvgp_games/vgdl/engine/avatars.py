"""What each class of avatar does with an action."""

import math

from gvgp_games.vgdl.engine.layout import DOWN, LEFT, NIL, RIGHT, UP, USE, Kind, Sprite, World
from gvgp_games.vgdl.engine.life import create
from gvgp_games.vgdl.engine.model import WIZARD_PAUSE
from gvgp_games.vgdl.engine.physics import arrow, course, cut, drift, drive, jump, leap, unit, walk
from gvgp_games.vgdl.engine.space import has_left, remember
from gvgp_games.vgdl.ontology import Behaviour
from reasoner.native.structs import routine

CAR_SPEED = 5.0
WIZARD_REACH = 1.2  # in its own widths


@routine
def act(world: World, avatar: Sprite, action: int) -> None:
    """Play the avatar's turn. An action that its class lacks is NIL."""
    kind = world.kinds[avatar.kind]
    behaviour = kind.behaviour
    if not (kind.actions >> action) & 1:
        action = NIL
    remember(avatar)
    if behaviour in (Behaviour.MISSILE_AVATAR, Behaviour.ONGOING_AVATAR, Behaviour.TURNING_AVATAR):
        _keep_going(world, kind, avatar, action)
    else:
        if kind.continuous:
            drift(world, avatar)
        _respond(world, kind, avatar, action)
    avatar.age += 1


@routine
def _respond(world: World, kind: Kind, avatar: Sprite, action: int) -> None:
    behaviour = kind.behaviour
    if behaviour == Behaviour.PLATFORM_AVATAR:
        _run_and_jump(world, kind, avatar, action)
    elif behaviour in (Behaviour.SHIP_AVATAR, Behaviour.CAR_AVATAR):
        _steer(world, kind, avatar, action)
    elif behaviour == Behaviour.ROTATING_AVATAR:
        _turn_or_step(world, avatar, action)
    else:
        if walk(world, avatar, action) and behaviour not in (Behaviour.MOVING_AVATAR, Behaviour.FLAK_AVATAR):
            avatar.dx, avatar.dy = course(avatar)
        if action == USE:
            _shoot_ahead(world, kind, avatar)
        if behaviour == Behaviour.AIMED_AVATAR:
            _aim(world, kind, avatar, action)
        elif behaviour == Behaviour.BIRD_AVATAR:
            _flap(world, avatar, action)


@routine
def _keep_going(world: World, kind: Kind, avatar: Sprite, action: int) -> None:
    dx, dy = arrow(action)
    turning = kind.behaviour == Behaviour.TURNING_AVATAR
    may_turn = dx * avatar.dx + dy * avatar.dy == 0 if turning else kind.behaviour == Behaviour.ONGOING_AVATAR
    if may_turn and avatar.oriented and UP <= action <= RIGHT:
        avatar.dx, avatar.dy = dx, dy
    drift(world, avatar)
    if action == USE:
        _shoot_ahead(world, kind, avatar)
    elif turning and has_left(avatar):
        create(world, world.lists[kind.makes.start].value, avatar.last_x, avatar.last_y)


@routine
def _shoot_ahead(world: World, kind: Kind, avatar: Sprite) -> None:
    dx, dy = unit(avatar.dx, avatar.dy)
    _shoot(world, kind, avatar, dx, dy)


@routine
def _shoot(world: World, kind: Kind, avatar: Sprite, dx: float, dy: float) -> None:
    """Fire the first weapon that has ammunition. A FlakAvatar's shot starts on itself and keeps its own direction."""
    flak = kind.behaviour == Behaviour.FLAK_AVATAR
    for weapon in range(kind.makes.stop - kind.makes.start):
        needs_ammo = kind.ammo.start + weapon < kind.ammo.stop
        ammo = avatar.held[world.lists[kind.ammo.start + weapon].value if needs_ammo else 0]
        if needs_ammo and ammo.value <= kind.least_ammo:
            continue
        x, y = cut(avatar.x + dx * avatar.width), cut(avatar.y + dy * avatar.height)
        made = world.lists[kind.makes.start + weapon].value
        shot = create(world, made, avatar.x if flak else x, avatar.y if flak else y)
        if shot and shot.oriented and not flak:
            shot.dx, shot.dy = dx, dy
        if shot and needs_ammo:
            ammo.value -= kind.ammo_cost
        return


@routine
def _aim(world: World, kind: Kind, avatar: Sprite, action: int) -> None:
    if action == USE:
        _shoot_ahead(world, kind, avatar)  # for the second time, as in GVGAI
    elif action != NIL:
        angle = kind.turning if action == DOWN else -kind.turning
        cos, sin = math.cos(angle), math.sin(angle)
        avatar.dx, avatar.dy = avatar.dx * cos - avatar.dy * sin, avatar.dx * sin + avatar.dy * cos
        world.state.rotation = math.atan2(avatar.dy, avatar.dx)
        _thrust(world, avatar, action == DOWN, avatar.speed)


@routine
def _flap(world: World, avatar: Sprite, action: int) -> None:
    forward = 1.0 if abs(avatar.dx) < 0.5 else 0.0
    if action == USE:
        leap(world, avatar)
    drive(world, avatar, forward, 0.0, avatar.speed)
    world.state.rotation = math.atan2(avatar.dy, avatar.dx)


@routine
def _steer(world: World, kind: Kind, avatar: Sprite, action: int) -> None:
    """Turn and thrust. Of the ships, only the armed one has a reverse; it shoots twice."""
    state = world.state
    if action == USE:
        for _ in range(2):
            _shoot(world, kind, avatar, math.cos(state.rotation), math.sin(state.rotation))
    elif action in (LEFT, RIGHT):
        state.rotation += kind.turning if action == RIGHT else -kind.turning
    if kind.behaviour == Behaviour.CAR_AVATAR:
        if action in (UP, DOWN):
            avatar.counter = action == DOWN
        _thrust(world, avatar, avatar.counter != 0, CAR_SPEED)
    elif action == UP or (action == DOWN and kind.makes.stop > kind.makes.start):
        _thrust(world, avatar, action == DOWN, avatar.speed)


@routine
def _thrust(world: World, avatar: Sprite, backward: bool, speed: float) -> None:
    angle = world.state.rotation + math.pi * backward
    drive(world, avatar, math.cos(angle), math.sin(angle), speed)


@routine
def _run_and_jump(world: World, kind: Kind, avatar: Sprite, action: int) -> None:
    if UP <= action <= RIGHT:
        dx, dy = arrow(action)
        drive(world, avatar, dx * kind.ground_factor if avatar.on_ground else dx / kind.air_factor, dy, avatar.speed)
    if action == USE and avatar.on_ground:
        jump(world, avatar)
    elif action in (LEFT, RIGHT):
        avatar.heading = action
    elif action == UP and avatar.counter + WIZARD_PAUSE <= world.state.clock:
        drive(world, avatar, 0.0, 1.0, -1.0)
        side = -1 if avatar.heading == LEFT else 1
        for index in range(kind.makes.start, kind.makes.stop):
            create(world, world.lists[index].value, cut(avatar.x + side * avatar.width * WIZARD_REACH), avatar.y)
        avatar.counter = world.state.clock
    avatar.on_ground = False


@routine
def _turn_or_step(world: World, avatar: Sprite, action: int) -> None:
    """Left and right turn by a right angle; up and down step forward and backward."""
    side, forward = arrow(action)
    if side != 0:
        avatar.dx, avatar.dy = -side * avatar.dy, side * avatar.dx
    else:
        drive(world, avatar, -forward * avatar.dx, -forward * avatar.dy, 1.0)
