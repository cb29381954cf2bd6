"""A Gaussian process on inducing points, whose cross-validation comes almost free.

With M inducing points, a GP is ridge regression on M whitened kernel values. Its normal equations
are sums over rows, so leaving a fold out only subtracts that fold's share. The cost is linear in
the rows, which is what lets the tracker train on many altered copies of each frame.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.utils.extmath import randomized_svd

from posegp.gp import Kernel, Posterior, sq_distances

JITTER = 1e-3  # on the inducing points' covariance: enough to whiten safely in float32


@dataclass(frozen=True, eq=False)
class SparseGP:
    """The posterior mean given all rows, and given all but each fold.

    Attributes:
        kernel: squared exponential, with one length scale.
        centre: (D,) subtracted from inputs.
        points: (M, D) the inducing points, centred.
        homes: (M,) the fold that each point came from.
        weights: (K + 1, M, P); entry k has not seen fold k, and the last has seen everything.
        offsets: (K + 1, P) added to outputs.
    """

    kernel: Kernel
    centre: np.ndarray
    points: np.ndarray
    homes: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    def similarity(self, X: np.ndarray) -> np.ndarray:
        """The kernel (N, M) between rows and inducing points, in float32."""
        exponent = sq_distances(X - self.centre, self.points)
        exponent *= np.float32(-0.5 / self.kernel.length_scale**2)
        return np.exp(np.maximum(exponent, -40, out=exponent), out=exponent)

    def predict(self, X: np.ndarray, fold: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
        """Means (N, P), and novelty (N,): the squared scaled distance to the nearest point.

        Given each row's `fold`, both are worked out as if that fold had never been seen.
        """
        k = self.similarity(X)
        if fold is None:
            means = k @ self.weights[-1] + self.offsets[-1]
        else:
            means = np.empty((len(X), self.offsets.shape[1]))
            for f in np.unique(fold):
                means[fold == f] = k[fold == f] @ self.weights[f] + self.offsets[f]
            k *= fold[:, None] != self.homes
        return means, -2 * np.log(np.maximum(k.max(axis=1), 1e-20))


def column_patterns(Y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """(rows, columns) masks, one pair for each set of Y's columns that is NaN in the same rows."""
    known = np.isfinite(Y)
    keys = np.array([hash(column.tobytes()) for column in known.T])
    return [(known[:, j], keys == keys[j]) for j in np.sort(np.unique(keys, return_index=True)[1])]


def _grams(basis: np.ndarray, fold: np.ndarray, count: int) -> np.ndarray:
    """Each fold's share (count, M, M) of the normal equations."""
    parts = (basis[fold == f] for f in range(count)) if count > 1 else [basis]
    return np.array([part.T @ part for part in parts])


def _solve(
    basis: np.ndarray, Y: np.ndarray, fold: np.ndarray, n_folds: int, noise: float
) -> np.ndarray:
    """Ridge weights (K + 1, M, P) on `basis`; the last leaves nothing out."""
    count, ridge = max(n_folds, 1), Kernel(noise=noise)
    every, filled = _grams(basis, fold, count), np.nan_to_num(Y)
    moments = np.array([basis.T @ (filled * (fold == f)[:, None]) for f in range(count)], float)
    weights = np.empty((n_folds + 1, basis.shape[1], Y.shape[1]), np.float32)
    for rows, columns in column_patterns(Y):
        # Rows without a label are taken out again, just as a fold is.
        grams = every if rows.all() else every - _grams(basis[~rows], fold[~rows], count)
        gram, own = grams.sum(axis=0, dtype=float), moments[..., columns]
        for f in range(n_folds + 1):
            left_out = (grams[f], own[f]) if f < n_folds else (0, 0)
            system = gram - left_out[0], own.sum(axis=0) - left_out[1]
            weights[f][:, columns] = Posterior.fit(ridge, *system).weights
    return weights


def fit_sparse(
    X: np.ndarray,
    Y: np.ndarray,
    fold: np.ndarray | None,
    n_points: int,
    width: float,
    noise: float,
    rng: np.random.Generator,
) -> SparseGP:
    """Fit float32 X (N, D) to Y (N, P), in which NaN is a missing value.

    `fold` (N,) numbers each row's fold from 0, or is None. `width` is the length scale, in
    root-mean-square distances between rows, and `noise` a share of the signal's variance.
    """
    n_folds = 0 if fold is None else fold.max() + 1
    fold = np.zeros(len(X), int) if fold is None else fold
    chosen = rng.permutation(len(X))[:n_points]
    centre = X.mean(axis=0)
    points = X[chosen] - centre
    length = width * max(np.sqrt(2 * np.vdot(points, points) / len(points)), 1e-6)
    prior = SparseGP(Kernel(float(length), noise=noise), centre, points, fold[chosen], Y, Y)

    basis = prior.similarity(X)
    among = basis[chosen].astype(float)
    factor = Posterior.fit(Kernel(noise=JITTER), among, np.zeros((len(among), 1))).factor.astype(
        np.float32
    )
    level = basis.mean(axis=0)
    basis -= level  # centring both sides stands in for the kernel's bias
    basis = solve_triangular(factor, basis.T, lower=True, overwrite_b=True, check_finite=False).T
    mean = np.nansum(Y, axis=0) / np.maximum(np.isfinite(Y).sum(axis=0), 1)
    weights = _solve(basis, (Y - mean).astype(np.float32), fold, n_folds, noise)
    weights = np.array([solve_triangular(factor.T, w, check_finite=False) for w in weights])
    return replace(prior, weights=weights, offsets=mean - level @ weights)


def relevant_directions(
    gp: SparseGP, X: np.ndarray, fold: np.ndarray, rank: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """For each of the GP's K + 1 means, a map (D, rank) onto the directions it changes along.

    These are the principal axes of the mean's gradients at rows of X, each scaled by how steep
    the mean is there. Distances after the map ignore whatever does not move the pose, such as a
    television. It is automatic relevance determination for mixtures of features.
    """
    rows = rng.permutation(len(X))[:2000]
    k, centred = gp.similarity(X[rows]), X[rows] - gp.centre
    maps = []
    for f, weights in enumerate(gp.weights):
        seen = fold[rows] != f
        # A random blend of the outputs at each row has, on average, the same axes as all of them.
        pull = k[seen] * (rng.standard_normal((seen.sum(), weights.shape[1]), "f") @ weights.T)
        gradients = pull @ gp.points - pull.sum(axis=1)[:, None] * centred[seen]
        gradients /= np.abs(gradients).max() + np.float32(1e-20)
        _, steepness, axes = randomized_svd(gradients, rank, n_iter=2, random_state=0)
        maps.append(axes.T * steepness)
    return maps
