"""How far off each joint is likely to be, learned from errors on held-out clips."""

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtri

LEVEL = 0.9


def fit_doubt(cues: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Regress the log size of errors (N, J, d) on the log of warning signs (N, J, C).

    Returns each joint's usual log cues (J, C), and slopes (C,) that all joints share. No slope is
    negative, so a stranger frame is never trusted more.
    """
    sizes = np.linalg.norm(errors, axis=2)
    logs = np.log(sizes + 0.2 * np.nanmean(sizes, axis=0) + 1e-12)
    usual, known = np.log(cues).mean(axis=0), np.isfinite(logs)
    return usual, nnls((np.log(cues) - usual)[known], (logs - np.nanmean(logs, axis=0))[known])[0]


def doubt(cues: np.ndarray, usual: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """How many times its usual error each joint should expect: (N, J, 1)."""
    return np.exp(np.clip((np.log(cues) - usual) @ slopes, -1.5, 3))[..., None]


def calibrate(errors: np.ndarray) -> np.ndarray:
    """The deviations (J, d) whose 90% intervals hold 90% of such errors (N, J, d)."""
    sizes, count = np.sort(np.abs(errors), axis=0), np.isfinite(errors).sum(axis=0)
    rank = np.minimum(np.ceil(LEVEL * (count + 1)), count).astype(int)  # split conformal
    bounds = np.take_along_axis(sizes, rank[None] - 1, axis=0)[0]
    return np.maximum(bounds / ndtri((1 + LEVEL) / 2), 1e-9)
