"""Predictions for rows whose clip was left out, and the choices that are made from them.

Marginal likelihood treats neighbouring frames as independent evidence, so on video it trusts the
data far too much. Error on other clips does not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from posegp.experts import partition
from posegp.experts.expert import Expert, Guess, Learner
from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.posterior import Posterior
from posegp.gp.scaling import Scaler

MOST_TUNING_ROWS, MOST_CHECKED_ROWS, STRETCH = 800, 2000, 50


@dataclass(frozen=True, eq=False)
class Loss:
    """The error to minimise: absolute for joints, and otherwise root mean square."""

    metric: np.ndarray
    power: int

    @classmethod
    def of(cls, outputs: Scaler) -> "Loss":
        return cls(partition.pose_metric(outputs), 1 if partition.is_pose(outputs) else 2)

    def __call__(self, residuals: np.ndarray) -> float:
        """Of standardised residuals (N, P)."""
        sizes = np.abs(residuals * self.metric)
        return float(np.mean(sizes**self.power) ** (1 / self.power))


def checked_stretches(n_rows: int, groups: np.ndarray) -> list[np.ndarray]:
    """The rows to predict, as stretches of consecutive frames: all, or an even sample."""
    chosen = partition.evenly(-(-n_rows // STRETCH), MOST_CHECKED_ROWS // STRETCH)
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


def tune_kernel(
    X: np.ndarray,
    Y: np.ndarray,
    sq: np.ndarray,
    folds: np.ndarray,
    loss: Loss,
    shapes: tuple[str, ...],
) -> Kernel:
    """The kernel with the least held-out loss, tried on an even sample of the rows.

    At the longest length scales the GP is ridge regression, so that is among the candidates.
    """
    rows = partition.evenly(len(Y), MOST_TUNING_ROWS)
    sq, Y = sq[np.ix_(rows, rows)], Y[rows, : len(loss.metric)]
    reach = float(np.sqrt(sq.mean())) or 1.0
    splits = [folds[rows] == fold for fold in np.unique(folds[rows])]

    @cache
    def covariances(shape: str, octave: int) -> tuple[float, list[tuple[np.ndarray, np.ndarray]]]:
        K = Kernel(reach * 2.0**octave, shape=shape)(X, X, sq)
        # Dividing by how much K varies keeps the meaning of the noise the same at every length.
        signal = 1 / max(1 - K.mean(), 1e-6)
        K = signal * K + 1
        return signal, [
            (K[~held].compress(~held, 1), K[held].compress(~held, 1)) for held in splits
        ]

    def candidate(shape: str, octave: int, noise: int) -> Kernel:
        return Kernel(reach * 2.0**octave, covariances(shape, octave)[0], 1.0, 4.0**noise, shape)

    def cost(shape: str, octave: int, noise: int) -> float:
        residuals, kernel = Y.copy(), candidate(shape, octave, noise)
        for held, (K, k) in zip(splits, covariances(shape, octave)[1], strict=True):
            if not held.all():
                K = K.astype(kernel.quick_dtype(len(K)))
                residuals[held] -= Posterior.fit(kernel, K, Y[~held]).mean(k)
        return loss(residuals)

    found = {s: hill_climb(partial(cost, s), (-6, 0, 5), (-15, -2, 3)) for s in shapes}
    shape = min(found, key=lambda s: found[s][1])
    return candidate(shape, *found[shape][0])


def fit_and_check(
    rows: np.ndarray,
    X: np.ndarray,
    poses: np.ndarray,
    learn: Learner,
    folds: np.ndarray,
    new: np.ndarray,
    new_folds: np.ndarray,
) -> tuple[Expert, Guess]:
    """`Expert.fit`, and its guess for each row of `new`, made without the rows of that fold."""
    exact = X.astype(float)
    sq = sq_distances(exact, exact)
    expert = Expert.fit(rows, exact, poses, learn, sq)
    dtype = expert.kernel.quick_dtype(len(X))
    K = expert.kernel(exact, exact, sq, dtype)
    del sq  # the largest array here
    k = expert.kernel(new, X, dtype=dtype)
    means, variances = (np.tile(prior, (len(new), 1)) for prior in (expert.mean, expert.scale**2))
    for fold in np.unique(new_folds):
        asked, kept = new_folds == fold, np.flatnonzero(folds != fold)
        if len(kept):
            rest = expert.moved(rows[kept], K[kept].take(kept, axis=1), poses[kept])
            means[asked], variances[asked] = rest.predict(k[asked].take(kept, axis=1))
    return expert, (means, variances)
