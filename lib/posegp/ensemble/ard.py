"""The ensemble's GP with a length scale for each feature, and its honest held-out guesses."""

from dataclasses import replace

import numpy as np

from posegp._arrays import thin
from posegp.ensemble.held_out import Loss, Rows, fit_and_check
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
    rows: np.ndarray, known: Rows, held: Rows, rival: np.ndarray, loss: Loss
) -> tuple[Expert, Guess] | None:
    """As `fit_and_check`, on the strongest features; or None if far behind the `rival`'s guesses.

    Length scales that have seen a fold flatter its errors, by about one row's worth for each that
    is in use. Where that passes 2%, each fold gets features and length scales of its own.
    """

    def hopeless(asked: np.ndarray) -> bool:
        ours, theirs = (loss(guess[asked] - held.Y[asked]) for guess in (means, rival))
        return ours > theirs * (1.05 + 2 / np.sqrt(asked.sum()))

    used, lengths = strongest(known.X, known.Y, MOST_FEATURES), np.full(known.X.shape[1], np.inf)
    narrow, new = (part.mapped(lambda X: X[:, used]) for part in (known, held))
    expert, (means, variances), _ = fit_and_check(rows, narrow, new, learn_ard)
    lengths[used] = expert.kernel.length_scale
    if hopeless(np.full(len(means), True)):
        return None
    if 50 * np.sum(lengths[used] < 100 * narrow.X.std(axis=0)) > min(len(rows), MOST_ROWS):
        for fold in np.unique(held.folds):
            asked, rest = held.folds == fold, known[kept := known.folds != fold]
            own = strongest(rest.X, rest.Y, MOST_FEATURES)
            again = Expert.fit(rows[kept], rest.X[:, own], rest.Y, learn_ard)
            k = again.kernel(held.X[asked][:, own], rest.X[:, own])
            means[asked], variances[asked] = again.predict(k)
            if hopeless(held.folds <= fold):
                return None
    kernel = replace(expert.kernel, length_scale=lengths.squeeze()[()])
    return replace(expert, posterior=replace(expert.posterior, kernel=kernel)), (means, variances)
