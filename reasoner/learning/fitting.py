"""Sparse regression: the search for a short law that is exact but for some exceptions, as in BACON.

Least squares only proposes. A law on whole numbers counts a case only if it gives the very value, with simple weights
or divisions that round down; otherwise a small range of values could be fitted by luck within the rounding.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reasoner.learning.observations import Mask, Rows, Values

MOST_TERMS = 9
MOST_PROPOSED = 16  # a small term is proposed only after several that fit by luck
MOST_DIVISOR = 120
ROUNDING = 0.75  # how far rounding may move a part of a whole number
BLUR = 0.003  # how much of an effect's variance may pass for rounding
EXCEPTION_BITS = 3.0  # to name a row that a law misses; its error costs more
FLAW_BITS = 10.0  # to have any exceptions at all
CORE = 0.7  # the share of cases at which a law mostly holds


class Fit(NamedTuple):
    """A law: the effect is `constant` plus the `weights` times the features in `support`."""

    support: tuple[int, ...]
    weights: tuple[float, ...]
    constant: float
    errors: Values  # by row
    obeyed: Mask  # by row
    bits: float  # the length of a description of the law and its exceptions


class Selection(NamedTuple):
    support: list[int]  # in the order chosen
    gains: list[float]  # the share of the effect's variation that each explains beyond those before it


def grain_of(values: Values) -> float:
    """Return the least difference that counts: 1 among whole numbers."""
    return 1.0 if (values == np.rint(values)).all() else 0.2 * float(values.std()) + 1e-9


def forward(features: Values, effect: Values, merit: Values | Mask, most: int, least_gain: float = 1e-6) -> Selection:
    """Choose features (rows) one by one by orthogonal least squares. `merit` scales a gain; 0 bars the feature.

    >>> features = np.array([[1.0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]])
    >>> forward(features, features[0] + 2 * features[1], np.ones(3), most=3).support
    [1, 0]
    """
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


class Candidates(NamedTuple):
    """The features that a law may use."""

    values: Values  # by feature, then by row
    price: Values  # by feature: the bits that naming it costs, infinite if it is barred
    plain: Mask  # by feature: whether it is among those tried alone first


class SparseRegression:
    """The search for one effect's law. Here it finds that a score is citizens + 2 × techs, and not a matter of gold.

    >>> citizens, gold, techs = seen = np.random.default_rng(0).integers(0, 30, (3, 50)).astype(np.float32)
    >>> candidates = Candidates(seen, price=np.full(3, 10.0), plain=np.ones(3, bool))
    >>> law = SparseRegression(candidates, citizens + 2 * techs, grain=1).best()
    >>> sorted(zip(law.support, law.weights))
    [(0, 1.0), (2, 2.0)]
    """

    def __init__(self, candidates: Candidates, effect: Values, grain: float, trend: Mask | None = None) -> None:
        """`trend` marks the rows that are likeliest to be lawful."""
        self._index = np.flatnonzero(np.isfinite(candidates.price))
        self._values, self._price = candidates.values[self._index], candidates.price[self._index]
        self._plain = candidates.plain[self._index]
        # Of two features that are in step, the one in the smaller numbers is proposed: the other is a multiple of it.
        self._merit = 1 - 1e-4 * (np.minimum(self._price, 100) + np.log1p(self._values.std(axis=1)))
        self._effect, self._grain = effect.astype(np.float64), grain
        self._trend = trend if trend is not None and trend.any() else None
        self._fits: dict[frozenset[int], Fit] = {}
        self.null = self._fit(())

    def best(self, changes: tuple[Values, Values] | None = None) -> Fit:
        """Return the law with the shortest description. The features' and the effect's `changes` suggest some."""
        fit = self._shortest(self._copy(), self._proposal(self._plain, self._trend))
        if not fit.obeyed.all():
            fit = self._shortest(fit, self._proposal(True, self._trend))
        if changes and not fit.obeyed.all():
            fit = self._shortest(fit, forward(changes[0][self._index], changes[1], self._merit, MOST_TERMS).support)
        if fit.support and 0.3 < fit.obeyed.mean() < 1:  # the worst exceptions may have led the choice astray
            fit = self._extended(self._shortest(fit, self._proposal(True, np.abs(fit.errors) <= 2 * self._grain)))
        fit = self._plainest(fit)
        return fit._replace(support=tuple(self._index[list(fit.support)].tolist()))

    def _copy(self) -> Fit:
        """Return the law that the effect equals some plain feature, which many exceptions cannot hide; or none."""
        if not self._plain.any():
            return self.null
        best = np.argmax(np.where(self._plain, (self._values == self._effect).sum(axis=1), -1), keepdims=True)
        copy = self._judged(best, np.ones(1), self._effect - self._values[best[0]], 1e-3 * self._grain)
        return min(self.null, copy, key=_bits)

    def _plainest(self, fit: Fit) -> Fit:
        """Return a law with each term replaced by a feature that equals it, weight included, where there is one."""
        support, weights = list(fit.support), list(fit.weights)
        for term, (feature, weight) in enumerate(zip(fit.support, fit.weights, strict=True)):
            twins = (self._values == np.float32(abs(weight)) * self._values[feature]).all(axis=1) & self._plain
            if abs(weight) != 1 and twins.any():
                support[term], weights[term] = int(twins.argmax()), float(np.sign(weight))
        return fit._replace(support=tuple(support), weights=tuple(weights))

    def _proposal(self, among: Mask | bool, rows: Mask | None) -> list[int]:
        values = self._values if rows is None else self._values.compress(rows, axis=1)
        effect = self._effect if rows is None else self._effect[rows]
        centred = values - values.mean(axis=1, keepdims=True)
        return forward(centred, effect - effect.mean(), self._merit * among, MOST_PROPOSED).support

    def _shortest(self, known: Fit, proposal: list[int]) -> Fit:
        """Return the best of a known law and each beginning of a proposal, less any term that does not pay."""
        fit = self.null
        for support in self._trials(proposal):
            if (fit := min(fit, self._fit(support), key=_bits)).obeyed.all():
                break
        while len(fit.support) > 1:
            shorter = min((self._fit([i for i in fit.support if i != left]) for left in fit.support), key=_bits)
            if shorter.bits > fit.bits:
                break
            fit = shorter
        return min(known, fit, key=_bits)

    def _trials(self, proposal: list[int]) -> Iterator[list[int]]:
        """Yield a proposal's beginnings; then, if it fits closely, what is left as its weakest terms go."""
        yield from (proposal[:count] for count in range(1, min(len(proposal), MOST_TERMS) + 1))
        left, effect = list(proposal), self._effect - self._effect.mean()
        while len(left) > 2:
            values = self._values[left] - self._values[left].mean(axis=1, keepdims=True, dtype=np.float64)
            inverse = np.linalg.pinv(values @ values.T, hermitian=True)
            weights = inverse @ (values @ effect)
            if (effect - weights @ values).var() > 0.05 * effect.var():
                return
            del left[int(np.argmin(weights**2 / inverse.diagonal()))]
            if len(left) <= MOST_TERMS:
                yield left

    def _extended(self, fit: Fit) -> Fit:
        """Return a law with whatever plain terms explain its exceptions."""
        while fit.support and 0.5 < fit.obeyed.mean() < 1 and len(fit.support) < MOST_TERMS:
            errors = np.where(fit.obeyed, 0, fit.errors.clip(-3 * self._grain, 3 * self._grain))
            among = self._merit * self._plain
            among[list(fit.support)] = 0
            further = [self._fit([*fit.support, each]) for each in forward(self._values, errors, among, 3).support]
            longer = min((each for each in further if set(each.support) > set(fit.support)), key=_bits, default=fit)
            if longer.bits >= fit.bits:
                break
            fit = longer
        return fit

    def _fit(self, support: Sequence[int]) -> Fit:
        if (key := frozenset(support)) not in self._fits:
            design = np.ones((len(support) + 1, len(self._effect)))
            design[:-1] = self._values[list(support)]
            law = least_squares(design, self._effect, None if self._trend is None else self._trend + 1e-6)
            for slack in (9, 2, 1, 0.3):  # reweighting gives up on the exceptions step by step
                if (squares := ((self._effect - law @ design) / self._grain) ** 2).max(initial=0) <= 1e-6:
                    break
                law = least_squares(design, self._effect, 1 / (1 + squares / slack) ** 2)
            kept = np.flatnonzero(np.abs(law[:-1]) * np.ptp(design[:-1], axis=1) > 0.3 * self._grain)
            self._fits[key] = min(self._readings(np.array(support, np.intp)[kept], law[kept], design[kept]), key=_bits)
        return self._fits[key]

    def _readings(self, support: Rows, weights: Values, values: Values) -> Iterator[Fit]:
        """Yield the laws that measured weights could stand for."""
        exactly = 1e-3 if self._grain == 1 else self._grain / 10
        neat = np.array([_round(each) for each in weights.tolist()])
        literal = self._judged(support, neat, self._effect - neat @ values, exactly)
        yield literal
        if literal.obeyed.mean() > CORE and (neat % 1 == 0).all():
            return
        errors = self._effect - weights @ values
        near = np.abs(errors - _median(errors)) <= self._grain
        if len(support) and near.mean() > 0.6:
            if self._grain != 1:
                yield self._judged(support, weights, errors, exactly)
            elif (
                len(support) == 1
                and abs(weights[0] - np.rint(weights[0])) > 0.01
                and literal.obeyed.mean() < 0.5
                and errors[near].var() <= BLUR * self._effect[near].var()
            ):
                yield self._judged(support, weights, errors, ROUNDING)
            if len(small := np.flatnonzero((weights > 1 / MOST_DIVISOR) & (weights < 0.6))):
                yield self._judged(support, *self._divided(values, small, weights), exactly)

    def _divided(self, values: Values, small: Rows, measured: Values) -> tuple[Values, Values]:
        """Read small weights as divisions that round down, and the rest as whole. Return weights and errors."""
        weights = np.rint(measured)
        weights[small] = measured[small]
        parts = weights[:, None] * values
        for term in [*small, *small[:-1]]:
            rest = self._effect - parts.sum(axis=0) + parts[term]
            divisors = np.arange(max(2, int(0.3 / measured[term])), int(1.5 / measured[term]) + 2)
            divisor = _best_divisor(divisors, values[term], rest, values[small[small != term]])
            parts[term] = np.floor(values[term] / divisor)
            weights[term] = parts[term].any() / divisor
        return weights, self._effect - parts.sum(axis=0)

    def _judged(self, support: Rows, weights: Values, errors: Values, within: float) -> Fit:
        support, weights = support[weights != 0], weights[weights != 0]
        constant = _median(errors)
        errors = errors - constant
        obeyed = np.abs(errors) <= within
        missed = np.abs(errors[~obeyed]) / self._grain
        bits = EXCEPTION_BITS * len(missed) + np.log2(1 + missed).sum() + self._price[support].sum()
        bits += FLAW_BITS * bool(len(missed))
        return Fit(tuple(support.tolist()), tuple(weights.tolist()), constant, errors, obeyed, float(bits))


def _best_divisor(divisors: Rows, feature: Values, effect: Values, others: Values) -> int:
    """Return the divisor with which a feature, rounded down, follows an effect best. `others` are divided too."""
    divisors = divisors[: np.count_nonzero(divisors <= np.abs(feature).max()) + 1]  # all larger ones do the same
    order = np.lexsort([feature, *others])
    rows = np.vstack([feature, effect, others])[:, order]
    steps = np.diff(rows) != 0
    firsts = np.flatnonzero(np.concatenate([[True], steps.any(axis=0)]))  # a run of equal rows is worked out once
    shares = np.diff(firsts, append=len(order)) / len(order)
    errors = rows[1, firsts] - np.floor(rows[0, firsts] / divisors[:, None])
    clipped = errors.clip(-2, 2)
    cost = ((clipped - (clipped * shares).sum(axis=1, keepdims=True)) ** 2 * shares).sum(axis=1)
    if len(others):  # between rows that agree in the others, those cannot mislead, however they are rounded
        alike = ~steps[2:, firsts[1:] - 1].any(axis=0)
        cost += (np.abs(np.diff(errors)[:, alike]) > 1e-6).sum(axis=1)
    return int(divisors[cost.argmin()])


def _bits(fit: Fit) -> float:
    return fit.bits


def _median(values: Values) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _round(weight: float) -> float:
    """Return the simplest number near a weight: a whole one, a simple fraction or two digits."""
    within = 0.06 * min(abs(weight), 2)
    for parts in (1, 2, 3, 4, 5, 10, 100):
        if abs(round(weight * parts) / parts - weight) <= within:
            return round(weight * parts) / parts
    return float(f"{weight:.2g}")


def surprise(hits: int, trials: int, chance: float) -> float:
    """Return, in bits, how unlikely so many hits are at a given chance; 0 if they are no more than expected."""
    share, chance = hits / max(trials, 1), min(max(chance, 1e-3), 1 - 1e-3)
    if share <= chance:
        return 0.0
    misses = (trials - hits) * np.log2((1 - share) / (1 - chance)) if hits < trials else 0.0
    return float(hits * np.log2(share / chance) + misses)
