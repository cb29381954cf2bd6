"""The Specialized Mappings Architecture (Rosales and Sclaroff), the second paper's baseline."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state

from posegp._arrays import blocks
from posegp._checks import check_count, check_table, check_training_data, shaped_like_targets
from posegp._parallel import one_thread
from posegp._scaling import pose_scaler
from posegp.latent.feedback import Feedback
from posegp.latent.network import Network, train

DECAY, STEPS = 0.5, 40  # of each M step; chosen on validation motions


@dataclass(repr=False, eq=False)
class SMARegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Several small networks each propose a pose; the one that best explains the features wins.

    Args:
        n_maps: the networks, at most one for every 20 distinct poses.
        n_hidden: the units in each.
        feature_weight: as in `LatentPoseRegressor`, whose forward network this shares. Only the
            features' relative weights matter here, so every number gives the same result.
        max_iter: rounds of expectation maximisation (EM).
        random_state: seeds the networks and the first split of the poses.

    Attributes:
        maps_: the networks from standardised features to scaled poses.
        n_dropped_: how many of the `n_maps` had too few rows, and were left out.
        history_: the mean log likelihood of the scaled poses after each round.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    n_maps: int = 48
    n_hidden: int = 24
    feature_weight: float | str = "auto"
    max_iter: int = 8
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None) -> "SMARegressor":
        """Learn from features X (N, D) and poses y (N, P); `groups` gives each row's clip."""
        for name in ("n_maps", "n_hidden", "max_iter"):
            check_count(name, getattr(self, name))
        X, poses = check_training_data(self, X, y)
        rng = check_random_state(self.random_state)
        self.scaler_ = pose_scaler(poses)
        Y = self.scaler_(poses)
        with one_thread():
            self.feedback_ = Feedback.fit(X, Y, groups, self.feature_weight, rng)
            self._fit_maps(self.feedback_.scaler(X), Y, rng)
        return self

    def _fit_maps(self, S: np.ndarray, Y: np.ndarray, rng: np.random.RandomState) -> None:
        """EM for a mixture in which each map explains its rows with round Gaussian noise."""
        n_maps = int(np.clip(len(np.unique(Y, axis=0)) // 20, 1, self.n_maps))
        shares = np.eye(n_maps)[KMeans(n_maps, random_state=rng).fit_predict(Y)]
        maps = [Network.random(S.shape[1], self.n_hidden, Y.shape[1], rng) for _ in range(n_maps)]
        self.history_ = []
        for _ in range(self.max_iter):
            alive = shares.sum(axis=0) >= 1  # a map that has lost its rows is dropped
            maps, shares = [maps[k] for k in np.flatnonzero(alive)], shares[:, alive]
            for k, share in enumerate(shares.T):
                rows = share > 1e-3
                maps[k] = train(maps[k], S[rows], Y[rows], DECAY, STEPS, share[rows])
            errors = np.column_stack([np.sum((net(S) - Y) ** 2, axis=1) for net in maps])
            noise = np.average(errors, axis=0, weights=shares) / Y.shape[1] + 1e-6
            log_normal = -(errors / noise + Y.shape[1] * np.log(2 * np.pi * noise)) / 2
            log_joint = np.log(shares.mean(axis=0)) + log_normal
            shares = softmax(log_joint, axis=1)
            self.history_.append(float(np.logaddexp.reduce(log_joint, axis=1).mean()))
        self.maps_, self.n_dropped_, self.n_iter_ = maps, self.n_maps - len(maps), self.max_iter

    def predict(self, X: Any) -> np.ndarray:
        """The proposal whose forward features are nearest to each row of X, shaped like y."""
        X = check_table(self, X)
        width = max(X.shape[1], 4 * len(self.maps_) * max(len(self.scaler_.mean), 64))
        poses = np.concatenate([self._choose(X[rows]) for rows in blocks(len(X), width)])
        return shaped_like_targets(self, self.scaler_.undo(poses))

    def _choose(self, X: np.ndarray) -> np.ndarray:
        S = self.feedback_.scaler(X)
        proposals = np.stack([net(S) for net in self.maps_]) * self.scaler_.varies
        mismatch = self.feedback_.network(proposals) - self.feedback_.target(X)
        return proposals[np.vecdot(mismatch, mismatch).argmin(axis=0), np.arange(len(X))]
