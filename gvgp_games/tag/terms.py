"""The terms of tag."""

from reasoner.domain import Term

UTILITY, WAYS_OUT, CAUGHT = (Term("runner", name) for name in ("utility", "ways out", "is caught"))
DISTANCE = Term("adversary", "distance")
BUMP = Term("runner", "bump into", "wall")  # a move that has no exit is also this
