"""float32 where it is safe. It may choose a kernel, but a fitted `Posterior` is float64."""

import numpy as np

from posegp.gp.kernel import Kernel
from posegp.gp.likelihood import Likelihood

LARGE = 64  # from this many rows on, float32 saves up to half the time


def quick_dtype(kernel: Kernel, n_rows: int) -> type:
    """float32 if K's condition number, at most N * variance / noise, leaves it over a digit."""
    return (
        np.float32 if n_rows >= LARGE and n_rows * kernel.variance < 5e5 * kernel.noise else float
    )


def quick_likelihood(
    kernel: Kernel, X: np.ndarray, Y: np.ndarray, sq: np.ndarray | None = None
) -> Likelihood:
    """A `Likelihood` that is good enough to search by. `sq` is `sq_distances(X, X)`, if at hand."""
    dtype = quick_dtype(kernel, len(X))
    if sq is None or kernel.ard:
        return Likelihood(kernel, X, Y, kernel.distances(X, X).astype(dtype, copy=False))
    return Likelihood(kernel, X, Y, np.multiply(sq, kernel.length_scale**-2, dtype=dtype))
