"""Equation discovery: the indirect influences, by which one quantity follows others within a moment.

An equation has no direction, so the effect is chosen by causal ordering. A sum over related entities is an effect of
its parts. Otherwise an equation goes to the quantity that the rules do not already drive and whose changes vary most,
for an effect changes whenever any of its causes does. A law that would close a loop is sought again without it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from reasoner.domain import Condition, Influence, InfluenceKind, Relation, Term
from reasoner.learning.features import Features
from reasoner.learning.findings import Findings, shown, tidy
from reasoner.learning.fitting import ROUNDING, Fit, SparseRegression, forward, least_squares
from reasoner.learning.observations import Mask, Observations, Values, spread
from reasoner.learning.responses import (
    EXACT,
    LEAST_CHANGES,
    RARE_ROWS,
    Cases,
    Response,
    exceptions,
    response_of,
    slack_of,
    tested,
)

PERFECT = 0.985  # in a law that fits fewer, a further term may have been picked to fit some exceptions by luck,
DOUBT = 8.0  # and so costs this many times as much
MOSTLY = 0.6  # the share of cases that a sum must fit, and the share of variation that an inexact law must explain
SUSPECT = 0.4  # a sum that fits this many is worth completing, and an inexact law that explains this much, a question
SURE_CHANGES = 50  # an inexact law from fewer is only a question


class EquationDiscovery:
    """The search for indirect influences, which it adds to the findings."""

    def __init__(self, data: Observations, features: Mapping[str, Features], findings: Findings) -> None:
        self.data, self.findings = data, findings
        self._derived = {each.effect for each in findings.influences if each.kind == "indirect" and not each.conditions}
        every = [Cases(data, each, held_out=False) for each in features.values() if each.all]
        self._held_out = {cases.panel.entity: Cases(data, cases.features, held_out=True) for cases in every}
        responses = [
            response_of(self.data, self.findings, term, cases)
            for cases in every
            for term in data.quantities(cases.panel)
        ]
        changing = (each for each in responses if np.count_nonzero(each.changes) >= LEAST_CHANGES)
        self._responses = sorted(changing, key=lambda each: each.rank)

    def find_sums(self) -> None:
        """Add the laws of quantities that are sums over related entities. A sum goes to the law that is shortest."""
        found = [(fit, response) for response in self._unexplained() if (fit := self._sum(response))]
        taken = set[tuple[str, int]]()
        for fit, response in sorted(found, key=lambda each: _shortness(each[0])):
            summed = response.cases.features.summed
            parts = {(response.term.entity, index) for index in fit.support if summed[index]}
            free = taken.isdisjoint(parts) and self._allowed(response)[list(fit.support)].all()
            if free and self._accept(response, fit):
                taken |= parts

    def find_exact(self) -> None:
        """Add the other laws that hold but for rounding and some exceptions."""
        for response in self._unexplained():
            self._try(response, self._portion)
        for response in self._unexplained():
            if not self._try(response, self._exact) and (fit := self._clipped(response)):
                self._accept(response, fit, floored=True)

    def _try(self, response: Response, search: Callable[[Response], Fit | None]) -> bool:
        """Search, and again without the exceptions that a proposition excuses; tell whether that gave a law."""
        fit = search(response)
        if excuses := list(exceptions(self.data, response, fit)) if fit else []:
            raised = (self.data.holds(response.cases.panel, Condition((each.cause,))) for each in excuses)
            response = response.among(~np.any(list(raised), axis=0)[response.cases.rows[response.clean]])
            fit = search(response)
        if fit and len(fit.support) > 1 and fit.obeyed.mean() < PERFECT:
            fit = search(response._replace(doubt=DOUBT))
        needed = 0.9 if fit and (len(fit.support) > 1 or search == self._portion) else EXACT  # more room for luck
        return fit is not None and fit.obeyed.mean() >= needed and self._accept(response, fit, excuses)

    def find_inexact(self) -> None:
        """Add monotonic influences on the quantities that have no exact law, or ask about them."""
        chosen = {kind.term.argument for kind in self.data.domain.actions} - {""}
        for response in self._unexplained():
            # What never falls is a tally, and no function of what does; what an action names is set by that action.
            if response.changes.min() < 0 and response.term.argument not in chosen:
                self._inexact(response)

    def _unexplained(self) -> list[Response]:
        done = self.findings.state | self.findings.solved | self.findings.ruled
        return [each for each in self._responses if each.term not in done]

    def _allowed(self, response: Response) -> Mask:
        """Return the features that could be causes. A rare proposition can only be an exception."""
        cases = response.cases
        follow = {response.term, *cases.rare} | self.findings.downstream([response.term])
        parts = {(each.cause, each.relation) for term in follow for each in self.findings.into(term, "indirect")}
        parts -= {(each.cause, each.relation) for each in self.findings.into(response.term, "indirect")}
        echoes = [each[0].summed and (each[0].terms[0], each[0].relation) in parts for each in cases.features.all]
        return cases.features.without(follow) & ~np.array(echoes)

    def _stated(self, response: Response) -> Mask:
        """Return the features that are already known to be causes."""
        features, known = response.cases.features, self.findings.into(response.term, "indirect")
        causes = {(influence.cause, influence.relation) for influence in known}
        return np.array([(each[0].terms[0], each[0].relation) in causes for each in features.all]) & features.single

    def _search(self, response: Response, allowed: Mask, given: Fit | None = None) -> tuple[Fit, Fit]:
        """Return the best law among some features, and the best constant. `given` is taken off the effect first."""
        cases, levels, changes = response.cases, response.levels, response.changes
        if given:
            levels = levels - (np.array(given.weights) @ cases.levels[list(given.support)])[response.clean]
            changes = changes - (np.array(given.weights) @ cases.changes[list(given.support)])[response.clean]
        stated, derived = self._stated(response), ~cases.features.without(self._derived)
        bits = np.where(stated, 0.2, response.doubt + 0.05 * derived) * max(10, 0.015 * len(levels))
        candidates = cases.features.candidates(response.causes, allowed, bits, stated)
        search = SparseRegression(candidates, levels, response.grain)
        return search.best((response.cause_changes, changes)), search.null

    def _sum(self, response: Response) -> Fit | None:
        """Return a law that is mostly a sum over related entities, with whatever else it takes.

        A further term, such as trade from routes, can spoil most values. It leaves most changes alone, so they propose.
        """
        cases = response.cases
        if not (summed := cases.features.summed & self._allowed(response)).any():
            return None
        changes = response.cause_changes
        moved = (changes != 0) | (response.changes != 0)
        agreement = summed * (moved & (changes == response.changes)).sum(axis=1) / moved.sum(axis=1).clip(1)
        if agreement[best := int(agreement.argmax())] >= SUSPECT:
            errors = response.levels - cases.levels[best, response.clean]
            fit = self._completed(response, Fit((best,), (1.0,), 0.0, errors, errors == 0, np.inf))
            if fit.obeyed.mean() >= EXACT:
                return fit
        if not _is_promising(response, summed | self._stated(response), 2):
            return None
        fit, null = self._search(response, summed | self._stated(response))
        if len(fit.support) > 1 and fit.obeyed.mean() < EXACT:  # what is missing may not be a sum at all
            fit, null = self._search(response, np.arange(len(summed)) == fit.support[0])
        likely = summed[list(fit.support)].any() and fit.obeyed.mean() >= SUSPECT and fit.bits <= 0.55 * null.bits
        needed = PERFECT if np.any(np.array(fit.weights) % 1) or len(fit.support) > 2 else MOSTLY
        if likely and (fit := self._completed(response, fit)).obeyed.mean() >= needed:
            return fit
        return self._scaled_sum(response, summed)

    def _scaled_sum(self, response: Response, summed: Mask) -> Fit | None:
        """Return a law such as 1.5 × (a sum + another term), which holds only to within the rounding."""
        levels, effect = response.causes, response.levels
        centred, wanted = levels - levels.mean(axis=1, keepdims=True), effect - effect.mean()
        support = forward(centred, wanted, summed, 1, least_gain=MOSTLY).support
        others = np.flatnonzero(self._allowed(response) & response.cases.features.plain).tolist()
        for extra in ([], *([each] for each in others)) if support and np.ptp(effect) >= 6 else ():
            fit = _rounded(response, support + extra)
            close = fit.obeyed.mean() >= MOSTLY and fit.errors[fit.obeyed].var() <= min(0.12, 0.03 * wanted.var())
            if close and np.ptp(fit.weights) <= 0.1 * fit.weights[0]:
                return fit
        return None

    def _completed(self, response: Response, total: Fit) -> Fit:
        """Return a sum with whatever else explains its exceptions."""
        if total.obeyed.all():
            return total
        allowed = self._allowed(response)
        allowed[list(total.support)] = False
        rest, _ = self._search(response, allowed, total)
        if not rest.support or rest.obeyed.mean() < PERFECT:
            return total
        return rest._replace(support=total.support + rest.support, weights=total.weights + rest.weights)

    def _portion(self, response: Response) -> Fit | None:
        """Return the law that a quantity is a share of another, as science is of trade, with what else is stated.

        It comes before other laws, for the parts of a whole would be explained exactly by each other.
        """
        features, levels, effect = response.cases.features, response.causes, response.levels
        if not len(products := np.flatnonzero(self._allowed(response) & (features.whole > 0))):
            return None
        stated = [each for each in np.flatnonzero(self._stated(response)).tolist() if levels[each].any()]
        plain = ~levels[stated].any(axis=0)  # the cases in which the share is all that there is
        portions = levels[products] / features.whole[products, None]
        best = int((np.abs(effect - portions) <= ROUNDING)[:, plain].sum(axis=1).argmax())
        rest = effect - portions[best]
        extras = [float(np.rint(np.median(rest[x != 0] / x[x != 0]))) for x in levels[stated]]
        errors = rest - np.array(extras) @ levels[stated]
        weights = (1 / features.whole[products[best]], *extras)
        fits = [Fit((int(products[best]), *stated), weights, 0.0, errors, np.abs(errors) <= ROUNDING, 0.0)]
        centred = portions[:, plain] - portions[:, plain].sum(axis=1, keepdims=True) / max(plain.sum(), 1)
        if scaled := forward(centred, effect[plain], np.ones(len(products)), 1, least_gain=0.1).support:
            # A bonus that always applies, such as 30% less science, scales the share.
            fits.append(_rounded(response, [int(products[scaled[0]]), *stated]))
        fit = fits[-1] if fits[-1].obeyed.mean() > fits[0].obeyed.mean() + 0.15 else fits[0]
        if fit.obeyed.mean() < SUSPECT:
            return None
        # Both factors must matter: no fixed multiple of either may do as well.
        wanted = (fit.errors + fit.weights[0] * levels[fit.support[0]])[fit.obeyed]
        rows = response.cases.rows[response.clean][fit.obeyed]
        for factor in features.all[fit.support[0]]:
            alone = np.vstack([features.factors[factor][rows], np.ones(len(rows))])
            if np.var(wanted - least_squares(alone, wanted) @ alone) <= 1.1 * fit.errors[fit.obeyed].var():
                return None
        kept = [place for place, weight in enumerate(fit.weights) if weight]
        return fit._replace(support=tuple(fit.support[i] for i in kept), weights=tuple(fit.weights[i] for i in kept))

    def _exact(self, response: Response) -> Fit | None:
        if not _is_promising(response, allowed := self._allowed(response), 4):
            return None
        fit, null = self._search(response, allowed)
        return fit if fit.support and fit.obeyed.mean() >= MOSTLY and fit.bits <= 0.5 * null.bits else None

    def _clipped(self, response: Response) -> Fit | None:
        """Return a law for a quantity that is often 0, if one holds wherever it would not go below 0."""
        above = response.levels > 0
        if response.levels.min() < 0 or above.mean() > 0.7 or above.sum() < RARE_ROWS:
            return None
        features, telling = response.cases.features, above.copy()
        allowed = self._allowed(response) & features.plain & features.without(self.data.propositions)
        for _ in range(3):  # each round adds the zeros that the last law got wrong
            fit, _ = self._search(response.among(telling), allowed)
            if not fit.support or fit.obeyed.mean() < MOSTLY:
                break
            errors = response.levels - response.law(fit).clip(0)
            fit = fit._replace(errors=errors, obeyed=np.abs(errors) <= response.grain / 10)
            if fit.obeyed[above].mean() >= EXACT and (~fit.obeyed).sum() <= 0.3 * above.sum():
                return fit
            telling[spread(np.flatnonzero(~fit.obeyed), above.sum() // 4)] = True
            allowed[list(fit.support)] = len(fit.support) > 1
        return None

    def _accept(self, response: Response, fit: Fit, excuses: Sequence[Influence] = (), floored: bool = False) -> bool:
        """Add a law if it foresees changes on the held-out turns; tell whether it did."""
        features, term = response.cases.features, response.term
        right, changes = tested(
            self.data, response_of(self.data, self.findings, term, self._held_out[term.entity]), fit, excuses, floored
        )
        proof = f", and it foresaw {right} of {changes} changes on held-out turns"
        if changes < 2 * LEAST_CHANGES:
            (right, changes), proof = tested(self.data, response, fit, excuses, floored), ""
        points = np.unique(response.cases.levels[list(fit.support)][:, response.clean][:, fit.obeyed], axis=1)
        fitted = sum(abs(weight) != 1 for weight in fit.weights) + (abs(fit.constant) > 0.45)
        is_lucky = right < (changes + changes**0.5) / 2  # not a standard error above half
        if is_lucky or points.shape[1] <= fitted:  # a line through two points is no discovery
            return False
        self.findings.solved.add(term)
        formula = features.formula(fit.support, fit.weights, fit.constant) + ", but never below 0," * floored
        text = f"{term} = {formula} in {fit.obeyed.sum()} of {len(fit.errors)} cases{proof}"
        found = influences_of(self.data, features, term, fit, "indirect", text)
        for influence in (*found, *self._violations(response, fit, floored), *self._memberships(response, fit)):
            self.findings.add(influence)
        return True

    def _violations(self, response: Response, fit: Fit, floored: bool) -> Iterator[Influence]:
        """Yield the exceptions to a law, from all cases, those in which it is wiped out too."""
        every = response_of(self.data, self.findings, response.term, response.cases, calm=False)
        errors = every.levels - every.law(fit).clip(0 if floored else -np.inf)
        return exceptions(
            self.data, every, fit._replace(errors=errors, obeyed=np.abs(errors) <= slack_of(response, fit))
        )

    def _memberships(self, response: Response, fit: Fit) -> Iterator[Influence]:
        """Yield the influences on a sum of whatever sets the number of its parts."""
        panel, features = response.cases.panel, response.cases.features
        factors = [(features.all[index][0], weight) for index, weight in zip(fit.support, fit.weights, strict=True)]
        for name in dict.fromkeys(factor.relation for factor, _ in factors if factor.summed):
            relation = self.data.relations[name]
            count = self.data.summed(relation, np.ones(len(self.data.panels[relation.object])))
            part = np.sum([weight * features.factors[f] for f, weight in factors if f.relation == name], axis=0)
            joined = count[panel.steps] - count[panel.before[panel.steps]]
            rows = panel.steps[joined > 0]
            gain = (part[rows] - part[panel.before[rows]]).sum() / max(joined[joined > 0].sum(), 1)
            if len(rows) < LEAST_CHANGES or gain * part.mean() <= 0:
                continue
            for cause, weight in self._counters(response, relation, count):
                text = (
                    f"one more {relation.object} ({name}) changed it by {gain:.2g}, on average over {len(rows)} times"
                )
                sign = int(np.sign(gain * weight))
                yield Influence("indirect", cause, response.term, sign, shown(text), magnitude=tidy(gain * weight))

    def _counters(self, response: Response, relation: Relation, count: Values) -> list[tuple[Term, float]]:
        """Return the quantities that set how many objects a relation has, with their weights."""
        if relation.count:
            return [(relation.count, 1.0)]
        cases, features = response.cases, response.cases.features
        levels = count[cases.rows]
        counted = response._replace(clean=np.ones(len(levels), np.bool_), levels=levels, grain=1.0)
        counted = counted._replace(changes=levels - count[cases.earlier])
        fit, _ = self._search(counted, self._allowed(response) & features.plain)
        weights = zip(fit.support, fit.weights, strict=True) if fit.obeyed.mean() >= EXACT else ()
        return [(features.all[index][0].terms[0], weight) for index, weight in weights]

    def _inexact(self, response: Response) -> None:
        """Regress a quantity's changes on those of others, wherever it was not at 0 and so free to move."""
        features = response.cases.features
        free = (response.levels != 0) | (response.changes != 0)
        changes, effect = response.cause_changes[:, free], response.changes[free]
        simple = features.single & ~features.inherited & features.without(self.data.propositions)
        allowed = self._allowed(response) & (simple | (features.whole > 0))
        known = ~features.without(self.findings.causes(response.term))
        merit = allowed * np.where(known, 2.0, np.where(features.foreign, 0.6 * (not known.any()), 1.0))
        merit = merit * np.where(features.without(self._derived | self.findings.solved), 1, 0.95)
        support, gains = forward(changes, effect, merit, 6)
        left = 1 - np.cumsum([0, *gains])[:-1]
        count = int(np.cumprod(np.array(gains) >= np.maximum(0.002, np.minimum(0.08, 0.25 * left))).sum())
        support, gains = support[:count], gains[:count]
        moved = effect != 0
        if not support or moved.sum() < 10 * LEAST_CHANGES or sum(gains) < SUSPECT:
            return
        weights = least_squares(changes[support].astype(np.float64), effect)
        led = (changes[support] * weights[:, None] * effect > 0).any(axis=0)[moved].mean()
        formula = features.formula(support, weights.tolist())
        text = f"{response.term} moved with {formula}, which explains {sum(gains):.0%} of {moved.sum()} changes"
        fit = Fit(tuple(support), tuple(weights.tolist()), 0.0, effect, moved, 0.0)
        test = response_of(self.data, self.findings, response.term, self._held_out[response.term.entity])
        missed = test.changes - weights @ test.cases.changes[support][:, test.clean]
        sure = min(sum(gains), led) >= MOSTLY and sum(gains) + led >= 1.5 and moved.sum() >= SURE_CHANGES
        for place, influence in enumerate(influences_of(self.data, features, response.term, fit, "indirect", text)):
            if sure and missed @ missed <= 0.5 * test.changes @ test.changes:
                for each in (influence, *self._memberships(response, fit)):
                    self.findings.add(each)
            elif place < 2 and led >= MOSTLY and influence.cause not in self.findings.causes(response.term):
                self.findings.ask(influence)


def _rounded(response: Response, support: list[int]) -> Fit:
    """Return the least-squares law on some features, which counts as right where it is less than 1 off."""
    design, obeyed = (
        np.vstack([response.causes[support], np.ones(len(response.levels))]),
        response.clean[response.clean],
    )
    for slack in (2, 1, 1):  # give up on the exceptions
        law = least_squares(design, response.levels, obeyed + 1e-6)
        obeyed = np.abs(errors := response.levels - law @ design) < slack
    return Fit(tuple(support), tuple(law[:-1].tolist()), float(law[-1]), errors, obeyed, np.inf)


def _shortness(fit: Fit) -> tuple[bool, float, int, float]:
    """Rank laws: the exact before the rounded, then by how often they hold and by their length."""
    rounded = float(np.abs(fit.errors[fit.obeyed]).mean())
    return rounded > 1e-3, -round(fit.obeyed.mean(), 1), len(fit.support), rounded


def _is_promising(response: Response, allowed: Mask, terms: int) -> bool:
    """Tell whether a few features go with a quantity's changes, or with their signs, enough to repay a search."""
    changes = response.cause_changes
    views = ((changes, response.changes), (np.sign(changes), np.sign(response.changes)))
    return any(sum(forward(causes, effect, allowed, terms).gains) >= SUSPECT for causes, effect in views)


def influences_of(
    data: Observations, features: Features, effect: Term, fit: Fit, kind: InfluenceKind, evidence: str
) -> Iterator[Influence]:
    """Yield an influence for each cause in a law. A product gives one for each factor, scaled by the other."""
    for index, weight in zip(fit.support, fit.weights, strict=True):
        feature = features.all[index]
        for factor in feature:
            other = next((each for each in feature if each is not factor), None)
            typical = (float(f"{features.factors[other].mean():.3g}") or 1.0) if other else 1.0
            for cause in factor.terms:
                yield Influence(
                    "depends" if cause in data.propositions else kind,
                    cause,
                    effect,
                    1 if weight * typical > 0 else -1,
                    shown(evidence),
                    relation=factor.relation,
                    magnitude=tidy(weight * typical),
                    times=other.terms[0] if other else None,
                    typical=typical,
                )
