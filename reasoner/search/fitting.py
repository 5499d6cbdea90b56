"""A value function fitted to a few states: kernel ridge regression, with a linear part so that it extrapolates."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

RIDGES = (1e-3, 1e-2, 0.1, 1.0, 10.0)


class Fit:
    """The ridge is the one that best predicts each state from the others."""

    def __init__(self, features: Array, values: Array) -> None:
        self._centre, self._scale, self._mean = features.mean(axis=0), features.std(axis=0), values.mean()
        self._scale = np.where(self._scale > 1e-9, self._scale, np.inf) * np.sqrt(max(1, (self._scale > 1e-9).sum()))
        self._points = (features - self._centre) / self._scale
        sizes, axes = np.linalg.eigh(self._kernel(self._points))
        along, inverses = axes.T @ (values - self._mean), 1 / (sizes.clip(0)[:, None] + RIDGES)
        weights = axes @ (along[:, None] * inverses)
        self._weights = weights[:, np.square(weights / (np.square(axes) @ inverses)).sum(axis=0).argmin()]

    def __call__(self, features: Array) -> Array:
        values: Array = self._mean + self._kernel((features - self._centre) / self._scale) @ self._weights
        return values

    def _kernel(self, points: Array) -> Array:
        inner = points @ self._points.T
        squares = np.square(points).sum(axis=1)[:, None] + np.square(self._points).sum(axis=1) - 2 * inner
        kernel: Array = 2 * inner + np.exp(-np.sqrt(squares.clip(0)))
        return kernel
