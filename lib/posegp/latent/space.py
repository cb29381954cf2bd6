"""The GPLVM's equations (Tian, Li and Sclaroff, eqs. 1 to 4). Their latent x is z here."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import minimize

from posegp._arrays import blocks
from posegp._linalg import solve
from posegp.gp import Kernel, Posterior, minimize_batch, scg
from posegp.gp.fast.precision import quick_likelihood
from posegp.latent.fast import precondition
from posegp.latent.gaps import GappyPosterior, condition

START = Kernel(length_scale=1.0, signal=1.0, bias=0.1, noise=0.1)  # and the priors' centre
LEAST_NOISE = 1e-4  # of the data's variance: noise-free data would otherwise drive it to zero
PATIENCE = 5  # the gain that stops a search is the mean over this many evaluations


def training_cost(
    vector: np.ndarray, Y: np.ndarray, least_noise: float = LEAST_NOISE, bends: Any = None
) -> tuple[float, np.ndarray]:
    """Eq. 1 and its gradient, at `Kernel.theta` followed by the flattened points Z (N, Q).

    As printed, eq. 1 has no minimum: shrinking Z and the length scale together leaves K alone and
    lowers |Z|². A normal prior on the log length scale, whose pull grows with N as that of |Z|²
    does, settles the scale. The three variances have weak ones.

    Y may have gaps. With dynamics, the prior on the points gains |`bends` Z|² / 2.
    """
    kernel, Z = _unpack(vector, len(Y), least_noise)
    likelihood = quick_likelihood(kernel, Z, np.nan_to_num(Y))  # the first two terms
    if np.isnan(Y).any():
        likelihood.posterior = GappyPosterior.of(likelihood.posterior, Y)
    value = likelihood.posterior.negative_log_likelihood(np.nan_to_num(Y))
    d_theta, d_Z = likelihood.gradients()
    d_theta[2] *= 1 - least_noise / kernel.noise  # the floor does not move with theta
    offset = vector[:4] - START.theta
    pull = offset * [0.1, 0.1, 0.1, len(Y)]
    d_prior = Z if bends is None else Z + bends.T @ (bends @ Z)
    value += (np.vdot(Z, d_prior) + pull @ offset) / 2
    return value, np.append(d_theta + pull, d_Z + d_prior)


def _unpack(vector: np.ndarray, n_rows: int, least_noise: float) -> tuple[Kernel, np.ndarray]:
    theta = np.clip(vector[:4], -30, 30)  # a line search may overshoot
    theta[2] = np.logaddexp(theta[2], np.log(least_noise))
    return START.with_theta(theta), vector[4:].reshape(n_rows, -1)


def learn_points(
    kernel: Kernel,
    Z: np.ndarray,
    Y: np.ndarray,
    optimizer: str,
    max_iter: int,
    tol: float = 0.0,
    least_noise: float = LEAST_NOISE,
    bends: Any = None,
) -> tuple[Kernel, np.ndarray, int]:
    """Minimise eq. 1 from this kernel and these points. Returns both, and the iterations used."""
    start = np.append(kernel.theta, Z)
    move, pull = precondition.for_training(Z, Y.shape[1], bends)
    values = [np.inf] * PATIENCE

    def cost(step: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = training_cost(start + move(step), Y, least_noise, bends)
        values.append(min(value, values[-1]))
        return value, pull(gradient)

    def stop_if_settled(_: np.ndarray) -> None:
        if values[-1 - PATIENCE] - values[-1] < PATIENCE * tol * Y.size:
            raise StopIteration

    how: dict[str, Any] = {"method": scg, "options": {"maxiter": max_iter, "ftol": 1e-7}}
    if optimizer == "lbfgs":
        how = {"method": "L-BFGS-B", "options": how["options"] | {"maxcor": 30}}
    found = minimize(cost, np.zeros(len(start)), jac=True, callback=stop_if_settled, **how)
    return *_unpack(start + move(found.x), len(Y), least_noise), found.nit


def select_active(kernel: Kernel, Z: np.ndarray, size: int) -> np.ndarray:
    """The informative vector machine: `size` times, take the row of Z that is least certain.

    Each choice adds one column to a Cholesky factor of K, and lowers every variance by its square.
    """
    variance, size = np.full(len(Z), kernel.variance), min(size, len(Z))
    columns, chosen = np.zeros((size, len(Z))), np.zeros(size, dtype=int)
    for step in range(size):
        chosen[step] = row = np.argmax(variance)
        covariance = kernel(Z[[row]], Z)[0] - columns[:step, row] @ columns[:step]
        columns[step] = covariance / np.sqrt(variance[row])
        variance -= columns[step] ** 2
        variance[row] = -np.inf
    return chosen


@dataclass(frozen=True, eq=False)
class LatentSpace:
    """A Gaussian process from the active points Z (A, Q) to their scaled data Y (A, P)."""

    Z: np.ndarray
    Y: np.ndarray
    posterior: Posterior

    @classmethod
    def fit(cls, kernel: Kernel, Z: np.ndarray, Y: np.ndarray) -> "LatentSpace":
        """Condition on the active points. Gaps in Y take the values that the GP expects."""
        posterior = condition(kernel, kernel(Z, Z), Y)
        if isinstance(gappy := posterior, GappyPosterior):
            Y, posterior = (
                gappy.filled,
                Posterior(kernel, gappy.factor, gappy.weights, gappy.jitter),
            )
        return cls(Z, Y, posterior)

    def mean(self, Z: np.ndarray) -> np.ndarray:
        """Eq. 3 alone, which is far cheaper than eq. 4."""
        parts = blocks(len(Z), len(self.Z))
        return np.vstack([self.posterior.mean(self.posterior.kernel(Z[p], self.Z)) for p in parts])

    def predict(self, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Eqs. 3 and 4: the mean (N, P) and variance (N,), noise included, at Z (N, Q)."""
        k = self.posterior.kernel(Z, self.Z)
        return self.posterior.mean(k), self.posterior.variance(k)

    def jacobian(self, Z: np.ndarray) -> np.ndarray:
        """The derivative of the mean by z, (N, P, Q)."""
        kernel, weights = self.posterior.kernel, self.posterior.weights
        r2 = kernel.distances(Z, self.Z)
        slope = kernel.slope(r2, kernel.correlation(r2)) * (kernel.signal / kernel.length_scale**2)
        towards = slope @ (weights[:, :, None] * self.Z[:, None]).reshape(len(weights), -1)
        return towards.reshape(len(Z), -1, Z.shape[1]) - (slope @ weights)[:, :, None] * Z[:, None]

    def cost(self, Z: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Eq. 2 for each pair of rows of Z (N, Q) and Y (N, P), and its gradients by z and by y.

        These gradients replace the appendix's, which are misprinted. Gaps in Y count for nothing.
        """
        kernel, weights = self.posterior.kernel, self.posterior.weights
        correlation = kernel.correlation(r2 := kernel.distances(Z, self.Z))
        k = kernel.covariance(correlation)
        solved = solve(self.posterior.factor, k.T).T  # inv(K) k
        variance = np.maximum(kernel.variance - np.vecdot(k, solved), kernel.noise)[:, None]
        residual = np.nan_to_num(Y - k @ weights)
        d_Y = residual / variance
        misfit, n_outputs = np.vecdot(residual, d_Y), np.isfinite(Y).sum(axis=1)
        value = (misfit + n_outputs * np.log(variance[:, 0]) + np.vecdot(Z, Z)) / 2
        # The chain rule through k, by way of the variance and of the mean.
        d_k = solved * ((misfit - n_outputs)[:, None] / variance) - d_Y @ weights.T
        return value, kernel.input_gradient(d_k * kernel.slope(r2, correlation), Z, self.Z) + Z, d_Y

    def place(self, Y: np.ndarray, starts: np.ndarray, max_iter: int) -> np.ndarray:
        """The points (N, Q) that minimise eq. 2 for Y (N, P), each from its `starts` (N, S, Q).

        The rows do not depend on each other, so they advance together as arrays.
        """
        count, points = starts.shape[1], []
        for part in blocks(len(Y), 16 * count * max(self.Y.shape)):
            objective = partial(self._cost_of_rows, Y[part].repeat(count, axis=0))
            found = minimize_batch(objective, np.concatenate(starts[part]), max_iter, ftol=1e-4)
            points.append(found.x[best_of(found.value, count)])
        return np.concatenate(points)

    def _cost_of_rows(self, Y: np.ndarray, Z: np.ndarray, rows: np.ndarray) -> tuple:
        return self.cost(Z, Y[rows])[:2]


def best_of(values: np.ndarray, count: int) -> np.ndarray:
    """Where the smallest of every `count` values in turn lies."""
    return values.reshape(-1, count).argmin(axis=1) + np.arange(0, len(values), count)
