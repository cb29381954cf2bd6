"""The Gaussian process latent variable model, in full or with an active set (Algorithm 1)."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from posegp._arrays import blocks, nearest, thin
from posegp._checks import (
    check_choice,
    check_count,
    check_finite,
    check_number,
    check_square_memory,
    check_table,
    clip_rows,
)
from posegp._parallel import one_thread, threads_for
from posegp._scaling import pose_scaler
from posegp.gp import Kernel, fit_kernel
from posegp.gp.training import Search
from posegp.latent.bones import bone_lengths, find_bones, restore
from posegp.latent.dynamics import Dynamics, accelerations, runs, stiffness_for
from posegp.latent.held_out import hold_out, noise_floor
from posegp.latent.paths import evenly, route
from posegp.latent.projection import Projection
from posegp.latent.residuals import Residuals
from posegp.latent.space import LEAST_NOISE, START, LatentSpace, learn_points, select_active
from posegp.latent.start import first_fill, first_points

LEAST_ACTIVE_NOISE = 1e-3  # of the data's variance: the other rows are never fitted so closely


@dataclass(repr=False, eq=False)
class GPLVM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Give each row a point in a small latent space, from which a GP reproduces the data.

    NaN marks a missing value. `groups` gives each row's clip, with a clip's rows in time order.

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
        dynamics: learn how the points move. Rows without `groups` are then one clip.
        tol: eq. 1's search stops when its steps gain less than this many nats for each value.
        validate: learn from held-out rows how far new ones lie off the map. False is the paper's
            model, which lets the noise vanish, places rows by eq. 2, and can only `transform`
            and `inverse_transform`.

    Attributes:
        embedding_: the training rows' points, (N, Q).
        active_: the numbers of the rows in the active set.
        kernel_: the fitted `Kernel`; the paper's alpha is `signal` and gamma `length_scale**-2`.
        space_: the `LatentSpace`, which works on `scaled(Y)`.
        noise_: the variance of a new row's scaled values round the map.
        dynamics_, residuals_: the `Dynamics` and the `Residuals`, or None.
        steps_: (2, 100, P) some neighbouring rows, which show what is rigid.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    n_components: int = 2
    active_size: int | None = None
    init: str = "isomap"
    optimizer: str = "lbfgs"
    max_iter: int = 50
    n_rounds: int = 3
    random_state: Any = 0
    move_active: bool = False
    dynamics: bool = False
    tol: float = 1e-3
    validate: bool = True

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "GPLVM":
        """Learn from the table X (N, P), the paper's poses."""
        check_choice("init", self.init, ("isomap", "pca"))
        check_choice("optimizer", self.optimizer, ("lbfgs", "scg"))
        check_number("tol", self.tol, allow_zero=True)
        for name in ("move_active", "dynamics", "validate"):
            check_choice(name, getattr(self, name), (False, True))
        for name in ("n_components", "max_iter", "n_rounds"):
            check_count(name, getattr(self, name))
        X = check_table(self, X, fitting=True, gaps=True)
        size = len(X) if self.active_size is None else check_count("active_size", self.active_size)
        size, clips = min(size, len(X)), clip_rows(groups, len(X))
        matrices = 9 if np.isnan(X).any() else 5
        check_square_memory("A full GPLVM", size, "GPLVM(active_size=300)", matrices)

        # A nearly still column, stretched much, would win dimensions from those that move.
        self.scaler_ = pose_scaler(filled := first_fill(X), 0.03 if self.validate else 0.1)
        self.columns_ = np.flatnonzero(self.scaler_.varies if self.scaler_.varies.any() else [1])
        Y, filled = self.scaled(X), self.scaled(filled)
        Z = first_points(
            filled, self.n_components, self.init, check_random_state(self.random_state)
        )
        stiffness = stiffness_for(Y, clips) if self.dynamics else 0.0
        bends = stiffness * accelerations(clips) if self.dynamics else None
        floor = noise_floor(filled, self.n_components) if self.validate else LEAST_NOISE
        how = self.optimizer, self.max_iter, self.tol, floor
        with threads_for(size):
            if size == len(X):
                kernel, Z, self.n_iter_ = learn_points(START, Z, Y, *how, bends)
                active = np.arange(size)
            else:
                kernel, active = self._algorithm_1(Z, Y, filled, size, how, bends)
                self.n_iter_ = self.n_rounds
            self.embedding_, self.active_, self.kernel_ = Z, active, kernel
            self.space_ = LatentSpace.fit(kernel, Z[active], Y[active])
        self.noise_ = kernel.noise
        self.residuals_: Residuals | None = None
        self.steps_: np.ndarray | None = None
        with one_thread():
            self.dynamics_ = Dynamics.fit(Z, clips, stiffness) if self.dynamics else None
            if self.validate:
                self.noise_, self.residuals_ = hold_out(kernel, Z, Y, size, groups, self.dynamics_)
                self.embedding_, pairs = self._place(Y, groups), runs(clips, 2)
                self.steps_ = X[pairs[thin(len(pairs), 100)].T].astype(float)
        return self

    def _algorithm_1(
        self, Z: np.ndarray, Y: np.ndarray, filled: np.ndarray, size: int, how: tuple, bends: Any
    ) -> tuple[Kernel, np.ndarray]:
        """Moves Z in place, and returns the kernel and the last active set."""
        kernel, gaps = START, np.isnan(Y)
        lost = gaps.mean(axis=1)  # a row that is mostly gaps would waste its place
        usable = np.flatnonzero(lost <= max(np.median(lost), 0.5))
        for _ in range(self.n_rounds):
            active = usable[select_active(kernel, Z[usable], size)]
            if self.move_active:
                kernel, Z[active], _ = learn_points(kernel, Z[active], Y[active], *how)
            else:
                search = Search(self.optimizer)
                kernel = fit_kernel(Z[active], filled[active], search=search, start=kernel)[0]
                kernel = replace(kernel, noise=max(kernel.noise, LEAST_ACTIVE_NOISE))
            active = usable[select_active(kernel, Z[usable], size)]
            space = LatentSpace.fit(kernel, Z[active], Y[active])
            if bends is None:
                rest = np.setdiff1d(np.arange(len(Y)), active)
                Z[rest] = space.place(Y[rest], Z[rest, None], max_iter=15)
            else:  # a track moves as a whole
                Z[:] = Projection(space, Y, kernel.noise).track(Z, bends, max_iter=3)
            filled = np.where(gaps, space.mean(Z), Y)
        return kernel, active

    def scaled(self, X: np.ndarray) -> np.ndarray:
        """The data as the GP sees it: centred, scaled, and without constant columns."""
        return self.scaler_(X)[:, self.columns_]

    def unscaled(self, Y: np.ndarray) -> np.ndarray:
        """The reverse of `scaled`."""
        whole = np.zeros((len(Y), self.n_features_in_))
        whole[:, self.columns_] = Y
        return self.scaler_.undo(whole)

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> np.ndarray:
        """Fit, and return `embedding_`."""
        return self.fit(X, y, groups).embedding_.copy()

    def transform(self, X: Any, groups: Any = None) -> np.ndarray:
        """The most probable point (N, Q) for each new row, or with dynamics each clip's track."""
        return self._place(self.scaled(check_table(self, X, gaps=True)), groups)

    def _place(self, Y: np.ndarray, groups: Any) -> np.ndarray:
        space, clips = self.space_, clip_rows(groups, len(Y))
        with one_thread():
            if self.dynamics_:
                return Projection(space, Y, self.noise_).in_time(self.dynamics_, clips)
            if self.residuals_:
                return Projection(space, Y, self.noise_).each_row()
            starts = space.Z[nearest(np.nan_to_num(Y), space.Y, min(2, len(space.Y)))]
            return space.place(Y, starts, max_iter=30)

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

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log density of new rows, each on its own, in X's units like `PCA.score`."""
        Y = self.scaled(check_table(self, X, gaps=True))
        self._need("residuals_", "score", "validate")
        # Placing a row takes up Q of its P directions, and hides the noise that lay along them.
        hidden = Y.shape[1] / max(Y.shape[1] - self._n_features_out, 0.5)
        rows = Projection(self.space_, Y, self.noise_ * hidden)
        units = np.isfinite(Y) @ np.log(self.scaler_.scale[self.columns_])
        with one_thread():
            return float(np.mean(rows.log_density(self.embedding_) - units))

    def impute(self, X: Any, groups: Any = None, return_std: bool = False) -> Any:
        """X (N, P) with its gaps filled, and if asked their spreads, which are 0 elsewhere.

        With dynamics, a gap is filled from the frames on both sides too.
        """
        X = check_table(self, X, gaps=True)
        residuals, Y = self._need("residuals_", "impute", "validate"), self.scaled(X)
        check_square_memory("impute", Y.shape[1], "fewer columns")
        Z, variances = self._place(Y, groups), np.zeros_like(Y)
        stiffness = self.dynamics_.stiffness if self.dynamics_ else 0.0
        with one_thread():
            for rows in clip_rows(groups if self.dynamics_ else np.arange(len(X)), len(X)):
                if np.isnan(Y[rows]).all():  # nothing places these rows on the map
                    Y[rows], variances[rows] = 0, (residuals.means + residuals.values).var(axis=0)
                elif np.isnan(Y[rows]).any():
                    means, J = self.space_.mean(Z[rows]), self.space_.jacobian(Z[rows])
                    R, variances[rows] = residuals.fill(means, Y[rows] - means, J, stiffness)
                    Y[rows] = means + R
        filled, spreads = np.where(np.isnan(X), self.unscaled(Y), X), np.zeros(X.shape)
        spreads[:, self.columns_] = np.sqrt(variances) * self.scaler_.scale[self.columns_]
        return (filled, spreads) if return_std else filled

    def interpolate(self, a: Any, b: Any, n: int) -> np.ndarray:
        """n poses (n, P) in even steps from the pose a (P,) to b, by way of poses on the map."""
        check_count("n", n)
        ends = np.vstack([self._poses(a, "a", most=1), self._poses(b, "b", most=1)])
        bones = find_bones(steps := self._need("steps_", "interpolate", "validate"))
        Y, known = self.scaled(ends), self.embedding_[thin(len(self.embedding_), 1500)]
        poses = np.vstack([Y[0], self.space_.mean(known), Y[1]])
        path = self.unscaled(evenly(poses[route(poses)], n))
        lengths = np.linspace(bone_lengths(ends[0], bones), bone_lengths(ends[1], bones), n)
        return restore(path, bones, lengths, steps)

    def sample(self, n_frames: int, start: Any = None, random_state: Any = None) -> np.ndarray:
        """New motion (n_frames, P), at the training clips' frame rate.

        It begins in the known state most like `start`: a pose (P,), or the last of a few frames
        (T, P), which show the direction too. By default it begins anywhere in the training clips.
        """
        check_count("n_frames", n_frames)
        dynamics = self._need("dynamics_", "sample", "dynamics")
        bones = find_bones(steps := self._need("steps_", "sample", "validate"))
        rng = check_random_state(random_state)
        state = rng.randint(len(dynamics.rows))
        if start is not None:
            Y = self.scaled(self._poses(start, "start"))
            state = Projection(self.space_, Y, self.noise_).states(dynamics, [np.arange(len(Y))])[
                -1
            ]
        with one_thread():
            track = dynamics.sample(dynamics.states[state], n_frames, rng)
            poses = self.unscaled(self.space_.mean(track))
            lengths = np.median(bone_lengths(poses, bones), axis=0)
            return restore(poses, bones, lengths, steps)

    def _poses(self, poses: Any, name: str, most: float = np.inf) -> np.ndarray:
        check_is_fitted(self)
        table = np.atleast_2d(np.asarray(poses, dtype=float))
        if table.shape[1:] != (self.n_features_in_,) or not 0 < len(table) <= most:
            raise ValueError(
                f"{name} must be a pose of {self.n_features_in_} numbers, like a row of X, but has "
                f"shape {np.shape(poses)}. inverse_transform turns a latent point into a pose."
            )
        check_finite(table, name)
        return table

    def _need(self, part: str, method: str, setting: str) -> Any:
        check_is_fitted(self)
        if getattr(self, part) is None:
            raise ValueError(f"{method} needs a GPLVM that was fitted with {setting}=True.")
        return getattr(self, part)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]
