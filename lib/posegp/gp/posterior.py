"""Conditioning a Gaussian process on data: eqs. 5 and 6. Every model factorises here."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from posegp.gp.kernel import Kernel


@dataclass(frozen=True, eq=False)
class Posterior:
    """One Cholesky factorisation, shared by all P outputs.

    Attributes:
        kernel: the covariance function.
        factor: lower triangular L (N, N), with L L' = K + (noise + jitter) I.
        weights: inv(L L') Y, (N, P).
        jitter: the noise that had to be added before K would factorise; nearly always 0.
    """

    kernel: Kernel
    factor: np.ndarray
    weights: np.ndarray
    jitter: float = 0.0

    @classmethod
    def fit(cls, kernel: Kernel, K: np.ndarray, Y: np.ndarray) -> "Posterior":
        """Condition on Y (N, P). K is `kernel(X, X)`, and is overwritten."""
        diagonal = K.diagonal() + kernel.noise
        factorise, solve = get_lapack_funcs(["potrf", "potrs"], [K])
        for jitter in (0.0, 1e-10, 1e-8, 1e-6, 1e-4):
            K.flat[:: len(K) + 1] = diagonal + jitter * kernel.variance
            factor, failed = factorise(K.T, lower=True, overwrite_a=True, clean=False)
            if not failed:
                weights = solve(factor, Y, lower=True)[0]
                return cls(kernel, _clear_upper(factor), weights, jitter * kernel.variance)
            K = np.tril(K, -1)  # LAPACK wrote over one triangle: mirror the other
            K = K + K.T
        raise ValueError(f"The covariance matrix is singular with {kernel}. Raise the noise.")

    def mean(self, k: np.ndarray) -> np.ndarray:
        """Eq. 5: means (M, P) from k (M, N), the covariances of new with training inputs."""
        return get_blas_funcs("gemm", [self.weights])(1.0, k.T, self.weights, trans_a=True)

    def variance(self, k: np.ndarray) -> np.ndarray:
        """Eq. 6: variances (M,) of a new noisy output, the same for every output."""
        v = get_blas_funcs("trsm", [self.factor])(1.0, self.factor, k.T, lower=True)
        unexplained = self.kernel.signal + self.kernel.bias - np.einsum("ij,ij->j", v, v)
        return np.maximum(unexplained, 0.0) + self.kernel.noise + self.jitter

    def negative_log_likelihood(self, Y: np.ndarray) -> float:
        """-log p(Y | X) for the training outputs Y (N, P), summed over the outputs."""
        half_log_det = np.log(self.factor.diagonal(), dtype=float).sum()
        misfit = np.einsum("ij,ij->", Y, self.weights)
        return float(Y.shape[1] * half_log_det + (misfit + Y.size * np.log(2 * np.pi)) / 2)


def _clear_upper(matrix: np.ndarray) -> np.ndarray:
    np.copyto(matrix.T, 0.0, where=np.tri(len(matrix), k=-1, dtype=bool))
    return matrix
