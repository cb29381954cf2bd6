"""Damped Newton steps for hyperparameters, which need far fewer factorisations than L-BFGS."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from posegp._linalg import product, whiten
from posegp.gp.likelihood import Likelihood

MOST_STEPS, MOST_UNKNOWNS = 25, 128  # beyond these, L-BFGS is the cheaper way to the same minimum
LONGEST_STEP = 2.0  # in the logarithm of any one hyperparameter


def newton_steps(
    at: Callable[[np.ndarray], Any],
    prior: Callable[[np.ndarray], tuple[float, np.ndarray]],
    theta: np.ndarray,
    bounds: np.ndarray,
    enough: float,
    max_iter: int,
) -> tuple[float, np.ndarray, int, Any, bool]:
    """Returns what `training.Found` holds, and whether less than `enough` is left to gain."""
    if len(theta) > MOST_UNKNOWNS:
        return np.inf, theta, 0, None, False
    likelihood, (penalty, slope) = at(theta), prior(theta)
    cost, moved, gradient = likelihood.value + penalty, 0 * theta, 0 * theta
    for taken in range(min(max_iter, MOST_STEPS)):
        hessian = information(likelihood)
        hessian.flat[:: len(theta) + 1] += (prior(theta + 1e-6)[1] - slope) / 1e-6  # it is diagonal
        before, gradient = gradient, likelihood.gradient() + slope
        # If the last step met more curvature than this estimate holds, add what is missing.
        push = hessian @ moved
        if 0 < (expected := moved @ push) < (met := moved @ (gradient - before)):
            hessian += np.outer(push, push) * (min(met / expected, 4) - 1) / expected
        free = np.where(gradient > 0, theta > bounds[0], theta < bounds[1])
        step = _damped_step(hessian, gradient, free)
        gain = -gradient @ step / 2
        for share in (1, 0.4, 0.1):
            trial = (theta + share * step).clip(*bounds)
            if gain < 5 * enough:  # this step takes most of that, and needs no check
                return cost - gain, trial, taken, likelihood, True
            likelihood, (penalty, slope) = at(trial), prior(trial)
            if likelihood.value + penalty < cost:
                break
        else:
            break
        theta, cost, moved = trial, likelihood.value + penalty, trial - theta
    return cost, theta, taken + 1, likelihood, False


def _damped_step(hessian: np.ndarray, gradient: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Newton's step for the `free` values, with flat directions stiffened until it is short."""
    extra = np.where(free, np.abs(gradient) / LONGEST_STEP + 1e-6, 1e30)
    for _ in range(8):
        step = -np.linalg.solve(hessian + np.diag(extra), gradient)
        long = np.abs(step) > 1.25 * LONGEST_STEP
        if not long.any():
            break
        extra[long] *= 3 * np.abs(step[long]) / LONGEST_STEP
    return step


def information(likelihood: Any) -> np.ndarray:
    """Nearly the likelihood's Hessian, never negative, and without an N³ step.

    This is the average information (Gilmour and others, 1995): with u_i = dK/dtheta_i A, entry
    (i, j) is u_i' inv(K) u_j / 2. A few random blends stand in for many outputs.
    """
    A, own = likelihood.posterior.weights, isinstance(likelihood, Likelihood)
    most = 3 if own and likelihood.kernel.ard else 12
    if A.shape[1] > most:
        A = product(A, _blends(A.shape[1], most))
    U = _changes(likelihood, A) if own else np.tensordot(A, likelihood.d_covariances, (0, 0))
    U = U if own else U.transpose(2, 0, 1)
    V = whiten(likelihood.posterior.factor, U.reshape(-1, len(A)).T).T.reshape(len(U), -1)
    V = V.astype(float, copy=False)
    return product(V, V.T) / 2


def _changes(likelihood: Likelihood, A: np.ndarray) -> np.ndarray:
    """(dK/dtheta_i A)' for each of a `Kernel`'s n hyperparameters, as (n, P, N)."""
    kernel, slope = (
        likelihood.kernel,
        likelihood.kernel.slope(likelihood.r2, likelihood.correlation),
    )
    U = np.empty((3 + np.size(kernel.length_scale), *A.T.shape))
    U[0] = kernel.signal * product(A.T, likelihood.correlation)
    U[1], U[2] = kernel.bias * A.sum(axis=0)[:, None], kernel.noise * A.T
    if kernel.ard:  # dK = slope * (z_i - z_j)², and the square multiplies out into three products
        z = (likelihood.X / kernel.length_scale).T[:, None]

        def times(rows: np.ndarray) -> np.ndarray:
            return product(slope, rows.reshape(-1, len(A)).T).T.reshape(rows.shape)

        U[3:] = kernel.signal * (z**2 * times(A.T) - 2 * z * times(z * A.T) + times(z**2 * A.T))
    else:
        U[3] = kernel.signal * product(A.T, slope * likelihood.r2)
    return U


@cache
def _blends(n_outputs: int, count: int) -> np.ndarray:
    return np.random.default_rng(0).choice([-1.0, 1.0], (n_outputs, count)) / np.sqrt(count)
