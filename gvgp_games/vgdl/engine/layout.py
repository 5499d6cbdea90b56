"""What the engine keeps in memory.

The `World` holds a level's tables and the scratch space of one tick. Each slot holds a `State` with its groups, its
grid and its sprites: one run of bytes, so that a copy is one `memcpy`. Sprites that no rule can change
are *fixed*: they lie in the world, and no state repeats them.

Collisions are found when a sprite moves, not when a rule runs. Each type that is second in some rule has a *contact
bit*, and a sprite's `contacts` has that bit set whenever it may overlap such a sprite. A rule visits only those.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any, cast

from gvgp_games.vgdl.ontology import ACTIONS, EFFECTS, TERMINATIONS
from reasoner.native.structs import FarLink, Int8, Int16, Int32, Link, Struct, routine, viewer

Effect = cast(Any, IntEnum)("Effect", list(EFFECTS))
Condition = cast(Any, IntEnum)("Condition", list(TERMINATIONS))

NIL, UP, LEFT, DOWN, RIGHT, USE = range(len(ACTIONS))
NO_KIND = -1
NEVER = 2**30  # later than any tick, and more than any count
MEETINGS = 2**19  # the places of `World.meetings`
OUTSIDE = 1 << 62  # the contact bit of the screen's edge
SHARED = 1 << 61  # the contact bit of all second types beyond the 61st; only a move clears it


class Pace(IntEnum):
    """How much work a kind takes in a tick."""

    ACTIVE = 0  # it has a turn
    AVATAR = 1  # the player's has a turn
    IDLE = 2  # its turn would change nothing, so it is skipped
    FROZEN = 3  # GVGAI never gives it a turn, so it never finishes waiting
    FIXED = 4  # idle, and beyond the reach of every effect


class Span(Struct):
    """A run of `World.lists`."""

    start: Int32
    stop: Int32


class Number(Struct):
    value: Int32


class Byte(Struct):
    value: Int8


class Sprite(Struct):
    x: Int32
    y: Int32
    width: Int16
    height: Int16
    kind: Int16
    dying: bool  # on the kill list
    dead: bool  # a killed avatar, which stays
    below: Link[Sprite]  # the next in its cell
    next: Link[Sprite]  # the next younger of its kind, or the next free record
    contacts: int
    last_x: Int32
    last_y: Int32
    dx: float  # its orientation
    dy: float
    speed: float
    previous: Link[Sprite]
    serial: Int32  # rises with each sprite made
    since: Int32  # the clock when it began to wait for its next step
    counter: Int32  # a spawner's successes, a wanderer's run, a wizard's last shot, a car's reverse gear
    health: Int32
    pulled_by: Int32  # a bit for each pullWithIt line that acted on it at the clock `pulled_at`
    pulled_at: Int16
    age: Int16  # the turns that it has had
    last_width: Int16
    last_height: Int16
    heading: Int8  # the action that is a wanderer's drawn direction or a wizard's side
    oriented: bool
    on_ground: bool
    spent: bool  # in RC_RL's dialect, it meets no more; one that a rule kills goes on meeting others in that tick
    held: Number  # by resource; the record is longer if there are more, and may end in a Pursuit


class Pursuit(Struct):
    """What a PathAltChaser remembers."""

    target: Link[Sprite]  # until that is removed
    has_target: bool
    has_noted: bool
    x: Int32  # the target's rectangle, which outlives it
    y: Int32
    width: Int32
    height: Int32
    noted_x: Int32
    noted_y: Int32


class Timer(Struct):
    """A rule that is due at some clock. Timers take their records from the sprites' supply."""

    next: Link[Timer]
    due: Int32
    rule: Int32
    times: Int32


class Cell(Struct):
    top: Link[Sprite]


class Group(Struct):
    """The sprites of one kind, oldest first."""

    contacts: int  # of all of them
    first: Link[Sprite]
    last: Link[Sprite]
    first_touching: Link[Sprite]  # none before this one, and none after the next, has contacts
    last_touching: Link[Sprite]
    count: Int32  # with the dying and the dead
    dead: Int16
    unsettled: bool  # some idle sprite's previous corner is not its present one


class State(Struct):
    random: int  # java.util.Random's seed
    jumps: int  # another, for the draws that GVGAI takes from outside the game's stream
    score: float
    rotation: float  # the avatar's
    contacts: int  # of all sprites
    touching_kinds: int  # bit n stands for the kinds n, n + 64, ... that have contacts
    still_hash: int  # of the sprites that have no turn
    size: Int32  # the bytes in use
    clock: Int32  # GVGAI's: the ticks played, less one
    outcome: Int32
    serial: Int32  # the next sprite's
    population: Int32
    refused: Int32  # sprites not made because of `World.most_sprites`
    avatar: Link[Sprite]
    free: Link[Sprite]
    timers: Link[Timer]  # the earliest first
    reach_x: Int8  # the most cells by which any sprite of the grid has stuck out of its own to the right
    reach_y: Int8
    unsettled: bool
    groups: Group  # by kind; the cells and the sprites follow


class Kind(Struct):
    """A sprite type."""

    is_a: int  # the contact bits of the second types whose family it is in
    meets: int  # the contact bits of its own rules
    meets_solid: int  # those under which it can find ground
    pace: Int8
    behaviour: Int8
    collides: bool
    is_rare: bool  # there is about one of it, so it is kept apart from the grid and everything tests it directly
    meets_fixed: bool
    senses_ground: bool
    solid: bool
    continuous: bool
    drifts: bool  # it moves passively
    is_static: bool
    is_oriented: bool
    rotates_in_place: bool
    stationary: bool
    fleeing: bool
    random_target: bool
    air_steering: bool
    in_order: bool  # undoAll reaches it
    concealed: bool  # the forward model does not show it
    is_players: bool  # an avatar, or what one shoots
    actions: Int8  # a bit for each
    width: Int32
    height: Int32
    cooldown: Int32
    spawn_period: Int32
    spawn_phase: Int32  # in RC_RL's dialect, the remainder of the tick at which it spawns
    listed_at: Int32  # in RC_RL's dialect, the `World.stamp` at which the rules listed its sprites
    listed_before: Int32  # and `State.serial` then
    lifespan: Int32  # it dies in this turn of its own
    turn: Int32  # its place in the order of turns
    cons: Int32
    total: Int32
    health: Int32
    most_health: Int32
    resource: Int32  # that it is, or NO_KIND
    value: Int32
    least_ammo: Int32
    ammo_cost: Int32
    target: Int32  # the kind that it chases, or that is its exit
    family: Span
    partners: Span  # the kinds in the grid that it can collide with
    singletons: Span  # the kinds of which any sprite stops its being made
    makes: Span
    ammo: Span
    fixed: Link[Sprite]  # the oldest, if it is fixed
    speed: float
    dx: float
    dy: float
    prob: float
    spawn_dx: float
    spawn_dy: float
    most_distance: float
    mass: float
    single_mass: float  # rounded to single precision
    gravity: float
    friction: float
    most_speed: float
    strength: float
    turning: float
    ground_factor: float
    air_factor: float


class Rule(Struct):
    """An effect on one pair of types. Fields that its effect does not have are zero or NO_KIND."""

    bit: int  # the second type's contact bit
    first_kinds: int  # as in `State.touching_kinds`
    shielded_at: int  # the `World.stamp` of a tick in which it is suppressed
    effect: Int32
    first: Int32
    second: Int32
    stype: Int32
    other: Int32  # stypeTo, stype_other or estype
    counted: Int32
    resource: Int32
    ftype: Int32
    delegate: Int32  # the rule that an addTimer queues
    timer: Int32
    pull_bit: Int32
    amount: Int32
    limit: Int32
    most: Int32
    spared: Span
    in_batch: bool
    repeating: bool
    pixel_perfect: bool
    kills: bool  # killSecond or killResource
    orients: bool
    aligns: bool
    from_previous: bool
    is_reversed: bool  # it stands for a rule without effect whose first type is fixed
    score: float
    kill_score: float
    prob: float
    value: float


class Ending(Struct):
    """A termination."""

    condition: Int32
    outcome: Int32
    limit: Int32
    kinds: Int32  # how many kinds must be present
    resource: Int32
    or_more: bool
    counted: Span
    score: float


class Terrain(Struct):
    """The fixed sprites in one cell of the level."""

    is_a: int
    top: Link[Sprite]
    blocked: bool  # for paths


class Entry(Struct):
    sprite: FarLink[Sprite]


class Target(Struct):
    sprite: FarLink[Sprite]
    x: Int32
    y: Int32


class Event(Struct):
    first: Int32
    second: Int32
    x: Int32
    y: Int32


class Pair(Struct):
    """Two kinds."""

    related: bool  # the second is in the first's family
    seen_at: Int32  # the `World.stamp` of their last event


class Meeting(Struct):
    """Two sprites that have collided in a tick of RC_RL's dialect."""

    stamp: Int32
    one: Int32  # their serial numbers
    other: Int32
    round: Int32


class Push(Struct):
    """A bounceForward in this tick of RC_RL's dialect, and what a stepBack makes of it."""

    pushed: FarLink[Sprite]
    pusher: FarLink[Sprite]
    leads_on: bool  # to the stopped sprite
    starts_train: bool  # that the stopped sprite is in
    is_undone: bool


class Waypoint(Struct):
    cell: Int32
    cost: Int32


class World(Struct):
    state: FarLink[State]  # the one being advanced
    cells: FarLink[Cell]  # its grid, and after that the cell of the rare sprites
    kinds: FarLink[Kind]
    rules: FarLink[Rule]  # the edge rules and the collision rules in the order of running, then those that timers run
    endings: FarLink[Ending]
    lists: FarLink[Number]
    pairs: FarLink[Pair]
    terrain: FarLink[Terrain]
    nobody: Link[Sprite]  # never set
    py_vgdl: bool  # or RC_RL's dialect, which descends from it
    concealing: bool  # the forward model shows only what GVGAI shows a player
    paths_are_level: bool  # they lead only left and right
    kind_count: int
    rule_count: int  # without those that timers run
    ending_count: int
    resource_count: int
    turns: Span  # the active kinds, in order
    order: Span  # the same with the avatars, for RC_RL's dialect
    pursuers: Span
    caps: Span  # by resource
    placements: Span  # a kind, then x, then y, and so on
    first_timers: Span  # a rule, then its clock, and so on
    actions: Span  # by the forward model's number
    block: int
    per_block: int  # 2**32 / block, rounded up: a product and a shift divide by the block
    columns: int
    rows: int
    grid_width: int
    grid_size: int  # beyond the screen, the grid repeats
    most_sprites: int
    most_overlaps: int  # in one tick
    most_pushes: int
    room: int  # no sprite is made in a state of more bytes
    record_bytes: int
    pursuit_offset: int
    cells_offset: int
    slot_bytes: int
    # Scratch space.
    stamp: int  # differs between any two ticks that could be confused
    turn: int  # whose turn it is
    made_in_turns: int  # `State.serial` when the turns were over
    neighbours: FarLink[Entry]
    seconds: FarLink[Entry]
    doomed: FarLink[Entry]
    doomed_count: int
    events: FarLink[Event]
    event_count: int
    targets: FarLink[Target]  # of the kind whose turn it is
    target_count: int
    choices: FarLink[Byte]
    overlaps_left: int
    meetings: FarLink[Meeting]
    meeting_count: int
    pushes: FarLink[Push]
    push_count: int
    spent_alive: bool  # a singleton has kept some sprite from being transformed
    # Paths: for each of a number of start cells, the first step to every cell.
    path_count: int
    path_starts: FarLink[Number]  # the start cell plus one
    path_steps: FarLink[Byte]
    frontier: FarLink[Waypoint]


world_at, state_at, cell_at = viewer(World), viewer(State), viewer(Cell)
sprite_at, timer_at, pursuit_at = viewer(Sprite), viewer(Timer), viewer(Pursuit)


@routine
def oldest(world: World, state: State, kind: int) -> Sprite:
    """Return the first sprite of exactly this kind; `next` leads to the others."""
    return world.kinds[kind].fixed or state.groups[kind].first
