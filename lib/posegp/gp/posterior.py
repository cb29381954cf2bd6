"""Conditioning a Gaussian process on data: Fergie and Galata's eqs. 4 to 6."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from posegp._linalg import cholesky, inner, inverse, log_determinant, product, solve, whiten


@dataclass(frozen=True, eq=False)
class Posterior:
    """Eq. 4 given the training outputs. One Cholesky factorisation serves all P of them.

    Attributes:
        kernel: the covariance function.
        factor: lower triangular L (N, N), with L L' = K, noise included.
        weights: inv(K) Y, (N, P).
        jitter: the further noise that K needed before it would factorise; nearly always 0.
    """

    kernel: Any
    factor: np.ndarray
    weights: np.ndarray
    jitter: float = 0.0

    @classmethod
    def fit(cls, kernel: Any, K: np.ndarray, Y: np.ndarray, noisy: bool = False) -> "Posterior":
        """Condition on Y (N, P). K is `kernel(X, X)`; unless it is `noisy`, the noise is added."""
        factor, jitter = cholesky(K, 0.0 if noisy else kernel.noise)
        return cls(kernel, factor, solve(factor, Y), jitter)

    def mean(self, k: np.ndarray) -> np.ndarray:
        """Eq. 5, k inv(K) Y: means (M, P), from covariances k (M, N) with the training inputs."""
        return product(self.weights.T, k.T).T

    def variance(self, k: np.ndarray, prior: tuple[Any, Any] | None = None) -> np.ndarray:
        """Eq. 6, k(x, x) - k inv(K) k': variances (M,) of a new noisy output, alike for all P.

        `prior` splits k(x, x) into the function's variance and the noise; a `Kernel` knows both.
        """
        function, noise = prior or (self.kernel.signal + self.kernel.bias, self.kernel.noise)
        return np.maximum(function - self.explained(k), 1e-16 * function) + noise + self.jitter

    def explained(self, k: np.ndarray, full: bool = False) -> np.ndarray:
        """What the data takes off the prior variances (M,), or off the `full` covariance (M, M)."""
        return squares(whiten(self.factor, k.T), full)

    def negative_log_likelihood(self, Y: np.ndarray) -> float:
        """L = -log p(Y | X) under eq. 2, for the training outputs Y (N, P)."""
        complexity, misfit = Y.shape[1] * log_determinant(self.factor), inner(Y, self.weights)
        return (complexity + misfit + Y.size * np.log(2 * np.pi)) / 2

    def likelihood_gradient(self) -> np.ndarray:
        """dL/dK = (P inv(K) - A A') / 2, where A is `weights`."""
        A = self.weights
        G = product(A, A.T, -1 / A.shape[1], onto=inverse(self.factor))
        return np.multiply(G, A.shape[1] / 2, out=G)


def squares(V: np.ndarray, full: bool) -> np.ndarray:
    """V' V, or only its diagonal."""
    return product(V.T, V) if full else np.einsum("ij,ij->j", V, V)
