"""The ensemble's GP with a length scale for each feature, and its honest held-out guesses."""

from dataclasses import replace

import numpy as np

from posegp._arrays import thin
from posegp.ensemble.held_out import Loss, fit_and_check
from posegp.ensemble.weighting import strongest
from posegp.experts.expert import Expert, Guess, learn_kernel
from posegp.gp import Kernel, Prior
from posegp.gp.training import Search

MOST_FEATURES, MOST_ROWS = 32, 1200


def learn_ard(X: np.ndarray, Y: np.ndarray, sq: np.ndarray) -> Kernel:
    """Maximise the marginal likelihood afresh, as if the features had not been weighted."""
    rows, spreads = thin(len(X), MOST_ROWS), X.std(axis=0)
    prior = Prior(
        sparsity=min(10 * X.shape[1] / len(rows), 1.0), spread=5.0
    )  # ample rows need little help
    units = np.where(spreads > 0, spreads, 1.0)
    return learn_kernel(X[rows], Y[rows], sq, Search(tol=1e-4, prior=prior), units)


def fit_ard(
    rows: np.ndarray,
    X: np.ndarray,
    poses: np.ndarray,
    folds: np.ndarray,
    new: np.ndarray,
    new_folds: np.ndarray,
    truth: np.ndarray,
    rival: np.ndarray,
    loss: Loss,
) -> tuple[Expert, Guess] | None:
    """As `fit_and_check`, on the strongest features; or None if far behind the `rival`'s guesses.

    Length scales that have seen a fold flatter its errors, by about one row's worth for each that
    is in use. Where that passes 2%, each fold gets features and length scales of its own.
    """

    def hopeless(asked: np.ndarray) -> bool:
        ours, theirs = (loss(guess[asked] - truth[asked]) for guess in (means, rival))
        return ours > theirs * (1.05 + 2 / np.sqrt(asked.sum()))

    used, lengths = strongest(X, poses, MOST_FEATURES), np.full(X.shape[1], np.inf)
    found = fit_and_check(rows, X[:, used], poses, learn_ard, folds, new[:, used], new_folds)
    expert, (means, variances), _ = found
    lengths[used] = expert.kernel.length_scale
    if hopeless(np.full(len(new), True)):
        return None
    if 50 * np.sum(lengths < 100 * X.std(axis=0)) > min(len(X), MOST_ROWS):
        for fold in np.unique(new_folds):
            asked, kept = new_folds == fold, folds != fold
            own = strongest(X[kept], poses[kept], MOST_FEATURES)
            rest = Expert.fit(rows[kept], inputs := X[kept][:, own], poses[kept], learn_ard)
            means[asked], variances[asked] = rest.predict(rest.kernel(new[asked][:, own], inputs))
            if hopeless(new_folds <= fold):
                return None
    kernel = replace(expert.kernel, length_scale=lengths.squeeze()[()])
    return replace(expert, posterior=replace(expert.posterior, kernel=kernel)), (means, variances)
