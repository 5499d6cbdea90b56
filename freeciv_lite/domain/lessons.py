"""The games that the instructor demonstrates. Between them they show the opening, later ages and war."""

from freeciv_lite.family import AS_RULESET, INSTRUCTOR, WARLIKE
from reasoner.game import Lesson
from reasoner.settings import Settings

TEACHER = "freeciv_lite.domain.teacher:Teacher"


def _setup(players: int, side: int, techlevel: int, gold: int) -> Settings:
    square = {"xsize": side, "ysize": side, "topology": "wrapx", "landmass": 70}
    return {**square, "players": players, "techlevel": techlevel, "gold": gold}


LESSONS = (
    Lesson(50, _setup(1, 24, AS_RULESET, AS_RULESET)),
    Lesson(80, _setup(1, 20, 12, 5000), instructor=TEACHER),
    Lesson(80, _setup(1, 20, 28, 20_000), instructor=TEACHER),
    Lesson(70, _setup(2, 16, 20, 10_000), opponent=WARLIKE.player),
    Lesson(70, _setup(2, 16, 20, 10_000), opponent=INSTRUCTOR.player, instructor=WARLIKE.player),
)
