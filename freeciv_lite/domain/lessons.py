"""The games that the instructor demonstrates. Between them they show the opening, later ages and war."""

from freeciv_lite.family import AS_RULESET
from reasoner.game import Lesson
from reasoner.settings import Settings

TEACHER, GENERAL, PEACE, WAR = (
    f"freeciv_lite.scripts.teacher:{name}" for name in ("Teacher", "General", "peace", "war")
)


def _setup(players: int, techlevel: int, gold: int) -> Settings:
    square = {"xsize": 24, "ysize": 24, "topology": "wrapx", "landmass": 70}
    return {**square, "players": players, "techlevel": techlevel, "gold": gold}


LESSONS = (
    Lesson(50, _setup(1, AS_RULESET, AS_RULESET)),
    Lesson(40, _setup(1, 10, 5000), instructor=TEACHER, stage=PEACE),
    Lesson(40, _setup(1, 24, 10_000), instructor=TEACHER, stage=PEACE),
    Lesson(20, _setup(2, 12, 50), GENERAL, GENERAL, WAR),
    Lesson(20, _setup(2, 20, 50), GENERAL, GENERAL, WAR),
)
