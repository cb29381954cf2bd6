"""scikit-learn's kernels, which bring their own algebra and their own derivatives."""

from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from sklearn.gaussian_process.kernels import WhiteKernel

from posegp._arrays import thin
from posegp._linalg import product
from posegp.gp.posterior import Posterior
from posegp.gp.training import Search


class AnyLikelihood:
    """A `Likelihood` for a scikit-learn kernel. `d_covariances` (N, N, n) is dK/d`kernel.theta`."""

    def __init__(self, kernel: Any, X: np.ndarray, Y: np.ndarray) -> None:
        K, self.d_covariances = kernel(X, eval_gradient=True)
        self.posterior = Posterior.fit(kernel, K, Y, noisy=True)
        self.value = self.posterior.negative_log_likelihood(Y)

    def gradient(self) -> np.ndarray:
        G = self.posterior.likelihood_gradient().reshape(1, -1)
        return product(G, self.d_covariances.reshape(G.size, -1))[0]


def fit_any_kernel(start: Any, X: np.ndarray, Y: np.ndarray, search: Search) -> tuple[Any, int]:
    """The likeliest kernel near `start`, and the iterations used. It gains noise if it has none."""
    if not hyperparameters(start, "noise_level"):
        unit = float(Y.var()) or 1.0
        start = start + WhiteKernel(0.1 * unit, (1e-8 * unit, 10 * unit))
    if not start.n_dims:
        return start, 0

    def at(rows: Any, theta: np.ndarray) -> AnyLikelihood:
        return AnyLikelihood(start.clone_with_theta(theta), X[rows], Y[rows])

    theta, bounds = start.theta, start.bounds.T
    # A third of the rows give a start, but may not switch off a part of the kernel.
    if len(X) > 600:
        rows, near = thin(len(X), len(X) // 3), np.clip([theta - 3, theta + 3], *bounds)
        theta = search.run(partial(at, rows), theta, near, 10 * Y[rows].size).theta
    found = search.run(partial(at, slice(None)), theta, bounds, Y.size)
    search.warn_if_unfinished(found)
    return start.clone_with_theta(found.theta), found.n_iter


def hyperparameters(kernel: Any, name: str) -> dict[str, Any]:
    """The values of that name anywhere in a sum or product of kernels, by their full names."""
    return {key: value for key, value in kernel.get_params().items() if key.endswith(name)}


def prior_variances(kernel: Any, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each row, the variance of the function and that of the noise, which is `WhiteKernel`'s."""
    silent = deepcopy(kernel).set_params(
        **dict.fromkeys(hyperparameters(kernel, "noise_level"), 0.0)
    )
    function = silent.diag(X)
    return function, kernel.diag(X) - function
