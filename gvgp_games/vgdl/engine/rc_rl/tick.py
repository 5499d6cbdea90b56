"""One tick in RC_RL's order: the turns, rounds of all the rules until no new pair meets, the terminations."""

from gvgp_games.vgdl.engine.layout import (
    MEETINGS,
    NEVER,
    NO_KIND,
    OUTSIDE,
    Condition,
    Effect,
    Kind,
    Pace,
    Rule,
    Sprite,
    State,
    World,
)
from gvgp_games.vgdl.engine.life import doom, sweep
from gvgp_games.vgdl.engine.rc_rl.effects import execute
from gvgp_games.vgdl.engine.rc_rl.sprites import act, is_alive, take_turn
from gvgp_games.vgdl.engine.space import is_outside
from gvgp_games.vgdl.engine.tick import begin, find_seconds, holds, record, settle
from gvgp_games.vgdl.ontology import MAX_TICKS
from reasoner.native.structs import routine
from reasoner.search.model import LOSS, ONGOING, TIE


@routine
def tick(world: World, state: State, action: int) -> None:
    """Play one tick in a state whose game is not over, or build the level in an empty one."""
    if not begin(world, state, action):
        return
    _take_turns(world, action)
    sweep(world)
    world.push_count = world.meeting_count = 0
    round_, met_before = 0, -1
    while state.contacts and world.meeting_count > met_before and state.outcome == ONGOING:
        met_before = world.meeting_count
        _run_rules(world, round_)
        round_ += 1
    if world.spent_alive:
        _revive(world)
    _bury_avatars(world)
    sweep(world)
    if state.outcome == ONGOING:
        _test_endings(world)


@routine
def _take_turns(world: World, action: int) -> None:
    """A sprite has a turn in the tick that makes it, unless its kind has had its turns."""
    if world.state.unsettled:
        settle(world)
    for index in range(world.order.start, world.order.stop):
        number = world.lists[index].value
        kind, sprite = world.kinds[number], world.state.groups[number].first
        world.turn = kind.turn
        while sprite and world.state.outcome == ONGOING:
            if kind.pace != Pace.AVATAR:
                take_turn(world, kind, sprite)
            elif not sprite.dead:
                act(world, kind, sprite, action)
            sprite = sprite.next
    world.turn = NEVER


@routine
def _revive(world: World) -> None:
    """Let the sprites that could not be transformed meet others again in the next tick."""
    world.spent_alive = False
    for kind in range(world.kind_count):
        sprite = world.state.groups[kind].first
        while sprite:
            sprite.spent, sprite = False, sprite.next


@routine
def _bury_avatars(world: World) -> None:
    """Remove killed avatars. The last of them stays, for the state to have one, but meets nothing."""
    state = world.state
    for index in range(world.order.start, world.order.stop):
        number = world.lists[index].value
        sprite = state.groups[number].first if world.kinds[number].pace == Pace.AVATAR else world.nobody
        while sprite:
            if not is_alive(state.avatar) and is_alive(sprite):
                doom(world, state.avatar)
                state.avatar = sprite
            elif sprite.dead:
                sprite.spent = True
                if sprite is not state.avatar:
                    doom(world, sprite)
            sprite = sprite.next


@routine
def _run_rules(world: World, round_: int) -> None:
    state = world.state
    for index in range(world.rule_count):
        rule = world.rules[index]
        firsts = _listed(world, world.kinds[rule.first])
        seconds = 0 if rule.second == NO_KIND else _listed(world, world.kinds[rule.second])
        if state.contacts & rule.bit and state.touching_kinds & rule.first_kinds:
            _run_rule(world, rule, round_, firsts, seconds)


@routine
def _listed(world: World, kind: Kind) -> int:
    """Return the serial number below which a type's sprites take part: they are listed when a rule first names it."""
    if kind.listed_at != world.stamp:
        kind.listed_at, kind.listed_before = world.stamp, world.state.serial
    return kind.listed_before


@routine
def _run_rule(world: World, rule: Rule, round_: int, firsts: int, seconds: int) -> None:
    family, state = world.kinds[rule.first].family, world.state
    for index in range(family.start, family.stop):
        group = state.groups[world.lists[index].value]
        sprite = group.first_touching if group.contacts & rule.bit else world.nobody
        while sprite and sprite.serial < firsts and sprite.serial <= group.last_touching.serial:
            if sprite.contacts & rule.bit and state.outcome == ONGOING:
                if rule.bit != OUTSIDE:
                    _collide(world, rule, round_, sprite, seconds)
                elif is_outside(world, sprite) and not (sprite.dead and sprite.spent):
                    execute(world, rule, sprite, world.nobody)
            sprite = sprite.next


@routine
def _collide(world: World, rule: Rule, round_: int, a: Sprite, seconds: int) -> None:
    """Run a rule on all that one sprite overlaps now, even if an effect moves it away meanwhile."""
    count = find_seconds(world, rule, a, seconds)
    while count and not a.spent:
        count -= 1
        b = world.seconds[count].sprite
        one, other = (b.serial, a.serial) if rule.is_reversed else (a.serial, b.serial)
        if not b.spent and _round_of(world, one, other, round_) == round_ and rule.effect != Effect.nothing:
            record(world, a, b)
            execute(world, rule, a, b)


@routine
def _round_of(world: World, one: int, other: int, round_: int) -> int:
    """Return the round of this tick in which two sprites first met, in this order. `World.meetings` is a hash table."""
    place = (one * 67 + other) % MEETINGS
    while world.meetings[place].stamp == world.stamp:
        meeting = world.meetings[place]
        if meeting.one == one and meeting.other == other:
            return meeting.round
        place = (place + 4099) % MEETINGS
    if world.meeting_count == MEETINGS // 2:
        world.state.outcome = TIE
        return -1
    meeting = world.meetings[place]
    meeting.stamp, meeting.one, meeting.other, meeting.round = world.stamp, one, other, round_
    world.meeting_count += 1
    return round_


@routine
def _test_endings(world: World) -> None:
    """A counter pays its bonus when it ends the game. The first Timeout pays at each tick at which it does not."""
    state, paid = world.state, False
    for index in range(world.ending_count):
        ending = world.endings[index]
        is_timeout = ending.condition == Condition.Timeout
        if holds(world, ending):
            state.outcome = ending.outcome
            state.score += 0.0 if is_timeout else ending.score
            return
        if is_timeout and not paid:
            state.score += ending.score
            paid = True
    if state.clock + 1 >= MAX_TICKS:
        state.outcome = LOSS
