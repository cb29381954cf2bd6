"""Weighting several predictors and correcting their spreads, from their held-out predictions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from posegp.experts.held_out import Loss
from posegp.gp.mixture import Mixture

DENSITY_WEIGHT = 0.05  # a nat of log density for each output is worth this share of the error
LEVEL = 0.9  # intervals of this level are made to cover as they promise


@dataclass(frozen=True, eq=False)
class Blend:
    """Joins the members' mixtures into one.

    Attributes:
        shares: each member's weight; they sum to one.
        factors: (members, P) what their variances are multiplied by.
    """

    shares: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit(cls, members: list[Mixture], Y: np.ndarray, loss: Loss, calibrate: bool) -> "Blend":
        """From the members' held-out predictions of the centred outputs Y (N, P)."""
        if not calibrate:
            return cls(_shares(members, Y, loss), np.ones((len(members), Y.shape[1])))
        factors = np.array([_variance_factors(member, Y) for member in members])
        shares = _shares(list(map(_widen, members, factors)), Y, loss)
        return cls(shares, factors * _cover_factor(cls(shares, factors)(members), Y))

    def __call__(self, members: list[Mixture]) -> Mixture:
        return Mixture(
            np.hstack([m.weights * share for m, share in zip(members, self.shares, strict=True)]),
            np.hstack([m.means for m in members]),
            np.hstack([m.variances for m in map(_widen, members, self.factors)]),
        )


def _widen(mixture: Mixture, factor: np.ndarray) -> Mixture:
    return replace(mixture, variances=mixture.variances * factor)


def _shares(members: list[Mixture], Y: np.ndarray, loss: Loss) -> np.ndarray:
    """The members' shares, summing to one, that give the least loss.

    Log density has a small say too: on ambiguous data a single bump between the branches has
    nearly the same mean as the right mixture.
    """
    residuals = np.array([Y - m.mean for m in members])
    densities = softmax([m.logpdf(Y) / Y.shape[1] for m in members], axis=0)

    def cost(shares: np.ndarray) -> float:
        error = loss(np.tensordot(shares, residuals, 1))
        return np.log(error + 1e-12) - DENSITY_WEIGHT * np.log(shares @ densities + 1e-12).mean()

    n = len(members)
    whole = {"type": "eq", "fun": lambda shares: shares.sum() - 1}
    shares = minimize(cost, np.full(n, 1 / n), bounds=[(0, 1)] * n, constraints=whole, tol=1e-5).x
    shares[shares < 0.01] = 0
    return shares / shares.sum()


def _variance_factors(mixture: Mixture, Y: np.ndarray) -> np.ndarray:
    """What to multiply each output's variances by (P,) to make Y most likely. A few EM steps."""
    misfit = (Y[:, None] - mixture.means) ** 2 / mixture.variances
    heights = np.log(mixture.weights + 1e-300)[..., None] - np.log(mixture.variances) / 2
    factors = np.ones(Y.shape[1])
    for _ in range(4):
        blame = softmax(heights - misfit / (2 * factors), axis=1)
        factors = ((blame * misfit).sum(axis=(0, 1)) + 1) / (len(Y) + 1)
    return factors


def _cover_factor(mixture: Mixture, Y: np.ndarray) -> float:
    """What to multiply all variances by for 90% intervals to hold 90% of Y. By bisection."""
    low, high, varies = -3.0, 3.0, Y.any(axis=0)  # a constant output is always covered
    if not varies.any():
        return 1.0
    for _ in range(7):
        middle = (low + high) / 2
        below = _widen(mixture, np.exp(middle)).cdf(Y)[:, varies]
        covered = np.mean(np.abs(below - 0.5) <= LEVEL / 2)
        low, high = (middle, high) if covered < LEVEL else (low, middle)
    return float(np.exp((low + high) / 2))
