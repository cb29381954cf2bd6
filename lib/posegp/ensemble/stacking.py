"""Weighting several predictors and correcting their spreads, from their held-out predictions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri, softmax

from posegp._arrays import thin
from posegp.ensemble.held_out import Loss
from posegp.gp import Mixture
from posegp.sequences.calibration import calibrate

DENSITY_WEIGHT = 0.05  # a nat of log density for each output is worth this share of the error
PRIOR_ROWS = 2.0  # a Dirichlet prior for equal shares weighs this much: a few rows cannot choose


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
        cls, members: list[Mixture], trust: np.ndarray, Y: np.ndarray, loss: Loss, rescale: bool
    ) -> "Blend":
        """From the members' held-out predictions of the centred outputs Y (N, P)."""
        factors = np.array([_variance_factors(m, Y) if rescale else 1 + 0 * Y[0] for m in members])
        return cls(_shares(list(map(widen, members, factors)), trust, Y, loss), factors)

    def __call__(self, members: list[Mixture], trust: np.ndarray) -> Mixture:
        """`trust` (members, N) raises or lowers each member's share, row by row."""
        shares = _by_row(self.shares, trust)[..., None]
        return Mixture(
            np.hstack([m.weights * share for m, share in zip(members, shares, strict=True)]),
            np.hstack([m.means for m in members]),
            np.hstack([m.variances for m in map(widen, members, self.factors)]),
        )


def _by_row(shares: np.ndarray, trust: np.ndarray) -> np.ndarray:
    weights = shares[:, None] * trust
    return weights / (weights.sum(axis=0) + 1e-300)


def widen(mixture: Mixture, factor: np.ndarray | float) -> Mixture:
    return replace(mixture, variances=mixture.variances * factor)


def _shares(members: list[Mixture], trust: np.ndarray, Y: np.ndarray, loss: Loss) -> np.ndarray:
    """The members' shares, summing to one, that give the least loss.

    Log density has a small say too: on ambiguous data a single bump between the branches has
    nearly the same mean as the right mixture.
    """
    residuals = np.array([Y - m.mean for m in members])
    densities = softmax([m.logpdf(Y) / Y.shape[1] for m in members], axis=0)

    def cost(logits: np.ndarray) -> float:
        weights = _by_row(shares := softmax(logits), trust)
        error = loss(np.einsum("mn,mnp->np", weights, residuals))
        density = np.log((weights * densities).sum(axis=0) + 1e-12).mean()
        prior = PRIOR_ROWS / len(Y) * np.log(shares).mean()
        return np.log(error + 1e-12) - DENSITY_WEIGHT * density - prior

    n = len(members)
    shares = softmax(minimize(cost, np.zeros(n), bounds=[(-10, 10)] * n, tol=1e-7).x)
    shares[shares < 0.03] = 0  # not worth the time to ask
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


def z_scores(mixture: Mixture, Y: np.ndarray) -> np.ndarray:
    """How surprising each value is, as the standard normal's value at the same quantile."""
    return ndtri(mixture.cdf(Y).clip(1e-15, 1 - 1e-15))[:, Y.any(axis=0)]  # not constant outputs


def cover_factor(mixture: Mixture, Y: np.ndarray) -> float:
    """What to multiply all variances by for 90% intervals to hold 90% of new values like Y."""
    if not Y.any():
        return 1.0
    n_rows = len(Y)
    rows, factor = thin(n_rows, max(12_000 // Y.shape[1], 300)), 1.0  # plenty for one number
    mixture, Y = mixture[rows], Y[rows]
    for _ in range(4):  # once is exact for one Gaussian. Gaps between components do not widen
        factor *= float(calibrate(z_scores(widen(mixture, factor), Y).ravel())) ** 2
    # The kernels and the shares were chosen on these same errors. This is Akaike's correction for
    # six fitted values, which matters with few rows.
    return float(np.clip(factor, 1e-6, 50)) * (1 + 2 * 6 / n_rows)
