"""One expert, and the training that both of the paper's methods share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from posegp._arrays import blocks, nearest, sq_distances, thin, working_dtype
from posegp._checks import check_choice, check_count, check_same_length, check_square_memory
from posegp._folds import make_folds
from posegp._parallel import parallel_map
from posegp._repeats import without_copies
from posegp._scaling import Scaler, pose_scaler
from posegp.experts import partition
from posegp.gp import GPRegressor, Kernel, Posterior, Prior, fit_kernel
from posegp.gp.base import Components, MixtureRegressor
from posegp.gp.regressor import STANDARDIZE
from posegp.gp.training import Search

LEARNED = (
    "ard_",
    "standardize_",
    "x_scaler_",
    "y_scaler_",
    "centers_",
    "n_merged_",
    "labels_",
    "experts_",
)
Learner = Callable[..., Kernel]
Guess = tuple[np.ndarray, np.ndarray]  # means and variances, each (M, P)


@dataclass(frozen=True, eq=False)
class Expert:
    """A GP on one neighbourhood of poses.

    Attributes:
        rows: (S,) the training rows that it learned from.
        mean, scale: (P,) of those rows' standardised poses, which it standardises again,
            so that the paper's zero mean is sensible there.
        posterior: its kernel and cached factorisation.
    """

    rows: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    posterior: Posterior

    @classmethod
    def fit(
        cls, rows: np.ndarray, X: np.ndarray, poses: np.ndarray, learn: Learner, sq: Any = None
    ) -> "Expert":
        """Learn from X (S, D) and poses (S, P), the given rows of the data.

        `learn(X, Y, sq)` chooses the kernel, given the inputs' squared distances `sq`.
        """
        X, local = X.astype(float, copy=False), Scaler.fit(poses)
        Y, sq = local(poses), sq_distances(X, X) if sq is None else sq
        kernel = learn(X, Y, sq)
        K = covariance_matrix(kernel, X, sq)
        # An output that is constant here may not be quite so for a new row: keep a little spread.
        scale = np.where(local.varies, local.scale, 1e-3)
        return cls(rows, local.mean, scale, Posterior.fit(kernel, K, Y))

    def moved(self, rows: np.ndarray, K: np.ndarray, poses: np.ndarray) -> "Expert":
        """The same hyperparameters on other rows, given their covariances and poses."""
        mean = poses.mean(axis=0)
        posterior = Posterior.fit(self.kernel, K, (poses - mean) / self.scale)
        return Expert(rows, mean, self.scale, posterior)

    @property
    def kernel(self) -> Kernel:
        return self.posterior.kernel

    def predict(self, k: np.ndarray, spread: bool = True) -> Guess:
        """Eqs. 14 and 15: standardised means and variances (M, P), from covariances k (M, S)."""
        variances = self.posterior.variance(k) if spread else np.ones(len(k))
        return self.mean + self.scale * self.posterior.mean(k), np.outer(variances, self.scale**2)


def covariance_matrix(
    kernel: Kernel, X: np.ndarray, sq: np.ndarray, dtype: type = float
) -> np.ndarray:
    """kernel(X, X), in blocks of rows so that the kernel's temporary arrays stay small."""
    K: np.ndarray = np.empty(sq.shape, dtype)
    for at in blocks(len(X), 8 * len(X)):
        K[at] = kernel(X[at], X) if kernel.ard else kernel.from_distances(sq[at].astype(dtype))
    return K


def learn_kernel(
    X: np.ndarray,
    Y: np.ndarray,
    sq: np.ndarray,
    search: Search,
    units: Any = None,
    shape: str = "se",
) -> Kernel:
    """Maximise the marginal likelihood. Given each feature's natural size in `units`, with ARD."""
    if units is None:
        return fit_kernel(X, Y, False, shape, search, sq=sq)[0]
    kernel = fit_kernel(X / units, Y, True, shape, search)[0]
    return replace(kernel, length_scale=(kernel.length_scale * units).squeeze()[()])


def inverse_variance(variances: np.ndarray) -> np.ndarray:
    """Eq. 7's weights (N, K) from variances (N, K, P): 1 / the mean variance, normalised."""
    precision = 1 / variances.mean(axis=2)
    return precision / precision.sum(axis=1, keepdims=True)


class ExpertRegressor(MixtureRegressor):
    """Places T centres among the training poses, and fits a GP to the S poses nearest to each."""

    n_experts: int | None
    expert_size: int | None
    centers: str
    ard: bool | str
    prior: Prior | str | None
    standardize: bool | str
    n_jobs: int | None
    random_state: Any

    __metadata_request__fit: ClassVar = {"groups": True}

    def _fit_experts(self, X: np.ndarray, Y: np.ndarray, groups: Any, like: Any) -> np.ndarray:
        """Returns the numbers of the rows that are not copies."""
        rows, self.repeats_ = without_copies(X, Y)
        if like is not None:
            check_same_length(len(X), like.labels_, "like")
            self.__dict__.update({name: getattr(like, name) for name in LEARNED})
            return rows
        check_choice("centers", self.centers, ("kmeans", "random"))
        check_choice("ard", self.ard, ("auto", False, True))
        if not isinstance(self.prior, Prior):
            check_choice("prior, unless a Prior,", self.prior, ("default", None))
        prior = Prior() if isinstance(self.prior, str) else self.prior
        size, count = self.expert_size, partition.default_count(len(rows))
        if size is not None:
            size = min(check_count("expert_size", size, len(X)), len(rows))
            check_square_memory("An expert", size, "a smaller expert_size")
        if self.n_experts is not None:
            count = check_count("n_experts", self.n_experts, len(X))

        self.ard_, self.standardize_ = self._settle_auto(X, Y, rows, groups, prior)
        inputs = X if len(rows) == len(X) else X[rows]
        self.x_scaler_, self.y_scaler_ = Scaler.fit(inputs, self.standardize_), Scaler.fit(Y[rows])
        poses, proportions = self.y_scaler_(Y), pose_scaler(Y[rows])
        places = proportions(Y)
        centers = partition.choose_centers(places[rows], count, self.centers, self.random_state)
        self.centers_, self.n_merged_ = proportions.undo(centers), count - len(centers)
        self.labels_ = partition.assign(places, centers)
        if size is None:
            least = max(min(3 * X.shape[1], partition.expert_size(len(rows))), 20)
            members = partition.default_members(centers, places[rows], self.labels_[rows], least)
        else:
            members = list(nearest(centers, places[rows], size))

        units = Scaler.fit(inputs).scale / self.x_scaler_.scale if self.ard_ else None
        learn = partial(learn_kernel, search=Search(tol=1e-4, prior=prior), units=units)
        dtype, members = working_dtype(X), [rows[own] for own in members]
        tasks = ((own, self.x_scaler_(X[own], dtype), poses[own], learn) for own in members)
        self.experts_ = parallel_map(Expert.fit, tasks, self.n_jobs)
        return rows

    def _settle_auto(
        self, X: np.ndarray, Y: np.ndarray, rows: np.ndarray, groups: Any, prior: Prior | None
    ) -> tuple[bool, bool | str]:
        """Settle `ard` and `standardize` by one GP on some of the `rows`, scored on others."""
        check_choice("standardize", self.standardize, STANDARDIZE)
        ways = (True, "shared") if self.standardize == "auto" else (self.standardize,)
        options = [(False, way) for way in ways if self.ard in ("auto", False)]
        options += [(True, ways[0])] if self.ard else []
        if len(options) == 1 or len(rows) < 4 or X.shape[1] == 1:
            return options[0]
        seen, held = make_folds(len(rows), None if groups is None else groups[rows])[0]
        # So few rows take milliseconds, and show what an expert of the usual size could learn.
        seen, held = rows[seen[thin(len(seen), 240)]], rows[held[thin(len(held), 1000)]]

        def error(option: tuple[bool, Any]) -> float:
            gp = GPRegressor(option[0], standardize=option[1], prior=prior, tol=1e-3)
            misses = (gp.fit(X[seen], Y[seen]).predict(X[held]) - Y[held]) / pose_scaler(
                Y[seen]
            ).scale
            # ARD is the paper's kernel, and wins a near tie. But each length scale costs time and
            # can fit by luck: with as many as there are rows, it must halve the squared error.
            return np.sum(misses**2) * (
                min(0.9 + (X.shape[1] / len(seen)) ** 2, 2) if option[0] else 1
            )

        return min(options, key=error)

    def _in_units(
        self, weights: np.ndarray, means: np.ndarray, variances: np.ndarray
    ) -> Components:
        return weights, self.y_scaler_.undo(means), variances * self.y_scaler_.scale**2
