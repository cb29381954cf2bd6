"""Which features say anything about the pose? Ask the reverse: which can the pose predict?

From pose to features there is no ambiguity, so a plain regression will do. Scoring it on held-out
clips gives a background that only went with a pose in one clip no credit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from posegp.experts import partition
from posegp.gp.kernel import sq_distances
from posegp.gp.scaling import Scaler


def feature_relevance(
    X: np.ndarray, poses: np.ndarray, folds: np.ndarray, random_state: Any
) -> np.ndarray:
    """The share (D,) of each feature's variance that the pose explains on held-out rows, 0 to 1.

    X (N, D) and poses (N, P) are centred; `folds` (N,) is each row's fold.
    """
    count = min(48, int(np.sqrt(len(X))))
    sq = sq_distances(poses, partition.choose_centers(poses, count, "kmeans", random_state))
    closest = sq.min(axis=1, keepdims=True)
    bumps = np.exp((closest - sq) / (2 * closest.mean() + 1e-9))
    basis = np.hstack([bumps / bumps.sum(axis=1, keepdims=True), poses / poses.shape[1] ** 0.5])

    missed = np.zeros(X.shape[1])
    for fold in np.unique(folds):
        held = folds == fold
        B = basis - basis[~held].mean(axis=0)
        seen = B * ~held[:, None]
        ridge = np.linalg.solve(seen.T @ seen + 3 * np.eye(B.shape[1]), seen.T)
        residual = X[held] - B[held].astype(X.dtype) @ (ridge.astype(X.dtype) @ X)
        residual -= (~held / (~held).sum()).astype(X.dtype) @ X
        missed += np.einsum("ij,ij->j", residual, residual)
    total = np.einsum("ij,ij->j", X, X)
    return np.where(missed < total, 1 - missed / np.maximum(total, 1e-30), 0.0)


@dataclass(frozen=True, eq=False)
class Weighting:
    """Turns features into the space where the ensemble measures distances.

    Attributes:
        used: the columns of any relevance. The others cost nothing from here on.
        scaler: standardises those, and multiplies them by their relevance.
        dtype: the name of the type to compute in.
    """

    used: np.ndarray
    scaler: Scaler
    dtype: str

    @classmethod
    def of(cls, scaler: Scaler, relevance: np.ndarray, dtype: np.dtype) -> "Weighting":
        used = np.flatnonzero(relevance)
        scale = scaler.scale[used] / relevance[used]
        return cls(used, Scaler(scaler.mean[used], scale, scaler.varies[used]), dtype.name)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.scaler(X.take(self.used, axis=1), np.dtype(self.dtype))
