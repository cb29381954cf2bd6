"""The marginal likelihood and its gradient, for hyperparameters and for the inputs themselves."""

import numpy as np
from scipy.linalg import blas, lapack

from posegp.gp.kernel import Kernel
from posegp.gp.posterior import Posterior


def negative_log_likelihood(
    kernel: Kernel, X: np.ndarray, Y: np.ndarray, sq: np.ndarray | None = None
) -> tuple[float, np.ndarray, np.ndarray | None]:
    """Return L = -log p(Y | X), dL/d`kernel.theta` and dL/dX, for X (N, D) and Y (N, P).

    With one length scale, pass `sq = sq_distances(X, X)` to reuse it from call to call. The cost
    then does not depend on D, and dL/dX, which only the GPLVM needs, is None.
    """
    correlation, slope = kernel.correlation(X, X, sq)
    K = correlation * kernel.signal
    K += kernel.bias
    posterior = Posterior.fit(kernel, K, Y)
    value = posterior.negative_log_likelihood(Y)

    # G = dL/dK = (P inv(K) - A A') / 2 with A = inv(K) Y. It is symmetric, so we keep one triangle,
    # with half the diagonal: the sum of G * M over a whole symmetric M is then 2 * _dot(G, M).
    G = lapack.dpotri(posterior.factor, lower=True, overwrite_c=True)[0]
    G = blas.dsyrk(-0.5, posterior.weights, Y.shape[1] / 2, G, lower=True, overwrite_c=True).T
    d_noise = G.trace() * kernel.noise
    np.fill_diagonal(G, G.diagonal() / 2)
    d_variances = [2 * kernel.signal * _dot(G, correlation), 2 * kernel.bias * G.sum(), d_noise]

    G *= slope  # from here on, -2 dL/dr² over the signal
    if sq is not None and not kernel.ard:
        d_length = 2 * kernel.signal * _dot(G, sq) / kernel.length_scale**2
        return value, np.append(d_variances, d_length), None

    # With Z = X / length_scale, dL/dz_i = 2 sum_j G_ij (z_j - z_i): a matrix product, so no
    # N x N x D array. Stretching a length scale shrinks its column of Z, which gives the rest.
    np.fill_diagonal(G, 0.0)
    Z = X / kernel.length_scale
    pull = blas.dsymm(1.0, G.T, Z.T, side=1, lower=True).T
    d_Z = 2 * kernel.signal * (pull - (G.sum(axis=0) + G.sum(axis=1))[:, None] * Z)
    d_lengths = -np.einsum("ij,ij->j", d_Z, Z)
    gradient = np.append(d_variances, d_lengths if kernel.ard else d_lengths.sum())
    return value, gradient, d_Z / kernel.length_scale


def _dot(A: np.ndarray, B: np.ndarray) -> float:
    # NumPy and SciPy each bring a BLAS, and their thread pools fight: this package uses SciPy's.
    return blas.ddot(A.ravel(), B.ravel())
