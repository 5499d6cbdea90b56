"""The effects that move or turn sprites. `a` is a rule's first sprite and `b` its second."""

import math

from gvgp_games.vgdl.engine.chance import draw_below, draw_direction, draw_double
from gvgp_games.vgdl.engine.layout import DOWN, NO_KIND, Effect, Pace, Rule, Span, Sprite, World, oldest
from gvgp_games.vgdl.engine.life import kill, restart_wait
from gvgp_games.vgdl.engine.physics import arrow, course, cut, drive, skip_wait, step, unit, walk
from gvgp_games.vgdl.engine.space import cover, move_to, put_back
from reasoner.native.structs import routine

CONTINUOUS_PULL = 10  # what stands for the block size when a continuous sprite is pulled


@routine
def move(world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    """Carry out an effect of this module."""
    effect = rule.effect
    if effect == Effect.stepBack:
        if rule.pixel_perfect and b:
            _put_flush(world, a, b)
        else:
            put_back(world, a)
    elif effect == Effect.undoAll:
        undo_all(world, rule.spared)
    elif effect == Effect.bounceForward:
        _bounce_forward(world, a, b)
    elif effect == Effect.pullWithIt:
        _pull(world, rule, a, b)
    elif effect == Effect.turnAround:
        _turn_around(world, a)
    elif effect == Effect.reverseDirection:
        a.dx, a.dy = -a.dx, -a.dy
    elif effect == Effect.flipDirection:
        a.dx, a.dy = arrow(draw_direction(world.state))
    elif effect == Effect.wrapAround:
        _wrap_around(world, a, rule.value)
    elif effect == Effect.teleportToExit:
        _teleport(world, a, world.kinds[b.kind].target)
    elif effect == Effect.attractGaze:
        _attract_gaze(world, rule, a, b)
    elif effect == Effect.align:
        if rule.orients:
            a.dx, a.dy = b.dx, b.dy
        move_to(world, a, b.x, b.y)
    elif effect == Effect.wallStop:
        _wall_stop(world, a, b)
    elif effect == Effect.bounceDirection:
        _bounce_direction(a, b, rule.value)
    elif effect == Effect.halfSpeed:
        a.speed *= 0.5
    elif effect in (Effect.conveySprite, Effect.windGust, Effect.slipForward):
        _carry(world, rule, a, b)
    else:
        _change_speeds(world, rule)


@routine
def _put_flush(world: World, a: Sprite, b: Sprite) -> None:
    """Put `a` against the near side of `b` if it came along one axis, and else back."""
    across, down = 2 * (a.x - a.last_x) + a.width - a.last_width, 2 * (a.y - a.last_y) + a.height - a.last_height
    if across and not down:
        move_to(world, a, b.x - a.width if across > 0 else b.x + b.width, a.y)
    elif down and not across:
        move_to(world, a, a.x, b.y - a.height if down > 0 else b.y + b.height)
    else:
        put_back(world, a)


@routine
def undo_all(world: World, spared: Span) -> None:
    """Put every sprite back, but those of some kinds."""
    for number in range(world.kind_count):
        kind, group = world.kinds[number], world.state.groups[number]
        if kind.in_order and (kind.pace <= Pace.AVATAR or group.unsettled) and not _lists(world, spared, number):
            sprite = group.first
            while sprite:
                put_back(world, sprite)
                sprite = sprite.next


@routine
def _lists(world: World, span: Span, kind: int) -> bool:
    index = span.start
    while index < span.stop and world.lists[index].value != kind:
        index += 1
    return index < span.stop


@routine
def _bounce_forward(world: World, a: Sprite, b: Sprite) -> None:
    dx, dy = course(b)
    if world.py_vgdl:
        drive(world, a, dx, dy, a.speed)
        return
    dx, dy = -dx if dx * b.dx < 0 else dx, -dy if dy * b.dy < 0 else dy
    drive(world, a, dx, dy, b.speed)
    a.dx, a.dy = dx, dy


@routine
def _pull(world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    if a.pulled_at != world.state.clock:
        a.pulled_at, a.pulled_by = world.state.clock, 0
    if a.pulled_by & rule.pull_bit:
        return
    a.pulled_by |= rule.pull_bit
    continuous = world.kinds[a.kind].continuous
    dx, dy = course(b)
    step(world, a, dx, dy, cut(b.speed * (CONTINUOUS_PULL if continuous else world.block)))
    if continuous:
        move_to(world, a, a.x, b.y - b.height)
        a.dy = 0.0
    if rule.pixel_perfect:
        cover(world, a, b)


@routine
def _turn_around(world: World, a: Sprite) -> None:
    put_back(world, a)
    for _ in range(2):
        skip_wait(world, a)
        walk(world, a, DOWN)
    a.dx, a.dy = -a.dx, -a.dy


@routine
def _wrap_around(world: World, a: Sprite, offset: float) -> None:
    if a.dx != 0:
        far_side = world.columns * world.block - a.width * (1 + offset)
        move_to(world, a, cut(offset * a.width if a.dx > 0 else far_side), a.y)
    elif a.dy != 0:
        far_side = world.rows * world.block - a.height * (1 + offset)
        move_to(world, a, a.x, cut(offset * a.height if a.dy > 0 else far_side))
    restart_wait(world, a)


@routine
def _teleport(world: World, a: Sprite, exit_kind: int) -> None:
    if exit_kind == NO_KIND:
        return
    exits = world.state.groups[exit_kind].count
    if not exits:
        kill(world, a)
        return
    destination = oldest(world, world.state, exit_kind)
    for _ in range(draw_below(world.state, exits)):
        destination = destination.next
    cover(world, a, destination)
    restart_wait(world, a)
    if destination.oriented and not world.py_vgdl:
        a.dx, a.dy = destination.dx, destination.dy


@routine
def _attract_gaze(world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    if a.oriented and b.oriented and draw_double(world.state) < rule.prob:
        a.dx, a.dy = b.dx, b.dy
        if rule.aligns:
            level = abs(a.dx) == 1 and a.dy == 0
            move_to(world, a, a.x if level else b.x, b.y if level else a.y)


@routine
def _carry(world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    """py-vgdl's conveyors, winds and ice."""
    if rule.effect == Effect.slipForward:
        guide, cells = a, 1.0 if draw_double(world.state) < rule.prob else 0.0
    else:
        guide, cells = b, world.kinds[b.kind].strength
        if rule.effect == Effect.windGust:
            cells += draw_below(world.state, 3) - 1
    if cells != 0:
        drive(world, a, guide.dx, guide.dy, cells)


@routine
def _change_speeds(world: World, rule: Rule) -> None:
    family = world.kinds[rule.stype].family
    for index in range(family.start, family.stop):
        sprite = world.state.groups[world.lists[index].value].first
        while sprite:
            if rule.effect == Effect.setSpeedForAll:
                sprite.speed = rule.value
            elif rule.effect == Effect.increaseSpeedToAll:
                sprite.speed += rule.value
            else:
                sprite.speed = max(sprite.speed - rule.value, 0.0)
            sprite = sprite.next


@routine
def _centres_apart(a: Sprite, b: Sprite) -> tuple[float, float]:
    return a.x - b.x + (a.width - b.width) / 2, a.y - b.y + (a.height - b.height) / 2


@routine
def _wall_stop(world: World, a: Sprite, b: Sprite) -> None:
    _put_flush(world, a, b)
    across, down = _centres_apart(a, b)
    if abs(across) > abs(down):
        _keep_part(world, a, 0.0, a.dy)
    else:
        _keep_part(world, a, a.dx, 0.0)


@routine
def _keep_part(world: World, a: Sprite, dx: float, dy: float) -> None:
    """Keep one part of a velocity, but enough speed to start falling."""
    a.dx, a.dy = unit(dx, dy)
    a.speed = max(math.sqrt(dx * dx + dy * dy) * a.speed, world.kinds[a.kind].gravity)


@routine
def _bounce_direction(a: Sprite, b: Sprite, widest_angle: float) -> None:
    """Send `a` off a paddle, the more aslant the farther from its middle."""
    gap_x = min(abs(a.last_x - b.x - b.width), abs(a.last_x + a.width - b.x))
    gap_y = min(abs(a.last_y - b.y - b.height), abs(a.last_y + a.height - b.y))
    time_x, time_y = abs(gap_x / (a.dx * a.speed)), abs(gap_y / (a.dy * a.speed))
    across, down = _centres_apart(a, b)
    if time_y < time_x:
        angle = min(max(across / (0.5 * b.width), -1.0), 1.0) * widest_angle
        a.dx, a.dy = unit(math.sin(angle), -math.cos(angle) if down < 0 else math.cos(angle))
    elif time_x < time_y:
        angle = min(max(-down / (0.5 * b.height), -1.0), 1.0) * widest_angle
        a.dx, a.dy = unit(math.cos(angle) if across > 0 else -math.cos(angle), -math.sin(angle))
    else:
        a.dx = -a.dx


@routine
def rebound(world: World, rule: Rule, a: Sprite, count: int) -> int:
    """Carry out wallBounce or wallReverse against all `count` of `World.seconds`; return how many times it scores."""
    b, other = world.seconds[count - 1].sprite, world.seconds.sprite
    x, y, width, height, hits = b.x, b.y, b.width, b.height, 2
    across, down = _centres_apart(b, other)
    if count == 2 and across == 0:
        y, height = min(b.y, other.y), 2 * height
    elif count == 2 and down == 0:
        x, width = min(b.x, other.x), 2 * width
    else:
        b = _nearest_second(world, a, count)
        x, y, width, height, hits = b.x, b.y, b.width, b.height, 1
    horizontal, vertical = _struck_sides(a, x, y, width, height)
    dx = a.dx if vertical else -a.dx
    if rule.effect == Effect.wallReverse:
        _keep_part(world, a, dx, 0.0)
    else:
        a.dx, a.dy = dx, a.dy if horizontal and not vertical else -a.dy
    put_back(world, a)
    for index in range(count):
        put_back(world, world.seconds[index].sprite)
    return hits


@routine
def _nearest_second(world: World, a: Sprite, count: int) -> Sprite:
    """Return the second sprite that was nearest before this tick's moves; on a tie, the earliest."""
    nearest, least = world.nobody, math.inf
    for index in range(count):
        b = world.seconds[index].sprite
        x, y = a.last_x - b.last_x + (a.width - b.width) / 2, a.last_y - b.last_y + (a.height - b.height) / 2
        if x * x + y * y <= least:
            nearest, least = b, x * x + y * y
    return nearest


@routine
def _struck_sides(a: Sprite, x: int, y: int, width: int, height: int) -> tuple[bool, bool]:
    """Return whether `a` hit a rectangle horizontally, and whether vertically."""
    horizontal, vertical = y <= a.y <= y + height - a.height, x <= a.x <= x + width - a.width
    if horizontal or vertical:
        return horizontal, vertical
    time_x = _time_to_hit(a.last_x, a.width, x, width, a.dx * a.speed)
    time_y = _time_to_hit(a.last_y, a.height, y, height, a.dy * a.speed)
    return time_x < time_y, time_y < time_x


@routine
def _time_to_hit(start: int, size: int, wall: int, thickness: int, velocity: float) -> float:
    gap = start + size - wall if velocity > 0 else start - wall - thickness if velocity < 0 else start - wall
    return abs(gap / velocity)
