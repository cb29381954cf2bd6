"""Pose from features by inverting a forward network inside a GPLVM's space of feasible poses."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_random_state

from posegp._arrays import blocks, smallest, sq_distances, thin
from posegp._checks import (
    check_choice,
    check_count,
    check_groups,
    check_number,
    check_table,
    check_training_data,
    shaped_like_targets,
)
from posegp._parallel import one_thread
from posegp._scaling import Scaler
from posegp.latent.feedback import Feedback
from posegp.latent.gplvm import GPLVM
from posegp.latent.inversion import Inversion
from posegp.latent.space import best_of

# What a step of the usual size costs under temporal_weight="auto". A random walk would charge far
# more, and lag: its errors would be independent from frame to frame. Chosen on validation motions.
USUAL_STEP_COST = 0.1
FORESEEN_STEP_COST = 1.0  # the same with dynamics, which do not lag


def _by_clip(clips: np.ndarray | None, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The row numbers, clip after clip, and each clip's length."""
    clips = np.zeros(n_rows, dtype=int) if clips is None else clips
    return np.argsort(clips, kind="stable"), np.bincount(clips)


@dataclass(repr=False, eq=False)
class LatentPoseRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Tian, Li and Sclaroff's method: the feasible pose whose features match the input's.

    Args:
        n_components, active_size, init: of the `GPLVM` that learns which poses are feasible. The
            paper has 2 dimensions and "isomap". The "auto" size is half the rows, up to 500.
        feature_weight: w1 of eq. 5, in the features' units; the paper has 3000. "auto" weights
            the features by the forward network's errors on held-out clips.
        temporal_weight: w2 of eq. 6, in the poses' units; the paper has 30. "auto" sets it from
            the size of the steps between training frames.
        n_starts: how many of the best-matching known poses are searched from; the paper has 1.
        start_from: "active", the paper's way, knows only the active set's poses. "training" adds
            the other training poses, or 5,000 of them.
        n_camera: how many of y's last columns describe the camera, such as its angle. The forward
            network sees them and the search finds them, but the GPLVM learns the pose alone.
        max_iter: SCG's iterations from each start.
        random_state: seeds the forward network and the GPLVM.
        optimizer, move_active: of the `GPLVM`. The paper has "scg" and True.
        restart: in eq. 6, also search from known poses, so that a lost track can recover. The paper
            starts from the previous pose alone.
        restart_bonus: how many nats worse than the tracked state a fresh start may be, and win.
            The tracked one has had many frames to creep downhill. Chosen on validation motions.
        dynamics: learn how poses move, for `predict_sequence`. Eq. 6 expects them to stand still.

    Attributes:
        gplvm_: the fitted `GPLVM`.
        feedback_: the forward network and the feature weights.
        starts_: the known poses as states, in the sense of `Inversion`.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    n_components: int = 10
    active_size: int | str | None = "auto"
    feature_weight: float | str = "auto"
    temporal_weight: float | str = "auto"
    init: str = "pca"
    n_starts: int = 3
    start_from: str = "training"
    n_camera: int = 0
    max_iter: int = 5
    random_state: Any = 0
    optimizer: str = "lbfgs"
    move_active: bool = False
    restart: bool = True
    restart_bonus: float = 1.5
    dynamics: bool = False

    def fit(self, X: Any, y: Any, groups: Any = None) -> "LatentPoseRegressor":
        """Learn from features X (N, D) and poses y (N, P); `groups` gives each row's clip."""
        for name in ("n_components", "n_starts", "max_iter"):
            check_count(name, getattr(self, name))
        check_choice("start_from", self.start_from, ("training", "active"))
        for name in ("restart", "dynamics"):
            check_choice(name, getattr(self, name), (True, False))
        check_number("restart_bonus", self.restart_bonus, allow_zero=True)
        if self.temporal_weight != "auto":
            check_number('temporal_weight, unless "auto",', self.temporal_weight, allow_zero=True)
        X, Y = check_training_data(self, X, y)
        clips = check_groups(groups, len(X))
        if self.n_camera != 0:
            check_count("n_camera", self.n_camera, Y.shape[1] - 1, "the columns of y less one")
        poses, cameras = np.hsplit(Y, [Y.shape[1] - self.n_camera])
        n_components = min(self.n_components, poses.shape[1])
        size: Any = min(500, len(X) // 2 + 1) if self.active_size == "auto" else self.active_size
        how = {"random_state": self.random_state, "move_active": self.move_active}
        how |= {"dynamics": self.dynamics, "tol": 0.0, "validate": False}
        self.gplvm_ = GPLVM(n_components, size, self.init, self.optimizer, **how)
        self.gplvm_.fit(poses, groups=clips)
        self.camera_scaler_ = Scaler.fit(cameras) if self.n_camera else Scaler.identity(0)
        Y = np.hstack([self.gplvm_.scaled(poses), self.camera_scaler_(cameras)])
        with one_thread():
            rng = check_random_state(self.random_state)
            self.feedback_ = Feedback.fit(X, Y, clips, self.feature_weight, rng)

        known = self.gplvm_.active_
        if self.start_from == "training":
            known = np.union1d(known, thin(len(X), 5000))
        self.starts_ = np.hstack([self.gplvm_.embedding_[known], Y[known]])
        self.start_features_ = self.feedback_.network(Y[known])
        order, lengths = _by_clip(clips, len(X))
        steps = np.delete(np.diff(Y[order], axis=0), np.cumsum(lengths)[:-1] - 1, axis=0)
        self.step_size_ = max(np.sum(steps**2) / len(steps), 1e-6) if len(steps) else np.inf
        self.step_cost_ = FORESEEN_STEP_COST if self.dynamics else USUAL_STEP_COST
        self.n_iter_ = self.gplvm_.n_iter_
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Eq. 5: a pose for each row of X on its own, shaped like y."""
        X = check_table(self, X)
        with one_thread():
            return self.poses(np.concatenate([self.search(X[rows]) for rows in self._blocks(X)]))

    def predict_sequence(self, X: Any, groups: Any = None) -> np.ndarray:
        """Eq. 6: poses for a clip's frames in order, each drawn towards the one before.

        With `groups`, X holds several clips, which are tracked side by side. With `dynamics`,
        a pose is drawn towards where the two before it were heading.
        """
        X = check_table(self, X)
        order, lengths = _by_clip(check_groups(groups, len(X)), len(X))
        firsts = np.cumsum(lengths) - lengths
        states = np.empty((len(X), self.starts_.shape[1]))
        with one_thread():
            for t in range(lengths.max()):
                places = firsts[lengths > t] + t
                for part in self._blocks(places):
                    now, previous = order[places[part]], states[order[places[part] - 1]]
                    if t > 1 and self.gplvm_.dynamics_:
                        previous = self._ahead(states[order[places[part] - 2]], previous)
                    states[now] = self.search(X[now], previous if t else None)
        return self.poses(states)

    def _ahead(self, before: np.ndarray, now: np.ndarray) -> np.ndarray:
        """The states that the dynamics expect next. Each pose moves as the map's does."""
        gplvm: Any = self.gplvm_
        q, space = gplvm.n_components, gplvm.space_
        here, there = gplvm.dynamics_.recall(before[:, :q], now[:, :q])
        step = np.hstack([there - here, space.mean(there) - space.mean(here)])
        return now + np.pad(step, [(0, 0), (0, self.n_camera)])

    def search(self, X: np.ndarray, previous: np.ndarray | None = None) -> np.ndarray:
        """The best state for each row of X: by eq. 5, or by eq. 6 given the `previous` states."""
        q, network = self.gplvm_.n_components, self.feedback_.network
        targets, known = self.feedback_.target(X), self.starts_[:, q:]
        costs = sq_distances(targets, self.start_features_)  # section 3.3: start where Φ matches
        last, w2 = np.zeros((len(X), known.shape[1])), np.zeros(known.shape[1])
        if previous is not None:
            last, w2 = previous[:, q:], self._w2()
            costs += sq_distances(last * np.sqrt(w2), known * np.sqrt(w2))
        starts = self.starts_[smallest(costs, min(self.n_starts, len(known)))]
        if previous is not None:
            starts = np.concatenate([previous[:, None], *[starts] * self.restart], axis=1)
        count = starts.shape[1]
        targets, last = targets.repeat(count, axis=0), last.repeat(count, axis=0)
        problem = Inversion(self.gplvm_.space_, network, targets, last, w2)
        states, values = problem.solve(np.concatenate(starts), self.max_iter)
        if previous is not None:
            values[::count] += self.restart_bonus
        return states[best_of(values, count)]

    def poses(self, states: np.ndarray) -> np.ndarray:
        """The poses that `states` hold, in the units and shape of y."""
        ends = np.cumsum([self.gplvm_.n_components, len(self.gplvm_.columns_)])
        _, Y, cameras = np.hsplit(states, ends)
        poses = np.hstack([self.gplvm_.unscaled(Y), self.camera_scaler_.undo(cameras)])
        return shaped_like_targets(self, poses)

    def _w2(self) -> np.ndarray:
        """The temporal weight of each scaled column."""
        scale = np.append(
            self.gplvm_.scaler_.scale[self.gplvm_.columns_], self.camera_scaler_.scale
        )
        if self.temporal_weight == "auto":
            return np.full(len(scale), self.step_cost_ / self.step_size_)
        return self.temporal_weight * scale**2

    def _blocks(self, rows: np.ndarray) -> Any:
        each = 16 * self.n_starts * max(len(self.gplvm_.active_), self.starts_.shape[1] ** 2)
        return blocks(len(rows), max(each, len(self.starts_), self.n_features_in_))
