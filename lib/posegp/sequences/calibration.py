"""Making 90% intervals hold 90% of held-out values."""

import numpy as np
from scipy.special import ndtri, stdtrit

LEVEL = 0.9


def calibrate(errors: np.ndarray) -> np.ndarray:
    """The deviations whose 90% intervals hold 90% of errors like these (N, ...). NaN is a gap.

    This is split conformal prediction. With under nine errors, even the largest is too small for
    that, and Student's t widens the interval.
    """
    sizes, count = np.sort(np.abs(errors), axis=0), np.isfinite(errors).sum(axis=0)
    rank = np.ceil(LEVEL * (count + 1)).astype(int)
    bounds = np.take_along_axis(sizes, np.minimum(rank, count)[None] - 1, axis=0)[0]
    student = stdtrit(count, (1 + LEVEL) / 2) * np.sqrt(np.nansum(sizes**2, axis=0) / count)
    bounds = np.where(rank > count, np.maximum(bounds, student), bounds)
    return np.maximum(bounds / ndtri((1 + LEVEL) / 2), 1e-9)
