"""The games that the instructor demonstrates. Between them they show the opening, later ages and war."""

from freeciv_lite.family import INSTRUCTOR, WARLIKE
from reasoner.game import Lesson

_PLAIN = {"players": 1, "xsize": 24, "ysize": 24, "topology": "wrapx", "landmass": 70, "gold": -1, "techlevel": -1}
_CROWDED = {**_PLAIN, "xsize": 16, "ysize": 20, "players": 3}

LESSONS = (
    Lesson(70, _PLAIN),
    Lesson(90, {**_PLAIN, "techlevel": 12, "gold": 3000}),
    Lesson(90, {**_PLAIN, "techlevel": 25, "gold": 10_000}),
    Lesson(80, {**_CROWDED, "techlevel": 6, "gold": 1000}, WARLIKE.player),
    Lesson(80, {**_CROWDED, "techlevel": 12, "gold": 1000}, INSTRUCTOR.player, WARLIKE.player),
)
