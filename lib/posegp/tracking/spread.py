"""How far off each joint is likely to be, and whether it is in view, from its warning signs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from posegp.sequences.calibration import LEVEL


def _regress(X: np.ndarray, loss: Callable, pooling: float) -> tuple[np.ndarray, np.ndarray]:
    """Slopes (C,), none negative, and biases (J,) for X (N, J, C). `loss` also gives its slope.

    A weak prior keeps the slopes small, and one of weight `pooling` draws the biases together.
    """
    count = X.shape[2]

    def cost(theta: np.ndarray) -> tuple[float, np.ndarray]:
        losses, pull = loss(X @ theta[:count] + theta[count:])
        prior = np.r_[0.2 * theta[:count], pooling * (theta[count:] - theta[count:].mean())]
        gradient = np.r_[np.tensordot(pull, X), pull.sum(axis=0)]
        return losses.sum() + prior @ theta / 2, gradient + prior

    bounds = [(0, None)] * count + [(-30, 30)] * X.shape[1]
    theta = minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return theta[:count], theta[count:]


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """A quantile regression of the log size of a joint's error on the log of its warning signs.

    It follows the size that nine errors in ten stay under, which a rare slip moves more than it
    moves the mean.

    Attributes:
        usual: (J, C) each joint's mean log signs.
        slopes: (C,) shared by all joints. None is negative, so a stranger frame is never trusted
            more.
        limits: on the logarithm of the answer.
    """

    usual: np.ndarray
    slopes: np.ndarray
    limits: tuple[float, float] = (-2.5, 4.0)

    @classmethod
    def fit(cls, signs: np.ndarray, errors: np.ndarray) -> "ErrorModel":
        """Learn from signs (N, J, C) and errors (N, J, d)."""
        sizes = np.linalg.norm(errors, axis=2)
        known, usual = np.isfinite(sizes), np.log(signs).mean(axis=0)
        wanted = np.log(np.nan_to_num(sizes) + 0.1 * np.nanmedian(sizes) + 1e-12)

        def pinball(fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            excess = (wanted - fitted) / 0.1  # its corner is rounded over this much
            loss = 0.1 * ((LEVEL - 1) * excess - log_expit(-excess))
            return 4 * known * loss, 4 * known * (expit(-excess) - LEVEL)

        return cls(usual, _regress(np.log(signs) - usual, pinball, 0.0)[0])

    def __call__(self, signs: np.ndarray) -> np.ndarray:
        """Each joint's relative error (N, J, 1): how many times its usual error to expect."""
        return np.exp(np.clip((np.log(signs) - self.usual) @ self.slopes, *self.limits))[..., None]


@dataclass(frozen=True, eq=False)
class Visibility:
    """A logistic regression of being hidden on the log signs, less their `usual` (J, C).

    The `slopes` (C,) are shared, and each joint has its own log odds at the usual signs, in
    `biases` (J,).
    """

    usual: np.ndarray
    slopes: np.ndarray
    biases: np.ndarray

    @classmethod
    def fit(cls, signs: np.ndarray, seen: np.ndarray) -> "Visibility":
        """Learn from signs (N, J, C) and from whether each joint was in view (N, J)."""
        logs, sides = np.log(signs), 1 - 2.0 * seen
        usual = (logs * seen[..., None]).sum(axis=0) / seen.sum(axis=0)[:, None].clip(1)

        def logistic(fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return -log_expit(sides * fitted), -sides * expit(-sides * fitted)

        return cls(usual, *_regress(logs - usual, logistic, 1.0))

    def __call__(self, signs: np.ndarray) -> np.ndarray:
        """Each joint's chance (N, J) of being in view."""
        return expit(-self.biases - (np.log(signs) - self.usual) @ self.slopes)


def with_chance(signs: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """The signs, and one more that grows with the chance of being hidden."""
    return np.dstack([signs, np.exp(np.sqrt(1 - visible))])
