"""The first stage: a whole window's features to a whole pose.

Each fitting function returns a guess without each fold in turn, and last the one that has seen them
all. The later stages learn from held-out guesses, never from in-sample fits.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from posegp._parallel import parallel_map
from posegp.ensemble.gating import LabelScores, divide
from posegp.experts.partition import default_count
from posegp.tracking.sparse import FoldedGP, column_patterns, fit_sparse, relevant_directions

POINTS, EXPERT_POINTS = 1200, 400  # inducing points
RANK = 96  # relevant directions
NOISE = 0.03  # share of the signal's variance
WIDTH, FOCUSED_WIDTH = 1.0, 0.5  # length scales, in typical distances between rows


@dataclass(frozen=True, eq=False)
class Guess:
    """A sparse GP on the features, or on their relevant `directions` (D, rank).

    Given local `experts`, they answer in its place. Their weights are the `gate`'s scores to the
    power `sharpness`, since a blend of two poses is often neither.
    """

    gp: FoldedGP
    directions: np.ndarray | None
    experts: list[FoldedGP]
    gate: LabelScores | None = None
    sharpness: float = 4.0

    def predict(self, X: np.ndarray, fold: int | None = None) -> tuple[np.ndarray, ...]:
        """Poses (N, P) and novelties (N,)."""
        Z = X if self.directions is None else X @ self.directions
        poses, novelty = self.gp.from_similarity(k := self.gp.similarity(Z), fold)
        if self.gate is not None:
            weights = softmax(self.sharpness * self.gate(k), axis=1)
            poses = np.einsum("nt,tnp->np", weights, [e.predict(Z)[0] for e in self.experts])
        return poses, novelty


def _focused(
    X: np.ndarray, directions: Any, Y: np.ndarray, poses: np.ndarray, count: int, rng: Any
) -> Guess:
    """A GP and up to `count` experts, which divide up `poses`: Y with its gaps roughly filled."""
    Z = X if directions is None else X @ directions
    if count < 2:
        return Guess(fit_sparse(Z, [Y], None, POINTS, FOCUSED_WIDTH, NOISE, rng)[0], directions, [])
    labels, members = divide(poses, count, rng.integers(2**31))
    gp, gate = fit_sparse(Z, [Y, labels], None, POINTS, FOCUSED_WIDTH, NOISE, rng)
    if np.isnan(Y).any():  # an expert may have no label of its own for some joint
        Y = np.where(np.isnan(Y), gp.predict(Z)[0], Y)
    team = [fit_sparse(Z[r], [Y[r]], None, EXPERT_POINTS, WIDTH, NOISE, rng)[0] for r in members]
    return Guess(gp, directions, team, LabelScores(gate.weights[0], gate.offsets[0], 1e-3))


def fit_guess(
    X: np.ndarray,
    Y: np.ndarray,
    fold: np.ndarray,
    relevance: bool,
    experts: bool,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> list[Guess]:
    """Fit one GP, then a second on the directions that the first one uses, and local experts."""
    gp = fit_sparse(X, [Y], fold, POINTS, WIDTH, NOISE, rng)[0]
    if not (relevance or experts):
        return [Guess(gp, None, [])] * len(gp.weights)
    # Directions are learned from labels, so each fold needs its own, and its own second fit.
    seen = [fold != f for f in range(len(gp.weights))]
    maps: Any = relevant_directions(gp, X, fold, RANK, rng) if relevance else [None] * len(seen)
    filled, count = (
        np.where(np.isnan(Y), gp.predict(X, fold)[0], Y),
        experts * default_count(len(X)),
    )
    tasks = (
        (X[rows], directions, Y[rows], filled[rows], count, seed)
        for rows, directions, seed in zip(seen, maps, rng.spawn(len(seen)), strict=True)
    )
    return parallel_map(_focused, tasks, n_jobs, "threads")


@dataclass(frozen=True, eq=False)
class CustomGuess:
    """The user's regressor, fitted once for each set of columns that is labelled together."""

    models: list[Any]
    columns: list[np.ndarray]
    usual: np.ndarray

    def predict(self, X: np.ndarray, fold: int | None = None) -> tuple[np.ndarray, ...]:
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
) -> list[CustomGuess]:
    """Fit clones of a multi-output regressor.

    If its `fit` takes `groups` it gets the folds, which keep a frame's copies together.
    """
    seen = [fold != f for f in range(fold.max() + 2)]
    tasks = ((model, X[rows], Y[rows], fold[rows], np.nanmean(Y, axis=0)) for rows in seen)
    return parallel_map(_custom, tasks, n_jobs)
