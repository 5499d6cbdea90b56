"""The ways in which a game of Freeciv is won, as influences on the top goal."""

from collections.abc import Iterator

from freeciv_lite.domain.terms import (
    RIVAL_SHIP,
    SHIP_LAUNCHED,
    SPACE_RACE,
    UNIT,
    WINS_BY_SPACESHIP,
    Flag,
    Player,
    Vocabulary,
)
from reasoner.domain import Condition, Influence, Source, Term

FLIGHT = 26  # the years, and so late in a game the turns, that the smallest spaceship takes
TILES_A_CITY = 250  # to search so many tiles is taken to be as great a step as to take one city
UNITS_A_CITY = 8  # so many of a nation's units are taken to be as much of it as one city


def victories(words: Vocabulary) -> Iterator[Influence]:
    """Yield each way to win, what brings it about, and the same of the rivals."""
    yield from _by_score()
    yield from _by_conquest()
    if words.ship_part:
        yield from _by_spaceship()


def _by_score() -> Iterator[Influence]:
    why = Source("implicit", "at the last turn, the highest score wins")
    yield Influence("wins", Player.SCORE, Flag.WINS, 1, why)
    yield Influence("wins", Player.RIVAL_SCORE, Flag.WINS, -1, why)


def _by_conquest() -> Iterator[Influence]:
    way, allowed = Flag.WINS_BY_CONQUEST, (Condition((Flag.HAS_RIVALS,), passive=True),)
    yield Influence("wins", way, Flag.WINS, 1, Source("implicit", "the last nation left wins"), conditions=allowed)
    steps = (
        (Player.ENEMY_CITIES, -1, "a nation is gone when it has no city and no unit"),
        (Player.UNITS_KILLED, 1 / UNITS_A_CITY, "a nation is gone when it has no city and no unit"),
        (Player.KNOWN_TILES, 1 / TILES_A_CITY, "only a city that has been found can be taken"),
    )
    for cause, size, why in steps:
        yield Influence("likelihood", cause, way, 1 if size > 0 else -1, Source("implicit", why), magnitude=abs(size))


def _by_spaceship() -> Iterator[Influence]:
    why, allowed = Source("implicit", "the first spaceship to arrive wins"), (Condition((SPACE_RACE,), passive=True),)
    yield Influence("wins", WINS_BY_SPACESHIP, Flag.WINS, 1, why, delay=FLIGHT, conditions=allowed)
    yield Influence("depends", SHIP_LAUNCHED, WINS_BY_SPACESHIP, 1, why)
    yield Influence("wins", RIVAL_SHIP, Flag.WINS, -1, why, conditions=allowed)
    lost = Source("implicit", "a spaceship is lost with its nation's capital")
    yield Influence("action", Term(UNIT, "conquer"), RIVAL_SHIP, -1, lost, magnitude=0.05)
