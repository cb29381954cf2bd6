"""Two simple answers for held-out folds, so that a user can see what the tracker adds."""

import numpy as np

from posegp.gp import sq_distances


def mean_poses(Y: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """For each row of Y, the mean of the other folds; NaN where those have no label."""
    means = [np.ma.masked_invalid(Y[fold != f]).mean(axis=0) for f in range(fold.max() + 1)]
    return np.ma.stack(means).filled(np.nan)[fold]


def neighbour_poses(X: np.ndarray, Y: np.ndarray, fold: np.ndarray, k: int) -> np.ndarray:
    """For each row of X, the mean of Y over its k nearest rows in the other folds."""
    X, poses = X - X.mean(axis=0), mean_poses(Y, fold)
    for held in (fold == f for f in np.unique(fold)):
        nearest = sq_distances(X[held], X[~held]).argsort(axis=1)[:, :k]
        poses[held] = np.ma.masked_invalid(Y[~held][nearest]).mean(axis=1).filled(poses[held])
    return poses
