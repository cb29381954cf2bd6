"""The search for hyperparameters on one set of rows: Newton's steps first, then an optimiser."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize

from posegp.gp.conjugate import scg
from posegp.gp.kernel import Kernel
from posegp.gp.likelihood import Likelihood
from posegp.gp.prior import Prior

NEWTON_STEPS, NEWTON_LENGTHS = 25, 128  # with more length scales the curvature costs too much
LONGEST_STEP = 2.0  # in the logarithm of any one hyperparameter


@dataclass(frozen=True, eq=False)
class Search:
    """Minimises -log(likelihood * prior) over `Kernel.theta`, between `low` and `high`.

    Attributes:
        like: any kernel of the shape wanted.
        enough: a gain, in nats, too small to go on for.
    """

    like: Kernel
    X: np.ndarray
    Y: np.ndarray
    sq: np.ndarray
    prior: Prior | None
    low: np.ndarray
    high: np.ndarray
    enough: float

    def run(self, theta: np.ndarray, optimizer: str, max_iter: int) -> tuple[float, np.ndarray]:
        """The least cost near `theta`, to within `enough`, and its place."""
        theta = np.clip(theta, self.low, self.high)
        if optimizer == "lbfgs" and len(theta) <= 3 + NEWTON_LENGTHS:
            cost, theta, arrived = self._newton(theta, min(max_iter, NEWTON_STEPS))
            if arrived:
                return cost, theta
        how: dict[str, Any] = {"method": scg}
        if optimizer == "lbfgs":
            how = {"method": "L-BFGS-B", "bounds": Bounds(self.low, self.high)}
        options = {"maxiter": max_iter, "ftol": self.enough / self.Y.size, "gtol": 1e-5}
        end = minimize(self._for_each_value, theta, jac=True, options=options, **how)
        return end.fun * self.Y.size, np.clip(end.x, self.low, self.high)

    def _at(self, theta: np.ndarray) -> tuple[Likelihood, float, Any]:
        """The likelihood, the whole cost, and the prior's part of the gradient."""
        likelihood = Likelihood(self.like.with_theta(theta), self.X, self.Y, self.sq)
        cost, slope = self.prior.cost(theta) if self.prior else (0.0, 0.0)
        return likelihood, likelihood.value + cost, slope

    def _for_each_value(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        inside = np.clip(theta, self.low, self.high)
        likelihood, cost, slope = self._at(inside)
        gradient = (likelihood.gradients()[0] + slope) * (inside == theta)
        return cost / self.Y.size, gradient / self.Y.size

    def _newton(self, theta: np.ndarray, steps: int) -> tuple[float, np.ndarray, bool]:
        """Damped Newton steps. Returns the cost, its place, and whether that is the minimum."""
        likelihood, cost, slope = self._at(theta)
        moved = gradient = np.zeros(len(theta))
        for _ in range(steps):
            hessian = likelihood.information(12 if len(theta) == 4 else 3)
            hessian += np.diag(self.prior.curvature(theta)) if self.prior else 0
            before, gradient = gradient, likelihood.gradients()[0] + slope
            # If the last step met more curvature than this estimate holds, add what is missing.
            push = hessian @ moved
            if 0 < (expected := moved @ push) < (met := moved @ (gradient - before)):
                hessian += np.outer(push, push) * (min(met / expected, 4) - 1) / expected
            free = np.where(gradient > 0, theta > self.low, theta < self.high)
            step = _damped_step(hessian, gradient, free)
            gain = -gradient @ step / 2
            for share in (1, 0.4, 0.1):
                trial = np.clip(theta + share * step, self.low, self.high)
                if gain < 5 * self.enough:  # this step takes most of that, and needs no check
                    return cost - gain, trial, True
                likelihood, trial_cost, slope = self._at(trial)
                if trial_cost < cost:
                    break
            else:
                break
            theta, cost, moved = trial, trial_cost, trial - theta
        return cost, theta, False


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
