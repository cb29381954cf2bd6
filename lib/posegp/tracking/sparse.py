"""The inducing-point GP as the tracker uses it: in float32, with gaps, and once for each fold.

Its cost is linear in the rows, which is what lets the tracker train on many altered copies of each
frame.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from posegp._arrays import sq_distances
from posegp._linalg import cholesky, whiten
from posegp.gp import Kernel
from posegp.gp.inducing import InducingPosterior, Sums, without_each

JITTER = 1e-3  # on the inducing points' covariance: enough to whiten safely in float32


@dataclass(frozen=True, eq=False)
class FoldedGP:
    """The posterior mean given all rows, and given all but each fold.

    Attributes:
        kernel: squared exponential, with one length scale.
        centre: (D,) subtracted from inputs.
        points: (M, D) the inducing points, centred.
        homes: (M,) the fold that each point came from.
        weights: (K + 1, M, P); entry k has not seen fold k, and the last has seen everything.
        offsets: (K + 1, P) added to outputs.
    """

    kernel: Kernel
    centre: np.ndarray
    points: np.ndarray
    homes: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    def similarity(self, X: np.ndarray) -> np.ndarray:
        """The kernel (N, M) between rows and inducing points, in float32."""
        return self.kernel.from_distances(sq_distances(X - self.centre, self.points))

    def predict(self, X: np.ndarray, fold: Any = None) -> tuple[np.ndarray, ...]:
        """Means (N, P), and novelty (N,): the squared scaled distance to the nearest point.

        Given the rows' `fold`, or each one's, both are as if that fold had never been seen.
        """
        return self.from_similarity(self.similarity(X), fold)

    def from_similarity(self, k: np.ndarray, fold: Any = None) -> tuple[np.ndarray, ...]:
        if fold is None or len(self.weights) == 1:
            means = k @ self.weights[-1] + self.offsets[-1]
        else:
            means, fold = np.empty((len(k), self.offsets.shape[1])), np.broadcast_to(fold, len(k))
            for f in np.unique(fold):
                means[fold == f] = k[fold == f] @ self.weights[f] + self.offsets[f]
            k = k * (fold[:, None] != self.homes)
        return means, -2 * np.log(np.maximum(k.max(axis=1), 1e-20))


def draw(odds: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` different rows, by their odds."""
    return np.argsort(rng.exponential(size=len(odds)) / odds)[:count]


def column_patterns(Y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """(rows, columns) masks, one pair for each set of Y's columns that is NaN in the same rows."""
    known = np.isfinite(Y)
    keys = np.array([hash(column.tobytes()) for column in known.T])
    return [(known[:, j], keys == keys[j]) for j in np.sort(np.unique(keys, return_index=True)[1])]


def _centred(sums: Sums) -> tuple[Sums, np.ndarray, np.ndarray]:
    """From the sums of a basis that ends in ones: those about the rows' means, and the means.

    It stands in for the kernel's bias. Means over all rows would give a held-out fold's away.
    """
    totals, count = sums.gram[-1, :-1], max(sums.gram[-1, -1], 1)
    basis, Y = totals / count, sums.moments[-1] / count
    gram, moments = sums.gram[:-1, :-1], sums.moments[:-1]
    return Sums(gram - np.outer(totals, basis), moments - np.outer(totals, Y)), basis, Y


def fit_sparse(
    X: np.ndarray,
    targets: list[np.ndarray],
    fold: np.ndarray | None,
    n_points: int,
    width: float,
    noise: float,
    rng: np.random.Generator,
    odds: np.ndarray | float = 1.0,
) -> list[FoldedGP]:
    """From float32 X (N, D) to each of the `targets` (N, P), in which NaN is a missing value.

    The GPs share their points and kernel. `fold` (N,) numbers each row's fold from 0, or is None.
    `width` is the length scale, in root-mean-square distances between rows, and `noise` a share of
    the signal's variance. `odds` (N,) weights each row's chance of being an inducing point.
    """
    count, folded = 1 if fold is None else fold.max() + 1, fold is not None
    fold = np.zeros(len(X), int) if fold is None else fold
    chosen, centre = draw(np.broadcast_to(odds, len(X)), n_points, rng), X.mean(axis=0)
    points = X[chosen] - centre
    length = width * max(np.sqrt(2 * np.vdot(points, points) / len(points)), 1e-6)
    kernel = Kernel(float(length), noise=noise)
    k = kernel.from_distances(sq_distances(X - centre, points))
    factor, level = cholesky(k[chosen].astype(float), JITTER)[0], k.mean(axis=0)
    k -= level  # for float32's sake, as is `mean`: each fold finds its own offset
    basis, Y = whiten(factor.astype("f"), k.T).T, np.hstack(targets)
    mean = np.nansum(Y, axis=0) / np.maximum(np.isfinite(Y).sum(axis=0), 1)
    filled = np.nan_to_num(Y - mean).astype("f")

    def sums(rows: np.ndarray) -> Sums:
        return Sums.of(np.pad(basis[rows], [(0, 0), (0, 1)], constant_values=1), filled[rows])

    every = [sums(fold == f) for f in range(count)]
    weights = np.empty((count + folded, len(points), Y.shape[1]), "f")
    offsets = np.empty((len(weights), Y.shape[1]))
    for rows, columns in column_patterns(Y):
        # Rows without a label are taken out again, just as a fold is.
        gaps = [~rows & (fold == f) for f in range(count)]
        own = [s - sums(gap) if gap.any() else s for s, gap in zip(every, gaps, strict=True)]
        own = [Sums(s.gram, s.moments[:, columns]) for s in own]
        for f, rest in enumerate(without_each(own) if folded else own):
            centred, usual_basis, usual_Y = _centred(rest)
            found = weights[f][:, columns] = InducingPosterior.of(kernel, factor, centred).weights
            offsets[f, columns] = mean[columns] + usual_Y - (level + factor @ usual_basis) @ found
    ends = np.cumsum([target.shape[1] for target in targets])[:-1]
    parts = (np.split(whole, ends, axis=-1) for whole in (weights, offsets))
    return [
        FoldedGP(kernel, centre, points, fold[chosen], *part) for part in zip(*parts, strict=True)
    ]


def relevant_directions(
    gp: FoldedGP, X: np.ndarray, fold: np.ndarray, rank: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """For each of the GP's K + 1 means, a map (D, rank) onto the directions it changes along.

    These are the principal axes of the mean's gradients at rows of X, each scaled by how steep
    the mean is there. Distances after the map ignore whatever does not move the pose, such as a
    television. It is automatic relevance determination for mixtures of features.
    """
    rows = rng.permutation(len(X))[:2000]
    k, centred = gp.similarity(X[rows]), X[rows] - gp.centre
    maps = []
    for f, weights in enumerate(gp.weights):
        seen = fold[rows] != f
        # A random blend of the outputs at each row has, on average, the same axes as all of them.
        pull = k[seen] * (rng.standard_normal((seen.sum(), weights.shape[1]), "f") @ weights.T)
        gradients = pull @ gp.points - pull.sum(axis=1)[:, None] * centred[seen]
        gradients /= np.abs(gradients).max() + np.float32(1e-20)
        _, steepness, axes = randomized_svd(gradients, rank, n_iter=2, random_state=0)
        maps.append(axes.T * steepness)
    return maps
