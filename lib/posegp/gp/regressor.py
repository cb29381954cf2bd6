"""Exact Gaussian process regression: Fergie and Galata's eqs. 1 to 6."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.gaussian_process import kernels

from posegp._arrays import sq_distances
from posegp._checks import check_choice, check_square_memory, check_training_data
from posegp._parallel import threads_for
from posegp._repeats import without_copies
from posegp._scaling import Scaler
from posegp.gp.any_kernel import fit_any_kernel
from posegp.gp.base import SingleGP
from posegp.gp.fast.starts import fit_kernel, may_be_likelier
from posegp.gp.kernel import SHAPES, Kernel
from posegp.gp.posterior import Posterior
from posegp.gp.prior import Prior
from posegp.gp.training import Search

STANDARDIZE = ("auto", True, "shared", False)


@dataclass(repr=False, eq=False)
class GPRegressor(SingleGP):
    """An exact Gaussian process, with one kernel and one factorisation for all outputs.

    Args:
        ard: give each feature its own length scale.
        optimizer: what maximises the marginal likelihood: "lbfgs", "scg", or "auto" for Newton
            steps and then L-BFGS if need be. Exact copies of a row count once. None keeps `kernel`
            and the rows as they are.
        kernel: where to start. A scikit-learn kernel acts on X in its own units, and its
            `WhiteKernel` is the noise; one is added if there is none. A `Kernel` acts on the
            standardised X. "se" (the default), "matern" and "matern52" name a `Kernel`'s shape,
            and leave the start to the data.
        standardize: True gives each column of X and Y mean 0 and spread 1 first. "shared" keeps
            X's columns in proportion, as suits an image descriptor, and "auto" takes whichever of
            the two is likelier. With False, the equations apply to the data exactly as given.
        random_state: unused, since the fit is deterministic.
        prior: a `Prior` on a `Kernel`'s hyperparameters.
        tol, max_iter: stop when an iteration gains under `tol` nats for each value in Y, or with
            a warning after `max_iter`.

    Attributes:
        kernel_: the fitted kernel, for the standardised outputs.
        standardize_: the choice that "auto" made.
        log_marginal_likelihood_value_: log p(Y | X) of the standardised outputs.
    """

    ard: bool = False
    optimizer: str | None = "auto"
    kernel: Any = None
    standardize: bool | str = "auto"
    random_state: Any = None
    prior: Prior | None = None
    tol: float = 1e-5
    max_iter: int = 200

    def fit(self, X: Any, y: Any) -> "GPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P)."""
        check_choice("ard", self.ard, (False, True))
        check_choice("standardize", self.standardize, STANDARDIZE)
        X, Y = check_training_data(self, X, y)
        theirs = isinstance(self.kernel, kernels.Kernel)
        matrices = 4 + 3 * self.kernel.n_dims if theirs else 5
        check_square_memory("An exact GP", len(X), "SparseGPRegressor", matrices)
        search, self.repeats_ = None, None
        if self.optimizer is not None:
            search = Search(self.optimizer, self.tol, self.max_iter, self.prior)
            rows, self.repeats_ = without_copies(X, Y)
            X, Y = X[rows], Y[rows]
        self.y_scaler_ = Scaler.fit(Y) if self.standardize else Scaler.identity(Y.shape[1])
        Y = self.y_scaler_(Y)
        with threads_for(len(X)):
            fitted = self._fit_theirs(X, Y, search) if theirs else self._fit_ours(X, Y, search)
        self.standardize_, self.x_scaler_, self.posterior_, steps = fitted
        self.X_, self.kernel_, self.n_iter_ = self.x_scaler_(X), self.posterior_.kernel, steps + 1
        self.log_marginal_likelihood_value_ = -self.posterior_.negative_log_likelihood(Y)
        return self

    def _fit_theirs(self, X: np.ndarray, Y: np.ndarray, search: Search | None) -> tuple:
        if self.ard or self.prior:
            raise ValueError(
                "ard and prior are for posegp's Kernel. Give a scikit-learn kernel one length "
                "scale for each feature instead, as in RBF([1.0, 1.0])."
            )
        X, kernel = X.astype(float), clone(self.kernel)
        kernel, steps = fit_any_kernel(kernel, X, Y, search) if search else (kernel, 0)
        posterior = Posterior.fit(kernel, kernel(X), Y, noisy=True)
        return False, Scaler.identity(X.shape[1]), posterior, steps

    def _fit_ours(self, X: np.ndarray, Y: np.ndarray, search: Search | None) -> tuple:
        start, shape = check_kernel(self.kernel, X.shape[1])
        ard = self.ard or bool(start and start.ard)

        def fit(way: Any, scaler: Scaler, start: Kernel | None) -> tuple:
            Z, kernel, steps = scaler(X), start or Kernel(np.sqrt(X.shape[1]), shape=shape), 0
            sq = sq_distances(Z, Z)
            if search:
                kernel, steps = fit_kernel(Z, Y, ard, shape, search, start, sq)
            K = kernel(Z, Z) if kernel.ard else kernel.from_distances(sq)
            return way, scaler, Posterior.fit(kernel, K, Y), steps

        way = True if self.standardize == "auto" else self.standardize
        fits = [fit(way, scaler := Scaler.fit(X, way), start)]
        open_question = self.standardize == "auto" and search and not ard and not start
        if open_question and scaler.is_uneven and may_be_likelier(fits[0][2], scaler, X, Y):
            fits.append(fit("shared", scaler.shared(), fits[0][2].kernel))
        return min(fits, key=lambda fitted: fitted[2].negative_log_likelihood(Y))


def check_kernel(kernel: Any, n_features: int) -> tuple[Kernel | None, str]:
    """The `Kernel` to start from, if one is given, and the shape."""
    if isinstance(kernel, Kernel) and np.size(kernel.length_scale) in (1, n_features):
        return kernel, kernel.shape
    name = f"kernel, unless a Kernel with 1 or {n_features} length scales,"
    check_choice(name, kernel, (None, *SHAPES))
    return None, kernel or "se"
