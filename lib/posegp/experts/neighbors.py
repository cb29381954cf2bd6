"""Urtasun and Darrell's model: a GP around each of an input's nearest neighbours (eqs. 7 to 9)."""

from typing import Any

import numpy as np

from posegp._checks import check_count, check_training_data
from posegp._parallel import one_thread
from posegp.experts import partition
from posegp.experts.expert import ExpertRegressor, inverse_variance
from posegp.gp.prior import Prior
from posegp.gp.scaling import blocks, working_dtype


class NeighborGPRegressor(ExpertRegressor):
    """For each of the M training inputs nearest to a new one, build a GP on the S poses nearest to
    that neighbour's pose, with the hyperparameters of the nearest expert. Weight the M predictions
    by inverse variance.

    Args:
        n_neighbors: M, or every training row if there are fewer.

    The other arguments, `experts_`, `centers_` and `labels_` are as in `LocalGPRegressor`: the
    same settings give the same experts.
    """

    def __init__(
        self,
        n_experts: int | None = None,
        expert_size: int | None = None,
        n_neighbors: int = 10,
        ard: bool | str = "auto",
        centers: str = "kmeans",
        prior: Prior | str | None = "default",
        standardize: bool | str = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_experts = n_experts
        self.expert_size = expert_size
        self.n_neighbors = n_neighbors
        self.ard = ard
        self.centers = centers
        self.prior = prior
        self.standardize = standardize
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "NeighborGPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P)."""
        check_count("n_neighbors", self.n_neighbors)
        X, Y = check_training_data(self, X, y)
        self._fit_experts(X, Y)
        self.X_, self.poses_ = self.x_scaler_(X, working_dtype(X)), self.y_scaler_(Y)
        return self

    def _block_width(self) -> int:
        return self.n_neighbors * self.poses_.shape[1] * 4

    def _components(self, X: np.ndarray, spread: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        Z, m = self.x_scaler_(X, self.X_.dtype), min(self.n_neighbors, len(self.X_))
        neighbors = partition.neighborhoods(Z, self.X_, m)  # the paper's eta
        means, variances = np.empty((2, len(X), m, self.poses_.shape[1]))
        places = self.poses_ * partition.pose_metric(self.y_scaler_)
        for i, expert in enumerate(self.experts_):
            mine = np.unique(neighbors[self.labels_[neighbors] == i])
            for part in blocks(len(mine), len(self.X_)):
                # These neighbours' training sets (the paper's zeta) overlap and share a kernel, so
                # each covariance is computed once, and each set is factorised once for all rows.
                sets = partition.neighborhoods(places[mine[part]], places, len(expert.rows))
                pool, indices = np.unique(sets, return_inverse=True)
                users = np.flatnonzero(np.isin(neighbors, mine[part]).any(axis=1))
                inputs = self.X_[pool].astype(float)
                K, k = expert.kernel(inputs, inputs), expert.kernel(Z[users], self.X_[pool])
                with one_thread():
                    for neighbor, rows, own in zip(mine[part], sets, indices, strict=True):
                        local = expert.moved(rows, K[own].take(own, axis=1), self.poses_[rows])
                        at, slot = np.nonzero(neighbors[users] == neighbor)
                        where = users[at], slot
                        means[where], variances[where] = local.predict(k[np.ix_(at, own)])
        return self._in_units(inverse_variance(variances), means, variances)
