"""The papers' MCTS and RHEA with the lattice as their evaluator, in place of the score."""

import numpy as np

from reasoner.baselines.arcade import RollingHorizon, SearchPlayer, TreeSearch
from reasoner.players.search import LatticePlayer
from reasoner.search.novelty.guidance import Guidance
from reasoner.search.playout import Horizon
from reasoner.trace import Decision

REDRAW_EVERY = 4  # steps


class GuidedSearch(SearchPlayer):
    """A lattice player keeps the evaluator up to date, and is never asked for a move."""

    def prepare(self, seed: int) -> None:
        settings = {**self.settings, "lattice": True, "fields": True}
        self._keeper = LatticePlayer(self.match, self.knowledge, settings, self.rng)
        super().prepare(seed)

    def horizon(self) -> Horizon:
        state, stakes = self._keeper.driver.state, self._keeper.driver.stakes
        parts = state.evaluator, state.features, state.terrain, state.tree.search
        guidance = Guidance(*parts, float(stakes.winning), float(stakes.living), np.zeros(1))
        return super().horizon()._replace(victory=0.0, evaluator=guidance)

    def decide(self) -> tuple[int, Decision]:
        driver = self._keeper.driver
        self._keeper.catch_up()
        if self.match.turn % REDRAW_EVERY == 1:
            driver.redraw()
        self.knowledge, self.handler.search.horizon = self._keeper.knowledge, self.horizon()
        action, decision = self.searched("values are changes in the lattice's value of the state, in contacts")
        if driver.search["allowed"] >> action & 1:
            return action, decision
        allowed = driver.resting("").action
        return allowed, self.stated(allowed, "the key that the search chose is forbidden")


class GuidedTreeSearch(GuidedSearch, TreeSearch):
    """MCTS."""


class GuidedRollingHorizon(GuidedSearch, RollingHorizon):
    """RHEA."""
