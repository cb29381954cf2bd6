"""Urtasun and Darrell's model: a GP around each of an input's nearest neighbours (eqs. 7 to 9)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from posegp._arrays import nearest, working_dtype
from posegp._checks import check_count, check_groups, check_training_data
from posegp._parallel import one_thread
from posegp._scaling import pose_scaler
from posegp.experts.expert import ExpertRegressor, inverse_variance
from posegp.experts.fast.covariances import neighbor_sets
from posegp.gp.base import Components
from posegp.gp.prior import Prior


@dataclass(repr=False, eq=False)
class NeighborGPRegressor(ExpertRegressor):
    """For each of the M training inputs nearest to a new one, build a GP on the S poses nearest to
    that neighbour's pose, with the hyperparameters of the nearest expert. Weight the M predictions
    by inverse variance.

    Args:
        n_neighbors: M, or every training row if there are fewer.

    The other arguments, `experts_`, `centers_` and `labels_` are as in `LocalGPRegressor`: the
    same settings give the same experts.
    """

    n_experts: int | None = None
    expert_size: int | None = None
    n_neighbors: int = 10
    ard: bool | str = "auto"
    centers: str = "kmeans"
    prior: Prior | str | None = "default"
    standardize: bool | str = "auto"
    n_jobs: int | None = None
    random_state: Any = 0

    def fit(
        self, X: Any, y: Any, groups: Any = None, like: ExpertRegressor | None = None
    ) -> "NeighborGPRegressor":
        """As `LocalGPRegressor.fit`."""
        check_count("n_neighbors", self.n_neighbors)
        X, Y = check_training_data(self, X, y)
        self.rows_ = rows = self._fit_experts(X, Y, check_groups(groups, len(X)), like)
        self.X_, self.poses_ = self.x_scaler_(X[rows], working_dtype(X)), self.y_scaler_(Y[rows])
        self.places_ = pose_scaler(Y[rows])(Y[rows])
        return self

    def _block_width(self) -> int:
        return self.n_neighbors * self.poses_.shape[1] * 4

    def _components(self, X: np.ndarray, spread: bool) -> Components:
        """Eq. 7: a component for each neighbour, with its mean and variance by eqs. 8 and 9."""
        new, m = self.x_scaler_(X, self.X_.dtype), min(self.n_neighbors, len(self.X_))
        neighbors = nearest(new, self.X_, m)  # the paper's eta
        means, variances = np.empty((2, len(X), m, self.poses_.shape[1]))
        for i, expert in enumerate(self.experts_):
            mine = np.unique(neighbors[self.labels_[self.rows_[neighbors]] == i])
            # For each neighbour that is nearest to this expert: the paper's zeta, the S rows
            # nearest to it in pose, with K = kernel(zeta, zeta) and k = kernel(new, zeta).
            sets = neighbor_sets(expert, mine, neighbors, self.places_, self.X_, new)
            with one_thread():
                for where, zeta, K, k in sets:
                    local = expert.moved(zeta, K, self.poses_[zeta])
                    means[where], variances[where] = local.predict(k)
        return self._in_units(inverse_variance(variances), means, variances)
