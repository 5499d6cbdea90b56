"""Making, counting, killing and removing sprites."""

from gvgp_games.vgdl.engine.layout import (
    NEVER,
    NIL,
    Pace,
    Pursuit,
    Span,
    Sprite,
    World,
    pursuit_at,
    sprite_at,
    timer_at,
)
from gvgp_games.vgdl.engine.space import cell_of, enter, leave, note_contacts, place_hash, remember, tidy_contacts
from reasoner.native.structs import routine
from reasoner.search.model import TIE


@routine
def take_record(world: World) -> Sprite:
    """Return an unused record of the state."""
    state = world.state
    record = state.free
    if record:
        state.free = record.next
        return record
    state.size += world.record_bytes
    return sprite_at(state, state.size - world.record_bytes)


@routine
def release(world: World, record: Sprite) -> None:
    """Return a record to the supply."""
    record.next = world.state.free
    world.state.free = record


@routine
def census(world: World, kinds: Span) -> int:
    """Return how many sprites these kinds have, with the dying and the dead."""
    total = 0
    for index in range(kinds.start, kinds.stop):
        total += world.state.groups[world.lists[index].value].count
    return total


@routine
def create(world: World, kind: int, x: int, y: int) -> Sprite:
    """Return a new sprite, or nobody if it would be a second singleton."""
    return world.nobody if census(world, world.kinds[kind].singletons) else create_anyway(world, kind, x, y)


@routine
def create_anyway(world: World, number: int, x: int, y: int) -> Sprite:
    """Return a new sprite, or nobody if its type has no class or the game has as many as it can hold."""
    state, kind = world.state, world.kinds[number]
    if state.size > world.room or state.outcome == TIE:
        state.outcome = TIE
        return world.nobody
    if state.population > world.most_sprites or not kind.behaviour:
        state.refused += kind.behaviour != 0
        return world.nobody
    sprite = take_record(world)
    sprite.kind, sprite.serial = number, state.serial
    sprite.x, sprite.y = x, y
    _initialise(world, sprite)
    remember(sprite)
    state.serial += 1
    state.population += 1
    _join_group(world, sprite)
    if kind.pace > Pace.AVATAR:
        state.still_hash += place_hash(world, sprite)
    if kind.collides:
        enter(cell_of(world, sprite), sprite)
        note_contacts(world, sprite)
    return sprite


@routine
def _initialise(world: World, sprite: Sprite) -> None:
    kind = world.kinds[sprite.kind]
    sprite.width, sprite.height, sprite.health = kind.width, kind.height, kind.health
    sprite.dx, sprite.dy, sprite.speed, sprite.oriented = kind.dx, kind.dy, kind.speed, kind.is_oriented
    sprite.dying = sprite.dead = sprite.on_ground = sprite.spent = False
    sprite.contacts = sprite.age = sprite.counter = sprite.pulled_by = sprite.pulled_at = 0
    sprite.heading = NIL
    restart_wait(world, sprite)
    if kind.turn > world.turn and not world.py_vgdl:  # its turn in this tick is still to come
        sprite.since -= 1
    for resource in range(world.resource_count):
        sprite.held[resource].value = 0
    if world.pursuit_offset:
        pursuit = pursuit_at(sprite, world.pursuit_offset)
        pursuit.target = world.nobody
        pursuit.has_target = pursuit.has_noted = False


@routine
def _join_group(world: World, sprite: Sprite) -> None:
    group = world.state.groups[sprite.kind]
    sprite.previous, sprite.next = group.last, world.nobody
    if group.last:
        group.last.next = sprite
    else:
        group.first = sprite
    group.last = sprite
    group.count += 1


@routine
def restart_wait(world: World, sprite: Sprite) -> None:
    """Zero GVGAI's wait counter, which is the clock less `since`."""
    sprite.since = NEVER if world.kinds[sprite.kind].pace == Pace.FROZEN else world.state.clock


@routine
def set_health(world: World, sprite: Sprite, health: int) -> None:
    """Change a sprite's health."""
    before = place_hash(world, sprite)
    sprite.health = health
    if world.kinds[sprite.kind].pace > Pace.AVATAR:
        world.state.still_hash += place_hash(world, sprite) - before


@routine
def kill(world: World, sprite: Sprite) -> None:
    """Put a sprite on the kill list. An avatar is marked dead instead, and stays."""
    if world.kinds[sprite.kind].pace != Pace.AVATAR:
        doom(world, sprite)
    elif not sprite.dead:
        sprite.dead = True
        world.state.groups[sprite.kind].dead += 1


@routine
def doom(world: World, sprite: Sprite) -> None:
    """Put a sprite on the kill list, even an avatar."""
    if not sprite.dying:
        sprite.dying = True
        world.doomed[world.doomed_count].sprite = sprite
        world.doomed_count += 1


@routine
def sweep(world: World) -> None:
    """Remove the sprites on the kill list."""
    if world.state.contacts:
        tidy_contacts(world)
    if world.doomed_count:
        _remember_targets(world)
        for index in range(world.doomed_count):
            _remove(world, world.doomed[index].sprite)
        world.doomed_count = 0


@routine
def _remove(world: World, sprite: Sprite) -> None:
    state, kind = world.state, world.kinds[sprite.kind]
    group = state.groups[sprite.kind]
    if sprite.previous:
        sprite.previous.next = sprite.next
    else:
        group.first = sprite.next
    if sprite.next:
        sprite.next.previous = sprite.previous
    else:
        group.last = sprite.previous
    group.count -= 1
    group.dead -= sprite.dead
    state.population -= 1
    if kind.pace > Pace.AVATAR:
        state.still_hash -= place_hash(world, sprite)
    if kind.collides:
        leave(cell_of(world, sprite), sprite)
    release(world, sprite)


@routine
def look_at_target(pursuit: Pursuit) -> None:
    """Note where a pursuer's target is, if it still exists."""
    target = pursuit.target
    if target:
        pursuit.x, pursuit.y, pursuit.width, pursuit.height = target.x, target.y, target.width, target.height


@routine
def _remember_targets(world: World) -> None:
    """A pursuer keeps heading for a target that is removed."""
    for index in range(world.pursuers.start, world.pursuers.stop):
        pursuer = world.state.groups[world.lists[index].value].first
        while pursuer:
            pursuit = pursuit_at(pursuer, world.pursuit_offset)
            if pursuit.target and pursuit.target.dying:
                look_at_target(pursuit)
                pursuit.target = world.nobody
            pursuer = pursuer.next


@routine
def queue(world: World, rule: int, due: int, times: int) -> None:
    """Make a rule due at some clock, ahead of the others that are due then."""
    earlier, later = timer_at(world.nobody, 0), world.state.timers
    while later and later.due < due:
        earlier, later = later, later.next
    if later and later.due == due and later.rule == rule:
        later.times += times
        return
    timer = timer_at(take_record(world), 0)
    timer.next, timer.due, timer.rule, timer.times = later, due, rule, times
    if earlier:
        earlier.next = timer
    else:
        world.state.timers = timer
