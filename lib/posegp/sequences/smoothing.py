"""Smoothing a path over time, as strongly as held-out clips reward."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solveh_banded

STRENGTHS = np.array([0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0])  # for variances of about 1


def smooth(means: np.ndarray, variances: np.ndarray, strength: float) -> np.ndarray:
    """The path y (N, P) that minimises sum (y - means)² / variances + strength * sum (y'')².

    Uncertain frames lean on their neighbours, and an infinite variance marks a missing frame. A
    small cost on the speed y' keeps the path from running away in a long gap.
    """
    n = len(means)
    if n < 3 or strength == 0:
        return means.copy()
    bands = np.zeros((3, n))  # the diagonal and two below it
    for stencil, cost in (([1, -2, 1], strength), ([-1, 1], strength / 20)):
        for i, j in zip(*np.tril_indices(len(stencil)), strict=True):
            bands[i - j, j : n - len(stencil) + 1 + j] += cost * stencil[i] * stencil[j]
    precision = 1 / np.minimum(variances, 1e9 / strength)
    bands = np.tile(bands, means.shape[1])  # the outputs, end to end, make one banded system
    bands[0] += precision.T.ravel()
    path = solveh_banded(bands, (precision * means).T.ravel(), lower=True, check_finite=False)
    return path.reshape(means.T.shape).T


def choose_strength(errors_at: Callable[[float], np.ndarray]) -> np.ndarray:
    """The gentlest strength that comes within 0.5% of the least error, for each error given."""
    errors = np.array([errors_at(strength) for strength in STRENGTHS])
    return STRENGTHS[(errors <= 1.005 * errors.min(axis=0)).argmax(axis=0)]
