"""Likelihood influences: what makes a proposition that matters more or less likely (Hinrichs & Forbus, section 3.2)."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from reasoner.domain import Influence, Term
from reasoner.learning.features import Features
from reasoner.learning.findings import Findings, shown, tidy
from reasoner.learning.history import NO_ROW, History, Mask, Panel, Rows, Values, spread

MOST_CAUSES = 3
MOST_QUIET = 4000  # cases in which nothing happened
SURE_BITS, SUSPECT_BITS = 6.0, 3.5  # that a cause must save, beyond those that name it


class Risk(NamedTuple):
    """The turns at whose end a proposition could have switched, and whether it did."""

    rows: Rows
    switched: Mask
    direction: int  # +1: it became true


def standing(history: History) -> Iterator[Term]:
    """Yield the propositions that held of every entity when it was first seen, and were never regained."""
    for panel in history.panels.values():
        first = panel.values[panel.before == NO_ROW]
        for column in np.flatnonzero(first.all(axis=0)) if len(first) else ():
            term = panel.terms[column]
            lasting = term in history.propositions and (not term.argument or panel[term].mean() > 0.9)
            if lasting and not (panel.change(term, panel.steps) > 0).any():
                yield term


def find_existence(history: History, held: tuple[Term, ...], findings: Findings) -> None:
    """Add that a count depends on what holds of each counted entity for as long as it exists."""
    for relation in history.domain.relations:
        panel = history.panels[relation.object]
        for term in held if relation.count else ():
            if relation.count and term.entity == panel.entity and not term.argument and panel[term].all():
                source = shown(f"it held of every {panel.entity} counted, in all {len(panel)} cases")
                findings.add(Influence("depends", term, relation.count, 1, source, relation.name))


def find_chances(
    history: History, features: Mapping[str, Features], held: tuple[Term, ...], findings: Findings
) -> None:
    """Add likelihood influences on the propositions that are goals or causes, and that no action simply sets."""
    matter = [*(top.term for top in history.domain.tops), *(each.cause for each in findings.influences)]
    for term in dict.fromkeys(matter):
        certain = any(each.magnitude >= 0.5 for each in findings.into(term, "action", "depends"))
        if term in history.propositions and not certain and (term in held or history.ever(term)):
            candidates = features[term.entity]
            risk = _risk(history, candidates.panel, term, term in held)
            if 2 <= risk.switched.sum() < len(risk.rows):
                _explain(history, candidates, term, risk, findings)


def _risk(history: History, panel: Panel, term: Term, held: bool) -> Risk:
    """Return the cases at risk. An entity that vanishes loses whatever stood of it."""
    following = np.minimum(panel.moment + 1, len(history.turn) - 1)
    rows = np.flatnonzero((following > panel.moment) & (history.elapsed[following] > 0) & ((panel[term] > 0) == held))
    gone = panel.after[rows] == NO_ROW
    switched = np.where(gone, held, (panel[term][panel.after[rows]] > 0) != held)
    kept = np.sort(np.r_[np.flatnonzero(switched), spread(np.flatnonzero(~switched), MOST_QUIET)])
    return Risk(rows[kept], switched[kept], -1 if held else 1)


def _explain(history: History, features: Features, term: Term, risk: Risk, findings: Findings) -> None:
    values = features.at(risk.rows).astype(np.float64)
    scale = values.std(axis=1)
    own = ~features.foreign | features.summed
    allowed = np.flatnonzero(own & features.single & (scale > 0) & features.without(history.propositions | {term}))
    standard = (values[allowed] - values[allowed].mean(axis=1, keepdims=True)) / scale[allowed, None]
    price = np.log2(len(allowed) + 1) + 2 * features.foreign[allowed]
    chosen: list[int] = []
    saved: list[float] = []
    slopes, chance, bits = _logistic(standard[chosen], risk.switched)
    while len(chosen) < min(MOST_CAUSES, len(allowed)):
        others = [index for index in range(len(allowed)) if index not in chosen]
        fits = {index: _logistic(standard[[*chosen, index]], risk.switched) for index in others}
        best = min(fits, key=lambda index: fits[index][2] + price[index])
        if (saving := bits - fits[best][2] - price[best]) + np.log2(len(allowed) + 1) / 2 < SUSPECT_BITS:
            break
        chosen.append(best)
        saved.append(saving + np.log2(len(allowed) + 1) / 2)
        slopes, chance, bits = fits[best]
    for index, slope, saving in zip(allowed[chosen], slopes, saved, strict=True):
        factor, seen = features.all[index][0], values[index]
        text = (
            f"{factor} averaged {seen[risk.switched].mean():.2g} before the {risk.switched.sum()} times that {term} "
            f"{'began' if risk.direction > 0 else 'ended'}, and {seen[~risk.switched].mean():.2g} otherwise"
        )
        size = slope / scale[index] * (chance * (1 - chance)).mean() * risk.direction
        sign = 1 if size > 0 else -1
        influence = Influence("likelihood", factor.terms[0], term, sign, shown(text), factor.relation, tidy(size))
        (findings.add if saving >= SURE_BITS else findings.ask)(influence)


def _logistic(features: Values, outcome: Mask) -> tuple[Values, Values, float]:
    """Fit a logistic regression with a weak prior. Return the slopes, the chances, and the outcomes' bits."""
    design = np.vstack([features, np.ones(len(outcome))])
    prior = np.diag([0.1] * len(features) + [1e-6])
    weights = np.r_[np.zeros(len(features)), np.log(outcome.mean() / (1 - outcome.mean()))]
    for _ in range(12):
        chance = 1 / (1 + np.exp(-np.clip(weights @ design, -30, 30)))
        curvature = (design * (chance * (1 - chance))) @ design.T + prior
        step = np.linalg.solve(curvature, design @ (outcome - chance) - prior @ weights)
        if (longest := np.abs(step).max()) < 0.02:
            break
        weights += step / max(1.0, longest / (1 + np.abs(weights).max() / 4))
    return weights[:-1], chance, float(-np.log2(np.where(outcome, chance, 1 - chance)).sum())
