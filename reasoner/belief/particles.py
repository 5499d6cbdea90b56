"""A belief as particles, kept by sequential importance resampling (Hoyt & Humble, section III-D)."""

from reasoner.belief.hidden import guess, observation
from reasoner.jit import kernel
from reasoner.search.model import ONGOING, PRESENT, Model, advance, copy_state, outcome, reseed
from reasoner.search.playout import SLOTS
from reasoner.search.rng import Stream, below, draw_seed, new_stream

TRIES = 3  # successors drawn for each particle, at most


class Belief:
    """`size` slots of a model hold the particles, and as many more are spare. The first state is known."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.slots = size, SLOTS + 2 * size
        self.first, self.spare = SLOTS, SLOTS + size
        self.stream = new_stream(seed)
        self.recoveries = 0

    def begin(self, model: Model) -> None:
        _rebuild(model, self.first, self.size, self.stream)

    def update(self, model: Model, action: int) -> None:
        """Take in an action and what `PRESENT` shows after it. If no particle fits, start again from what is seen."""
        if not _filter(model, self.first, self.spare, self.size, action, self.stream):
            self.recoveries += 1
            _rebuild(model, self.spare, self.size, self.stream)
        self.first, self.spare = self.spare, self.first

    def project(self, model: Model, action: int, seed: int) -> int:
        """Put each particle's successor in the spare slots, and return how many of their games are over."""
        return _project(model, self.first, self.spare, self.size, action, seed)

    def draw(self, model: Model, slot: int) -> None:
        """Put one particle in a slot."""
        draw_particle(model, self.first, self.size, slot, self.stream)


@kernel
def draw_particle(model: Model, first: int, size: int, slot: int, stream: Stream) -> None:
    copy_state(model, first + below(stream, size), slot)
    reseed(model, slot, draw_seed(stream))


@kernel
def _filter(model: Model, first: int, spare: int, size: int, action: int, stream: Stream) -> int:
    """Fill the spare slots with successors that look like the present: each weighs 1 or 0. Return how many fitted."""
    seen, fitted = observation(model, PRESENT), 0
    for _ in range(TRIES * size):
        slot = spare + fitted
        draw_particle(model, first, size, slot, stream)
        advance(model, slot, action)
        fitted += outcome(model, slot) == ONGOING and observation(model, slot) == seen
        if fitted == size:
            break
    for slot in range(spare + fitted, spare + size if fitted else spare):
        draw_particle(model, spare, fitted, slot, stream)
    return fitted


@kernel
def _rebuild(model: Model, first: int, size: int, stream: Stream) -> None:
    for slot in range(first, first + size):
        reseed(model, slot, draw_seed(stream))
        guess(model, slot)


@kernel
def _project(model: Model, first: int, spare: int, size: int, action: int, seed: int) -> int:
    over = 0
    for particle in range(size):
        copy_state(model, first + particle, spare + particle)
        reseed(model, spare + particle, seed + particle)
        advance(model, spare + particle, action)
        over += outcome(model, spare + particle) != ONGOING
    return over
