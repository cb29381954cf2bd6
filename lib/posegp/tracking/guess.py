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
from posegp.experts import partition
from posegp.tracking.sparse import SparseGP, column_patterns, fit_sparse, relevant_directions

POINTS, EXPERT_POINTS = 1200, 400  # inducing points
RANK = 96  # relevant directions
NOISE = 0.03  # share of the signal's variance
WIDTH, FOCUSED_WIDTH = 1.0, 0.5  # length scales, in typical distances between rows
BOLDNESS = 4  # the power of the gate's scores: a blend of two poses is often neither


@dataclass(frozen=True, eq=False)
class Guess:
    """A sparse GP on the features, or on their relevant `directions` (D, rank).

    With T local `experts` the GP is their gate: its last T outputs score them, and they answer.
    """

    gp: SparseGP
    directions: np.ndarray | None
    experts: list[SparseGP]

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, ...]:
        """Poses (N, P) and novelties (N,)."""
        Z = X if self.directions is None else X @ self.directions
        outputs, novelty = self.gp.predict(Z)
        if not self.experts:
            return outputs, novelty
        weights = np.maximum(outputs[:, -len(self.experts) :], 1e-3) ** BOLDNESS
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("nt,tnp->np", weights, [e.predict(Z)[0] for e in self.experts]), novelty


def _focused(
    Z: np.ndarray, Y: np.ndarray, poses: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[SparseGP, list[SparseGP]]:
    """A GP and up to `count` experts, which divide up `poses`: Y with its gaps roughly filled."""
    if count < 2:
        return fit_sparse(Z, Y, None, POINTS, FOCUSED_WIDTH, NOISE, rng), []
    centres = partition.choose_centers(poses, count, "kmeans", rng.integers(2**31))
    labels = partition.nearest(poses, centres)
    outputs = np.hstack([Y, np.eye(len(centres))[labels]])
    gp = fit_sparse(Z, outputs, None, POINTS, FOCUSED_WIDTH, NOISE, rng)
    if np.isnan(Y).any():  # an expert may have no label of its own for some joint
        Y = np.where(np.isnan(Y), gp.predict(Z)[0][:, : Y.shape[1]], Y)
    members = partition.default_members(centres, poses, labels)
    return gp, [fit_sparse(Z[r], Y[r], None, EXPERT_POINTS, WIDTH, NOISE, rng) for r in members]


def fit_guess(
    X: np.ndarray,
    Y: np.ndarray,
    fold: np.ndarray,
    relevance: bool,
    experts: bool,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[Guess, np.ndarray, np.ndarray]:
    """Fit one GP, then a second on the directions that the first one uses, and local experts."""
    gp = fit_sparse(X, Y, fold, POINTS, WIDTH, NOISE, rng)
    rough, novelty = gp.predict(X, fold)
    if not (relevance or experts):
        return Guess(gp, None, []), rough, novelty
    # Directions are learned from labels, so each fold needs its own, and its own second fit.
    seen = [fold != f for f in range(len(gp.weights))]
    maps: Any = relevant_directions(gp, X, fold, RANK, rng) if relevance else [None] * len(seen)
    filled, count = np.where(np.isnan(Y), rough, Y), experts * partition.default_count(len(X))
    tasks = (
        ((X if directions is None else X @ directions)[rows], Y[rows], filled[rows], count, seed)
        for rows, directions, seed in zip(seen, maps, rng.spawn(len(seen)), strict=True)
    )
    fits = parallel_map(_focused, tasks, n_jobs, "threads")
    *others, final = (Guess(g, m, team) for (g, team), m in zip(fits, maps, strict=True))
    poses = np.empty(Y.shape)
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
