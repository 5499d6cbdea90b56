"""Fixed totals: quantities that are shares of one whole, and propositions that exclude each other."""

from collections.abc import Iterator

import numpy as np

from reasoner.learning.features import families
from reasoner.learning.findings import shown
from reasoner.learning.fitting import forward, least_squares
from reasoner.learning.observations import Observations, Panel, spread
from reasoner.model import Total

MOST_ROWS = 1000
MOST_SHARES = 7


def totals(data: Observations) -> Iterator[Total]:
    """Yield the sets of quantities with a fixed sum, and of propositions of which exactly one holds."""
    for panel in data.panels.values():
        if len(panel.steps):
            yield from _shares(data, panel)
            yield from _alternatives(data, panel)


def _shares(data: Observations, panel: Panel) -> Iterator[Total]:
    terms, taken = data.quantities(panel), set[int]()
    values = panel.values[spread(np.arange(len(panel)), MOST_ROWS)][:, [panel.column[term] for term in terms]]
    centred = np.ascontiguousarray((values - values.mean(axis=0, dtype=np.float64)).T)
    for first in range(len(terms)):
        if not (others := forward(centred, centred[first], np.arange(len(terms)) > first, MOST_SHARES - 1).support):
            continue
        weights = least_squares(centred[others], centred[first])
        members = sorted([first, *np.array(others)[weights < -0.5].tolist()])
        sums = np.sum([panel[terms[member]] for member in members], axis=0)
        if len(members) > 1 and taken.isdisjoint(members) and np.ptp(sums) < 1e-4 * sums.mean():
            taken.update(members)
            source = shown(f"they added up to {sums.mean():.4g} in all {len(panel)} cases")
            yield Total(tuple(terms[member] for member in members), source)


def _alternatives(data: Observations, panel: Panel) -> Iterator[Total]:
    for family in families(data, panel):
        holding = panel.values[:, [panel.column[term] for term in family]]
        switches = (holding[panel.steps] != holding[panel.before[panel.steps]]).any()
        if switches and (holding.sum(axis=1) == 1).all():
            yield Total(family, shown(f"exactly one held in all {len(panel)} cases"))
