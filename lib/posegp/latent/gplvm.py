"""The Gaussian process latent variable model, in full or with an active set (Algorithm 1)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from posegp._arrays import blocks, nearest
from posegp._checks import check_choice, check_count, check_finite, check_square_memory, check_table
from posegp._parallel import one_thread, threads_for
from posegp._scaling import pose_scaler
from posegp.gp import Kernel, fit_kernel
from posegp.gp.training import Search
from posegp.latent.space import START, LatentSpace, learn_points, select_active
from posegp.latent.start import first_points

LEAST_ACTIVE_NOISE = 1e-3  # of the data's variance: the other rows are never fitted so closely


@dataclass(repr=False, eq=False)
class GPLVM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Give each row a point in a small latent space, from which a GP reproduces the data.

    Args:
        n_components: the latent dimensions, Q.
        active_size: how many rows the GP keeps. None is the full model, whose time is cubic in
            the rows; with an active set it is linear.
        init: "isomap" or "pca".
        optimizer: "lbfgs" or the paper's "scg", for eq. 1. Single points always move by SCG.
        max_iter: the optimiser's most iterations, wherever eq. 1 moves points.
        n_rounds: T in Algorithm 1; the full model ignores it.
        random_state: picks the rows that the start is learned from, if there are over 1,000.
        move_active: let eq. 1 move the active points, as Algorithm 1 is printed. By default it
            fits only the kernel, as in Lawrence's original: with more than a few dimensions,
            free points explain their own rows without noise, and the other rows badly.

    Attributes:
        embedding_: the training rows' points, (N, Q).
        active_: the numbers of the rows in the active set.
        kernel_: the fitted `Kernel`; the paper's alpha is `signal` and gamma `length_scale**-2`.
        space_: the `LatentSpace`, which works on `scaled(Y)`.
    """

    n_components: int = 2
    active_size: int | None = None
    init: str = "isomap"
    optimizer: str = "lbfgs"
    max_iter: int = 50
    n_rounds: int = 3
    random_state: Any = 0
    move_active: bool = False

    def fit(self, X: Any, y: Any = None) -> "GPLVM":
        """Learn from the table X (N, P), the paper's poses."""
        check_choice("init", self.init, ("isomap", "pca"))
        check_choice("optimizer", self.optimizer, ("lbfgs", "scg"))
        check_choice("move_active", self.move_active, (False, True))
        for name in ("n_components", "max_iter", "n_rounds"):
            check_count(name, getattr(self, name))
        X = check_table(self, X, fitting=True)
        size = len(X) if self.active_size is None else check_count("active_size", self.active_size)
        size = min(size, len(X))
        check_square_memory("A full GPLVM", size, "GPLVM(active_size=300)", matrices=5)

        self.scaler_ = pose_scaler(X)
        self.columns_ = np.flatnonzero(self.scaler_.varies if self.scaler_.varies.any() else [1])
        Y, rng = self.scaled(X), check_random_state(self.random_state)
        Z = first_points(Y, self.n_components, self.init, rng)
        if size == len(X):
            with threads_for(size):
                kernel, Z, self.n_iter_ = learn_points(START, Z, Y, self.optimizer, self.max_iter)
            active = np.arange(size)
        else:
            with one_thread():
                kernel, active = self._algorithm_1(Z, Y, size)
            self.n_iter_ = self.n_rounds
        self.embedding_, self.active_, self.kernel_ = Z, active, kernel
        self.space_ = LatentSpace.fit(kernel, Z[active], Y[active])
        return self

    def _algorithm_1(self, Z: np.ndarray, Y: np.ndarray, size: int) -> tuple[Kernel, np.ndarray]:
        """Moves Z in place, and returns the kernel and the last active set."""
        kernel = START
        for _ in range(self.n_rounds):
            active = select_active(kernel, Z, size)
            if self.move_active:
                how = self.optimizer, self.max_iter
                kernel, Z[active], _ = learn_points(kernel, Z[active], Y[active], *how)
            else:
                search = Search(self.optimizer)
                kernel = fit_kernel(Z[active], Y[active], search=search, start=kernel)[0]
                kernel = replace(kernel, noise=max(kernel.noise, LEAST_ACTIVE_NOISE))
            active = select_active(kernel, Z, size)
            rest = np.setdiff1d(np.arange(len(Y)), active)
            space = LatentSpace.fit(kernel, Z[active], Y[active])
            Z[rest] = space.place(Y[rest], Z[rest, None], max_iter=15)
        return kernel, active

    def scaled(self, X: np.ndarray) -> np.ndarray:
        """The data as the GP sees it: centred, scaled, and without constant columns."""
        return self.scaler_(X)[:, self.columns_]

    def unscaled(self, Y: np.ndarray) -> np.ndarray:
        """The reverse of `scaled`."""
        whole = np.zeros((len(Y), self.n_features_in_))
        whole[:, self.columns_] = Y
        return self.scaler_.undo(whole)

    def transform(self, X: Any) -> np.ndarray:
        """The most probable point (N, Q) for each new row: eq. 2, from the nearest active rows."""
        Y, space = self.scaled(check_table(self, X)), self.space_
        with one_thread():
            return space.place(Y, space.Z[nearest(Y, space.Y, min(2, len(space.Y)))], max_iter=30)

    def inverse_transform(self, Z: Any, return_std: bool = False) -> Any:
        """The data (N, P) expected at points Z (N, Q), and its spread if asked: eqs. 3 and 4."""
        check_is_fitted(self)
        Z = check_array(Z, dtype=float, ensure_all_finite=False)
        check_finite(Z, "Z")
        if Z.shape[1] != self._n_features_out:
            raise ValueError(f"Z needs {self._n_features_out} columns, but has shape {Z.shape}.")
        parts = [self.space_.predict(Z[rows]) for rows in blocks(len(Z), len(self.active_))]
        mean, variance = map(np.concatenate, zip(*parts, strict=True))
        mean = self.unscaled(mean)
        return (mean, np.outer(np.sqrt(variance), self.scaler_.scale)) if return_std else mean

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]
