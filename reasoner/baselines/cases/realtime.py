"""What the planners share as players of games that do not wait."""

import gc
from abc import abstractmethod
from collections.abc import Iterable

import numpy as np

from reasoner.baselines.cases.situation import Situation, Vocabulary
from reasoner.game import Knowledge, Match, Player
from reasoner.settings import Settings
from reasoner.trace import Decision


class RealTimePlayer(Player):
    """Thinks when something has happened, and otherwise once in `glance` turns."""

    glance: int

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        self.vocabulary = Vocabulary(match.domain)
        self.now = Situation(match, self.vocabulary)
        self.plays = self.failures = 0

    @abstractmethod
    def think(self) -> list[Decision]:
        """Act on `now`."""

    def play(self) -> Iterable[Decision]:
        self.plays += 1
        if self.plays % self.glance != 1 and self.match.domain.events and not self.match.events():
            return ()
        self.now, collecting = Situation(self.match, self.vocabulary), gc.isenabled()
        gc.disable()  # a full collection takes longer than any decision, so it waits until this one is made
        try:
            return self.think()
        finally:
            if collecting:
                gc.enable()
