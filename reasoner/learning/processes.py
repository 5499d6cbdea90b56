"""Direct influences: the rates that fill stocks, the limits that end their trends, and what reaching one brings."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from reasoner.domain import Domain, Influence, Term
from reasoner.learning.equations import influences_of
from reasoner.learning.features import Features
from reasoner.learning.findings import Findings, shown, tidy
from reasoner.learning.fitting import Fit, SparseRegression, grain_of, surprise
from reasoner.learning.observations import Mask, Observations, Panel, Rows, Values, spread
from reasoner.learning.responses import EXACT, LEAST_CHANGES, MOST_ROWS, SURE_BITS, unruled
from reasoner.model import Limit

STEADY = 0.2  # the share of a stock's changes that its rate must predict; the others are spending and limits


class Process(NamedTuple):
    """A stock, with the change that its rate would make at each of its panel's `turn_ends`."""

    stock: Term
    panel: Panel
    expected: Values


def find_processes(data: Observations, features: Mapping[str, Features], findings: Findings) -> list[Process]:
    """Add the direct influences. Of stocks that seem to share a rate, only those that follow it as closely count."""
    processes = []
    for each in features.values():
        panel, best = each.panel, dict[int, float]()
        for share, stock, fit, text in sorted(_rates(data, each, findings), key=lambda found: -found[0]):
            if share >= 0.95 * best.setdefault(fit.support[0], share):
                findings.state.add(stock)
                for influence in influences_of(data, each, stock, fit, "direct", text):
                    findings.add(influence)
                rates = np.array(fit.weights) @ each.at(panel.before[panel.turn_ends])[list(fit.support)]
                processes.append(Process(stock, panel, rates * panel.elapsed[panel.turn_ends] + fit.constant))
    return processes


def _rates(data: Observations, features: Features, findings: Findings) -> Iterator[tuple[float, Term, Fit, str]]:
    """Yield each quantity whose change a turn is a sum of others, with the share of its changes that are so."""
    panel = features.panel
    rows = spread(panel.turn_ends[~data.held_out[panel.moment[panel.turn_ends]]], MOST_ROWS)
    before, measured = features.at(panel.before[rows]), features.without(data.propositions)
    for term in data.quantities(panel):
        clean = unruled(data, findings, panel, term, rows, panel.before[rows])
        if np.count_nonzero(panel.change(term, rows[clean])) < 0.3 * np.count_nonzero(panel.change(term, rows)):
            clean[:] = True  # the turns that the rules leave alone are too few, and too quiet, to show a rate
        change, turns = panel.change(term, rows[clean]), panel.elapsed[rows[clean]].astype(np.float32)
        if term in findings.state | findings.solved or np.count_nonzero(change) < max(6, 0.1 * len(change)):
            continue
        allowed = features.without({term} | findings.downstream([term]))
        candidates = features.candidates(before.compress(clean, axis=1) * turns, allowed, max(16.0, 0.4 * len(change)))
        trend = change * np.sign(np.sign(change).sum() or 1) >= 0
        search = SparseRegression(candidates, change, grain_of(change), trend)
        fit = search.best()
        whole = [
            each for each, weight in zip(fit.support, fit.weights, strict=True) if measured[each] and not weight % 1
        ]
        if 0 < len(whole) < len(fit.support) and fit.obeyed.mean() < EXACT:  # the rest was fitted to exceptions by luck
            price = np.where(np.isin(np.arange(len(allowed)), whole), candidates.price, np.inf)
            fit = SparseRegression(candidates._replace(price=price), change, grain_of(change), trend).best()
        share, by_chance = (float(each.obeyed[change != 0].mean()) for each in (fit, search.null))
        simple = measured[list(fit.support)].all() and not np.any(np.array(fit.weights) % 1)
        needed = max(STEADY if simple else EXACT, by_chance + 0.1)
        if fit.support and share >= needed and fit.bits <= (0.6 if fit.support[1:] else 0.95) * search.null.bits:
            formula = features.formula(fit.support, fit.weights, fit.constant)
            yield share, term, fit, f"{term} changed by {formula} a turn in {fit.obeyed.sum()} of {len(change)} cases"


def find_limits(data: Observations, processes: list[Process], findings: Findings) -> Iterator[Limit]:
    """Yield the events that bookend each stock's trend, and add the influences of reaching them."""
    for process in processes:
        stock, panel, expected = process
        rows = panel.turn_ends
        reached = panel[stock][panel.before[rows]] + expected
        emptied = (panel.change(stock, rows) < 0) & (expected > 0)
        for direction, ended in ((1, emptied), (-1, (reached < 0) & (panel[stock][rows] >= 0))):
            if ended.sum() < LEAST_CHANGES:
                continue
            event = _bookend(data, panel, ended)
            bound = _bound(data, process, reached, ended) if direction > 0 else None
            if event or bound:
                trend = f"{'rising' if direction > 0 else 'falling'} {ended.sum()} times"
                text = f"{stock} stopped {trend}" + (f", on reaching {bound}" if bound else "")
                yield Limit(stock, direction, event or f"{stock} full", shown(text), bound)
            if direction > 0 and (event or bound):
                _outcomes(data, process, ended, float(np.median(reached[ended])), bound, findings)


def _bookend(data: Observations, panel: Panel, ended: Mask) -> str:
    """Return the event that best coincides with the ends of a trend, or nothing."""
    scores = {"": SURE_BITS}
    for (name, entity), times in data.events.items():
        if entity == panel.entity:
            happened = np.isin(panel.turn_ends, [panel.row(*time) for time in times])
            if (hits := (happened & ended).sum()) >= ended.sum() / 2:
                scores[name] = surprise(hits, ended.sum(), happened[~ended].mean() if not ended.all() else 1)
    return max(scores, key=scores.__getitem__)


def _bound(data: Observations, process: Process, reached: Values, ended: Mask) -> Term | None:
    """Return the quantity that a stock has reached when its trend ends, and not before."""
    panel = process.panel
    before, going = panel.before[panel.turn_ends], ~ended & (panel.change(process.stock, panel.turn_ends) > 0)
    scores: dict[Term | None, float] = {None: 0.8}
    for term in panel.terms if going.any() else ():
        if term != process.stock and term not in data.propositions:
            full = reached >= panel[term][before]
            scores[term] = float(full[ended].mean() - full[going].mean())
    return max(scores, key=scores.__getitem__)


def _outcomes(
    data: Observations, process: Process, ended: Mask, level: float, bound: Term | None, findings: Findings
) -> None:
    """Add an influence on each quantity that steps up when a stock is full and seldom otherwise, but not its echoes."""
    stock, panel, _ = process
    rows: Rows = panel.turn_ends
    stepped = {}
    for term in data.quantities(panel):
        change = panel.change(term, rows)
        rose = change > 0
        if (
            term not in (stock, bound)
            and rose[ended].mean() >= 0.75
            and rose[~ended].sum() <= 0.2 * (~ended).sum()
            and rose[ended].sum() >= 0.4 * rose.sum()
        ):
            stepped[term] = change[ended & rose]
    for term in sorted(stepped.keys() - findings.downstream(stepped)):
        step = float(np.median(stepped[term]))
        text = f"{term} rose by {step:g} in {len(stepped[term])} of the {ended.sum()} times that {stock} was full"
        findings.state.add(term)
        findings.add(Influence("limit", stock, term, 1, shown(text), magnitude=tidy(step / max(level, 1e-9))))


def find_rates(domain: Domain, findings: Findings) -> None:
    """Add, for each proposition that an action brings about at a cost, the rates that pay for it (section 3.2)."""
    costs = {kind.term: kind.costs for kind in domain.actions}
    for effect in list(findings.influences):
        if effect.kind == "action" and effect.sign > 0 and effect.effect.argument and effect.delay:
            for stock, cost in costs[effect.cause]:
                for rate in findings.into(stock, "direct") if cost > 0 else ():
                    if rate.sign > 0:
                        source = shown(f"{effect.cause} takes {cost:g} of {stock}, which {rate.cause} fills")
                        share = tidy(rate.magnitude / cost)
                        relation = rate.relation or effect.relation
                        findings.add(Influence("rate", rate.cause, effect.effect, 1, source, relation, share))
