"""Likelihood influences: what makes a proposition that matters more or less likely (Hinrichs & Forbus, section 3.2)."""

from collections.abc import Callable, Iterator, Mapping, Set
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reasoner.domain import Influence, Term
from reasoner.learning.features import Features
from reasoner.learning.findings import Findings, shown, tidy
from reasoner.learning.observations import NO_ROW, Mask, Observations, Panel, Rows, Values, spread

DECIDED = 0.8  # the share of its uncertainty that the present must remove, or a proposition is predicted instead
PRIOR = 0.005  # the precision of the prior on a cause's log odds over its whole range
CONVERGED = 0.05  # a fit ends when Newton's next step promises less than half of this, in nats
MOST_QUIET = 1500  # cases in which nothing happened
SURE_BITS = (6.0, 2.5, 12.0)  # that the first, second and third cause must save, beyond its price
SUSPECT_BITS = 1.5
EVENTS_FOR_THREE = 30  # causes: with fewer events, the third is only a question


class Trials(NamedTuple):
    """Cases in which a proposition could have come out either way, and how it did."""

    rows: Rows
    happened: Mask
    direction: int  # +1: what happened is that it was true; -1: false
    words: str  # describes what happened, with {} for how often
    weight: float  # how many uneventful cases each of those kept stands for


class Cause(NamedTuple):
    feature: int
    saved: float  # bits
    slope: float  # the mean change in the chance for a unit of it


def standing(data: Observations) -> Iterator[Term]:
    """Yield the propositions that held of every entity when it was first seen, and were never regained."""
    for panel in data.panels.values():
        first = panel.values[panel.before == NO_ROW]
        for column in np.flatnonzero(first.all(axis=0)) if len(first) else ():
            term = panel.terms[column]
            lasting = term in data.propositions and (not term.argument or panel[term].mean() > 0.9)
            if lasting and not (panel.change(term, panel.steps) > 0).any():
                yield term


def find_existence(data: Observations, held: tuple[Term, ...], findings: Findings) -> None:
    """Add that a count depends on what holds of each counted entity for as long as it exists."""
    for relation in data.domain.relations:
        panel = data.panels[relation.object]
        for term in held if relation.count else ():
            if relation.count and term.entity == panel.entity and not term.argument and panel[term].all():
                source = shown(f"it held of every {panel.entity} counted, in all {len(panel)} cases")
                findings.add(Influence("depends", term, relation.count, 1, source, relation.name))


def find_likelihoods(
    data: Observations,
    features: Mapping[str, Features],
    held: tuple[Term, ...],
    bounds: Set[Term],
    findings: Findings,
) -> None:
    """Add likelihood influences on the propositions that are goals or causes, and that no action simply sets."""
    tops = [top.term for top in data.domain.tops]
    causes = [each.cause for each in findings.influences]
    # A quantity that has no other part in the model is likelier to be there for this.
    busy = {*causes, *findings.state, *findings.ruled, *bounds}
    # What an action chooses, such as a government, is no matter of chance; nor is a state on the way to it.
    choices = {each.effect[:2] for each in findings.influences if each.kind == "action" and each.effect.argument}
    ruled = {each.effect for each in data.domain.stated if each.kind in ("action", "likelihood", "wins")}
    ruled |= {each.cause for each in data.domain.stated if each.kind == "wins"}

    def follows(term: Term) -> set[Term]:
        """Return what follows from a term. From the count of a relation, so do the sums over that relation."""
        counted = {relation.name for relation in data.domain.relations if relation.count == term}
        sums = (each.effect for each in findings.influences if each.kind == "indirect" and each.relation in counted)
        return findings.downstream([term]).union(sums)

    for term in dict.fromkeys(tops + causes):
        if term in ruled or (term[:2] in choices and not findings.into(term, "action") and term not in tops):
            continue
        chosen = any(each.magnitude >= 0.5 for each in findings.into(term, "action", "depends"))
        if term in data.propositions and (term in held or data.ever(term)) and not (chosen and term.argument):
            candidates = features[term.entity]
            allowed = candidates.single & ~candidates.inherited
            allowed &= candidates.without(data.propositions | findings.downstream([term]))
            price = np.where(allowed, 3.0 * ~candidates.without(busy) + 10 * candidates.foreign, np.inf)
            present = _states(candidates.panel, term)
            found, explained = _causes(candidates, price, present, follows)
            if decided := explained >= DECIDED and term not in tops:
                _report(candidates, term, present, found, findings)
            if not chosen or term in tops:
                before = _switches(data, candidates.panel, term, term in held)
                found = _causes(candidates, price, before, follows)[0]
                # What decides it at the moment leaves room only for warnings that have no other part in the model.
                _report(candidates, term, before, [c for c in found if not (decided and price[c.feature])], findings)


def _report(features: Features, term: Term, trials: Trials, found: list[Cause], findings: Findings) -> None:
    for place, (cause, needed) in enumerate(zip(found, SURE_BITS, strict=False)):
        sure = cause.saved >= needed and (place < 2 or trials.happened.sum() >= EVENTS_FOR_THREE)
        (findings.add if sure else findings.ask)(_influence(features, term, trials, cause, found[0]))


def _trials(rows: Rows, happened: Mask, direction: int, words: str) -> Trials:
    quiet = spread(np.flatnonzero(~happened), MOST_QUIET)
    kept = np.r_[np.flatnonzero(happened), quiet]
    return Trials(rows[kept], happened[kept], direction, words, (~happened).sum() / max(len(quiet), 1))


def _states(panel: Panel, term: Term) -> Trials:
    """Return the cases for a proposition that the quantities of the same moment may decide."""
    return _trials(panel.turn_ends, panel[term][panel.turn_ends] > 0, 1, f"in the {{}} cases of {term}")


def _switches(data: Observations, panel: Panel, term: Term, held: bool) -> Trials:
    """Return the turns at whose end a proposition could have switched. What vanishes loses whatever stood of it."""
    following = np.minimum(panel.moment + 1, len(data.turn) - 1)
    rows = np.flatnonzero((following > panel.moment) & (data.elapsed[following] > 0) & ((panel[term] > 0) == held))
    switched = np.where(panel.after[rows] == NO_ROW, held, (panel[term][panel.after[rows]] > 0) != held)
    return _trials(
        rows, switched, -1 if held else 1, f"before the {{}} times that {term} {'ended' if held else 'began'}"
    )


def _causes(
    features: Features, price: Values, trials: Trials, follows: Callable[[Term], set[Term]]
) -> tuple[list[Cause], float]:
    """Choose causes one by one, each at a price in bits, first any that is free, sure and not far behind.

    What a chosen cause follows from is passed over: the two move together, and either could take the wrong sign.
    Return them, and the share of the uncertainty that they remove.
    """
    if not 2 <= trials.happened.sum() < len(trials.rows):
        return [], 0.0
    values = features.at(trials.rows).astype(np.float64)
    scale = np.ptp(values, axis=1)
    candidates = np.flatnonzero((price < np.inf) & (scale > 0)).tolist()
    standard = (values - values.mean(axis=1, keepdims=True)) / np.maximum(scale, 1e-9)[:, None]
    saved: dict[int, float] = {}
    slopes, chance, bits = _logistic(standard[[]], trials.happened)
    at_first = bits
    while len(saved) < min(len(SURE_BITS), len(candidates)):
        fits = {i: _logistic(standard[[*saved, i]], trials.happened) for i in candidates if i not in saved}
        enough = max(SURE_BITS[len(saved)], (bits - min(fit[2] for fit in fits.values())) / 4)
        free = [i for i in fits if price[i] == 0 and bits - fits[i][2] >= enough]
        best = min(free or fits, key=lambda index: fits[index][2] + price[index])
        if (saving := bits - fits[best][2] - price[best]) < SUSPECT_BITS:
            break
        saved[best] = saving
        slopes, chance, bits = fits[best]
        candidates = [i for i in candidates if i in saved or _term(features, best) not in follows(_term(features, i))]
    weights = np.where(trials.happened, 1, trials.weight)
    odds = chance / (trials.weight * (1 - chance) + chance)  # the chance among all cases, not just those kept
    steepness = np.average(odds * (1 - odds), weights=weights) * trials.direction
    causes = [Cause(i, saved[i], slope / scale[i] * steepness) for i, slope in zip(saved, slopes, strict=True)]
    return causes, 1 - bits / at_first


def _term(features: Features, feature: int) -> Term:
    return features.all[feature][0].terms[0]


def _influence(features: Features, term: Term, trials: Trials, cause: Cause, chief: Cause) -> Influence:
    (factor,) = features.all[cause.feature]
    seen = features.factors[factor][trials.rows]
    when = trials.words.replace("{}", str(trials.happened.sum()), 1)
    then, otherwise = seen[trials.happened].mean(), seen[~trials.happened].mean()
    text = f"{factor} averaged {then:.2g} {when}, and {otherwise:.2g} otherwise"
    sign = 1 if cause.slope > 0 else -1
    influence = Influence("likelihood", factor.terms[0], term, sign, shown(text), factor.relation, tidy(cause.slope))
    (hazard,) = features.all[chief.feature]
    levels = features.factors[hazard][trials.rows]
    usual = float(levels[~trials.happened].mean())
    if cause != chief and not hazard.relation and levels.min() >= 0 and 0 < 3 * usual <= levels[trials.happened].mean():
        return replace(
            influence, times=hazard.terms[0], typical=tidy(usual)
        )  # it matters only as far as there is danger
    return influence


def _logistic(features: Values, outcome: Mask) -> tuple[Values, Values, float]:
    """Fit a logistic regression with a weak prior. Return the slopes, the chances, and the outcomes' bits."""
    design = np.vstack([features, np.ones(len(outcome))])
    prior, signs = np.r_[np.full(len(features), PRIOR), 1e-6], np.where(outcome, -1, 1)

    def cost(weights: Values) -> float:
        return float(np.logaddexp(0, signs * (weights @ design)).sum() + prior @ weights**2 / 2)

    weights = np.r_[np.zeros(len(features)), np.log(outcome.mean() / (1 - outcome.mean()))]
    least = cost(weights)
    while True:
        chance = 1 / (1 + np.exp(-np.clip(weights @ design, -30, 30)))
        curvature = (design * (chance * (1 - chance))) @ design.T + np.diag(prior)
        slope = design @ (outcome - chance) - prior * weights
        step = np.linalg.solve(curvature, slope)
        if step @ slope < CONVERGED:  # a step that overshoots may gain little, though much is still to be had
            return weights[:-1], chance, least / np.log(2)
        while (lower := cost(weights + step)) > least - 0.1 * step @ slope:
            step /= 2
        weights, least = weights + step, lower
