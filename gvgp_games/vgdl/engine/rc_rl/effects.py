"""The effects of RC_RL's dialect. `a` is a rule's first sprite, and `b` its second or nobody."""

from gvgp_games.vgdl.engine.chance import draw_below, draw_direction, draw_double
from gvgp_games.vgdl.engine.effects import is_fatal
from gvgp_games.vgdl.engine.layout import NO_KIND, Effect, Pace, Rule, Sprite, World, oldest
from gvgp_games.vgdl.engine.life import kill
from gvgp_games.vgdl.engine.motion import undo_all
from gvgp_games.vgdl.engine.physics import arrow, cut
from gvgp_games.vgdl.engine.rc_rl.sprites import direction, make, step
from gvgp_games.vgdl.engine.space import cover, move_to, put_back
from reasoner.native.structs import routine
from reasoner.search.model import TIE

LEAST_HELD = -1


@routine
def execute(world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    """Carry out an effect. It scores whether or not its condition holds."""
    effect = rule.effect
    world.state.score += rule.score
    if effect < Effect.killSprite or effect == Effect.turn:
        _move(world, rule, a, b)
    elif effect < Effect.collectResource:
        if effect == Effect.killSprite or (
            is_fatal(world, rule, a, b) and not (effect == Effect.killIfAlive and b.dead)
        ):
            kill(world, a)
    elif effect == Effect.collectResource:
        kind = world.kinds[a.kind]
        resource = kind.resource if rule.resource == NO_KIND else rule.resource
        if resource != NO_KIND:
            _add(world, b, resource, rule.amount if kind.resource == NO_KIND else kind.value)
        kill(world, a)
    elif effect == Effect.changeResource:
        _add(world, a, rule.resource, rule.amount)
    elif effect == Effect.transformTo:
        _transform(world, rule.stype, a)
    elif effect == Effect.cloneSprite:
        make(world, a.kind, a.x, a.y)
    elif effect == Effect.spawnIfHasMore and a.held[rule.resource].value >= rule.limit:
        make(world, rule.stype, a.x, a.y)


@routine
def _add(world: World, sprite: Sprite, resource: int, amount: int) -> None:
    held = sprite.held[resource]
    held.value = max(min(held.value + amount, world.lists[world.caps.start + resource].value), LEAST_HELD)


@routine
def _transform(world: World, made: int, old: Sprite) -> None:
    """Replace a sprite. Only if both classes have a front does the new one inherit: orientation and resources."""
    old.spent = True
    new = make(world, made, old.x, old.y)
    if not new:
        world.spent_alive = True
        return
    if new.oriented and old.oriented:
        new.dx, new.dy = old.dx, old.dy
        for resource in range(world.resource_count):
            new.held[resource].value = old.held[resource].value
    kill(world, old)
    if old is world.state.avatar and world.kinds[made].pace == Pace.AVATAR:
        world.state.avatar = new


@routine
def _move(world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    effect, state = rule.effect, world.state
    if effect == Effect.stepBack:
        if world.push_count:
            _undo_pushes(world, a)
        put_back(world, a)
    elif effect == Effect.undoAll:
        undo_all(world, rule.spared)
    elif effect == Effect.bounceForward:
        _note_push(world, a, b)
        _shove(world, a, b.x - b.last_x, b.y - b.last_y, a.speed)
    elif effect == Effect.pullWithIt:
        if a.pulled_at != state.clock + 1:
            a.pulled_at = state.clock + 1
            dx, dy = direction(b.x - b.last_x, b.y - b.last_y)
            step(world, a, dx, dy, b.speed)
    elif effect in (Effect.turnAround, Effect.turn):
        put_back(world, a)
        a.since = state.clock + 1 - world.kinds[a.kind].cooldown
        _shove(world, a, 0.0, 1.0, a.speed * (effect == Effect.turnAround))
        a.dx, a.dy = -a.dx, -a.dy
    elif effect == Effect.reverseDirection:
        a.dx, a.dy = -a.dx, -a.dy
    elif effect == Effect.flipDirection:
        a.dx, a.dy = arrow(draw_direction(state))
    elif effect == Effect.wrapAround:
        _wrap_around(world, a, rule.value)
    elif effect == Effect.teleportToExit:
        _teleport(world, a, world.kinds[b.kind].target)
    elif effect in (Effect.conveySprite, Effect.windGust):
        cells = world.kinds[b.kind].strength
        if effect == Effect.windGust:
            cells += (draw_below(state, 3) + 1) % 3 - 1
        _shove(world, a, b.dx, b.dy, cells)
    elif draw_double(state) < rule.prob:
        if effect == Effect.slipForward:
            _shove(world, a, a.dx, a.dy, 1.0)
        else:
            a.dx, a.dy = b.dx, b.dy


@routine
def _shove(world: World, sprite: Sprite, x: float, y: float, speed: float) -> None:
    """Move a sprite along a vector, and have the rules list its types afresh."""
    dx, dy = direction(x, y)
    step(world, sprite, dx, dy, speed)
    for kind in range(world.kind_count):
        if world.pairs[kind * world.kind_count + sprite.kind].related:
            world.kinds[kind].listed_at = 0


@routine
def _note_push(world: World, pushed: Sprite, pusher: Sprite) -> None:
    if world.push_count == world.most_pushes:
        world.state.outcome = TIE
        return
    push = world.pushes[world.push_count]
    push.pushed, push.pusher = pushed, pusher
    world.push_count += 1


@routine
def _undo_pushes(world: World, stopped: Sprite) -> None:
    """Put back each train of pushes that a stopped sprite is in.

    Each push of this tick starts a train of its two sprites, and a later one joins every train that its pusher is in.
    """
    pushes, count = world.pushes, world.push_count
    for index in range(count - 1, -1, -1):
        push = pushes[index]
        push.leads_on, push.starts_train = push.pushed is stopped, push.pusher is stopped
        for later in range(index + 1, count):
            if pushes[later].leads_on:
                push.leads_on |= pushes[later].pusher is push.pushed
                push.starts_train |= pushes[later].pusher is push.pusher
        push.starts_train |= push.leads_on
    for index in range(count):
        push = pushes[index]
        push.is_undone = push.starts_train
        for earlier in range(index):
            other = pushes[earlier]
            push.is_undone |= other.is_undone and other.pushed is push.pusher
            push.is_undone |= other.starts_train and other.pusher is push.pusher
        if push.is_undone:
            put_back(world, push.pushed)
        if push.starts_train:
            put_back(world, push.pusher)


@routine
def _wrap_around(world: World, a: Sprite, offset: float) -> None:
    x, y = a.x, a.y
    if a.dx != 0:
        x = cut(offset * a.height if a.dx > 0 else world.columns * world.block - a.width * (1 + offset))
    if a.dy != 0:
        y = cut(offset * a.height if a.dy > 0 else world.rows * world.block - a.height * (1 + offset))
    move_to(world, a, x, y)
    a.since = world.state.clock


@routine
def _teleport(world: World, a: Sprite, exit_kind: int) -> None:
    if exit_kind != NO_KIND and world.state.groups[exit_kind].count:
        destination = oldest(world, world.state, exit_kind)
        for _ in range(draw_below(world.state, world.state.groups[exit_kind].count)):
            destination = destination.next
        cover(world, a, destination)
