"""The instructor as a teacher, who also shows what a good player avoids or seldom needs."""

from collections.abc import Iterable

import numpy as np

from freeciv_lite.domain.actions import FAVOURS, Verb
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim import cities
from reasoner.trace import Decision

CARELESS = 0.4  # the chance a turn that a city's entertainer is sent to the fields
EAGER = 5.0  # how much more than the instructor it wants caravans


class Teacher(Instructor):
    """A script that lets cities fall into disorder for a turn, and is keen on trade."""

    def play(self) -> Iterable[Decision]:
        super().play()
        sim, mine = self.sim, self.sim.cities_of(self.me)
        for city in mine[~sim.cities["governed"][mine]].tolist():
            self.order(Verb.FAVOUR, city, FAVOURS.index("balance"))
        for city in mine[sim.cities["n_specialists"][mine] > 0].tolist():
            if self.rng.random() < CARELESS and (free := cities.free_tiles(sim, city)):
                self.order(Verb.WORK, city, target=self.rng.choice(free))
        return ()

    def unit_merits(self) -> dict[int, float]:
        return super().unit_merits() | dict.fromkeys(np.flatnonzero(self.types["trades"]).tolist(), 4 * EAGER)

    def unit_wants(self, city: int) -> np.ndarray:
        return np.asarray(super().unit_wants(city) * np.where(self.types["trades"], EAGER, 1))
