"""The model's test of itself: could it have foreseen the changes on the turns that were held out?

A change is foreseen if some known cause pushed its way in that step: a cause that changed, a rate while a turn passed,
a stock that was emptied, or an action that was given or still running. Equations have a stricter test of their own.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from reasoner.domain import Influence, Term
from reasoner.learning.action_effects import ActionSpan
from reasoner.learning.findings import Findings
from reasoner.learning.observations import Mask, Observations, Panel, Rows, spread
from reasoner.model import Total

LEAST_CHANGES = 3  # a quantity that changed less often is not judged
MOST_CHANGES = 500
EXPLAINED = 0.6  # the share of its changes that must be foreseen
RULED = 0.95  # if the rules alone foresee this share, there is no law left to seek


class Surprise(NamedTuple):
    """A quantity that the model cannot predict."""

    term: Term
    evidence: str
    moments: Rows  # at which it changed unforeseen


class Validation:
    def __init__(
        self, data: Observations, spans: list[ActionSpan], totals: Iterable[Total], findings: Findings
    ) -> None:
        self.data, self.findings = data, findings
        self._index = {kind.term: index for index, kind in enumerate(data.domain.actions)}
        self._spent = {stock for kind in data.domain.actions for stock, _ in kind.costs}
        self._rivals = {term: total.terms for total in totals for term in total.terms if term in data.propositions}
        self.running = np.zeros((len(self._index), len(data.turn)), np.bool_)  # by action type, then by moment
        for taken, last in spans:
            self.running[taken.type, taken.moment : last + 1] = True
        self.running &= data.elapsed > 0
        for taken, _ in spans:
            self.running[taken.type, taken.moment] = True

    def ruled(self) -> set[Term]:
        """Return the quantities that change only when a term of some stated rule does."""
        return {
            term
            for panel, term, rows in self._changes()
            if self.findings.causes(term) and self._foreseen(panel, term, rows, actions=False).mean() >= RULED
        }

    def surprises(self) -> Iterator[Surprise]:
        """Yield the quantities that fail the test: on all turns, if they hardly changed on those held out."""
        for panel, term, rows in self._changes():
            held_out = self.data.held_out[panel.moment[rows]]
            foreseen = self._foreseen(panel, term, rows)
            judged, turns = (foreseen[held_out], "on held-out turns") if held_out.sum() >= 10 else (foreseen, "in all")
            if len(judged) >= LEAST_CHANGES and judged.mean() < EXPLAINED:
                text = f"{judged.sum()} of its {len(judged)} changes {turns} were foreseen"
                yield Surprise(term, text, np.unique(panel.moment[rows[~foreseen]]))

    def _changes(self) -> Iterator[tuple[Panel, Term, Rows]]:
        for panel in self.data.panels.values():
            for term in self.data.quantities(panel):
                if len(rows := panel.steps[panel.change(term, panel.steps) != 0]):
                    yield panel, term, spread(rows, MOST_CHANGES)

    def _foreseen(self, panel: Panel, term: Term, rows: Rows, actions: bool = True) -> Mask:
        way = np.sign(panel.change(term, rows))
        foreseen = (way < 0) & (term in self._spent) & actions
        for influence in self.findings.into(term):
            if foreseen.all():
                break
            if influence.kind == "action":
                running = self.running[self._index[influence.cause], panel.moment[rows]]
                foreseen |= running & (way == influence.sign) & actions
            elif self.data.ever(influence.cause) or influence.cause in self._rivals:
                foreseen |= self._pushed(panel, influence, rows, way)
        return foreseen

    def _pushed(self, panel: Panel, influence: Influence, rows: Rows, way: np.ndarray) -> Mask:
        data, before, turned = self.data, panel.before[rows], panel.elapsed[rows] > 0
        if (cause := data.seen_from(panel, influence.cause, influence.relation)) is None:
            return np.zeros(len(rows), np.bool_)
        if influence.kind == "direct":  # a stock that falls though it is being filled has reached a limit or been spent
            pushed = turned & (cause[before] != 0) & ((np.sign(cause[before]) * influence.sign == way) | (way < 0))
        elif influence.kind == "limit":
            pushed = turned & (cause[rows] <= cause[before])
        else:
            pushed = np.sign(cause[rows] - cause[before]) * influence.sign == way
        for rival in self._rivals.get(influence.cause, ()):  # its size is relative to another of these, whichever held
            if (held := data.seen_from(panel, rival)) is not None:
                pushed |= held[rows] != held[before]
        circumstances = [data.holds(panel, each) for each in influence.conditions if influence.effect not in each.terms]
        for values in (*circumstances, data.seen_from(panel, influence.times) if influence.times else None):
            if values is not None:
                pushed |= (values[rows] != values[before]) & (cause[rows] != 0)
        return np.asarray(pushed)
