"""Sparse regression: the search for a short law that is exact but for rounding and exceptions, as in BACON."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reasoner.learning.history import Mask, Values

MOST_TERMS = 7
ROUNDING = 0.75  # a whole number this near to a law's value obeys it
BLUR = 0.25  # the most of an effect's variance that may pass for rounding
EXCEPTION_BITS = 3.0  # to name a row that a law misses; its error costs more


class Fit(NamedTuple):
    """A law: the effect is `constant` plus the `weights` times the features in `support`."""

    support: tuple[int, ...]
    weights: tuple[float, ...]
    constant: float
    errors: Values  # by row, in units of the tolerance
    bits: float  # the length of a description of the law and its exceptions

    @property
    def obeyed(self) -> Mask:
        return np.abs(self.errors) <= 1


class Selection(NamedTuple):
    support: list[int]  # in the order chosen
    gains: list[float]  # the share of the effect's variation that each explains beyond those before it


def tolerance_of(values: Values) -> float:
    """Return how near to a law's value is exact."""
    return ROUNDING if (values == np.rint(values)).all() else 0.02 * float(values.std()) + 1e-9


def forward(features: Values, effect: Values, merit: Values | Mask, most: int, least_gain: float = 1e-6) -> Selection:
    """Choose features (rows) one by one by orthogonal least squares. `merit` scales a gain; 0 bars the feature."""
    sizes = np.einsum("ij,ij->i", features, features).astype(np.float64)
    floor, error = sizes * 1e-5 + 1e-9, effect.astype(np.float64)
    total = float(error @ error)
    basis: list[Values] = []
    chosen = Selection([], [])
    while len(basis) < most and total > 0 and len(sizes):
        gains = np.where(sizes > floor, (features @ error.astype(features.dtype)) ** 2 / np.maximum(sizes, floor), 0)
        best = int(np.argmax(gains * merit))
        if gains[best] * merit[best] <= least_gain * total:
            break
        direction = features[best].astype(np.float64)
        for earlier in basis:
            direction -= (direction @ earlier) * earlier
        direction /= np.linalg.norm(direction)
        basis.append(direction)
        sizes -= (features @ direction.astype(features.dtype)) ** 2
        error -= (error @ direction) * direction
        chosen.support.append(best)
        chosen.gains.append(float(gains[best] / total))
    return chosen


def least_squares(features: Values, effect: Values, weights: Values | None = None) -> Values:
    """Return the coefficient of each feature (row)."""
    weighted = features if weights is None else features * weights
    gram = (weighted @ features.T).astype(np.float64)
    gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 1e-10) + 1e-12
    return np.linalg.solve(gram, weighted @ effect)


class Search:
    """The search for one effect's law. `price` is in bits by feature, and is infinite for one that is barred."""

    def __init__(self, features: Values, effect: Values, price: Values, tolerance: float) -> None:
        self.features, self.effect, self.price, self.tolerance = features, effect.astype(np.float64), price, tolerance
        self._scaled = self.effect / tolerance
        self._fits: dict[frozenset[int], Fit] = {}
        self._trend: Mask | None = None
        self.null = self.fit(())

    def best(self, changes: tuple[Values, Values] | None = None, trend: Mask | None = None) -> Fit:
        """Return the shortest description found.

        The features' and the effect's `changes` suggest supports too; `trend` marks the rows likeliest to be lawful.
        """
        self._trend = trend if trend is not None and trend.any() else None
        merit = np.where(np.isfinite(self.price), 1 - 1e-4 * np.minimum(self.price, 100), 0)
        best = self._refined(self.null, self._proposal(merit, self._trend))
        if changes and not best.obeyed.all():
            best = self._refined(best, forward(*changes, merit, MOST_TERMS).support)
        if 0.3 < best.obeyed.mean() < 1:  # the worst exceptions may have led the choice astray
            best = self._refined(best, self._proposal(merit, np.abs(best.errors) <= 3))
        return best

    def fit(self, support: Sequence[int]) -> Fit:
        """Return the law on given features, with round weights wherever they do as well."""
        if (key := frozenset(support)) not in self._fits:
            design = np.ones((len(support) + 1, len(self.effect)))
            design[:-1] = self.features[list(support)]
            weights = least_squares(design, self.effect, None if self._trend is None else self._trend + 1e-6)
            for slack in (4, 2, 1):  # reweighting gives up on the exceptions step by step
                errors = (self.effect - weights @ design) / self.tolerance
                if (squares := errors * errors).max(initial=0) <= 1:
                    break
                weights = least_squares(design, self.effect, 1 / (1 + squares / slack) ** 2)
            rounded = np.array([_round(weight) for weight in weights[:-1]])
            offsets = np.sort(self.effect - rounded @ design[:-1])
            middle = (offsets[len(offsets) * 2 // 5] + offsets[len(offsets) * 3 // 5]) / 2
            laws = [np.append(rounded, constant) for constant in (0.0, middle, weights[-1])] + [weights]
            fits = [self._judged(support, law, design) for law in laws]
            self._fits[key] = min(fits[:-1], key=lambda fit: fit.bits)
            if fits[-1].bits < 0.8 * self._fits[key].bits:
                self._fits[key] = fits[-1]
        return self._fits[key]

    def _judged(self, support: Sequence[int], law: Values, design: Values) -> Fit:
        errors = (self.effect - law @ design) / self.tolerance
        sizes = np.abs(errors)
        near = sizes <= 1
        blur = BLUR / max(1, int(np.count_nonzero(law[:-1] % 1))) ** 4  # each fraction is one more way to fit by luck
        if support and near.any() and _scatter(errors[near]) > blur * _scatter(self._scaled[near]) + 1e-3:
            near = sizes <= 0.01  # the law only hides the effect's variation inside the tolerance
            errors = np.where(near, errors, errors + np.sign(errors))
        missed = np.abs(errors[~near])
        bits = EXCEPTION_BITS * len(missed) + np.log2(missed).sum() + self.price[list(support)].sum()
        return Fit(tuple(support), tuple(law[:-1].tolist()), float(law[-1]), errors, float(bits))

    def _proposal(self, merit: Values, rows: Mask | None) -> list[int]:
        features, effect = (self.features, self.effect) if rows is None else (self.features[:, rows], self.effect[rows])
        return forward(
            features - features.mean(axis=1, keepdims=True), effect - effect.mean(), merit, MOST_TERMS
        ).support

    def _refined(self, best: Fit, proposal: list[int]) -> Fit:
        """Try each beginning of a proposal, then drop from the best whatever does not pay its price."""
        tried = []
        for count in range(1, len(proposal) + 1):
            tried.append(self.fit(proposal[:count]))
            if tried[-1].obeyed.all():
                break
        fit = min(tried, key=lambda each: each.bits, default=best)
        while len(fit.support) > 1 and fit.obeyed.mean() > 0.3:
            shorter = [self.fit([index for index in fit.support if index != left]) for left in fit.support]
            if (shortest := min(shorter, key=lambda each: each.bits)).bits > fit.bits:
                break
            fit = shortest
        return min(best, fit, key=lambda each: each.bits)


def _scatter(values: Values) -> float:
    return float(values @ values - values.sum() ** 2 / len(values))


def _round(weight: float) -> float:
    """Return the simplest number near a weight: a whole one, a simple fraction or two digits."""
    for parts in (1, 2, 3, 4, 5, 10, 100):
        if abs(round(weight * parts) / parts - weight) <= 0.06 * min(abs(weight), 2):
            return round(weight * parts) / parts
    return float(f"{weight:.2g}")


def surprise(hits: int, trials: int, chance: float) -> float:
    """Return, in bits, how unlikely so many hits are at a given chance; 0 if they are no more than expected."""
    share, chance = hits / max(trials, 1), min(max(chance, 1e-3), 1 - 1e-3)
    if share <= chance:
        return 0.0
    misses = (trials - hits) * np.log2((1 - share) / (1 - chance)) if hits < trials else 0.0
    return float(hits * np.log2(share / chance) + misses)
