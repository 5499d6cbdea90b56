"""The terms of tag."""

from reasoner.domain import Term

UTILITY, WAYS_OUT, CAUGHT = (Term("runner", name) for name in ("utility", "ways out", "is caught"))
DISTANCE = Term("adversary", "distance")
