"""How much should each feature count in a distance? Held-out rows choose among a few answers.

To see which features say anything about the pose, ask the reverse: which can the pose predict? From
pose to features there is no ambiguity, so a single GP will do. Scoring it on held-out clips gives a
background that only went with a pose in one clip no credit.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations_with_replacement, pairwise

import numpy as np

from posegp._arrays import sq_distances, thin, working_dtype
from posegp._linalg import cholesky, product, solve, whiten
from posegp._scaling import Scaler
from posegp.ensemble.held_out import Loss, Rows, best_kernel
from posegp.gp import Kernel
from posegp.gp.inducing import Sums, inducing_factor, total

POINTS, NOISE = 150, 0.05  # of the GP from pose to features
POWERS = (0.25, 0.5, 1.0)  # of the relevance, tried in turn. A low one lets many weak cues add up
MOST_ROWS = 500  # on which the weightings are compared


def feature_relevance(X: np.ndarray, poses: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The share of each feature's variance that the pose explains on held-out folds, from 0 to 1.

    X (N, D) and poses (N, P) are centred. Of the K + 1 rows returned, row k has never seen fold k,
    and the last has seen them all.
    """
    points, count = poses[thin(len(X), min(POINTS, len(X) // 3 + 1))], folds.max() + 1
    kernel = Kernel(np.sqrt(2 * poses.var(axis=0).sum()) or 1.0, 1.0, 1.0, NOISE, "matern")
    factor = inducing_factor(kernel, points, 1e-4)
    basis = whiten(factor, kernel(poses, points).T).T.astype(X.dtype)
    sums = [Sums.of(basis[folds == f], X[folds == f]) for f in range(count)]
    sizes = np.array([np.square(X[folds == f]).sum(axis=0, dtype=float) for f in range(count)])
    explained, whole = np.zeros((count + 1, X.shape[1])), total(sums)
    for f, g in combinations_with_replacement(range(count), 2):
        rest = whole - total(sums[k] for k in {f, g})
        w = solve(cholesky(rest.gram, NOISE)[0], rest.moments)  # on the whitened basis
        for row, held in {(f, g), (g, f)} if f != g else {(count, f)}:
            explained[row] += (w * (2 * sums[held].moments - product(sums[held].gram, w))).sum(
                axis=0
            )
    seen = np.vstack([sizes.sum(axis=0) - sizes, sizes.sum(axis=0)])
    return np.clip(explained / np.maximum(seen, 1e-30), 0, 1)


def strongest(X: np.ndarray, Y: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` columns of X: those that, cut into eight bins, best explain Y on their own."""
    if X.shape[1] <= count:
        return np.arange(X.shape[1])
    bins, Y = np.floor(2 * Scaler.fit(X)(X, X.dtype)).clip(-4, 3), Y - Y.mean(axis=0)
    gains = np.zeros(X.shape[1])
    for inside in ((bins == number).astype("f") for number in range(-4, 4)):
        sizes = inside.sum(axis=0)  # each bin explains one row's worth by chance
        gains += (product(inside.T, Y) ** 2).sum(axis=1) / sizes.clip(1) - (sizes > 0) * Y.var(
            axis=0
        ).sum()
    return np.sort(np.argsort(-gains)[:count])


@dataclass(frozen=True, eq=False)
class Weighting:
    """Turns features into the space where the ensemble measures distances.

    Attributes:
        scaler: centres and scales each column, its weight included.
        dtype: the name of the type to compute in.
        quantiles: (K, D) if given, each value is first replaced by its rank among them.
    """

    scaler: Scaler
    dtype: str
    quantiles: np.ndarray | None = None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        X = X if self.quantiles is None else ranks(X, self.quantiles)
        return self.scaler(X, np.dtype(self.dtype))

    def times(self, weights: np.ndarray) -> "Weighting":
        return replace(self, scaler=replace(self.scaler, scale=self.scaler.scale / weights))


def ranks(X: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Each value's place from 0 to 1 among its column's quantiles, and gently on past the ends."""
    low, high = quantiles[[0, -1]]
    places = (X - X.clip(low, high)) / np.where(high > low, high - low, np.inf).astype(X.dtype)
    for below, above in pairwise(quantiles):
        rising = np.clip((X - below) / np.where(above > below, above - below, np.inf), 0, 1)
        places += rising / (len(quantiles) - 1)
    return places


def _error(spaces: list[np.ndarray], data: Rows, loss: Loss) -> float:
    """A tuned GP's held-out loss, from the features as each fold's absence leaves them."""
    distances = [sq_distances(Z, Z) for Z in spaces]
    return best_kernel(distances, data.Y, data.folds, loss, ["se"], rough=True)[1]


def choose_scaling(data: Rows, loss: Loss, try_ranks: bool = True) -> Weighting:
    """Standardise the features, unless their proportions or their ranks predict Y better."""
    scaler, dtype, data = (
        Scaler.fit(data.X),
        working_dtype(data.X),
        data[thin(len(data.X), MOST_ROWS)],
    )
    options = [Weighting(scaler, dtype.name), Weighting(scaler.shared(), dtype.name)]
    X, folds, error = data.X, data.folds, partial(_error, data=data, loss=loss)
    if not np.ptp(folds):
        return options[0]
    # A column that was nearly still is magnified only in rows that its scale has not seen.
    errors = [error([Scaler.fit(X[folds != f])(X, dtype) for f in np.unique(folds)])]
    # The others must win by more than luck, which is about 1 / sqrt(N) of an error; and ranks,
    # which lose the most when they are wrong, by twice that.
    luck = len(X) ** -0.5
    errors.append(error([options[1](X)]) * (1 + luck / 2) if scaler.is_uneven else np.inf)
    if try_ranks:
        quantiles = np.sort(X, axis=0)[np.linspace(0, len(X) - 1, 17).round().astype(int)]
        options.append(Weighting(Scaler.fit(places := ranks(X, quantiles)), dtype.name, quantiles))
        errors.append(error([options[2].scaler(places, dtype)]) * (1 + 2 * luck))
    return options[np.argmin(errors)]


def choose_weights(data: Rows, loss: Loss) -> tuple[np.ndarray, float]:
    """Weights (D,) for the scaled features: a power of their relevance, or all 1 if none helps.

    Also returns their optimism: the factor by which they flatter held-out errors, since they have
    seen every fold.
    """
    (n, d), few = data.X.shape, data[thin(len(data.X), MOST_ROWS)]
    Z, weights, error = few.X, np.ones(d), partial(_error, data=few, loss=loss)
    if d == 1 or not np.ptp(few.folds):
        return weights, 1.0
    relevance = feature_relevance(data.X, data.Y * loss.metric, data.folds)
    # A share under 2 / N cannot be told from none, yet many such can add up: no feature is dropped.
    top = np.maximum(relevance.max(axis=1, keepdims=True), 2 / n)
    relevance, least = (relevance / top).astype(Z.dtype), (2 / n / top).astype(Z.dtype)
    best = error([Z]) / (1 + 4 / len(Z))
    for power in POWERS:
        trial = np.maximum(relevance**power, least ** max(power, 0.5))
        found = error([Z * trial[f] for f in np.unique(few.folds)])
        if not found < best * (1.005 if (weights < 1).any() else 1):  # a tie goes to the sparser
            break
        best, weights = found, trial[-1]
    flattered = error([Z * weights]) if (weights < 1).any() else best
    return weights.astype(float), max(best / max(flattered, 1e-30), 1.0)
