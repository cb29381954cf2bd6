"""Two simple answers, so that a user can see what a model adds. Labels may have gaps."""

import numpy as np


def nearest_rows(X: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    """(M, k) the rows of X nearest to each new row, nearest first."""
    from sklearn.neighbors import NearestNeighbors  # slow to import, and predicting needs none

    search = NearestNeighbors(n_neighbors=min(k, len(X)), algorithm="brute").fit(X)
    return search.kneighbors(X_new, return_distance=False)


def mean_pose(Y: np.ndarray, count: int) -> np.ndarray:
    """`count` copies of the mean of Y's rows; NaN where there is no label at all."""
    return np.repeat(
        np.ma.masked_invalid(Y).mean(axis=0, keepdims=True).filled(np.nan), count, axis=0
    )


def held_out_poses(X: np.ndarray, Y: np.ndarray, fold: np.ndarray, k: int | None) -> np.ndarray:
    """For each row, the mean of Y over the other folds: their k nearest rows, or all of them."""
    poses = np.empty(Y.shape)
    for held in (fold == f for f in np.unique(fold)):
        poses[held] = mean_pose(Y[~held], held.sum())
        if k is not None:
            near = np.ma.masked_invalid(Y[~held][nearest_rows(X[~held], X[held], k)])
            poses[held] = near.mean(axis=1).filled(poses[held])
    return poses
