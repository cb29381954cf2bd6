"""How far off each joint is likely to be, learned from errors on held-out clips."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """A regression of the log size of a joint's error on the log of its warning signs.

    Attributes:
        usual: (J, C) each joint's mean log signs.
        slopes: (C,) shared by all joints. None is negative, so a stranger frame is never trusted
            more.
        limits: on the logarithm of the answer.
    """

    usual: np.ndarray
    slopes: np.ndarray
    limits: tuple[float, float] = (-1.5, 3.0)

    @classmethod
    def fit(cls, signs: np.ndarray, errors: np.ndarray) -> "ErrorModel":
        """Learn from signs (N, J, C) and errors (N, J, d)."""
        sizes = np.linalg.norm(errors, axis=2)
        logs = np.log(sizes + 0.2 * np.nanmean(sizes, axis=0) + 1e-12)
        usual, known = np.log(signs).mean(axis=0), np.isfinite(logs)
        logs -= np.nanmean(logs, axis=0)
        return cls(usual, nnls((np.log(signs) - usual)[known], logs[known])[0])

    def __call__(self, signs: np.ndarray) -> np.ndarray:
        """Each joint's relative error (N, J, 1): how many times its usual error to expect."""
        return np.exp(np.clip((np.log(signs) - self.usual) @ self.slopes, *self.limits))[..., None]
