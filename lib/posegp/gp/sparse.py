"""Gaussian process regression on inducing points, for tables too long for an exact GP."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from posegp._arrays import thin
from posegp._checks import check_choice, check_count, check_square_memory, check_training_data
from posegp._parallel import threads_for
from posegp._repeats import without_copies
from posegp._scaling import Scaler
from posegp.gp.base import SingleGP
from posegp.gp.fast.sparse import learn_inducing
from posegp.gp.inducing import InducingPosterior, Sums, inducing_factor, titsias_bound
from posegp.gp.regressor import GPRegressor, check_kernel
from posegp.gp.training import Search


@dataclass(repr=False, eq=False)
class SparseGPRegressor(SingleGP):
    """A GP summarised by M inducing points. Time and memory are linear in the rows.

    The hyperparameters and the points' places are learned by Titsias's bound, on up to 400 rows
    for each point. The posterior then takes in every row.

    Args:
        n_inducing: M, or every distinct input if there are fewer.
        ard, standardize, tol, max_iter: as in `GPRegressor`.
        kernel: "se", "matern", "matern52", or a `Kernel` to start from.
        random_state: seeds the points' first places.

    Attributes:
        kernel_: the fitted `Kernel`, in standardised units.
        inducing_points_: (M, D) in X's units.
        lower_bound_: Titsias's bound on log p(Y | X) of the standardised outputs.
    """

    n_inducing: int = 200
    ard: bool = False
    kernel: Any = None
    standardize: bool | str = "auto"
    tol: float = 1e-5
    max_iter: int = 200
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> "SparseGPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P)."""
        check_choice("ard", self.ard, (False, True))
        search = Search("lbfgs", self.tol, self.max_iter)
        X, Y = check_training_data(self, X, y)
        check_kernel(self.kernel, X.shape[1])
        count = min(check_count("n_inducing", self.n_inducing), len(X))
        check_square_memory("A sparse GP", count, "a smaller n_inducing", matrices=40)
        rows, self.repeats_ = without_copies(X, Y)
        sample = rows[thin(len(rows), max(2 * count, 600))]
        exact = GPRegressor(self.ard, kernel=self.kernel, standardize=self.standardize, tol=1e-4)
        exact.fit(X[sample], Y[sample])
        # Scale by all the rows: a column may be constant in the sample alone.
        self.x_scaler_ = Scaler.fit(X, exact.standardize_)
        self.y_scaler_ = Scaler.fit(Y) if self.standardize else Scaler.identity(Y.shape[1])
        X, Y = self.x_scaler_(X[rows]), self.y_scaler_(Y[rows])
        with threads_for(count):
            found = learn_inducing(exact.kernel_, X, Y, count, search, self.random_state)
            self.kernel_, self.X_, self.n_iter_ = found
            factor = inducing_factor(self.kernel_, self.X_)
            sums = Sums.gather(self.kernel_, self.X_, factor, X, Y)
            self.posterior_ = InducingPosterior.of(self.kernel_, factor, sums)
        self.lower_bound_ = -titsias_bound(self.posterior_, sums, Y)
        return self

    @property
    def inducing_points_(self) -> np.ndarray:
        return self.x_scaler_.undo(self.X_)
