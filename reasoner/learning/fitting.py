"""Sparse regression: the search for a short law that is exact but for rounding and exceptions, as in BACON."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reasoner.learning.history import Mask, Values

MOST_TERMS = 7
MOST_DIVISOR = 120
ROUNDING = 0.75  # a whole number this near to a law's value obeys it
CORE = 0.85  # the share of cases at which a law mostly holds
BLUR = 0.25  # the most of an effect's variance that may pass for rounding
EXCEPTION_BITS = 3.0  # to name a row that a law misses; its error costs more


class Fit(NamedTuple):
    """A law: the effect is `constant` plus the `weights` times the features in `support`."""

    support: tuple[int, ...]
    weights: tuple[float, ...]
    constant: float
    errors: Values  # by row, in units of the tolerance
    bits: float  # the length of a description of the law and its exceptions
    loss: float = 0.0  # the sum of the squared errors, with each exception counted alike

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

    def __init__(
        self, features: Values, effect: Values, price: Values, tolerance: float, trend: Mask | None = None
    ) -> None:
        """`trend` marks the rows that are likeliest to be lawful."""
        self.features, self.effect, self.price, self.tolerance = features, effect.astype(np.float64), price, tolerance
        self._trend = trend if trend is not None and trend.any() else None
        self._products: set[int] = set()
        self._fits: dict[frozenset[int], Fit] = {}
        self.null = self._fit(())

    def best(self, plain: Mask, products: Mask, changes: tuple[Values, Values] | None = None) -> Fit:
        """Return the law with the shortest description.

        The `plain` features are tried alone first. The features' and the effect's `changes` suggest supports too.
        A short law on one of the `products` that mostly holds is only ever extended: the parts of a whole obey it but
        for rounding, and would otherwise be explained exactly by each other.
        """
        self._products = set(np.flatnonzero(products).tolist())
        merit = np.where(np.isfinite(self.price), 1 - 1e-4 * np.minimum(self.price, 100), 0)
        self._try(self._proposal(merit * plain, self._trend))
        if not self._settled():
            self._try(self._proposal(merit, self._trend))
        if changes and not self._settled():
            self._try(forward(*changes, merit, MOST_TERMS).support)
        best = self._chosen()
        if best.support and 0.3 < best.obeyed.mean() < 1:  # the worst exceptions may have led the choice astray
            self._try(self._proposal(merit, np.abs(best.errors) <= 3))
        return self._chosen()

    def _settled(self) -> bool:
        best = self._chosen()
        return len(best.support) <= 2 and best.loss < 1e-6

    def _chosen(self) -> Fit:
        fits = sorted(self._fits.values(), key=lambda fit: fit.bits)
        holding = [fit for fit in fits if fit.support and fit.obeyed.mean() >= CORE and fit.bits < self.null.bits / 2]
        core = min(holding, key=lambda fit: len(fit.support), default=self.null)
        core = core if len(core.support) <= 3 and self._products.intersection(core.support) else self.null
        return next((fit for fit in fits if _extends(fit, core) and self._weakest(fit) is None), core)

    def _weakest(self, fit: Fit) -> Fit | None:
        """Return a law without its least useful term, if it has one that does not pay its way."""
        if len(fit.support) > 1:
            for index, weight in zip(fit.support, fit.weights, strict=True):
                if abs(weight) * np.ptp(self.features[index]) < self.tolerance:
                    return self._fit([other for other in fit.support if other != index])
            shorter = (self._fit([index for index in fit.support if index != left]) for left in fit.support)
            idle = [each for each in shorter if each.bits <= fit.bits or each.loss <= 1.1 * fit.loss + 8]
            return min(idle, key=lambda each: each.bits, default=None)
        return None

    def _try(self, proposal: list[int]) -> None:
        """Fit each beginning of a proposal, then drop idle terms from the best."""
        tried: list[Fit] = []
        for count in range(1, len(proposal) + 1):
            tried.append(self._fit(proposal[:count]))
            if tried[-1].obeyed.all():
                break
        fit = min(tried, key=lambda each: each.bits, default=None)
        while fit:
            fit = self._weakest(fit)

    def _proposal(self, merit: Values, rows: Mask | None) -> list[int]:
        features = self.features if rows is None else self.features.compress(rows, axis=1)
        effect = self.effect if rows is None else self.effect[rows]
        centred = features - features.mean(axis=1, keepdims=True)
        return forward(centred, effect - effect.mean(), merit, MOST_TERMS).support

    def _fit(self, support: Sequence[int]) -> Fit:
        """Return the law on given features, with round weights wherever they do about as well."""
        if (key := frozenset(support)) not in self._fits:
            design = np.ones((len(support) + 1, len(self.effect)))
            design[:-1] = self.features[list(support)]
            weights = least_squares(design, self.effect, None if self._trend is None else self._trend + 1e-6)
            for slack in (16, 4, 2):  # reweighting gives up on the exceptions step by step
                errors = (self.effect - weights @ design) / self.tolerance
                if (squares := errors * errors).max(initial=0) <= 1e-6:
                    break
                weights = least_squares(design, self.effect, 1 / (1 + squares / slack) ** 2)
            free = self._judged(support, weights, design)
            rounded = np.array([_round(weight) for weight in weights[:-1]])
            offsets = np.sort(self.effect - rounded @ design[:-1])
            middle = (offsets[len(offsets) // 4] + offsets[len(offsets) * 3 // 4]) / 2
            constants = {0.0, middle, offsets[len(offsets) // 2]}
            neat = min((self._judged(support, np.append(rounded, each), design) for each in constants), key=_loss)
            self._fits[key] = best = neat if neat.loss <= 1.25 * free.loss + 4 else free
            if best.loss > 1 and free.obeyed.mean() >= CORE and (whole := self._quotients(free, design)):
                self._fits[key] = min(best, whole, key=_loss)
        return self._fits[key]

    def _quotients(self, fit: Fit, design: Values) -> Fit | None:
        """Return a law in which each small weight is a division that rounds down, as games' arithmetic often is."""
        small = [term for term, weight in enumerate(fit.weights) if 1 / MOST_DIVISOR < weight < 0.6]
        if not small or self._products.intersection(fit.support):
            return None
        law, parts = np.array([*map(_round, fit.weights), 0.0]), design.copy()
        for term in small * 2:
            rest = self.effect - law @ parts + law[term] * parts[term]
            divisors = np.arange(max(2, int(0.6 / fit.weights[term])), int(1.2 / fit.weights[term]) + 2)[:, None]
            errors = rest - np.floor(design[term] / divisors)
            divisor = divisors[errors.clip(-2, 2).var(axis=1).argmin(), 0]
            law[term], parts[term] = 1 / divisor, np.floor(design[term] / divisor) * divisor
        return self._judged(fit.support, law, parts)

    def _judged(self, support: Sequence[int], law: Values, design: Values) -> Fit:
        errors = (self.effect - law @ design) / self.tolerance
        sizes = np.abs(errors)
        near = sizes <= 1
        blur = BLUR / max(1, int(np.count_nonzero(law[:-1] % 1))) ** 4  # each fraction is one more way to fit by luck
        inside = errors[near]
        if len(inside) and _scatter(inside) > blur * _scatter(self.effect[near] / self.tolerance) + 1e-3:
            near = sizes <= 0.01  # the law only hides the effect's variation inside the tolerance
            errors = np.where(near, errors, errors + np.sign(errors))
        missed = np.abs(errors[~near])
        bits = EXCEPTION_BITS * len(missed) + np.log2(missed).sum() + self.price[list(support)].sum()
        capped = np.minimum(sizes, 1.5)
        return Fit(
            tuple(support), tuple(law[:-1].tolist()), float(law[-1]), errors, float(bits), float(capped @ capped)
        )


def _loss(fit: Fit) -> float:
    return fit.loss


def _extends(fit: Fit, core: Fit) -> bool:
    """Tell whether a law has all of another's terms, with much the same weights."""
    weights = dict(zip(fit.support, fit.weights, strict=True))
    return all(abs(weights.get(i, 0) - w) <= 0.2 * abs(w) for i, w in zip(core.support, core.weights, strict=True))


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
