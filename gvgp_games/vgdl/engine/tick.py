"""One tick, in GVGAI's order: the avatar, the other sprites, timers, edges, collisions, removal, terminations."""

from gvgp_games.vgdl.engine.avatars import act
from gvgp_games.vgdl.engine.chasing import UNLISTED
from gvgp_games.vgdl.engine.effects import execute
from gvgp_games.vgdl.engine.layout import (
    NEVER,
    NO_KIND,
    OUTSIDE,
    SHARED,
    Condition,
    Ending,
    Pace,
    Rule,
    Sprite,
    State,
    World,
    cell_at,
    sprite_at,
)
from gvgp_games.vgdl.engine.life import create, create_anyway, queue, release, sweep
from gvgp_games.vgdl.engine.motion import rebound
from gvgp_games.vgdl.engine.space import (
    GROUND_DEPTH,
    count_overlaps,
    gather_fixed,
    gather_moving,
    is_landing,
    is_outside,
    overlaps,
    remember,
)
from gvgp_games.vgdl.engine.sprites import take_turn
from gvgp_games.vgdl.ontology import MAX_TICKS
from reasoner.native.structs import routine
from reasoner.search.model import LOSS, ONGOING

BUILD = -1  # in place of an action: make the level's sprites


@routine
def tick(world: World, state: State, action: int) -> None:
    """Play one tick in a state whose game is not over, or build the level in an empty one."""
    if not begin(world, state, action):
        return
    _take_turns(world, action)
    if state.timers and state.timers.due <= state.clock:
        _run_timers(world)
    if state.contacts:
        _run_rules(world)
    sweep(world)
    if state.outcome == ONGOING:
        _test_endings(world)


@routine
def begin(world: World, state: State, action: int) -> bool:
    """Turn to a state, and return whether it has a tick to play."""
    world.state, world.cells = state, cell_at(state, world.cells_offset)
    world.stamp = world.stamp % NEVER + 1
    world.event_count, world.overlaps_left = 0, world.most_overlaps
    if action == BUILD:
        _build(world)
    if action == BUILD or state.outcome != ONGOING:
        return False
    state.clock += 1
    return True


@routine
def _build(world: World) -> None:
    """Make the sprites that `World.placements` lists as a kind, x and y, and queue the TIME rules."""
    world.turn = NEVER
    for index in range(world.placements.start, world.placements.stop, 3):
        entry = world.lists[index]
        if world.kinds[entry.value].pace == Pace.AVATAR:
            world.state.avatar = create_anyway(world, entry.value, entry[1].value, entry[2].value)
        else:
            create(world, entry.value, entry[1].value, entry[2].value)
    for index in range(world.first_timers.start, world.first_timers.stop, 2):
        queue(world, world.lists[index].value, world.lists[index + 1].value, 1)


@routine
def _take_turns(world: World, action: int) -> None:
    """In GVGAI the avatar goes first. In py-vgdl it goes last, when what has expired is gone."""
    if world.state.unsettled:
        settle(world)
    world.turn = -1
    if world.py_vgdl:
        _move_others(world)
        sweep(world)
    if world.state.avatar.dead:
        world.state.avatar.since += 1
    else:
        act(world, world.state.avatar, action)
    if not world.py_vgdl:
        _move_others(world)
    world.turn, world.made_in_turns = NEVER, world.state.serial


@routine
def _move_others(world: World) -> None:
    state = world.state
    made_before = state.serial
    for index in range(world.turns.start, world.turns.stop):
        number = world.lists[index].value
        kind, sprite = world.kinds[number], state.groups[number].first
        world.turn, world.target_count = kind.turn, UNLISTED
        if not world.py_vgdl:  # where a sprite has no turn in the tick that makes it
            made_before = state.serial
        while sprite and sprite.serial < made_before:
            take_turn(world, kind, sprite)
            sprite = sprite.next


@routine
def settle(world: World) -> None:
    """Do all that the turn of an idle sprite comes to: forget where it was before."""
    world.state.unsettled = False
    for kind in range(world.kind_count):
        group = world.state.groups[kind]
        if group.unsettled and world.kinds[kind].pace == Pace.IDLE:
            group.unsettled, sprite = False, group.first
            while sprite:
                remember(sprite)
                sprite = sprite.next


@routine
def _run_timers(world: World) -> None:
    state = world.state
    while state.timers and state.timers.due <= state.clock:
        timer = state.timers
        number, times, state.timers = timer.rule, timer.times, timer.next
        release(world, sprite_at(timer, 0))
        rule = world.rules[number]
        for _ in range(times):
            _run_timed(world, rule)
        if rule.repeating:
            queue(world, number, state.clock + rule.timer, times)


@routine
def _run_timed(world: World, rule: Rule) -> None:
    """Run an addTimer's effect once, or a TIME rule's on each living sprite. Either scores whatever comes of it."""
    state = world.state
    if rule.first == NO_KIND:
        execute(world, rule, world.nobody, world.nobody)
        state.score += rule.score
        return
    family = world.kinds[rule.first].family
    for index in range(family.start, family.stop):
        sprite, made_before = state.groups[world.lists[index].value].first, state.serial
        while sprite and sprite.serial < made_before:
            if not (sprite.dying or sprite.dead):
                execute(world, rule, sprite, world.nobody)
                state.score += rule.score
            sprite = sprite.next


@routine
def _run_rules(world: World) -> None:
    state = world.state
    for index in range(world.rule_count):
        rule = world.rules[index]
        if state.contacts & rule.bit and state.touching_kinds & rule.first_kinds and rule.shielded_at != world.stamp:
            _run_rule(world, rule)


@routine
def _run_rule(world: World, rule: Rule) -> None:
    """Run a rule on each of its first sprites that may be in contact. Those that it makes take no part."""
    family, made_before = world.kinds[rule.first].family, world.state.serial
    for index in range(family.start, family.stop):
        group = world.state.groups[world.lists[index].value]
        if rule.bit == OUTSIDE:  # except at the edge, if their kind is still to come
            made_before = world.state.serial
        sprite = group.first_touching if group.contacts & rule.bit else world.nobody
        while sprite and sprite.serial < made_before and sprite.serial <= group.last_touching.serial:
            if sprite.contacts & rule.bit and (rule.in_batch or not sprite.dying) and world.state.outcome == ONGOING:
                if rule.bit != OUTSIDE:
                    _collide(world, rule, sprite, made_before)
                elif is_outside(world, sprite) and not sprite.dead:
                    world.state.score += execute(world, rule, sprite, world.nobody)
            sprite = sprite.next


@routine
def _collide(world: World, rule: Rule, a: Sprite, made_before: int) -> None:
    """Run a rule on one first sprite. In py-vgdl, one that an effect has just made does not meet the dying."""
    state = world.state
    count = find_seconds(world, rule, a, made_before)
    if count and rule.in_batch:
        state.score += rule.score * rebound(world, rule, a, count)
    while count and (rule.in_batch or not a.dying):
        count -= 1
        b = world.seconds[count].sprite
        if rule.in_batch:
            record(world, a, b)
        elif _touches(world, a, b) and not (world.py_vgdl and b.dying and a.serial >= world.made_in_turns):
            record(world, a, b)
            state.score += execute(world, rule, a, b)


@routine
def find_seconds(world: World, rule: Rule, a: Sprite, made_before: int) -> int:
    """List a rule's second sprites that overlap `a` in `World.seconds`, the first to act last; return how many."""
    seconds, landing = world.seconds, is_landing(world, a)
    found = gather_moving(world, a, GROUND_DEPTH * landing, seconds)
    if world.kinds[a.kind].meets_fixed:
        found = gather_fixed(world, a, GROUND_DEPTH * landing, seconds, found)
    count_overlaps(world, found)
    count, lasting = 0, landing or rule.bit == SHARED
    for index in range(found):
        b = seconds[index].sprite
        if world.pairs[rule.second * world.kind_count + b.kind].related:
            lasting = True
            if b.serial < made_before and _touches(world, a, b):
                place = count
                while place and _precedes(seconds[place - 1].sprite, b):
                    seconds[place].sprite = seconds[place - 1].sprite
                    place -= 1
                seconds[place].sprite = b
                count += 1
    if not lasting:
        a.contacts &= ~rule.bit
    return count


@routine
def _precedes(sprite: Sprite, other: Sprite) -> bool:
    return sprite.serial < other.serial if sprite.kind == other.kind else sprite.kind < other.kind


@routine
def _touches(world: World, a: Sprite, b: Sprite) -> bool:
    """Whether two sprites overlap. As in GVGAI, the test also tells a falling sprite that it is on the ground."""
    if is_landing(world, a) and world.kinds[b.kind].solid and b.last_y > a.last_y + a.height // 2:
        a.on_ground |= overlaps(a, b, GROUND_DEPTH) and a.y + GROUND_DEPTH < b.y + b.height
    return overlaps(a, b, 0)


@routine
def record(world: World, a: Sprite, b: Sprite) -> None:
    """Note the tick's first collision between two kinds."""
    pair = world.pairs[a.kind * world.kind_count + b.kind]
    if pair.seen_at != world.stamp:
        pair.seen_at = world.stamp
        event = world.events[world.event_count]
        event.first, event.second, event.x, event.y = a.kind, b.kind, a.x + a.width // 2, a.y + a.height // 2
        world.event_count += 1


@routine
def _test_endings(world: World) -> None:
    state = world.state
    for index in range(world.ending_count):
        ending = world.endings[index]
        if holds(world, ending):
            state.outcome = ending.outcome
            state.score += ending.score
            return
    if state.clock + 1 >= MAX_TICKS:
        state.outcome = LOSS


@routine
def holds(world: World, ending: Ending) -> bool:
    """Whether a termination ends the game."""
    state, condition = world.state, ending.condition
    if condition == Condition.Timeout:
        return state.clock + world.py_vgdl >= ending.limit
    if condition == Condition.ResourceCounter:
        return state.avatar.held[ending.resource].value >= ending.limit
    total = kinds = 0
    for index in range(ending.counted.start, ending.counted.stop):
        group = state.groups[world.lists[index].value]
        total += group.count - group.dead
        kinds += group.count > 0
    if condition == Condition.SpriteCounter:
        return total <= ending.limit
    if condition == Condition.MultiSpriteCounterSubTypes and kinds != ending.kinds:
        return False
    return total >= ending.limit if ending.or_more else total == ending.limit
