"""One expert, and the training that both of the paper's methods share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from posegp._checks import check_choice, check_count, check_square_memory
from posegp._parallel import parallel_map
from posegp.experts import partition
from posegp.gp.base import MixtureRegressor
from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.posterior import Posterior
from posegp.gp.prior import Prior
from posegp.gp.scaling import Scaler, working_dtype
from posegp.gp.training import fit_kernel

MOST_ARD_FEATURES = 128
Learner = Callable[..., Kernel]
Guess = tuple[np.ndarray, np.ndarray]  # means and variances, each (M, P)


@dataclass(frozen=True, eq=False)
class Expert:
    """A GP on one neighbourhood of poses.

    Attributes:
        rows: (S,) the training rows that it learned from.
        mean, scale: (P,) of those rows' standardised poses, which it standardises again.
        posterior: its kernel and cached factorisation.
    """

    rows: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    posterior: Posterior

    @classmethod
    def fit(
        cls,
        rows: np.ndarray,
        X: np.ndarray,
        poses: np.ndarray,
        learn: Learner,
        sq: np.ndarray | None = None,
    ) -> "Expert":
        """Learn from X (S, D) and poses (S, P), the given rows of the data.

        `learn(X, Y, sq=distances)` chooses the kernel. `sq` gives those, if they are at hand.
        """
        X = X.astype(float, copy=False)
        sq, local = sq_distances(X, X) if sq is None else sq, Scaler.fit(poses)
        Y = local(poses)
        kernel = learn(X, Y, sq=sq)
        # An output that is constant here may not be quite so for a new row: keep a little spread.
        scale = np.where(local.varies, local.scale, 1e-3)
        return cls(rows, local.mean, scale, Posterior.fit(kernel, kernel(X, X, sq), Y))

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

    def _fit_experts(self, X: np.ndarray, Y: np.ndarray) -> None:
        check_choice("centers", self.centers, ("kmeans", "random"))
        check_choice("ard", self.ard, ("auto", False, True))
        if not isinstance(self.prior, Prior):
            check_choice("prior, unless a Prior,", self.prior, ("default", None))
        prior = Prior() if isinstance(self.prior, str) else self.prior
        n, count, wide = len(X), partition.default_count(len(X)), X.shape[1] > MOST_ARD_FEATURES
        if self.expert_size is not None:
            size = check_count("expert_size", self.expert_size, n)
            check_square_memory("An expert", size, "a smaller expert_size")
        if self.n_experts is not None:
            count = check_count("n_experts", self.n_experts, n)

        self.x_scaler_, self.y_scaler_ = Scaler.fit(X, self.standardize), Scaler.fit(Y)
        poses, metric = self.y_scaler_(Y), partition.pose_metric(self.y_scaler_)
        places = poses * metric
        centers = partition.choose_centers(places, count, self.centers, self.random_state)
        self.centers_ = self.y_scaler_.undo(centers / metric)
        self.labels_ = partition.nearest(places, centers)
        if self.expert_size is None:
            least = max(partition.expert_size(n) if wide else 0, 20)
            members = partition.default_members(centers, places, self.labels_, least)
        else:
            members = list(partition.neighborhoods(centers, places, size))

        ard, dtype = not wide if self.ard == "auto" else bool(self.ard), working_dtype(X)
        units = None if self.standardize else Scaler.fit(X).scale
        learn = partial(fit_kernel, ard=ard, prior=prior, tol=1e-4, units=units)
        tasks = ((m, self.x_scaler_(X[m], dtype), poses[m], learn) for m in members)
        self.experts_ = parallel_map(Expert.fit, tasks, self.n_jobs)

    def _in_units(
        self, weights: np.ndarray, means: np.ndarray, variances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return weights, self.y_scaler_.undo(means), variances * self.y_scaler_.scale**2
