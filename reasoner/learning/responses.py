"""A quantity as the response of a regression: the cases to explain it on, and how a law fares on them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reasoner.domain import Condition, Influence, Term
from reasoner.learning.features import FEW_PROPOSITIONS, Features, families, flags
from reasoner.learning.findings import Findings, shown, tidy
from reasoner.learning.fitting import Fit, grain_of, surprise
from reasoner.learning.observations import NO_ROW, Mask, Observations, Panel, Rows, Values, spread

MOST_ROWS = 1000
RARE_ROWS = 30  # added for each term that is seldom other than 0
EXACT = 0.8  # the share of cases that an exact law must fit
LEAST_CHANGES = 3
SURE_BITS = 12.0


class Cases:
    """Sightings of one entity type at which something had changed, with the features' values and changes."""

    def __init__(self, data: Observations, features: Features, held_out: bool) -> None:
        self.features, self.panel = features, (panel := features.panel)
        moving = np.array(
            [values for factor, values in features.factors.items() if factor.summed or not factor.relation]
        )
        changed = (moving != moving.take(panel.before, axis=-1)).any(axis=0) if len(moving) else False
        fresh = np.flatnonzero(((panel.before == NO_ROW) | changed) & (data.held_out[panel.moment] == held_out))
        self.rare = [flag for flag in flags(data, panel) if panel[flag].mean() < 1 - EXACT]
        rare = (fresh[values[fresh] != 0] for values in moving if np.count_nonzero(values) < len(values) / 10)
        self.rows = np.unique(np.concatenate([spread(fresh, MOST_ROWS), *(spread(rows, RARE_ROWS) for rows in rare)]))
        self.earlier = np.where(panel.before[self.rows] == NO_ROW, self.rows, panel.before[self.rows])
        self.levels = features.at(self.rows)
        self.changes = self.levels - features.at(self.earlier)


class Response(NamedTuple):
    """A quantity to explain, on the cases in which no conditional rule is acting on it."""

    term: Term
    cases: Cases
    clean: Mask
    levels: Values
    changes: Values
    grain: float
    rank: tuple[bool, float]  # the lowest has the first claim on an equation
    doubt: float = 1.0  # multiplies the price of a term

    @property
    def causes(self) -> Values:
        """The features' values on the clean cases."""
        return self.cases.levels.compress(self.clean, axis=1)

    @property
    def cause_changes(self) -> Values:
        return self.cases.changes.compress(self.clean, axis=1)

    def law(self, fit: Fit) -> Values:
        """Return what a law gives on the clean cases."""
        return np.asarray(np.array(fit.weights) @ self.cases.levels[list(fit.support)][:, self.clean] + fit.constant)

    def among(self, kept: Mask) -> "Response":
        """Return the response on some of its cases."""
        clean = self.clean.copy()
        clean[self.clean] = kept
        return self._replace(clean=clean, levels=self.levels[kept], changes=self.changes[kept])


def response_of(data: Observations, findings: Findings, term: Term, cases: Cases, calm: bool = True) -> Response:
    """Return a quantity as something to explain; unless `calm`, also where a proposition wipes it out."""
    panel, stated = cases.panel, findings.into(term)
    clean = unruled(data, findings, panel, term, cases.rows, cases.earlier)
    if clean.mean() < 0.25 and any(each.kind == "indirect" and each.conditions for each in stated):
        clean[:] = False  # the rules give its law, and the few cases that they leave could be fitted by luck
    if calm:
        clean &= ~_wiped(data, panel, term)[[cases.rows, cases.earlier]].any(axis=0)
    values = _before_bonuses(data, findings, panel, term)
    levels = values[cases.rows][clean]
    changes = levels - values[cases.earlier][clean]
    grain = grain_of(levels) if len(levels) else 1.0
    shares = np.unique(np.rint(changes / grain), return_counts=True)[1] / max(len(changes), 1)
    variety = float(-shares @ np.log2(shares))
    return Response(term, cases, clean, levels, changes, grain, (bool(stated), -variety))


def tested(
    data: Observations, response: Response, fit: Fit, excuses: Sequence[Influence], floored: bool
) -> tuple[int, int]:
    """Return how many changes a law gets right, and how many there were, in the effect or by the law."""
    cases, weights = response.cases, np.array(fit.weights)
    now = response.law(fit)
    before = now - weights @ cases.changes[list(fit.support)][:, response.clean]
    now, before = (each.clip(0) if floored else each for each in (now, before))
    telling = (response.changes != 0) | (np.abs(now - before) >= response.grain)
    for excuse in excuses:
        telling &= ~data.holds(cases.panel, Condition((excuse.cause,)))[cases.rows[response.clean]]
    rounding = slack_of(response, fit)
    right = (np.abs(response.levels - now) <= rounding) & (np.abs(response.changes - now + before) <= rounding)
    right &= (response.changes == 0) | (response.changes * (now - before) > 0)
    return int((right & telling).sum()), int(telling.sum())


def exceptions(data: Observations, response: Response, fit: Fit) -> Iterator[Influence]:
    """Yield the propositions, the entity's or mine, under which a law fails, always the same way."""
    cases, errors = response.cases, fit.errors
    failing, rows = ~fit.obeyed, cases.rows[response.clean]
    seen = {flag: data.seen_from(cases.panel, flag) for flag in _switches(data, cases.panel)} if failing.any() else {}
    raised = {flag: values[rows] > 0 for flag, values in seen.items() if values is not None}
    for flag in sorted(raised, key=lambda flag: -(failing & raised[flag]).sum() / (raised[flag].sum() + 5)):
        failed, others = raised[flag] & failing, failing[~raised[flag]]
        if failed.sum() < LEAST_CHANGES or not len(others) or abs(np.sign(errors[failed]).mean()) < 0.8:
            continue
        wiped = bool((response.levels[raised[flag]] <= 0).mean() > 0.9 and errors[failed].mean() < 0)
        marked = failed.sum() >= max(15, raised[flag].sum() / 2, failing.sum() / 2)
        if (wiped or marked) and surprise(failed.sum(), raised[flag].sum(), others.mean()) >= SURE_BITS:
            failing &= ~failed
            text = f"{response.term} {'fell to 0' if wiped else 'left its law'} in {failed.sum()} cases of {flag}"
            size, sign = 1.0 if wiped else tidy(errors[raised[flag]].mean()), int(np.sign(errors[failed].sum()))
            relation = data.join(flag, response.term)
            yield Influence("depends", flag, response.term, sign, shown(text), relation, size, proportional=wiped)


def slack_of(response: Response, fit: Fit) -> float:
    """Return how far a law may be off: each division can lose nearly 1."""
    return 0.9 * np.count_nonzero(np.array(fit.weights) % 1) + response.grain / 20


def _switches(data: Observations, panel: Panel) -> list[Term]:
    """Return the propositions, an entity's or mine, that could make an exception to a law."""
    many = {term for family in families(data, data.me) if len(family) > FEW_PROPOSITIONS for term in family}
    mine = [term for term in data.me.varying if term in data.propositions and term not in many]
    return list(dict.fromkeys(flags(data, panel) + mine))


def _wiped(data: Observations, panel: Panel, term: Term) -> Mask:
    """Return the rows in which a proposition holds that wipes out a quantity, as disorder does science.

    Its law is sought on the other rows, for exceptions that are common would hide it.
    """
    values, wiped = panel[term], np.zeros(len(panel), np.bool_)
    fell = panel.steps[(values[panel.steps] <= 0) & (values[panel.before[panel.steps]] > 0)]
    for flag in _switches(data, panel) if len(fell) >= LEAST_CHANGES else ():
        if (seen := data.seen_from(panel, flag)) is not None:
            onsets = np.count_nonzero(seen[fell] > seen[panel.before[fell]])
            if onsets >= LEAST_CHANGES and np.mean(values[seen > 0] > 0) < 0.25 * np.mean(values[seen == 0] > 0):
                wiped |= seen > 0
    return wiped


def _acting(data: Observations, findings: Findings, panel: Panel, term: Term) -> Iterator[tuple[Influence, Mask]]:
    """Yield each conditional rule on a term, with the rows in which it acts."""
    for rule in findings.into(term):
        if (
            rule.source.kind != "demonstration"
            and (rule.kind == "depends" or rule.conditions)
            and data.ever(rule.cause)
        ):
            present = Condition((rule.cause,), 1.0 if rule.kind == "depends" else -np.inf)
            scaled = [Condition((rule.times,), 1e-9)] if rule.times else []
            yield rule, np.all([data.holds(panel, each) for each in (present, *scaled, *rule.conditions)], axis=0)


def _before_bonuses(data: Observations, findings: Findings, panel: Panel, term: Term) -> Values:
    """Return a quantity as it would be without the percentages that the rules add, for where they hardly ever rest."""
    bonuses = (
        rule.magnitude * acts
        for rule, acts in _acting(data, findings, panel, term)
        if rule.proportional and rule.sign > 0
    )
    values = panel[term] / sum(bonuses, np.ones(len(panel)))
    return np.asarray(np.ceil(values - 1e-6) if (panel[term] % 1 == 0).all() else values, np.float32)


def unruled(data: Observations, findings: Findings, panel: Panel, term: Term, rows: Rows, earlier: Rows) -> Mask:
    """Return the steps in which no conditional rule acts on a term; all, if few are and the rules only scale it."""
    ruled, given = np.zeros(len(panel), dtype=np.bool_), False
    for rule, acts in _acting(data, findings, panel, term):
        ruled, given = ruled | acts, given or (not rule.proportional and acts.mean() > 0.2)
    clean = ~(ruled[rows] | ruled[earlier])
    return clean if given or clean.sum() >= 0.1 * len(clean) else np.ones_like(clean)
