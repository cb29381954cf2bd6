"""The predictive distribution: a Gaussian mixture for each input row (eqs. 7 and 13)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri

from posegp._checks import check_count, check_finite


@dataclass(frozen=True, eq=False)
class Mixture:
    """N mixtures of K Gaussians over P outputs, which are independent within a component.

    Attributes:
        weights: (N, K); each row sums to one.
        means, variances: (N, K, P).
        flat: whether the model was fitted on a flat Y. Summaries are then (N,), like `predict`,
            instead of (N, P).
    """

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    flat: bool = False

    @classmethod
    def concatenate(cls, parts: Sequence["Mixture"]) -> "Mixture":
        """The rows of all the parts, in order."""
        names = ("weights", "means", "variances")
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(**arrays, flat=parts[0].flat)

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: Any) -> "Mixture":
        """The mixtures of some rows."""
        rows = np.atleast_1d(np.arange(len(self))[rows])
        return Mixture(self.weights[rows], self.means[rows], self.variances[rows], self.flat)

    @property
    def mean(self) -> np.ndarray:
        """The expected output. Between two modes it may be a value that never occurs."""
        return self._shaped(self._average(self.means))

    @property
    def std(self) -> np.ndarray:
        """Each output's standard deviation: the spread within components and between them."""
        offsets = self.means - self._average(self.means)[:, None]
        return self._shaped(np.sqrt(self._average(self.variances + offsets**2)))

    @property
    def mode(self) -> np.ndarray:
        """The most probable output: the highest peak reached uphill from the tallest components."""
        heights = self._log_weights() - np.log(self.variances).sum(axis=2) / 2
        best, best_density = self.means[:, 0].copy(), np.full(len(self), -np.inf)
        for start in np.argsort(-heights, axis=1).T[:8]:
            y, rows = self.means[np.arange(len(self)), start], np.arange(len(self))
            for _ in range(200):  # mean shift: each step raises the density
                part = self[rows]
                terms = part._log_terms(y[rows])
                pull = np.exp(terms - terms.max(axis=1, keepdims=True))[..., None] / part.variances
                step = (pull * part.means).sum(axis=1) / pull.sum(axis=1) - y[rows]
                y[rows] += step
                if not len(rows := rows[(step**2 * pull.sum(axis=1)).max(axis=1) > 1e-10]):
                    break
            density = logsumexp(self._log_terms(y), axis=1)
            higher = density > best_density
            best[higher], best_density[higher] = y[higher], density[higher]
        return self._shaped(best)

    def logpdf(self, Y: Any) -> np.ndarray:
        """The log density (N,) of each row of Y, in Y's units."""
        Y, (n, _, p) = np.asarray(Y, dtype=float), self.means.shape
        if Y.shape != (n, p) and (p != 1 or Y.shape != (n,)):
            raise ValueError(f"Y must have shape {self.mean.shape}, like the mean; got {Y.shape}.")
        check_finite(Y, "Y")
        return logsumexp(self._log_terms(Y.reshape(n, p)), axis=1)

    def sample(self, n: int = 1, random_state: Any = None) -> np.ndarray:
        """n draws from every row's mixture, stacked as (n, *mean.shape)."""
        rng, shape = np.random.default_rng(random_state), (check_count("n", n), len(self))
        draws, picks = rng.random(shape), np.zeros(shape, dtype=int)
        for edge in np.cumsum(self.weights, axis=1).T[:-1]:
            picks += draws >= edge
        chosen = np.arange(len(self)), picks
        means = self.means[chosen]
        return self._shaped(means + np.sqrt(self.variances[chosen]) * rng.normal(size=means.shape))

    def cdf(self, Y: Any) -> np.ndarray:
        """For each output alone, the probability of a value below Y's. Shaped like `mean`."""
        offsets = np.reshape(Y, (len(self), 1, -1)) - self.means
        return self._shaped(self._average(ndtr(offsets / np.sqrt(self.variances))))

    def interval(self, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Lower and upper bounds that hold each output with probability `level`, in equal tails."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.9; got {level!r}.")
        return self._quantile((1 - level) / 2), self._quantile((1 + level) / 2)

    def _quantile(self, q: float) -> np.ndarray:
        # It lies between the components' own quantiles. Bisect.
        own, wide = self.means + ndtri(q) * np.sqrt(self.variances), replace(self, flat=False)
        low, high = own.min(axis=1), own.max(axis=1)
        for _ in range(32 if own.shape[1] > 1 else 0):
            middle = (low + high) / 2
            below = wide.cdf(middle) < q
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return self._shaped((low + high) / 2)

    def _log_weights(self) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.weights)

    def _log_terms(self, Y: np.ndarray) -> np.ndarray:
        """log(weight * density) of each component, (N, K)."""
        misfit = (Y[:, None] - self.means) ** 2 / self.variances
        return self._log_weights() - (misfit + np.log(2 * np.pi * self.variances)).sum(axis=2) / 2

    def _average(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("nk,nkp->np", self.weights, values)

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        return values[..., 0] if self.flat else values
