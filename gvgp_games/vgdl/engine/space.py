"""Where sprites are: the grid, moving in it, and the contacts that a move makes."""

from gvgp_games.vgdl.engine.chance import mix
from gvgp_games.vgdl.engine.layout import OUTSIDE, Cell, Entry, Pace, Span, Sprite, World
from reasoner.native.structs import routine
from reasoner.search.model import TIE

FEW = 10  # sprites, which are as quick to test one by one as to look up in the grid
GROUND_DEPTH = 3  # how many pixels below itself a sprite feels for the ground


@routine
def overlaps(sprite: Sprite, other: Sprite, lower: int) -> bool:
    """Whether two sprites share an area once the first is stretched downward by some pixels."""
    across = (sprite.x < other.x + other.width) & (other.x < sprite.x + sprite.width)
    return across & (sprite.y < other.y + other.height) & (other.y < sprite.y + sprite.height + lower)


@routine
def has_left(sprite: Sprite) -> bool:
    """Whether a sprite has wholly left its previous rectangle."""
    across = -sprite.width < sprite.x - sprite.last_x < sprite.last_width
    return not (across and -sprite.height < sprite.y - sprite.last_y < sprite.last_height)


@routine
def remember(sprite: Sprite) -> None:
    """Make a sprite's previous rectangle its present one."""
    sprite.last_x, sprite.last_y = sprite.x, sprite.y
    sprite.last_width, sprite.last_height = sprite.width, sprite.height


@routine
def is_outside(world: World, sprite: Sprite) -> bool:
    """Whether a sprite is not wholly on the screen."""
    beyond_x = (sprite.x < 0) | (sprite.x + sprite.width > world.columns * world.block)
    return beyond_x | (sprite.y < 0) | (sprite.y + sprite.height > world.rows * world.block)


@routine
def is_landing(world: World, sprite: Sprite) -> bool:
    """Whether a sprite may find ground in this tick."""
    return world.kinds[sprite.kind].senses_ground and sprite.y > sprite.last_y


@routine
def cell_of(world: World, sprite: Sprite) -> Cell:
    """Return the cell that lists a sprite: that of its top left corner."""
    if world.kinds[sprite.kind].is_rare:
        return world.cells[world.grid_size]
    return _cell(world, _blocks(world, sprite.x), _blocks(world, sprite.y))


@routine
def _cell(world: World, column: int, row: int) -> Cell:
    index = row * world.grid_width + column
    return world.cells[index if 0 <= index < world.grid_size else index % world.grid_size]


@routine
def enter(cell: Cell, sprite: Sprite) -> None:
    """List a sprite in a cell."""
    sprite.below = cell.top
    cell.top = sprite


@routine
def leave(cell: Cell, sprite: Sprite) -> None:
    """Take a sprite out of its cell."""
    above = cell.top
    if above is sprite:
        cell.top = sprite.below
        return
    while above.below is not sprite:
        above = above.below
    above.below = sprite.below


@routine
def place_hash(world: World, sprite: Sprite) -> int:
    """Return a sprite's share of `State.still_hash`, small enough that a sum of them does not overflow."""
    if world.kinds[sprite.kind].concealed:
        return 0
    return mix(mix(sprite.kind + (0 if world.concealing else sprite.health << 16), sprite.x), sprite.y) >> 20


@routine
def move_to(world: World, sprite: Sprite, x: int, y: int) -> None:
    """Put a sprite's corner somewhere. Every change of place goes through here."""
    if x == sprite.x and y == sprite.y:
        return
    kind, cell = world.kinds[sprite.kind], cell_of(world, sprite)
    if kind.pace > Pace.AVATAR:
        world.state.still_hash -= place_hash(world, sprite)
    sprite.x, sprite.y = x, y
    if kind.pace > Pace.AVATAR:
        world.state.still_hash += place_hash(world, sprite)
        unsettle(world, sprite)
    if kind.collides:
        new_cell = cell_of(world, sprite)
        if new_cell is not cell:
            leave(cell, sprite)
            enter(new_cell, sprite)
        note_contacts(world, sprite)


@routine
def put_back(world: World, sprite: Sprite) -> None:
    """Return a sprite to its previous rectangle."""
    _reshape(world, sprite, sprite.last_x, sprite.last_y, sprite.last_width, sprite.last_height)


@routine
def cover(world: World, sprite: Sprite, other: Sprite) -> None:
    """Give a sprite another's rectangle."""
    _reshape(world, sprite, other.x, other.y, other.width, other.height)


@routine
def _reshape(world: World, sprite: Sprite, x: int, y: int, width: int, height: int) -> None:
    """Give a sprite a rectangle."""
    move_to(world, sprite, x, y)
    if sprite.width != width or sprite.height != height:
        sprite.width, sprite.height = width, height
        unsettle(world, sprite)
        note_contacts(world, sprite)


@routine
def unsettle(world: World, sprite: Sprite) -> None:
    """Note that a sprite's previous corner must catch up at the next tick, though it has no turn."""
    world.state.unsettled = world.state.groups[sprite.kind].unsettled = True


@routine
def note_contacts(world: World, sprite: Sprite) -> None:
    """Set a sprite's contacts afresh, and add it to those of the sprites that it overlaps."""
    state, kind = world.state, world.kinds[sprite.kind]
    left, right, top, bottom = _cells_under(world, sprite, 0)
    if kind.collides and not kind.is_rare:
        state.reach_x, state.reach_y = max(state.reach_x, right - left), max(state.reach_y, bottom - top)
    contacts = sprite.contacts = 0
    found = gather_moving(world, sprite, 0, world.neighbours)
    if found:
        count_overlaps(world, found)
    for index in range(found):
        other = world.neighbours[index].sprite
        contacts |= world.kinds[other.kind].is_a
        _add_contacts(world, other, world.kinds[other.kind].meets & kind.is_a)
    if kind.meets_fixed:
        for row in range(max(top, 0), min(bottom + 1, world.rows)):
            for column in range(max(left, 0), min(right + 1, world.columns)):
                contacts |= world.terrain[row * world.columns + column].is_a
    if kind.meets & OUTSIDE and is_outside(world, sprite):
        contacts |= OUTSIDE
    if is_landing(world, sprite):
        contacts |= kind.meets_solid
    _add_contacts(world, sprite, contacts & kind.meets)


@routine
def count_overlaps(world: World, count: int) -> None:
    """Stop the game if this tick has found too many overlaps: a heap of sprites costs its square."""
    world.overlaps_left -= count
    if world.overlaps_left < 0:
        world.state.outcome = TIE


@routine
def _add_contacts(world: World, sprite: Sprite, contacts: int) -> None:
    if not contacts:
        return
    state = world.state
    group = state.groups[sprite.kind]
    if not group.contacts:
        group.first_touching = group.last_touching = sprite
    elif sprite.serial < group.first_touching.serial:
        group.first_touching = sprite
    elif sprite.serial > group.last_touching.serial:
        group.last_touching = sprite
    sprite.contacts |= contacts
    group.contacts |= contacts
    state.contacts |= contacts
    state.touching_kinds |= 1 << (sprite.kind & 63)


@routine
def gather_moving(world: World, sprite: Sprite, lower: int, found: Entry) -> int:
    """List the sprites of the state that overlap one, at least those that it can collide with; return how many.

    Few partners are tested directly, so that a pile of sprites that ignore each other costs no more than a row.
    """
    count = _gather_from(world.cells[world.grid_size].top, sprite, lower, found, 0)
    partners, crowd = world.kinds[sprite.kind].partners, 0
    for index in range(partners.start, partners.stop):
        crowd += world.state.groups[world.lists[index].value].count
    if crowd <= FEW:
        return _gather_kinds(world, partners, sprite, lower, found, count) if crowd else count
    left, right, top, bottom = _cells_under(world, sprite, lower)
    left -= world.state.reach_x
    for row in range(top - world.state.reach_y, bottom + 1):
        for column in range(left, right + 1):
            count = _gather_from(_cell(world, column, row).top, sprite, lower, found, count)
    return count


@routine
def gather_fixed(world: World, sprite: Sprite, lower: int, found: Entry, count: int) -> int:
    """Add the fixed sprites that overlap one to a list of `count`, and return its new length."""
    left, right, top, bottom = _cells_under(world, sprite, lower)
    for row in range(max(top, 0), min(bottom + 1, world.rows)):
        for column in range(max(left, 0), min(right + 1, world.columns)):
            count = _gather_from(world.terrain[row * world.columns + column].top, sprite, lower, found, count)
    return count


@routine
def _gather_kinds(world: World, kinds: Span, sprite: Sprite, lower: int, found: Entry, count: int) -> int:
    for index in range(kinds.start, kinds.stop):
        other = world.state.groups[world.lists[index].value].first
        while other:
            found[count].sprite = other
            count += overlaps(sprite, other, lower) & (other is not sprite)
            other = other.next
    return count


@routine
def _gather_from(other: Sprite, sprite: Sprite, lower: int, found: Entry, count: int) -> int:
    while other:
        found[count].sprite = other
        count += overlaps(sprite, other, lower) & (other is not sprite)
        other = other.below
    return count


@routine
def _cells_under(world: World, sprite: Sprite, lower: int) -> tuple[int, int, int, int]:
    """Return the first and the last column, and the first and the last row, that a sprite overlaps."""
    right, bottom = sprite.x + sprite.width - 1, sprite.y + sprite.height + lower - 1
    return _blocks(world, sprite.x), _blocks(world, right), _blocks(world, sprite.y), _blocks(world, bottom)


@routine
def _blocks(world: World, pixels: int) -> int:
    """Divide by the block, rounding down. Off the screen it may be one out, which the grid does not mind."""
    return (pixels * world.per_block) >> 32


@routine
def tidy_contacts(world: World) -> None:
    """Narrow the summaries of contacts, which only widen during a tick, to the sprites that still have any."""
    state = world.state
    kinds = state.touching_kinds
    state.contacts = state.touching_kinds = 0
    for kind in range(world.kind_count):
        group = state.groups[kind]
        if (kinds >> (kind & 63)) & 1 and group.contacts:
            sprite, last = group.first_touching, group.last_touching.serial
            group.contacts = 0
            while sprite and sprite.serial <= last:
                if not sprite.dying:
                    _add_contacts(world, sprite, sprite.contacts)
                sprite = sprite.next
