"""Predictions for rows whose clip was left out, and the choices that are made from them.

Marginal likelihood treats neighbouring frames as independent evidence, so on video it trusts the
data far too much. Error on other clips does not.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import cycle

import numpy as np

from posegp._arrays import sq_distances, thin
from posegp._linalg import cholesky, product, solve
from posegp.experts.expert import Expert, Guess, Learner, covariance_matrix
from posegp.gp import Kernel
from posegp.gp.fast.precision import quick_dtype

MOST_TUNING_ROWS, MOST_CHECKED_ROWS, STRETCH = 800, 2000, 50


@dataclass(frozen=True, eq=False)
class Rows:
    """Features X (N, D), standardised outputs Y (N, P) and each row's fold (N,)."""

    X: np.ndarray
    Y: np.ndarray
    folds: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        return Rows(self.X[rows], self.Y[rows], self.folds[rows])

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "Rows":
        return replace(self, X=change(self.X))


@dataclass(frozen=True, eq=False)
class Loss:
    """The error to minimise.

    With `power` 1 it is the mean absolute error, after multiplying by `metric`. With 2 it is the
    geometric mean of the outputs' root mean squared errors, which their units cannot change.
    """

    metric: np.ndarray
    power: int

    def __call__(self, residuals: np.ndarray) -> float:
        """Of standardised residuals (N, P)."""
        if self.power == 1:
            return float(np.abs(residuals * self.metric).mean())
        # Errors under 1% of an output's spread hardly count: an exact one would outvote the rest.
        return float(np.exp(np.log(np.sqrt(np.mean(residuals**2, axis=0)) + 0.01).mean()) - 0.01)


def checked_stretches(n_rows: int, groups: np.ndarray) -> list[np.ndarray]:
    """The rows to predict, as stretches of consecutive frames: all, or a sample."""
    chosen = thin(-(-n_rows // STRETCH), MOST_CHECKED_ROWS // STRETCH)
    at = np.flatnonzero(np.isin(np.arange(n_rows) // STRETCH, chosen))
    rows = np.argsort(groups, kind="stable")[at]
    return np.split(rows, 1 + np.flatnonzero((np.diff(at) > 1) | (np.diff(groups[rows]) > 0)))


def hill_climb(
    cost: Callable[..., float], *ranges: tuple[int, int, int]
) -> tuple[tuple[int, ...], float]:
    """Whole numbers that minimise `cost`, and that cost. Each range is (low, start, high)."""
    cost = cache(cost)
    best, before = tuple(start for _, start, _ in ranges), None
    while best != before:
        before = best
        for i, (low, _, high) in enumerate(ranges):
            for step in (-1, 1):
                while low <= best[i] + step <= high:
                    trial = (*best[:i], best[i] + step, *best[i + 1 :])
                    if not cost(*trial) < 0.999 * cost(*best):
                        break
                    best = trial
    return best, cost(*best)


def best_kernel(
    distances: Sequence[np.ndarray],
    Y: np.ndarray,
    folds: np.ndarray,
    loss: Loss,
    shapes: Sequence[str],
    rough: bool = False,
) -> tuple[Kernel, float]:
    """The kernel with the least held-out loss, and that loss.

    `distances` holds the rows' squared distances (N, N): once, or as measured without each fold in
    turn. At the longest length scales the GP is ridge regression, so that is among the candidates.
    A `rough` search keeps to kernels that are quick to factorise.
    """
    reach, some = float(np.sqrt(distances[0].mean())) or 1.0, distances[0][:, :100].astype(float)
    splits = [held for fold in np.unique(folds) if not (held := folds == fold).all()]

    @cache
    def noise_free(shape: str, octave: int) -> Kernel:
        kernel = Kernel(reach * 2.0**octave, shape=shape)
        # Dividing by how much K varies keeps the meaning of the noise the same at every length.
        signal = 1 / max(1 - float(kernel.from_distances(some).mean()), 1e-6)
        return replace(kernel, signal=signal, bias=1.0)

    @cache
    def covariances(kernel: Kernel, dtype: type) -> list[tuple[np.ndarray, np.ndarray]]:
        pairs = zip(splits, cycle([kernel.from_distances(sq.astype(dtype)) for sq in distances]))
        return [(K[~held].compress(~held, 1), K[held].compress(~held, 1)) for held, K in pairs]

    def cost(shape: str, octave: int, noise: int) -> float:
        residuals, kernel = Y.copy(), noise_free(shape, octave)
        dtype = quick_dtype(replace(kernel, noise=4.0**noise), len(Y))
        for held, (K, k) in zip(splits, covariances(kernel, dtype), strict=True):
            residuals[held] -= product(k, solve(cholesky(K, 4.0**noise)[0], Y[~held]))
        # A weak prior on the log noise, since a handful of rows can favour none at all by luck.
        return loss(residuals) * np.exp((noise + 2) ** 2 / (6 * len(Y)))

    # Fine detail is invisible from a long length scale, so first look down to the rows' spacing.
    gaps = np.where(folds[:, None] == folds, reach**2, distances[0]).min(axis=1)
    lowest = int(np.clip(np.log2(np.sqrt(np.median(gaps)) / reach + 1e-9), -10, 0))
    first = min(range(0, lowest - 1, -2), key=lambda octave: cost(shapes[0], octave, -2))
    ranges = (lowest - 2, first, 2 if rough else 6), (-4 if rough else -15, -2, 4)
    found = {shape: hill_climb(partial(cost, shape), *ranges) for shape in shapes}
    shape = min(found, key=lambda shape: found[shape][1])
    (octave, noise), least = found[shape]
    return replace(noise_free(shape, octave), noise=4.0**noise), least


def tune_kernel(
    X: np.ndarray,
    Y: np.ndarray,
    sq: np.ndarray,
    folds: np.ndarray,
    loss: Loss,
    shapes: Sequence[str],
) -> Kernel:
    """`best_kernel` on a sample of the rows, as a `Learner`."""
    rows = thin(len(Y), MOST_TUNING_ROWS)
    return best_kernel([sq[np.ix_(rows, rows)]], Y[rows], folds[rows], loss, shapes)[0]


def fit_and_check(
    rows: np.ndarray, known: Rows, held: Rows, learn: Learner, labels: Sequence[np.ndarray] = ()
) -> tuple[Expert, Guess, list[np.ndarray]]:
    """`Expert.fit` on the `known` rows, and its guess for each `held` one without that one's fold.

    Last come the same GP's held-out regressions on each of the `labels`.
    """
    X, count = known.X.astype(float, copy=False), len(held.X)
    expert = Expert.fit(rows, X, known.Y, learn, sq := sq_distances(X, X))
    kernel, dtype = expert.kernel, quick_dtype(expert.kernel, len(X))
    K = covariance_matrix(kernel, X, sq, dtype)
    del sq  # the largest array here
    k: np.ndarray = kernel(held.X, known.X).astype(dtype, copy=False)
    means, variances = (np.tile(prior, (count, 1)) for prior in (expert.mean, expert.scale**2))
    scores = [np.tile(part.mean(axis=0), (count, 1)) for part in labels]
    for fold in np.unique(held.folds):
        asked, kept = held.folds == fold, np.flatnonzero(known.folds != fold)
        if len(kept):
            rest = expert.moved(rows[kept], K[kept].take(kept, axis=1), known.Y[kept])
            own = k[asked].take(kept, axis=1)
            means[asked], variances[asked] = rest.predict(own)
            for part, score in zip(labels, scores, strict=True):
                weights, offsets = regress(rest, part[kept])
                score[asked] = product(own, weights) + offsets
    return expert, (means, variances), scores


def regress(expert: Expert, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and offsets with which the expert's GP would predict other outputs Y."""
    return solve(expert.posterior.factor, Y - Y.mean(axis=0)), Y.mean(axis=0)
