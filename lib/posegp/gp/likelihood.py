"""The marginal likelihood, its gradient for hyperparameters and inputs, and its curvature."""

from functools import cache

import numpy as np
from scipy.linalg import blas, get_blas_funcs, get_lapack_funcs

from posegp.gp.kernel import Kernel
from posegp.gp.posterior import Posterior

LARGE = 250  # from this many rows on, float32 saves up to half the time


def negative_log_likelihood(
    kernel: Kernel, X: np.ndarray, Y: np.ndarray, sq: np.ndarray | None = None
) -> tuple[float, np.ndarray, np.ndarray | None]:
    """Return L = -log p(Y | X), dL/d`kernel.theta` and dL/dX, for X (N, D) and Y (N, P).

    With one length scale, pass `sq = sq_distances(X, X)` to reuse it from call to call. The cost
    then does not depend on D, and dL/dX, which only the GPLVM needs, is None.
    """
    likelihood = Likelihood(kernel, X, Y, sq)
    return likelihood.value, *likelihood.gradients()


class Likelihood:
    """L and its derivatives at one kernel, from one factorisation. Ask for `gradients` last."""

    def __init__(self, kernel: Kernel, X: np.ndarray, Y: np.ndarray, sq: np.ndarray | None) -> None:
        dtype = kernel.quick_dtype(len(X)) if len(X) >= LARGE else float
        self.kernel, self.X, self.sq = kernel, X, None if kernel.ard else sq
        self.correlation, self.slope = kernel.correlation(X, X, sq, dtype)
        K = self.correlation * kernel.signal
        K += kernel.bias
        self.posterior = Posterior.fit(kernel, K, Y)
        self.value = self.posterior.negative_log_likelihood(Y)

    def gradients(self) -> tuple[np.ndarray, np.ndarray | None]:
        """dL/d`kernel.theta` and dL/dX. To save a copy, this writes over the factor."""
        kernel, A = self.kernel, self.posterior.weights
        # G = dL/dK = (P inv(K) - A A') / 2 with A = inv(K) Y. It is symmetric, so we keep one
        # triangle, with half the diagonal: the sum of G * M over a symmetric M is 2 * _dot(G, M).
        (invert,) = get_lapack_funcs(["potri"], [A])
        syrk, symm = get_blas_funcs(["syrk", "symm"], [A])
        G = invert(self.posterior.factor, lower=True, overwrite_c=True)[0]
        G = syrk(-0.5, A, A.shape[1] / 2, G, lower=True, overwrite_c=True).T
        diagonal = G.ravel()[:: len(G) + 1]
        d_noise = diagonal.sum() * kernel.noise
        diagonal /= 2
        d_signal = 2 * kernel.signal * _dot(G, self.correlation)
        d_variances = [d_signal, 2 * kernel.bias * G.sum(), d_noise]

        G *= self.slope  # from here on, -2 dL/dr² over the signal
        if self.sq is not None:
            d_length = 2 * kernel.signal * _dot(G, self.sq) / kernel.length_scale**2
            return np.array([*d_variances, d_length]), None

        # With Z = X / length_scale, dL/dz_i = 2 sum_j G_ij (z_j - z_i): a matrix product, so no
        # N x N x D array. Stretching a length scale shrinks its column of Z, which gives the rest.
        diagonal[:] = 0
        Z = self.X / kernel.length_scale
        pull = symm(1.0, G.T, Z.T, side=1, lower=True).T
        d_Z = 2 * kernel.signal * (pull - (G.sum(axis=0) + G.sum(axis=1))[:, None] * Z)
        d_lengths = -np.einsum("ij,ij->j", d_Z, Z)
        gradient = np.append(d_variances, d_lengths if kernel.ard else d_lengths.sum())
        return gradient, d_Z / kernel.length_scale

    def information(self, most_outputs: int) -> np.ndarray:
        """Nearly L's Hessian by `kernel.theta`, never negative, and without an N³ step.

        This is the average information (Gilmour and others, 1995): with u_i = dK/dtheta_i A, entry
        (i, j) is u_i' inv(K) u_j / 2. A few random blends stand in for many outputs.
        """
        kernel, A = self.kernel, self.posterior.weights
        if A.shape[1] > most_outputs:
            A = A @ _blends(A.shape[1], most_outputs).astype(A.dtype)
        U = np.empty((3 + np.size(kernel.length_scale), *A.T.shape))
        U[0] = kernel.signal * _times(A.T, self.correlation)
        U[1], U[2] = kernel.bias * A.sum(axis=0)[:, None], kernel.noise * A.T
        if self.sq is not None:
            U[3] = _times(A.T, np.multiply(self.slope, self.sq, dtype=A.dtype)) * (
                kernel.signal / kernel.length_scale**2
            )
        else:  # dK = slope * (z_i - z_j)², and the square multiplies out into three products
            z = (self.X / kernel.length_scale).T[:, None]
            each = z**2 * _times(A.T, self.slope) - 2 * z * _times(z * A.T, self.slope)
            each += _times(z**2 * A.T, self.slope)
            U[3:] = kernel.signal * (each if kernel.ard else each.sum(axis=0))
        solve = get_blas_funcs("trsm", [A])
        V = solve(1.0, self.posterior.factor, U.reshape(-1, len(A)).T, lower=True)
        V = V.T.reshape(len(U), -1)
        return blas.dgemm(0.5, V.T, V.T, trans_a=True)


@cache
def _blends(n_outputs: int, count: int) -> np.ndarray:
    return np.random.default_rng(0).choice([-1.0, 1.0], (n_outputs, count)) / np.sqrt(count)


def _dot(A: np.ndarray, B: np.ndarray) -> float:
    return float(np.einsum("ij,ij->i", A, B.astype(A.dtype, copy=False)).sum(dtype=float))


def _times(rows: np.ndarray, symmetric: np.ndarray) -> np.ndarray:
    # NumPy and SciPy each bring a BLAS, and their thread pools fight: this package uses SciPy's.
    flat = rows.reshape(-1, len(symmetric))
    return get_blas_funcs("gemm", [symmetric])(1.0, symmetric.T, flat.T).T.reshape(rows.shape)
