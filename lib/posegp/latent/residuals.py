"""What the map leaves unexplained, and how that fills a gap.

A new take lies off the map, and not at random. Joints err together; a frame errs as its neighbours
do; and a pose errs as it did a stride ago. So the residuals y - mean(z) are a GP too: one
covariance ties the columns, and one kernel ties a clip's frames. Held-out rows teach both.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize

from posegp._arrays import sq_distances, thin
from posegp._linalg import cholesky, gram, inverse, product
from posegp.gp import Kernel
from posegp.gp.likelihood import kernel_gradients
from posegp.latent.dynamics import accelerations
from posegp.latent.fast.stretches import stretches
from posegp.latent.gaps import condition

# The kernel over a clip's frames is the sum of these two, where the search starts.
BY_POSE = Kernel(0.5, signal=0.5, bias=0.1, noise=0.02, shape="matern")
BY_TIME = Kernel(5.0, signal=0.4, noise=0.0, shape="matern")


def _inputs(means: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return means / np.sqrt(means.shape[1]), times[:, None] - times.mean()


def _covariance(kernels: tuple[Kernel, ...], inputs: tuple[np.ndarray, ...]) -> np.ndarray:
    return np.sum([kernel(X, X) for kernel, X in zip(kernels, inputs, strict=True)], axis=0)


def _kernels(theta: np.ndarray) -> tuple[Kernel, Kernel]:
    return BY_POSE.with_theta(theta[:4]), BY_TIME.with_theta(np.insert(theta[4:], 1, [-99, -99]))


def clip_cost(theta: np.ndarray, means: np.ndarray, R: np.ndarray) -> tuple[float, np.ndarray]:
    """-log p(R) for one clip's residuals (T, P), and its gradient by both kernels' `theta`."""
    kernels, inputs = _kernels(theta), _inputs(means, np.arange(len(R)))
    posterior, gradients = condition(kernels[0], _covariance(kernels, inputs), R), []
    G = posterior.likelihood_gradient()
    for kernel, X in zip(kernels, inputs, strict=True):
        r2 = kernel.distances(X, X)
        gradients.append(kernel_gradients(kernel, G.copy(), X, X, r2, kernel.correlation(r2))[0])
    gradients[0][2] = kernels[0].noise * G.trace()
    value = posterior.negative_log_likelihood(np.nan_to_num(R))
    return value, np.append(gradients[0], gradients[1][[0, 3]])


def some_pieces(clips: list[np.ndarray], length: int, most: int) -> list[np.ndarray]:
    """The rows of a few runs of frames, up to this `length`."""
    pieces = [piece for rows in clips for piece in np.array_split(rows, len(rows) // length + 1)]
    return [pieces[k] for k in thin(len(pieces), most)]


def _learn_kernels(means: np.ndarray, R: np.ndarray, clips: list[np.ndarray]) -> tuple:
    pieces = some_pieces(clips, 200, 12)  # plenty for six numbers

    def cost(theta: np.ndarray) -> tuple[float, np.ndarray]:
        values, gradients = zip(*(clip_cost(theta, means[p], R[p]) for p in pieces), strict=True)
        return sum(values) / R.size, np.sum(gradients, axis=0) / R.size

    start = np.append(BY_POSE.theta, BY_TIME.theta[[0, 3]])
    bounds = np.column_stack([start - 5, start + 4])
    return _kernels(minimize(cost, start, jac=True, bounds=bounds, tol=1e-4).x)


@dataclass(frozen=True, eq=False)
class Residuals:
    """A Gaussian over the residuals of new rows.

    Attributes:
        means, values: (N, P) the map's poses for held-out rows, and those rows' residuals.
        kernels: over poses and over time, or none if rows are independent.
        reach, local: a run errs otherwise than a walk. So the poses within about this mean square
            give the size of the columns' covariance, and this share of its shape.
        shrinkage: the share of the covariance between columns that is put down to chance.
        widening: the factor on the variances that made 90% intervals hold in trial gaps.
    """

    means: np.ndarray
    values: np.ndarray
    kernels: tuple[Kernel, ...]
    reach: float = 0.2
    local: float = 0.6
    shrinkage: float = 0.3
    widening: float = 1.0

    @classmethod
    def fit(cls, means: np.ndarray, R: np.ndarray, clips: list[np.ndarray] | None) -> "Residuals":
        """Learn from held-out residuals R (N, P). Without `clips`, rows are independent."""
        values = np.nan_to_num(R) / np.sqrt(np.isfinite(R).mean(axis=0))  # gaps lower no variance
        rows = thin(len(R), 3000)
        kernels = () if clips is None else _learn_kernels(means, R / (values.std() or 1.0), clips)
        return cls(means[rows], values[rows], kernels)

    def whitener(self, mean: np.ndarray) -> np.ndarray:
        """The columns' covariance (P, P) at the pose `mean`, to the power of -1/2."""
        apart = sq_distances(mean[None], self.means)[0] / len(mean)
        near = np.exp((apart.min() - apart) / self.reach)
        weights = self.local * near / near.sum() + (1 - self.local) / len(near)
        S = gram(self.values * np.sqrt(weights)[:, None])
        S += self.shrinkage * (np.diag(S.diagonal()) - S)
        S *= near @ np.vecdot(self.values, self.values) / near.sum() / (S.trace() or 1.0)
        variances, axes = np.linalg.eigh(S)
        return axes / np.sqrt(variances + 1e-10) @ axes.T

    def fill(
        self, means: np.ndarray, R: np.ndarray, J: np.ndarray, stiffness: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """One clip's residuals R (T, P) with their gaps filled, and the variances (T, P).

        A point that was placed by only some columns is uncertain too. Moving it by dz takes J dz
        off its residual, with J (T, P, Q), and `stiffness` weights the accelerations of dz.
        """
        filled, variances, gaps = R.copy(), np.zeros_like(R), np.isnan(R)
        bends = stiffness * accelerations([np.arange(len(R))]).tocsc() if stiffness else None
        for own, seen in stretches(gaps.sum(axis=1), J.shape[2]):
            found = self._solve(seen, means[seen], R[seen], J[seen], bends)
            filled[own], variances[own] = (part[np.isin(seen, own)] for part in found)
        return filled, variances * self.widening

    def _solve(
        self, times: np.ndarray, means: np.ndarray, R: np.ndarray, J: np.ndarray, bends: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's whitened residual is e + B u, where u is its dz and then its gaps.

        Their cost is the sum of inv(K)[s, t] (e + B u)[s] . (e + B u)[t], a quadratic in u.
        """
        gaps, R, q = np.isnan(R), np.nan_to_num(R), J.shape[2]
        e, B, gappy = np.empty_like(R), [], gaps.any(axis=1)
        for t, W in enumerate(map(self.whitener, means)):
            e[t] = W @ R[t]
            B += [np.hstack([-W @ J[t], W[:, gaps[t]]])] if gappy[t] else []
        frame, column = np.nonzero(np.column_stack([*[gappy] * q, gaps]))
        precision = np.eye(len(R))
        if self.kernels:
            K = _covariance(self.kernels, _inputs(means, times))
            variance = sum(kernel.variance for kernel in self.kernels)
            precision = inverse(cholesky(K, self.kernels[0].noise)[0]) * variance

        H, moves = gram(basis := np.hstack(B)) * precision[frame][:, frame], column < q
        prior = np.eye(gappy.sum())
        if bends is not None:
            prior += (bends[:, times[gappy]].T @ bends[:, times[gappy]]).toarray()
        H[np.ix_(moves, moves)] += np.kron(prior, np.eye(q))
        covariance = inverse(cholesky(H)[0])
        gradient = np.vecdot(basis.T, (pull := product(precision, e))[frame])
        u = -covariance @ gradient
        # Rows that fit worse than usual where they are seen are less sure where they are not.
        unusual = max((np.vdot(e, pull) + gradient @ u) / max(np.sum(~gaps), 1), 1.0)
        variances = np.zeros_like(R)
        R[gaps], variances[gaps] = u[~moves], covariance.diagonal()[~moves] * unusual
        return R, variances
