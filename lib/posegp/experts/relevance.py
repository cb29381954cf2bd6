"""Which features say anything about the pose? Ask the reverse: which can the pose predict?

From pose to features there is no ambiguity, so a single GP will do. Scoring it on held-out
clips gives a background that only went with a pose in one clip no credit.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, solve_triangular

from posegp.experts import partition
from posegp.experts.expert import MOST_ARD_FEATURES
from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.posterior import Posterior
from posegp.gp.scaling import Scaler, working_dtype

POINTS, NOISE = 300, 0.05  # of the GP from pose to features


def unexplained(X: np.ndarray, poses: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """What is left (N, D) of each feature once it is predicted from the pose, by other folds.

    X (N, D) and poses (N, P) are centred; `folds` (N,) is each row's fold. The predictor is a GP
    on a few hundred inducing points.
    """
    points = partition.evenly(len(X), min(POINTS, len(X) // 3 + 1))
    sq = sq_distances(poses, poses[points])
    basis = Kernel(np.sqrt(sq.mean()) or 1.0, bias=1.0, shape="matern")(poses, poses, sq)
    factor = Posterior.fit(Kernel(noise=1e-4), basis[points], poses[points]).factor
    basis = solve_triangular(factor, basis.T, lower=True).T.astype(X.dtype)

    helds = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    gram, moments, left = basis.T.astype(float) @ basis, basis.T @ X, X.copy()
    for held in helds:  # taking a fold out of the normal equations is a subtraction
        B = basis[held]
        rest = gram - B.T.astype(float) @ B
        ridge = Posterior.fit(Kernel(noise=NOISE), rest, B.T).weights.astype(X.dtype)
        left[held] -= ridge.T @ (moments - B.T @ X[held])
    return left


def feature_relevance(X: np.ndarray, left: np.ndarray) -> np.ndarray:
    """The share (D,) of each feature's variance that the pose explains, from 0 to 1."""
    missed, total = (np.einsum("ij,ij->j", part, part, dtype=float) for part in (left, X))
    return np.where(missed < total, 1 - missed / np.maximum(total, 1e-30), 0.0)


def whitening(X: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Mixtures (D, D) of the features, each scaled by its signal's spread over its noise's.

    Moments of one shape err together, so a difference of two can say more than either does.
    """
    ridge = 1e-4 * len(X) * np.eye(X.shape[1])  # a mixture that never varied counts as all noise
    noise, axes = eigh(left.T @ left + ridge, X.T @ X + ridge)
    weights = np.sqrt(np.clip(1 - noise, 1e-6, 1) / np.maximum(noise, 1e-3))
    return axes * weights / weights.max() * np.sqrt(len(X))


@dataclass(frozen=True, eq=False)
class Weighting:
    """Turns features into the space where the ensemble measures distances.

    Attributes:
        used: the columns of any relevance. The others cost nothing from here on.
        scaler: standardises those, and multiplies them by their relevance.
        dtype: the name of the type to compute in.
        mixing: the `whitening` to apply after that, if any.
    """

    used: np.ndarray
    scaler: Scaler
    dtype: str
    mixing: np.ndarray | None = None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        Z = self.scaler(X.take(self.used, axis=1), np.dtype(self.dtype))
        return Z if self.mixing is None else Z @ self.mixing


def choose_weighting(
    X: np.ndarray, poses: np.ndarray | None, folds: np.ndarray, joints: bool
) -> tuple[Weighting, np.ndarray]:
    """The weighting, and each feature's relevance (D,). Without `poses`, all count the same.

    `joints` says that the outputs are joints, which cause the features and not the reverse.
    """
    scaler, dtype = Scaler.fit(X, "auto"), working_dtype(X)
    relevance, narrow = np.ones(X.shape[1]), X.shape[1] <= MOST_ARD_FEATURES
    if poses is not None:
        Z = scaler(X, dtype)
        left = unexplained(Z, poses, folds)
        explained = feature_relevance(Z, left)
        if explained.any():  # among many features, weak cues add up: shrink them less
            relevance = (explained / explained.max()) ** (0.5 if narrow else 0.25)
        if joints and narrow and len(X) >= 20 * X.shape[1] and 0.25 < explained.min() < 0.995:
            # A few noisy features that are all of use need no sifting, only their noise evened out.
            every = np.arange(X.shape[1])
            return Weighting(every, scaler, dtype.name, whitening(Z, left)), relevance
    if narrow:  # the second GP may yet find a use for any of them
        relevance = np.maximum(relevance, 1e-3)
    used = np.flatnonzero(relevance)
    weighted = Scaler(scaler.mean[used], scaler.scale[used] / relevance[used], scaler.varies[used])
    return Weighting(used, weighted, dtype.name), relevance
