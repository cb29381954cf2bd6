"""Choosing hyperparameters by marginal likelihood, in as few large factorisations as possible."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize

from posegp.gp.conjugate import scg
from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.likelihood import negative_log_likelihood
from posegp.gp.posterior import Posterior

OPTIMIZERS = ("lbfgs", "scg", None)
SMALL = 250  # more rows than this start from a fit to a third of them
TINY = 50  # so few rows give a likelihood with several peaks, and trying every guess is cheap
MANY_LENGTHS, FEW_STEPS = 256, 15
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
    units: np.ndarray | None = None,
) -> Kernel:
    """The kernel that maximises the marginal likelihood (times `prior`) of Y (N, P) given X (N, D).

    X and Y should be centred. `sq` is `sq_distances(X, X)`, if at hand. The search ends when a
    step gains less than about `tol` nats for each value in Y.

    With `ard`, `units` (D,) are what the start and the prior take as each feature's natural size.

    Without a `start`, a fit to a third of the rows, at a 27th of the cost, supplies one. It also
    supplies the curvature, so the first step on all the rows is nearly Newton's.
    """
    if ard and units is not None:
        found = fit_kernel(X / units, Y, ard, shape, prior, optimizer, tol=tol, max_iter=max_iter)
        return replace(found, length_scale=(found.length_scale * units).squeeze()[()])
    Y = Y[:, Y.any(axis=0)]  # an all-zero output would drive every variance to zero
    if Y.size == 0:
        return start or Kernel(shape=shape)
    sq = sq_distances(X, X) if sq is None else sq
    unit, reach = float(np.mean(Y**2)), float(np.sqrt(sq.mean())) or 1.0
    n_lengths = X.shape[1] if ard else 1
    if n_lengths > MANY_LENGTHS and start is None:
        # So many length scales would go on to fit the noise: take a few steps from a common one.
        start, max_iter = fit_kernel(X, Y, False, shape, prior, optimizer, None, sq, tol), FEW_STEPS
    low = np.log([1e-4 * unit, 1e-6 * unit, 1e-8 * unit] + [1e-4 * reach] * n_lengths)
    high = np.log([1e5 * unit, 1e3 * unit, 1e1 * unit] + [1e4 * reach] * n_lengths)

    sizes = [len(X)]
    while start is None and sizes[0] > SMALL:
        sizes.insert(0, sizes[0] // 3)
    kernel, axes = start, None
    for n in sizes:
        x, y, d, last = X, Y, sq, n == len(X)
        if not last:
            rows = np.random.default_rng(0).permutation(len(X))[:n]
            x, y, d = X[rows], Y[rows], sq[np.ix_(rows, rows)]
        starts = [kernel] if kernel else _guesses(x, y, d, shape, reach)
        like = replace(starts[0], length_scale=np.ones(n_lengths))
        # A sparse subsample can pass its noise off as signal, and log noise then sinks onto a
        # plateau that all the rows could not climb out of. A prior keeps it off.
        belief = prior if prior or last else Prior(sparsity=0.0, spread=2.0)
        objective = partial(_objective, like, x, y, d, belief)
        # Each further length scale gains half a nat by chance alone: a 50th of that is noise.
        enough = tol * (1 if last else 5) + 0.01 * (n_lengths - 1) / y.size
        ends = []
        for first in starts[: 3 if n <= TINY and prior is None else 1]:
            theta = replace(first, length_scale=first.length_scale * like.length_scale).theta
            ends.append(_minimize(objective, theta, axes, low, high, optimizer, enough, max_iter))
        theta = min(ends, key=itemgetter(0))[1]
        kernel = like.with_theta(theta)
        if last:
            break
        if kernel.noise > 0.7 * unit:  # too few rows to show any signal: this is a plateau
            kernel, axes = None, None
        elif len(theta) <= 32:
            axes = _natural_axes(objective, theta, floor=1 / y.size + 1e-4)
    assert kernel is not None
    return kernel


def _guesses(
    X: np.ndarray, Y: np.ndarray, sq: np.ndarray, shape: str, reach: float
) -> list[Kernel]:
    """Kernels with a long, a middling and a short length scale, the most likely first."""
    unit = float(np.mean(Y**2)) or 1.0
    guesses = [Kernel(reach * f, unit, unit / 100, unit / 10, shape) for f in (1, 0.3, 0.08)]
    return sorted(
        guesses, key=lambda k: Posterior.fit(k, k(X, X, sq), Y).negative_log_likelihood(Y)
    )


def _objective(
    like: Kernel,
    X: np.ndarray,
    Y: np.ndarray,
    sq: np.ndarray,
    prior: Prior | None,
    theta: np.ndarray,
) -> tuple[float, np.ndarray]:
    value, gradient, _ = negative_log_likelihood(like.with_theta(theta), X, Y, sq)
    cost, slope = prior.cost(theta) if prior else (0.0, 0.0)
    return (value + cost) / Y.size, (gradient + slope) / Y.size


def _natural_axes(objective: Objective, theta: np.ndarray, floor: float) -> np.ndarray:
    """Directions, as columns, along each of which the objective has a curvature of about one."""
    gradient = objective(theta)[1]
    hessian = np.array([objective(theta + h)[1] - gradient for h in 0.01 * np.eye(len(theta))])
    curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 0.02)
    return directions / np.sqrt(np.abs(curvatures) + floor)


def _minimize(
    objective: Objective,
    start: np.ndarray,
    axes: np.ndarray | None,
    low: np.ndarray,
    high: np.ndarray,
    optimizer: str,
    tol: float,
    max_iter: int,
) -> tuple[float, np.ndarray]:
    """The least value between `low` and `high`, and its place. Searches along `axes`, if known."""
    start = np.clip(start, low, high)

    def place(step: np.ndarray) -> np.ndarray:
        return start + (step if axes is None else axes @ step)

    def along(step: np.ndarray) -> tuple[float, np.ndarray]:
        inside = np.clip(place(step), low, high)
        value, gradient = objective(inside)
        gradient = gradient * (np.abs(inside - place(step)) < 1e-9)
        return value, gradient if axes is None else gradient @ axes

    # Along natural axes, a gradient g promises a gain of g² / 2.
    options = {"maxiter": max_iter, "ftol": tol, "gtol": 1e-5 if axes is None else tol**0.5}
    how: dict[str, Any] = {"method": scg}
    if optimizer == "lbfgs":
        box = Bounds(low - start, high - start) if axes is None else Bounds(-10, 10)
        how = {"method": "L-BFGS-B", "bounds": box}
    end = minimize(along, np.zeros(len(start)), jac=True, options=options, **how)
    return end.fun, np.clip(place(end.x), low, high)
