"""Weighting several predictors and correcting their spreads, from their held-out predictions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from posegp.experts.held_out import Loss
from posegp.experts.partition import evenly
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
    def fit(
        cls,
        members: list[Mixture],
        trust: np.ndarray,
        Y: np.ndarray,
        loss: Loss,
        calibrate: bool,
        wary: bool = False,
    ) -> "Blend":
        """From the members' held-out predictions of the centred outputs Y (N, P).

        Held-out clips show the training body, and so undervalue a member that survives a change
        of body. If `wary`, up to 6% of the error is given for a share of 0.3 to the last member.
        """
        if not calibrate:
            return cls(_shares(members, trust, Y, loss, wary), np.ones((len(members), Y.shape[1])))
        factors = np.array([_variance_factors(member, Y) for member in members])
        shares = _shares(list(map(_widen, members, factors)), trust, Y, loss, wary)
        return cls(shares, factors * _cover_factor(cls(shares, factors)(members, trust), Y))

    def __call__(self, members: list[Mixture], trust: np.ndarray) -> Mixture:
        """`trust` (members, N) raises or lowers each member's share, row by row."""
        shares = _by_row(self.shares, trust)[..., None]
        return Mixture(
            np.hstack([m.weights * share for m, share in zip(members, shares, strict=True)]),
            np.hstack([m.means for m in members]),
            np.hstack([m.variances for m in map(_widen, members, self.factors)]),
        )


def _by_row(shares: np.ndarray, trust: np.ndarray) -> np.ndarray:
    weights = shares[:, None] * trust
    return weights / (weights.sum(axis=0) + 1e-300)


def _widen(mixture: Mixture, factor: np.ndarray) -> Mixture:
    return replace(mixture, variances=mixture.variances * factor)


def _shares(
    members: list[Mixture], trust: np.ndarray, Y: np.ndarray, loss: Loss, wary: bool
) -> np.ndarray:
    """The members' shares, summing to one, that give the least loss.

    Log density has a small say too: on ambiguous data a single bump between the branches has
    nearly the same mean as the right mixture.
    """
    residuals = np.array([Y - m.mean for m in members])
    densities = softmax([m.logpdf(Y) / Y.shape[1] for m in members], axis=0)

    def cost(shares: np.ndarray) -> float:
        weights = _by_row(shares, trust)
        error = loss(np.einsum("mn,mnp->np", weights, residuals))
        density = (weights * densities).sum(axis=0)
        bonus = DENSITY_WEIGHT * np.log(density + 1e-12).mean() + wary * 0.2 * min(shares[-1], 0.3)
        return np.log(error + 1e-12) - bonus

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
    rows = evenly(len(Y), max(12_000 // Y.shape[1], 300))  # plenty for one number
    mixture, Y = mixture[rows], Y[rows]
    for _ in range(7):
        middle = (low + high) / 2
        below = _widen(mixture, np.exp(middle)).cdf(Y)[:, varies]
        covered = np.mean(np.abs(below - 0.5) <= LEVEL / 2)
        low, high = (middle, high) if covered < LEVEL else (low, middle)
    return float(np.exp((low + high) / 2))
