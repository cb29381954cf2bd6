"""The first stage: a whole window's features to a whole pose.

Each fitting function also returns held-out poses and novelties, for every row as predicted
without that row's fold. The later stages learn from those, never from in-sample fits.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from posegp._parallel import parallel_map
from posegp.gp import sq_distances
from posegp.tracking.sparse import SparseGP, column_patterns, fit_sparse, relevant_directions

POINTS = 1200  # inducing points
RANK = 96  # relevant directions
NOISE = 0.03  # share of the signal's variance
WIDTH, FOCUSED_WIDTH = 1.0, 0.5  # length scales, in typical distances between rows


@dataclass(frozen=True, eq=False)
class Guess:
    """A sparse GP on the features, or on their relevant `directions` (D, rank)."""

    gp: SparseGP
    directions: np.ndarray | None

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, ...]:
        """Poses (N, P) and novelties (N,)."""
        return self.gp.predict(X if self.directions is None else X @ self.directions)


def _focused(
    Z: np.ndarray, Y: np.ndarray, unseen: np.ndarray, rng: np.random.Generator
) -> SparseGP:
    return fit_sparse(Z[~unseen], Y[~unseen], None, POINTS, FOCUSED_WIDTH, NOISE, rng)


def fit_guess(
    X: np.ndarray,
    Y: np.ndarray,
    fold: np.ndarray,
    relevance: bool,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[Guess, np.ndarray, np.ndarray]:
    """Fit one GP, and with `relevance` a second on the directions that the first one uses."""
    gp = fit_sparse(X, Y, fold, POINTS, WIDTH, NOISE, rng)
    if not relevance:
        poses, novelty = gp.predict(X, fold)
        return Guess(gp, None), poses, novelty
    # Directions are learned from labels, so each fold needs its own, and its own second GP.
    maps = relevant_directions(gp, X, fold, RANK, rng)
    tasks = (
        (X @ directions, Y, fold == f, seed)
        for f, (directions, seed) in enumerate(zip(maps, rng.spawn(len(maps)), strict=True))
    )
    *others, final = map(Guess, parallel_map(_focused, tasks, n_jobs, "threads"), maps)
    poses, novelty = np.empty(Y.shape), np.empty(len(Y))
    for f, other in enumerate(others):
        poses[fold == f], novelty[fold == f] = other.predict(X[fold == f])
    return final, poses, novelty


@dataclass(frozen=True, eq=False)
class CustomGuess:
    """The user's regressor, fitted once for each set of columns that is labelled together."""

    models: list[Any]
    columns: list[np.ndarray]
    usual: np.ndarray

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, ...]:
        """Poses (N, P) and novelties (N,), which are all alike."""
        poses = np.tile(self.usual, (len(X), 1))
        for model, columns in zip(self.models, self.columns, strict=True):
            poses[:, columns] = model.predict(X)
        return poses, np.ones(len(X))


def _custom(
    model: Any, X: np.ndarray, Y: np.ndarray, groups: np.ndarray, usual: np.ndarray
) -> CustomGuess:
    guess = CustomGuess([], [], usual)
    for rows, columns in column_patterns(Y):
        if rows.any():
            extra = {"groups": groups[rows]} if has_fit_parameter(model, "groups") else {}
            guess.models.append(clone(model).fit(X[rows], Y[rows][:, columns], **extra))
            guess.columns.append(columns)
    return guess


def fit_custom(
    model: Any, X: np.ndarray, Y: np.ndarray, fold: np.ndarray, n_jobs: int | None
) -> tuple[CustomGuess, np.ndarray, np.ndarray]:
    """Fit clones of a multi-output regressor.

    If its `fit` takes `groups` it gets the folds, which keep a frame's copies together.
    """
    seen = [fold != f for f in range(fold.max() + 2)]
    tasks = ((model, X[rows], Y[rows], fold[rows], np.nanmean(Y, axis=0)) for rows in seen)
    *others, final = parallel_map(_custom, tasks, n_jobs)
    poses = np.empty(Y.shape)
    for f, other in enumerate(others):
        poses[fold == f] = other.predict(X[fold == f])[0]
    return final, poses, np.ones(len(Y))


def neighbour_poses(X: np.ndarray, Y: np.ndarray, fold: np.ndarray, k: int) -> np.ndarray:
    """A baseline: for each row of X, the mean of the k nearest rows of Y in the other folds."""
    X, usual, poses = X - X.mean(axis=0), np.nanmean(Y, axis=0), np.empty(Y.shape)
    for f in np.unique(fold):
        nearest = sq_distances(X[fold == f], X[fold != f]).argsort(axis=1)[:, :k]
        near = np.ma.masked_invalid(Y[fold != f][nearest])
        poses[fold == f] = (near - usual).mean(axis=1).filled(0) + usual
    return poses
