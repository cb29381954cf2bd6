"""Cholesky factors and solves, in the precision of the matrix given.

These call SciPy's BLAS and LAPACK directly, on transposed views, so that little is copied. NumPy
brings a second BLAS, and the two thread pools slow each other down: hence `product`.
"""

from typing import Any

import numpy as np
from scipy.linalg import blas, lapack


def cholesky(K: np.ndarray, ridge: float = 0.0) -> tuple[np.ndarray, float]:
    """Lower triangular L with L L' = K + (ridge + jitter) I, and the jitter: nearly always 0."""
    for share in (0.0, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2):
        work, jitter = K.copy(), share and share * float(K.diagonal().max())
        work.ravel()[:: len(K) + 1] += ridge + jitter
        upper, failed = _routine("potrf", K)(work.T, overwrite_a=True)
        if not failed:
            return upper.T, jitter
    raise ValueError("The covariance matrix is not positive definite. Raise the kernel's noise.")


def solve(factor: np.ndarray, B: np.ndarray) -> np.ndarray:
    """inv(L L') B."""
    return _routine("potrs", factor)(factor.T, B)[0]


def whiten(factor: np.ndarray, B: np.ndarray, transposed: bool = False) -> np.ndarray:
    """inv(L) B, or inv(L') B if `transposed`."""
    return _routine("trsm", factor)(1.0, factor.T, B, trans_a=not transposed)


def inverse(factor: np.ndarray) -> np.ndarray:
    """inv(L L')."""
    return _mirrored(_routine("potri", factor)(factor.T)[0].T)


def gram(A: np.ndarray) -> np.ndarray:
    """A' A, in half the time of a `product`."""
    columns, turned = (A, 1) if A.flags.f_contiguous else (A.T, 0)
    return _mirrored(_routine("syrk", A)(1.0, columns, trans=turned).T)


def _mirrored(triangle: np.ndarray) -> np.ndarray:
    triangle.ravel()[:: len(triangle) + 1] /= 2
    return np.add(triangle, triangle.T, order="C")


def log_determinant(factor: np.ndarray) -> float:
    """log |L L'|."""
    return 2 * float(np.log(factor.diagonal(), dtype=float).sum())


def product(A: np.ndarray, B: np.ndarray, scale: float = 1.0, onto: Any = None) -> np.ndarray:
    """scale * A @ B, in A's precision. Given a matrix to add it `onto`, that is written over."""
    (b, turn_b), (a, turn_a) = ((M, 1) if M.flags.f_contiguous else (M.T, 0) for M in (B, A))
    rest = (0.0, None) if onto is None else (1.0, onto.T)
    return _routine("gemm", A)(scale, b, a, *rest, turn_b, turn_a, True).T


def _routine(name: str, like: np.ndarray) -> Any:
    module = lapack if name.startswith("po") else blas
    return getattr(module, ("s" if like.dtype == np.float32 else "d") + name)


def inner(A: np.ndarray, B: np.ndarray) -> float:
    """The sum of A * B. Rows are added up in float64."""
    return float(np.vecdot(A, B).sum(dtype=float))
