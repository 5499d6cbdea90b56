"""The effects that kill, make and transform sprites, or change what they hold.

`a` is a rule's first sprite and `b` its second. An effect that needs a sprite which its rule cannot give has been
replaced by `nothing` in the tables.
"""

import math

import numpy as np

from gvgp_games.vgdl.engine.chance import draw_below, draw_double
from gvgp_games.vgdl.engine.layout import NO_KIND, UP, Effect, Pace, Rule, Sprite, World
from gvgp_games.vgdl.engine.life import census, create, create_anyway, doom, kill, queue, set_health
from gvgp_games.vgdl.engine.motion import move
from gvgp_games.vgdl.engine.physics import arrow, course
from gvgp_games.vgdl.engine.space import has_left, note_contacts, unsettle
from reasoner.native.structs import routine

UPRIGHT = (4.4, 5.0)  # the rotations, in radians, at which a lander survives


@routine
def execute(world: World, rule: Rule, a: Sprite, b: Sprite) -> float:
    """Carry out an effect and return what it scores. `ontology.EFFECTS` lists the effects in the groups used here."""
    effect, scores = rule.effect, True
    if effect < Effect.killSprite:
        move(world, rule, a, b)
    elif effect < Effect.collectResource:
        scores = _kill(world, rule, a, b)
    elif effect < Effect.subtractHealthPoints:
        scores = _supply(world, rule, a, b)
    elif effect == Effect.subtractHealthPoints:
        return rule.kill_score if _wound(world, rule, a) else rule.score
    elif effect < Effect.cloneSprite:
        scores = _transform(world, rule, a, b)
    elif effect < Effect.shieldFrom:
        scores = _spawn(world, rule, a, b)
    elif effect == Effect.shieldFrom:
        _shield(world, rule, a)
    elif effect == Effect.addTimer:
        queue(world, rule.delegate, world.state.clock + rule.timer, 1)
    return rule.score if scores else 0.0


@routine
def _kill(world: World, rule: Rule, a: Sprite, b: Sprite) -> bool:
    effect = rule.effect
    if effect == Effect.killAll:
        sprite = world.state.groups[rule.stype].first
        while sprite:
            kill(world, sprite)
            sprite = sprite.next
        return True
    if effect > Effect.killAll and not is_fatal(world, rule, a, b):
        return effect == Effect.killIfAlive or effect >= Effect.killIfSlow
    kill(world, a)
    if effect == Effect.killBoth:
        kill(world, b)
    elif effect == Effect.killIfOtherHasMore and rule.kills:
        _add(b, rule.resource, -rule.limit)
    return True


@routine
def is_fatal(world: World, rule: Rule, a: Sprite, b: Sprite) -> bool:
    """Whether the condition of a killIf effect holds."""
    effect = rule.effect
    if effect == Effect.killIfAlive:
        return not b.dying
    if effect in (Effect.killIfHasMore, Effect.killIfOtherHasMore):
        return (a if effect == Effect.killIfHasMore else b).held[rule.resource].value >= rule.limit
    if effect in (Effect.killIfHasLess, Effect.killIfOtherHasLess):
        return (a if effect == Effect.killIfHasLess else b).held[rule.resource].value <= rule.limit
    if effect == Effect.killIfFromAbove:
        return b.y > b.last_y and a.last_y > b.last_y + (0 if world.py_vgdl else b.height // 2)
    if effect in (Effect.killIfFrontal, Effect.killIfNotFrontal):
        (ax, ay), (bx, by) = course(a), course(b)
        return (ax == 0 and ay == 0) or (ax == -bx and ay == -by) == (effect == Effect.killIfFrontal)
    if effect == Effect.killIfNotUpright:
        rotation = world.state.rotation if a is world.state.avatar else 0.0
        return not UPRIGHT[0] < np.fmod(rotation + 2 * math.pi, 2 * math.pi) < UPRIGHT[1]
    speed = _relative_speed(world, a, b)
    return speed < rule.value if effect == Effect.killIfSlow else speed > rule.value


@routine
def _relative_speed(world: World, a: Sprite, b: Sprite) -> float:
    if world.kinds[a.kind].is_static:
        return b.speed
    dx, dy = a.dx - b.dx, a.dy - b.dy
    return a.speed if world.kinds[b.kind].is_static else math.sqrt(dx * dx + dy * dy)


@routine
def _add(sprite: Sprite, resource: int, amount: int) -> None:
    sprite.held[resource].value = max(sprite.held[resource].value + amount, 0)


@routine
def _room(world: World, sprite: Sprite, resource: int) -> int:
    return world.lists[world.caps.start + resource].value - sprite.held[resource].value


@routine
def _supply(world: World, rule: Rule, a: Sprite, b: Sprite) -> bool:
    """Give `a` a resource or health, unless that would pass its cap."""
    effect = rule.effect
    if effect in (Effect.collectResource, Effect.collectResourceIfHeld):
        return _collect(world, rule, a, b)
    if effect == Effect.changeResource:
        room = _room(world, a, rule.resource)
        if rule.amount > room and not world.py_vgdl:
            return False
        _add(a, rule.resource, min(rule.amount, room))
    else:
        most = world.kinds[a.kind].most_health
        if effect == Effect.addHealthPoints and a.health + rule.amount >= most:
            return False
        set_health(world, a, min(a.health + rule.amount, most))
    if rule.kills and b:
        kill(world, b)
    return True


@routine
def _collect(world: World, rule: Rule, a: Sprite, b: Sprite) -> bool:
    kind = world.kinds[a.kind]
    if kind.resource == NO_KIND:
        return True
    room = _room(world, b, kind.resource)
    if rule.effect == Effect.collectResource:
        taken = fits = room > 0 or world.py_vgdl
    else:
        taken, fits = b.held[rule.resource].value >= rule.amount, kind.value <= room
    if taken and fits:
        _add(b, kind.resource, min(kind.value, room))
    if taken and rule.kills:
        kill(world, a)
    return taken and fits


@routine
def _wound(world: World, rule: Rule, victim: Sprite) -> bool:
    """Subtract health, and return whether that kills."""
    if rule.stype != NO_KIND:
        family = world.kinds[rule.stype].family
        for index in range(family.start, family.stop):
            victim = world.state.groups[world.lists[index].value].first or victim
    if not victim:
        return False
    set_health(world, victim, victim.health - rule.amount)
    if victim.health <= rule.limit:
        kill(world, victim)
    return victim.health <= rule.limit


@routine
def _transform(world: World, rule: Rule, a: Sprite, b: Sprite) -> bool:
    effect, made, scores = rule.effect, rule.stype, True
    if effect in (Effect.transformToAll, Effect.transformToSingleton):
        sprite, made_before = world.state.groups[rule.stype].first, world.state.serial
        while sprite and sprite.serial < made_before:
            _replace(world, rule, rule.other, sprite, b)
            sprite = sprite.next
    if effect == Effect.transformIfCount:
        scores = rule.limit <= census(world, world.kinds[rule.counted].family) <= rule.most
        made = made if scores else rule.other
    elif effect == Effect.transformToRandomChild:
        made = _draw_relative(world, made)
    if made == NO_KIND or effect == Effect.transformToAll or (effect == Effect.transformTo and a.dead):
        return scores
    new = _replace(world, rule, made, a, b)
    if new and effect == Effect.transformToSingleton and rule.orients:
        new.oriented, new.dx, new.dy = True, -b.dx, -b.dy
    return scores


@routine
def _draw_relative(world: World, kind: int) -> int:
    """Draw a member of a kind's family other than itself."""
    family = world.kinds[kind].family
    if family.stop - family.start < 2:
        return NO_KIND
    drawn, index = family.start + draw_below(world.state, family.stop - family.start - 1), family.start
    while world.lists[index].value != kind:
        index += 1
    return world.lists[drawn + (drawn >= index)].value


@routine
def _replace(world: World, rule: Rule, made: int, old: Sprite, b: Sprite) -> Sprite:
    """Put a new sprite in place of an old one and return it, if it can be made."""
    forced = rule.effect in (Effect.transformToAll, Effect.transformIfCount) or world.py_vgdl
    new = create_anyway(world, made, old.x, old.y) if forced else create(world, made, old.x, old.y)
    if not new:
        return new
    _inherit(world, rule, new, old)
    if world.kinds[old.kind].pace == Pace.AVATAR and world.kinds[made].pace == Pace.AVATAR:
        world.state.avatar, world.state.rotation = new, 0.0
        doom(world, old)
    else:
        kill(world, old)
    if rule.kills and b:
        kill(world, b)
    return new


@routine
def _inherit(world: World, rule: Rule, new: Sprite, old: Sprite) -> None:
    singleton = rule.effect == Effect.transformToSingleton
    yields = singleton or world.py_vgdl or (new.dx == 0 and new.dy == 0)
    if (rule.orients and not singleton) or (new.oriented and old.oriented and yields):
        new.dx, new.dy = old.dx, old.dy
    if world.py_vgdl:
        return
    for resource in range(world.resource_count):
        _add(new, resource, old.held[resource].value)
    if not singleton:
        set_health(world, new, old.health)
    if old.last_x != new.x or old.last_y != new.y or old.last_width != new.width or old.last_height != new.height:
        new.last_x, new.last_y, new.last_width, new.last_height = (
            old.last_x,
            old.last_y,
            old.last_width,
            old.last_height,
        )
        unsettle(world, new)
        note_contacts(world, new)


@routine
def _spawn(world: World, rule: Rule, a: Sprite, b: Sprite) -> bool:
    effect = rule.effect
    if effect == Effect.cloneSprite:
        create(world, a.kind, a.x, a.y)
        return True
    lucky = draw_double(world.state) < rule.prob
    if effect in (Effect.spawnIfHasMore, Effect.spawnIfHasLess):
        held = a.held[rule.resource].value
        if not lucky or (held < rule.limit if effect == Effect.spawnIfHasMore else held > rule.limit):
            return False
        if effect == Effect.spawnIfHasMore:
            _add(a, rule.resource, -rule.amount)
    if lucky and effect < Effect.spawnBehind:
        create(world, rule.stype, a.x, a.y)
    elif lucky and (has_left(b) or not rule.from_previous):
        x, y = (b.last_x, b.last_y) if rule.from_previous else (b.x, b.y)
        dx, dy = arrow(UP + effect - Effect.spawnAbove)
        create(world, rule.stype, x + int(dx) * world.block, y + int(dy) * world.block)
    return True


@routine
def _shield(world: World, shield: Rule, a: Sprite) -> None:
    for index in range(world.rule_count):
        rule = world.rules[index]
        if rule.first == a.kind and rule.second == shield.stype and rule.effect == shield.ftype:
            rule.shielded_at = world.stamp
