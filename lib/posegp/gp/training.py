"""Learning hyperparameters: go downhill on -log(marginal likelihood * prior)."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from sklearn.exceptions import ConvergenceWarning

from posegp._checks import check_choice, check_count, check_number
from posegp.gp.conjugate import scg
from posegp.gp.fast.newton import newton_steps
from posegp.gp.prior import Prior

OPTIMIZERS = ("auto", "lbfgs", "scg")


class Found(NamedTuple):
    """Where a search ended, and the last likelihood that it worked out."""

    cost: float
    theta: np.ndarray
    n_iter: int
    likelihood: Any


@dataclass(frozen=True)
class Search:
    """How hyperparameters are searched for.

    Attributes:
        optimizer: "lbfgs", "scg", or "auto", which takes Newton steps where they are cheap and
            leaves the rest of the way to L-BFGS.
        tol: stop when an iteration gains less than this many nats for each value in Y.
        max_iter: stop after so many iterations in any case.
    """

    optimizer: str = "auto"
    tol: float = 1e-5
    max_iter: int = 200
    prior: Prior | None = None

    def __post_init__(self) -> None:
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_number("tol", self.tol)
        check_count("max_iter", self.max_iter)

    def run(
        self, at: Callable[[np.ndarray], Any], theta: np.ndarray, bounds: np.ndarray, size: int
    ) -> Found:
        """Descend from `theta`, within `bounds` (2, n), for a Y that holds `size` values.

        `at(theta)` gives an object with a `value` and a `gradient()`, such as a `Likelihood`.
        """
        theta, steps = np.clip(theta, *bounds), 0
        prior = self.prior.cost if self.prior else lambda theta: (0.0, np.zeros(len(theta)))
        if self.optimizer == "auto":
            end = newton_steps(at, prior, theta, bounds, self.tol * size, self.max_iter)
            value, theta, steps, likelihood, arrived = end
            if arrived or steps == self.max_iter:
                return Found(value, theta, steps, likelihood)

        def cost(theta: np.ndarray) -> tuple[float, np.ndarray]:
            nonlocal likelihood
            inside = np.clip(theta, *bounds)  # SCG knows no bounds
            likelihood, (penalty, slope) = at(inside), prior(inside)
            gradient = (likelihood.gradient() + slope) * (inside == theta)
            return (likelihood.value + penalty) / size, gradient / size

        how: dict[str, Any] = {"method": "L-BFGS-B", "bounds": Bounds(*bounds)}
        how = {"method": scg} if self.optimizer == "scg" else how
        options = {"maxiter": self.max_iter - steps, "ftol": self.tol, "gtol": 1e-6}
        options |= {"maxcor": 30} if self.optimizer != "scg" else {}
        result = minimize(cost, theta, jac=True, options=options, **how)
        return Found(result.fun * size, np.clip(result.x, *bounds), steps + result.nit, likelihood)

    def warn_if_unfinished(self, found: Found) -> None:
        if found.n_iter >= self.max_iter:
            warnings.warn(
                f"The search for hyperparameters was still gaining at max_iter={self.max_iter}. "
                "Raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=3,
            )
