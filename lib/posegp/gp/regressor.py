"""Exact Gaussian process regression: Fergie and Galata's eqs. 3 to 6."""

from contextlib import nullcontext
from typing import Any

import numpy as np

from posegp._checks import check_choice, check_square_memory, check_training_data
from posegp._parallel import one_thread
from posegp.gp.base import MixtureRegressor
from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.posterior import Posterior
from posegp.gp.scaling import Scaler
from posegp.gp.training import OPTIMIZERS, fit_kernel


class GPRegressor(MixtureRegressor):
    """An exact Gaussian process, with one kernel and one factorisation for all outputs.

    Args:
        ard: give each feature its own length scale.
        optimizer: "lbfgs" or "scg" maximises the marginal likelihood; None keeps `kernel` as it is.
            "lbfgs" first takes Newton steps, which are usually enough.
        kernel: a `Kernel` to start from, in standardised units. By default the data suggests one.
        standardize: give each column of X and Y mean 0 and spread 1 first. "auto" keeps the
            columns of an image descriptor in proportion, as `Scaler` explains. With False, the
            paper's equations apply to the data exactly as given.
        random_state: unused, since the fit is deterministic.

    Attributes:
        kernel_: the fitted `Kernel`.
        log_marginal_likelihood_value_: log p(Y | X) of the standardised outputs.
    """

    def __init__(
        self,
        ard: bool = False,
        optimizer: str | None = "lbfgs",
        kernel: Kernel | None = None,
        standardize: bool | str = "auto",
        random_state: Any = None,
    ) -> None:
        self.ard = ard
        self.optimizer = optimizer
        self.kernel = kernel
        self.standardize = standardize
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "GPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P)."""
        check_choice("ard", self.ard, (False, True))
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        X, Y = check_training_data(self, X, y)
        check_square_memory("An exact GP", len(X), "EnsembleGPRegressor or LocalGPRegressor")
        kernel = self.kernel or Kernel(np.sqrt(X.shape[1]))
        if not isinstance(kernel, Kernel) or np.size(kernel.length_scale) not in (1, X.shape[1]):
            raise ValueError(f"kernel must be a Kernel with 1 or {X.shape[1]} length scales.")

        self.x_scaler_ = Scaler.fit(X, self.standardize)
        self.y_scaler_ = Scaler.fit(Y) if self.standardize else Scaler.identity(Y.shape[1])
        self.X_, Y = self.x_scaler_(X), self.y_scaler_(Y)
        with one_thread() if len(X) < 800 else nullcontext():
            sq = sq_distances(self.X_, self.X_)
            if self.optimizer is not None:
                ard = self.ard or kernel.ard
                kernel = fit_kernel(
                    self.X_, Y, ard, optimizer=self.optimizer, start=self.kernel, sq=sq
                )
            self.posterior_ = Posterior.fit(kernel, kernel(self.X_, self.X_, sq), Y)
        self.kernel_ = kernel
        self.log_marginal_likelihood_value_ = -self.posterior_.negative_log_likelihood(Y)
        return self

    def _block_width(self) -> int:
        return max(self.posterior_.weights.shape)

    def _components(self, X: np.ndarray, spread: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        k = self.kernel_(self.x_scaler_(X), self.X_)
        means = self.y_scaler_.undo(self.posterior_.mean(k))
        variances = self.posterior_.variance(k) if spread else np.ones(len(X))
        variances = np.outer(variances, self.y_scaler_.scale**2)
        return np.ones((len(X), 1)), means[:, None], variances[:, None]
