"""Previews of the player's own orders: research, the rates and governments."""

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Verb
from freeciv_lite.foresight.what_if import FIGURES, Array, WhatIf
from freeciv_lite.sim import research, suppose
from freeciv_lite.sim.simulation import Rows, rows
from freeciv_lite.sim.state import GOLD, LUXURY, NOBODY, SCIENCE, TRADE
from reasoner.game import Preview

LEAST_SCIENCE = 0.4  # of my trade: research is timed at no less, as the rates can be shifted to it


class Statecraft:
    """Measures what a choice of the player's does to all its cities."""

    def __init__(self, what_if: WhatIf) -> None:
        self.what_if, self.sim, self.me = what_if, what_if.sim, what_if.me

    def preview(self, verbs: Rows, ids: Rows, preview: Preview) -> Preview:
        """Fill in a preview of some orders, given by their verbs and ids."""
        sim, record = self.sim, self.sim.players[self.me]
        preview.turns[verbs == Verb.ADOPT] = (sim.setup.revolen + 1) / 2
        if len(mine := sim.cities_of(self.me)) and record["next_government"] == NOBODY:
            if (shifting := verbs == Verb.SHIFT).any():
                preview.changes[shifting, FIGURES] = self.what_if.at_other_rates(mine, ids[shifting])
            if sim.cities["rapture_grows"][mine[0]]:
                for row in np.flatnonzero((verbs == Verb.SHIFT) & (GOLD + ids % 3 == LUXURY)).tolist():
                    self._of_luxury(mine, int(ids[row]), preview.changes[row])
            if (adopting := verbs == Verb.ADOPT).any():
                preview = self._of_revolutions(mine, ids[adopting], adopting, preview)
        if (studying := verbs == Verb.RESEARCH).any():
            pace = max(1, self._science(mine), LEAST_SCIENCE * float(sim.cities["surplus"][mine, TRADE].sum()))
            preview = preview._replace(pace=pace)
            left = rows([research.cost(sim, self.me, tech) for tech in ids[studying]]) - record["bulbs"]
            preview.turns[studying] = np.maximum(1, np.ceil(left / pace))
            if record["researching"] != NOBODY and not record["got_tech"]:
                preview.turns[studying & (ids != record["researching"])] += record["bulbs"] / pace
        return preview

    def _science(self, mine: Rows) -> float:
        """Return the bulbs that my cities make in a turn or, during a revolution, will make once it is over."""
        if self.sim.players[self.me]["next_government"] == NOBODY or not len(mine):
            return float(self.sim.cities["production"][mine, SCIENCE].sum())
        return float(self.what_if.present(mine)[suppose.BULBS])

    def _of_luxury(self, mine: Rows, shift: int, changes: Array) -> None:
        """Show a shift to luxury as one step of the run of them that starts most celebrations for its length."""
        rates, most = self.sim.players[self.me][["rates", "max_rate"]].tolist()
        steps = np.arange(1, min(rates[GOLD + shift // 3], most - rates[LUXURY]) // suppose.RATE_STEP + 1)
        ids = shift + suppose.SHIFTS * (steps - 1)
        figures = self.what_if.at_other_rates(mine, ids) / steps[:, None]
        if len(steps):
            changes[FIGURES] = figures[figures[:, suppose.RAPTURE].argmax()]

    def _of_revolutions(self, mine: Rows, governments: Rows, adopting: NDArray[np.bool_], preview: Preview) -> Preview:
        """Fill in what governments change, and what the anarchy before them does."""
        present, meanwhile = self.sim.players["government"][self.me], np.zeros_like(preview.changes)
        figures = self.what_if.under_governments(mine, np.append(governments, present))
        preview.changes[adopting, FIGURES] = figures[:-1] - figures[-1]
        (anarchy,) = self.what_if.everywhere(mine[0], mine, suppose.GOVERNMENT, self.sim.rules["anarchy"])
        meanwhile[adopting, : suppose.RAPTURE] = anarchy[: suppose.RAPTURE]
        return preview._replace(meanwhile=meanwhile)
