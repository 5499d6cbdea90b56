"""What a forward model adds when part of its state is hidden. The slot `PRESENT` then holds only what is seen."""

from reasoner.search.model import Model, operation


@operation
def observation(model: Model, slot: int) -> int:
    """Return a number for what the player would see of a slot: equal numbers look alike."""
    raise NotImplementedError


@operation
def guess(model: Model, slot: int) -> None:
    """Make a slot agree with what `PRESENT` shows, drawing the hidden parts from the slot's own stream."""
    raise NotImplementedError
