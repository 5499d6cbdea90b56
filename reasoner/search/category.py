"""The categories of things, apart from the forward model so that reading a game's rules needs no numba."""

from enum import IntEnum


class Category(IntEnum):
    """What the competition tells a player about a kind."""

    AVATAR = 0
    RESOURCE = 1
    PORTAL = 2
    CHARACTER = 3
    STATIC = 4
    FROM_AVATAR = 5
    MOVABLE = 6
