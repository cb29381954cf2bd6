"""Choosing hyperparameters by marginal likelihood, in as few large factorisations as possible."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from posegp.gp.conjugate import scg
from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.likelihood import negative_log_likelihood
from posegp.gp.posterior import Posterior

OPTIMIZERS = ("lbfgs", "scg", None)
SMALL = 300  # more rows than this start from a fit to a third of them
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Prior:
    """A weak prior on the hyperparameters, for standardised data. The experts share it.

    A few hundred points let a free length scale for each feature fit noise. So a feature pays
    `sparsity * log(1 + reach / length_scale)` nats: nothing when its length scale is far beyond
    `reach`, where it is switched off, and little more for being very relevant than slightly so.
    The logs of the signal and noise variances are normal around log 1 and log 0.1, with standard
    deviation `spread`, which keeps an expert with few or identical points sane.
    """

    sparsity: float = 2.0
    reach: float = 10.0
    spread: float = 3.0

    def cost(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log prior at `Kernel.theta`, up to a constant, and its gradient."""
        offset = (theta[:3] - np.log([1.0, 1.0, 0.1])) * [1, 0, 1] / self.spread
        relevance = self.reach * np.exp(-theta[3:])
        value = offset @ offset / 2 + self.sparsity * np.log1p(relevance).sum()
        return value, np.append(offset / self.spread, -self.sparsity * relevance / (1 + relevance))


def fit_kernel(
    X: np.ndarray,
    Y: np.ndarray,
    ard: bool = False,
    shape: str = "se",
    prior: Prior | None = None,
    optimizer: str = "lbfgs",
    start: Kernel | None = None,
    sq: np.ndarray | None = None,
    tol: float = 1e-5,
    max_iter: int = 100,
) -> Kernel:
    """The kernel that maximises the marginal likelihood (times `prior`) of Y (N, P) given X (N, D).

    X and Y should be centred. `sq` is `sq_distances(X, X)`, if at hand. The search ends when a
    step gains less than about `tol` nats for each value in Y.
    """
    Y = Y[:, Y.any(axis=0)]  # an all-zero output would drive every variance to zero
    if Y.size == 0:
        return start or Kernel(shape=shape)
    ard = ard and X.shape[1] > 1
    sq = sq_distances(X, X) if sq is None else sq
    unit, reach = float(np.mean(Y**2)), float(np.sqrt(sq.mean())) or 1.0
    n_lengths = X.shape[1] if ard else 1
    low = np.log([1e-4 * unit, 1e-6 * unit, 1e-8 * unit] + [1e-4 * reach] * n_lengths)
    high = np.log([1e5 * unit, 1e3 * unit, 1e1 * unit] + [1e4 * reach] * n_lengths)

    def climb(rows: np.ndarray | slice, start: Kernel | None, tol: float) -> Kernel:
        x, y, d = X[rows], Y[rows], sq[rows][:, rows]
        d = np.ascontiguousarray(d)
        if start is None:
            guesses = [
                Kernel(reach * f, unit, unit / 100, unit / 10, shape) for f in (1, 0.3, 0.08)
            ]
            fits = [Posterior.fit(guess, guess(x, x, d), y) for guess in guesses]
            start = min(fits, key=lambda fit: fit.negative_log_likelihood(y)).kernel
        first = replace(start, length_scale=start.length_scale * np.ones(n_lengths))

        def objective(theta: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient, _ = negative_log_likelihood(first.with_theta(theta), x, y, d)
            cost, slope = prior.cost(theta) if prior else (0.0, 0.0)
            return (value + cost) / y.size, (gradient + slope) / y.size

        theta = _minimize(objective, first.theta, low, high, optimizer, tol, max_iter)
        return first.with_theta(theta)

    order = np.random.default_rng(0).permutation(len(X))

    def coarse_to_fine(n: int) -> Kernel:
        coarse = coarse_to_fine(n // 3) if n > SMALL else None
        if coarse is not None and coarse.noise > 0.7 * unit:
            coarse = None  # too few rows to show any signal: it would start us on a plateau
        return climb(order[:n] if n < len(X) else slice(None), coarse, tol)

    return coarse_to_fine(len(X)) if start is None else climb(slice(None), start, tol)


def _minimize(
    objective: Objective,
    theta: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    optimizer: str,
    tol: float,
    max_iter: int,
) -> np.ndarray:
    theta = np.clip(theta, low, high)
    options = {"maxiter": max_iter, "ftol": tol, "gtol": tol}
    if optimizer == "lbfgs":
        bounds = np.column_stack([low, high])
        return minimize(
            objective, theta, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x

    def boxed(theta: np.ndarray) -> tuple[float, np.ndarray]:
        inside = np.clip(theta, low, high)
        value, gradient = objective(inside)
        return value, gradient * (inside == theta)

    return np.clip(minimize(boxed, theta, jac=True, method=scg, options=options).x, low, high)
